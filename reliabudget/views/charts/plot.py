"""A chart as fixed layers plus rows of data, so that a live page can swap the rows and keep the rest."""

from collections.abc import Sequence
from typing import Any, NamedTuple

Rows = list[dict[str, Any]]
Spec = dict[str, Any]  # Vega-Lite, as plain values, so that a page needs no chart library
Style = tuple[str, tuple[int, ...]]  # A line's colour and dashes
Legend = Sequence[tuple[str, str, Sequence[int] | None]]  # A label, a colour, and dashes if it is a line

# Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
BLUE, SKY, GREEN, GREY = "#0072b2", "#56b4e9", "#009e73", "#8a8a8a"
ORANGE, RED, PINK = "#e69f00", "#d55e00", "#cc79a7"
KIND_COLOURS = {
    "model": ORANGE,
    "loop": RED,
    "code": BLUE,
    "human": PINK,
    "approval": "#882255",
    "handoff": "#aa4499",
    "gate": GREEN,
    "revise": "#999933",
    "branch": GREY,
    "parallel": SKY,
    "for_each": "#44aa99",
}
OUTCOME_COLOURS = {
    "success": GREEN,
    "escalated": SKY,
    "silent_failure": ORANGE,
    "wrong_action": RED,
    "duplicate_action": PINK,
}
INK = "currentColor"  # Follows the page between light and dark
SOLID, DASHED, DOTTED, DASH_DOT = (1, 0), (6, 3), (2, 3), (8, 3, 2, 3)

_TEXT = {"labelColor": INK, "titleColor": INK, "labelFontSize": 11, "titleFontSize": 11}
CONFIG = {
    "font": "sans-serif",
    "view": {"stroke": None},
    "axis": {**_TEXT, "gridColor": GREY, "gridOpacity": 0.2, "domainColor": GREY, "tickColor": GREY},
    "style": {"guide-title": {"fontWeight": "normal"}},
    "legend": {**_TEXT, "orient": "bottom", "title": None, "offset": 4, "labelLimit": 300, "rowPadding": 1},
    "text": {"color": INK, "fontSize": 11},
    "title": {"anchor": "start", "fontSize": 14, "color": INK, "subtitleColor": INK},
}


class Plot(NamedTuple):
    title: str
    layers: list[Spec]  # Marks and axes, over the datasets in `data`
    height: int | dict[str, int]  # In pixels, or as {"step": pixels} for each row
    data: dict[str, Rows]
    legend: Legend = ()  # Kept out of the layers, since Vega misplaces a legend whose labels change
    notes: Sequence[str] = ()  # A page prints its own, and a chart that stands alone has them under its title

    @property
    def spec(self) -> Spec:
        """All but its rows, as a chart that fits the width of its place on a page."""
        size = {"height": self.height, "autosize": {"type": "fit-x", "contains": "padding", "resize": True}}
        return {"layer": self.layers, "config": CONFIG, "background": "transparent", "padding": 4, **size}


def with_rank(rank: int, label: str) -> str:
    """A label that sorts by its rank and is distinct from its twins. `UNRANKED` shows it without the rank."""
    return f"{rank:03}{label}"


def layer(dataset: str, mark: str, encoding: Spec, **style: Any) -> Spec:
    """One kind of mark for each row of a dataset. Screen readers skip it unless `aria` is set."""
    return {"data": {"name": dataset}, "mark": {"type": mark, "aria": False, **style}, "encoding": encoding}


def quantity(field: str, **settings: Any) -> Spec:
    return {"field": field, "type": "quantitative", **settings}


def category(field: str, **settings: Any) -> Spec:
    return {"field": field, "type": "nominal", **settings}


UNRANKED = "slice(datum.value, 3)"
TIP, LABEL = {"tooltip": category("tip")}, {"text": category("label")}
SPACED_LABELS: Spec = {"labelOverlap": True, "labelSeparation": 8}
PERCENTS: Spec = {"format": "~%", "tickCount": 5}
ROW_NAMES: Spec = {
    "labelExpr": UNRANKED,
    "labelLimit": 190,
    "labelPadding": 5,
    "ticks": False,
    "domain": False,
}


def strokes(legend: Legend) -> Spec:
    """Draws each `series`, by its number, as the legend has it."""
    looks = {"stroke": [each[1] for each in legend], "strokeDash": [each[2] for each in legend]}
    return {
        channel: category("series", scale={"range": each}, legend=None) for channel, each in looks.items()
    }


def level_rules(y: Spec) -> list[Spec]:
    """A labelled line across the chart for each row of "rules"."""
    return [
        layer("rules", "rule", {"y": y}, color=INK, opacity=0.55, strokeDash=[1, 2]),
        layer("rules", "text", {"y": y} | LABEL, x="width", align="left", dx=5),
    ]
