"""A table of graded tries: reading one, and an empty one to fill in."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from reliabudget.design.blocks import Check, Step, Workflow
from reliabudget.design.edits import walk
from reliabudget.design.errors import InputError, quoted
from reliabudget.design.values import Count, argument
from reliabudget.evidence.readers.columns import Cells, Named, Roles, missing_column
from reliabudget.evidence.readers.scores import COUNT, Grade, grade, meaning_of_p
from reliabudget.evidence.readers.sources import FORMATS, Source, open_source
from reliabudget.evidence.readers.tables import column_key
from reliabudget.evidence.readers.tally import tally
from reliabudget.words import plural

MOST_SHEET_ROWS = 50_000
HOW_TO_GRADE = (
    "Try each step several times on each task, always with right input, and write yes or no under “correct”. "
    "In a check's row, “correct” is about the work that it judged, and “flagged” is its verdict. "
    "Each item of a “for each” is a task of its own."
)

USUAL_NAMES = {
    "task": "task task_id instance_id problem_id question_id case_id item_id example_id case item problem",
    "trial": "trial trial_id run run_id epoch",
    "block": "block block_name step step_name name",
    "correct": "correct is_correct right success passed",
    "flagged": "flagged is_flagged flag rejected",
    "count": "count",
    "system": "system model model_name variant",
}
_NEEDED = {"task": "the task", "block": "the block's name", "correct": "whether the work was right"}
_SHAPE = (
    "Grades are a table (CSV, xlsx, JSON Lines, Parquet) with task, block, correct, and for a check flagged."
)
_YES_OR_NO = re.compile(r"true|t|yes|y|wahr|vrai|verdadero|1|false|f|no|n|falsch|faux|falso|0")


@dataclass(frozen=True, eq=False, repr=False)
class Grades:
    """Graded tries of a design's blocks, for `fill_steps`.

    rows: so many `tries` alike in `task`, `trial`, `block`, `correct`, `errored` and `flagged` (1, 0 or NaN).
    notes: all that was assumed or left out in reading.
    """

    name: str
    rows: pd.DataFrame
    notes: tuple[str, ...]
    unit: str = ""  # What the index of `rows` counts in the source

    def place(self, row: object) -> str:
        return f"{self.name}, {self.unit} {row}" if self.unit else self.name

    def __repr__(self) -> str:
        tries = plural(self.rows["tries"].sum(), "graded try", "graded tries")
        blocks, tasks = (plural(self.rows[column].nunique(), column) for column in ("block", "task"))
        return "\n".join([f"{self.name}: {tries} of {blocks}, on {tasks}.", *self.notes])


def read_grades(source: Any, *, filename: str | None = None, **columns: Named) -> Grades:
    """A table in which a row is one try of one block: `task`, `block`, `correct`, and for a check `flagged`.

    In a check's row, `correct` is about the work that it judged. An optional `trial` says which rows are of
    one run, and `count` how many tries a row stands for. Only tries that had right input belong in the
    table, and each item of a `for_each` is a task of its own.

    source: a path, a file's bytes or a data frame.
    filename: the name of the file that the bytes came from.
    columns: a column's name for any of task, trial, block, correct, flagged, count and system. None ignores a
        column that would be recognised.

    >>> rb.read_grades(b"task,block,correct\\nA,Draft,yes\\nA,Draft,no\\nB,Draft,yes\\n", filename="grades.csv")
    grades.csv: 3 graded tries of 1 block, on 2 tasks.
    """
    roles = Roles(USUAL_NAMES, columns)
    try:
        table = open_source(source, filename, "trials", roles.keys, None)
    except InputError as error:
        raise InputError(str(error).replace(FORMATS["trials"], _SHAPE)) from None
    headings, notes = _choose_columns(table, roles)
    cells = tally(table, headings, identity=())
    frame = cells.frame
    if frame.empty:
        raise InputError(f"{table.name} has a header but no rows.")
    letters = meaning_of_p(frame["correct"].cat.categories)
    grades = cells.read("correct", lambda text: grade(letters.get(text, text)))
    tries = frame["rows"].to_numpy(np.int64) * (cells.read("count", COUNT.read) if "count" in frame else 1)
    graded = (grades < Grade.UNSCORED) & (tries > 0)
    if not graded.any():
        raise InputError(
            f"{table.name} has no grade yet. Write yes or no under {quoted(headings['correct'])}."
        )
    for role in ("task", "block"):
        cells.refuse(graded & frame[role].isna(), role, f"is empty. Every graded row needs its {role}.")
    cells.refuse_summary("task")
    notes += cells.lookalikes("task")
    _refuse_several_systems(cells, graded)
    rows = frame[["task", "block"]].assign(
        trial=frame.get("run"),
        correct=grades == Grade.PASSED,
        errored=grades == Grade.ERRORED,
        flagged=cells.read("flagged", _flag),
        tries=tries,
    )
    copies = (frame["rows"] - 1)[graded & rows["trial"].notna()].sum()
    findings = [
        (tries[grades >= Grade.UNSCORED].sum(), "row", "with no grade left out."),
        (tries[grades == Grade.ERRORED].sum(), "error", "counted as wrong."),
        (tries[grades == Grade.PARTIAL].sum(), "partial score", "counted as wrong."),
        (copies, "row", "the same as an earlier one, trial and all, counted again. Delete any pasted twice."),
    ]
    notes += [f"{plural(count, what)} {fate}" for count, what, fate in findings if count]
    return Grades(table.name, rows[graded], tuple(notes), table.unit)


def _choose_columns(table: Source, roles: Roles) -> tuple[dict[str, str], list[str]]:
    found = roles.find(table)
    for role, what in _NEEDED.items():
        if role not in found:
            raise missing_column(table, what, _SHAPE)
    notes = [
        f"Column {quoted(names[0])} was read as {role}, and not {quoted(names[1])}."
        for role, names in found.items()
        if len(names) > 1
    ]
    if "count" in found:
        notes.append(f"Each row stands for as many tries as column {quoted(found['count'][0])} says.")
    # A tally drops the role "trial", and here it tells runs apart.
    headings = {"run" if role == "trial" else role: names[0] for role, names in found.items()}
    return headings, [*table.notes, *notes]


def _flag(text: str) -> float:
    """Pass and fail are refused, since either could be the flag."""
    word = re.sub(r"[.,]0+$", "", text.strip())
    if _YES_OR_NO.fullmatch(column_key(word)) and word[0].isalnum():
        return float(grade(word) == Grade.PASSED)
    if column_key(word) in ("", "na", "nan", "none", "null") and word.isascii():
        return np.nan
    raise InputError(f"{quoted(text)} does not say whether the check flagged the work. Write yes or no.")


def _refuse_several_systems(cells: Cells, graded: Any) -> None:
    if "system" in cells.frame:
        system = cells.frame["system"].astype(object).where(graded)
        first = system.groupby(cells.frame["block"].to_numpy()).transform("first")
        cells.refuse(
            system.notna() & (system != first),
            "system",
            "differs from this block's earlier rows, and systems are never pooled. Keep the rows of one.",
        )


def empty_sheet(flow: Workflow, tasks: int = 20, trials: int = 3) -> pd.DataFrame:
    """A row to grade for each step and check, in each trial of each task."""
    tasks, trials = (argument(*each, Count(1, 10**6)) for each in [("tasks", tasks), ("trials", trials)])
    blocks = [
        (block.name, isinstance(block, Check)) for _, block in walk(flow) if isinstance(block, Step | Check)
    ]
    # A check comes after the steps, since it judges them.
    blocks = sorted(dict.fromkeys(blocks), key=lambda each: each[1])
    if not blocks:
        raise InputError("The design has no step or check to grade yet.")
    if tasks * trials * len(blocks) > MOST_SHEET_ROWS:
        raise InputError(
            f"The sheet would be over the limit of {MOST_SHEET_ROWS:,} rows. Ask for fewer tasks."
        )
    rows = [
        (f"task {task}", trial, name, None, None if is_check else "n/a")
        for task in range(1, tasks + 1)
        for trial in range(1, trials + 1)
        for name, is_check in blocks
    ]
    return pd.DataFrame(rows, columns=["task", "trial", "block", "correct", "flagged"])
