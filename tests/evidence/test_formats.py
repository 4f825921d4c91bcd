"""Each tool's format and its traps, in files written here."""

import io
import json

import pytest

from reliabudget.design.errors import InputError
from reliabudget.evidence.formats import inspect_ai
from reliabudget.evidence.formats.containers import zipfile
from reliabudget.evidence.kinds.results import SeveralSystems, read_runs, read_systems
from reliabudget.evidence.steps import read_steps

HEADER = {"version": 2, "status": "success", "eval": {"model": "big"}}


def as_json(document):
    return json.dumps(document).encode()


def counts(runs):
    return runs.by_task[["trials", "passes"]].to_numpy().tolist()


def calls(data):
    return read_steps(data)[["name", "calls", "failures"]].to_numpy().tolist()


def epoch(number, value, **fields):
    return {"id": "a", "epoch": number, "scores": {"match": {"value": value}}} | fields


def archive(members, compression=zipfile.ZIP_ZSTANDARD):
    with zipfile.ZipFile(file := io.BytesIO(), "w", compression) as zipped:
        for name, document in members:
            zipped.writestr(name, as_json(document))
    return file.getvalue()


def test_inspect_values_and_errors():
    values = ["C", "I", "P", "N", 1.0, True, float("nan")]
    samples = [
        *(epoch(i, value) for i, value in enumerate(values)),
        epoch(9, 0, scores={}, error={"message": "x"}),
    ]
    runs = read_runs(as_json(HEADER | {"samples": samples}))
    assert (counts(runs), runs.errored) == ([[8, 3]], 2)


def test_inspect_scorers_are_systems_and_one_can_grade_policy():
    scores = {"match": {"value": "C"}, "judge": {"value": {"policy": "I", "tone": 1}}}
    data = as_json(HEADER | {"samples": [epoch(1, 0, scores=scores, metadata={"minutes": 4})]})
    with pytest.raises(SeveralSystems) as raised:
        read_runs(data)
    assert raised.value.choices == ("judge.policy", "judge.tone", "match")
    runs = read_runs(data, pick="match", compliant="scores.judge.policy", length="metadata.minutes")
    assert (runs.success, runs.compliance, runs.by_task["length"][0]) == (1, 0, "4")


@pytest.mark.filterwarnings("ignore:Duplicate name")
@pytest.mark.parametrize("compression", [zipfile.ZIP_ZSTANDARD, zipfile.ZIP_DEFLATED])
def test_an_unfinished_inspect_archive_with_a_sample_written_twice(compression):
    events = [{"event": "tool", "function": "find", "error": {"message": "503"}}, {"event": "model"}]
    members = [("samples/a_1.json", epoch(1, "I")), ("samples/a_1.json", epoch(1, "C", events=events))]
    data = archive([("_journal/start.json", {"version": 2, "eval": {}}), *members], compression)
    assert counts(read_runs(data)) == [[1, 1]]
    assert "did not finish" in repr(read_runs(data))
    assert calls(data) == [["find", 1, 1]]


def test_archives_have_limits(monkeypatch):
    monkeypatch.setattr(inspect_ai, "MOST_UNPACKED_BYTES", 10**6)
    with pytest.raises(InputError, match="limit of 1 MB for its unpacked"):
        read_runs(archive([("header.json", " " * 10**6)]))
    with pytest.raises(InputError, match="zip archive of another kind"):
        read_runs(archive([("photo.json", {})]))


def promptfoo_result(index, question, reason=0, column=0, **fields):
    return {
        "testIdx": index,
        "promptIdx": column,
        "provider": {"id": "agent"},
        "prompt": {"label": "Handle {{q}}"},
        "testCase": {"vars": {"q": question}},
        "success": reason == 0,
        "failureReason": reason,
        "error": "Expected a refund" if reason else None,
    } | fields


def test_promptfoo_tells_errors_from_failed_assertions():
    results = [promptfoo_result(i, "ab"[i // 3], reason) for i, reason in enumerate([0, 1, 2, 0])]
    results.append(promptfoo_result(4, "b", response={"cached": True}))
    runs = read_runs(as_json({"results": {"results": results}}), errors="drop")
    assert (counts(runs), runs.errored) == ([[2, 1], [2, 2]], 1)
    assert "cache" in repr(runs)


def test_promptfoo_providers_of_one_name_are_still_two_systems():
    lines = b"\n".join(as_json(promptfoo_result(0, "a", column=column)) for column in (0, 1))
    assert list(read_systems(lines)) == ["agent #0", "agent #1"]


def test_tau_bench():
    replies = [{"role": "tool", "name": "book", "content": text} for text in ("Error: no seat", "No Error")]
    data = as_json(
        [
            {"task_id": 0, "trial": 0, "reward": 0.9999999, "info": {}, "traj": replies},
            {"task_id": 0, "trial": 1, "reward": 0.0, "info": {"error": "rate limit"}, "traj": []},
        ]
    )
    assert (counts(read_runs(data)), read_runs(data).errored) == ([[2, 1]], 1)
    assert calls(data) == [["book", 2, 1]]


def test_tau2_bench():
    messages = [
        {"role": "assistant", "tool_calls": [{"id": "1", "name": "look"}]},
        {"role": "tool", "id": "1", "requestor": "assistant", "error": True},
        {"role": "user", "tool_calls": [{"id": "1", "name": "reboot"}]},
        {"role": "tool", "id": "1", "requestor": "user", "error": False},
    ]
    endings = [("user_stop", {"reward": 1}), ("max_steps", {"reward": 0}), ("infrastructure_error", None)]
    simulations = [
        {
            "task_id": "a",
            "trial": i,
            "termination_reason": reason,
            "reward_info": reward,
            "messages": messages,
        }
        for i, (reason, reward) in enumerate(endings)
    ]
    runs = read_runs(data := as_json({"simulations": simulations}))
    assert (counts(runs), runs.errored) == ([[3, 1]], 1)
    assert set(runs.failures["category"]) == {"max_steps", "infrastructure_error"}
    assert calls(data) == [["look", 3, 3], ["user: reboot", 3, 0]]
    with pytest.raises(InputError, match="τ²-bench result, but lacks the field 'task_id'"):
        read_runs(as_json({"simulations": [{}]}))


def test_tau2_bench_saved_as_a_folder_and_unfinished():
    index = [{"task_id": "a", "trial": i, "reward": i, "termination_reason": "user_stop"} for i in (0, 1)]
    document = {"info": {"num_trials": 2}, "tasks": [{"id": "a"}, {"id": "b"}], "simulation_index": index}
    runs = read_runs(as_json(document))
    assert counts(runs) == [[2, 1]]
    assert "2 planned trials missing" in repr(runs)
    ticks = [
        {"agent_tool_calls": [{"id": "1", "name": "look"}]},
        {"agent_tool_results": [{"id": "1", "role": "tool", "error": True}]},
    ]
    assert calls(as_json(index[0] | {"reward_info": None, "messages": None, "ticks": ticks})) == [
        ["look", 1, 1]
    ]


@pytest.mark.parametrize(
    "pack",
    [
        lambda log: as_json(HEADER | log),
        lambda log: archive(
            [("header.json", HEADER), *((f"samples/{i}.json", s) for i, s in enumerate(log["samples"]))]
        ),
    ],
)
def test_inspect_invalidated_retried_and_oldest_samples(pack):
    samples = [
        epoch(1, "C", invalidation={"reason": "leak"}),
        epoch(2, "C", error_retries=[{}]),
        epoch(3, "I"),
    ]
    runs = read_runs(pack({"samples": samples}))
    assert counts(runs) == [[2, 1]]
    assert "1 invalidated trial left out" in repr(runs)
    assert "1 trial ran again" in repr(runs)
    inner = {"event": "tool", "function": "find", "error": {"message": "503"}}
    transcript = {"events": [{"event": "tool", "function": "ask", "events": [inner]}]}
    oldest = pack({"samples": [{"id": 1, "epoch": 1, "score": {"value": "C"}, "transcript": transcript}]})
    assert (counts(read_runs(oldest)), calls(oldest)) == ([[1, 1]], [["ask", 1, 0], ["find", 1, 1]])


def test_inspect_logs_joined_are_more_trials_of_the_same_eval_only():
    evals = [{"task": "shop", "eval_id": 1}, {"task": "shop", "eval_id": 2}, {"task": "bank", "eval_id": 3}]
    data = as_json([HEADER | {"eval": each, "samples": [epoch(1, "C")]} for each in evals])
    assert read_runs(data).by_task.to_numpy().tolist() == [["a shop", 2, 2], ["a bank", 1, 1]]


def test_inspect_data_frame_has_a_new_sample_id_in_every_epoch():
    table = b"sample_id,eval_id,id,epoch,score_match\nu1,e,a,1,C\nu2,e,a,2,I\n"
    assert counts(read_runs(table, success="score_match")) == [[2, 1]]
    with pytest.raises(SeveralSystems):
        read_runs(table + b"u3,other,a,1,C\n", success="score_match")


def test_promptfoo_variables_that_a_hook_sets_are_no_part_of_a_task():
    results = [promptfoo_result(i, "", testCase={"vars": {"q": "ab"[i // 2], "cart": i}}) for i in range(4)]
    document = {"results": {"results": results}, "runtimeOptions": {"repeat": 2}}
    assert "4 tests ran fewer than the 2 repeats" in repr(read_runs(as_json(document)))
    declared = read_runs(as_json(document | {"config": {"tests": [{"vars": {"q": "a"}}, "file://b.yaml"]}}))
    grouped = read_runs(as_json([each | {"repeatGroupId": f"g{each['testIdx'] // 2}"} for each in results]))
    for runs in (declared, grouped):
        assert counts(runs) == [[2, 2], [2, 2]]
        assert 'no part of a task: "cart"' in repr(runs)


def test_promptfoo_tests_that_differ_only_in_options_are_two_tasks():
    cases = [{"vars": {"q": "a"}, "options": {"prefix": prefix}} for prefix in ("Please ", "Now ")]
    assert read_runs(as_json([promptfoo_result(i, "", testCase=c) for i, c in enumerate(cases)])).tasks == 2


@pytest.mark.parametrize(
    "stated",
    [
        {"runtimeOptions": {"repeat": 3}},
        {"config": {"evaluateOptions": {"repeat": 3}}},
        {"config": {"tests": [{}, {}]}},
    ],
)
def test_promptfoo_results_with_no_variables_are_told_apart_by_their_order(stated):
    results = [promptfoo_result(i, "", reason=i // 3, testCase={}) for i in (4, 0, 5, 1, 2, 3)]
    runs = read_runs(as_json({"results": {"results": results}} | stated))
    assert sorted(counts(runs)) == [[3, 0], [3, 3]]


def test_a_promptfoo_test_with_its_own_repeat_count_does_not_shift_the_next():
    cases = [{"options": {"repeat": 3}}] * 3 + [{}] * 4
    results = [promptfoo_result(i, "", reason=int(i > 4), testCase=case) for i, case in enumerate(cases)]
    runs = read_runs(as_json({"results": {"results": results}, "runtimeOptions": {"repeat": 2}}))
    assert counts(runs) == [[3, 3], [2, 2], [2, 0]]


def test_promptfoo_csv_and_xml_keep_providers_apart():
    columns = "Status,Score,Named Scores,Grader Reason,Comment"
    table = f"q,[big] {{{{q}}}},{columns},[tiny] {{{{q}}}},{columns}\n"
    table += "a,x,PASS,0.7,,,,x,ERROR,0,,,\na,x,PASS,0.9,,,,x,PASS,1,,,\nb,x,FAIL,0.2,,,,,,,,,\n"
    assert {label: counts(runs) for label, runs in read_systems(table.encode()).items()} == {
        "big": [[2, 2], [1, 0]],
        "tiny": [[2, 1]],
    }
    cases = [("big", 1, ""), ("big", 2, "<failure/>"), ("tiny", 1, "")]
    xml = "".join(
        f'<testcase classname="[{p}] prompt 1" name="test {n}: a">{x}</testcase>' for p, n, x in cases
    )
    xml = f'<testsuites name="promptfoo"><testsuite>{xml}</testsuite></testsuites>'
    assert counts(read_runs(xml.encode(), pick="big")) == [[2, 1]]


def suite(*cases):
    tests = "".join(f'<testcase classname="t" name="{name}">{inside}</testcase>' for name, inside in cases)
    return f'<testsuite name="pytest">{tests}</testsuite>'


def test_junit_repeats_reruns_and_skips():
    cases = [("a[1-3]", ""), ("a[2-3]", ""), ("a[2-3]", "<failure/>"), ("a[3-3]", "<skipped/>")]
    cases += [("b[x-1-3]", "<error/>"), ("b[x-2-3]", ""), ("add[1-5]", ""), ("add[2-5]", "")]
    runs = read_runs(suite(*cases).encode())
    expected = [["t::a", 2, 1], ["t::b[x]", 2, 1], ["t::add[1-5]", 1, 1], ["t::add[2-5]", 1, 1]]
    assert runs.by_task.to_numpy().tolist() == expected
    assert "only the last attempt counts" in repr(runs)


@pytest.mark.parametrize(
    ("tool", "cases", "expected", "note"),
    [
        ("go", '<a><failure/></testcase><a></testcase><a></testcase>', [[3, 2]], "more than once"),
        ("pytest", '<a><failure/></testcase><a><error/></testcase>', [[1, 0]], ""),
        ("pytest", '<a><skipped type="pytest.xfail"/></testcase>', [[1, 0]], "expected failure"),
        ("surefire", '<a><flakyFailure/><flakyError/></testcase>', [[1, 1]], "2 reruns"),
        ("ctest", '<testcase name="a" status="failed"/><testcase name="b" status="notrun"/>', [[1, 0]], "1 skipped"),
        ("gtest", '<a></testcase><testcase name="b" status="run" result="skipped"/>', [[1, 1]], "1 skipped"),
        ("testng", '<a></testcase><testcase name="b"><ignored/></testcase>', [[1, 1]], "1 skipped"),
        ("jest", '<testcase classname=" " name=" "/><testcase name=""/>', [[1, 1], [1, 1]], ""),
        ("jest tests", '<a></testcase><testcase name="later"/>', [[1, 1], [1, 1]], "test.todo"),
        ("pytest", "".join(f'<testcase name="t[{i}-{j}]"/>' for i in "12" for j in "12"), [[1, 1]] * 4, ""),
    ],
)  # fmt: skip
def test_junit_as_each_tool_writes_it(tool, cases, expected, note):
    cases = cases.replace("<a>", '<testcase name="a">')
    xml = f'<testsuites name="{tool}"><testsuite name="{tool}" tests="1">{cases}</testsuite></testsuites>'
    runs = read_runs(xml.encode())
    assert (counts(runs), runs.errored) == (expected, 0)
    assert note in repr(runs) if note else not runs.notes


def test_junit_suites_in_one_file_are_separate_trials():
    assert counts(
        read_runs(f"<testsuites>{suite(('a', '<failure/>'))}{suite(('a', ''))}</testsuites>".encode())
    ) == [[2, 1]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<html/>", "not JUnit"),
        ("<testng-results/>", "TestNG's junitreports"),
        ('<testsuite><testcase name="a" status="odd"/></testsuite>', 'test "a": its status "odd"'),
        ("<testsuite>" * 101, "nesting limit"),
        ('<!DOCTYPE t [<!ENTITY a "b">]><testsuite/>', "entities"),
        ("<testsuite><testcase", "cut short"),
        ('<?xml version="1.0" encoding="shift_jis"?><testsuite/>', "encoding"),
    ],
)
def test_bad_xml(text, message):
    with pytest.raises(InputError, match=message):
        read_runs(text.encode())
