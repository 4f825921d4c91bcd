"""A figure held against its target or limit."""

from collections.abc import Mapping
from typing import NamedTuple

from reliabudget.analysis.metrics import METRICS, Figures, Metric, required_of
from reliabudget.design.blocks import Workflow
from reliabudget.design.estimate import Ends
from reliabudget.words import numbers_apart, percent, percents_apart, with_currency


class Requirement(NamedTuple):
    """`passed` goes by the design's own figures. `range` is the figure's 90% range, where that was worked out."""

    name: str
    value: float
    limit: float
    passed: bool
    range: Ends | None = None

    @property
    def metric(self) -> Metric:
        return METRICS[self.name]

    @property
    def surely(self) -> bool:
        """Whether it holds over the whole range."""
        return self.passed and self.range is not None and not self.is_in_doubt

    @property
    def is_in_doubt(self) -> bool:
        """Whether the range has the limit within it."""
        return len({self.metric.margin(end, self.limit) >= 0 for end in self.range or ()}) == 2

    @property
    def at_worst(self) -> "Requirement":
        """The same, at the worse end of its range."""
        value = min(self.range or [self.value], key=lambda end: self.metric.sign * end)
        return Requirement(self.name, value, self.limit, self.metric.margin(value, self.limit) >= 0)

    def figures(self, currency: str = "") -> tuple[str, str]:
        """The value and the limit, with enough digits to tell a miss from a pass."""
        metric = self.metric
        value, limit = metric.shown(self.value, currency), metric.shown(self.limit, currency)
        if metric.unit == "chance":
            return value if self.passed else percents_apart(self.value, self.limit)[0], percent(self.limit, 6)
        if value == limit and not self.passed:
            value, limit = numbers_apart(self.value, self.limit)
            if metric.unit == "money":
                return with_currency(value, currency), with_currency(limit, currency)
        return value, limit

    def in_words(self, currency: str = "") -> str:
        value, limit = self.figures(currency)
        average = " on average" if self.metric.is_average else ""
        bound = "at least" if self.metric.sign > 0 else "at most"
        return f"{self.metric.label}: {value}{average} ({bound} {limit})"

    def __str__(self) -> str:
        return self.in_words()


def requirements(
    flow: Workflow, figures: Figures, ranges: Mapping[str, Ends] | None = None
) -> list[Requirement]:
    """The target, and then each limit. A design with no steps does no work, and so meets no target."""
    found = []
    for metric in required_of(flow):
        value, limit = metric.of(flow, figures), metric.limit(flow) or 0
        passed = bool(flow.steps or metric.key != "success") and metric.margin(value, limit) >= 0
        found.append(Requirement(metric.key, value, limit, passed, ranges[metric.key] if ranges else None))
    return found
