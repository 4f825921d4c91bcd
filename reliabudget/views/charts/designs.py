"""The shapes of chart that every figure is drawn in."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar

from reliabudget.views.charts.plot import (
    BLUE,
    GREY,
    INK,
    UNRANKED,
    Plot,
    Rows,
    Spec,
    category,
    layer,
    quantity,
)

SOLID, DASHED, DOTTED, DASH_DOT = (1, 0), (6, 3), (2, 3), (8, 3, 2, 3)
Style = tuple[str, tuple[int, ...]]

TIP, LABEL = {"tooltip": category("tip")}, {"text": category("label")}
SPACED_LABELS = {"labelOverlap": True, "labelSeparation": 8}


def strokes(styles: Iterable[Style]) -> Spec:
    """A colour and dashes for each series, by its number."""
    colours, dashes = zip(*styles, strict=True)
    return {
        "stroke": category("series", scale={"range": list(colours)}, legend=None),
        "strokeDash": category("series", scale={"range": [list(each) for each in dashes]}, legend=None),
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
    height: int = 190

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
        line = place | strokes(self.styles) | {"order": quantity("order")}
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
        shown = {name: rows for name, rows in series.items() if rows}
        numbered = ((rank, row) for rank, rows in enumerate(shown.values()) for row in rows)
        data = {
            "lines": [{**row, "series": rank, "order": order} for order, (rank, row) in enumerate(numbered)],
            "rules": [{"y": float(level), "label": label} for level, label in rules],
            "dots": [{"label": "", "colour": self.styles[0][0], **dot} for dot in dots],
            "band": [{"x": x, "y": low, "y2": high} for x, low, high in band],
        }
        legend = [(name, *style) for name, style in zip(shown, self.styles, strict=False)]
        return Plot(title, self, data, legend)


def point(x: float, y: float, tip: str, **more: Any) -> dict[str, Any]:
    return {"x": float(x), "y": float(y), "tip": tip, **more}


@dataclass(frozen=True)
class Bars:
    """Shares of the failure budget, a row each, with a bar in each colour of `series`."""

    series: tuple[str, ...]
    height: ClassVar[Spec] = {"step": 13}

    def layers(self) -> list[Spec]:
        x_axis = {"format": ",.0%", "tickCount": 5, **SPACED_LABELS}
        y_axis = {"labelExpr": UNRANKED, "labelLimit": 170, "ticks": False, "domain": False}
        place = {
            "x": quantity("to", title="Share of the failure budget", axis=x_axis, scale={"nice": False}),
            "y": category("row", title=None, axis=y_axis | {"labelPadding": 5}),
            "yOffset": category("series"),
        }
        colour = category("series", scale={"range": list(self.series)}, legend=None)
        return [
            layer("bars", "bar", place | TIP | {"color": colour}, cursor="pointer"),
            layer("bars", "text", place | LABEL, align="left", dx=4),
        ]


@dataclass(frozen=True)
class Spenders:
    """Shares of the failure budget. Each has its name and figure above its bar, so it fits a narrow column."""

    height: ClassVar[Spec] = {"step": 25}

    def layers(self) -> list[Spec]:
        row = {"y": category("row", axis=None)}
        end = row | {"x": quantity("to", axis=None, scale={"nice": False})}
        bar = end | {"x2": {"field": "from"}, "color": category("colour", scale=None)}
        text: Spec = {"dy": -6, "fontSize": 12, "cursor": "pointer"}
        name = row | TIP | {"text": category("name")}
        return [
            layer("bars", "bar", bar | TIP, height=8, yOffset=6, cursor="pointer"),
            layer("limit", "bar", end, height=8, yOffset=6, fill=None, stroke=INK, strokeOpacity=0.6),
            layer("bars", "text", name, x=0, align="left", limit={"expr": "width - 110"}, **text),
            layer("bars", "text", row | LABEL, x="width", align="right", **text),
        ]


@dataclass(frozen=True)
class Grid:
    """A chance in each cell of a table."""

    x_title: str
    y_title: str
    height: ClassVar[Spec] = {"step": 34}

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
