"""A workflow as a flow diagram, with each block shaded by its spend."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from reliabudget.analysis.assessment import Assessment
from reliabudget.analysis.budget import allowance
from reliabudget.design.blocks import Block, Blocks, ForEach, Gate, Revise
from reliabudget.design.edits import Address, walk
from reliabudget.views.charts.plot import KIND_COLOURS
from reliabudget.views.charts.shapes import (
    Box,
    Shape,
    card,
    in_columns,
    looped,
    markup,
    pill,
    side_by_side,
    stack,
    text_width,
    words,
)
from reliabudget.words import budget_share, percent, plural, short

_LONGEST_NAME = 150
_MARGIN = 14


@dataclass(frozen=True, repr=False)
class Diagram:
    svg: str  # A picture that stands alone, with a background, a title and a legend
    html: str  # For a page that has diagram.css

    def _repr_svg_(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return "<flow diagram>"


def _fork(block: Block, groups: list[list[Shape]]) -> Shape:
    return side_by_side(
        [
            card(short(label, _LONGEST_NAME), group)
            for label, group in zip(block.headings, groups, strict=True)
        ]
    )


def _gate(gate: Gate, groups: list[list[Shape]]) -> Shape:
    body, fallback = groups
    shapes = [*body, pill(f"{gate.by} check" if gate.catch else "did it error out?")]
    if gate.retries and gate.at_once:
        tries = card(f"{1 + gate.retries} tries at once", shapes, copies=True)
        shapes = [
            tries,
            pill("take one that passes, or the last" if gate.keep_last else "take one that passes"),
        ]
    else:
        if gate.retries and body:
            shapes = [looped(shapes, f"up to {plural(gate.retries, 'retry', 'retries')}")]
        if gate.keep_last:
            shapes.append(pill("if no try passes, keep the last"))
    if fallback:
        shapes.append(card("only if no try passes", fallback))
    return stack(shapes)


def _revise(critic: Revise, groups: list[list[Shape]]) -> Shape:
    one_round = [pill(f"{critic.by} critic"), pill("revise what it flags")]
    rounds = [looped(one_round, f"up to {critic.rounds} rounds")] if critic.rounds > 1 else one_round
    if not critic.keep_last:
        rounds.append(pill("the critic checks once more"))
    return stack([*groups[0], *rounds])


def _for_each(job: ForEach, groups: list[list[Shape]]) -> Shape:
    return card(f"for each of {plural(job.items, 'item')}", groups[0], copies=True)


INSIDES: dict[str, Callable[[Any, list[list[Shape]]], Shape | None]] = {
    **dict.fromkeys(("model", "code", "human", "loop", "approval", "handoff"), lambda *_: None),
    "gate": _gate,
    "revise": _revise,
    "for_each": _for_each,
    "branch": _fork,
    "parallel": _fork,
}
"""What is drawn inside each kind's box, from the drawings of its groups."""


def _spoken(kind: str) -> str:
    return kind.replace("_", " ")


class _Painter:
    def __init__(self, result: Assessment, selected: Address | None) -> None:
        budget = allowance(result.workflow)
        self.selected = selected
        self.shares = {line.address: line.spend / budget for line in result.lines}
        self.fullest = max([0.25, *(line.own / budget for line in result.lines if line.own < math.inf)])

    def sequence(self, blocks: Blocks, at: Address) -> list[Shape]:
        return [self.block(block, (*at, i)) for i, block in enumerate(blocks)]

    def block(self, block: Block, address: Address) -> Shape:
        groups = [self.sequence(group, (*address, g)) for g, group in enumerate(block.groups)]
        share = self.shares[address]
        box = Box(
            name=short(f"⚠ {block.name}" if block.acts else block.name, _LONGEST_NAME),
            figure=f"{budget_share(share)} of budget".replace("just under ", "<").replace("just over ", ">"),
            detail=f"{_spoken(block.kind)} · {block.summary}",
            address=address,
            colour=KIND_COLOURS[block.kind],
            shade=0.45 * min(1, share / self.fullest),
            corner=16 if block.can_end_run and not (groups or block.acts) else 5,
            is_selected=address == self.selected,
        )
        return box.around(INSIDES[block.kind](block, groups))


def _kinds_legend(kinds: list[str], width: float) -> Shape:
    x, y, svg = 0.0, 0, []
    for kind in kinds:
        needs = 30 + text_width(kind)
        if x + needs > width:
            x, y = 0, y + 18
        svg.append(
            f'<rect x="{x + 1:g}" y="{y + 2}" width="13" height="10" rx="2" fill="none" stroke-width="2" '
            f'stroke="{KIND_COLOURS[kind]}"/><text x="{x + 19:g}" y="{y + 11}">{_spoken(kind)}</text>'
        )
        x += needs
    return Shape(width, y + 18, "".join(svg))


def _picture(name: str, flow: Shape, kinds: list[str], key: str) -> str:
    room = max(flow.width, 440)
    title = words(short(name, _LONGEST_NAME), room, 14, 'font-weight="bold"')
    width, height, svg = room + 2 * _MARGIN, float(_MARGIN), []
    for part in (title, flow, _kinds_legend(kinds, room), words(key, room)):
        svg.append(part.at(width / 2, height))
        height += part.height + 6
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}" height="{height:g}" '
        f'viewBox="0 0 {width:g} {height:g}" font-family="Helvetica, Arial, sans-serif" font-size="11" '
        f'fill="#1a1a1a" role="img" aria-label="Flow diagram of {markup(name)}">'
        f'<rect width="100%" height="100%" fill="white"/>{"".join(svg)}</svg>'
    )


def flow_diagram(result: Assessment, selected: Address | None = None) -> Diagram:
    steps = _Painter(result, selected).sequence(result.workflow.steps, (0,))
    flow = in_columns([pill("start"), *steps, pill(f"success {percent(result.shown['success'])}")])
    blocks = [block for _, block in walk(result.workflow)]
    key = "The budget is the failure that the target allows. A darker step spends more of it."
    if any(block.acts for block in blocks):
        key += " ⚠ cannot be undone."
    svg = _picture(result.workflow.name, flow, list(dict.fromkeys(block.kind for block in blocks)), key)
    # The picture rides along for the buttons that save it. Only these two signs are special inside '…'.
    carried = svg.replace("&", "&amp;").replace("'", "&#39;")
    return Diagram(svg, f"<div data-svg='{carried}'>{flow.html}<p class=\"soft\">{key}</p></div>")
