"""Taking options, keeping them true to their blocks, and saying what they do."""

from collections.abc import Collection, Sequence
from itertools import count
from typing import Any

from reliabudget.design.arguments import guarded
from reliabudget.design.blocks import KINDS, Change, Option, Workflow
from reliabudget.design.blocks.changing import taker
from reliabudget.design.edits import walk
from reliabudget.design.errors import InputError, nearest, quoted
from reliabudget.design.record import specs
from reliabudget.design.values import written
from reliabudget.words import listed, named


def group_of(option: Option) -> str:
    return option.group.strip().casefold()


def chosen(flow: Workflow, names: Collection[str]) -> list[Option]:
    """The options with these names, in the order written."""
    known = [option.name for option in flow.options]
    for name in (name for name in names if name not in known):
        remedy = nearest(str(name), known) if known else "This workflow has none."
        raise InputError(f"No option is called {quoted(name)}. {remedy}")
    taken = [option for option in flow.options if option.name in names]
    by_group: dict[str, Option] = {}
    for option in filter(group_of, taken):
        if (rival := by_group.setdefault(group_of(option), option)) is not option:
            raise InputError(
                f"{quoted(rival.name)} and {quoted(option.name)} are both of the group {quoted(option.group)}. "
                "Take one."
            )
    return taken


@guarded
def with_options(flow: Workflow, *names: str) -> Workflow:
    """The workflow with some of its options taken, in the order written.

    It keeps the other options that could still be taken. Monthly costs are no part of it: `plan` counts them.

    names: the options to take, at most one of each group.

    >>> larger = rb.Option("Larger model", changes=[{"blocks": "Read", "scale": {"failures": 0.5}}])
    >>> flow = rb.Workflow(steps=[rb.Model("Read", p=0.8)], options=[larger])
    >>> rb.evaluate(rb.with_options(flow, "Larger model")).success
    0.9
    """
    taken = chosen(flow, names)
    for option in taken:
        flow = flow.replace(steps=taker(option)(flow.steps))
    groups = {*map(group_of, taken)} - {""}
    left = [each for each in flow.options if each.name not in names and group_of(each) not in groups]
    return flow.replace(
        options=[each for each in left if each.shelved or not (taken and flow.problem_with(each))]
    )


def following_rename(flow: Workflow, old: str, new: str) -> Workflow:
    """After a block was renamed, its options pick it by its new name."""
    has_namesake = any(block.name == old for _, block in walk(flow))

    def followed(change: Change) -> list[Change]:
        if old not in change.blocks:
            return [change]
        names = [new if name == old else name for name in change.blocks]
        if has_namesake and change.wrap is None:
            names = [*change.blocks, new]
        fields: dict[str, Any] = change.stated() | {"blocks": names}
        renamed = Change(**fields).with_remarks(change.remarks)
        if not has_namesake or change.wrap is None:
            return [renamed]
        # A wrap names neighbours in order, and may have meant the namesake, this block, or both.
        return [
            each for each in (change, renamed) if not flow.problem_with(Option("Wrap", changes=[each]))
        ] or [change]

    return flow.replace(
        options=[
            option.replace(changes=[x for each in option.changes for x in followed(each)])
            for option in flow.options
        ]
    )


def _combine(flow: Workflow, first: Option, second: Option) -> bool:
    return not flow.problem_with(Option("Both", changes=[*first.changes, *second.changes]))


def _place_for(flow: Workflow, option: Option) -> int:
    """The latest place at which it combines with the most others, one of which may take its blocks away."""
    follows = [_combine(flow, each, option) for each in flow.options]
    leads = follows if all(follows) else [_combine(flow, option, each) for each in flow.options]
    return max(range(len(follows) + 1), key=lambda place: (sum(follows[:place] + leads[place:]), place))


def with_new_option(flow: Workflow, option: Option) -> Workflow:
    """A number is put after its name if that is taken."""
    taken = {each.name for each in flow.options}
    name = next(x for n in count(1) if (x := option.name + f" {n}" * (n > 1)) not in taken)
    options = list(flow.options)
    options.insert(_place_for(flow, option), option.replace(name=name))
    return flow.replace(options=options)


def _names(names: Sequence[str]) -> str:
    return listed([*map(named, names[:3]), *[f"{len(names) - 3} more"] * (len(names) > 3)])


def _setting(key: str, value: Any) -> str:
    field = next(specs(kind)[key] for kind in KINDS.values() if key in specs(kind))
    shown = _names([each.name for each in value]) if isinstance(value, tuple) else written(value, field.holds)
    return f"{field.label.lower()} {'as by default' if value is None else shown or 'none'}"


def described(change: Change) -> str:
    picked = _names(change.blocks) or f"Every {named(change.category)} step"
    if change.set is not None:
        keys = [key for key in change.set if key not in ("basis", "origin")] or change.set
        return f"{picked}: {', '.join(_setting(key, change.set[key]) for key in keys)}"
    if change.scale is not None:
        return f"{picked}: {', '.join(f'{key} × {x:g}' for key, x in change.scale.items()) or 'no change'}"
    if change.wrap is not None:
        return f"{picked}: checked by {named(change.wrap['name'])}"
    new = _names([block.name for block in change.before or change.after or change.replace or ()])
    if change.replace and len(change.replace) == 1:
        new = f"the {change.replace[0].known_as.lower()} {new}"
    if change.replace is not None:
        return f"{picked}: {f'replaced by {new}' if new else 'removed'}"
    return f"{picked}: {new or 'nothing'} goes {'before' if change.before else 'after'}"
