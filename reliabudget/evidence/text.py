"""Headings and cells as text, without the differences that mean nothing."""

import re
import unicodedata
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

Known = Collection[str]  # The keys of the headings that a reader looks for

_MEASURE = re.compile(
    r"\b(costs?|price|usd|eur|spend|tokens?|latency|duration|elapsed|bytes|chars)\b"
    r"|(?<!\d )\b(ms|secs?|seconds|minutes)\b"  # After a number it is no unit: "runs in 60 minutes".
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
    if column.dtype == object and pd.api.types.infer_dtype(column) != "string":
        column = column.map(str, na_action="ignore")
    codes, found = _coded(column)
    spellings = pd.Index(found).astype(str)
    if spellings.str.contains(r"^ | $|^$|[^ -~]|\.0$").any():
        merged, spellings = pd.Index([*map(_tidy, spellings.tolist())], dtype=str).factorize()
        codes = np.append(merged, -1).astype(codes.dtype).take(codes)
    return pd.Series(pd.Categorical.from_codes(codes, spellings, validate=False), column.index)


def _tidy(text: str) -> str | None:
    text = unicodedata.normalize(
        "NFC", text.replace("\u00a0", " ").replace("\u202f", " ").replace("\0", "").strip()
    )
    return (text[:-2] if text.endswith(".0") and text[:-2].isdecimal() else text) or None


def _coded(column: "pd.Series[Any]") -> tuple[Any, Any]:
    """Each cell's number among the things that the column holds. A categorical has its numbers already."""
    if column.dtype != "category":
        return pd.factorize(column)
    codes, is_used = column.array.codes, np.zeros(len(column.cat.categories) + 1, bool)
    is_used[codes] = True
    numbers = np.append(is_used[:-1].cumsum() - 1, -1).astype(codes.dtype)
    return numbers.take(codes), column.cat.categories[is_used[:-1]]


def with_text(frame: pd.DataFrame, known: Known | None = None) -> pd.DataFrame:
    """The frame with its `known` columns, or else all, `as_text`. No other column is left categorical."""
    columns = [
        as_text(column)
        if known is None or column_key(heading) in known or column.dtype == "category"
        else column
        for heading, column in frame.items()
    ]
    return pd.DataFrame(dict(enumerate(columns)), frame.index).set_axis(frame.columns.map(str), axis=1)
