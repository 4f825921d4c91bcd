"""The design's options: ticked on and off, and searched for the cheapest that pass."""

from typing import Any

from reliabudget.advice.planning import Plan, combination, plan
from reliabudget.advice.variants import Combination, Names
from reliabudget.analysis.metrics import METRICS
from reliabudget.design.adopting import with_options
from reliabudget.design.blocks import Workflow
from reliabudget.design.options import group_of
from reliabudget.views.charts.options import frontier_plot
from reliabudget.widgets.tabs.improve.editing import OptionForms
from reliabudget.widgets.tabs.improve.making import NewOptions
from reliabudget.widgets.workspace import Workspace
from reliabudget.words import amount, listed, named

_SHOWN = ("success", "escalated", "harm", "cost", "total_cost", "monthly_total", "human_hours")


def _figure_rows(combinations: list[Combination]) -> list[list[str]]:
    """A label and then a figure for each combination. A figure that is nothing in them all is left out."""
    rows = []
    for metric in map(METRICS.__getitem__, _SHOWN):
        if any(values := [metric.of(each.built, each.figures) for each in combinations]):
            rows.append([metric.label, *(metric.shown(x, combinations[0].design.currency) for x in values)])
    return [*rows, ["Passes", *("yes" if each.passes else "no" for each in combinations)]]


def _planned(flow: Workflow) -> Plan:
    return plan(flow.with_stale_options_shelved())


def _doubts(found: Plan) -> list[str]:
    return found.doubts


def _problems(flow: Workflow) -> list[str]:
    return [*map(flow.problem_with, flow.options)]


class Options(NewOptions):
    name = "options"
    title = "Options"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.editing, self._ticked = OptionForms(workspace.editor, self._renamed), set[str]()
        self._opened = ""
        self.awaits_choice = False  # To tick the plan's choice once it is known, unless the user ticks first

    def leads(self) -> bool:
        return bool(self.workspace.flow.options)

    @property
    def ticked(self) -> Names:
        return tuple(each.name for each in self.workspace.flow.options if each.name in self._ticked)

    def _renamed(self, old: str, new: str) -> None:
        if old in self._ticked:
            self._ticked.add(new)
        if old == self._opened:
            self._opened = new

    def context(self) -> dict[str, Any]:
        flow, background = self.workspace.flow, self.workspace.background
        opened = next((i for i, each in enumerate(flow.options) if each.name == self._opened), None)
        context = super().context() | self.editing.context(opened)
        self.forms = [self.scaling, *self.editing.forms]
        if not flow.options:
            return context
        planned = background(_planned, flow)
        if self.awaits_choice and planned.ready:
            self.on_try_on([*planned.value.choice.options])
        return context | {
            "ticked": self.ticked,
            "problems": background.promptly(_problems, flow),
            "planned": planned,
            "doubts": background(_doubts, planned.value) if planned.ready else planned,
            "tried": background.promptly(combination, flow, self.ticked),
            "plot": frontier_plot(planned.value, self.ticked) if planned.ready else None,
            "figure_rows": _figure_rows,
        }

    def on_tick(self, number: int) -> None:
        """It unticks the others of its group."""
        options = self.workspace.flow.options
        if number < len(options):  # The page may still show one that has been removed.
            option = options[number]
            rivals = {x.name for x in options if x is not option and group_of(x) == group_of(option) != ""}
            self.on_try_on([*(self._ticked - rivals) ^ {option.name}])

    def on_try_on(self, names: list[str]) -> None:
        self._ticked, self.awaits_choice = set(names), False

    def on_open_option(self, number: int) -> None:
        options = self.workspace.flow.options
        if number < len(options):
            self._opened = "" if options[number].name == self._opened else options[number].name

    def on_drop_option(self, name: str) -> None:
        flow, self._opened = self.workspace.flow, ""
        self.workspace.editor.replace_design(
            flow.replace(options=[x for x in flow.options if x.name != name])
        )
        self.workspace.screen.tell(f"Removed {named(name)}. Undo brings it back.")

    def on_build(self) -> None:
        flow, names = self.workspace.flow, self.ticked
        if not names:
            return
        built, said = with_options(flow, *names), ["Built into the design."]
        if built.monthly_cost != flow.monthly_cost:
            said.append(f"Its fixed cost is now {amount(built.monthly_cost, flow.currency)} a month.")
        if gone := [named(x.name) for x in flow.options if x.name not in names and x not in built.options]:
            said.append(f"That rules out {listed(gone)}.")
        self.workspace.editor.commit(built)
        self.workspace.screen.tell(" ".join([*said, "Undo takes it back."]))
