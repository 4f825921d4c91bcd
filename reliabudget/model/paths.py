"""A task keeps its path, so what is tried again is worked out with its paths pinned, and then averaged.

The combinations of paths lie along the axis of tasks: each task comes once for every combination.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from reliabudget.design.blocks import Block, Blocks, Branch, Gate, Workflow, routes_in
from reliabudget.design.edits import Address, block_at, numbering, splice
from reliabudget.design.errors import InputError, quoted
from reliabudget.model.exits import Array, Indices
from reliabudget.model.tasks import Tasks, in_batches
from reliabudget.model.versions import homes, starts

MOST_ROUTES = 4_096
_NOT_REACHED = -1


def combinations_in(gate: Block) -> int:
    """The combinations of paths that a gate retries. Too many are refused."""
    if (count := routes_in(gate.groups[0])) > MOST_ROUTES:
        raise InputError(
            f"The gate {quoted(gate.name)} retries over {MOST_ROUTES:,} combinations of paths, which is the limit. "
            "Move some branches out of it, or mark those that choose by chance as redrawn."
        )
    return count


class _Kept(NamedTuple):
    branch: Branch
    within: tuple[int, int] | None  # The kept branch around it, by its place in the list, and which path


class Pinned:
    """Blocks whose kept branches take the path that each task is given.

    `taken` has a row for each such branch, and a column for each combination. Of over `most` combinations it
    holds a sample of that many.
    """

    def __init__(self, blocks: Blocks, most: int = MOST_ROUTES) -> None:
        self._kept: list[_Kept] = []
        self._stand_ins: dict[int, Block] = {}
        self.blocks = self._pinned(blocks, None)
        self._is_sample = routes_in(blocks) > most
        self.taken = self._sample(most) if self._is_sample else self._every_combination()

    def _pinned(self, blocks: Blocks, within: tuple[int, int] | None) -> Blocks:
        return tuple(self._pin(block, within) if routes_in((block,)) > 1 else block for block in blocks)

    def _pin(self, block: Block, within: tuple[int, int] | None) -> Block:
        if not isinstance(block, Branch) or block.redrawn:
            return block.with_groups([self._pinned(group, within) for group in block.groups])
        row = len(self._kept)
        self._kept.append(_Kept(block, within))
        groups = [self._pinned(group, (row, path)) for path, group in enumerate(block.groups)]
        # As redrawn, it is a plain mix to any gate around it: one with the whole share on one path.
        self._stand_ins[row] = block.with_groups(groups).replace(redrawn=True)
        return self._stand_ins[row]

    def _every_combination(self) -> Indices:
        taken = np.zeros((0, 1), np.intp)
        for branch, within in self._kept:
            reached = taken[within[0]] == within[1] if within else np.ones(taken.shape[1], bool)
            splits = np.where(reached, len(branch.paths), 1)
            before = homes(splits)
            paths = np.arange(len(before)) - starts(splits)[before]
            taken = np.vstack([taken[:, before], np.where(reached[before], paths, _NOT_REACHED)])
        return taken

    def _sample(self, count: int) -> Indices:
        """Each path has its share of the sample, in a seeded order."""
        random = np.random.default_rng(0)
        edges = (np.cumsum(branch.passes[:-1]) for branch, _ in self._kept)
        return np.array([each.searchsorted((random.permutation(count) + 0.5) / count) for each in edges])

    def paths(self, batch: slice) -> dict[int, Indices]:
        """For `Tasks.on_paths`."""
        return {id(branch): self.taken[row, batch] for row, branch in self._stand_ins.items()}

    def weights(self, tasks: Tasks, batch: slice) -> Array:
        """The chance of each combination, with shape (combinations, tasks)."""
        taken = self.taken[:, batch]
        weights = np.ones((taken.shape[1], len(tasks.z)))
        if self._is_sample:
            return weights / int(self.taken.shape[1])
        for (branch, _), paths in zip(self._kept, taken, strict=True):
            weights *= np.where(paths[:, None] == _NOT_REACHED, 1, tasks.shares(branch)[paths])
        return weights


def on_every_path(pinned: Sequence[Pinned], tasks: Tasks, blocks: int) -> Iterator[tuple[Tasks, Array]]:
    """Batches of the tasks on some combinations, with each list's weights. The lists have equally many."""
    for batch in in_batches(pinned[0].taken.shape[1], blocks * len(tasks.z)):
        weights = np.array([each.weights(tasks, batch) for each in pinned])
        paths = {branch: taken for each in pinned for branch, taken in each.paths(batch).items()}
        yield tasks.on_paths(paths, weights.shape[1]), weights


def mean(values: Array, weights: Array, copies: int = 1) -> Array:
    """Values on a batch of `on_every_path`, weighted and summed over its combinations."""
    by_combination = values.reshape(*values.shape[:-1], *weights.shape[-2:])
    return np.tile((by_combination * weights).sum(axis=-2), copies)


def numbered_swaps(flow: Workflow, swaps: Sequence[tuple[Address, Blocks]]) -> list[tuple[int, Blocks]]:
    """Swaps as `Evaluation` takes them. One that brings kept paths into a gate is a swap of that whole gate."""

    def lifted(address: Address, blocks: Blocks) -> tuple[Address, Blocks]:
        if routes_in(blocks) > 1:
            for end in range(2, len(address), 2):
                holder = block_at(flow, address[:end])
                if isinstance(holder, Gate) and holder.retries:
                    return address[:end], (splice(holder, address[end:], 1, blocks),)
        return address, blocks

    numbers = numbering(flow) if swaps else {}
    return [(numbers[address], blocks) for address, blocks in (lifted(*swap) for swap in swaps)]
