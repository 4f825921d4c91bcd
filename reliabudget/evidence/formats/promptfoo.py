"""promptfoo results, from `promptfoo eval --repeat N -o results.json`, or `.jsonl` or `.csv`."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

import pandas as pd

from reliabudget.design.errors import InputError, quoted
from reliabudget.evidence.formats.log import Format, Json, Log, told_apart
from reliabudget.evidence.notes import counted
from reliabudget.evidence.text import column_key
from reliabudget.words import listed

TABLE_KEYS = {"status", "score", "namedscores", "graderreason"}

_ERRORED = "2"  # Of `failureReason`. The `error` field is no guide: a failed assertion sets it too.
_SETTINGS = ("assert", "options", "provider", "providerOutput", "threshold")


def _recognises(record: Json) -> bool:
    outer = record.get("results")
    return "promptIdx" in record or (isinstance(outer, dict) and "results" in outer)


def _read(documents: list[Json]) -> Log:
    if "promptIdx" in documents[0]:  # JSON Lines: a result a line.
        documents = [{"results": {"results": documents}}]
    logs = [_evaluation(document) for document in documents]
    return Log([trial for log in logs for trial in log.trials], notes=[n for log in logs for n in log.notes])


def _evaluation(document: Json) -> Log:
    results = document["results"]["results"]
    tasks, notes = _tasks(document)
    providers = [result["provider"].get("label") or result["provider"]["id"] for result in results]
    prompts = [str(result["prompt"].get("label")) for result in results]
    # Providers that differ only in their settings share a name, but not a column.
    columns = [f"#{result.get('promptIdx')}" for result in results]
    systems = [f"{prompt}\0{provider}" for prompt, provider in zip(prompts, providers, strict=True)]
    providers = [system.rpartition("\0")[2] for system in told_apart(systems, columns)]
    trials = [
        {
            "task_id": task,
            "trial": f"{document.get('evalId') or ''} {result['testIdx']}" if "testIdx" in result else None,
            "provider": provider,
            "prompt_label": prompt,
            "success": result.get("success"),
            "error": str(result.get("failureReason")).removesuffix(".0") == _ERRORED,
            "category": _failed_assertion(result),
            "vars": _variables(_case(result)),
            "metadata": _case(result).get("metadata") or {},
        }
        for task, provider, prompt, result in zip(tasks, providers, prompts, results, strict=True)
    ]
    cached = sum(bool((result.get("response") or {}).get("cached")) for result in results)
    notes += counted(cached, "response", "came from promptfoo's cache, and not afresh. Use --no-cache.")
    return Log(trials, notes=notes)


def _tasks(document: Json) -> tuple[list[str], list[str]]:
    """Each result's task, without the variables that a hook sets anew in every repeat."""
    results, config = document["results"]["results"], document.get("config") or {}
    repeat = _repeat_count(document)

    def trials(tasks: list[str]) -> Collection[int]:
        return Counter(zip(tasks, (result.get("promptIdx") for result in results), strict=True)).values()

    ignored = _varying_in_repeats(results)
    tasks = _named(results, ignored)
    if short := sum(count < repeat for count in trials(tasks)):
        undeclared = ignored | _undeclared(results, config)
        if {*trials(merged := _named(results, undeclared))} == {repeat}:
            tasks, ignored, short = merged, undeclared, 0
    tasks = told_apart(tasks, _places(results, repeat))
    fate = f"ran fewer than the {repeat} repeats asked for. The eval stopped, or a hook changes variables."
    notes = counted(short, "test", fate)
    if not repeat and "{}" in tasks:
        notes.append("Tests with no description or variables cannot be told apart, and counted as one task.")
    if ignored:
        names = listed([*map(quoted, sorted(ignored))])
        notes.append(f"Variables that change between repeats are no part of a task: {names}.")
    return tasks, notes


def _repeat_count(document: Json) -> int:
    """How often each test ran, or 0 if the file does not say."""
    config = document.get("config") or {}
    for options in (
        document.get("runtimeOptions"),
        config.get("commandLineOptions"),
        config.get("evaluateOptions"),
    ):
        if options and options.get("repeat"):
            return int(options["repeat"])
    # An older file has no record of --repeat. Where its results have no variables, its tests give the count.
    tests, results = config.get("tests"), document["results"]["results"]
    if not tests or not isinstance(tests, list) or any(_variables(_case(result)) for result in results):
        return 0
    repeat, rest = divmod(len({result.get("testIdx") for result in results}), len(tests))
    return repeat if not rest and all(isinstance(test, dict) for test in tests) else 0


def _places(results: list[Json], repeat: int) -> list[str]:
    """What tells apart the tests whose results have no variables. Each makes all its repeats in a row."""
    by_order, number, end = {}, 0, 0
    for index, case in sorted({result.get("testIdx", 0): _case(result) for result in results}.items()):
        own = (case.get("options") or {}).get("repeat") or repeat  # A test's own count wins.
        if own and index >= end:
            missing = (index - end) // (repeat or 1)  # Tests with no result in the file
            number, end = number + missing + 1, end + missing * (repeat or 1) + own
        by_order[index] = f"test {number}" if own else ""
    return [
        "" if _variables(_case(result)) else result.get("repeatGroupId") or by_order[result.get("testIdx", 0)]
        for result in results
    ]


def _named(results: list[Json], ignored: set[str]) -> list[str]:
    """`testIdx` changes with each repeat, and `repeatGroupId` with the tests' order: neither names a task."""
    names, settings = [], []
    for case in map(_case, results):
        variables = {k: v for k, v in _variables(case).items() if not k.startswith("_") and k not in ignored}
        names.append(f"{case.get('description') or ''} {_written(variables)}".strip())
        settings.append(_written({key: case[key] for key in _SETTINGS if case.get(key)}))
    return told_apart(names, settings)


def _varying_in_repeats(results: list[Json]) -> set[str]:
    values = defaultdict(set)
    for result in results:
        if group := result.get("repeatGroupId"):
            for key, value in _variables(_case(result)).items():
                values[group, key].add(_written(value))
    return {key for (_, key), seen in values.items() if len(seen) > 1 and not key.startswith("_")}


def _undeclared(results: list[Json], config: Json) -> set[str]:
    tests = config.get("tests")
    if not isinstance(tests, list):
        return set()
    declared = {key for test in [*tests, config.get("defaultTest")] for key in _variables(test)}
    return {key for result in results for key in _variables(_case(result))} - declared


def _case(result: Json) -> Json:
    return result.get("testCase") or {"vars": result.get("vars")}


def _variables(case: object) -> Json:
    """A config may give a test, or its variables, as the name of a file."""
    variables = case.get("vars") if isinstance(case, dict) else None
    return variables if isinstance(variables, dict) else {}


def _written(value: object) -> str:
    return json.dumps(value, sort_keys=True, ensure_ascii=False)


def _failed_assertion(result: Json) -> str | None:
    checks = (result.get("gradingResult") or {}).get("componentResults") or ()
    failed = [check["assertion"] for check in checks if check.get("assertion") and not check.get("pass")]
    return failed[0].get("type") if failed else None


def is_table(headings: Iterable[str]) -> bool:
    return {*map(column_key, headings)} >= TABLE_KEYS


def read_table(table: pd.DataFrame) -> Log:
    """After the description and variables, each provider and prompt has its output, and then its Status."""
    headings = list(table.columns)
    keys = [*map(column_key, headings)]
    statuses = [i for i in range(1, len(keys)) if keys[i : i + 2] == ["status", "score"]]
    if not statuses:
        raise InputError("This looks like promptfoo's CSV with its columns moved. Give it as it was written.")
    labels = told_apart([headings[i - 1] for i in statuses], [f"#{i}" for i in range(len(statuses))])
    trials = []
    for number, *row in table.astype(object).itertuples():
        cells = zip(headings[: statuses[0] - 1], row, strict=False)
        variables = {heading: cell for heading, cell in cells if pd.notna(cell)}
        task = _written(variables) if variables else f"row {number}"
        for at, label in zip(statuses, labels, strict=True):
            provider, prompt = re.findall(r"(?s)\A(?:\[(.*?)\] )?(.*)", label)[0]
            if pd.notna(row[at]):
                system = {"provider": provider, "prompt_label": prompt}
                trials.append(
                    {"task_id": task, "trial": number, "vars": variables, "success": row[at], **system}
                )
    note = "Rows with the same description and variables counted as repeats of one task."
    return Log(trials, [note], title=FORMAT.title)


FORMAT = Format("a promptfoo result", _recognises, _read)
