"""Whether a choice of options still passes with its guesses at their worse end, and with typical repeats."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from reliabudget.analysis.limits import Requirement, requirements
from reliabudget.analysis.outcomes import side_by_side
from reliabudget.analysis.sensitivity import Sensitivity, Swing, sensitivity_of
from reliabudget.design.blocks import Workflow
from reliabudget.design.repeats import assume_repeats, takes_fresh_chances
from reliabudget.words import LABELS, listed, percent

_MOST_FLIPS_TOLD = 3
_NOT_SWUNG = ("model_steps_in_a_row", "policy_violation")


class Flip(NamedTuple):
    """A number that alone, within its range, takes a design past its target or a limit."""

    figure: str
    swing: Swing

    @property
    def in_words(self) -> str:
        moved, above = self.swing.input, self.swing.passes_above
        turn = percent(self.swing.break_even or 0, up=above)
        misses = (
            "misses the target"
            if self.figure == "success"
            else f"is over its limit on “{LABELS[self.figure]}”"
        )
        return (
            f"{moved.title}: {'below' if above else 'above'} {turn} the design {misses}. "
            f"The guess is {percent(moved.value)}."
        )


@dataclass(frozen=True)
class Robustness:
    """A design, with its options taken, under strain. Each list holds the requirements that it then misses."""

    design: Workflow

    @cached_property
    def sensitivities(self) -> list[Sensitivity]:
        """One for success, and one for each limited figure: a guess has a worse end for each."""
        limited = [name for name in self.design.limits if name not in _NOT_SWUNG]
        return [sensitivity_of(self.design, figure) for figure in ("success", *limited)]

    @cached_property
    def _worst(self) -> list[Workflow]:
        return [x.at_worst() for x in self.sensitivities if any(each.low < each.high for each in x.guesses)]

    @cached_property
    def at_worse_end(self) -> list[Requirement]:
        return _missed(self._worst)

    @cached_property
    def with_repeats(self) -> list[Requirement]:
        return _missed([assume_repeats(self.design)] * takes_fresh_chances(self.design))

    @cached_property
    def with_both(self) -> list[Requirement]:
        return _missed([*map(assume_repeats, self._worst)] * takes_fresh_chances(self.design))

    @property
    def survives(self) -> bool:
        return not (self.with_repeats or self.at_worse_end or self.with_both)

    @cached_property
    def flips(self) -> list[Flip]:
        """The guesses that decide alone, those with the least room to slip first. Each is listed once."""

        def room(flip: Flip) -> float:
            swing = flip.swing
            worse = swing.low if swing.passes_above else swing.high
            return ((swing.break_even or 0) - swing.input.value) / (worse - swing.input.value or 1)

        found = [
            Flip(x.goal.figure, swing) for x in self.sensitivities for swing in x.guesses if swing.decides
        ]
        firsts: dict[object, Flip] = {}
        for flip in sorted(found, key=lambda each: round(room(each), 9)):
            firsts.setdefault(flip.swing.input, flip)
        return [*firsts.values()]

    @property
    def lines(self) -> list[str]:
        """In words, for a design that passes as it stands."""
        worse, repeats = "with every guess at its worse end", "if failures repeat as they usually do"
        strains = {worse: self.at_worse_end} if self._worst else {}
        if takes_fresh_chances(self.design):
            strains[repeats] = self.with_repeats
        if self.survives:
            together = ", and with both at once" * (len(strains) > 1)
            return [f"It still passes {listed([*strains])}{together}."] if strains else []
        lines = [
            f"It fails {strain}: {self._told(missed)}." if missed else f"It still passes {strain}."
            for strain, missed in strains.items()
        ]
        if not any(strains.values()):
            lines.append(f"It fails with both at once: {self._told(self.with_both)}.")
        lines += [flip.in_words for flip in self.flips[:_MOST_FLIPS_TOLD]]
        if not self.flips and any(each.name not in _NOT_SWUNG for each in self.at_worse_end):
            lines.append("No guess flips it alone: several would have to be too hopeful.")
        return lines

    def _told(self, missed: list[Requirement]) -> str:
        return listed(
            [f"“{LABELS[each.name]}” is {each.figures(self.design.currency)[0]}" for each in missed]
        )


def _missed(designs: list[Workflow]) -> list[Requirement]:
    """Each requirement that any of the designs misses, at its worst."""
    rows = side_by_side(designs) if designs else []
    missed = [x for pair in zip(designs, rows, strict=True) for x in requirements(*pair) if not x.passed]
    worst = {each.name: each for each in sorted(missed, key=lambda x: abs(x.value - x.limit))}
    return [worst[name] for name in LABELS if name in worst]
