"""Opening a diagram in the Designer, and the page of questions about what it cannot say."""

from typing import Any, NamedTuple

from reliabudget.analysis.changes import changes
from reliabudget.design.blocks import Block, Branch, ForEach, Gate, Loop, Step, Workflow
from reliabudget.design.diagrams import answers
from reliabudget.design.diagrams.following import followed, step_names
from reliabudget.design.edits import block_at, rewrite, walk
from reliabudget.views.charts.mermaid import to_mermaid
from reliabudget.widgets.editor import Document, Editor, State
from reliabudget.widgets.forms import Field, Form
from reliabudget.widgets.inspector import Inspector
from reliabudget.widgets.screen import Screen
from reliabudget.words import listed, percent, short

_MOST_NAMED = 3


class _Opening(NamedTuple):
    """A diagram that shares steps with the design that was open, and so can be taken in two ways."""

    before: State
    drawn: State
    changes: list[str] | None  # None where it was opened as a new design


class Questions:
    def __init__(self, editor: Editor, inspector: Inspector, screen: Screen) -> None:
        self.editor, self.inspector, self.screen = editor, inspector, screen
        self.asked_of: Document | None = None
        self._opening: _Opening | None = None

    @property
    def are_shown(self) -> bool:
        return self.asked_of is self.editor.state.document

    def open(self, drawn: State) -> None:
        """It is taken as a newer diagram of the design on screen if it has half of that design's steps."""
        names = step_names(self.editor.flow)
        shared = names & step_names(drawn.flow)
        self._opening = _Opening(self.editor.state, drawn, None) if shared else None
        if shared and 2 * len(shared) >= len(names):
            self.on_open_over()
        else:
            self._enter(drawn)

    def on_open_over(self) -> None:
        if self._opening:
            before, drawn, _ = self._opening
            flow = followed(before.flow, drawn.flow)
            self._opening = _Opening(before, drawn, list(changes(before.flow, flow)))
            self._enter(State(flow, before.document))

    def on_open_as_new(self) -> None:
        if self._opening:
            self._opening = self._opening._replace(changes=None)
            self._enter(self._opening.drawn)

    def _enter(self, state: State) -> None:
        self.editor.enter(state)
        self.on_ask()

    def on_ask(self) -> None:
        self.asked_of = self.editor.state.document

    def on_done_by(self, name: str, kind: str) -> None:
        self.editor.replace_design(answers.done_by(self.editor.flow, name, kind))

    def on_irreversible(self, name: str, is_so: bool) -> None:
        def answered(_: object, block: Block) -> Block:
            is_meant = isinstance(block, Step) and block.name == name
            return block.replace(irreversible=is_so) if is_meant else block

        self.editor.replace_design(rewrite(self.editor.flow, answered))

    def on_cycle(self, address: list[int], kind: str) -> None:
        if block_at(self.editor.flow, tuple(address)).kind != kind:
            self.editor.commit(answers.with_cycle_switched(self.editor.flow, tuple(address)))

    def set_percent(self, form: str, typed: str) -> None:
        """A path's share, from a box that has a % beside it."""
        if form in self.inspector.forms:
            self.inspector.set(form, "share", f"{typed.strip().removesuffix('%') or 0}%")

    def on_copy_mermaid(self) -> None:
        self.screen.copy(to_mermaid(self.editor.flow, markdown=True))

    def context(self) -> dict[str, Any]:
        blocks, form_at = dict(walk(self.editor.flow)), self.inspector.form_at
        notes = [line for block in blocks.values() for line in block.note.splitlines()]
        return {
            "opening": self._opening if self._has_just_opened() else None,
            "steps": {b.name: b for b in blocks.values() if not b.groups and not isinstance(b, Loop)},
            "cycles": [
                (at, block, form_at(at), _steps_in(block))
                for at, block in blocks.items()
                if isinstance(block, Gate | ForEach)
            ],
            "branches": [
                (block, [_in_percent(form_at(at, i)) for i in range(len(block.paths))])
                for at, block in blocks.items()
                if isinstance(block, Branch)
            ],
            "named_after_a_step": answers.CYCLE_AT,
            "simplified": [*dict.fromkeys(note for note in notes if note.startswith(answers.SIMPLIFIED))],
        }

    def _has_just_opened(self) -> bool:
        """Not once that has been undone, or another design has been opened."""
        if not self._opening:
            return False
        before, drawn, listing = self._opening
        if listing is None:
            return self.editor.state.document is drawn.document
        if not listing:
            return self.editor.flow == before.flow
        is_in_the_past = any(state is before for state in self.editor.past)
        return is_in_the_past and self.editor.state.document is before.document


def _in_percent(path: Form[Any]) -> Field:
    field = path.field("share")
    text = field.text if field.problem else percent(path.record.share)
    problem = "Type a number from 0 to 100." if field.problem else ""
    return field._replace(form="percent", key=field.form, text=text.removesuffix("%"), problem=problem)


def _steps_in(cycle: Block) -> str:
    body = Workflow(steps=cycle.groups[0])
    names = [*dict.fromkeys(short(block.name, 30) for _, block in walk(body) if not block.groups)]
    if len(names) > _MOST_NAMED + 1:
        names[_MOST_NAMED:] = [f"{len(names) - _MOST_NAMED} more"]
    return listed(names)
