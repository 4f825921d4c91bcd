"""The three shapes of chart that every figure is drawn in."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import altair as alt

from reliabudget.views.charts.plot import (
    BLUE,
    GREY,
    INK,
    KIND_COLOURS,
    UNRANKED,
    Plot,
    Rows,
    named_data,
    ranked,
)

SOLID, DASHED, DOTTED, DASH_DOT = (1, 0), (6, 3), (2, 3), (8, 3, 2, 3)
Style = tuple[str, tuple[int, ...]]

_SHARE_LABEL = "domain('x')[1] > 2.5 ? format(datum.value, '~g') + '×' : format(datum.value, '~%')"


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

    def layers(self) -> list[alt.Chart]:
        x_axis = alt.Axis(tickCount=6, grid=False, format=",~f", labelOverlap=True, labelSeparation=8)
        if self.whole_x and not self.log_x:
            x_axis.tickMinStep = 1
        x_scale = alt.Scale(type="log" if self.log_x else "linear", nice=False, zero=False)
        y_scale = alt.Scale(zero=self.from_zero, domainMax=1 if self.y_is_chance else alt.Undefined)
        y_axis = alt.Axis(format="~%" if self.y_is_chance else "~g", tickCount=5)
        x = alt.X("x:Q", title=self.x_title, scale=x_scale, axis=x_axis)
        y = alt.Y("y:Q", title=self.y_title, scale=y_scale, axis=y_axis)
        legend = alt.Legend(
            labelExpr=UNRANKED, columns=2, symbolType="stroke", symbolSize=400, symbolStrokeWidth=2
        )
        colour = alt.Stroke("series:N", scale=alt.Scale(range=[c for c, _ in self.styles]), legend=legend)
        dash = alt.StrokeDash(
            "series:N", scale=alt.Scale(range=[list(d) for _, d in self.styles]), legend=legend
        )
        lines, rules, dots = named_data("lines"), named_data("rules"), named_data("dots")
        return [
            named_data("band")
            .mark_area(color=self.styles[0][0], opacity=0.2, aria=False)
            .encode(x, y, y2="y2:Q"),
            rules.mark_rule(color=INK, opacity=0.55, strokeDash=[1, 2], aria=False).encode(y),
            lines.mark_line(strokeWidth=2, aria=False).encode(x, y, colour, dash, order="order:Q"),
            rules.mark_text(x="width", align="left", dx=5, aria=False).encode(y=y, text="label:N"),
            lines.transform_filter("datum.tip")
            .mark_circle(size=150, opacity=0, aria=False)
            .encode(x, y, tooltip="tip:N"),
            dots.mark_circle(size=45, opacity=1, aria=False).encode(
                x, y, color=alt.Color("colour:N", scale=None), tooltip="tip:N"
            ),
            dots.mark_text(align="left", dx=4, dy=-8, aria=False).encode(x, y, text="label:N"),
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

    def layers(self) -> list[alt.Chart]:
        x_axis = alt.Axis(labelExpr=_SHARE_LABEL, tickCount=5, labelOverlap=True, labelSeparation=8)
        x = alt.X("to:Q", title="Share of the failure budget", axis=x_axis, scale=alt.Scale(nice=False))
        y_axis = alt.Axis(labelExpr=UNRANKED, labelLimit=170, ticks=False, domain=False, labelPadding=5)
        place: dict[str, Any] = {"y": alt.Y("row:N", title=None, axis=y_axis)}
        if self.series:
            place["yOffset"] = alt.YOffset("series:N")
            scale = alt.Scale(range=list(self.series))
            colour = alt.Color("series:N", scale=scale, legend=alt.Legend(labelExpr=UNRANKED, columns=2))
        else:
            scale = alt.Scale(domain=list(KIND_COLOURS), range=list(KIND_COLOURS.values()))
            colour = alt.Color("series:N", scale=scale, legend=None)
        bars, limit = named_data("bars"), named_data("limit")
        return [
            bars.mark_bar(cursor="pointer", aria=False).encode(
                x, colour, x2="from:Q", tooltip="tip:N", **place
            ),
            limit.mark_rule(
                color=INK, strokeWidth=2, y=-2, y2={"expr": "bandwidth('y') + 4"}, aria=False
            ).encode(x),
            limit.mark_text(y=0, dy=-9, aria=False).encode(x, text="label:N"),
            bars.mark_text(align="left", dx=4, aria=False).encode(x, text="label:N", **place),
        ]


@dataclass(frozen=True)
class Grid:
    """A chance in each cell of a table."""

    x_title: str
    y_title: str

    @property
    def height(self) -> dict[str, int]:
        return {"step": 34}

    def layers(self) -> list[alt.Chart]:
        cells = named_data("cells").encode(
            alt.X("column:N", title=self.x_title, axis=alt.Axis(labelExpr=UNRANKED, labelAngle=0)),
            alt.Y("row:N", title=self.y_title, axis=alt.Axis(labelExpr=UNRANKED)),
            tooltip="tip:N",
        )
        shade = alt.Opacity("chance:Q", scale=alt.Scale(domain=[0, 1], range=[0.05, 0.6]), legend=None)
        return [cells.mark_rect(color=BLUE).encode(shade), cells.mark_text().encode(text="label:N")]
