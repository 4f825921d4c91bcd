"""How far tries of one task repeat each other, and how far different steps fail on the same task."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import brentq
from scipy.special import ndtri

from reliabudget.design.blocks import MOST_CORRELATION
from reliabudget.design.estimate import Estimate
from reliabudget.model.exits import Array

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(48)


@dataclass(frozen=True)
class Tries:
    """For each task, its `tries` and the `hits` among them: those of which some event was true."""

    hits: Array
    tries: Array

    @classmethod
    def of(cls, rows: pd.DataFrame, event: Any) -> Self:
        tasks, tries = pd.factorize(rows["task"])[0], rows["tries"].to_numpy(float)
        return cls(*(np.bincount(tasks, each).astype(float) for each in (tries * np.asarray(event), tries)))

    @property
    def counts(self) -> tuple[int, int]:
        return int(self.hits.sum()), int(self.tries.sum())

    @property
    def pairs(self) -> float:
        """Ordered pairs of two different tries on one task."""
        return float(self.tries @ (self.tries - 1))

    @property
    def spread(self) -> float:
        """The variance of one try."""
        hits, tries = self.counts
        return hits * (tries - hits) / tries**2 if tries else 0

    def repeat_rate(self, correlation: float = 0) -> float:
        """(J − Jρ) / (m − Jρ), where the event is true of a share m of pairs' first tries and J of both.

        Jρ is what task difficulty alone would give, which is m² with no correlation. The rate is the same
        for an event and its opposite.
        """
        first = float(self.hits @ (self.tries - 1)) / self.pairs if self.pairs else 0
        if not 0 < first < 1:
            return 0.0
        both = float(self.hits @ (self.hits - 1)) / self.pairs
        [by_difficulty] = both_happen(np.array([first]), np.array([first]), correlation).tolist()
        return float(min(max((both - by_difficulty) / (first - by_difficulty), 0), 1))

    @property
    def shows_repeats(self) -> bool:
        """Whether the event went both ways on tasks that were tried again. If not, nothing is known of repeats."""
        return 0 < float(self.hits @ (self.tries - 1)) < self.pairs

    def worth(self, repeats: float) -> float:
        """How many tries, each on a task of its own, would tell as much. `repeats` serves where these show none."""
        tries = self.counts[1]
        return tries / (1 + self.pairs / tries * (self.repeat_rate() if self.shows_repeats else repeats))

    def chance(self, repeats: float, origin: str) -> Estimate:
        """The observed rate: as counts, or where the tries are `worth` fewer, with the range that those give."""
        (hits, tries), worth = self.counts, self.worth(repeats)
        if worth == tries:
            return Estimate.counted(hits, tries, origin)
        return Estimate.sampled(hits / tries, worth, origin)

    @property
    def telling_tasks(self) -> int:
        """The tasks that were tried again and had the rarer result. What repeats is known from those."""
        again = self.tries > 1
        return int(min(np.sum(again & (self.hits > 0)), np.sum(again & (self.hits < self.tries))))


class StoppedTries(NamedTuple):
    """The rows of `first` tries, and how many of those that failed were `retried`, and `failed_again`."""

    first: pd.DataFrame
    retried: int
    failed_again: int


def stopped_at_a_pass(rows: pd.DataFrame) -> StoppedTries | None:
    """A step's tries, if it was tried again mostly where it had failed. Hard tasks then have more than their share.

    Tries follow each other within a trial where it has several, and otherwise within a task.
    """
    within = (
        ["task", "trial"] if rows.dropna(subset="trial").duplicated(["task", "trial"]).any() else ["task"]
    )
    rows = rows.assign(
        series=rows.groupby(within, observed=True, dropna=False).ngroup(),
        number=rows["trial"].astype(object).str.extract(r"(\d+)\D*$")[0].astype(float),
    )
    has_one_pass = ((rows["tries"] * rows["correct"]).groupby(rows["series"]).sum() <= 1).all()
    rows = rows.sort_values(["number", "correct"] if has_one_pass else ["number"], kind="stable")
    two_each = rows.loc[rows.index.repeat(rows["tries"].clip(upper=2))]
    position = two_each.groupby("series").cumcount().to_numpy()
    first, second = two_each[position == 0].assign(tries=1), two_each[position == 1]
    is_right, is_retried = first["correct"], first["series"].isin(second["series"])
    if (
        is_right.all()
        or not is_right.any()
        or is_retried[is_right].mean() >= is_retried[~is_right].mean() / 2
    ):
        return None
    again = second[second["series"].isin(first["series"][~is_right])]
    return StoppedTries(first.sort_index(), len(again), int((~again["correct"]).sum()))


def same_verdict(wrong: Tries, right: Tries) -> float | None:
    """The repeat rates of a flag on wrong and on right work, each weighted by the doubt that it settles."""
    if not (sides := [side for side in (wrong, right) if side.shows_repeats]):
        return None
    weights = [side.counts[1] * side.spread for side in sides]
    return float(np.average([side.repeat_rate() for side in sides], weights=weights))


def both_happen(first: Array, second: Array, correlation: float) -> Array:
    """The chance of two events that share a task's difficulty, by Plackett's integral for two normals."""
    a, b, half = ndtri(first)[:, None], ndtri(second)[:, None], math.asin(correlation) / 2
    angle = half * (_NODES + 1)
    density = np.exp(-(a**2 + b**2 - 2 * a * b * np.sin(angle)) / (2 * np.cos(angle) ** 2))
    chance: Array = first * second + density @ _WEIGHTS * half / (2 * math.pi)
    return chance


def shared_difficulty(rows: pd.DataFrame) -> float | None:
    """The correlation at which two different steps of one run are both right as often as in these rows.

    Two steps tell nothing unless each went both ways in the runs that they share. That leaves out a step
    which was graded only where an earlier one was right.
    """
    steps, tries = pd.factorize(rows["block"])[0], rows["tries"].to_numpy(float)
    rights = tries * rows["correct"].to_numpy()
    p = np.bincount(steps, rights) / np.bincount(steps, tries)
    if not (in_run := rows["trial"].notna().to_numpy()).any():
        return None
    cells = rows[in_run].groupby(["task", "trial"], observed=True).ngroup().to_numpy(), steps[in_run]
    tried, right = (sparse.csr_array((each[in_run], cells)) for each in (tries, rights))
    pairs, one_right, both_right = (
        (x.T @ y).toarray() for x, y in [(tried, tried), (right, tried), (right, right)]
    )
    varies = (one_right > 0) & (one_right < pairs)
    a, b = np.nonzero(np.triu(varies & varies.T, 1))
    if not len(a):
        return None

    def excess(correlation: float) -> float:
        return float(pairs[a, b] @ both_happen(p[a], p[b], correlation) - both_right[a, b].sum())

    if excess(0) >= -1e-9:
        return 0.0
    return MOST_CORRELATION if excess(MOST_CORRELATION) <= 0 else float(brentq(excess, 0, MOST_CORRELATION))
