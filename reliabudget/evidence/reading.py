"""Counts of trials, from any reader, summed into `Runs`."""

import math
from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from reliabudget.design.errors import InputError, quoted
from reliabudget.design.values import Choice, argument
from reliabudget.evidence.formats.log import counted
from reliabudget.evidence.noted import noted
from reliabudget.evidence.readers.reader import Named
from reliabudget.evidence.readers.trials import COUNTS, Systems, read_trials
from reliabudget.evidence.runs import Runs
from reliabudget.progress import Progress

_FAILURES = {
    "failed": "uncategorised",
    "partial": "partial score",
    "errored": "errored",
    "unscored": "unscored",
}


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
    name, counts, groups, notes = read_trials(source, filename, progress, pass_mark, columns)
    return {
        label: _runs(counts.iloc[at], name if len(groups) == 1 else f"{name} ({label})", system, drop, notes)
        for label, (system, at) in _picked(groups, pick).items()
    }


def _picked(groups: Systems, pick: str | None) -> Systems:
    if pick is None:
        return groups
    if pick in groups:
        return {pick: groups[pick]}
    picked = {
        label: (system, at)
        for label, (system, at) in groups.items()
        if any(str(pick) in (value, f"{heading}={value}") for heading, value in system.items())
    }
    if not picked:
        raise SeveralSystems(f"No system in these runs is {quoted(pick)}.", list(groups))
    return picked


def _runs(counts: pd.DataFrame, name: str, system: dict[str, str], drop: bool, notes: list[str]) -> Runs:
    total = {column: int(counts[column].sum()) for column in COUNTS}
    failing = ["failed", "partial"] if drop else list(_FAILURES)
    counts = counts.assign(trials=counts["passes"] + sum(counts[column] for column in failing))
    kept = counts[counts["trials"] > 0]
    if kept.empty:
        raise InputError(f"{name} has no trial to count: all were skipped, or were dropped as errors.")
    sums, ungraded = {"trials": kept["trials"], "passes": kept["passes"]}, 0
    if "graded" in kept:
        graded, complied = kept["graded"], kept["complied"]
        ungraded = int((kept["trials"] - graded).sum())
        sums |= {"graded": graded if drop else kept["trials"], "complied": complied}
        sums["compliant_passes"] = complied.clip(upper=kept["passes"])
    codes, tasks = pd.factorize(kept["task"])
    by_task = pd.DataFrame({"task": tasks.astype(str)})
    by_task = by_task.assign(
        **{column: np.bincount(codes, each).astype(np.int64) for column, each in sums.items()}
    )
    if "length" in kept and (lengths := kept["length"].groupby(codes)).nunique().max() == 1:
        by_task["length"] = lengths.first().astype(object)
    fate = "left out" if drop else "counted as failed"
    findings = [
        (total["errored"], "errored trial", f"{fate}."),
        (total["unscored"], "unscored trial", f"{fate}."),
        (total["partial"], "partial score", "counted as failed."),
        (total["skipped"], "skipped trial", "left out."),
        (counts["task"].nunique() - len(tasks), "task", "left out, for want of a trial to count."),
        (
            ungraded,
            "trial",
            f"with no policy grade {'left out of compliance' if drop else 'counted as not compliant'}.",
        ),
    ]
    notes = [*notes, *(note for finding in findings for note in counted(*finding))]
    errored = total["errored"] + total["unscored"]
    return Runs(
        name, by_task, noted(_failures(kept, failing), notes), errored, system, tuple(dict.fromkeys(notes))
    )


def _failures(counts: pd.DataFrame, failing: list[str]) -> pd.DataFrame:
    totals: dict[str, int] = {}
    for column in failing:
        sums = (
            counts.groupby("category", observed=True)[column].sum() if "category" in counts else pd.Series()
        )
        for category, count in [*sums.items(), (_FAILURES[column], counts[column].sum() - sums.sum())]:
            totals[str(category)] = totals.get(str(category), 0) + int(count)
    ranked = sorted(
        ((name, count) for name, count in totals.items() if count), key=lambda each: (-each[1], each[0])
    )
    table = pd.DataFrame(ranked, columns=["category", "failures"]).astype({"failures": "int64"})
    return table.assign(share=table["failures"] / table["failures"].sum())
