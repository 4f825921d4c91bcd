"""The tornado chart: how far each number alone could move a figure."""

from dataclasses import dataclass
from typing import Any

from reliabudget.analysis.measuring import break_even_in_words, shown
from reliabudget.analysis.sensitivity import CHANCES, COUNTS, FIGURES, OURS, Sensitivity, Swing
from reliabudget.design.values import written
from reliabudget.views.charts.designs import DASHED, DOTTED, SOLID, SPACED_LABELS, TIP, Style, strokes
from reliabudget.views.charts.plot import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    RED,
    UNRANKED,
    Plot,
    Rows,
    Spec,
    category,
    layer,
    quantity,
    ranked,
)
from reliabudget.words import percent, short


@dataclass(frozen=True)
class Tornado:
    """A bar a row, from the figure as it stands to each end, crossed by rules in the order of `styles`."""

    x_title: str
    is_chance: bool
    styles: tuple[Style, ...]

    @property
    def height(self) -> dict[str, int]:
        return {"step": 32}

    def layers(self) -> list[Spec]:
        x_axis = {"format": ".6~p" if self.is_chance else ",.6~r", "tickCount": 5, **SPACED_LABELS}
        x = quantity("x", title=self.x_title, axis=x_axis, scale={"zero": False, "nice": False, "padding": 8})
        two_lines = {"labelExpr": f"split({UNRANKED}, '\\n')", "labelLimit": 190, "labelOffset": -6}
        y_axis = {**two_lines, "labelPadding": 5, "ticks": False, "domain": False}
        y = category("row", title=None, axis=y_axis, scale={"paddingInner": 0.45, "paddingOuter": 0.2})
        bar = {"x": x, "y": y, "x2": {"field": "from"}, "fill": category("colour", scale=None)}
        return [
            layer("bars", "bar", bar | TIP),
            layer("rules", "rule", {"x": x} | strokes(self.styles, columns=1), strokeWidth=2),
        ]


def _range_in_words(swing: Swing) -> str:
    ends = f"{percent(swing.low)} to {percent(swing.high)}"
    if swing.range_from == COUNTS:
        return f"{ends}, from {written(swing.input.value)}"
    return f"{ends}, {OURS}" if swing.range_from == OURS else ends


def _bars(found: Sensitivity, rank: int, swing: Swing) -> Rows:
    each, goal = swing.input, found.goal
    field = f": {each.label.lower()}" * (each.key != "p")
    name = short(each.record.name, max(12, 34 - len(field))) + field
    row: dict[str, Any] = {"row": ranked(rank, f"{' '.join(name.split())}\n{_range_in_words(swing)}")}
    turn = f" The break-even is {break_even_in_words(swing).partition(' ')[2]}." * (
        swing.break_even is not None
    )
    return [
        row
        | {"from": found.value, "x": figure}
        | {"colour": ORANGE if goal.sign * (figure - found.value) < 0 else BLUE}
        | {"tip": f"{each.title} at {percent(end)}: {shown(goal, figure)}.{turn}"}
        for end, figure in ((swing.low, swing.at_low), (swing.high, swing.at_high))
    ]


def tornado_plot(found: Sensitivity, most: int = 8) -> Plot:
    goal, moving = found.goal, found.moving
    rules = [("As designed", found.value, (GREY, SOLID))]
    if goal.limit is not None:
        rules.append(("Target" if goal.figure == "success" else "Limit", goal.limit, (INK, DASHED)))
    if any(each.input.is_guess for each in moving):
        rules.append(("All guesses at their worse end", goal.on(found.at_worst()), (RED, DOTTED)))
    legend = [(f"{label}: {shown(goal, x)}", *style) for label, x, style in rules]
    data = {
        "bars": [bar for rank, each in enumerate(moving[:most]) for bar in _bars(found, rank, each)],
        "rules": [{"x": x, "series": ranked(i, legend[i][0])} for i, (_, x, _) in enumerate(rules)],
    }
    design = Tornado(FIGURES[goal.figure], goal.figure in CHANCES, tuple(style for *_, style in rules))
    some = f", the widest {most} of {len(moving):,}" * (len(moving) > most)
    return Plot(f"Each number alone over its range{some}", design, data, legend)
