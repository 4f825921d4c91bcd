"""Simulated runs, for what the exact figures do not give: percentiles, wall-clock time and load."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from reliabudget.design.arguments import guarded
from reliabudget.design.blocks import (
    OUTCOMES,
    Block,
    Blocks,
    Step,
    Work,
    Workflow,
)
from reliabudget.design.edits import Address, one_pass
from reliabudget.design.errors import InputError, quoted
from reliabudget.design.values import Count, argument
from reliabudget.model.dice import BATCH, Batch

if TYPE_CHECKING:
    import pandas as pd

MOST_RUNS = 10**7
MOST_CALLS = 10**9
MOST_ROUNDS = 10**6
_MOST_COUNTERS = 2**25


@guarded
def simulate(flow: Workflow, runs: int = 10_000, seed: int = 0) -> "pd.DataFrame":
    """Play runs by the rules: a row a run, with its `outcome`, `cost`, `seconds` and `wall_seconds`.

    `seconds` is work time. In `wall_seconds` lanes, items and tries made at once overlap.
    All else, the samples of a vote included, takes its turn.

    runs: how many to play. A workflow too long for that many is refused, with a number that fits.
    seed: the same seed gives the same runs.

    >>> rb.simulate(rb.example("refund"), runs=100).shape
    (100, 4)
    """
    import pandas as pd  # Not at the top, since the Designer also runs where there is none

    batches = [
        pd.DataFrame(
            {
                "outcome": pd.Categorical.from_codes(batch.outcome, pd.Index(OUTCOMES)),
                "cost": batch.cost,
                "seconds": batch.seconds,
                "wall_seconds": batch.wall_seconds,
            }
        )
        for batch in _play(flow, runs, seed, BATCH, count_calls=False)
    ]
    return pd.concat(batches, ignore_index=True)


def percentiles(flow: Workflow, runs: int) -> list[tuple[int, float, float]]:
    """Each of 50, 90 and 99, with the cost and the wall-clock seconds that so many runs in 100 stay within."""
    played = [(batch.cost, batch.wall_seconds) for batch in _play(flow, runs, 0, BATCH, count_calls=False)]
    levels = (50, 90, 99)
    costs, seconds = np.percentile(np.hstack(played), levels, axis=1, method="inverted_cdf").T.tolist()
    return list(zip(levels, costs, seconds, strict=True))


class Load(NamedTuple):
    name: str
    kind: str
    one_pass_calls: float
    mean_calls: float
    p99_calls: float
    multiplier: float


@guarded
def step_load(flow: Workflow, runs: int = 10_000, seed: int = 0) -> "pd.DataFrame":
    """How often each step and loop is called in a run: a row for each, in the order written.

    A loop's turn is a call, and so is a whole vote. `one_pass_calls` is the average with no retry and no
    early stop, `mean_calls` and `p99_calls` are as simulated, and `multiplier` is the mean over one pass.
    It is below 1 where runs stop short of the step, and infinite for a fallback that ran, since one pass
    never reaches it.

    runs, seed: as for `simulate`.

    >>> list(rb.step_load(rb.example("chain"), runs=100).one_pass_calls)
    [50.0]
    """
    import pandas as pd

    return pd.DataFrame(loads(flow, runs, seed), columns=Load._fields)


def loads(flow: Workflow, runs: int, seed: int = 0) -> list[Load]:
    steps = list(one_pass(flow))
    tallies: dict[Address, Counter[int]] = {address: Counter() for address, _, _ in steps}
    batch_size = min(BATCH, _MOST_COUNTERS // max(1, len(steps)))
    for batch in _play(flow, runs, seed, batch_size, count_calls=True):
        for address, tally in tallies.items():
            calls, how_many_runs = np.unique(batch.calls[address], return_counts=True)
            tally.update(dict(zip(calls.tolist(), how_many_runs.tolist(), strict=True)))
        batch.calls.clear()

    rows = []
    for address, step, plain in steps:
        seen, weights = list(tallies[address]), list(tallies[address].values())
        mean = np.average(seen, weights=weights)
        p99 = np.percentile(seen, 99, weights=weights, method="inverted_cdf")
        beyond_one_pass = math.inf if mean else 1.0
        rows.append(Load(step.name, step.kind, plain, mean, p99, mean / plain if plain else beyond_one_pass))
    return rows


def most_runs(flow: Workflow) -> int:
    """The most runs of this workflow that one simulation plays: 0 if even one is too long.

    Sizes are taken at their worst, with every retry and fallback used. All runs together may make 10⁹ calls
    (steps, turns and checks, a vote counting as its `ahead_by`). One run may take 10⁶ rounds, which are its
    calls but for two things: a repeated step is played in one, and a vote can drag on for `ahead_by` squared.
    """
    if _at_worst(flow.steps, lambda step: step.votes**2) > MOST_ROUNDS:
        return 0
    calls = _at_worst(flow.steps, lambda step: step.votes * step.repeat)
    return min(MOST_RUNS, MOST_CALLS // max(1, calls))


def quick_runs(flow: Workflow) -> int:
    """5,000 runs where they take about a second at worst, for a page that must not hang. Otherwise 0."""
    return 5_000 if _at_worst(flow.steps, lambda step: step.votes**2 * step.repeat) <= 2_000 else 0


def _play(flow: Workflow, runs: int, seed: int, size: int, *, count_calls: bool) -> Iterator[Batch]:
    runs, seed = argument("runs", runs, Count(1, MOST_RUNS)), argument("seed", seed, Count(0, 2**128))
    allowed = most_runs(flow)
    if not allowed:
        raise InputError(
            f"{quoted(flow.name)} is too long to simulate: with every retry and repeat used, one run is "
            f"over the limit of {MOST_ROUNDS:,} blocks and turns in a row, or of {MOST_CALLS:,} calls. "
            "Lower its repeat, retries or turns, or use evaluate, which has no such limit."
        )
    if runs > allowed:
        raise InputError(
            f"{runs:,} runs of {quoted(flow.name)} are over the simulation's limit of {MOST_CALLS:,} calls, "
            f"with every retry and repeat used. {_remedy(allowed)} evaluate has no such limit, and is exact."
        )
    dice = np.random.default_rng(seed)
    for start in range(0, runs, size):
        yield Batch(flow, min(size, runs - start), dice, count_calls=count_calls)


def _remedy(allowed: int) -> str:
    """A simulation at the limit takes minutes, so the advice is for a tenth of it."""
    if allowed < 100:
        return "Too few fit to tell anything: lower its repeat, retries or turns."
    return f"Ask for runs={allowed // 10}, or at most {allowed:,} if you can wait some minutes."


def _at_worst(blocks: Blocks, size_of_step: Callable[[Step], int]) -> int:
    def size(block: Block) -> int:
        if isinstance(block, Step):
            return size_of_step(block)
        groups = zip(block.groups, block.most_passes, strict=True)
        inside = sum(times * (1 + _at_worst(group, size_of_step)) for group, times in groups)
        return block.repeat * (block.calls if isinstance(block, Work) else max(1, inside))

    return sum(map(size, blocks))
