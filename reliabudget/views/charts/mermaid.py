"""A workflow as a Mermaid flowchart, drawn so that opening it gives the same structure."""

import re
from typing import NamedTuple

from reliabudget.analysis.assessment import Assessment, assess
from reliabudget.design.arguments import guarded
from reliabudget.design.blocks import (
    Block,
    Blocks,
    Branch,
    Checker,
    ForEach,
    Fork,
    Gate,
    Handoff,
    Path,
    Workflow,
)
from reliabudget.design.diagrams.flowchart import SMALL_PRINT
from reliabudget.design.edits import Address
from reliabudget.words import of_the_budget, percent, plural

# What could be syntax, HTML or Markdown. Mermaid takes any line with "direction TB" in it for a command.
_SPECIAL = re.compile(r"[^\w ,?!'/()%.×-]|(?<![^\W_])[_-]|_(?![^\W_])|[.)](?= )|(?<=direction) ")


class _End(NamedTuple):
    """An arrow that waits for whatever comes next. A node's arrows are written in the order of their `rank`."""

    source: int
    label: str = ""
    rank: int = 0
    line: str = "-->"


def _escaped(text: str) -> str:
    return _SPECIAL.sub(lambda sign: f"#{ord(sign[0])};", " ".join(text.split()))


def _label(name: str, *facts: str) -> str:
    """Opening a diagram ignores small print, so the figures do not become part of the name."""
    small_print = SMALL_PRINT + _escaped(", ".join(facts)) if facts else ""
    return f'"{_escaped(name)}{small_print}"'


class _Writer:
    def __init__(self, result: Assessment) -> None:
        self.shares = {line.address: result.share(line.spend) for line in result.lines}
        self.nodes: list[str] = []
        self.arrows: list[tuple[_End, int]] = []

    def link(self, ends: list[_End], target: int) -> None:
        self.arrows += [(end, target) for end in ends]

    def node(self, ends: list[_End], shape: str = '((" "))') -> int:
        self.link(ends, number := len(self.nodes))
        self.nodes.append(shape)
        return number

    def text(self, block: Block, address: Address) -> str:
        facts = [block.known_as, block.summary, f"uses {of_the_budget(self.shares[address])}"]
        if block.acts:
            facts.append("cannot be undone")
        return _label(block.name, *facts)

    def sequence(self, ends: list[_End], blocks: Blocks, at: Address) -> list[_End]:
        for position, block in enumerate(blocks):
            ends = self.block(ends, block, (*at, position))
        return ends

    def block(self, ends: list[_End], block: Block, at: Address) -> list[_End]:
        text = self.text(block, at)
        if isinstance(block, Checker):
            return self.check(ends, block, at)
        if isinstance(block, ForEach):
            head = self.node(ends, f"{{{text}}}")
            self.link(self.sequence([_End(head, "next")], block.steps, (*at, 0)), head)
            return [_End(head, "all done", 1)]
        if isinstance(block, Fork):
            fork = self.node(ends, f"{{{text}}}") if isinstance(block, Branch) else self.node(ends)
            ends = []
            for i, part in enumerate(block.parts):
                label = _label(part.name, f"{percent(part.share)} of runs") if isinstance(part, Path) else ""
                ends += self.sequence([_End(fork, label, i)], part.steps, (*at, i))
            return ends
        # No run goes on from a hand-off. An invisible link says where it stands among the blocks.
        return [_End(self.node(ends, f"[{text}]"), line="~~~" if isinstance(block, Handoff) else "-->")]

    def check(self, ends: list[_End], block: Checker, at: Address) -> list[_End]:
        first = len(self.nodes)
        check = self.node(self.sequence(ends, block.steps, (*at, 0)), f"{{{self.text(block, at)}}}")
        self.link([_End(check, _way_back(block), 1)], first)
        passes = _End(check, "passes")
        if not (isinstance(block, Gate) and block.fallback):
            return [passes]
        spent = self.sequence([_End(check, "tries spent", 2)], block.fallback, (*at, 1))
        return [_End(self.node([passes, *spent]))]

    def lines(self) -> list[str]:
        ids = ["__start__", *(f"n{number}" for number in range(1, len(self.nodes) - 1)), "__end__"]
        lines = [id + shape for id, shape in zip(ids, self.nodes, strict=True)]
        for end, target in sorted(self.arrows, key=lambda arrow: (arrow[0].source, arrow[0].rank)):
            arrow = f"-->|{end.label}|" if end.label else end.line
            lines.append(f"{ids[end.source]} {arrow} {ids[target]}")
        return lines


def _way_back(check: Checker) -> str:
    if not isinstance(check, Gate):
        return "revise"
    if not check.retries:
        return "no retries"
    return "side by side" if check.at_once else f"up to {plural(check.retries, 'retry', 'retries')}"


def _flowchart(result: Assessment) -> str:
    flow, writer = result.workflow, _Writer(result)
    ends = writer.sequence([_End(writer.node([], "([Start])"))], flow.steps, (0,))
    outcome = f"Success {percent(result.shown['success'])}, target {percent(flow.target)}"
    writer.node(ends, f"([{_label(outcome)}])")
    lines = writer.lines()
    title = " ".join(flow.name.split()).replace("'", "’")
    return "\n".join(["---", f"title: '{title}'", "---", "flowchart TD", *(f"  {line}" for line in lines)])


@guarded
def to_mermaid(flow: Workflow, markdown: bool = False) -> str:
    """Write a workflow as a Mermaid flowchart, with each step's chance and its share of the failure budget.

    flow: the workflow.
    markdown: put it in a fence, as a pull request or a design document takes it.

    >>> "flowchart TD" in rb.to_mermaid(rb.example("refund"))
    True
    """
    text = _flowchart(assess(flow))
    return f"```mermaid\n{text}\n```" if markdown else text
