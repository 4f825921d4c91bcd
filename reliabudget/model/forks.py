"""The rules for branches and parallel blocks, from the exits of their paths and lanes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from reliabudget.design.blocks import Branch, Parallel
from reliabudget.model.exits import RIGHT, Array, Ending, Exits, Way, chance_of, collect
from reliabudget.model.rule import Peers, Ruling
from reliabudget.model.tasks import Tasks

_Marks = tuple[bool, bool, bool]
"""What the lanes so far have shown: whether any ended wrong, held a lasting failure, or acted."""


def branch_rule(branches: Peers[Branch]) -> Ruling:
    return branches.one_by_one(_mixed)


def parallel_rule(parallels: Peers[Parallel]) -> Ruling:
    return parallels.one_by_one(_merged)


def _mixed(branch: Branch, paths: Sequence[Exits], tasks: Tasks) -> Exits:
    weighted = zip(tasks.shares(branch), paths, strict=True)
    return collect((way, share * amount) for share, path in weighted for way, amount in path.items())


def _tally(lanes: Sequence[Exits], counted: tuple[str, ...], spare: int) -> dict[_Marks, Array]:
    """By marks, the chances that 0, 1, … `spare` lanes have a `counted` ending, and last that more do."""
    start = np.zeros((spare + 2, *lanes[0][RIGHT].shape))
    start[0] = 1
    tally: dict[_Marks, Any] = {(False, False, False): start}
    for lane in lanes:
        before, tally = tally, defaultdict(float)
        for (wrong, lasting, acted), counts in before.items():
            one_more = np.concatenate([0 * counts[:1], counts[:-2], counts[-2:-1] + counts[-1:]])
            for way, chance in lane.items():
                if isinstance(way, Ending):
                    marks = wrong or way.how == "wrong", lasting or way.lasting, acted or way.acted
                    tally[marks] += chance * (one_more if way.how in counted else counts)
    return tally


def _merged(block: Parallel, lanes: Sequence[Exits], tasks: Tasks) -> Exits:
    spare = len(lanes) - block.needed
    raised, not_right = _tally(lanes, ("raised",), spare), _tally(lanes, ("raised", "wrong"), spare)
    pick = 1 if block.pick is None else tasks.chance(block, "pick")

    def parts() -> Iterator[tuple[Way, Array]]:
        for marks, counts in not_right.items():
            some_wrong, lasting, acted = marks
            enough_right, too_many_raised = counts[:-1].sum(axis=0), raised[marks][-1]
            yield Ending("right", False, acted), enough_right * (pick if some_wrong else 1)
            yield Ending("raised", lasting, acted), too_many_raised
            if some_wrong:
                outvoted = np.maximum(0, counts[-1] - too_many_raised)
                yield Ending("wrong", lasting, acted), outvoted + enough_right * (1 - pick)
        reached: Array | float = 1
        for lane in lanes:
            yield from (
                (way, reached * amount) for way, amount in lane.items() if not isinstance(way, Ending)
            )
            reached = reached * chance_of(lane, "right", "wrong", "raised")

    return collect(parts())
