"""JUnit XML, which each tool writes in a way of its own."""

import io
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import ParseError, iterparse

from reliabudget.design.errors import InputError, quoted
from reliabudget.evidence.formats.containers import MB, MOST_DEPTH, too_deep
from reliabudget.evidence.formats.log import Json, Log
from reliabudget.evidence.notes import counted
from reliabudget.evidence.text import column_key
from reliabudget.progress import Progress

MOST_XML_BYTES = 200 * MB

_REPEAT = re.compile(r"(.*?)(?:\[|(\[.*)-)(\d{1,6})-(\d{1,6})\]", re.DOTALL)
_PROMPTFOO = re.compile(r"\[(.*)\] (prompt \d+)::(test \d+)(?:: (.*))?", re.DOTALL)
_RERUNS = ("flakyFailure", "flakyError", "rerunFailure", "rerunError")  # Surefire's earlier attempts.
_WORDS = {
    "failure": "failure fail failed",
    "error": "error errored",
    "skipped": "skipped skip ignored disabled notrun suppressed pending todo",
    "pass": "pass passed success ok run completed",
}
_OUTCOMES = {word: outcome for outcome, words in _WORDS.items() for word in words.split()}


class _Suite(NamedTuple):
    name: str
    when: str
    stated_tests: str


class _Case(NamedTuple):
    report: str
    suite: _Suite
    test: str
    outcome: str
    category: str | None
    reruns: int


def read(data: bytes, name: str, progress: Progress) -> Log:
    cases = list(_test_cases(data, name, progress))
    if cases and all(case.report == "promptfoo" and _PROMPTFOO.fullmatch(case.test) for case in cases):
        note = "promptfoo's XML has no variables, so tests of one description counted as repeats of one task."
        trials = [_promptfoo_trial(case) for case in cases]
        return Log(trials, [f"{note} Its JSON tells them apart."], title="a promptfoo result")
    attempts: dict[tuple[_Suite, str], list[_Case]] = defaultdict(list)
    for number, case in enumerate(cases, 1):
        attempts[case.suite, case.test or f"{case.suite.name}::unnamed test {number}"].append(case)
    kept = {key: _trials_among(alike) for key, alike in attempts.items()}
    tasks = without_repeats({test for _, test in kept})
    trials = [
        {"task_id": tasks[test], "trial": f"{suite.name} {suite.when} {test} {i}"} | _result(case)
        for (suite, test), alike in kept.items()
        for i, case in enumerate(alike)
    ]
    suites = Counter(test for _, test in {(suite.name, test) for suite, test in kept})
    merged = [alike for key, alike in attempts.items() if len(kept[key]) < len(alike)]
    reruns = sum(case.outcome == "pass" for alike in merged for case in alike[:-1])
    reruns += sum(case.reruns for case in cases)
    repeated = sum(len(alike) > 1 for alike in kept.values()) + sum(count > 1 for count in suites.values())
    numbered = sum(test != task for test, task in tasks.items())
    expected = sum(case.category == "pytest.xfail" for case in cases)
    notes = [
        *counted(
            reruns, "rerun", "found, and only the last attempt counts. Reruns hide failures: turn them off."
        ),
        *counted(repeated, "name", "used more than once. Each use counted as a trial of one task."),
        *counted(numbered, "name", "ending in i-n read as pytest repeats."),
        *counted(expected, "expected failure", "counted as failed."),
        *counted(_todos(cases), "test", "beyond jest's own count passed. It writes test.todo as a pass."),
    ]
    return Log(trials, notes, title="a JUnit report")


def _trials_among(alike: list[_Case]) -> list[_Case]:
    """Most tools write a case a trial. pytest writes one again for a rerun, or for an error in teardown."""
    last = alike[-1]
    if last.suite.name != "pytest" and last.report != "pytest tests":
        return alike
    # An attempt that was run again looks like a pass, so one that shows a failure was the last.
    return [next((case for case in alike if case.outcome == "failure"), last)]


def _todos(cases: list[_Case]) -> int:
    written = Counter(case.suite for case in cases if case.report == "jest tests" and case.outcome != "error")
    return sum(max(0, n - int(s.stated_tests)) for s, n in written.items() if s.stated_tests.isdecimal())


def _result(case: _Case) -> Json:
    return {"success": case.outcome, "category": case.category}


def _promptfoo_trial(case: _Case) -> Json:
    provider, prompt, number, description = _PROMPTFOO.findall(case.test)[0]
    names = {"task_id": description or number, "trial": number, "provider": provider, "prompt_label": prompt}
    return names | _result(case)


def _test_cases(data: bytes, name: str, progress: Progress) -> Iterator[_Case]:
    file = io.BytesIO(data)
    open_tags: list[_Suite] = []
    try:
        for number, (event, element) in enumerate(iterparse(file, ("start", "end"))):
            element.tag = element.tag.rpartition("}")[2]
            if event == "start":
                if not open_tags:
                    _check_root(element.tag, name)
                when = element.get("timestamp", str(number))
                open_tags.append(_Suite(element.get("name", ""), when, element.get("tests", "")))
                if len(open_tags) > MOST_DEPTH:
                    raise too_deep(name)
                continue
            open_tags.pop()
            if element.tag == "testcase":
                yield _case(element, open_tags[0].name, open_tags[-1], name)
                element.clear()
                progress(file.tell() / len(data))
    except InputError:
        raise
    except ParseError as error:
        raise InputError(f"{name} is cut short, or is not well-formed XML: {error}.") from None
    except DefusedXmlException:
        raise InputError(f"{name} declares XML entities, which are not read. Remove its DOCTYPE.") from None
    except (LookupError, ValueError):
        raise InputError(f"{name} declares an encoding that is not read. Save it as UTF-8.") from None


def _check_root(tag: str, name: str) -> None:
    if tag == "testng-results":
        raise InputError(f"{name} is XML, but not JUnit's. Give TestNG's junitreports instead.")
    if tag not in ("testsuites", "testsuite"):
        raise InputError(f"{name} is XML, but not JUnit's: it starts with {quoted(tag)}.")


def _case(element: Element, report: str, suite: _Suite, name: str) -> _Case:
    test = "::".join(filter(None, (element.get(part, "").strip() for part in ("classname", "name"))))
    reruns = sum(child.tag in _RERUNS for child in element)
    for tag in ("failure", "error", "skipped", "ignored"):
        if (found := element.find(tag)) is not None:
            category = found.get("type")
            outcome = "failure" if category == "pytest.xfail" else _OUTCOMES[tag]
            return _Case(report, suite, test, outcome, category, reruns)
    outcome = "pass"
    for status in filter(None, (element.get("status"), element.get("result"))):
        if column_key(status) not in _OUTCOMES:
            raise InputError(
                f"{name}, test {quoted(test)}: its status {quoted(status)} is not known. "
                "Write passed, failed, error or skipped."
            )
        outcome = _OUTCOMES[column_key(status)] if outcome == "pass" else outcome
    return _Case(report, suite, test, outcome, None, reruns)


def without_repeats(tests: Collection[str]) -> dict[str, str]:
    """Each test's task, which is its name less pytest-repeat's `i-n`.

    `[2-8]` may be parameters. It is a repeat only if all the function's tests end in 1-8 to 8-8, and some
    test in the file has all eight.
    """
    functions = defaultdict(list)
    for test in tests:
        functions[test.partition("[")[0]].append(_REPEAT.fullmatch(test))
    repeats, seen = [], defaultdict(set)
    for found in functions.values():
        matches = [match for match in found if match and 1 <= int(match[3]) <= int(match[4])]
        if len(matches) == len(found) and len({match[4] for match in matches}) == 1:
            repeats += matches
    for match in repeats:
        seen[match[1], match[2], int(match[4])].add(match[3])
    counts = {n for (_, _, n), numbers in seen.items() if len(numbers) == n > 1}
    return {test: test for test in tests} | {
        match[0]: match[1] + (f"{match[2]}]" if match[2] else "")
        for match in repeats
        if int(match[4]) in counts
    }
