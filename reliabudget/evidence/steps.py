"""Calls and failures for each step."""

from typing import Any

import pandas as pd

from reliabudget.evidence.noted import noted
from reliabudget.evidence.readers.calls import read_calls
from reliabudget.evidence.readers.columns import Named
from reliabudget.progress import Progress

ONLY_RAISED = "Traces show only the failures that raised. A step that gave a wrong answer reads as fine."


def read_steps(
    source: Any, *, filename: str | None = None, progress: Progress | None = None, **columns: Named
) -> pd.DataFrame:
    """A row a step, in the order that runs reach them: `name`, `calls` and `failures`.

    Beside them are its `kind` (model, code or human), the calls that go well in a `typical` run, the step
    that it runs `within`, and failures that it only `passed_on` from steps within it. `attrs` holds the
    `source`, the number of `runs`, and the `notes` that are printed beneath the table.

    source: traces or a table of calls, as a path, a file's bytes or a data frame.
    filename: the name of the file that the bytes came from.
    progress: called with the share read so far. By default a long read reports on standard error.
    columns: a column's name for any of name, success, error, calls, failures, run, kind, trace, span,
        parent and start. None ignores a column that would be recognised.

    >>> steps = rb.read_steps(b"name,status\\nfind,ok\\nfind,error\\n")
    >>> steps[["name", "calls", "failures"]].to_numpy().tolist()
    [['find', 2, 1]]
    """
    name, calls, notes = read_calls(source, filename, progress, columns)
    by_name = calls.groupby("name", sort=False)
    steps = by_name[["calls", "failures"]].sum()
    kinds = by_name["kind"].first()
    steps = steps.assign(kind=kinds.where(kinds.isin(["model", "human"]), "code"), typical=1)
    runs = int(calls["run"].nunique()) if "run" in calls else 0
    if runs:
        calls = calls.assign(good=calls["calls"] - calls["failures"] - calls["passed_on"])
        calls["position"] = calls.groupby("run").cumcount()
        in_run = calls.groupby(["name", "run"]).agg(good=("good", "sum"), position=("position", "min"))
        medians = in_run["good"].clip(lower=1).groupby("name").agg(_median_of, runs)
        steps["typical"] = medians.reindex(steps.index, fill_value=0)
        reached_at = in_run["position"].groupby("name").median().reindex(steps.index)
        steps = steps.loc[reached_at.sort_values(kind="stable").index]
    steps["within"] = by_name["within"].first() if "within" in calls else None
    steps = steps.assign(passed_on=by_name["passed_on"].sum()).reset_index()
    return noted(
        steps.astype({"name": str, "kind": str}), (*notes, ONLY_RAISED), source=name, runs=runs or None
    )


def _median_of(counts: "pd.Series[int]", runs: int) -> int:
    """The upper median over all runs, of which those not listed count 0."""
    position = runs // 2 - (runs - len(counts))
    return int(sorted(counts)[position]) if position >= 0 else 0
