"""The Risks tab: findings, limits, consistency, and money and time."""

from typing import Any

from reliabudget.advice.findings import findings
from reliabudget.analysis.outcomes import what_if
from reliabudget.analysis.paths import by_path
from reliabudget.design.blocks import Priced, Workflow
from reliabudget.design.edits import Address, one_pass, walk, without_gates
from reliabudget.model.simulation import loads, percentiles, quick_runs
from reliabudget.views.charts import reliability
from reliabudget.views.charts.plot import Plot
from reliabudget.widgets.background import Job
from reliabudget.widgets.tabs.section import Section, Tab
from reliabudget.widgets.workspace import Workspace

_MOST_PRICED = 40


def _consistency(flow: Workflow) -> tuple[Plot, Plot]:
    return reliability.consistency_plot(flow), reliability.correlation_plot(flow)


def _exact_calls(flow: Workflow, steps: list[Address]) -> dict[Address, float]:
    """What each step would add to a run's cost at 1 more a call, which is its calls with no sampling noise."""
    dearer = [(at, (step.replace(cost=step.cost + 1),)) for at, step, _ in one_pass(flow) if at in steps]
    today, *rows = what_if(flow, dearer)
    return {at: row["cost"] - today["cost"] for (at, _), row in zip(dearer, rows, strict=True)}


def _simulated(flow: Workflow) -> dict[str, Any]:
    if not (runs := quick_runs(flow)):
        return {}
    load = dict(zip((at for at, *_ in one_pass(flow)), loads(flow, runs), strict=True))
    busiest = sorted(load, key=lambda at: -load[at].mean_calls)[:8]
    calls, unretried = (_exact_calls(each, busiest) for each in (flow, without_gates(flow)))
    rows = [(load[at], calls[at] / unretried[at] if unretried.get(at) else None) for at in busiest]
    return {"runs": runs, "spread": percentiles(flow, runs), "load": rows}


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
