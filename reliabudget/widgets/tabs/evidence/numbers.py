"""Every chance with its basis and source, beside what to measure next."""

from typing import Any, NamedTuple

from reliabudget.analysis.inputs import Input, inputs
from reliabudget.analysis.measuring import MeasuringPlan, plan_of
from reliabudget.analysis.sensitivity import FIGURES, sensitivity_of
from reliabudget.design.blocks import HARMS, Workflow
from reliabudget.design.values import counts_of
from reliabudget.views.charts.plot import Plot
from reliabudget.views.charts.swings import tornado_plot
from reliabudget.widgets.forms import Field
from reliabudget.widgets.tabs.section import Section
from reliabudget.widgets.workspace import Workspace

_PAGE = 25


class Row(NamedTuple):
    input: Input
    value: Field
    basis: Field | None  # Counts are measured, whatever their block says.
    source: Field | None  # A block has one, on its first row.


def _next_to_measure(flow: Workflow, figure: str) -> tuple[MeasuringPlan, Plot | None]:
    found = sensitivity_of(flow, figure)
    return plan_of(found), tornado_plot(found) if found.moving else None


class Numbers(Section):
    name = "numbers"
    title = "Numbers"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.figure, self.start = "success", 0

    def on_swing(self, figure: str) -> None:
        self.figure = figure

    def on_numbers_from(self, start: int) -> None:
        self.start = max(0, start)

    def _figures(self) -> dict[str, str]:
        """Only those that this design has."""
        flow, result = self.workspace.flow, self.workspace.result
        figures = result.value.figures if result.ready else {}
        shown = {"success", self.figure, *flow.limits, *(harm for harm in HARMS if figures.get(harm))}
        if flow.outcome_costs or figures.get("cost"):
            shown.add("total_cost")
        return {key: label for key, label in FIGURES.items() if key in shown}

    def _row(self, each: Input, is_first: bool) -> Row:
        inspector = self.workspace.inspector
        part = next((i for i, part in enumerate(each.block.parts) if part is each.record), None)
        block = inspector.form_at(each.address)
        return Row(
            each,
            inspector.form_at(each.address, part).field(each.key),
            None if counts_of(each.value) else block.field("basis"),
            block.field("source") if is_first else None,
        )

    def context(self) -> dict[str, Any]:
        numbers = inputs(self.workspace.flow)
        start = self.start if self.start < len(numbers) else 0
        page = numbers[start : start + _PAGE]
        return {
            "rows": [
                self._row(each, not i or page[i - 1].address != each.address) for i, each in enumerate(page)
            ],
            "start": start,
            "page": _PAGE,
            "count": len(numbers),
            "figure": self.figure,
            "figures": self._figures(),
            "next": self.workspace.background(_next_to_measure, self.workspace.flow, self.figure),
        }
