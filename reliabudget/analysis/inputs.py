"""The chances that a design's figures rest on, and how sure each is."""

from typing import NamedTuple

from reliabudget.design.blocks import ASSUMED, MEASURED, Block, Workflow
from reliabudget.design.edits import Address, walk
from reliabudget.design.record import Record, specs
from reliabudget.design.values import Unstated, counts_of, doubt_of, range_of
from reliabudget.words import named

GUESSED_ODDS = 2
"""Our assumption about a guess that is one number: its odds of failing may be this many times more, or less."""


def guessed_odds(p: float) -> tuple[float, float]:
    return p / (p + (1 - p) * GUESSED_ODDS), p / (p + (1 - p) / GUESSED_ODDS)


class Input(NamedTuple):
    address: Address
    block: Block
    record: Record  # The block, or one of its paths
    key: str

    @property
    def value(self) -> float:
        chance: float = getattr(self.record, self.key)
        return chance

    @property
    def label(self) -> str:
        return specs(type(self.record))[self.key].label

    @property
    def title(self) -> str:
        return named(self.record.name) + ("" if self.key == "p" else f", {self.label.lower()}")

    @property
    def basis(self) -> str:
        """Counts speak for themselves, and for no other number of their block."""
        if counts_of(self.value):
            return MEASURED
        return ASSUMED if isinstance(self.block.basis, Unstated) else self.block.basis

    @property
    def is_guess(self) -> bool:
        return self.basis == ASSUMED

    @property
    def is_bare_guess(self) -> bool:
        """A guess with no range of its own, whose odds can move. A path's share cannot move alone."""
        return self.is_guess and not doubt_of(self.value) and 0 < self.value < 1 and self.record is self.block

    @property
    def guessed_range(self) -> tuple[float, float] | None:
        """Its own range, or for a bare guess, ours."""
        return guessed_odds(float(self.value)) if self.is_bare_guess else range_of(self.value)


def inputs_of(block: Block, address: Address = ()) -> list[Input]:
    """A plain 0 or 1 says how a block is built, as with code at 100% or a checkpoint, and is not among them."""
    found = (Input(address, block, record, key) for record, key in block.chances())
    return [each for each in found if doubt_of(each.value) or block.estimates(each.key, each.value)]


def inputs(flow: Workflow) -> list[Input]:
    return [each for address, block in walk(flow) for each in inputs_of(block, address)]
