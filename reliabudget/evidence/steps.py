"""Calls and failures for each step."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from statistics import median_high
from typing import Any

import pandas as pd

from reliabudget.design.errors import InputError
from reliabudget.design.estimate import LEVEL
from reliabudget.evidence.kinds.calls import read_calls
from reliabudget.evidence.kinds.results import read_runs
from reliabudget.evidence.names import match_names
from reliabudget.evidence.notes import with_notes
from reliabudget.evidence.reader.roles import Named
from reliabudget.progress import Progress

ONLY_RAISED = "Traces show only the failures that raised. A step that gave a wrong answer reads as fine."


def read_steps(
    source: Any, *, filename: str | None = None, progress: Progress | None = None, **columns: Named
) -> pd.DataFrame:
    """A row a step, in the order that runs reach them: `name`, `calls` and `failures`.

    Beside them are its `kind` (model, code or human), the `share` of runs that make it, the calls that go
    well in a `typical` one of those, the step that it runs `within`, and failures that it only `passed_on`
    from steps within it. `attrs` holds the `source`, the number of `runs`, their `success` where the log
    grades them, and the `notes` that are printed beneath the table.

    source: traces or a table of calls, as a path, a file's bytes or a data frame.
    filename: the name of the file that the bytes came from.
    progress: called with the share read so far. By default a long read reports on standard error.
    columns: a column's name for any of name, success, error, calls, failures, run, kind, trace, span,
        parent and start. None ignores a column that would be recognised.

    >>> steps = rb.read_steps(b"name,status\\nfind,ok\\nfind,error\\n")
    >>> steps[["name", "calls", "failures"]].to_numpy().tolist()
    [['find', 2, 1]]
    """
    table = read_calls(source, filename, progress, columns)
    calls = table.frame
    for column, status in {"good": "ok", "failures": "failed", "passed_on": "passed on"}.items():
        calls[column] = calls["calls"].where(calls["status"] == status, 0)
    by_name = calls.groupby("name", sort=False)
    steps = by_name[["calls", "failures"]].sum()
    kinds = by_name["kind"].first()
    steps = steps.assign(kind=kinds.where(kinds.isin(["model", "human"]), "code"), typical=1, share=1.0)
    if table.runs:
        calls["position"] = calls.groupby("run").cumcount()
        in_run = calls.groupby(["name", "run"]).agg(good=("good", "sum"), position=("position", "min"))
        in_runs = in_run.groupby("name")
        steps["typical"] = in_runs["good"].agg(median_high).reindex(steps.index, fill_value=1).clip(lower=1)
        steps["share"] = (in_runs.size() / len(table.runs)).reindex(steps.index, fill_value=1)
        reached_at = in_runs["position"].median().reindex(steps.index)
        steps = steps.loc[reached_at.sort_values(kind="stable").index]
    steps = steps.assign(within=by_name["within"].first(), passed_on=by_name["passed_on"].sum()).reset_index()
    steps = steps.astype({"name": str, "kind": str})
    success = None
    if table.source.shape == "results":
        with suppress(InputError):  # Of several systems or scorers, the user picks one.
            success = read_runs(table.source).pass_hat(1, LEVEL)
    notes = (*table.notes, ONLY_RAISED)
    return with_notes(steps, notes, source=table.source.name, runs=len(table.runs) or None, success=success)


def as_steps(source: Any) -> pd.DataFrame:
    """What `read_steps` returned, or else what it makes of the source."""
    is_read = isinstance(source, pd.DataFrame) and {"source", "notes"} <= source.attrs.keys()
    return source if is_read and {"name", "calls", "failures"} <= {*source} else read_steps(source)


def counts_by_block(
    steps: pd.DataFrame, blocks: Iterable[str]
) -> tuple[dict[str, tuple[int, int]], list[str]]:
    """The failures and calls under each block's name, and the traced names that are no block's.

    A step answers for the failures within it, unless a step within it is in the design too.
    """
    rows = {row["name"]: row for row in steps.to_dict("records") if row["calls"]}
    block_of = match_names(rows, blocks)
    blocks_within = defaultdict[str, set[str]](set)
    for name, block in block_of.items():
        row = rows[name]
        while (row := rows.get(row.get("within"), {})) and block not in blocks_within[row["name"]]:
            blocks_within[row["name"]].add(block)
    counts: dict[str, tuple[int, int]] = {}
    for name, block in block_of.items():
        row, inner = rows[name], blocks_within[name]
        if block in inner and row.get("within") != name:  # A node around a tool of its own name is one call.
            continue
        failures, calls = counts.get(block, (0, 0))
        failures += row["failures"] + (0 if inner else row.get("passed_on", 0))
        counts[block] = int(failures), int(calls + row["calls"])
    return counts, [name for name in rows if name not in block_of]
