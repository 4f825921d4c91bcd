"""Charts of what was measured."""

from typing import Any

import pandas as pd

from reliabudget.evidence.calibration import Calibration
from reliabudget.evidence.long_tasks import Horizons
from reliabudget.evidence.meltdown import Meltdowns
from reliabudget.evidence.production import ProductionCheck
from reliabudget.evidence.runs import ALL_PASS, ANY_PASS, FORECAST, INDEPENDENT, Runs
from reliabudget.views.charts import plot
from reliabudget.views.charts.lines import across, chance, lines, point
from reliabudget.views.charts.plot import (
    BLUE,
    DASHED,
    DOTTED,
    GREY,
    SOLID,
    Plot,
    Rows,
    category,
    layer,
    quantity,
)
from reliabudget.words import number, percent, plural, short


def _figure(x: float, row: dict[Any, Any], **more: Any) -> dict[str, Any]:
    behind = f"{plural(row['tasks'], 'task')}, {plural(row['trials'], 'trial')}"
    interval = f"{percent(row['low'])} to {percent(row['high'])}"
    return point(x, row["value"], f"{row['name']}: {percent(row['value'])} ({interval}; {behind})", **more)


def _band(table: pd.DataFrame, x: str) -> list[tuple[float, float, float]]:
    return list(zip(table[x], table["low"], table["high"], strict=True))


def _curves(table: pd.DataFrame, x: str, **names: str) -> dict[str, Rows]:
    """A series for each of these columns, under the name given to it."""
    return {
        name: [point(at, y, f"{name}, at {number(at)}: {percent(y)}") for at, y in table[[x, column]].values]
        for column, name in names.items()
    }


def runs_plot(runs: Runs, up_to: int | None = None) -> Plot:
    curve = runs.curve(up_to)
    series = {
        measure: [_figure(row["k"], row) for row in curve[curve["measure"] == measure].to_dict("records")]
        for measure in (ALL_PASS, ANY_PASS, INDEPENDENT, FORECAST)
    }
    if series[FORECAST]:
        series[FORECAST].insert(0, series[ALL_PASS][-1])
    styles = (BLUE, SOLID), (plot.GREEN, plot.DASH_DOT), (GREY, DOTTED), (plot.PINK, DASHED)
    tasks = plural(curve["tasks"].iloc[0], "task")
    reach = min(runs.comparable_k, curve["k"].max())
    if curve["tasks"].iloc[0] < runs.tasks:
        tasks = f"the {tasks} with {reach} trials or more"
    elif runs.beyond_comparable:
        tasks += f" up to k = {reach}"
    title, x = f"Measured on {tasks}, with 95% intervals", across("Trials of one task, k")
    band = _band(curve[curve["measure"].isin([ALL_PASS, FORECAST])], "k")
    return lines(title, x, series, styles, dots=series[ALL_PASS], band=band, notes=runs.notes)


def calibration_plot(calibration: Calibration) -> Plot:
    table, measured = calibration.table, "Measured, with its 95% interval"
    series = _curves(table, "k", measured=measured, predicted="Calibrated design", before="Design before")
    title, x, y = "Predicted against measured", across("Trials of one task, k"), chance("pass^k")
    styles = (BLUE, SOLID), (plot.ORANGE, DASHED), (GREY, DOTTED)
    band, notes = _band(table, "k"), table.attrs["notes"]
    return lines(title, x, series, styles, y=y, dots=series[measured], band=band, notes=notes)


def production_plot(found: ProductionCheck) -> Plot:
    """A rate in each period with its interval, beside the design's. A log with no periods is one period."""
    rows = []
    for rank, (label, rates) in enumerate((found.periods or {"All runs": found.rates}).items()):
        rate = rates[found.watched]
        _, observed, interval, runs, verdict = rate.cells()
        row = {
            "period": plot.with_rank(rank, short(label.partition(" to ")[0], 18)),
            "y": rate.runs / rate.total,
        }
        row |= {"low": rate.low, "high": rate.high, "tip": f"{label}: {observed} ({interval}; {runs} runs)"}
        row |= {"colour": plot.RED, "label": verdict} if verdict == "worse" else {"colour": BLUE, "label": ""}
        rows.append(row)
    x = category(
        "period", title=None, axis={"labelExpr": plot.UNRANKED, "labelAngle": 0} | plot.SPACED_LABELS
    )
    place = {"x": x, "y": quantity("y", title="Share of runs", axis=plot.PERCENTS, scale={"zero": False})}
    marked = place | plot.TIP | {"color": category("colour", scale=None)}
    layers = [
        *plot.level_rules(place["y"]),
        layer("periods", "rule", marked | {"y": quantity("low"), "y2": {"field": "high"}}, strokeWidth=2),
        layer("periods", "circle", marked, size=60, opacity=1, aria=True),
        layer("periods", "text", place | plot.LABEL, align="right", dx=-7),
    ]
    data = {"periods": rows, "rules": [{"y": rate.predicted, "label": f"Design {percent(rate.predicted)}"}]}
    return Plot(
        f"“{rate.label}” in production, with 99.7% intervals", layers, 190, data, notes=found.log.notes
    )


def horizons_plot(horizons: Horizons) -> Plot:
    names = {"fitted": "Fitted; dots are measured", "constant_rate": "At a constant failure rate"}
    series = _curves(horizons.curve, "length", **names)
    measured = [_figure(row["length"], row) for row in horizons.measured.to_dict("records")]
    levels = horizons.horizons.to_dict("records")
    rules = [(row["level"], f"{percent(row['level'])} at length {number(row['length'])}") for row in levels]
    title, x, y = "Success against task length", across("Task length", log=True), chance("Success")
    return lines(title, x, series, y=y, rules=rules, dots=measured, notes=horizons.notes)


def decay_plot(decay: pd.DataFrame) -> Plot:
    table = decay.assign(position=range(1, len(decay) + 1))
    rows = [_figure(row["position"], row, label=short(row["band"], 18)) for row in table.to_dict("records")]
    series = {f"{table['name'].iloc[0]}, with its 95% interval": rows}
    title, x = "Reliability as tasks get longer", across("Band of task length, shortest first")
    return lines(
        title, x, series, dots=rows, band=_band(table, "position"), notes=decay.attrs.get("notes", ())
    )


def meltdown_plot(found: Meltdowns) -> Plot:
    entropy, series = found.entropy, {}
    for melted, name in (
        (True, "Mean of runs that melt down; dots are onsets"),
        (False, "Mean of the others"),
    ):
        means = entropy[entropy["melted"] == melted].groupby("step")["entropy"].mean()
        series[name] = [
            point(call, means[call], f"Call {call}: {means[call]:.2f} bits") for call in means.index
        ]
    onsets = entropy.loc[entropy["onset"], ["run", "step", "entropy"]].head(500).itertuples(index=False)
    dots = [point(call, bits, f"Run {run} melts down at call {call}") for run, call, bits in onsets]
    x, y = across("Tool call"), quantity("y", title=f"Entropy of the last {found.window} tools, bits")
    styles, rules = ((plot.RED, SOLID), (GREY, DASHED)), [(found.threshold, "Threshold")]
    return lines("Meltdown onset", x, series, styles, y=y, rules=rules, dots=dots, notes=found.notes)


def surface_plot(surface: pd.DataFrame) -> Plot:
    """A chance in each cell of a table."""

    def labels(axis: str) -> dict[Any, str]:
        levels = enumerate(sorted(set(surface[axis])))
        return {
            each: plot.with_rank(i, each if isinstance(each, str) else number(each)) for i, each in levels
        }

    columns, rows = labels("perturbation"), labels("fault_rate")
    cells = [
        _figure(0, row, label=percent(row["value"]))
        | {"column": columns[row["perturbation"]], "row": rows[row["fault_rate"]]}
        for row in surface.to_dict("records")
    ]
    cell = plot.TIP | {
        "x": category(
            "column", title="Perturbation level", axis={"labelExpr": plot.UNRANKED, "labelAngle": 0}
        ),
        "y": category("row", title="Fault rate", axis=plot.ROW_NAMES),
    }
    shade = quantity("y", scale={"domain": [0, 1], "range": [0.05, 0.6]}, legend=None)
    layers = [
        layer("cells", "rect", cell | {"opacity": shade}, color=BLUE, aria=True),
        layer("cells", "text", cell | plot.LABEL, aria=True),
    ]
    title = f"{surface['name'].iloc[0]} under stress"
    return Plot(title, layers, {"step": 34}, {"cells": cells}, notes=surface.attrs.get("notes", ()))
