"""The line chart, in which most figures are drawn."""

from collections.abc import Iterable, Sequence
from typing import Any

from reliabudget.views.charts import plot
from reliabudget.views.charts.plot import LABEL, TIP, Plot, Rows, Spec, Style, category, layer, quantity


def point(x: float, y: float, tip: str, **more: Any) -> dict[str, Any]:
    return {"x": float(x), "y": float(y), "tip": tip, **more}


def across(title: str, *, log: bool = False, whole: bool = True) -> Spec:
    """The x axis. One that counts `whole` things has no tick between them."""
    axis = {"tickCount": 6, "grid": False, "format": ",~f", **plot.SPACED_LABELS}
    if whole and not log:
        axis |= {"tickMinStep": 1, "labelExpr": "datum.value % 1 ? '' : datum.label"}
    scale = {"type": "log" if log else "linear", "nice": False, "zero": False}
    return quantity("x", title=title, axis=axis, scale=scale)


def chance(title: str | None = None, *, from_zero: bool = True) -> Spec:
    """A y axis that ends at 100%."""
    return quantity("y", title=title, axis=plot.PERCENTS, scale={"zero": from_zero, "domainMax": 1})


def lines(
    title: str,
    x: Spec,
    series: dict[str, Rows],
    styles: Sequence[Style] = ((plot.BLUE, plot.SOLID), (plot.GREY, plot.DASHED), (plot.PINK, plot.DOTTED)),
    *,
    y: Spec | None = None,
    rules: Iterable[tuple[float, str]] = (),
    dots: Iterable[dict[str, Any]] = (),
    band: Iterable[tuple[float, float, float]] = (),
    corner: str = "",
    notes: Sequence[str] = (),
    height: int = 190,
) -> Plot:
    """A line for each series that has rows, in its own style, with a band, rules, dots and a text at top right."""
    legend = [(name, *style) for name, style in zip(series, styles, strict=False) if series[name]]
    colour, place = styles[0][0], {"x": x, "y": y or chance()}
    layers = [
        layer("band", "area", place | {"y2": {"field": "y2"}}, color=colour, opacity=0.2),
        *plot.level_rules(place["y"]),
        layer("lines", "line", place | plot.strokes(legend) | {"order": quantity("order")}, strokeWidth=2),
        layer("lines", "circle", place | TIP, size=150, opacity=0) | {"transform": [{"filter": "datum.tip"}]},
        layer("dots", "circle", place | TIP | {"color": category("colour", scale=None)}, size=45, opacity=1),
        layer("dots", "text", place | LABEL, align="left", dx=4, dy=-8),
        layer("corner", "text", LABEL, x="width", y=8, align="right", color=plot.BLUE, fontWeight="bold"),
    ]
    numbered = ((rank, row) for rank, rows in enumerate(series.values()) for row in rows)
    data = {
        "lines": [{**row, "series": rank, "order": order} for order, (rank, row) in enumerate(numbered)],
        "rules": [{"y": float(level), "label": label} for level, label in rules],
        "dots": [{"label": "", "colour": colour, **dot} for dot in dots],
        "corner": [{"label": corner}],
        "band": [{"x": at, "y": low, "y2": high} for at, low, high in band],
    }
    return Plot(title, layers, height, data, legend, notes)
