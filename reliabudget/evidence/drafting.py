"""A first design from traces: the steps that were seen, and one more for all that traces cannot see."""

from typing import Any

import pandas as pd

from reliabudget.analysis.outcomes import success
from reliabudget.design.arguments import guarded
from reliabudget.design.blocks import KINDS, Block, Branch, Path, Workflow
from reliabudget.design.estimate import LEVEL, MEASURED, Estimate
from reliabudget.evidence.figures import Figure
from reliabudget.evidence.filling import no_raise
from reliabudget.evidence.fitting import (
    EVERYTHING_ELSE,
    MOSTLY_SILENT,
    fitted,
    with_each,
    with_everything_else,
    with_the_rest_fitted,
)
from reliabudget.evidence.runs import Runs
from reliabudget.evidence.steps import ONLY_RAISED, as_steps
from reliabudget.evidence.traced import Traced
from reliabudget.words import number, percent, plural

_GUESS = "30% to 90%"
_NO_RETRIES = "The draft has no retries, so each error ends the run. Add a gate where the system tries again."


@guarded
def draft_workflow(steps: pd.DataFrame, runs: Runs | None = None, name: str = "Draft from traces") -> Traced:
    """A chain of the traced steps, each on its share of tasks, and then a silent step, "Everything else".

    Where the runs' outcomes are known, that step makes the draft's success their pass^1. Otherwise it is a guess.

    steps: what `read_steps` returned. An eval harness's log brings its own outcomes.
    runs: the outcomes of those runs, from `read_runs`.
    name: the draft's title.

    >>> steps = rb.read_steps(b"name,calls,failures\\nSearch,50,3\\n")
    >>> runs = rb.read_runs(b"task,n,successes\\nA,4,3\\nB,4,1\\n")
    >>> round(rb.evaluate(rb.draft_workflow(steps, runs).workflow).success, 6)
    0.5
    """
    steps = as_steps(steps)
    rows = steps[steps["calls"] > 0].to_dict("records")
    flow = Workflow(name, steps=[_block(row, steps) for row in rows])
    passed: Figure | None = runs.pass_hat(1, LEVEL) if runs else steps.attrs.get("success")
    if passed is None:
        flow = with_everything_else(flow, _GUESS)
        notes = [
            f"{MOSTLY_SILENT} So “{EVERYTHING_ELSE}” is a guess, {_GUESS}. Measure it first, by grading runs."
        ]
    else:
        flow, notes = _fitted_to(passed, flow, runs.name if runs else steps.attrs["source"])
    if not steps.attrs.get("runs"):
        notes.append("Nothing says which run made each call, so every step runs once in every task.")
    notes += [_NO_RETRIES, *(note for note in steps.attrs["notes"] if note != ONLY_RAISED)]
    summary = (f"{name}: {plural(len(rows), 'step')} from traces, and “{EVERYTHING_ELSE}”.",)
    return Traced(flow, tuple(row["name"] for row in rows), (), (), tuple(dict.fromkeys(notes)), summary)


def _block(row: dict[Any, Any], steps: pd.DataFrame) -> Block:
    """A traced step, inside a branch if only some runs make it."""
    p = no_raise(int(row["failures"]), int(row["calls"]), steps.attrs["source"])
    kind: Any = KINDS[row.get("kind", "code")]
    step: Block = kind(row["name"], p=p, loud=1, repeat=row.get("typical", 1))
    if row.get("share", 1) == 1:
        return step
    runs = steps.attrs["runs"]
    called, not_called = (Estimate.counted(round(x * runs), runs) for x in (row["share"], 1 - row["share"]))
    paths = [
        Path(f"With {step.name}", share=called, steps=[step]),
        Path(f"Without {step.name}", share=not_called, steps=[]),
    ]
    return Branch(f"Calls {row['name']}?", paths=paths)


def _fitted_to(passed: Figure, flow: Workflow, source: str) -> tuple[Workflow, list[str]]:
    """The draft whose success and range are as measured, and notes."""
    origin = f"fitted to {source}"
    notes = [
        f"{MOSTLY_SILENT} “{EVERYTHING_ELSE}” holds the rest of the failures, so that success is as in {source}: "
        f"{percent(passed)} ({plural(passed.tasks, 'task')}, {plural(passed.trials, 'trial')})."
    ]
    if (by_errors := success(flow)) < passed - 1e-12:
        # Each keeps the record of its counts, so that the same traces do not undo the fit.
        flow = with_each(
            flow, lambda x: x.p < 1, loud=lambda x: Estimate(1, basis=MEASURED, origin=x.p.origin)
        )
        flow, scale = fitted(flow, lambda step: step.p < 1, passed, (passed, passed.high), origin)
        notes.append(
            f"Errors alone would give {percent(by_errors)}, so the agent got past some. "
            f"Each step's errors were scaled down, to {number(scale)}× those counted."
        )
    return with_the_rest_fitted(flow, passed, (passed.low, passed.high), origin), [*notes, *passed.assumed]
