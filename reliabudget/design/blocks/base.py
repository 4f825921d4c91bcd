"""What every block has, and the questions that generic code asks of it."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any, ClassVar, NamedTuple, Self, SupportsFloat, TypeAlias

from reliabudget.design.errors import FieldError, InputError, quoted
from reliabudget.design.record import Given, Record, declared, spec, specs
from reliabudget.design.unchecked import Unchecked
from reliabudget.design.values import (
    Amount,
    Choice,
    Count,
    Probability,
    Text,
    Unstated,
    UnstatedWord,
    counts_of,
    written,
)

BASES = MEASURED, ASSUMED, CALIBRATED, REQUIREMENT = "measured", "assumed", "calibrated", "required"
_IMPLIED = UnstatedWord(ASSUMED), UnstatedWord(MEASURED)

CHANCE = Probability()
OWN_CHANCE = Probability(ranged=True)
KINDS: dict[str, type["Block"]] = {}

Blocks: TypeAlias = "tuple[Block, ...]"
AChance: TypeAlias = Given[float, SupportsFloat | str]
MaybeAChance: TypeAlias = Given[float | None, SupportsFloat | str | None]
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


class Recounted(NamedTuple):
    """A count as users know it, which is `more` than its field: n tries are n − 1 retries."""

    label: str
    help: str
    more: int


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

    repeat: int = spec(Count(1, 10**9), "Repeat", "This many copies in a row.", default=1)
    category: str = spec(
        Text(1_000), "Category", "Groups the spend: reasoning, retrieval, tool, or any label.", default=""
    )
    basis: Given[str, str | None] = spec(
        Choice(BASES),
        "Basis",
        "Measured, assumed, calibrated or required. Unstated, counts are measured and the rest assumed.",
        default=_IMPLIED[False],
    )
    source: str = spec(Text(), "Source", "Where its numbers come from, in your words.", default="")
    origin: str = spec(Text(), "Origin", "What the tool that set its numbers took them from.", default="")
    note: str = spec(Text(), "Note", "Anything else that a reviewer should know.", default="")

    @classmethod
    @abstractmethod
    def starters(cls) -> list[Starter]:
        """The ways to add one in the Designer. Their numbers are illustrative."""

    @abstractmethod
    def in_brief(self) -> str:
        """One copy's main numbers, in a few words."""

    @abstractmethod
    def key_chances(self) -> Sequence[float | None]:
        """The chances that its `basis` is about."""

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
    def recounted(self) -> Mapping[str, Recounted]:
        """The fields that such a pattern counts in its own way."""
        return {}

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
        """The field that says how far a second try repeats the first, where it has a typical value."""
        return None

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

    def chances(self) -> Iterator[tuple[Record, str]]:
        """Each chance that the figures rest on, as the record that has it and its field."""
        for record in (self, *self.parts):
            for key, each in specs(type(record)).items():
                if (
                    isinstance(each.holds, Probability)
                    and key != "p_max"
                    and getattr(record, key) is not None
                ):
                    yield record, key

    def estimates(self, key: str, value: float) -> bool:
        """Whether a plain chance is a claim about the world, and not a way to say how the block is built."""
        return 0 < value < 1

    def edited(self, **changes: Any) -> Self:
        """As a user's typing leaves it: a new key number no longer rests on what the old one did."""
        block = self.replace(**changes)
        is_same = block.key_chances() == self.key_chances() or "basis" in changes
        return block if is_same else block.replace(basis=None, origin=None)

    def restated(self, basis: str, key: str, value: float) -> Self:
        """With one number that a tool chose, and the old one on record."""
        return self.replace(basis=basis, origin=f"was {written(getattr(self, key))}", **{key: value})

    def _read(self, keys: Iterable[str]) -> None:
        super()._read(keys)
        if isinstance(self.basis, Unstated):
            chances = self.key_chances()
            vars(self)["basis"] = _IMPLIED[bool(chances) and all(map(counts_of, chances))]


@declared
class Container(Block):
    """A block that holds others."""

    @property
    @abstractmethod
    def groups(self) -> tuple[Blocks, ...]: ...

    @abstractmethod
    def with_groups(self, groups: Sequence[Blocks]) -> Self: ...

    @property
    @abstractmethod
    def passes(self) -> tuple[float, ...]: ...

    @property
    @abstractmethod
    def headings(self) -> tuple[str, ...]: ...

    @cached_property
    def can_skip(self) -> bool:
        return any(block.can_skip for group in self.groups for block in group)


@declared
class Priced(Block):
    by_a_person: ClassVar[bool] = False

    cost: float = spec(Amount(), "Cost", "Money each time it runs: a call, a turn or a check.", default=0)
    seconds: float = spec(Amount(), "Seconds", "Work time each time it runs.", default=0)


def unchecked_in(blocks: Blocks) -> Unchecked:
    each = (block.unchecked([*map(unchecked_in, block.groups)]).times(block.repeat) for block in blocks)
    return reduce(Unchecked.then, each, Unchecked())
