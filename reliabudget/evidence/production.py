"""A design's outcomes held against those of real runs."""

import math
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from html import escape
from typing import Any, NamedTuple

import pandas as pd
from scipy.special import ndtri

from reliabudget.analysis.assessment import assess
from reliabudget.analysis.measuring import rounded_up
from reliabudget.analysis.proportions import exact_interval
from reliabudget.analysis.uncertainty import uncertainty
from reliabudget.design.blocks import OUTCOMES, Workflow
from reliabudget.evidence.departures import Departure, departures
from reliabudget.evidence.endings import ANY, ENDINGS, Ending, Endings
from reliabudget.words import LABELS, listed, percent, percents_apart, plural

FALSE_ALARMS, _EACH = 0.05, 0.01  # Over all outcomes together, and for one
MEANINGS = {name: LABELS[name] for name in OUTCOMES} | {
    "finished": "Finished, right or not",
    "wrong": "Wrong in any way",
    "failed": "Anything but success",
    "ignore": "Left out",
}
_NAMES = {ending: name for name, ending in ENDINGS.items()}
_SUCCESS, _ESCALATED, _FINISHED, _WRONG = (ENDINGS[x] for x in ("success", "escalated", "finished", "wrong"))
_LEAST_TO_AUDIT = 0.01
_HEADINGS = ("Outcome", "Predicted", "Observed", "Interval", "Runs", "")


class Row(NamedTuple):
    """One outcome, or several that the log does not tell apart."""

    outcome: str
    predicted: float
    runs: int  # Those that surely ended so
    most_runs: int  # With those that may have
    total: int
    low: float
    high: float

    @property
    def direction(self) -> str:
        """Where the runs contradict the design: "higher" or "lower" than predicted."""
        return "higher" if self.low > self.predicted else "lower" if self.high < self.predicted else ""

    @property
    def is_worse(self) -> bool:
        return self.direction == ("lower" if self.outcome in ("success", "finished") else "higher")

    @property
    def label(self) -> str:
        return MEANINGS.get(self.outcome, self.outcome)

    def _observed(self, show: Callable[[int], str]) -> str:
        if self.runs == self.most_runs:
            return show(self.runs)
        return f"at least {show(self.runs)}" if self.runs else f"at most {show(self.most_runs)}"

    def cells(self) -> tuple[str, ...]:
        return (
            self.label,
            percent(self.predicted),
            self._observed(lambda runs: percent(runs / self.total)),
            f"{percent(self.low)} to {percent(self.high)}",
            self._observed("{:,}".format),
            self.direction,
        )

    def __str__(self) -> str:
        runs, bound = (self.runs, "at least ") if self.direction == "higher" else (self.most_runs, "at most ")
        seen, predicted = percents_apart(runs / self.total, self.predicted)
        bound *= self.runs < self.most_runs
        return f"“{self.label}” is {self.direction} ({bound}{seen} against {predicted})"


@dataclass(frozen=True, repr=False)
class ProductionCheck:
    """True unless the runs contradict the design.

    direction: "worse" or "better" than designed, "different" if they only fail in other ways, or else empty.
    audit: how many finished runs to audit, where the log cannot tell right from wrong.
    steps: each step that was counted, with those that depart most first.
    """

    name: str
    rows: tuple[Row, ...]
    direction: str
    unseen: str  # What the log cannot show, in words
    audit: int | None
    steps: tuple[Departure, ...]
    notes: tuple[str, ...]

    headings = _HEADINGS

    def __bool__(self) -> bool:
        return not self.direction

    @property
    def table(self) -> pd.DataFrame:
        """A row an outcome: `predicted` and `observed`, its interval `low` to `high`, `runs` and `direction`.

        Where the log leaves some runs open, `observed` and `runs` count only those that surely ended so.
        """
        rows = [
            (row.outcome, row.predicted, row.runs / row.total, row.low, row.high, row.runs, row.direction)
            for row in self.rows
        ]
        return pd.DataFrame(
            rows, columns=["outcome", "predicted", "observed", "low", "high", "runs", "direction"]
        )

    @property
    def summary(self) -> str:
        runs = f"{self.name} ({plural(self.rows[0].total, 'run')})"
        if self:
            return f"{runs} does not contradict the design{', as far as it can see' * bool(self.unseen)}."
        way = "fails in other ways" if self.direction == "different" else f"is {self.direction}"
        off = [row for row in self.rows if row.direction]
        # That fewer runs finish says no more than that more are escalated.
        found = listed([str(row) for row in [row for row in off if row.outcome != "finished"] or off])
        return f"{runs} contradicts the design. Production {way} than predicted: {found}."

    @property
    def leads(self) -> list[str]:
        """The steps that depart most, in words."""
        departing = [str(each) for each in self.steps if each.departs]
        if not departing:
            return ["No step's counts depart from the design."] * bool(self.steps)
        return [*departing[:5], *[f"{len(departing) - 5:,} more steps depart."] * (len(departing) > 5)]

    def to_dict(self) -> dict[str, Any]:
        """Every figure, ready for JSON."""
        return {
            "passed": bool(self),
            "direction": self.direction or None,
            "summary": self.summary,
            "runs": self.rows[0].total,
            "outcomes": self.table.to_dict("records"),
            "unseen": self.unseen or None,
            "audit": self.audit,
            "steps": [each._asdict() for each in self.steps],
            "notes": list(self.notes),
        }

    def _below(self) -> list[str]:
        return list(filter(None, [self.unseen, *self.leads, *self.notes]))

    def __repr__(self) -> str:
        cells = [_HEADINGS, *(row.cells() for row in self.rows)]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
        return "\n".join([f"{'PASS' if self else 'FAIL'}  {self.summary}", "", *lines, "", *self._below()])

    def _repr_html_(self) -> str:
        table = pd.DataFrame([row.cells() for row in self.rows], columns=_HEADINGS).to_html(index=False)
        below = "".join(f"<p>{escape(line)}</p>" for line in self._below())
        return f'<div class="mathjax_ignore"><p><b>{escape(self.summary)}</b></p>{table}{below}</div>'


def _compared(runs: Counter[Ending], chances: Mapping[str, float]) -> list[Ending]:
    """What the log names, and each outcome that the design has and the log leaves no room for."""
    absent = [ENDINGS[name] for name in ANY.difference(*runs) if chances[name]]
    found = {*runs, *absent, *[_SUCCESS] * any(each <= _WRONG for each in runs)}
    return sorted(found, key=lambda each: (min(map(OUTCOMES.index, each)), len(each)))


def rows_of(runs: Counter[Ending], chances: Mapping[str, float]) -> list[Row]:
    """An exact binomial test a row, stricter still in the rare log that has more than five."""
    compared, total = _compared(runs, chances), runs.total()
    risk = min(_EACH, FALSE_ALARMS / len(compared))
    rows = []
    for ending in compared:
        surely = sum(count for each, count in runs.items() if each <= ending)
        maybe = sum(count for each, count in runs.items() if each & ending)
        is_certain = not any(chances[name] for name in ANY - ending)  # Where a sum could fall just short of 1
        rows.append(
            Row(
                _NAMES.get(ending) or " or ".join(LABELS[name] for name in OUTCOMES if name in ending),
                1.0 if is_certain else min(1.0, math.fsum(chances[name] for name in ending)),
                *(surely, maybe, total),
                *(exact_interval(surely, total, risk)[0], exact_interval(maybe, total, risk)[1]),
            )
        )
    return rows


def _direction(rows: list[Row]) -> str:
    """Success decides, where it is contradicted."""
    off = [row for row in rows if row.direction]
    ways = {row.is_worse for row in [row for row in off if row.outcome == "success"] or off}
    return "" if not ways else "different" if len(ways) > 1 else "worse" if ways.pop() else "better"


def _audit(chances: Mapping[str, float]) -> tuple[int, str]:
    """Enough for this same check to catch twice the designed odds of being wrong, or 1%, 9 times in 10."""
    finished = sum(chances[name] for name in _FINISHED)
    wrong = min(sum(chances[name] for name in _WRONG) / finished if finished else 0, 0.9)
    feared = max(2 * wrong / (1 + wrong), _LEAST_TO_AUDIT)
    reach = ndtri(1 - _EACH / 2) * math.sqrt(wrong * (1 - wrong))
    reach += ndtri(0.9) * math.sqrt(feared * (1 - feared))
    gap = feared - wrong
    # The second term allows for counts being whole, and the last for the wait for a first wrong run.
    runs = rounded_up(max((reach / gap) ** 2 + 2 / gap, math.log(0.1) / math.log1p(-feared)))
    return runs, (
        f"This log cannot tell a finished run that was right from one that was wrong, so it cannot see silent "
        f"failures or wrong actions. The design says that {percent(wrong)} of those that finish are wrong. Audit about "
        f"{runs:,} finished runs, picked at random: that would catch a real {percent(feared)} nine times in ten."
    )


def _notes(flow: Workflow, log: Endings, rows: list[Row], direction: str) -> list[str]:
    notes = [f"Each interval holds at {1 - _EACH:.0%} or more, if the runs are separate tasks."]
    if any(row.runs < row.most_runs for row in rows):
        notes.append(
            "Some words could mean several outcomes, so some figures are bounds. Map them to be exact."
        )
    if direction and {*log.runs} <= {_SUCCESS, _ESCALATED} and any(not row.most_runs for row in rows):
        notes.append(
            "No run is logged as wrong. If success only means that a run finished, map it to finished."
        )
    seen = next((row for row in rows if row.outcome == "success" and row.direction), None)
    if seen and (spread := uncertainty(flow)) and seen.low <= spread.high and spread.low <= seen.high:
        ends = " to ".join(percents_apart(spread.low, spread.high))
        notes.append(f"The runs fit the design's own range for success, {ends}, but not its stated figure.")
    return notes


def check_against(flow: Workflow, log: Endings, steps: Any = None) -> ProductionCheck:
    chances = assess(flow).figures
    rows = rows_of(log.runs, chances)
    direction = _direction(rows)
    is_blind = any(count and "success" in each and each & _WRONG for each, count in log.runs.items())
    audit, unseen = _audit(chances) if is_blind else (None, "")
    counted, step_notes = ([], []) if steps is None else departures(flow, steps, FALSE_ALARMS)
    notes = (*_notes(flow, log, rows, direction), *log.notes, *step_notes)
    return ProductionCheck(log.name, tuple(rows), direction, unseen, audit, tuple(counted), notes)
