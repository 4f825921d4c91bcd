"""A log of how real runs ended. Each word in it stands for the outcomes that such a run may have had."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from reliabudget.design.blocks import HARMS, OUTCOMES
from reliabudget.design.errors import InputError, quoted
from reliabudget.design.values import Choice, argument
from reliabudget.evidence.readers.columns import Cells, Named, Roles, UnclearColumn, missing_column
from reliabudget.evidence.readers.scores import COUNT, Grade, amount, grade
from reliabudget.evidence.readers.sources import FORMATS, Source, open_source
from reliabudget.evidence.readers.tables import column_key
from reliabudget.evidence.readers.tally import tally
from reliabudget.words import LABELS, listed, plural

Ending = frozenset[str]

ANY = Ending(OUTCOMES)
ENDINGS = {name: Ending([name]) for name in OUTCOMES} | {
    "finished": ANY - {"escalated"},
    "wrong": Ending(HARMS),
    "failed": ANY - {"success"},
    "ignore": Ending(),
}
USUAL_NAMES = {
    "outcome": "outcome final_outcome ending result final_status status final_state end_state state resolution "
    "disposition",
    "count": "count runs n run_count n_runs num_runs number_of_runs total_runs frequency",
    "run": "run_id run trace_id",
}

_RAISED = "error errors errored exception raised crash crashed timeout timed_out"
_WORDS = {
    "success": "succeeded successful successes succeed correct right pass passed true",
    "escalated": "escalation escalations escalate escalated_to_human handoff handoffs handed_off handover "
    f"handed_over human to_human person to_a_person manual manual_review needs_review transferred {_RAISED}",
    "silent_failure": "silent silent_failures silent_error wrong_answer wrong_unnoticed",
    "wrong_action": "wrong_actions acted_wrongly bad_action incorrect_action",
    "duplicate_action": "duplicate_actions duplicate duplicates duplicated double_action acted_twice",
    "finished": "completed complete done ok resolved closed automated auto_resolved contained not_escalated",
    "wrong": "incorrect harm harmful",
    "failed": "fail fails failure failures unsuccessful unresolved false",
    "ignore": "running pending in_progress queued skipped na nan none null",
}
_USUAL = {
    column_key(word): name
    for name, words in _WORDS.items()
    for word in (name, LABELS.get(name, name), *words.split())
}
_SHAPE = (
    "A log is a table (CSV, xlsx, JSON Lines, Parquet) with an outcome for each run, or counts by outcome."
)


class UnknownWords(InputError):
    """A mapping would settle it."""

    def __init__(self, message: str, meanings: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.meanings = meanings or {}  # Of every word in the log. Those not known have an empty one.


@dataclass(frozen=True, eq=False)
class Endings:
    name: str
    runs: Counter[Ending]
    notes: list[str]  # All that was assumed or left out in reading
    meanings: dict[str, str]  # Each word in the log, and which of ENDINGS it was read as


def read_endings(
    source: Any, mapping: Mapping[Any, str] | None, columns: Mapping[str, Named], filename: str | None = None
) -> Endings:
    """A row a run, a row an outcome with its count, or a column an outcome with counts or yes and no."""
    if not isinstance(mapping or {}, Mapping):
        raise InputError('Give the mapping as your words and their outcomes, like {"AUTO": "finished"}.')
    given = {
        _key(word): argument(f"The mapping of {quoted(word)}", name, Choice(tuple(ENDINGS)))
        for word, name in (mapping or {}).items()
    }
    roles, words = Roles(USUAL_NAMES, columns), _USUAL | given
    try:
        table = open_source(_as_table(source), filename, "trials", roles.keys | {*words}, None)
    except InputError as error:
        raise InputError(str(error).replace(FORMATS["trials"], _SHAPE)) from None
    found = {role: names[0] for role, names in roles.find(table).items()}
    by_outcome = {
        heading: words[key]
        for heading in table.headings
        if words.get(key := _key(heading), "ignore") != "ignore" and heading not in found.values()
        if key in given or heading.lower() not in _RAISED.split()
    }
    log = Endings(table.name, Counter(), list(table.notes), {})
    if "outcome" in found:
        _by_rows(log, table, found, words, asks="count" not in columns)
        others = [*roles.find(table)["outcome"][1:], *by_outcome]
    elif by_outcome:
        _by_columns(log, table, found, by_outcome)
        others = [each for each in table.headings if each and each not in (*by_outcome, *found.values())]
    else:
        raise missing_column(table, "the outcome", f"Name one (outcome=NAME). {_SHAPE}")
    if others:
        log.notes.append(f"Columns not used: {_some(others)}.")
    if left_out := log.runs.pop(Ending(), 0):
        log.notes.append(f"{plural(left_out, 'run')} left out, as blank, unfinished or ignored.")
    if not log.runs.total():
        raise InputError(f"{table.name} holds no run that ended.")
    log.notes.extend([*_translations(log.meanings), *_repeated_runs(table, found)])
    return log


def _key(word: object) -> str:
    """Signs count in a word that is a number, or nothing else."""
    text = str(word).strip()
    return column_key(text) if any(map(str.isalpha, text)) else text


def _some(words: list[str]) -> str:
    return listed([*map(quoted, words[:8]), *[f"{len(words) - 8:,} more"] * (len(words) > 8)])


def _as_table(source: Any) -> Any:
    """Counts by outcome may be a mapping or a series, and runs a list or a series."""
    if isinstance(source, Mapping) or (isinstance(source, pd.Series) and source.dtype.kind in "iuf"):
        return pd.DataFrame(list(source.items()), columns=["outcome", "count"], dtype=object)
    return pd.DataFrame({"outcome": source}) if isinstance(source, list | tuple | pd.Series) else source


def _tallied(table: Source, headings: dict[str, str], found: dict[str, str]) -> Cells:
    cells = tally(table, headings | {role: found[role] for role in found.keys() & {"count"}}, identity=())
    if cells.frame.empty:
        raise InputError(f"{table.name} has a header but no rows.")
    return cells


def _counts(cells: Cells, role: str = "count") -> list[int]:
    each = cells.read(role, COUNT.read) if role in cells.frame else 1
    return list(map(int, cells.frame["rows"].to_numpy(np.int64) * each))


def _by_rows(log: Endings, table: Source, found: dict[str, str], words: dict[str, str], asks: bool) -> None:
    cells = _tallied(table, {"outcome": found["outcome"]}, found)
    cells.refuse_summary("outcome")
    said = cells.read("outcome", str).tolist()
    log.meanings.update({word: words.get(_key(word), "") for word in said if word})
    if unknown := [word for word, name in log.meanings.items() if not name]:
        problem = (
            f"no outcome is known for {_some(unknown)}. "
            f"Give a mapping of each word to one of: {', '.join(ENDINGS)}."
        )
        raise UnknownWords(str(cells.error(np.isin(said, unknown), "outcome", problem)), log.meanings)
    looks_counted = len(said) > 1 and cells.frame["rows"].max() == 1 and 1 < len(table.headings) < 4
    if asks and looks_counted and not found.keys() & {"count", "run"}:
        raise missing_column(
            table,
            "counts, though each outcome has just one row",
            "Name one (count=NAME), or read a row as one run: count=None.",
        )
    for word, count in zip(said, _counts(cells), strict=True):
        log.runs[ENDINGS[log.meanings.get(word, "ignore")]] += count
    if column_key(found.get("count", "count")) != "count":
        log.notes.append(f"Each row stands for as many runs as column {quoted(found['count'])} says.")


def _by_columns(log: Endings, table: Source, found: dict[str, str], meanings: dict[str, str]) -> None:
    headings = {f"column {i}": heading for i, heading in enumerate(meanings)}
    endings = {role: ENDINGS[meanings[heading]] for role, heading in headings.items()}
    cells = _tallied(table, headings, found)
    log.meanings.update(meanings)
    if empty := [heading for role, heading in headings.items() if cells.frame[role].isna().all()]:
        log.notes.append(f"Columns that are empty, and were read as never so: {_some(empty)}.")
    if any(cells.read(role, _is_count).any() for role in endings):
        _add_counts(log, cells, endings)
        return
    flags = zip(*(cells.read(role, _flag).tolist() for role in endings), strict=True)
    for i, (row, count) in enumerate(zip(flags, _counts(cells), strict=True)):
        ending = ANY.intersection(
            *(
                each if flag == "yes" else ANY - each
                for each, flag in zip(endings.values(), row, strict=True)
                if flag or "success" not in each  # A blank is "no" of a fault, and "not known" of success.
            )
        )
        if not ending:
            raise cells.error(
                np.arange(len(cells.frame)) == i, "column 0", "disagrees with the rest of its row."
            )
        log.runs[Ending() if ending == ANY else ending] += count


def _add_counts(log: Endings, cells: Cells, endings: dict[str, Ending]) -> None:
    _refuse_totals(cells)
    for role, ending in endings.items():
        log.runs[ending] += sum(_counts(cells, role))
    if "count" in cells.frame:
        rest, others = sum(_counts(cells)) - log.runs.total(), ANY.difference(*endings.values())
        if rest < 0:
            raise UnclearColumn(
                f"{log.name}: the outcomes add up to more than column {quoted(cells.headings['count'])}. "
                "Count each run under one outcome."
            )
        log.runs[others] += rest
    log.notes.append("Each column was read as counts of runs, and its rows were added up.")


def _refuse_totals(cells: Cells) -> None:
    """A last row that is the sum of the others in every column, where that is too large to be chance."""
    columns, rows = np.array([_counts(cells, role) for role in cells.headings]), cells.frame["rows"]
    is_sum = (2 * columns[:, -1] == columns.sum(axis=1)).all() and columns[:, -1].max() > 20
    if is_sum and cells.source.unit and rows.sum() > 2 and rows.iloc[-1] == 1:
        raise cells.error(rows.index == rows.index[-1], "column 0", "looks like a row of totals. Delete it.")


def _is_count(text: str) -> bool:
    try:
        return COUNT.read(text) > 1
    except InputError:
        return amount(text) > 1


def _flag(text: str) -> str:
    try:
        found = grade(text)
    except InputError:
        found = Grade.PARTIAL
    if found == Grade.PARTIAL:
        raise InputError(f"{quoted(text)} is not yes, no or a count. Has the table lost its header?")
    return "" if found >= Grade.UNSCORED else "yes" if found == Grade.PASSED else "no"


def _translations(meanings: dict[str, str]) -> list[str]:
    read = [f"{quoted(word)} as {name}" for word, name in meanings.items() if _key(word) != _key(name)]
    return [f"Read {listed(read[:20])}{', among others' * (len(read) > 20)}."] if read else []


def _repeated_runs(table: Source, found: dict[str, str]) -> list[str]:
    """A log with a row a step, or pasted twice, would count for more than it holds."""
    if "run" not in found or not table.unit:
        return []
    repeats = int(table.frame.filter([found["run"]]).dropna().duplicated().sum())
    fate = f"with the {quoted(found['run'])} of an earlier one counted again. Keep one row a run."
    return [f"{plural(repeats, 'row')} {fate}"] * bool(repeats)
