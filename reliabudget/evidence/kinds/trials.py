"""The table of eval results: which column says what, and how many trials of each task got each grade."""

import re
from typing import Any

import numpy as np
import pandas as pd

from reliabudget.design.errors import InputError, quoted
from reliabudget.evidence.formats.files import Table
from reliabudget.evidence.reader.cells import Cells
from reliabudget.evidence.reader.questions import Answer, Options, Question
from reliabudget.evidence.reader.roles import IGNORE, Columns, Kind, Role, read_cells
from reliabudget.evidence.reader.tally import tally
from reliabudget.evidence.reader.unused import (
    GRADE_HEADING,
    MOST_RATINGS,
    are_verdicts,
    is_of_one_run,
    unlabelled,
)
from reliabudget.evidence.scores import COUNT, Grade, as_number, grade, is_error, is_set
from reliabudget.evidence.text import column_key, words_of

MOST_SYSTEMS = 1_000

PERTURBATION = "perturbation perturbation_level"
FAULT_RATE = "fault_rate fault_level"

_STATUSES = ("status", "result", "outcome")
_RIGHT_ANSWER = re.compile(r"\b(expected|target|gold|reference|truth)\b")

Systems = dict[str, tuple[int, dict[str, str]]]  # By label: its number, and its value in each column

_ROLES = {
    "task": Role(
        "the task",
        "task_id instance_id problem_id question_id case_id test_id example_id item_id scenario_id doc_id "
        "task task_name test_case case test test_name scenario problem sample_id id question sample name",
    ),
    "trial": Role(
        "the trial's number",
        "trial trial_id trial_index trial_number epoch attempt repeat repetition rep run run_id seed",
        several=True,
    ),
    "success": Role(
        "pass or fail",
        "success passed pass is_success succeeded correct is_correct resolved solved ok pass_fail "
        "score_binarized reward score result outcome verdict grade status",
        several=True,
    ),
    "n": Role(
        "the task's number of trials",
        "n trials n_trials num_trials attempts runs n_runs num_runs n_samples num_samples total count",
    ),
    "successes": Role(
        "the task's number of passes",
        "successes n_success n_successes num_successes passes n_passed num_passed n_correct num_correct c "
        "passed correct success",
    ),
    "count": Role("the number of trials with that result"),
    "error": Role("an error", "error errored is_error exception error_message"),
    "category": Role(
        "the kind of failure",
        "failure_category failure_type failure_mode failure_reason error_category error_type category",
    ),
    "compliant": Role(
        "whether policy was followed",
        "compliant policy_compliant policy_compliance compliance policy_ok policy_pass",
    ),
    "violation": Role("a breach of policy", "policy_violation policy_violations violation violations"),
    "length": Role("the task's length", "task_length human_minutes length minutes"),
    "system": Role(
        "the model, prompt or scorer",
        "system model model_name model_id agent agent_name provider variant scorer grader judge prompt "
        f"prompt_id prompt_label prompt_name prompt_version temperature {PERTURBATION} {FAULT_RATE}",
        several=True,
    ),
}


def _arrange(table: Table, columns: Columns, options: Options) -> None:
    """A row is a trial, a task with a column a trial, or a task with its counts."""
    by_key = {column_key(heading): heading for heading in table.headings}
    if by_key.keys() >= {"sampleid", "evalid", "id", "epoch"}:  # Inspect's sample_id is new in every epoch.
        found = {"task": [by_key["id"]], "system": [by_key["evalid"]]}
        columns |= {role: found[role] for role in found.keys() - options.keys()}
    # "passed" beside "runs" is a count, but beside "trial" it is one trial's result.
    plainly_counts = {*columns.get("successes", ())} - {*columns.get("success", ())}
    plainly_trials = columns.keys() & {"trial", "count"} or options.get("success")
    by_task = {"n", "successes"} <= columns.keys() and (
        plainly_counts or options.get("n") or not plainly_trials
    )
    unfit = ("success", "count", "error", "compliant", "violation") if by_task else ("n", "successes")
    for role in unfit:
        columns.pop(role, None)
    if not by_task and "success" not in options:
        columns["success"] = _column_a_trial(table, columns) or columns.get("success", [])[:1]
    for role in ("trial", "system"):
        columns[role] = [each for each in columns.get(role, ()) if each not in columns.get("success", ())]


def _column_a_trial(table: Table, columns: Columns) -> list[str]:
    """Headings such as "trial 1" and "trial 2", or "success" and "success_2". "pass@2" is none."""
    stems: dict[str, list[str]] = {}
    for heading in table.headings:
        if not re.search("[@^]", heading) and heading not in columns.get("ignore", ()):
            stems.setdefault(column_key(heading).rstrip("0123456789"), []).append(heading)
    usual = [*_ROLES["success"].keys, *_ROLES["trial"].keys, "try", "sample"]
    return next((stems[key] for key in usual if len(stems.get(key, ())) > 1), [])


def _may_be_counted(cells: Cells) -> bool:
    """Every task weighs the same, so counts could matter only where a task has several rows."""
    return not cells.all_of("trial", "n", "count") and not cells.frame["task"].is_unique


RUNS = Kind(
    key="runs",
    title="eval results",
    shape="Runs are read from Inspect, promptfoo, τ-bench, τ²-bench, Harbor, Terminal-Bench, SWE-bench, DeepEval, "
    "lm-evaluation-harness, EvalPlus, JUnit XML, and tables of task_id with success, or with n and successes.",
    roles=_ROLES | IGNORE,
    needs=(("task",), ("success", "successes")),
    verdicts=("success", "error"),
    counts=("count", "n", "successes"),
    may_be_counted=_may_be_counted,
    groups=("task", "system"),
    arrange=_arrange,
)


def read_trials(
    table: Table, pass_mark: float | None, options: Options
) -> tuple[pd.DataFrame, Systems, list[str]]:
    """So many `trials` a row, alike in `system`, `task`, `grade` and policy; the systems; and what was assumed."""
    if table.shape == "traces" and not options.get("success"):
        raise Question(
            f"{table.name} holds traces, which say what raised and not what was right. "
            "Read it as steps, or name the field that grades a run.",
            role="success",
        )
    cells = read_cells(RUNS, table, options)
    identity = cells.all_of("task", "trial", "system") if cells.all_of("n", "trial") else []
    cells = tally(cells, cells.all_of("trial"), identity)
    cells.refuse(cells.frame["task"].isna(), "task", "is empty. Every row needs its task.")
    if table.shape != "results":
        cells.notes.extend(cells.lookalikes("task"))
        if (trials := len(cells.all_of("success"))) > 1:
            cells.notes.append(f"Each row was read as {trials} trials, a column each.")
        elif not identity and "count" not in cells.headings:
            cells.notes.append("No column numbers the trials, so a row pasted twice would count twice.")
    if "n" in cells.headings and not {"n", "successes"} & options.keys():
        _check_counts_are_meant(cells)
    if _may_mean_finished(cells) and "success" not in options:
        _check_status_is_a_grade(cells)
    numbers, systems = _systems(cells)
    return _by_grade(cells, pass_mark, numbers), systems, cells.notes


def _check_counts_are_meant(cells: Cells) -> None:
    """A column "passed" of 0 and 1 beside "attempts" may be one trial's result, and its retries."""
    passed, n = cells.headings["successes"], cells.headings["n"]
    several = {role: (cells.read(role, as_number) > 1).any() for role in ("n", "successes")}
    if column_key(passed) in _ROLES["success"].keys and several["n"] and not several["successes"]:
        raise cells.question(
            "successes",
            f"is it one trial's result, or a count out of {quoted(n)}?",
            Answer("One trial's result", {"success": passed}),
            Answer("A count", {"successes": passed}),
        )


def _may_mean_finished(cells: Cells) -> bool:
    """A status of success or ok, unlike one of pass, may only say that the run finished."""
    if column_key(cells.headings.get("success")) not in _STATUSES:
        return False
    return bool({*map(column_key, cells.frame["success"].cat.categories)} & {"success", "succeeded", "ok"})


def _check_status_is_a_grade(cells: Cells) -> None:
    status = cells.headings["success"]
    doubt = "may say only that a run finished, and not that it was right"
    grades = [heading for heading in cells.unused if GRADE_HEADING.search(column_key(heading))]
    grades = grades or _may_hold_the_failures(cells)
    if grades:
        answers = [
            Answer(f"The grade is under {quoted(each)}", {"success": each}) for each in (*grades[:3], status)
        ]
        raise cells.question("success", f"it {doubt}. Which column grades it?", *answers)
    right_answers = [each for each in cells.unused if _RIGHT_ANSWER.search(words_of(each))]
    if right_answers and Grade.FAILED not in cells.grades("success"):
        ungraded = (
            f"Add a column that says whether each run's answer is that under {quoted(right_answers[0])}."
        )
        raise cells.question(
            "success", f"it {doubt}. {ungraded}", Answer("It is the grade", {"success": status})
        )
    cells.notes.append(f"Column {quoted(status)} was read as pass or fail. It {doubt}.")


def _may_hold_the_failures(cells: Cells) -> list[str]:
    """Where the verdicts have no failure, the columns that vary as a grade would."""
    found = cells.grades("success")
    if Grade.FAILED in found:
        return []
    most = np.inf if (found == Grade.PASSED).all() else MOST_RATINGS
    columns = {each: cells.table.spellings(each) for each in unlabelled(cells)}
    varied = [each for each, spellings in columns.items() if 1 < len(spellings) <= most]
    return [each for each in varied if not is_of_one_run(each) or are_verdicts(columns[each])]


def _by_grade(cells: Cells, pass_mark: float | None, systems: Any) -> pd.DataFrame:
    frame = cells.frame
    rows = frame.filter(["task", "category", "length"]).assign(system=systems)
    repeats = frame["rows"].to_numpy(np.int64) * (cells.read("count", COUNT.read) if "count" in frame else 1)
    if "n" in frame:
        n, passes = cells.read("n", COUNT.read), cells.read("successes", COUNT.read)
        cells.refuse(passes > n, "successes", "is more than the number of trials.")
        parts = {Grade.PASSED: passes, Grade.FAILED: n - passes}
        return pd.concat(
            rows.assign(grade=int(each), trials=count * repeats) for each, count in parts.items()
        )
    has_error = cells.read("error", is_error)
    standing = [Grade.SKIPPED] if _may_mean_finished(cells) else [Grade.SKIPPED, Grade.PASSED]
    columns = []
    for role in cells.all_of("success"):
        grades = cells.grades(role, pass_mark)
        grades[has_error & ~np.isin(grades, standing)] = Grade.ERRORED
        columns.append(rows.assign(grade=grades, trials=repeats, **_policy(cells, grades)))
    return pd.concat(columns)


def _policy(cells: Cells, grades: Any) -> dict[str, Any]:
    """Whether each row's policy was `graded`, and whether it `complied`. Nothing, if no column says."""
    if not cells.all_of("compliant", "violation"):
        return {}
    violated = cells.read("violation", is_set)
    if "compliant" in cells.frame:
        policy = cells.read("compliant", grade)
        return {"graded": policy <= Grade.PARTIAL, "complied": (policy == Grade.PASSED) & ~violated}
    finished = grades <= Grade.PARTIAL  # One that broke off shows no violation only because nobody looked.
    return {"graded": finished | violated, "complied": finished & ~violated}


def _systems(cells: Cells) -> tuple[Any, Systems]:
    """The number of each row's system, and the systems."""
    frame, headings = cells.frame, cells.headings
    roles = [role for role in cells.all_of("system") if not _is_the_tasks_own_text(cells, role)]
    if not roles:
        return 0, {"all": (0, {})}
    numbers = frame.groupby(roles, observed=True, dropna=False, sort=False).ngroup()
    table = frame.loc[~numbers.duplicated(), roles].astype(object).fillna("(blank)").rename(columns=headings)
    varying = [heading for heading, values in table.items() if values.nunique() > 1] or [table.columns[0]]
    if len(table) > MOST_SYSTEMS:
        raise InputError(
            f"{cells.table.name} is over the limit of {MOST_SYSTEMS:,} systems, by {', '.join(map(str, varying))}. "
            "Remove a column that is no system."
        )
    systems: dict[Any, Any] = {}
    for number, system in zip(numbers.unique(), table.to_dict("records"), strict=True):
        label = ", ".join(f"{each}={system[each]}" for each in varying) if varying[1:] else system[varying[0]]
        systems[label] = number, system
    return numbers, dict(sorted(systems.items()))


def _is_the_tasks_own_text(cells: Cells, role: str) -> bool:
    """A column of prompts, where each task has just one."""
    if column_key(cells.headings[role]) not in ("prompt", "promptid"):
        return False
    return len(cells.frame[["task", role]].drop_duplicates()) == cells.frame["task"].nunique()
