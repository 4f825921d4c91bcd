"""Every combination of a design's options, and the cheapest that passes."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from html import escape
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from reliabudget.advice.robustness import Robustness
from reliabudget.analysis.limits import Requirement, requirements
from reliabudget.analysis.metrics import harm, human_hours, money_lost
from reliabudget.analysis.outcomes import side_by_side
from reliabudget.design.arguments import guarded
from reliabudget.design.blocks import OUTCOMES, Blocks, Option, Workflow
from reliabudget.design.blocks.changing import taker
from reliabudget.design.errors import InputError
from reliabudget.design.options import chosen, group_of, with_options
from reliabudget.progress import progress_of
from reliabudget.words import LABELS, amount, listed, named, number, percent, plural

if TYPE_CHECKING:
    import pandas as pd

MOST_COMBINATIONS = 4_096
_BLOCKS_AT_ONCE = 20_000
_MOST_SAFER_TRIED = 12
_EQUAL = 1e-9

Names = tuple[str, ...]


class Combination(NamedTuple):
    options: Names
    figures: dict[str, float]
    monthly_cost: float
    total_cost: float  # For a run: its cost, its losses, and its share of the monthly costs
    requirements: list[Requirement]

    @property
    def passes(self) -> bool:
        return all(each.passed for each in self.requirements)

    @property
    def shortfall(self) -> float:
        """The share of its failures, or of a limited figure, that would have to go, summed over all it misses."""
        missed = [each for each in self.requirements if not each.passed]
        return sum(
            1 - ((1 - limit) / (1 - value) if name == "success" else limit / value)
            for name, value, limit, *_ in missed
        )

    @property
    def in_words(self) -> str:
        return listed([*map(named, self.options)]) or "no option"


@dataclass(frozen=True, eq=False, repr=False)
class Plan:
    """What `plan` found. `left_out` says why, for each combination of options that cannot be built."""

    design: Workflow
    combinations: list[Combination]
    left_out: dict[Names, str]

    @cached_property
    def choice(self) -> Combination:
        """The best combination, or if none passes, the nearest."""
        least = min(each.shortfall for each in self.combinations)
        nearest = [each for each in self.combinations if each.shortfall <= least * (1 + _EQUAL)]
        cheapest = min(each.total_cost for each in nearest)
        order = [option.name for option in self.design.options]
        return min(
            (each for each in nearest if each.total_cost <= cheapest + _EQUAL),
            key=lambda each: (len(each.options), [*map(order.index, each.options)]),
        )

    @property
    def best(self) -> Names | None:
        """The options of the passing combination of least total cost. It is empty if that takes none."""
        return self.choice.options if self.choice.passes else None

    @cached_property
    def workflow(self) -> Workflow | None:
        """The design with the best options taken."""
        return None if self.best is None else with_options(self.design, *self.best)

    @cached_property
    def frontier(self) -> list[Combination]:
        """Those that no other beats on both total cost and success, cheapest first."""
        found: list[Combination] = []
        by_cost = sorted(
            self.combinations,
            key=lambda x: (round(x.total_cost, 9), -round(x.figures["success"], 12), len(x.options)),
        )
        for each in by_cost:
            if not found or each.figures["success"] > found[-1].figures["success"] + 1e-12:
                found.append(each)
        return found

    @property
    def table(self) -> "pd.DataFrame":
        """A row a combination. `total_cost` is for a run, and `human_hours` for a month."""
        import pandas as pd

        frontier = {each.options for each in self.frontier}
        return pd.DataFrame(
            {"options": each.options}
            | {key: each.figures[key] for key in (*OUTCOMES, "cost", "seconds")}
            | {"human_hours": human_hours(self.design, each.figures), "monthly_cost": each.monthly_cost}
            | {"total_cost": each.total_cost, "passes": each.passes, "on_frontier": each.options in frontier}
            for each in self.combinations
        )

    @property
    def summary(self) -> str:
        choice, today, currency = self.choice, self.combinations[0], self.design.currency
        figures = f"success {percent(choice.figures['success'])}, at {amount(choice.total_cost, currency)} a run in all"
        if not choice.passes:
            missed = "; ".join(each.in_words(currency) for each in choice.requirements if not each.passed)
            return f"No combination passes. The nearest takes {choice.in_words}: {figures}. What blocks it: {missed}."
        if not choice.options:
            return f"Take no option. The design passes as it is, and is the cheapest that does: {figures}."
        was = f"{percent(today.figures['success'])} and {amount(today.total_cost, currency)}"
        return f"The cheapest design that passes takes {choice.in_words}: {figures}, against {was} today."

    @cached_property
    def robustness(self) -> Robustness | None:
        return Robustness(self.workflow) if self.workflow else None

    @cached_property
    def safer(self) -> Combination | None:
        """Where the best does not survive its range, one on the frontier that does."""
        if not self.robustness or self.robustness.survives:
            return None
        dearer = [each for each in self.frontier if each.passes and each is not self.choice]
        spaced = dearer[:: -math.ceil(len(dearer) / _MOST_SAFER_TRIED) or 1][::-1]
        return next((x for x in spaced if Robustness(with_options(self.design, *x.options)).survives), None)

    @property
    def doubts(self) -> list[str]:
        """Whether the best passes over its whole range, and if not, what flips it."""
        lines = self.robustness.lines if self.robustness else []
        if self.safer:
            cost = amount(self.safer.total_cost, self.design.currency)
            lines.append(f"Taking {self.safer.in_words} would surely pass, at {cost} a run.")
        return lines

    @property
    def notes(self) -> list[str]:
        reasons = Counter(self.left_out.values()).most_common(5)
        return [f"{plural(count, 'combination')} left out: {why}" for why, count in reasons]

    def __repr__(self) -> str:
        return "\n".join([self.summary, *self.doubts, *self.notes])

    def _repr_html_(self) -> str:
        lines = "".join(f"<p>{escape(line)}</p>" for line in (self.summary, *self.doubts, *self.notes))
        return f'<div class="tex2jax_ignore mathjax_ignore">{lines}</div>'


def count_combinations(flow: Workflow) -> int:
    groups = Counter(filter(None, map(group_of, flow.options)))
    return math.prod(size + 1 for size in groups.values()) << (len(flow.options) - groups.total())


def _built(flow: Workflow, left_out: dict[Names, str]) -> Iterator[tuple[Sequence[Option], Workflow]]:
    """Each option is applied once for each choice among those before it. The first takes none."""
    takers: list[Callable[[Blocks], Blocks]] = [*map(taker, flow.options)]

    def onward(
        number: int, taken: list[Option], design: Workflow | str
    ) -> Iterator[tuple[list[Option], Workflow]]:
        if number == len(takers):
            if isinstance(design, str):
                left_out[tuple(option.name for option in taken)] = design
            else:
                yield taken, design
            return
        yield from onward(number + 1, taken, design)
        option = flow.options[number]
        if group_of(option) and group_of(option) in map(group_of, taken):
            return
        try:
            design = design if isinstance(design, str) else design.replace(steps=takers[number](design.steps))
        except InputError as error:
            design = str(error)
        yield from onward(number + 1, [*taken, option], design)

    return onward(0, [], flow)


def judged(taken: Sequence[Option], design: Workflow, figures: dict[str, float]) -> Combination:
    monthly = math.fsum(option.monthly_cost for option in taken)
    total = figures["cost"] + money_lost(design, figures) + monthly / (design.runs_per_month or 1)
    return Combination(
        tuple(option.name for option in taken), figures, monthly, total, requirements(design, figures)
    )


def combination(flow: Workflow, names: Names) -> Combination:
    design = with_options(flow, *names)
    return judged(chosen(flow, names), design, side_by_side([design])[0])


def figure_rows(flow: Workflow, combinations: Sequence[Combination]) -> list[list[str]]:
    """A label and then a figure for each combination. A figure that is nothing in them all is left out."""
    priced, runs = partial(amount, currency=flow.currency), flow.runs_per_month or 0
    rows: list[tuple[str, Callable[[Combination], float], Callable[[float], str]]] = [
        (LABELS["success"], lambda x: x.figures["success"], percent),
        (LABELS["escalated"], lambda x: x.figures["escalated"], percent),
        ("Does harm", lambda x: harm(x.figures), percent),
        ("Total cost a run", lambda x: x.total_cost, priced),
        ("Total cost a month", lambda x: x.total_cost * runs, priced),
        (LABELS["human_hours"], lambda x: human_hours(flow, x.figures) or 0, number),
    ]
    shown = [
        [label, *map(show, map(of, combinations))] for label, of, show in rows if any(map(of, combinations))
    ]
    return [*shown, ["Passes", *("yes" if each.passes else "no" for each in combinations)]]


@guarded
def plan(flow: Workflow) -> Plan:
    """Try every combination of a workflow's options, for the cheapest that meets its target and limits.

    The total cost of a run is its `cost`, plus each outcome's chance times its `outcome_costs`, plus the
    options' `monthly_cost` over `runs_per_month`. Among equals the fewest options win, and then the earliest.

    flow: a workflow whose options make at most 4,096 combinations. A long search reports on standard error.

    >>> larger = rb.Option("Larger model", changes=[{"blocks": "Read", "set": {"p": 0.97, "cost": 2}}])
    >>> rb.plan(rb.Workflow(steps=[rb.Model("Read", p=0.9, cost=1)], options=[larger])).best
    ('Larger model',)
    """
    if (count := count_combinations(flow)) > MOST_COMBINATIONS:
        raise InputError(
            f"These options make {count:,} combinations, over the limit of {MOST_COMBINATIONS:,}. "
            "Give those that exclude each other one group, or drop some."
        )
    for option in flow.options:
        if not option.shelved and (problem := flow.problem_with(option)):
            raise InputError(problem)
    found = Plan(flow, [], {})
    designs, at_once = _built(flow, found.left_out), max(1, _BLOCKS_AT_ONCE // (1 + flow.blocks_inside))
    with progress_of("Trying options") as show:
        while batch := list(islice(designs, at_once)):
            rows = side_by_side([design for _, design in batch])
            found.combinations.extend(judged(*each, row) for each, row in zip(batch, rows, strict=True))
            show((len(found.combinations) + len(found.left_out)) / count)
    return found
