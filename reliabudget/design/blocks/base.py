"""What every block has, and the questions that generic code asks of it."""

import math
from abc import abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, reduce
from typing import Any, ClassVar, NamedTuple, Self, SupportsFloat, TypeAlias

from reliabudget.design.errors import FieldError, InputError, quoted
from reliabudget.design.estimate import BASES, Estimate
from reliabudget.design.record import Given, Record, declared, spec, specs
from reliabudget.design.unchecked import Unchecked
from reliabudget.design.values import Amount, Choice, Count, Probability, Text

CHANCE = Probability()
OWN_CHANCE = Probability(ranged=True)
KINDS: dict[str, type["Block"]] = {}
_OF_ONE_KIND = ("p", "loud", "systematic", "p_max", "basis", "origin")  # A model's say nothing of code's

Blocks: TypeAlias = "tuple[Block, ...]"
AChance: TypeAlias = Given[Estimate, SupportsFloat | str | Mapping[str, Any]]
MaybeAChance: TypeAlias = Given[Estimate | None, SupportsFloat | str | Mapping[str, Any] | None]
Steps: TypeAlias = "Given[Blocks, Iterable[Block | Mapping[str, Any]]]"


@dataclass(frozen=True)
class ListOf:
    """Blocks, or else parts of one type such as paths. Each is an object or a mapping of its fields."""

    part: type[Record] | None = None

    @property
    def item(self) -> str:
        return self.part.kind if self.part else "block"

    def read(self, value: Any) -> tuple[Any, ...]:
        if isinstance(value, str | Mapping) or not isinstance(value, Iterable):
            raise InputError(f"must be a list of {self.item}s, not {quoted(value)}.")
        return tuple(self.build(item) for item in value)

    def build(self, item: Any) -> Record:
        if isinstance(item, self.part or Block):
            return item
        if not isinstance(item, Mapping):
            raise InputError(f"holds {quoted(item)}, which is not a {self.item} with its fields.")
        fields = dict(item)
        return (self.part or self.type_named(fields.pop("kind", None)))(**fields)

    def type_named(self, kind: object) -> type[Record]:
        if self.part:
            return self.part
        if kind is None:
            raise FieldError("block", "kind", f"is required. Use one of: {', '.join(KINDS)}.")
        try:
            return KINDS[Choice(tuple(KINDS)).read(kind)]
        except InputError as error:
            raise FieldError("block", "kind", str(error)) from None

    def schema(self) -> dict[str, Any]:
        return {"type": "array", "items": {"$ref": f"#/$defs/{self.item}"}}


class Starter(NamedTuple):
    """A block as the Designer adds it, under the name that users know it by."""

    key: str
    menu: str  # Empty for a button of its own
    label: str
    block: "Block"


@cache
def _chance_fields(kind: str) -> list[str]:
    return [
        key
        for key, each in specs(KINDS[kind]).items()
        if isinstance(each.holds, Probability) and key != "p_max"
    ]


@declared
class Node(Record):
    """A workflow or a block. What it holds is in `groups`: a list of blocks for each body, path or lane."""

    @property
    def groups(self) -> tuple[Blocks, ...]:
        return ()

    def with_groups(self, groups: Sequence[Blocks]) -> Self:
        return self

    @property
    def passes(self) -> tuple[float, ...]:
        """How often each group runs, on average, in a run that is never retried or stopped."""
        return (1,) * len(self.groups)

    @cached_property
    def blocks_inside(self) -> int:
        return sum(1 + block.blocks_inside for group in self.groups for block in group)

    @cached_property
    def levels_inside(self) -> int:
        return max((1 + block.levels_inside for group in self.groups for block in group), default=0)


@declared
class Block(Node):
    """Any block. A kind must answer each abstract question, and overrides the others where they differ."""

    title: ClassVar[str]  # What users call this kind
    main_fields: ClassVar[str]  # The few that matter. A form folds the rest away
    model_driven: ClassVar[bool] = False  # Whether task difficulty reaches its own `p`
    key_field: ClassVar[str] = ""  # The chance that matters most, if it has one

    repeat: int = spec(Count(1, 10**9), "Repeat", "This many copies in a row.", default=1)
    category: str = spec(
        Text(1_000), "Category", "Groups the spend: reasoning, retrieval, tool, or any label.", default=""
    )
    # Given, these two go to the block's numbers. Read, they are those of its key number.
    basis: str | None = spec(
        Choice(BASES),
        "Basis",
        "Measured, assumed, calibrated or required, for each chance written here that states none of its own.",
        default=None,
    )
    source: str = spec(Text(), "Source", "Where its numbers come from, in your words.", default="")
    origin: str = spec(Text(), "Origin", "What a tool took its key number from.", default="")
    note: str = spec(Text(), "Note", "Anything else that a reviewer should know.", default="")
    # What it had as another kind of block, so that switching back restores that. Never saved.
    set_aside: Mapping[str, Any] = field(default_factory=dict, init=False, compare=False)

    @classmethod
    @abstractmethod
    def starters(cls) -> list[Starter]:
        """The ways to add one in the Designer. Their numbers are illustrative."""

    @abstractmethod
    def in_brief(self) -> str:
        """One copy's main numbers, in a few words."""

    @abstractmethod
    def unchecked(self, groups: Sequence[Unchecked]) -> Unchecked:
        """What one copy does to the count of unchecked model steps, given what each of its groups does."""

    @abstractmethod
    def ends_approved(self, before: bool, groups: Sequence[bool]) -> bool:
        """Whether a person has seen the work on every way out, given the same of the way in and each group."""

    @property
    def summary(self) -> str:
        return self.in_brief() + (f" × {self.repeat:,}" if self.repeat > 1 else "")

    @property
    def known_as(self) -> str:
        """Its `title`, unless its fields make it a pattern with a name of its own."""
        return self.title

    @property
    def spare_groups(self) -> Mapping[int, str]:
        """The label of each group that is not shown, being empty, and could take a block."""
        return {}

    @property
    def caveat(self) -> str:
        """Where it does less than its fields suggest."""
        return ""

    @property
    def headings(self) -> tuple[str, ...]:
        """A label, which may be empty, for each group that is shown."""
        return ()

    @property
    def most_passes(self) -> tuple[int, ...]:
        """The most times that each group can run."""
        return (1,) * len(self.groups)

    @property
    def parts(self) -> tuple[Record, ...]:
        """The paths or lanes that have fields of their own."""
        return ()

    @property
    def repeats_by(self) -> str | None:
        """The field that says how far a second try repeats the first. Left empty, it is the design's default."""
        return None

    @property
    def routes(self) -> int:
        """How many combinations of paths a task can keep in one copy of it."""
        return 1

    @property
    def keeps_paths(self) -> bool:
        """Whether it retries work in which a task keeps to a path."""
        return False

    @property
    def tries_again(self) -> bool:
        """Whether it gains by a second try at the same work: a retry or a vote."""
        return False

    @property
    def acts(self) -> bool:
        """Whether it does something that cannot be undone, itself."""
        return False

    @cached_property
    def can_double(self) -> bool:
        """Whether running it again could do something irreversible twice."""
        return any(block.can_double for group in self.groups for block in group)

    @cached_property
    def can_end_run(self) -> bool:
        """Whether it is, or holds, an irreversible step, an approval or a hand-off."""
        return self.acts or any(block.can_end_run for group in self.groups for block in group)

    @property
    def can_skip(self) -> bool:
        """Whether it is, or holds, an approval that is sometimes skipped."""
        return False

    @cached_property
    def holds_model(self) -> bool:
        """Whether task difficulty reaches it: it is, or holds, a model step or a loop."""
        return self.model_driven or any(block.holds_model for group in self.groups for block in group)

    def chances(self) -> Iterator[tuple[str, int | None]]:
        """Each chance that the figures rest on: its field, and for a share, which path has it."""
        for key in _chance_fields(self.kind):
            if getattr(self, key) is not None:
                yield key, None

    def estimates(self, key: str, value: float) -> bool:
        """Whether a plain chance is a claim about the world, and not a way to say how the block is built."""
        return 0 < value < 1

    def key_chances(self) -> Sequence[Estimate]:
        """The chances that its `basis` is about."""
        number = vars(self).get(self.key_field)
        return () if number is None else (number,)

    def as_kind(self, kind: str, **first: Any) -> "Block":
        """The same block as another kind. Each field is as it last was, or else as in `first`."""

        def places(kind: str) -> dict[str, str]:
            return {key: f"{kind} {key}" if key in _OF_ONE_KIND else key for key in specs(KINDS[kind])}

        stated = self.stated()
        known = {**self.set_aside, **{place: stated.get(key) for key, place in places(self.kind).items()}}
        fields = first | {key: known[place] for key, place in places(kind).items() if place in known}
        return KINDS[kind](**fields).with_remarks(self.remarks).setting_aside(known)

    def setting_aside(self, more: Mapping[str, Any]) -> Self:
        return self._copy({"set_aside": {**self.set_aside, **more}})

    def stated(self) -> dict[str, Any]:
        fields = super().stated()
        if self.key_chances():
            del fields["basis"]
            fields.pop("origin", None)
        return fields

    def _read(self, keys: Collection[str]) -> None:
        super()._read(keys)
        basis = self.basis if "basis" in keys else None
        origin = self.origin if "origin" in keys else ""
        if basis or origin:
            vars(self).update(self._recorded(basis, origin or None, keys))
        if numbers := self.key_chances():
            vars(self).update(basis=numbers[0].basis, origin=numbers[0].origin)

    def _recorded(self, basis: str | None, origin: str | None, given: Collection[str]) -> dict[str, Any]:
        """The fields that change when a basis and an origin are stated for the block as a whole."""
        changes = {}
        for key, _ in self.chances():
            number = getattr(self, key)
            if key in given and number.has_record:
                continue
            if key == self.key_field:
                changes[key] = number.recorded(basis, origin)
            elif key in given and (number.has_doubt or self.estimates(key, number)):
                changes[key] = number.recorded(basis)
        return changes


@declared
class Container(Block):
    """A block that holds others: one body of `steps`, unless its kind says otherwise."""

    @property
    def groups(self) -> tuple[Blocks, ...]:
        return (vars(self)["steps"],)

    def with_groups(self, groups: Sequence[Blocks]) -> Self:
        return self.replace(steps=groups[0])

    @property
    def headings(self) -> tuple[str, ...]:
        return ("",)

    @cached_property
    def can_skip(self) -> bool:
        return any(block.can_skip for group in self.groups for block in group)

    @cached_property
    def routes(self) -> int:
        return math.prod(map(routes_in, self.groups))


@declared
class Priced(Block):
    by_a_person: ClassVar[bool] = False

    cost: float = spec(Amount(), "Cost", "Money each time it runs: a call, a turn or a check.", default=0)
    seconds: float = spec(Amount(), "Seconds", "Work time each time it runs.", default=0)


def routes_in(blocks: Blocks) -> int:
    """How many combinations of paths a task can keep in these blocks. Copies draw their own, and add none."""
    return math.prod(block.routes for block in blocks if block.repeat == 1)


def unchecked_in(blocks: Blocks) -> Unchecked:
    each = (block.unchecked([*map(unchecked_in, block.groups)]).times(block.repeat) for block in blocks)
    return reduce(Unchecked.then, each, Unchecked())
