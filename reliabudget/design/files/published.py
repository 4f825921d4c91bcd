"""Figures that others have published, each with its source."""

import csv
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from reliabudget.design.errors import InputError, nearest, quoted
from reliabudget.design.files.shipped import DATA
from reliabudget.words import percent

if TYPE_CHECKING:
    import pandas as pd

_FOLDER = DATA / "published"


def published_names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.csv"))


def published(name: str) -> "pd.DataFrame":
    """A table of published figures. Every row has a `source`, and a `status`: "checked" or only "as reported".

    name: a file of data/published, such as "tau-bench". The README there describes each.

    >>> {"source", "status"} <= set(rb.published("tau-bench").columns)
    True
    """
    import pandas as pd  # Not at the top, since the Designer also runs where there is none

    stem = str(name).strip().lower().replace("_", "-")
    if stem not in published_names():
        raise InputError(
            f"There is no published table called {quoted(name)}. {nearest(stem, published_names())}"
        )
    return pd.read_csv(_FOLDER / f"{stem}.csv", encoding="utf-8")


class Seen(NamedTuple):
    """What others found for one field, in words."""

    what: str
    figures: str
    source: str
    ends: tuple[float, float]  # The least and the most that were seen


def _rows(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader((_FOLDER / f"{name}.csv").read_text(encoding="utf-8").splitlines()))


def _span(low: float, high: float) -> str:
    return f"{percent(low)} to {percent(high)}" if high else "none"


@cache
def seen_for(key: str, by: str | None = None) -> list[Seen]:
    """For a field of a check or a critic. `by` keeps to checks by "code", a "model" or a "human"."""
    found = []
    for row in _rows("checks"):
        if f"{key}_low" in row and by in (None, row["by"]):
            ends = float(row[f"{key}_low"]), float(row[f"{key}_high"])
            found.append(Seen(row["check"], _span(*ends), row["source"], ends))
    for row in _rows("critics"):
        if row["field"] == key:
            typical = float(row["typical"])
            ends = float(row["low"] or typical), float(row["high"] or typical)
            spread = f" ({_span(*ends)})" if row["high"] else ""
            found.append(Seen(row["critic"], percent(typical) + spread, row["source"], ends))
    return found


def span_of(seen: Sequence[Seen]) -> str:
    """From the least that any of them found to the most."""
    return _span(min(each.ends[0] for each in seen), max(each.ends[1] for each in seen))
