"""Any table as a spreadsheet, with its text kept as text."""

import io
import math
import re
from datetime import date, datetime, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from reliabudget.design.arguments import guarded
from reliabudget.design.errors import InputError, quoted

NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def table_bytes(table: "pd.DataFrame | pd.Series[Any]", suffix: str) -> bytes:
    """A table as a ".xlsx" or ".csv" file in which no text can run as a formula.

    Missing values are empty cells, and infinity is the text "inf". A CSV file cannot mark text, so there an
    apostrophe goes before any that starts like a formula.
    """
    writer = {"xlsx": _workbook_bytes, "csv": _csv_bytes}.get(suffix.lower().lstrip("."))
    if writer is None:
        raise InputError(f"A table is saved as .xlsx or .csv, not {quoted(suffix)}.")
    return writer(_with_labels(table.to_frame() if isinstance(table, pd.Series) else table))


@guarded
def _with_labels(table: pd.DataFrame) -> pd.DataFrame:
    """The table with one row of headings, and with its index as columns unless that only numbers the rows."""
    if isinstance(table.columns, pd.MultiIndex):
        table = table.set_axis([" ".join(map(str, levels)).strip() for levels in table.columns], axis=1)
    if table.index.name is None and pd.api.types.is_integer_dtype(table.index):
        return table
    names = ["" if name is None else name for name in table.index.names]
    return table.reset_index(names=names, allow_duplicates=True)


def _csv_bytes(frame: pd.DataFrame) -> bytes:
    def defused(value: Any) -> Any:
        return f"'{value}" if isinstance(value, str) and re.match(r"\s*[=+\-@]|[\t\r]", value) else value

    return (
        frame.map(defused)
        .rename(columns=defused)
        .to_csv(index=False, lineterminator="\r\n")
        .encode("utf-8-sig")
    )


def _workbook_bytes(frame: pd.DataFrame) -> bytes:
    import openpyxl
    from openpyxl.utils import get_column_letter

    workbook = openpyxl.Workbook()
    sheet = workbook.worksheets[0]
    for row, values in enumerate([tuple(frame.columns), *frame.itertuples(index=False)], 1):
        for column, value in enumerate(values, 1):
            cell = sheet.cell(row, column, _cell_value(value))
            if isinstance(cell.value, str):
                cell.data_type = "s"
                width = sheet.column_dimensions[get_column_letter(column)]
                width.width = max(width.width, min(len(cell.value) + 2, 60))
    sheet.freeze_panes = "A2"
    workbook.save(file := io.BytesIO())
    return file.getvalue()


def _cell_value(value: Any) -> Any:
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return None
    if isinstance(value, Real | np.bool_) and math.isfinite(value):
        return value.item() if isinstance(value, np.generic) else value
    if isinstance(value, date | timedelta | Decimal) and not (isinstance(value, datetime) and value.tzinfo):
        return value
    return NOT_XML.sub("\ufffd", str(value))
