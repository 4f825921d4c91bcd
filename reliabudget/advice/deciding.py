"""What a choice of options rests on: what must be confirmed, and the few guesses that could change it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from reliabudget.advice.variants import Combination
from reliabudget.analysis.inputs import Input, defaults_that_matter, inputs_of, with_copies
from reliabudget.analysis.limits import Requirement
from reliabudget.analysis.measuring import rounded_to_pass
from reliabudget.analysis.metrics import SUCCESS, Figures, required_of
from reliabudget.analysis.sentences import is_promised
from reliabudget.analysis.uncertainty import Doubts
from reliabudget.analysis.varying import figures_at
from reliabudget.design.blocks import REQUIREMENT, TYPICAL, Workflow
from reliabudget.design.edits import walk
from reliabudget.design.estimate import WHAT_IF
from reliabudget.model.exits import Array, Indices
from reliabudget.words import few, listed, named, percent

ENDS = ("low", "stated", "high")
REPEATED = {"systematic": "failures that a retry repeats", "same_verdict": "verdicts that never change"}
_MOST_TO_CONFIRM = 3
_NEARLY_FLAWLESS = 0.95  # A design must still pass with its guesses of 100% at this

# What tells a number in one combination of options from the same in another: its block's name, its path's,
# its field, and how many numbers before it have all those too.
Place = tuple[str, str, str, int]
Setting = tuple[int, ...]  # For each guess, an index into ENDS


class Standing(NamedTuple):
    """Why a design that passes as stated is, or is not, sure to."""

    reason: str
    to_confirm: Sequence[Input] = ()
    is_enough: bool = True  # If not, those numbers are only where to start
    is_sure: bool = False


class Guess(NamedTuple):
    """One number that a reader can move, or the defaults for what repeats, which move as one."""

    numbers: dict[Place, Input]
    of: "Candidate"  # In which it was found: the choice, or a cheaper one that fails as stated
    decides: bool  # Whether that one's verdict turns within its range
    is_asked: bool  # Whether it is one of those to confirm

    @property
    def first(self) -> Input:
        return next(iter(self.numbers.values()))


def subject(number: Input) -> str:
    if number.is_default:
        return REPEATED[number.key]
    return named(number.name) if number.key == "p" else f"{named(number.name)} ({number.label.lower()})"


def against(needs: list[Requirement], verb: str, currency: str) -> str:
    parts = ((each.metric.label, *each.figures(currency)) for each in needs)
    return "; ".join(f"“{label}” {verb} {value}, against {limit}" for label, value, limit in parts)


def what_ifs(flow: Workflow) -> str:
    """The numbers that are supposed to get better, with nothing added that would make them."""
    numbers = (each for _, block in walk(flow) for each in inputs_of(block) if each.value.is_what_if)
    told = (
        f"{subject(x)} at {percent(x.value)} (up from {x.value.origin.removeprefix(WHAT_IF)})"
        for x in numbers
    )
    supposed = [*dict.fromkeys(told)]
    return f"It rests on a what-if, which may not be possible: {few(supposed)}." if supposed else ""


def ends_of(number: Input | None) -> tuple[float, float, float] | None:
    """A doubtful number at ENDS. The textbook's 0 for what repeats has no range, so its high end is typical."""
    if number and number.is_default and number.is_guess and number.value == 0:
        return 0, 0, float(TYPICAL[number.key])
    if number and number.value.ends[0] < number.value.ends[1]:
        return number.value.ends[0], float(number.value), number.value.ends[1]
    return None


class Candidate:
    """One combination of options, built. Each guess has the range that those options leave it."""

    def __init__(self, stated: Combination) -> None:
        self.stated, self.design = stated, stated.built

    @cached_property
    def doubts(self) -> Doubts:
        return Doubts(self.design)

    @cached_property
    def numbers(self) -> dict[Place, Input]:
        found = [each for address, block in walk(self.design) for each in inputs_of(block, address)]
        seen, numbers = Counter[tuple[str, str, str]](), {}
        for each, *_ in with_copies([*found, *(Input((), self.design, key) for key in TYPICAL)]):
            label = each.block.name, each.name, each.key
            numbers[*label, seen[label]] = each
            seen[label] += 1
        return numbers

    @cached_property
    def unsure(self) -> list[Requirement]:
        """The target and limits that it misses somewhere in its range."""
        return _unsure(self.stated.requirements, self.doubts)

    @property
    def textbook(self) -> list[Input]:
        """The defaults of 0 for what repeats, if it would not pass with typical ones."""
        return [number for number in self.deciding_repeats.values() if number.value == 0]

    @cached_property
    def standing(self) -> Standing:
        """For one that passes as stated. The plan and the report both say this."""
        if not self.doubts.is_quick:
            return Standing("It passes as stated. The design is too large for a quick range.")
        numbers = self.numbers.values()
        if is_promised(self.design):
            required = [each for each in numbers if each.value.basis == REQUIREMENT]
            reason = "It passes only if its steps become as good as they are required to be."
            return Standing(reason, required if len(required) <= _MOST_TO_CONFIRM else [])
        if self.textbook:
            return Standing(
                "It passes as stated, but not if failures repeat as they typically do.", self.textbook
            )
        if self.unsure:
            could_be = against([need.at_worst for need in self.unsure], "could be", self.design.currency)
            reason, (asked, is_enough) = f"It passes only as stated: {could_be}.", self.to_confirm
            if is_enough:
                values = listed([f"{subject(each)} at {percent(each.value)}" for each in asked])
                reason += f" It would surely pass with {values} confirmed."
            return Standing(reason, asked, is_enough)
        flawless = [x for x in numbers if x.key in ("p", "catch") and x.is_guess and x.value.ends == (1, 1)]
        if flawless and self._turns_at([(each, np.array([_NEARLY_FLAWLESS])) for each in flawless]).any():
            reason = "It passes if what is guessed never to fail never does. A guess of 100% has no range."
            return Standing(reason, flawless[:_MOST_TO_CONFIRM], len(flawless) <= _MOST_TO_CONFIRM)
        least = percent(self.doubts.range(SUCCESS)[0])
        return Standing(
            f"It surely passes, even at the worse end of its range, where success is {least}.", is_sure=True
        )

    @property
    def surely(self) -> bool:
        # The plan asks this of many, and what to confirm is slow to find.
        return self.doubts.is_quick and not self.unsure and self.standing.is_sure

    def lines(self) -> list[str]:
        """Whether one that passes as stated does so over its range, and if not, what flips it."""
        reason, asked, is_enough, _ = self.standing
        lines = [reason if is_enough else f"{reason} Start by confirming {listed([*map(subject, asked)])}."]
        for number in asked:
            if number.drawn_as in self._deciding and (found := self.break_even(number)):
                side, turn = "below" if found[1] else "above", rounded_to_pass(*found)
                lines.append(
                    f"With {number.title} {side} {turn}, it would not pass. The plan has {percent(number.value)}."
                )
        return [*lines, *filter(None, [what_ifs(self.design)])]

    def _turns(self, figures_of: Iterable[Array]) -> Indices:
        """Where the verdict is not as stated, given the figure of each requirement."""
        needs = zip(self.stated.requirements, figures_of, strict=True)
        passes = np.broadcast_arrays(*(need.metric.margin(x, need.limit) >= 0 for need, x in needs))
        return np.asarray(np.all(passes, axis=0) != self.stated.passes)

    def _turns_at(self, values: Sequence[tuple[Input, Array]]) -> Indices:
        figures = figures_at(self.design, values)
        return self._turns(metric.of(self.design, figures) for metric in required_of(self.design))

    @cached_property
    def _deciding(self) -> set[object]:
        turns = self._turns(map(self.doubts.at_ends, required_of(self.design))).any(axis=1)
        return {self.doubts.numbers[i][0].drawn_as for i in np.flatnonzero(turns)}

    def _telling(self, needs: Iterable[Requirement]) -> list[Input]:
        """The numbers that move a figure, widest first beside its gap to the limit. A branch's shares count once."""
        widths = [
            np.ptp(self.doubts.at_ends(x.metric), axis=1) / (abs(x.limit - x.value) or 1e-9) for x in needs
        ]
        way = np.max(widths, axis=0).round(9)  # Rounded, so that twins stay in the order written
        found: dict[object, Input] = {}
        for i in np.argsort(-way, kind="stable")[: np.count_nonzero(way > 0)]:
            found.setdefault(self.doubts.numbers[i][0].drawn_as, self.doubts.numbers[i][0])
        return sorted(found.values(), key=lambda each: each.drawn_as not in self._deciding)

    @cached_property
    def to_confirm(self) -> tuple[list[Input], bool]:
        """The most telling numbers, up to three, and whether it surely passes once those are certain."""
        telling = self._telling(self.unsure)
        for count in range(max(1, len(self._deciding)), _MOST_TO_CONFIRM + 1):
            certain = {each.drawn_as for each in telling[:count]}
            rest = [each for each in self.doubts.numbers if each[0].drawn_as not in certain]
            if not _unsure(self.unsure, Doubts(self.design, among=rest)):
                return telling[:count], True
        return telling[:_MOST_TO_CONFIRM], False

    @cached_property
    def _repeats(self) -> dict[Place, Input]:
        matter = defaults_that_matter(self.design)
        return {at: x for at, x in self.numbers.items() if x.is_default and x.key in matter and ends_of(x)}

    @cached_property
    def deciding_repeats(self) -> dict[Place, Input]:
        """The doubtful defaults for what repeats, if together they could turn its verdict."""
        values = [(each, np.array(ends_of(each))) for each in self._repeats.values()]
        return self._repeats if values and self._turns_at(values).any() else {}

    def guesses(self) -> list[Guess]:
        """What repeats, if that could turn its verdict, then its guesses and any measured number to confirm."""
        places = {(each.drawn_as, each.path): place for place, each in self.numbers.items()}
        missed = [each for each in self.stated.requirements if not each.passed]
        asked = []
        if not missed and self.doubts.is_quick and self.unsure:
            asked = self.textbook or self.to_confirm[0]
        found = [
            Guess({places[x.drawn_as, x.path]: x}, self, x.drawn_as in self._deciding, x in asked)
            for x in (*asked, *self._telling(missed or self.stated.requirements))
            if ends_of(x) and not x.is_default and (x.is_guess or x in asked)
        ]
        is_asked = any(each.is_default for each in asked)
        repeats = Guess(self._repeats, self, bool(self.deciding_repeats), is_asked)
        return [repeats, *found] if repeats.numbers and (repeats.decides or is_asked) else found

    def break_even(self, number: Input) -> tuple[float, bool] | None:
        """A hair on the failing side of where the whole verdict turns, and whether the design passes above it."""
        start = logit(np.clip(number.value, 1e-9, 1 - 1e-9))
        grid = start + np.sinh(np.linspace(-4, 4, 33))  # In log-odds, and finest near its own value
        for _ in range(5):
            turns = self._turns_at([(number, expit(grid))])
            if not turns.any():
                return None
            turned = min(grid[turns], key=lambda each: abs(each - start))
            kept = min(grid[~turns], key=lambda each: abs(each - turned) + abs(each - start) / 2)
            grid = np.linspace(kept, turned, 17)
        passing, failing = (kept, turned) if self.stated.passes else (turned, kept)
        return float(expit(failing)), bool(passing > failing)

    def moved(self, guesses: Sequence[Guess]) -> dict[Setting, Combination]:
        """Under every setting of these guesses. Those that it lacks, or is certain of, move nothing."""
        settings = np.array([*product(range(len(ENDS)), repeat=len(guesses))])
        values = [
            (self.numbers[place], np.array(ends)[settings[:, i]])
            for i, guess in enumerate(guesses)
            for place in guess.numbers
            if (ends := ends_of(self.numbers.get(place)))
        ]
        if not values:
            return dict.fromkeys(map(tuple, settings.tolist()), self.stated)
        columns: Figures = figures_at(self.design, values)
        return {
            tuple(at): self.stated.under({key: float(x[i]) for key, x in columns.items()})
            for i, at in enumerate(settings.tolist())
        }


def _unsure(needs: list[Requirement], doubts: Doubts) -> list[Requirement]:
    with_ranges = (each._replace(range=doubts.range(each.metric)) for each in needs)
    return [each for each in with_ranges if not each.surely]


def deciding_guesses(choice: Candidate, cheaper: Candidate | None) -> list[Guess]:
    """Those to confirm, then those that could sink the choice or let a cheaper one pass, then the widest."""
    found = choice.guesses()
    if cheaper:
        found += [each for each in cheaper.guesses() if each.decides]
    found.sort(key=lambda each: (not each.is_asked, not each.decides, not each.first.is_default))
    distinct: dict[object, Guess] = {}
    for each in found:  # Of those that a reader could not tell apart, one is enough.
        distinct.setdefault(each.first.is_default or (each.first.block.name, each.first.key), each)
    return [*distinct.values()]
