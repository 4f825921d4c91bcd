"""Which guess decides it: each chance moved alone over its range, and the value at which the verdict turns."""

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from reliabudget.analysis.inputs import Input, inputs, with_copies
from reliabudget.analysis.metrics import METRICS, Metric
from reliabudget.analysis.outcomes import what_if
from reliabudget.analysis.varying import Varying
from reliabudget.design.arguments import guarded
from reliabudget.design.blocks import OUTCOMES, Workflow
from reliabudget.design.values import Choice, argument
from reliabudget.model.exits import Array
from reliabudget.model.tasks import tolerance

if TYPE_CHECKING:
    import pandas as pd

SWUNG = (*OUTCOMES, "harm", "cost", "total_cost")
STATED, COUNTS, OURS, NO_RANGE = "stated", "counts", "our assumption", "none"

# A figure need not be monotone in a chance, so its ends alone would miss break-evens.
_SCAN = (0, 0.1, 0.3, 0.5, 0.7, 0.85, 0.95, 0.99, 1)
# Shares of the way from an estimate to each end of its bracket. The first at least halves the bracket.
_CLOSER = np.array([0.5, 0.03, 1e-3, 1e-5])


class Swing(NamedTuple):
    """One number, with any copies of it, moved over its range."""

    input: Input
    low: float
    high: float
    at_low: float
    at_high: float
    break_even: float | None
    passes_above: bool  # Which side of the break-even meets the target or limit

    @property
    def range_from(self) -> str:
        if self.input.value.has_doubt:
            return COUNTS if self.input.value.counts else STATED
        return OURS if self.low < self.high else NO_RANGE

    @property
    def width(self) -> float:
        return abs(self.at_high - self.at_low)

    @property
    def decides(self) -> bool:
        """Whether the verdict turns within its range."""
        return self.break_even is not None and self.low < self.break_even < self.high


class Sensitivity(NamedTuple):
    flow: Workflow
    metric: Metric
    value: float  # The figure as the design stands
    swings: list[Swing]  # Widest first

    @property
    def limit(self) -> float | None:
        return self.metric.limit(self.flow)

    @property
    def moving(self) -> list[Swing]:
        """Those that move the figure by more than rounding error."""
        return [each for each in self.swings if each.width > 1e-12 * self.value]

    @property
    def guesses(self) -> list[Swing]:
        return [each for each in self.swings if each.input.is_guess]

    def shown(self, value: float) -> str:
        return self.metric.shown(value, self.flow.currency)

    def table(self) -> "pd.DataFrame":
        import pandas as pd  # Not at the top, since the Designer also runs where there is none

        rows = [
            (
                *(each.input.name, each.input.key, float(each.input.value)),
                *(each.low, each.high, each.at_low, each.at_high, each.break_even),
                *(each.input.value.basis, each.range_from),
            )
            for each in self.swings
        ]
        numbers = ["value", "low", "high", "at_low", "at_high", "break_even"]
        table = pd.DataFrame(rows, columns=["name", "field", *numbers, "basis", "range_from"])
        return table.astype(dict.fromkeys(numbers, float))


def _can_move(each: Input) -> bool:
    """Of two paths, the second's share is only the rest of the first's. One path alone cannot give way."""
    paths = len(each.block.groups)
    return each.path is None or paths > 2 or (paths == 2 and each.path == 0)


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
    name: str = argument("figure", figure, Choice(SWUNG))
    return name


def sensitivity_of(flow: Workflow, figure: str = "success") -> Sensitivity:
    metric, numbers = METRICS[figure], with_copies([*filter(_can_move, inputs(flow))])
    if not numbers:
        return Sensitivity(flow, metric, metric.of(flow, what_if(flow)[0]), [])
    varying, moved, limit = Varying(flow, numbers), [copies[0] for copies in numbers], metric.limit(flow)
    scan = () if limit is None else _SCAN
    values = np.array([(each.value, *each.value.ends, *scan) for each in moved])

    def figure_at(rows: Sequence[int], tried: Array) -> Array:
        return np.broadcast_to(metric.of(flow, varying.figures(rows, tried)), tried.shape)

    found = figure_at(range(len(moved)), values)
    turns, passes_above = np.full(len(moved), np.nan), np.zeros(len(moved), bool)
    if limit is not None:
        ends, margins = _brackets(values, metric.margin(found, limit), values[:, :1])
        passes_above = ends[:, 0] > ends[:, 1]
        close = max(1e-11, tolerance(flow) / 10) * limit
        turns = _narrowed(ends, margins, lambda *tried: metric.margin(figure_at(*tried), limit), close)
    swings = [
        Swing(each, *each.value.ends, at_low, at_high, None if math.isnan(turn) else turn, above)
        for each, (at_low, at_high), turn, above in zip(
            moved, found[:, 1:3].tolist(), turns.tolist(), passes_above.tolist(), strict=True
        )
    ]
    # Twins differ by rounding error alone, and stay in the order written.
    swings.sort(key=lambda each: -float(f"{each.width:.11g}"))
    return Sensitivity(flow, metric, float(found[0, 0]), swings)


@guarded
def sensitivity(flow: Workflow, figure: str = "success") -> "pd.DataFrame":
    """Each chance moved alone over its range, with the widest swing first.

    A row has the chance's `name`, `field`, `value` and `basis`; its range, `low` to `high`; and the figure at each
    end, `at_low` and `at_high`. `range_from` is "stated" for a range, "counts" for their 90% interval, "our
    assumption" for a guess of one number, whose odds move from half to twice, and otherwise "none".
    `break_even` is the value nearest to its own, from 0 to 1, at which the target or the figure's limit is just
    met. It is NaN where there is none. When a path's share moves, the other paths make room in proportion.
    Blocks with one name and the same number have one row, and move together. So do those that take a default.

    flow: the workflow.
    figure: an outcome, "harm" for the three harms together, "cost", or "total_cost", which adds each outcome's
        chance times its `outcome_costs`.

    >>> steps = [rb.Model("Read", p="90% to 98%"), rb.Model("Match", p=0.99)]
    >>> widest = rb.sensitivity(rb.Workflow(steps=steps, target="93%")).iloc[0]
    >>> widest["name"], f"{widest.at_low:.1%}", f"{widest.break_even:.1%}"
    ('Read', '89.1%', '93.9%')
    """
    return sensitivity_of(flow, known_figure(figure)).table()
