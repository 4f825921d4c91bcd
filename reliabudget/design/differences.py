"""The edits between two designs, as the changes of an option."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any

from reliabudget.design.blocks import Block, Blocks, Change, Checker, Option, Workflow
from reliabudget.design.blocks.changing import taker
from reliabudget.design.errors import InputError
from reliabudget.design.record import specs


def option_between(before: Workflow, after: Workflow, name: str) -> Option:
    """An option that turns one design's blocks into the other's.

    Its changes are as small as can be found, so that it combines with other options and outlives later edits.
    """
    if before.steps == after.steps:
        raise InputError("No block differs, so there is nothing to keep as an option.")
    if not before.steps:
        raise InputError("An option changes blocks that are there. Add the first steps to the design itself.")
    option = Option(name, changes=[*dict.fromkeys(_between(before.steps, after.steps))])
    if before.problem_with(option) or taker(option)(before.steps) != after.steps:
        raise InputError(
            "An option picks blocks by name, and here one name stands for several that do not all change alike. "
            "Give them different names first."
        )
    return option


def _label(block: Block) -> tuple[str, str]:
    return block.kind, block.name


def _between(old: Blocks, new: Blocks) -> Iterator[Change]:
    """`old` is not empty. New checks are peeled off first, and wrapped around their bodies last."""
    known, wraps, peeled = {*map(_label, old)}, [], list[Block]()
    for block in new:
        if _label(block) not in known and isinstance(block, Checker) and _leads_to(block, known):
            wraps.append(Change(blocks=[each.name for each in block.steps], wrap=block.replace(steps=())))
            peeled += block.steps
        else:
            peeled.append(block)
    if wraps:
        yield from (*_between(old, tuple(peeled)), *wraps)
        return
    matcher = SequenceMatcher(None, [*map(_label, old)], [*map(_label, new)], autojunk=False)
    spans, added = matcher.get_opcodes(), []
    for how, start, end, first, last in spans:
        if how == "equal":
            for pair in zip(old[start:end], new[first:last], strict=True):
                yield from _edits(*pair)
        elif how == "insert":
            place: dict[str, Any] = {"before" if start < len(old) else "after": new[first:last]}
            added.append(Change(blocks=old[min(start, len(old) - 1)].name, **place))
        else:  # What goes must go before what comes, since a block that moved has the same name in both.
            yield from (Change(blocks=block.name, replace=()) for block in old[start + (first < last) : end])
            added += [Change(blocks=old[start].name, replace=new[first:last])] * (first < last)
    yield from added


def _leads_to(check: Checker, known: set[tuple[str, str]]) -> bool:
    return any(
        _label(block) in known or (isinstance(block, Checker) and _leads_to(block, known))
        for block in check.steps
    )


def _edits(old: Block, new: Block) -> Iterator[Change]:
    if old == new:
        return
    can_descend = len(old.groups) == len(new.groups) and all(
        (was and now) or was == now for was, now in zip(old.groups, new.groups, strict=True)
    )
    shell = new.with_groups(old.groups) if can_descend else new
    was_stated, stated = old.stated(), shell.stated()
    fields = {key: stated.get(key) for key in specs(type(new)) if stated.get(key) != was_stated.get(key)}
    if fields:
        yield Change(blocks=old.name, set=fields)
    for was, now in zip(old.groups, new.groups, strict=True) if can_descend else ():
        yield from _between(was, now) if was != now else ()
