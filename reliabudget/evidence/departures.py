"""The steps whose counted failures are furthest from the design."""

from collections import defaultdict
from typing import Any, NamedTuple

import pandas as pd
from scipy.special import rel_entr

from reliabudget.analysis.proportions import exact_interval
from reliabudget.design.blocks import Work, Workflow
from reliabudget.design.edits import walk
from reliabudget.evidence.filled import naming
from reliabudget.evidence.readers.tables import column_key
from reliabudget.evidence.steps import read_steps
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
    is_read = isinstance(steps, pd.DataFrame) and "notes" in steps.attrs
    table = steps if is_read else read_steps(steps)
    rates, names = defaultdict[str, list[float]](list), dict[str, str]()
    for _, block in walk(flow):
        if isinstance(block, Work):
            key = column_key(block.name) or block.name
            rates[key] += [1 - block.p, (1 - block.p) * block.raises]
            names.setdefault(key, block.name)
    counts = table.groupby([[column_key(name) or name for name in table["name"]]], sort=False).agg(
        name=("name", "first"), calls=("calls", "sum"), failures=("failures", "sum")
    )
    matched = counts[counts.index.isin(list(rates)) & (counts["calls"] > 0)]
    found = []
    for key, calls, failures in matched[["calls", "failures"]].itertuples(name=None):
        low, high = exact_interval(failures, calls, risk / len(matched))
        departs = not any(low <= rate <= high for rate in rates[key])
        readings = (Departure(names[key], calls, failures, rate, departs) for rate in rates[key])
        found.append(min(readings, key=lambda each: each.surprise))
    notes = [
        *table.attrs["notes"],
        *naming("Counted, but not in the design", counts["name"].drop(matched.index).tolist()),
        *naming("Steps with no counts", [name for key, name in names.items() if key not in matched.index]),
    ]
    return sorted(found, key=lambda each: (not each.departs, -each.surprise)), notes
