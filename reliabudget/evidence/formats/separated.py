"""CSV and TSV. The first rows show the separator and the header, and pandas parses the rest."""

import csv
import io
import re
from itertools import islice

import pandas as pd

from reliabudget.design.errors import InputError
from reliabudget.evidence.readers.tables import (
    MOST_ROWS_ABOVE_HEADER,
    Known,
    check_width,
    column_key,
    header_among,
    is_measure,
)
from reliabudget.progress import Progress

_TOO_WIDE = "has more cells than the header. Quote text that has a separator in it."


class _Watched(io.BytesIO):
    def __init__(self, data: bytes, progress: Progress) -> None:
        super().__init__(data)
        self.size, self.progress = len(data), progress

    def read1(self, size: int | None = -1) -> bytes:
        chunk = super().read1(size)
        self.progress(self.tell() / self.size)
        return chunk


def read(data: bytes, name: str, known: Known, progress: Progress) -> tuple[list[str], pd.DataFrame]:
    """The header, and the rows below it by their numbers."""
    start = data[: csv.field_size_limit() - 1].decode("utf-8-sig", errors="replace")
    splits = {mark: _first_rows(start, mark) for mark in ",;\t|"}
    headers = {mark: header_among(rows, known) for mark, rows in splits.items()}
    separator = max(headers, key=lambda mark: headers[mark][:2])
    if not headers[separator].width:
        raise InputError(f"{name} is empty.")
    above = headers[separator].rows_above
    header, *first_rows = splits[separator][above:]
    check_width(name, len(header))
    _check_ending(data, name, separator.encode(), len(header))
    # Numbers parse several times faster than text, and a column of times or costs is only ever shown.
    types = {
        i: "category" if column_key(heading) in known else "object"
        for i, heading in enumerate(header)
        if column_key(heading) in known or not is_measure(heading)
    }
    try:
        cells = pd.read_csv(
            io.TextIOWrapper(_Watched(data, progress), "utf-8-sig", newline=""),
            sep=separator,
            skiprows=above + 1,
            names=range(max(map(len, [header, *first_rows])) + 1),  # A row may end in a separator.
            dtype=types,
            na_filter=False,
            skipinitialspace=True,
            skip_blank_lines=False,
            low_memory=False,
        )
    except UnicodeDecodeError:
        raise InputError(f'{name} is not UTF-8 text. In a spreadsheet, save it as "CSV UTF-8".') from None
    except pd.errors.ParserError as error:
        raise InputError(f"{name}{_in_words(str(error))}") from None
    cells.index += above + 2
    too_wide = cells.iloc[:, len(header) :].ne("").any(axis=1)
    if too_wide.any():
        raise InputError(f"{name}, row {too_wide.idxmax()}: {_TOO_WIDE}")
    return header, cells.iloc[:, : len(header)]


def _first_rows(text: str, separator: str) -> list[list[str]]:
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    return list(islice(rows, MOST_ROWS_ABOVE_HEADER + 1))


def _in_words(complaint: str) -> str:
    if found := re.search(r"fields in line (\d+)", complaint):
        return f", row {found[1]}: {_TOO_WIDE}"
    if found := re.search(r"inside string starting at row (\d+)", complaint):
        return f", row {int(found[1]) + 1}: is cut short, or has a quote that is never closed."
    return f" cannot be read as CSV: {complaint}"


def _check_ending(data: bytes, name: str, separator: bytes, width: int) -> None:
    *_, before, last = [b"", *re.split(rb"\r\n?|\n", data[-10_000:])]
    unfinished = last.strip(b"` \0") and b'"' not in last and last.count(separator) < width - 1
    if unfinished and before.count(separator) >= width - 1:
        raise InputError(
            f"{name} seems cut short: it stops in the middle of its last row. "
            "Copy it again, or end that row with a line break."
        )
