"""Total cost against success, for each combination of options."""

from reliabudget.advice.planning import Plan
from reliabudget.advice.variants import Combination, Names
from reliabudget.views.charts import plot
from reliabudget.views.charts.plot import BLUE, GREEN, GREY, Plot, Rows, Spec, category, layer, quantity
from reliabudget.words import amount, percent

_MOST_POINTS = 600
_DOT = {"colour": GREEN, "shape": "circle"}
_CROSS = {"colour": GREY, "shape": "M-.9,-.6l.3,-.3 1.5,1.5-.3,.3zM.6,-.9l.3,.3-1.5,1.5-.3,-.3z"}
_EASY_TO_CLICK: Spec = {"stroke": "transparent", "strokeWidth": 10, "cursor": "pointer"}
_LEGEND = ("Passes (dot)", GREEN, None), ("Does not (cross)", GREY, None), ("Frontier", BLUE, plot.SOLID)


def _layers(x_title: str) -> list[Spec]:
    scale = {"zero": False, "padding": 26, "nice": False}
    x = quantity("x", title=x_title, scale=scale, axis={"tickCount": 6, "grid": False, **plot.SPACED_LABELS})
    only_chances = {"labelExpr": "datum.value > 1 || datum.value < 0 ? '' : datum.label"}
    place = {"x": x, "y": quantity("y", title="Success", scale=scale, axis=plot.PERCENTS | only_chances)}
    look = {"color": category("colour", scale=None), "shape": category("shape", scale=None)} | plot.TIP
    return [
        *plot.level_rules(place["y"]),
        layer("frontier", "line", place, color=BLUE, strokeWidth=2),
        layer("marked", "point", place, size=230, color=plot.INK, opacity=1, strokeWidth=1.5),
        layer("marked", "text", place | plot.LABEL, dy={"expr": "datum.dy"}, fontWeight="bold"),
        layer("points", "point", place | look, size=90, filled=True, opacity=1, **_EASY_TO_CLICK),
    ]


def _shown(found: Plan, marked: list[Combination]) -> list[Combination]:
    """Of too many to draw, those on the frontier and an even share of the rest. The later are drawn on top."""
    stride = 1 + len(found.combinations) // _MOST_POINTS
    rest = sorted(found.combinations, key=lambda each: each.total_cost)[::stride]
    return [*{each.options: each for each in (*marked, *found.frontier[::-1], *rest)}.values()][::-1]


def frontier_plot(found: Plan, tried: Names = ()) -> Plot:
    """A click on a point sends the action that tries it on."""
    currency, today = found.design.currency, found.combinations[0]

    def place(each: Combination) -> dict[str, float]:
        return {"x": each.total_cost, "y": each.success}

    def point(each: Combination) -> Spec:
        price = f" at {amount(each.total_cost, currency)}" if each.total_cost else ""
        tip = f"{percent(each.success)}{price}: {each.in_words}"
        return place(each) | (_DOT if each.passes else _CROSS) | {"tip": tip, "do": ["try_on", each.options]}

    start = "as planned" if found.design.adopted else "today"
    labels = [("best" if found.choice.passes else "nearest", found.choice), (start, today)]
    labels += [("ticked", each) for each in found.combinations if each.options == tried]
    marked = {each.options: (label, each) for label, each in labels[::-1]}.values()
    shown = _shown(found, [each for _, each in marked])
    data: dict[str, Rows] = {
        "rules": [{"y": found.design.target, "label": "target"}],
        "frontier": [*map(place, found.frontier)],
        "marked": [
            place(each) | {"label": label, "dy": 16 if label == "ticked" else -15} for label, each in marked
        ],
        "points": [*map(point, shown)],
    }
    title = "What each combination costs and buys"
    if len(shown) < len(found.combinations):
        title += f" ({len(shown):,} of {len(found.combinations):,} shown)"
    x_title = f"Total cost a run ({currency})" if currency else "Total cost a run"
    return Plot(title, _layers(x_title), 220, data, _LEGEND)
