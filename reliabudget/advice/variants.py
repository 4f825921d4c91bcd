"""A design with a change made to it, and the one way in which all such changes are evaluated and ranked.

A finding's fix, a suggestion, a placing of gates and a combination of options are each a `Variant`.
"""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TypeVar

from reliabudget.analysis.limits import Requirement, requirements
from reliabudget.analysis.metrics import METRICS, SUCCESS, Metric, harm
from reliabudget.analysis.outcomes import figures_of_each, what_if
from reliabudget.design.adopting import adopting
from reliabudget.design.blocks import Blocks, Option, Workflow
from reliabudget.design.edits import Address
from reliabudget.words import listed, named

NOISE = 1e-13
HARM, TOTAL_COST = METRICS["harm"], METRICS["total_cost"]
RUNS_WON = Metric("runs_won", "Runs won", formula=lambda _, each: each["success"] - harm(each), sign=1)

Names = tuple[str, ...]


class Variant:
    """`design` with other `steps`, and with the price of the options `taken`."""

    steps: Blocks
    taken: Sequence[Option]
    swap: tuple[Address, Blocks] | None = None  # Where it only puts some blocks in the place of one
    # `evaluated` gives it these two.
    figures: dict[str, float]
    figures_today: dict[str, float]

    def __init__(self, design: Workflow) -> None:
        self.design = design

    @cached_property
    def monthly_cost(self) -> float:
        """That of the options taken."""
        return math.fsum(option.monthly_cost for option in self.taken)

    @cached_property
    def built(self) -> Workflow:
        """All that its figures rest on. Its `workflow` takes longer, since that sorts out the options left."""
        price = {"monthly_cost": self.design.monthly_cost + self.monthly_cost} if self.monthly_cost else {}
        return self.design.replace(steps=self.steps, **price)

    @cached_property
    def workflow(self) -> Workflow:
        """The design with this change made. An option that this leaves without its blocks is shelved."""
        return adopting(self.design, self.taken, self.made_by, self.steps).with_stale_options_shelved()

    @property
    def made_by(self) -> Sequence[Option]:
        """The options that give its steps."""
        return self.taken

    @property
    def success(self) -> float:
        return self.figures["success"]

    @property
    def harm(self) -> float:
        """Silent failures, wrong actions and duplicate actions."""
        return float(harm(self.figures))

    @property
    def cost(self) -> float:
        return self.figures["cost"]

    @cached_property
    def total_cost(self) -> float:
        """For a run: its cost, its losses, and its share of the monthly costs."""
        fees = self.monthly_cost / (self.design.runs_per_month or 1)
        return float(TOTAL_COST.of(self.design, self.figures) + fees)

    def gain(self, metric: Metric) -> float:
        """How much better it is than the design today. Rounding error counts as nothing."""
        value = self.total_cost if metric is TOTAL_COST else metric.of(self.design, self.figures)
        gained: float = metric.sign * (value - metric.of(self.design, self.figures_today))
        return gained if abs(gained) > NOISE else 0.0

    @property
    def success_gained(self) -> float:
        return self.gain(SUCCESS)

    @property
    def harm_avoided(self) -> float:
        return self.gain(HARM)

    @property
    def added_cost(self) -> float:
        return 0 - self.gain(METRICS["cost"])

    @property
    def money_saved(self) -> float:
        """Losses avoided in a run, less the added cost."""
        return self.gain(TOTAL_COST)

    @cached_property
    def requirements(self) -> list[Requirement]:
        """The target, and then each limit."""
        return requirements(self.built, self.figures)

    @property
    def passes(self) -> bool:
        return all(each.passed for each in self.requirements)

    @property
    def shortfall(self) -> float:
        """The share of its failures, or of a limited figure, that would have to go, summed over all it misses."""
        missed = [each for each in self.requirements if not each.passed]
        return sum(
            1 - ((1 - limit) / max(1 - value, NOISE) if name == "success" else limit / value)
            for name, value, limit, *_ in missed
        )


class Combination(Variant):
    """A design with some of its options taken. Making one raises an `InputError` if that is too large."""

    def __init__(self, design: Workflow, taken: Sequence[Option], steps: Blocks) -> None:
        super().__init__(design)
        self.taken, self.steps = taken, steps
        self.options: Names = tuple(option.name for option in taken)
        _ = self.built

    def under(self, figures: dict[str, float]) -> "Combination":
        """The same with other figures, as when some guesses are moved."""
        moved = Combination(self.design, self.taken, self.steps)
        moved.figures, moved.figures_today, moved.built = figures, self.figures_today, self.built
        return moved

    @property
    def in_words(self) -> str:
        return listed([named(name, 120) for name in self.options]) or "no option"


V = TypeVar("V", bound=Variant)


def evaluated(variants: Iterable[V]) -> list[V]:
    """Gives their figures to some variants of one design.

    Swaps all share one pass over the design, which is far quicker. The rest share the blocks they have in common.
    """
    variants = list(variants)
    if not variants:
        return []
    design, others = variants[0].design, [each for each in variants if not each.swap]
    swaps = {each: each.swap for each in variants if each.swap}
    found: dict[V, dict[str, float]] = {}
    if swaps:
        today, *rows = what_if(design, [*swaps.values()])
        found.update(zip(swaps, rows, strict=True))
    if others:
        today, *rows = figures_of_each([design, *(each.built for each in others)])
        found.update(zip(others, rows, strict=True))
    for each, figures in found.items():
        each.figures, each.figures_today = figures, today
    return variants


def ranked(variants: Iterable[V], by: Metric, passing_first: bool = False) -> list[V]:
    """Those that gain most in one figure first, with equals in the order given.

    With `passing_first`, it is the order among those that pass, and the rest follow by how near they come.
    """

    def place(each: V) -> tuple[bool, float, float]:
        loss = -float(f"{each.gain(by):.9g}")  # Twins differ by rounding error alone.
        return (not each.passes, round(each.shortfall, 9), loss) if passing_first else (False, 0, loss)

    return sorted(variants, key=place)
