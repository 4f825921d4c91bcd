"""Making a workflow agree with measured runs: pass^1 first, and then pass^2."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeGuard

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from reliabudget.analysis.consistency import pass_hats
from reliabudget.analysis.outcomes import success
from reliabudget.design.arguments import guarded
from reliabudget.design.blocks import CALIBRATED, MOST_CORRELATION, Block, Work, Workflow
from reliabudget.design.edits import Address, rewrite, walk
from reliabudget.design.values import Choice, argument
from reliabudget.evidence.runs import ALL_PASS, Runs
from reliabudget.words import number, percent, plural, points

_MATCH = 5e-4  # Half of the last digit that is shown.


class _Dial(NamedTuple):
    """One way to make a workflow more consistent, from a setting of 0 to the `most`, and what to say of it."""

    field: str
    name: str
    turn: Callable[[Workflow, float], Workflow]
    most: float
    too_steady: str  # Even at 0
    too_fickle: str  # Even at the most
    caveat: str


@dataclass(frozen=True, eq=False, repr=False)
class Calibration:
    """The calibrated `workflow`, whose model steps fail `scale` times as often as they did.

    matched: whether it gives the measured pass^1, and pass^2 where there is one. If not, the notes say why.
    table: a row a `k`: `measured` pass^k with its `low`, `high`, `tasks` and `trials`; the workflow's pass^k
        `before` and as now `predicted`; the `gap` from measured to predicted; and whether it was `fitted`.
    by: the field that was set to match pass^2.
    """

    workflow: Workflow
    scale: float
    correlation: float
    matched: bool
    table: pd.DataFrame
    notes: tuple[str, ...]
    by: str = "correlation"

    @property
    def summary(self) -> str:
        fitted = " and ".join(f"pass^{k}" for k in self.table["k"][self.table["fitted"]])
        verdict = f"That matches the measured {fitted}." if self.matched else f"No setting matches {fitted}."
        return f"Model steps fail {number(self.scale)}× as often, {self._repeats}. {verdict}"

    @property
    def _repeats(self) -> str:
        lasting = sorted(block.systematic for _, block in walk(self.workflow) if _can_scale(block))
        if self.by == "correlation" or not lasting:
            return f"at correlation {self.correlation:.2f}"
        ends = dict.fromkeys(percent(each, 0) for each in (lasting[0], lasting[-1]))
        return f"and {' to '.join(ends)} of their failures last"

    def __repr__(self) -> str:
        rows = [
            f"pass^{row['k']}: measured {percent(row['measured'])}, predicted {percent(row['predicted'])}"
            for row in self.table.head(10).to_dict("records")
        ]
        return "\n".join([self.summary, *rows, *self.notes])


@guarded
def calibrate(flow: Workflow, runs: Runs, by: str = "correlation") -> Calibration:
    """Scale the failure rates of model steps and loops to match pass^1, and set what repeats to match pass^2.

    flow: the design.
    runs: whole runs of it, from `read_runs`. pass^2 takes two trials of a task.
    by: how to read a task that keeps failing, since whole runs cannot tell. "systematic" is that a step fails
        again: it moves each one's `systematic` the same share of the way to 1, or to 0. Prefer it.
        "correlation" is that the steps fail together, which flatters any longer chain.

    >>> runs = rb.read_runs(b"task,n,successes\\nA,4,4\\nB,4,3\\nC,4,0\\n")
    >>> fit = rb.calibrate(rb.Workflow(steps=[rb.Model("Agent", p=0.9)]), runs, by="systematic")
    >>> fit.summary
    'Model steps fail 4.17× as often, and 66% of their failures last. That matches the measured pass^1 and pass^2.'
    """
    dial = _DIALS[argument("by", by, Choice(tuple(_DIALS)))]
    rates = [1 - block.p for _, block in walk(flow) if _can_scale(block)]
    once = runs.pass_hat(1)

    def scale_for(design: Workflow) -> float:
        def excess(scale: float) -> float:
            return success(_scaled(design, scale)) - once

        return _falling_root(excess, 1 / min(rates)) if rates else 1

    def shortfall(setting: float) -> float:
        design = dial.turn(flow, setting)
        return runs.pass_hat(2) - float(pass_hats(_scaled(design, scale_for(design)), [2])[0])

    has_spread = bool(rates) and runs.most_trials > 1 and 0 < once < 1
    if has_spread and 0 < scale_for(dial.turn(flow, 0)) < 1 / min(rates):
        design = dial.turn(flow, _falling_root(shortfall, dial.most))
    else:
        design = flow
    scale = scale_for(design)
    doubt = f"whose success could be {percent(once.low)} to {percent(once.high)} (95% interval)"
    calibrated = _scaled(design, scale, f"fitted to {runs.name}, {doubt}")
    table = _side_by_side(flow, calibrated, runs)
    misses = table[table["fitted"] & (table["gap"].abs() > _MATCH)]
    notes = [
        f"Predicted pass^{row['k']} is {percent(row['predicted'])}, {points(row['gap'])} from the measured "
        f"{percent(row['measured'])}. {_why(row['k'], row['gap'], bool(rates), dial)}"
        for row in misses.head(1).to_dict("records")
    ]
    if runs.most_trials < 2:
        notes.append(
            f"One trial a task says nothing of {dial.name}, so it is unchanged. Run each task twice."
        )
    notes.append(
        f"The fit is only as sure as the runs, whose pass^1 may be from {percent(once.low)} to "
        f"{percent(once.high)} ({plural(runs.tasks, 'task')}, {plural(runs.trials, 'trial')}). "
        "Whole runs do not show which step failed, so all model steps were scaled alike."
    )
    notes += [dial.caveat] * (design is not flow) + list(runs.notes)
    correlation = float(calibrated.correlation)
    return Calibration(calibrated, scale, correlation, misses.empty, table, tuple(notes), dial.field)


def _falling_root(gap: Callable[[float], float], most: float) -> float:
    """Where a falling function crosses zero between 0 and `most`, or else the end at which it is nearest."""
    if gap(0) <= 1e-12:
        return 0.0
    return most if gap(most) >= 0 else float(brentq(gap, 0, most, xtol=1e-13, rtol=1e-8))


def _can_scale(block: Block) -> TypeGuard[Work]:
    return isinstance(block, Work) and block.model_driven and block.p < 1


def _scaled(flow: Workflow, scale: float, origin: str = "") -> Workflow:
    def scaled(_: Address, block: Block) -> Block:
        if not _can_scale(block):
            return block
        return block.replace(p=max(0.0, 1 - scale * (1 - block.p)), basis=CALIBRATED, origin=origin)

    return rewrite(flow, scaled)


def _side_by_side(before: Workflow, after: Workflow, runs: Runs) -> pd.DataFrame:
    curve = runs.curve(min(runs.most_trials, 40))
    table = curve[curve["measure"] == ALL_PASS].filter(["k", "value", "low", "high", "tasks", "trials"])
    table = table.rename(columns={"value": "measured"}).reset_index(drop=True)
    ks = table["k"].tolist()
    table = table.assign(before=pass_hats(before, ks), predicted=pass_hats(after, ks))
    return table.assign(gap=table["predicted"] - table["measured"], fitted=table["k"] <= 2)


def _why(k: int, gap: float, can_scale: bool, dial: _Dial) -> str:
    if not can_scale:
        return "No model step or loop is below 100%, so there is nothing to scale."
    if k == 1 and gap < 0:
        return "Even with perfect model steps, the other blocks fail more often than the runs did."
    if k == 1:
        return "Even with model steps that always fail, the workflow succeeds more often than the runs did."
    return dial.too_steady if gap > 0 else dial.too_fickle


def _with_correlation(flow: Workflow, correlation: float) -> Workflow:
    return flow.replace(correlation=correlation)


def _with_systematic(flow: Workflow, setting: float) -> Workflow:
    """At 0 no failure of a model step lasts, at 1 each step is as it stands, and at 2 all failures last."""

    def moved(_: Address, block: Block) -> Block:
        if not (isinstance(block, Work) and block.model_driven):
            return block
        return block.replace(systematic=float(np.interp(setting, [0, 1, 2], [0, block.systematic, 1])))

    return rewrite(flow, moved)


_BY_CORRELATION = _Dial(
    field="correlation",
    name="correlation",
    turn=_with_correlation,
    most=MOST_CORRELATION,
    too_steady="The runs are less consistent than independent trials, and correlation can only add "
    "consistency. With few tasks that happens by chance.",
    too_fickle="The runs are more consistent than any correlation makes this workflow: the same tasks keep "
    "failing. Look for tasks that the agent cannot do at all, and for blocks that difficulty does not reach.",
    caveat="A fit by correlation holds only at the length that was measured. On public chains it was too "
    "hopeful about a longer one in 20 cases of 20, by 32 points on average. To change the design, "
    'calibrate with by="systematic".',
)
_BY_SYSTEMATIC = _Dial(
    field="systematic",
    name="how often a failure lasts",
    turn=_with_systematic,
    most=2,
    too_steady="The runs are less consistent than this workflow even if no model step's failure lasts, so that "
    "was taken. Its correlation may be too high, and with few tasks this happens by chance.",
    too_fickle="The runs are more consistent than this workflow even if every model step's failure lasts, so "
    "that was taken. Look for other blocks that fail the same tasks each time.",
    caveat="A task that keeps failing was read as a step that fails again, and correlation is unchanged. "
    "Whole runs cannot tell that from steps that fail together. Grades of each step can.",
)
_DIALS = {dial.field: dial for dial in (_BY_CORRELATION, _BY_SYSTEMATIC)}
