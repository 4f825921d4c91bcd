"""Tables as people save them: CSV, TSV and xlsx, with any separator, titles above and gaps between."""

import io
import re
import sys
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from reliabudget.design.errors import InputError
from reliabudget.progress import Progress

if sys.version_info >= (3, 14):
    import zipfile
else:
    from backports.zstd import zipfile

MB = 10**6
MOST_ARCHIVE_MEMBERS = 200_000
MOST_ROWS_ABOVE_HEADER = 50
MOST_COLUMNS = 2_000
ZIP = b"PK\x03\x04"


_NO_DATA = ("```", "# ")
_UNIT = r"[-–%$€£]|USD|EUR|m?s|seconds|min|minutes|\(.*\)|\[.*\]"


def column_key(heading: object) -> str:
    """What is left of a name without its case, spacing or unit: "Task ID" and "task_id" are one."""
    text = unicodedata.normalize("NFKC", str(heading)).casefold()
    return re.sub(r"(?<=.)\([^()]*\)\s*$|[\W_]", "", text)


def as_text(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """A column as trimmed text, with blanks missing. It is categorical, so each spelling is cleaned once."""
    if column.dtype == object:
        column = column.map(str, na_action="ignore")
    codes, found = pd.factorize(column)
    spellings = pd.Index(found).astype(str)
    if spellings.str.contains(r"^ | $|^$|[^ -~]|\.0$").any():
        spellings = spellings.str.replace("[\u00a0\u202f]", " ", regex=True).str.strip().str.normalize("NFC")
        spellings = spellings.str.replace(r"^(\d+)\.0$", r"\1", regex=True)
        merged, spellings = spellings.where(spellings != "").factorize()
        codes = np.append(merged, -1)[codes]
    return pd.Series(pd.Categorical.from_codes(codes, spellings, validate=False), column.index)


def check_size(name: str, size: int, most: int, what: str) -> None:
    if size > most:
        raise InputError(f"{name} is over the limit of {most // MB:,} MB for {what}. Split it.")


def refuse_old_workbook(start: bytes, name: str) -> None:
    if start.startswith(b"\xd0\xcf\x11\xe0") or name.lower().endswith(".xls"):
        raise InputError(
            f"{name} is in Excel's old .xls format, or has a password. Save it as a plain .xlsx or CSV file."
        )


@contextmanager
def open_archive(data: bytes, name: str, most_bytes: int) -> Iterator[zipfile.ZipFile]:
    """A zip archive within limits. Whatever goes wrong while it is open is put down to the file."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = archive.infolist()
            if len(members) > MOST_ARCHIVE_MEMBERS:
                raise InputError(f"{name} is over the limit of {MOST_ARCHIVE_MEMBERS:,} files in an archive.")
            check_size(name, sum(member.file_size for member in members), most_bytes, "its unpacked contents")
            yield archive
    except InputError:
        raise
    except Exception as error:  # Each decompressor, and openpyxl, has error types of its own.
        raise InputError(f"{name} is cut short or damaged ({error}). Save or copy it again.") from error


def read_table(
    data: bytes,
    name: str,
    known: Collection[str],
    *,
    keep_unknown: bool = False,
    keep_percent: bool = False,
    progress: Progress = lambda _: None,
) -> pd.DataFrame:
    """The table in a file, as text under its own headings, indexed by row number.

    The header is found by the `known` column keys. Other columns come back empty, unless they are kept.
    With `keep_percent`, a workbook's cell that shows 95% is read so, and not as 0.95.
    """
    refuse_old_workbook(data, name)
    # Each brings a library that is slow to import.
    if data.startswith(ZIP) or name.lower().endswith(".xlsx"):
        from reliabudget.evidence.formats import workbook

        header, cells = workbook.read(data, name, known, keep_percent, progress)
    else:
        from reliabudget.evidence.formats import separated

        header, cells = separated.read(data, name, known, keep_unknown, progress)
    wanted = [i for i, heading in enumerate(header) if keep_unknown or column_key(heading) in known]
    with ThreadPoolExecutor() as pool:  # Arrow lets other threads run, and this is most of a long read.
        texts = dict(zip(wanted, pool.map(as_text, [cells[i] for i in wanted]), strict=True))
    table = _data_rows(pd.DataFrame(texts, cells.index).iloc[1:], header, name)
    blank = pd.Categorical.from_codes(np.full(len(table), -1, np.int8), pd.Index([], dtype=str))
    columns = {i: table[i] if i in wanted else blank for i in range(len(header))}
    return pd.DataFrame(columns, table.index).set_axis([heading.strip() for heading in header], axis=1)


class Header(NamedTuple):
    known_names: int = 0
    width: int = 0
    rows_above: int = 0


def header_among(rows: Iterable[Sequence[str]], known: Collection[str]) -> Header:
    """Titles are narrower than a header, and data is no wider, even where it holds words like "pass"."""
    best = Header()
    for above, row in enumerate(islice(rows, MOST_ROWS_ABOVE_HEADER + 1)):
        this = Header(len({column_key(cell) for cell in row} & {*known}), sum(map(bool, row)), above)
        better, wider = this.known_names > best.known_names, this.width > best.width
        if (wider and (better or best.width < 2)) or best.known_names < 2 <= this.known_names:
            best = this
    return best


def check_width(name: str, columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise InputError(f"{name} is over the limit of {MOST_COLUMNS:,} columns. Remove some.")


def _data_rows(table: pd.DataFrame, header: list[str], name: str) -> pd.DataFrame:
    """The rows less gaps, comments, code fences, a row of units, and the headers of joined files."""
    if table.columns.empty:
        return table
    filled = table.notna().to_numpy().sum(axis=1, dtype=np.int16)
    skip, alone, is_header = filled == 0, np.flatnonzero(filled == 1), np.ones(len(table), bool)
    for position, column in table.items():
        if heading := header[int(str(position))].strip():
            is_header &= (column == heading).to_numpy()
        skip[alone] |= (
            column.iloc[alone].astype(object).map(lambda cell: str(cell).startswith(_NO_DATA)).to_numpy(bool)
        )
    if (skip := skip | is_header).any():
        table = table.loc[~skip]
    if len(table) > 1 and all(
        re.fullmatch(_UNIT, cell) for cell in table.head(1).astype(object).iloc[0].dropna()
    ):
        table = table.iloc[1:]
    if len(table) > 1:
        _refuse_totals(table, name)
    return table


def _refuse_totals(table: pd.DataFrame, name: str) -> None:
    column = next(column for _, column in table.items() if pd.notna(column.iloc[-1]))
    label = column.iloc[-1]
    if column_key(label) in {"total", "totals", "grandtotal"} and (column == label).sum() == 1:
        raise InputError(
            f"{name}, row {table.index[-1]}: looks like a row of totals. Delete it, or rename it."
        )
