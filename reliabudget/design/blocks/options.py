"""Options as a file states them: named, priced changes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

from reliabudget.design.blocks.base import KINDS, Block, ListOf
from reliabudget.design.blocks.checks import Checker
from reliabudget.design.blocks.steps import Work
from reliabudget.design.errors import FieldError, InputError, nearest, quoted
from reliabudget.design.record import Given, Record, declared, spec, specs
from reliabudget.design.values import (
    Amount,
    Choice,
    Count,
    Flag,
    FrozenMap,
    NumbersByName,
    Text,
    ValueType,
    normal_key,
)

ADJUSTING = ("set", "scale", "add")
ACTIONS = (*ADJUSTING, "before", "after", "replace", "wrap")
SCALED = {"failures": "p", "misses": "catch", "cost": "cost", "seconds": "seconds"}
"""The field behind each thing that can be scaled."""

MaybeBlocks: TypeAlias = Given[tuple[Block, ...] | None, Iterable[Block | Mapping[str, Any]] | None]


@dataclass(frozen=True)
class OneOrMore:
    holds: ValueType

    def read(self, value: Any) -> tuple[Any, ...]:
        return tuple(map(self.holds.read, value if isinstance(value, list | tuple) else [value]))

    def schema(self) -> dict[str, Any]:
        one = self.holds.schema()
        return {"type": [one["type"], "array"], "items": one}


NAMES = OneOrMore(Text(1_000, blank=False))


class AKind:
    """The kinds are not all known yet when a change is declared."""

    def read(self, value: Any) -> str:
        return Choice(tuple(KINDS)).read(value)

    def schema(self) -> dict[str, Any]:
        return Choice(tuple(KINDS)).schema()


@dataclass(frozen=True)
class SomeFields:
    """Fields for a block that is not yet known. Each is read as the first kind that takes it would."""

    def read(self, value: Any) -> FrozenMap:
        if not isinstance(value, Mapping):
            raise InputError(f"must be fields with a value each, not {quoted(value)}.")
        return FrozenMap({normal_key(key): self._value(normal_key(key), each) for key, each in value.items()})

    def _value(self, key: str, value: Any) -> Any:
        problem = ""
        for each in (specs(kind)[key] for kind in KINDS.values() if key in specs(kind)):
            try:
                return None if value is None else each.holds.read(value)
            except InputError as error:
                problem = str(error)
        known = dict.fromkeys(name for kind in KINDS.values() for name in specs(kind))
        raise InputError(f"{key} {problem or f'is not a field. {nearest(key, known)}'}")

    def schema(self) -> dict[str, Any]:
        return {"type": "object"}


@dataclass(frozen=True)
class Wrapper(SomeFields):
    """A gate or a critic, without its steps."""

    def read(self, value: Any) -> FrozenMap:
        try:
            block = ListOf().build({"steps": (), **value} if isinstance(value, Mapping) else value)
        except FieldError as error:
            raise InputError(str(error)) from None
        if not isinstance(block, Checker) or block.steps:
            raise InputError("must be a gate or a revise block, with no steps of its own.")
        fields: dict[str, Any] = {"kind": block.kind} | block.stated()
        del fields["steps"]
        return FrozenMap(fields)


@declared
class Change(Record):
    """One thing done to some blocks."""

    name: str = spec(Text(1_000), "Name", "Not needed.", default="", kw_only=False)
    blocks: Given[tuple[str, ...], str | Iterable[str]] = spec(
        NAMES, "Blocks", "Picks every block that has one of these names.", default=()
    )
    category: str = spec(Text(1_000), "Category", "Picks every step and loop in it.", default="")
    kind: str = spec(AKind(), "Kind", "Picks every block of this kind.", default="")  # type: ignore[misc]
    set: Mapping[str, Any] | None = spec(SomeFields(), "Set", "Gives each these values.", default=None)
    scale: Mapping[str, float] | None = spec(
        NumbersByName(dict.fromkeys(SCALED, Amount())),
        "Scale",
        "Multiplies a step's failures, a check's misses, or the cost or seconds of either.",
        default=None,
    )
    add: Mapping[str, int] | None = spec(
        NumbersByName(dict.fromkeys(("retries", "rounds"), Count(1, 100))),
        "Add",
        "Gives a gate more retries, or a critic more rounds.",
        default=None,
    )
    before: MaybeBlocks = spec(ListOf(), "Before", "Puts these blocks before it.", default=None)
    after: MaybeBlocks = spec(ListOf(), "After", "Puts these blocks after it.", default=None)
    # The format's word hides the method, which is `changed` here.
    replace: MaybeBlocks = spec(  # type: ignore[assignment]
        ListOf(), "Replace", "Puts these blocks, or none, in its place.", default=None
    )
    wrap: Given[Mapping[str, Any] | None, Mapping[str, Any] | Checker | None] = spec(
        Wrapper(), "Wrap", "A gate or critic to go around the named neighbours.", default=None
    )
    stages: Given[tuple[int, ...], int | Iterable[int]] = spec(
        OneOrMore(Count(1, 10**15)),
        "Stages",
        "Wraps them so many at a time, with copies counted. The last number holds for all the rest.",
        default=(),
    )

    def _check(self) -> None:
        if bool(self.blocks) == bool(self.category.strip() or self.kind):
            raise self.error(
                "blocks", "or else a category or kind must say what changes. Give one of the two."
            )
        given = [key for key in ACTIONS if getattr(self, key) is not None]
        if len(given) != 1:
            raise self.error(given[1] if given else "", f"a change does just one of: {', '.join(ACTIONS)}.")
        if self.stages and self.wrap is None:
            raise self.error("stages", "go with a wrap. Give one, or leave them out.")

    def error(self, key: str, problem: str) -> FieldError:
        return FieldError(Change.kind, key, problem)

    def changed(self, **fields: Any) -> "Change":
        return Record.replace(self, **fields)

    @cached_property
    def action(self) -> str:
        return next(key for key in ACTIONS if getattr(self, key) is not None)

    @cached_property
    def brings(self) -> tuple[Block, ...]:
        """The blocks that it puts in. That of a wrap has no steps yet."""
        if self.wrap is not None:
            return ListOf().read([{**self.wrap, "steps": ()}])
        return self.before or self.after or self.replace or ()

    def picks(self, block: Block, category: str) -> bool:
        """`category` is the block's own, or that of the nearest block around it."""
        if self.blocks:
            return block.name in self.blocks
        wanted = self.category.strip().casefold()
        if wanted and (not isinstance(block, Work) or category.strip().casefold() != wanted):
            return False
        return self.kind in ("", block.kind)


Change.kind = "change"  # What the type is called. Each change's own `kind` is the one that it picks.


@declared
class Option(Record):
    """A named, priced change that the team could really make. `plan` finds the best ones to take.

    Each change picks `blocks`, a `category` or a `kind`, and has one of set, scale, add, before, after, replace
    and wrap. The order in which options are written changes no figure.

    >>> halved = {"category": "reasoning", "scale": {"failures": 0.5, "cost": 3}}
    >>> rb.Option("Larger model", group="Model", changes=[halved]).group
    'Model'
    """

    kind = "option"

    group: str = spec(Text(1_000), "Group", "At most one option of a group is taken.", default="")
    monthly_cost: float = spec(Amount(), "Cost a month", "Beyond what its blocks cost to run.", default=0)
    source: str = spec(Text(), "Source", "Where its numbers and price come from.", default="")
    note: str = spec(Text(), "Note", "Anything else that a reviewer should know.", default="")
    shelved: bool = spec(
        Flag(), "Shelved", "Set on saving, where edits have left it without its blocks.", default=False
    )
    moves: Given[tuple[str, ...], str | Iterable[str]] = spec(
        NAMES,
        "Moves",
        "The design's blocks that it moves or takes out. Its copies of them have the design's numbers.",
        default=(),
    )
    changes: Given[tuple[Change, ...], Iterable[Change | Mapping[str, Any]]] = spec(
        ListOf(Change), "Changes", "What it does to the design, in order."
    )
