"""The calls that runs made, from spans or from a table with a row a call or a row a step."""

import re
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from reliabudget.design.errors import InputError, quoted
from reliabudget.evidence.formats import traces
from reliabudget.evidence.formats.files import Table
from reliabudget.evidence.formats.log import Call, Calls, Status
from reliabudget.evidence.formats.nesting import Span, calls_among
from reliabudget.evidence.formats.spans import control_flow, error_type, kind_of, last_exception, moment
from reliabudget.evidence.notes import counted
from reliabudget.evidence.reader.cells import Cells
from reliabudget.evidence.reader.questions import Answer, Options, as_list
from reliabudget.evidence.reader.roles import IGNORE, Columns, Kind, Role, open_table, read_cells
from reliabudget.evidence.scores import COUNT, Grade, as_number, grade, is_count, is_error
from reliabudget.evidence.text import column_key
from reliabudget.progress import Progress


def _arrange(table: Table, columns: Columns, options: Options) -> None:
    """A row is a step with its calls and failures, or else has one result."""
    if {"calls", "failures"} <= columns.keys():
        columns |= {"success": [], "error": []}
        columns["failures"] = columns["failures"] if "failures" in options else columns["failures"][:1]
    else:
        columns["failures"] = []


def _may_be_failures(cells: Cells, heading: str) -> bool:
    """Whether a column's numbers fit among the calls that did not fail, and are not simply all of those."""
    if "failures" not in cells.frame or heading in ("typical", "passed_on"):  # As `read_steps` wrote them
        return False
    rest = cells.read("calls", as_number) - sum(
        cells.read(role, as_number) for role in cells.all_of("failures")
    )
    numbers = cells.table.text(heading).astype(object).fillna("0").map(as_number)
    return not (numbers > rest).any() and (numbers < rest).any()


STEPS = Kind(
    key="steps",
    title="traces or step counts",
    shape="Steps are read from OpenTelemetry, LangSmith, Langfuse, OpenAI Agents, MLflow and Braintrust traces, "
    "Inspect and τ-bench logs, and tables of name with status, or with calls and failures.",
    roles={
        "name": Role("the step's name", "name step_name tool_name span_name tool node step"),
        "tool": Role("the tool's name", "attributes.gen_ai.tool.name attributes.tool.name"),
        "success": Role(
            "success or failure",
            "success status_code status passed ok outcome result successes success_rate pass_rate",
        ),
        "error": Role(
            "an error",
            "error failed is_error exception error_message error_rate failure_rate attributes.error.type",
        ),
        "calls": Role("the number of calls", "calls n count total requests invocations attempts"),
        "failures": Role(
            "the number of failures", "failures errors n_failures n_errors failed", several=True
        ),
        "run": Role(
            "the run",
            "run run_id session_id attributes.session.id attributes.gen_ai.conversation.id conversation_id",
        ),
        "kind": Role(
            "the step's kind",
            "step_kind attributes.openinference.span.kind attributes.gen_ai.operation.name span_kind kind",
        ),
        "trace": Role("the trace's id", "trace_id context.trace_id"),
        "span": Role("the span's id", "span_id context.span_id"),
        "parent": Role("the parent span's id", "parent_id parent_span_id"),
        "start": Role("the time it started", "start_time start timestamp"),
        "events": Role("the span's events", "events"),
        **IGNORE,
    },
    needs=(("name",), ("success", "error", "failures")),
    verdicts=("success", "error"),
    counts=("calls", "failures"),
    may_be_counted=lambda cells: not cells.all_of("calls", "run", "trace", "span"),
    may_be_a_part=_may_be_failures,
    groups=("name",),
    words=("timeouts", "errors", "exceptions", "crashes"),
    arrange=_arrange,
)

_STATUSES: dict[Grade, Status] = {Grade.PASSED: "ok", Grade.UNSCORED: "unknown", Grade.SKIPPED: "skipped"}
_LEFT_OUT = {
    "unknown": ("call", "with no status, or still running, left out."),
    "skipped": ("skipped call", "left out."),
    "paused": ("interrupt", "left out: a pause is no failure, and its resume is the call."),
}


class CallTable(NamedTuple):
    """Rows in the order run: name, kind, run, within, status, and the number of such `calls`.

    runs: all the runs, of which some may make no call. It is empty if the source names none.
    """

    source: Table
    frame: pd.DataFrame
    runs: list[str]
    notes: list[str]


def read_calls(
    source: Any,
    filename: str | None,
    progress: Progress | None,
    options: Options,
    needs_status: bool = True,
) -> CallTable:
    """The calls in a source. With `needs_status`, only those that are known to have gone well or badly."""
    kind = STEPS if needs_status else replace(STEPS, needs=STEPS.needs[:1])
    table = _with_spans(open_table(kind, source, filename, options, progress).whole())
    if table.calls:
        roles = options.keys() - {"totals", "ignore"}  # Those two settle questions, which spans never raise.
        fields = {role: "".join(as_list(options[role])[:1]) for role in roles}
        frame, runs, notes = _as_frame(table.calls(fields))
    elif table.shape == "results":
        raise InputError(f"{table.name} holds no calls. {STEPS.shape}")
    else:
        frame, runs, notes = _in_table(read_cells(kind, table, options), options, needs_status)
    for status, (noun, fate) in _LEFT_OUT.items():
        if needs_status or status != "unknown":
            left_out = frame["status"] == status
            if status == "unknown" and left_out.all() and len(frame):
                raise InputError(
                    f"{table.name} has no status or error for any call, so it shows nothing about failures. "
                    "Export it again with those fields. For langsmith-cli, add --full."
                )
            notes += counted(int(frame["calls"][left_out].sum()), noun, fate)
            frame = frame[~left_out]
    if frame.empty:
        raise InputError(f"{table.name} holds no calls: all were skipped or interrupted.")
    return CallTable(table, frame, runs, notes)


def _as_frame(found: Calls) -> tuple[pd.DataFrame, list[str], list[str]]:
    rows = [(run or None, *call, 1) for run, calls in found.runs.items() for call in calls]
    frame = pd.DataFrame(rows, columns=["run", *Call._fields, "calls"])
    return frame, [run for run in found.runs if run], list(found.notes)


def _with_spans(table: Table) -> Table:
    """A tracing tool's table of spans is read as its JSON would be."""
    tool = next((each for each in traces.FLAT if each.is_span(dict.fromkeys(table.headings))), None)
    if table.calls or not tool:
        return table
    cells = pd.DataFrame({heading: table.text(heading) for heading in table.headings}).astype(object)
    records: list[Any] = cells.where(cells.notna(), None).to_dict("records")
    return replace(table, calls=tool.read(records).calls)


def _in_table(rows: Cells, options: Options, needs_status: bool) -> tuple[pd.DataFrame, list[str], list[str]]:
    """The calls, runs and notes of a table of the user's own."""
    headings = rows.headings
    rows.refuse(rows.frame["name"].isna(), "name", "is empty. Every row needs its step.")
    frame = rows.frame.reindex(columns=["name", "run", "within"]).astype(object)
    frame = frame.assign(kind=rows.read("kind", kind_of).astype(object))
    if "tool" in headings and "name" not in options:
        tools = rows.frame["tool"].astype(object)
        frame["name"] = tools.where(tools.notna() & (frame["kind"] == "tool"), frame["name"])
    notes = [*rows.notes, *rows.lookalikes("name")]
    if "failures" in headings or ("calls" in headings and "span" not in headings and needs_status):
        frame = _each_step(rows, frame, notes)
    elif {"span", "parent"} <= headings.keys():
        frame, runs, assumed = _as_frame(calls_among(_spans(rows, _each_call(rows, frame))))
        return frame, runs, notes + assumed
    else:
        frame = _each_call(rows, frame)
    if "trace" in headings:
        frame["run"] = frame["run"].fillna(rows.frame["trace"].astype(object))
    if "start" in headings:
        starts = pd.Series(rows.read("start", moment), rows.frame.index)[frame.index]
        frame = frame.iloc[np.argsort(starts.to_numpy(), kind="stable")]
    return frame.reset_index(drop=True), list(frame["run"].dropna().unique()), notes


def _each_step(rows: Cells, frame: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Rows that each stand for a number of calls."""
    calls = rows.read("calls", COUNT.read)
    rows.refuse(calls == 0, "calls", "is 0, which measures nothing. Delete the row.")
    if "failures" in rows.frame:
        failures = sum(rows.read(role, COUNT.read) for role in rows.all_of("failures"))
        rows.refuse(failures > calls, "failures", "is more than the number of calls.")
        return _by_status(frame, calls, failures)
    if (calls == 1).all():
        return _each_call(rows, frame)
    role = "success" if "success" in rows.frame else "error"
    heading, count = rows.headings[role], rows.headings["calls"]
    values = rows.read(role, as_number) / (100 if "%" in heading else 1)
    in_words = np.isnan(values).all() or column_key(heading) == "statuscode"
    if in_words and column_key(count) != "attempts":
        notes.append(f"Each row counted as so many calls as its column {quoted(count)} says.")
        return _each_call(rows, frame, calls)
    rows.refuse(np.isnan(values) & (not in_words), role, "is not a number, as the others are.")
    called_rate = "%" in heading or "rate" in column_key(heading)
    rates = (values <= 1).all() and (called_rate or (values % 1 > 0).any())
    counts = not called_rate and (values % 1 == 0).all() and (values > 1).any() and (values <= calls).all()
    if in_words or not (rates or counts):
        raise rows.question(
            role,
            f"is it one call's result, a rate from 0 to 1, or a count out of {quoted(count)}? "
            "For counts, add a column of failures.",
            Answer("A row is one call", {"calls": None}),
        )
    meaning = "the share, rounded to whole calls," if rates else "the number"
    fate = "went well" if role == "success" else "failed"
    notes.append(f"Column {quoted(heading)} was read as {meaning} of {quoted(count)} that {fate}.")
    so_many = np.rint(values * calls if rates else values).astype(np.int64)
    return _by_status(frame, calls, calls - so_many if role == "success" else so_many)


def _by_status(frame: pd.DataFrame, calls: Any, failures: Any) -> pd.DataFrame:
    """Two rows for each: its calls that went well, and those that failed."""
    return pd.concat(
        [frame.assign(status="ok", calls=calls - failures), frame.assign(status="failed", calls=failures)]
    )


def _status(text: str) -> Status:
    """A span that succeeded is usually UNSET."""
    word = text.upper().removeprefix("STATUS_CODE_").removeprefix("STATUSCODE.")
    return "ok" if word == "UNSET" else _STATUSES.get(grade(word), "failed")


def _coded_status(text: str) -> Status:
    """By the numbers of OpenTelemetry, or of HTTP."""
    if re.fullmatch(r"2|[45]\d\d", text):
        return "failed"
    return "ok" if re.fullmatch(r"[01]?|[123]\d\d", text) else _status(text)


def _each_call(rows: Cells, frame: pd.DataFrame, calls: Any = 1) -> pd.DataFrame:
    """Rows that each have one result."""
    for role in ("success", "error"):
        is_share = rows.read(role, lambda text: 0 < as_number(text) < 1)
        rows.refuse(is_share, role, "is a rate, and not one call's result. Add a column of calls.")
    if column_key(rows.headings.get("success", "")) == "statuscode":
        status = rows.read("success", _coded_status).astype(object)
    else:
        are_counts = rows.read("success", is_count)
        rows.refuse(are_counts, "success", "is not one call's result. Add a column of calls.")
        status = rows.read("success", _status).astype(object)
    flagged = rows.read("error", is_error)
    # Where only failures are ever marked, a blank is how the table says that a call went well.
    if not (status == "ok").any() and ("error" in rows.frame or (status == "failed").any()):
        status[status == "unknown"] = "ok"
    status[flagged & (status != "skipped")] = "failed"
    for role, text_of in (("error", str), ("events", last_exception)):
        signals = rows.read(role, lambda cell, text_of=text_of: control_flow(text_of(cell)) or "")  # type: ignore[misc]
        status = np.where(signals != "", signals, status)
    return frame.assign(status=status, calls=calls)


def _spans(rows: Cells, frame: pd.DataFrame) -> list[Span]:
    ids = [rows.read(role, str).tolist() for role in ("trace", "span", "parent", "run")]
    raised = rows.read("events", lambda events: error_type(last_exception(events)))
    fields = (frame["name"], frame["kind"], frame["status"], *ids, raised, rows.read("start", moment))
    return [Span(*each) for each in zip(*fields, strict=True)]
