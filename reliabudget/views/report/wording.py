"""A report's headline, the reasons for it, and what it says of each guess."""

from typing import NamedTuple

from reliabudget.advice.deciding import Candidate, Guess, ends_of
from reliabudget.advice.variants import Combination, Names
from reliabudget.analysis.inputs import Input
from reliabudget.analysis.limits import Requirement
from reliabudget.analysis.measuring import rounded_to_pass
from reliabudget.analysis.metrics import SUCCESS
from reliabudget.analysis.sentences import is_promised
from reliabudget.design.blocks import REQUIREMENT
from reliabudget.design.options import described
from reliabudget.words import listed, named, percent, plural, short

APPROVE, CONFIRM, REFUSE = "Approve", "Confirm first", "Do not approve"
_MOST_IN_A_HEADLINE, _LONGEST_IN_A_HEADLINE = 3, 60
REPEATED = {"systematic": "failures that a retry repeats", "same_verdict": "verdicts that never change"}


class Ask(NamedTuple):
    stance: str
    headline: str
    reason: str


def taking(names: Names) -> str:
    """Too many or too long to read in a sentence, they are counted. The page lists them beside it."""
    if len(names) > _MOST_IN_A_HEADLINE or (len(names) > 1 and len("".join(names)) > _LONGEST_IN_A_HEADLINE):
        return plural(len(names), "option")
    return listed([named(name, 120) for name in names]) or "no option"


def _design(each: Combination) -> str:
    """By all that is signed for: the options that it has adopted, and those ticked."""
    names = (*each.design.adopted, *each.options)
    return f"the design with {taking(names)}" if names else "the design as it stands"


def _against(needs: list[Requirement], verb: str, currency: str) -> str:
    parts = ((each.metric.label, *each.figures(currency)) for each in needs)
    return "; ".join(f"“{label}” {verb} {value}, against {limit}" for label, value, limit in parts)


def _what(number: Input) -> str:
    if number.is_default:
        return REPEATED[number.key]
    return named(number.name) if number.key == "p" else f"{named(number.name)} ({number.label.lower()})"


def _confirm(stated: Combination, numbers: list[Input], reason: str, is_enough: bool = True) -> Ask:
    """Where confirming these `numbers` is not enough, they are only where to start."""
    blocks = [*dict.fromkeys(named(each.name) for each in numbers if not each.is_default)]
    parts = [f"the numbers for {listed(blocks)}" if is_enough else listed(blocks)] if blocks else []
    if any(each.is_default for each in numbers):
        parts.append("how often failures repeat")
    what = ", and ".join(parts) or "its numbers"
    if parts and not is_enough:
        what = f"its numbers, starting with {what}"
    return Ask(CONFIRM, f"Before approving {_design(stated)}, confirm {what}.", reason)


def refusal(each: Combination, is_alone: bool, currency: str) -> Ask:
    """`is_alone` where some other combination passes."""
    missed = _against([need for need in each.requirements if not need.passed], "is", currency)
    subject = _design(each) if is_alone else "the design yet"
    return Ask(REFUSE, f"Do not approve {subject}.", f"What blocks it: {missed}.")


def hopeful(stated: Combination, moved: list[Guess]) -> Ask:
    reason = "It passes only with the guesses as set here, and not as the team stated them."
    return _confirm(stated, [each.first for each in moved], reason)


def without_range(stated: Combination) -> Ask:
    return _confirm(stated, [], "It passes as stated. Its range was left out, to make this report quickly.")


def over_its_range(each: Candidate) -> Ask:
    """For one that passes as stated."""
    stated = each.stated
    if not each.doubts.is_quick:
        return without_range(stated)
    if is_promised(each.design):
        required = [number for number in each.numbers.values() if number.value.basis == REQUIREMENT]
        reason = "It passes only if its steps become as good as they are required to be."
        return _confirm(stated, required if len(required) <= _MOST_IN_A_HEADLINE else [], reason)
    if textbook := each.textbook:
        return _confirm(stated, textbook, "It passes as stated, but not if failures repeat as is typical.")
    if not each.unsure:
        least = percent(each.doubts.range(SUCCESS)[0])
        reason = f"It surely passes, even at the worse end of its range, where success is {least}."
        return Ask(APPROVE, f"Approve {_design(stated)}.", reason)
    worst = _against([need.at_worst for need in each.unsure], "could be", each.design.currency)
    reason, (numbers, is_enough) = f"It passes only as stated: {worst}.", each.to_confirm
    if is_enough:
        values = listed([f"{_what(number)} at {percent(number.value)}" for number in numbers])
        reason += f" It would surely pass with {values} confirmed."
    return _confirm(stated, numbers, reason, is_enough)


def what_ifs(each: Combination) -> str:
    """Those of its options that suppose fewer failures or misses, rather than add something that stops them."""
    supposed = [
        described(change)
        for option in each.taken
        for change in option.changes
        if change.scale and min(change.scale.get(key, 1) for key in ("failures", "misses")) < 1
    ]
    told = short("; ".join(supposed), 240)
    return f"It rests on a what-if, which may not be possible. {told}." if supposed else ""


def turning(guess: Guess, choice: Candidate, with_break_even: bool) -> str:
    """Where a guess changes the decision."""
    instead = "" if guess.of is choice else f" with {taking(guess.of.stated.options)} instead"
    does = "no longer passes" if guess.of.stated.passes else f"passes{instead}"
    if guess.first.is_default and guess.decides:
        return f"If failures repeat {'more' if guess.of.stated.passes else 'less'} often, the design {does}."
    if guess.first.is_default or not with_break_even:
        return f"Within its range, the design {does}." if guess.decides else "Alone, it changes no verdict."
    if not (found := guess.of.break_even(guess.first)):
        return "No break-even: no value of it alone would change the verdict."
    value, above = found
    if guess.of.stated.passes:
        side = "Below that" if above else "Above that"
    else:
        side = "At that or more" if above else "At that or less"
    where = "within" if guess.decides else "outside"
    return f"Break-even {rounded_to_pass(value, above)}, {where} its range. {side}, the design {does}."


def values_of(guess: Guess, within: Candidate) -> list[str] | None:
    """A guess at its low, stated and high ends. None where a combination has no such guess."""
    ends = [*filter(None, (ends_of(within.numbers.get(place)) for place in guess.numbers))]
    return [" · ".join(map(percent, each)) for each in zip(*ends, strict=True)] or None
