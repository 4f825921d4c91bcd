"""A chart as a fixed design plus rows of data, so that a live page can swap the rows and keep the rest."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple, Protocol

Rows = list[dict[str, Any]]
Spec = dict[str, Any]  # Vega-Lite, as plain values, so that a page needs no chart library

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


def ranked(rank: int, label: str) -> str:
    """A label that sorts by its rank and is distinct from its twins. `UNRANKED` shows it without the rank."""
    return f"{rank:03}{label}"


UNRANKED = "slice(datum.value, 3)"


class Design(Hashable, Protocol):
    """A description of a chart's marks and axes, over named datasets."""

    def layers(self) -> list[Spec]: ...

    @property
    def height(self) -> int | dict[str, int]: ...


def spec(design: Design) -> Spec:
    """The design as a whole chart that fits the width of its place on a page."""
    return {
        "layer": design.layers(),
        "height": design.height,
        "config": CONFIG,
        "autosize": {"type": "fit-x", "contains": "padding", "resize": True},
        "background": "transparent",
        "padding": 4,
    }


class Plot(NamedTuple):
    title: str
    design: Design
    data: dict[str, Rows]
    # Vega misplaces a legend whose labels change, so a design has none: a label, colour and dashes each.
    legend: Sequence[tuple[str, str, Sequence[int] | None]] = ()
    # A page prints its own, and a chart that stands alone has them under its title.
    notes: Sequence[str] = ()


def layer(dataset: str, mark: str, encoding: Spec, **style: Any) -> Spec:
    """One kind of mark for each row of a dataset. Screen readers skip it unless `aria` is set."""
    return {"data": {"name": dataset}, "mark": {"type": mark, "aria": False, **style}, "encoding": encoding}


def quantity(field: str, **settings: Any) -> Spec:
    return {"field": field, "type": "quantitative", **settings}


def category(field: str, **settings: Any) -> Spec:
    return {"field": field, "type": "nominal", **settings}
