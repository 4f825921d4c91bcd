"""What each sort of change does to the blocks that it has picked."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from reliabudget.design.blocks.base import Block, Blocks
from reliabudget.design.blocks.options import ADJUSTING, SCALED, Change
from reliabudget.design.errors import InputError, quoted
from reliabudget.design.estimate import REQUIREMENT, WHAT_IF
from reliabudget.design.record import specs
from reliabudget.design.values import written

_ONLY_WORDS = {"basis", "origin", "source", "note"}


class OwnedChange(NamedTuple):
    option: str
    number: int  # Its place among that option's changes
    change: Change


def adjusted(block: Block, changes: Sequence[OwnedChange]) -> Block:
    """A block with fields set, scaled and added to.

    A scale or an add goes on top of whatever is set, unless its own option sets that field after it.
    """
    setters: dict[str, str] = {}
    relative: list[tuple[str, str, float]] = []
    for option, _, change in changes:
        if change.set is None:
            relative += [(option, name, x) for name, x in (change.scale or change.add or {}).items()]
            continue
        for key in sorted(change.set.keys() - _ONLY_WORDS):
            if setters.setdefault(key, option) != option:
                raise InputError(
                    f"{quoted(setters[key])} and {quoted(option)} both set the {key} of {quoted(block.name)}."
                )
        block = block.replace(**change.set)
        relative = [x for x in relative if x[0] != option or SCALED.get(x[1], x[1]) not in change.set]
    totals: dict[str, float] = {}
    for _, name, amount in relative:
        totals[name] = totals.get(name, 1) * amount if name in SCALED else totals.get(name, 0) + amount
    return block.replace(**{SCALED.get(name, name): _moved(block, name, x) for name, x in totals.items()})


def _moved(block: Block, name: str, amount: float) -> Any:
    key = SCALED.get(name, name)
    if key not in specs(type(block)):
        raise InputError(f"the {block.kind} {quoted(block.name)} has no {name} of its own to change.")
    value = getattr(block, key)
    if name not in SCALED:
        return value + amount
    if key == name:
        return value * amount
    if amount == 1:
        return value
    if value.basis == REQUIREMENT:  # It still rests on a number that is yet to be reached.
        return value.with_failures(amount, value.origin).recorded(REQUIREMENT)
    if amount < 1 and value.failures:
        return value.with_failures(amount, value.origin if value.is_what_if else WHAT_IF + written(value))
    return value.with_failures(amount, f"was {written(value)}" if value.has_doubt or value.has_record else "")


def cut(blocks: Blocks, sizes: Sequence[int]) -> list[tuple[Blocks, int]]:
    """Blocks in stages of these sizes, with copies counted, and how often each stage comes in a row.

    The last size holds for all the rest.
    """
    stages: list[tuple[Blocks, int]] = []
    stage: Blocks = ()
    filled = 0
    for block in blocks:
        left = block.repeat
        while left:
            size = sizes[min(len(stages), len(sizes) - 1)]
            copies = min(left, size - filled)
            times = left // size if copies == size and len(stages) >= len(sizes) - 1 else 1
            stage += (block if copies == block.repeat else block.replace(repeat=copies),)
            left, filled = left - copies * times, filled + copies
            if filled == size:
                stages.append((stage, times))
                stage, filled = (), 0
    return [*stages, (stage, 1)] if stage else stages


def wrapped(check: Block, body: Blocks, stages: Sequence[int] = ()) -> Blocks:
    """A check around some blocks, or a numbered one around each of their stages."""
    parts = cut(body, stages) if stages else [(body, 1)]
    names = [check.name] if len(parts) == 1 else [f"{check.name} {n + 1}" for n in range(len(parts))]
    return tuple(
        check.replace(name=name, steps=steps, repeat=check.repeat * times)
        for name, (steps, times) in zip(names, parts, strict=True)
    )


def done_to(blocks: Blocks, change: Change) -> Blocks:
    """Some neighbours with one change made to them, whatever it picks."""
    if change.action in ADJUSTING:
        return tuple(adjusted(block, [OwnedChange("", 0, change)]) for block in blocks)
    if change.action == "wrap":
        return wrapped(change.brings[0], blocks, change.stages)
    if change.action == "replace":
        return change.brings
    return (*(change.before or ()), *blocks, *(change.after or ()))
