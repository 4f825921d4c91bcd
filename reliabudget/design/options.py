"""Choosing options, keeping them true to their blocks, and saying what they do."""

from collections.abc import Collection, Mapping, Sequence
from itertools import count
from typing import Any

from reliabudget.design.blocks import KINDS, Block, Blocks, Change, Option, Workflow
from reliabudget.design.blocks.combining import Combiner
from reliabudget.design.blocks.options import ADJUSTING
from reliabudget.design.edits import walk
from reliabudget.design.errors import InputError, nearest, quoted
from reliabudget.design.record import Record, specs
from reliabudget.design.values import written
from reliabudget.words import few_names, listed, named


def group_of(option: Option) -> str:
    return option.group.strip().casefold()


def chosen(flow: Workflow, names: Collection[str]) -> list[Option]:
    """The options with these names, in the order written."""
    known = [option.name for option in flow.options]
    if unknown := [name for name in names if name not in known]:
        remedy = nearest(str(unknown[0]), known) if known else "This workflow has none."
        raise InputError(f"No option is called {quoted(unknown[0])}. {remedy}")
    taken = [option for option in flow.options if option.name in names]
    by_group: dict[str, Option] = {}
    for option in filter(group_of, taken):
        if (rival := by_group.setdefault(group_of(option), option)) is not option:
            raise InputError(
                f"{quoted(rival.name)} and {quoted(option.name)} are both of the group {quoted(option.group)}. "
                "Take one."
            )
    return taken


def blocks_with(flow: Workflow, *options: Option) -> Blocks:
    return Combiner(flow.steps, options).blocks(option.name for option in options)


def _renamed(value: Any, old: str, new: str) -> Any:
    """Any part of an option, with a block's name changed wherever it picks, moves or brings one of that name."""
    if isinstance(value, tuple):
        return tuple(new if each == old else _renamed(each, old, new) for each in value)
    if isinstance(value, Mapping):
        return {key: new if (key, x) == ("name", old) else _renamed(x, old, new) for key, x in value.items()}
    if isinstance(value, Record):
        inner: dict[str, Any] = {
            key: x for key, x in value.stated().items() if isinstance(x, tuple | Mapping)
        }
        if isinstance(value, Block):
            inner["name"] = value.name
        return Record.replace(value, **_renamed(inner, old, new))
    return value


def confused_by_rename(flow: Workflow, old: str, new: str) -> Option | None:
    """An option that picks by only one of two names, which a block in use would make one."""
    if old == new or all(block.name != new for _, block in walk(flow)):
        return None
    return next(
        (x for x in flow.options if any((old in y.blocks) != (new in y.blocks) for y in x.changes)), None
    )


def following_rename(flow: Workflow, old: str, new: str) -> Workflow:
    """After a block was renamed, its options pick it by its new name."""
    if not any(block.name == old for _, block in walk(flow)):
        return flow.replace(options=_renamed(flow.options, old, new))

    def for_both(change: Change) -> list[Change]:
        """Another block still has the old name."""
        if old not in change.blocks:
            return [change]
        if change.wrap is None:
            return [change.changed(blocks=[*change.blocks, new])]
        # A wrap names neighbours in order, and may have meant the namesake, this block, or both.
        either = change, change.changed(blocks=_renamed(change.blocks, old, new))
        return [each for each in either if not flow.problem_with(Option("Wrap", changes=[each]))] or [change]

    return flow.replace(
        options=[
            option.replace(changes=[x for each in option.changes for x in for_both(each)])
            for option in flow.options
        ]
    )


def with_new_option(flow: Workflow, option: Option) -> Workflow:
    """A number is put after its name if that is taken."""
    taken = {each.name for each in flow.options}
    names = (option.name if n == 1 else f"{option.name} {n}" for n in count(1))
    name = next(name for name in names if name not in taken)
    return flow.replace(options=[*flow.options, option.replace(name=name)])


def merged(changes: Sequence[Change]) -> list[Change]:
    """The same changes, with those that adjust several blocks in the same way made one."""
    found: dict[object, list[Change]] = {}
    for change in changes:
        how = (change.action, getattr(change, change.action)) if change.action in ADJUSTING else change
        found.setdefault(how, []).append(change)
    return [
        first.changed(blocks=[*dict.fromkeys(name for each in (first, *rest) for name in each.blocks)])
        if first.action in ADJUSTING
        else first
        for first, *rest in found.values()
    ]


def _setting(key: str, value: Any) -> str:
    field = next(specs(kind)[key] for kind in KINDS.values() if key in specs(kind))
    if value is None:
        return f"{field.label.lower()} as by default"
    shown = few_names([x.name for x in value]) if isinstance(value, tuple) else written(value, field.holds)
    return f"{field.label.lower()} {shown or 'none'}"


def _picked(change: Change) -> str:
    if change.blocks:
        return few_names(change.blocks)
    noun = KINDS[change.kind].title.lower() if change.kind else "step"
    return f"Every {named(change.category)} {noun}" if change.category else f"Every {noun}"


def _done(change: Change) -> str:
    if change.set is not None:
        keys = [key for key in change.set if key not in ("basis", "origin")] or change.set
        return ", ".join(_setting(key, change.set[key]) for key in keys)
    if change.scale is not None:
        return ", ".join(f"{key} × {x:g}" for key, x in change.scale.items())
    if change.add is not None:
        return ", ".join(f"{key} + {x}" for key, x in change.add.items())
    new = few_names([block.name for block in change.brings])
    if change.wrap is not None:
        sizes = listed([f"{size:,}" for size in change.stages])
        return f"checked by {new}, in stages of {sizes}" if sizes else f"checked by {new}"
    if change.replace is None:
        return f"{new or 'nothing'} goes {change.action}"
    if len(change.replace) == 1:
        return f"replaced by the {change.replace[0].known_as.lower()} {new}"
    return f"replaced by {new}" if new else "removed"


def described(change: Change) -> str:
    return f"{_picked(change)}: {_done(change) or 'no change'}"
