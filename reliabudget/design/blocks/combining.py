"""A design's blocks with several options taken, in a way that does not depend on the order they are written in."""

from collections.abc import Hashable, Iterable, Sequence
from operator import is_
from typing import NamedTuple

from reliabudget.design.blocks.aiming import Mark, Spot, aim, blocks_among, spots_of
from reliabudget.design.blocks.base import Block, Blocks
from reliabudget.design.blocks.changing import OwnedChange, adjusted, wrapped
from reliabudget.design.blocks.options import ADJUSTING, Option
from reliabudget.design.errors import InputError, quoted

_Taken = frozenset[str]


class _Open(NamedTuple):
    """A list that is being filled: the body of a wrap, or the list that the wraps stand in."""

    wrap: Mark | None
    end: int
    category: str
    blocks: list[Block]


def _alphabetical(name: str) -> tuple[str, str]:
    return name.casefold(), name


class Combiner:
    """It remembers what it made of each block, so that combinations of options share their blocks.

    Making one raises an `InputError` for an option that does not find its blocks.
    """

    def __init__(self, blocks: Blocks, options: Iterable[Option]) -> None:
        self._spots = spots_of(blocks)
        waiting = [owned for option in options for owned in aim(option, self._spots)]
        self._adjusting = [owned for owned in waiting if owned.change.action in ADJUSTING]
        self._placing = {
            owned: Mark(owned.option, owned.change.action, spots_of(owned.change.brings, owned))
            for owned in waiting
            if owned.change.action not in ADJUSTING
        }
        for owned, mark in self._placing.items():
            for spot in mark.spots:
                spot.stages = owned.change.stages
        self._reach_anywhere = frozenset(owned.option for owned in waiting)
        self._reach: dict[Spot, _Taken] = {}
        self._made: dict[Hashable, Blocks] = {}

    def blocks(self, names: Iterable[str]) -> Blocks:
        """With these options taken. Raises an `InputError` that says why, where they cannot combine."""
        return self._list(self._spots, frozenset(names), "")

    def replaced(self) -> set[str]:
        """The names of the design's blocks that give way to others, with every option taken."""
        standing = {block.name for block in blocks_among(self._spots, with_replaced=False)}
        return {block.name for block in blocks_among(self._spots)} - standing

    def _list(self, spots: Sequence[Spot], taken: _Taken, category: str) -> Blocks:
        lists = [_Open(None, len(spots) + 1, category, [])]

        def put(marks: list[Mark], action: str) -> None:
            for mark in marks:
                if mark.action == action:
                    lists[-1].blocks.extend(self._list(mark.spots, taken, lists[-1].category))

        for place, spot in enumerate(spots):
            marks = self._marks(spot, taken, lists[-1].category) if spot.marks or self._placing else []
            if marks:
                put(marks, "before")
                self._open_wraps(lists, marks, place, taken)
            if marks and any(mark.action == "replace" for mark in marks):
                put(marks, "replace")
            else:
                lists[-1].blocks.extend(self._block(spot, taken, lists[-1].category))
            while (wrap := lists[-1].wrap) and lists[-1].end == place + 1:
                _, _, inner, body = lists.pop()
                if body := [*body, *self._list(wrap.tail, taken, inner)]:
                    lists[-1].blocks.extend(self._block(wrap.spots[0], taken, inner, tuple(body)))
            if marks:
                put(marks, "after")
        return tuple(lists[0].blocks)

    def _marks(self, spot: Spot, taken: _Taken, category: str) -> list[Mark]:
        """What the options put at a block, in the order of their names."""
        marks = [mark for mark in spot.marks if mark.option in taken]
        is_replaced = any(mark.action == "replace" for mark in marks)
        if self._placing and not is_replaced and spot.brought_by not in self._placing:
            picking = _picking(self._placing, spot, taken, _category(spot, taken) or category)
            marks += [self._placing[owned] for owned in picking]
        marks.sort(key=lambda mark: _alphabetical(mark.option))
        replacing = [quoted(mark.option) for mark in marks if mark.action == "replace"]
        if len(replacing) > 1:
            raise InputError(f"{replacing[0]} and {replacing[1]} both replace {quoted(spot.block.name)}.")
        return marks

    def _open_wraps(self, lists: list[_Open], marks: list[Mark], place: int, taken: _Taken) -> None:
        """The widest opens first. Of equals, one in stages is innermost, and then that of the first name."""
        wraps = [mark for mark in marks if mark.action == "wrap"]
        staged = {(mark.option, mark.extent) for mark in wraps if mark.spots[0].stages}

        def width(mark: Mark) -> tuple[int, bool, tuple[str, str]]:
            return mark.extent, (mark.option, mark.extent) not in staged, _alphabetical(mark.option)

        for wrap in sorted(wraps, key=width, reverse=True):
            around = lists[-1]
            if around.wrap and around.end < place + wrap.extent:
                raise InputError(
                    f"{quoted(around.wrap.option)} and {quoted(wrap.option)} wrap runs that cross."
                )
            category = _category(wrap.spots[0], taken) or around.category
            lists.append(
                _Open(wrap, place + wrap.extent, category, [*self._list(wrap.head, taken, category)])
            )

    def _block(self, spot: Spot, taken: _Taken, category: str, body: Blocks = ()) -> Blocks:
        """`body` is for a wrap."""
        reaching = taken & self._reach_of(spot)
        if not reaching and not spot.brought_by:
            return (spot.block,)
        key = (spot, reaching, category, *map(id, body))
        if key not in self._made:
            category = _category(spot, taken) or category
            block = self._adjusted(spot, taken, category)
            groups = [
                body if body and not number else self._list(_group(spot, number, taken), taken, category)
                for number in range(len(block.groups))
            ]
            if spot.stages:
                self._made[key] = wrapped(block.with_groups([(), *groups[1:]]), groups[0], spot.stages)
            else:
                is_same = all(map(_is_same, groups, block.groups))
                self._made[key] = (block if is_same else block.with_groups(groups),)
        return self._made[key]

    def _adjusted(self, spot: Spot, taken: _Taken, category: str) -> Block:
        changes = [owned for owned in spot.adjustments if owned.option in taken]
        changes += _picking(self._adjusting, spot, taken, category)
        key = (spot, *map(id, changes))
        if key not in self._made:
            changes.sort(key=lambda owned: (_alphabetical(owned.option), owned.number))
            self._made[key] = (adjusted(spot.block, changes) if changes else spot.block,)
        return self._made[key][0]

    def _reach_of(self, spot: Spot) -> _Taken:
        """The options that may change a block, or anything inside it."""
        if spot not in self._reach:
            inside = [each for group in spot.groups for each in group]
            self._reach[spot] = self._reach_anywhere.union(
                (owned.option for owned in spot.adjustments),
                (mark.option for each in inside for mark in each.marks),
                *map(self._reach_of, inside),
            )
        return self._reach[spot]


def _is_same(first: Blocks, second: Blocks) -> bool:
    return len(first) == len(second) and all(map(is_, first, second))


def _category(spot: Spot, taken: _Taken) -> str:
    category = spot.block.category
    for option, _, change in spot.adjustments:
        if option in taken and change.set:
            category = change.set.get("category", category) or ""
    return category.strip()


def _group(spot: Spot, number: int, taken: _Taken) -> list[Spot]:
    for mark in spot.marks:
        if mark.action == "group" and mark.extent == number and mark.option in taken:
            return mark.spots
    return spot.groups[number]


def _picking(waiting: Iterable[OwnedChange], spot: Spot, taken: _Taken, category: str) -> list[OwnedChange]:
    """The changes by category or kind that pick a block. None picks what its own option brings after it."""
    by = spot.brought_by
    return [
        owned
        for owned in waiting
        if owned.option in taken
        and not (by and by.option == owned.option and by.number > owned.number)
        and owned.change.picks(spot.block, category)
    ]
