"""The functions of scipy.special that the Designer calls, from NumPy and the standard library."""

import math
from collections.abc import Callable
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]

_NORMAL = NormalDist()
_STIRLING = (1 / 1188, -1 / 1680, 1 / 1260, -1 / 360, 1 / 12)
_ENDLESS = 1e30  # With this as its second shape, a beta variable's odds are a scaled gamma variable.

quietly = np.errstate(all="ignore")  # Like SciPy's, they answer inf or nan with no warning.


def _each(function: Callable[[float], float], x: ArrayLike) -> Any:
    values = np.asarray(x, float)
    return np.fromiter(map(function, values.ravel().tolist()), float, values.size).reshape(values.shape)[()]


def _floats(*values: ArrayLike) -> tuple[Array, ...]:
    return np.broadcast_arrays(*(np.asarray(each, float) for each in values))


@quietly
def expit(x: ArrayLike) -> Any:
    return 1 / (1 + np.exp(-np.asarray(x, float)))


@quietly
def logit(p: ArrayLike) -> Any:
    p = np.asarray(p, float)
    return np.where(abs(p - 0.5) < 0.2, 2 * np.arctanh(2 * p - 1), np.log(p / (1 - p)))[()]


def ndtr(x: ArrayLike) -> Any:
    return _each(math.erfc, np.divide(x, -math.sqrt(2))) / 2


def ndtri(p: ArrayLike) -> Any:
    ends = {0.0: -math.inf, 1.0: math.inf}
    return _each(lambda each: _NORMAL.inv_cdf(each) if 0 < each < 1 else ends.get(each, math.nan), p)


def gammaln(x: ArrayLike) -> Any:
    return _each(lambda each: math.inf if each <= 0 and each.is_integer() else math.lgamma(each), x)


def _beyond_stirling(n: Array) -> Any:
    """What Stirling's formula leaves out of log Γ(n)."""
    small = np.minimum(n, 15)
    exact = gammaln(small) - (small - 0.5) * np.log(small) + small - math.log(2 * math.pi) / 2
    return np.where(n < 15, exact, np.polyval(_STIRLING, n**-2) / n)


def _log_peak(a: Array, b: Array) -> Any:
    """The log of x^a (1-x)^b / B(a, b) at its highest. Sums of log Γ would lose the digits of large counts."""
    rest = _beyond_stirling(a + b) - _beyond_stirling(a) - _beyond_stirling(b)
    return np.log(a * b / (2 * math.pi * (a + b))) / 2 + rest


def _log_fall(a: Array, b: Array, log_x: Array, gap: Array) -> Any:
    """How far the log of x^a lies below its tangent at the peak, where x is a / (a + b)."""
    near = a * np.log1p(-gap / a)
    return gap + np.where(abs(gap) < a / 2, near, a * (log_x + np.log1p(b / a)))


def _fraction(a: Array, b: Array, x: Array, gap: Array) -> Any:
    """DiDonato and Morris's continued fraction for the lower tail (ACM algorithm 708), by Lentz's method."""
    value = above = a * (gap + 1) / (a + 1)
    below, m = np.zeros_like(value), 0
    unsettled = np.ones(value.shape, bool)
    while unsettled.any():
        m += 1
        share = m * (b - m) * x / (a + (2 * m - 1))
        top = share * (a + (m - 1)) * (a + b + (m - 1)) * x / (a + (2 * m - 1))
        bottom = m + share + (a + m) * (gap + 1 + m * (2 - x)) / (a + (2 * m + 1))
        above, below = bottom + top / above, 1 / (bottom + top * below)
        value = value * np.where(unsettled, above * below, 1)
        unsettled &= abs(above * below - 1) > 1e-15
    return value


def _log_beta(a: Array, b: Array, log_x: Array, log_y: Array, log_peak: Array) -> tuple[Any, Any]:
    """The logs of the beta distribution's lower tail at x = 1 - y, and of its slope against logit x."""
    x, y = np.exp(log_x), np.exp(log_y)
    gap = a * y - b * x
    log_slope = log_peak + _log_fall(a, b, log_x, gap) + _log_fall(b, a, log_y, -gap)
    is_low = gap + y - x >= 0  # The fraction is quick only for the tail that x is in.
    shapes = np.where(is_low, (a, b, x, gap), (b, a, y, -gap))
    log_tail = log_slope - np.log(_fraction(*shapes))
    return np.where(is_low, log_tail, np.log1p(-np.exp(log_tail))), log_slope


@quietly
def betainc(a: ArrayLike, b: ArrayLike, x: ArrayLike) -> Any:
    log_peak = _log_peak(*_floats(a, b))
    a, b, x = _floats(a, b, x)
    return np.exp(_log_beta(a, b, np.log(x), np.log1p(-x), log_peak)[0])[()]


def _logit_quantile(a: ArrayLike, b: ArrayLike, q: ArrayLike) -> Any:
    """By Newton's method on the smaller tail. Its log is concave in logit x, so every start converges."""
    log_peak = _log_peak(*_floats(a, b))
    a, b, q = _floats(a, b, q)
    is_low = q <= 0.5
    a, b, tail = np.where(is_low, (a, b, q), (b, a, 1 - q))
    width = np.sqrt(1 / a + 1 / b)
    t = np.log(a / b) + ndtri(tail) * width
    for _ in range(100):
        log_tail, log_slope = _log_beta(a, b, -np.logaddexp(0, -t), -np.logaddexp(0, t), log_peak)
        step = np.where(tail == 0, 0, (log_tail - np.log(tail)) * np.exp(log_tail - log_slope))
        t = t - step
        if not np.any(abs(step) > 1e-8 * width):  # The next step would be about the square of this one.
            break
    return np.where(is_low, t, -t)


@quietly
def betaincinv(a: ArrayLike, b: ArrayLike, q: ArrayLike) -> Any:
    return expit(_logit_quantile(a, b, q))


@quietly
def gammaincinv(a: ArrayLike, q: ArrayLike) -> Any:
    return _ENDLESS * np.exp(_logit_quantile(a, _ENDLESS, q))
