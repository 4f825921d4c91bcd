"""Finding blocks by address, and edits that return a new workflow.

An address is (group, position) for each level down: (0, 2) is a workflow's third block, and (0, 2, 1, 0)
is the first block of that gate's fallback.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import pairwise
from typing import TypeVar

from reliabudget.design.blocks import Block, Blocks, Branch, Check, Checker, Gate, Node, Work, Workflow
from reliabudget.design.errors import InputError

Address = tuple[int, ...]
N = TypeVar("N", bound=Node)


def walk(node: Node, at: Address = ()) -> Iterator[tuple[Address, Block]]:
    """Every block inside, in the order written."""
    for group, blocks in enumerate(node.groups):
        for position, block in enumerate(blocks):
            address = (*at, group, position)
            yield address, block
            if block.groups:
                yield from walk(block, address)


def numbering(node: Node) -> dict[Address, int]:
    """Each block's place in the order written."""
    return {address: number for number, (address, _) in enumerate(walk(node))}


def one_pass(node: Node, at: Address = (), passes: float = 1) -> Iterator[tuple[Address, Work, float]]:
    """Every step and loop, with its average calls or turns in a run that is never retried or stopped."""
    for group, (blocks, times) in enumerate(zip(node.groups, node.passes, strict=True)):
        for position, block in enumerate(blocks):
            address, copies = (*at, group, position), passes * float(times) * block.repeat
            if isinstance(block, Work):
                yield address, block, copies * block.calls
            yield from one_pass(block, address, copies)


def siblings(node: Node, address: Address) -> Blocks:
    """The list that an address points into."""
    blocks = node.groups[address[0]]
    return blocks if len(address) == 2 else siblings(blocks[address[1]], address[2:])


def block_at(node: Node, address: Address) -> Block:
    return siblings(node, address)[address[-1]]


def _on_different_paths(flow: Workflow, one: Address, other: Address) -> bool:
    """Whether they part at a branch, or one is in a fallback that the other is not in."""
    level = next(i for i, (x, y) in enumerate(zip(one, other, strict=False)) if x != y)
    if level % 2 == 0 and isinstance(block_at(flow, one[:level]), Branch):
        return True
    inside = [(at[:i], at[i]) for at in (one, other) for i in range(level + level % 2, len(at), 2)]
    return any(group and isinstance(block_at(flow, holder), Gate) for holder, group in inside)


def _chances(block: Block) -> Hashable:
    return tuple(block.key_chances())


def copies(flow: Workflow, traits: Callable[[Block], Hashable] = _chances) -> dict[Address, list[Address]]:
    """All the places of each block that stands on several paths, as a step does where a diagram's paths join.

    Copies have one name and kind, and the same `traits`. Those that follow each other in a run are separate work.
    """
    alike: dict[Hashable, list[Address]] = {}
    for address, block in walk(flow):
        alike.setdefault((block.name, block.kind, block.blocks_inside, traits(block)), []).append(address)
    shared = [x for x in alike.values() if all(_on_different_paths(flow, *pair) for pair in pairwise(x))]
    return {address: places for places in shared if len(places) > 1 for address in places}


def shifted(address: Address, by: int) -> Address:
    return (*address[:-1], address[-1] + by)


def splice(node: N, address: Address, remove: int, insert: Sequence[Block] = ()) -> N:
    """Take `remove` blocks out at an address, and put others in their place."""
    group, position, *deeper = address
    groups = list(node.groups)
    blocks = groups[group]
    if deeper:
        remove, insert = 1, [splice(blocks[position], tuple(deeper), remove, insert)]
    groups[group] = (*blocks[:position], *insert, *blocks[position + remove :])
    return node.with_groups(groups)


def rewrite(node: N, change: Callable[[Address, Block], Block], at: Address = ()) -> N:
    """Pass every block through `change`, innermost first."""
    if not node.groups:
        return node
    return node.with_groups(
        [
            tuple(change((*at, g, i), rewrite(block, change, (*at, g, i))) for i, block in enumerate(blocks))
            for g, blocks in enumerate(node.groups)
        ]
    )


def move(flow: Workflow, first: Address, gap: Address, count: int = 1) -> tuple[Workflow, Address]:
    """Move a run of blocks to the gap before `gap`, and say where it now starts."""
    level, blocks = len(first) - 1, siblings(flow, first)[first[-1] :][:count]
    if gap[:level] == first[:level] and gap[level:] > first[level:]:
        if gap[level] < first[level] + count and len(gap) > len(first):
            raise InputError("A block cannot move into itself.")
        gap = (*gap[:level], max(first[level], gap[level] - count), *gap[level + 1 :])
    return splice(splice(flow, first, count), gap, 0, blocks), gap


def next_gap(flow: Workflow, address: Address, down: bool) -> Address | None:
    """Where a block lands when nudged one row, stepping into and out of containers on the way."""
    parent, group = address[:-2], address[-2]
    neighbour = shifted(address, 1 if down else -1)
    if 0 <= neighbour[-1] < len(siblings(flow, address)):
        lists = _visible_groups(block_at(flow, neighbour))
        if not lists:
            return shifted(neighbour, 1) if down else neighbour
        return (*neighbour, 0, 0) if down else (*neighbour, len(lists) - 1, len(lists[-1]))
    if not parent:
        return None
    lists = _visible_groups(block_at(flow, parent))
    if down:
        return (*parent, group + 1, 0) if group + 1 < len(lists) else shifted(parent, 1)
    return (*parent, group - 1, len(lists[group - 1])) if group else parent


def _visible_groups(block: Block) -> tuple[Blocks, ...]:
    return block.groups[: len(block.headings)]


def wrap(flow: Workflow, first: Address, count: int, gate: Checker) -> Workflow:
    """Put a run of blocks inside a gate."""
    return splice(flow, first, count, [gate.replace(steps=siblings(flow, first)[first[-1] :][:count])])


def since_last_check(flow: Workflow) -> tuple[Address, int]:
    """The run of top-level blocks after the last gate or approval."""
    checks = [i for i, block in enumerate(flow.steps) if isinstance(block, Check)]
    start = checks[-1] + 1 if checks else 0
    return (0, start), len(flow.steps) - start


def without_gates(flow: Workflow) -> Workflow:
    """Every check around some steps made to act as those steps alone. The blocks keep their addresses."""
    return rewrite(flow, lambda _, block: block.disarmed() if isinstance(block, Checker) else block)
