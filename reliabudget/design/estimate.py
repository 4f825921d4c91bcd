"""A chance with its evidence: how far off it may be, what it rests on, and where it came from.

The evidence belongs to the number, and goes wherever the number goes. A tool that changes a number does so
through `moved_to` or `with_failures`, which keep its doubt. Only new evidence, or typing, starts afresh.
"""

import math
from statistics import NormalDist
from typing import Self

BASES = MEASURED, ASSUMED, CALIBRATED, REQUIREMENT = "measured", "assumed", "calibrated", "required"

LEVEL = 0.9
"""The share of plausible values that a range holds."""
REACH = NormalDist().inv_cdf((1 + LEVEL) / 2)
"""How many standard deviations away the ends of a range are."""
GUESSED_ODDS = 2
"""Our assumption about a guess that is one number: its odds of failing may be this many times more, or less."""

WHAT_IF = "a what-if, from "
"""Starts the origin of a chance whose failures were only supposed to be fewer. Its old value follows."""

Ends = tuple[float, float]


def with_odds(chance: float, factor: float) -> float:
    """The chance whose odds are so many times this one's."""
    return chance * factor / (chance * factor + (1 - chance))


def sample_ends(rate: float, cases: float) -> Ends:
    """Wilson's interval for a rate seen in so many cases. It is symmetric about the rate in log-odds."""
    if rate in (0, 1):
        margin = REACH**2 / (cases + REACH**2)
        return (1 - margin, 1.0) if rate else (0.0, margin)
    spread = math.exp(2 * math.asinh(REACH / (2 * math.sqrt(cases * rate * (1 - rate)))))
    return with_odds(rate, 1 / spread), with_odds(rate, spread)


class Estimate(float):
    """A float that also holds its evidence.

    counts, range: its doubt, if it has its own: successes and trials, or a 90% interval.
    basis: one of BASES. Unless it is stated, counts are measured and any other number is assumed.
    origin: what the tool that set it took it from.
    written: the text that it was typed as, where that is not a plain decimal.
    """

    written: str
    counts: tuple[int, int] | None
    range: Ends | None
    basis: str
    origin: str

    def __new__(
        cls,
        value: float,
        written: str = "",
        *,
        counts: tuple[int, int] | None = None,
        range: Ends | None = None,
        basis: str | None = None,
        origin: str = "",
    ) -> Self:
        number = super().__new__(cls, value)
        number.written, number.counts, number.range = written, counts, range
        number.basis, number.origin = basis or (MEASURED if counts else ASSUMED), origin
        return number

    @classmethod
    def counted(cls, hits: int, trials: int, origin: str = "") -> Self:
        return cls(hits / trials, f"{hits}/{trials}", counts=(hits, trials), origin=origin)

    @classmethod
    def sampled(cls, rate: float, cases: float, origin: str = "") -> Self:
        """A measured rate that tells as much as so many separate cases would."""
        return cls(rate, range=sample_ends(rate, cases), basis=MEASURED, origin=origin)

    @classmethod
    def between(cls, low: float, high: float, written: str = "") -> Self:
        """A guessed range, which is normal in log-odds and evaluates to its median."""
        median = 1 / (1 + math.sqrt((1 - low) / low) * math.sqrt((1 - high) / high))
        return cls(median, written or f"{low!r} to {high!r}", range=(low, high))

    @property
    def has_doubt(self) -> bool:
        """Whether it has counts or a range of its own."""
        return bool(self.counts or self.range)

    @property
    def has_record(self) -> bool:
        """Whether its basis or origin says more than its value does."""
        return bool(self.origin) or self.basis != (MEASURED if self.counts else ASSUMED)

    @property
    def is_what_if(self) -> bool:
        return self.basis == ASSUMED and self.origin.startswith(WHAT_IF)

    @property
    def ends(self) -> Ends:
        """Its 90% range. One number is exact only if it is stated to be measured."""
        value = float(self)
        if self.range:
            return self.range
        if self.counts:
            return sample_ends(value, self.counts[1])
        if self.basis == MEASURED:
            return value, value
        return with_odds(value, 1 / GUESSED_ODDS), with_odds(value, GUESSED_ODDS)

    def recorded(self, basis: str | None = None, origin: str | None = None) -> Self:
        """The same number and doubt, with another basis or origin."""
        return type(self)(
            self,
            self.written,
            counts=self.counts,
            range=self.range,
            basis=basis or self.basis,
            origin=self.origin if origin is None else origin,
        )

    def moved_to(self, value: float, basis: str = ASSUMED, origin: str = "") -> Self:
        """Another value with as much doubt: the same spread in log-odds."""
        if not self.has_doubt or value in (0, 1):
            return type(self)(value, basis=basis, origin=origin)
        start = self._short_of_certain
        factor = value / (1 - value) * (1 - start) / start
        low, high = (with_odds(end, factor) for end in start.ends)
        return type(self)(value, range=(min(low, value), max(high, value)), basis=basis, origin=origin)

    @property
    def failures(self) -> float:
        """The chance of failing. A sample with no failure counts as half of one, so that it can be scaled."""
        return 1 - (self._short_of_certain if self == 1 and self.has_doubt else self)

    def with_failures(self, factor: float, origin: str = "") -> Self:
        """The guess that it fails so many times as often."""
        if factor * self.failures < 1:
            return self.moved_to(1 - factor * self.failures, origin=origin)
        at_best = 1 - factor * (1 - self.ends[1])
        return type(self)(0, range=(0, at_best) if at_best > 0 else None, origin=origin)

    @property
    def _short_of_certain(self) -> "Estimate":
        """At 0 or 1 there are no odds to move, so half a case goes the other way."""
        if 0 < self < 1:
            return self
        low, high = self.ends
        cases = self.counts[1] if self.counts else max(1, REACH**2 / (high - low) - REACH**2)
        return Estimate.sampled(abs(self - 0.5 / cases), cases)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Estimate):
            return float(self) == other
        # 47/50 and 0.94 evaluate alike, but only one has a sample size.
        mine, theirs = ((float(x), x.counts, x.range, x.basis, x.origin) for x in (self, other))
        return mine == theirs

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = float.__hash__

    def __repr__(self) -> str:
        return repr(self.written) if self.has_doubt and self.written else float.__repr__(self)

    def __str__(self) -> str:
        return float.__repr__(self)
