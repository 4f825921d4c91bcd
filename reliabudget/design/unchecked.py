"""How a piece of a workflow changes the count of model steps whose work no check has seen yet."""

import math
from collections.abc import Iterable
from typing import NamedTuple, Self


class Unchecked(NamedTuple):
    """With x unseen steps coming in, max(x + adds, leaves) go out. The peak is max(x + rises, reaches)."""

    adds: float = 0
    leaves: float = 0
    rises: float = 0
    reaches: float = 0

    @classmethod
    def worst_of(cls, paths: Iterable[Self]) -> Self:
        return cls(*map(max, zip(*paths, strict=True)))

    def then(self, other: "Unchecked") -> "Unchecked":
        return Unchecked(
            self.adds + other.adds,
            max(self.leaves + other.adds, other.leaves),
            max(self.rises, self.adds + other.rises),
            max(self.reaches, self.leaves + other.rises, other.reaches),
        )

    def times(self, count: int) -> "Unchecked":
        if count == 1:
            return self
        half = self.times(count // 2)
        return half.then(half).then(self) if count % 2 else half.then(half)

    def checked(self, earlier_too: bool) -> "Unchecked":
        """The same, followed by a check of its own steps, or of all so far."""
        return self._replace(adds=-math.inf if earlier_too else min(self.adds, 0), leaves=0)

    @property
    def peak(self) -> int:
        return int(max(self.rises, self.reaches))

    @property
    def left(self) -> int:
        return int(max(self.adds, self.leaves))
