"""Making a workflow agree with measured runs: pass^1 first, and then pass^2."""

from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from reliabudget.analysis.consistency import pass_hats
from reliabudget.design.arguments import guarded
from reliabudget.design.blocks import MOST_CORRELATION, Work, Workflow
from reliabudget.design.estimate import CALIBRATED, LEVEL, MEASURED, Estimate
from reliabudget.design.values import Choice, argument
from reliabudget.evidence import fitting
from reliabudget.evidence.fitting import MATCH, is_fallible_model
from reliabudget.evidence.notes import WithNotes, naming, with_notes
from reliabudget.evidence.runs import Runs
from reliabudget.words import number, percent, plural, points


class _Reading(NamedTuple):
    """One way to read a task that keeps failing: a setting from 0 to the `most`, and what to say of it."""

    name: str
    most: float
    too_steady: str  # Even at 0
    too_fickle: str  # Even at the most
    caveat: str


_READINGS = {
    "systematic": _Reading(
        "how often a failure lasts",
        2,
        "The runs are less consistent than this workflow even if no model step's failure lasts, so that "
        "was taken. Its correlation may be too high, and with few tasks this happens by chance.",
        "The runs are more consistent than this workflow even if every model step's failure lasts, so "
        "that was taken. Look for other blocks that fail the same tasks each time.",
        "A task that keeps failing was read as a step that fails again, and correlation is unchanged. "
        "Whole runs cannot tell that from steps that fail together. Grades of each step can.",
    ),
    "correlation": _Reading(
        "correlation",
        MOST_CORRELATION,
        "The runs are less consistent than independent trials, and correlation can only add "
        "consistency. With few tasks that happens by chance.",
        "The runs are more consistent than any correlation makes this workflow: the same tasks keep "
        "failing. Look for tasks that the agent cannot do at all, and for blocks that difficulty does not reach.",
        "A fit by correlation holds only at the length that was measured. On public chains it was too "
        "hopeful about a longer one in 20 cases of 20, by 32 points on average. On whole agents it "
        "was a little nearer than plain compounding.",
    ),
}


@dataclass(frozen=True, eq=False, repr=False)
class Calibration(WithNotes):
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
        steps = fitting.chosen_in(self.workflow, _is_model)
        lasting = sorted(self.workflow.repeats_of(step, "systematic") for step in steps)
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
    by = argument("by", by, Choice(tuple(_READINGS)))
    reading, once, origin = _READINGS[by], runs.pass_hat(1, LEVEL), f"fitted to {runs.name}"
    table, has_steps = _measured(runs), bool(fitting.chosen_in(flow, is_fallible_model))

    def shortfall(setting: float) -> float:
        design, _ = fitting.fitted(_set(flow, by, setting, origin), is_fallible_model, once, None, origin)
        return float(table["measured"][1] - pass_hats(design, [2])[0])

    design, caveats = flow, []
    if runs.most_trials < 2:
        caveats = [
            f"One trial a task says nothing of {reading.name}, so it is unchanged. Run each task twice."
        ]
    elif not 0 < runs.figures([1, 2])[0] < 1:
        caveats = [f"Every task that was tried again went the same way, so {reading.name} is unchanged."]
    elif has_steps and _can_reach(_set(flow, by, 0, origin), once):
        design = _set(flow, by, fitting.falling_root(shortfall, reading.most), origin)
        caveats = [reading.caveat]
    design, scale = fitting.fitted(design, is_fallible_model, once, (once.low, once.high), origin)
    ks = table["k"].tolist()
    table = table.assign(before=pass_hats(flow, ks), predicted=pass_hats(design, ks))
    table = table.assign(gap=table["predicted"] - table["measured"], fitted=table["k"] <= 2)
    misses = [
        f"Predicted pass^{row['k']} is {percent(row['predicted'])}, {points(row['gap'])} from the measured "
        f"{percent(row['measured'])}. {_why(row['k'], row['gap'], has_steps, reading)}"
        for row in table[table["fitted"] & (table["gap"].abs() > MATCH)].to_dict("records")
    ]
    doubt = (
        f"The fit is only as sure as the runs, whose pass^1 has the 90% range {percent(once.low)} to "
        f"{percent(once.high)} ({plural(runs.tasks, 'task')}, {plural(runs.trials, 'trial')}). "
        "Whole runs do not show which step failed, so all model steps were scaled alike."
    )
    graded = [step.name for step in fitting.chosen_in(flow, is_fallible_model) if step.p.basis == MEASURED]
    replaced = naming("These were measured, and the fit replaces their numbers too", graded)
    notes = (*misses[:1], *replaced, doubt, *caveats, *runs.notes)
    table = with_notes(table, runs.notes)
    return Calibration(design, scale, float(design.correlation), not misses, table, notes, by)


def _is_model(step: Work) -> bool:
    return step.model_driven


def _set(flow: Workflow, by: str, setting: float, origin: str) -> Workflow:
    """The design at one setting of a reading."""

    def lasting(step: Work) -> Estimate:
        share = fitting.part_way(flow.repeats_of(step, "systematic"), setting)
        return Estimate(share, basis=CALIBRATED, origin=origin)

    if by == "correlation":
        return flow.replace(correlation=setting)
    return fitting.with_each(flow, _is_model, systematic=lasting)


def _can_reach(flow: Workflow, wanted: float) -> bool:
    """Whether success can be fitted with model steps that fail sometimes, and so have failures to repeat."""
    design, scale = fitting.fitted(flow, is_fallible_model, wanted, None, "")
    return scale > 0 and any(step.p > 1e-12 for step in fitting.chosen_in(design, is_fallible_model))


def _measured(runs: Runs) -> pd.DataFrame:
    """pass^k of all the tasks. Those with fewer trials count in pass^1, and are taken to repeat as the others do."""
    rows = []
    for k in range(1, min(max(runs.comparable_k, 2), runs.most_trials, 40) + 1):
        figure, of_the_same_tasks = runs.pass_hat(k), runs.figures([1, k])[0]
        factor = runs.pass_hat(1) / of_the_same_tasks if of_the_same_tasks else 1
        rows.append(
            (k, *(min(1, factor * x) for x in (figure, figure.low, figure.high)), figure.tasks, figure.trials)
        )
    return pd.DataFrame(rows, columns=["k", "measured", "low", "high", "tasks", "trials"])


def _why(k: int, gap: float, has_steps: bool, reading: _Reading) -> str:
    if not has_steps:
        return "No model step or loop is below 100%, so there is nothing to scale."
    if k == 1 and gap < 0:
        return "Even with perfect model steps, the other blocks fail more often than the runs did."
    if k == 1:
        return "Even with model steps that always fail, the workflow succeeds more often than the runs did."
    return reading.too_steady if gap > 0 else reading.too_fickle
