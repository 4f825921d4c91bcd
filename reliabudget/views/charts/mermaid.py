"""A workflow as a Mermaid flowchart, drawn so that opening it gives the same structure."""

import re

from reliabudget.analysis.assessment import Assessment, assess
from reliabudget.design.arguments import guarded
from reliabudget.design.blocks import (
    Block,
    Blocks,
    Branch,
    Checker,
    ForEach,
    Gate,
    Handoff,
    Parallel,
    Workflow,
)
from reliabudget.design.edits import Address
from reliabudget.words import budget_share, percent, plural

# What could be syntax, HTML or Markdown. Mermaid takes any line with "direction TB" in it for a command.
_SPECIAL = re.compile(r"[^\w ,?!'/()%.×-]|(?<![^\W_])[_-]|_(?![^\W_])|[.)](?= )|(?<=direction) ")

_Ends = list[tuple[str, str]]  # The nodes whose arrows lead to whatever comes next, and those arrows' labels


def _escaped(text: str) -> str:
    return _SPECIAL.sub(lambda sign: f"#{ord(sign[0])};", " ".join(text.split()))


class _Writer:
    def __init__(self, result: Assessment) -> None:
        self.shares = {line.address: result.share(line.spend) for line in result.lines}
        self.nodes: list[str] = []
        self.arrows: list[str] = []

    def link(self, ends: _Ends, target: str) -> _Ends:
        for source, label in ends:
            arrow = f'-->|"{_escaped(label)}"|' if label else "-->"
            self.arrows.append(f"{source} {arrow} {target}")
        return [(target, "")]

    def node(self, ends: _Ends, shape: str = '((" "))') -> str:
        self.nodes.append(f"n{len(self.nodes) + 1}{shape}")
        self.link(ends, id := f"n{len(self.nodes)}")
        return id

    def text(self, block: Block, address: Address) -> str:
        facts = [block.known_as, block.summary, f"{budget_share(self.shares[address])} of budget"]
        if block.acts:
            facts.append("cannot be undone")
        return f'"{_escaped(block.name)}<br/><small>{_escaped(", ".join(facts))}</small>"'

    def sequence(self, ends: _Ends, blocks: Blocks, at: Address) -> _Ends:
        for position, block in enumerate(blocks):
            ends = self.block(ends, block, (*at, position))
        return ends

    def block(self, ends: _Ends, block: Block, at: Address) -> _Ends:
        text = self.text(block, at)
        if isinstance(block, Checker):
            return self.check(ends, block, at)
        if isinstance(block, ForEach):
            head = self.node(ends, f"{{{text}}}")
            self.link(self.sequence([(head, "next")], block.steps, (*at, 0)), head)
            return [(head, "all done")]
        if isinstance(block, Branch | Parallel):
            is_branch = isinstance(block, Branch)
            fork = self.node(ends, f"{{{text}}}") if is_branch else self.node(ends)
            return [
                end
                for i, (group, heading) in enumerate(zip(block.groups, block.headings, strict=True))
                for end in self.sequence([(fork, heading if is_branch else "")], group, (*at, i))
            ]
        step = self.node(ends, f"[{text}]")
        return [] if isinstance(block, Handoff) else [(step, "")]

    def check(self, ends: _Ends, block: Checker, at: Address) -> _Ends:
        first = f"n{len(self.nodes) + 1}"
        check = self.node(self.sequence(ends, block.steps, (*at, 0)), f"{{{self.text(block, at)}}}")
        if not isinstance(block, Gate):
            self.link([(check, "revise")], check)
            return [(check, "passes")]
        if block.retries:
            again = "side by side" if block.at_once else f"up to {plural(block.retries, 'retry', 'retries')}"
            self.link([(check, again)], first)
        spent = self.sequence([(check, "tries spent")], block.fallback, (*at, 1)) if block.fallback else []
        return [(self.node([(check, "passes"), *spent]), "")] if spent else [(check, "passes")]


def _flowchart(result: Assessment) -> str:
    flow, writer = result.workflow, _Writer(result)
    writer.link(writer.sequence([("__start__", "")], flow.steps, (0,)), "__end__")
    outcome = f"Success {percent(result.shown['success'])}, target {percent(flow.target)}"
    lines = ['__start__(["Start"])', *writer.nodes, f'__end__(["{_escaped(outcome)}"])', *writer.arrows]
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
