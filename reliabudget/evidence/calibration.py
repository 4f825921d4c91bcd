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
from reliabudget.design.estimate import LEVEL, Estimate
from reliabudget.design.values import Choice, argument
from reliabudget.evidence.runs import ALL_PASS, Runs
from reliabudget.summary import Summarised
from reliabudget.words import number, percent, plural, points

Chosen = Callable[[Block], bool]  # Which steps a fit may change

MATCH = 5e-4  # Half of the last digit that is shown.


class _Dial(NamedTuple):
    """One way to make a workflow more consistent, from a setting of 0 to the `most`, and what to say of it."""

    field: str
    name: str
    turn: Callable[[Workflow, float, str], Workflow]
    most: float
    too_steady: str  # Even at 0
    too_fickle: str  # Even at the most
    caveat: str


@dataclass(frozen=True, eq=False, repr=False)
class Calibration(Summarised):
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
    by: str = "systematic"

    @property
    def summary(self) -> str:
        fitted = " and ".join(f"pass^{k}" for k in self.table["k"][self.table["fitted"]])
        verdict = f"That matches the measured {fitted}." if self.matched else f"No setting matches {fitted}."
        if not self.scale:
            return f"At their best estimate, model steps never fail. {verdict}"
        return f"Model steps fail {number(self.scale)}× as often, {self._repeats}. {verdict}"

    @property
    def _repeats(self) -> str:
        lasting = sorted(_lasting(self.workflow, x) for _, x in walk(self.workflow) if _is_model_work(x))
        if self.by == "correlation" or not lasting:
            return f"at correlation {self.correlation:.2f}"
        ends = dict.fromkeys(percent(each, 0) for each in (lasting[0], lasting[-1]))
        return f"and {' to '.join(ends)} of their failures last"

    def lines(self) -> list[str]:
        rows = [
            f"pass^{row['k']}: measured {percent(row['measured'])}, predicted {percent(row['predicted'])}"
            for row in self.table.head(10).to_dict("records")
        ]
        return [self.summary, *rows]

    def footnotes(self) -> tuple[str, ...]:
        return self.notes


@guarded
def calibrate(flow: Workflow, runs: Runs, by: str = "systematic") -> Calibration:
    """Scale the failure rates of model steps and loops to match pass^1, and set what repeats to match pass^2.

    flow: the design.
    runs: whole runs of it, from `read_runs`. pass^2 takes two trials of a task.
    by: how to read a task that keeps failing, since whole runs cannot tell. "systematic" is that a step fails
        again: it moves each one's `systematic` the same share of the way to 1, or to 0.
        "correlation" is that the steps fail together, which flatters a longer chain.

    >>> runs = rb.read_runs(b"task,n,successes\\nA,4,4\\nB,4,3\\nC,4,0\\n")
    >>> fit = rb.calibrate(rb.Workflow(steps=[rb.Model("Agent", p=0.9)]), runs)
    >>> fit.summary
    'Model steps fail 4.17× as often, and 66% of their failures last. That matches the measured pass^1 and pass^2.'
    """
    dial = _DIALS[argument("by", by, Choice(tuple(_DIALS)))]
    once, origin = runs.pass_hat(1, LEVEL), f"fitted to {runs.name}"
    rates = _failure_rates(flow, can_scale)

    def shortfall(setting: float) -> float:
        design = dial.turn(flow, setting, origin)
        return _twice(runs) - float(pass_hats(scaled(design, scale_for(design, once)), [2])[0])

    design = flow
    shows_repeats = rates and runs.most_trials > 1 and 0 < runs.figures([1, 2])[0] < 1
    if shows_repeats and 0 < scale_for(dial.turn(flow, 0, origin), once) < 1 / min(rates):
        design = dial.turn(flow, falling_root(shortfall, dial.most), origin)
    scale, calibrated = fitted_to(design, once, (once.low, once.high), origin)
    table = _side_by_side(flow, calibrated, runs)
    misses = table[table["fitted"] & (table["gap"].abs() > MATCH)]
    notes = [
        f"Predicted pass^{row['k']} is {percent(row['predicted'])}, {points(row['gap'])} from the measured "
        f"{percent(row['measured'])}. {_why(row['k'], row['gap'], bool(rates), dial)}"
        for row in misses.head(1).to_dict("records")
    ]
    if runs.most_trials < 2:
        notes.append(
            f"One trial a task says nothing of {dial.name}, so it is unchanged. Run each task twice."
        )
    elif rates and not shows_repeats:
        notes.append(f"Every task that was tried again went the same way, so {dial.name} is unchanged.")
    notes.append(
        f"The fit is only as sure as the runs, whose pass^1 has the 90% range {percent(once.low)} to "
        f"{percent(once.high)} ({plural(runs.tasks, 'task')}, {plural(runs.trials, 'trial')}). "
        "Whole runs do not show which step failed, so all model steps were scaled alike."
    )
    if design is not flow:
        notes.append(dial.caveat)
    notes += runs.notes
    correlation = float(calibrated.correlation)
    return Calibration(calibrated, scale, correlation, misses.empty, table, tuple(notes), dial.field)


def falling_root(gap: Callable[[float], float], most: float) -> float:
    """Where a falling function crosses zero between 0 and `most`, or else the end at which it is nearest."""
    if gap(0) <= 1e-12:
        return 0.0
    return most if gap(most) >= 0 else float(brentq(gap, 0, most, xtol=1e-13, rtol=1e-8))


def _is_model_work(block: Block) -> TypeGuard[Work]:
    return isinstance(block, Work) and block.model_driven


def can_scale(block: Block) -> bool:
    return _is_model_work(block) and block.p.failures > 0


def _lasting(flow: Workflow, block: Work) -> float:
    return flow.repeats["systematic"] if block.systematic is None else block.systematic


def _p_at(block: Work, scale: float) -> float:
    return max(0.0, 1 - scale * block.p.failures)


def _failure_rates(flow: Workflow, chosen: Chosen) -> list[float]:
    return [block.p.failures for _, block in walk(flow) if isinstance(block, Work) and chosen(block)]


def scaled(flow: Workflow, scale: float, chosen: Chosen = can_scale) -> Workflow:
    """With the chosen steps failing so many times as often. Each keeps its doubt and its record."""

    def moved(_: Address, block: Block) -> Block:
        if not (isinstance(block, Work) and chosen(block)):
            return block
        return block.replace(p=block.p.moved_to(_p_at(block, scale), block.p.basis, block.p.origin))

    return rewrite(flow, moved)


def scale_for(flow: Workflow, wanted: float, chosen: Chosen = can_scale) -> float:
    rates = _failure_rates(flow, chosen)
    return falling_root(lambda x: success(scaled(flow, x, chosen)) - wanted, 1 / min(rates)) if rates else 1


def fitted_to(
    flow: Workflow, wanted: float, ends: tuple[float, float], origin: str, chosen: Chosen = can_scale
) -> tuple[float, Workflow]:
    """The factor on its model steps' failures at which a design has the `wanted` success, and that design.

    The steps take the range that moves success over `ends`, so the design is as unsure as what it was fitted to.
    """
    scale, worst, best = (scale_for(flow, each, chosen) for each in (wanted, *ends))

    def fitted(_: Address, block: Block) -> Block:
        if not (isinstance(block, Work) and chosen(block)):
            return block
        if worst == best:  # No factor reaches the measurement, so it says nothing of this step's doubt.
            return block.replace(p=block.p.moved_to(_p_at(block, scale), CALIBRATED, origin))
        low, p, high = sorted(_p_at(block, each) for each in (worst, scale, best))
        return block.replace(
            p=Estimate(p, range=(low, high) if low < high else None, basis=CALIBRATED, origin=origin)
        )

    return scale, rewrite(flow, fitted)


def _twice(runs: Runs) -> float:
    """pass^2 for all tasks. Those tried once count in pass^1, and are taken to repeat as the others do."""
    of_those_once, of_those_twice, _ = runs.figures([1, 2])
    return float(runs.pass_hat(1) * of_those_twice / of_those_once) if of_those_once else 0.0


def _side_by_side(before: Workflow, after: Workflow, runs: Runs) -> pd.DataFrame:
    curve = runs.curve(min(runs.most_trials, 40))
    table = curve[curve["measure"] == ALL_PASS].filter(["k", "value", "low", "high", "tasks", "trials"])
    table = table.rename(columns={"value": "measured"}).reset_index(drop=True)
    ks = table["k"].tolist()
    if once := table["measured"][0]:  # As in `_twice`, since the curve leaves out tasks with too few trials
        columns = ["measured", "low", "high"]
        table[columns] = (table[columns] * (runs.pass_hat(1) / once)).clip(upper=1)
    table = table.assign(before=pass_hats(before, ks), predicted=pass_hats(after, ks))
    return table.assign(gap=table["predicted"] - table["measured"], fitted=table["k"] <= 2)


def _why(k: int, gap: float, has_steps: bool, dial: _Dial) -> str:
    if not has_steps:
        return "No model step or loop is below 100%, so there is nothing to scale."
    if k == 1 and gap < 0:
        return "Even with perfect model steps, the other blocks fail more often than the runs did."
    if k == 1:
        return "Even with model steps that always fail, the workflow succeeds more often than the runs did."
    return dial.too_steady if gap > 0 else dial.too_fickle


def _with_correlation(flow: Workflow, correlation: float, origin: str) -> Workflow:
    return flow.replace(correlation=correlation)


def _with_systematic(flow: Workflow, setting: float, origin: str) -> Workflow:
    """At 0 no failure of a model step lasts, at 1 each step is as it stands, and at 2 all failures last."""

    def moved(_: Address, block: Block) -> Block:
        if not _is_model_work(block):
            return block
        lasting = float(np.interp(setting, [0, 1, 2], [0, _lasting(flow, block), 1]))
        return block.replace(systematic=Estimate(lasting, basis=CALIBRATED, origin=origin))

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
    "hopeful about a longer one in 20 cases of 20, by 32 points on average. On whole agents it "
    "was a little nearer than plain compounding.",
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
