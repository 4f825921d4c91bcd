"""Whatever the user has, a path, uploaded bytes or a data frame, opened as one table."""

import os
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, Literal

import narwhals as nw
import pandas as pd

from reliabudget.design.errors import InputError, quoted
from reliabudget.evidence.formats import documents, inspect_ai, junit, promptfoo
from reliabudget.evidence.formats.containers import (
    MB,
    MOST_JSON_BYTES,
    ZIP,
    check_size,
    json_values,
    read_parquet,
)
from reliabudget.evidence.formats.log import Calls, Json, Log, Shape
from reliabudget.evidence.formats.spreadsheets import read_spreadsheet, refuse_old_workbook
from reliabudget.evidence.text import Known, as_text, column_key, with_text
from reliabudget.progress import Progress, progress_of

MOST_FILE_BYTES = 1_000 * MB
SAMPLE_ROWS = 10_000  # Of a longer frame in another engine, so many are looked at to choose its columns.

_START_BYTES = 1_000
_SPELLINGS_TO_TELL_BY = 200


@dataclass(frozen=True)
class Table:
    """Rows under the source's own headings. The index of `frame` counts its `unit`s.

    engine: a long frame that stays in its own engine. `frame` is then only its first rows.
    calls: reads the calls in a tool's log, as `Log.calls` does.
    """

    name: str
    frame: pd.DataFrame
    unit: str = "record"
    format: str = "a table"
    shape: Shape = "table"
    notes: Sequence[str] = ()
    engine: Any = None
    calls: Callable[[Mapping[str, str]], Calls] | None = None

    @property
    def headings(self) -> list[str]:
        return list(dict.fromkeys(self.frame.columns))

    def text(self, heading: str) -> "pd.Series[Any]":
        """A column as categorical text, with blanks missing."""
        first, *others = (
            column if column.dtype == "category" else as_text(column)
            for name, column in self.frame.items()
            if name == heading
        )
        if not all(first.astype(object).equals(other.astype(object)) for other in others):
            raise InputError(f"{self.name} has two different columns named {quoted(heading)}. Keep one.")
        return first

    def spellings(self, heading: str) -> list[str]:
        """The first few different things in a column."""
        column = self.frame.loc[:, [heading]].iloc[:, 0]
        if column.dtype == object:  # It may hold lists, which cannot be compared.
            column = column.map(str, na_action="ignore")
        return list(as_text(column.drop_duplicates().head(_SPELLINGS_TO_TELL_BY)).cat.categories)

    def whole(self) -> "Table":
        """With every row in `frame`."""
        if self.engine is None:
            return self
        return replace(self, frame=_numbered(collected(self.engine), ()), engine=None)


def collected(frame: Any) -> pd.DataFrame:
    """A lazy frame of any engine in pandas, by a way that needs no pyarrow."""
    if frame.implementation.is_polars():
        return pd.DataFrame(frame.collect().to_dict(as_series=False), dtype=object)
    table: pd.DataFrame = frame.collect(backend="pandas").to_native()
    return table.reset_index(drop=True)


def open_source(source: Any, filename: str | None, known: Known, progress: Progress | None = None) -> Table:
    """The table that a path, some bytes or a data frame holds. Its header is the row with most `known` headings."""
    if isinstance(source, Table):
        return source
    if isinstance(source, str | os.PathLike):
        name = Path(filename or source).name
        data = _file_bytes(Path(source), name)
    elif isinstance(source, bytes | bytearray | memoryview):
        name, data = Path(filename or "The file").name, bytes(source)
    else:
        return _open_frame(source, filename or "The table", known)
    with progress_of(f"Reading {name}") as show:
        found = _open_file(data, name, known, progress or show)
    return found if isinstance(found, Table) else _table_of(found, name, known)


def _open_frame(frame: Any, name: str, known: Known) -> Table:
    if isinstance(frame, pd.DataFrame):
        named_index = [level for level in frame.index.names if level and level not in frame.columns]
        return Table(name, _numbered(frame.reset_index(named_index) if named_index else frame, known))
    try:
        engine = nw.from_native(frame).lazy()
    except (TypeError, AttributeError):
        raise InputError(f"Give a path, a file's bytes or a data frame, not {quoted(frame)}.") from None
    start = _numbered(collected(engine.head(SAMPLE_ROWS)), known)
    return Table(name, start, engine=engine if len(start) == SAMPLE_ROWS else None)


def _file_bytes(path: Path, name: str) -> bytes:
    """A file that its start and size rule out is never read."""
    try:
        if (path := path.expanduser()).is_file():  # A pipe can be read only once.
            with path.open("rb") as file:
                _container(file.read(_START_BYTES), path.stat().st_size, name)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def _container(start: bytes, size: int, name: str) -> Literal["parquet", "zip", "JSON", "XML", "table"]:
    """What a file is written in, if that is read at this size."""
    refuse_old_workbook(start, name)
    suffix = Path(name).suffix.lower()
    text = start[:_START_BYTES].removeprefix(BOM_UTF8).lstrip()
    first = b"" if suffix in (".csv", ".tsv") else text[:1]
    if not text and size <= _START_BYTES:
        raise InputError(f"{name} is empty.")
    check_size(name, size, MOST_FILE_BYTES, "a file")
    if start.startswith((b"PAR1", ZIP)):
        return "zip" if start.startswith(ZIP) else "parquet"
    if first in (b"{", b"[") or suffix in (".json", ".jsonl", ".ndjson"):
        check_size(name, size, MOST_JSON_BYTES, "JSON")
        return "JSON"
    if first == b"<" or suffix == ".xml":
        check_size(name, size, junit.MOST_XML_BYTES, "XML")
        return "XML"
    if suffix in (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ""):
        return "table"
    raise InputError(f"{name} is damaged, or in a format that is not known.")


def _open_file(data: bytes, name: str, known: Known, progress: Progress) -> Table | Log:
    container = _container(data, len(data), name)
    if container == "parquet":
        return Table(name, _numbered(read_parquet(data, name), known), "row", "a Parquet file")
    if container == "JSON":
        return documents.read(json_values(data, name, progress), name)
    if container == "XML":
        return junit.read(data, name, progress)
    if container == "zip" and (document := inspect_ai.unpack(data, name, progress)):
        return documents.read([document], name)
    if container == "zip" and b"xl/" not in data:
        raise InputError(f"{name} is a zip archive of another kind. Unpack it.")
    frame = read_spreadsheet(data, name, known, progress=progress)
    if promptfoo.is_table(frame.columns):
        return promptfoo.read_table(with_text(frame))
    return Table(name, frame, "row", "a workbook" if container == "zip" else "a CSV file")


def _table_of(log: Log, name: str, known: Known) -> Table:
    if not log.trials:
        raise InputError(f"{name} holds no trials.")
    rows: Iterator[Json] = map(_flattened, log.trials)
    if log.shape == "traces":  # Spans have fields by the thousand, few of them in common.
        is_known = cache(lambda field: column_key(field) in known)
        rows = ({field: value for field, value in row.items() if is_known(field)} for row in rows)
    frame = _numbered(pd.DataFrame(rows, dtype=object), known)
    return Table(name, frame, "record", log.title, log.shape, log.notes, calls=log.calls)


def _flattened(record: Json, prefix: str = "") -> Json:
    flat: Json = {}
    for key, value in record.items():
        # An error with fields of its own is still one error.
        nested = type(value) is dict and key not in ("error", "exception")
        flat |= _flattened(value, f"{prefix}{key}.") if nested else {f"{prefix}{key}": value}
    return flat


def _numbered(frame: pd.DataFrame, known: Known) -> pd.DataFrame:
    return with_text(frame.set_axis(range(1, len(frame) + 1)), known)
