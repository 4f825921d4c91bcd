"""From the chances of one run to the counts and money of a month."""

import math
from typing import NamedTuple

from reliabudget.analysis.metrics import METRICS, Figures, harm, human_hours, money_lost
from reliabudget.design.blocks import HARMS, OUTCOMES, Workflow
from reliabudget.words import amount, number


class Money(NamedTuple):
    """The monthly figures are None without `runs_per_month`, and the losses without `outcome_costs` too."""

    cost_per_success: float
    bad_runs: float | None = None
    harmful_runs: float | None = None
    review_hours: float | None = None
    running_cost: float | None = None
    losses: float | None = None
    unnoticed_damage: float | None = None
    human_hours: float | None = None
    monthly_cost: float = 0
    total_cost: float | None = None  # A month's running cost, losses and monthly cost

    def rows(self, currency: str) -> list[tuple[str, str]]:
        """Each figure that there is, with its label."""
        counts = {
            "Bad runs a month": self.bad_runs,
            "… of them harmful": self.harmful_runs,
            METRICS["human_hours"].label: self.human_hours,
            "… of them reviewing": self.review_hours,
        }
        amounts = {
            "Cost per successful run": self.cost_per_success,
            METRICS["running_cost"].label: self.running_cost,
            "Fixed cost a month": self.monthly_cost,
            METRICS["losses"].label: self.losses,
            "… of it unnoticed damage": self.unnoticed_damage,
            METRICS["monthly_total"].label: self.total_cost if self.total_cost != self.running_cost else None,
        }
        return [
            *((label, number(value)) for label, value in counts.items() if value),
            *((label, amount(value, currency)) for label, value in amounts.items() if value),
        ]


def money(flow: Workflow, figures: Figures) -> Money:
    cost, success, runs = figures["cost"], figures["success"], flow.runs_per_month
    per_success = cost / success if success else math.inf
    found = Money(per_success if cost else 0.0)
    if runs is None:
        return found
    return found._replace(
        bad_runs=runs * sum(figures[outcome] for outcome in OUTCOMES[1:]),
        harmful_runs=runs * harm(figures),
        review_hours=runs * figures["review_seconds"] / 3600,
        running_cost=runs * cost,
        losses=runs * money_lost(flow, figures) if flow.outcome_costs else None,
        unnoticed_damage=runs * money_lost(flow, figures, HARMS) if flow.outcome_costs else None,
        human_hours=human_hours(flow, figures),
        monthly_cost=flow.monthly_cost,
        total_cost=METRICS["monthly_total"].of(flow, figures),
    )
