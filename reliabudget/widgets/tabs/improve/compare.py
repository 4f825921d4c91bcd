"""The design beside those that were pinned."""

from typing import Any

from reliabudget.advice.comparison import Comparison
from reliabudget.analysis.assessment import assess
from reliabudget.design.blocks import Workflow
from reliabudget.design.errors import InputError
from reliabudget.design.files.disk import from_bytes
from reliabudget.views.charts import spending
from reliabudget.widgets.tabs.section import Section


def _comparison(*flows: Workflow) -> dict[str, Any]:
    compared = Comparison([*map(assess, flows)])
    return {"compared": compared, "plot": spending.comparison_plot(compared)}


class Compare(Section):
    name = "compare"
    title = "Compare"

    def context(self) -> dict[str, Any]:
        workspace = self.workspace
        return {
            "comparison": workspace.background(_comparison, *workspace.baselines, workspace.flow)
            if workspace.baselines
            else None
        }

    def on_pin(self) -> None:
        self._pin(self.workspace.flow.replace(name=f"Pinned: {self.workspace.flow.name[:900]}"))

    def on_pin_file(self, filename: str, size: int) -> None:
        self._pin(from_bytes(self.workspace.screen.uploaded(filename, size), filename))

    def _pin(self, flow: Workflow) -> None:
        if len(self.workspace.baselines) == 5:
            raise InputError("Five designs are pinned already. Clear them first.")
        self.workspace.baselines.append(flow)

    def on_unpin(self) -> None:
        self.workspace.baselines.clear()
