"""Charts of what was measured."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from reliabudget.evidence.calibration import Calibration
from reliabudget.evidence.long_tasks import Horizons
from reliabudget.evidence.meltdown import Meltdowns
from reliabudget.evidence.production import ProductionCheck
from reliabudget.evidence.runs import ALL_PASS, ANY_PASS, FORECAST, INDEPENDENT, Runs
from reliabudget.views.charts.designs import (
    DASH_DOT,
    DASHED,
    DOTTED,
    LABEL,
    SOLID,
    SPACED_LABELS,
    TIP,
    Grid,
    Lines,
    point,
)
from reliabudget.views.charts.plot import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PINK,
    RED,
    UNRANKED,
    Plot,
    Rows,
    Spec,
    category,
    layer,
    quantity,
    ranked,
)
from reliabudget.words import number, percent, plural, short


def _figure(x: float, row: dict[Any, Any], **more: Any) -> dict[str, Any]:
    behind = f"{plural(row['tasks'], 'task')}, {plural(row['trials'], 'trial')}"
    tip = (
        f"{row['name']}: {percent(row['value'])} ({percent(row['low'])} to {percent(row['high'])}; {behind})"
    )
    return point(x, row["value"], tip, **more)


def _band(table: pd.DataFrame, x: str) -> list[tuple[float, float, float]]:
    return [(row[x], row["low"], row["high"]) for row in table.to_dict("records")]


def _curve(table: pd.DataFrame, x: str, y: str, name: str) -> Rows:
    return [
        point(row[x], row[y], f"{name}, at {number(row[x])}: {percent(row[y])}")
        for row in table.to_dict("records")
    ]


def runs_plot(runs: Runs, up_to: int | None = None) -> Plot:
    curve = runs.curve(up_to)
    series = {
        measure: [_figure(row["k"], row) for row in curve[curve["measure"] == measure].to_dict("records")]
        for measure in (ALL_PASS, ANY_PASS, INDEPENDENT, FORECAST)
    }
    if series[FORECAST]:
        series[FORECAST].insert(0, series[ALL_PASS][-1])
    styles = ((BLUE, SOLID), (GREEN, DASH_DOT), (GREY, DOTTED), (PINK, DASHED))
    tasks = plural(curve["tasks"].iloc[0], "task")
    reach = min(runs.comparable_k, curve["k"].max())
    if curve["tasks"].iloc[0] < runs.tasks:
        tasks = f"the {tasks} with {reach} trials or more"
    elif runs.beyond_comparable:
        tasks += f" up to k = {reach}"
    return (
        Lines("Trials of one task, k", styles, height=190)
        .plot(
            f"Measured on {tasks}, with 95% intervals",
            series,
            dots=series[ALL_PASS],
            band=_band(curve[curve["measure"].isin([ALL_PASS, FORECAST])], "k"),
        )
        ._replace(notes=runs.notes)
    )


def calibration_plot(calibration: Calibration) -> Plot:
    table = calibration.table
    names = {
        "measured": "Measured, with its 95% interval",
        "predicted": "Calibrated design",
        "before": "Design before",
    }
    series = {name: _curve(table, "k", column, name) for column, name in names.items()}
    design = Lines(
        "Trials of one task, k", ((BLUE, SOLID), (ORANGE, DASHED), (GREY, DOTTED)), "pass^k", height=190
    )
    return design.plot(
        "Predicted against measured", series, dots=series[names["measured"]], band=_band(table, "k")
    )._replace(notes=table.attrs["notes"])


@dataclass(frozen=True)
class Periods:
    """A rate in each period with its interval, beside the level that was predicted."""

    y_title: str
    height: int = 190

    def layers(self) -> list[Spec]:
        y_axis, x_axis = {"format": "~%", "tickCount": 5}, {"labelExpr": UNRANKED, "labelAngle": 0}
        level = {"y": quantity("y", title=self.y_title, axis=y_axis, scale={"zero": False})}
        place = level | {"x": category("period", title=None, axis=x_axis | SPACED_LABELS)}
        marked = place | TIP | {"color": category("colour", scale=None)}
        return [
            layer("rules", "rule", level, color=INK, opacity=0.55, strokeDash=[6, 3]),
            layer("rules", "text", level | LABEL, x="width", align="left", dx=5),
            layer("periods", "rule", marked | {"y": quantity("low"), "y2": {"field": "high"}}, strokeWidth=2),
            layer("periods", "circle", marked, size=60, opacity=1, aria=True),
            layer("periods", "text", place | LABEL, align="right", dx=-7),
        ]


def production_plot(found: ProductionCheck) -> Plot:
    """A log with no periods is one period."""
    at, rows = found.watched, []
    for rank, (label, rates) in enumerate((found.periods or {"All runs": found.rates}).items()):
        rate = rates[at]
        _, observed, interval, runs, verdict = rate.cells()
        row = {"period": ranked(rank, short(label.partition(" to ")[0], 18)), "y": rate.runs / rate.total}
        row |= {"low": rate.low, "high": rate.high, "tip": f"{label}: {observed} ({interval}; {runs} runs)"}
        rows.append(
            row | ({"colour": RED, "label": verdict} if verdict == "worse" else {"colour": BLUE, "label": ""})
        )
    rules = [{"y": rate.predicted, "label": f"Design {percent(rate.predicted)}"}]
    title = f"“{rate.label}” in production, with 99% intervals"
    return Plot(title, Periods("Share of runs"), {"periods": rows, "rules": rules}, notes=found.log.notes)


def horizons_plot(horizons: Horizons) -> Plot:
    names = {"fitted": "Fitted; dots are measured", "constant_rate": "At a constant failure rate"}
    measured = [_figure(row["length"], row) for row in horizons.measured.to_dict("records")]
    levels = horizons.horizons.to_dict("records")
    rules = [(row["level"], f"{percent(row['level'])} at length {number(row['length'])}") for row in levels]
    series = {name: _curve(horizons.curve, "length", column, name) for column, name in names.items()}
    design = Lines("Task length", y_title="Success", log_x=True, height=190)
    return design.plot("Success against task length", series, rules=rules, dots=measured)._replace(
        notes=horizons.notes
    )


def decay_plot(decay: pd.DataFrame) -> Plot:
    table = decay.assign(position=range(1, len(decay) + 1))
    rows = [_figure(row["position"], row, label=short(row["band"], 18)) for row in table.to_dict("records")]
    name = f"{table['name'].iloc[0]}, with its 95% interval"
    design = Lines("Band of task length, shortest first", height=190)
    return design.plot(
        "Reliability as tasks get longer", {name: rows}, dots=rows, band=_band(table, "position")
    )._replace(notes=decay.attrs.get("notes", ()))


def meltdown_plot(meltdowns: Meltdowns) -> Plot:
    entropy = meltdowns.entropy
    names = {True: "Mean of runs that melt down; dots are onsets", False: "Mean of the other runs"}
    means = entropy.groupby(["melted", "step"], as_index=False)[["entropy"]].mean().to_dict("records")
    series = {
        name: [
            point(r["step"], r["entropy"], f"Call {r['step']}: {r['entropy']:.2f} bits")
            for r in means
            if r["melted"] == melted
        ]
        for melted, name in names.items()
    }
    styles = tuple(
        style for style, rows in zip([(RED, SOLID), (GREY, DASHED)], series.values(), strict=True) if rows
    )
    onsets = entropy[entropy["onset"]].head(500).to_dict("records")
    dots = [
        point(row["step"], row["entropy"], f"Run {row['run']} melts down at call {row['step']}")
        for row in onsets
    ]
    design = Lines(
        "Tool call",
        styles,
        f"Entropy of the last {meltdowns.window} tools, bits",
        y_is_chance=False,
        height=190,
    )
    return design.plot(
        "Meltdown onset", series, rules=[(meltdowns.threshold, "Threshold")], dots=dots
    )._replace(notes=meltdowns.notes)


def surface_plot(surface: pd.DataFrame) -> Plot:
    def labels(axis: str) -> dict[Any, str]:
        levels = sorted(set(surface[axis]))
        return {
            level: ranked(i, level if isinstance(level, str) else number(level))
            for i, level in enumerate(levels)
        }

    columns, rows = labels("perturbation"), labels("fault_rate")
    cells = [
        {"column": columns[row["perturbation"]], "row": rows[row["fault_rate"]], "chance": row["value"]}
        | {"label": percent(row["value"]), "tip": _figure(0, row)["tip"]}
        for row in surface.to_dict("records")
    ]
    return Plot(
        f"{surface['name'].iloc[0]} under stress",
        Grid("Perturbation level", "Fault rate"),
        {"cells": cells},
        notes=surface.attrs.get("notes", ()),
    )
