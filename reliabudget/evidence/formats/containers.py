"""JSON, zip archives and Parquet, each opened within limits."""

import io
import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd

from reliabudget.design.errors import InputError, quoted
from reliabudget.progress import Progress

if sys.version_info >= (3, 14):
    import zipfile
else:
    from backports.zstd import zipfile

MB = 10**6
MOST_JSON_BYTES = 500 * MB
MOST_DEPTH = 100
MOST_ARCHIVE_MEMBERS = 200_000
MOST_PARQUET_ROWS = 50_000_000
ZIP = b"PK\x03\x04"

_SPACE = re.compile(r"\s*")


def check_size(name: str, size: int, most: int, what: str) -> None:
    if size > most:
        raise InputError(f"{name} is over the limit of {most // MB:,} MB for {what}. Split it.")


def too_deep(name: str) -> InputError:
    return InputError(f"{name} is over the nesting limit of {MOST_DEPTH} levels.")


def json_values(data: bytes, name: str, progress: Progress = lambda _: None) -> list[Any]:
    """Each value in a JSON or JSON Lines file."""
    check_size(name, len(data), MOST_JSON_BYTES, "JSON")
    decoder, values = json.JSONDecoder(), []
    try:
        text, end = data.decode("utf-8-sig"), 0
        while (start := _SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
            value, end = decoder.raw_decode(text, start)
            values.append(value)
            progress(end / len(text))
    except UnicodeDecodeError:
        raise InputError(f"{name} is not UTF-8 text, or is cut short. Save it again as UTF-8.") from None
    except json.JSONDecodeError as error:
        rest = error.doc[error.pos :].rstrip()
        cut = error.msg.startswith("Unterminated") or re.fullmatch(r"[\w.\\+-]*", rest)
        found = quoted(rest[:20].partition("\n")[0])
        cause = "is cut short" if cut else f"is not JSON at {found} ({error.msg})"
        raise InputError(f"{name}, line {error.lineno}, column {error.colno}: the file {cause}.") from None
    except RecursionError:
        raise too_deep(name) from None
    except ValueError as error:
        raise InputError(f"{name} holds a number that is too long: {error}") from None
    level = values
    for _ in range(MOST_DEPTH):
        inside = (
            node.values() if type(node) is dict else node for node in level if type(node) in (dict, list)
        )
        level = [child for children in inside for child in children if type(child) in (dict, list)]
    if level:
        raise too_deep(name)
    return values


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


def read_parquet(data: bytes, name: str) -> pd.DataFrame:
    try:
        import pyarrow.parquet
    except ImportError:
        raise InputError(
            f'{name} is Parquet, which needs pyarrow. Run pip install "reliabudget[parquet]", or save it as CSV.'
        ) from None
    try:
        file = pyarrow.parquet.ParquetFile(io.BytesIO(data))
        if file.metadata.num_rows > MOST_PARQUET_ROWS:
            raise InputError(
                f"{name} is over the limit of {MOST_PARQUET_ROWS:,} rows. Pass it as a DuckDB frame."
            )
        frame: pd.DataFrame = file.read().to_pandas(strings_to_categorical=True, ignore_metadata=True)
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"{name} is cut short or damaged ({error}). Save or copy it again.") from None
    return frame
