"""How reliability falls as tasks get longer."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import optimize, special

from reliabudget.design.arguments import guarded
from reliabudget.design.errors import InputError, quoted
from reliabudget.design.values import Count, argument
from reliabudget.evidence.figures import Floats, K
from reliabudget.evidence.notes import WithNotes, counted, with_notes
from reliabudget.evidence.runs import Runs
from reliabudget.evidence.scores import Grade, as_number, grade_or_none
from reliabudget.words import number, percent, plural

_LEVELS = (0.5, 0.8)
_BY_LENGTH = ("tiny", "very short", "short", "medium", "long", "very long")


@dataclass(frozen=True, eq=False, repr=False)
class Horizons(WithNotes):
    """The task lengths at which success is fitted to be 50% and 80%, in the unit of the runs' lengths.

    horizons: a row a `level`: `length`, a 95% interval from `low` to `high`, and if it is `extrapolated`.
    measured: success in bands of length, as `decay_curve` gives it.
    curve: `length`, the `fitted` success, and that at a `constant_rate` of failure with the same 50% point.
    """

    fifty: float
    eighty: float
    horizons: pd.DataFrame
    measured: pd.DataFrame
    curve: pd.DataFrame
    tasks: int
    trials: int
    notes: tuple[str, ...]

    def lines(self) -> list[str]:
        rows = [
            f"{percent(r['level'])} horizon: {number(r['length'])} "
            f"(95% interval {number(r['low'])} to {number(r['high'])})"
            for r in self.horizons.to_dict("records")
        ]
        return [*rows, f"From {plural(self.tasks, 'task')}, {plural(self.trials, 'trial')}."]


@guarded
def task_horizons(runs: Runs) -> Horizons:
    """Fit success as a logistic curve in log₂ of task length. Each task weighs the same.

    runs: results in which each task has a length above 0.

    >>> table = b"task,minutes,n,successes\\na,1,4,4\\nb,2,4,3\\nc,8,4,1\\nd,16,4,0\\n"
    >>> round(rb.task_horizons(rb.read_runs(table)).fifty, 1)
    4.0
    """
    tasks, notes = _with_length(runs)
    lengths = _as_numbers(tasks, runs.name, above=0).to_numpy()
    x, rates = np.log2(lengths), (tasks["passes"] / tasks["trials"]).to_numpy(float)
    passing, failing = x[rates > 0], x[rates < 1]
    if len(x) < 3 or not len(passing) or not len(failing) or passing.max() <= failing.min():
        raise InputError(
            f"No curve fits {runs.name}: it needs three tasks or more, "
            "and one that passed while a shorter one failed."
        )
    (intercept, slope), covariance = (
        _logistic_fit(x, rates) if failing.max() > passing.min() else ((0, 0), None)
    )
    if covariance is None or slope > -1e-6:
        raise InputError(f"Success in {runs.name} does not fall with task length, so it has no horizon.")
    rows = []
    for level in _LEVELS:
        at = (special.logit(level) - intercept) / slope
        gradient = np.array([1, at]) / slope
        margin = special.stdtrit(len(x) - 2, 0.975) * math.sqrt(max(0, gradient @ covariance @ gradient))
        length, low, high = np.exp2(np.clip([at, at - margin, at + margin], -200, 200))
        beyond = not x.min() <= at <= x.max()
        rows.append({"level": level, "length": length, "low": low, "high": high, "extrapolated": beyond})
        if beyond:
            notes.append(f"The {percent(level)} horizon is extrapolated, beyond the lengths that were run.")
    fifty, eighty = (float(row["length"]) for row in rows)
    constant = fifty * math.log(0.8) / math.log(0.5)
    notes.append(f"A constant rate of failure would put the 80% horizon at {number(constant)}.")
    grid = np.linspace(x.min(), x.max(), 100)
    curve = pd.DataFrame({"length": 2**grid, "fitted": special.expit(intercept + slope * grid)})
    curve["constant_rate"] = 0.5 ** (curve["length"] / fifty)
    trials, measured = int(tasks["trials"].sum()), decay_curve(runs, 1, 8)
    return Horizons(fifty, eighty, pd.DataFrame(rows), measured, curve, len(x), trials, (*notes, *runs.notes))


def _logistic_fit(x: Floats, rates: Floats) -> tuple[Any, Floats]:
    """Intercept and slope, and their sandwich covariance, which allows for trials of one task being alike."""
    design = np.column_stack([np.ones_like(x), x])

    def loss(line: Floats) -> tuple[float, Floats]:
        z = design @ line
        return float(np.sum(np.logaddexp(0, z) - rates * z)), design.T @ (special.expit(z) - rates)

    line = optimize.minimize(loss, np.zeros(2), jac=True, method="BFGS", options={"gtol": 1e-9}).x
    fitted = special.expit(design @ line)
    bread = np.linalg.pinv(design.T * (fitted * (1 - fitted)) @ design)
    return line, bread @ (design.T * (rates - fitted) ** 2 @ design) @ bread * len(x) / (len(x) - 2)


@guarded
def decay_curve(runs: Runs, k: int = 1, bands: int = 5) -> pd.DataFrame:
    """pass^k by task length: a row a `band`, shortest first, with its median `length` and `Figure` fields.

    runs: results in which tasks have a length. Labels, such as short and long, are a band each.
    k: the k of pass^k.
    bands: the most bands that numbers go into, of about as many tasks each.

    >>> runs = rb.read_runs(b"task,length,n,successes\\na,short,4,4\\nb,long,4,1\\n")
    >>> rb.decay_curve(runs)["value"].tolist()
    [1.0, 0.25]
    """
    k, bands = argument("k", k, K), argument("bands", bands, Count(1, 100))
    tasks, notes = _with_length(runs)
    rows = []
    for label, length, band in _bands(tasks, bands, runs.name):
        if band["trials"].max() < k:
            notes.append(f"The band {label} is left out: none of its tasks has {k} trials.")
        else:
            rows.append(
                {"band": label, "length": length, "k": k, **replace(runs, by_task=band).pass_hat(k).row}
            )
    if not rows:
        raise InputError(f"No task with a length in {runs.name} has {k} trials. Lower k or run more trials.")
    return with_notes(pd.DataFrame(rows), [*notes, *runs.notes])


def _bands(tasks: pd.DataFrame, most: int, name: str) -> Iterator[tuple[str, float, pd.DataFrame]]:
    """Each band's label, median length and tasks, shortest first."""
    if tasks["length"].map(as_number).isna().all():
        labels = tasks["length"].str.casefold()
        order = list(_BY_LENGTH if {*labels} <= {*_BY_LENGTH} else dict.fromkeys(labels))
        for _, band in tasks.groupby(labels.map(order.index)):
            yield band["length"].iloc[0], math.nan, band
        return
    lengths = _as_numbers(tasks, name)
    ranks = (lengths.rank(method="min") - 1) * most // len(lengths)
    for _, band in tasks.groupby(lengths if lengths.nunique() <= most else ranks):
        inside = lengths[band.index]
        yield " to ".join(dict.fromkeys(map(number, [inside.min(), inside.max()]))), inside.median(), band


def _as_numbers(tasks: pd.DataFrame, name: str, above: float = -1) -> "pd.Series[float]":
    lengths = tasks["length"].map(as_number).astype(float)
    if not (lengths > above).all():
        task, length = tasks[~(lengths > above)].iloc[0][["task", "length"]]
        raise InputError(f"{name}, task {quoted(task)}: its length {quoted(length)} is not a number above 0.")
    return lengths


def _with_length(runs: Runs) -> tuple[pd.DataFrame, list[str]]:
    if "length" not in runs.by_task:
        raise InputError(
            f"{runs.name} does not give each task one length. Add a task_length column, or name it."
        )
    tasks = runs.by_task[runs.by_task["length"].fillna("").map(grade_or_none) != Grade.UNSCORED]
    return tasks, counted(runs.tasks - len(tasks), "task", "with no length left out.")
