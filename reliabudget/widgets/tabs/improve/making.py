"""Two ways to make an option without code: from edits just made, and by scaling many steps at once."""

from collections.abc import Iterator
from itertools import islice, pairwise
from typing import Any

from reliabudget.design.blocks import Option, Work, Workflow
from reliabudget.design.differences import option_between
from reliabudget.design.edits import block_at, shifted, walk
from reliabudget.design.errors import InputError
from reliabudget.design.options import described, with_new_option
from reliabudget.widgets.forms import Form
from reliabudget.widgets.tabs.improve.editing import Scaling
from reliabudget.widgets.tabs.section import Section
from reliabudget.widgets.workspace import Workspace

_MOST_EDITS = 60


def _in_words(before: Workflow, after: Workflow) -> str:
    try:
        return "; ".join(map(described, option_between(before, after, "Edit").changes[:3]))
    except InputError:
        return "Other edits"


class NewOptions(Section):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.way = ""  # The one that is open: "edits" or "many"
        self.scaling = Form("scaling", Scaling("Larger model", failures=0.5, cost=3))
        self.picked = set[str]()
        self.picks: list[dict[str, Any]] = []  # Where steps are picked by category or kind, and not by name

    def _edits(self) -> Iterator[tuple[int, str]]:
        """Each edit to this design's blocks, latest first, by its place in the way back."""
        editor = self.workspace.editor
        for place, (before, after) in reversed([*enumerate(pairwise([*editor.past, editor.state]))]):
            if before.document is not after.document or not before.flow.steps:
                return
            if before.flow.steps != after.flow.steps:
                if len(before.flow.options) != len(after.flow.options):
                    return  # Earlier edits became an option, or an option became edits.
                yield place, _in_words(before.flow, after.flow)

    def _steps(self) -> list[Work]:
        return [block for _, block in walk(self.workspace.flow) if isinstance(block, Work)]

    def context(self) -> dict[str, Any]:
        categories = (block.category.strip() for _, block in walk(self.workspace.flow))
        return {
            "way": self.way,
            "edits": [*islice(self._edits(), _MOST_EDITS if self.way == "edits" else 0)],
            "scaling": self.scaling,
            "categories": [*{each.casefold(): each for each in categories if each}.values()],
            "picks": self.picks,
            "step_names": [*dict.fromkeys(step.name for step in self._steps())],
            "picked": self.picked,
        }

    def on_make(self, way: str) -> None:
        self.way = "" if way == self.way else way
        if self.way == "many":
            self.on_pick_steps("selected" if self.workspace.editor.state.extent else "models")

    def on_pick_steps(self, which: str) -> None:
        flow, (first, count) = self.workspace.flow, self.workspace.editor.run
        if which == "models":
            models = [step for step in self._steps() if step.model_driven]
            self.picks = [{"kind": kind} for kind in dict.fromkeys(step.kind for step in models)]
            self.picked = {step.name for step in models}
        else:
            selection = Workflow(steps=[block_at(flow, shifted(first, i)) for i in range(count)])
            self.picks, self.picked = [], {block.name for _, block in walk(selection)}

    def on_pick_step(self, name: str) -> None:
        self.picks, self.picked = [], self.picked ^ {name}

    def on_pick_category(self, category: str) -> None:
        self.picks, self.picked = [{"category": category}], set()

    def on_keep_scaled(self) -> None:
        names = [*dict.fromkeys(step.name for step in self._steps() if step.name in self.picked)]
        if self.scaling.refused:
            raise InputError("Mend the box that is marked.")
        if not (names or self.picks):
            raise InputError("Pick some steps first.")
        scaling = self.scaling.record
        factors = {key: value for key, value in scaling.stated().items() if key != "name"}
        changes = [{**pick, "scale": factors} for pick in self.picks or [{"blocks": names}]]
        option = Option(scaling.name, changes=changes)
        if problem := self.workspace.flow.problem_with(option):
            raise InputError(f"Nothing was kept: {problem}")
        self.workspace.editor.replace_design(with_new_option(self.workspace.flow, option))
        self.way = ""

    def on_keep_edits(self, place: int) -> None:
        """The blocks go back to what they were, and with them any option that followed a new name."""
        if self.way != "edits":
            return
        before, now = self.workspace.editor.past[place].flow, self.workspace.flow
        option, earlier = option_between(before, now, "My edits"), {x.name: x for x in before.options}
        back = now.replace(steps=before.steps)
        options = []
        for each in now.options:
            if each.name in earlier and back.problem_with(each):
                each = each.replace(changes=earlier[each.name].changes, moves=earlier[each.name].moves)
            options.append(each)
        kept = with_new_option(back.replace(options=options), option)
        self.workspace.editor.commit(kept)
        self.way = ""
        self.workspace.screen.tell("The edits are now an option, and the design is as it was before them.")
        self.workspace.screen.focus(f".option:nth-of-type({len(kept.options)}) input")
