"""A measured chance with all that stands behind it, and the estimators that make one."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import special

from reliabudget.design.values import Count, Probability, argument
from reliabudget.words import percent, plural

Floats = NDArray[np.float64]
Counts = NDArray[np.int64]

K = Count(1, 10_000)
LEVEL = Probability(exclusive=True)


@dataclass(frozen=True, eq=False, repr=False)
class Figure(float):
    """A float that also holds its interval, and how many tasks and trials it rests on.

    note: what holds of this figure alone. `assumed` has the notes from reading its runs.
    """

    value: float
    name: str
    low: float
    high: float
    level: float
    tasks: int
    trials: int
    note: str = ""
    assumed: tuple[str, ...] = ()

    def __new__(cls, value: float, *_: Any, **__: Any) -> Self:
        return super().__new__(cls, value)

    @property
    def row(self) -> dict[str, Any]:
        """Its fields, for a table that gives what was assumed once for all."""
        return {key: value for key, value in vars(self).items() if key != "assumed"}

    @property
    def sentence(self) -> str:
        spread = f"{100 * self.level:g}% interval {percent(self.low)} to {percent(self.high)}"
        behind = f"{plural(self.tasks, 'task')}, {plural(self.trials, 'trial')}"
        return f"{self.name}: {percent(self.value)} ({spread}; {behind}). {self.note}".strip()

    def __repr__(self) -> str:
        return "\n".join([self.sentence, *self.assumed])

    def __str__(self) -> str:
        return float.__repr__(self)


def all_of(k: int, hits: Counts, trials: Counts) -> Floats:
    """C(hits, k) / C(trials, k): the unbiased estimate of the chance that k trials all hit."""
    span = int(trials.max()) + 1
    pairs, positions = np.unique(trials * span + hits, return_inverse=True)
    chances = np.array([math.perm(pair % span, k) / math.perm(pair // span, k) for pair in pairs.tolist()])
    return chances[positions].reshape(hits.shape)


def mean_over_tasks(name: str, values: Floats, trials: int, level: float = 0.95, note: str = "") -> Figure:
    """The mean of one value from 0 to 1 a task, with an interval for the mean over all such tasks.

    Its lower end is found as if one more task had scored 0, and its upper as if one more had scored 1, so it
    has a width even when all agree. For values of 0 and 1 alone it is the Clopper–Pearson interval.
    """
    level = float(argument("level", level, LEVEL))
    low, high = _lower_end(values, level), 1 - _lower_end(1 - values, level)
    return Figure(math.fsum(values) / len(values), name, low, high, level, len(values), trials, note)


def _lower_end(values: Floats, level: float) -> float:
    """A quantile of the mean under flat Dirichlet weights, from a beta with the same two moments."""
    padded = np.append(values, 0)
    mean, variance = padded.mean(), padded.var() / (len(padded) + 1)
    if variance == 0:
        return 0.0
    size = mean * (1 - mean) / variance - 1
    return float(special.betaincinv(mean * size, (1 - mean) * size, (1 - level) / 2))


def runs_needed(claim: float | str, confidence: float | str = 0.95, failures: int = 0) -> int:
    """How many independent runs, with at most so many failures, support a success rate of at least `claim`.

    Repeats of one task are not independent: count tasks.

    claim: the success rate to support.
    confidence: how sure the claim is to be.
    failures: how many of the runs may fail.

    >>> rb.runs_needed("95%"), rb.runs_needed("95%", failures=1)
    (59, 93)
    """
    rate, doubt = 1 - argument("claim", claim, LEVEL), 1 - argument("confidence", confidence, LEVEL)
    allowed: int = argument("failures", failures, Count(0, 10**6))

    def supports(runs: int) -> bool:
        return bool(special.betaincc(allowed + 1, runs - allowed, rate) <= doubt)

    candidates = range(allowed + 1, 2**62)
    return candidates[bisect_left(candidates, True, key=supports)]
