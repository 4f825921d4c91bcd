"""Which block is which. Names repeat and addresses shift, so the editor numbers blocks and follows them."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Mapping
from itertools import count

from reliabudget.design.blocks import Block, Workflow
from reliabudget.design.edits import Address, rewrite, walk

Identities = Mapping[Address, int]

_NUMBERS = count()
# The surest sign first. A block that an edit did not reach is the very same object.
_SIGNS: tuple[Callable[[Address, Block], Hashable], ...] = (
    lambda _, block: id(block),
    lambda address, block: (address, block.kind, block.name),
    lambda _, block: (block.kind, block.name),
)


def without_twins(flow: Workflow) -> Workflow:
    """An equal workflow in which no object stands in two places, as it does after `[step] * 3`."""
    if len({id(block) for _, block in walk(flow)}) == flow.blocks_inside:
        return flow
    seen: dict[int, Block] = {}

    def once(_: Address, block: Block) -> Block:
        block = block.replace() if id(block) in seen else block
        return seen.setdefault(id(block), block)

    return rewrite(flow, once)


def followed(before: Workflow, known: Identities, after: Workflow) -> Identities:
    """The identities of a workflow's blocks, given those of the workflow that it was made from."""
    old = {address: block for address, block in walk(before) if address in known}
    new, found = dict(walk(after)), {}
    for sign in _SIGNS:
        waiting: dict[Hashable, deque[Address]] = defaultdict(deque)
        for address, block in old.items():
            waiting[sign(address, block)].append(address)
        for address, block in list(new.items()):
            if matches := waiting.get(sign(address, block)):
                found[address] = known[was := matches.popleft()]
                del old[was], new[address]
    return found | {address: next(_NUMBERS) for address in new}
