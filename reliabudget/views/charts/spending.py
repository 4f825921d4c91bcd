"""Bar charts of who spends the budget."""

import math
from collections.abc import Sequence
from itertools import cycle
from typing import Any

from reliabudget.advice.allocation import Allowance
from reliabudget.advice.comparison import Comparison
from reliabudget.analysis.assessment import Assessment
from reliabudget.analysis.budget import allowance, biggest_spenders
from reliabudget.design.blocks import KINDS, Workflow
from reliabudget.design.edits import Address
from reliabudget.views.charts import plot
from reliabudget.views.charts.plot import LABEL, TIP, Plot, Rows, Spec, category, layer, quantity, with_rank
from reliabudget.words import budget_share, of_the_budget, short

_ROWS = 12
_Row = tuple[str, Sequence[float], Address]  # A name, its share in each series, and where a click on it leads


def _bar(rank: int, name: str, share: float, /, **more: Any) -> dict[str, Any]:
    return {
        "row": with_rank(rank, short(name)),
        "from": 0,
        "to": share,
        "label": budget_share(share),
        "tip": f"{name}: {of_the_budget(share)}",
    } | more


def _finite(bars: Rows) -> Rows:
    """An infinite bar is drawn a little longer than any other."""
    edge = 1.25 * max([1, *(bar["to"] for bar in bars if bar["to"] < math.inf)])
    return [bar | {end: min(bar[end], edge) for end in ("from", "to")} for bar in bars]


def _side_by_side(title: str, series: Sequence[str], rows: Sequence[_Row]) -> Plot:
    """Shares of the failure budget, a row each, with a bar for each of the series."""
    colours = [plot.GREY, plot.BLUE, plot.ORANGE, plot.GREEN, plot.PINK, plot.SKY]
    x_axis = {"format": ",.0%", "tickCount": 5, **plot.SPACED_LABELS}
    place = {
        "x": quantity("to", title="Share of the failure budget", axis=x_axis, scale={"nice": False}),
        "y": category("row", title=None, axis=plot.ROW_NAMES),
        "yOffset": category("series"),
    }
    coloured = {"color": category("series", scale={"range": colours}, legend=None)}
    layers = [
        layer("bars", "bar", place | TIP | coloured, cursor="pointer"),
        layer("bars", "text", place | LABEL, align="left", dx=4),
    ]
    bars = [
        _bar(rank, name, float(share), series=column, at=at)
        for rank, (name, shares, at) in enumerate(rows)
        for column, share in enumerate(shares)
    ]
    legend = [(short(name, 40), colour, None) for name, colour in zip(series, cycle(colours))]
    return Plot(title, layers, {"step": 13}, {"bars": _finite(bars)}, legend)


def _named_bars() -> list[Spec]:
    """Each has its name and figure above its bar, so it fits a narrow column."""
    row = {"y": category("row", axis=None)}
    end = row | {"x": quantity("to", axis=None, scale={"nice": False})}
    bar = end | {"x2": {"field": "from"}, "color": category("colour", scale=None)}
    text: Spec = {"dy": -6, "fontSize": 12, "cursor": "pointer"}
    name = row | TIP | {"text": category("name")}
    return [
        layer("bars", "bar", bar | TIP, height=7, yOffset=6, cursor="pointer"),
        layer("limit", "bar", end, height=7, yOffset=6, fill=None, stroke=plot.INK, strokeOpacity=0.6),
        layer("bars", "text", name, x=0, align="left", limit={"expr": "width - 110"}, **text),
        layer("bars", "text", row | LABEL, x="width", align="right", **text),
    ]


def spend_plot(result: Assessment, most: int = 6) -> Plot:
    """The whole design by kind, and then its biggest spenders, each against an outline of the budget."""

    def spender(rank: int, name: str, spend: float, colour: str = plot.GREY, **more: Any) -> dict[str, Any]:
        label = f"{budget_share(result.share(spend))} of budget"
        return _bar(rank, name, result.share(spend), name=short(name), label=label, colour=colour) | more

    whole = spender(0, "Whole design", result.spend)
    bars, legend, start = [whole | {"from": whole["to"]}], [], 0.0
    for kind, spend in result.spend_by("kind"):
        title, colour, end = KINDS[kind].title, plot.KIND_COLOURS[kind], start + result.share(spend)
        part = spender(0, f"{title}, in all", spend, colour, row=whole["row"])
        bars.append(part | {"name": "", "label": "", "from": start, "to": end})
        start = end
        if spend:
            legend.append((title, colour, None))
    top, others, rest = biggest_spenders(result.spenders, most)
    for rank, line in enumerate(top, 1):
        name = f"{line.block.name} (itself)" if line.block.groups else line.block.name
        bars.append(spender(rank, name, line.own, plot.KIND_COLOURS[line.block.kind], at=line.address))
    if others:
        bars.append(spender(most + 1, f"{others:,} others together", rest))
    limit = [{"row": row, "to": 1} for row in dict.fromkeys(bar["row"] for bar in bars)]
    data = {"bars": _finite(bars), "limit": limit}
    return Plot("Who spends the failure budget", _named_bars(), {"step": 25}, data, legend)


def allowance_plot(flow: Workflow, allowances: Sequence[Allowance]) -> Plot:
    biggest, budget = sorted(allowances, key=lambda each: -each.spend)[:_ROWS], allowance(flow)
    rows = [(each.name, (each.spend / budget, each.allowed / budget), each.address) for each in biggest]
    title = "Allowed against actual spend"
    if len(allowances) > _ROWS:
        title += f", biggest {_ROWS}"
    return _side_by_side(title, ("Spends today (upper)", "Allowed (lower)"), rows)


def comparison_plot(comparison: Comparison) -> Plot:
    whole = [column["budget_used"] for column in comparison.columns.values()]
    top = [(name, [*shares.values()]) for name, shares in comparison.spenders.items()][:8]
    rows = [("Whole design", whole), *top]
    return _side_by_side("Who spends each failure budget", comparison.names, [(*each, ()) for each in rows])
