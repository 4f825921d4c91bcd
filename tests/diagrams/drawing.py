"""Short ways to write a flowchart, and to say what it was read as."""

from pathlib import Path

from reliabudget.design.files.disk import from_bytes

CASES = Path(__file__).parents[1] / "cases" / "diagrams"


def read(text, notes=None):
    """Statements alone get a header."""
    whole = text if "graph " in text.replace("subgraph", "") or "flowchart" in text else f"graph TD\n{text}"
    return from_bytes(whole.encode(), "drawn.mmd", ([] if notes is None else notes).append)


def outline(blocks):
    """Steps by name, and other blocks by kind with their lists inside: "a gate(b; c) branch(d; )"."""

    def one(block):
        if not block.groups:
            return "handoff" if block.kind == "handoff" else block.name
        return f"{block.kind}({'; '.join(map(outline, block.groups[: len(block.headings)]))})"

    return " ".join(map(one, blocks))
