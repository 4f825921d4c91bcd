"""The nodes and arrows of a Mermaid flowchart, alone or in Markdown.

The syntax is that of Mermaid's manual (syntax/flowchart.md) and its grammar (flow.jison).
"""

import html
import re
from collections import Counter
from itertools import product
from typing import NamedTuple

from reliabudget.design.blocks import Handoff
from reliabudget.design.errors import InputError, quoted
from reliabudget.words import listed, short

MOST_CHARACTERS = 50_000  # As in Mermaid
MOST_NODES = 200
MOST_ARROWS = 500
_LONGEST_NAME = 200
SMALL_PRINT = "<br/>· "  # Starts our own. Where HTML labels are off, Mermaid shows any other tag as text

_COMMENT = r"%%\{(?s:.*?)\}%%|%%.*"
_PREAMBLE = re.compile(rf"\s*+(?:---[ \t]*\n(?P<front>(?:.*\n)*?)[ \t]*---[ \t]*\n)?+(?:\s|{_COMMENT})*+")
_HEADER = re.compile(
    r"(?:flowchart(?:-elk)?|graph)(?:[ \t]+(?:TB|TD|BT|BR|RL|LR|[<>^v]))?[ \t]*(?=[;\n%]|$)", re.I
)
_FENCED = re.compile(r"^[ \t]*+(```++|~~~++).*\n(?s:(?P<code>.*?))(?:^[ \t]*\1|\Z)", re.M)

_ID = r"""(?!&)(?:[^\s\[\](){}<>|"@;:=~-]|-(?![-.>])|=(?!=)|:(?!::))++"""
_WORDS = r"""(?:"[^"]*"|[^"\n;])*+"""
_LOOKS = (
    rf"(?:style|linkStyle|classDef|class|click|direction)[ \t]+(?!-[-.]|==|&){_WORDS}"
    r"|acc(?:Title|Descr)\s*:.*|accDescr\s*\{[^}]*\}"
)
_LINKS = (
    r"(?P<line>--++[xo>]|---++|==++[xo>]|===++|-?\.++-[xo>]?|~~~++)(?:\s*+\|(?P<label>(?:\"[^\"]*\"|[^\"|])*+)\|)?",
    r"--(?P<label>(?:\"[^\"]*\"|[^\"\n])*?)(?P<line>--++[xo>]|---++)",
    r"==(?P<label>(?:\"[^\"]*\"|[^\"\n])*?)(?P<line>==++[xo>]|===++)",
    r"-\.(?P<label>(?:\"[^\"]*\"|[^\"\n])*?)(?P<line>(?<!\.)\.++-[xo>]?)",
)
# What opens a shape, and a pattern for what closes it. The longest come first.
_SHAPES = {
    "(((": r"\)\)\)", "((": r"\)\)", "([": r"\]\)", "(-": r"-\)", "[[": r"\]\]", "[(": r"\)\]", "[/": r"[/\\]\]",
    "[\\": r"[/\\]\]", "{{": r"\}\}", "(": r"\)", "[": r"\]", "{": r"\}", ">": r"\]",
}  # fmt: skip
_MARKERS = ("start", "begin", "end", "stop", "done", "finish")
_LANGGRAPH_MARKERS = ("__start__", "__end__")
_DIAMONDS = ("{", "diam", "diamond", "decision", "question")
_TEXTLESS = (
    *("sm-circ", "small-circle", "start", "fr-circ", "framed-circle", "stop"),
    *("f-circ", "filled-circle", "junction", "fork", "join"),
)


class Vertex(NamedTuple):
    lines: tuple[str, ...]  # Its text, which a mere junction lacks
    is_diamond: bool = False
    is_handoff: bool = False  # Only our own small print says so


class Arrow(NamedTuple):
    source: str
    target: str
    label: str = ""
    is_dotted: bool = False


class Flowchart(NamedTuple):
    title: str
    nodes: dict[str, Vertex]  # By id, in the order first mentioned
    arrows: list[Arrow]
    subgraphs: dict[str, list[str]]  # The ids within each, the innermost subgraph first


def _after_preamble(text: str) -> int:
    preamble = _PREAMBLE.match(text, 0, MOST_CHARACTERS)
    return preamble.end() if preamble else 0


def starts_as_flowchart(text: str) -> bool:
    return bool(_HEADER.match(text, _after_preamble(text)))


def parse(text: str) -> Flowchart:
    """The one flowchart in a text whose lines end in \\n."""
    first_line = 1
    if not starts_as_flowchart(text):
        fences = [*_FENCED.finditer(text)]
        charts = [each for each in fences if starts_as_flowchart(each["code"])]
        lines = [text.count("\n", 0, each.start("code")) + 1 for each in charts[:3]]
        if len(charts) > 1:
            places = listed([f"line {line}" for line in lines])
            raise InputError(
                f"holds {len(charts)} flowcharts, as at {places}. Open or paste one of them alone."
            )
        if not charts:
            raise _not_a_flowchart(next((each["code"] for each in fences if "mermaid" in each[0][:40]), text))
        text, first_line = charts[0]["code"], lines[0]
    if len(text) > MOST_CHARACTERS:
        raise _too_big(f"{MOST_CHARACTERS:,} characters")
    return _Parser(text, first_line).flowchart()


def _not_a_flowchart(text: str) -> InputError:
    start = text[_after_preamble(text) :].partition("\n")[0].strip()
    found = f"It starts with {quoted(start)}" if start else "It is empty"
    return InputError(
        f'holds no Mermaid flowchart. {found}, and a flowchart starts with "flowchart TD" or "graph LR".'
    )


def _too_big(limit: str) -> InputError:
    return InputError(f"is over the limit of {limit} for a flowchart. Draw a part of it as one node.")


def _lines(label: str) -> tuple[str, ...]:
    """A label's lines as they are shown, less icons and small print."""
    label = label.strip().removeprefix('"').removesuffix('"')
    if label.startswith("`") and label.endswith("`"):
        label = re.sub(r"\*+|\b_+|_+\b", "", label[1:-1])
    label, lines = re.split(f"<small>|{SMALL_PRINT}", label)[0] or label, []
    for line in re.split(r"<[bh]r\s*/?>|</br>|\n|\\n", label, flags=re.I):
        plain = re.sub(r"</?[a-zA-Z][^<>]*>|\bfa[bklrs]?:fa-[\w-]+", "", line)
        plain = html.unescape(
            re.sub(r"(?<!&)#([a-zA-Z]\w*;)", r"&\1", re.sub(r"&?(#\d{1,7};)", r"&\1", plain))
        )
        lines.append(short(" ".join(re.sub("[\x00-\x1f\x7f-\x9f]", " ", plain).split()), _LONGEST_NAME))
    return tuple(filter(None, lines))


def _field(fields: str, key: str) -> str | None:
    """A value in front matter or in a node's @{…}."""
    found = re.search(rf"""(?:^|,)[ \t]*{key}:[ \t]*(?:"([^"]*)"|'([^']*)'|([^,\n]*))""", fields, re.M)
    return "".join(filter(None, found.groups())).strip() if found else None


def node_names(chart: Flowchart) -> dict[str, str]:
    """Each node's name, which is empty for markers and junctions."""
    texts = {id: " ".join(node.lines) for id, node in chart.nodes.items() if id not in chart.subgraphs}
    titles = {text: _title(chart.nodes[id]) for id, text in texts.items()}
    uses = Counter(titles.values())
    markers = _LANGGRAPH_MARKERS if "__start__" in texts else (*_MARKERS, *_LANGGRAPH_MARKERS)
    return {
        id: titles[text] if uses[titles[text]] == 1 else text
        for id, text in texts.items()
        if text and text.lower() not in markers and id not in _LANGGRAPH_MARKERS
    }


def _title(node: Vertex) -> str:
    """Its text, less a last line in brackets."""
    has_aside = len(node.lines) > 1 and node.lines[-1].startswith("(")
    return " ".join(node.lines[:-1] if has_aside else node.lines)


class _Parser:
    def __init__(self, text: str, first_line: int) -> None:
        self.text, self.first_line, self.at = text, first_line, _after_preamble(text)
        self.chart = Flowchart(" ".join(_lines(_field(text[: self.at], "title") or "")), {}, [], {})
        self.open_subgraphs: list[tuple[str, list[str]]] = []
        self.link_ids: set[str] = set()

    def take(self, pattern: str | re.Pattern[str]) -> re.Match[str] | None:
        if found := re.compile(pattern).match(self.text, self.at):
            self.at = found.end()
        return found

    def unexpected(self, wanted: str) -> InputError:
        line = self.first_line + self.text.count("\n", 0, self.at)
        rest = self.text[self.at :].partition("\n")[0].strip()
        return InputError(f"line {line}: expected {wanted}, and found {quoted(rest) if rest else 'nothing'}.")

    def flowchart(self) -> Flowchart:
        self.take(_HEADER)
        while not self.take(r"[\s;]*+\Z"):
            self.take(r"[\s;]*")
            if not self.take(f"{_COMMENT}|{_LOOKS}"):
                self.statement()
        if self.open_subgraphs:
            raise self.unexpected(f'"end" for the subgraph {quoted(self.open_subgraphs[-1][0])}')
        return self.chart

    def statement(self) -> None:
        if subgraph := self.take(rf"subgraph\b({_WORDS})"):
            self.open_subgraphs.append((subgraph[1].partition("[")[0].strip(), []))
        elif self.open_subgraphs and self.take(r"end(?=[\s;]|\Z)"):
            name, members = self.open_subgraphs.pop()
            self.chart.subgraphs[name] = members
            self.mention(name)
        else:
            sources = self.nodes()
            while link := self.link():
                targets = self.nodes()
                self.connect(sources, targets, link)
                sources = targets
            if not self.take(r"[ \t]*(?=[;\n]|%%|\Z)"):
                raise self.unexpected("an arrow such as -->, or a new line")

    def link(self) -> re.Match[str] | None:
        for pattern in _LINKS:
            if link := self.take(rf"\s*+(?:(?P<id>{_ID})@)?(?P<tail>[xo<]?){pattern}\s*"):
                self.link_ids.add(link["id"])
                return link
        return None

    def connect(self, sources: list[str], targets: list[str], link: re.Match[str]) -> None:
        if link["line"].startswith("~"):  # An invisible link only moves nodes, or keeps a hand-off's place.
            sources = [id for id in sources if id in self.chart.nodes and self.chart.nodes[id].is_handoff]
        label, is_dotted = " ".join(_lines(link["label"] or "")), "." in link["line"]
        for source, target in product(sources, targets):
            self.chart.arrows.append(Arrow(source, target, label, is_dotted))
            if link["tail"]:
                self.chart.arrows.append(Arrow(target, source, label, is_dotted))
            if len(self.chart.arrows) > MOST_ARROWS:
                raise _too_big(f"{MOST_ARROWS} arrows")

    def nodes(self) -> list[str]:
        ids = [self.node()]
        while self.take(r"[ \t]*&\s*"):
            ids.append(self.node())
        return ids

    def node(self) -> str:
        if not (found := self.take(_ID)):
            raise self.unexpected("a node such as A[Read the request]")
        name = found[0]
        shape, label = self.shape()
        self.take(rf":::{_ID}")
        if fields := self.take(r"""@\{((?:"[^"]*"|[^"}])*+)\}"""):
            shape, label = _field(fields[1], "shape") or shape, _field(fields[1], "label") or label
        if name not in self.link_ids:
            lines, is_diamond, is_handoff = self.chart.nodes.get(name, Vertex((short(name, _LONGEST_NAME),)))
            if label is not None or shape in _TEXTLESS:
                lines, is_handoff = _lines(label or ""), SMALL_PRINT + Handoff.title in (label or "")
            self.chart.nodes[name] = Vertex(lines, shape in _DIAMONDS if shape else is_diamond, is_handoff)
            self.mention(name)
        if len(self.chart.nodes) > MOST_NODES:
            raise _too_big(f"{MOST_NODES} nodes")
        return name

    def shape(self) -> tuple[str, str | None]:
        for opener, closer in _SHAPES.items():
            if found := self.take(rf'{re.escape(opener)}((?:"[^"]*"|[^"\[\]{{}}])*?){closer}'):
                return opener, found[1]
        if self.text.startswith(tuple(_SHAPES), self.at):
            raise self.unexpected("a bracket that closes, with its text in quotes if that has brackets too")
        return "", None

    def mention(self, name: str) -> None:
        for _, members in self.open_subgraphs:
            members.append(name)
