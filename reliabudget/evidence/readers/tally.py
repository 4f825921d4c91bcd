"""Rows reduced to counts in the engine that holds them, with each trial counted once."""

from collections.abc import Mapping, Sequence
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reliabudget.design.errors import InputError, quoted
from reliabudget.evidence.readers.columns import Cells, select
from reliabudget.evidence.readers.sources import Source
from reliabudget.evidence.readers.tables import as_text


def tally(source: Source, headings: Mapping[str, str], identity: Sequence[str]) -> Cells:
    """Each distinct row, with how many `rows` are like it and how many more are only `copies`.

    No two rows may share an `identity`, unless one is a copy of the other. Columns that number the trials
    serve only for that, so what leaves the engine is a few rows a task.
    """
    kept = [role for role in headings if not role.startswith("trial")]
    if isinstance(source.frame, pd.DataFrame):  # On its codes, which is several times faster than a group-by.
        table = select(source, headings).reset_index(names="place")
        groups = pd.factorize(_row_keys(table, kept))[0]
        firsts = np.flatnonzero(np.diff(np.maximum.accumulate(groups), prepend=-1))
        counts = table[[*kept, "place"]].iloc[firsts].assign(rows=np.bincount(groups))
        frame = nw.from_native(table).lazy()
        repeats = bool(identity) and not np.diff(np.sort(_row_keys(table, identity))).all()
    else:
        frame = source.frame.select(**{role: nw.col(heading) for role, heading in headings.items()})
        counts = _collected(frame.group_by(*kept).agg(nw.len().alias("rows")), kept)
        repeats = bool(identity) and not _repeated(frame, identity).head(1).collect().is_empty()
    counts = counts.assign(copies=0)
    if repeats:
        numbered = frame.drop_nulls(["task", *(role for role in identity if role not in kept)])
        counts = _less_copies(counts, numbered, source, list(headings), identity, kept)
    return Cells(source, headings, counts.set_index("place").sort_index() if source.unit else counts)


def _row_keys(table: pd.DataFrame, roles: Sequence[str]) -> NDArray[np.int64]:
    """A number a row, which is the same where the rows agree in these columns."""
    keys = np.zeros(len(table), np.int64)
    for role in roles:
        if keys.max(initial=0) >= 2**31:  # Numbered afresh, so that they cannot overflow.
            keys = pd.factorize(keys)[0].astype(np.int64)
        keys *= len(table[role].cat.categories) + 1
        keys += table[role].cat.codes.to_numpy()
    return keys


def _repeated(frame: Any, roles: Sequence[str]) -> Any:
    return frame.group_by(*roles).agg(nw.len().alias("rows")).filter(nw.col("rows") > 1)


def _collected(frame: Any, roles: Sequence[str]) -> pd.DataFrame:
    table: pd.DataFrame = frame.collect().to_pandas().reset_index(drop=True)
    return table.assign(**{role: as_text(table[role]) for role in roles})


def _less_copies(
    counts: pd.DataFrame,
    frame: Any,
    source: Source,
    roles: list[str],
    identity: Sequence[str],
    kept: list[str],
) -> pd.DataFrame:
    distinct = frame.group_by(*roles).agg(nw.len().alias("rows"))
    for _, clash in _collected(_repeated(distinct, identity).head(1), identity).iterrows():
        trial = "".join(f", trial {quoted(clash[role])}" for role in identity if role not in kept)
        raise InputError(
            f"{source.name} has rows for task {quoted(clash['task'])}{trial} that disagree. Keep one, "
            "number the trials apart, or name the column that tells them apart as a system."
        )
    extra = distinct.with_columns(copies=nw.col("rows") - 1).group_by(*kept).agg(nw.col("copies").sum())
    both = pd.concat([counts, _collected(extra, kept)]).groupby(kept, observed=True, dropna=False)
    merged = both.agg({"rows": "sum", "copies": "sum"} | ({"place": "min"} if source.unit else {}))
    merged = merged.astype("int64").reset_index()
    return merged.assign(
        rows=merged["rows"] - merged["copies"], **{role: as_text(merged[role]) for role in kept}
    )
