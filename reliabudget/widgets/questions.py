"""Opening a diagram in the Designer, and the page of questions about what it cannot say."""

from typing import Any

from reliabudget.analysis.changes import changes
from reliabudget.design.blocks import Branch, ForEach, Gate, Loop, Workflow
from reliabudget.design.diagrams import answers
from reliabudget.design.diagrams.following import step_names, with_structure_of
from reliabudget.design.edits import walk
from reliabudget.widgets.editor import State
from reliabudget.widgets.inspector import Inspector
from reliabudget.words import few_names


def over(before: State, drawn: State) -> State:
    """A diagram as it opens over a design. It is a newer one of that design if it has half of its steps."""
    names = step_names(before.flow)
    if not (shared := names & step_names(drawn.flow)):
        return drawn
    flow = with_structure_of(before.flow, drawn.flow)
    newer = State(flow, before.document, changes=list(changes(before.flow, flow)))
    return newer._replace(instead=drawn) if 2 * len(shared) >= len(names) else drawn._replace(instead=newer)


def questions_about(flow: Workflow, inspector: Inspector) -> dict[str, Any]:
    """The steps, cycles and branches that the page asks about, with the forms for their numbers."""
    blocks, form_at = dict(walk(flow)), inspector.form_at
    notes = [line for block in blocks.values() for line in block.note.splitlines()]
    return {
        "steps": {b.name: b for b in blocks.values() if not b.groups and not isinstance(b, Loop)},
        "after": answers.AFTER,
        "after_a_check": (answers.AFTER, answers.WAY_OUT),
        "cycles": [
            (at, block, form_at(at), few_names(_repeated_steps(block)))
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


def _repeated_steps(cycle: Gate | ForEach) -> list[str]:
    """The names of the steps that go round, which a gate's fallback does not."""
    return [block.name for at, block in walk(cycle) if at[0] == 0 and not block.groups]
