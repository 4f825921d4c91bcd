"""Where to put a limited number of gates.

Success is a product over top-level runs of blocks, so the best places come from dynamic programming over
what a gate around each run would gain.
"""

import math
from collections.abc import Iterator
from itertools import groupby, islice

import numpy as np

from reliabudget.advice.catalogue import Assumptions
from reliabudget.advice.fixes import Edit, Fix, Remedy
from reliabudget.advice.variants import evaluated
from reliabudget.design.arguments import guarded
from reliabudget.design.blocks import (
    MOST_BLOCKS,
    MOST_NESTING,
    Block,
    Blocks,
    Gate,
    Option,
    Workflow,
    routes_in,
)
from reliabudget.design.options import blocks_with
from reliabudget.design.values import Count, argument
from reliabudget.model.evaluator import Evaluation
from reliabudget.model.exits import Array, Exits, ends_right, fails, nothing, spend, stack, take, then
from reliabudget.model.gates import gate_rule
from reliabudget.model.paths import MOST_ROUTES, Pinned, mean
from reliabudget.model.rule import Peers
from reliabudget.model.tasks import Tasks, in_batches, one_thread
from reliabudget.words import plural, short

OPTIMAL_UP_TO = 400  # Top-level blocks, repeats counted as copies
_MOST_PATHS = 64  # Of more combinations of paths, the search takes a sample.
_HOPELESS = 700.0  # Stands in for an infinite spend, so that differences stay defined

Unit = list[tuple[int, int]]
"""The smallest run that a gate may start or end at: copies of top-level blocks, as (position, copies)."""


class GatePlan(Fix):
    """A `Fix` with so many new `gates`. It has the `workflow`, and its `success` and `cost` a run.

    It takes any option that gives the very same gates, with its price.
    """

    def __init__(self, flow: Workflow, gates: int, steps: Blocks, assumes: str, taken: list[Option]) -> None:
        remedy = Remedy("gates", "Gates", f"Add {plural(gates, 'gate')}")
        super().__init__(flow, [Edit(remedy, assumes, (0, 0), flow.steps, steps)])
        self.gates, self.steps, self.taken = gates, steps, taken

    @property
    def title(self) -> str:
        return self.edits[0].remedy.action


def _units(flow: Workflow, most: int) -> list[Unit]:
    """A unit for each copy, or for even bundles of them where there are too many."""
    copies = sum(block.repeat for block in flow.steps)
    pieces = []
    for position, block in enumerate(flow.steps):
        parts = min(block.repeat, max(1, block.repeat * most // copies))
        pieces += [
            (position, block.repeat * (i + 1) // parts - block.repeat * i // parts) for i in range(parts)
        ]
    size = max(1, round(len(pieces) / most + 0.25))
    return [pieces[start : start + size] for start in range(0, len(pieces), size)]


def _blocks(steps: Blocks, units: list[Unit]) -> Blocks:
    by_block = groupby((piece for unit in units for piece in unit), key=lambda piece: piece[0])
    copies = ((steps[i], sum(count for _, count in pieces)) for i, pieces in by_block)
    return tuple(block if count == block.repeat else block.replace(repeat=count) for block, count in copies)


def _forks(blocks: Blocks) -> float:
    """The log of the combinations of paths that a gate around them would retry. Far too many, where none can go."""
    is_barred = any(block.can_double or block.levels_inside >= MOST_NESTING for block in blocks)
    return _HOPELESS if is_barred else math.log(routes_in(blocks))


def _runs_of(exits: Exits, count: int) -> Iterator[Exits]:
    """The exits of every run of one unit, then of two, and so on."""
    bodies = exits
    for length in range(1, count + 1):
        yield bodies
        bodies = then(take(bodies, np.arange(count - length)), take(exits, np.arange(length, count)))


def _gains(flow: Workflow, units: list[Unit], gate: Gate, tasks: Tasks) -> tuple[Array, Array]:
    """What a gate from each start to each end saves of the spend on each task, and the spend with none."""
    # A task keeps its path through retries, so a gate is the mean of that gate on each combination of paths.
    pinned, count = Pinned(flow.steps, _MOST_PATHS), len(units)
    weights = pinned.weights(tasks, slice(None))
    on_paths = tasks.on_paths(pinned.paths(slice(None)), len(weights))

    def spend_of(exits: Exits) -> Array:
        return np.minimum(spend(mean(ends_right(exits), weights), mean(fails(exits), weights)), _HOPELESS)

    def gated(bodies: Exits) -> Exits:
        rows, groups = np.zeros(len(ends_right(bodies)), dtype=np.intp), (bodies, nothing(len(on_paths.z)))
        return gate_rule(Peers([gate], on_paths, rows, lambda group, _: groups[group])).exits

    exits = Evaluation([_blocks(pinned.blocks, [unit]) for unit in units], on_paths).exits
    forks = np.cumsum([0, *(_forks(_blocks(flow.steps, [unit])) for unit in units)])
    gains, runs = np.full((count + 1, count + 1, len(tasks.z)), -_HOPELESS), _runs_of(exits, count)
    for batch in in_batches(count, 4 * count * len(on_paths.z)):
        lengths = np.arange(1, count + 1)[batch]
        starts = np.concatenate([np.arange(count + 1 - length) for length in lengths])
        ends = starts + lengths.repeat(count + 1 - lengths)
        bodies = stack([*islice(runs, len(lengths))])
        bare = spend_of(bodies)
        # The small toll settles ties in favour of fewer and shorter gates.
        saved = bare - spend_of(gated(bodies)) - 1e-14 * ((ends - starts)[:, None] + bare)
        fits = forks[ends] - forks[starts] < math.log(MOST_ROUTES + 0.5)
        gains[starts[fits], ends[fits]] = saved[fits]
    return gains, spend_of(exits).sum(axis=0)


def _best_runs(gains: Array, count: int) -> list[list[tuple[int, int]]]:
    """For each number of gates up to `count`, the runs (start, end) that gain the most."""
    best = np.zeros(len(gains))
    runs: list[list[tuple[int, int]]] = [[] for _ in best]
    found = [runs[-1]]
    for _ in range(count):
        totals = best[:, None] + gains
        starts, best, fewer = totals.argmax(axis=0).tolist(), np.zeros(len(gains)), runs
        runs = [[]]
        for end in range(1, len(gains)):
            closes_here = totals[starts[end], end] > best[end - 1]
            best[end] = totals[starts[end], end] if closes_here else best[end - 1]
            runs.append([*fewer[starts[end]], (starts[end], end)] if closes_here else runs[-1])
        found.append(runs[-1])
    return found


def _build(old: Blocks, units: list[Unit], runs: list[tuple[int, int]], gate: Gate) -> Blocks:
    steps: list[Block] = []
    done = 0
    for start, end in runs:
        body = _blocks(old, units[start:end])
        name = f"Check after: {short(body[-1].name)}" if len(body) > 1 else f"Check: {short(body[0].name)}"
        steps += [*_blocks(old, units[done:start]), gate.replace(name=name, steps=body)]
        done = end
    return (*steps, *_blocks(old, units[done:]))


def _placements(flow: Workflow, count: int, gate: Gate) -> list[Blocks]:
    """The best steps for each number of new gates, from none, for as long as another gate helps."""
    count = min(count, (MOST_BLOCKS - flow.blocks_inside) // 3)  # A gate may split a repeat at each end.
    if not flow.steps:
        return [()]
    units = _units(flow, OPTIMAL_UP_TO // 4 if flow.correlation else OPTIMAL_UP_TO)
    z, weights = np.polynomial.hermite_e.hermegauss(15 if flow.correlation else 1)
    with one_thread():
        gains, spent = _gains(flow, units, gate, Tasks.of(flow, z))
    found: list[list[tuple[int, int]]] = [[]]
    # With correlation, a task counts as much as it succeeds under the last round's plan.
    for _ in range(3 if flow.correlation else 1):
        left = spent - sum(gains[run] for run in found[-1])
        tilt = weights * np.exp(left.min() - left)
        found = _best_runs(gains @ (tilt / tilt.sum()), min(count, len(units)))
    return [_build(flow.steps, units, runs, gate) for gates, runs in enumerate(found) if len(runs) == gates]


@guarded
def gate_plans(
    flow: Workflow, count: int, catch: float, retries: int = 1, false_alarm: float = 0, cost: float = 0
) -> list[GatePlan]:
    """Success and cost for the best placing of 0, 1, 2… gates, up to `count` or until no more help.

    The search is that of `place_gates`.

    flow: the design.
    count: the most gates to add.
    catch, retries, false_alarm, cost: those of each new gate.

    >>> [round(plan.success, 2) for plan in rb.gate_plans(rb.example("chain"), 2, catch=1)]
    [0.61, 0.67, 0.69]
    """
    gate = Gate("new", catch=catch, retries=retries, false_alarm=false_alarm, cost=cost, steps=())
    assumed = Assumptions(
        catch=gate.catch, retries=gate.retries, false_alarm=gate.false_alarm, check_cost=gate.cost
    )
    built = [(blocks_with(flow, option), option) for option in flow.options if not flow.problem_with(option)]
    tried = []
    for gates, steps in enumerate(_placements(flow, argument("count", count, Count(0, 10_000)), gate)):
        same = [option for blocks, option in built if gates and blocks == steps]
        tried.append(GatePlan(flow, gates, steps, assumed.of_a_gate(flow.currency), same[:1]))
    plans: list[GatePlan] = []
    for plan in evaluated(tried):
        if not plans or plan.success >= plans[-1].success:
            plans.append(plan)
    return plans


def search_covers(flow: Workflow) -> str:
    """What to say beside the plans, so that nobody takes them for the best of all designs."""
    is_proven = (
        not flow.correlation
        and sum(block.repeat for block in flow.steps) <= OPTIMAL_UP_TO
        and routes_in(flow.steps) <= _MOST_PATHS
        and not any(block.repeat > 1 and block.routes > 1 for block in flow.steps)
    )
    return (
        f"These are {'the best' if is_proven else 'good, but not proven best,'} places for gates side by side, "
        "around top-level blocks. Gates inside one another, or inside a block, are not searched and may do better."
    )


@guarded
def place_gates(
    flow: Workflow, count: int, catch: float, retries: int = 1, false_alarm: float = 0, cost: float = 0
) -> Workflow:
    """The workflow with at most `count` new gates, placed for the most success.

    Gates go side by side around runs of top-level blocks, and never around a step that would be done twice.
    Without correlation, and within the sizes in docs/improving.md, no such placing is better. Gates inside one
    another, or inside a block, are not searched and may do better.

    flow: the design.
    count: the most gates to add.
    catch, retries, false_alarm, cost: those of each new gate.

    >>> [gate.steps[0].repeat for gate in rb.place_gates(rb.example("chain"), 2, catch=1).steps]
    [25, 25]
    """
    return gate_plans(flow, count, catch, retries, false_alarm, cost)[-1].workflow
