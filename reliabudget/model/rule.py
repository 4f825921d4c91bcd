"""What the rule for a kind of block is given, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from reliabudget.design.blocks import Block, Work
from reliabudget.model.exits import Array, Exits, Indices, stack, take
from reliabudget.model.tasks import Tasks, column

B = TypeVar("B", bound=Block)
W = TypeVar("W", bound=Work)


class Ruling(NamedTuple):
    """The exits of each row, and for a container what the budget needs to share out its spend."""

    exits: Exits
    spoils: Array | float = 0  # The chance that the container itself loses right work
    falls_back: Array | float = 0  # The chance of running the group that a smooth run never reaches


@dataclass(frozen=True)
class Peers(Generic[B]):
    """The blocks at one depth that share a rule. Each has a row as it stands, and one for each change tried."""

    blocks: Sequence[B]
    tasks: Tasks
    which: Indices  # The block of each row
    inside: Callable[[int, Indices | slice], Exits]  # The exits of one group, for some of the rows
    retune: Callable[[Array], Array] | None = None

    def group(self, number: int) -> Exits:
        return self.inside(number, slice(None))

    def chances(self, key: str) -> Array:
        return self.tasks.table(self.blocks, key)[self.which]

    def numbers(self, key: str) -> Array:
        return column(self.blocks, key)[self.which]

    def p(self: "Peers[W]") -> Array:
        """With shape (tries, blocks, tasks): as stated, and then as retuned. The rows follow that order."""
        stated = self.tasks.table(self.blocks, "p")
        return self.tasks.on_each(
            self.blocks, np.array([stated, *([self.retune(stated)] if self.retune else [])])
        )

    def one_by_one(self, rule: Callable[[B, list[Exits], Tasks], Exits]) -> Ruling:
        """For containers that differ too much to be worked out together."""
        rows = [np.flatnonzero(self.which == i) for i in range(len(self.blocks))]
        each = [
            rule(block, [self.inside(g, own) for g in range(len(block.groups))], self.tasks)
            for block, own in zip(self.blocks, rows, strict=True)
        ]
        return Ruling(take(stack(each), np.argsort(np.concatenate(rows))))


Rule = Callable[[Peers[Any]], Ruling]
