"""A figure held against its target or limit."""

from collections.abc import Mapping
from typing import NamedTuple

from reliabudget.analysis.compounding import meets
from reliabudget.analysis.money import human_hours
from reliabudget.analysis.unchecked import most_in_a_row
from reliabudget.design.blocks import OUTCOMES, Workflow
from reliabudget.words import LABELS, amount, percent, percents_apart


class Requirement(NamedTuple):
    name: str
    value: float
    limit: float
    passed: bool

    def __str__(self) -> str:
        return self.in_words()

    def figures(self, currency: str = "") -> tuple[str, str]:
        """The value and the limit, with enough digits to tell a miss from a pass."""
        if self.name in (*OUTCOMES, "policy_violation"):
            value = percent(self.value) if self.passed else percents_apart(self.value, self.limit)[0]
            limit = percent(self.limit, 6)
        else:
            value, limit = (
                amount(each, currency * (self.name == "cost")) for each in (self.value, self.limit)
            )
            value = f"{self.value:.12g}" if value == limit and not self.passed else value
        return value, limit

    def in_words(self, currency: str = "") -> str:
        value, limit = self.figures(currency)
        return f"{LABELS[self.name]}: {value} ({'at least' if self.name == 'success' else 'at most'} {limit})"


def requirements(flow: Workflow, figures: Mapping[str, float]) -> list[Requirement]:
    """The target, and then each limit. Rounding error must not fail a design that is exactly at one."""
    found = [Requirement("success", figures["success"], flow.target, meets(figures["success"], flow.target))]
    for name, limit in flow.limits.items():
        if name == "model_steps_in_a_row":
            value: float = most_in_a_row(flow.steps)
        else:
            value = (human_hours(flow, figures) or 0) if name == "human_hours" else figures[name]
        found.append(Requirement(name, value, limit, value <= limit * (1 + 1e-9)))
    return found
