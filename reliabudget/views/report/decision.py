"""The decision that a report asks for, in words, and every figure that its reader can call up."""

from collections.abc import Iterable
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from reliabudget.advice.deciding import (
    ENDS,
    Guess,
    Scenarios,
    Setting,
    built,
    deciding_guesses,
    nearest_first,
    scenarios,
)
from reliabudget.advice.planning import MOST_COMBINATIONS, Combination, Names, Plan, count_combinations, plan
from reliabudget.advice.robustness import Robustness
from reliabudget.analysis.assessment import CHANCES
from reliabudget.analysis.inputs import inputs
from reliabudget.analysis.metrics import harm, human_hours
from reliabudget.analysis.sentences import guesses_in_words, out_of_runs, standing
from reliabudget.design.blocks import OUTCOMES, REQUIREMENT, Option, Workflow
from reliabudget.design.edits import walk
from reliabudget.design.options import group_of
from reliabudget.design.record import specs
from reliabudget.words import (
    LABELS,
    amount,
    listed,
    named,
    number,
    percent,
    plural,
    points,
    short,
    signed,
    signed_amount,
)

_MOST_OFFERED, _MOST_IN_A_HEADING = 40, 3
_MOST_SCENARIOS = 7_000
_MOST_WORK = 1_000_000  # Scenarios × blocks, which takes seconds
_POINTS_OF_DIFFICULTY = 20  # How much more work a correlation makes


class View(NamedTuple):
    """What the page shows for one combination of options and one setting of the guesses."""

    passes: bool
    runs: str
    standing: str
    figures: list[str]  # One for each of `Decision.rows`
    changes: list[str]  # From today, under the same setting


class Decision:
    def __init__(self, flow: Workflow) -> None:
        self.flow, self.notes = flow, []
        options = [option for option in flow.options if not flow.problem_with(option)]
        if stale := len(flow.options) - len(options):
            self.notes.append(f"Left out, since its blocks have changed: {plural(stale, 'option')}.")
        if (count := count_combinations(flow.replace(options=options))) > MOST_COMBINATIONS:
            options = []
            self.notes.append(
                f"No option was tried: they make {number(min(count, 1e300))} combinations, over the limit of "
                f"{MOST_COMBINATIONS:,}. Give those that exclude each other one group, or drop some."
            )
        self.plan = plan(flow.replace(options=options))
        self.today, self.choice = self.plan.combinations[0], self.plan.choice
        self._strained = self.plan.robustness or Robustness(built(flow, self.choice.options))
        self.guesses = deciding_guesses(self.plan, self._strained)
        self.as_stated: Setting = (ENDS.index("stated"),) * len(self.guesses)

    @property
    def ask(self) -> str:
        if not self.flow.steps:
            return "There is nothing to decide yet."
        if not self.choice.passes:
            return "Do not approve the design yet."
        if not self.choice.options:
            return "Approve the design as it stands."
        if (count := len(self.choice.options)) > _MOST_IN_A_HEADING:
            return f"Approve the design with the {count} recommended options."
        return f"Approve the design with {_few(self.choice.options)}."

    @property
    def reasons(self) -> list[str]:
        flow, choice = self.flow, self.choice
        if not flow.steps:
            return ["The design has no steps."]
        needs = f"the {percent(flow.target, 6)} target" + " and every limit" * bool(flow.limits)
        tried = f"{len(self.plan.combinations):,} combinations of options"
        if not choice.passes:
            missed = [
                (LABELS[x.name], *x.figures(flow.currency)) for x in choice.requirements if not x.passed
            ]
            blocks = "; ".join(f"“{label}” is {value}, against {limit}" for label, value, limit in missed)
            nearest = (
                f"The nearest takes {_few(choice.options)}."
                if choice.options
                else "No option brings it nearer."
            )
            why = f"None of {tried} meets {needs}. {nearest}" if self.options else f"It has to meet {needs}."
            reasons = [why, f"What blocks it: {blocks}."]
        elif not choice.options:
            reasons = [
                f"It meets {needs}{f', and is the cheapest of {tried} that does' * bool(self.options)}."
            ]
        else:
            today = "passes too, but costs more in all" if self.today.passes else "does not"
            reasons = [f"Of {tried}, this is the cheapest that meets {needs}. Today’s design {today}."]
        if choice.passes and self._is_promised:
            reasons.append("That rests on steps becoming as good as they are required to be.")
        elif choice.passes and not self._strained.survives:
            reasons.append("Take care: it would fail if its guesses proved too hopeful.")
        if flow.target is specs(Workflow)["target"].default:
            reasons.append("The design sets no target, so that one is the default.")
        return reasons

    @cached_property
    def _is_promised(self) -> bool:
        return any(block.basis == REQUIREMENT for _, block in walk(self._strained.design))

    @property
    def doubts(self) -> list[str]:
        """How many numbers are guesses, and whether the choice survives them. Each flip is told by its guess."""
        counted = guesses_in_words(inputs(self._strained.design))
        told_apart = [flip.in_words for flip in self._strained.flips] if self.choice.passes else []
        strains = [short(line, 1_000) for line in self.plan.doubts if line not in told_apart]
        return [f"{counted}." if counted else "None of its numbers is a guess.", *strains]

    def break_even(self, guess: Guess) -> str:
        figure, swing = guess.flip
        need = "the target" if figure == "success" else f"its limit on “{LABELS[figure]}”"
        if swing.break_even is None:
            return "No break-even: no value of it alone would change the verdict."
        above, turn = swing.passes_above, percent(swing.break_even, up=swing.passes_above)
        if guess.of.passes:
            then = f"{'Below' if above else 'Above'} that, the design misses {need}"
        else:
            does = "passes" if guess.is_enough else f"meets {need}, but still does not pass"
            instead = f" with {_few(guess.of.options)} instead" * (guess.of is not self.choice)
            then = f"At that or {'more' if above else 'less'}, the design {does}{instead}"
        is_at_an_end = turn in (percent(swing.low), percent(swing.high))
        where = "just " * is_at_an_end + ("within" if guess.reach < 1 else "outside")
        return f"Break-even {turn}, {where} its range. {then}."

    @cached_property
    def _nearest(self) -> list[Combination]:
        return nearest_first(self.plan)

    @cached_property
    def options(self) -> list[Option]:
        """Those that the reader can tick. Of very many, those in the nearest combinations."""
        names = dict.fromkeys(name for each in self._nearest for name in each.options)
        offered = {*islice(names, _MOST_OFFERED)}
        return [option for option in self.plan.design.options if option.name in offered]

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {option.name: i for i, option in enumerate(self.options)}

    @property
    def groups(self) -> list[tuple[str, list[tuple[int, Option]]]]:
        """Each group's name and its options, numbered. Those of no group come last."""
        found: dict[str, list[tuple[int, Option]]] = {}
        for i, option in sorted(enumerate(self.options), key=lambda each: not group_of(each[1])):
            found.setdefault(group_of(option), []).append((i, option))
        return [(members[0][1].group.strip(), members) for members in found.values()]

    @cached_property
    def offered(self) -> list[Combination]:
        return [each for each in self._nearest if all(name in self._numbers for name in each.options)]

    @cached_property
    def moved(self) -> dict[Names, Scenarios]:
        """For all combinations, or for as many of the nearest as there is room and time for."""
        work = (1 + self.flow.blocks_inside) * (_POINTS_OF_DIFFICULTY if self.flow.correlation else 1)
        most = max(2, min(_MOST_SCENARIOS, _MOST_WORK // work) // len(ENDS) ** len(self.guesses))
        kept = self.offered[:most] if self.guesses else []
        return {each.options: scenarios(self.flow, each.options, self.guesses) for each in kept}

    def _amounts(self, each: Combination) -> dict[str, float]:
        figures = each.figures
        return {x.name: x.value for x in each.requirements} | {
            "success": _success(figures),
            "harm": harm(figures),
            "money": each.total_cost * (self.flow.runs_per_month or 1),
            "human_hours": human_hours(self.flow, figures) or 0,
        }

    @cached_property
    def rows(self) -> dict[str, tuple[str, str]]:
        """The label of each figure of the decision, and a note. Money and hours are left out where there are none."""
        flow, amounts = self.flow, [*map(self._amounts, self.plan.combinations)]
        counted = ["running"] * any(each.figures["cost"] for each in self.plan.combinations)
        counted += ["losses"] * bool(flow.outcome_costs)
        counted += ["options"] * any(option.monthly_cost for option in self.options)
        rows = {
            "success": ("Success", f"at least {percent(flow.target, 6)}"),
            "harm": ("Harm", "wrong results and actions"),
            "money": (f"Total cost a {'month' if flow.runs_per_month else 'run'}", " + ".join(counted)),
            "human_hours": (LABELS["human_hours"], ""),
        }
        rows = {
            key: row
            for key, row in rows.items()
            if key in ("success", "harm") or any(x[key] for x in amounts)
        }
        for key, limit in flow.limits.items():
            shown = percent(limit, 6) if key in CHANCES else self._shown(key, limit)
            rows[key] = LABELS[key], f"at most {shown}"
        return rows

    def _shown(self, key: str, value: float) -> str:
        if key in ("money", "cost"):
            return amount(value, self.flow.currency)
        return percent(value) if key in (*CHANCES, "harm") else number(value)

    def _change(self, key: str, change: float) -> str:
        if abs(change) < 1e-12:
            return "same"
        if key in ("money", "cost"):
            return signed_amount(change, self.flow.currency)
        return points(change) if key in (*CHANCES, "harm") else signed(change)

    def view(self, each: Combination, today: Combination) -> View:
        now, before, needs = self._amounts(each), self._amounts(today), {x.name: x for x in each.requirements}

        def marked(key: str) -> str:
            need = needs.get(key)
            if need and not need.passed:
                return f"✗ {need.figures(self.flow.currency)[0]}"
            return "✓ " * bool(need) + self._shown(key, now[key])

        return View(
            each.passes,
            out_of_runs(each.figures | {"success": now["success"]}),
            standing(each.requirements, self._is_promised),
            [*map(marked, self.rows)],
            [self._change(key, now[key] - before[key]) for key in self.rows],
        )

    def key(self, names: Names) -> str:
        return _key(self._numbers[name] for name in names)

    def lookup(self, most: int) -> dict[str, Any]:
        """For decision.js, by the numbers of the options ticked, and then by the setting of the guesses."""
        views, values, kept = {}, {}, self.offered[:most]
        moved = {each.options: self.moved[each.options] for each in kept if each.options in self.moved}
        todays = moved[()].results if moved else {self.as_stated: self.today}
        for each in kept:
            results = moved[each.options].results if each.options in moved else {self.as_stated: each}
            views[self.key(each.options)] = {_key(at): self.view(x, todays[at]) for at, x in results.items()}
        for names, each_moved in moved.items():
            values[self.key(names)] = [ends and [*map(percent, ends)] for ends in each_moved.values]
        return {
            "views": views,
            "values": values,
            "best": {
                _key(at): self._best(moved, at) for at in todays if at != self.as_stated and self.options
            },
            "choice": self.key(self.choice.options),
            "stated": _key(self.as_stated),
            "left_out": {
                self.key(names): short(why, 200)
                for names, why in islice(self.plan.left_out.items(), most)
                if all(name in self._numbers for name in names)
            },
        }

    def _best(self, moved: dict[Names, Scenarios], at: Setting) -> tuple[str | None, str]:
        """What `plan` would choose under this setting, and that in words."""
        best = Plan(self.plan.design, [each.results[at] for each in moved.values()], {}).best
        among = f" of the {len(moved):,} worked out" * (len(moved) < len(self.plan.combinations))
        if best is None:
            return None, f"With the guesses as set, no combination{among} passes."
        takes = "is still the recommended one" if best == self.plan.best else f"takes {_few(best)}"
        return self.key(
            best
        ), f"With the guesses as set, the cheapest combination{among} that passes {takes}."


def _success(figures: dict[str, float]) -> float:
    """Short of certain, where a float would round it up to that."""
    return min(figures["success"], 1 - 2**-53 * any(figures[key] for key in OUTCOMES[1:]))


def _few(names: Names) -> str:
    return listed([*map(named, names)]) or "no option"


def _key(numbers: Iterable[int]) -> str:
    return ",".join(map(str, numbers))
