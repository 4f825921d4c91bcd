"""The measuring plan: which numbers could change the verdict, and how many cases to grade for each."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import betaincinv, expit, logit, ndtr, ndtri

from reliabudget.analysis.assessment import assess
from reliabudget.analysis.inputs import Input
from reliabudget.analysis.sensitivity import (
    CHANCES,
    FIGURES,
    Goal,
    Sensitivity,
    Swing,
    known_figure,
    sensitivity_of,
)
from reliabudget.analysis.varying import with_value
from reliabudget.design.arguments import guarded
from reliabudget.design.blocks import Work, Workflow
from reliabudget.design.values import counts_of
from reliabudget.model.exits import Array
from reliabudget.model.tasks import measurement
from reliabudget.words import amount, named, percent

_RIGHT_CALLS = 0.9
_FEWEST, _MOST = 30, 1e15
_QUANTILES = (np.arange(200) + 0.5) / 200
# What one graded case is, for each field. Any other is a run.
_CASES = {
    "catch": "wrong results put to",
    "false_alarm": "right results put to",
    "loud": "failures of",
    "systematic": "retried failures of",
    "same_verdict": "tasks checked several times by",
    "idempotent": "second runs of",
    "drift": "turns after a slip in",
    "recover": "re-groundings of",
    "fixes": "first revisions of wrong work in",
    "later_fixes": "later revisions of wrong work in",
    "breaks": "revisions of right work in",
    "pick": "merges of mixed results in",
}


class Measurement(NamedTuple):
    name: str
    field: str
    cases: int  # To grade, beyond any that its counts already hold
    break_even: float | None
    text: str


@dataclass(frozen=True, repr=False)
class MeasuringPlan:
    """A `summary` of whether measuring could change the verdict, and the `measurements`, most telling first."""

    summary: str
    measurements: tuple[Measurement, ...]

    def __repr__(self) -> str:
        return "\n".join([self.summary, *(each.text for each in self.measurements)])


def shown(goal: Goal, value: float) -> str:
    return percent(value) if goal.figure in CHANCES else amount(value, goal.flow.currency)


def break_even_in_words(swing: Swing) -> str:
    """Such as "above 96.1%". It rounds towards the side that passes."""
    if swing.break_even is None:
        return ""
    if swing.passes_above:
        return f"above {percent(swing.break_even, up=True)}"
    digits = 10 ** (2 + len(percent(swing.break_even).rstrip("%").partition(".")[2] or "0"))
    return f"below {percent(math.floor(swing.break_even * digits + 1e-6) / digits)}"


def _plausible(swing: Swing) -> Array:
    """Equally likely true values."""
    if counts := counts_of(swing.input.value):
        hits, trials = counts
        values: Array = betaincinv(hits + 0.5, trials - hits + 0.5, _QUANTILES)
    else:
        low, high = logit([swing.low, swing.high])
        values = expit((low + high) / 2 + (high - low) / 2 * ndtri(_QUANTILES) / ndtri(0.95))
    return values.clip(1e-15, 1 - 1e-15)


def _to_tell_apart(truths: Array, turn: float) -> float:
    """The cases at which their rate falls on the truth's side of `turn` 9 times in 10."""
    gaps = abs(truths - turn) / np.sqrt(truths * (1 - truths))

    def spare(log_cases: float) -> float:
        return float(ndtr(gaps * math.exp(log_cases / 2)).mean() - _RIGHT_CALLS)

    least = min(3 / max(min(turn, 1 - turn), 1 / _MOST), _MOST)  # Fewer could all go one way by luck.
    if spare(math.log(least)) >= 0 or spare(math.log(_MOST)) <= 0:
        return least
    return math.exp(brentq(spare, math.log(least), math.log(_MOST)))


def _to_halve(truths: Array) -> float:
    """The cases whose own range would be half as wide."""
    return float(4 * truths.mean() * (1 - truths.mean()) / max(truths.var(), 1e-30))


def rounded_up(count: float) -> int:
    """To two digits, and to tens at least."""
    step: int = 10 ** max(1, math.floor(math.log10(count)) - 1)
    return math.ceil(count / step - 1e-9) * step


def _ask(each: Input, cases: int) -> str:
    count = f"about {cases:,}{' more' * bool(counts_of(each.value))}"
    if each.record is not each.block:
        return f"Count how many of {count} runs of {named(each.block.name)} take {named(each.record.name)}."
    if each.key in ("skipped", "sample"):
        return f"Count the {each.label.lower()} in {count} runs of {named(each.block.name)}."
    in_turns = isinstance(each.block, Work) and each.block.calls > 1
    unit = _CASES.get(each.key, "turns of" if in_turns else "runs of")
    return f"Grade {count} {unit} {named(each.block.name)}."


def _turning(goal: Goal, swing: Swing, turn: float) -> str:
    """A design passes only if it meets its other requirements there too."""
    passes = all(each.passed for each in assess(with_value(goal.flow, swing.input, turn)).requirements)
    met = "meets its target" if goal.figure == "success" else "keeps to this limit"
    result = "passes" if passes else f"{met}, though it fails another requirement"
    if swing.input.key == "p":
        return f"{break_even_in_words(swing).capitalize()} the design {result}."
    return f"With “{swing.input.label}” {break_even_in_words(swing)} the design {result}."


def _measurement(goal: Goal, swing: Swing) -> Measurement:
    each, truths, turn = swing.input, _plausible(swing), swing.break_even
    needed = _to_tell_apart(truths, turn) if swing.decides and turn is not None else _to_halve(truths)
    cases = rounded_up(max(_FEWEST, needed - (counts_of(each.value) or (0, 0))[1]))
    reason = "That would halve its range." if turn is None else _turning(goal, swing, turn)
    return Measurement(each.record.name, each.key, cases, turn, f"{_ask(each, cases)} {reason}")


def _in_doubt(found: Sensitivity) -> list[Swing]:
    """Those that decide come first. Copies are graded once, and one copy's break-even is not theirs."""
    names = [measurement(each.input.record, each.input.key) for each in found.moving]
    copies, first = Counter(names), dict[object, Swing]()
    for name, each in zip(names, found.moving, strict=True):
        first.setdefault(name, each if copies[name] == 1 else each._replace(break_even=None))
    return sorted(first.values(), key=lambda each: not each.decides)


def plan_of(found: Sensitivity, most: int = 3) -> MeasuringPlan:
    goal, doubtful = found.goal, _in_doubt(found)
    figure, passes = f"“{FIGURES[goal.figure]}”", goal.margin(found.value) >= 0
    chosen = [each for each in doubtful[:most] if each.width > doubtful[0].width / 10]
    if not doubtful:
        summary = f"No number that is in doubt moves {figure}."
    elif goal.limit is None:
        summary = f"{figure} has no limit, so there is no break-even. These numbers move it most."
    elif deciding := [each for each in doubtful if each.decides]:
        some = f"Any one of {len(deciding):,} numbers" if len(deciding) > 1 else "One number"
        summary, chosen = f"{some} could change the verdict by itself.", deciding[:most]
    else:
        furthest = goal.on(found.at_ends(found.swings, worse=passes))
        at_ends = (
            f"with all at their {'worse' if passes else 'better'} end, {figure} is {shown(goal, furthest)}"
        )
        if (goal.margin(furthest) >= 0) != passes:
            summary = f"No number changes the verdict by itself, but several could: {at_ends}."
        else:
            advice = "" if passes else " Change the design."
            summary, chosen = f"Measuring is unlikely to change the verdict: {at_ends}.{advice}", []
    return MeasuringPlan(summary, tuple(_measurement(goal, each) for each in chosen))


@guarded
def measuring_plan(flow: Workflow, figure: str = "success") -> MeasuringPlan:
    """The three numbers most worth measuring, by `sensitivity`, and how many cases to grade for each.

    Where a number's range holds its break-even, the cases are enough for their rate to fall on the right side of
    it 9 times in 10, if the truth is spread over that range. Otherwise they are enough to halve the range.
    Each case must be a different task.

    flow: the workflow.
    figure: as for `sensitivity`.

    >>> steps = [rb.Model("Read", p="90% to 98%"), rb.Model("Match", p=0.99)]
    >>> rb.measuring_plan(rb.Workflow(steps=steps, target="93%"))
    One number could change the verdict by itself.
    Grade about 450 runs of “Read”. Above 94% the design passes.
    """
    return plan_of(sensitivity_of(flow, known_figure(figure)))
