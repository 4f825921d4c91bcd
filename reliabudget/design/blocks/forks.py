"""The blocks in which a run divides: one of several paths, lanes side by side, or many items."""

import itertools
import math
from abc import abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import cached_property
from typing import Any, Self

from reliabudget.design.blocks.base import (
    CHANCE,
    OWN_CHANCE,
    AChance,
    Blocks,
    Container,
    ListOf,
    MaybeAChance,
    Starter,
    Steps,
    routes_in,
)
from reliabudget.design.estimate import Estimate
from reliabudget.design.record import Given, Record, declared, spec
from reliabudget.design.unchecked import Unchecked
from reliabudget.design.values import Count, CountOrShare, Flag
from reliabudget.words import percent, plural

MOST_LANES = 50
_STEPS = ("Steps", "Its blocks, in order. It may have none: [].")


@declared
class Lane(Record):
    """One lane of a `Parallel`.

    >>> len(rb.Lane("Web", steps=[rb.Model("Search", p=0.9)]).steps)
    1
    """

    kind = "lane"
    steps: Steps = spec(ListOf(), *_STEPS)


@declared
class Path(Record):
    """One path of a `Branch`.

    >>> rb.Path("Known issue", share="70%", steps=[]).share
    0.7
    """

    kind = "path"
    share: AChance = spec(CHANCE, "Share of runs", "The share of runs that take this path.")
    steps: Steps = spec(ListOf(), *_STEPS)


@declared
class Fork(Container):
    """A container whose groups are named parts: paths or lanes."""

    @property
    @abstractmethod
    def parts(self) -> tuple[Path | Lane, ...]: ...

    @abstractmethod
    def new_part(self) -> Path | Lane: ...

    @abstractmethod
    def with_parts(self, parts: Sequence[Any], kept: int | None = None) -> Self:
        """The block with these parts, made valid without touching the one that is `kept`."""

    def with_part(self, index: int, part: Path | Lane | None) -> Self:
        """The block with one part replaced, added at the end, or with None removed."""
        before, after = self.parts[:index], self.parts[index + 1 :]
        return self.with_parts([*before, part, *after], index) if part else self.with_parts([*before, *after])

    def _unused_name(self, noun: str) -> str:
        taken = {part.name for part in self.parts}
        names = (f"{noun} {number}" for number in itertools.count(len(self.parts) + 1))
        return next(name for name in names if name not in taken)

    @property
    def groups(self) -> tuple[Blocks, ...]:
        return tuple(part.steps for part in self.parts)


@declared
class Branch(Fork):
    """One of several paths. A task keeps its path through every retry and trial, unless it is `redrawn`.

    >>> hard = rb.Path("Hard", share=0.3, steps=[rb.Model("Think", p=0.9)])
    >>> rb.Branch("Route", paths=[rb.Path("Easy", share=0.7, steps=[]), hard]).summary
    '2 paths'
    """

    kind = "branch"
    title = "Branch"
    main_fields = "name redrawn"

    redrawn: bool = spec(
        Flag(),
        "Chosen by chance",
        "Each retry draws the path afresh. Otherwise a task keeps its path, as a hard task stays hard.",
        default=False,
    )
    paths: Given[tuple[Path, ...], Iterable[Path | Mapping[str, Any]]] = spec(
        ListOf(Path), "Paths", "Each has a name, a share and steps."
    )

    @classmethod
    def starters(cls) -> list[Starter]:
        branch = cls("New branch", paths=[Path(f"Path {i}", share=0.5, steps=()) for i in (1, 2)])
        return [Starter("branch", "More", "Branch: one of several paths", branch)]

    def _check(self) -> None:
        total = math.fsum(self.passes)
        if abs(total - 1) > 1e-6:
            raise self.error("paths", f"have shares that sum to {total:.7g}. Make them sum to 1.")

    @property
    def parts(self) -> tuple[Path, ...]:
        return self.paths

    def new_part(self) -> Path:
        return Path(self._unused_name("Path"), share=0, steps=())

    def with_parts(self, parts: Sequence[Path], kept: int | None = None) -> Self:
        paths = list(parts)
        for i in reversed(range(len(paths))):  # The last give way first, so shares typed from the top stay.
            excess = sum(path.share for path in paths) - 1
            if i != kept and abs(excess) > 1e-12:
                paths[i] = paths[i].replace(share=round(max(0, paths[i].share - excess), 12))
        return self.replace(paths=paths)

    def with_groups(self, groups: Sequence[Blocks]) -> Self:
        return self.replace(paths=[path.replace(steps=g) for path, g in zip(self.paths, groups, strict=True)])

    @property
    def passes(self) -> tuple[float, ...]:
        return tuple(path.share for path in self.paths)

    @property
    def headings(self) -> tuple[str, ...]:
        return tuple(f"{percent(path.share)}: {path.name}" for path in self.paths)

    def in_brief(self) -> str:
        return plural(len(self.paths), "path")

    @cached_property
    def routes(self) -> int:
        each = [*map(routes_in, self.groups)]
        return math.prod(each) if self.redrawn else sum(each)

    def chances(self) -> Iterator[tuple[str, int | None]]:
        return (("share", path) for path in range(len(self.paths)))

    def key_chances(self) -> Sequence[Estimate]:
        return [path.share for path in self.paths]

    def _recorded(self, basis: str | None, origin: str | None, given: Collection[str]) -> dict[str, Any]:
        def recorded(path: Path) -> Path:
            if "paths" in given and path.share.has_record:
                return path
            return path.replace(share=path.share.recorded(basis, origin))

        return {"paths": tuple(map(recorded, self.paths))}

    def unchecked(self, groups: Sequence[Unchecked]) -> Unchecked:
        return Unchecked.worst_of(each for each, share in zip(groups, self.passes, strict=True) if share)

    def ends_approved(self, before: bool, groups: Sequence[bool]) -> bool:
        return all(groups)


@declared
class Parallel(Fork):
    """Lanes that all run, side by side, and are merged.

    >>> rb.Parallel("Jury", need=2, lanes=[rb.Lane("Juror", steps=[rb.Model("Judge", p=0.9)])] * 3).summary
    'needs 2 of 3 lanes'
    """

    kind = "parallel"
    title = "Lanes"
    main_fields = "name need pick"
    key_field = "pick"

    need: int | None = spec(
        Count(1, MOST_LANES), "Lanes needed", "How many must be right. Empty is all.", default=None
    )
    pick: MaybeAChance = spec(
        OWN_CHANCE,
        "Merge picks well",
        "The chance of a right result when enough are right but some are wrong.",
        default=None,
    )
    lanes: Given[tuple[Lane, ...], Iterable[Lane | Mapping[str, Any]]] = spec(
        ListOf(Lane), "Lanes", "Each has a name and steps."
    )

    @classmethod
    def starters(cls) -> list[Starter]:
        lanes = cls("New lanes", lanes=[Lane(f"Lane {i}", steps=()) for i in (1, 2)])
        return [Starter("parallel", "More", "Lanes: work side by side", lanes)]

    def _check(self) -> None:
        count = len(self.lanes)
        if not 1 <= count <= MOST_LANES:
            raise self.error("lanes", f"number {count}. Give from 1 up to the limit of {MOST_LANES} lanes.")
        if self.needed > count:
            raise self.error("need", f"is more than the {count} lanes there are. Lower it or add a lane.")
        if self.pick is None and 2 * self.needed <= count:
            raise self.error(
                "pick",
                "is required where the lanes needed are no majority. Say how often the merge picks well.",
            )

    @property
    def needed(self) -> int:
        return self.need or len(self.lanes)

    @property
    def parts(self) -> tuple[Lane, ...]:
        return self.lanes

    def new_part(self) -> Lane:
        return Lane(self._unused_name("Lane"), steps=())

    def with_parts(self, parts: Sequence[Lane], kept: int | None = None) -> Self:
        need = self.need and min(self.need, len(parts))
        if need and self.pick is None:  # With no merge that picks, the lanes needed stay a majority.
            need = max(need, len(parts) // 2 + 1)
        return self.replace(lanes=parts, need=need)

    def with_groups(self, groups: Sequence[Blocks]) -> Self:
        return self.replace(lanes=[lane.replace(steps=g) for lane, g in zip(self.lanes, groups, strict=True)])

    @property
    def headings(self) -> tuple[str, ...]:
        return tuple(lane.name for lane in self.lanes)

    def in_brief(self) -> str:
        return f"needs {self.needed} of {plural(len(self.lanes), 'lane')}"

    def unchecked(self, groups: Sequence[Unchecked]) -> Unchecked:
        return Unchecked.worst_of(groups)

    def ends_approved(self, before: bool, groups: Sequence[bool]) -> bool:
        return any(groups)


@declared
class ForEach(Container):
    """The same work on many items. It does not choose one answer of several: a best-of-n `Gate` does.

    >>> rb.ForEach("Each line", items=40, need="95%", steps=[rb.Model("Match", p=0.99)]).summary
    'needs 38 of 40 items'
    """

    kind = "for_each"
    title = "For each"
    main_fields = "name items need"

    items: int = spec(Count(1, 10_000), "Items", "How many items the steps run on.")
    need: int | str | None = spec(
        CountOrShare(10_000),
        "Items needed",
        "How many must be right, such as 38 or 95%. Empty is all.",
        default=None,
    )
    steps: Steps = spec(ListOf(), "Steps", "The blocks that run for each item.")

    @classmethod
    def starters(cls) -> list[Starter]:
        items = cls("For each item", items=10, steps=())
        return [Starter("for_each", "More", "For each: the same work on many items", items)]

    def _check(self) -> None:
        if self.needed > self.items:
            raise self.error("need", f"is more than the {plural(self.items, 'item')}. Lower it or add items.")

    @property
    def needed(self) -> int:
        if isinstance(self.need, str):
            return math.ceil(Decimal(self.need.removesuffix("%")) * self.items / 100)
        return self.need or self.items

    @property
    def most_passes(self) -> tuple[int, ...]:
        return (self.items,)

    @property
    def passes(self) -> tuple[float, ...]:
        return self.most_passes

    def in_brief(self) -> str:
        return f"needs {self.needed:,} of {plural(self.items, 'item')}"

    @cached_property
    def routes(self) -> int:
        return 1  # Each item draws its own paths.

    def unchecked(self, groups: Sequence[Unchecked]) -> Unchecked:
        return groups[0]

    def ends_approved(self, before: bool, groups: Sequence[bool]) -> bool:
        return groups[0]
