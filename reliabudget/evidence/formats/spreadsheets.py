"""Tables as people save them: CSV, TSV and xlsx, with any separator, titles above and gaps between."""

import csv
import io
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from reliabudget.design.errors import InputError, quoted
from reliabudget.evidence.formats.containers import MB, ZIP, open_archive
from reliabudget.evidence.text import Known, column_key, is_measure, with_text
from reliabudget.progress import Progress

MOST_WORKBOOK_BYTES = 300 * MB
MOST_ROWS_ABOVE_HEADER = 50
MOST_COLUMNS = 2_000

_NO_DATA = ("```", "# ")
_TOO_WIDE = "has more cells than the header. Quote text that has a separator in it."
_UNCALCULATED = re.compile(rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f[^>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


def read_spreadsheet(
    data: bytes, name: str, known: Known, *, keep_percent: bool = False, progress: Progress = lambda _: None
) -> pd.DataFrame:
    """The table in a file, under its own headings and indexed by row number.

    The header is found by the `known` headings, and their columns are cleaned `as_text`.
    With `keep_percent`, a workbook's cell that shows 95% is read so, and not as 0.95.
    """
    refuse_old_workbook(data, name)
    if data.startswith(ZIP) or name.lower().endswith(".xlsx"):
        header, cells = _workbook(data, name, known, keep_percent, progress)
    else:
        header, cells = _separated(data, name, known, progress)
    return _data_rows(with_text(cells.set_axis([heading.strip() for heading in header], axis=1), known))


def refuse_old_workbook(start: bytes, name: str) -> None:
    if start.startswith(b"\xd0\xcf\x11\xe0") or name.lower().endswith(".xls"):
        raise InputError(
            f"{name} is in Excel's old .xls format, or has a password. Save it as a plain .xlsx or CSV file."
        )


class _Header(NamedTuple):
    known_names: int = 0
    width: int = 0
    rows_above: int = 0


def _header_among(rows: Iterable[Sequence[str]], known: Known) -> _Header:
    """Titles are narrower than a header, and data is no wider, even where it holds words like "pass"."""
    best = _Header()
    for above, row in enumerate(islice(rows, MOST_ROWS_ABOVE_HEADER + 1)):
        this = _Header(len({column_key(cell) for cell in row} & {*known}), sum(map(bool, row)), above)
        better, wider = this.known_names > best.known_names, this.width > best.width
        if (wider and (better or best.width < 2)) or best.known_names < 2 <= this.known_names:
            best = this
    return best


def _check_width(name: str, columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise InputError(f"{name} is over the limit of {MOST_COLUMNS:,} columns. Remove some.")


def _data_rows(table: pd.DataFrame) -> pd.DataFrame:
    """The rows less gaps, comments, code fences, footnotes, and the headers of joined files."""
    known = [(heading, column) for heading, column in table.items() if column.dtype == "category"]
    if not known or table.empty:
        return table
    filled: Any = np.sum([column.notna() for _, column in known], axis=0, dtype=np.int16)
    skip = np.all([column == heading for heading, column in known], axis=0)
    if (is_sparse := filled <= 1).any():
        sparse = with_text(table.loc[is_sparse])
        cells = sparse.notna().sum(axis=1)
        is_remark = np.any([each.str.startswith(_NO_DATA, na=False) for _, each in sparse.items()], axis=0)
        is_footnote = sparse.index > table.index[filled > 0].max()
        skip[is_sparse] |= (cells == 0) | ((cells == 1) & (is_remark | is_footnote))
    return table[~skip] if skip.any() else table


class _Watched(io.BytesIO):
    def __init__(self, data: bytes, progress: Progress) -> None:
        super().__init__(data)
        self.size, self.progress = len(data), progress

    def read1(self, size: int | None = -1) -> bytes:
        chunk = super().read1(size)
        self.progress(self.tell() / self.size)
        return chunk


def _separated(data: bytes, name: str, known: Known, progress: Progress) -> tuple[list[str], pd.DataFrame]:
    """The header and the rows below it. The first rows show the separator, and pandas parses the rest."""
    start = data[: csv.field_size_limit() - 1].decode("utf-8-sig", errors="replace")
    splits = {mark: _first_rows(start, mark) for mark in ",;\t|"}
    headers = {mark: _header_among(rows, known) for mark, rows in splits.items()}
    separator = max(headers, key=lambda mark: headers[mark][:2])
    if not headers[separator].width:
        raise InputError(f"{name} is empty.")
    above = headers[separator].rows_above
    header, *first_rows = splits[separator][above:]
    _check_width(name, len(header))
    columns = range(max(map(len, [header, *first_rows])) + 1)  # A row may end in a separator.
    others = {i: heading for i, heading in enumerate(header) if column_key(heading) not in known}
    # Numbers parse faster than text, and a column of times or costs is only ever shown.
    measures: Any = {i: [heading] for i, heading in others.items() if is_measure(heading)}
    try:
        cells = pd.read_csv(
            io.TextIOWrapper(_Watched(data, progress), "utf-8-sig", newline=""),
            sep=separator,
            skiprows=above,  # With its heading a column stays text, so 007 is not 7, nor 1.000 one.
            names=columns,
            dtype={i: object if i in others else "category" for i in columns if i not in measures},
            na_values=measures,
            keep_default_na=False,
            skipinitialspace=b' "' in data,  # It is slow, and matters only before a quote.
            skip_blank_lines=False,
            low_memory=False,
        ).iloc[1:]
    except UnicodeDecodeError:
        raise InputError(f'{name} is not UTF-8 text. In a spreadsheet, save it as "CSV UTF-8".') from None
    except pd.errors.ParserError as error:
        raise InputError(f"{name}{_in_words(str(error))}") from None
    cells.index += above + 1
    too_wide = with_text(cells.iloc[:, len(header) :]).notna().any(axis=1)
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


def _workbook(
    data: bytes, name: str, known: Known, keep_percent: bool, progress: Progress
) -> tuple[list[str], pd.DataFrame]:
    """The header and the rows below it, from the one sheet that holds the table."""
    import openpyxl  # It is slow to import.

    with open_archive(data, name, MOST_WORKBOOK_BYTES) as archive, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # They concern styles and extensions.
        for member in archive.namelist():
            if "worksheets/" in member and (formula := _UNCALCULATED.search(archive.read(member))):
                raise InputError(
                    f"{name}, cell {formula[1].decode()}: its formula was never calculated. "
                    "Open the workbook in a spreadsheet and save it."
                )
        sheets = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets
        heights = [sheet.max_row or 0 for sheet in sheets]
        found = [_header_among(_sheet_rows(sheet, name), known) for sheet in sheets]
        most = max(header.known_names for header in found)
        best, *rivals = [i for i, header in enumerate(found) if header.known_names == most]
        if rivals and most > 1:
            titles = " and ".join(quoted(sheets[i].title) for i in [best, *rivals])
            raise InputError(f"{name} has such a table on the sheets {titles}. Save one of them alone.")
        rows = []
        for number, row in enumerate(_sheet_rows(sheets[best], name, keep_percent), 1):
            rows.append(row)
            progress(number / max(heights[best], number))
    width = max(map(len, rows), default=0)
    rows = [row + [""] * (width - len(row)) for row in rows]
    cells = pd.DataFrame(rows, range(1, len(rows) + 1), dtype=object).iloc[found[best].rows_above :]
    if cells.empty:
        raise InputError(f"{name} is empty.")
    return list(cells.iloc[0]), cells.iloc[1:]


def _sheet_rows(sheet: Any, name: str, keep_percent: bool = False) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # Some programs state a size smaller than the sheet.
    for row in sheet.iter_rows(values_only=not keep_percent):
        values = map(_with_percent_sign, row) if keep_percent else row
        cells = ["" if value is None else str(value) for value in values]
        while cells and not cells[-1]:
            cells.pop()
        _check_width(name, len(cells))
        yield cells


def _with_percent_sign(cell: Any) -> Any:
    """A workbook holds 100% as 1. In its format, a % in quotes or after a backslash is only a label."""
    if type(cell.value) in (int, float) and "%" in re.sub(r'"[^"]*"|\\.', "", cell.number_format):
        return f"{Decimal(repr(cell.value)).scaleb(2):f}%"
    return cell.value
