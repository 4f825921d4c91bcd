"""Figures that others have published, each with its source."""

import pandas as pd

from reliabudget.design.errors import InputError, nearest, quoted
from reliabudget.design.files.shipped import DATA


def published_names() -> list[str]:
    return sorted(path.stem for path in (DATA / "published").glob("*.csv"))


def published(name: str) -> pd.DataFrame:
    """A table of published figures. Every row has a `source`, and a `status`: "checked" or only "as reported".

    name: a file of data/published, such as "tau-bench". The README there describes each.

    >>> {"source", "status"} <= set(rb.published("tau-bench").columns)
    True
    """
    stem = str(name).strip().lower().replace("_", "-")
    if stem not in published_names():
        raise InputError(
            f"There is no published table called {quoted(name)}. {nearest(stem, published_names())}"
        )
    return pd.read_csv(DATA / "published" / f"{stem}.csv", encoding="utf-8")
