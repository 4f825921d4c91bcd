"""A design's outcomes held against those of real runs."""

import math
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd
from scipy.special import ndtri

from reliabudget.analysis.assessment import assess
from reliabudget.analysis.measuring import rounded_up
from reliabudget.analysis.proportions import exact_interval
from reliabudget.design.blocks import OUTCOMES, Workflow
from reliabudget.design.values import Probability, argument
from reliabudget.evidence.departures import Departure, departures
from reliabudget.evidence.kinds.outcomes import ANY, GROUPS, MEANINGS, OutcomeLog, Outcomes, runs_with
from reliabudget.evidence.release import ReleaseCheck, release_check
from reliabudget.evidence.traced import Traced
from reliabudget.evidence.updating import updated_from
from reliabudget.summary import Summarised
from reliabudget.words import listed, percent, percents_apart, plural, points

FALSE_ALARMS = 0.05
# A log's words could test any of the 15 sets of bad outcomes, in the whole and in the latest period. Only one end
# of an interval can fail the check, so a true design fails at most 15 × 2 × 0.15% = 4.5% of the time.
RISK = 0.003
MOST_MARGIN = 0.5

_NAMES = {group: name for name, group in GROUPS.items()}
_SUCCESS, _FINISHED, _WRONG = GROUPS["success"], GROUPS["finished"], GROUPS["wrong"]
_LEAST_TO_AUDIT = 0.01
_HEADINGS = ("Predicted", "Observed", f"{1 - RISK:.1%} interval", "Runs", "")
_MOST_PERIODS_SHOWN = 60


class Rate(NamedTuple):
    """How often runs had one outcome, or any of several that the log does not tell apart."""

    group: Outcomes
    predicted: float
    runs: int  # Those that surely ended so
    most_runs: int  # With those that may have
    total: int
    low: float
    high: float
    margin: float

    @property
    def outcome(self) -> str:
        return _NAMES.get(self.group) or " or ".join(
            MEANINGS[name] for name in OUTCOMES if name in self.group
        )

    @property
    def label(self) -> str:
        return MEANINGS.get(self.outcome, self.outcome)

    @property
    def direction(self) -> str:
        """Where the runs contradict the design: "higher" or "lower" than predicted."""
        if self.low > self.predicted:
            return "higher"
        return "lower" if self.high < self.predicted else ""

    @property
    def verdict(self) -> str:
        if not self.direction:
            return ""
        if (self.direction == "higher") == ("success" in self.group):
            return "better"
        is_beyond = self.low > self.predicted + self.margin or self.high < self.predicted - self.margin
        return "worse" if is_beyond else "within the margin"

    def _observed(self, show: Callable[[int], str]) -> str:
        if self.runs == self.most_runs:
            return show(self.runs)
        return f"at least {show(self.runs)}" if self.runs else f"at most {show(self.most_runs)}"

    def cells(self) -> tuple[str, ...]:
        return (
            percent(self.predicted),
            self._observed(lambda runs: percent(runs / self.total)),
            f"{percent(self.low)} to {percent(self.high)}",
            f"{self._observed('{:,}'.format)} of {self.total:,}",
            self.verdict,
        )

    def record(self) -> dict[str, Any]:
        fields = ("low", "high", "runs", "direction")
        shares = {"outcome": self.outcome, "predicted": self.predicted, "observed": self.runs / self.total}
        return shares | {name: getattr(self, name) for name in fields}

    def __str__(self) -> str:
        runs, bound = (self.runs, "at least ") if self.direction == "higher" else (self.most_runs, "at most ")
        seen, predicted = percents_apart(runs / self.total, self.predicted)
        seen = seen if self.runs == self.most_runs else bound + seen
        return f"“{self.label}” is {self.direction} ({seen} against {predicted})"


def _judged(rates: list[Rate], verdict: str) -> list[Rate]:
    """That fewer runs finish says no more than that more are escalated."""
    found = [rate for rate in rates if rate.verdict == verdict]
    return [rate for rate in found if rate.group != _FINISHED] or found


@dataclass(frozen=True, repr=False)
class ProductionCheck(Summarised):
    """True if the runs are no worse than the design (it `agrees`), and it meets its target and limits (`release`).

    periods: the same `rates` in each period, oldest first. The latest is judged as well as the whole.
    unseen: what the log cannot show, in words.
    audit: how many finished runs to audit, where the log cannot tell right from wrong.
    steps: each step that was counted, with those that depart most first.
    """

    workflow: Workflow
    log: OutcomeLog
    rates: list[Rate]
    periods: dict[str, list[Rate]]
    release: ReleaseCheck
    unseen: str
    audit: int | None
    steps: tuple[Departure, ...]
    notes: tuple[str, ...]

    def __bool__(self) -> bool:
        return self.agrees and bool(self.release)

    @property
    def _latest(self) -> list[Rate]:
        return next(reversed(self.periods.values()), [])

    @property
    def agrees(self) -> bool:
        return not _judged(self.rates + self._latest, "worse")

    @property
    def direction(self) -> str:
        """ "worse" or "better" than designed, "different" if the runs only fail in other ways, or else empty."""
        worse = _judged(self.rates + self._latest, "worse")
        if not worse:
            return "better" if _judged(self.rates + self._latest, "better") else ""
        at_fault = self.rates if _judged(self.rates, "worse") else self._latest
        is_a_trade = _judged(at_fault, "better") and all(rate.group != _SUCCESS for rate in worse)
        return "different" if is_a_trade else "worse"

    @property
    def watched(self) -> int:
        """Which of the rates is shown period by period: one that is worse, or else the first that is exact."""
        judged = _judged(self._latest, "worse") or _judged(self.rates, "worse")
        exact = [each for each in self.rates if each.runs == each.most_runs and each.group != _FINISHED]
        return [rate.group for rate in self.rates].index([*judged, *exact, *self.rates][0].group)

    @property
    def table(self) -> pd.DataFrame:
        """A row an outcome: `predicted` and `observed`, its interval `low` to `high`, `runs` and `direction`.

        Where the log leaves some runs open, `observed` and `runs` count only those that surely ended so.
        """
        return pd.DataFrame(rate.record() for rate in self.rates)

    @property
    def by_period(self) -> pd.DataFrame:
        """The rows of `table` for each `period`, oldest first."""
        return pd.DataFrame(self._period_records(), columns=["period", *self.rates[0].record()])

    def _period_records(self) -> list[dict[str, Any]]:
        return [{"period": label, **rate.record()} for label, rates in self.periods.items() for rate in rates]

    def updated(self) -> Traced:
        """The design refitted to the log, as its `workflow`. If the latest period is worse, to that alone."""
        if _judged(self._latest, "worse"):
            label, runs = next(reversed(self.log.periods.items()))
            return updated_from(self.workflow, runs, f"{self.log.name}, {label}")
        return updated_from(self.workflow, self.log.runs, self.log.name)

    @property
    def summary(self) -> str:
        whole = f"{self.log.name} ({plural(self.rates[0].total, 'run')})"
        if not self.periods:
            return f"{whole} {self._finding(self.rates)}."
        latest = f"{next(reversed(self.periods))} ({plural(self._latest[0].total, 'run')})"
        sentences = [
            f"As a whole, {whole} {self._finding(self.rates)}.",
            f"The latest period, {latest}, {self._finding(self._latest)}.",
        ]
        return " ".join(reversed(sentences) if _judged(self._latest, "worse") else sentences)

    def _finding(self, rates: list[Rate]) -> str:
        margin = points(rates[0].margin).lstrip("+")
        for verdict, words in {
            "worse": "is worse than the design",
            "within the margin": f"is worse than the design, but not surely by more than the margin of {margin}",
            "better": "is better than the design",
        }.items():
            if found := _judged(rates, verdict):
                return f"{words}: {listed([*map(str, found)])}"
        return "fits the design, as far as it can see" if self.unseen else "fits the design"

    @property
    def leads(self) -> list[str]:
        """The steps that depart most, in words."""
        departing = [str(each) for each in self.steps if each.departs]
        if len(departing) > 5:
            return [*departing[:5], f"{len(departing) - 5:,} more steps depart."]
        return departing or (["No step's counts depart from the design."] if self.steps else [])

    def lines(self) -> list[str]:
        return [f"{'PASS' if self.agrees else 'FAIL'}  {self.summary}", *self.release.verdicts()]

    def outcome_rows(self) -> list[tuple[str, ...]]:
        return [("Outcome", *_HEADINGS), *((rate.label, *rate.cells()) for rate in self.rates)]

    def period_rows(self) -> list[tuple[str, ...]]:
        at = self.watched
        rows = [(label, *rates[at].cells()) for label, rates in self.periods.items()][-_MOST_PERIODS_SHOWN:]
        return [(f"{self.rates[at].label}, by period", *_HEADINGS), *rows] if rows else []

    def table_rows(self) -> list[tuple[str, ...]]:
        return self.outcome_rows() + self.period_rows()

    def footnotes(self) -> list[str]:
        return [*filter(None, [self.unseen]), *self.leads, *self.notes]

    def to_dict(self) -> dict[str, Any]:
        """Every figure, ready for JSON."""
        return {
            "passed": bool(self),
            "agrees": self.agrees,
            "direction": self.direction or None,
            "summary": self.summary,
            "runs": self.rates[0].total,
            "outcomes": [rate.record() for rate in self.rates],
            "periods": self._period_records(),
            "release": self.release.to_dict(),
            "unseen": self.unseen or None,
            "audit": self.audit,
            "steps": [each._asdict() for each in self.steps],
            "notes": list(self.notes),
        }


def _compared(runs: Counter[Outcomes], chances: Mapping[str, float]) -> list[Outcomes]:
    """What the log names, and each outcome that the design has and the log leaves no room for."""
    found = {*runs, *(GROUPS[name] for name in ANY.difference(*runs) if chances[name])}
    if any(each <= _WRONG for each in runs):
        found.add(_SUCCESS)
    return sorted(found, key=lambda each: (min(map(OUTCOMES.index, each)), len(each), sorted(each)))


def _rates(
    runs: Counter[Outcomes], compared: list[Outcomes], chances: Mapping[str, float], margin: float
) -> list[Rate]:
    """An exact binomial test a rate."""
    total, rates = runs.total(), []
    for group in compared:
        surely, maybe = runs_with(runs, group)
        is_certain = not any(chances[name] for name in ANY - group)  # Where a sum could fall just short of 1
        predicted = 1.0 if is_certain else min(1.0, math.fsum(chances[name] for name in group))
        low, high = exact_interval(surely, total, RISK)[0], exact_interval(maybe, total, RISK)[1]
        rates.append(Rate(group, predicted, surely, maybe, total, low, high, margin))
    return rates


def _audit(chances: Mapping[str, float]) -> tuple[int, str]:
    """Enough for this same check to catch twice the designed odds of being wrong, or 1%, 9 times in 10."""
    finished = sum(chances[name] for name in _FINISHED)
    wrong = min(sum(chances[name] for name in _WRONG) / finished if finished else 0, 0.9)
    feared = max(2 * wrong / (1 + wrong), _LEAST_TO_AUDIT)
    reach = ndtri(1 - RISK / 2) * math.sqrt(wrong * (1 - wrong))
    reach += ndtri(0.9) * math.sqrt(feared * (1 - feared))
    gap = feared - wrong
    # The second term allows for counts being whole, and the last for the wait for a first wrong run.
    runs = rounded_up(max((reach / gap) ** 2 + 2 / gap, math.log(0.1) / math.log1p(-feared)))
    return runs, (
        f"This log cannot see silent failures or wrong actions. The design says that {percent(wrong)} of the runs "
        f"that finish are wrong. Audit about {runs:,} of them, picked at random: that would catch a real "
        f"{percent(feared)} nine times in ten."
    )


def _notes(rates: list[Rate], release: ReleaseCheck) -> list[str]:
    notes, ends = [], release.requirements[0].range
    if any(rate.runs < rate.most_runs for rate in rates):
        notes.append(
            "Some words could mean several outcomes, so some figures are bounds. Map them to be exact."
        )
    for rate in rates:
        is_contradicted = rate.group == _SUCCESS and rate.direction
        if is_contradicted and ends and rate.low <= ends[1] and ends[0] <= rate.high:
            shown = " to ".join(percents_apart(*ends))
            notes.append(
                f"The runs fit the design's own range for success, {shown}, but not its stated figure."
            )
    return notes


def check_against(flow: Workflow, log: OutcomeLog, steps: Any = None, margin: Any = 0) -> ProductionCheck:
    margin = float(argument("margin", margin, Probability(MOST_MARGIN)))
    chances, release = assess(flow).figures, release_check(flow)
    compared = _compared(log.runs, chances)
    rates = _rates(log.runs, compared, chances, margin)
    periods = {label: _rates(runs, compared, chances, margin) for label, runs in log.periods.items()}
    is_blind = any("success" in each and each & _WRONG for each in log.runs)
    audit, unseen = _audit(chances) if is_blind else (None, "")
    counted, step_notes = ([], []) if steps is None else departures(flow, steps, FALSE_ALARMS)
    notes = (*_notes(rates, release), *log.notes, *step_notes)
    return ProductionCheck(flow, log, rates, periods, release, unseen, audit, tuple(counted), notes)
