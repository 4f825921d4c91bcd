"""Rows reduced to counts in the engine that holds them, with each trial counted once."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reliabudget.design.errors import InputError, quoted
from reliabudget.evidence.formats.files import collected
from reliabudget.evidence.reader.cells import Cells
from reliabudget.evidence.text import with_text
from reliabudget.words import plural


def tally(cells: Cells, dropped: Sequence[str] = (), identity: Sequence[str] = ()) -> Cells:
    """Each distinct row, less the `dropped` columns, with how many `rows` are like it.

    No two rows may share an `identity` unless one is a copy of the other, which is left out with a note.
    """
    kept = [role for role in cells.headings if role not in dropped]
    if cells.table.engine is None:
        frame = cells.frame
        if identity and np.bincount(_row_keys(frame, identity)).max() > 1:
            frame = _less_copies(nw.from_native(frame.reset_index(names="place")).lazy(), cells, identity)
            frame = collected(frame).set_index("place").sort_index()
        # On the codes of the text, which is several times faster than a group-by.
        groups = pd.factorize(_row_keys(frame, kept))[0]
        firsts = np.flatnonzero(np.diff(np.maximum.accumulate(groups), prepend=-1))
        return replace(cells, frame=frame[kept].iloc[firsts].assign(rows=np.bincount(groups)))
    rows = cells.table.engine.select(**{role: nw.col(each) for role, each in cells.headings.items()})
    if identity:
        rows = _less_copies(rows.with_columns(place=nw.lit(0)), cells, identity)
    counts = collected(rows.group_by(*kept).agg(nw.len().alias("rows")))
    return replace(cells, frame=with_text(counts[kept]).assign(rows=counts["rows"].astype(np.int64)))


def _row_keys(table: pd.DataFrame, roles: Sequence[str]) -> NDArray[np.int64]:
    """A number a row, which is the same where the rows agree in these columns."""
    keys = np.zeros(len(table), np.int64)
    for role in roles:
        keys *= len(table[role].cat.categories) + 1
        keys += table[role].cat.codes.to_numpy() + 1
        if keys.max() > 4 * len(keys):  # Numbered afresh, so that they stay few enough to count in an array.
            keys = pd.factorize(keys)[0].astype(np.int64)
    return keys


def _less_copies(rows: Any, cells: Cells, identity: Sequence[str]) -> Any:
    """A row with no task or no trial's number is a copy of none."""
    trials = cells.all_of("trial")
    is_unnumbered = nw.any_horizontal(nw.col("task", *trials).is_null(), ignore_nulls=False)
    numbered = rows.filter(~is_unnumbered)
    distinct = numbered.group_by(*cells.headings).agg(nw.col("place").min(), nw.len().alias("rows"))
    clashes = distinct.group_by(*identity).agg(nw.len().alias("rows")).filter(nw.col("rows") > 1)
    if len(clash := collected(clashes.head(1))):
        trial = "".join(f", trial {quoted(clash[role][0])}" for role in trials)
        raise InputError(
            f"{cells.table.name} has rows for task {quoted(clash['task'][0])}{trial} that disagree. Keep one, "
            "number the trials apart, or name the column that tells them apart as a system."
        )
    if copies := collected(distinct.select((nw.col("rows") - 1).sum())).fillna(0)["rows"][0]:
        cells.notes.append(f"{plural(int(copies), 'duplicate row')} left out.")
    columns = [*cells.headings, "place"]
    return nw.concat([distinct.select(columns), rows.filter(is_unnumbered).select(columns)])
