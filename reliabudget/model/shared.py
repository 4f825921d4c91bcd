"""Many designs in one pass, where they are made mostly of the very same blocks."""

from collections.abc import Sequence

import numpy as np

from reliabudget.design.blocks import Block, Blocks
from reliabudget.model.evaluator import Evaluation, by_rule
from reliabudget.model.exits import RIGHT, Exits, Indices, nothing, repeated, stack, take, then
from reliabudget.model.rule import Peers, Rule
from reliabudget.model.tasks import Tasks, between_batches, column
from reliabudget.model.versions import starts


def placed(lists: Sequence[Blocks]) -> list[Block]:
    """A block for each row that `exits_of` works on."""
    blocks = [block for each in lists for block in each]
    if not blocks:
        return []
    distinct = {id(block): block for block in blocks}.values()
    return blocks + placed([group for block in distinct for group in block.groups])


def exits_of(lists: Sequence[Blocks], tasks: Tasks) -> Exits:
    """A row for each list. A block that stands in several of them is worked out once."""
    between_batches.get()()
    blocks, blank = [block for each in lists for block in each], nothing(len(tasks.z))
    lengths = np.fromiter(map(len, lists), np.intp)
    if not blocks:
        return take(blank, 0 * lengths)
    _, firsts, rows = np.unique(
        np.fromiter(map(id, blocks), np.uint64), return_index=True, return_inverse=True
    )
    distinct = [blocks[i] for i in firsts.tolist()]
    families = by_rule(distinct)
    exits = stack([_ruled(rule, [distinct[i] for i in places], tasks) for rule, places in families.items()])
    exits = take(exits, np.argsort(np.concatenate(list(families.values()))))
    exits = repeated(exits, column(distinct, "repeat")[:, 0].astype(np.intp))
    return _joined(exits, rows, lengths, blank)


def _joined(exits: Exits, rows: Indices, lengths: Indices, blank: Exits) -> Exits:
    """Lists of `rows`, laid end to end, joined in pairs until each is one. A pair that recurs is joined once."""
    while (lengths != 1).any():
        exits, count = stack([exits, blank]), exits[RIGHT].shape[1] + 1
        padding = np.where(lengths, lengths % 2, 2)
        first, second = np.insert(rows, lengths.cumsum().repeat(padding), count - 1).reshape(-1, 2).T
        pairs, rows = np.unique(first * count + second, return_inverse=True)
        exits = then(take(exits, pairs // count), take(exits, pairs % count))
        lengths = (lengths + padding) // 2
    return take(exits, rows)


def _ruled(rule: Rule | None, peers: list[Block], tasks: Tasks) -> Exits:
    if rule is None:
        return Evaluation([(gate.replace(repeat=1),) for gate in peers], tasks).exits
    inner = exits_of([group for block in peers for group in block.groups], tasks)
    first_group = starts(np.array([len(block.groups) for block in peers]))

    def inside(g: int, some: Indices | slice) -> Exits:
        return take(inner, first_group[some] + g)

    return rule(Peers(peers, tasks, np.arange(len(peers)), inside)).exits
