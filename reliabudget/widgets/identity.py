"""Which block is which. Names repeat and addresses shift, so the editor numbers blocks and follows them."""

from collections.abc import Mapping
from itertools import count

from reliabudget.design.blocks import Block, Workflow
from reliabudget.design.edits import Address, rewrite, walk
from reliabudget.design.matching import match

Identities = Mapping[Address, int]

_NUMBERS = count()


def without_twins(flow: Workflow) -> Workflow:
    """An equal workflow in which no object stands in two places, as it does after `[step] * 3`."""
    if len({id(block) for _, block in walk(flow)}) == flow.blocks_inside:
        return flow
    seen: dict[int, Block] = {}

    def once(_: Address, block: Block) -> Block:
        block = block.replace() if id(block) in seen else block
        return seen.setdefault(id(block), block)

    return rewrite(flow, once)


def identities_after(before: Workflow, known: Identities, after: Workflow) -> Identities:
    """The identities of a workflow's blocks, given those of the workflow that it was made from."""
    was_at = match(before, after) if known else {}
    return {at: known[was_at[at]] if at in was_at else next(_NUMBERS) for at, _ in walk(after)}
