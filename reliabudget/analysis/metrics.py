"""Each figure of a design, declared once: its label, its formula, which way is better, and how it is shown."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from reliabudget.design.blocks import HARMS, OUTCOMES, Workflow, unchecked_in
from reliabudget.words import amount, number, percent, points, signed, signed_amount

Figures = Mapping[str, Any]
"""What the model gives for a run, as numbers or as arrays of them."""


@dataclass(frozen=True)
class Metric:
    key: str
    label: str
    unit: Literal["chance", "money", "number"] = "chance"
    formula: Callable[[Workflow, Figures], Any] | None = None  # Without one, the model gives it under its key
    sign: int = -1  # 1 where more is better
    is_average: bool = False  # Single runs may be well above it

    def of(self, flow: Workflow, figures: Figures) -> Any:
        return self.formula(flow, figures) if self.formula else figures[self.key]

    def limit(self, flow: Workflow) -> float | None:
        """The design's target or limit for it."""
        return flow.target if self.key == "success" else flow.limits.get(self.key)

    def margin(self, value: Any, limit: float | None) -> Any:
        """Negative where the limit is missed by more than rounding error."""
        if limit is None:
            return math.inf
        return self.sign * (value - limit) + (1e-13 if self.key == "success" else 1e-9) * limit

    def shown(self, value: float, currency: str = "") -> str:
        if self.unit == "chance":
            return percent(value)
        return amount(value, currency) if self.unit == "money" else number(value)

    def change(self, difference: float, currency: str = "") -> str:
        if self.unit == "chance":
            return points(difference)
        return signed_amount(difference, currency) if self.unit == "money" else signed(difference)


def harm(figures: Figures) -> Any:
    return sum(figures[outcome] for outcome in HARMS)


def money_lost(flow: Workflow, figures: Figures, outcomes: tuple[str, ...] = OUTCOMES) -> Any:
    """In a run, at the design's `outcome_costs`."""
    return sum(figures[outcome] * flow.outcome_costs.get(outcome, 0) for outcome in outcomes)


def human_seconds(flow: Workflow, figures: Figures) -> Any:
    """A run's manual steps, approvals, checks by people and escalations."""
    taking_over = figures["escalated"] * flow.escalation_seconds
    return figures["review_seconds"] + figures["manual_seconds"] + taking_over


def human_hours(flow: Workflow, figures: Figures) -> Any:
    """The same in a month. None without `runs_per_month`."""
    return None if flow.runs_per_month is None else flow.runs_per_month * human_seconds(flow, figures) / 3600


def total_cost(flow: Workflow, figures: Figures) -> Any:
    """A run's own cost, its losses, and its share of the design's monthly cost."""
    return figures["cost"] + money_lost(flow, figures) + flow.monthly_cost / (flow.runs_per_month or 1)


def _monthly(for_a_run: Callable[[Workflow, Figures], Any]) -> Callable[[Workflow, Figures], Any]:
    def for_a_month(flow: Workflow, figures: Figures) -> Any:
        return None if flow.runs_per_month is None else flow.runs_per_month * for_a_run(flow, figures)

    return for_a_month


def _in_a_row(flow: Workflow, _: Figures) -> int:
    return unchecked_in(flow.steps).peak


_ALL = (
    Metric("success", "Success", sign=1),
    Metric("escalated", "Goes to a person"),
    Metric("silent_failure", "Wrong, unnoticed"),
    Metric("wrong_action", "Acts wrongly"),
    Metric("duplicate_action", "Acts twice"),
    Metric("harm", "Any harm", formula=lambda _, figures: harm(figures)),
    Metric("policy_violation", "Skips an approval"),
    Metric("compliant_success", "Success, no approval skipped", sign=1),
    Metric("cost", "Running cost a run", "money", is_average=True),
    Metric("total_cost", "Total cost a run", "money", total_cost),
    Metric("seconds", "Work seconds a run", "number", is_average=True),
    Metric("model_steps_in_a_row", "Model steps in a row", "number", _in_a_row),
    # These are None without `runs_per_month`.
    Metric("human_hours", "Human hours a month", "number", human_hours),
    Metric("running_cost", "Running cost a month", "money", _monthly(lambda _, figures: figures["cost"])),
    Metric("losses", "Money lost a month", "money", _monthly(money_lost)),
    Metric("monthly_cost", "Fixed cost a month", "money", lambda flow, _: flow.monthly_cost),
    Metric("monthly_total", "Total cost a month", "money", _monthly(total_cost)),
)
METRICS = {each.key: each for each in _ALL}
SUCCESS = METRICS["success"]


def required_of(flow: Workflow) -> list[Metric]:
    """Success, and then each figure that the design limits."""
    return [SUCCESS, *(METRICS[key] for key in flow.limits)]
