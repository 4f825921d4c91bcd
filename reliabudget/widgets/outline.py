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


class Row(NamedTuple):
    """A block, the heading of a group, or the end of a container. `before` and `after` are where a drop lands."""

    role: str
    depth: int
    before: Address
    after: Address
    block: Block
    words: str = ""  # A group's heading, or a block's main number
    basis: str = ""
    share: float = 0  # Of the failure budget


class Outline(NamedTuple):
    rows: list[Row]
    earlier: Address | None  # The nearest block that is left out, each way
    later: Address | None


def _rows(blocks: Blocks, at: Address, depth: int) -> Iterator[Row]:
    for position, block in enumerate(blocks):
        address, following = (*at, position), (*at, position + 1)
        if not block.groups:
            yield Row("block", depth, address, following, block)
            continue
        end = (*address, 0, 0)
        yield Row("block", depth, address, end, block)
        for g, heading in enumerate(block.headings):
            if heading:
                yield Row("group", depth + 1, end, (*address, g, 0), block, heading)
            yield from _rows(block.groups[g], (*address, g), depth + 1)
            end = (*address, g, len(block.groups[g]))
        yield Row("end", depth, following, following, block)


def _basis(block: Block) -> str:
    """That of the number on its row. Empty where there is nothing to doubt, as for code that never fails."""
    return next((each.value.basis for each in inputs_of(block) if each.value in block.key_chances()), "")


def around_selection(
    editor: Editor, result: Assessment | None, harm_stopped: Mapping[Address, float], is_dragging: bool
) -> Outline:
    """With no result yet, the rows show no spend."""
    rows, selected = list(_rows(editor.flow.steps, (0,), 0)), editor.state.selected
    spends = {line.address: line.spend for line in result.lines} if result else {}

    def with_figures(row: Row) -> Row:
        if row.role != "block":
            return row
        words = "checks nothing" if row.block.groups and row.block.caveat else row.block.summary
        if row.before in harm_stopped:
            words = f"stops {per_thousand(harm_stopped[row.before])} in 1,000"
        share = result.share(spends[row.before]) if result else 0
        return row._replace(words=words, basis=_basis(row.block), share=share)

    def first_block(among: list[Row]) -> Address | None:
        return next((row.before for row in among if row.role == "block"), None)

    middle = next((i for i, row in enumerate(rows) if row.before == selected and row.role == "block"), 0)
    reach = _REACH_IN_A_DRAG if is_dragging else _REACH
    start, end = max(0, middle - reach), middle + reach + 1
    in_reach = [*map(with_figures, rows[start:end])]
    return Outline(in_reach, first_block(rows[:start][::-1]), first_block(rows[end:]))
