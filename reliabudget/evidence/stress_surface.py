"""pass^k as inputs are perturbed and faults injected: a surface that is measured, never computed."""

import math
from collections.abc import Mapping

import pandas as pd

from reliabudget.design.errors import InputError, quoted
from reliabudget.evidence.kinds.trials import FAULT_RATE, PERTURBATION
from reliabudget.evidence.notes import with_notes
from reliabudget.evidence.runs import Runs
from reliabudget.evidence.scores import as_number
from reliabudget.evidence.text import column_key


def stress_surface(
    systems: Mapping[str, Runs], k: int = 1, *, perturbation: str | None = None, fault_rate: str | None = None
) -> pd.DataFrame:
    """A row for each `perturbation` and `fault_rate` that was run, with `k` and the fields of its pass^k.

    Levels are numbers where all can be, and otherwise labels.

    systems: the runs at each level, from `read_systems`.
    k: the k of pass^k.
    perturbation, fault_rate: the columns' names, if unusual. Name them in `read_systems` as `system` too.

    >>> table = b"task,perturbation,fault_rate,n,successes\\na,0,0,4,4\\na,0,0.1,4,3\\n"
    >>> rb.stress_surface(rb.read_systems(table))["value"].tolist()
    [1.0, 0.75]
    """
    if not isinstance(systems, Mapping) or not systems:
        raise InputError("Give the runs grouped by level, as read_systems returns them.")
    names = {"perturbation": [perturbation] if perturbation else PERTURBATION.split()}
    names["fault_rate"] = [fault_rate] if fault_rate else FAULT_RATE.split()
    surface = pd.DataFrame(
        {axis: _level(runs, usual) for axis, usual in names.items()} | {"k": k, **runs.pass_hat(k).row}
        for runs in systems.values()
    )
    for axis in names:
        if not any(map(math.isnan, levels := surface[axis].map(as_number))):
            surface[axis] = levels
    if surface.duplicated(list(names)).any():
        raise InputError("These runs hold several systems at one level. Pick one in read_systems.")
    shared = set.intersection(*({*runs.notes} for runs in systems.values()))
    notes = [n if n in shared else f"{label}: {n}" for label, runs in systems.items() for n in runs.notes]
    return with_notes(surface.sort_values(list(names), ignore_index=True), notes)


def _level(runs: Runs, names: list[str]) -> str:
    for heading, value in runs.system.items():
        if column_key(heading) in map(column_key, names):
            return value
    raise InputError(f"{runs.name} is not grouped by a column {quoted(names[0])}. Name it as a system.")
