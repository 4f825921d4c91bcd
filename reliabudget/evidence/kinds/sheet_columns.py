"""The columns of a sheet of steps: the field that each one holds, and its cells in that field's own unit."""

import re
import unicodedata
from collections.abc import Callable
from decimal import Decimal
from difflib import get_close_matches
from typing import NamedTuple

import pandas as pd

from reliabudget.design.blocks import KINDS, ListOf
from reliabudget.design.errors import InputError, quoted
from reliabudget.design.record import Record, specs
from reliabudget.design.values import Amount, Choice, Flag, Text
from reliabudget.evidence.scores import ungrouped
from reliabudget.evidence.text import column_key
from reliabudget.words import listed

ROW_TYPES: dict[str, type[Record]] = {**KINDS} | {
    each.holds.part.kind: each.holds.part
    for block in KINDS.values()
    for each in specs(block).values()
    if isinstance(each.holds, ListOf) and each.holds.part
}
_SPECS = {
    field: each
    for record in reversed(ROW_TYPES.values())
    for field, each in specs(record).items()
    if not isinstance(each.holds, ListOf)
}
_FIELDS = {column_key(field): field for field in (*_SPECS, "kind", "inside")}
_TEXTS = {"inside", *(field for field, each in _SPECS.items() if isinstance(each.holds, Text))}
_NUMBERS = {field for field, each in _SPECS.items() if not isinstance(each.holds, Text | Choice | Flag)}
_ALIASES = {"step": "name", "stepname": "name", "type": "kind", "parent": "inside", "notes": "note"}
_ALIASES |= dict.fromkeys(["probability", "reliability", "successrate"], "p")
KNOWN_HEADINGS = {*_FIELDS, *_ALIASES}

# Words that suggest a field, but not surely enough to stand for it.
_HINTS = {field: field for field in sorted(_NUMBERS)} | {
    word: field
    for field, words in {
        "p": "pass success accuracy chance prob probability reliability correct fail failure error",
        "repeat": "times count copies calls repeats repetitions",
        "retries": "retry tries attempts",
        "catch": "recall detection catches caught",
        "cost": "costs price spend usd eur",
        "seconds": "time latency duration secs ms minutes",
    }.items()
    for word in words.split()
}

_CURRENCY = r"[$€£¥]|usd|eur|gbp|chf|jpy|cad|aud|inr"
_SIGNS = {"USD": "$", "CAD": "$", "AUD": "$", "EUR": "€", "GBP": "£", "JPY": "¥"}
# By the last word of a field's name: how each unit is written, and what one of it is worth.
_UNITS = {
    "cost": {rf"{_CURRENCY}|dollars?|euros?": "1", "cents?|¢": "0.01"},
    "seconds": {
        "s|secs?|seconds?": "1",
        "ms|milliseconds?": "0.001",
        "mins?|minutes?": "60",
        "h|hrs?|hours?": "3600",
    },
}
_PERCENT = r"%|percent|pct|0 ?[-–] ?100 ?%?"
_NO_UNIT = (
    r"(per|/) ?(call|turn|check|step)|\b(in|each|optional|est(imated?)?|avg|average|mean)\b\.?|^0 ?[-–] ?1$"
)
_MAYBE_THOUSANDS = r"[1-9]\d{0,2}\.\d{3}"


class Column(NamedTuple):
    heading: str
    field: str | None
    filled: list[str]

    @property
    def unit(self) -> str:
        found = re.search(r"\(([^()]*)\)\s*$|([%$€£¥¢])", _normal(self.heading))
        return re.sub(_NO_UNIT, "", found[1] or found[2] or "").strip(" ,") if found else ""

    def read(self, cell: str, points_are_decimal: bool) -> str:
        """A cell as a workflow file would have it, where a spreadsheet shows "$1,200.50" or "20 ms"."""
        if self.field is None or self.field in _TEXTS:
            return cell
        text = _normal(cell).rstrip(".")
        if self.field not in _NUMBERS:
            return text
        if units := _UNITS.get(self.field.rpartition("_")[2]):
            return self._amount(text, units, points_are_decimal)
        if self.unit and not re.fullmatch(_PERCENT, self.unit):
            raise self._unknown_unit()
        if not self.unit or re.search("[%/]", text):
            return text
        # A spreadsheet may export 50% as 0.5, so a small number under such a heading may be either.
        numbers = [float(each.replace(",", ".")) for each in re.findall(r"\d*[.,]?\d+", text)]
        if numbers and 0 < max(numbers) <= 1:
            raise InputError(
                f"{quoted(cell)} under {quoted(self.heading)} may mean {max(numbers):g}% or {100 * max(numbers):g}%. "
                "Take the % out of the heading, and write it in each cell."
            )
        return f"{text}%" if numbers else text

    def _amount(self, text: str, units: dict[str, str], points_are_decimal: bool) -> str:
        written = re.fullmatch(r"([^\d.,+-]*)([\d.,\s]*\d(?:e[+-]?\d{1,3})?)(\D*)", text)
        if not written:
            return text
        own_unit, number = (written[1] + written[3]).strip(), written[2].strip()
        unit = own_unit or self.unit
        worth = (
            next((worth for spelt, worth in units.items() if re.fullmatch(spelt, unit)), None)
            if unit
            else "1"
        )
        if worth is None:
            if own_unit:
                return text
            raise self._unknown_unit()
        if re.fullmatch(_MAYBE_THOUSANDS, number) and not points_are_decimal:
            decimal = number.rstrip("0").rstrip(".") if number.endswith("0") else f"{number}0"
            raise InputError(
                f"{quoted(text)} is ambiguous in a sheet that may use decimal commas. "
                f"Write {number.replace('.', '')} or {decimal.replace('.', ',')}."
            )
        value = float(number) if re.fullmatch(_MAYBE_THOUSANDS, number) else Amount().read(ungrouped(number))
        return f"{(Decimal(repr(value)) * Decimal(worth)).normalize():f}"

    def _unknown_unit(self) -> InputError:
        return InputError(
            f"the heading {quoted(self.heading)} says {quoted(self.unit)}, which may change what the numbers mean. "
            f'If they are what "{self.field}" holds, take it out. {_SPECS[str(self.field)].help}'
        )


def _normal(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()


def columns_of(table: pd.DataFrame, name: str, tell: Callable[[str], None]) -> list[Column]:
    """A column that is no field is refused if it looks meant for one, and otherwise named to `tell`."""
    keys = [column_key(heading) for heading in table.columns]
    # An alias stands in only for a column that is not there: "Step" beside "Name" is a step's number.
    known = _FIELDS | {alias: field for alias, field in _ALIASES.items() if field not in keys}
    fields = [known.get(key) for key in keys]
    columns = [
        Column(str(heading), field, list(cells.dropna()))
        for (heading, cells), field in zip(table.items(), fields, strict=True)
    ]
    unused = []
    for column, key in zip(columns, keys, strict=True):
        place = f"{name}, column {quoted(column.heading)}"
        if column.field and fields.count(column.field) > 1:
            raise InputError(f"{place}: {column.field} is given twice. Keep one.")
        if column.field or (key.startswith("note") and key != "note"):
            continue
        nearest, is_likely = _nearest_field(column, key, fields)
        if is_likely:
            raise InputError(
                f'{place}: is not a field, so it would change no figure. Did you mean "{nearest}"? '
                + (f"{_SPECS[nearest].help} " if nearest in _SPECS else "")
                + 'To keep it as a note, start its heading with "Note:".'
            )
        if column.filled:
            unused.append(
                quoted(column.heading) + (f' (the nearest field is "{nearest}")' if nearest else "")
            )
    for needed in ("name", "kind"):
        if needed not in fields:
            raise InputError(
                f'{name} has no "{needed}" column. A sheet of steps has name, kind, p and so on.'
            )
    if unused:
        tell(f"{name}: kept in the blocks' notes, and used in no figure: {listed(unused)}.")
    return columns


def _nearest_field(column: Column, key: str, present: list[str | None]) -> tuple[str, bool]:
    """The field that a column is most like, if any, and whether it was likely meant for it."""
    if key in _ALIASES:
        return _ALIASES[key], False
    if misspelt := get_close_matches(key, _FIELDS, n=1, cutoff=0.8):
        return _FIELDS[misspelt[0]], True
    words = "_".join(["", *re.findall(r"[a-z]+", _normal(column.heading)), ""])
    hinted = [
        _HINTS[hint] for hint in sorted(_HINTS, key=lambda hint: hint not in _NUMBERS) if f"_{hint}_" in words
    ]
    if column.filled and all(re.fullmatch(r"[\d.,]+ ?%|\d+/\d+|0[.,]\d+", cell) for cell in column.filled):
        hinted.append("p")
    if hinted:
        has_numbers = any(re.match(r"\W*\d", cell) for cell in column.filled)
        return hinted[0], has_numbers and hinted[0] not in present
    alike = get_close_matches(key, _FIELDS, n=1, cutoff=0.65)
    return _FIELDS[alike[0]] if alike else "", False


def currency_of(columns: list[Column], name: str) -> str:
    """The one currency that the costs name, if any."""
    texts = [
        text for each in columns if str(each.field).endswith("cost") for text in (each.unit, *each.filled)
    ]
    found = {each.upper() for each in re.findall(_CURRENCY, _normal(" ".join(texts)))}
    found -= {_SIGNS.get(code) for code in found}
    if len(found) > 1:
        raise InputError(f"{name} has costs in {listed(sorted(found))}. Give them all in one currency.")
    return min(found, default="")


def points_are_decimal(columns: list[Column], has_semicolons: bool) -> bool:
    """Whether 1.200 is surely not 1200. Spreadsheets write semicolons where the decimal mark is a comma."""
    numbers = " ".join(cell for each in columns if each.field in _NUMBERS for cell in each.filled)
    marks = set(re.findall(r"(?<!\d)0([.,])\d|\d([.,])(?:\d{1,2}|\d{4,})(?![\d.,])", numbers))
    decimal_marks = {"".join(each) for each in marks}
    return decimal_marks == {"."} if decimal_marks else not has_semicolons
