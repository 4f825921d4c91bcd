"""The rows of the Designer's step list."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from reliabudget.analysis.assessment import Assessment
from reliabudget.analysis.inputs import inputs_of
from reliabudget.design.blocks import Block, Blocks
from reliabudget.design.edits import Address
from reliabudget.widgets.editor import Editor
from reliabudget.words import per_thousand

# Rows either side of the selection: enough to scroll through, and during a drag enough to fill the list.
_REACH, _REACH_IN_A_DRAG = 250, 12


class Place(NamedTuple):
    """A block, the heading of a group, or the end of a container. `before` and `after` are where a drop lands."""

    role: str
    depth: int
    before: Address
    after: Address
    block: Block
    heading: str = ""


class Row(NamedTuple):
    place: Place
    identity: int = 0
    numbers: str = ""
    basis: str = ""
    share: float = 0


class Outline(NamedTuple):
    rows: list[Row]
    is_partial: bool  # The page keeps its other rows
    earlier: Address | None  # The nearest block that is left out, each way
    later: Address | None


def _places(blocks: Blocks, at: Address, depth: int) -> Iterator[Place]:
    for position, block in enumerate(blocks):
        address, following = (*at, position), (*at, position + 1)
        if not block.groups:
            yield Place("block", depth, address, following, block)
            continue
        end = (*address, 0, 0)
        yield Place("block", depth, address, end, block)
        for g, heading in enumerate(block.headings):
            if heading:
                yield Place("group", depth + 1, end, (*address, g, 0), block, heading)
            yield from _places(block.groups[g], (*address, g), depth + 1)
            end = (*address, g, len(block.groups[g]))
        yield Place("end", depth, following, following, block)


def _basis(block: Block) -> str:
    """That of the number on its row. Empty where there is nothing to doubt, as for code that never fails."""
    return next((each.value.basis for each in inputs_of(block) if each.value in block.key_chances()), "")


def around_selection(
    editor: Editor, result: Assessment | None, harm_stopped: Mapping[Address, float], is_dragging: bool
) -> Outline:
    """With no result yet, the rows show no spend."""
    places, state = list(_places(editor.flow.steps, (0,), 0)), editor.state
    spends = {line.address: line.spend for line in result.lines} if result else {}

    def row(place: Place) -> Row:
        address, block = place.before, place.block
        if place.role != "block":
            return Row(place)
        numbers = "checks nothing" if block.groups and block.caveat else block.summary
        if address in harm_stopped:
            numbers = f"stops harm: {per_thousand(harm_stopped[address])} in 1,000"
        share = result.share(spends[address]) if result else 0
        return Row(place, state.identities[address], numbers, _basis(block), share)

    def first_block(among: list[Place]) -> Address | None:
        return next((place.before for place in among if place.role == "block"), None)

    middle = next((i for i, p in enumerate(places) if p.before == state.selected and p.role == "block"), 0)
    reach = _REACH_IN_A_DRAG if is_dragging else _REACH
    start, end = max(0, middle - reach), middle + reach + 1
    return Outline(
        [*map(row, places[start:end])],
        is_dragging,
        first_block(places[:start][::-1]),
        first_block(places[end:]),
    )
