"""One run as each tracing tool writes it: an agent whose tool fails, is called again, and works."""

import json

import pandas as pd
import pytest

from reliabudget.design.errors import InputError
from reliabudget.evidence.kinds.results import read_runs
from reliabudget.evidence.meltdown import meltdowns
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
        ({"gen_ai.tool.status": "error"}, 1),
        ({"gen_ai.tool.status": "success"}, 0),
        ({"mcp.tool.result.is_error": "false"}, 0),
        ({"gen_ai.tool.call.result": '{"isError": true}'}, 1),
        ({"gen_ai.tool.call.result": '{"isError": false, "text": "No error"}'}, 0),
        ({"output.value": '{"type": "tool", "status": "error"}'}, 1),
        ({"output.value": "An error, {in prose"}, 0),
    ],
)
def test_an_error_reported_as_data_is_a_failure_with_a_note(attributes, failures):
    fine = otlp_span(2, None, "find", "TOOL", **{"gen_ai.tool.status": "success"})
    data = lines(otlp(otlp_span(1, None, "find", "TOOL", **{"gen_ai.tool.status": "ok"} | attributes), fine))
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


def test_a_braintrust_scorer_s_model_calls_do_not_dilute_the_agent_s():
    grading = [braintrust(3, 1, "judge", "classifier", False), braintrust(4, 3, "chat", "llm", False)]
    for span in grading:
        span["span_attributes"]["purpose"] = "scorer"
    work = [braintrust(1, None, "eval", "eval", False), braintrust(2, 1, "chat", "llm", True)]
    assert counts(lines(*work, *grading, braintrust(5, 1, "Log", "log", False))) == {"chat": [1, 1]}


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
    with pytest.raises(InputError, match=r"holds traces.*success=.NAME"):
        read_runs(data)


WRITERS = [
    lambda text: otlp(otlp_span(1, None, "ask", "TOOL", True) | {"status": {"code": 2, "message": text}}),
    lambda text: langsmith(1, None, "ask", "tool", True) | {"error": text},
    lambda text: langfuse(1, None, "ask", "tool", True) | {"statusMessage": text},
    lambda text: braintrust(1, None, "ask", "tool", True) | {"error": text},
    lambda text: {"name": "ask", "error": text},
]


@pytest.mark.parametrize("write", WRITERS)
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("langgraph.errors.GraphInterrupt: ()", [1, 1]),
        ("(Interrupt(value='Refund?'),)", [1, 1]),
        ("ParentCommand(Command(goto='billing'))", [2, 1]),
        ("Command(graph='clerk', goto='billing')", [2, 1]),
        ("KeyboardInterrupt()", [2, 2]),
        ("InterruptedError: in Command(x)", [2, 2]),
    ],
)
def test_control_flow_is_no_failure_in_any_format(write, text, expected):
    other = json.loads(json.dumps(write("Timeout")).replace(": 1", ": 7"))
    assert counts(lines(write(text), other)) == {"ask": expected}


def tool_span(number, failed=False, **attributes):
    return otlp(otlp_span(number, None, "ask", "TOOL", failed, **attributes))


@pytest.mark.parametrize(
    "spans",
    [
        [tool_span(1, **{"pydantic_ai.tool.deferral.name": "ApprovalRequired"}), tool_span(2)],
        [tool_span(1), tool_span(2, **{"gen_ai.tool.status": "success"})],
        [tool_span(1, True, **{"langsmith.metadata.ls_run_status": "interrupted"}), tool_span(2)],
        *(
            [
                langsmith(1, None, "ask", "tool", failed) | {"status": end},
                langsmith(2, None, "ask", "tool", 0),
            ]
            for end, failed in [("interrupted", True), ("CANCELLED", True), ("cancelled", False)]
        ),
    ],
)
def test_a_call_that_its_tool_marks_as_stopped_on_purpose_is_no_call(spans):
    assert counts(lines(*spans)) == {"ask": [1, 0]}


def test_a_table_of_the_users_own_spans_is_read_by_the_same_rules():
    table = """trace_id,span_id,parent_id,name,kind,status,events
        t,1,,clerk,agent,error,
        t,2,1,ask,tool,error,exception.type: GraphInterrupt
        t,3,1,ask,tool,error,"""
    assert counts(table.encode()) == {"ask": [1, 1]}


def model_span(number, parent, start, end, failed=False, **attributes):
    times = {"startTimeUnixNano": start, "endTimeUnixNano": end}
    return otlp_span(number, parent, "chat", "LLM", failed, **attributes) | times


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ([model_span(2, 1, 2, 9, True)], [model_span(3, 2, 3, 8)], [1, 1]),
        ([model_span(2, 1, 2, 9, True)], [model_span(3, 1, 3, 8, True)], [1, 1]),
        ([model_span(2, 1, 2, 9)], [model_span(3, 2, 3, 4, True), model_span(4, 2, 5, 8)], [2, 1]),
        ([model_span(2, 1, 2, 4)], [model_span(3, 1, 5, 8)], [2, 0]),
        ([model_span(2, 1, 2, 9), model_span(3, 1, 3, 8)], [], [2, 0]),
        ([model_span(n, 1, n, None, **{"gen_ai.response.id": "r"}) for n in (2, 3)], [], [1, 0]),
        ([model_span(2, 1, 2, 9, **{"llm.model_name": "a"})], [model_span(3, 1, 3, 8)], [2, 0]),
    ],
    ids=["nested", "side by side", "retried", "in turn", "in parallel", "one response", "two models"],
)
def test_a_call_that_two_instrumentations_trace_is_one_call(first, second, expected):
    scopes = [
        {"scope": {"name": "framework"}, "spans": [otlp_span(1, None, "clerk", "AGENT"), *first]},
        {"scope": {"name": "client"}, "spans": second},
    ]
    assert counts(lines({"resourceSpans": [{"scopeSpans": scopes}]})) == {"chat": expected}


def test_of_a_span_logged_at_its_start_and_its_end_the_end_counts():
    start = openai_agents(1, None, "find", "tool", False) | {"ended_at": None}
    end = openai_agents(1, None, "find", "tool", True) | {"ended_at": "2026-01-05T10:00:00Z"}
    for spans in ([start, end], [end, start], [start, end, start | {"id": 2}]):
        assert counts(lines(*spans)) == {"find": [1, 1]}


def test_a_tool_that_waits_for_approval_has_not_run():
    spans = [openai_agents(number, None, "refund", "tool", False) for number in (1, 2, 3)]
    outputs = ["FunctionToolResult(output=None, run_item=ToolApprovalItem(x))", None, "done"]
    for span, output in zip(spans, outputs, strict=True):
        span["span_data"]["output"] = output
    assert counts(lines(*spans)) == {"refund": [1, 0]}


def test_a_missing_status_is_no_success():
    bare = {"run_id": 1, "trace_id": "t", "name": "find", "run_type": "tool"}
    with pytest.raises(InputError, match="no status or error"):
        read_steps(lines(bare))
    steps = read_steps(lines(bare, bare | {"run_id": 2, "status": "error"}))
    assert (steps["calls"][0], steps["failures"][0]) == (1, 1)
    assert "1 call with no status" in repr(steps)


@pytest.mark.parametrize("field", ["trace", "result", "spans"])
def test_spans_inside_one_more_object(field):
    for inner in (otlp(*(otlp_span(*span) for span in RUN)), [console(*span) for span in RUN]):
        assert counts(lines({"saved": "today", field: inner})) == {"find": [2, 1]}


def test_cells_of_json_in_a_table_of_spans():
    output = json.dumps({"output": {"type": "tool", "status": "error"}})
    extra = json.dumps({"metadata": {"thread_id": "a"}})
    spans = [
        langsmith(n, None, "find", "tool", False, n) | {"extra": extra, "outputs": output} for n in (1, 2)
    ]
    steps = read_steps(pd.DataFrame(spans).to_csv().encode())
    assert (steps["failures"][0], steps.attrs["runs"]) == (2, 1)


def test_a_users_own_untyped_steps_and_the_vercel_sdks_tools_keep_their_names():
    spans = [mlflow(1, None, "clerk", "unknown", False), mlflow(2, 1, "find", "unknown", True)]
    assert counts(lines(*spans, mlflow(3, 1, "chat", "llm", False))) == {"find": [1, 1], "chat": [1, 0]}
    metadata = {"metadata": {"attributes": {"ai.toolCall.name": "find"}}}
    assert counts(lines(langfuse(1, None, "ai.toolCall", "span", True) | metadata)) == {"find": [1, 1]}


def test_one_page_of_several_is_noted():
    pages = [{"data": [langfuse(n, None, "find", "tool", False)], "meta": {"totalPages": 2}} for n in (1, 2)]
    assert "more pages" in repr(read_steps(lines(pages[0])))
    assert "more pages" not in repr(read_steps(lines(*pages)))


def test_runs_that_call_no_tool_are_runs():
    busy = [langsmith(1, None, "clerk", "agent", False)]
    busy += [langsmith(number, 1, f"tool {number}", "tool", False) for number in range(2, 7)]
    traces = lines(*busy, langsmith(9, None, "clerk", "agent", False, trace="idle"))
    replies = [{"role": "tool", "name": name, "content": ""} for name in "abcde"]
    log = lines(*({"task_id": 0, "trial": n, "reward": 1, "traj": replies * n} for n in (0, 1)))
    for source in (traces, log):
        assert meltdowns(source).rate == 0.5
        assert read_steps(source)["share"].tolist() == [0.5] * 5
