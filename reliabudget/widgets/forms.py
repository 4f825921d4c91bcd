"""A record's fields as controls. What is typed wrongly stays in its box, with the reason beside it."""

import re
from collections.abc import Sequence
from typing import Any, Generic, NamedTuple

from reliabudget.analysis.compounding import from_nines, nines
from reliabudget.analysis.fields import entry_label
from reliabudget.design.blocks import BASES, TYPICAL, Gate, ListOf, Priced
from reliabudget.design.errors import FieldError
from reliabudget.design.estimate import Estimate
from reliabudget.design.files.published import Seen, seen_for, span_of
from reliabudget.design.record import R, Record, specs
from reliabudget.design.values import (
    Choice,
    Count,
    Factor,
    Flag,
    NumbersByName,
    Probability,
    Text,
    argument,
    written,
)
from reliabudget.words import percent

_IN_NINES = ("p", "target")
_MOST_NINES = 4
_LINEAR = ("catch", "fixes", "sample", "recover", "pick", "correlation", "drift", *TYPICAL)
_LONGEST_SLIDER = 100
_DEFAULTS_HELP = {
    "systematic": "The share of failures that a retry would repeat, for model steps that do not say.",
    "same_verdict": "The share of tasks on which a check never changes its mind, for gates that do not say.",
}


class Slider(NamedTuple):
    value: float
    least: float
    most: float
    step: float


class Field(NamedTuple):
    form: str
    key: str
    label: str
    help: str
    control: str  # "box", "wide", "lines", "tick" or "choice"
    text: str
    problem: str
    slider: Slider | None
    options: tuple[str, ...]
    placeholder: str = ""
    seen: Sequence[Seen] = ()  # What others measured
    evidence: Estimate | None = None  # Its number, if that has a basis or an origin to show

    @property
    def seen_span(self) -> str:
        return span_of(self.seen)


def _is_tries(record: Record, key: str) -> bool:
    """A best of n is typed as its n, which is one more than its retries."""
    return key == "retries" and isinstance(record, Gate) and record.is_best_of_n


def changed(record: R, key: str, value: Any) -> R:
    """A record with one field set. An empty value is the default.

    "limits.cost" is an entry of a table, and "p.basis" is the basis of a number.
    """
    value = None if isinstance(value, str) and not value.strip() else value
    table, _, entry = key.partition(".")
    if value is not None and _is_tries(record, key):
        holds: Any = specs(type(record))[key].holds
        value = argument(key, value, Count(1, holds.most + 1)) - 1
    if entry == "basis":
        value = getattr(record, table).recorded(argument(key, value, Choice(BASES)))
    elif entry:
        entries = {**getattr(record, table), entry: value}
        value = {name: each for name, each in entries.items() if each is not None}
    return record.replace(**{table: value})


def _shown(key: str, value: Any, holds: Any) -> str:
    """A fitted correlation, or the share that gave way to others, has more digits than a box has room for."""
    if key == "share" and not (value.written or value.has_doubt):
        return percent(value)
    if value in (None, ""):
        return ""
    return f"{value:.4g}" if key == "correlation" else written(value, holds)


def typed_fields(record: Record) -> list[str]:
    """The keys that a form has a control for: all but lists of blocks or parts."""
    return [key for key, each in specs(type(record)).items() if not isinstance(each.holds, ListOf)]


class Form(Generic[R]):
    def __init__(self, name: str, record: R, count_sliders: bool = False) -> None:
        self.name, self.record, self.count_sliders = name, record, count_sliders
        self.refused: dict[str, tuple[Any, str]] = {}  # What was typed, and why it is not taken
        self.currency, self.repeats = "", TYPICAL  # Those of the design

    def _unit(self, key: str) -> str:
        """Every field that is money has "cost" in its name."""
        is_factor = isinstance(specs(type(self.record))[key.partition(".")[0]].holds, Factor)
        return self.currency if "cost" in key and not is_factor else ""

    def follow(self, record: R) -> None:
        """Takes a newer record. What was typed wrongly stays, unless its field has changed some other way."""
        known, fields = specs(type(record)), {key: key.partition(".")[0] for key in self.refused}
        for key, field in fields.items():
            if field not in known or getattr(record, field) != getattr(self.record, field):
                del self.refused[key]
        self.record = record

    def set(self, key: str, value: Any) -> None:
        """Refused values are kept and tried again, since one field can be waiting for another."""
        self.refused.pop(key, None)
        if isinstance(value, str) and (unit := self._unit(key)):
            value = value.strip().removeprefix(unit).removesuffix(unit)
        is_percent = key == "share" or (key == "target" and not re.fullmatch(r"1(\.0*)?", str(value).strip()))
        if is_percent and re.fullmatch(r"\s*[1-9]\d*(\.\d+)?\s*", str(value)):
            value = f"{value}%"  # No target, and no path among others, has a chance of 1 or more.
        for each, (typed, _) in {key: (value, ""), **self.refused}.items():
            try:
                self.record = changed(self.record, each, typed)
                self.refused.pop(each, None)
            except FieldError as error:
                self.refuse(each, typed, error)

    def refuse(self, key: str, typed: Any, error: FieldError) -> None:
        other = specs(type(self.record)).get(error.field) if error.field != key.partition(".")[0] else None
        problem = f"“{other.label}” {error.problem}" if other else error.problem
        if problem[0] not in '“"':
            problem = f"This {problem.removeprefix(key.partition('.')[2]).strip()}"
        self.refused[key] = typed, problem

    @staticmethod
    def slid(key: str, position: float) -> float:
        return from_nines(position) if key in _IN_NINES else position

    def field(self, key: str) -> Field:
        table, _, entry = key.partition(".")
        holds, _, label, help = specs(type(self.record))[table]
        value = getattr(self.record, table)
        if isinstance(holds, NumbersByName):
            holds, value = holds.entries[entry], value.get(entry)
            label, help = entry_label(entry), _DEFAULTS_HELP.get(entry, "")
        if _is_tries(self.record, key):
            value, label, help = value + 1, "Tries, n", "They run side by side, and all are paid for."
        if unit := self._unit(key):
            label = f"{label} ({unit})"
        if key == "p" and getattr(holds, "ranged", False):
            help += " Type 95%, 47/50, or for a guess 90% to 98%."
        default = self.repeats.get(entry or key) if value is None else None
        text = _shown(key, value, holds)
        typed, problem = self.refused.get(key, (text, ""))
        control = {Text: "wide", Flag: "tick", Choice: "choice"}.get(type(holds), "box")
        if key in ("note", "description") or "\n" in text:  # A box of one line would join them.
            control = "lines"
        return Field(
            self.name,
            key,
            label,
            help,
            control,
            str(typed),
            problem,
            self._slider(entry if entry in TYPICAL else key, holds, value if default is None else default),
            getattr(holds, "options", ()),
            "" if default is None else f"default, {percent(default, 0)}",
            seen_for(key, self._checker()),
            value if isinstance(value, Estimate) and (value.counts or value.has_record) else None,
        )

    def _slider(self, key: str, holds: object, value: Any) -> Slider | None:
        if isinstance(holds, Probability) and key in _IN_NINES:
            return Slider(min(nines(value), _MOST_NINES), 0.02 * holds.exclusive, _MOST_NINES, 0.02)
        if isinstance(holds, Probability) and key in _LINEAR:
            return Slider(float(value or 0), 0, holds.most, 0.01)
        if isinstance(holds, Count) and self.count_sliders and (value or 0) <= _LONGEST_SLIDER:
            most = min(holds.most, _LONGEST_SLIDER)
            return Slider(most if value is None else value, holds.least, most, 1)
        return None

    def _checker(self) -> str | None:
        """Who does the checking, if the record says."""
        is_a_person = isinstance(self.record, Priced) and self.record.by_a_person
        return "human" if is_a_person else getattr(self.record, "by", None)

    def fields(self, keys: str = "") -> list[Field]:
        """With no keys, all of them."""
        return [self.field(key) for key in keys.split() or typed_fields(self.record)]
