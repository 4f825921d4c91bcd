"""A report's headline, the reasons for it, and what it says of each guess."""

from collections.abc import Sequence
from typing import NamedTuple

from reliabudget.advice.deciding import Candidate, Guess, against, ends_of
from reliabudget.advice.variants import Combination, Names
from reliabudget.analysis.inputs import Input
from reliabudget.analysis.measuring import rounded_to_pass
from reliabudget.words import listed, named, percent, plural

APPROVE, CONFIRM, REFUSE = "Approve", "Confirm first", "Do not approve"
_MOST_IN_A_HEADLINE, _LONGEST_IN_A_HEADLINE = 3, 60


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


def _confirm(stated: Combination, numbers: Sequence[Input], reason: str, is_enough: bool = True) -> Ask:
    """Where confirming these `numbers` is not enough, they are only where to start."""
    blocks = [*dict.fromkeys(named(each.block.name) for each in numbers if not each.is_default)]
    parts = [f"the numbers for {listed(blocks)}" if is_enough else listed(blocks)] if blocks else []
    if any(each.is_default for each in numbers):
        parts.append("how often failures repeat")
    what = ", and ".join(parts) or "its numbers"
    if parts and not is_enough:
        what = f"its numbers, starting with {what}"
    return Ask(CONFIRM, f"Before approving {_design(stated)}, confirm {what}.", reason)


def refusal(each: Combination, is_alone: bool, currency: str) -> Ask:
    """`is_alone` where some other combination passes."""
    missed = against([need for need in each.requirements if not need.passed], "is", currency)
    subject = _design(each) if is_alone else "the design yet"
    return Ask(REFUSE, f"Do not approve {subject}.", f"What blocks it: {missed}.")


def hopeful(stated: Combination, moved: list[Guess]) -> Ask:
    reason = "It passes only with the guesses as set here, and not as the team stated them."
    return _confirm(stated, [each.first for each in moved], reason)


def without_range(stated: Combination) -> Ask:
    return _confirm(stated, [], "It passes as stated. Its range was left out, to make this report quickly.")


def over_its_range(each: Candidate) -> Ask:
    """For one that passes as stated."""
    reason, numbers, is_enough, is_sure = each.standing
    if is_sure:
        return Ask(APPROVE, f"Approve {_design(each.stated)}.", reason)
    return _confirm(each.stated, numbers, reason, is_enough)


def turning(guess: Guess, choice: Candidate, with_break_even: bool) -> str:
    """Where a guess changes the decision."""
    instead = "" if guess.of is choice else f" with {taking(guess.of.stated.options)} instead"
    does = "no longer passes" if guess.of.stated.passes else f"passes{instead}"
    if guess.first.is_default and guess.decides:
        return f"If failures repeat {'more' if guess.of.stated.passes else 'less'} often, the design {does}."
    if guess.first.is_default or not with_break_even:
        if guess.decides:
            return f"Within its range, the design {does}."
        return (
            "It matters only together with the others." if guess.is_asked else "Alone, it changes no verdict."
        )
    if not (found := guess.of.break_even(guess.first)):
        return "No break-even: no value of it alone would change the verdict."
    value, above = found
    if guess.of.stated.passes:
        side = "Below that" if above else "Above that"
    else:
        side = "At that or more" if above else "At that or less"
    where = "within" if guess.decides else "outside"
    turn = f"Break-even {rounded_to_pass(value, above)}, {where} its range. {side}, the design {does}."
    return f"{turn} It matters together with the others." if guess.is_asked and not guess.decides else turn


def values_of(guess: Guess, within: Candidate) -> list[str] | None:
    """A guess at its low, stated and high ends, and then its basis. None where a combination has no such guess."""
    numbers = [within.numbers[place] for place in guess.numbers if ends_of(within.numbers.get(place))]
    if not numbers:
        return None
    ends = zip(*filter(None, map(ends_of, numbers)), strict=True)
    return [*(" · ".join(map(percent, each)) for each in ends), numbers[0].value.basis]
