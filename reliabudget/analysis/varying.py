"""A design with one of its chances at another value: built, or worked out for many chances at once."""

from collections.abc import Hashable, Sequence
from typing import TypeVar

import numpy as np

from reliabudget.analysis.inputs import Input
from reliabudget.analysis.outcomes import FIGURES, figures
from reliabudget.design.blocks import Block, Branch, Workflow
from reliabudget.design.edits import block_at, numbering, splice
from reliabudget.model.evaluator import Evaluation
from reliabudget.model.exits import Array
from reliabudget.model.tasks import Tasks, average, measurement

Values = TypeVar("Values", float, Array)


def _branch_of(moved: Input, block: Block) -> Branch | None:
    """The branch, where the chance is a path's share."""
    return block if moved.record is not moved.block and isinstance(block, Branch) else None


def _shares(moved: Input, share: Values) -> list[Values]:
    """Every path's share, when one moves and the others make room in proportion."""
    place: int = [path is moved.record for path in moved.block.parts].index(True)
    others: list[float] = [float(each) for i, each in enumerate(moved.block.passes) if i != place]
    shares: list[Values] = [
        (1 - share) * (each / sum(others) if any(others) else 1 / len(others)) for each in others
    ]
    shares.insert(place, share)
    return shares


def with_value(flow: Workflow, moved: Input, value: float) -> Workflow:
    """The design with one input at `value`. It may differ in other chances from the one that `moved` is of."""
    block = block_at(flow, moved.address)
    if branch := _branch_of(moved, block):
        shares = zip(branch.paths, _shares(moved, value), strict=True)
        block = branch.replace(paths=[path.replace(share=share) for path, share in shares])
    else:
        block = block.replace(**{moved.key: value})
    return splice(flow, moved.address, 1, [block])


class Varying:
    """Each input alone at several values, in one pass.

    An input gets a stand-in for its block, under a name that no other has. Its values are the draws of that name.
    """

    def __init__(self, flow: Workflow, moved: Sequence[Input]) -> None:
        self._flow, self._moved = flow, moved
        numbers = numbering(flow)
        self._swaps = [(numbers[each.address], (_stand_in(each, f"\0{i}"),)) for i, each in enumerate(moved)]

    def figures(self, which: Sequence[int], values: Array) -> dict[str, Array]:
        """Each of FIGURES, shaped like `values`, which has a row for each input in `which`."""
        swaps, tries = [self._swaps[i] for i in which], values.shape[1]

        def measure(tasks: Tasks) -> Array:
            draws: dict[Hashable, Array] = {}
            for i, (_, [block]), row in zip(which, swaps, values.repeat(len(tasks.z), axis=1), strict=True):
                moved = self._moved[i]
                if branch := _branch_of(moved, block):
                    names = [measurement(path, moved.key) for path in branch.paths]
                    draws.update(zip(names, _shares(moved, row), strict=True))
                else:
                    draws[measurement(block, moved.key)] = row
            crossed = Tasks(tasks.correlation, np.tile(tasks.z, tries), draws)
            found = figures(Evaluation(self._flow.groups, crossed, swaps).changed.exits)
            return found.reshape(len(swaps), len(FIGURES), tries, len(tasks.z))

        blocks = self._flow.blocks_inside + sum(1 + block.blocks_inside for _, [block] in swaps)
        found = average(self._flow, measure, cells=tries * blocks).clip(0)
        return dict(zip(FIGURES, found.swapaxes(0, 1), strict=True))


def _stand_in(moved: Input, name: str) -> Block:
    if branch := _branch_of(moved, moved.block):
        return branch.replace(paths=[path.replace(name=f"{name} {i}") for i, path in enumerate(branch.paths)])
    return moved.block.replace(name=name)
