"""A result in plain words."""

import math
from collections.abc import Mapping

from reliabudget.analysis.assessment import CHANCES, Assessment
from reliabudget.analysis.budget import Line, allowance
from reliabudget.analysis.compounding import meets
from reliabudget.analysis.inputs import inputs
from reliabudget.analysis.limits import Requirement
from reliabudget.analysis.outcomes import harm, success
from reliabudget.analysis.uncertainty import Uncertainty, in_doubt
from reliabudget.design.blocks import CALIBRATED, HARMS, OUTCOMES, REQUIREMENT, Workflow
from reliabudget.design.edits import walk
from reliabudget.design.repeats import assume_repeats, takes_fresh_chances
from reliabudget.words import (
    LABELS,
    amount,
    budget_share,
    listed,
    named,
    of_the_budget,
    out_of,
    percent,
    percents_apart,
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


def out_of_runs(figures: Mapping[str, float]) -> str:
    chances = {key: figures[key] for key in OUTCOMES if figures[key] > 0 or key == "success"}
    if len(chances) == 1:
        return "Every run succeeds."
    largest = max(chances, key=chances.__getitem__)
    rest = sum(chance for key, chance in chances.items() if key != largest)
    runs = next((runs for runs in (10**3, 10**4, 10**5) if rest * runs >= 2), 10**6)
    # Each count is rounded alone, to agree with its percentage. What is rarer than one run is left at none.
    counts = {key: out_of(runs, chance) if chance * runs > 0.999 else 0 for key, chance in chances.items()}
    parts, about = (
        [],
        "about " * (sum(counts.values()) != runs and counts[largest] < runs and counts["success"] > 0),
    )
    for key, count in counts.items():
        amount = f"{count:,}" if count else "fewer than 1" if chances[key] else "none"
        parts.append(f"{'nearly all' if count == runs and rest else amount} {_VERBS[key][count > 1]}")
    harmless = "" if any(figures[key] for key in HARMS) else " None ends wrong or acts wrongly."
    return f"Of {runs:,} runs, {about}{listed(parts)}.{harmless}"


def standing(flow: Workflow, chance: float, limits: list[Requirement]) -> str:
    """Against the target and the limits. A pass that rests on allocated numbers is only a promise."""
    target = f"the {percent(flow.target, 6)} target"
    broken = listed([f"“{LABELS[each.name]}”" for each in limits if not each.passed])
    if not meets(chance, flow.target):
        missed = f"At {percents_apart(chance, flow.target)[0]}, that misses {target}"
        return f"{missed}, and is over its limit on {broken}." if broken else f"{missed}."
    promised = any(block.basis == REQUIREMENT for _, block in walk(flow))
    met = (
        f"That would meet {target} if its steps became as good as they need to be"
        if promised
        else f"That meets {target}"
    )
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


def sentences(assessed: Assessment) -> tuple[str, str, str]:
    """How runs end, how that stands against the target, and who spends the budget."""
    flow, shown = assessed.workflow, assessed.shown
    if not flow.steps:
        return "There are no steps yet.", "", ""
    skips = f" {percent(shown['policy_violation'])} of runs skip an approval." * (
        shown["policy_violation"] > 0
    )
    return (
        out_of_runs(shown) + skips,
        standing(flow, shown["success"], assessed.requirements[1:]),
        spending(flow, assessed.lines, assessed.spend),
    )


def summary(assessed: Assessment) -> list[tuple[str, str]]:
    """The figures worth showing, each with its label."""
    return [
        (
            LABELS[key],
            percent(value) if key in CHANCES else amount(value, assessed.workflow.currency * (key == "cost")),
        )
        for key, value in assessed.shown.items()
        if key in OUTCOMES or (assessed.figures["policy_violation"] if key in CHANCES else value)
    ] + assessed.money.rows()


def caveats(flow: Workflow) -> list[str]:
    return [f"{named(block.name)}: {block.caveat}" for _, block in walk(flow) if block.caveat]


def if_independent(flow: Workflow) -> list[str]:
    if not flow.correlation:
        return []
    independent = percent(success(flow.replace(correlation=0)))
    return [
        f"This assumes a correlation of {flow.correlation:.3g}. With independent steps, success is {independent}."
    ]


def if_calibrated(flow: Workflow) -> list[str]:
    """Calibrated steps have no counts, so the doubt in the runs behind them is told in words."""
    origins = [block.origin or block.source for _, block in walk(flow) if block.basis == CALIBRATED]
    return [f"Some of its numbers are calibrated{': ' * bool(each)}{each}." for each in origins[:1]]


def if_repeating(flow: Workflow) -> list[str]:
    """Both figures, where retries or votes are taken as fresh chances and that matters."""
    if not takes_fresh_chances(flow):
        return []
    fresh, usual = percent(success(flow)), percent(success(assume_repeats(flow)))
    says_some = any(getattr(block, block.repeats_by) for _, block in walk(flow) if block.repeats_by)
    premise = "as stated" if says_some else "if each try is a fresh chance"
    return [f"{fresh} {premise}; {usual} if failures repeat as they usually do."] * (fresh != usual)


def guesses_in_words(flow: Workflow) -> str:
    numbers = inputs(flow)
    guesses = sum(each.is_guess for each in numbers)
    if guesses == len(numbers) == 1:
        return "Its one number is a guess"
    some = f"All {guesses:,}" if guesses == len(numbers) else f"{guesses:,} of {len(numbers):,}"
    return f"{some} numbers {'is a guess' if guesses == 1 else 'are guesses'}" if guesses else ""


def doubts(flow: Workflow) -> list[str]:
    """The quick part of `notes`, which goes wherever the verdict does."""
    return [*(f"{words}." for words in [guesses_in_words(flow)] if words), *if_repeating(flow)]


def notes(flow: Workflow, spread: Uncertainty | None) -> list[str]:
    """What a reader should know beside the verdict."""
    return [*range_in_words(flow, spread), *if_repeating(flow), *if_calibrated(flow), *if_independent(flow)]


def range_in_words(flow: Workflow, spread: Uncertainty | None) -> list[str]:
    guesses, moving = guesses_in_words(flow), in_doubt(flow)
    if spread is None:
        left_out = "This design is too large for a quick range. rb.interval gives one." * bool(moving)
        return [words for words in (guesses and f"{guesses}.", left_out) if words]
    ends = " to ".join(percents_apart(spread.low, spread.high))
    bare = [each.is_bare_guess for each in moving if each.is_guess]
    ours = f", if {'each fails' if all(bare) else 'those with no range fail'} half to twice as often" * any(
        bare
    )
    words = (
        f"{guesses}: success could be {ends}{ours}."
        if guesses
        else f"From the sample sizes: success is {ends} (90% range)."
    )
    if (met := spread.chance_target_met) is not None:
        chance = "over 99%" if met > 0.99 else "under 1%" if met < 0.01 else f"{met:.0%}"
        words += f" Chance the target is met: {chance}."
    if spread.measure_next and not guesses:
        words += f" Measure {spread.measure_next.title} next."
    return [words]


def as_text(assessed: Assessment, beside: list[str]) -> str:
    rows = [f"  {label:<30}{value}" for label, value in summary(assessed)]
    return "\n".join(
        [assessed.workflow.name, *sentences(assessed), *beside, *caveats(assessed.workflow), *rows]
    )


def against_baseline(now: Mapping[str, float], baseline: Mapping[str, float], currency: str = "") -> str:
    gained, harmed = now["success"] - baseline["success"], harm(now) - harm(baseline)
    cost = signed_amount(round(now["cost"] - baseline["cost"], 12), currency)
    return f"Against the baseline: success {points(gained)}, harm {points(harmed)}, cost {cost} a run."
