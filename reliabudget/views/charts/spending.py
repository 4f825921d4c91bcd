"""Bar charts of who spends the budget."""

import math
from collections.abc import Sequence
from typing import Any

from reliabudget.advice.allocation import Allowance
from reliabudget.advice.comparison import Comparison
from reliabudget.analysis.assessment import Assessment
from reliabudget.analysis.budget import allowance, biggest_spenders
from reliabudget.design.blocks import Workflow
from reliabudget.views.charts.designs import Bars
from reliabudget.views.charts.plot import (
    BLUE,
    GREEN,
    GREY,
    KIND_COLOURS,
    ORANGE,
    PINK,
    SKY,
    Plot,
    Rows,
    ranked,
)
from reliabudget.words import budget_share, of_the_budget, short

_ROWS = 12


def _bar(rank: int, name: str, series: str, share: float, **more: Any) -> dict[str, Any]:
    label = budget_share(share)
    tip = f"{name}: {of_the_budget(share)}"
    return {
        "row": ranked(rank, short(name)),
        "series": series,
        "from": 0,
        "to": share,
        "label": label,
        "tip": tip,
    } | more


def _plot(title: str, design: Bars, bars: Rows, limit: bool = True) -> Plot:
    """An infinite bar is drawn a little longer than any other."""
    edge = 1.25 * max([1, *(bar["to"] for bar in bars if bar["to"] < math.inf)])
    bars = [bar | {end: min(bar[end], edge) for end in ("from", "to")} for bar in bars]
    names = sorted({bar["series"] for bar in bars})
    legend = [(name[3:], colour, None) for name, colour in zip(names, design.series, strict=False)]
    return Plot(
        title, design, {"bars": bars, "limit": [{"to": 1, "label": "Allowed"}] if limit else []}, legend
    )


def spend_plot(result: Assessment, most: int = 6) -> Plot:
    """The whole design by kind, against the budget, and then its biggest spenders."""
    budget = allowance(result.workflow)
    bars: Rows = []
    for kind, spend in result.spend_by("kind"):
        start = bars[-1]["to"] if bars else 0
        part = _bar(0, f"All {kind} blocks", kind, spend / budget, row=ranked(0, "Whole design"), label="")
        bars.append(part | {"from": start, "to": start + spend / budget})
    whole = _bar(0, "Whole design", "branch", result.spend / budget)
    bars.append(whole | {"from": whole["to"]})
    top, others, rest = biggest_spenders(result.lines, most)
    for rank, line in enumerate(top, 1):
        bar = _bar(rank, line.block.name, line.block.kind, line.own / budget, at=line.address)
        kind = line.block.kind.replace("_", " ") + " itself" * bool(line.block.groups)
        bars.append(bar | {"label": f"{bar['label']} · {kind}"})
    if others:
        bars.append(_bar(most + 1, f"{others:,} others together", "branch", rest / budget))
    legend = [
        (kind.replace("_", " "), KIND_COLOURS.get(kind, GREY), None)
        for kind, spend in result.spend_by("kind")
        if spend
    ]
    return _plot("Who spends the failure budget", Bars(), bars)._replace(legend=legend)


def allowance_plot(flow: Workflow, allowances: Sequence[Allowance]) -> Plot:
    biggest = sorted(allowances, key=lambda each: -each.spend)[:_ROWS]
    bars = [
        _bar(rank, each.name, series, spend / allowance(flow), at=each.address)
        for rank, each in enumerate(biggest)
        for series, spend in (
            (ranked(0, "Spends today (upper)"), each.spend),
            (ranked(1, "Allowed (lower)"), each.allowed),
        )
    ]
    title = "Allowed against actual spend" + (f", biggest {_ROWS}" if len(allowances) > _ROWS else "")
    return _plot(title, Bars((GREY, BLUE)), bars, limit=False)


def comparison_plot(comparison: Comparison) -> Plot:
    top = comparison.budget.head(8)
    rows = [("Whole design", comparison.figures.to_numpy()[-1]), *zip(top.index, top.to_numpy(), strict=True)]
    bars = [
        _bar(rank, name, ranked(column, short(design, 40)), float(share))
        for rank, (name, shares) in enumerate(rows)
        for column, (design, share) in enumerate(zip(comparison.names, shares, strict=True))
    ]
    return _plot("Who spends each failure budget", Bars((GREY, BLUE, ORANGE, GREEN, PINK, SKY)), bars)
