"""The results of benchmark harnesses, in files written here."""

import json

import pytest

from reliabudget.design.errors import InputError
from reliabudget.evidence.kinds.results import read_runs, read_systems


def lines(*records):
    return "\n".join(map(json.dumps, records)).encode()


def counts(runs):
    return {row.task: [row.trials, row.passes] for row in runs.by_task.itertuples()}


def test_harbor_grades_a_timeout_and_errs_without_a_reward():
    stats = {
        "reward_stats": {"reward": {"1.0": ["a__b__1111111", "c__2222222"], "0.0": ["a__b__3333333"]}},
        "exception_stats": {"AgentTimeoutError": ["c__2222222", "a__b__3333333"], "OSError": ["c__4444444"]},
    }
    runs = read_runs(lines({"n_total_trials": 5, "stats": {"n_retries": 2, "evals": {"bot__set": stats}}}))
    assert (counts(runs), runs.errored) == ({"a__b": [2, 1], "c": [2, 1]}, 1)
    assert "1 planned trial missing" in repr(runs)
    assert "2 reruns" in repr(runs)
    stats = {"exception_stats": {"OSError": [f"{'a' * 32}__1111111"]}}
    assert "cut short" in repr(read_runs(lines({"n_total_trials": 1, "stats": {"evals": {"bot": stats}}})))


def test_terminal_bench():
    ends = [(True, "agent_timeout"), (False, "unset"), (None, "parse_error")]
    results = [
        {"id": i, "task_id": "a", "trial_name": f"a.{i}-of-3", "is_resolved": resolved, "failure_mode": mode}
        for i, (resolved, mode) in enumerate(ends)
    ]
    for data in (lines({"results": results, "resolved_ids": ["a"]}), lines(*results)):
        runs = read_runs(data)
        assert (counts(runs), runs.errored) == ({"a": [3, 1]}, 1)
        assert {*runs.failures["category"]} == {"parse_error", "uncategorised"}


def test_swe_bench_reports_joined_are_trials():
    report = {"total_instances": 4, "resolved_ids": ["a"], "empty_patch_ids": ["b"], "error_ids": ["c"]}
    runs = read_runs(lines(report, report | {"resolved_ids": [], "unresolved_ids": ["a"]}))
    assert (counts(runs), runs.errored) == ({"a": [2, 1], "b": [2, 0], "c": [2, 0]}, 2)
    assert repr(runs).count("1 instance with no prediction left out") == 1


def test_deepeval_names_a_task_by_its_test_and_input():
    broken = [{"name": "Tone", "success": False, "error": "rate limit"}]
    cases = [
        {"name": "test_case_0", "input": "refund", "success": True},
        {"name": "test_case_1", "input": "refund", "success": False, "metricsData": broken},
        *({"name": f"test_a[{i}-2]", "input": given, "success": True} for i in (1, 2) for given in "xy"),
    ]
    run = {"testCases": cases, "conversationalTestCases": [{"name": "chat", "success": False}]}
    for data in (lines(run), lines({"testRunData": run})):
        runs = read_runs(data)
        assert counts(runs) == {"refund": [2, 1], "test_a x": [2, 2], "test_a y": [2, 2], "chat": [1, 0]}
        assert runs.errored == 1


def test_a_flaky_deepeval_metric_decides_only_where_no_other_does():
    flaky = {"name": "Tone", "success": False, "flaky": True}
    metrics = {
        "passes": [flaky, {"name": "Facts", "success": True}, {"name": "Length", "score": 0.2}],
        "errs": [flaky, {"name": "Facts", "success": False, "error": "rate limit"}],
        "alone": [flaky],
    }
    cases = [{"name": name, "success": name != "errs", "metricsData": each} for name, each in metrics.items()]
    runs = read_runs(lines({"testCases": cases, "conversationalTestCases": []}))
    assert counts(runs) == {"passes": [1, 1], "errs": [1, 0], "alone": [1, 0]}
    assert runs.errored == 1


def test_lm_eval_keeps_filters_apart_and_asks_which_metric():
    samples = [
        {"doc_id": 0, "filter": name, "metrics": ["acc"], "acc": name == "loose"}
        for name in ("strict", "loose")
    ]
    assert {label: runs.success for label, runs in read_systems(lines(*samples)).items()} == {
        "strict": 0,
        "loose": 1,
    }
    two = lines(samples[0] | {"metrics": ["acc", "acc_norm"], "acc_norm": 1.0})
    with pytest.raises(InputError, match=r'"acc_norm".*success=.NAME'):
        read_runs(two)
    assert read_runs(two, success="acc_norm").success == 1


def test_evalplus_passes_only_with_the_base_tests_too():
    ends = [("pass", "pass"), ("pass", "timeout"), ("fail", "pass")]
    samples = [{"base_status": base, "plus_status": plus} for base, plus in ends]
    systems = read_systems(lines({"hash": "0", "eval": {"a": samples}}), errors="drop")
    assert {label: counts(runs) for label, runs in systems.items()} == {
        "base": {"a": [3, 2]},
        "plus": {"a": [3, 1]},
    }


def test_evalplus_in_its_older_layout():
    task = {
        "nfiles": 2,
        "base": [["success", []], ["failed", []]],
        "plus": [["success", []], ["success", []]],
    }
    assert counts(read_runs(lines({"hash": "0", "eval": {"a": task}}), pick="plus")) == {"a": [2, 1]}


def test_lm_eval_filters_with_no_names_are_still_kept_apart():
    samples = [{"doc_id": doc, "filtered_resps": [""], "acc": float(n)} for n in (0, 1) for doc in (0, 1)]
    assert [runs.success for runs in read_systems(lines(*samples)).values()] == [0, 1]


def test_swe_bench_predictions_that_could_not_be_evaluated_failed():
    report = {"total_instances": 3, "resolved_ids": ["a"], "failed_ids": ["b"], "pending_ids": ["c"]}
    runs = read_runs(lines(report))
    assert counts(runs) == {"a": [1, 1], "b": [1, 0]}
    assert "1 planned trial missing" in repr(runs)


@pytest.mark.parametrize("stats", [{}, {"evals": {}}])
def test_harbor_with_its_trials_and_no_stats(stats):
    ends = [
        {"verifier_result": {"rewards": {"reward": 1}}},
        {"exception_info": {"exception_type": "OSError"}},
    ]
    trials = [{"task_name": "a", "trial_name": f"a__{n}"} | end for n, end in enumerate(ends)]
    runs = read_runs(lines({"n_total_trials": 2, "stats": stats, "trial_results": trials}))
    assert (counts(runs), runs.errored) == ({"a": [2, 1]}, 1)
