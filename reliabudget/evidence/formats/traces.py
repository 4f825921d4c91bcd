"""How each tracing tool's spans are known, and where they differ from the usual."""

from dataclasses import replace
from typing import Any

from reliabudget.evidence.formats.log import Json, first
from reliabudget.evidence.formats.spans import SpanFormat


def _by_key(pairs: list[Json] | Json | None) -> Json:
    """OTLP's attributes, or Jaeger's tags, as a mapping."""
    if isinstance(pairs, dict):
        return pairs
    return {pair["key"]: _unwrapped(pair.get("value")) for pair in pairs or ()}


def _unwrapped(value: Any) -> Any:
    """OTLP wraps each value in the name of its type."""
    if not isinstance(value, dict):
        return value
    if "kvlistValue" in value:
        return _by_key(value["kvlistValue"].get("values"))
    return next(iter(value.values()), None)


def _plain_otlp(span: Json) -> Json:
    events = [{"attributes": _by_key(event.get("attributes"))} for event in span.get("events") or ()]
    return span | {"attributes": _by_key(span.get("attributes")), "events": events}


def _plain_jaeger(span: Json) -> Json:
    tags = _by_key(span.get("tags"))
    events = [{"attributes": _by_key(log.get("fields"))} for log in span.get("logs") or ()]
    status = "error" if str(tags.get("error")).lower() == "true" else tags.get("otel.status_code")
    end = span.get("startTime", 0) + span["duration"] if "duration" in span else None
    return span | {"attributes": tags, "events": events, "status": status, "endTime": end}


def _plain_langfuse(span: Json) -> Json:
    """What came in by OpenTelemetry keeps its attributes in its metadata."""
    return span | {"attributes": first(span, "metadata.attributes")}


def _plain_openai(span: Json) -> Json:
    """The SDK's own spans around a run and a turn are written as custom ones, and are no steps."""
    return span | {"kind": "" if first(span, "span_data.data.sdk_span_type") else span["span_data"]["type"]}


def _plain_braintrust(span: Json) -> Json:
    """A scorer's own model calls, and lines of a log, are spans too. They are no work of the agent's."""
    kind = first(span, "span_attributes.type")
    is_aside = kind == "log" or first(span, "span_attributes.purpose") == "scorer"
    return span | {"kind": "event" if is_aside else kind}


# Its attributes follow the GenAI, OpenInference, OpenLLMetry or Langfuse conventions.
_OTLP = SpanFormat(
    title="an OTLP trace",
    marks=("spanId",),
    within="resourceSpans batches scopeSpans instrumentationLibrarySpans spans",
    bare=False,
    kind="attributes.gen_ai.operation.name attributes.openinference.span.kind attributes.traceloop.span.kind "
    "attributes.llm.request.type attributes.langfuse.observation.type",
    run="attributes.session.id attributes.gen_ai.conversation.id",
    success="attributes.langsmith.metadata.ls_run_status status.code",
    unset_is_ok=True,
    proof_of_run="attributes.gen_ai.tool.status",  # Strands Agents
    plain=_plain_otlp,
)
_CONSOLE = replace(
    _OTLP,
    title="OpenTelemetry's console output",
    marks=("context.span_id status.status_code",),
    within="spans",
    bare=True,
    success="status.status_code",
    plain=dict,
)
_PHOENIX = replace(
    _CONSOLE,
    title="a Phoenix export",
    marks=("context.span_id status_code",),
    kind=f"{_OTLP.kind} span_kind",
    success="status_code",
)
_JAEGER = replace(
    _OTLP,
    title="a Jaeger trace",
    marks=("spanID operationName",),
    within="data spans",
    name="operationName",
    success="status",
    plain=_plain_jaeger,
)
_MLFLOW = SpanFormat(
    title="an MLflow trace",
    marks=("attributes.mlflow.spanType", "attributes.mlflow.traceRequestId"),
    within="traces data spans",
    kind="attributes.mlflow.spanType",
    untyped="code",
    success="status.code status_code",
    unset_is_ok=True,
)
_LANGSMITH = SpanFormat(
    title="a LangSmith export",
    marks=("run_type parent_run_id", "run_type trace_id"),
    within="runs child_runs spans",
    kind="run_type",
    # Its own session_id is the project. langsmith-cli moves the metadata.
    run=" ".join(
        f"{metadata}.{key}"
        for metadata in ("extra.metadata", "custom_metadata")
        for key in ("thread_id", "session_id", "conversation_id")
    ),
    success="status",
    error="error",
)
_LANGFUSE = SpanFormat(
    title="a Langfuse export",
    marks=("type level traceId", "type level trace_id"),
    within="data trace observations spans",
    name="name type",
    kind="type",
    run="sessionId session_id",
    success="level",
    plain=_plain_langfuse,
)
_OPENAI_AGENTS = SpanFormat(
    title="an OpenAI Agents SDK trace",
    marks=("span_data trace_id",),
    within="data spans",
    name="span_data.name span_data.model span_data.type",
    kind="kind",
    error="error.message error",
    proof_of_run="span_data.output",
    plain=_plain_openai,
)
_BRAINTRUST = SpanFormat(
    title="a Braintrust log",
    marks=("root_span_id span_attributes",),
    within="events data spans",
    name="span_attributes.name",
    kind="kind",
    untyped="code",
    error="error",
    plain=_plain_braintrust,
)

# These are exported as tables too.
FLAT = (_LANGSMITH, _LANGFUSE, _PHOENIX)
FORMATS = tuple(
    each.format for each in (_MLFLOW, _OTLP, _CONSOLE, _JAEGER, *FLAT, _OPENAI_AGENTS, _BRAINTRUST)
)
