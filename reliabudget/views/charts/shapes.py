"""The shapes of a flow diagram. Each is drawn twice: in SVG for a picture, and in HTML for a page.

A page wraps the HTML to any width and across sheets of paper, by diagram.css. A picture is laid out here.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from unicodedata import east_asian_width

from reliabudget.design.files.workbooks import NOT_XML
from reliabudget.views.charts.plot import GREY, RED

_WIDTH, _GAP, _PAD, _LINE = 240, 20, 10, 15
_WIDEST_ROW, _WIDEST_PICTURE = 820, 1500
_LONGEST_COLUMN = 7  # On a page, a longer run of shapes goes across in rows
_DASHED = 'stroke-dasharray="4 3"'


@dataclass(frozen=True)
class Shape:
    """Its top left is the origin. The flow enters at its top centre and leaves at its bottom centre."""

    width: float
    height: float
    svg: str
    html: str = ""

    def at(self, centre: float, top: float) -> str:
        return f'<g transform="translate({centre - self.width / 2:g} {top:g})">{self.svg}</g>'


def markup(text: str) -> str:
    return escape(NOT_XML.sub(" ", text))


def text_width(text: str, size: int = 11) -> float:
    """An estimate, since SVG text cannot be measured here."""
    wide = sum(east_asian_width(char) in "WF" or char in "MWmw@%…" for char in text)
    narrow = sum(char in " iljtfr.,·:" for char in text)
    return size * (wide + 0.33 * narrow + 0.66 * (len(text) - wide - narrow))


def words(text: str, width: float, size: int = 11, style: str = "", centred: bool = False) -> Shape:
    """Text in as many lines as it needs."""
    lines = [""]
    for word in re.findall(r"\S+\s*", text):
        pieces = [word] if text_width(word, size) <= width else list(word)
        for piece in pieces:
            if text_width(lines[-1] + piece.rstrip(), size) > width:
                lines.append("")
            lines[-1] += piece
    x = f'x="{width / 2:g}" text-anchor="middle"' if centred else ""
    svg = "".join(
        f'<text {x} y="{size + i * _LINE}" font-size="{size}" {style}>{markup(line)}</text>'
        for i, line in enumerate(lines)
    )
    return Shape(width, len(lines) * _LINE, svg)


def _line(path: str, style: str = "") -> str:
    return f'<path d="{path}" fill="none" stroke="{GREY}" stroke-width="1.4" {style}/>'


def _arrow(path: str, x: float, y: float) -> str:
    """A line that ends pointing down at (x, y)."""
    return f'{_line(path)}<path d="M{x:g} {y:g}l-4 -7h8z" fill="{GREY}"/>'


def _frame(width: float, height: float, corner: int, style: str = f'fill="none" stroke="{GREY}"') -> str:
    return f'<rect width="{width:g}" height="{height:g}" rx="{corner}" {style}/>'


def pill(label: str) -> Shape:
    text = words(label, min(text_width(label) + 1, _WIDTH - 2 * _PAD), centred=True)
    width, height = text.width + 2 * _PAD, text.height + 7
    svg = _frame(width, height, 11) + text.at(width / 2, 4)
    return Shape(width, height, svg, f'<div class="flow-pill">{markup(label)}</div>')


def _list(shapes: Sequence[Shape], in_rows: bool) -> str:
    items = "".join(f"<li>{shape.html}</li>" for shape in shapes)
    return f'<ol class="flow-rows">{items}</ol>' if in_rows else f"<ol>{items}</ol>"


def stack(shapes: Sequence[Shape]) -> Shape:
    """One after another."""
    width, y, svg = max((shape.width for shape in shapes), default=0), 0.0, []
    for i, shape in enumerate(shapes):
        if i:
            svg.append(_arrow(f"M{width / 2:g} {y:g}v{_GAP - 2}", width / 2, y + _GAP))
            y += _GAP
        svg.append(shape.at(width / 2, y))
        y += shape.height
    return Shape(width, y, "".join(svg), _list(shapes, in_rows=len(shapes) > _LONGEST_COLUMN))


def card(heading: str, shapes: Sequence[Shape], copies: bool = False) -> Shape:
    """Steps under a heading that says when they run. With `copies`, it lies on a pile of its like."""
    inside = stack(shapes or [pill("no steps")])
    label = words(heading, max(inside.width, 120), style='font-weight="bold"', centred=True)
    width, height = label.width + 2 * _PAD, label.height + inside.height + 2 * _PAD
    svg = _frame(width, height, 5, f'fill="{GREY}" fill-opacity="0.07" stroke="{GREY}" stroke-opacity="0.6"')
    svg += label.at(width / 2, 5) + inside.at(width / 2, label.height + _PAD)
    if copies:
        for shift in (3, 6):
            svg += _line(f"M{width + shift:g} {shift + 2}V{height + shift:g}H{shift + 2}", 'opacity="0.6"')
    classes = "flow-card flow-copies" if copies else "flow-card"
    return Shape(width, height, svg, f'<div class="{classes}"><b>{markup(heading)}</b>{inside.html}</div>')


def side_by_side(shapes: Sequence[Shape]) -> Shape:
    """In a row, or in several where one would be too wide."""
    x = top = width = height = 0.0
    svg = []
    for shape in shapes:
        if x and x + shape.width > _WIDEST_ROW:
            x, top = 0, height + _PAD
        svg.append(shape.at(x + shape.width / 2, top))
        width, height = max(width, x + shape.width), max(height, top + shape.height)
        x += shape.width + _PAD
    html = "".join(shape.html for shape in shapes)
    return Shape(width, height, "".join(svg), f'<div class="flow-sides">{html}</div>')


def looped(shapes: Sequence[Shape], label: str) -> Shape:
    """One after another, with a way back from the last to the first."""
    inside = stack(shapes)
    caption = words(label, max(inside.width, 150), centred=True)
    width, y = caption.width + 28, inside.height - 11
    start, end = ((width + shape.width) / 2 for shape in (shapes[-1], shapes[0]))
    svg = _line(f"M{start:g} {y:g}H{width:g}V11H{end + 2:g}", _DASHED)
    svg += f'<path d="M{end:g} 11l7 -4v8z" fill="{GREY}"/>'
    svg += inside.at(width / 2, 0) + caption.at(width / 2, inside.height + 3)
    html = f'<div class="flow-loop">{inside.html}<p>{markup(label)}</p></div>'
    return Shape(width, inside.height + 3 + caption.height, svg, html)


@dataclass(frozen=True)
class Box:
    """A block: its name, and under that a line of detail and a figure."""

    name: str
    figure: str
    detail: str
    address: Sequence[int]
    colour: str
    shade: float
    corner: int
    is_selected: bool

    def around(self, inside: Shape | None) -> Shape:
        width = max(_WIDTH, inside.width + 2 * _PAD if inside else 0)
        name = words(self.name, width - 2 * _PAD, 12, 'font-weight="bold"')
        detail = words(self.detail, width - 2 * _PAD - text_width(self.figure) - 4)
        header = name.height + detail.height + 12
        height = header + (inside.height + _PAD if inside else 0)
        at, shade = f'data-at="{list(self.address)}"', 0 if inside else self.shade
        style = f'fill="{RED}" fill-opacity="{shade:.2f}" stroke="{self.colour}" stroke-width="1.5"'
        svg = (
            f"<g {at}>{_frame(width, height, self.corner, style)}"
            f"{name.at(_PAD + name.width / 2, 5)}{detail.at(_PAD + detail.width / 2, name.height + 7)}"
            f'<text x="{width - _PAD:g}" y="{name.height + 18}" text-anchor="end">{markup(self.figure)}</text></g>'
        )
        classes = "flow-box flow-selected" if self.is_selected else "flow-box"
        html = (
            f'<div class="{classes}" {at} '
            f'style="--colour:{self.colour};--shade:{shade:.0%};border-radius:{self.corner}px;'
            f'--width:{width:g}px">'
            f"<p><b>{markup(self.name)}</b><span>{markup(self.detail)}</span><span>{markup(self.figure)}</span></p>"
            f"{inside.html if inside else ''}</div>"
        )
        return Shape(width, height, svg + (inside.at(width / 2, header) if inside else ""), html)


def _columns(shapes: Sequence[Shape], most: int) -> list[Shape]:
    """As many columns as fit a slide."""
    tall = sum(shape.height + _GAP for shape in shapes)
    for count in range(most, 1, -1):
        runs: dict[int, list[Shape]] = {}
        done, run = 0.0, 0
        for i, shape in enumerate(shapes):
            if 1 < i < len(shapes) - 1:  # Start and end stay with their neighbours.
                run = int((done + shape.height / 2) / tall * count)
            runs.setdefault(run, []).append(shape)
            done += shape.height + _GAP
        columns = [stack(each) for each in runs.values()]
        if sum(column.width + 2 * _GAP for column in columns) <= _WIDEST_PICTURE:
            return columns
    return [stack(shapes)]


def in_columns(shapes: Sequence[Shape]) -> Shape:
    """One after another, wrapped if the flow is long: into columns in a picture, and rows on a page."""
    whole = stack(shapes)
    most = max(1, min(4, round(whole.height / max(300, *(shape.height for shape in shapes)))))
    columns, left, svg = _columns(shapes, most), 0.0, []
    for column, following in zip(columns, [*columns[1:], None], strict=True):
        centre, left = left + column.width / 2, left + column.width + 2 * _GAP
        svg.append(column.at(centre, _GAP))
        if following:
            x = left + following.width / 2
            svg.append(_arrow(f"M{centre:g} {column.height + _GAP:g}v12H{left - _GAP:g}V4H{x:g}v14", x, _GAP))
    html = f'<div class="flow-whole">{_list(shapes, in_rows=True)}</div>'
    return Shape(left - 2 * _GAP, max(column.height for column in columns) + _GAP + 14, "".join(svg), html)
