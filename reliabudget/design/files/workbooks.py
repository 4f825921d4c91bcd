"""Plain rows as an Excel workbook, with their text kept as text."""

import io
import math
import re
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def workbook_bytes(rows: Iterable[Iterable[Any]]) -> bytes:
    """The first row is the headings. None and NaN are empty cells."""
    import openpyxl
    from openpyxl.utils import get_column_letter

    workbook = openpyxl.Workbook()
    sheet = workbook.worksheets[0]
    for row, values in enumerate(rows, 1):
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
    if value is None or (isinstance(value, Real) and math.isnan(value)):
        return None
    if isinstance(value, Real | np.bool_) and math.isfinite(value):
        return value.item() if isinstance(value, np.generic) else value
    if isinstance(value, date | timedelta | Decimal) and not (isinstance(value, datetime) and value.tzinfo):
        return value
    return NOT_XML.sub("\ufffd", str(value))
