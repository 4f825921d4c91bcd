"""The site's stand-ins give SciPy's answers."""

import math

import numpy as np
import pytest
from scipy import optimize, special

from web.browser import optimize as our_optimize, special as ours

TAILS = 10.0 ** -np.array([1, 2, 4, 8, 12])
CHANCES = np.r_[0, TAILS, np.linspace(0.05, 0.95, 19), 0.5 + 1e-9, 1 - TAILS, 1]
LINE = np.r_[-np.inf, -800, np.linspace(-37, 37, 297), 1e-9, 800, np.inf, np.nan]
# With a first shape of exactly 1,000, SciPy's inverse is itself off by 2e-8.
SHAPES = np.array([0.05, 0.5, 1, 1.5, 3, 14.9, 15, 47.5, 1200, 1e5 + 0.5, 1e6])


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("ndtr", LINE),
        ("expit", LINE),
        ("ndtri", np.r_[CHANCES, 1e-300, -1, 2, np.nan]),
        ("logit", np.r_[CHANCES, -1, 2, np.nan]),
        ("gammaln", np.r_[SHAPES, 0, -1, -2.5, 1e9, np.inf]),
    ],
)
def test_functions_of_one_number(name, values):
    np.testing.assert_allclose(getattr(ours, name)(values), getattr(special, name)(values), rtol=1e-12)
    assert isinstance(getattr(ours, name)(0.25), float)
    assert getattr(ours, name)(np.zeros((2, 0))).shape == (2, 0)


@pytest.mark.parametrize("a", SHAPES)
def test_the_beta_distribution_and_its_inverse(a):
    b = SHAPES[:, None]
    # SciPy's own inverse is loose far out in the tails.
    quantiles = CHANCES[(abs(CHANCES - 0.5) < 0.5 - 1e-9) | (CHANCES % 1 == 0)]
    found = special.betaincinv(a, b, quantiles)
    np.testing.assert_allclose(ours.betaincinv(a, b, quantiles), found, rtol=1e-10, atol=1e-300)
    for x in (CHANCES, found):
        np.testing.assert_allclose(ours.betainc(a, b, x), special.betainc(a, b, x), rtol=1e-10, atol=1e-200)
    assert isinstance(ours.betaincinv(a, 3, 0.025), float)


def test_the_inverse_of_the_gamma_distribution():
    a, quantiles = SHAPES[SHAPES < 1e6, None], CHANCES
    np.testing.assert_allclose(
        ours.gammaincinv(a, quantiles), special.gammaincinv(a, quantiles), rtol=1e-11, atol=1e-290
    )


@pytest.mark.parametrize(
    ("f", "a", "b"),
    [
        (lambda x: x**3 - 2, 0, 5),
        (lambda x: math.exp(-x) - 1e-9, 0, 700),
        (lambda x: (x - 1) ** 9, -3, 2),
        (lambda x: 1 if x > math.pi else -1, 0, 10),
        (lambda x: math.inf if x > 3 else x - 1, 0, 100),
        (lambda x: x, 0, 1),
    ],
)
def test_roots(f, a, b):
    assert our_optimize.brentq(f, a, b) == pytest.approx(optimize.brentq(f, a, b, maxiter=500), abs=1e-11)
    with pytest.raises(ValueError, match="different signs"):
        our_optimize.brentq(lambda x: 1 + x * x, a, b)
