"""The trials in eval results: which column says what, and how many trials got each grade."""

import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reliabudget.design.errors import InputError, quoted
from reliabudget.evidence.readers.columns import Cells, Named, Roles, UnclearColumn, missing_column
from reliabudget.evidence.readers.scores import COUNT, Grade, amount, grade, is_set, meaning_of_p
from reliabudget.evidence.readers.sources import FORMATS, Source, open_source
from reliabudget.evidence.readers.tables import column_key
from reliabudget.evidence.readers.tally import tally
from reliabudget.progress import Progress

MOST_SYSTEMS = 1_000

PERTURBATION = "perturbation perturbation_level"
FAULT_RATE = "fault_rate fault_level"
USUAL_NAMES = {
    "task": "task_id instance_id problem_id question_id case_id test_id example_id item_id scenario_id "
    "doc_id task task_name test_case case test test_name scenario problem sample_id id question sample name",
    "trial": "trial trial_id trial_index trial_number epoch attempt repeat repetition rep run run_id seed",
    "success": "success passed pass is_success succeeded correct is_correct resolved solved ok pass_fail "
    "score_binarized reward score result outcome verdict grade status",
    "n": "n trials n_trials num_trials attempts runs n_runs num_runs n_samples num_samples total count",
    "successes": "successes n_success n_successes num_successes passes n_passed num_passed n_correct "
    "num_correct c passed correct success",
    "error": "error errored is_error exception error_message",
    "category": "failure_category failure_type failure_mode failure_reason error_category error_type "
    "category",
    "compliant": "compliant policy_compliant policy_compliance compliance policy_ok policy_pass",
    "violation": "policy_violation policy_violations violation violations",
    "length": "task_length human_minutes length minutes",
    "system": "system model model_name model_id agent agent_name provider variant scorer grader judge prompt "
    f"prompt_id prompt_label prompt_name prompt_version temperature {PERTURBATION} {FAULT_RATE}",
}
COUNTS = ("passes", "failed", "partial", "errored", "unscored", "skipped")  # In the order of `Grade`.

# Each system's label, its value in each column, and the positions of its rows.
Systems = dict[str, tuple[dict[str, str], NDArray[np.intp]]]

_INSPECT_FRAME = {"sampleid", "evalid", "id", "epoch"}
_GRADE_HEADING = re.compile("correct|score|grade|accura|pass|match|judge|reward|feedback|verdict")


class Trials(NamedTuple):
    """`counts` has a row for each distinct row of the source: its task, and its trials by grade."""

    name: str
    counts: pd.DataFrame
    systems: Systems
    notes: list[str]


def read_trials(
    source: Any,
    filename: str | None,
    progress: Progress | None,
    pass_mark: float | None,
    columns: dict[str, Named],
) -> Trials:
    roles = Roles(USUAL_NAMES, columns)
    table = open_source(source, filename, "trials", roles.keys | _INSPECT_FRAME, progress)
    if table.shape == "traces" and not columns.get("success"):
        raise UnclearColumn(
            f"{table.name} holds traces, which say what raised and not what was right. "
            "Read it as steps, or name the field that grades a run: success=NAME."
        )
    if {*map(column_key, table.headings)} >= _INSPECT_FRAME:  # Its sample_id is new in every epoch.
        roles = Roles(USUAL_NAMES, {"task": "id", "system": "eval_id"} | columns)
    headings, notes = _choose_columns(table, roles)
    numbered = "n" in headings or "trial0" in headings
    identity = [role for role in headings if role.startswith(("task", "trial", "system"))] if numbered else []
    rows = tally(table, headings, identity)
    if rows.frame.empty:
        raise InputError(f"{table.name} has a header but no rows.")
    rows.refuse(rows.frame["task"].isna(), "task", "is empty. Every row needs its task.")
    if table.shape != "results":
        rows.refuse_summary("task")
        notes += rows.lookalikes("task")
    if "n" in headings and not {"n", "successes"} & columns.keys():
        _check_counts_are_meant(rows, roles)
    if column_key(headings.get("success")) == "status" and "success" not in columns:
        notes += _check_status_is_a_grade(rows)
    return Trials(table.name, _counts(rows, pass_mark), _systems(rows), notes)


def _choose_columns(table: Source, roles: Roles) -> tuple[dict[str, str], list[str]]:
    """A heading for each role, and notes on what had to be assumed."""
    found, notes = roles.find(table), []
    # "passed" beside "runs" is a count, but beside "trial" it is one trial's result.
    plainly_counts = {*found.get("successes", ())} - {*found.get("success", ())}
    by_task = {"n", "successes"} <= found.keys() and bool(
        plainly_counts or roles.named.get("n") or not ("trial" in found or roles.named.get("success"))
    )
    for unused in ("success", "error", "compliant", "violation") if by_task else ("n", "successes"):
        found.pop(unused, None)
    for role, what in {"task": "the task", "successes" if by_task else "success": "pass or fail"}.items():
        if role not in found:
            remedy = f"Name one ({role}=NAME), or use task_id with success, or with n and successes."
            raise missing_column(table, what, f"{remedy} {FORMATS['trials']}")
        if len(found[role]) > 1:
            notes.append(
                f"Column {quoted(found[role][0])} was read as {what}, and not {quoted(found[role][1])}."
            )
    if not by_task and "trial" not in found:
        notes.append("No column numbers the trials, so a row pasted twice would count twice.")
    several = {
        f"{role}{i}": name for role in ("trial", "system") for i, name in enumerate(found.pop(role, ()))
    }
    headings = {role: names[0] for role, names in found.items()} | several
    return headings, [
        *table.notes,
        *(() if table.shape == "results" else notes),
    ]  # A tool's columns are sure.


def _check_counts_are_meant(rows: Cells, roles: Roles) -> None:
    """A column "passed" of 0 and 1 beside "attempts" may be one trial's result, and its retries."""
    passed, n = rows.headings["successes"], rows.headings["n"]
    several = {role: (rows.read(role, amount) > 1).any() for role in ("n", "successes")}
    if column_key(passed) in roles.usual["success"] and several["n"] and not several["successes"]:
        raise UnclearColumn(
            f"{rows.source.name}, column {quoted(passed)}: is it one trial's result, or a count out of "
            f"{quoted(n)}? Name it: success={passed}, or successes={passed}."
        )


def _check_status_is_a_grade(rows: Cells) -> list[str]:
    """A status of success or error, and never of pass or fail, may only say whether the run finished."""
    status = rows.headings["success"]
    spellings = {*map(column_key, rows.frame["success"].cat.categories)}
    if not spellings & {"success", "succeeded", "ok"}:
        return []
    doubt = "may say only that a run finished, and not that it was right"
    for heading in rows.source.headings:
        if heading not in rows.headings.values() and _GRADE_HEADING.search(column_key(heading)):
            raise UnclearColumn(
                f"{rows.source.name}, column {quoted(status)}: it {doubt}. "
                f"Name the column that grades it: success={heading}, or success={status}."
            )
    return [f"Column {quoted(status)} was read as pass or fail. It {doubt}."]


def _counts(rows: Cells, pass_mark: float | None) -> pd.DataFrame:
    """For each distinct row, how many trials got each grade."""
    frame, repeats = rows.frame, rows.frame["rows"].to_numpy(np.int64)
    counts = frame.filter(["task", "category", "length", "copies"]).assign(**dict.fromkeys(COUNTS, 0))
    if "n" in frame:
        trials, passes = rows.read("n", COUNT.read), rows.read("successes", COUNT.read)
        rows.refuse(passes > trials, "successes", "is more than the number of trials.")
        return counts.assign(passes=passes * repeats, failed=(trials - passes) * repeats)
    letters = meaning_of_p(frame["success"].cat.categories)
    grades = rows.read("success", lambda text: grade(letters.get(text, text), pass_mark))
    grades[rows.read("error", is_set) & (grades != Grade.PASSED) & (grades != Grade.SKIPPED)] = Grade.ERRORED
    counts = counts.assign(
        **{name: repeats * (grades == each) for name, each in zip(COUNTS, Grade, strict=True)}
    )
    if "compliant" in frame or "violation" in frame:
        policy = rows.read("compliant", grade) if "compliant" in frame else np.zeros(len(frame))
        complied = (policy == Grade.PASSED) & ~rows.read("violation", is_set)
        # A trial that broke off shows no violation only because nobody looked.
        graded = (policy <= Grade.PARTIAL) & ((grades <= Grade.PARTIAL) | ~complied | ("compliant" in frame))
        counts = counts.assign(graded=repeats * graded, complied=repeats * (complied & graded))
    return counts


def _systems(rows: Cells) -> Systems:
    frame = rows.frame
    roles = [role for role in frame if str(role).startswith("system")]
    for role in [role for role in roles if column_key(rows.headings[str(role)]) in ("prompt", "promptid")]:
        if len(frame[["task", role]].drop_duplicates()) == frame["task"].nunique():
            roles.remove(role)  # Each task has one prompt, so it is the task's own text.
    if not roles:
        return {"all": ({}, np.arange(len(frame)))}
    varying = [rows.headings[str(role)] for role in roles if frame[role].nunique(dropna=False) > 1]
    numbers = frame.groupby(roles, observed=True, dropna=False, sort=False).ngroup().to_numpy()
    if numbers.max() >= MOST_SYSTEMS:
        raise InputError(
            f"{rows.source.name} is over the limit of {MOST_SYSTEMS:,} systems, by {', '.join(varying)}. "
            "Remove a column that is no system."
        )
    groups = {}
    for number in range(numbers.max() + 1):
        at = np.flatnonzero(numbers == number)
        cells = {rows.headings[str(role)]: frame[role].iloc[at[0]] for role in roles}
        system = {heading: "(blank)" if pd.isna(cell) else cell for heading, cell in cells.items()}
        parts = [
            f"{heading}=" * (len(varying) > 1) + system[heading] for heading in varying or list(system)[:1]
        ]
        groups[", ".join(parts)] = system, at
    return dict(sorted(groups.items()))
