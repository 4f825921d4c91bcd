"""Tables as people save them: CSV, TSV and xlsx, with any separator, titles above and gaps between."""

import io
import re
import sys
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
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

Known = Collection[str]  # The keys of the headings that a reader looks for

_NO_DATA = ("```", "# ")
_UNIT = r"[-–%$€£]|USD|EUR|m?s|seconds|min|minutes|\(.*\)|\[.*\]"
_MEASURE = re.compile(
    r"\b(costs?|price|amount|usd|eur|spend|tokens?|latency|duration|elapsed|ms|secs?|seconds|minutes|bytes|chars)\b"
)


def column_key(heading: object) -> str:
    """What is left of a name without its case, spacing or unit: "Task ID" and "task_id" are one."""
    text = unicodedata.normalize("NFKC", str(heading)).casefold()
    return re.sub(r"(?<=.)\([^()]*\)\s*$|[\W_]", "", text)


def words_of(heading: str) -> str:
    """A heading as words in lower case: "avgCost_USD" is "avg cost usd"."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).lower()))


def is_measure(heading: str) -> bool:
    """Whether a heading names a cost or a length of time."""
    return bool(_MEASURE.search(words_of(heading)))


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
    data: bytes, name: str, known: Known, *, keep_percent: bool = False, progress: Progress = lambda _: None
) -> pd.DataFrame:
    """The table in a file, under its own headings and indexed by row number.

    The header is found by the `known` headings, and their columns are cleaned `as_text`.
    With `keep_percent`, a workbook's cell that shows 95% is read so, and not as 0.95.
    """
    refuse_old_workbook(data, name)
    if data.startswith(ZIP) or name.lower().endswith(".xlsx"):
        from reliabudget.evidence.formats import workbook  # openpyxl is slow to import.

        header, cells = workbook.read(data, name, known, keep_percent, progress)
    else:
        from reliabudget.evidence.formats import separated

        header, cells = separated.read(data, name, known, progress)
    return _data_rows(with_text(cells.set_axis([heading.strip() for heading in header], axis=1), known))


def with_text(frame: pd.DataFrame, known: Known | None = None) -> pd.DataFrame:
    """The frame with its `known` columns, or else all, `as_text`. No other column is left categorical."""
    columns = [
        as_text(column)
        if known is None or column_key(heading) in known or column.dtype == "category"
        else column
        for heading, column in frame.items()
    ]
    return pd.DataFrame(dict(enumerate(columns)), frame.index).set_axis(frame.columns.map(str), axis=1)


class Header(NamedTuple):
    known_names: int = 0
    width: int = 0
    rows_above: int = 0


def header_among(rows: Iterable[Sequence[str]], known: Known) -> Header:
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


def _data_rows(table: pd.DataFrame) -> pd.DataFrame:
    """The rows less gaps, comments, code fences, footnotes, a row of units, and the headers of joined files."""
    known = [(heading, column) for heading, column in table.items() if column.dtype == "category"]
    if not known or table.empty:
        return table
    filled = np.sum([column.notna() for _, column in known], axis=0, dtype=np.int16)
    skip = np.all([column == heading for heading, column in known], axis=0)
    sparse = with_text(table[filled <= 1])
    cells = sparse.notna().sum(axis=1)
    is_remark = np.any([each.str.startswith(_NO_DATA, na=False) for _, each in sparse.items()], axis=0)
    is_footnote = sparse.index > table.index[filled > 0].max()
    skip[filled <= 1] |= (cells == 0) | ((cells == 1) & (is_remark | is_footnote))
    if skip.any():
        table = table[~skip]
    if len(table) > 1 and all(
        re.fullmatch(_UNIT, cell) for cell in with_text(table.head(1)).iloc[0].dropna()
    ):
        return table.iloc[1:]
    return table
