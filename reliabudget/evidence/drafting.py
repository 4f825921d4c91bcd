"""A first design from traces: the steps that were seen, and one more for all that traces cannot see."""

import math
from typing import Any

import pandas as pd
from scipy.optimize import brentq

from reliabudget.design.arguments import guarded
from reliabudget.design.blocks import KINDS, Block, Branch, Model, Path, Workflow
from reliabudget.design.estimate import CALIBRATED, LEVEL, MEASURED, Estimate
from reliabudget.evidence.figures import Figure
from reliabudget.evidence.filled import Traced
from reliabudget.evidence.filling import no_raise, rate_of_raising
from reliabudget.evidence.runs import Runs
from reliabudget.evidence.steps import ONLY_RAISED, as_steps
from reliabudget.words import number, percent, plural

EVERYTHING_ELSE = "Everything else"
_GUESS = "30% to 90%"
_SILENT = "Traces show only what raised, and most failed runs raise nothing."

_Step = dict[str, Any]  # A row of `read_steps`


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
    rows = [
        {"kind": "code", "share": 1, "typical": 1} | row for row in steps.to_dict("records") if row["calls"]
    ]
    raising = [rate_of_raising(int(row["failures"]), int(row["calls"]), steps) for row in rows]
    chances = [no_raise(each) for each in raising]
    passed: Figure | None = runs.pass_hat(1, LEVEL) if runs else steps.attrs.get("success")
    if passed is None:
        rest: Estimate | str = _GUESS
        notes = [
            f"{_SILENT} So “{EVERYTHING_ELSE}” is a guess, {_GUESS}. Measure it first, by grading whole runs."
        ]
    else:
        origin = f"fitted to {runs.name if runs else steps.attrs['source']}"
        chances, rest, notes = _fitted(rows, chances, passed, origin)
        notes += passed.assumed
    blocks = [_block(*each, steps.attrs.get("runs")) for each in zip(rows, chances, raising, strict=True)]
    flow = Workflow(name, steps=[*blocks, Model(EVERYTHING_ELSE, p=rest, note=_SILENT)])
    notes.append(
        "The draft has no retries, so each error ends the run. Add a gate where the system tries again."
    )
    if not steps.attrs.get("runs"):
        notes.append("Nothing says which run made each call, so every step runs once in every task.")
    notes += [note for note in steps.attrs["notes"] if note != ONLY_RAISED]
    summary = (f"{name}: {plural(len(rows), 'step')} from traces, and “{EVERYTHING_ELSE}”.",)
    return Traced(flow, tuple(row["name"] for row in rows), (), (), tuple(dict.fromkeys(notes)), summary)


def _block(row: _Step, p: Estimate, raising: Estimate, runs: int | None) -> Block:
    # A step that was scaled keeps the record of its counts beside it.
    loud = 1 if p.counts else Estimate(1, basis=MEASURED, origin=raising.origin)
    step = KINDS[row["kind"]](row["name"], p=p, loud=loud, repeat=row["typical"])
    share = row["share"]
    if share == 1:
        return step
    shares = [share, 1 - share]
    if runs:
        shares = [Estimate.counted(round(each * runs), runs) for each in shares]
    paths = [Path("Called", share=shares[0], steps=[step]), Path("Not called", share=shares[1], steps=[])]
    return Branch(f"Calls {row['name']}?", paths=paths)


def _fitted(
    rows: list[_Step], chances: list[Estimate], passed: Figure, origin: str
) -> tuple[list[Estimate], Estimate, list[str]]:
    """The steps' chances and the last step's, at which success and its range are as measured, and notes."""

    def no_error(scale: float) -> float:
        """The chance of a run with no error, if each step raises so many times as often."""
        return math.prod(
            1 - row["share"] * (1 - (1 - scale * (1 - p)) ** row["typical"])
            for row, p in zip(rows, chances, strict=True)
        )

    def scale_for(success: float) -> float:
        return (
            1 if no_error(1) >= success else float(brentq(lambda x: no_error(x) - success, 0, 1, xtol=1e-15))
        )

    def calibrated(low: float, value: float, high: float) -> Estimate:
        return Estimate(value, range=(low, high) if low < high else None, basis=CALIBRATED, origin=origin)

    measured = (passed.low, float(passed), passed.high)
    rest = calibrated(*(each / no_error(1) if each < no_error(1) else 1 for each in measured))
    notes = [
        f"{_SILENT} “{EVERYTHING_ELSE}” holds the rest of the failures, so that success is the measured "
        f"{percent(passed)} ({plural(passed.tasks, 'task')}, {plural(passed.trials, 'trial')})."
    ]
    scales = [scale_for(each) for each in measured]
    if scales[1] < 1:
        notes.append(
            f"Errors alone would give {percent(no_error(1))}, so the agent got past some. "
            f"Each step's errors were scaled down, to {number(scales[1])}× those counted."
        )
        chances = [p if p == 1 else calibrated(*(1 - scale * (1 - p) for scale in scales)) for p in chances]
    return chances, rest, notes
