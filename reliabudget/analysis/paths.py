"""The outcomes for each kind of task: those that take one path of a branch."""

from collections.abc import Iterator
from typing import NamedTuple

from reliabudget.analysis.metrics import harm
from reliabudget.analysis.outcomes import what_if
from reliabudget.design.blocks import Block, Blocks, Branch, ForEach, Node, Workflow
from reliabudget.design.edits import Address, splice

MOST_PATHS = 200


class PathOutcomes(NamedTuple):
    branch: str
    path: str
    share: float  # Of all tasks
    figures: dict[str, float]  # Of a whole run, for a task that has this path
    at: Address  # The branch's address, and then the path's number

    @property
    def harm(self) -> float:
        return float(harm(self.figures))


def _kept(node: Node, at: Address = ()) -> Iterator[tuple[Address, Branch]]:
    """The branches at which a task has one path. Copies and redrawn branches have no one path to speak of."""
    for group, blocks in enumerate(node.groups):
        for position, block in enumerate(blocks):
            if block.repeat == 1 and not isinstance(block, ForEach):
                if isinstance(block, Branch) and not block.redrawn and len(block.paths) > 1:
                    yield (*at, group, position), block
                yield from _kept(block, (*at, group, position))


def _leading_to(block: Block, way: Address) -> tuple[Block, float]:
    """The block as a task meets it that has the path at the end of `way`, and the share of tasks that do."""
    group, share = way[0], 1.0
    if len(way) > 1:
        inner, share = _leading_to(block.groups[group][way[1]], way[2:])
        block = splice(block, way[:2], 1, [inner])
    if isinstance(block, Branch) and not block.redrawn:
        path = block.paths[group]
        return block.replace(paths=[path.replace(share=1)]), share * path.share
    return block, share


def by_path(flow: Workflow, most: int | None = MOST_PATHS) -> list[PathOutcomes]:
    """The first `most` paths, in the order written. A path inside another is for the tasks that have both."""
    paths = [(at, branch, i) for at, branch in _kept(flow) for i in range(len(branch.paths))][:most]
    met = [_leading_to(flow.steps[at[1]], (*at[2:], i)) for at, _, i in paths]
    swaps: list[tuple[Address, Blocks]] = [
        (at[:2], (x,)) for (at, _, _), (x, _) in zip(paths, met, strict=True)
    ]
    rows = what_if(flow, swaps)[1:] if swaps else []
    return [
        PathOutcomes(branch.name, branch.paths[i].name, share, row, (*at, i))
        for (at, branch, i), (_, share), row in zip(paths, met, rows, strict=True)
    ]
