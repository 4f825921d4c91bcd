"""The decision that a report asks for, under every choice of options and guesses that its reader can make."""

from collections.abc import Iterable
from functools import cache, cached_property
from itertools import islice
from typing import Any, NamedTuple

from reliabudget.advice.deciding import ENDS, Candidate, Setting, deciding_guesses, what_ifs
from reliabudget.advice.planning import MOST_COMBINATIONS, Plan, count_combinations, plan
from reliabudget.advice.variants import Combination, Names
from reliabudget.analysis.sentences import out_of_runs
from reliabudget.analysis.uncertainty import work_in
from reliabudget.design.blocks import Loop, Option, Workflow
from reliabudget.design.edits import walk
from reliabudget.design.options import group_of
from reliabudget.design.record import specs
from reliabudget.model.loops import work_of
from reliabudget.views.report import wording
from reliabudget.views.report.figures import DecisionTable, outcomes
from reliabudget.words import amount, number, plural, short

_MOST_OFFERED, _MOST_GUESSES, _MOST_RANGES, _MOST_SCENARIOS = 40, 3, 32, 7_000
# In plain blocks evaluated. Each takes a few seconds.
_WORK_FOR_SCENARIOS, _WORK_FOR_RANGES, _HEAVY_WORK = 1_000_000, 2_000, 10_000


class View(NamedTuple):
    """What the page shows for one combination of options and one setting of the guesses."""

    stance: str
    headline: str
    reason: str
    runs: str
    instead: str  # Another combination that is worth a look
    ticks: str | None  # Its key
    totals: list[tuple[str, str]]
    figures: list[str]  # One for each of `DecisionTable.rows`
    changes: list[str]  # From today, under the same setting


def _work(flow: Workflow) -> float:
    """Blocks are worked out for many difficulties at once, but a long loop pays for each of about a hundred."""
    loops = sum(work_of(block) // 1_000 for _, block in walk(flow) if isinstance(block, Loop))
    return max(1, work_in(flow) + (100 * loops if flow.correlation else 0))


def _nearest_first(found: Plan, marked: list[Combination]) -> list[Combination]:
    """The marked; then those one option away from the choice; then by what each costs beyond the frontier."""

    def distance(each: Combination) -> tuple[bool, bool, float, float]:
        as_good = (x for x in found.frontier if x.success >= each.success - 1e-12)
        return (
            each not in marked,
            len({*each.options} ^ {*found.choice.options}) > 1,
            round(each.total_cost - next(as_good, each).total_cost, 9),
            abs(each.total_cost - found.choice.total_cost),
        )

    return sorted(found.combinations, key=distance)


def _key(numbers: Iterable[int]) -> str:
    return ",".join(map(str, numbers))


class Decision:
    def __init__(self, flow: Workflow) -> None:
        self.notes = []
        if flow.target is specs(Workflow)["target"].default:
            self.notes.append("The design sets no target, so it is held to the default.")
        options = [option for option in flow.options if not flow.problem_with(option)]
        if stale := len(flow.options) - len(options):
            self.notes.append(f"Left out, since its blocks have changed: {plural(stale, 'option')}.")
        if (count := count_combinations(flow.replace(options=options))) > MOST_COMBINATIONS:
            options = []
            self.notes.append(
                f"No option was tried: they make {number(min(count, 1e300))} combinations, over the limit of "
                f"{MOST_COMBINATIONS:,}. Give those that exclude each other one group, or drop some."
            )
        self.plan = found = plan(flow.replace(options=options))
        self.table, self.today = DecisionTable(found), found.combinations[0]
        self.choice = found.candidate
        work = max(_work(flow), _work(self.choice.design))
        self.is_heavy = work > _HEAVY_WORK
        self._safer = None if self.is_heavy else found.safer

        nearest = _nearest_first(found, [*filter(None, (self.today, found.choice, self._safer))])
        names = {*islice(dict.fromkeys(name for each in nearest for name in each.options), _MOST_OFFERED)}
        self.options = [option for option in options if option.name in names]
        self._offered = [each for each in nearest if names.issuperset(each.options)]

        # Today's design and the choice always move, so a slow design has fewer guesses.
        scenarios = min(_MOST_SCENARIOS, int(_WORK_FOR_SCENARIOS / work))
        room = sum(2 * len(ENDS) ** count <= scenarios for count in range(1, _MOST_GUESSES + 1))
        self.guesses = deciding_guesses(self.choice, self._cheaper())[:room] if room else []
        self._stated: Setting = (ENDS.index("stated"),) * len(self.guesses)
        moving = self._offered[: max(3, scenarios // len(ENDS) ** len(self.guesses))]
        self._built = {
            each.options: self.choice if each is found.choice else Candidate(each) for each in moving
        }
        self.moved = {names: each.moved(self.guesses) for names, each in self._built.items()}
        passing = [each for each in self._built.values() if each.stated.passes]
        ranged = passing[: max(3, min(_MOST_RANGES, int(_WORK_FOR_RANGES / work)))]
        self._what_ifs = cache(lambda each: what_ifs(each.built))
        self._asks = {each.stated.options: wording.over_its_range(each) for each in ranged}

    def _cheaper(self) -> Candidate | None:
        """Of those that cost less than a choice that passes, the one that comes nearest to passing."""
        choice = self.plan.choice
        cheaper = [each for each in self._offered if each.total_cost < choice.total_cost - 1e-9]
        if not (choice.passes and cheaper):
            return None
        return Candidate(min(cheaper, key=lambda each: each.shortfall))

    @property
    def groups(self) -> list[tuple[str, list[tuple[int, Option]]]]:
        """Each group's name and its options, numbered. Those of no group come last."""
        found: dict[str, list[tuple[int, Option]]] = {}
        for i, option in sorted(enumerate(self.options), key=lambda each: not group_of(each[1])):
            found.setdefault(group_of(option), []).append((i, option))
        return [(members[0][1].group.strip(), members) for members in found.values()]

    def price(self, option: Option) -> str:
        """What it adds when it is the only one taken."""
        alone = next(each for each in self.plan.combinations if each.options == (option.name,))
        return self.table.price(self.table.differences(alone, self.today))

    def key(self, names: Names) -> str:
        return _key(i for i, option in enumerate(self.options) if option.name in names)

    @cached_property
    def _best(self) -> dict[Setting, Names | None]:
        """What `plan` would choose under each setting."""
        found = {
            at: Plan(self.plan.design, [each[at] for each in self.moved.values()], {}).best
            for at in self.moved[()]
        }
        return found | {self._stated: self.plan.best}

    def _instead(self, each: Combination, at: Setting, stance: str) -> tuple[str, Names | None]:
        """How it stands among the other combinations, and one that is worth a look."""
        best, count, safer = self._best[at], len(self.plan.combinations), self._safer
        tried = f"{count:,} combinations of {'further options' if self.plan.design.adopted else 'options'}"
        if at != self._stated and len(self.moved) < count:
            tried = f"the {len(self.moved):,} combinations worked out"
        if count == 1:
            return "", None
        if best is None:
            is_nearest = at == self._stated and each.options == self.plan.choice.options
            nearest = f" The nearest takes {wording.taking(each.options)}." if is_nearest else ""
            return f"None of {tried} passes.{nearest}", None
        with_losses = ", losses included," if self.table.prices else ""
        if best != each.options:
            return f"Of {tried}, the cheapest that passes{with_losses} takes {wording.taking(best)}.", best
        cheapest = f"Of {tried}, this is the cheapest that passes{with_losses.rstrip(',')}."
        is_safer = safer and at == self._stated and self._asks[safer.options].stance == wording.APPROVE
        if stance == wording.APPROVE or not (safer and is_safer):
            return cheapest, None
        surely = f"{cheapest} Taking {wording.taking(safer.options)} would surely pass"
        if (more := self.table.runs * (safer.total_cost - each.total_cost)) > 0:
            surely += f", for {amount(more, self.plan.design.currency)} more {self.table.period} in all"
        return f"{surely}.", safer.options

    def view(self, stated: Combination, at: Setting | None = None) -> View:
        at, names = at or self._stated, stated.options
        each, today = stated, self.today
        if at != self._stated:
            each, today = self.moved[names][at], self.moved[()][at]
        if not each.passes:
            ask = wording.refusal(each, self._best[at] is not None, self.plan.design.currency)
        elif not stated.passes:
            moved = [guess for guess, end in zip(self.guesses, at, strict=True) if ENDS[end] != "stated"]
            ask = wording.hopeful(stated, moved)
        else:
            ask = self._asks.get(names) or wording.without_range(stated)
        if each.passes and stated.passes and at != self._stated:
            ask = ask._replace(reason=f"{ask.reason} The figures below have the guesses as set here.")
        if each.passes:
            ask = ask._replace(reason=f"{ask.reason} {self._what_ifs(stated)}".strip())
        instead, ticks = self._instead(each, at, ask.stance)
        key, differences = None if ticks is None else self.key(ticks), self.table.differences(each, today)
        columns = self.table.totals(differences), self.table.figures(each), self.table.changes(differences)
        return View(*ask, out_of_runs(outcomes(each)), instead, key, *columns)

    def lookup(self, most: int) -> dict[str, Any]:
        """For decision.js, by the numbers of the options ticked, and then by the setting of the guesses."""
        views, values = {}, {}
        for each in self._offered[:most]:
            settings = self.moved.get(each.options, [self._stated])
            views[self.key(each.options)] = {_key(at): self.view(each, at)._asdict() for at in settings}
            if built := self._built.get(each.options):
                values[self.key(each.options)] = [wording.values_of(guess, built) for guess in self.guesses]
        offered = {option.name for option in self.options}
        left_out = {
            self.key(names): short(why, 200)
            for names, why in islice(self.plan.left_out.items(), most)
            if offered.issuperset(names)
        }
        start = {"choice": self.key(self.plan.choice.options), "stated": _key(self._stated)}
        return {"views": views, "values": values, "leftOut": left_out, **start}
