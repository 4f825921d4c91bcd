"""Where one option's changes land.

They are made in their own order on a copy of the design. What they did is then noted on the design's own
blocks, so that it no longer depends on names, or on what any other option does.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from reliabudget.design.blocks.base import Block, Blocks
from reliabudget.design.blocks.changing import OwnedChange, adjusted
from reliabudget.design.blocks.forks import Lane, Path
from reliabudget.design.blocks.options import ADJUSTING, Change, Option
from reliabudget.design.errors import InputError, quoted


class Mark(NamedTuple):
    """Blocks that an option puts before, after, around, in place of, or in one group of, a block of the design."""

    option: str
    action: str
    spots: list["Spot"]
    extent: int = 1  # How many neighbours a wrap holds, or which group is given anew
    head: tuple["Spot", ...] = ()  # What the option itself put just inside its wrap, at each end
    tail: tuple["Spot", ...] = ()


@dataclass(eq=False)
class Spot:
    """A block in its place, with all that options would do to it."""

    block: Block
    groups: list[list["Spot"]]
    brought_by: OwnedChange | None = None
    adjustments: list[OwnedChange] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    stages: tuple[int, ...] = ()
    # The rest serve an option's own copy.
    original: "Spot | None" = None
    instead: list["Spot"] | None = None  # What has replaced the original
    side: str = "after"  # For a new block, which side of its nearest original it is on
    own_groups: set[int] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.now = self.block  # As the option's earlier changes have left it

    def copy(self) -> "Spot":
        return Spot(self.block, [[each.copy() for each in group] for group in self.groups], original=self)

    @property
    def names(self) -> list[str]:
        return [self.now.name] if self.instead is None else [each.now.name for each in self.instead]

    @property
    def copies(self) -> list["Spot"]:
        """Itself if it is a block of the design, or else those that it was wrapped around."""
        if self.original:
            return [self]
        body = self.groups[0] if self.groups else []
        return [each for spot in body for each in spot.copies]

    @property
    def originals(self) -> list["Spot"]:
        return [each.original for each in self.copies if each.original]


def spots_of(blocks: Blocks, by: OwnedChange | None = None, side: str = "after") -> list[Spot]:
    return [Spot(block, [spots_of(group, by) for group in block.groups], by, side=side) for block in blocks]


class _Aim:
    """One change, made on an option's copy. One that `waits` only checks that it picks something."""

    def __init__(self, owned: OwnedChange, waits: bool) -> None:
        self.owned, self.change, self.waits = owned, owned.change, waits
        self.wraps_a_run = self.change.wrap is not None and bool(self.change.blocks)
        self.found: set[str] = set()

    def made(self, spots: list[Spot]) -> list[Spot]:
        spots, change = self._within(spots, ""), self.change
        if not change.blocks and not self.found:
            where = f"in the category {quoted(change.category)}" if change.category else "in the design"
            raise InputError(f"no {change.kind or 'step'} is {where}.")
        if self.wraps_a_run and not self.found and len(change.blocks) > 1:
            raise InputError(f"{', '.join(map(quoted, change.blocks))} do not stand together in that order.")
        if missing := [name for name in change.blocks if name not in self.found]:
            raise InputError(f"no block is called {quoted(missing[0])}.")
        return spots

    def _within(self, spots: list[Spot], category: str) -> list[Spot]:
        spots = [each for spot in spots for each in self._one(spot, category)]
        return self._with_runs_wrapped(spots) if self.wraps_a_run else spots

    def _one(self, spot: Spot, category: str) -> list[Spot]:
        if spot.instead is not None:
            spot.instead = self._within(spot.instead, category)
            return [spot]
        category = spot.now.category.strip() or category
        spot.groups = [self._within(group, category) for group in spot.groups]
        if self.wraps_a_run or not self.change.picks(spot.now, category):
            return [spot]
        self.found.add(spot.now.name)
        return [spot] if self.waits else self._done_to(spot)

    def _done_to(self, spot: Spot) -> list[Spot]:
        action = self.change.action
        if action in ADJUSTING:
            self._adjust(spot)
            return [spot]
        if action == "wrap":
            return [self._wrapper([spot])]
        new = spots_of(self.change.brings, self.owned, action if spot.originals else spot.side)
        if action != "replace":
            return [*new, spot] if action == "before" else [spot, *new]
        return _replaced([spot], new)

    def _adjust(self, spot: Spot) -> None:
        before, spot.now = spot.now, adjusted(spot.now, [self.owned])
        (spot.original or spot).adjustments.append(self.owned)
        del spot.groups[len(spot.now.groups) :]
        for number, blocks in enumerate(spot.now.groups):
            if before.groups[number : number + 1] != (blocks,):
                new = spots_of(blocks, self.owned)
                is_own_wrap = number == 0 and not spot.original and spot.originals
                spot.groups[number : number + 1] = [_replaced(spot.groups[0], new) if is_own_wrap else new]
                spot.own_groups.add(number)

    def _wrapper(self, body: list[Spot]) -> Spot:
        [wrapper] = spots_of(self.change.brings, self.owned, body[0].side)
        wrapper.groups[0], wrapper.stages = body, self.change.stages
        return wrapper

    def _with_runs_wrapped(self, spots: list[Spot]) -> list[Spot]:
        names = list(self.change.blocks)
        spots = [each for spot in spots for each in _apart_if_cut_by(names, spot)]
        for start, first in enumerate(spots):
            if first.names[:1] != names[:1] or (first.instead is not None and first.names == names):
                continue
            end, seen = start, list[str]()
            while end < len(spots) and len(seen) < len(names):
                end, seen = end + 1, seen + spots[end].names
            if seen == names:
                spots[start:end] = [self._wrapper(spots[start:end])]
                self.found.update(names)
        return spots


def _replaced(old: list[Spot], new: list[Spot]) -> list[Spot]:
    """The first of the design's blocks among the old gives way to the new, and the rest to nothing."""
    copies = [each for spot in old for each in spot.copies]
    for each in copies:
        each.instead = new if each is copies[0] else []
    return copies or new


def _apart_if_cut_by(names: list[str], spot: Spot) -> list[Spot]:
    """A wrap may take only some of the blocks that replaced one. They then stand side by side."""
    if not spot.instead or len({name in names for name in spot.names}) == 1:
        return [spot]
    spot.instead, rest = spot.instead[:1], spot.instead[1:]
    for each in rest:
        each.side = "after"
    return [spot, *rest]


def _leave_marks(spots: list[Spot], option: str) -> None:
    held = [spot.originals for spot in spots]
    for place, spot in enumerate(spots):
        if not held[place]:
            if spot.side == "before":
                nearest = next(filter(None, held[place:]))[0]
            else:
                nearest = next(filter(None, held[place::-1]))[-1]
            nearest.marks.append(Mark(option, spot.side, [spot]))
        elif not spot.original:
            body = spot.groups[0]
            inner = [i for i, each in enumerate(body) if each.originals]
            head, tail = tuple(body[: inner[0]]), tuple(body[inner[-1] + 1 :])
            held[place][0].marks.append(Mark(option, "wrap", [spot], len(held[place]), head, tail))
            _leave_marks(body[inner[0] : inner[-1] + 1], option)
        elif spot.instead is not None:
            spot.original.marks.append(Mark(option, "replace", spot.instead))
        else:
            for number, group in enumerate(spot.groups):
                if number in spot.own_groups:
                    spot.original.marks.append(Mark(option, "group", group, number))
                else:
                    _leave_marks(group, option)


def _waits(option: Option, number: int) -> bool:
    """A change by category or kind waits for the final blocks, unless its option builds on where it lands."""
    change, later = option.changes[number], option.changes[number + 1 :]
    if change.blocks or change.action in ADJUSTING:
        return not change.blocks and {"name", "category"}.isdisjoint(change.set or ())
    moves_blocks = [each for each in option.changes if each.action not in ADJUSTING]
    return len(moves_blocks) == 1 and not any(each.blocks for each in later)


def blocks_among(spots: Sequence[Spot], with_replaced: bool = True) -> Iterator[Block]:
    for spot in spots:
        if with_replaced or all(mark.action != "replace" for mark in spot.marks):
            yield spot.block
            for group in spot.groups:
                yield from blocks_among(group, with_replaced)


def _as_they_are(value: Any, moved: Mapping[str, Block]) -> Any:
    """What a change brings or sets, with the design's own block wherever it has a copy of one that is `moved`."""
    if isinstance(value, tuple):
        return tuple(_as_they_are(each, moved) for each in value)
    if isinstance(value, Mapping):
        return {key: _as_they_are(each, moved) for key, each in value.items()}
    if isinstance(value, Path | Lane):
        return value.replace(steps=_as_they_are(value.steps, moved))
    if not isinstance(value, Block):
        return value
    own = moved.get(value.name, value)
    fits = len(own.groups) == len(value.groups)
    return (own if fits else value).with_groups(_as_they_are(value.groups, moved))


def _with_moved_blocks(option: Option, design: list[Spot]) -> Sequence[Change]:
    if not option.moves:
        return option.changes
    moved = {block.name: block for block in blocks_among(design) if block.name in option.moves}
    if missing := [name for name in option.moves if name not in moved]:
        raise InputError(f"option {quoted(option.name)}: no block is called {quoted(missing[0])}.")
    return [x.changed(**{x.action: _as_they_are(getattr(x, x.action), moved)}) for x in option.changes]


def aim(option: Option, design: list[Spot]) -> list[OwnedChange]:
    """Notes an option's changes on a design's blocks, and gives back those that wait for the final blocks."""
    spots, waiting = [spot.copy() for spot in design], []
    for number, change in enumerate(_with_moved_blocks(option, design)):
        owned, waits = OwnedChange(option.name, number, change), _waits(option, number)
        try:
            spots = _Aim(owned, waits).made(spots)
        except InputError as error:
            raise InputError(f"option {quoted(option.name)}, change {number + 1}: {error}") from None
        if waits:
            waiting.append(owned)
    _leave_marks(spots, option.name)
    return waiting
