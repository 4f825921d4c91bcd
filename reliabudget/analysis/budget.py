"""Who spends the budget.

The budget is −ln(target) and a workflow spends −ln(success), because logarithms add where chances multiply.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from reliabudget.design.blocks import Block, Blocks, Node, Work, Workflow
from reliabudget.design.edits import Address, copies
from reliabudget.model.evaluator import Evaluation
from reliabudget.model.exits import Array, spend
from reliabudget.model.tasks import Tasks, average, column


class Line(NamedTuple):
    """One block's line in the budget."""

    address: Address
    block: Block
    spend: float  # With all that it holds
    own: float  # Less what it holds: for a gate, its false alarms
    gain_if_perfect: float


class Ledger(NamedTuple):
    """The same as columns, which are much quicker to make for thousands of blocks."""

    blocks: list[Block]
    depths: list[int]
    spends: list[float]
    owns: list[float]
    gains: list[float]


def allowance(flow: Workflow) -> float:
    return -math.log(flow.target)


def with_copies_as_one(flow: Workflow, lines: list[Line]) -> list[Line]:
    """A block that stands on several paths has one line, at its first place, with all that it spends itself."""
    places, own = copies(flow), {line.address: line.own for line in lines}
    each = [(line, places.get(line.address, [line.address])) for line in lines]
    return [line._replace(own=sum(own[x] for x in at)) for line, at in each if line.address == at[0]]


def biggest_spenders(lines: list[Line], most: int) -> tuple[list[Line], int, float]:
    """At most `most` lines by their own spend, then how many others spend anything, and their total."""
    spenders = sorted((line for line in lines if line.own), key=lambda line: -float(f"{line.own:.9g}"))
    cut = most if len(spenders) <= most else most - 1
    return spenders[:cut], len(spenders[cut:]), sum(line.own for line in spenders[cut:])


def _numbers(blocks: Blocks, first: int) -> Iterator[tuple[int, Block]]:
    for block in blocks:
        yield first, block
        first += 1 + block.blocks_inside


def shared_spend(flow: Workflow, evaluation: Evaluation) -> Array:
    """What the top-level blocks that difficulty reaches spend together, on each task."""
    repeats = {number: block.repeat for number, block in _numbers(flow.steps, 0) if block.holds_model}
    spends = spend(evaluation.right[list(repeats)], evaluation.fails[list(repeats)])
    total: Array = np.sum(spends * np.array(list(repeats.values()))[:, None], axis=0)
    return total


def _scale(flow: Workflow, alone: list[float], joint_success: float) -> float:
    """The one factor on the blocks that difficulty reaches, which makes the spends add up."""
    top = list(_numbers(flow.steps, 0))
    reached = sum(alone[number] for number, block in top if block.holds_model)
    if not reached or any(alone[number] == math.inf for number, _ in top):
        return 1
    joint = abs(math.log(joint_success)) if joint_success > 0.01 else _rare_spend(flow, reached)
    return joint / reached if joint < math.inf else 1


def _rare_spend(flow: Workflow, independent_spend: float) -> float:
    """Where success is rare it comes from the very easiest tasks, so the average is centred on those."""

    def surprise(z: Array) -> Array:
        return shared_spend(flow, Evaluation(flow.groups, Tasks.of(flow, z))) + z**2 / 2

    centre, width = 0.0, 8 + math.sqrt(2 * independent_spend)
    while width > 0.1:
        z = centre + np.linspace(-width, width, 33)
        surprises = surprise(z)
        centre, least, width = z[surprises.argmin()], float(surprises.min()), width / 16
    if least > 1e6:  # The average adds a few units at most, and would be mostly rounding error.
        return least
    rest = average(flow, lambda tasks: np.exp(least - surprise(tasks.z + centre) + tasks.z**2 / 2))
    return least - math.log(rest)


def _in_order(node: Node, depth: int, blocks: list[Block], depths: list[int], others: list[int]) -> None:
    for group in node.groups:
        for block in group:
            blocks.append(block)
            depths.append(depth)
            if not isinstance(block, Work):
                others.append(len(blocks) - 1)
                _in_order(block, depth + 1, blocks, depths, others)


def ledger(
    flow: Workflow, one_copy: Array, spoils: Array, falls_back: Array, gains: Array, joint_success: float
) -> Ledger:
    """The arrays have a value for each block, in the order written. `one_copy` is what one would spend alone."""
    blocks: list[Block] = []
    depths: list[int] = []
    others: list[int] = []
    _in_order(flow, 0, blocks, depths, others)
    alone = (one_copy * column(blocks, "repeat")[:, 0]).tolist()
    spends, own = alone.copy(), {}
    if flow.correlation:
        factor = _scale(flow, alone, joint_success)
        for number, block in _numbers(flow.steps, 0):
            spends[number] *= factor if block.holds_model else 1
    for number in others:
        if (block := blocks[number]).groups:
            claims = _claims(number + 1, block, alone, float(falls_back[number]))
            everyone = [_spend_of(spoils[number]), *claims.values()]
            own[number], *parts = _in_proportion(spends[number], everyone, block.repeat)
            for inner, part in zip(claims, parts, strict=True):
                spends[inner] = part
    owns, gains = np.array(spends), gains.copy()
    owns[list(own)], gains[others] = list(own.values()), math.nan
    return Ledger(blocks, depths, spends, owns.tolist(), gains.tolist())


def _spend_of(failing: float) -> float:
    return abs(math.log1p(-failing)) if failing < 1 - 1e-15 else math.inf


def _claims(number: int, container: Block, alone: list[float], falls_back: float) -> dict[int, float]:
    """What each block in a container would spend alone, weighted by how often its group runs."""
    claims: dict[int, float] = {}
    for group, passes in zip(container.groups, container.passes, strict=True):
        runs, spends = passes or falls_back, {}
        for block in group:
            spends[number] = alone[number]
            number += 1 + block.blocks_inside
        if math.inf in spends.values():
            # A dead end loses the runs that take it and no more, so that its neighbours keep their spend.
            dead_ends = [each for each in spends if spends[each] == math.inf]
            claims |= dict.fromkeys(spends, 0.0) | dict.fromkeys(dead_ends, _spend_of(runs) / len(dead_ends))
        else:
            claims |= spends if runs == 1 else {each: runs * spends[each] for each in spends}
    return claims


def _in_proportion(whole: float, claims: list[float], repeat: int) -> list[float]:
    if whole == math.inf:
        return [claim * repeat for claim in claims]
    if math.inf in claims:
        claims = [float(claim == math.inf) for claim in claims]
    total = sum(claims)
    return [whole * (claim / total) if total else 0.0 for claim in claims]
