"""Hard and easy tasks: a block's chances on each, and averages over them all."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import AbstractContextManager
from contextvars import ContextVar
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Literal

import numpy as np
from scipy.special import ndtr, ndtri
from threadpoolctl import ThreadpoolController

from reliabudget.design.blocks import Block, Loop, Work, Workflow
from reliabudget.design.edits import walk
from reliabudget.design.record import Record
from reliabudget.design.values import doubt_of
from reliabudget.model.exits import Array

_REACH, _STRETCH = 6, 4.5  # The grid spreads out towards its ends, to reach difficulties of ±8.
_FINEST_STEP = 2**-13
_CELLS = 40_000  # Blocks × tasks in one batch, which bounds memory.

_THREADS = ThreadpoolController()

between_batches: ContextVar[Callable[[], None]] = ContextVar("between_batches", default=lambda: None)
"""Called often during long work. A page sets it to let edits through, or to raise when the work is stale."""


def measurement(record: Record, key: str) -> Hashable:
    """Blocks with one name and the same number are copies that rest on one measurement or guess."""
    value = getattr(record, key)
    return record.name, key, doubt_of(value) or value


def column(records: Sequence[Record], key: str) -> Array:
    """One field of many blocks, a row each."""
    return np.fromiter(map(attrgetter(key), records), float, len(records))[:, None]


@dataclass(frozen=True)
class Tasks:
    """A batch of tasks, each with a difficulty `z` and, for ranges, its own draw of the measured inputs."""

    correlation: float = 0
    z: Array = field(default_factory=lambda: np.zeros(1))
    draws: Mapping[Hashable, Array] = field(default_factory=dict)
    stop_at_skips: bool = False  # Ends a run at its first skipped approval, to count policy violations.
    lasting: Literal["fail", "succeed", "stop"] = "fail"  # What lasting failures do. pass^k tries all three.

    def chance(self, record: Record, key: str) -> Array | float:
        stated = float(getattr(record, key) or 0)
        return self.draws.get(measurement(record, key), stated) if self.draws else stated

    def table(self, records: Sequence[Record], key: str) -> Array:
        """A `column` of chances, widened to each task's own where they are drawn."""
        if self.draws and any(measurement(record, key) in self.draws for record in records):
            return np.array([np.broadcast_to(self.chance(record, key), self.z.shape) for record in records])
        return column(records, key)

    def with_lasting(self, right: Array, lasting: Array) -> tuple[Array, Array, Array]:
        """The chances of ending right, failing lastingly and stopping the run, as `lasting` has it."""
        if self.lasting == "fail":
            return right, lasting, np.zeros(1)
        return right + lasting * (self.lasting == "succeed"), 0 * lasting, lasting * (self.lasting == "stop")

    def on_each(self, works: Sequence[Work], p: Array) -> Array:
        """The `p` of steps or loops on each task, from their `p` over all tasks."""
        if not self.correlation:
            return p + np.zeros_like(self.z)
        on_task = ndtr((ndtri(p) - self.correlation**0.5 * self.z) / (1 - self.correlation) ** 0.5)
        return np.where([[work.model_driven] for work in works], on_task, p)


def in_batches(count: int, cells_each: int) -> list[slice]:
    size = max(1, _CELLS // max(1, cells_each))
    return [slice(start, start + size) for start in range(0, count, size)]


def one_thread() -> AbstractContextManager[object]:
    """The products are small, and on a busy machine BLAS threads make them several times slower."""
    limit: AbstractContextManager[object] = _THREADS.limit(limits=1, user_api="blas")
    return limit


def tolerance(flow: Workflow) -> float:
    """How far a figure may be from its true value."""
    return 1e-13 if not flow.correlation else 3e-7 if flow.correlation <= 0.9 else 2e-5


def average(flow: Workflow, measure: Callable[[Tasks], Array], cells: int = 0, rough: bool = False) -> Array:
    """The mean over difficulty of `measure`, whose last axis is the task.

    `cells` counts the blocks that `measure` evaluates beyond the workflow's own.
    """
    with one_thread():
        return _integrate(flow, measure, cells, rough) if flow.correlation else measure(Tasks())[..., 0]


def has_kink(block: Block) -> bool:
    return isinstance(block, Loop) and block.drift > 0


def _integrate(flow: Workflow, measure: Callable[[Tasks], Array], cells: int, rough: bool) -> Array:
    """The trapezoid rule converges fastest of all on a bell curve, and halving its step reuses every point.

    It halves until no figure moves, so sharp votes and huge repeats get the finer grid that they need.
    """
    allowed = 1e-3 if rough else tolerance(flow)

    def sums(grid: Array, masks: Array) -> tuple[Array, Array]:
        """The weighted sum of the figures, and of the weights, over the points that each mask picks."""
        z = _STRETCH * np.sinh(grid / _STRETCH)
        weights = (np.exp(-(z**2) / 2) * np.cosh(grid / _STRETCH) * masks).T
        batches = in_batches(len(z), flow.blocks_inside + cells)
        parts = [measure(Tasks(flow.correlation, z[each])) @ weights[each] for each in batches]
        return np.moveaxis(np.sum(parts, axis=0), -1, 0), weights.sum(axis=0)

    # Drift puts a kink in the curve, where two grids can agree by luck. There it takes three.
    kinked = not rough and any(has_kink(block) for _, block in walk(flow))
    # The first two grids are always needed, so one pass serves both.
    step, agreed = 0.5 if rough else 0.125, 0
    grid = np.arange(-_REACH, _REACH + step, step)
    (coarse, total), (coarse_weight, weight) = sums(
        grid, np.array([grid % (2 * step) == 0, np.ones_like(grid)])
    )
    before = coarse / coarse_weight
    while True:
        mean: Array = total / weight
        agreed = agreed + 1 if np.all(abs(mean - before) <= allowed * np.maximum(1, before)) else 0
        if agreed > kinked or step <= _FINEST_STEP:
            return mean
        [more], [more_weight] = sums(np.arange(-_REACH + step / 2, _REACH, step), np.ones((1, 1)))
        before, total, weight, step = mean, total + more, weight + more_weight, step / 2
