"""`evaluate`, and the result that it gives: the public face of an assessment."""

import math
import warnings
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from reliabudget.analysis.assessment import Assessment, assess
from reliabudget.analysis.budget import allowance
from reliabudget.analysis.consistency import pass_ats, pass_hats, sampling_note
from reliabudget.analysis.money import Money
from reliabudget.analysis.paths import by_path
from reliabudget.analysis.sentences import caveats, notes, sentences, summary
from reliabudget.analysis.uncertainty import Uncertainty, uncertainty
from reliabudget.design.arguments import guarded
from reliabudget.design.blocks import OUTCOMES, Workflow
from reliabudget.design.values import Choice, argument
from reliabudget.summary import Summarised

if TYPE_CHECKING:
    import pandas as pd


def _table(data: Any, **how: Any) -> "pd.DataFrame":
    import pandas as pd  # Not at the top, since the Designer also runs where there is none

    table: pd.DataFrame = pd.DataFrame(data, **how)
    return table


def budget_columns(assessed: Assessment) -> dict[str, Any]:
    blocks, depths, spends, _, gains = assessed.ledger
    spend = np.array(spends, dtype=float)
    return {
        "name": np.array([block.name for block in blocks], dtype=object),
        "kind": np.array([block.kind for block in blocks], dtype=object),
        "depth": np.array(depths, dtype=int),
        "spend": spend,
        "share": spend / allowance(assessed.workflow),
        "gain_if_perfect": np.array(gains, dtype=float),
    }


@dataclass(frozen=True, repr=False)
class Result(Summarised):
    """What a workflow does. The five outcomes sum to 1, and `cost` and `seconds` are expected totals."""

    workflow: Workflow
    success: float
    escalated: float
    silent_failure: float
    wrong_action: float
    duplicate_action: float
    policy_violation: float
    compliant_success: float
    cost: float
    seconds: float
    _assessed: Assessment = field(compare=False)

    def pass_hat(self, k: int) -> float:
        """pass^k: the chance that all of k trials of one task succeed."""
        self._warn_of_a_sample()
        return float(pass_hats(self.workflow, [k])[0])

    def pass_at(self, k: int) -> float:
        """pass@k: the chance that at least one of k trials of one task succeeds."""
        self._warn_of_a_sample()
        return float(pass_ats(self.workflow, [k])[0])

    def _warn_of_a_sample(self) -> None:
        if note := sampling_note(self.workflow):
            warnings.warn(f"pass^k and pass@k are not exact here. {note}", stacklevel=3)

    @cached_property
    def _spread(self) -> Uncertainty | None:
        return uncertainty(self.workflow, with_band=False)

    @property
    def range(self) -> tuple[float, float] | None:
        """The range of `interval`. None where the design is too large to give it quickly."""
        return (self._spread.low, self._spread.high) if self._spread else None

    @property
    def surely_meets_target(self) -> bool:
        """Whether the target is met over the whole range."""
        return self._spread is not None and self._spread.requirements[0].surely

    @property
    def meets_target(self) -> bool:
        return self._assessed.meets_target

    @property
    def spend(self) -> float:
        """−ln(success). It stays finite where success is too small for a float."""
        return self._assessed.spend

    @property
    def model_steps_in_a_row(self) -> int:
        """The most model steps and loop turns, on any one path, whose work no check has seen."""
        return self._assessed.model_steps_in_a_row

    @property
    def money(self) -> Money:
        """Cost per successful run, and a month's bad runs, review hours and damage."""
        return self._assessed.money

    @property
    def human_hours(self) -> float | None:
        """A month's manual steps, approvals, checks by people and escalations. It needs `runs_per_month`."""
        return self.money.human_hours

    @property
    def budget(self) -> "pd.DataFrame":
        """A row a block, in the order written. Only steps and loops have a `gain_if_perfect`."""
        return _table(budget_columns(self._assessed), copy=False)

    @property
    def paths(self) -> "pd.DataFrame":
        """A row for each path that a task keeps: its share of all tasks, and how the runs of those tasks end."""
        rows = [
            (each.branch, each.path, each.share, *(each.figures[key] for key in (*OUTCOMES, "cost")))
            for each in by_path(self.workflow, most=None)
        ]
        return _table(rows, columns=["branch", "path", "share", *OUTCOMES, "cost"])

    def spend_by(self, key: str) -> "pd.DataFrame":
        """Spend and share by "kind" or "category", largest first. Blocks inherit a container's category."""
        key = argument("key", key, Choice(("kind", "category")))
        rows = [(label, total, self._assessed.share(total)) for label, total in self._assessed.spend_by(key)]
        return _table(rows, columns=[key, "spend", "share"])

    @property
    def verdict(self) -> str:
        """The result in plain words."""
        return " ".join(self.lines()[1:])

    def to_dict(self) -> dict[str, Any]:
        """Every figure, ready for JSON. An infinite or missing value is None."""
        table = self.budget.replace(math.inf, math.nan).astype(object)
        return {
            "name": self.workflow.name,
            "target": float(self.workflow.target),
            "meets_target": self.meets_target,
            "surely_meets_target": self.surely_meets_target,
            **self._assessed.figures,
            "range": self.range and list(self.range),
            "spend": self.spend if self.spend < math.inf else None,
            "model_steps_in_a_row": self.model_steps_in_a_row,
            "human_hours": self.human_hours,
            "money": {
                key: None if value == math.inf else value for key, value in self.money._asdict().items()
            },
            "budget": table.where(table.notna(), None).to_dict("records"),
            "paths": self.paths.to_dict("records"),
        }

    def lines(self) -> list[str]:
        flow, spread = self.workflow, self._spread
        return [
            flow.name,
            *filter(None, sentences(self._assessed, spread)),
            *notes(flow, spread),
            *caveats(flow),
        ]

    def table_rows(self) -> list[tuple[str, str]]:
        return summary(self._assessed)


def result_of(assessed: Assessment) -> Result:
    return Result(assessed.workflow, **assessed.figures, _assessed=assessed)


@guarded
def evaluate(flow: Workflow) -> Result:
    """The exact outcomes, cost and budget of a workflow. Nothing is sampled: docs/model.md has the rules.

    flow: the workflow.

    >>> result = rb.evaluate(rb.example("refund"))
    >>> round(result.success, 3), result.meets_target
    (0.928, False)
    """
    return result_of(assess(flow))
