"""A design with its chances at other values: built, or worked out for many values at once."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from reliabudget.analysis.inputs import Input
from reliabudget.analysis.outcomes import as_columns, figures_on
from reliabudget.design.blocks import Block, Branch, Workflow
from reliabudget.design.edits import block_at, splice, walk
from reliabudget.model.exits import Array
from reliabudget.model.paths import numbered_swaps
from reliabudget.model.tasks import Tasks, average, in_batches, measurement

Draws = Mapping[Hashable, Array]
"""Values to try for some inputs, by their `drawn_as`. The last axis is the try."""


def _drawn(moved: Input, values: Array) -> Array:
    """The draws that give one input these values. Where it is a share, the others make room in proportion."""
    if moved.path is None:
        return values
    others = np.delete(np.array(moved.block.passes, float), moved.path)
    others = others / others.sum() if others.any() else np.full_like(others, 1 / len(others))
    return np.insert(np.outer(others, 1 - values), moved.path, values, axis=0)


def with_value(flow: Workflow, moved: Input, value: float) -> Workflow:
    """The design with one input and its copies at `value`. Its other chances may differ from `moved`'s design."""
    if moved.is_default:
        return flow.replace(defaults={**flow.defaults, moved.key: value})
    block = block_at(flow, moved.address)
    name = measurement(block, moved.key)
    for address, each in list(walk(flow)):
        if each.name == block.name and (moved.key, moved.path) in each.chances():
            each = block_at(flow, address)
            if measurement(each, moved.key) == name:
                flow = splice(flow, address, 1, [_with_value(each, moved, value)])
    return flow


def _with_value(block: Block, moved: Input, value: float) -> Block:
    if not isinstance(block, Branch):
        return block.replace(**{moved.key: value})
    shares = _drawn(moved, np.array([value]))[:, 0].tolist()
    return block.replace(paths=[path.replace(share=x) for path, x in zip(block.paths, shares, strict=True)])


def for_each_try(
    flow: Workflow, draws: Draws, measure: Callable[[Tasks], Array], cells: int = 0, rough: bool = False
) -> Array:
    """`measure` averaged over difficulty, with the tries along its last axis. `cells` is as for `average`."""
    tries = next(iter(draws.values())).shape[-1]

    def crossed(batch: slice, tasks: Tasks) -> Array:
        count = len(range(tries)[batch])
        drawn = {name: values[..., batch].repeat(len(tasks.z), axis=-1) for name, values in draws.items()}
        found = measure(replace(tasks, z=np.tile(tasks.z, count), draws=drawn))
        return found.reshape(*found.shape[:-1], count, len(tasks.z))

    cells += flow.blocks_inside
    batches = in_batches(tries, cells * (13 if flow.correlation else 1))
    return np.concatenate(
        [average(flow, partial(crossed, each), len(range(tries)[each]) * cells, rough) for each in batches],
        axis=-1,
    )


def figures_at(flow: Workflow, values: Sequence[tuple[Input, Array]]) -> dict[str, Array]:
    """The model's figures for each try, in which these inputs and their copies take their values together."""
    draws = {moved.drawn_as: _drawn(moved, each) for moved, each in values}
    return as_columns(for_each_try(flow, draws, lambda tasks: figures_on(flow, tasks))[0])


class Varying:
    """Each number alone at several values.

    A number that stands in one place gets a stand-in for its block, under a name that no other has, so that one
    pass serves them all. A default, or a number with copies, takes tries of its own on the whole design.
    """

    def __init__(self, flow: Workflow, numbers: Sequence[list[Input]]) -> None:
        self._flow, self._moved = flow, [copies[0] for copies in numbers]
        alone = [i for i, (first, *more) in enumerate(numbers) if not (more or first.is_default)]
        stand_ins = {i: block_at(flow, self._moved[i].address).replace(name=f"\0{i}") for i in alone}
        swaps = numbered_swaps(flow, [(self._moved[i].address, (block,)) for i, block in stand_ins.items()])
        self._swaps = dict(zip(alone, swaps, strict=True))
        self._names = {i: measurement(block, self._moved[i].key) for i, block in stand_ins.items()}

    def figures(self, which: Sequence[int], values: Array) -> dict[str, Array]:
        """The model's figures, each shaped like `values`, which has a row for each number in `which`."""
        rows = dict(zip(which, values, strict=True))
        alone = {i: row for i, row in rows.items() if i in self._swaps}
        shared = {i: row for i, row in rows.items() if i not in self._swaps}
        found = self._swapped(alone) | self._on_the_whole(shared)
        return as_columns(np.stack([found[i] for i in which], axis=1))

    def _swapped(self, rows: dict[int, Array]) -> dict[int, Array]:
        if not rows:
            return {}
        swaps = [self._swaps[i] for i in rows]
        draws = {self._names[i]: _drawn(self._moved[i], row) for i, row in rows.items()}
        cells = sum(1 + block.blocks_inside for _, [block] in swaps)
        found = for_each_try(self._flow, draws, lambda tasks: figures_on(self._flow, tasks, swaps)[1:], cells)
        return dict(zip(rows, found, strict=True))

    def _on_the_whole(self, rows: dict[int, Array]) -> dict[int, Array]:
        if not rows:
            return {}
        tries = len(next(iter(rows.values())))
        draws: dict[Hashable, Array] = {}
        for place, (i, row) in enumerate(rows.items()):
            moved = self._moved[i]
            stated = _drawn(moved, np.full(len(rows) * tries, float(moved.value)))
            draws.setdefault(moved.drawn_as, stated)[..., place * tries :][..., :tries] = _drawn(moved, row)
        [found] = for_each_try(self._flow, draws, lambda tasks: figures_on(self._flow, tasks))
        return dict(zip(rows, np.split(found, len(rows), axis=-1), strict=True))
