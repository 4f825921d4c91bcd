"""The measuring plan: which numbers could change the verdict, and how many cases to grade for each."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr

from reliabudget.analysis.inputs import Input, plausible
from reliabudget.analysis.limits import Requirement, requirements
from reliabudget.analysis.outcomes import what_if
from reliabudget.analysis.sensitivity import Sensitivity, Swing, known_figure, sensitivity_of
from reliabudget.analysis.uncertainty import Doubts, in_doubt, uncertainty
from reliabudget.analysis.varying import with_value
from reliabudget.design.arguments import guarded
from reliabudget.design.blocks import CALIBRATED, Work, Workflow
from reliabudget.design.estimate import Ends
from reliabudget.model.exits import Array
from reliabudget.summary import Summarised
from reliabudget.words import named, percent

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
class MeasuringPlan(Summarised):
    """A `summary` of whether measuring could change the verdict, and the `measurements`, most telling first."""

    summary: str
    measurements: tuple[Measurement, ...]

    def lines(self) -> list[str]:
        return [self.summary, *(each.text for each in self.measurements)]


def rounded_to_pass(break_even: float, passes_above: bool) -> str:
    """As a percentage, rounded towards the side that passes."""
    if passes_above:
        return percent(break_even, up=True)
    digits = 10 ** (2 + len(percent(break_even).rstrip("%").partition(".")[2] or "0"))
    return percent(math.floor(break_even * digits + 1e-6) / digits)


def break_even_in_words(swing: Swing) -> str:
    """Such as "above 96.1%"."""
    if swing.break_even is None:
        return ""
    return f"{'above' if swing.passes_above else 'below'} {rounded_to_pass(swing.break_even, swing.passes_above)}"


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
    count = f"about {cases:,} more" if each.value.counts else f"about {cases:,}"
    block = f"your {each.name.lower()}" if each.is_default else named(each.block.name)
    if each.path is not None:
        return f"Count how many of {count} runs of {block} take {named(each.name)}."
    if each.key in ("skipped", "sample"):
        return f"Count the {each.label.lower()} in {count} runs of {block}."
    in_turns = isinstance(each.block, Work) and each.block.calls > 1
    return f"Grade {count} {_CASES.get(each.key, 'turns of' if in_turns else 'runs of')} {block}."


def _turning(found: Sensitivity, swing: Swing, turn: float) -> str:
    """A design passes only if it meets its other requirements there too."""
    there = with_value(found.flow, swing.input, turn)
    passes = all(each.passed for each in requirements(there, what_if(there)[0]))
    met = "meets its target" if found.metric.key == "success" else "keeps to this limit"
    result = "passes" if passes else f"{met}, though it fails another requirement"
    if swing.input.key == "p":
        return f"{break_even_in_words(swing).capitalize()} the design {result}."
    return f"With “{swing.input.label}” {break_even_in_words(swing)} the design {result}."


def _measurement(found: Sensitivity, swing: Swing) -> Measurement:
    each, turn = swing.input, swing.break_even
    truths = plausible(each.value, _QUANTILES).clip(1e-15, 1 - 1e-15)
    if swing.decides and turn is not None:
        needed, reason = _to_tell_apart(truths, turn), _turning(found, swing, turn)
    else:
        needed, reason = _to_halve(truths), "That would halve its range."
    graded = each.value.counts[1] if each.value.counts else 0
    cases = rounded_up(max(_FEWEST, needed - graded))
    return Measurement(each.name, each.key, cases, turn, f"{_ask(each, cases)} {reason}")


def _is_unknown(each: Input) -> bool:
    """A guess that spans half of all chances, as the last step of a draft does."""
    low, high = each.value.ends
    return each.is_guess and each.key == "p" and high - low >= 0.5


def plan_of(found: Sensitivity, ends: Ends, most: int = 3) -> MeasuringPlan:
    """`ends` is the figure's range, which alone says whether measuring could change the verdict."""
    doubtful = sorted(found.moving, key=lambda each: not each.decides)
    deciding = [each for each in doubtful if each.decides]
    chosen = deciding or [each for each in doubtful if each.width > doubtful[0].width / 10]
    figure, limit = f"“{found.metric.label}”", found.limit
    could_be = f"{figure} could be {found.shown(ends[0])} to {found.shown(ends[1])}"
    need = Requirement(
        found.metric.key, found.value, limit or 0, found.metric.margin(found.value, limit) >= 0, ends
    )
    if not doubtful:
        summary = f"No number that is in doubt moves {figure}."
    elif limit is None:
        summary = f"{figure} has no limit, so there is no break-even. These numbers move it most."
    elif not need.passed and (unknown := [each for each in doubtful if _is_unknown(each.input)]):
        summary, chosen = f"{could_be}, and one guess says next to nothing. Measure it first.", unknown[:1]
    elif not need.is_in_doubt:
        advice = "" if need.passed else " Change the design."
        verdict = "the verdict on this figure" if found.flow.limits else "the verdict"
        summary, chosen = f"Measuring is unlikely to change {verdict}: {could_be}.{advice}", []
    elif any(each.input.value.basis == CALIBRATED for each in doubtful):
        summary = (
            f"There are too few runs to tell: {could_be}. Run more tasks and calibrate again, or grade steps."
        )
    elif deciding:
        some = f"Any one of {len(deciding):,} numbers" if len(deciding) > 1 else "One number"
        summary = f"{some} could change the verdict by itself."
    else:
        summary = f"No number changes the verdict by itself, but several could: {could_be}."
    return MeasuringPlan(summary, tuple(_measurement(found, each) for each in chosen[:most]))


def deciding_figure(flow: Workflow) -> str:
    """The one on which the verdict could turn, and which it says to measure for. Failing that, success."""
    spread = uncertainty(flow, with_band=False) if flow.limits else None
    needs = in_doubt(spread.requirements) if spread else []
    return needs[0].name if needs else "success"


@guarded
def measuring_plan(flow: Workflow, figure: str | None = None) -> MeasuringPlan:
    """The three numbers most worth measuring, by `sensitivity`, and how many cases to grade for each.

    Where a number's range holds its break-even, the cases are enough for their rate to fall on the right side of
    it 9 times in 10, if the truth is spread over that range. Otherwise they are enough to halve the range.
    Each case must be a different task.

    flow: the workflow.
    figure: as for `sensitivity`. By default it is success, or a limited figure if the verdict turns on that.

    >>> steps = [rb.Model("Read", p="90% to 98%"), rb.Model("Match", p=0.99)]
    >>> rb.measuring_plan(rb.Workflow(steps=steps, target="93%"))
    One number could change the verdict by itself.
    Grade about 450 runs of “Read”. Above 94% the design passes.
    """
    found = sensitivity_of(flow, deciding_figure(flow) if figure is None else known_figure(figure))
    return plan_of(found, Doubts(flow).range(found.metric))
