import json

import pandas as pd
import pytest
from pytest import approx

from reliabudget.analysis.result import evaluate
from reliabudget.analysis.uncertainty import interval
from reliabudget.design.blocks import Code, Gate, Model, Workflow
from reliabudget.design.errors import InputError
from reliabudget.evidence.filling import fill_steps
from reliabudget.evidence.kinds.grades import read_grades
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
        ("name,kind\nfind,tool\n", "no column for success or failure"),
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
    assert filled.workflow.steps[0].loud.origin == "steps.csv: 5 of 50 calls raised"
    assert filled.workflow.steps[0].source == "eval"
    assert (filled.matched, filled.only_in_workflow, filled.only_in_traces) == (
        ("Find order",),
        ("Save",),
        ("other",),
    )
    assert fill_steps(filled.workflow, steps).workflow == filled.workflow
    assert "Late steps" not in repr(filled)
    assert "Late steps" in repr(fill_steps(flow.replace(correlation=0.3), steps))


def test_a_wrapper_takes_the_failures_within_it_only_where_no_inner_step_does(steps):
    def filled(*names):
        flow = Workflow(steps=[Gate("Retry", catch=0, steps=[Code(name) for name in names])])
        return [step.p.counts for step in fill_steps(flow, steps).workflow.steps[0].steps]

    assert filled("retrieve") == [(1, 2)]
    assert filled("retrieve", "find_order") == [(2, 2), (1, 2)]


def fill(flow, *rows):
    return fill_steps(flow, pd.DataFrame(rows, columns=["name", "calls", "failures"]))


def width(flow):
    low, high = interval(flow)
    return high - low


@pytest.mark.parametrize("p", ["47/50", "80% to 99%", "10/10", 0.9])
def test_traces_never_narrow_the_doubt_about_silent_failures(p):
    flow = Workflow(steps=[Model("Read", p=p)])
    assert fill(flow, ("Read", 1000, 0)).workflow == flow
    filled = fill(flow, ("Read", 1000, 50)).workflow
    assert evaluate(filled).escalated == approx(0.05)
    assert width(filled) >= width(flow)
    assert filled.steps[0].p.basis == flow.steps[0].p.basis
    assert fill(filled, ("Read", 1000, 50)).workflow == filled


def test_a_few_calls_bring_their_own_doubt():
    filled = fill(Workflow(steps=[Model("Read", p="990/1000")]), ("Read", 2, 1)).workflow
    assert interval(filled) == approx((0.12 - 0.01, 0.88 - 0.01), abs=0.01)  # Wilson's, for 1 in 2


def graded(words):
    rows = "".join(f"{task},Read,{word}\n" for task, word in enumerate(words))
    grades = read_grades(f"task,block,correct\n{rows}".encode(), filename="grades.csv")
    return fill_steps(Workflow(steps=[Model("Read", p=0.9)]), grades).workflow


def test_grades_then_traces_then_traces_again():
    flow = graded(["yes"] * 24 + ["no"] * 6)
    filled = fill(flow, ("Read", 500, 10)).workflow
    assert evaluate(filled).silent_failure == approx(0.2)
    assert width(filled) >= width(flow)
    assert filled.steps[0].p.origin == flow.steps[0].p.origin
    assert fill(filled, ("Read", 500, 10)).workflow == filled


@pytest.mark.parametrize(("failures", "is_at_odds"), [(10, False), (400, True)])
def test_traces_add_nothing_to_grades_that_counted_errors(failures, is_at_odds):
    flow = graded(["yes"] * 24 + ["no"] * 4 + ["error"] * 2)
    filled = fill(flow, ("Read", 500, failures))
    assert filled.workflow == flow
    assert ("Grade again" in repr(filled)) == is_at_odds


@pytest.mark.parametrize(
    ("traced", "filled"),
    [
        ("Search (web)", ["Search (web)"]),
        ("search_web", ["Search (web)"]),
        ("Search", []),
        ("step 1.1", ["Step 1.1"]),
        ("STEP_11", ["Step 11"]),
        ("SAVE", []),
        ("save", ["save"]),
    ],
)
def test_a_name_fills_only_the_step_that_it_surely_means(traced, filled):
    names = ["Search (web)", "Search (database)", "Step 1.1", "Step 11", "Save", "save"]
    found = fill(Workflow(steps=[Code(name) for name in names]), (traced, 10, 1))
    assert [step.name for step in found.workflow.steps if step.p < 1] == filled == list(found.matched)


def test_two_spellings_of_a_step_are_added_up_unless_one_runs_within_the_other():
    flow = Workflow(steps=[Code("Search")])
    assert fill(flow, ("search", 10, 1), ("SEARCH", 10, 3)).workflow.steps[0].p.counts == (16, 20)
    spans = [
        span("A", 1, None, "plan", "LLM"),
        span("A", 2, None, "Search", "CHAIN", 2),
        span("A", 3, 2, "search", "TOOL", 2),
    ]
    nested = read_steps(json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}).encode())
    assert fill_steps(flow, nested).workflow.steps[0].p.counts == (0, 1)


def test_counts_that_cannot_be_are_refused():
    with pytest.raises(InputError, match="more than"):
        fill(Workflow(steps=[Code("Save")]), ("Save", 1, 2))
