"""The steps whose counted failures are furthest from the design."""

from collections import defaultdict
from typing import Any, NamedTuple

from scipy.special import rel_entr

from reliabudget.analysis.proportions import exact_interval
from reliabudget.design.blocks import Work, Workflow
from reliabudget.design.edits import walk
from reliabudget.evidence.notes import naming
from reliabudget.evidence.steps import as_steps, counts_by_block
from reliabudget.words import named, percents_apart, plural


class Departure(NamedTuple):
    name: str
    calls: int
    failures: int
    predicted: float  # Its rate of raising or of failing at all, whichever is nearer
    departs: bool

    @property
    def surprise(self) -> float:
        """How much likelier the counts are at their own rate than at the design's, in logs."""
        rate, predicted = self.failures / self.calls, min(max(self.predicted, 1e-9), 1 - 1e-9)
        return float(self.calls * (rel_entr(rate, predicted) + rel_entr(1 - rate, 1 - predicted)))

    def __str__(self) -> str:
        seen, predicted = percents_apart(self.failures / self.calls, self.predicted)
        way = "more" if self.failures > self.calls * self.predicted else "less"
        return (
            f"{named(self.name)} fails {way} often than designed: {self.failures:,} of "
            f"{plural(self.calls, 'call')} ({seen}) against {predicted}."
        )


def departures(flow: Workflow, steps: Any, risk: float) -> tuple[list[Departure], list[str]]:
    """Each step that was counted, furthest first, and notes.

    Counts may hold only the failures that raised, or all of them. A step departs when they fit neither.
    """
    table = as_steps(steps)
    rates = defaultdict[str, list[float]](list)
    for _, block in walk(flow):
        if isinstance(block, Work):
            rates[block.name] += [1 - block.p, (1 - block.p) * block.raises]
    counts, strangers = counts_by_block(table, rates)
    found = []
    for name, (failures, calls) in counts.items():
        low, high = exact_interval(failures, calls, risk / len(counts))
        departs = not any(low <= rate <= high for rate in rates[name])
        readings = (Departure(name, calls, failures, rate, departs) for rate in rates[name])
        found.append(min(readings, key=lambda each: each.surprise))
    notes = [
        *table.attrs["notes"],
        *naming("Counted, but not in the design", strangers),
        *naming("Steps with no counts", [name for name in rates if name not in counts]),
    ]
    return sorted(found, key=lambda each: (not each.departs, -each.surprise)), notes
