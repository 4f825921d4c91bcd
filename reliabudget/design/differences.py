"""The edits between two designs, as the changes of an option."""

from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from reliabudget.design.blocks import Block, Blocks, Change, Checker, Option, Workflow
from reliabudget.design.edits import walk
from reliabudget.design.errors import InputError
from reliabudget.design.matching import match
from reliabudget.design.options import blocks_with
from reliabudget.design.record import specs


def option_between(before: Workflow, after: Workflow, name: str, changes: Sequence[Change] = ()) -> Option:
    """An option that turns one design's blocks into the other's.

    Unless its `changes` are given, they are the smallest that can be found, so that it combines with other options
    and outlives later edits.
    """
    if before.steps == after.steps:
        raise InputError("No block differs, so there is nothing to keep as an option.")
    if not before.steps:
        raise InputError("An option changes blocks that are there. Add the first steps to the design itself.")
    option = Option(name, changes=changes) if changes else _found_between(before, after, name)
    if before.problem_with(option) or blocks_with(before, option) != after.steps:
        raise InputError(
            "An option picks blocks by name, and here one name stands for several that do not all change alike. "
            "Give them different names first."
        )
    return option


def _found_between(before: Workflow, after: Workflow, name: str) -> Option:
    """A block that is moved or regrouped is named as such, so that it has whatever is measured of it later."""
    changes = [*dict.fromkeys(_between(before.steps, after.steps))]
    was, now = (Counter((x.name, x.kind) for _, x in walk(flow)) for flow in (before, after))
    brought = (block for change in changes for _, block in walk(Workflow(steps=_carried(change))))
    moves = [x.name for x in brought if now[x.name, x.kind] <= was[x.name, x.kind]]
    if moves:
        moves += sorted({each for each, _ in was} - {each for each, _ in now})
    option = Option(name, moves=[*dict.fromkeys(moves)], changes=changes)
    if not moves or before.problem_with(option):
        return option
    edits = _between(blocks_with(before, option), after.steps)
    return option.replace(changes=[*changes, *dict.fromkeys(edits)])


def _carried(change: Change) -> Blocks:
    """The blocks that a change holds, but for a wrap's own."""
    items = [item for value in (change.set or {}).values() if isinstance(value, tuple) for item in value]
    inner = [block for item in items for block in ([item] if isinstance(item, Block) else item.steps)]
    return () if change.wrap else (*change.brings, *inner)


def _between(old: Blocks, new: Blocks) -> Iterator[Change]:
    """`old` is not empty. New checks are peeled off first, and wrapped around their bodies last."""
    was_at = match(Workflow(steps=old), Workflow(steps=new))
    now_inside = {address[1] for address, was in was_at.items() if len(was) == 2 and address[2:3] == (0,)}
    wraps, peeled = [], list[Block]()
    for place, block in enumerate(new):
        if isinstance(block, Checker) and place in now_inside and (0, place) not in was_at:
            wraps.append(Change(blocks=[each.name for each in block.steps], wrap=block.replace(steps=())))
            peeled += block.steps
        else:
            peeled.append(block)
    if wraps:
        yield from (*_between(old, tuple(peeled)), *wraps)
        return
    before = [((0, place), block.kind) for place, block in enumerate(old)]
    after = [(was_at.get((0, place)), block.kind) for place, block in enumerate(new)]
    removed, added, edited = list[Change](), list[Change](), list[Change]()
    for how, start, end, first, last in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if how == "equal":
            edited += [x for pair in zip(old[start:end], new[first:last], strict=True) for x in _edits(*pair)]
        elif how == "insert" and start == len(old):
            added.append(Change(blocks=old[-1].name, after=new[first:last]))
        elif how == "insert":
            added.append(Change(blocks=old[start].name, before=new[first:last]))
        else:
            if how == "replace":
                added.append(Change(blocks=old[start].name, replace=new[first:last]))
                start += 1
            removed += [Change(blocks=block.name, replace=()) for block in old[start:end]]
    # What goes must go before what comes, since a block that moved has the same name in both.
    yield from (*removed, *added, *edited)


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
    for was, now in zip(old.groups, new.groups, strict=False):
        if can_descend and was != now:
            yield from _between(was, now)
