"""What a count of hits in some trials says about their rate."""

import math

from scipy.special import betaincinv, ndtri


def rate_interval(hits: int, trials: int, level: float) -> tuple[float, float]:
    """Wilson's score interval, which keeps some width at no hits and at no misses."""
    pull = float(ndtri((1 + level) / 2)) ** 2
    centre = (hits + pull / 2) / (trials + pull)
    reach = math.sqrt(pull * (hits * (trials - hits) / trials + pull / 4)) / (trials + pull)
    return (centre - reach if hits else 0.0), (centre + reach if hits < trials else 1.0)


def exact_interval(hits: int, trials: int, risk: float) -> tuple[float, float]:
    """Clopper and Pearson's interval, which misses the true rate with at most this `risk`, half at each end."""
    low = betaincinv(hits, trials - hits + 1, risk / 2) if hits else 0
    high = betaincinv(hits + 1, trials - hits, 1 - risk / 2) if hits < trials else 1
    return float(low), float(high)
