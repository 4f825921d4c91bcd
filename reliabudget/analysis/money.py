"""From the chances of one run to the counts and money of a month."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from reliabudget.design.blocks import HARMS, OUTCOMES, Workflow
from reliabudget.words import LABELS, amount, number


def money_lost(flow: Workflow, figures: Mapping[str, float], outcomes: tuple[str, ...] = OUTCOMES) -> float:
    return sum(figures[outcome] * flow.outcome_costs.get(outcome, 0) for outcome in outcomes)


def human_hours(flow: Workflow, figures: Mapping[str, float]) -> float | None:
    """A month's manual steps, approvals, checks by people and escalations. None without `runs_per_month`."""
    seconds = (
        figures["review_seconds"] + figures["manual_seconds"] + figures["escalated"] * flow.escalation_seconds
    )
    return None if flow.runs_per_month is None else flow.runs_per_month * seconds / 3600


class _Amounts(NamedTuple):
    cost_per_success: float
    bad_runs: float | None = None
    harmful_runs: float | None = None
    review_hours: float | None = None
    running_cost: float | None = None
    losses: float | None = None
    unnoticed_damage: float | None = None


class Money(_Amounts):
    """The monthly figures are None without `runs_per_month`, and the losses without `outcome_costs` too."""

    # Not among the tuple's fields, since released programs may unpack those.
    human_hours: float | None = None
    currency: str = ""

    def rows(self) -> list[tuple[str, str]]:
        priced = partial(amount, currency=self.currency)
        rows: list[tuple[str, float | None, Callable[[float], str]]] = [
            ("Cost per successful run", self.cost_per_success, priced),
            ("Bad runs a month", self.bad_runs, number),
            ("… of them harmful", self.harmful_runs, number),
            (LABELS["human_hours"], self.human_hours, number),
            ("… of them reviewing", self.review_hours, number),
            ("Running cost a month", self.running_cost, priced),
            ("Money lost a month", self.losses, priced),
            ("… of it unnoticed damage", self.unnoticed_damage, priced),
        ]
        return [(label, show(value)) for label, value, show in rows if value]


def money(flow: Workflow, figures: Mapping[str, float]) -> Money:
    cost, success, runs = figures["cost"], figures["success"], flow.runs_per_month
    found = Money(cost / success if success else math.inf if cost else 0.0)
    if runs is not None:
        found = found._replace(
            bad_runs=runs * sum(figures[outcome] for outcome in OUTCOMES[1:]),
            harmful_runs=runs * sum(figures[outcome] for outcome in HARMS),
            review_hours=runs * figures["review_seconds"] / 3600,
            running_cost=runs * cost,
            losses=runs * money_lost(flow, figures) if flow.outcome_costs else None,
            unnoticed_damage=runs * money_lost(flow, figures, HARMS) if flow.outcome_costs else None,
        )
    found.human_hours, found.currency = human_hours(flow, figures), flow.currency
    return found
