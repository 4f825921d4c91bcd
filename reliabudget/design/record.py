"""The base of every part of a workflow: immutable, checked when made, and able to describe its fields."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from inspect import Parameter, Signature, cleandoc
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, Self, TypeVar, dataclass_transform

from reliabudget.design.errors import FieldError, InputError, nearest, quoted
from reliabudget.design.values import Probability, Text, ValueType

REQUIRED: Any = type("Required", (), {"__repr__": lambda _: "required"})()

Held = TypeVar("Held")
Typed = TypeVar("Typed")
R = TypeVar("R", bound="Record")


class Given(Generic[Held, Typed]):
    """Tells a type checker that a field takes one type, such as "47/50", and holds another."""

    if TYPE_CHECKING:

        def __get__(self, record: object, owner: type) -> Held: ...
        def __set__(self, record: object, value: Typed) -> None: ...


class Spec(NamedTuple):
    """One field, for the file reader, the JSON Schema, `help` and the Designer's forms alike."""

    holds: ValueType
    default: Any
    label: str
    help: str


def spec(holds: ValueType, label: str, help: str, *, default: Any = REQUIRED, kw_only: bool = True) -> Any:
    if isinstance(holds, Probability) and isinstance(default, int | float):
        default = holds.read(default)  # So that 20/20 differs from a default of 1
    return field(default=default, kw_only=kw_only, metadata={"spec": Spec(holds, default, label, help)})


specs: Callable[[type], dict[str, Spec]] = cache(
    lambda record_type: {each.name: each.metadata["spec"] for each in fields(record_type) if each.metadata}
)
_field_names: Callable[[type], list[str]] = cache(
    lambda record_type: [each.name for each in fields(record_type)]
)


# Told that they are frozen, mypy would give an inherited `Given` field the type that it takes.
@dataclass_transform(eq_default=False, kw_only_default=True, field_specifiers=(spec, field))
def declared(record_type: type[R]) -> type[R]:
    """Makes a frozen dataclass, and lists its fields where `help` and Jupyter look for them."""
    about = cleandoc(record_type.__doc__ or "")
    dataclass(frozen=True, repr=False)(record_type)
    ordered = sorted(specs(record_type).items(), key=lambda item: item[1].default is not REQUIRED)
    lines, parameters = [], {}
    for key, (_, default, label, help) in ordered:
        shown = "required" if default is REQUIRED else f"default {default!r}"
        lines.append(f"    {key} ({shown}): {label}. {help}")
        how = Parameter.POSITIONAL_OR_KEYWORD if key == "name" else Parameter.KEYWORD_ONLY
        parameters[key] = Parameter(key, how, default=Parameter.empty if default is REQUIRED else default)
    record_type.__doc__ = "\n".join([about, "", "Fields:", *lines])
    record_type.__signature__ = Signature([parameters.pop("name"), *parameters.values()])
    return record_type


class Remarks(NamedTuple):
    """The comments above and beside one key of a hand-written file."""

    above: tuple[str, ...] = ()
    beside: tuple[str, ...] = ()


# Keys for the comments on a record as a whole, and for those that end the file.
WHOLE, END = "(whole)", "(end)"


@declared
class Record:
    kind: ClassVar[str]
    __signature__: ClassVar[Signature]

    name: str = spec(Text(1_000, blank=False), "Name", "What to call it.", kw_only=False)
    # Comments live on the block that they describe, so they follow it when it moves.
    remarks: Mapping[str, Remarks] = field(default_factory=dict, init=False, compare=False)

    def __new__(cls, /, *name: Any, **given: Any) -> Self:
        cls._refuse_unknown(name[0] if name else given.get("name", ""), given)
        return super().__new__(cls)

    def __post_init__(self) -> None:
        self._read(specs(type(self)))

    @classmethod
    def _refuse_unknown(cls, name: object, keys: Iterable[str]) -> None:
        for key in keys:
            if key not in specs(cls):
                raise FieldError(
                    f"{cls.kind} {quoted(name)}", key, f"is not a field here. {nearest(key, specs(cls))}"
                )

    def _read(self, keys: Collection[str]) -> None:
        known, values = specs(type(self)), vars(self)
        for key in keys:
            holds, default, _, help = known[key]
            value = default if values[key] is None else values[key]
            if value is REQUIRED:
                raise self.error(key, f"is required. {help}")
            try:
                values[key] = value if value is default else holds.read(value)
            except FieldError:
                raise
            except InputError as error:
                raise self.error(key, str(error)) from None
        self._check()

    def _check(self) -> None:
        """Rules that involve more than one field."""

    def error(self, key: str, problem: str) -> FieldError:
        named = isinstance(self.name, str) and self.name.strip()
        return FieldError(f"{self.kind} {quoted(self.name)}" if named else self.kind, key, problem)

    def _copy(self, changes: Mapping[str, Any]) -> Self:
        copy, values = object.__new__(type(self)), vars(self)
        vars(copy).update({key: values[key] for key in _field_names(type(self))}, **changes)
        return copy

    def replace(self, **changes: Any) -> Self:
        """A copy with some fields changed. None puts a field back to its default."""
        self._refuse_unknown(self.name, changes)
        copy = self._copy(changes)
        copy._read(changes)  # Only the changes are read again: optimisers make thousands of these copies.
        return copy

    def with_remarks(self, remarks: Mapping[str, Remarks]) -> Self:
        return self._copy({"remarks": remarks})

    def stated(self) -> dict[str, Any]:
        """The fields that differ from their defaults."""
        values = vars(self)
        return {key: values[key] for key, each in specs(type(self)).items() if values[key] != each.default}

    def __repr__(self) -> str:
        stated = [f"{key}={value!r}" for key, value in self.stated().items() if key != "name"]
        return f"{type(self).__name__}({', '.join([repr(self.name), *stated])})"
