"""The types of value a field can hold, read as people write them."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from numbers import Real
from typing import Any, Protocol

from reliabudget.design.errors import FieldError, InputError, nearest, quoted
from reliabudget.design.estimate import ASSUMED, BASES, REQUIREMENT, Estimate
from reliabudget.words import percent

_NUMBER = r"[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d{1,3})?"
_COUNTS = r"(\d{1,15})\s*/\s*(\d{1,15})"
_RANGE = rf"({_NUMBER}\s*%?)\s*(?:to|-|–|—)\s*({_NUMBER}\s*%?)"
_THOUSANDS = r"[1-9]\d{0,2}(?:[, _\u00a0\u202f]\d{3})+"
_EVIDENCE = ("value", "range", "basis", "origin")
_TRUTHS = {"true": True, "yes": True, "y": True, "false": False, "no": False, "n": False}


def doubt_of(value: object) -> bool:
    """Whether it is a chance with counts or a range."""
    return isinstance(value, Estimate) and value.has_doubt


def normal_key(key: object) -> str:
    return re.sub(r"[\s-]+", "_", str(key).strip().lower())


class ValueType(Protocol):
    def read(self, value: Any) -> Any:
        """The value in its proper type, or an `InputError` that says what to write."""

    def schema(self) -> dict[str, Any]:
        """What `read` accepts, as JSON Schema."""


def _as_text(value: object) -> str:
    """A fraction is a number, though it prints like counts."""
    value = float(value) if isinstance(value, Fraction) else value
    return str(value).strip().lower() if isinstance(value, str | Real | Decimal) else ""


def _decimal(value: object) -> Decimal | None:
    text = _as_text(value)
    return Decimal(text.replace(",", ".")) if len(text) < 400 and re.fullmatch(_NUMBER, text) else None


def _ungrouped(value: object, is_count: bool) -> object:
    """A number without the marks between its thousands.

    A comma before three digits groups thousands, and a point starts decimals. Half the world has it the other
    way round, so the number is refused where its digits suggest that: a round 2.500, or an uneven 1,125.
    """
    text = value.strip() if isinstance(value, str) else ""
    if either := re.fullmatch(r"([1-9]\d{0,2})([.,])(\d{3})", text):
        whole, mark, rest = either.groups()
        is_round = rest.endswith("0")
        if is_round if mark == "." else not (is_round or is_count):
            decimal = f"{whole}.{rest}".rstrip("0").rstrip(".")
            raise InputError(f"{quoted(value)} is ambiguous. Write {whole}{rest} or {decimal}.")
    return re.sub(r"\D", "", text) if re.fullmatch(_THOUSANDS, text) else value


@dataclass(frozen=True)
class Probability:
    """0.95, 0,95, 95% or 47/50, and where it is `ranged`, 90% to 98%. With its evidence, it is a mapping."""

    most: float = 1
    exclusive: bool = False
    yes_or_no: bool = False
    ranged: bool = False

    def read(self, value: Any) -> Estimate:
        if isinstance(value, Mapping):
            return self._with_evidence({normal_key(key): each for key, each in value.items()})
        chance = value if isinstance(value, Estimate) else self._parse(value)
        if not (0 < chance < 1 if self.exclusive else 0 <= chance <= self.most):
            allowed = "above 0 and below 100%" if self.exclusive else f"from 0 to {self.most:g}"
            bare = 1 < chance <= 100 * self.most and "%" not in chance.written
            hint = f" For a percentage, write {chance:g}% or {chance / 100:g}." if bare else ""
            raise InputError(f"must be {allowed}, not {quoted(value)}.{hint}")
        return Estimate(chance) if chance.range and not self.ranged else chance

    def _with_evidence(self, fields: dict[str, Any]) -> Estimate:
        if "value" not in fields or isinstance(fields["value"], Mapping) or fields.keys() - {*_EVIDENCE}:
            raise InputError("must be one chance, or its value with any of range, basis and origin.")
        chance = self.read(fields["value"])
        if (ends := fields.get("range")) is not None:
            low, high = self._ends(_as_text(ends))
            if chance.has_doubt or not (0 <= low <= chance <= high <= 1 and low < high):
                raise InputError(f"has the range {quoted(ends)}. Its value must be one number within that.")
            chance = Estimate(chance, range=(float(low), float(high)))
        basis = Choice(BASES).read(fields.get("basis") or chance.basis)
        return chance.recorded(basis, Text().read(fields.get("origin") or ""))

    def _parse(self, value: object) -> Estimate:
        text = _as_text(value)
        if self.yes_or_no and text in _TRUTHS:
            return Estimate(_TRUTHS[text], str(_TRUTHS[text]).lower())
        if counts := re.fullmatch(_COUNTS, text):
            hits, trials = map(int, counts.groups())
            if hits > trials or trials == 0:
                raise InputError(f"{quoted(value)} is not successes out of trials. Write it like 47/50.")
            return Estimate.counted(hits, trials)
        number = _decimal(text.removesuffix("%"))
        if number is None and len(text) < 400 and re.fullmatch(_RANGE, text):
            return self._range(text)
        if number is None:
            forms = "95%, 47/50 or 90% to 98%" if self.ranged else "95% or 47/50"
            raise InputError(f"{quoted(value)} is not a probability. Write it like 0.95, {forms}.")
        return Estimate(float(number / 100), f"{number:f}%") if "%" in text else Estimate(float(number))

    def _range(self, text: str) -> Estimate:
        low, high = self._ends(text)
        if not 0 < low < high < 1:
            raise InputError(
                f"is the range {text}. Put the lower end first, and keep both above 0 and below 100%, "
                "like 90% to 98%."
            )
        return Estimate.between(float(low), float(high), f"{low.written or low} to {high.written or high}")

    def _ends(self, text: str) -> tuple[Estimate, Estimate]:
        if not self.ranged:
            raise InputError("takes one number. Only a block's own chances may be a range.")
        if len(text) >= 400 or not (ends := re.fullmatch(_RANGE, text)):
            raise InputError(f"{quoted(text)} is not a range. Write it like 90% to 98%.")
        first, last = ends.groups()
        low, high = self._parse(first), self._parse(last)
        if "%" in last and "%" not in first:  # One sign may serve both ends, as in 90-98%.
            as_percent = self._parse(f"{first}%")
            if 0 < low < high:
                raise InputError(
                    f"{quoted(text)} may start at {percent(low, 4)} or at {as_percent.written}. "
                    "Give both ends a % sign."
                )
            low = as_percent
        if any(end > 1 and not end.written for end in (low, high)):
            raise InputError(f"{quoted(text)} goes above 1. For percentages, add a % sign, like 90% to 98%.")
        return low, high

    def schema(self) -> dict[str, Any]:
        forms, types = f"{_NUMBER}\\s*%?|{_COUNTS}", ["number", "string", "object"]
        if self.ranged:
            forms += f"|{_RANGE}"
        if self.yes_or_no:
            types.append("boolean")
        low, high = ("exclusiveMinimum", "exclusiveMaximum") if self.exclusive else ("minimum", "maximum")
        plain = {"type": types, low: 0, high: self.most, "pattern": f"^\\s*({forms})\\s*$"}
        return plain | {"required": ["value"], "propertyNames": {"enum": list(_EVIDENCE)}}


@dataclass(frozen=True)
class Count:
    """A whole number within limits."""

    least: int
    most: int

    def read(self, value: Any) -> int:
        number = _decimal(_ungrouped(value, is_count=True))
        if number is None or number != number.to_integral_value() or not self.least <= number <= self.most:
            raise InputError(
                f"must be a whole number from {self.least} to {self.most:,}, not {quoted(value)}."
            )
        return int(number)

    def schema(self) -> dict[str, Any]:
        return {"type": "integer", "minimum": self.least, "maximum": self.most}


@dataclass(frozen=True)
class CountOrShare:
    """So many, or with a % sign, a share of them all."""

    most: int

    def read(self, value: Any) -> int | str:
        text = _as_text(value)
        number = _decimal(text.removesuffix("%"))
        if text.endswith("%") and number is not None and 0 < number <= 100:
            return f"{number:f}%"
        if "%" in text or (number is not None and 0 < number < 1):
            raise InputError(f"must be a count, or a share up to 100% with its % sign, not {quoted(value)}.")
        return Count(1, self.most).read(value)

    def schema(self) -> dict[str, Any]:
        return Count(1, self.most).schema() | {"type": ["integer", "string"], "pattern": f"^{_NUMBER}\\s*%$"}


@dataclass(frozen=True)
class Amount:
    """Money, time or effort."""

    positive: bool = False
    most: float = 1e15
    counted: bool = False  # It is a number of things, so never in thousandths

    def read(self, value: Any) -> float:
        number = _decimal(_ungrouped(value, self.counted))
        amount = math.nan if number is None else float(number)
        if not 0 <= amount <= self.most or (self.positive and amount == 0):
            least = "above 0" if self.positive else "from 0"
            raise InputError(f"must be a plain number {least} up to {self.most:g}, not {quoted(value)}.")
        return amount

    def schema(self) -> dict[str, Any]:
        return {"type": "number", "exclusiveMinimum" if self.positive else "minimum": 0}


class Factor(Amount):
    """A multiple of an amount, which has no unit."""


@dataclass(frozen=True)
class Flag:
    def read(self, value: Any) -> bool:
        text = "" if isinstance(value, list | dict) else str(value).strip().lower()
        truth = (_TRUTHS | {"1": True, "0": False}).get(text)
        if truth is None:
            raise InputError(f"must be true or false, not {quoted(value)}.")
        return truth

    def schema(self) -> dict[str, Any]:
        return {"type": "boolean"}


@dataclass(frozen=True)
class Text:
    longest: int = 10_000
    blank: bool = True

    def read(self, value: Any) -> str:
        if not isinstance(value, str | Real) or not (self.blank or str(value).strip()):
            raise InputError(f"must be some text, not {quoted(value)}.")
        text = str(value)
        if len(text) > self.longest:
            raise InputError(f"is over the limit of {self.longest:,} characters. Shorten it.")
        if re.search("[\ud800-\udfff]", text):
            raise InputError("holds half of a character. Type it again.")
        return text

    def schema(self) -> dict[str, Any]:
        return {"type": "string", "maxLength": self.longest}


@dataclass(frozen=True)
class Choice:
    options: tuple[str, ...]

    def read(self, value: Any) -> str:
        word = normal_key(value) if isinstance(value, str) else ""
        if word not in self.options:
            raise InputError(f"{quoted(value)} is not known. {nearest(word, self.options)}")
        return word

    def schema(self) -> dict[str, Any]:
        return {"enum": list(self.options)}


class FrozenMap(dict[str, Any]):
    """A dict that cannot change, so that a workflow stays a value."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __reduce__(self) -> tuple[Any, ...]:
        return FrozenMap, (dict(self),)

    def _refuse(self, *_: Any, **__: Any) -> Any:
        raise TypeError("A workflow cannot be changed in place. Use its replace method.")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse


@dataclass(frozen=True)
class NumbersByName:
    """Named numbers, such as a ceiling for each outcome."""

    entries: Mapping[str, ValueType]

    def read(self, value: Any) -> FrozenMap:
        if not isinstance(value, Mapping):
            raise InputError(f"must be names with a number each, not {quoted(value)}.")
        table: dict[str, float] = {}
        for key, entry in value.items():
            name = Choice(tuple(self.entries)).read(key)
            if name in table:
                raise InputError(f'"{name}" is given twice. Keep one.')
            try:
                table[name] = self.entries[name].read(entry)
            except InputError as error:
                raise InputError(f"{name} {error}") from None
        return FrozenMap(table)

    def schema(self) -> dict[str, Any]:
        properties = {name: each.schema() for name, each in self.entries.items()}
        return {"type": "object", "properties": properties, "additionalProperties": False}


def argument(name: str, value: object, holds: ValueType) -> Any:
    """A function's argument, read like a field of a file."""
    try:
        return holds.read(value)
    except InputError as error:
        raise FieldError("", name, str(error)) from None


def _chance_in_words(chance: Estimate) -> str:
    """What a person typed is shown as they typed it, and what a tool worked out is rounded."""
    if chance.counts:
        return chance.written
    if chance.basis == REQUIREMENT:
        return percent(chance, 2, up=True)
    if chance.origin and chance.basis != ASSUMED:
        return percent(chance)
    if chance.range and chance.written:
        return " to ".join(percent(end, 4) for end in chance.range)
    is_worked_out = chance.range or chance.origin or round(chance, 6) != chance
    return percent(chance, 2 if is_worked_out else 4)


def written(value: object, holds: ValueType | None = None) -> str:
    """A field's value as a person would type it. Counts stay counts."""
    if isinstance(value, Estimate):
        return _chance_in_words(value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return percent(value, 4) if isinstance(holds, Probability) else f"{value:.12g}"
    if isinstance(value, tuple):
        value = ", ".join(map(str, value))
    return str(value or "none")
