"""How far success could be from its figure, given that its inputs are counts from a sample, or guesses."""

from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv, expit, gammaincinv, logit, ndtri

from reliabudget.analysis.compounding import meets
from reliabudget.analysis.course import course_on, on_course
from reliabudget.analysis.inputs import Input, inputs
from reliabudget.analysis.outcomes import success, success_on
from reliabudget.design.arguments import guarded
from reliabudget.design.blocks import Loop, Workflow
from reliabudget.design.edits import walk
from reliabudget.design.values import Count, Probability, argument, counts_of, doubt_of
from reliabudget.model.exits import Array
from reliabudget.model.loops import work_of
from reliabudget.model.tasks import Tasks, average, in_batches, measurement

_DRAWS = 1_000


class Uncertainty(NamedTuple):
    low: float
    high: float
    chance_target_met: float | None  # Only where every input has counts or a range of its own
    measure_next: Input | None  # The input that accounts for most of the range
    band: list[
        tuple[float, float]
    ]  # The range at each point of `on_course`, unless all of it is our assumption


def _distinct(found: Iterable[Input]) -> dict[Hashable, Input]:
    first: dict[Hashable, Input] = {}
    for each in found:
        first.setdefault(measurement(each.record, each.key), each)
    return first


def _draws(drawn: dict[Hashable, Input], seed: int) -> dict[Hashable, Array]:
    """Plausible true values, one from each thousandth of every input's distribution.

    For counts, a prior on every step would add a phantom failure to each, and sink a long chain of 50/50s. So
    the steps share one phantom success and one phantom failure, which go mostly to those with the fewest trials.
    """
    random = np.random.default_rng(seed)
    counted = {name: counts for name, each in drawn.items() if (counts := counts_of(each.value))}
    pool = sum(1 / trials for name, (_, trials) in counted.items() if drawn[name].key == "p")
    draws: dict[Hashable, Array] = {}
    for name, each in drawn.items():
        quantiles = (random.permutation(_DRAWS) + 0.5) / _DRAWS
        if ends := each.guessed_range:
            low, high = logit(ends)
            draws[name] = expit((low + high) / 2 + (high - low) / 2 * ndtri(quantiles) / ndtri(0.95))
            continue
        hits, trials = counted[name]
        prior = 1 / trials / pool if each.key == "p" else 0.5
        if each.key == "share":  # A branch scales these to sum to 1, which makes them Dirichlet.
            draws[name] = gammaincinv(hits + prior, quantiles) / trials
        else:
            draws[name] = betaincinv(hits + prior, trials - hits + prior, quantiles)
    return draws


def _for_each_draw(flow: Workflow, draws: dict[Hashable, Array], measure: Callable[[Tasks], Array]) -> Array:
    """`measure` averaged over difficulty, with the draws along its last axis."""

    def on_batch(batch: slice) -> Array:
        count = len(range(_DRAWS)[batch])

        def crossed(tasks: Tasks) -> Array:
            drawn = {name: np.repeat(values[batch], len(tasks.z)) for name, values in draws.items()}
            values = measure(Tasks(tasks.correlation, np.tile(tasks.z, count), drawn))
            return values.reshape(*values.shape[:-1], count, len(tasks.z))

        return average(flow, crossed, cells=count * flow.blocks_inside, rough=True)

    cells = flow.blocks_inside * (13 if flow.correlation else 1)
    return np.concatenate([on_batch(batch) for batch in in_batches(_DRAWS, cells)], axis=-1)


def _range(samples: Array, point: float, level: float) -> tuple[float, float]:
    low, high = np.quantile(samples, [(1 - level) / 2, (1 + level) / 2]).clip(0, 1).tolist()
    return min(low, point), max(high, point)


@guarded
def interval(flow: Workflow, level: float = 0.9, seed: int = 0) -> tuple[float, float]:
    """A range for success that holds the point value. It has width only where inputs are counts or ranges.

    Plain numbers are taken as exact here. `sensitivity` moves those too.

    level: the share of plausible values that the range holds.
    seed: the same seed gives the same range.

    >>> [round(end, 2) for end in rb.interval(rb.Workflow(steps=[rb.Model("Read", p="90% to 98%")]))]
    [0.9, 0.98]
    """
    level = argument("level", level, Probability(exclusive=True))
    draws = _draws(
        _distinct(each for each in inputs(flow) if doubt_of(each.value)),
        argument("seed", seed, Count(0, 2**64)),
    )
    point = success(flow)
    if not draws:
        return point, point
    return _range(_for_each_draw(flow, draws, lambda tasks: success_on(flow, tasks)), point, level)


def _is_quick(flow: Workflow) -> bool:
    """Whether the draws take a few seconds at most. A plain block takes about a microsecond a task."""
    cells = sum(1 + work_of(block) // 1_000 if isinstance(block, Loop) else 1 for _, block in walk(flow))
    return cells <= (400 if flow.correlation else 5_000)


def in_doubt(flow: Workflow) -> list[Input]:
    """The inputs that give a page's range its width."""
    return [each for each in inputs(flow) if doubt_of(each.value) or each.is_bare_guess]


def uncertainty(flow: Workflow) -> Uncertainty | None:
    """The 90% range with bare guesses moving too. None where nothing is in doubt, or a page would hang."""
    drawn = _distinct(in_doubt(flow))
    if not drawn or not _is_quick(flow):
        return None
    draws, band = _draws(drawn, seed=0), []
    if all(each.is_bare_guess for each in drawn.values()):
        successes = _for_each_draw(flow, draws, lambda tasks: success_on(flow, tasks))
    else:
        course = _for_each_draw(
            flow, draws, lambda tasks: np.array([each[1] for each in course_on(flow, tasks)])
        )
        band = [_range(row, point.chance, 0.9) for row, point in zip(course, on_course(flow), strict=True)]
        successes = course[-1]
    moves = successes - successes.mean()
    sway = {name: abs(moves @ values) / values.std() for name, values in draws.items() if values.std()}
    most = drawn[max(sway, key=sway.__getitem__)] if sway and np.ptp(moves) > 1e-12 else None
    # Half a draw on each side, since no number of draws shows certainty.
    met = (sum(meets(each, flow.target) for each in successes.tolist()) + 0.5) / (_DRAWS + 1)
    is_known = all(doubt_of(each.value) for each in inputs(flow))
    return Uncertainty(*_range(successes, success(flow), 0.9), met if is_known else None, most, band)
