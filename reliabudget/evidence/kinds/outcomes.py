"""A log of how real runs ended. Each word in it stands for the outcomes that such a run may have had."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from reliabudget.analysis.metrics import METRICS
from reliabudget.design.blocks import HARMS, OUTCOMES
from reliabudget.design.errors import InputError, quoted
from reliabudget.design.values import Choice, argument
from reliabudget.evidence.formats.files import Table
from reliabudget.evidence.kinds import periods
from reliabudget.evidence.notes import counted
from reliabudget.evidence.reader.cells import Cells
from reliabudget.evidence.reader.questions import Options, Question
from reliabudget.evidence.reader.roles import IGNORE, Columns, Kind, Role, open_table, read_cells
from reliabudget.evidence.reader.tally import tally
from reliabudget.evidence.scores import COUNT, Grade, grade_or_none, is_count, is_error
from reliabudget.evidence.text import column_key
from reliabudget.words import listed

Outcomes = frozenset[str]

ANY = Outcomes(OUTCOMES)
GROUPS = {name: Outcomes([name]) for name in OUTCOMES} | {
    "finished": ANY - {"escalated"},
    "wrong": Outcomes(HARMS),
    "failed": ANY - {"success"},
    "ignore": Outcomes(),
}
MEANINGS = {name: METRICS[name].label for name in OUTCOMES} | {
    "finished": "Finished, right or not",
    "wrong": "Wrong in any way",
    "failed": "Anything but success",
    "ignore": "Left out",
}

_WORDS = {
    "success": "succeeded successful successes succeed correct right pass passed true",
    "escalated": "escalation escalations escalate escalated_to_human handoff handoffs handed_off handover "
    "handed_over human to_human person to_a_person manual manual_review needs_review transferred "
    "error errors errored exception exceptions raised crash crashes crashed timeout timeouts timed_out",
    "silent_failure": "silent silent_failures silent_error wrong_answer wrong_unnoticed",
    "wrong_action": "wrong_actions acted_wrongly bad_action incorrect_action",
    "duplicate_action": "duplicate_actions duplicate duplicates duplicated double_action acted_twice",
    "finished": "completed complete done ok resolved closed automated auto_resolved contained not_escalated",
    "wrong": "incorrect harm harmful",
    "failed": "fail fails failure failures unsuccessful unresolved false",
    "ignore": "running pending in_progress queued skipped na nan none null",
}
_USUAL = {
    prefix + column_key(word): name
    for name, words in _WORDS.items()
    for word in (name, MEANINGS[name] if name in OUTCOMES else name, *words.split())
    for prefix in ("", "is", "was", "n", "num")
    if not prefix or name != "ignore"
}


@dataclass(frozen=True, eq=False)
class OutcomeLog:
    """How many `runs` ended in each group of outcomes, and the same in each of the `periods`, oldest first.

    meanings: each word in the log, and which of GROUPS it was read as.
    notes: all that was assumed or left out in reading.
    """

    name: str
    runs: Counter[Outcomes]
    periods: dict[str, Counter[Outcomes]]
    meanings: dict[str, str]
    notes: list[str]


def runs_with(runs: Counter[Outcomes], group: Outcomes) -> tuple[int, int]:
    """How many runs surely had one of these outcomes, and how many may have."""
    return sum(n for each, n in runs.items() if each <= group), sum(
        n for each, n in runs.items() if each & group
    )


def _key(word: object) -> str:
    """Signs count in a word that is a number, or nothing else."""
    text = str(word).strip()
    return column_key(text) if any(map(str.isalpha, text)) else text


def _mapped(options: Options) -> dict[str, str]:
    if not isinstance(mapping := options.get("mapping") or {}, Mapping):
        raise InputError('Give the mapping as your words and their outcomes, like {"AUTO": "finished"}.')
    return {
        _key(word): argument(f"The mapping of {quoted(word)}", name, Choice(tuple(GROUPS)))
        for word, name in mapping.items()
    }


def _arrange(table: Table, columns: Columns, options: Options) -> None:
    """With no column of words, each outcome has a column under its own name, and "total" counts the runs."""
    taken = {heading for headings in columns.values() for heading in headings}
    free = [heading for heading in table.headings if heading not in taken]
    words, found = _USUAL | _mapped(options), {}
    found["period"] = [heading for heading in free if periods.are_dates(table.spellings(heading))]
    columns.get("period", []).sort(key=lambda heading: not periods.are_dates(table.spellings(heading)))
    if "outcome" not in columns:
        found["count"] = [heading for heading in free if column_key(heading) == "total"]
        found["outcomes"] = [
            heading
            for heading in free
            if words.get(_key(heading), "ignore") != "ignore" and "%" not in heading
        ]
    for role in found.keys() - columns.keys() - options.keys():
        columns[role] = found[role]


def _has_counts_by_outcome(cells: Cells) -> bool:
    """Columns of 0 and 1 alone say no and yes, unless each row sums up a period."""
    roles = [] if "outcome" in cells.frame else cells.all_of("outcomes")
    if any(is_count(text) for role in roles for text in cells.frame[role].cat.categories):
        return True
    return bool(roles) and {"count", "period"} <= cells.headings.keys() and cells.frame["period"].is_unique


LOG = Kind(
    key="log",
    title="a production log",
    shape="A log is a table (CSV, xlsx, JSON Lines, Parquet) with an outcome for each run, or counts by outcome.",
    roles={
        "outcome": Role(
            "the outcome",
            "outcome final_outcome ending result final_status status final_state end_state state resolution "
            "disposition",
        ),
        "outcomes": Role("the outcome that its heading names", several=True),
        "count": Role(
            "the number of runs", "count runs n run_count n_runs num_runs number_of_runs total_runs frequency"
        ),
        "run": Role("the run's id", "run_id run trace_id"),
        "period": Role(
            "the date or period",
            "period date timestamp datetime created_at started_at start_time week_start week month day quarter",
        ),
        "year": Role("the period's year", "year"),
        "version": Role(
            "the agent's version",
            "version agent_version app_version prompt_version model_version release build deployment",
        ),
        **IGNORE,
    },
    needs=(("outcome", "outcomes"),),
    verdicts=("outcome", "outcomes"),
    counts=("count", "outcomes"),
    may_be_counted=lambda cells: not cells.all_of("count", "run") or _has_counts_by_outcome(cells),
    groups=("period", "version", "year"),
    words=_USUAL.keys(),
    faults={word for word, name in _USUAL.items() if "success" not in GROUPS[name]},
    settings=("mapping",),
    arrange=_arrange,
)


def read_log(source: Any, *, filename: str | None = None, **options: Any) -> OutcomeLog:
    """A row a run, a row an outcome with its count, or a column an outcome with counts or yes and no."""
    mapped = _mapped(options)
    cells = read_cells(LOG, open_table(LOG, _as_table(source), filename, options), options)
    by_columns = _has_counts_by_outcome(cells)
    if "run" in cells.frame:
        fate = (
            f"with the {quoted(cells.headings['run'])} of an earlier one counted again. Keep one row a run."
        )
        cells.notes.extend(counted(int(cells.frame["run"].dropna().duplicated().sum()), "row", fate))
    if "period" not in {*options, *cells.headings}:
        periods.ask_about(cells, LOG, is_counted=by_columns or "count" in cells.frame)
    cells = periods.of_latest_version(periods.with_years(tally(cells, ["run"])))
    meanings = _meanings(cells, _USUAL | mapped)
    rows = _runs_by_column(cells, meanings) if by_columns else _runs_by_row(cells, meanings)
    vague = [word for word in meanings if _key(word).startswith("succe") and _key(word) not in mapped]
    if vague and {*rows["group"]} <= {GROUPS[name] for name in ("success", "escalated", "ignore")}:
        meanings |= dict.fromkeys(vague, "finished")
        rows = rows.assign(group=rows["group"].map(lambda x: GROUPS["finished"] if "success" in x else x))
        cells.notes.append(
            f"No run is logged as wrong, so {quoted(vague[0])} may mean only that a run finished. "
            "If those runs were graded, map it to success."
        )
    ended = rows["group"].map(bool).to_numpy(bool)
    cells.notes.extend(
        counted(rows["runs"][~ended].sum(), "run", "left out, as blank, unfinished or ignored.")
    )
    rows = rows[ended & (rows["runs"] > 0)]
    if rows.empty:
        raise InputError(f"{cells.table.name} holds no run that ended.")
    if read := [f"{quoted(word)} as {name}" for word, name in meanings.items() if _key(word) != _key(name)]:
        cells.notes.append(f"Read {listed(read[:20])}.")
    by_period = {label: _summed(each) for label, each in periods.split(cells, rows).items()}
    return OutcomeLog(cells.table.name, _summed(rows), by_period, meanings, cells.notes)


def _summed(rows: pd.DataFrame) -> Counter[Outcomes]:
    return Counter(rows.groupby("group", sort=False)["runs"].sum().to_dict())  # type: ignore[arg-type]


def _as_table(source: Any) -> Any:
    """Counts by outcome may be a mapping or a series, and runs a list or a series."""
    if isinstance(source, Mapping) or (isinstance(source, pd.Series) and source.dtype.kind in "iuf"):
        return pd.DataFrame(list(source.items()), columns=["outcome", "count"], dtype=object)
    return pd.DataFrame({"outcome": source}) if isinstance(source, list | tuple | pd.Series) else source


def _meanings(cells: Cells, known: dict[str, str]) -> dict[str, str]:
    words = [*cells.read("outcome", str).tolist(), *(cells.headings[x] for x in cells.all_of("outcomes"))]
    meanings = {word: known.get(_key(word), "") for word in dict.fromkeys(words) if word}
    if unknown := [word for word, name in meanings.items() if not name]:
        where = np.isin(cells.read("outcome", str), unknown)
        raise Question(
            f"{cells.place('outcome', where) if where.any() else cells.table.name}: no outcome is known for "
            f"{listed([*map(quoted, unknown[:8])])}. A word may mean {', '.join(GROUPS)}.",
            words=unknown,
        )
    return meanings


def _runs_in(cells: Cells, role: str) -> "pd.Series[int]":
    return cells.frame["rows"] * (cells.read(role, COUNT.read) if role in cells.frame else 1)


def _runs_by_column(cells: Cells, meanings: dict[str, str]) -> pd.DataFrame:
    groups = {role: GROUPS[meanings[cells.headings[role]]] for role in cells.all_of("outcomes")}
    parts = [(group, _runs_in(cells, role)) for role, group in groups.items()]
    others = ANY.difference(*groups.values())
    if "count" in cells.frame:
        rest = _runs_in(cells, "count") - sum(runs for _, runs in parts)
        cells.refuse(rest < 0, "count", "the outcomes add up to more. Count each run under one outcome.")
        parts.append((others, rest[rest > 0]))
    elif "success" in others or not any("success" not in group for group in groups.values()):
        raise Question(f"{cells.table.name} counts some outcomes, and not all the runs.", role="count")
    return pd.concat(pd.DataFrame({"group": [group] * len(runs), "runs": runs}) for group, runs in parts)


def _runs_by_row(cells: Cells, meanings: dict[str, str]) -> pd.DataFrame:
    """Each row's word, narrowed by its columns of yes and no. Where they differ, the fault is believed."""
    said: dict[Outcomes, Any] = {}
    for role in cells.all_of("outcomes"):
        group = GROUPS[meanings[cells.headings[role]]]
        said[group] = np.maximum(said.get(group, -1), cells.read(role, partial(_yes_or_no, group)))
    flagged = np.full(len(cells.frame), ANY)
    for group, answers in said.items():
        if_blank = ANY if "success" in group else ANY - group  # "No" of a fault, "not known" of success
        flagged = flagged & np.array([ANY - group, group, if_blank])[answers] if group else flagged
    if said:
        cells.refuse(~flagged.astype(bool), "outcomes", "disagrees with the rest of its row.")
    if "outcome" in cells.frame:
        named = cells.read("outcome", lambda word: GROUPS[meanings.get(word, "ignore")])
        groups = list(map(_reconciled, named, flagged))
    else:
        groups = [Outcomes() if each == ANY else each for each in flagged]
    if column_key(cells.headings.get("count", "count")) != "count":
        cells.notes.append(
            f"Each row stands for as many runs as column {quoted(cells.headings['count'])} says."
        )
    return pd.DataFrame({"group": groups, "runs": _runs_in(cells, "count")})


def _reconciled(named: Outcomes, flagged: Outcomes) -> Outcomes:
    if named & flagged:
        return named & flagged
    is_flag_worse = "success" not in flagged and not (named and named <= GROUPS["wrong"])
    return flagged if is_flag_worse else named


def _yes_or_no(group: Outcomes, text: str) -> int:
    """1, 0, or −1 for a blank. Under the name of a fault, a message or an error's code is a yes."""
    found = Grade.PASSED if text.lower() == "x" else grade_or_none(text)
    if found is not None and found not in (Grade.PARTIAL, Grade.ERRORED):
        return {Grade.PASSED: 1, Grade.FAILED: 0}.get(found, -1)
    if "success" not in group and text.removeprefix("-").isdecimal():
        return int(is_error(text))
    if "success" in group or not any(map(str.isalpha, text)) or (found is None and _key(text) in _USUAL):
        raise InputError(f"{quoted(text)} is not yes, no or a count. Has the table lost its header?")
    return 1
