"""Each system's eval results, summed into `Runs`."""

import math
from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from reliabudget.design.errors import InputError, quoted
from reliabudget.design.values import Choice, argument
from reliabudget.evidence.kinds.trials import RUNS, Systems, read_trials
from reliabudget.evidence.notes import counted, with_notes
from reliabudget.evidence.reader.roles import Named, open_table
from reliabudget.evidence.runs import Runs
from reliabudget.evidence.scores import Grade
from reliabudget.progress import Progress

_CATEGORIES = np.array(["", "uncategorised", "partial score", "errored", "unscored"], object)  # By `Grade`


class SeveralSystems(InputError):
    """The results are of several models, prompts or scorers. `choices` holds what `pick` may be."""

    def __init__(self, message: str, choices: Sequence[str]) -> None:
        super().__init__(message, tuple(choices))
        self.choices = tuple(choices)

    def __str__(self) -> str:
        more = f", and {len(self.choices) - 12} more" if len(self.choices) > 12 else ""
        return f"{self.args[0]} Pick one of: {', '.join(map(quoted, self.choices[:12]))}{more}."


def read_runs(source: Any, *, errors: str = "fail", pick: str | None = None, **options: Any) -> Runs:
    """One system's eval results, as each task's trials and passes.

    source: a path, a data frame, or a file's bytes (with its `filename`).
    errors: "fail" counts errored and unscored trials as failures, and "drop" leaves them out.
    pick: the model, prompt or scorer to read. Several raise `SeveralSystems`, and are never pooled.
    options: those of `read_systems`, such as `pass_mark`, or `task="Ticket"` to name a column.

    >>> runs = rb.read_runs(b"task_id,n,successes\\nrefund,4,4\\nlookup,4,2\\n")
    >>> float(runs.pass_hat(4))
    0.5
    """
    systems = read_systems(source, errors=errors, pick=pick, **options)
    if len(systems) > 1:
        raise SeveralSystems(
            f"These runs are of {len(systems)} systems, which are never pooled.", list(systems)
        )
    return next(iter(systems.values()))


def read_systems(
    source: Any,
    *,
    filename: str | None = None,
    errors: str = "fail",
    pick: str | None = None,
    pass_mark: float | None = None,
    progress: Progress | None = None,
    **columns: Named,
) -> dict[str, Runs]:
    """Eval results grouped by model, prompt and scorer, and by any columns named as `system`.

    source: a path, a data frame, or a file's bytes.
    filename: the name of the file that the bytes came from.
    errors: "fail" counts errored and unscored trials as failures, and "drop" leaves them out.
    pick: keep the systems with this label, or with this as one of their values.
    pass_mark: the least score that passes, where that is not 1.
    progress: called with the share read so far. By default a long read reports on standard error.
    columns: a column's name for any of task, trial, success, n, successes, error, category, compliant,
        violation, length, count, system and ignore, or None where there is none.

    >>> systems = rb.read_systems(b"task_id,model,passed\\nrefund,big,1\\nrefund,small,0\\n")
    >>> {label: float(runs.success) for label, runs in systems.items()}
    {'big': 1.0, 'small': 0.0}
    """
    drop = argument("errors", errors, Choice(("fail", "drop"))) == "drop"
    if pass_mark is not None and not (isinstance(pass_mark, Real) and math.isfinite(pass_mark)):
        raise InputError(f"The pass mark must be a number, not {quoted(pass_mark)}.")
    table = open_table(RUNS, source, filename, columns, progress)
    trials, systems, notes = read_trials(table, pass_mark, columns)
    by_system, found = trials.groupby("system"), {}
    for label, (number, system) in _picked(systems, pick).items():
        name = table.name if len(systems) == 1 else f"{table.name} ({label})"
        found[label] = _runs(by_system.get_group(number), name, system, drop, notes)
    return found


def _picked(systems: Systems, pick: str | None) -> Systems:
    if pick is None or pick in systems:
        return systems if pick is None else {pick: systems[pick]}
    picked = {
        label: (number, system)
        for label, (number, system) in systems.items()
        if any(str(pick) in (value, f"{heading}={value}") for heading, value in system.items())
    }
    if not picked:
        raise SeveralSystems(f"No system in these runs is {quoted(pick)}.", list(systems))
    return picked


def _runs(rows: pd.DataFrame, name: str, system: dict[str, str], drop: bool, read: list[str]) -> Runs:
    total = np.bincount(rows["grade"], rows["trials"], len(Grade)).astype(int).tolist()
    kept = rows[(rows["trials"] > 0) & (rows["grade"] <= (Grade.PARTIAL if drop else Grade.UNSCORED))]
    if kept.empty:
        raise InputError(f"{name} has no trial to count: all were skipped, or were dropped as errors.")
    codes, tasks = pd.factorize(kept["task"])
    fate = "left out." if drop else "counted as failed."
    notes = [
        *read,
        *counted(total[Grade.ERRORED], "errored trial", fate),
        *counted(total[Grade.UNSCORED], "unscored trial", fate),
        *counted(total[Grade.PARTIAL], "partial score", "counted as failed."),
        *counted(total[Grade.SKIPPED], "skipped trial", "left out."),
        *counted(rows["task"].nunique() - len(tasks), "task", "left out, for want of a trial to count."),
    ]
    passed = kept["grade"] == Grade.PASSED
    which: dict[str, Any] = {"trials": True, "passes": passed}
    if "graded" in kept:
        graded, complied = kept["graded"], kept["complied"]
        which |= {"graded": graded | (not drop), "complied": complied, "compliant_passes": complied & passed}
        fate = "left out of compliance" if drop else "counted as not compliant"
        notes += counted(kept["trials"][~graded].sum(), "trial", f"with no policy grade {fate}.")
    sums = {
        column: np.bincount(codes, kept["trials"] * each).astype(np.int64) for column, each in which.items()
    }
    by_task = pd.DataFrame({"task": tasks.astype(str), **sums})
    if "length" in kept and (lengths := kept["length"].groupby(codes)).nunique().max() == 1:
        by_task["length"] = lengths.first().astype(object)
    failures = with_notes(_failures(kept[~passed]), notes)
    return Runs(
        name,
        by_task,
        failures,
        total[Grade.ERRORED] + total[Grade.UNSCORED],
        system,
        tuple(dict.fromkeys(notes)),
    )


def _failures(rows: pd.DataFrame) -> pd.DataFrame:
    """The failures in each category, most first. One with no category goes by its grade."""
    names = _CATEGORIES[rows["grade"]]
    if "category" in rows:
        names = np.where(rows["category"].isna(), names, rows["category"].astype(object))
    table = rows["trials"].groupby(names).sum().rename_axis("category").reset_index(name="failures")
    table = table.sort_values("failures", ascending=False, kind="stable", ignore_index=True)
    return table.assign(share=table["failures"] / table["failures"].sum())
