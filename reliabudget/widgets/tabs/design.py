"""The Design tab: the steps or their diagram, the selected block, and three charts."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from reliabudget.analysis.assessment import Assessment
from reliabudget.analysis.outcomes import harm_stopped
from reliabudget.analysis.paths import PathOutcomes, by_path
from reliabudget.design.blocks import ASSUMED, STARTING_P, Block, Fork, Starter, Step
from reliabudget.design.diagrams import answers
from reliabudget.design.edits import Address, walk
from reliabudget.design.values import doubt_of, written
from reliabudget.views.charts import reliability, spending
from reliabudget.views.charts.diagram import flow_diagram
from reliabudget.views.charts.mermaid import to_mermaid
from reliabudget.views.charts.plot import Plot
from reliabudget.widgets import outline
from reliabudget.widgets.editor import STARTERS
from reliabudget.widgets.questions import questions_about
from reliabudget.widgets.tabs.section import Section, Tab
from reliabudget.widgets.workspace import Workspace
from reliabudget.words import few_names, listed, named

_NAME_BOX = ".inspector input"
_MOST_DRAWN = 500
_HEIGHT = 76


def _figures(result: Assessment, with_tips: bool) -> tuple[dict[str, Plot], dict[Address, float]]:
    """A tip for each point is most of a chart's work, and nobody can point at one during a drag."""
    flow = result.workflow
    plots = {
        "spend": spending.spend_plot(result, most=5),
        "course": reliability.course_plot(flow, height=_HEIGHT, with_tips=with_tips),
        "compounding": reliability.compounding_plot(result.typical_step, height=_HEIGHT, with_tips=with_tips),
    }
    return plots, harm_stopped(flow)


def _menus() -> dict[str, list[Starter]]:
    """Those with a button of their own first, and "More" last."""
    names = sorted({each.menu for each in STARTERS.values()}, key=lambda menu: (menu == "More", menu))
    return {name: [each for each in STARTERS.values() if each.menu == name] for name in names}


def _switched(was: Block, now: Block) -> str:
    """What a change of kind did to a step's chance."""
    [before], [after] = was.key_chances(), now.key_chances()
    right = "never wrong" if after == 1 else f"right at {written(after)}"
    words = f"{named(now.name)} is a {now.title.lower()}, {right}. Switching back restores {written(before)}."
    if was.basis != ASSUMED or doubt_of(before):
        words += " A saved file does not keep that."
    return words


class Steps(Section):
    name = "steps"
    title = "Steps"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.editor = workspace.editor
        self._outcomes: dict[tuple[int, int], PathOutcomes] = {}

    def context(self) -> dict[str, Any]:
        workspace, background, result = self.workspace, self.workspace.background, self.workspace.result
        figures = background.promptly(_figures, result.value, not workspace.dragged) if result.ready else None
        plots, stopped = figures.value if figures and figures.ready else ({}, {})
        if plots and (spread := workspace.spread).ready and spread.value:
            shaded = background(reliability.course_plot, workspace.flow, spread.value.band, _HEIGHT)
            plots = plots | {"course": shaded.value} if shaded.ready else plots
        is_small, state = workspace.flow.blocks_inside <= _MOST_DRAWN, self.editor.state
        view = state.document.view if is_small else "steps"
        is_drawn = view == "flow" and result.ready
        return {
            "plots": plots,
            "paths": self._paths(),
            "menus": _menus(),
            "view": view,
            "views": ("steps", "flow", "questions") if is_small else ("steps",),
            "questions": view == "questions" and questions_about(state.flow, workspace.inspector),
            "drawing": background(flow_diagram, result.value, state.selected) if is_drawn else None,
            "outline": outline.around_selection(
                self.editor, result.value if result.ready else None, stopped, bool(workspace.dragged)
            ),
            **workspace.inspector.context(),
        }

    def _paths(self) -> dict[tuple[int, int], PathOutcomes]:
        """By a branch's identity and a path's number. The last stand until the next are known, so none flickers."""
        state = self.editor.state
        if (job := self.workspace.background(by_path, state.flow)).done:
            found = job.value if job.ready else []
            self._outcomes = {(state.identities[each.at[:-1]], each.at[-1]): each for each in found}
        return self._outcomes

    def on_view(self, view: str) -> None:
        self.editor.state.document.view = view

    def on_select(self, address: list[int] | None, extend: bool = False) -> None:
        if self.editor.state.document.view == "questions":  # A click on a bar leads to that block's fields.
            self.on_view("steps")
        self.editor.select(tuple(address) if address else None, extend)

    def on_copy_mermaid(self) -> None:
        self.workspace.screen.copy(to_mermaid(self.editor.flow, markdown=True))

    def on_open_the_other_way(self) -> None:
        if other := self.editor.state.instead:
            self.editor.enter(other._replace(instead=self.editor.state))
            self.on_view("questions")

    def on_done_by(self, name: str, kind: str) -> None:
        self.editor.replace_design(answers.done_by(self.editor.flow, name, kind))

    def on_picked_by(self, name: str, kind: str) -> None:
        if kind != "code":  # A branch alone is that already.
            self.editor.commit(answers.picked_by(self.editor.flow, name, kind))

    def on_irreversible(self, name: str, is_so: bool) -> None:
        self.editor.replace_design(answers.with_irreversible(self.editor.flow, name, is_so))

    def on_cycle(self, address: list[int], kind: str) -> None:
        flow = self.editor.flow
        for place in reversed(self.editor.copies(tuple(address))):
            flow = answers.with_cycle_as(flow, place, kind)
        self.editor.commit(flow)

    def on_add(self, what: str, gap: list[int] | None = None) -> None:
        self.editor.add(what, tuple(gap) if gap else None)
        self.on_rename()

    def on_rename(self) -> None:
        if not self.editor.block:
            self.editor.step(down=True, extend=False)
        self.workspace.screen.focus(_NAME_BOX)

    def on_delete(self) -> None:
        with self._saying_what_went():
            self.editor.delete()

    def on_prices_settled(self) -> None:
        self.editor.state = self.editor.state._replace(has_lost_priced_blocks=False)

    def on_switch(self, address: list[int], kind: str) -> None:
        self.on_select(address)
        if isinstance(was := self.editor.block, Step) and kind != was.kind:
            fallible = was.p if was.p < 1 else STARTING_P
            self.editor.replace_block(now := was.as_kind(kind, p=1 if kind == "code" else fallible))
            self.workspace.screen.tell(_switched(was, now))

    def on_pass_on(self) -> None:
        """Turns a hand-off that gives up into one that is the right answer."""
        if was := self.editor.block:
            self.editor.replace_block(was.as_kind("human", **STARTERS["pass_on"].block.stated()))
            self.workspace.screen.tell(f"{named(was.name)} is now a manual step, and counts as success.")

    def on_part_from_copies(self) -> None:
        if block := self.editor.block:
            self.editor.replace_block(block.replace(name=f"{block.name}, on this path"), alone=True)
            self.on_rename()

    def on_unwrap(self) -> None:
        with self._saying_what_went():
            self.editor.unwrap()

    def on_part(self, remove: int | None = None) -> None:
        if not isinstance(block := self.editor.block, Fork):
            return
        if remove is None:
            self.editor.replace_block(block.with_part(len(block.parts), block.new_part()))
        elif remove < len(block.parts) > 1:
            with self._saying_what_went():
                self.editor.replace_block(block.with_part(remove, None))
            self.workspace.inspector.forget_parts()

    @contextmanager
    def _saying_what_went(self) -> Iterator[None]:
        """Names the blocks that an edit removes, and the options that needed them."""
        before = self.editor.state
        yield
        flow, kept = self.editor.flow, set(self.editor.state.identities.values())
        gone = [block.name for at, block in walk(before.flow) if before.identities[at] not in kept]
        idle = [
            named(x.name) for x in flow.options if flow.problem_with(x) and not before.flow.problem_with(x)
        ]
        waiting = f" Kept, but left out of plans meanwhile: {listed(idle)}." if idle else ""
        if gone:
            self.workspace.screen.tell(f"Removed {few_names(gone)}. Undo brings that back.{waiting}")


TAB = Tab("design", "How often does it work?", (Steps,))
