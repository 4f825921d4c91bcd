"""A workflow from a spreadsheet with a row a block."""

import re
from collections.abc import Callable
from pathlib import PurePath
from typing import Any

import pandas as pd

from reliabudget.design.blocks import (
    KINDS,
    MOST_BLOCKS,
    MOST_NESTING,
    TOO_DEEP,
    TOO_MANY_BLOCKS,
    ListOf,
    Workflow,
)
from reliabudget.design.errors import FieldError, InputError, nearest, quoted
from reliabudget.design.record import REQUIRED, Record, specs
from reliabudget.design.values import Choice
from reliabudget.evidence.formats.spreadsheets import read_spreadsheet
from reliabudget.evidence.kinds.sheet_columns import (
    KNOWN_HEADINGS,
    ROW_TYPES,
    columns_of,
    currency_of,
    points_are_decimal,
)
from reliabudget.evidence.text import column_key, with_text

_LISTS = [
    (kind, field, each.holds, each.default is REQUIRED)
    for kind, record in ROW_TYPES.items()
    for field, each in specs(record).items()
    if isinstance(each.holds, ListOf)
]
# The rows inside a row go to its one required list. Any other list, such as a fallback, is a kind of row.
_MAIN_LISTS = {kind: (field, holds) for kind, field, holds, is_main in _LISTS if is_main}
_SIDE_LISTS = [(field, kind) for kind, field, _, is_main in _LISTS if not is_main]
_HOMES = [*_SIDE_LISTS, *((holds.item, kind) for kind, (_, holds) in _MAIN_LISTS.items() if holds.part)]
_KIND = Choice(tuple(dict.fromkeys([*ROW_TYPES, *dict(_SIDE_LISTS)])))
_BY_TITLE = {column_key(block.title): kind for kind, block in KINDS.items()}


class _Row:
    """One row's cells by field, and the rows that are inside it."""

    def __init__(self, place: str, kind: str, cells: dict[str, str], depth: int) -> None:
        self.place, self.kind, self.cells, self.depth = place, kind, cells, depth
        self.inside: list[_Row] = []

    def contents(self) -> list[Any]:
        return [row.build() for row in self.inside if row.kind in ROW_TYPES]

    def build(self) -> Record:
        fields: dict[str, Any] = dict(self.cells)
        if self.kind in _MAIN_LISTS:
            fields[_MAIN_LISTS[self.kind][0]] = self.contents()
        for row in self.inside:
            if row.kind not in ROW_TYPES:
                fields.setdefault(row.kind, []).extend(row.contents())
        try:
            return ROW_TYPES[self.kind](**fields)
        except FieldError as error:
            problem = error.problem
            if re.match(r"\d{4}-\d\d-\d\d", self.cells.get(error.field, "")):
                problem += " The spreadsheet took it for a date: format the column as text."
            raise InputError(f"{self.place}, column {error.field}: {problem}") from None


def workflow_from_sheet(data: bytes, filename: str, tell: Callable[[str], None]) -> Workflow:
    """A workflow from a .csv, .tsv or .xlsx with a row a block and a column a field: name, kind, p and so on.

    `inside` names the earlier row that a block belongs to. Columns that are no field are kept in each block's
    note, and named to `tell`.
    """
    name = PurePath(filename).name
    table = with_text(read_spreadsheet(data, name, KNOWN_HEADINGS, keep_percent=True))
    if len(table) > MOST_BLOCKS:
        raise InputError(f"{name}: its rows {TOO_MANY_BLOCKS}")
    columns = columns_of(table, name, tell)
    has_semicolons = not name.lower().endswith(".xlsx") and data.count(b";") > len(table)
    decimal_points = points_are_decimal(columns, has_semicolons)
    top = _Row(name, Workflow.kind, {}, 0)
    containers: dict[str, _Row] = {}
    for number, *values in table.itertuples():
        place, cells, others = f"{name}, row {number}", {}, []
        for column, value in zip(columns, values, strict=True):
            if pd.isna(value):
                continue
            if column.field is None:
                others.append(f"{column.heading}: {value}".removeprefix(": "))
                continue
            try:
                cells[column.field] = column.read(value, decimal_points)
            except InputError as error:
                raise InputError(f"{place}, column {column.field}: {error}") from None
        row = _attach(cells, place, top, containers)
        if others and row.kind in KINDS:
            cells["note"] = "\n".join(filter(None, [cells.get("note"), *others]))
    if not top.inside:
        raise InputError(f"{name} has a header but no steps.")
    return Workflow(PurePath(filename).stem, steps=top.contents(), currency=currency_of(columns, name))


def _kind(text: str) -> str:
    """By its name in a file, or in the Designer."""
    if re.fullmatch(r"bestof(n|\d+)", column_key(text)):
        raise InputError("write best of n as a gate with n − 1 retries, and at_once and keep_last as yes.")
    return _BY_TITLE.get(column_key(text)) or _KIND.read(text)


def _attach(cells: dict[str, str], place: str, top: _Row, containers: dict[str, _Row]) -> _Row:
    """Make a row, and put it in the latest container of the name that it gives."""
    try:
        kind = _kind(cells.pop("kind", ""))
    except InputError as error:
        raise InputError(f"{place}, column kind: {error}") from None
    inside = cells.pop("inside", "")
    parent = containers.get(inside.casefold()) if inside else top
    if parent is None:
        names = [row.cells["name"] for row in containers.values()]
        hint = nearest(inside, names) if names else "Put the gate on a row above its steps."
        raise InputError(f"{place}, column inside: no row above that holds steps is {quoted(inside)}. {hint}")
    homes = [home for each, home in _HOMES if each == kind]
    if homes and parent.kind not in homes:
        raise InputError(f"{place}, column inside: a {kind} must be inside a {' or a '.join(homes)}.")
    held, holds = _MAIN_LISTS.get(parent.kind, ("steps", ListOf()))
    if holds.part and not homes:
        raise InputError(f"{place}, column inside: a {parent.kind} holds only {held}. Name one of those.")
    if kind not in ROW_TYPES and (extra := set(cells) - {"name"}):
        raise InputError(
            f"{place}, column {min(extra)}: a {kind} only holds steps. Give this to one of them."
        )
    row = _Row(place, kind, cells, parent.depth + (kind in KINDS))
    if row.depth > MOST_NESTING + 1:
        raise InputError(f"{place}: the steps {TOO_DEEP}")
    parent.inside.append(row)
    if (kind in _MAIN_LISTS or kind not in ROW_TYPES) and "name" in cells:
        containers[cells["name"].casefold()] = row
    return row
