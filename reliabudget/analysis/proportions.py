"""What a count of hits in some trials says about their rate."""

from scipy.special import betaincinv


def exact_interval(hits: int, trials: int, risk: float) -> tuple[float, float]:
    """Clopper and Pearson's interval, which misses the true rate with at most this `risk`, half at each end."""
    low = betaincinv(hits, trials - hits + 1, risk / 2) if hits else 0
    high = betaincinv(hits + 1, trials - hits, 1 - risk / 2) if hits < trials else 1
    return float(low), float(high)
