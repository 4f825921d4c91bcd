"""Any table as a spreadsheet, with its text kept as text."""

import re
from typing import Any

import pandas as pd

from reliabudget.design.arguments import guarded
from reliabudget.design.errors import InputError, quoted
from reliabudget.design.files.workbooks import workbook_bytes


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
    cells = frame.astype(object).where(frame.notna(), None)
    return workbook_bytes([frame.columns, *cells.to_numpy()])
