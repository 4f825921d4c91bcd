"""Total cost against success, for each combination of options."""

from dataclasses import dataclass

from reliabudget.advice.planning import Combination, Names, Plan
from reliabudget.views.charts.designs import LABEL, SOLID, SPACED_LABELS, TIP
from reliabudget.views.charts.plot import BLUE, GREEN, GREY, INK, Plot, Rows, Spec, category, layer, quantity
from reliabudget.words import amount, percent

_MOST_POINTS = 600
_PASSES, _FAILS = "passes (dot)", "does not (cross)"


@dataclass(frozen=True)
class Scatter:
    x_title: str
    height: int = 220

    def layers(self) -> list[Spec]:
        x_axis = {"tickCount": 6, "grid": False, **SPACED_LABELS}
        x = quantity(
            "x", title=self.x_title, scale={"zero": False, "padding": 30, "nice": False}, axis=x_axis
        )
        only_chances = "datum.value > 1 || datum.value < 0 ? '' : datum.label"
        y_axis = {"format": "~%", "tickCount": 5, "labelExpr": only_chances}
        y = quantity("y", title="Success", scale={"zero": False, "padding": 24, "nice": False}, axis=y_axis)
        level, place = {"y": y}, {"x": x, "y": y}
        look = {"color": category("colour", scale=None), "shape": category("shape", scale=None)}
        return [
            layer("target", "rule", level, color=INK, opacity=0.55, strokeDash=[1, 2]),
            layer("target", "text", level | LABEL, x="width", align="left", dx=5),
            layer("frontier", "line", place, color=BLUE, strokeWidth=2),
            layer("frontier", "circle", place, size=150, color=BLUE, opacity=0.45),
            layer("marked", "point", place, size=230, color=INK, opacity=1, strokeWidth=1.5),
            layer("marked", "text", place | LABEL, dy={"expr": "datum.dy"}, fontWeight="bold"),
            layer(
                "points", "point", place | look | TIP, size=55, filled=True, opacity=0.85, cursor="pointer"
            ),
        ]


def _shown(found: Plan, marked: list[Combination]) -> list[Combination]:
    """Of too many to draw, those on the frontier and an even share of the rest. The later are drawn on top."""
    rest = sorted(found.combinations, key=lambda each: each.total_cost)[
        :: 1 + len(found.combinations) // _MOST_POINTS
    ]
    return [*{each.options: each for each in (*marked, *found.frontier[::-1], *rest)}.values()][::-1]


def frontier_plot(found: Plan, tried: Names = ()) -> Plot:
    """A click on a point sends the action that tries it on."""
    currency, today = found.design.currency, found.combinations[0]

    def place(each: Combination) -> dict[str, float]:
        return {"x": each.total_cost, "y": each.figures["success"]}

    labels = [("best" if found.choice.passes else "nearest", found.choice), ("today", today)]
    labels += [("ticked", each) for each in found.combinations if each.options == tried]
    marked = {each.options: (label, each) for label, each in labels[::-1]}.values()
    shown = _shown(found, [each for _, each in marked])
    data: dict[str, Rows] = {
        "target": [{"y": found.design.target, "label": "target"}],
        "frontier": [*map(place, found.frontier)],
        "marked": [
            place(each) | {"label": label, "dy": 16 if label == "ticked" else -15} for label, each in marked
        ],
        "points": [
            place(each)
            | {
                "colour": GREEN if each.passes else GREY,
                "shape": "circle"
                if each.passes
                else "M-.9,-.6l.3,-.3 1.5,1.5-.3,.3zM.6,-.9l.3,.3-1.5,1.5-.3,-.3z",
                "tip": f"{percent(each.figures['success'])} at {amount(each.total_cost, currency)}: {each.in_words}",
                "do": ["try_on", each.options],
            }
            for each in shown
        ],
    }
    some = f" ({len(shown):,} of {len(found.combinations):,} shown)" * (len(shown) < len(found.combinations))
    return Plot(
        f"What each combination costs and buys{some}",
        Scatter("Total cost a run" + f" ({currency})" * bool(currency)),
        data,
        [(_PASSES, GREEN, None), (_FAILS, GREY, None), ("frontier", BLUE, SOLID)],
    )
