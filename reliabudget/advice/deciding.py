"""The few guesses that could change a choice of options, and the choice again with those guesses moved."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

from reliabudget.advice.planning import Combination, Names, Plan, judged
from reliabudget.advice.robustness import Flip, Robustness
from reliabudget.analysis.inputs import Input, inputs
from reliabudget.analysis.limits import requirements
from reliabudget.analysis.outcomes import side_by_side
from reliabudget.analysis.varying import with_value
from reliabudget.design.blocks import Workflow
from reliabudget.design.options import chosen, with_options

ENDS = ("low", "stated", "high")
_MOST_GUESSES, _MOST_CONFIRMED = 3, 12

# What tells a number in one combination of options from the same in another: its block's name, its path's,
# its field, and how many numbers before it have all those too.
Place = tuple[str, str, str, int]
Setting = tuple[int, ...]  # For each guess, an index into ENDS


class Guess(NamedTuple):
    place: Place
    flip: Flip  # Against the requirement that turns soonest
    of: Combination  # In which it turns: the choice, or a cheaper one that fails as things stand
    is_enough: bool = (
        False  # Whether the whole verdict turns at its break-even, and not one requirement alone
    )

    @property
    def reach(self) -> float:
        """The share of the way from its value to the end of its range at which the break-even lies."""
        value, swing = self.flip.swing.input.value, self.flip.swing
        if swing.break_even is None:
            return math.inf
        end = swing.low if swing.break_even < value else swing.high
        return round((swing.break_even - value) / (end - value or 1), 9)

    @property
    def decides(self) -> bool:
        return self.is_enough and self.reach < 1


class Scenarios(NamedTuple):
    """One combination of options under every setting of the guesses."""

    values: list[tuple[float, float, float] | None]  # Each guess at ENDS. None where it is no guess here
    results: dict[Setting, Combination]


def built(flow: Workflow, names: Names) -> Workflow:
    """With these options taken, and the others dropped."""
    return with_options(flow.replace(options=chosen(flow, names)), *names)


def _places(design: Workflow) -> dict[Place, Input]:
    seen, found = Counter[tuple[str, str, str]](), {}
    for each in inputs(design):
        label = each.block.name, each.name, each.key
        found[*label, seen[label]] = each
        seen[label] += 1
    return found


def _ranked(combination: Combination, strained: Robustness) -> list[Guess]:
    """Those that can turn the verdict, nearest first. Then the rest, by their swing in the first figure at stake."""
    design, missed = strained.design, {each.name for each in combination.requirements if not each.passed}
    places = {(each.address, each.key, id(each.record)): place for place, each in _places(design).items()}
    at_stake = [found for found in strained.sensitivities if found.metric.key in missed]
    guesses = [
        Guess(
            places[x.input.address, x.input.key, id(x.input.record)], Flip(found.metric.key, x), combination
        )
        for found in at_stake or strained.sensitivities
        for x in found.guesses
        if x.width > 1e-12 * found.value
    ]
    nearest = sorted((each for each in guesses if each.reach < math.inf), key=lambda each: each.reach)

    def is_enough(guess: Guess) -> bool:
        """To miss one requirement is to fail, but to meet one may leave another missed."""
        turn = guess.flip.swing.break_even
        if turn is None or not missed:
            return turn is not None
        moved = with_value(design, guess.flip.swing.input, turn)
        return all(each.passed for each in requirements(moved, side_by_side([moved])[0]))

    ranked = _distinct([*filter(is_enough, nearest[: _MOST_CONFIRMED if missed else None]), *guesses])
    return [each._replace(is_enough=is_enough(each)) for each in islice(ranked, _MOST_GUESSES)]


def _distinct(guesses: Sequence[Guess]) -> Iterator[Guess]:
    """One of those that a reader could not tell apart, and one of a branch's shares, which move each other."""
    seen = set[tuple[str, str]]()
    for each in guesses:
        if (label := (each.place[0], each.place[2])) not in seen:
            seen.add(label)
            yield each


def deciding_guesses(found: Plan, strained: Robustness) -> list[Guess]:
    """Those nearest to their break-even, in the choice or in the cheaper combination that comes closest to passing.

    strained: the choice, built.
    """
    choice = found.choice
    guesses = _ranked(choice, strained)
    cheaper = [each for each in found.combinations if each.total_cost < choice.total_cost - 1e-9]
    if choice.passes and cheaper:
        rival = min(cheaper, key=lambda each: each.shortfall)
        guesses += [x for x in _ranked(rival, Robustness(built(found.design, rival.options))) if x.decides]
    # A guess that would sink the choice comes before one that would spare an option.
    guesses.sort(key=lambda each: (not each.decides, each.of is not choice))
    return [*_distinct(guesses)][:_MOST_GUESSES]


def nearest_first(found: Plan) -> list[Combination]:
    """Today and the choice; then those one option away from it; then by what each costs beyond the frontier."""
    choice = found.choice

    def distance(each: Combination) -> tuple[bool, bool, float, float]:
        as_good = (x for x in found.frontier if x.figures["success"] >= each.figures["success"] - 1e-12)
        return (
            each is not choice and bool(each.options),
            len({*each.options} ^ {*choice.options}) > 1,
            round(each.total_cost - next(as_good, each).total_cost, 9),
            abs(each.total_cost - choice.total_cost),
        )

    return sorted(found.combinations, key=distance)


def _values(moved: Input | None) -> tuple[float, float, float] | None:
    if moved is None or not moved.is_guess or not 0 < moved.value < 1:
        return None
    low, high = moved.value.ends
    return low, float(moved.value), high


def scenarios(flow: Workflow, names: Names, guesses: Sequence[Guess]) -> Scenarios:
    """Each guess moves over the range that it has once the options are taken, which may have scaled it."""
    designs = [built(flow, names)]
    places = _places(designs[0])
    moved = [places.get(each.place) for each in guesses]
    values = [*map(_values, moved)]
    for each, ends in zip(moved, values, strict=True):
        designs = [
            with_value(design, each, ends[end]) if each and ends and ENDS[end] != "stated" else design
            for design in designs
            for end in range(len(ENDS))
        ]
    rows = [side_by_side([design])[0] for design in designs]
    taken, settings = chosen(flow, names), product(range(len(ENDS)), repeat=len(guesses))
    results = {
        at: judged(taken, design, row) for at, design, row in zip(settings, designs, rows, strict=True)
    }
    return Scenarios(values, results)
