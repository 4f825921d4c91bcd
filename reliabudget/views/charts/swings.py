"""The tornado chart: how far each number alone could move a figure."""

from typing import Any

from reliabudget.analysis.measuring import rounded_to_pass
from reliabudget.analysis.sensitivity import COUNTS, OURS, Sensitivity, Swing
from reliabudget.design.estimate import Ends
from reliabudget.design.values import written
from reliabudget.views.charts import plot
from reliabudget.views.charts.plot import DASHED, DOTTED, SOLID, Plot, Rows, category, layer, quantity
from reliabudget.words import percent, short

_LINE = 34  # The characters that a row's label has room for


def _range_in_words(swing: Swing) -> str:
    ends = f"{percent(swing.low)} to {percent(swing.high)}"
    if swing.range_from == COUNTS:
        return f"{ends}, from {written(swing.input.value)}"
    return f"{ends}, {OURS}" if swing.range_from == OURS else ends


def _label(swing: Swing) -> list[str]:
    """A field that does not fit beside the name has a line of its own."""
    name, field = short(" ".join(swing.input.name.split()), _LINE), swing.input.label.lower()
    ends = _range_in_words(swing)
    if swing.input.key == "p":
        return [name, ends]
    return [name, field, ends] if len(f"{name}: {field}") > _LINE else [f"{name}: {field}", ends]


def _bars(found: Sensitivity, rank: int, swing: Swing) -> Rows:
    each = swing.input
    row: dict[str, Any] = {"row": plot.with_rank(rank, "\n".join(_label(swing)))}
    turn = ""
    if swing.break_even is not None:
        turn = f" The break-even is {rounded_to_pass(swing.break_even, swing.passes_above)}."
    return [
        row
        | {"from": found.value, "x": figure}
        | {"colour": plot.ORANGE if found.metric.sign * (figure - found.value) < 0 else plot.BLUE}
        | {"tip": f"{each.title} at {percent(end)}: {found.shown(figure)}.{turn}"}
        for end, figure in ((swing.low, swing.at_low), (swing.high, swing.at_high))
    ]


def tornado_plot(found: Sensitivity, ends: Ends, most: int = 8) -> Plot:
    """`ends` is the figure's range, whose worse end is drawn."""
    metric, moving = found.metric, found.moving
    rules = [("As designed", found.value, (plot.GREY, SOLID))]
    if found.limit is not None:
        rules.append(("Target" if metric.key == "success" else "Limit", found.limit, (plot.INK, DASHED)))
    if moving:
        worse = ends[0] if metric.sign > 0 else ends[1]
        rules.append(("The worse end of its range", worse, (plot.RED, DOTTED)))
    legend = [(f"{label}: {found.shown(x)}", *style) for label, x, style in rules]
    data = {
        "bars": [bar for rank, each in enumerate(moving[:most]) for bar in _bars(found, rank, each)],
        "rules": [{"x": at, "series": i} for i, (_, at, _) in enumerate(rules)],
    }
    x_axis = {"format": ".6~p" if metric.unit == "chance" else ",.6~r", "tickCount": 5, **plot.SPACED_LABELS}
    x = quantity("x", title=metric.label, axis=x_axis, scale={"zero": False, "nice": False, "padding": 8})
    lines = max((len(_label(each)) for each in moving[:most]), default=2)
    names = plot.ROW_NAMES | {"labelExpr": f"split({plot.UNRANKED}, '\\n')", "labelOffset": 2 - 4 * lines}
    y = category("row", title=None, axis=names, scale={"paddingInner": 0.45, "paddingOuter": 0.2})
    bar = {"x": x, "y": y, "x2": {"field": "from"}, "fill": category("colour", scale=None)}
    layers = [
        layer("bars", "bar", bar | plot.TIP),
        layer("rules", "rule", {"x": x} | plot.strokes(legend), strokeWidth=2),
    ]
    some = f", the widest {most} of {len(moving):,}" if len(moving) > most else ""
    return Plot(f"Each number alone over its range{some}", layers, {"step": 4 + 14 * lines}, data, legend)
