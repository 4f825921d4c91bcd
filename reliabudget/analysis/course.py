"""On course: the chance, after each block, that the run is still going and right."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from reliabudget.design.blocks import Block, Blocks, Checker, ForEach, Work, Workflow
from reliabudget.design.edits import Address, numbering
from reliabudget.model.evaluator import Evaluation
from reliabudget.model.exits import Array
from reliabudget.model.tasks import Tasks, average

_POINTS = 250  # Repeats are sampled to stay near this many.


class Point(NamedTuple):
    steps_done: int
    chance: float
    name: str
    address: Address


def _length(block: Block) -> int:
    """The steps and turns in one copy, by its longest way. A check adds none, to line up with its gateless twin."""
    if isinstance(block, Work):
        return block.calls
    lengths = [sum(inner.repeat * _length(inner) for inner in group) for group in block.groups]
    if isinstance(block, Checker):
        return lengths[0]
    return max([1, *lengths]) * (block.items if isinstance(block, ForEach) else 1)


def _points(block: Block) -> int:
    return block.repeat * (1 + sum(map(_points, block.steps)) if isinstance(block, Checker) else 1)


def _follow(
    blocks: Blocks, at: Address, done: int, level: Array, room: float, rights: dict[Address, Array]
) -> Iterator[tuple[int, Array, str, Address]]:
    wanted = [_points(block) for block in blocks]
    scale = min(1, room / max(1, sum(wanted)))
    for position, (block, points) in enumerate(zip(blocks, wanted, strict=True)):
        address, length, right = (*at, position), _length(block), rights[*at, position]
        if points == 1:  # Most blocks, so it is worth their own short way.
            done, level = done + length, level * right
            yield done, level, block.name, address
            continue
        shown = min(block.repeat, max(1, int(points * scale)))
        for copy in (block.repeat * (i + 1) // shown for i in range(shown)):
            if isinstance(block, Checker) and (scale == 1 or block.repeat == 1):
                start = done + (copy - 1) * length, level * right ** (copy - 1)
                yield from _follow(block.steps, (*address, 0), *start, points * scale, rights)
            yield done + copy * length, level * right**copy, block.name, address
        done, level = done + block.repeat * length, level * right**block.repeat


def course_on(flow: Workflow, tasks: Tasks) -> list[tuple[int, Array, str, Address]]:
    start = np.ones_like(tasks.z)
    apart = [(block,) for block in flow.steps]  # Joining them is most of an evaluation, and is not needed.
    rights = dict(zip(numbering(flow), Evaluation(apart, tasks).right, strict=True))
    return [(0, start, "Start", ()), *_follow(flow.steps, (0,), 0, start, _POINTS, rights)]


def on_course(flow: Workflow) -> list[Point]:
    """Inside a gate it follows the first attempt, and comes back up at the check."""
    places: list[tuple[int, Array, str, Address]] = []

    def measure(tasks: Tasks) -> Array:
        places[:] = course_on(flow, tasks)
        return np.array([level for _, level, _, _ in places])

    chances = average(flow, measure).clip(0, 1).tolist()
    return [
        Point(done, chance, name, at) for (done, _, name, at), chance in zip(places, chances, strict=True)
    ]
