"""One run as each tracing tool writes it: an agent whose tool fails, is called again, and works."""

import json

import pandas as pd
import pytest

from reliabudget.design.errors import InputError
from reliabudget.evidence.reading import read_runs
from reliabudget.evidence.steps import read_steps

RUN = [(1, None, "clerk", "agent", False), (2, 1, "find", "tool", True), (3, 1, "find", "tool", False)]


def otlp_span(number, parent, name, kind, failed=False, raised=None, **attributes):
    def pairs(values):
        return [{"key": key, "value": {"stringValue": value}} for key, value in values.items() if value]

    return {
        "traceId": "t",
        "spanId": number,
        "parentSpanId": parent,
        "name": name,
        "startTimeUnixNano": number,
        "status": {"code": 2 * failed},
        "attributes": pairs({"openinference.span.kind": kind} | attributes),
        "events": [{"attributes": pairs({"exception.type": raised})}],
    }


def otlp(*spans):
    return {"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}


def console(number, parent, name, kind, failed):
    return {
        "name": name,
        "context": {"trace_id": "0x1", "span_id": number},
        "parent_id": parent,
        "kind": "SpanKind.INTERNAL",
        "status": {"status_code": "ERROR" if failed else "UNSET"},
        "attributes": {"traceloop.span.kind": kind},
    }


def jaeger(number, parent, name, kind, failed):
    tags = {"openinference.span.kind": kind} | ({"error": True} if failed else {})
    return {
        "traceID": "t",
        "spanID": number,
        "operationName": name,
        "references": [{"refType": "CHILD_OF", "spanID": parent}] if parent else [],
        "tags": [{"key": key, "value": value} for key, value in tags.items()],
    }


def mlflow(number, parent, name, kind, failed):
    return {
        "trace_id": "t",
        "span_id": number,
        "parent_span_id": parent,
        "name": name,
        "status": {"code": "STATUS_CODE_ERROR" if failed else "STATUS_CODE_OK"},
        "attributes": {"mlflow.spanType": json.dumps(kind.upper())},
    }


def langsmith(number, parent, name, kind, failed, trace="t"):
    return {
        "id": number,
        "parent_run_id": parent,
        "trace_id": trace,
        "session_id": "project",
        "name": name,
        "run_type": kind.replace("agent", "chain"),
        "error": "Timeout('slow')" if failed else None,
    }


def langfuse(number, parent, name, kind, failed):
    return {
        "id": number,
        "parentObservationId": parent,
        "traceId": "t",
        "name": name,
        "type": kind.upper(),
        "level": "ERROR" if failed else "WARNING",
        "statusMessage": "slow",
    }


def openai_agents(number, parent, name, kind, failed):
    return {
        "object": "trace.span",
        "id": number,
        "parent_id": parent,
        "trace_id": "t",
        "span_data": {"type": kind.replace("tool", "function"), "name": name},
        "error": {"message": "Error running tool"} if failed else None,
    }


def braintrust(number, parent, name, kind, failed):
    return {
        "span_id": number,
        "span_parents": parent and [parent],
        "root_span_id": 1,
        "span_attributes": {"name": name, "type": kind.replace("agent", "task")},
        "error": failed or None,
    }


def lines(*records):
    return "\n".join(map(json.dumps, records)).encode()


def counts(source, **columns):
    return {row.name: [row.calls, row.failures] for row in read_steps(source, **columns).itertuples()}


TURN = {"span_data": {"type": "custom", "name": "turn", "data": {"sdk_span_type": "turn"}}, "trace_id": "t"}


@pytest.mark.parametrize(
    ("write", "wrap"),
    [
        (otlp_span, lambda spans: lines({"resourceLogs": []}, otlp(*spans))),
        (console, lambda spans: lines(*spans)),
        (jaeger, lambda spans: lines({"data": [{"spans": spans}]})),
        (mlflow, lambda spans: lines({"info": {}, "data": {"spans": spans}})),
        (langsmith, lambda spans: lines(*spans)),
        (langsmith, lambda spans: lines(spans[0] | {"child_runs": spans[1:]})),
        (langsmith, pd.DataFrame),
        (langfuse, lambda spans: lines({"trace": {}, "observations": spans})),
        (langfuse, lambda spans: lines({"data": spans, "meta": {}})),
        (langfuse, lambda spans: pd.DataFrame(spans).to_csv().encode()),
        (openai_agents, lambda spans: lines({"object": "trace", "id": "t"}, TURN, *spans)),
        (braintrust, lambda spans: lines({"events": spans})),
    ],
)
def test_every_tool_gives_the_same_steps(write, wrap):
    assert counts(wrap([write(*span) for span in RUN])) == {"find": [2, 1]}


@pytest.mark.parametrize(
    ("attributes", "failures"),
    [
        ({"error.type": "timeout"}, 1),
        ({"mcp.tool.result.is_error": True}, 1),
        ({"mcp.tool.result.is_error": "false"}, 0),
        ({"gen_ai.tool.call.result": '{"isError": true}'}, 1),
        ({"gen_ai.tool.call.result": '{"isError": false, "text": "No error"}'}, 0),
        ({"output.value": '{"type": "tool", "status": "error"}'}, 1),
        ({"output.value": "An error, {in prose"}, 0),
    ],
)
def test_an_error_reported_as_data_is_a_failure_with_a_note(attributes, failures):
    data = lines(otlp(otlp_span(1, None, "find", "TOOL", **attributes), otlp_span(2, None, "find", "TOOL")))
    assert counts(data) == {"find": [2, failures]}
    assert ("an error as data" in repr(read_steps(data))) == bool(failures)


@pytest.mark.parametrize(
    ("raised", "recovered", "own"),
    [("TooManyTurns", True, True), ("Timeout", True, False), (None, True, False), ("Wrapped", False, False)],
)
def test_an_agent_that_got_past_a_failure_may_fail_by_itself(raised, recovered, own):
    spans = [
        otlp_span(1, None, "clerk", "AGENT", True, raised),
        otlp_span(2, 1, "find", "TOOL", True, "Timeout"),
    ]
    found = counts(lines(otlp(*spans, *[otlp_span(3, 1, "find", "TOOL")] * recovered)))
    assert found == {"find": [1 + recovered, 1]} | ({"clerk": [1, 1]} if own else {})


def test_outermost_spans_are_steps_unless_one_holds_the_whole_run():
    tool = [
        otlp_span(1, None, "Tool", "TOOL", **{"tool.name": "search"}),
        otlp_span(2, 1, "embed", "EMBEDDING"),
    ]
    assert list(counts(lines(otlp(*tool)))) == ["search", "embed"]
    side_by_side = [(1, None, "plan", "span"), (2, 1, "chat", "generation"), (3, None, "act", "span")]
    assert list(counts(lines(*(langfuse(*span, False) for span in side_by_side)))) == ["plan", "chat", "act"]


def test_langsmith_threads_pauses_and_unfinished_calls():
    spans = [langsmith(number, None, "ask", "tool", False, trace=number) for number in (1, 2, 3, 4)]
    assert read_steps(lines(*spans)).attrs["runs"] == 4
    spans[0] |= {"error": "GraphInterrupt((Interrupt(value='ok?'),))"}
    spans[1] |= {"status": "pending"}
    steps = read_steps(lines(*(span | {"extra": {"metadata": {"thread_id": "a"}}} for span in spans)))
    assert (steps["calls"][0], steps["failures"][0], steps.attrs["runs"]) == (2, 0, 1)


def test_a_field_of_a_span_can_be_named_and_traces_are_no_grades():
    data = lines(langsmith(1, None, "ask", "tool", False) | {"extra": {"node": "triage", "right": 0}})
    assert list(counts(data, name="extra.node")) == ["triage"]
    assert read_runs(data, success="extra.right").success == 0
    with pytest.raises(InputError, match=r"holds traces.*success=NAME"):
        read_runs(data)
