"""The design beside those that were pinned."""

from itertools import count
from typing import Any

from reliabudget.advice.comparison import Comparison
from reliabudget.analysis.assessment import assess
from reliabudget.design.blocks import Workflow
from reliabudget.design.errors import InputError
from reliabudget.design.files.disk import from_bytes
from reliabudget.views.charts import spending
from reliabudget.widgets.tabs.section import Section
from reliabudget.words import short

_MOST_PINS = 5


def _comparison(flow: Workflow, *pinned: Workflow) -> dict[str, Any]:
    compared = Comparison([*map(assess, (*pinned, flow.replace(name="The design on screen")))])
    return {"compared": compared, "plot": spending.comparison_plot(compared)}


class Compare(Section):
    name = "compare"
    title = "Compare"

    def context(self) -> dict[str, Any]:
        flow, pinned = self.workspace.flow, self.workspace.baselines
        comparison = self.workspace.background(_comparison, flow, *pinned) if pinned else None
        return {"pinned": pinned, "comparison": comparison}

    def on_pin(self) -> None:
        flow, pinned = self.workspace.flow, self.workspace.baselines
        if not any(each.replace(name=flow.name) == flow for each in pinned):
            names = (f"Pin {number}: {short(flow.name)}" for number in count(1))
            self._pin(flow.replace(name=next(x for x in names if all(x != each.name for each in pinned))))

    def on_pin_file(self, filename: str, size: int) -> None:
        flow = from_bytes(self.workspace.screen.uploaded(filename, size), filename)
        self.on_unpin(filename)
        self._pin(flow.replace(name=filename))

    def _pin(self, flow: Workflow) -> None:
        if len(self.workspace.baselines) == _MOST_PINS:
            raise InputError(f"{_MOST_PINS} designs are pinned already. Remove one first.")
        self.workspace.baselines.append(flow)

    def on_unpin(self, name: str) -> None:
        self.workspace.baselines[:] = [each for each in self.workspace.baselines if each.name != name]
