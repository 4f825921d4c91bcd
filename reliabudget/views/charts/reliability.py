"""Line charts of what a design does."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from reliabudget.advice.placement import GatePlan
from reliabudget.analysis.compounding import TypicalStep, chain_curve, chain_success, horizon
from reliabudget.analysis.consistency import by_correlation, consistency
from reliabudget.analysis.course import Point, on_course
from reliabudget.analysis.metrics import METRICS
from reliabudget.design.blocks import Checker, Workflow
from reliabudget.design.edits import walk, without_gates
from reliabudget.views.charts.designs import DASH_DOT, DASHED, DOTTED, SOLID, Lines, point
from reliabudget.views.charts.plot import BLUE, GREEN, GREY, PINK, Plot, Rows
from reliabudget.words import number, percent, plural, short

COIN_FLIP = (0.5, "Coin flip")
_REFERENCES = (0.9, 0.95, 0.99)


def _has_gates(flow: Workflow) -> bool:
    return any(isinstance(block, Checker) for _, block in walk(flow))


def target_rule(flow: Workflow) -> tuple[float, str]:
    return flow.target, f"Target {percent(flow.target, 4)}"


def course_plot(
    flow: Workflow,
    band: Sequence[tuple[float, float]] = (),
    height: int = 130,
    with_target: bool = True,
    with_tips: bool = True,
) -> Plot:
    def rows(course: list[Point]) -> Rows:
        if not with_tips:
            return [{"x": p.steps_done, "y": p.chance} for p in course]
        return [
            point(p.steps_done, p.chance, f"{short(p.name)}: {percent(p.chance)}", at=p.address)
            for p in course
        ]

    course = on_course(flow)
    series = {"This design" + (", 90% range" if band else ""): rows(course)}
    if _has_gates(flow):
        series["No gates"] = rows(on_course(without_gates(flow)))
    crowded = abs(flow.target - 0.5) < 0.06
    return Lines("Steps done", from_zero=False, height=height).plot(
        "Still on course",
        series,
        rules=[target_rule(flow), (0.5, "") if crowded else COIN_FLIP] if with_target else [COIN_FLIP],
        band=[(p.steps_done, *limits) for p, limits in zip(course, band, strict=False)],
    )


@lru_cache(maxsize=8)  # The three reference curves seldom change during a drag.
def _chain_rows(p: float, reach: float, log_spaced: bool, with_tips: bool) -> Rows:
    curve = chain_curve(p, reach, log_spaced)
    if not with_tips:
        return [{"x": n, "y": chance} for n, chance in curve]
    return [
        point(n, chance, f"{plural(n, 'step')} at {percent(p)}: {percent(chance)}") for n, chance in curve
    ]


def compounding_plot(
    step: TypicalStep, whose: str = "Typical step here", height: int = 120, with_tips: bool = True
) -> Plot:
    """pⁿ for a step, beside 90, 95 and 99%. A long reach gets a log axis, where all four stay apart."""
    own = horizon(step.p)
    reach = max(80, 1.1 * step.n, 1.2 * own if own < math.inf else 0)
    greys = ((GREY, DOTTED), (GREY, DASHED), (GREY, DASH_DOT))
    design = Lines("Steps in a row, unchecked", (*greys, (BLUE, SOLID)), log_x=reach > 250, height=height)
    series, dots = {}, []
    curves = [(p, "") for p in _REFERENCES]
    if step.n:
        curves.append((step.p, f"{whose}, "))
    for p, name in curves:
        steps = horizon(p)
        flips = plural(steps, "step") if steps < math.inf else "never"
        label = f"{name}{percent(p, 2)}: {flips}"
        series[label] = _chain_rows(p, reach, design.log_x, with_tips)
        if steps < math.inf and (steps >= 1 or not design.log_x):
            dots.append(point(steps, 0.5, label, colour=BLUE if name else GREY))
    if step.n >= 1:
        chance = chain_success(step.p, step.n)
        label = f"{plural(step.n, 'step')}: {percent(chance, 0)}"
        dots.append(point(step.n, chance, label, label=label if chance > 0.001 else "", colour=BLUE))
    return design.plot("pⁿ and the coin flip", series, rules=[COIN_FLIP], dots=dots)


CONSISTENCY = Lines(
    "Trials of one task, k", ((BLUE, SOLID), (GREEN, DASH_DOT), (BLUE, DOTTED), (GREEN, DOTTED))
)
ALL_PASS, ANY_PASSES = "pass^k: all k pass", "pass@k: at least one passes"


def consistency_plot(flow: Workflow, most: int = 10) -> Plot:
    names = [ALL_PASS, ANY_PASSES, "pass^k if trials were independent", "pass@k if trials were independent"]
    rows = consistency(flow, most)
    series = {
        name: [point(row.k, row[column], f"{name}. At k = {row.k}: {percent(row[column])}") for row in rows]
        for column, name in enumerate(names, 1)
    }
    return CONSISTENCY.plot("The same task, tried k times", series)


def correlation_plot(flow: Workflow) -> Plot:
    rows = by_correlation(flow)
    names = ["This design", "No gates"] if _has_gates(flow) else ["This design"]
    series = {
        name: [point(row[0], row[column], f"{name}, at {row[0]:g}: {percent(row[column])}") for row in rows]
        for column, name in enumerate(names, 1)
    }
    now = [row | {"label": "now"} for row in series["This design"] if row["x"] == flow.correlation]
    design = Lines("Correlation between model steps", from_zero=False, whole_x=False)
    return design.plot("Success as steps share more difficulty", series, rules=[target_rule(flow)], dots=now)


def plans_plot(plans: Sequence[GatePlan]) -> Plot:
    """Success against cost, or against the number of gates where cost does not rise with each."""
    priced = len(plans) > 1 and all(more.cost > fewer.cost for fewer, more in pairwise(plans))
    # Costs bunch up as gates are added, so only a few dots can carry a number.
    labelled = (0, plans[-1].gates // 2, plans[-1].gates) if priced else ()
    cost, rows = METRICS["cost"], []
    for plan in plans:
        gates, price = plural(plan.gates, "gate"), cost.shown(plan.cost, plan.workflow.currency)
        tip = f"{gates}: {percent(plan.success)}" + (f", at {price} a run" if plan.cost else "")
        label = gates if plan.gates in labelled else ""
        rows.append(point(plan.cost if priced else plan.gates, plan.success, tip, label=label))
    design = Lines(cost.label if priced else "New gates", from_zero=False, whole_x=not priced)
    series = {"The best placing of each number of gates": rows}
    return design.plot("What more gates buy", series, rules=[target_rule(plans[0].workflow)], dots=rows)


def curves_plot(
    title: str, x_title: str, curves: dict[str, list[tuple[float, float]]], marked: float
) -> Plot:
    """Success against one setting, with the present setting marked on the first curve."""
    series = {
        name: [point(x, chance, f"{name}. {x_title} {number(x)}: {percent(chance)}") for x, chance in curve]
        for name, curve in curves.items()
    }
    dots = [row | {"label": percent(row["y"])} for row in next(iter(series.values())) if row["x"] == marked]
    design = Lines(x_title, ((BLUE, SOLID), (GREY, DASHED), (PINK, DOTTED)))
    return design.plot(title, series, dots=dots)
