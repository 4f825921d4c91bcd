"""The Designer's state: a workflow, what is selected in it, and the way back."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from reliabudget.design import edits
from reliabudget.design.blocks import KINDS, Block, Blocks, Branch, Checker, Path as BranchPath, Workflow
from reliabudget.design.edits import Address
from reliabudget.design.errors import FieldError
from reliabudget.design.options import following_rename
from reliabudget.widgets.identity import Identities, identities_after, without_twins

MOST_UNDOS = 200
STARTERS = {starter.key: starter for kind in KINDS.values() for starter in kind.starters()}


@dataclass(eq=False)
class Document:
    """Where a design is kept. All its states share one, so undoing an edit never undoes a "save as"."""

    saved: Workflow | None  # As it was opened or last saved. None if it is kept nowhere
    file: Path | None = None
    digest: str = ""  # Of the file that the design descends from, to notice that it has changed
    view: str = "steps"  # What the Design tab shows of it: "steps", "flow" or "questions"


class State(NamedTuple):
    flow: Workflow
    document: Document
    selected: Address | None = None
    extent: int = 0  # How many siblings after it (or before, if negative) are selected too
    identities: Identities = MappingProxyType({})  # The editor works them out
    # A diagram that shares steps with the design can be followed, or opened as new. This is the other way.
    instead: "State | None" = None
    changes: list[str] | None = None  # What following it changed
    has_lost_priced_blocks: bool = False  # Whether it may have removed what an adopted option brought


def _repeated_body(gate: Checker) -> Blocks:
    if len(gate.steps) == 1:
        return (gate.steps[0].replace(repeat=gate.steps[0].repeat * gate.repeat),)
    if gate.repeat == 1 or len(gate.steps) * gate.repeat <= 100:
        return gate.steps * gate.repeat
    # Too many to write out, so a branch of one path holds the repeat.
    return (Branch(gate.name, repeat=gate.repeat, paths=(BranchPath("Always", share=1, steps=gate.steps),)),)


def _identified(state: State, before: State) -> State:
    if state.identities:
        return state
    flow = without_twins(state.flow)
    known = before.identities if state.document is before.document else {}
    identities = identities_after(before.flow, known, flow)
    has_lost_blocks = bool({*known.values()} - {*identities.values()})
    is_in_doubt = bool(flow.adopted) and flow.adopted == before.flow.adopted and has_lost_blocks
    return state._replace(flow=flow, identities=identities, has_lost_priced_blocks=is_in_doubt)


class Editor:
    def __init__(self, state: State) -> None:
        self.state = _identified(state, state)
        self.past: deque[State] = deque(maxlen=MOST_UNDOS)
        self.future: list[State] = []
        self._gesture = ""

    @property
    def flow(self) -> Workflow:
        return self.state.flow

    @property
    def block(self) -> Block | None:
        return edits.block_at(self.flow, self.state.selected) if self.state.selected else None

    @property
    def identity(self) -> int | None:
        """That of the selected block."""
        return self.state.identities[self.state.selected] if self.state.selected else None

    @property
    def run(self) -> tuple[Address, int]:
        """The first selected block and how many are selected. With none, the gap at the end."""
        selected, extent = self.state.selected, self.state.extent
        if not selected:
            return (0, len(self.flow.steps)), 0
        return edits.shifted(selected, min(0, extent)), abs(extent) + 1

    def _selection(self) -> Blocks:
        first, count = self.run
        return edits.siblings(self.flow, first)[first[-1] :][:count]

    def enter(self, state: State, gesture: str = "") -> None:
        """All the changes of one gesture, such as a drag, are undone together."""
        if (state.flow, state.document) != (self.flow, self.state.document):
            if not gesture or gesture != self._gesture:
                self.past.append(self.state)
            self.future, self._gesture = [], gesture
        self.state = _identified(state, self.state)

    def commit(self, flow: Workflow, selected: Address | None = None, extent: int = 0) -> None:
        self.enter(State(flow, self.state.document, selected, extent))

    def undo(self) -> None:
        if self.past:
            self.future.append(self.state)
            self.state, self._gesture = self.past.pop(), ""

    def redo(self) -> None:
        if self.future:
            self.past.append(self.state)
            self.state = self.future.pop()

    def select(self, address: Address | None, extend: bool = False) -> None:
        anchor = self.state.selected
        if address and address not in self.state.identities:
            return  # A click on a picture of an earlier design
        if extend and anchor and address and address[:-1] == anchor[:-1]:
            self.state = self.state._replace(extent=address[-1] - anchor[-1])
        else:
            self.state = self.state._replace(selected=address, extent=0)

    def step(self, down: bool, extend: bool) -> None:
        selected, by = self.state.selected, 1 if down else -1
        addresses = [address for address, _ in edits.walk(self.flow)]
        if selected and extend:
            if selected[-1] + self.state.extent + by >= 0:
                self.select(edits.shifted(selected, self.state.extent + by), extend=True)
        elif addresses:
            position = addresses.index(selected) + by if selected else 0
            self.select(addresses[min(max(position, 0), len(addresses) - 1)])

    def replace_design(self, flow: Workflow, gesture: str = "") -> None:
        """With one whose blocks are all where they were."""
        self.enter(self.state._replace(flow=flow), gesture)

    def copies(self, at: Address, gesture: str = "") -> list[Address]:
        """A block's place, with those of its equals on other paths. New blocks are equal only by accident.

        So are two that a slider takes past each other, which is why a gesture goes by where it began.
        """
        flow = self.past[-1].flow if gesture and gesture == self._gesture else self.flow
        block = edits.block_at(self.flow, at)
        if any(block.name == each.block.name for each in STARTERS.values()):
            return [at]
        return edits.copies(flow, lambda each: each if each.name == block.name else None).get(at, [at])

    def replace_block(
        self, block: Block, gesture: str = "", at: Address | None = None, alone: bool = False
    ) -> None:
        """The selected one, unless `at` says which, and its copies unless it is to change `alone`."""
        if at := at or self.state.selected:
            was, flow = edits.block_at(self.flow, at), self.flow
            places = [at] if alone else self.copies(at, gesture)
            for place in places:
                flow = edits.splice(flow, place, 1, [block.with_remarks(edits.block_at(flow, place).remarks)])
            if block.name != was.name:
                flow = following_rename(flow, was.name, block.name)
            if block.groups == was.groups:
                self.replace_design(flow, gesture)
            else:
                self.commit(flow, at)

    def add(self, what: str, gap: Address | None = None) -> None:
        """A check wraps the selection, or else the steps since the last check. Others go after the selection.

        A block with one list of steps, such as "For each", takes in a selection of several.
        """
        new, (first, count), block = STARTERS[what].block, self.run, self.block
        if isinstance(new, Checker):
            first, count = (first, count) if count else edits.since_last_check(self.flow)
            self.commit(edits.wrap(self.flow, first, count, new), first)
            return
        if count > 1 and len(new.groups) == 1:
            self.commit(edits.splice(self.flow, first, count, [new.with_groups([self._selection()])]), first)
            return
        is_empty_container = count == 1 and block and block.groups and not block.groups[0]
        gap = gap or ((*first, 0, 0) if is_empty_container else edits.shifted(first, count))
        self.commit(edits.splice(self.flow, gap, 0, [new]), gap)

    def duplicate(self) -> None:
        first, count = self.run
        if count:
            after = edits.shifted(first, count)
            self.commit(edits.splice(self.flow, after, 0, self._selection()), after)

    def delete(self) -> None:
        first, count = self.run
        if not count:
            return
        flow = edits.splice(self.flow, first, count)
        left = len(edits.siblings(flow, first))
        self.commit(flow, (*first[:-1], min(first[-1], left - 1)) if left else first[:-2] or None)

    def unwrap(self) -> None:
        """Remove a gate and keep its steps."""
        gate, selected = self.block, self.state.selected
        if isinstance(gate, Checker) and selected:
            body = _repeated_body(gate)
            self.commit(edits.splice(self.flow, selected, 1, body), selected if body else None)

    def move(self, source: Sequence[int], gap: Sequence[int]) -> None:
        """Moves a block, and with it the rest of the selection that it is in."""
        (first, count), source = self.run, tuple(source)
        if source[:-1] != first[:-1] or not 0 <= source[-1] - first[-1] < count:
            first, count = source, 1
        self.commit(*edits.move(self.flow, first, tuple(gap), count), count - 1)

    def nudge(self, down: bool) -> None:
        """Moves the selection one row. It passes over a block that cannot hold it."""
        first, count = self.run
        leading = edits.shifted(first, count - 1) if down else first
        if count and (gap := edits.next_gap(self.flow, leading, down)):
            try:
                self.move(first, gap)
            except FieldError:
                self.move(first, edits.shifted(leading, 2 if down else -1))
