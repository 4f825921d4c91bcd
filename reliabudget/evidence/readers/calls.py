"""The calls that runs made, from spans or from a table with a row a call or a row a step."""

import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from reliabudget.design.errors import InputError, quoted
from reliabudget.evidence.formats import traces
from reliabudget.evidence.formats.log import counted
from reliabudget.evidence.formats.spans import kind_of
from reliabudget.evidence.readers.columns import Cells, Named, Roles, UnclearColumn, missing_column, select
from reliabudget.evidence.readers.nesting import steps_among_spans
from reliabudget.evidence.readers.scores import COUNT, Grade, amount, grade, is_set
from reliabudget.evidence.readers.sources import FORMATS, Source, as_table, log_source, open_source
from reliabudget.evidence.readers.tables import column_key
from reliabudget.progress import Progress

USUAL_NAMES = {
    "name": "name step_name tool_name span_name tool node step",
    "tool": "attributes.gen_ai.tool.name attributes.tool.name",
    "success": "success status_code status passed ok outcome result successes success_rate pass_rate",
    "error": "error failed is_error exception error_message error_rate failure_rate attributes.error.type",
    "calls": "calls n count total attempts",
    "failures": "failures errors n_failures n_errors failed",
    "run": "run run_id session_id attributes.session.id attributes.gen_ai.conversation.id conversation_id",
    "kind": "step_kind attributes.openinference.span.kind attributes.gen_ai.operation.name span_kind kind",
    "trace": "trace_id context.trace_id",
    "span": "span_id context.span_id",
    "parent": "parent_id parent_span_id",
    "start": "start_time start timestamp",
    "events": "events",
}

_RAISED = re.compile(r"exception\.type\W+([\w. ]+)")
_INTERRUPTS = ("GraphInterrupt", "NodeInterrupt")


class Calls(NamedTuple):
    """Rows in the order run: name, kind, calls, failures, passed_on and, where known, run and within."""

    name: str
    frame: pd.DataFrame
    notes: list[str]


def read_calls(
    source: Any,
    filename: str | None,
    progress: Progress | None,
    columns: dict[str, Named],
    needs_status: bool = True,
) -> Calls:
    roles = Roles(USUAL_NAMES, columns)
    table = _opened(source, filename, progress, roles)
    headings = {role: names[0] for role, names in roles.find(table).items()}
    by_step = {"calls", "failures"} <= headings.keys()
    if "name" not in headings or (
        needs_status and not by_step and not {"success", "error"} & headings.keys()
    ):
        role, what = ("success", "failures") if "name" in headings else ("name", "the step's name")
        remedy = f"Name one ({role}=NAME), or use name with status, or with calls and failures."
        raise missing_column(table, what, f"{remedy} {FORMATS['calls']}")
    rows = Cells(table, headings, select(table, headings))
    if rows.frame.empty:
        raise InputError(f"{table.name} has a header but no rows.")
    rows.refuse(rows.frame["name"].isna(), "name", "is empty. Every row needs its step.")
    frame = rows.frame.filter(["name", "run", "trace", "span", "parent", "start"]).astype(object)
    frame = frame.assign(kind=rows.read("kind", kind_of).astype(object), passed_on=0)
    if "tool" in headings and "name" not in columns:
        tools = rows.frame["tool"].astype(object)
        frame["name"] = tools.where(tools.notna() & (frame["kind"] == "tool"), frame["name"])
    notes = [*table.notes, *rows.lookalikes("name")]
    if by_step or ("calls" in headings and "span" not in headings and needs_status):
        frame = _each_step(rows, frame, notes)
    else:
        frame = _each_call(rows, frame, notes)
    if frame.empty:
        raise InputError(f"{table.name} holds no calls: all were skipped or interrupted.")
    return Calls(
        table.name, frame.filter(["name", "kind", "run", "calls", "failures", "passed_on", "within"]), notes
    )


def _opened(source: Any, filename: str | None, progress: Progress | None, roles: Roles) -> Source:
    """As a pandas table. A tracing tool's table of spans is read as its JSON would be."""
    known = roles.keys | {column_key(path) for each in traces.FLAT for path in each.paths}
    table = open_source(source, filename, "calls", known, progress)
    wanted = [heading for heading in table.headings if column_key(heading) in known]
    if not table.unit and wanted:
        table = Source(table.name, as_table(table.frame.select(*wanted).collect().to_pandas(), known))
    for each in traces.FLAT if table.shape == "table" else ():
        if each.is_span(dict.fromkeys(wanted)):
            cells = select(table, {heading: heading for heading in wanted}).astype(object)
            records: list[Any] = cells.where(cells.notna(), None).to_dict("records")
            return log_source(each.read(records), table.name, "calls", known)
    return table


def _each_step(rows: Cells, frame: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Rows that each stand for a number of calls."""
    rows.refuse_summary("name")
    calls = rows.read("calls", COUNT.read)
    rows.refuse(calls == 0, "calls", "is 0, which measures nothing. Delete the row.")
    if "failures" in rows.frame:
        failures = rows.read("failures", COUNT.read)
        rows.refuse(failures > calls, "failures", "is more than the number of calls.")
        return frame.assign(calls=calls, failures=failures)
    if (calls == 1).all():
        return _each_call(rows, frame, notes)
    role = "success" if "success" in rows.frame else "error"
    heading, count = rows.headings[role], rows.headings["calls"]
    values = rows.read(role, amount) / (100 if "%" in heading else 1)
    in_words = np.isnan(values).all() or column_key(heading) == "statuscode"
    if in_words and column_key(count) != "attempts":
        notes.append(f"Each row counted as so many calls as its column {quoted(count)} says.")
        return _each_call(rows, frame, notes, calls)
    rows.refuse(np.isnan(values) & (not in_words), role, "is not a number, as the others are.")
    called_rate = "%" in heading or "rate" in column_key(heading)
    rates = (values <= 1).all() and (called_rate or (values % 1 > 0).any())
    counts = not called_rate and (values % 1 == 0).all() and (values > 1).any() and (values <= calls).all()
    if in_words or not (rates or counts):
        raise UnclearColumn(
            f"{rows.source.name}, column {quoted(heading)}: is it one call's result, a rate from 0 to 1, or a "
            f"count out of {quoted(count)}? Add a column of failures, or read a row as one call: calls=None."
        )
    meaning = "the share, rounded to whole calls," if rates else "the number"
    fate = "went well" if role == "success" else "failed"
    notes.append(f"Column {quoted(heading)} was read as {meaning} of {quoted(count)} that {fate}.")
    so_many = np.rint(values * calls if rates else values).astype(np.int64)
    return frame.assign(calls=calls, failures=calls - so_many if role == "success" else so_many)


def _status(text: str) -> Grade:
    """A span that succeeded is usually UNSET."""
    word = text.upper().removeprefix("STATUS_CODE_").removeprefix("STATUSCODE.")
    return Grade.PASSED if word == "UNSET" else grade(word)


def _each_call(rows: Cells, frame: pd.DataFrame, notes: list[str], calls: Any = 1) -> pd.DataFrame:
    """Rows that each have one result."""
    numbered = column_key(rows.headings.get("success", "")) == "statuscode"
    codes = {"": "UNSET", "0": "UNSET", "1": "OK", "2": "ERROR"} if numbered else {}
    status = rows.read("success", lambda text: _status(codes.get(text, text)))
    for role in ("success", "error"):
        is_share = rows.read(role, lambda text: 0 < amount(text) < 1)
        rows.refuse(is_share, role, "is a rate, and not one call's result. Add a column of calls.")
    flagged = rows.read("error", is_set)
    failed = flagged | np.isin(status, [Grade.FAILED, Grade.PARTIAL, Grade.ERRORED])
    blank = (status == Grade.UNSCORED) & ~flagged & ("success" in rows.frame)
    skipped = status == Grade.SKIPPED
    notes += counted(int((blank * calls).sum()), "call", "with no status counted as not failed.")
    notes += counted(int((skipped * calls).sum()), "call", "left out, as skipped or still running.")
    raised = rows.read("events", lambda text: ["", *_RAISED.findall(text)][-1].rpartition(".")[2])
    paused = np.isin(raised, _INTERRUPTS)
    frame = frame.assign(calls=calls, failures=(failed & ~paused) * calls, paused=paused, raised=raised)
    frame = frame[~skipped]
    if "start" in frame:
        frame = frame.iloc[np.argsort(_times(frame["start"]), kind="stable")]
    if "trace" in frame:
        # An interrupt and its resume are two traces of one session, which only some of their spans may name.
        sessions = frame.groupby("trace")["run"].transform("first") if "run" in frame else frame["trace"]
        frame["run"] = sessions.where(sessions.notna(), frame["trace"])
        if frame["run"].nunique() < frame["trace"].nunique():
            notes.append("The traces of one session counted as one run.")
    if "span" in frame:
        copies = frame["span"].notna() & frame.duplicated([c for c in ("trace", "span") if c in frame])
        notes += counted(int(copies.sum()), "duplicate span", "left out.")
        frame = frame[~copies]
    if {"span", "parent"} <= {*frame} and len(frame):
        frame = steps_among_spans(frame, notes)
    fate = "left out: a pause is no failure, and its resume is the call."
    notes += counted(int(frame["paused"].sum()), "interrupt", fate)
    return frame[~frame["paused"]]


def _times(starts: "pd.Series[Any]") -> Any:
    numbers = pd.to_numeric(starts, errors="coerce")
    if numbers.notna().any():
        return numbers.to_numpy()
    return pd.to_datetime(starts, errors="coerce", utc=True, format="ISO8601").dt.tz_localize(None).to_numpy()
