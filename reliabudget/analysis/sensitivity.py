"""Which guess decides it: each chance moved alone over its range, and the value at which the verdict turns."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from reliabudget.analysis.inputs import Input, guessed_odds, inputs
from reliabudget.analysis.money import human_hours, money_lost
from reliabudget.analysis.outcomes import harm, what_if
from reliabudget.analysis.proportions import rate_interval
from reliabudget.analysis.varying import Varying, with_value
from reliabudget.design.arguments import guarded
from reliabudget.design.blocks import OUTCOMES, Workflow
from reliabudget.design.edits import Address
from reliabudget.design.values import Choice, argument, counts_of, range_of
from reliabudget.model.exits import Array
from reliabudget.model.tasks import tolerance
from reliabudget.words import LABELS

CHANCES = {name: LABELS[name] for name in OUTCOMES} | {"harm": "Any harm"}
FIGURES = CHANCES | {"cost": LABELS["cost"], "total_cost": "Total cost a run"}
STATED, COUNTS, OURS, NO_RANGE = "stated", "counts", "our assumption", "none"

# A figure need not be monotone in a chance, so its ends alone would miss break-evens.
_SCAN = (0, 0.1, 0.3, 0.5, 0.7, 0.85, 0.95, 0.99, 1)
# Shares of the way from an estimate to each end of its bracket. The first at least halves the bracket.
_CLOSER = np.array([0.5, 0.03, 1e-3, 1e-5])


class Swing(NamedTuple):
    input: Input
    low: float
    high: float
    range_from: str  # STATED, COUNTS, OURS or NO_RANGE
    at_low: float
    at_high: float
    break_even: float | None
    passes_above: bool  # Which side of the break-even meets the target or limit

    @property
    def width(self) -> float:
        return abs(self.at_high - self.at_low)

    @property
    def decides(self) -> bool:
        """Whether the verdict turns within its range."""
        return self.break_even is not None and self.low < self.break_even < self.high


@dataclass(frozen=True)
class Goal:
    """One of FIGURES, or "seconds" or "human_hours", and the target or limit that a design sets for it."""

    flow: Workflow
    figure: str

    @property
    def limit(self) -> float | None:
        return self.flow.target if self.figure == "success" else self.flow.limits.get(self.figure)

    @property
    def sign(self) -> int:
        """1 where more is better."""
        return 1 if self.figure == "success" else -1

    def of(self, figures: Mapping[str, Any]) -> Any:
        """The figure, from numbers or from arrays of them."""
        if self.figure == "total_cost":
            return figures["cost"] + money_lost(self.flow, figures)
        if self.figure == "human_hours":
            return human_hours(self.flow, figures)
        found = harm(figures) if self.figure == "harm" else figures[self.figure]
        return np.minimum(found, 1) if self.figure in CHANCES else found

    def on(self, flow: Workflow) -> float:
        return float(self.of(what_if(flow)[0]))

    def margin(self, value: Any) -> Any:
        """Negative where the target or limit is missed by more than rounding error."""
        return math.inf if self.limit is None else self.sign * (value - self.limit) + 5e-14 * self.limit


class Sensitivity(NamedTuple):
    goal: Goal
    value: float  # The figure as the design stands
    swings: list[Swing]  # Widest first

    @property
    def moving(self) -> list[Swing]:
        """Those that move the figure by more than rounding error."""
        return [each for each in self.swings if each.width > 1e-12 * self.value]

    @property
    def guesses(self) -> list[Swing]:
        return [each for each in self.swings if each.input.is_guess]

    def at_ends(self, swings: Iterable[Swing], worse: bool = True) -> Workflow:
        """The design with all of these at the end that is worse, or better, when each moves alone."""
        flow, moved = self.goal.flow, set[tuple[Address, str]]()
        for each in swings:
            place = each.input.address, each.input.key  # A branch's shares move once, by the widest.
            if each.low < each.high and place not in moved:
                moved.add(place)
                low_is_worse = self.goal.sign * (each.at_low - each.at_high) <= 0
                flow = with_value(flow, each.input, each.low if low_is_worse == worse else each.high)
        return flow

    def at_worst(self) -> Workflow:
        """The design with all guesses at their worse end. Counts stay as they are."""
        return self.at_ends(self.guesses)

    def table(self) -> pd.DataFrame:
        rows = [
            (
                *(each.input.record.name, each.input.key, float(each.input.value)),
                *(each.low, each.high, each.at_low, each.at_high, each.break_even),
                *(each.input.basis, each.range_from),
            )
            for each in self.swings
        ]
        numbers = ["value", "low", "high", "at_low", "at_high", "break_even"]
        table = pd.DataFrame(rows, columns=["name", "field", *numbers, "basis", "range_from"])
        return table.astype(dict.fromkeys(numbers, float))


def _movable(flow: Workflow) -> list[Input]:
    """Of two paths, the second's share is only the rest of the first's. One path alone cannot give way."""
    return [
        each
        for each in inputs(flow)
        if each.record is each.block
        or len(paths := each.block.parts) > 2
        or (len(paths) == 2 and each.record is paths[0])
    ]


def _range(moved: Input) -> tuple[float, float, str]:
    value = float(moved.value)
    if counts := counts_of(moved.value):
        return *rate_interval(*counts, 0.9), COUNTS
    if ends := range_of(moved.value):
        return *ends, STATED
    return (*guessed_odds(value), OURS) if moved.is_guess and 0 < value < 1 else (value, value, NO_RANGE)


def _brackets(values: Array, margins: Array, near: Array) -> tuple[Array, Array]:
    """In each row, the neighbours nearest to `near` of which one passes and one fails, and their margins.

    The one that passes comes first. Both are NaN in a row that has no such pair.
    """
    rows, order = np.arange(len(values))[:, None], values.argsort(axis=1)
    values, margins = values[rows, order], margins[rows, order]
    passes = margins >= 0
    turns = passes[:, :-1] != passes[:, 1:]
    away = np.maximum(values[:, :-1] - near, near - values[:, 1:])
    left = np.where(turns, away, np.inf).argmin(axis=1)[:, None]
    pair = np.where(passes[rows, left], left + np.array([0, 1]), left + np.array([1, 0]))
    return np.where(turns[rows, left], values[rows, pair], np.nan), margins[rows, pair]


def _narrowed(
    ends: Array, margins: Array, margins_at: Callable[[Sequence[int], Array], Array], close: float
) -> Array:
    """The passing end of each bracket, once its margin is `close` or no float lies between the two."""
    ends, margins = ends.copy(), margins.copy()
    while len(rows := np.flatnonzero((margins[:, 0] > close) & (np.ptp(ends, axis=1) > 4e-16))):
        passing, failing = np.hsplit(ends[rows], 2)
        over, under = np.hsplit(margins[rows], 2)
        estimate = passing + (failing - passing) * (over - close / 2) / (over - under)
        tried = np.hstack([estimate, *(estimate + (end - estimate) * _CLOSER for end in (passing, failing))])
        found = margins_at(rows.tolist(), tried)
        ends[rows], margins[rows] = _brackets(
            np.hstack([ends[rows], tried]), np.hstack([margins[rows], found]), estimate
        )
    return ends[:, 0]


def known_figure(figure: object) -> str:
    name: str = argument("figure", figure, Choice(tuple(FIGURES)))
    return name


def sensitivity_of(flow: Workflow, figure: str = "success") -> Sensitivity:
    goal, moved = Goal(flow, figure), _movable(flow)
    if not moved:
        return Sensitivity(goal, goal.on(flow), [])
    varying, ranges = Varying(flow, moved), [_range(each) for each in moved]
    scan = () if goal.limit is None else _SCAN
    values = np.array([(each.value, *ends[:2], *scan) for each, ends in zip(moved, ranges, strict=True)])
    found = goal.of(varying.figures(range(len(moved)), values))
    turns, passes_above = np.full(len(moved), np.nan), np.zeros(len(moved), bool)
    if goal.limit is not None:
        ends, margins = _brackets(values, goal.margin(found), values[:, :1])
        passes_above = ends[:, 0] > ends[:, 1]
        turns = _narrowed(
            ends,
            margins,
            lambda rows, tried: goal.margin(goal.of(varying.figures(rows, tried))),
            close=max(1e-11, tolerance(flow) / 10) * goal.limit,
        )
    swings = [
        Swing(each, *span, at_low, at_high, None if math.isnan(turn) else turn, above)
        for each, span, (at_low, at_high), turn, above in zip(
            moved, ranges, found[:, 1:3].tolist(), turns.tolist(), passes_above.tolist(), strict=True
        )
    ]
    # Twins differ by rounding error alone, and stay in the order written.
    return Sensitivity(
        goal, float(found[0, 0]), sorted(swings, key=lambda each: -float(f"{each.width:.11g}"))
    )


@guarded
def sensitivity(flow: Workflow, figure: str = "success") -> pd.DataFrame:
    """Each chance moved alone over its range, with the widest swing first.

    A row has the chance's `name`, `field`, `value` and `basis`; its range, `low` to `high`; and the figure at each
    end, `at_low` and `at_high`. `range_from` is "stated" for a range, "counts" for their 90% interval, "our
    assumption" for a guess of one number, whose odds move from half to twice, and otherwise "none".
    `break_even` is the value nearest to its own, from 0 to 1, at which the target or the figure's limit is just
    met. It is NaN where there is none. When a path's share moves, the other paths make room in proportion.

    flow: the workflow.
    figure: an outcome, "harm" for the three harms together, "cost", or "total_cost", which adds each outcome's
        chance times its `outcome_costs`.

    >>> steps = [rb.Model("Read", p="90% to 98%"), rb.Model("Match", p=0.99)]
    >>> widest = rb.sensitivity(rb.Workflow(steps=steps, target="93%")).iloc[0]
    >>> widest["name"], f"{widest.at_low:.1%}", f"{widest.break_even:.1%}"
    ('Read', '89.1%', '93.9%')
    """
    return sensitivity_of(flow, known_figure(figure)).table()
