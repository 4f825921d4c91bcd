"""The three shapes of chart that every figure is drawn in."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from reliabudget.views.charts.plot import (
    BLUE,
    GREY,
    INK,
    KIND_COLOURS,
    UNRANKED,
    Plot,
    Rows,
    Spec,
    category,
    layer,
    quantity,
    ranked,
)

SOLID, DASHED, DOTTED, DASH_DOT = (1, 0), (6, 3), (2, 3), (8, 3, 2, 3)
Style = tuple[str, tuple[int, ...]]

TIP, LABEL = {"tooltip": category("tip")}, {"text": category("label")}
SPACED_LABELS = {"labelOverlap": True, "labelSeparation": 8}
_SHARE_LABEL = "domain('x')[1] > 2.5 ? format(datum.value, '~g') + '×' : format(datum.value, '~%')"


def strokes(styles: Iterable[Style], columns: int) -> Spec:
    """A colour and dashes for each series, under one legend."""
    colours, dashes = zip(*styles, strict=True)
    symbol = {"symbolType": "stroke", "symbolSize": 400, "symbolStrokeWidth": 2}
    legend = {"labelExpr": UNRANKED, "columns": columns, **symbol}
    return {
        "stroke": category("series", scale={"range": list(colours)}, legend=legend),
        "strokeDash": category("series", scale={"range": [list(each) for each in dashes]}, legend=legend),
    }


@dataclass(frozen=True)
class Lines:
    """Lines in the order of `styles`, with a band, level rules and marked dots."""

    x_title: str
    styles: tuple[Style, ...] = ((BLUE, SOLID), (GREY, DASHED))
    y_title: str | None = None
    y_is_chance: bool = True
    from_zero: bool = True
    log_x: bool = False
    whole_x: bool = True
    height: int = 150

    def layers(self) -> list[Spec]:
        x_axis: Spec = {"tickCount": 6, "grid": False, "format": ",~f", **SPACED_LABELS}
        if self.whole_x and not self.log_x:
            x_axis["tickMinStep"] = 1
        x_scale = {"type": "log" if self.log_x else "linear", "nice": False, "zero": False}
        y_scale: Spec = {"zero": self.from_zero}
        if self.y_is_chance:
            y_scale["domainMax"] = 1
        y_axis = {"format": "~%" if self.y_is_chance else "~g", "tickCount": 5}
        level = {"y": quantity("y", title=self.y_title, scale=y_scale, axis=y_axis)}
        place = level | {"x": quantity("x", title=self.x_title, scale=x_scale, axis=x_axis)}
        line = place | strokes(self.styles, columns=2) | {"order": quantity("order")}
        dot = place | TIP | {"color": category("colour", scale=None)}
        with_tips = {"transform": [{"filter": "datum.tip"}]}
        return [
            layer("band", "area", place | {"y2": {"field": "y2"}}, color=self.styles[0][0], opacity=0.2),
            layer("rules", "rule", level, color=INK, opacity=0.55, strokeDash=[1, 2]),
            layer("lines", "line", line, strokeWidth=2),
            layer("rules", "text", level | LABEL, x="width", align="left", dx=5),
            layer("lines", "circle", place | TIP, size=150, opacity=0) | with_tips,
            layer("dots", "circle", dot, size=45, opacity=1),
            layer("dots", "text", place | LABEL, align="left", dx=4, dy=-8),
        ]

    def plot(
        self,
        title: str,
        series: dict[str, Rows],
        *,
        rules: Iterable[tuple[float, str]] = (),
        dots: Iterable[dict[str, Any]] = (),
        band: Iterable[tuple[float, float, float]] = (),
    ) -> Plot:
        lines = [
            {**row, "series": ranked(rank, name), "order": order}
            for rank, (name, rows) in enumerate(series.items())
            for order, row in enumerate(rows)
        ]
        data = {
            "lines": lines,
            "rules": [{"y": float(level), "label": label} for level, label in rules],
            "dots": [{"label": "", "colour": self.styles[0][0], **dot} for dot in dots],
            "band": [{"x": x, "y": low, "y2": high} for x, low, high in band],
        }
        shown = [name for name, rows in series.items() if rows]
        return Plot(
            title, self, data, [(name, *style) for name, style in zip(shown, self.styles, strict=False)]
        )


def point(x: float, y: float, tip: str, **more: Any) -> dict[str, Any]:
    return {"x": float(x), "y": float(y), "tip": tip, **more}


@dataclass(frozen=True)
class Bars:
    """Shares of the budget, a row each. Bars take their kind's colour, or with `series` stand side by side."""

    series: tuple[str, ...] = ()

    @property
    def height(self) -> dict[str, int]:
        return {"step": 13 if self.series else 18}

    def layers(self) -> list[Spec]:
        x_axis = {"labelExpr": _SHARE_LABEL, "tickCount": 5, **SPACED_LABELS}
        end = {"x": quantity("to", title="Share of the failure budget", axis=x_axis, scale={"nice": False})}
        y_axis = {
            "labelExpr": UNRANKED,
            "labelLimit": 170,
            "ticks": False,
            "domain": False,
            "labelPadding": 5,
        }
        place = end | {"y": category("row", title=None, axis=y_axis)}
        if self.series:
            place["yOffset"] = category("series")
            legend = {"labelExpr": UNRANKED, "columns": 2}
            colour = category("series", scale={"range": list(self.series)}, legend=legend)
        else:
            scale = {"domain": list(KIND_COLOURS), "range": list(KIND_COLOURS.values())}
            colour = category("series", scale=scale, legend=None)
        return [
            layer("bars", "bar", place | TIP | {"color": colour, "x2": {"field": "from"}}, cursor="pointer"),
            layer("limit", "rule", end, color=INK, strokeWidth=2, y=-2, y2={"expr": "bandwidth('y') + 4"}),
            layer("limit", "text", end | LABEL, y=0, dy=-9),
            layer("bars", "text", place | LABEL, align="left", dx=4),
        ]


@dataclass(frozen=True)
class Grid:
    """A chance in each cell of a table."""

    x_title: str
    y_title: str

    @property
    def height(self) -> dict[str, int]:
        return {"step": 34}

    def layers(self) -> list[Spec]:
        cell = TIP | {
            "x": category("column", title=self.x_title, axis={"labelExpr": UNRANKED, "labelAngle": 0}),
            "y": category("row", title=self.y_title, axis={"labelExpr": UNRANKED}),
        }
        shade = quantity("chance", scale={"domain": [0, 1], "range": [0.05, 0.6]}, legend=None)
        return [
            layer("cells", "rect", cell | {"opacity": shade}, color=BLUE, aria=True),
            layer("cells", "text", cell | LABEL, aria=True),
        ]
