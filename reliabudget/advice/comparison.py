"""Designs side by side: what changed, and what it did."""

import math
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING

from reliabudget.analysis.assessment import Assessment, assess
from reliabudget.analysis.budget import allowance
from reliabudget.analysis.changes import changes
from reliabudget.analysis.result import Result, result_of
from reliabudget.design.arguments import guarded
from reliabudget.design.blocks import OUTCOMES, Workflow
from reliabudget.design.errors import InputError
from reliabudget.words import (
    LABELS,
    amount,
    budget_share,
    named,
    number,
    percent,
    points,
    short,
    signed,
    signed_amount,
)

if TYPE_CHECKING:
    import pandas as pd

_LONGEST_HEADING = 34  # With its number, it still fits a chart's legend.
_MONTHLY = {
    "running_cost": "Running cost a month",
    "losses": "Money lost a month",
    "human_hours": LABELS["human_hours"],
}
_MONEY = ("cost", "running_cost", "losses")


@dataclass(frozen=True, repr=False)
class Comparison:
    """Each design against the first."""

    _assessed: list[Assessment]

    @property
    def results(self) -> list[Result]:
        return [result_of(each) for each in self._assessed]

    @property
    def names(self) -> list[str]:
        """The designs' titles. Those that are alike, or start alike, are cut short and numbered."""
        names = [result.workflow.name for result in self._assessed]
        starts = [short(name, _LONGEST_HEADING) for name in names]
        numbered = [f"{start} ({i})" for i, start in enumerate(starts, 1)]
        apart = [
            each if starts.count(start) > 1 else name
            for name, start, each in zip(names, starts, numbered, strict=True)
        ]
        return apart if len(set(apart)) == len(apart) else numbered

    @property
    def figures(self) -> "pd.DataFrame":
        """A row a figure and a column a design. `budget_used` is 1 exactly on target.

        A month's `running_cost`, `losses` and `human_hours` are there if any design says enough to give them.
        """
        import pandas as pd

        columns = [
            result.figures
            | {key: getattr(result.money, key) for key in _MONTHLY}
            | {"budget_used": result.spend / allowance(result.workflow)}
            for result in self._assessed
        ]
        return pd.DataFrame(dict(zip(self.names, columns, strict=True)), dtype=float).dropna(how="all")

    @property
    def budget(self) -> "pd.DataFrame":
        """Each spender's share of each design's budget, by name."""
        import pandas as pd

        columns: list[dict[str, float]] = [{} for _ in self._assessed]
        for column, result in zip(columns, self._assessed, strict=True):
            for line in (line for line in result.lines if line.own):
                column[line.block.name] = column.get(line.block.name, 0) + line.own / allowance(
                    result.workflow
                )
        table = pd.DataFrame(dict(zip(self.names, columns, strict=True)), dtype=float).fillna(0)
        return table.loc[table.max(axis=1).sort_values(ascending=False, kind="stable").index]

    @property
    def changes(self) -> dict[str, list[str]]:
        first, *others = (result.workflow for result in self._assessed)
        return {name: list(changes(first, other)) for name, other in zip(self.names[1:], others, strict=True)}

    def _table(self) -> "pd.DataFrame":
        import pandas as pd

        rows = comparison_rows(self)
        return pd.DataFrame([row[1:] for row in rows], [row[0] for row in rows], self.names)

    def _changes_text(self) -> str:
        parts = ("\n  ".join([f"{name}:", *(lines or ["No change"])]) for name, lines in self.changes.items())
        return "\n".join(parts)

    def __repr__(self) -> str:
        return f"{self._table().to_string()}\n\n{self._changes_text()}"

    def _repr_html_(self) -> str:
        changed = f"<pre>{escape(self._changes_text())}</pre>"
        return f'<div class="tex2jax_ignore mathjax_ignore">{self._table().to_html()}{changed}</div>'


def _cell(key: str, value: float, first: float, currency: str, is_same_currency: bool) -> str:
    if math.isnan(value):
        return "not given"
    first = value if math.isnan(first) else first
    if key == "budget_used":
        return budget_share(value)
    if key in _MONEY:
        shown, change = amount(value, currency), signed_amount(value - first, currency)
    elif key in ("seconds", "human_hours"):
        shown, change = number(value), signed(value - first)
    else:
        shown, change = percent(value), points(value - first)
    differs = abs(value - first) > 1e-12 * max(1, value) and (is_same_currency or key not in _MONEY)
    return f"{shown} ({change})" if differs else shown


def comparison_rows(compared: Comparison, spenders: int = 8) -> list[list[str]]:
    """The figures in words, each with its difference from the first design. Currencies are never converted."""
    labels = LABELS | _MONTHLY | {"budget_used": "Failure budget used"}
    currencies = [result.workflow.currency.strip() for result in compared._assessed]
    figures, rows = compared.figures, []
    for key, values in zip(figures.index, figures.to_numpy().tolist(), strict=True):
        if key in (*OUTCOMES, "budget_used") or (key != "compliant_success" and any(x > 0 for x in values)):
            cells = (
                _cell(key, value, values[0], currency, currency == currencies[0])
                for value, currency in zip(values, currencies, strict=True)
            )
            rows.append([labels[key], *cells])
    top = compared.budget.head(spenders)
    return rows + [
        [f"… by {named(name)}", *map(budget_share, shares)]
        for name, shares in zip(top.index, top.to_numpy().tolist(), strict=True)
    ]


@guarded
def compare(*flows: Workflow) -> Comparison:
    """Two or more workflows side by side: what changed from the first, and each one's outcomes, cost and budget.

    flows: the designs. Each is held against the first.

    >>> flow = rb.example("refund")
    >>> rb.compare(flow, flow.replace(name="Stricter", target=0.99)).changes
    {'Stricter': ['The design: target 95% → 99%']}
    """
    if len(flows) < 2:
        raise InputError("Give at least two workflows to compare.")
    return Comparison([assess(flow) for flow in flows])
