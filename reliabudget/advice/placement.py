"""Where to put a limited number of gates.

Success is a product over top-level runs of blocks, so the best places come from dynamic programming over
what a gate around each run would gain.
"""

import math
from itertools import groupby
from typing import NamedTuple

import numpy as np

from reliabudget.analysis.compounding import meets
from reliabudget.analysis.outcomes import what_if
from reliabudget.design.arguments import guarded
from reliabudget.design.blocks import MOST_BLOCKS, MOST_NESTING, Block, Blocks, Gate, Workflow
from reliabudget.design.values import Count, argument
from reliabudget.model.evaluator import Evaluation
from reliabudget.model.exits import Array, Exits, ends_right, fails, nothing, spend, take, then
from reliabudget.model.gates import gate_rule
from reliabudget.model.rule import Peers
from reliabudget.model.tasks import Tasks, one_thread
from reliabudget.words import short

OPTIMAL_UP_TO = 400  # Top-level blocks, repeats counted as copies
_HOPELESS = 700.0  # Stands in for an infinite spend, so that differences stay defined

Unit = list[tuple[int, int]]
"""The smallest run that a gate may start or end at: copies of top-level blocks, as (position, copies)."""


class GatePlan(NamedTuple):
    """A design with so many new gates, and its success and cost a run."""

    gates: int
    success: float
    cost: float
    workflow: Workflow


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


def _blocks(flow: Workflow, units: list[Unit]) -> Blocks:
    by_block = groupby((piece for unit in units for piece in unit), key=lambda piece: piece[0])
    return tuple(flow.steps[i].replace(repeat=sum(n for _, n in pieces)) for i, pieces in by_block)


def _cannot_be_gated(block: Block) -> bool:
    return block.can_double or block.levels_inside >= MOST_NESTING


def _gated(bodies: Exits, gate: Gate, tasks: Tasks) -> Exits:
    rows, groups = np.zeros(len(ends_right(bodies)), dtype=np.intp), (bodies, nothing(len(tasks.z)))
    return gate_rule(Peers([gate], tasks, rows, lambda group, _: groups[group])).exits


def _gains(flow: Workflow, units: list[Unit], gate: Gate, tasks: Tasks) -> tuple[Array, Array]:
    """What a gate from each start to each end saves of the spend on each task, and the spend with none."""
    exits = Evaluation([_blocks(flow, [unit]) for unit in units], tasks).exits
    spent = np.minimum(spend(ends_right(exits), fails(exits)), _HOPELESS)
    barred = np.array([any(_cannot_be_gated(flow.steps[i]) for i, _ in unit) for unit in units])
    gains = np.full((len(units) + 1, len(units) + 1, len(tasks.z)), -_HOPELESS)
    bodies, bare, doubles = exits, spent, barred
    for length in range(1, len(units) + 1):
        gated = _gated(bodies, gate, tasks)
        kept = spend(ends_right(gated), fails(gated))
        # The small toll settles ties in favour of fewer and shorter gates.
        saved = np.maximum(bare - kept - 1e-14 * (length + bare), -_HOPELESS)
        starts = np.flatnonzero(~doubles)
        gains[starts, starts + length] = saved[starts]
        bodies = then(take(bodies, np.arange(len(bare) - 1)), take(exits, np.arange(length, len(units))))
        bare, doubles = bare[:-1] + spent[length:], doubles[:-1] | barred[length:]
    return gains, spent.sum(axis=0)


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


def _build(flow: Workflow, units: list[Unit], runs: list[tuple[int, int]], gate: Gate) -> Workflow:
    steps: list[Block] = []
    done = 0
    for start, end in runs:
        body = _blocks(flow, units[start:end])
        name = f"Check after: {short(body[-1].name)}" if len(body) > 1 else f"Check: {short(body[0].name)}"
        steps += [*_blocks(flow, units[done:start]), gate.replace(name=name, steps=body)]
        done = end
    return flow.replace(steps=[*steps, *_blocks(flow, units[done:])])


def _placements(flow: Workflow, count: int, gate: Gate) -> list[Workflow]:
    """The best design for each number of new gates, from none, for as long as another gate helps."""
    count = min(count, (MOST_BLOCKS - flow.blocks_inside) // 3)  # A gate may split a repeat at each end.
    if not flow.steps:
        return [flow]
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
    return [_build(flow, units, runs, gate) for gates, runs in enumerate(found) if len(runs) == gates]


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
    [0.61, 0.84, 0.9]
    """
    gate = Gate("new", catch=catch, retries=retries, false_alarm=false_alarm, cost=cost, steps=())
    plans: list[GatePlan] = []
    for gates, design in enumerate(_placements(flow, argument("count", count, Count(0, 10_000)), gate)):
        [figures] = what_if(design)
        if figures["success"] >= (plans[-1].success if plans else -math.inf):
            plans.append(GatePlan(gates, figures["success"], figures["cost"], design))
    return plans


def search_covers(flow: Workflow) -> str:
    """What to say beside the plans, so that nobody takes them for the best of all designs."""
    is_proven = not flow.correlation and sum(block.repeat for block in flow.steps) <= OPTIMAL_UP_TO
    return (
        f"These are {'the best' if is_proven else 'good, but not proven best,'} places for gates side by side, "
        "around top-level blocks. Gates inside one another, or inside a block, are not searched and may do better."
    )


def fewest_to_target(plans: list[GatePlan]) -> GatePlan | None:
    return next((plan for plan in plans if meets(plan.success, plan.workflow.target)), None)


@guarded
def place_gates(
    flow: Workflow, count: int, catch: float, retries: int = 1, false_alarm: float = 0, cost: float = 0
) -> Workflow:
    """The workflow with at most `count` new gates, placed for the most success.

    Gates go side by side around runs of top-level blocks, and never around a step that would be done twice.
    Without correlation, and up to 400 top-level blocks (repeats counted as copies), no such placing is
    better. Gates inside one another, or inside a block, are not searched and may do better.

    flow: the design.
    count: the most gates to add.
    catch, retries, false_alarm, cost: those of each new gate.

    >>> [gate.steps[0].repeat for gate in rb.place_gates(rb.example("chain"), 2, catch=1).steps]
    [25, 25]
    """
    return gate_plans(flow, count, catch, retries, false_alarm, cost)[-1].workflow
