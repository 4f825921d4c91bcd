import json

import pandas as pd
import pytest
from pytest import approx

from reliabudget.analysis.result import evaluate
from reliabudget.design.blocks import Code, Gate, Model, Workflow
from reliabudget.design.errors import InputError
from reliabudget.evidence.filling import draft_workflow, fill_steps
from reliabudget.evidence.steps import read_steps


def span(trace, number, parent, name, kind=None, status=0, session=None, raised=None):
    def attributes(pairs):
        return [{"key": key, "value": {"stringValue": value}} for key, value in pairs.items() if value]

    return {
        "traceId": trace,
        "spanId": str(number),
        "parentSpanId": str(parent or ""),
        "name": name,
        "startTimeUnixNano": str(number),
        "status": {"code": status},
        "attributes": attributes({"openinference.span.kind": kind, "session.id": session}),
        "events": [{"name": "exception", "attributes": attributes({"exception.type": raised})}],
    }


@pytest.fixture
def steps():
    """One run that fails once, retries, pauses and resumes. Each span is on a line of its own, last first."""
    spans = [
        span("A", 1, None, "graph", "CHAIN", 2, session="one"),
        span("A", 2, 1, "plan", "LLM"),
        span("A", 3, 1, "retrieve", "CHAIN", 2),
        span("A", 4, 3, "GET /orders", status=2),
        span("A", 5, 4, "find_order", "TOOL", "STATUS_CODE_ERROR"),
        span("A", 6, 1, "retrieve", "CHAIN"),
        span("A", 7, 6, "find_order", "TOOL", 1),
        span("A", 7, 6, "find_order", "TOOL", 1),
        span("A", 8, 1, "approve", "CHAIN", 2, raised="langgraph.errors.GraphInterrupt"),
        span("B", 9, None, "graph", "CHAIN", session="one"),
        span("B", 10, 9, "approve", "CHAIN"),
    ]
    lines = [json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": [each]}]}]}) for each in reversed(spans)]
    return read_steps("\n".join(lines).encode(), filename="traces.jsonl")


def counts(steps):
    return steps[["name", "calls", "failures"]].to_numpy().tolist()


def test_each_failure_counts_once_and_an_interrupt_is_none(steps):
    assert counts(steps) == [["plan", 1, 0], ["retrieve", 2, 0], ["find_order", 2, 1], ["approve", 1, 0]]
    assert steps.attrs["runs"] == 1


@pytest.mark.parametrize(
    "text",
    [
        "Step;Calls;Failures\nfind;2;1\nfind;1;0\n",
        "tool,status\nfind,ok\nfind,ERROR\nfind,unset\nfind,skipped\n",
        "name,error\nfind,\nfind,timed out\nfind,false\n",
        "name,status_code\nfind,0\nfind,2\nfind,1\n",
        "name,status\nfind,ok\nfind,ok\nfind,\nfind,error\n",
        "name,status\nfind,\nfind,\nfind,error\n",
        "name,calls,success\nfind,3,0.667\n",
        "name,calls,Success (%)\nfind,3,67\n",
        "name,calls,successes\nfind,3,2\n",
        "name,calls,error_rate\nfind,3,33%\n",
        "name,status,count\nfind,ok,2\nfind,error,1\n",
    ],
)
def test_tables_of_steps(text):
    assert counts(read_steps(text.encode())) == [["find", 3, 1]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,calls,failures\nfind,1,2\n", "row 2.*more than"),
        ("name,calls,success\nfind,100,1\n", 'column "success": is it one call'),
        ("name,calls,success_rate\nfind,200,97\n", 'column "success_rate": is it one call'),
        ("name,status,attempts\nfind,ok,3\n", "calls=None"),
        ("name,calls,success\nfind,9,0.5\nsave,9,\n", "row 3.*not a number"),
        ("name,success\nfind,0.97\n", "row 2.*is a rate"),
        ("name,calls,failures\nfind,2,1\nSum,2,1\n", "row 3.*totals"),
        ("name,kind\nfind,tool\n", "no column for failures"),
    ],
)
def test_bad_tables_of_steps(text, message):
    with pytest.raises(InputError, match=message):
        read_steps(text.encode())


def test_the_table_shows_what_was_assumed():
    steps = read_steps(b"name,<b>,status\nfind,,ok\nrefund,,\nrefund,,\n")
    assert counts(steps) == [["find", 1, 0]]
    for shown in (repr(steps), steps._repr_html_(), repr(steps.head(1))):
        assert "2 calls with no status" in shown
    assert "&lt;b&gt;" in read_steps(b"name,calls,<b>\nfind,100,0.97\n", success="<b>")._repr_html_()


def test_filling_sets_the_rate_of_raising_and_keeps_the_silent_rate():
    steps = read_steps(b"name,calls,failures\nfind_order,50,5\nother,1,0\n", filename="steps.csv")
    flow = Workflow(steps=[Model("Find order", p=0.8, loud=0.25, source="eval"), Code("Save")])
    filled = fill_steps(flow, steps)
    result = evaluate(filled.workflow)
    assert [result.escalated, result.silent_failure] == approx([0.1, 0.15])
    assert (
        filled.workflow.steps[0].origin
        == "steps.csv: 5 of 50 calls raised; silent failures kept from a p of 80%"
    )
    assert filled.workflow.steps[0].source == "eval"
    assert (filled.matched, filled.only_in_workflow, filled.only_in_traces) == (
        ("Find order",),
        ("Save",),
        ("other",),
    )
    assert fill_steps(filled.workflow, steps).workflow.steps[0].p == approx(0.75)
    assert "Late steps" not in repr(filled)
    assert "Late steps" in repr(fill_steps(flow.replace(correlation=0.3), steps))


def test_a_wrapper_takes_the_failures_within_it_only_where_no_inner_step_does(steps):
    def filled(*names):
        flow = Workflow(steps=[Gate("Retry", catch=0, steps=[Code(name) for name in names])])
        return [step.p.counts for step in fill_steps(flow, steps).workflow.steps[0].steps]

    assert filled("retrieve") == [(1, 2)]
    assert filled("retrieve", "find_order") == [(2, 2), (1, 2)]


def test_a_draft_follows_the_typical_run_and_is_marked():
    runs = {1: "think think find", 2: "think rare think find! find", 3: "think find"}
    rows = [
        f"{run},{name.rstrip('!')},{'!' in name}" for run, names in runs.items() for name in names.split()
    ]
    draft = draft_workflow(read_steps("\n".join(["run,name,error", *rows]).encode()))
    blocks = draft.workflow.steps
    assert [(b.name, b.repeat, b.p.counts, b.loud) for b in blocks] == [
        ("think", 2, (5, 5), 1),
        ("find", 1, (3, 4), 1),
    ]
    assert draft.only_in_traces == ("rare",)
    assert all("silent failures unmeasured" in text for text in (draft.workflow.name, blocks[0].origin))


def test_filling_keeps_counts_where_it_can_and_says_where_it_cannot():
    flow = Workflow(steps=[Model("quiet", p="47/50"), Model("loud", p="9/10")])
    filled = fill_steps(flow, pd.DataFrame({"name": ["quiet", "loud"], "calls": 100, "failures": [0, 5]}))
    quiet, loud = filled.workflow.steps
    assert quiet.p.counts == (47, 50)
    assert "a p of 9/10" in loud.origin
    assert "no longer in the range for success: “loud”." in filled.notes[-1]
