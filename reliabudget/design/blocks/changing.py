"""What a change does to a list of blocks."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from reliabudget.design.blocks.base import Block, Blocks, ListOf
from reliabudget.design.blocks.options import Change, Option
from reliabudget.design.blocks.steps import Work
from reliabudget.design.errors import InputError, quoted
from reliabudget.design.record import specs

_Found = frozenset[str]


class _Changer:
    """It remembers what it made of each block, so that combinations of options share their blocks."""

    def __init__(self, change: Change) -> None:
        self.change, self.category = change, change.category.strip().casefold()
        self.wraps_names = change.wrap is not None and bool(change.blocks)
        self.seen: dict[tuple[int, bool], tuple[Block, Blocks, _Found]] = {}
        self.wrappers: dict[tuple[int, ...], Block] = {}

    def __call__(self, blocks: Blocks) -> Blocks:
        changed, found = self.within(blocks, in_category=False)
        if self.category and not found:
            raise InputError(f"no step is in the category {quoted(self.change.category)}.")
        if self.wraps_names and not found and len(self.change.blocks) > 1:
            raise InputError(
                f"{', '.join(map(quoted, self.change.blocks))} do not stand together in that order."
            )
        for name in (name for name in self.change.blocks if name not in found):
            raise InputError(f"no block is called {quoted(name)}.")
        return changed

    def within(self, blocks: Blocks, in_category: bool) -> tuple[Blocks, _Found]:
        changed: list[Block] = []
        found: _Found = frozenset()
        for block in blocks:
            key = id(block), in_category
            if key not in self.seen:
                self.seen[key] = (
                    block,
                    *self.one(block, in_category),
                )  # Holding the block keeps its id its own.
            _, instead, hits = self.seen[key]
            changed += instead
            found = found | hits if hits else found
        names = list(self.change.blocks)
        for start, block in enumerate(changed if self.wraps_names else ()):
            if (
                block.name == names[0]
                and [each.name for each in changed[start : start + len(names)]] == names
            ):
                changed[start : start + len(names)] = [self.wrapped(changed[start : start + len(names)])]
                found = frozenset(names)
        return tuple(changed), found

    def one(self, block: Block, in_category: bool) -> tuple[Blocks, _Found]:
        in_category = (
            block.category.strip().casefold() == self.category if block.category.strip() else in_category
        )
        inner = [self.within(group, in_category) for group in block.groups]
        found: _Found = frozenset().union(*(hits for _, hits in inner))
        block = block.with_groups([group for group, _ in inner]) if found else block
        is_picked = (
            in_category and isinstance(block, Work) if self.category else block.name in self.change.blocks
        )
        return (
            (self.done_to(block), found | {block.name})
            if is_picked and not self.wraps_names
            else ((block,), found)
        )

    def done_to(self, block: Block) -> Blocks:
        change = self.change
        if change.set is not None:
            return (block.replace(**change.set),)
        if change.scale is not None:
            return (_scaled(block, change.scale),)
        if change.wrap is not None:
            return (self.wrapped([block]),)
        return (
            (*(change.before or ()), block, *(change.after or ()))
            if change.replace is None
            else change.replace
        )

    def wrapped(self, body: list[Block]) -> Block:
        key = tuple(map(id, body))
        if key not in self.wrappers:
            [self.wrappers[key]] = ListOf().read([{**(self.change.wrap or {}), "steps": body}])
        return self.wrappers[key]


def _scaled(block: Block, factors: Mapping[str, float]) -> Block:
    changes: dict[str, Any] = {}
    for name, factor in factors.items():
        key = "p" if name == "failures" else name
        if key not in specs(type(block)):
            raise InputError(f"the {block.kind} {quoted(block.name)} has no {name} of its own to scale.")
        if factor != 1:
            value = getattr(block, key)
            changes[key] = value.with_failures(factor) if key == "p" else value * factor
    return block.replace(**changes)


def taker(option: Option) -> Callable[[Blocks], Blocks]:
    """Makes an option's changes to a list of blocks, or raises an `InputError` that says why it cannot."""
    changers: Iterable[_Changer] = [*map(_Changer, option.changes)]

    def take(blocks: Blocks) -> Blocks:
        for number, changer in enumerate(changers, 1):
            try:
                blocks = changer(blocks)
            except InputError as error:
                raise InputError(f"option {quoted(option.name)}, change {number}: {error}") from None
        return blocks

    return take
