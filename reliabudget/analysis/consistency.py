"""Trying one task again and again: pass^k (all k trials pass) and pass@k (at least one does)."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from reliabudget.analysis.outcomes import success, success_on
from reliabudget.design.blocks import Workflow
from reliabudget.design.edits import one_pass, without_gates
from reliabudget.design.values import Count, argument
from reliabudget.model.exits import Array
from reliabudget.model.tasks import Tasks, average


def _classes(flow: Workflow, tasks: Tasks) -> list[tuple[Array | float, Array]]:
    """Tasks with no lasting failure in wait, and the rest: the share of each, and its chance of success."""
    stated = success_on(flow, tasks)
    if not any(work.systematic for _, work, _ in one_pass(flow)):
        return [(1, stated)]
    spared = np.maximum(stated, success_on(flow, replace(tasks, lasting="succeed")))
    unmet = np.minimum(stated, success_on(flow, replace(tasks, lasting="stop")))
    share = np.divide(unmet, spared, out=np.ones_like(unmet), where=spared > 0)
    rest = np.divide(stated - unmet, 1 - share, out=np.zeros_like(unmet), where=share < 1)
    return [(share, spared), (1 - share, np.minimum(rest, spared))]


def _over_tasks(flow: Workflow, ks: Sequence[int], chance: Callable[[Array, Array], Array]) -> Array:
    trials = np.array([[argument("k", k, Count(1, 10**9))] for k in ks], dtype=float)

    def measure(tasks: Tasks) -> Array:
        mean: Array = np.sum([share * chance(each, trials) for share, each in _classes(flow, tasks)], axis=0)
        return mean

    return average(flow, measure).clip(0, 1)


def pass_hats(flow: Workflow, ks: Sequence[int]) -> Array:
    return _over_tasks(flow, ks, np.power)


def pass_ats(flow: Workflow, ks: Sequence[int]) -> Array:
    with np.errstate(divide="ignore"):
        return _over_tasks(flow, ks, lambda passes, k: abs(np.expm1(k * np.log1p(-passes))))


class Consistency(NamedTuple):
    k: int
    all_pass: float
    any_passes: float
    all_pass_independent: float
    any_passes_independent: float


def consistency(flow: Workflow, most: int = 10) -> list[Consistency]:
    """pass^k and pass@k, beside what independent trials with the same success would give."""
    ks = range(1, most + 1)
    hats, ats = pass_hats(flow, ks).tolist(), pass_ats(flow, ks).tolist()
    once = hats[0]
    return [Consistency(k, hats[k - 1], ats[k - 1], once**k, 1 - (1 - once) ** k) for k in ks]


def by_correlation(flow: Workflow) -> list[tuple[float, float, float]]:
    """Success with and without the gates, as correlation goes from 0 to 0.9."""
    bare = without_gates(flow)
    return [
        (rho, success(flow.replace(correlation=rho)), success(bare.replace(correlation=rho)))
        for rho in sorted({*(tenth / 10 for tenth in range(10)), float(flow.correlation)})
    ]
