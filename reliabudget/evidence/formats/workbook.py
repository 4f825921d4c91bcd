"""The one sheet of an xlsx workbook that holds the table."""

import io
import re
import warnings
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import openpyxl
import pandas as pd

from reliabudget.design.errors import InputError, quoted
from reliabudget.evidence.readers.tables import MB, Known, check_width, header_among, open_archive
from reliabudget.progress import Progress

MOST_WORKBOOK_BYTES = 300 * MB

_UNCALCULATED = re.compile(rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f[^>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


def read(
    data: bytes, name: str, known: Known, keep_percent: bool, progress: Progress
) -> tuple[list[str], pd.DataFrame]:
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
        found = [header_among(_sheet_rows(sheet, name), known) for sheet in sheets]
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
        check_width(name, len(cells))
        yield cells


def _with_percent_sign(cell: Any) -> Any:
    """A workbook holds 100% as 1. In its format, a % in quotes or after a backslash is only a label."""
    if type(cell.value) in (int, float) and "%" in re.sub(r'"[^"]*"|\\.', "", cell.number_format):
        return f"{Decimal(repr(cell.value)).scaleb(2):f}%"
    return cell.value
