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
from reliabudget.views.charts.lines import across, chance, lines, point
from reliabudget.views.charts.plot import BLUE, DASH_DOT, DASHED, DOTTED, GREEN, GREY, SOLID, Plot, Rows
from reliabudget.words import number, percent, plural, short

COIN_FLIP = (0.5, "Coin flip")
_REFERENCES = (0.9, 0.95, 0.99)


def _has_gates(flow: Workflow) -> bool:
    return any(isinstance(block, Checker) for _, block in walk(flow))


def _target(flow: Workflow) -> tuple[float, str]:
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
    rules = [COIN_FLIP]
    if with_target:
        is_crowded = abs(flow.target - 0.5) < 0.06
        rules = [_target(flow), (0.5, "") if is_crowded else COIN_FLIP]
    shaded = [(p.steps_done, *limits) for p, limits in zip(course, band, strict=False)]
    x, y = across("Steps done"), chance(from_zero=False)
    return lines("Still on course", x, series, y=y, rules=rules, band=shaded, height=height)


@lru_cache(maxsize=8)  # The three reference curves seldom change during a drag.
def _chain_rows(p: float, reach: float, log_spaced: bool, with_tips: bool) -> Rows:
    curve = chain_curve(p, reach, log_spaced)
    if not with_tips:
        return [{"x": n, "y": y} for n, y in curve]
    return [point(n, y, f"{plural(n, 'step')} at {percent(p)}: {percent(y)}") for n, y in curve]


def compounding_plot(
    step: TypicalStep, whose: str = "Typical step here", height: int = 120, with_tips: bool = True
) -> Plot:
    """pⁿ for a step, beside 90, 95 and 99%. A long reach gets a log axis, where all four stay apart."""
    own = horizon(step.p)
    reach = max(80, 1.1 * step.n, 1.2 * own if own < math.inf else 0)
    is_log, series, dots, label = reach > 250, {}, [], ""
    curves = [(p, "") for p in _REFERENCES]
    if step.n:
        curves.append((step.p, f"{whose}, "))
    for p, name in curves:
        steps = horizon(p)
        flips = plural(steps, "step") if steps < math.inf else "never"
        entry = f"{name}{percent(p, 2)}: {flips}"
        series[entry] = _chain_rows(p, reach, is_log, with_tips)
        if steps < math.inf and (steps >= 1 or not is_log):
            dots.append(point(steps, 0.5, entry, colour=BLUE if name else GREY))
    if step.n >= 1:
        success = chain_success(step.p, step.n)
        label = f"{plural(step.n, 'step')}: {percent(success, 0)}"
        dots.append(
            point(step.n, success, label, label=label if is_log and success > 0.001 else "", colour=BLUE)
        )
    x = across("Steps in a row, unchecked", log=is_log)
    styles = (GREY, DOTTED), (GREY, DASHED), (GREY, DASH_DOT), (BLUE, SOLID)
    # On a plain axis, other curves would run through a label beside the dot.
    title, corner = "pⁿ and the coin flip", "" if is_log else label
    return lines(title, x, series, styles, rules=[COIN_FLIP], dots=dots, corner=corner, height=height)


def consistency_plot(flow: Workflow, most: int = 10) -> Plot:
    names = ["pass^k: all k pass", "pass@k: at least one passes"]
    names += ["pass^k if trials were independent", "pass@k if trials were independent"]
    rows = consistency(flow, most)
    series = {
        name: [point(row.k, row[column], f"{name}. At k = {row.k}: {percent(row[column])}") for row in rows]
        for column, name in enumerate(names, 1)
    }
    styles = (BLUE, SOLID), (GREEN, DASH_DOT), (BLUE, DOTTED), (GREEN, DOTTED)
    return lines("The same task, tried k times", across("Trials of one task, k"), series, styles)


def correlation_plot(flow: Workflow) -> Plot:
    rows = by_correlation(flow)
    names = ["This design", "No gates"] if _has_gates(flow) else ["This design"]
    series = {
        name: [point(row[0], row[column], f"{name}, at {row[0]:g}: {percent(row[column])}") for row in rows]
        for column, name in enumerate(names, 1)
    }
    now = [row | {"label": "now"} for row in series["This design"] if row["x"] == flow.correlation]
    x, y = across("Correlation between model steps", whole=False), chance(from_zero=False)
    return lines("Success as steps share more difficulty", x, series, y=y, rules=[_target(flow)], dots=now)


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
    x, y = across(cost.label if priced else "New gates", whole=not priced), chance(from_zero=False)
    series = {"The best placing of each number of gates": rows}
    return lines("What more gates buy", x, series, y=y, rules=[_target(plans[0].workflow)], dots=rows)


def curves_plot(
    title: str, x_title: str, curves: dict[str, list[tuple[float, float]]], marked: float
) -> Plot:
    """Success against one setting, with the present setting marked on the first curve."""
    series = {
        name: [point(x, y, f"{name}. {x_title} {number(x)}: {percent(y)}") for x, y in curve]
        for name, curve in curves.items()
    }
    dots = [row | {"label": percent(row["y"])} for row in next(iter(series.values())) if row["x"] == marked]
    return lines(title, across(x_title), series, dots=dots)
