"""Rows that sum up others, and so would count them twice. They are known by their sums, or by their labels."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reliabudget.evidence.reader.cells import Cells
from reliabudget.evidence.reader.questions import Answer, Question
from reliabudget.evidence.scores import as_number
from reliabudget.evidence.text import column_key

if TYPE_CHECKING:
    from reliabudget.evidence.reader.roles import Kind

_TOTAL = r"(?i)(grand ?|sub-?)?totals?\W*"
_SUMMARY = re.compile("(grand|sub)?totals?|sum|all(tasks)?|overall|average|avg|mean|median")
# Where no label stands out, smaller sums and spreads than these match by chance too often.
_LEAST_SUM, _LEAST_SPREAD = 6, 20


def ask_about(cells: Cells, kind: "Kind") -> None:
    if len(cells.frame) < 2:
        return
    numbers = pd.DataFrame(
        {role: cells.read(role, _number) for role in cells.all_of(*kind.counts)}, cells.frame.index
    )
    numbers = numbers.loc[:, numbers.max() > 1].fillna(0)
    labels = [cells.frame[role] for role in cells.all_of(*kind.groups)]
    if not numbers.empty and cells.unused and cells.unused[0]:
        labels.append(cells.table.text(cells.unused[0]))
    verdicts = [cells.frame[role] for role in cells.all_of(kind.verdicts[0])]
    found = list(_by_label(labels + verdicts, numbers.empty))
    found += _mean_of_passes(cells, kind) if numbers.empty else _by_sums(cells, kind, numbers, labels)
    if found:
        raise Question(
            f"{cells.table.name}, {cells.table.unit} {min(found)}: looks like a row of totals or averages, "
            "which would count the other rows again. If it is one, delete it and any like it.",
            answers=[Answer("It is a row like the others", {"totals": "keep"})],
        )


def _number(text: str) -> float:
    is_grouped = re.fullmatch(r"[1-9]\d{0,2}([,. ]\d{3})+", text)
    return as_number(re.sub(r"\D", "", text) if is_grouped else text)


def _by_label(labels: list["pd.Series[Any]"], has_no_counts: bool) -> Iterator[int]:
    """A task may be called "sum", so such a word is suspect only once, and at the end."""
    ends = [-1] if has_no_counts else [0, -1]
    for column in labels:
        for end in ends:
            label = column.iloc[end]
            if _SUMMARY.fullmatch(column_key(label)) and (column == label).sum() == 1:
                yield column.index[end]
        if not has_no_counts:
            yield from column.index[column.str.fullmatch(_TOTAL, na=False)]


def _mean_of_passes(cells: Cells, kind: "Kind") -> list[int]:
    """A first or last row with the mean of verdicts that are otherwise all 0 or 1."""
    role = kind.verdicts[0]
    if role in cells.frame and len(cells.frame[role].cat.categories) == 3:
        scores = cells.read(role, as_number)
        for end, others in [(0, scores[1:]), (-1, scores[:-1])]:
            if np.isin(others, [0, 1]).all() and abs(scores[end] - others.mean()) <= 0.0051:
                return [cells.frame.index[end]]
    return []


def _by_sums(cells: Cells, kind: "Kind", numbers: pd.DataFrame, labels: list["pd.Series[Any]"]) -> list[int]:
    """Totals are looked for in the whole table, and among the rows of each step, system or period."""
    is_ordinary, stands_out = _how_labels_look(labels, len(numbers))
    if is_ordinary.all():
        return []
    alike = cells.all_of(*(role for role in kind.verdicts if role not in kind.counts))
    found, counts = [], numbers.to_numpy()
    for roles in [alike, *([*alike, role] for role in cells.all_of(*kind.groups))]:
        keys = [cells.frame[role].cat.codes for role in roles] or np.zeros(len(counts))
        for rows in numbers.groupby(keys).indices.values():
            if len(rows) > 2:
                suspects = rows[_summaries(counts[rows], stands_out[rows]) & ~is_ordinary[rows]]
                found += list(numbers.index[suspects])
    return found


def _how_labels_look(labels: list["pd.Series[Any]"], rows: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """Where most labels are numbered alike, as dates are: the rows that are so, and those that are not."""
    is_ordinary, stands_out = np.zeros(rows, bool), np.zeros(rows, bool)
    for column in labels:
        patterns = column.str.replace(r"-?\d+([.,]\d+)?", "0", regex=True).fillna("")
        patterns = patterns.mask(column.str.fullmatch(r"20\d\d", na=False), "0000")  # A year, below its weeks
        usual = patterns.mode()[0]
        if "0" in usual and column.nunique() > 1 and 2 * (patterns == usual).sum() >= rows:
            is_ordinary |= (patterns == usual).to_numpy()
            stands_out |= (patterns != usual).to_numpy()
    return is_ordinary & ~stands_out, stands_out


def _summaries(counts: NDArray[Any], stands_out: NDArray[Any]) -> NDArray[Any]:
    """Which rows are, in every column, the sum of all the others, of all above or of all below, or the mean."""
    above = counts.cumsum(axis=0) - counts
    below = counts.sum(axis=0) - counts - above
    position, last = np.arange(len(counts)), len(counts) - 1
    is_sum = (counts == above + below).all(axis=1)
    is_sum |= (counts == above).all(axis=1) & (position > 1)
    is_sum |= (counts == below).all(axis=1) & (position < last - 1)
    is_mean = (abs(counts - (above + below) / last) <= 0.5).all(axis=1) & np.isin(position, [0, last])
    is_large = counts.max(axis=1) >= _LEAST_SUM
    is_varied = np.ptp(counts, axis=0).max() >= _LEAST_SPREAD
    summaries: NDArray[Any] = (is_sum & (stands_out | is_large)) | (is_mean & (stands_out | is_varied))
    return summaries
