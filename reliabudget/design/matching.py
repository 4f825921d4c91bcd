"""Which block of one design is which of another, though names may repeat or change."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

import numpy as np

from reliabudget.design.blocks import Block, ListOf, Workflow
from reliabudget.design.edits import Address, block_at, walk
from reliabudget.design.record import specs

# What each likeness adds for two blocks of one name: its own fields, its home and the names inside it.
# Two edits in one home outweigh a twin elsewhere, but not a twin in that home.
_WEIGHTS = (6, 3, 1)
_SAME_NAME = 2
_STRETCH = 2_000


class _Traits(NamedTuple):
    name: str
    own: Hashable  # Its kind and fields, less its name and the blocks inside it
    home: tuple[str, ...]
    inside: tuple[str, ...]


_Unmatched = dict[Address, _Traits]


def home_of(flow: Workflow, address: Address) -> tuple[str, ...]:
    """The names of the blocks and paths around a block, from the outermost in."""
    if len(address) == 2:
        return ()
    holder, group = block_at(flow, address[:-2]), address[-2]
    return (
        *home_of(flow, address[:-2]),
        holder.name,
        holder.parts[group].name if holder.parts else str(group),
    )


def _traits(flow: Workflow, address: Address, block: Block) -> _Traits:
    known = specs(type(block))
    fields = [
        (key, value)
        for key, value in block.stated().items()
        if key != "name" and not isinstance(known[key].holds, ListOf)
    ]
    inside = tuple(each.name for group in block.groups for each in group)
    return _Traits(block.name, (block.kind, *fields), home_of(flow, address), inside)


def _aligned(old: list[_Traits], new: list[_Traits]) -> Iterator[tuple[int, int]]:
    """The positions of the pairs of one name that keep their order and are most alike in all, last first."""
    codes: dict[Hashable, int] = {}
    before, after = (
        np.array([[codes.setdefault(trait, len(codes)) for trait in each] for each in side])
        for side in (old, new)
    )
    best = np.zeros((len(old) + 1, len(new) + 1), np.int32)
    for i, row in enumerate(before):
        same = after == row
        likeness = same[:, 0] * (_SAME_NAME + same[:, 1:] @ _WEIGHTS)
        best[i + 1, 1:] = np.maximum.accumulate(np.maximum(best[i, 1:], best[i, :-1] + likeness))
    i, j = len(old), len(new)
    while i and j:
        if best[i, j] == best[i, j - 1]:
            j -= 1
        elif best[i, j] == best[i - 1, j]:
            i -= 1
        else:
            i, j = i - 1, j - 1
            yield i, j


def _in_order(old: _Unmatched, new: _Unmatched) -> Iterator[tuple[Address, Address]]:
    """Two very long designs are aligned a stretch at a time."""
    was, now = [*old], [*new]
    while was and now:
        pairs = [*_aligned([old[at] for at in was[:_STRETCH]], [new[at] for at in now[:_STRETCH]])]
        yield from ((now[j], was[i]) for i, j in pairs)
        if not pairs or max(len(was), len(now)) <= _STRETCH:
            return
        was, now = was[pairs[0][0] + 1 :], now[pairs[0][1] + 1 :]


def _by_object(blocks: dict[Address, Block]) -> dict[int, Address]:
    uses = Counter(map(id, blocks.values()))
    return {id(block): address for address, block in blocks.items() if uses[id(block)] == 1}


def match(before: Workflow, after: Workflow) -> dict[Address, Address]:
    """The address in `before` of each block of `after` that has one.

    A block that an edit did not reach is the very same object. The rest go by name, order, fields and the blocks
    around them. One that was both renamed and changed is a new block.
    """
    old_blocks, new_blocks = dict(walk(before)), dict(walk(after))
    objects = _by_object(old_blocks)
    was_at = {address: objects[key] for key, address in _by_object(new_blocks).items() if key in objects}
    found = set(was_at.values())
    old = {at: _traits(before, at, block) for at, block in old_blocks.items() if at not in found}
    new = {at: _traits(after, at, block) for at, block in new_blocks.items() if at not in was_at}

    def pair(address: Address, was: Address) -> None:
        was_at[address] = was
        del old[was], new[address]

    def pair_by(key: Callable[[_Traits], Hashable]) -> None:
        waiting = defaultdict[Hashable, deque[Address]](deque)
        for address, each in old.items():
            waiting[key(each)].append(address)
        for address, each in [*new.items()]:
            if queue := waiting[key(each)]:
                pair(address, queue.popleft())

    for address, was in [*_in_order(old, new)]:
        pair(address, was)
    pair_by(lambda each: (each.name, each.own))
    uses = Counter(x.name for x in old_blocks.values()) | Counter(x.name for x in new_blocks.values())
    pair_by(lambda each: each.name if uses[each.name] == 1 else object())

    # What is left is renamed if it has the same fields, and follows the same block in the same list.
    for address, each in [*new.items()]:
        holder, group, position = address[:-2], address[-2], address[-1]
        if position and (earlier := was_at.get((*holder, group, position - 1))):
            was = (*earlier[:-1], earlier[-1] + 1)
        elif not position and (not holder or holder in was_at):
            was = (*was_at.get(holder, ()), group, 0)
        else:
            continue
        if was in old and old[was].own == each.own:
            pair(address, was)
    return was_at
