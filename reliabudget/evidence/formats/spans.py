"""How any tool's span is read. A tool's own part is a `SpanFormat`: where it keeps each field."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import lru_cache, partial
from typing import Any

from reliabudget.design.errors import InputError, quoted
from reliabudget.evidence.formats.log import ABSENT, Calls, Format, Json, Log, Status, at, first
from reliabudget.evidence.formats.nesting import Span, calls_among
from reliabudget.evidence.notes import counted
from reliabudget.evidence.scores import Grade, grade, is_set
from reliabudget.evidence.text import column_key

_KINDS = {
    "model": "model llm chat chatmodel completion textcompletion generatecontent generation response",
    "tool": "tool executetool function",
    "human": "human",
    "agent": "agent invokeagent createagent invokeworkflow workflow",
    # OpenTelemetry's own kinds tell nothing, and the rest are no work of the agent's.
    "": "internal server client producer consumer event score",
}
_KIND_OF = {word: kind for kind, words in _KINDS.items() for word in words.split()}
_FAILED = ("2", "2.0", "error", "status_code_error", "failure", "failed")
# LangSmith's. A run that was stopped on purpose may have an error's text too.
_UNFINISHED: dict[str, Status] = {"pending": "unknown", "interrupted": "paused", "cancelled": "skipped"}

# Frameworks raise to pause a run, or to hand it to another agent. Some tracers keep only the error's text.
_PAUSE = re.compile(
    r"([\w.]+\.)?(GraphInterrupt|NodeInterrupt|GraphDrained|ApprovalRequired|CallDeferred)\b"
    r"|[(\[]Interrupt\(|Graph drained:|FunctionToolResult\(.*ToolApprovalItem\(",
    re.DOTALL,
)
_HANDOVER = re.compile(r"([\w.]+\.)?ParentCommand\b|Command\(")

# OpenTelemetry's attributes, which other tools keep too.
_TOOL_NAME = "attributes.gen_ai.tool.name attributes.tool.name attributes.traceloop.entity.name"
_RAISED = "attributes.error.type attributes.pydantic_ai.tool.deferral.name"
_TRACER = "scope.name attributes.otel.scope.name attributes.otel.library.name metadata.scope.name"
_RESULT = (
    "output outputs.output span_data.output attributes.gen_ai.tool.call.result attributes.output.value "
    "attributes.traceloop.entity.output attributes.mlflow.spanOutputs"
)
_MODEL = "attributes.gen_ai.request.model attributes.llm.model_name"


@lru_cache(maxsize=1_000)
def kind_of(text: str, untyped: str = "") -> str:
    """model, tool, human, agent or code; or nothing, for a span that is no step."""
    word = column_key(text).removeprefix("spankind")
    return untyped if word in ("", "unknown") else _KIND_OF.get(word, "code")


def control_flow(*texts: object) -> Status | None:
    """The status of a call whose error is only a framework's way to pause or to hand over."""
    if any(_PAUSE.match(text) for text in texts if isinstance(text, str)):
        return "paused"
    if any(_HANDOVER.match(text) for text in texts if isinstance(text, str)):
        return "ok"
    return None


def error_type(text: object) -> str:
    """The name that an error's text starts with, less its module."""
    return re.split(r"[(:\n]", str(text or ""), maxsplit=1)[0].rpartition(".")[2]


def moment(time: object) -> float:
    """A time as a number that sorts, or infinity if there is none."""
    with suppress(ValueError):
        return float(str(time))
    with suppress(ValueError):
        when = datetime.fromisoformat(str(time))
        return when.replace(tzinfo=when.tzinfo or UTC).timestamp()
    return math.inf


@dataclass(frozen=True, kw_only=True)
class SpanFormat:
    """Most fields list paths into a span, such as `status.code`. The first that holds a value counts.

    marks: a span has all the paths in one of these.
    within: the fields that hold spans, or hold what does. With `bare`, a span may also stand alone.
    untyped: the kind of a span that states none, where only the user's own steps are such.
    success: its status. With `unset_is_ok`, as in OpenTelemetry, only a failure has to state one.
    error, message: text that only a failed span has, and text that any span may have.
    proof_of_run: what a tool's span lacks if it opened, waited for a person and never ran.
    plain: turns a span into plain fields, where the tool wraps them.
    """

    title: str
    marks: tuple[str, ...]
    within: str
    bare: bool = True
    name: str = "name"
    kind: str
    untyped: str = ""
    trace: str = "traceId trace_id traceID context.trace_id root_span_id"
    span: str = "spanId span_id spanID context.span_id id run_id"
    parent: str = (
        "parentSpanId parent_span_id parent_id parent_run_id parentObservationId parent_observation_id "
        "span_parents references.spanID parentSpanID"
    )
    run: str = ""
    start: str = (
        "startTimeUnixNano start_time_unix_nano start_time startTime started_at metrics.start created"
    )
    end: str = "endTimeUnixNano end_time_unix_nano end_time endTime ended_at metrics.end"
    success: str = ""
    unset_is_ok: bool = False
    error: str = ""
    message: str = (
        "status.message status.description status_message statusMessage attributes.otel.status_description"
    )
    proof_of_run: str = ""
    plain: Callable[[Json], Json] = dict

    @property
    def format(self) -> Format:
        return Format(self.title, lambda record: any(self._found(record, self.bare)), self.read)

    def is_span(self, record: Json) -> bool:
        return any(all(at(record, path) is not ABSENT for path in mark.split()) for mark in self.marks)

    def read(self, records: list[Json]) -> Log:
        spans = [self.plain(span) for record in records for span in self._found(record, self.bare)]
        return Log(spans, (), partial(self._calls, spans, _missing_pages(records)), "traces", self.title)

    def _found(self, holder: Any, may_be_span: bool, scope: Any = None) -> Iterator[Json]:
        """The spans in a record, each with the scope that OTLP states for a whole list of them."""
        if isinstance(holder, list):
            for each in holder:
                yield from self._found(each, may_be_span, scope)
        elif isinstance(holder, dict):
            if may_be_span and self.is_span(holder):
                yield holder | {"scope": scope} if scope else holder
            scope = holder.get("scope") or holder.get("instrumentationLibrary")
            for field in self.within.split():
                yield from self._found(holder.get(field), True, scope)

    def _calls(self, records: list[Json], notes: list[str], named: Mapping[str, str]) -> Calls:
        for role, path in named.items():
            if role not in vars(self) or (path and all(at(record, path) is ABSENT for record in records)):
                raise InputError(f"The spans have no field {quoted(path)} that can be read as {role}.")
            records = [record | {f"named_{role}": _named(role, at(record, path))} for record in records]
        fields = replace(self, **{role: f"named_{role}" for role in named})  # type: ignore[arg-type]
        spans = [fields._span(record) for record in records]
        # A blank error, end or result says something only if the export holds that field at all.
        has_errors = any(
            at(record, path) is not ABSENT for path in fields.error.split() for record in records
        )
        has_ends = any(span.end < math.inf for span in spans)
        proofs = {span: first(record, self.proof_of_run) for span, record in zip(spans, records, strict=True)}
        proving = {(span.name, span.tracer) for span in spans if proofs[span] not in (None, *_FAILED)}
        as_data = 0
        for span, record in zip(spans, records, strict=True):
            if span.status != "ok":
                continue
            is_stated = has_errors or first(record, fields.success)
            if _reports_error(record, first(record, _RESULT) if span.kind == "tool" else None):
                span.status, as_data = "failed", as_data + 1
            elif not self.unset_is_ok and (not is_stated or (has_ends and span.end == math.inf)):
                span.status = "unknown"
            elif span.kind == "tool" and (span.name, span.tracer) in proving:
                span.status = "paused" if proofs[span] is None else control_flow(proofs[span]) or "ok"
        found = calls_among(spans)
        fate = "that reported an error as data, not in its status, counted as failed."
        return Calls(found.runs, [*notes, *counted(as_data, "call", fate), *found.notes])

    def _span(self, record: Json) -> Span:
        name = first(record, self.name) or "unnamed"
        kind = kind_of(str(first(record, self.kind) or ""), self.untyped)
        if vercel_tool := first(record, "attributes.ai.toolCall.name"):
            kind = "tool"
        if kind == "tool" and "named_name" not in record:
            name = vercel_tool or first(record, _TOOL_NAME) or name
        stated, error = str(first(record, self.success)).lower(), first(record, self.error)
        exception = last_exception(record.get("events")) or first(record, _RAISED)
        texts = (exception, error, first(record, self.message))
        status = _UNFINISHED.get(stated, "failed" if error or stated in _FAILED else "ok")
        trace, span, parent, run = (
            str(first(record, paths) or "") for paths in (self.trace, self.span, self.parent, self.run)
        )
        return Span(
            str(name),
            kind,
            control_flow(*texts) or status,
            trace,
            span,
            parent,
            run,
            start=moment(first(record, self.start)),
            end=moment(first(record, self.end)),
            raised=error_type(next(filter(None, texts), "")),
            tracer=str(first(record, _TRACER) or ""),
            model=str(first(record, _MODEL) or ""),
            response=str(first(record, "attributes.gen_ai.response.id") or ""),
        )


def _named(role: str, value: Any) -> Any:
    """A field that the user named holds results in the user's own words."""
    if value is ABSENT or value is None:
        return None
    if role == "success":
        return "ok" if grade(str(value)) == Grade.PASSED else "error"
    return None if role == "error" and not is_set(str(value)) else value


def last_exception(events: object) -> str:
    """The type of the last exception among OpenTelemetry's events, which a table holds as text."""
    types: list[str] = re.findall(r"exception\.type\W+([\w.]+)", str(events))
    return types[-1] if types else ""


def _reports_error(record: Json, result: Any) -> bool:
    """Whether an error is in a span's attributes, or in a result of MCP's or a tool message of LangChain's."""
    flag = first(record, "attributes.error.type attributes.mcp.tool.result.is_error")
    if flag and str(flag).lower() != "false":
        return True
    if str(first(record, "attributes.gen_ai.tool.status")).lower() in _FAILED:
        return True
    is_error_message = at(result, "type") == "tool" and at(result, "status") == "error"
    return is_error_message or first(result, "isError is_error") is True


def _missing_pages(records: list[Json]) -> list[str]:
    """A note, if these are an API's answers and it had more to give."""
    pages = first(records[-1], "meta.totalPages")
    has_next = first(records[-1], "meta.cursor cursors.next next_page_token")
    if has_next or (isinstance(pages, int) and pages > len(records)):
        return ["The export has more pages than this file holds, whose calls are not counted. Join them all."]
    return []
