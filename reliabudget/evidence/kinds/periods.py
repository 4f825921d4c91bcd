"""The periods and versions in a log, put in order."""

import calendar
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from reliabudget.design.errors import quoted
from reliabudget.evidence.reader.cells import Cells
from reliabudget.evidence.reader.questions import Answer, Question
from reliabudget.evidence.reader.roles import Kind
from reliabudget.evidence.reader.unused import count_up, question, telling_columns
from reliabudget.evidence.text import words_of

MOST_PERIODS = 999
# Days are periods of their own in a log that is this short, or this busy. Otherwise they are too small to judge.
_FEW_DAYS, _RUNS_A_DAY = 14, 1_000

_MONTHS = [name.lower() for name in calendar.month_abbr[1:]]
_UNIT = r"(iso |calendar )?(period|quarter|month|week|wk|day)\b"
_YEAR_FIRST = r"\d{4}[-/.]\d\d?[-/.]\d\d?|20\d{6}$"
_YEAR_LAST = r"\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)"
_SPELT = r"\d\d?[ -][A-Za-z]{3,9}[ -]\d{4}|[A-Za-z]{3,9}\.? \d\d?,? \d{4}"
_DATE = f"^({_YEAR_FIRST}|{_YEAR_LAST}|{_SPELT})(?=[T ,]|$)"


def are_dates(spellings: Sequence[str]) -> bool:
    """Or weeks, months or quarters of a year. Plain numbers are none unless their heading says so."""
    is_date = re.compile(rf"{_DATE}|20\d\d-?(W\d\d?|Q\d|-\d\d)$").match
    return bool(spellings) and all(is_date(each) and not each.isdigit() for each in spellings)


def ask_about(cells: Cells, kind: Kind, is_counted: bool) -> None:
    """A column that may be the period, by its heading or by numbering rows of counts, could hide a bad week."""
    for heading in filter(None, cells.unused):
        labels = cells.table.spellings(heading)
        is_numbered = count_up(sorted((re.sub(r"^\D+", "", x) for x in labels), key=lambda x: (len(x), x)))
        may_number = is_counted and is_numbered and heading in telling_columns(cells)
        if may_number or (len(labels) > 1 and re.match(_UNIT, words_of(heading))):
            raise question(cells, kind, [heading], "it may be the period.", ["period"])


def with_years(cells: Cells) -> Cells:
    """Each week, month or quarter with its year, where that is in a column of its own."""
    if "year" not in cells.frame or "period" not in cells.frame or cells.frame["year"].nunique() < 2:
        return cells
    labels = cells.frame["period"].str.replace(
        r"^(?=\d\d?$)", f"{words_of(cells.headings['period'])} ", regex=True
    )
    labels = labels.where(labels.str.contains(r"\d{4}", na=True), cells.read("year", "{} ".format) + labels)
    return replace(cells, frame=cells.frame.assign(period=labels.astype("category")))


def of_latest_version(cells: Cells) -> Cells:
    """The rows of the version that ran last. Of several, that is the one that began last, or the highest."""
    if "version" not in cells.frame or cells.frame["version"].nunique(dropna=False) < 2:
        return cells
    versions = pd.Series(cells.read("version", str), cells.frame.index)
    ranked = _in_order([each for each in versions.unique() if each], wraps=False)
    if "period" in cells.frame:
        spans = _times(cells).groupby(versions).agg(["max", "min"])
        ranked.sort(key=lambda version: tuple(spans.loc[version]))
    cells.notes.append(
        f"The log has {versions.nunique()} versions, and only the latest, {quoted(ranked[-1])}, is judged."
    )
    return replace(cells, frame=cells.frame[versions == ranked[-1]])


def split(cells: Cells, rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Some `rows`, which have `runs` and the index of the cells, by period and oldest first."""
    if "period" not in cells.frame:
        return {}
    times = _times(cells)[rows.index]
    if times.dtype.kind == "M":
        days_ago = (times.max() - times).dt.days
        is_by_day = (
            days_ago.max() < _FEW_DAYS or rows["runs"].groupby(times.to_numpy()).sum().median() >= _RUNS_A_DAY
        )
        keys = -(days_ago if is_by_day else days_ago // 7)  # Counted back, so that the latest week is whole
        spans = times.groupby(keys.to_numpy()).agg(["min", "max"]).map(lambda day: f"{day:%Y-%m-%d}")
        labels = [first if first == last else f"{first} to {last}" for first, last in spans.to_numpy()]
    else:
        keys, heading = times, cells.headings["period"]
        written = cells.frame["period"][rows.index].groupby(keys.to_numpy()).first()
        labels = [f"{heading} {label}" if label.isdigit() else label for label in written]
    if len(labels) > MOST_PERIODS:
        raise _unclear(cells, f"is over the limit of {MOST_PERIODS:,} periods. Write dates like 2026-03-01.")
    parts = [part for _, part in rows.groupby(keys.to_numpy())]
    return dict(zip(labels, parts, strict=True)) if len(parts) > 1 else {}


def _unclear(cells: Cells, problem: str, where: Any = None) -> Question:
    answer = Answer("Judge the log as a whole", {"period": None})
    return cells.question("period", problem, answer, where=where)


def _times(cells: Cells) -> "pd.Series[Any]":
    """Each row's day or, where the periods are no dates, its period's rank."""
    codes, found = pd.factorize(cells.frame["period"])
    labels = pd.Series(found.astype(str))
    if (codes < 0).any() and len(labels):
        raise _unclear(cells, "is empty, so those runs may be the latest. Fill it in.", codes < 0)
    days = _days(cells, labels) if len(labels) else None
    if days is not None:
        return pd.Series(days.to_numpy()[codes], cells.frame.index)
    ranks = pd.Index(_in_order(list(labels), wraps=True)).get_indexer(pd.Index(labels))
    return pd.Series(np.append(ranks, np.nan)[codes], cells.frame.index)


def _days(cells: Cells, labels: "pd.Series[str]") -> "pd.Series[Any] | None":
    if labels.str.fullmatch(r"\d{10}(\d{3}){0,3}(\.\d+)?").all():  # Since 1970, in seconds or finer
        return pd.to_datetime(labels.str[:10].astype(int), unit="s").dt.normalize()
    dates = labels.str.extract(_DATE)[0]
    if dates.isna().all():
        return None
    ways = [False, True] if dates.str.fullmatch(_YEAR_LAST).any() else [False]
    readings = [_parsed(dates, day_first) for day_first in ways]
    whole = [days for days in readings if days.notna().all()]
    if not whole:
        odd = labels[min(readings, key=lambda days: days.isna().sum()).isna()].iloc[0]
        raise _unclear(cells, f"{quoted(odd)} is not a date like the others.", cells.frame["period"] == odd)
    if len(whole) > 1 and "." not in dates[0] and not whole[0].rank().equals(whole[1].rank()):
        raise _unclear(
            cells, f"in {quoted(dates[0])}, is the day or the month first? Write it like 2026-03-01."
        )
    # Both put the rows in one order. Dots go with the day first, and a log is likelier days long than months.
    return whole[-1] if "." in dates[0] else min(whole, key=lambda days: days.max() - days.min())


def _parsed(dates: "pd.Series[str]", day_first: bool) -> "pd.Series[Any]":
    def day(text: str) -> Any:
        found = pd.to_datetime(text, format="mixed", dayfirst=day_first, errors="coerce")
        if re.fullmatch(_YEAR_LAST, text) and pd.notna(found):  # pandas swaps the two where it must.
            first = int(re.split(r"\D", text)[0])
            return found if first == (found.day if day_first else found.month) else pd.NaT
        return found

    return pd.to_datetime(dates.map({text: day(text) for text in dates.dropna().unique()}))


def _in_order(labels: list[str], wraps: bool) -> list[str]:
    """By their numbers where they are numbered alike, as "v1.9" and "v1.10" are, and otherwise as they came."""
    months = rf"\b({'|'.join(_MONTHS)})[a-z]*"
    texts = [re.sub(months, lambda month: str(_MONTHS.index(month[1]) + 1), x.lower()) for x in labels]
    if len({re.sub(r"[\d.]+", "0", text) for text in texts}) > 1:
        return labels
    numbers = {
        label: [int(each) for each in sorted(re.findall(r"\d+", text), key=lambda x: wraps and len(x) != 4)]
        for label, text in zip(labels, texts, strict=True)  # In a period, the year counts first.
    }
    ranked = sorted(labels, key=numbers.__getitem__)
    if wraps and labels and all(len(each) == 1 for each in numbers.values()):
        # Weeks 51, 52, 1 and 2 are in order as they stand.
        turn = ranked.index(labels[0])
        has_gap = numbers[ranked[turn]][0] - numbers[ranked[turn - 1]][0] > 1
        if has_gap and labels == ranked[turn:] + ranked[:turn]:
            return labels
    return ranked
