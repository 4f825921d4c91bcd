"""Options as a file states them: named, priced changes. workflow/options.py takes them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from reliabudget.design.blocks.base import KINDS, Block, ListOf
from reliabudget.design.blocks.checks import Checker
from reliabudget.design.errors import FieldError, InputError, nearest, quoted
from reliabudget.design.record import Given, Record, declared, spec, specs
from reliabudget.design.values import Amount, Flag, FrozenMap, Table, Text, normal_key

ACTIONS = ("set", "scale", "before", "after", "replace", "wrap")
_NAME = Text(1_000, blank=False)

MaybeBlocks: TypeAlias = Given[tuple[Block, ...] | None, Iterable[Block | Mapping[str, Any]] | None]


@dataclass(frozen=True)
class Names:
    def read(self, value: Any) -> tuple[str, ...]:
        return tuple(map(_NAME.read, value if isinstance(value, list | tuple) else [value]))

    def schema(self) -> dict[str, Any]:
        return {"type": ["string", "array"], "items": {"type": "string"}}


@dataclass(frozen=True)
class SomeFields:
    """Fields for a block that is not yet known. Each is read as the first kind that takes it would."""

    def read(self, value: Any) -> FrozenMap:
        if not isinstance(value, Mapping):
            raise InputError(f"must be fields with a value each, not {quoted(value)}.")
        return FrozenMap({normal_key(key): self._value(normal_key(key), each) for key, each in value.items()})

    def _value(self, key: str, value: Any) -> Any:
        known = dict.fromkeys(name for kind in KINDS.values() for name in specs(kind))
        problem = f"is not a field. {nearest(key, known)}" if key not in known else ""
        for each in (specs(kind)[key] for kind in KINDS.values() if key in specs(kind)):
            try:
                return None if value is None else each.holds.read(value)
            except InputError as error:
                problem = str(error)
        raise InputError(f"{key} {problem}")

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

    kind = "change"

    name: str = spec(Text(1_000), "Name", "Not needed.", default="", kw_only=False)
    blocks: Given[tuple[str, ...], str | Iterable[str]] = spec(
        Names(), "Blocks", "Picks every block that has one of these names.", default=()
    )
    category: str = spec(Text(1_000), "Category", "Picks every step and loop in it.", default="")
    set: Mapping[str, Any] | None = spec(SomeFields(), "Set", "Gives each these values.", default=None)
    scale: Mapping[str, float] | None = spec(
        Table(dict.fromkeys(("failures", "cost", "seconds"), Amount())),
        "Scale",
        "Multiplies its failures, cost or seconds.",
        default=None,
    )
    before: MaybeBlocks = spec(ListOf(), "Before", "Puts these blocks before it.", default=None)
    after: MaybeBlocks = spec(ListOf(), "After", "Puts these blocks after it.", default=None)
    # The format's word hides the method, so a changed copy is made afresh.
    replace: MaybeBlocks = spec(  # type: ignore[assignment]
        ListOf(), "Replace", "Puts these blocks, or none, in its place.", default=None
    )
    wrap: Given[Mapping[str, Any] | None, Mapping[str, Any] | Checker | None] = spec(
        Wrapper(), "Wrap", "A gate or critic to go around the named neighbours.", default=None
    )

    def _check(self) -> None:
        if bool(self.blocks) == bool(self.category.strip()):
            raise self.error("blocks", "or else a category must say what changes. Give one of the two.")
        given = [key for key in ACTIONS if getattr(self, key) is not None]
        if len(given) != 1:
            raise self.error([*given, ""][:2][-1], f"a change does just one of: {', '.join(ACTIONS)}.")


@declared
class Option(Record):
    """A named, priced change that the team could really make. `plan` finds the best ones to take.

    Each change picks `blocks` or a `category`, and has one of set, scale, before, after, replace and wrap.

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
    changes: Given[tuple[Change, ...], Iterable[Change | Mapping[str, Any]]] = spec(
        ListOf(Change), "Changes", "What it does to the design, in order."
    )
