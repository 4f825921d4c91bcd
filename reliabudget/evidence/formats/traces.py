"""Where each tracing tool keeps the fields of a span."""

from dataclasses import replace
from typing import Any

from reliabudget.evidence.formats.log import Json
from reliabudget.evidence.formats.spans import SpanFormat


def _attributes(*names: str) -> str:
    return " ".join(f"attributes.{name}" for name in names)


def _otlp_pairs(pairs: list[Json] | None) -> Json:
    return {pair.get("key"): _otlp_value(pair.get("value") or {}) for pair in pairs or ()}  # type: ignore[misc]


def _otlp_value(wrapped: Json) -> Any:
    """Each value is wrapped in the name of its type."""
    if "kvlistValue" in wrapped:
        return _otlp_pairs(wrapped["kvlistValue"].get("values"))
    return next(iter(wrapped.values()), None)


def _plain_otlp(span: Json) -> Json:
    events = [{"attributes": _otlp_pairs(event.get("attributes"))} for event in span.get("events") or ()]
    return span | {"attributes": _otlp_pairs(span.get("attributes")), "events": events}


def _plain_jaeger(span: Json) -> Json:
    def by_key(pairs: list[Json] | None) -> Json:
        return {pair["key"]: pair.get("value") for pair in pairs or ()}

    tags = by_key(span.get("tags"))
    events = [{"attributes": by_key(log.get("fields"))} for log in span.get("logs") or ()]
    status = "error" if str(tags.get("error")).lower() == "true" else tags.get("otel.status_code")
    return span | {"attributes": tags, "events": events, "status": status}


def _plain_openai(span: Json) -> Json:
    """The SDK's own spans around a run and a turn are written as custom ones, and are no steps."""
    data = span["span_data"]
    return span | {"kind": "" if (data.get("data") or {}).get("sdk_span_type") else data["type"]}


# Its attributes follow the GenAI, OpenInference, OpenLLMetry or Langfuse conventions.
_OTLP = SpanFormat(
    title="an OTLP trace",
    marks=("spanId",),
    within="resourceSpans batches scopeSpans instrumentationLibrarySpans spans",
    bare=False,
    tool_name=_attributes("gen_ai.tool.name", "tool.name", "traceloop.entity.name"),
    kind=_attributes(
        *("gen_ai.operation.name", "openinference.span.kind", "traceloop.span.kind", "llm.request.type"),
        "langfuse.observation.type",
    ),
    trace="traceId",
    span="spanId",
    parent="parentSpanId",
    session=_attributes("session.id", "gen_ai.conversation.id"),
    start="startTimeUnixNano",
    status="status.code",
    raised=_attributes("error.type"),
    error_flags=_attributes("error.type", "mcp.tool.result.is_error"),
    result=_attributes("gen_ai.tool.call.result", "output.value", "traceloop.entity.output"),
    plain=_plain_otlp,
)
_CONSOLE = replace(
    _OTLP,
    title="OpenTelemetry's console output",
    marks=("context.span_id status.status_code",),
    within="",
    bare=True,
    trace="context.trace_id",
    span="context.span_id",
    parent="parent_id",
    start="start_time",
    status="status.status_code",
    plain=dict,
)
_JAEGER = replace(
    _OTLP,
    title="a Jaeger trace",
    marks=("spanID operationName",),
    within="data spans",
    name="operationName",
    trace="traceID",
    span="spanID",
    parent="references.spanID parentSpanID",
    start="startTime",
    status="status",
    plain=_plain_jaeger,
)
_MLFLOW = SpanFormat(
    title="an MLflow trace",
    marks=("attributes.mlflow.spanType", "attributes.mlflow.traceRequestId"),
    within="traces data spans",
    kind="attributes.mlflow.spanType",
    trace="trace_id context.trace_id",
    span="span_id context.span_id",
    parent="parent_span_id parent_id",
    start="start_time_unix_nano start_time",
    status="status.code status_code",
    result="attributes.mlflow.spanOutputs",
)
_LANGSMITH = SpanFormat(
    title="a LangSmith export",
    marks=("run_type parent_run_id", "run_type trace_id"),
    within="runs child_runs",
    kind="run_type",
    trace="trace_id",
    span="id",
    parent="parent_run_id",
    # Its own session_id is the project.
    session="extra.metadata.thread_id extra.metadata.session_id extra.metadata.conversation_id",
    start="start_time",
    status="status",
    error="error",
    result="outputs.output",
)
_LANGFUSE = SpanFormat(
    title="a Langfuse export",
    marks=("type level traceId", "type level trace_id"),
    within="data trace observations",
    name="name type",
    kind="type",
    trace="traceId trace_id",
    span="id",
    parent="parentObservationId parent_observation_id",
    session="sessionId session_id",
    start="startTime start_time",
    status="level",
    raised="statusMessage status_message",
    result="output",
)
_OPENAI_AGENTS = SpanFormat(
    title="an OpenAI Agents SDK trace",
    marks=("span_data trace_id",),
    within="data",
    name="span_data.name span_data.model span_data.type",
    kind="kind",
    trace="trace_id",
    span="id",
    parent="parent_id",
    start="started_at",
    error="error.message",
    result="span_data.output",
    plain=_plain_openai,
)
_BRAINTRUST = SpanFormat(
    title="a Braintrust log",
    marks=("root_span_id span_attributes",),
    within="events data",
    name="span_attributes.name",
    kind="span_attributes.type",
    trace="root_span_id",
    span="span_id",
    parent="span_parents",
    start="metrics.start created",
    error="error",
    result="output",
)

FORMATS = tuple(
    each.format
    for each in (_MLFLOW, _OTLP, _CONSOLE, _JAEGER, _LANGSMITH, _LANGFUSE, _OPENAI_AGENTS, _BRAINTRUST)
)
# These are exported as tables too.
FLAT = (_LANGSMITH, _LANGFUSE)
