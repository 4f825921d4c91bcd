"""`evaluate`, and the result that it gives: the public face of an assessment."""

import math
from dataclasses import dataclass, field
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from reliabudget.analysis.assessment import Assessment, assess
from reliabudget.analysis.budget import allowance
from reliabudget.analysis.consistency import pass_ats, pass_hats
from reliabudget.analysis.money import Money
from reliabudget.analysis.sentences import as_text, caveats, doubts, sentences, summary
from reliabudget.design.arguments import guarded
from reliabudget.design.blocks import Workflow
from reliabudget.design.values import Choice, argument


@dataclass(frozen=True, repr=False)
class Result:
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
        return float(pass_hats(self.workflow, [k])[0])

    def pass_at(self, k: int) -> float:
        """pass@k: the chance that at least one of k trials of one task succeeds."""
        return float(pass_ats(self.workflow, [k])[0])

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
    def budget(self) -> pd.DataFrame:
        """A row a block, in the order written. Only steps and loops have a `gain_if_perfect`."""
        blocks, depths, spends, _, gains = self._assessed.ledger
        spend = np.array(spends, dtype=float)
        columns = {
            "name": np.array([block.name for block in blocks], dtype=object),
            "kind": np.array([block.kind for block in blocks], dtype=object),
            "depth": np.array(depths, dtype=int),
            "spend": spend,
            "share": spend / allowance(self.workflow),
            "gain_if_perfect": np.array(gains, dtype=float),
        }
        return pd.DataFrame(columns, copy=False)

    def spend_by(self, key: str) -> pd.DataFrame:
        """Spend and share by "kind" or "category", largest first. Blocks inherit a container's category."""
        key = argument("key", key, Choice(("kind", "category")))
        rows = [(label, total, self._assessed.share(total)) for label, total in self._assessed.spend_by(key)]
        return pd.DataFrame(rows, columns=[key, "spend", "share"])

    @property
    def verdict(self) -> str:
        """The result in plain words."""
        flow = self.workflow
        return " ".join(filter(None, [*sentences(self._assessed), *doubts(flow), *caveats(flow)]))

    def to_dict(self) -> dict[str, Any]:
        """Every figure, ready for JSON. An infinite or missing value is None."""
        money = self.money._asdict() | {"human_hours": self.human_hours}
        table = self.budget.replace(math.inf, math.nan).astype(object)
        return {
            "name": self.workflow.name,
            "target": float(self.workflow.target),
            "meets_target": self.meets_target,
            **self._assessed.figures,
            "spend": self.spend if self.spend < math.inf else None,
            "model_steps_in_a_row": self.model_steps_in_a_row,
            "human_hours": self.human_hours,
            "money": {key: None if value == math.inf else value for key, value in money.items()},
            "budget": table.where(table.notna(), None).to_dict("records"),
        }

    def __repr__(self) -> str:
        return as_text(self._assessed, doubts(self.workflow))

    def _repr_html_(self) -> str:
        rows = "".join(
            f"<tr><th>{label}</th><td>{escape(value)}</td></tr>" for label, value in summary(self._assessed)
        )
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{escape(self.workflow.name)}</b></p>'
            f"<p>{escape(self.verdict)}</p><table>{rows}</table></div>"
        )


def result_of(assessed: Assessment) -> Result:
    return Result(assessed.workflow, **assessed.figures, _assessed=assessed)


@guarded
def evaluate(flow: Workflow) -> Result:
    """The exact outcomes, cost and budget of a workflow. Nothing is sampled: docs/model.md has the rules.

    flow: the workflow.

    >>> result = rb.evaluate(rb.example("refund"))
    >>> round(result.success, 3), result.meets_target
    (0.963, True)
    """
    return result_of(assess(flow))
