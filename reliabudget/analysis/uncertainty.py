"""The one range: how far a figure could be from its value, given the guesses and samples behind it.

People's guesses err together, so in each draw they all take the same quantile, turned so that their worse ends
meet. Calibrated numbers share a quantile too. Each measured number has its own.
"""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import gammaincinv, ndtri

from reliabudget.analysis.course import course_on, on_course
from reliabudget.analysis.inputs import Input, inputs, plausible, with_copies
from reliabudget.analysis.limits import Requirement, requirements
from reliabudget.analysis.metrics import METRICS, SUCCESS, Metric, required_of
from reliabudget.analysis.outcomes import as_columns, figures_of_each, figures_on
from reliabudget.analysis.varying import Draws, Varying, for_each_try
from reliabudget.design.arguments import guarded
from reliabudget.design.blocks import CALIBRATED, MEASURED, Loop, Workflow, routes_in
from reliabudget.design.edits import walk
from reliabudget.design.estimate import GUESSED_ODDS, LEVEL, REACH, Ends
from reliabudget.design.values import Count, Probability, argument
from reliabudget.model.exits import Array
from reliabudget.model.loops import work_of
from reliabudget.model.tasks import Tasks

_DRAWS = 1_000
_MOST_WORK_DRAWN, _MOST_WORK_AT_ENDS = 5_000, 50_000  # In plain blocks. Each takes a few seconds.


def work_in(flow: Workflow) -> float:
    """Roughly how many plain blocks would take as long to evaluate."""
    work = 0
    for _, block in walk(flow):
        work += 1 + (work_of(block) // 1_000 if isinstance(block, Loop) else 0)
        work += routes_in(block.groups[0]) * block.blocks_inside if block.keeps_paths else 0
    return work * (12.5 if flow.correlation else 1)


def _source(each: Input) -> Hashable:
    """Numbers with the same source err together."""
    if each.value.basis == MEASURED:
        return each.drawn_as, each.path
    return CALIBRATED if each.value.basis == CALIBRATED and each.value.has_doubt else None


class Doubts:
    """The numbers of a design that could be off, and what that does to any of its figures."""

    def __init__(
        self, flow: Workflow, level: float = LEVEL, seed: int = 0, among: list[list[Input]] | None = None
    ) -> None:
        """With `among`, every other number is taken as certain."""
        self.flow, self._level, self._seed = flow, level, seed
        numbers = with_copies(inputs(flow)) if among is None else among
        self.numbers = [each for each in numbers if len({*each[0].value.ends}) > 1]
        self._firsts = [copies[0] for copies in self.numbers]
        self._sources = dict.fromkeys(map(_source, self._firsts))
        # Numbers that all move as one are at the ends of the range together, and nothing need be sampled.
        self._is_sampled = len(self._sources) > 1 or any(x.value.basis == MEASURED for x in self._firsts)

    @property
    def is_quick(self) -> bool:
        """Whether a range takes a few seconds at most."""
        most = _MOST_WORK_DRAWN if self._is_sampled else _MOST_WORK_AT_ENDS
        return not self.numbers or work_in(self.flow) <= most

    @cached_property
    def stated(self) -> dict[str, float]:
        return figures_of_each([self.flow])[0]

    @cached_property
    def _each_alone(self) -> dict[str, Array]:
        ends = np.array([each.value.ends for each in self._firsts])
        return Varying(self.flow, self.numbers).figures(range(len(ends)), ends)

    def at_ends(self, metric: Metric) -> Array:
        """A row for each number: the figure with that one alone at its low end, and at its high end."""
        if not self.numbers:
            return np.empty((0, 2))
        return np.broadcast_to(metric.of(self.flow, self._each_alone), (len(self.numbers), 2))

    def _quantiles(self) -> dict[Hashable, Array]:
        if not self._is_sampled:
            return dict.fromkeys(self._sources, np.array([1 - self._level, 1 + self._level]) / 2)
        random = np.random.default_rng(self._seed)
        return {source: (random.permutation(_DRAWS) + 0.5) / _DRAWS for source in self._sources}

    def _draws(self, metric: Metric) -> Draws:
        """Plausible true values. Where they are sampled, there is one from each thousandth of every range.

        For counts, a prior on every step would add a phantom failure to each, and sink a long chain of 50/50s. So
        the steps share one phantom success and one phantom failure, which go mostly to those with the fewest trials.
        """
        quantiles, falls = self._quantiles(), np.diff(self.at_ends(metric))[:, 0] * metric.sign < 0
        pool = sum(1 / each.value.counts[1] for each in self._firsts if each.key == "p" and each.value.counts)
        draws: dict[Hashable, Array] = {}
        for each, is_turned in zip(self._firsts, falls, strict=True):
            own, counts = quantiles[_source(each)], each.value.counts
            own = 1 - own if is_turned else own
            if each.path is None:
                prior = 1 / counts[1] / pool if counts and each.key == "p" else 0.5
                draws[each.drawn_as] = plausible(each.value, own, prior)
                continue
            # A branch scales these weights to sum to 1. That makes counts Dirichlet, and doubles or halves the
            # odds between the guessed paths that help and those that hurt.
            stated = np.outer(each.block.passes, np.ones_like(own))
            draws.setdefault(each.drawn_as, stated)[each.path] = (
                gammaincinv(counts[0] + 0.5, own) / counts[1]
                if counts
                else each.value * GUESSED_ODDS ** (ndtri(own) / REACH / 2)
            )
        return draws

    def _tried(self, metric: Metric, measure: Callable[[Tasks], Array]) -> Array:
        return for_each_try(self.flow, self._draws(metric), measure, rough=self._is_sampled)

    def _ends(self, tried: Array, point: float) -> Ends:
        """The range always holds the value as stated."""
        if self._is_sampled:
            tried = np.quantile(tried, [(1 - self._level) / 2, (1 + self._level) / 2])
        return min(float(tried.min()), point), max(float(tried.max()), point)

    def tried(self, metric: Metric) -> Array:
        """The figure under each draw."""
        if not self.numbers or metric is METRICS["model_steps_in_a_row"]:  # No chance moves that one.
            return np.array([metric.of(self.flow, self.stated)], float)
        [found] = self._tried(metric, lambda tasks: figures_on(self.flow, tasks))
        return np.asarray(metric.of(self.flow, as_columns(found)))

    def range(self, metric: Metric, tried: Array | None = None) -> Ends:
        return self._ends(self.tried(metric) if tried is None else tried, metric.of(self.flow, self.stated))

    def band(self) -> list[Ends]:
        """The range at each point of `on_course`."""
        if not self.numbers:
            return []
        course = self._tried(SUCCESS, lambda tasks: np.array([x[1] for x in course_on(self.flow, tasks)]))
        return [
            self._ends(row, x.chance) for row, x in zip(course.clip(0, 1), on_course(self.flow), strict=True)
        ]

    def most_telling(self, metric: Metric) -> list[Input]:
        """The numbers that move a figure. Those that could alone take it past its limit come first, widest first."""
        ends, value, limit = self.at_ends(metric), metric.of(self.flow, self.stated), metric.limit(self.flow)
        passes = np.broadcast_to(metric.margin(ends, limit) >= 0, ends.shape)
        # Rounded, so that twins stay in the order written
        widths = [float(f"{width:.11g}") for width in np.ptp(ends, axis=1)]
        moving = [i for i, width in enumerate(widths) if width > 1e-12 * value]
        moving.sort(key=lambda i: (passes[i, 0] == passes[i, 1], -widths[i]))
        return [self._firsts[i] for i in moving]


class Uncertainty(NamedTuple):
    """What the range says of a design's target and limits."""

    requirements: list[Requirement]  # Each with its range
    low: float  # Of success
    high: float
    chance_target_met: float | None  # Only where every number is measured
    measure_next: Input | None  # Where measuring could change the verdict
    band: list[Ends]

    @property
    def surely(self) -> bool:
        return all(each.surely for each in self.requirements)


def in_doubt(required: list[Requirement]) -> list[Requirement]:
    """Those on which the verdict could turn. None can, once another is missed over its whole range."""
    is_lost = any(not each.passed and not each.is_in_doubt for each in required)
    return [] if is_lost else sorted((x for x in required if x.is_in_doubt), key=lambda each: each.passed)


def uncertainty(flow: Workflow, with_band: bool = True) -> Uncertainty | None:
    """None where it would take too long for a page or a command to wait."""
    doubts = Doubts(flow)
    if not doubts.is_quick:
        return None
    tried = {metric: doubts.tried(metric) for metric in required_of(flow)}
    ranges = {metric.key: doubts.range(metric, each) for metric, each in tried.items()}
    required = requirements(flow, doubts.stated, ranges)
    telling = (each for need in in_doubt(required) for each in doubts.most_telling(need.metric))
    met = None
    if doubts.numbers and all(each.value.basis == MEASURED for each, *_ in doubts.numbers):
        # Half a draw on each side, since no number of draws shows certainty.
        met = float(np.sum(SUCCESS.margin(tried[SUCCESS], flow.target) >= 0) + 0.5) / (_DRAWS + 1)
    return Uncertainty(
        required, *ranges["success"], met, next(telling, None), doubts.band() if with_band else []
    )


@guarded
def interval(flow: Workflow, level: float = 0.9, seed: int = 0) -> tuple[float, float]:
    """The range for success that the verdict, the plan and the report all use.

    Guesses err together: with guesses alone, it runs from all at their worse end to all at their better end. A guess
    of one number spans half to twice its odds of failing. Measured numbers are drawn apart.

    level: the share of plausible values that the range holds.
    seed: the same seed gives the same range.

    >>> [round(end, 2) for end in rb.interval(rb.Workflow(steps=[rb.Model("Read", p="90% to 98%")]))]
    [0.9, 0.98]
    """
    level = argument("level", level, Probability(exclusive=True))
    return Doubts(flow, level, argument("seed", seed, Count(0, 2**64))).range(SUCCESS)
