"""Every combination of a design's options, and the cheapest that passes."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from reliabudget.advice.deciding import Candidate
from reliabudget.advice.variants import TOTAL_COST, Combination, Names, evaluated, ranked
from reliabudget.analysis.metrics import human_hours
from reliabudget.design.adopting import with_options
from reliabudget.design.arguments import guarded
from reliabudget.design.blocks import OUTCOMES, Option, Workflow
from reliabudget.design.blocks.combining import Combiner
from reliabudget.design.errors import InputError
from reliabudget.design.options import blocks_with, chosen, group_of
from reliabudget.progress import progress_of
from reliabudget.summary import Summarised
from reliabudget.words import amount, percent, plural

if TYPE_CHECKING:
    import pandas as pd

MOST_COMBINATIONS = 4_096
_BLOCKS_AT_ONCE = 20_000
_MOST_SAFER_TRIED = 12


@dataclass(frozen=True, eq=False, repr=False)
class Plan(Summarised):
    """What `plan` found. `left_out` says why, for each combination of options that cannot be built."""

    design: Workflow
    combinations: list[Combination]
    left_out: dict[Names, str]

    @cached_property
    def choice(self) -> Combination:
        """The best combination, or if none passes, the nearest."""
        order = [option.name for option in self.design.options]
        fewest = sorted(self.combinations, key=lambda x: (len(x.options), [*map(order.index, x.options)]))
        return ranked(fewest, TOTAL_COST, passing_first=True)[0]

    @property
    def best(self) -> Names | None:
        """The options of the passing combination of least total cost. It is empty if that takes none."""
        return self.choice.options if self.choice.passes else None

    @cached_property
    def workflow(self) -> Workflow | None:
        """The design with the best options taken, and their price in its `monthly_cost`."""
        return None if self.best is None else with_options(self.design, *self.best)

    @cached_property
    def frontier(self) -> list[Combination]:
        """Those that no other beats on both total cost and success, cheapest first."""
        found: list[Combination] = []
        by_cost = sorted(
            self.combinations, key=lambda x: (round(x.total_cost, 9), -round(x.success, 12), len(x.options))
        )
        for each in by_cost:
            if not found or each.success > found[-1].success + 1e-12:
                found.append(each)
        return found

    @property
    def table(self) -> "pd.DataFrame":
        """A row a combination. `total_cost` is for a run, and `human_hours` for a month."""
        import pandas as pd

        frontier = set(self.frontier)
        return pd.DataFrame(
            {"options": each.options}
            | {key: each.figures[key] for key in (*OUTCOMES, "cost", "seconds")}
            | {"human_hours": human_hours(self.design, each.figures), "monthly_cost": each.monthly_cost}
            | {"total_cost": each.total_cost, "passes": each.passes, "on_frontier": each in frontier}
            for each in self.combinations
        )

    def _figures(self, each: Combination) -> str:
        """A design with no prices has no cost to tell."""
        success = f"success {percent(each.success)}"
        if not any(other.total_cost for other in self.combinations):
            return success
        return f"{success}, at a total cost of {amount(each.total_cost, self.design.currency)} a run"

    @property
    def summary(self) -> str:
        choice, figures = self.choice, self._figures(self.choice)
        if not choice.passes:
            missed = "; ".join(x.in_words(self.design.currency) for x in choice.requirements if not x.passed)
            return f"No combination passes. The nearest takes {choice.in_words}: {figures}. What blocks it: {missed}."
        if not choice.options:
            return f"Take no option. The design passes as it is, and is the cheapest that does: {figures}."
        today = self._figures(self.combinations[0])
        now = "As planned" if self.design.adopted else "Today"
        return f"The cheapest design that passes takes {choice.in_words}: {figures}. {now}: {today}."

    @cached_property
    def candidate(self) -> Candidate:
        return Candidate(self.choice)

    @cached_property
    def safer(self) -> Combination | None:
        """Where the best passes only as stated, one on the frontier that surely does."""
        if not self.choice.passes or self.candidate.surely:
            return None
        dearer = [each for each in self.frontier if each.passes and each is not self.choice]
        spaced = dearer[:: -math.ceil(len(dearer) / _MOST_SAFER_TRIED) or 1][::-1]
        return next((each for each in spaced if Candidate(each).surely), None)

    @property
    def doubts(self) -> list[str]:
        """Whether the best passes over its whole range, and if not, what flips it."""
        lines = self.candidate.lines() if self.choice.passes else []
        if self.safer:
            lines.append(f"Taking {self.safer.in_words} would surely pass: {self._figures(self.safer)}.")
        return lines

    @property
    def notes(self) -> list[str]:
        reasons = Counter(self.left_out.values()).most_common(5)
        return [f"{plural(count, 'combination')} left out: {why}" for why, count in reasons]

    def lines(self) -> list[str]:
        return [self.summary, *self.doubts, *self.notes]


def count_combinations(flow: Workflow) -> int:
    groups = Counter(filter(None, map(group_of, flow.options)))
    return math.prod(size + 1 for size in groups.values()) << (len(flow.options) - groups.total())


def _choices(options: Sequence[Option]) -> list[tuple[Option, ...]]:
    """Every way to take at most one option of each group. The first takes none."""
    found: list[tuple[Option, ...]] = [()]
    for option in reversed(options):
        free = [rest for rest in found if not group_of(option) or group_of(option) not in map(group_of, rest)]
        found += [(option, *rest) for rest in free]
    return found


def _buildable(flow: Workflow, left_out: dict[Names, str]) -> Iterator[Combination]:
    problems = {option.name: flow.problem_with(option) for option in flow.options}
    if unshelved := [
        problems[each.name] for each in flow.options if problems[each.name] and not each.shelved
    ]:
        raise InputError(unshelved[0])
    combiner = Combiner(flow.steps, [each for each in flow.options if not problems[each.name]])
    for taken in _choices(flow.options):
        names = tuple(option.name for option in taken)
        try:
            if problem := next(filter(None, map(problems.get, names)), None):
                raise InputError(problem)
            yield Combination(flow, taken, combiner.blocks(names))
        except InputError as error:
            left_out[names] = str(error)


def combination(flow: Workflow, names: Names) -> Combination:
    taken = chosen(flow, names)
    return evaluated([Combination(flow, taken, blocks_with(flow, *taken))])[0]


@guarded
def plan(flow: Workflow) -> Plan:
    """Try every combination of a workflow's options, for the cheapest that meets its target and limits.

    The total cost of a run is its `cost`, plus each outcome's chance times its `outcome_costs`, plus the
    `monthly_cost` of the design and its options over `runs_per_month`. Among equals the fewest options win, and
    then the earliest.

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
    found = Plan(flow, [], {})
    built, at_once = _buildable(flow, found.left_out), max(1, _BLOCKS_AT_ONCE // (1 + flow.blocks_inside))
    with progress_of("Trying options") as show:
        while batch := evaluated(islice(built, at_once)):
            found.combinations.extend(batch)
            show((len(found.combinations) + len(found.left_out)) / count)
    return found
