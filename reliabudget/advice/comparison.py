"""Designs side by side: what changed, and what it did."""

from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from reliabudget.analysis.assessment import Assessment, assess
from reliabudget.analysis.budget import allowance
from reliabudget.analysis.changes import changes
from reliabudget.analysis.metrics import METRICS, Metric
from reliabudget.analysis.result import Result, result_of
from reliabudget.design.arguments import guarded
from reliabudget.design.blocks import OUTCOMES, Workflow
from reliabudget.design.errors import InputError
from reliabudget.summary import Summarised
from reliabudget.words import budget_share, named, short

if TYPE_CHECKING:
    import pandas as pd

_LONGEST_HEADING = 34  # With its number, it still fits a chart's legend.
_MONTHLY = ("running_cost", "losses", "human_hours", "monthly_cost", "monthly_total")

Columns = dict[str, dict[str, float]]
"""Each design's figures, by its name."""


@dataclass(frozen=True, repr=False)
class Comparison(Summarised):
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

    @cached_property
    def columns(self) -> Columns:
        def of(result: Assessment) -> dict[str, float]:
            flow, money = result.workflow, result.money
            fixed = flow.monthly_cost if flow.runs_per_month else None
            monthly = money.running_cost, money.losses, money.human_hours, fixed, money.total_cost
            given = {key: x for key, x in zip(_MONTHLY, monthly, strict=True) if x is not None}
            return result.figures | given | {"budget_used": result.spend / allowance(flow)}

        return dict(zip(self.names, map(of, self._assessed), strict=True))

    @cached_property
    def spenders(self) -> Columns:
        """By the spender's name, and then by the design's, largest first."""
        found: Columns = {}
        for name, result in zip(self.names, self._assessed, strict=True):
            for line in (line for line in result.lines if line.own):
                shares = found.setdefault(line.block.name, dict.fromkeys(self.names, 0.0))
                shares[name] += result.share(line.own)
        return dict(sorted(found.items(), key=lambda each: -max(each[1].values())))

    @property
    def figures(self) -> "pd.DataFrame":
        """A row a figure and a column a design. `budget_used` is 1 exactly on target.

        A month's `running_cost`, `losses`, `human_hours`, `monthly_cost` and `monthly_total` are there if any
        design gives them.
        """
        import pandas as pd

        return pd.DataFrame(self.columns, dtype=float)

    @property
    def budget(self) -> "pd.DataFrame":
        """Each spender's share of each design's budget, by name."""
        import pandas as pd

        return pd.DataFrame(self.spenders, self.names, dtype=float).T

    @property
    def changes(self) -> dict[str, list[str]]:
        first, *others = (result.workflow for result in self._assessed)
        return {name: list(changes(first, other)) for name, other in zip(self.names[1:], others, strict=True)}

    def rows(self, spenders: int = 8) -> list[list[str]]:
        """The figures in words, each with its difference from the first design. Currencies are never converted."""
        columns = [*self.columns.values()]
        currencies = [result.workflow.currency.strip() for result in self._assessed]

        def cell(metric: Metric, column: dict[str, float], currency: str) -> str:
            if metric.key not in column:
                return "not given"
            value = column[metric.key]
            change = value - columns[0].get(metric.key, value)
            if abs(change) <= 1e-12 * max(1, value) or (metric.unit == "money" and currency != currencies[0]):
                return metric.shown(value, currency)
            return f"{metric.shown(value, currency)} ({metric.change(change, currency)})"

        rows = [
            [metric.label, *(cell(metric, *each) for each in zip(columns, currencies, strict=True))]
            for key, metric in METRICS.items()
            if key in OUTCOMES or (key != "compliant_success" and any(column.get(key) for column in columns))
        ]
        rows.append(["Failure budget used", *(budget_share(column["budget_used"]) for column in columns)])
        top = islice(self.spenders.items(), spenders)
        return rows + [[f"… by {named(name)}", *map(budget_share, shares.values())] for name, shares in top]

    def lines(self) -> list[str]:
        return []

    def table_rows(self) -> list[list[str]]:
        return [["", *self.names], *self.rows()]

    def footnotes(self) -> list[str]:
        return [f"{name}: {line}" for name, lines in self.changes.items() for line in lines or ["No change"]]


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
