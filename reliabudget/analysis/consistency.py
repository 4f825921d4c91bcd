"""Trying one task again and again: pass^k (all k trials pass) and pass@k (at least one does)."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from reliabudget.analysis.outcomes import success, success_on
from reliabudget.design.blocks import Workflow, routes_in
from reliabudget.design.edits import one_pass, without_gates
from reliabudget.design.values import Count, argument
from reliabudget.model.exits import Array
from reliabudget.model.paths import MOST_ROUTES, Pinned, mean, on_every_path
from reliabudget.model.tasks import Tasks, average

_CHART_CELLS = 400_000  # Blocks × tasks × combinations of paths, which takes about a second


def _classes(flow: Workflow, tasks: Tasks) -> list[tuple[Array | float, Array]]:
    """Tasks with no lasting failure in wait, and the rest: the share of each, and its chance of success."""
    stated = success_on(flow, tasks)
    if not any(tasks.chance(work, "systematic") for _, work, _ in one_pass(flow)):
        return [(1, stated)]
    spared = np.maximum(stated, success_on(flow, replace(tasks, lasting="succeed")))
    unmet = np.minimum(stated, success_on(flow, replace(tasks, lasting="stop")))
    share = np.divide(unmet, spared, out=np.ones_like(unmet), where=spared > 0)
    rest = np.divide(stated - unmet, 1 - share, out=np.zeros_like(unmet), where=share < 1)
    return [(share, spared), (1 - share, np.minimum(rest, spared))]


def _over_tasks(
    flow: Workflow, ks: Sequence[int], chance: Callable[[Array, Array], Array], most: int
) -> Array:
    trials = np.array([[argument("k", k, Count(1, 10**9))] for k in ks], dtype=float)
    pinned = Pinned(flow.steps, most)
    on_paths = flow.replace(steps=pinned.blocks)

    def on_one_path(tasks: Tasks) -> Array:
        return np.array(np.sum([share * chance(x, trials) for share, x in _classes(on_paths, tasks)], axis=0))

    def measure(tasks: Tasks) -> Array:
        batches = on_every_path([pinned], tasks, flow.blocks_inside)
        return np.array(np.sum([mean(on_one_path(each), weights) for each, weights in batches], axis=0))

    return average(flow, measure).clip(0, 1)


def pass_hats(flow: Workflow, ks: Sequence[int], most: int = MOST_ROUTES) -> Array:
    """Of over `most` combinations of paths, it takes a sample of that many."""
    return _over_tasks(flow, ks, np.power, most)


def pass_ats(flow: Workflow, ks: Sequence[int], most: int = MOST_ROUTES) -> Array:
    with np.errstate(divide="ignore"):
        return _over_tasks(flow, ks, lambda passes, k: abs(np.expm1(k * np.log1p(-passes))), most)


def sampling_note(flow: Workflow, most: int = MOST_ROUTES) -> str:
    """What to say beside pass^k where it is not exact."""
    is_sampled = routes_in(flow.steps) > most
    return f"From a sample of {most:,} combinations of paths." if is_sampled else ""


def routes_for_a_chart(flow: Workflow) -> int:
    cells = (1 + flow.blocks_inside) * (100 if flow.correlation else 1)
    return min(max(_CHART_CELLS // cells, 64), MOST_ROUTES)


class ConsistencyRow(NamedTuple):
    k: int
    all_pass: float
    any_passes: float
    all_pass_independent: float
    any_passes_independent: float


def consistency(flow: Workflow, most: int = 10) -> list[ConsistencyRow]:
    """pass^k and pass@k for a chart, beside what independent trials with the same success would give."""
    ks, routes = range(1, most + 1), routes_for_a_chart(flow)
    hats, ats = pass_hats(flow, ks, routes).tolist(), pass_ats(flow, ks, routes).tolist()
    once = hats[0]
    return [ConsistencyRow(k, hats[k - 1], ats[k - 1], once**k, 1 - (1 - once) ** k) for k in ks]


def by_correlation(flow: Workflow) -> list[tuple[float, float, float]]:
    """Success with and without the gates, as correlation goes from 0 to 0.9."""
    bare = without_gates(flow)
    return [
        (rho, success(flow.replace(correlation=rho)), success(bare.replace(correlation=rho)))
        for rho in sorted({*(tenth / 10 for tenth in range(10)), float(flow.correlation)})
    ]
