"""CSV and TSV, with any separator and with rows of uneven length."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow
import pyarrow.csv
from pyarrow.compute import replace_substring_regex

from reliabudget.design.errors import InputError
from reliabudget.evidence.readers.tables import (
    MB,
    MOST_ROWS_ABOVE_HEADER,
    check_width,
    column_key,
    header_among,
)
from reliabudget.progress import Progress

_BLOCK_BYTES = 8 * MB


def read(
    data: bytes, name: str, known: Collection[str], keep_unknown: bool, progress: Progress
) -> tuple[list[str], pd.DataFrame]:
    try:
        start = data.decode("utf-8-sig")[: csv.field_size_limit() - 1]
    except UnicodeDecodeError:
        raise InputError(f'{name} is not UTF-8 text. In a spreadsheet, save it as "CSV UTF-8".') from None
    splits = {mark: list(islice(_split(start, mark), MOST_ROWS_ABOVE_HEADER + 1)) for mark in ",;\t|"}
    headers = {mark: header_among(rows, known) for mark, rows in splits.items()}
    separator = max(headers, key=lambda mark: headers[mark][:2])
    if not headers[separator].width:
        raise InputError(f"{name} is empty.")
    above = headers[separator].rows_above
    header = splits[separator][above]
    check_width(name, len(header))
    _check_ending(data, name, separator.encode(), len(header))
    wanted = [i for i, heading in enumerate(header) if keep_unknown or column_key(heading) in known]
    try:
        cells = _cells(data, name, separator, len(header), wanted or [0], above, progress)
    except (pyarrow.ArrowInvalid, csv.Error) as error:
        raise InputError(f"{name} has a cell that is too long, or a quote that is never closed.") from error
    return header, cells.iloc[above:]


def _split(text: str, separator: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)


def _cells(
    data: bytes, name: str, separator: str, width: int, wanted: list[int], above: int, progress: Progress
) -> pd.DataFrame:
    """Arrow reads the rows that are as wide as the header, fast. It hands back the others to be fitted in."""
    uneven: dict[int, str] = {}

    def set_aside(row: Any) -> str:
        uneven[row.number] = row.text
        return "skip"

    # An unclosed quote swallows the rest of the file in silence, and this last row with it.
    last_row, names = separator * width, [str(i) for i in wanted]
    reader = pyarrow.csv.open_csv(
        pyarrow.py_buffer(data + (last_row if data.endswith(b"\n") else f"\n{last_row}").encode()),
        pyarrow.csv.ReadOptions(
            use_threads=False, block_size=_BLOCK_BYTES, column_names=[str(i) for i in range(width)]
        ),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, "string"), include_columns=names),
    )
    batches = []
    for batch in reader:
        batches.append(batch)
        progress(min(1, len(batches) * _BLOCK_BYTES / len(data)))
    table = pyarrow.Table.from_batches(batches, reader.schema)
    end = len(table) + len(uneven)
    if uneven.pop(end, None) != last_row:
        raise InputError(f"{name}, row {end}: is cut short, or has a quote that is never closed.")
    if uneven:
        rows = {
            number: [*next(_split(text, separator), []), *[""] * width] for number, text in uneven.items()
        }
        for number, row in rows.items():
            if number > above and "".join(row[width:]).strip():
                raise InputError(
                    f"{name}, row {number}: has more cells than the header. Quote text with a separator."
                )
        fitted = pyarrow.table([[row[i] for row in rows.values()] for i in wanted], schema=table.schema)
        numbers = np.append(np.setdiff1d(np.arange(1, end), list(rows), assume_unique=True), list(rows))
        table = pyarrow.concat_tables([table, fitted]).take(np.argsort(numbers, kind="stable"))
    if b'"' in data and f'{separator} "'.encode() in data:
        # Arrow keeps the quotes of a cell that starts with a space.
        table = pyarrow.table(
            [replace_substring_regex(c, r'^ +"(.*)" *$', r"\1") for c in table.columns], names
        )
    cells: pd.DataFrame = table.to_pandas(types_mapper=pd.ArrowDtype)
    return cells.set_axis(wanted, axis=1).set_axis(range(1, end))


def _check_ending(data: bytes, name: str, separator: bytes, width: int) -> None:
    *_, before, last = [b"", *re.split(rb"\r\n?|\n", data[-10_000:])]
    unfinished = last.strip(b"` ") and b'"' not in last and last.count(separator) < width - 1
    if unfinished and before.count(separator) >= width - 1:
        raise InputError(
            f"{name} seems cut short: it stops in the middle of its last row. "
            "Copy it again, or end that row with a line break."
        )
