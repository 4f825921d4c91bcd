"""Which block of one design is which of another, though names may repeat or change."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

import numpy as np

from reliabudget.analysis.fields import settings
from reliabudget.design.blocks import Block, Workflow
from reliabudget.design.edits import Address, walk

# What each likeness adds for two blocks of one name: its own fields, its home, the names inside it, and being
# the very same object. Two edits in one home outweigh a twin elsewhere, but not a twin in that home.
_WEIGHTS = (12, 6, 2, 1)
_SAME_NAME = 4
_STRETCH = 2_000


class Placed(NamedTuple):
    address: Address
    block: Block
    own: Hashable  # Its kind and fields, less its name and the blocks inside it
    home: tuple[str, ...]  # The names of the blocks and paths around it


class Matching(NamedTuple):
    was_at: dict[Address, Address]  # The old address of each new block that has one
    out_of_order: set[Address]


def placed_blocks(flow: Workflow) -> dict[Address, Placed]:
    found: dict[Address, Placed] = {}
    for address, block in walk(flow):
        home: tuple[str, ...] = ()
        if parent := found.get(address[:-2]):
            parts, group = parent.block.parts, address[-2]
            home = (*parent.home, parent.block.name, parts[group].name if parts else str(group))
        found[address] = Placed(address, block, (block.kind, *settings(block).items()), home)
    return found


def _aligned(old: list[Placed], new: list[Placed]) -> Iterator[tuple[Placed, Placed]]:
    """The pairs of one name that keep their order, and are most alike in all."""
    codes: dict[Hashable, int] = {}

    def traits(each: Placed) -> list[int]:
        inside = tuple(block.name for group in each.block.groups for block in group)
        found = (each.block.name, each.own, each.home, inside, id(each.block))
        return [codes.setdefault(trait, len(codes)) for trait in found]

    before, after = (np.array([*map(traits, side)]).reshape(-1, 5) for side in (old, new))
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
            yield old[i], new[j]


def _in_order(old: list[Placed], new: list[Placed]) -> Iterator[tuple[Placed, Placed]]:
    """Two very long designs are aligned a stretch at a time."""
    while old and new:
        pairs = sorted(_aligned(old[:_STRETCH], new[:_STRETCH]), key=lambda pair: pair[0].address)
        yield from pairs
        if not pairs or max(len(old), len(new)) <= _STRETCH:
            return
        old = [each for each in old if each.address > pairs[-1][0].address]
        new = [each for each in new if each.address > pairs[-1][1].address]


def match(old: dict[Address, Placed], new: dict[Address, Placed]) -> Matching:
    was_at = {now.address: was.address for was, now in _in_order([*old.values()], [*new.values()])}
    in_order = set(was_at)

    def pair_the_rest(key: Callable[[Placed], Hashable]) -> None:
        taken, waiting = set(was_at.values()), defaultdict[Hashable, deque[Address]](deque)
        for address, each in old.items():
            if address not in taken:
                waiting[key(each)].append(address)
        for address, each in new.items():
            if address not in was_at and waiting[key(each)]:
                was_at[address] = waiting[key(each)].popleft()

    uses = Counter(each.block.name for each in old.values()) | Counter(
        each.block.name for each in new.values()
    )
    pair_the_rest(lambda each: (each.block.name, each.own))
    pair_the_rest(lambda each: each.block.name if uses[each.block.name] == 1 else object())
    out_of_order = set(was_at) - in_order

    # What is left is renamed if it has the same fields, and follows the same block in the same list.
    taken = set(was_at.values())
    for address in (each for each in new if each not in was_at):
        *parent, group, position = address
        anchor = was_at.get((*parent, group, position - 1)) if position else was_at.get(tuple(parent), ())
        if anchor is not None and (anchor or not parent):
            was = (*anchor[:-1], anchor[-1] + 1) if position else (*anchor, group, 0)
            if was in old and was not in taken and old[was].own == new[address].own:
                was_at[address] = was
                taken.add(was)
    return Matching(was_at, out_of_order)
