"""One pass over a workflow gives its exits, and the exits of any number of single changes to it.

All the blocks at one depth are worked out together. A change is one more row beside them, joined to its
unchanged neighbours on the way up, so trying a change to every step costs a few passes and not one for each.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter

import numpy as np

from reliabudget.design.blocks import Block, Blocks, Work
from reliabudget.model.exits import (
    RIGHT,
    Array,
    Exits,
    Indices,
    Way,
    collect,
    ends_right,
    fails,
    nothing,
    repeated,
    take,
)
from reliabudget.model.forks import branch_rule, parallel_rule
from reliabudget.model.gates import gate_rule
from reliabudget.model.items import for_each_rule
from reliabudget.model.loops import loop_rule
from reliabudget.model.paths import Pinned, combinations_in, mean, on_every_path
from reliabudget.model.revisions import revise_rule
from reliabudget.model.rule import Peers, Rule
from reliabudget.model.steps import approval_rule, handoff_rule, step_rule
from reliabudget.model.tasks import Tasks, between_batches, column
from reliabudget.model.versions import UNCHANGED, Versions, as_they_stand, chained, homes, starts, together

RULES: dict[str, Rule] = {
    "model": step_rule,
    "code": step_rule,
    "human": step_rule,
    "loop": loop_rule,
    "approval": approval_rule,
    "handoff": handoff_rule,
    "gate": gate_rule,
    "revise": revise_rule,
    "branch": branch_rule,
    "parallel": parallel_rule,
    "for_each": for_each_rule,
}


def by_rule(blocks: Sequence[Block]) -> dict[Rule | None, list[int]]:
    """A gate in which a task keeps its path has no rule of its own: it is the mean of several plain gates."""
    places: dict[Rule | None, list[int]] = defaultdict(list)
    for place, block in enumerate(blocks):
        places[None if block.keeps_paths else RULES[block.kind]].append(place)
    return places


def _size(blocks: Blocks) -> int:
    return len(blocks) + sum(map(attrgetter("blocks_inside"), blocks))


class Evaluation:
    """Lists of blocks on one batch of tasks. Blocks are numbered from 0 in the order written.

    `exits` has a row for each list, and `changed` one for each change. There are two ways to try changes.
    `swaps`, from `numbered_swaps`, has the blocks to try in a block's place, and numbers the changes in order.
    `retune` gives every step and loop another `p` to try, and each change takes its block's number.
    """

    def __init__(
        self,
        lists: Sequence[Blocks],
        tasks: Tasks,
        swaps: Sequence[tuple[int, Blocks]] = (),
        retune: Callable[[Array], Array] | None = None,
    ) -> None:
        between_batches.get()()
        self.tasks, self._retune, self._blank = tasks, retune, nothing(len(tasks.z))
        self._swap_blocks = [blocks for _, blocks in swaps]
        self._swapped = np.array([number for number, _ in swaps], dtype=np.intp)
        self._swaps = Evaluation(self._swap_blocks, tasks).exits if swaps else self._blank
        sizes = np.fromiter(map(_size, lists), np.intp)
        # Filled in on the way: for one copy of each block, given right work.
        self.right, self.fails, self.spoils, self.falls_back = np.zeros((4, sizes.sum(), len(tasks.z)))
        rows = self._lists(lists, starts(sizes))
        self.exits: Exits = take(rows.exits, rows.unchanged())
        self.changed = rows.changed()

    def _lists(self, lists: Sequence[Blocks], first_numbers: Indices) -> Versions:
        blocks = [block for each in lists for block in each]
        lengths = np.fromiter(map(len, lists), np.intp)
        if not blocks:
            return as_they_stand(take(self._blank, 0 * lengths), np.arange(len(lists)))
        home, before = homes(lengths), starts(1 + column(blocks, "blocks_inside")[:, 0].astype(np.intp))
        numbers = first_numbers[home] + before - before[starts(lengths)[home]]

        copies = together(list(self._one_copy(blocks, numbers)))
        plain = take(copies.exits, copies.unchanged())
        self.right[numbers], self.fails[numbers] = ends_right(plain), fails(plain)
        repeats = column(blocks, "repeat")[copies.owner, 0].astype(np.intp)
        rows = copies._replace(exits=repeated(copies.exits, repeats))
        if len(self._swapped):
            swaps = np.flatnonzero(np.isin(self._swapped, numbers))
            owners = np.searchsorted(numbers, self._swapped[swaps])
            rows = together([rows, Versions(take(self._swaps, swaps), owners, swaps)])
        return chained(rows, lengths, self._blank)

    def _one_copy(self, blocks: list[Block], numbers: Indices) -> Iterator[Versions]:
        for rule, found in by_rule(blocks).items():
            peers, places = [blocks[i] for i in found], np.fromiter(found, np.intp, len(found))
            if rule is None:
                rows = self._path_keepers(peers, numbers[places])
            elif peers[0].groups:
                rows = self._containers(rule, peers, numbers[places])
            else:
                rows = self._leaves(rule, peers, numbers[places])
            yield rows._replace(owner=places[rows.owner])

    def _leaves(self, rule: Rule, leaves: list[Block], numbers: Indices) -> Versions:
        retune = self._retune if isinstance(leaves[0], Work) else None
        changes = [np.full_like(numbers, UNCHANGED), *([numbers] if retune else [])]
        which = np.tile(np.arange(len(leaves)), len(changes))
        ruling = rule(Peers(leaves, self.tasks, which, lambda *_: self._blank, retune))
        return Versions(ruling.exits, which, np.concatenate(changes))

    def _groups(self, containers: list[Block], numbers: Indices) -> Versions:
        groups, first_numbers = [], []
        for container, number in zip(containers, (numbers + 1).tolist(), strict=True):
            for blocks in container.groups:
                groups.append(blocks)
                first_numbers.append(number)
                number += _size(blocks)
        return self._lists(groups, np.array(first_numbers))

    def _containers(self, rule: Rule, containers: list[Block], numbers: Indices) -> Versions:
        inner = self._groups(containers, numbers)
        counts = np.array([len(container.groups) for container in containers])
        home, unchanged = homes(counts)[inner.owner], inner.unchanged()
        first_group = starts(counts)[home]
        # A container has a row as it stands, and one for each change in any of its groups.
        wanted = np.flatnonzero((inner.change != UNCHANGED) | (inner.owner == first_group))

        def inside(g: int, some: Indices | slice) -> Exits:
            """The g-th group of each row's container: the row itself if it is that group, else as it stands."""
            rows = wanted[some]
            owner = first_group[rows] + g
            return take(inner.exits, np.where(inner.owner[rows] == owner, rows, unchanged[owner]))

        exits, spoils, falls_back = rule(Peers(containers, self.tasks, home[wanted], inside))
        versions = Versions(exits, home[wanted], inner.change[wanted])
        plain, rows = versions.unchanged(), np.zeros(exits[RIGHT].shape[1:])
        self.spoils[numbers], self.falls_back[numbers] = (rows + spoils)[plain], (rows + falls_back)[plain]
        return versions

    def _path_keepers(self, gates: list[Block], numbers: Indices) -> Versions:
        """Gates with as many combinations of paths are worked out together."""
        counts, batches = np.array([*map(combinations_in, gates)]), []
        for count in np.unique(counts):
            places = np.flatnonzero(counts == count)
            rows = self._mean_over_paths([gates[i] for i in places], numbers[places])
            batches.append(rows._replace(owner=places[rows.owner]))
        self._groups(gates, numbers)  # The budget wants each block inside as it would be alone.
        return together(batches)

    def _mean_over_paths(self, gates: list[Block], numbers: Indices) -> Versions:
        # They are evaluated apart, where blocks and swaps have other numbers.
        spans = [np.arange(n, n + 1 + gate.blocks_inside) for n, gate in zip(numbers, gates, strict=True)]
        ours = np.concatenate(spans)
        [within] = np.nonzero(np.isin(self._swapped, np.setdiff1d(ours, numbers)))
        swaps = [(int(ours.searchsorted(self._swapped[i])), self._swap_blocks[i]) for i in within]
        pinned = [Pinned(gate.groups[0]) for gate in gates]
        lists = [(gate.replace(steps=x.blocks, repeat=1),) for gate, x in zip(gates, pinned, strict=True)]
        firsts, copies = ours.searchsorted(numbers), self.tasks.copies
        parts: list[tuple[Way, Array]] = []
        for tasks, weights in on_every_path(pinned, self.tasks.on_no_path(), len(ours) + len(swaps)):
            apart = Evaluation(lists, tasks, swaps, self._retune)
            rows = together([as_they_stand(apart.exits, np.arange(len(gates))), apart.changed])
            parts += [(way, mean(each, weights[rows.owner], copies)) for way, each in rows.exits.items()]
            self.spoils[numbers] += mean(apart.spoils[firsts], weights, copies)
            self.falls_back[numbers] += mean(apart.falls_back[firsts], weights, copies)
        our_changes = np.append(ours if self._retune else within, UNCHANGED)
        return Versions(collect(parts), rows.owner, our_changes[rows.change])
