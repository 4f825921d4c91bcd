"""Opening a diagram in the Designer, and the page of questions about what it cannot say."""

from typing import Any

from reliabudget.analysis.changes import changes
from reliabudget.design.blocks import Block, Branch, ForEach, Gate, Loop, Step, Workflow
from reliabudget.design.diagrams import answers
from reliabudget.design.diagrams.following import followed, step_names
from reliabudget.design.edits import block_at, rewrite, walk
from reliabudget.widgets.editor import Editor, State
from reliabudget.widgets.inspector import Inspector
from reliabudget.words import listed, short

_MOST_NAMED = 3


def over(before: State, drawn: State) -> State:
    """A diagram as it opens over a design. It is a newer one of that design if it has half of its steps."""
    names = step_names(before.flow)
    if not (shared := names & step_names(drawn.flow)):
        return drawn
    flow = followed(before.flow, drawn.flow)
    newer = State(flow, before.document, changes=list(changes(before.flow, flow)))
    return newer._replace(instead=drawn) if 2 * len(shared) >= len(names) else drawn._replace(instead=newer)


class Questions:
    def __init__(self, editor: Editor, inspector: Inspector) -> None:
        self.editor, self.inspector = editor, inspector

    def on_open_the_other_way(self) -> None:
        if other := self.editor.state.instead:
            other.document.view = "questions"
            self.editor.enter(other._replace(instead=self.editor.state))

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

    def context(self) -> dict[str, Any]:
        blocks, form_at = dict(walk(self.editor.flow)), self.inspector.form_at
        notes = [line for block in blocks.values() for line in block.note.splitlines()]
        return {
            "steps": {b.name: b for b in blocks.values() if not b.groups and not isinstance(b, Loop)},
            "cycles": [
                (at, block, form_at(at), _steps_in(block))
                for at, block in blocks.items()
                if isinstance(block, Gate | ForEach)
            ],
            "branches": [
                (block, [form_at(at, i).field("share") for i in range(len(block.paths))])
                for at, block in blocks.items()
                if isinstance(block, Branch)
            ],
            "named_after_a_step": answers.CYCLE_AT,
            "simplified": [*dict.fromkeys(note for note in notes if note.startswith(answers.SIMPLIFIED))],
        }


def _steps_in(cycle: Block) -> str:
    body = Workflow(steps=cycle.groups[0])
    names = [*dict.fromkeys(short(block.name, 30) for _, block in walk(body) if not block.groups)]
    if len(names) > _MOST_NAMED + 1:
        names[_MOST_NAMED:] = [f"{len(names) - _MOST_NAMED} more"]
    return listed(names)
