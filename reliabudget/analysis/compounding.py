"""pⁿ, solved for each of its parts, and a workflow's typical step."""

import math
from typing import NamedTuple

from reliabudget.analysis.metrics import SUCCESS
from reliabudget.design.blocks import CHANCE, Workflow
from reliabudget.design.edits import one_pass
from reliabudget.design.values import Amount, argument


def horizon(p: float | str, level: float | str = 0.5) -> float:
    """How many steps at `p` it takes for success to fall to `level`. It is ln(level) / ln(p).

    p: the chance that one step is right.
    level: the success to fall to. The default is the coin flip.

    >>> round(rb.horizon("95%"), 1)
    13.5
    """
    chance, floor = argument("p", p, CHANCE), argument("level", level, CHANCE)
    if chance == 0 or floor == 1 > chance:
        return 0.0
    return math.inf if chance == 1 or floor == 0 else math.log(floor) / math.log(chance)


def required_p(n: float, target: float | str) -> float:
    """The `p` that each of `n` steps needs, for all of them to be right with chance `target`: its n-th root.

    n: the steps in a row.
    target: the success wanted.

    >>> round(rb.required_p(20, "90%"), 4)
    0.9947
    """
    return float(argument("target", target, CHANCE) ** (1 / argument("n", n, Amount(positive=True))))


def chain_success(p: float, n: float) -> float:
    """Never 0 merely because a float is too small."""
    return max(float(p**n), math.ulp(0)) if p else float(p**n)


def chain_curve(p: float, reach: float, log_spaced: bool) -> list[tuple[float, float]]:
    """pⁿ at whole numbers of steps, up to `reach`."""
    steps = {round(reach ** (i / 40) if log_spaced else reach * (i / 40) ** 1.5) for i in range(41)}
    return [(n, chain_success(p, n)) for n in sorted(steps)]


def nines(p: float) -> float:
    """0.9 is one nine, and 0.999 is three."""
    return abs(math.log10(1 - p)) if p < 1 else math.inf


def from_nines(count: float) -> float:
    """The nearest chance that is short to write."""
    return round(1 - float(f"{10**-count:.2g}"), 12)


def most_steps(p: float, target: float) -> float:
    """The longest chain that still meets the target. Infinite at a `p` of 1."""
    steps = horizon(p, target)
    return steps if steps == math.inf else math.floor(steps * (1 + 1e-12))


def meets(success: float, target: float) -> bool:
    """Rounding error must not fail a design that is exactly on target."""
    return bool(SUCCESS.margin(success, target) >= 0)


class TypicalStep(NamedTuple):
    n: float  # Model steps and loop turns in one pass with no retries
    p: float  # The geometric mean of their p


def typical_step(flow: Workflow) -> TypicalStep:
    steps = [(calls, work.p) for _, work, calls in one_pass(flow) if calls and work.model_driven]
    n = sum(count for count, _ in steps)
    if any(p == 0 for _, p in steps):
        return TypicalStep(n, 0.0)
    return TypicalStep(n, math.exp(sum(count / n * math.log(p) for count, p in steps)))
