"""Hard and easy tasks: a block's chances on each, and averages over them all."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import AbstractContextManager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Literal, Self

import numpy as np
from scipy.special import ndtr, ndtri
from threadpoolctl import ThreadpoolController

from reliabudget.design.blocks import Block, Branch, Loop, Work, Workflow
from reliabudget.design.edits import walk
from reliabudget.design.record import Record
from reliabudget.model.exits import Array, Indices

_REACH, _STRETCH = 6, 4.5  # The grid spreads out towards its ends, to reach difficulties of ±8.
_FINEST_STEP = 2**-13
_CELLS = 40_000  # Blocks × tasks in one batch, which bounds memory.

_THREADS = ThreadpoolController()

between_batches: ContextVar[Callable[[], None]] = ContextVar("between_batches", default=lambda: None)
"""Called often during long work. A page sets it to let edits through, or to raise when the work is stale."""


def measurement(record: Record, key: str) -> Hashable:
    """Blocks with one name and the same number are copies that rest on one measurement or guess."""
    if isinstance(record, Branch):  # Its shares are drawn together.
        return record.name, key, *((path.name, path.share) for path in record.paths)
    value = getattr(record, key)
    return key if value is None else (record.name, key, value)  # Those that state none share the default.


def column(records: Sequence[Record], key: str) -> Array:
    """One field of many blocks, a row each."""
    return np.fromiter(map(attrgetter(key), records), float, len(records))[:, None]


@dataclass(frozen=True)
class Tasks:
    """A batch of tasks, each with a difficulty `z` and, for ranges, its own draw of the inputs."""

    correlation: float
    defaults: Mapping[str, float]  # For the blocks that do not say what repeats
    z: Array = field(default_factory=lambda: np.zeros(1))
    draws: Mapping[Hashable, Array] = field(default_factory=dict)
    stop_at_skips: bool = False  # Ends a run at its first skipped approval, to count policy violations.
    lasting: Literal["fail", "succeed", "stop"] = "fail"  # What lasting failures do. pass^k tries all three.
    paths: Mapping[int, Indices] = field(default_factory=dict)  # Each task's, by the id of a pinned branch
    copies: int = 1  # How often the same tasks follow each other, each time on other paths

    @classmethod
    def of(cls, flow: Workflow, z: Array | None = None) -> Self:
        return cls(flow.correlation, flow.repeats, np.zeros(1) if z is None else z)

    def on_paths(self, paths: Mapping[int, Indices], count: int) -> Self:
        """Every task on each of `count` combinations of paths."""
        on_each = {branch: taken.repeat(len(self.z)) for branch, taken in paths.items()}
        return replace(self, z=np.tile(self.z, count), paths=on_each, copies=count)

    def on_no_path(self) -> Self:
        return replace(self, z=self.z[: len(self.z) // self.copies], paths={}, copies=1)

    def _drawn(self, record: Record, key: str) -> Array | None:
        drawn = self.draws.get(measurement(record, key)) if self.draws else None
        return drawn if drawn is None or self.copies == 1 else np.tile(drawn, self.copies)

    def chance(self, record: Record, key: str) -> Array | float:
        if (drawn := self._drawn(record, key)) is not None:
            return drawn
        stated = getattr(record, key)
        return float(self.defaults.get(key, 0) if stated is None else stated)

    def table(self, records: Sequence[Record], key: str) -> Array:
        """A `column` of chances, widened to each task's own where they are drawn."""
        if self.draws and any(measurement(record, key) in self.draws for record in records):
            table = np.empty((len(records), len(self.z)))
            for row, record in zip(table, records, strict=True):
                row[:] = self.chance(record, key)
            return table
        stated = column(records, key)
        return np.where(np.isnan(stated), self.defaults[key], stated) if key in self.defaults else stated

    def shares(self, branch: Branch) -> Array:
        """A row for each path: the chance that each task takes it."""
        if (taken := self.paths.get(id(branch))) is not None:
            return np.eye(len(branch.paths))[:, taken]
        drawn = self._drawn(branch, "share")
        weights = column(branch.paths, "share") if drawn is None else drawn
        shares: Array = weights / weights.sum(axis=0)
        return shares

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
        return (
            _integrate(flow, measure, cells, rough) if flow.correlation else measure(Tasks.of(flow))[..., 0]
        )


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
        parts = [measure(Tasks.of(flow, z[each])) @ weights[each] for each in batches]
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
