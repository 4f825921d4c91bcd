"""Whether a choice of options passes over the whole of its range, and what flips it if not."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from reliabudget.analysis.metrics import METRICS
from reliabudget.analysis.sensitivity import Sensitivity, Swing, sensitivity_of
from reliabudget.analysis.uncertainty import Uncertainty, uncertainty
from reliabudget.design.blocks import Workflow
from reliabudget.words import listed, percent

_MOST_FLIPS_TOLD = 3


class Flip(NamedTuple):
    """A number that alone, within its range, takes a design past its target or a limit."""

    figure: str
    swing: Swing

    @property
    def in_words(self) -> str:
        moved, above = self.swing.input, self.swing.passes_above
        turn = percent(self.swing.break_even or 0, up=above)
        misses = f"is over its limit on “{METRICS[self.figure].label}”"
        if self.figure == "success":
            misses = "misses the target"
        side = "below" if above else "above"
        return f"With {moved.title} {side} {turn}, the design {misses}. It is {percent(moved.value)}."


@dataclass(frozen=True)
class Robustness:
    """A design, with its options taken, held to its one range."""

    design: Workflow

    @cached_property
    def sensitivities(self) -> list[Sensitivity]:
        """One for success, and one for each limited figure that a chance can move."""
        limited = [name for name in self.design.limits if name != "model_steps_in_a_row"]
        return [sensitivity_of(self.design, figure) for figure in ("success", *limited)]

    @cached_property
    def spread(self) -> Uncertainty | None:
        return uncertainty(self.design, with_band=False)

    @property
    def survives(self) -> bool:
        return self.spread is not None and self.spread.surely

    @cached_property
    def flips(self) -> list[Flip]:
        """The numbers that decide alone, those with the least room to slip first. Each is listed once."""

        def room(flip: Flip) -> float:
            swing = flip.swing
            worse = swing.low if swing.passes_above else swing.high
            return ((swing.break_even or 0) - swing.input.value) / (worse - swing.input.value or 1)

        found = [Flip(x.metric.key, swing) for x in self.sensitivities for swing in x.swings if swing.decides]
        firsts: dict[object, Flip] = {}
        for flip in sorted(found, key=lambda each: round(room(each), 9)):
            firsts.setdefault(flip.swing.input, flip)
        return [*firsts.values()]

    @property
    def lines(self) -> list[str]:
        """In words, for a design that passes as stated."""
        if self.spread is None:
            return ["It passes as stated. The design is too large for a quick range."]
        if self.survives:
            return ["It surely passes: it does so over the whole of its range."]
        worst = [each.at_worst for each in self.spread.requirements if not each.surely]
        could = listed([f"“{x.metric.label}” could be {x.figures(self.design.currency)[0]}" for x in worst])
        flips = [flip.in_words for flip in self.flips[:_MOST_FLIPS_TOLD]]
        alone = flips or ["No number flips it alone: several would have to be too hopeful."]
        return [f"It passes only as stated: {could}.", *alone]
