"""Every chance with its basis and source, beside what to measure next."""

from typing import Any, NamedTuple

from reliabudget.analysis.inputs import Input, inputs
from reliabudget.analysis.measuring import MeasuringPlan, deciding_figure, plan_of
from reliabudget.analysis.metrics import METRICS
from reliabudget.analysis.sensitivity import SWUNG, sensitivity_of
from reliabudget.analysis.uncertainty import Doubts
from reliabudget.design.blocks import HARMS, Workflow
from reliabudget.views.charts.plot import Plot
from reliabudget.views.charts.swings import tornado_plot
from reliabudget.widgets.forms import Field
from reliabudget.widgets.tabs.section import Section
from reliabudget.widgets.workspace import Workspace

_PAGE = 25


class ListedNumber(NamedTuple):
    input: Input
    value: Field
    source: Field | None  # A block has one, on its first row that no tool has set.


def _next_to_measure(flow: Workflow, figure: str) -> tuple[MeasuringPlan, Plot | None, str]:
    found = sensitivity_of(flow, figure or deciding_figure(flow))
    ends = Doubts(flow).range(found.metric)
    return plan_of(found, ends), tornado_plot(found, ends) if found.moving else None, found.metric.key


class Numbers(Section):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.figure, self.start = "", 0  # Until the user picks a figure, the one that decides

    def on_swing(self, figure: str) -> None:
        self.figure = figure

    def on_numbers_from(self, start: int) -> None:
        self.start = max(0, start)

    def _figures(self, figure: str) -> dict[str, str]:
        """Only those that this design has."""
        flow, result = self.workspace.flow, self.workspace.result
        figures = result.value.figures if result.ready else {}
        shown = {"success", figure, *flow.limits, *(harm for harm in HARMS if figures.get(harm))}
        if flow.outcome_costs or figures.get("cost"):
            shown.add("total_cost")
        return {key: METRICS[key].label for key in (*SWUNG, figure) if key in shown}

    def _rows(self, numbers: list[Input]) -> list[ListedNumber]:
        inspector, rows, sourced = self.workspace.inspector, [], set()
        for each in numbers:
            if each.is_default:
                rows.append(ListedNumber(each, inspector.design.field(f"defaults.{each.key}"), None))
                continue
            source = None
            if not each.value.origin and each.address not in sourced:
                source = inspector.form_at(each.address).field("source")
                sourced.add(each.address)
            rows.append(
                ListedNumber(each, inspector.form_at(each.address, each.path).field(each.key), source)
            )
        return rows

    def context(self) -> dict[str, Any]:
        workspace = self.workspace
        numbers = [] if workspace.result.problem else inputs(workspace.flow)
        start = self.start if self.start < len(numbers) else 0
        plan = workspace.background(_next_to_measure, workspace.flow, self.figure)
        figure = plan.value[2] if plan.ready else self.figure or "success"
        return {
            "rows": self._rows(numbers[start : start + _PAGE]),
            "start": start,
            "page": _PAGE,
            "count": len(numbers),
            "figure": figure,
            "figures": self._figures(figure),
            "next": plan,
        }
