"""The Risks tab: findings, limits, consistency, and money and time."""

from typing import Any

from reliabudget.advice.findings import findings
from reliabudget.analysis.paths import by_path
from reliabudget.design.blocks import Priced, Workflow
from reliabudget.design.edits import walk
from reliabudget.model.simulation import loads, percentiles, quick_runs
from reliabudget.views.charts import reliability
from reliabudget.views.charts.plot import Plot
from reliabudget.widgets.background import Job
from reliabudget.widgets.tabs.section import Section, Tab
from reliabudget.widgets.workspace import Workspace

_MOST_PRICED = 40


def _consistency(flow: Workflow) -> tuple[Plot, Plot]:
    return reliability.consistency_plot(flow), reliability.correlation_plot(flow)


def _simulated(flow: Workflow) -> dict[str, Any]:
    if not (runs := quick_runs(flow)):
        return {}
    busiest = sorted(loads(flow, runs), key=lambda each: -each.mean_calls)[:8]
    return {"runs": runs, "spread": percentiles(flow, runs), "load": busiest}


class Findings(Section):
    name = "findings"
    title = "Findings"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._count = 0  # Stands until the next is known, so that the tabs do not flicker.

    def _found(self) -> Job[Any]:
        workspace, result = self.workspace, self.workspace.result
        return (
            workspace.background(findings, result.value, workspace.assume.record) if result.ready else result
        )

    def context(self) -> dict[str, Any]:
        return {"found": self._found(), "paths": self.workspace.background(by_path, self.workspace.flow)}

    def badge(self) -> str:
        if (found := self._found()).ready:
            self._count = len(found.value)
        return str(self._count or "")


class Limits(Section):
    name = "limits"
    title = "Limits"


class Consistency(Section):
    name = "consistency"
    title = "Consistency"

    def context(self) -> dict[str, Any]:
        return {"plots": self.workspace.background(_consistency, self.workspace.flow)}


class Cost(Section):
    name = "cost"
    title = "Cost and time"

    def context(self) -> dict[str, Any]:
        workspace = self.workspace
        priced = [address for address, block in walk(workspace.flow) if isinstance(block, Priced)]
        return {
            "simulated": workspace.background(_simulated, workspace.flow),
            "priced": [*map(workspace.inspector.form_at, priced[:_MOST_PRICED])],
            "unlisted": len(priced[_MOST_PRICED:]),
        }


TAB = Tab("risks", "What can go wrong, and what does it cost?", (Findings, Limits, Consistency, Cost))
