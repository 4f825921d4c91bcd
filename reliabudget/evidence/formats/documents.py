"""JSON of any kind: the tool that wrote it is recognised, or else it is a table of the user's own."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from reliabudget.design.errors import InputError, quoted
from reliabudget.evidence.formats import benchmarks, inspect_ai, promptfoo, tau_bench, traces
from reliabudget.evidence.formats.log import Format, Json, Log

_FORMATS = (inspect_ai.FORMAT, promptfoo.FORMAT, *tau_bench.FORMATS, *benchmarks.FORMATS, *traces.FORMATS)
_RECORDS_TO_TELL_BY = 100  # An exporter may write logs and metrics before its first span.
_RESULT_FIELDS = {"status", "outcome"}


def read(values: list[Any], name: str) -> Log:
    records = [record for value in values for record in (value if isinstance(value, list) else [value])]
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict):
            raise InputError(f"{name}, record {number}: is {quoted(record)}, not a set of fields.")
    if not any(records):
        raise InputError(f"{name} is empty: its JSON holds no records.")
    if log := _recognised(records, _FORMATS, name):
        return log
    table = _unwrapped(records[0], name) if len(records) == 1 else Log(records, shape="records")
    # Spans are often saved inside one more object, whose own fields may be a table of runs.
    wrapped = [{"spans": list(record.values())} for record in records]
    if log := _recognised(wrapped, traces.FORMATS, name):
        return replace(table, calls=log.calls, title=log.title)
    return table


def _recognised(records: list[Json], formats: Iterable[Format], name: str) -> Log | None:
    for known in formats:
        if any(map(known.recognises, records[:_RECORDS_TO_TELL_BY])):
            try:
                return replace(known.read(records), title=known.title)
            except KeyError as error:
                raise InputError(f"{name} looks like {known.title}, but lacks the field {error}.") from error
            except InputError:
                raise
            except (TypeError, AttributeError, ValueError) as error:
                raise InputError(
                    f"{name} looks like {known.title}, but has a field of the wrong type."
                ) from error
    return None


def _unwrapped(document: Json, name: str) -> Log:
    """A table is often wrapped: {"results": [...]}."""
    if "numTotalTests" in document:
        raise InputError(f"{name} is a jest or Vitest report. Have it write JUnit XML instead.")
    tables = _tables_in(document)
    if len(tables) != 1:
        return Log([document], shape="records")
    [(field, rows)] = tables.items()
    for inner, parts in _tables_in(rows[0]).items():
        if rows[0].keys() & parts[0].keys() & _RESULT_FIELDS:
            raise InputError(
                f"{name} is JSON in none of the formats that are read, with results both in {quoted(field)} "
                f"and in each one's {quoted(inner)}. Save the list that you mean by itself."
            )
    notes = [f"The list {quoted(field)} was read as a table, and the rest of the file was not read."]
    return Log(rows, notes, shape="records")


def _tables_in(record: Json) -> dict[str, list[Json]]:
    lists = {field: value for field, value in record.items() if value and isinstance(value, list)}
    return {field: rows for field, rows in lists.items() if all(isinstance(row, dict) for row in rows)}
