"""Figures that others have published, each with its source."""

import csv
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


def _rows(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader((_FOLDER / f"{name}.csv").read_text(encoding="utf-8").splitlines()))


def _span(low: str, high: str) -> str:
    return f"{percent(float(low))} to {percent(float(high))}" if float(high) else "none"


@cache
def seen_for(key: str, by: str | None = None) -> list[Seen]:
    """For a field of a check or a critic. `by` keeps to checks by "code", a "model" or a "human"."""
    if key in ("catch", "false_alarm"):
        return [
            Seen(row["check"], _span(row[f"{key}_low"], row[f"{key}_high"]), row["source"])
            for row in _rows("checks")
            if by in (None, row["by"])
        ]
    found = []
    for row in _rows("critics"):
        if row["field"] == key:
            spread = f" ({_span(row['low'], row['high'])})" if row["high"] else ""
            found.append(Seen(row["critic"], percent(float(row["typical"])) + spread, row["source"]))
    return found
