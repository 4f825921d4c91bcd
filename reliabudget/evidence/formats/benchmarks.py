"""Results of benchmark harnesses that give a grade a trial, and no calls."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from reliabudget.evidence.formats.junit import without_repeats
from reliabudget.evidence.formats.log import Format, Json, Log, first, told_apart, unfinished
from reliabudget.evidence.notes import counted

_HARBOR_NAME_LENGTH = 32
_EVALPLUS_PASSES = ("pass", "success")
# sb-cli lists as failed the predictions that it could not evaluate. The later of two lists counts.
_SWE_BENCH_LISTS = ("failed", "resolved", "unresolved", "empty_patch", "error")


class _HarborTrial(NamedTuple):
    task: str
    name: str
    system: str
    rewards: Json
    exception: str | None


def _harbor(jobs: list[Json]) -> Log:
    found: list[_HarborTrial] = []
    notes = []
    for job in jobs:
        stats = job["stats"] or {}
        of_job = [*_harbor_stats(stats)] or [*map(_harbor_result, job.get("trial_results") or ())]
        found += of_job
        notes += unfinished(len(of_job), job.get("n_total_trials") or 0)
        notes += counted(stats.get("n_retries") or 0, "rerun", "found. Only the last attempt counts.")
    scorers: dict[str, Json] = defaultdict(dict)
    for trial in found:
        scorers[trial.system] |= trial.rewards
    trials = [
        {
            "task_id": trial.task,
            "trial": trial.name,
            "agent": trial.system,
            "scorer": scorer,
            "success": trial.rewards.get(scorer),
            "error": not trial.rewards,  # An agent that ran out of time is still graded.
            "category": trial.exception,
        }
        for trial in found
        for scorer in scorers[trial.system] or [""]
    ]
    cut = {trial.task for trial in found if 0 <= _HARBOR_NAME_LENGTH - len(trial.task) <= 1}
    fate = "may have been cut short by Harbor. Tasks whose names start alike would count as one."
    return Log(trials, notes + counted(len(cut), "task name", fate))


def _harbor_stats(stats: Json) -> Iterator[_HarborTrial]:
    """A job's stats list the names of its trials under each reward and each exception."""
    for system, lists in (stats.get("evals") or {}).items():
        errors = {name: kind for kind, names in lists.get("exception_stats", {}).items() for name in names}
        rewards: dict[str, Json] = defaultdict(dict)
        for scorer, by_value in lists.get("reward_stats", {}).items():
            for value, names in by_value.items():
                for name in names:
                    rewards[name][scorer] = value
        for name in sorted({*rewards, *errors}):
            yield _HarborTrial(
                name.rpartition("__")[0] or name, name, system, rewards[name], errors.get(name)
            )


def _harbor_result(result: Json) -> _HarborTrial:
    parts = (first(result, path) for path in ("agent_info.name", "agent_info.model_info.name", "source"))
    rewards = first(result, "verifier_result.rewards") if result.get("reward_valid", True) else None
    exception = first(result, "exception_info.exception_type")
    system = "__".join(filter(None, parts))
    return _HarborTrial(result["task_name"], result["trial_name"], system, rewards or {}, exception)


def _is_terminal_bench(record: Json) -> bool:
    return first(record, "trial_name results.trial_name") is not None and any(
        "is_resolved" in result for result in record.get("results") or [record]
    )


def _terminal_bench(documents: list[Json]) -> Log:
    results = [result for document in documents for result in document.get("results", [document])]
    for result in results:
        result |= {"trial": result["trial_name"], "success": result["is_resolved"]}
        if result.get("failure_mode") in ("unset", "none"):
            result["failure_mode"] = None
    return Log(results)


def _swe_bench(reports: list[Json]) -> Log:
    trials, notes = [], []
    for report in reports:
        broken = {*report.get("error_ids", ()), *report.get("infra_failure_ids", ())}
        ends = {task: end for end in _SWE_BENCH_LISTS for task in report.get(f"{end}_ids", ())}
        trials += [
            {"task_id": task, "success": end == "resolved", "error": task in broken, "category": end}
            for task, end in ends.items()
        ]
        pending = len({*report.get("pending_ids", ())} - ends.keys())
        unsubmitted = max(0, report.get("total_instances", 0) - len(ends) - pending)
        notes += unfinished(len(ends), len(ends) + pending)
        notes += counted(
            unsubmitted, "instance", "with no prediction left out, and not counted as unresolved."
        )
    return Log(trials, notes)


def _is_deepeval(record: Json) -> bool:
    run = record.get("testRunData", record)
    return isinstance(run, dict) and {"testCases", "conversationalTestCases"} <= run.keys()


def _deepeval(documents: list[Json]) -> Log:
    runs = [document.get("testRunData", document) for document in documents]
    cases = [case for run in runs for case in (*run["testCases"], *run["conversationalTestCases"])]
    inputs = [str(case.get("input") or case.get("scenario") or "") for case in cases]
    tests = without_repeats({case["name"] for case in cases})
    # A case with no name gets one from its place in the run, which says nothing of its task.
    names = [re.sub(r"^(conversational_)?test_case_\d+$", "", tests[case["name"]]) for case in cases]
    names = [name or given or case["name"] for name, given, case in zip(names, inputs, cases, strict=True)]
    trials = []
    for task, case in zip(told_apart(names, inputs), cases, strict=True):
        metrics = case.get("metricsData") or []
        # DeepEval lets no flaky metric fail a case, so a case that has no others would always pass.
        deciding = [metric for metric in metrics if not metric.get("flaky")] or metrics
        missed = [metric for metric in deciding if metric.get("success") is False]
        trials.append(
            {
                "task_id": task,
                "success": False if missed else case.get("success"),
                "error": bool(missed) and all(metric.get("error") for metric in missed),
                "category": missed[0].get("name") if missed else None,
                "metadata": case.get("metadata") or {},
            }
        )
    repeats = len(trials) - len({trial["task_id"] for trial in trials})
    return Log(trials, counted(repeats, "case", "with an earlier one's name and input read as a repeat."))


def _is_lm_eval(record: Json) -> bool:
    return "doc_id" in record and ("filtered_resps" in record or {"filter", "metrics"} <= record.keys())


def _lm_eval(samples: list[Json]) -> Log:
    """A line for each document under each filter. Of several metrics, the user names one as success."""
    tasks = told_apart([str(s["doc_id"]) for s in samples], [str(s.get("doc_hash"))[:8] for s in samples])
    trials, seen = [], Counter[str]()
    for task, sample in zip(tasks, samples, strict=True):
        seen[task] += 1  # An older log names no filter, and lists all the documents again under each.
        trial = {"task_id": task, "variant": sample.get("filter") or f"filter {seen[task]}"}
        numbers = [key for key, value in sample.items() if isinstance(value, int | float)]
        metrics = sample.get("metrics") or [key for key in numbers if key not in ("doc_id", "target")]
        if len(metrics) == 1:
            trial["success"] = sample[metrics[0]]
        trials.append(trial | {metric: sample[metric] for metric in metrics} | sample)
    return Log(trials)


def _evalplus(documents: list[Json]) -> Log:
    """The plus tests are in addition to the base tests."""
    trials = []
    for task, samples in (pair for document in documents for pair in document["eval"].items()):
        if isinstance(samples, dict):  # The older layout: (status, details) for each set of tests.
            base, plus = ([end or "failed" for end, _ in samples.get(key) or ()] for key in ("base", "plus"))
            samples = [{"base_status": b, "plus_status": p} for b, p in zip_longest(base, plus)]
        for sample in samples:
            ends = {"base": sample["base_status"]}
            if sample.get("plus_status"):
                ends["plus"] = sample["plus_status"] if ends["base"] in _EVALPLUS_PASSES else ends["base"]
            trials += [
                {"task_id": task, "scorer": tests, "success": end in _EVALPLUS_PASSES, "category": end}
                for tests, end in ends.items()
            ]
    return Log(trials)


FORMATS = (
    Format("a Harbor job's result", lambda record: {"n_total_trials", "stats"} <= record.keys(), _harbor),
    Format("a Terminal-Bench result", _is_terminal_bench, _terminal_bench),
    Format(
        "a SWE-bench report", lambda record: {"resolved_ids", "total_instances"} <= record.keys(), _swe_bench
    ),
    Format("a DeepEval test run", _is_deepeval, _deepeval),
    Format("lm-evaluation-harness samples", _is_lm_eval, _lm_eval),
    Format("an EvalPlus result", lambda record: {"eval", "hash"} <= record.keys(), _evalplus),
)
