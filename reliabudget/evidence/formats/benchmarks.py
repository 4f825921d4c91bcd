"""Results of benchmark harnesses that give a grade a trial, and no calls."""

import re
from collections import defaultdict

from reliabudget.evidence.formats.junit import without_repeats
from reliabudget.evidence.formats.log import Format, Json, Log, counted, told_apart, unfinished

_HARBOR_NAME_LENGTH = 32
_SWE_BENCH_LISTS = ("resolved", "unresolved", "empty_patch", "error")


def _harbor(jobs: list[Json]) -> Log:
    """A job's result.json lists the names of its trials under each reward and each exception."""
    trials: list[Json] = []
    notes = []
    for job in jobs:
        found = 0
        for system, stats in job["stats"]["evals"].items():
            errors = {
                name: kind for kind, names in stats.get("exception_stats", {}).items() for name in names
            }
            rewards: dict[str, Json] = defaultdict(dict)
            for scorer, by_value in stats.get("reward_stats", {}).items():
                for value, names in by_value.items():
                    for name in names:
                        rewards[name][scorer] = value
            found += len(names := sorted({*rewards, *errors}))
            trials += [
                {
                    "task_id": name.rpartition("__")[0] or name,
                    "trial": name,
                    "agent": system,
                    "scorer": scorer,
                }
                # An agent that ran out of time is still graded.
                | {"success": rewards[name].get(scorer), "error": not rewards[name]}
                | {"category": errors.get(name)}
                for name in names
                for scorer in stats.get("reward_stats") or [""]
            ]
        notes += unfinished(found, job.get("n_total_trials") or 0)
        notes += counted(job["stats"].get("n_retries") or 0, "rerun", "found. Only the last attempt counts.")
    cut = {trial["task_id"] for trial in trials if len(trial["task_id"]) >= _HARBOR_NAME_LENGTH - 1}
    fate = "may have been cut short by Harbor. Tasks whose names start alike would count as one."
    return Log(trials, notes=notes + counted(len(cut), "task name", fate))


def _is_terminal_bench(record: Json) -> bool:
    results = record.get("results")
    first = results[0] if results and isinstance(results, list) else record
    return isinstance(first, dict) and {"trial_name", "is_resolved"} <= first.keys()


def _terminal_bench(documents: list[Json]) -> Log:
    return Log(
        [
            result
            | {"trial": result["trial_name"], "success": result["is_resolved"]}
            | {
                "failure_mode": None
                if result.get("failure_mode") in ("unset", "none")
                else result.get("failure_mode")
            }
            for document in documents
            for result in document.get("results", [document])
        ]
    )


def _swe_bench(reports: list[Json]) -> Log:
    trials, notes = [], []
    for report in reports:
        broken = {*report.get("error_ids", ()), *report.get("infra_failure_ids", ())}
        ends = {task: end for end in _SWE_BENCH_LISTS for task in report.get(f"{end}_ids", ())}
        trials += [
            {"task_id": task, "success": end == "resolved", "error": task in broken, "category": end}
            for task, end in ends.items()
        ]
        unsubmitted = max(0, report.get("total_instances", 0) - len(ends))
        notes += counted(
            unsubmitted, "instance", "with no prediction left out, and not counted as unresolved."
        )
    return Log(trials, notes=notes)


def _is_deepeval(record: Json) -> bool:
    run = record.get("testRunData", record)
    return isinstance(run, dict) and {"testCases", "conversationalTestCases"} <= run.keys()


def _deepeval(documents: list[Json]) -> Log:
    runs = [document.get("testRunData", document) for document in documents]
    cases = [case for run in runs for case in (*run["testCases"], *run["conversationalTestCases"])]
    inputs = [str(case.get("input") or case.get("scenario") or "") for case in cases]
    tests = without_repeats({case["name"] for case in cases})
    names = [
        # A case with no name gets one from its place in the run.
        given
        if given and re.fullmatch(r"(conversational_)?test_case_\d+", case["name"])
        else tests[case["name"]]
        for case, given in zip(cases, inputs, strict=True)
    ]
    trials = []
    for task, case in zip(told_apart(names, inputs), cases, strict=True):
        missed = [metric for metric in case.get("metricsData") or () if not metric.get("success")]
        trials.append(
            {"task_id": task, "success": case.get("success"), "metadata": case.get("metadata") or {}}
            | {"error": bool(missed) and all(metric.get("error") for metric in missed)}
            | {"category": missed[0].get("name") if missed else None}
        )
    repeats = len(trials) - len({trial["task_id"] for trial in trials})
    return Log(
        trials, notes=counted(repeats, "case", "with an earlier one's name and input read as a repeat.")
    )


def _lm_eval(samples: list[Json]) -> Log:
    """A line for each document under each filter. Of several metrics, the user names one as success."""
    tasks = told_apart([str(s["doc_id"]) for s in samples], [str(s.get("doc_hash"))[:8] for s in samples])
    trials = []
    for task, sample in zip(tasks, samples, strict=True):
        scores = {metric: sample[metric] for metric in sample["metrics"]}
        only = {"success": next(iter(scores.values()))} if len(scores) == 1 else {}
        trials.append({"task_id": task, "variant": sample["filter"]} | only | scores | sample)
    return Log(trials)


def _evalplus(documents: list[Json]) -> Log:
    """The plus tests are in addition to the base tests."""
    trials = []
    for task, samples in (pair for document in documents for pair in document["eval"].items()):
        for sample in samples:
            base, plus = sample["base_status"], sample.get("plus_status")
            ends = {"base": base} | ({"plus": plus if base == "pass" else base} if plus else {})
            trials += [
                {"task_id": task, "scorer": tests, "success": end == "pass", "category": end}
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
    Format(
        "lm-evaluation-harness samples",
        lambda record: {"doc_id", "filter", "metrics"} <= record.keys(),
        _lm_eval,
    ),
    Format("an EvalPlus result", lambda record: {"eval", "hash"} <= record.keys(), _evalplus),
)
