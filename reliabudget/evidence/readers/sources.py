"""Whatever the user has, a path, uploaded bytes or a data frame, opened as one table."""

import os
from codecs import BOM_UTF8
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal

import narwhals as nw
import pandas as pd

from reliabudget.design.errors import InputError, quoted
from reliabudget.evidence.formats import documents, inspect_ai, junit, promptfoo
from reliabudget.evidence.formats.log import MOST_JSON_BYTES, Json, Log, Shape, json_values
from reliabudget.evidence.readers.tables import (
    MB,
    ZIP,
    as_text,
    check_size,
    column_key,
    read_table,
    refuse_old_workbook,
)
from reliabudget.progress import Progress, progress_of

MOST_FILE_BYTES = 1_000 * MB

Wanted = Literal["trials", "calls"]

FORMATS: dict[Wanted, str] = {
    "trials": "Runs are read from Inspect, promptfoo, τ-bench, τ²-bench, Harbor, Terminal-Bench, SWE-bench, "
    "DeepEval, lm-evaluation-harness, EvalPlus, JUnit XML, and tables (CSV, xlsx, JSON Lines, Parquet).",
    "calls": "Steps are read from OpenTelemetry (OTLP JSON or console), Jaeger, LangSmith, Langfuse, OpenAI "
    "Agents SDK, MLflow, Braintrust, Inspect, τ-bench, τ²-bench, and tables (CSV, xlsx, JSON Lines, Parquet).",
}

_START_BYTES = 1_000


@dataclass(frozen=True)
class Source:
    """A table. If it is pandas, it holds text, and its index counts the file's `unit`s."""

    name: str
    frame: Any
    unit: str = "record"
    notes: Sequence[str] = ()
    shape: Shape = "table"
    log: Log | None = None

    @property
    def headings(self) -> list[str]:
        if isinstance(self.frame, pd.DataFrame):
            return list(self.frame.columns)
        return list(self.frame.collect_schema().names())


def open_source(
    source: Any, filename: str | None, wanted: Wanted, known: Collection[str], progress: Progress | None
) -> Source:
    """Only the columns whose keys are `known` are sure to be read."""
    if isinstance(source, pd.DataFrame):
        named_index = [level for level in source.index.names if level and level not in source.columns]
        return Source(
            filename or "The table",
            as_table(source.reset_index(named_index or None, drop=not named_index), known),
        )
    if not isinstance(source, str | os.PathLike | bytes | bytearray | memoryview):
        try:
            return Source(filename or "The table", nw.from_native(source).lazy(), unit="")
        except (TypeError, AttributeError):
            raise InputError(f"Give a path, a file's bytes or a data frame, not {quoted(source)}.") from None
    is_path = isinstance(source, str | os.PathLike)
    name = Path(filename or (source if is_path else "The file")).name  # type: ignore[arg-type]
    data = _file_bytes(Path(source), name, wanted) if is_path else bytes(source)  # type: ignore[arg-type]
    with _naming_formats(wanted), progress_of(f"Reading {name}") as show:
        return _open_file(data, name, wanted, known, progress or show)


def _file_bytes(path: Path, name: str, wanted: Wanted) -> bytes:
    """A file that its start and size rule out is never read."""
    try:
        if (path := path.expanduser()).is_file():  # A pipe can be read only once.
            with path.open("rb") as file, _naming_formats(wanted):
                _container(file.read(_START_BYTES), path.stat().st_size, name)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


@contextmanager
def _naming_formats(wanted: Wanted) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{error} {FORMATS[wanted]}") from None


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


def _open_file(data: bytes, name: str, wanted: Wanted, known: Collection[str], progress: Progress) -> Source:
    container = _container(data, len(data), name)
    if container == "parquet":
        from reliabudget.evidence.formats import parquet  # Slow to import.

        return Source(name, as_table(parquet.read(data, name, known), known), "row")
    if container == "zip" and (document := inspect_ai.unpack(data, name, progress)):
        log = documents.read([document], name)
    elif container == "zip" and b"xl/" not in data:
        raise InputError(f"{name} is a zip archive of another kind. Unpack it.")
    elif container == "JSON":
        log = documents.read(json_values(data, name, progress), name)
    elif container == "XML":
        log = junit.read(data, name, progress)
    else:
        table = read_table(data, name, known, progress=progress)
        if not promptfoo.is_table(table.columns):
            return Source(name, table, "row")
        log = promptfoo.read_table(read_table(data, name, promptfoo.TABLE_KEYS, keep_unknown=True))
    return log_source(log, name, wanted, known)


def log_source(log: Log, name: str, wanted: Wanted, known: Collection[str]) -> Source:
    """A log's trials or calls as a table."""
    if wanted == "calls" and log.calls:
        return Source(name, pd.DataFrame(), log=log)
    if not (records := log.trials) or (wanted == "calls" and log.shape == "results"):
        raise InputError(f"{name} holds no {wanted}.")
    rows: Iterator[Json] = map(_flattened, records)
    if log.shape == "traces":  # Spans have fields by the thousand, few of them in common.
        is_known = cache(lambda field: column_key(field) in known)
        rows = ({field: value for field, value in row.items() if is_known(field)} for row in rows)
    frame = as_table(pd.DataFrame(rows, dtype=object), known)
    return Source(name, frame, notes=log.notes, shape=log.shape, log=log)


def _flattened(record: Json, prefix: str = "") -> Json:
    flat: Json = {}
    for key, value in record.items():
        # An error with fields of its own is still one error.
        nested = type(value) is dict and key not in ("error", "exception")
        flat |= _flattened(value, f"{prefix}{key}.") if nested else {f"{prefix}{key}": value}
    return flat


def as_table(frame: pd.DataFrame, known: Collection[str]) -> pd.DataFrame:
    """A frame in the shape that `read_table` gives."""
    frame = frame.set_axis(range(1, len(frame) + 1))
    columns = {i: as_text(c) if column_key(h) in known else c for i, (h, c) in enumerate(frame.items())}
    return pd.DataFrame(columns, frame.index).set_axis([str(heading) for heading in frame.columns], axis=1)
