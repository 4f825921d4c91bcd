"""A table of graded tries."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reliabudget.design.errors import InputError, quoted
from reliabudget.design.values import Choice, argument
from reliabudget.evidence.notes import WithNotes, counted
from reliabudget.evidence.reader.cells import Cells
from reliabudget.evidence.reader.questions import Answer
from reliabudget.evidence.reader.roles import IGNORE, Kind, Role, open_table, read_cells
from reliabudget.evidence.scores import COUNT, Grade, grade_or_none
from reliabudget.words import plural

GRADES = Kind(
    key="grades",
    title="graded tries",
    shape="Grades are a table (CSV, xlsx, JSON Lines, Parquet) with task, block, correct, and for a check flagged.",
    roles={
        "task": Role(
            "the task",
            "task task_id instance_id problem_id question_id case_id item_id example_id case item problem",
        ),
        "trial": Role("the trial's number", "trial trial_id run run_id epoch attempt try"),
        "block": Role("the block's name", "block block_name step step_name name"),
        "correct": Role("right or wrong", "correct is_correct right success passed"),
        "flagged": Role("the check's flag", "flagged is_flagged flag rejected"),
        "count": Role("the number of such tries", "count"),
        "system": Role("the model or variant", "system model model_name variant"),
        **IGNORE,
    },
    needs=(("task",), ("block",), ("correct",)),
    verdicts=("correct", "flagged"),
    counts=("count",),
    may_be_counted=lambda cells: not cells.all_of("count", "trial"),
    groups=("task", "block"),
    settings=("blanks",),
)


@dataclass(frozen=True, eq=False, repr=False)
class Grades(WithNotes):
    """Graded tries of a design's blocks, for `fill_steps`.

    rows: so many `tries` alike in `task`, `trial`, `block`, `correct`, `errored` and `flagged` (1, 0 or NaN).
    notes: all that was assumed or left out in reading.
    """

    name: str
    rows: pd.DataFrame
    notes: tuple[str, ...]
    unit: str  # What the index of `rows` counts in the source

    def lines(self) -> list[str]:
        tries = plural(self.rows["tries"].sum(), "graded try", "graded tries")
        blocks, tasks = (plural(self.rows[column].nunique(), column) for column in ("block", "task"))
        return [f"{self.name}: {tries} of {blocks}, on {tasks}."]


def read_grades(source: Any, *, filename: str | None = None, **options: Any) -> Grades:
    """A table in which a row is one try of one block: `task`, `block`, `correct`, and for a check `flagged`.

    In a check's row, `correct` is about the work that it judged. An optional `trial` says which rows are of
    one run, and `count` how many tries a row stands for. Only tries that had right input belong in the
    table, and each item of a `for_each` is a task of its own.

    source: a path, a file's bytes or a data frame.
    filename: the name of the file that the bytes came from.
    options: a column's name for any of task, trial, block, correct, flagged, count, system and ignore, or None
        where there is none. `blanks` says whether a row with no grade is "wrong", or one to "skip".

    >>> rb.read_grades(b"task,block,correct\\nA,Draft,yes\\nA,Draft,no\\nB,Draft,yes\\n", filename="grades.csv")
    grades.csv: 3 graded tries of 1 block, on 2 tasks.
    """
    table = open_table(GRADES, source, filename, options).whole()
    cells = read_cells(GRADES, table, options)
    frame, flags = cells.frame, cells.read("flagged", _flag)
    grades = _with_blanks_settled(cells, flags, options.get("blanks"))
    tries = cells.read("count", COUNT.read) if "count" in frame else np.ones(len(frame), np.int64)
    graded = (grades < Grade.UNSCORED) & (tries > 0)
    if not graded.any():
        raise InputError(
            f"{table.name} has no grade yet. Write yes or no under {quoted(cells.headings['correct'])}."
        )
    for role in ("task", "block"):
        cells.refuse(graded & frame[role].isna(), role, f"is empty. Every graded row needs its {role}.")
    _refuse_several_systems(cells, graded)
    rows = frame[["task", "block"]].assign(
        trial=frame.get("trial"),
        correct=grades == Grade.PASSED,
        errored=grades == Grade.ERRORED,
        flagged=flags,
        tries=tries,
    )
    copies = frame[graded & rows["trial"].notna()].duplicated().sum()
    notes = [
        *cells.notes,
        *cells.lookalikes("task"),
        *counted(tries[grades >= Grade.UNSCORED].sum(), "row", "with no grade left out."),
        *counted(tries[grades == Grade.ERRORED].sum(), "error", "counted as wrong."),
        *counted(tries[grades == Grade.PARTIAL].sum(), "partial score", "counted as wrong."),
        *counted(
            copies,
            "row",
            "the same as an earlier one, trial and all, counted again. Delete any pasted twice.",
        ),
    ]
    return Grades(table.name, rows[graded], tuple(notes), table.unit)


def _with_blanks_settled(cells: Cells, flags: NDArray[Any], meaning: str | None) -> NDArray[Any]:
    """Each row's grade. A block with no mark at all has not been graded yet."""
    grades, blocks = cells.grades("correct"), cells.read("block", str)
    is_blank, has_flag, is_wrong = grades == Grade.UNSCORED, ~np.isnan(flags), grades == Grade.FAILED
    # Where ticks are used, each block may have its own way. Beside the word "no", a blank is no grade.
    may_omit_wrong = cells.read("correct", lambda text: not text.isascii()) | (not is_wrong.any())
    never_wrong = {*blocks[may_omit_wrong & (grades == Grade.PASSED)]} - {*blocks[is_wrong]}
    in_doubt = is_blank & np.isin(blocks, list(never_wrong))
    skip = Answer("Leave those rows out", {"blanks": "skip"})
    if meaning:
        if argument("blanks", meaning, Choice(("wrong", "skip"))) == "wrong":
            grades[is_blank & np.isin(blocks, blocks[~is_blank | has_flag])] = Grade.FAILED
    elif in_doubt.any():
        doubt = "is blank, and no row of its block is marked wrong. Does a blank mean wrong, or not graded?"
        wrong = Answer("A blank means wrong", {"blanks": "wrong"})
        raise cells.question("correct", doubt, wrong, skip, where=in_doubt)
    elif (is_blank & has_flag).any():
        doubt = "is blank beside the check's verdict. Was the work that it judged right? Write yes or no."
        raise cells.question("correct", doubt, skip, where=is_blank & has_flag)
    return grades


def _flag(text: str) -> float:
    """Pass, fail and ticks are refused, since either could be the flag."""
    found = grade_or_none(text)
    if found == Grade.UNSCORED:
        return np.nan
    if re.fullmatch(
        r"(true|t|yes|y|wahr|vrai|verdadero|false|f|no|n|falsch|faux|falso)\.?|[01]([.,]0+)?", text.lower()
    ):
        return float(found == Grade.PASSED)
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
