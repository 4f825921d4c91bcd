"""The most model steps and loop turns, on any one path, whose work no check has seen yet."""

from collections.abc import Iterator

from reliabudget.design.blocks import Blocks, unchecked_in
from reliabudget.design.unchecked import Unchecked


def most_in_a_row(blocks: Blocks) -> int:
    return unchecked_in(blocks).peak


def left_unchecked(blocks: Blocks) -> int:
    """How many are still unseen when the blocks end."""
    return unchecked_in(blocks).left


def stretches(blocks: Blocks) -> Iterator[tuple[int, Blocks]]:
    """A list cut wherever no model step is left unseen: each piece, with the position that it starts at."""
    so_far, start = Unchecked(), 0
    for end, block in enumerate(blocks, 1):
        so_far = so_far.then(unchecked_in((block,)))
        if not so_far.left or end == len(blocks):
            yield start, blocks[start:end]
            so_far, start = Unchecked(), end
