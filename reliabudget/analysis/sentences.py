"""A result in plain words."""

import math
from collections.abc import Callable, Mapping

from reliabudget.analysis.assessment import Assessment
from reliabudget.analysis.budget import Line, allowance
from reliabudget.analysis.inputs import Input, defaults_that_matter, inputs, with_copies
from reliabudget.analysis.limits import Requirement
from reliabudget.analysis.metrics import METRICS, harm
from reliabudget.analysis.outcomes import success
from reliabudget.analysis.uncertainty import Uncertainty, in_doubt
from reliabudget.design.blocks import CALIBRATED, HARMS, OUTCOMES, REQUIREMENT, Workflow
from reliabudget.design.edits import walk
from reliabudget.words import (
    budget_share,
    listed,
    named,
    of_the_budget,
    out_of,
    percent,
    percents_apart,
    plural,
    points,
    signed_amount,
)

_VERBS = {
    "success": ("succeeds", "succeed"),
    "escalated": ("goes to a person", "go to a person"),
    "silent_failure": ("ends wrong unnoticed", "end wrong unnoticed"),
    "wrong_action": ("acts wrongly", "act wrongly"),
    "duplicate_action": ("acts twice", "act twice"),
}


Marker = Callable[[str, str], str]
"""Takes an outcome and the words about it, and may add to them, as a page adds the outcome's colour."""


def _unmarked(outcome: str, words: str) -> str:
    return words


def out_of_runs(figures: Mapping[str, float], mark: Marker = _unmarked) -> str:
    chances = {key: figures[key] for key in OUTCOMES if figures[key] > 0 or key == "success"}
    if len(chances) == 1:
        return "Every run succeeds."
    largest = max(chances, key=chances.__getitem__)
    rest = sum(chance for key, chance in chances.items() if key != largest)
    runs = next((runs for runs in (10**3, 10**4, 10**5) if rest * runs >= 2), 10**6)
    # Each count is rounded alone, to agree with its percentage. What is rarer than one run is left at none.
    counts = {key: out_of(runs, chance) if chance * runs > 0.999 else 0 for key, chance in chances.items()}
    is_uneven = sum(counts.values()) != runs and counts[largest] < runs and counts["success"] > 0
    parts = []
    for key, count in counts.items():
        if count == runs and rest:
            how_many = "nearly all"
        elif count:
            how_many = f"{count:,}"
        else:
            how_many = "fewer than 1" if chances[key] else "none"
        parts.append(mark(key, f"{how_many} {_VERBS[key][count > 1]}"))
    harmless = "" if any(figures[key] for key in HARMS) else " None ends wrong or acts wrongly."
    return f"Of {runs:,} runs, {'about ' if is_uneven else ''}{listed(parts)}.{harmless}"


def is_promised(flow: Workflow) -> bool:
    """Whether it rests on allocated numbers, which its steps have yet to reach."""
    return any(block.basis == REQUIREMENT for _, block in walk(flow))


def standing(required: list[Requirement], promised: bool = False) -> str:
    """Against the target and the limits. They hold surely only if they hold over their ranges."""
    goal, *limits = required
    target = f"the {percent(goal.limit, 6)} target"
    broken = listed([f"“{each.metric.label}”" for each in limits if not each.passed])
    if not goal.passed:
        missed = f"At {percents_apart(goal.value, goal.limit)[0]}, that misses {target}"
        return f"{missed}, and is over its limit on {broken}." if broken else f"{missed}."
    if promised:
        met = f"That would meet {target} if its steps became as good as they need to be"
    elif all(each.surely for each in required if each.passed):
        met = f"That surely meets {target}"
    elif goal.surely:
        met = f"That meets {target}, and keeps to its limits as stated"
    else:
        met = f"That meets {target} as stated"
    return f"{met}, but is over its limit on {broken}." if broken else f"{met}."


def spending(flow: Workflow, lines: list[Line], spend: float) -> str:
    if not spend:
        return "Nothing spends any of the failure budget."
    biggest = max(lines, key=lambda line: line.own)
    if spend == math.inf:
        culprit = biggest if biggest.own == math.inf else max(lines, key=lambda line: line.spend)
        return f"No failure budget is enough: {named(culprit.block.name)} next to never ends right."
    used = budget_share(spend / allowance(flow))
    ties = sum(math.isclose(line.own, biggest.own) for line in lines) - 1
    who = named(biggest.block.name) + (f" (tied with {ties:,} more)" if ties else "")
    part = of_the_budget(biggest.own / allowance(flow), "budget")
    return f"The design uses {used} of its failure budget. The biggest spender is {who}, with {part}."


def sentences(
    assessed: Assessment, spread: Uncertainty | None = None, mark: Marker = _unmarked
) -> tuple[str, str, str]:
    """How runs end, how that stands against the target, and who spends the budget."""
    flow, shown = assessed.workflow, assessed.shown
    if not flow.steps:
        return "There are no steps yet.", "", ""
    skips = (
        f" {percent(shown['policy_violation'])} of runs skip an approval."
        if shown["policy_violation"]
        else ""
    )
    goal, *limits = spread.requirements if spread else assessed.requirements
    return (
        out_of_runs(shown, mark) + skips,
        standing([goal._replace(value=shown["success"]), *limits], is_promised(flow)),
        spending(flow, assessed.spenders, assessed.spend),
    )


def summary(assessed: Assessment) -> list[tuple[str, str]]:
    """The figures worth showing, each with its label."""
    shown, currency = assessed.shown, assessed.workflow.currency
    skips = ["policy_violation", "compliant_success"] if shown["policy_violation"] else []
    keys = [*OUTCOMES, *skips, *(key for key in ("cost", "seconds") if shown[key])]
    rows = [(METRICS[key].label, METRICS[key].shown(shown[key], currency)) for key in keys]
    return rows + assessed.money.rows(currency)


def caveats(flow: Workflow) -> list[str]:
    return [f"{named(block.name)}: {block.caveat}" for _, block in walk(flow) if block.caveat]


def guesses_in_words(numbers: list[Input]) -> str:
    """How many of a design's inputs are guesses. Copies count once."""
    distinct = [copies[0] for copies in with_copies(numbers)]
    guesses = sum(each.is_guess for each in distinct)
    if not guesses:
        return ""
    if len(distinct) == 1:
        return "Its one number is a guess"
    if guesses == len(distinct):
        return "Both numbers are guesses" if guesses == 2 else f"All {guesses:,} numbers are guesses"
    return f"{guesses:,} of {len(distinct):,} numbers {'is a guess' if guesses == 1 else 'are guesses'}"


def range_in_words(flow: Workflow, spread: Uncertainty | None) -> list[str]:
    """The range, and where the verdict could turn within it, what to measure."""
    numbers = inputs(flow)
    guesses = guesses_in_words(numbers)
    if spread is None:
        too_large = "This design is too large for a quick range."
        return [f"{guesses}.", too_large] if guesses else [too_large]
    if spread.high - spread.low > 1e-15:
        could_be = f"could be {' to '.join(percents_apart(spread.low, spread.high))}."
        lines = [f"{guesses}: success {could_be}" if guesses else f"Success {could_be}"]
    else:
        lines = [f"{guesses}."] if guesses else []
    if what_ifs := sum(copies[0].value.is_what_if for copies in with_copies(numbers)):
        lines.append(f"It rests on {plural(what_ifs, 'what-if')}.")
    if (met := spread.chance_target_met) is not None:
        chance = f"{met:.0%}"
        if not 0.01 <= met <= 0.99:
            chance = "over 99%" if met > 0.99 else "under 1%"
        lines.append(f"Chance the target is met: {chance}.")
    at_risk = (each for each in in_doubt(spread.requirements) if each.passed and each.name != "success")
    if need := next(at_risk, None):
        worst, limit = need.at_worst.figures(flow.currency)
        lines.append(f"“{need.metric.label}” could be {worst}, over its limit of {limit}.")
    if spread.measure_next and any(each.value.basis == CALIBRATED for each in numbers):
        lines.append("It is calibrated to too few runs to tell: run more tasks.")
    elif spread.measure_next:
        lines.append(f"Measure {spread.measure_next.title} next.")
    return [" ".join(lines)] if lines else []


def assumptions(flow: Workflow) -> list[str]:
    """Those of the whole design that flatter it."""
    lines = []
    if any(flow.repeats[key] == 0 for key in flow.defaults.keys() & defaults_that_matter(flow)):
        lines.append("It takes each retry or vote as a fresh chance, as textbooks do. Real failures repeat.")
    if flow.correlation:
        independent = percent(success(flow.replace(correlation=0)))
        lines.append(
            f"This assumes a correlation of {flow.correlation:.3g}. With independent steps, success is {independent}."
        )
    return lines


def notes(flow: Workflow, spread: Uncertainty | None) -> list[str]:
    """What a reader should know beside the verdict."""
    return [*range_in_words(flow, spread), *assumptions(flow)]


def against_baseline(now: Mapping[str, float], baseline: Mapping[str, float], currency: str = "") -> str:
    gained, harmed = now["success"] - baseline["success"], harm(now) - harm(baseline)
    cost = signed_amount(round(now["cost"] - baseline["cost"], 12), currency)
    return f"Against the baseline: success {points(gained)}, harm {points(harmed)}, cost {cost} a run."
