"""The types of value a field can hold, read as people write them."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from numbers import Real
from typing import Any, Protocol, Self

from reliabudget.design.errors import FieldError, InputError, nearest, quoted
from reliabudget.words import percent

_NUMBER = r"[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d{1,3})?"
_COUNTS = r"(\d{1,15})\s*/\s*(\d{1,15})"
_RANGE = rf"({_NUMBER}\s*%?)\s*(?:to|-|–|—)\s*({_NUMBER}\s*%?)"
_THOUSANDS = r"[1-9]\d{0,2}(?:[, _\u00a0\u202f]\d{3})+"
_TRUTHS = {"true": True, "yes": True, "y": True, "false": False, "no": False, "n": False}


class Unstated:
    """Marks a value that nobody wrote, in a field where writing that same value would say something."""


class UnstatedWord(Unstated, str):
    pass


class Chance(float):
    """A probability that remembers how it was written, and its counts or its range if it has them."""

    written: str = ""
    counts: tuple[int, int] | None = None
    range: tuple[float, float] | None = None

    def __new__(cls, value: float, written: str = "", counts: tuple[int, int] | None = None) -> Self:
        chance = super().__new__(cls, value)
        chance.written, chance.counts = written, counts
        return chance

    @classmethod
    def between(cls, low: float, high: float, written: str = "") -> Self:
        """A 90% interval that is normal in log-odds. It evaluates to its median."""
        median = 1 / (1 + math.sqrt((1 - low) / low) * math.sqrt((1 - high) / high))
        chance = cls(median, written or f"{low!r} to {high!r}")
        chance.range = low, high
        return chance

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Chance):
            return float(self) == other
        # 47/50 and 0.94 evaluate alike, but only one has a sample size.
        mine, theirs = ((float(x), x.counts, x.range, isinstance(x, Unstated)) for x in (self, other))
        return mine == theirs

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = float.__hash__

    def __repr__(self) -> str:
        return repr(self.written) if doubt_of(self) else float.__repr__(self)

    def __str__(self) -> str:
        return float.__repr__(self)


class UnstatedChance(Unstated, Chance):
    pass


UNSAID = UnstatedChance(0)
"""It evaluates as 0, but a written 0 is a statement and this is not."""


def range_of(value: object) -> tuple[float, float] | None:
    return value.range if isinstance(value, Chance) else None


def doubt_of(value: object) -> tuple[float, float] | None:
    """Its counts or its range."""
    return value.counts or value.range if isinstance(value, Chance) else None


def counts_of(value: object) -> tuple[int, int] | None:
    """Successes and trials, where the value was given as counts."""
    return value.counts if isinstance(value, Chance) else None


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


@dataclass(frozen=True)
class Probability:
    """0.95, 0,95, 95% or 47/50, and where it is `ranged`, 90% to 98%."""

    most: float = 1
    exclusive: bool = False
    yes_or_no: bool = False
    ranged: bool = False

    def read(self, value: Any) -> Chance:
        chance = value if isinstance(value, Chance) else self._parse(value)
        if not (0 < chance < 1 if self.exclusive else 0 <= chance <= self.most):
            allowed = "above 0 and below 100%" if self.exclusive else f"from 0 to {self.most:g}"
            bare = 1 < chance <= 100 * self.most and "%" not in chance.written
            hint = f" For a percentage, write {chance:g}% or {chance / 100:g}." if bare else ""
            raise InputError(f"must be {allowed}, not {quoted(value)}.{hint}")
        return Chance(chance) if chance.range and not self.ranged else chance

    def _parse(self, value: object) -> Chance:
        text = _as_text(value)
        if self.yes_or_no and text in _TRUTHS:
            return Chance(_TRUTHS[text], str(_TRUTHS[text]).lower())
        if counts := re.fullmatch(_COUNTS, text):
            hits, trials = map(int, counts.groups())
            if hits > trials or trials == 0:
                raise InputError(f"{quoted(value)} is not successes out of trials. Write it like 47/50.")
            return Chance(hits / trials, f"{hits}/{trials}", (hits, trials))
        number = _decimal(text.removesuffix("%"))
        if number is None and len(text) < 400 and (ends := re.fullmatch(_RANGE, text)):
            return self._range(*ends.groups())
        if number is None:
            forms = "95%, 47/50 or 90% to 98%" if self.ranged else "95% or 47/50"
            raise InputError(f"{quoted(value)} is not a probability. Write it like 0.95, {forms}.")
        return Chance(float(number / 100), f"{number:f}%") if "%" in text else Chance(float(number))

    def _range(self, first: str, last: str) -> Chance:
        if not self.ranged:
            raise InputError("takes one number. Only a block's own chances may be a range.")
        low, high = self._parse(first.rstrip("% ") + "%" if "%" in last else first), self._parse(last)
        if not 0 < low < high < 1:
            raise InputError(
                f"is a range from {first.strip()} to {last}. Put the lower end first, and keep both above 0 and "
                "below 100%, like 90% to 98%."
            )
        return Chance.between(float(low), float(high), f"{low.written or low} to {high.written or high}")

    def schema(self) -> dict[str, Any]:
        forms = "|".join([f"{_NUMBER}\\s*%?", _COUNTS, *[_RANGE] * self.ranged])
        types = ["number", "string", *["boolean"] * self.yes_or_no]
        low, high = ("exclusiveMinimum", "exclusiveMaximum") if self.exclusive else ("minimum", "maximum")
        return {"type": types, low: 0, high: self.most, "pattern": f"^\\s*({forms})\\s*$"}


@dataclass(frozen=True)
class Count:
    """A whole number within limits."""

    least: int
    most: int

    def read(self, value: Any) -> int:
        if isinstance(value, str) and re.fullmatch(_THOUSANDS, value.strip()):
            value = re.sub(r"\D", "", value)
        if isinstance(value, str) and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", value.strip()):
            raise InputError(f"{quoted(value)} is ambiguous. Write the whole number with no separator.")
        number = _decimal(value)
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
    counted: bool = False  # It is never in thousandths, so its 10,000 is ten thousand

    def read(self, value: Any) -> float:
        if isinstance(value, str) and re.fullmatch(_THOUSANDS, value.strip()):
            if not self.counted and re.fullmatch(r"\d+,\d+", value.strip()):
                whole, decimal = value.replace(",", ""), value.replace(",", ".")
                raise InputError(f"{quoted(value)} is ambiguous. Write {whole} or {decimal}.")
            value = re.sub(r"\D", "", value)
        number = _decimal(value)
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
class Table:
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


def written(value: object, holds: ValueType | None = None) -> str:
    """A field's value as a person would type it. Counts stay counts."""
    if isinstance(value, Chance) and value.counts:
        return value.written
    if ends := range_of(value):
        return " to ".join(percent(end, 4) for end in ends)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        is_chance = isinstance(value, Chance) or isinstance(holds, Probability)
        return percent(value, 4) if is_chance else f"{value:.12g}"
    return str(value or "none")
