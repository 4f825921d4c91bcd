"""The root finder of scipy.optimize that the Designer calls."""

from collections.abc import Callable


def brentq(
    f: Callable[[float], float], a: float, b: float, xtol: float = 2e-12, rtol: float = 9e-16
) -> float:
    """A root between `a` and `b`, by Chandrupatla's method: a parabola where that is safe, and else halving."""
    fa, fb = float(f(a)), float(f(b))
    if fa == 0 or fb == 0:
        return a if fa == 0 else b
    if (fa > 0) == (fb > 0):
        raise ValueError("f(a) and f(b) must have different signs")
    along = 0.5
    while True:
        x = a + along * (b - a)
        fx = float(f(x))
        if (fx > 0) == (fa > 0):
            c, fc = a, fa
        else:
            c, fc, b, fb = b, fb, a, fa
        a, fa = x, fx
        best = a if abs(fa) < abs(fb) else b
        least = (xtol + rtol * abs(best)) / abs(b - a) / 2
        if fa == 0 or least >= 0.5:
            return best
        place, rise, along = (a - b) / (c - b), (fa - fb) / (fc - fb), 0.5
        if rise * rise < place and (1 - rise) * (1 - rise) < 1 - place:
            along = fa / (fb - fa) * fc / (fb - fc) + (c - a) / (b - a) * fa / (fc - fa) * fb / (fc - fb)
        along = min(max(along, least), 1 - least)
