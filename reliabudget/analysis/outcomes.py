"""A whole workflow's figures, as it stands and under single changes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from reliabudget.design.blocks import HARMS, OUTCOMES, Approval, Blocks, Workflow
from reliabudget.design.edits import Address, numbering, walk
from reliabudget.model.evaluator import Evaluation
from reliabudget.model.exits import GIVEN_RIGHT, TOTALS, Array, Exits, chance_of, ends_right, stack
from reliabudget.model.shared import exits_of, placed
from reliabudget.model.tasks import Tasks, average, has_kink

FIGURES = (*OUTCOMES, *TOTALS, "skipped")
_WAYS = {"success": ("right",), "escalated": ("raised", "escalated"), "silent_failure": ("wrong",)}


def figures(exits: Exits) -> Array:
    """FIGURES for each row of a workflow's exits, with shape (rows, figures, tasks)."""
    return np.stack([chance_of(exits, *_WAYS.get(name, (name,)))[GIVEN_RIGHT] for name in FIGURES], axis=1)


def by_name(row: Sequence[float]) -> dict[str, float]:
    """One row of `figures`, with any chance that rounding took past an end put back."""
    return {key: max(0.0, x if key in TOTALS else min(x, 1.0)) for key, x in zip(FIGURES, row, strict=True)}


def success_on(flow: Workflow, tasks: Tasks) -> Array:
    chances: Array = ends_right(Evaluation(flow.groups, tasks).exits)[0]
    return chances


def success(flow: Workflow) -> float:
    return float(average(flow, lambda tasks: success_on(flow, tasks)).clip(0, 1))


def what_if(flow: Workflow, swaps: Sequence[tuple[Address, Blocks]] = ()) -> list[dict[str, float]]:
    """The figures as things stand, and then for each swap of one block, repeats and all, for some others."""
    numbers = numbering(flow) if swaps else {}
    numbered = [(numbers[address], blocks) for address, blocks in swaps]

    def measure(tasks: Tasks) -> Array:
        evaluation = Evaluation(flow.groups, tasks, numbered)
        return figures(stack([evaluation.exits, evaluation.changed.exits]))

    return [by_name(row) for row in average(flow, measure, cells=2 * len(swaps)).tolist()]


def side_by_side(flows: Sequence[Workflow]) -> list[dict[str, float]]:
    """The figures of designs that differ in their blocks alone, with `policy_violation` where it is limited."""
    lists = [flow.steps for flow in flows]
    counts_skips = "policy_violation" in flows[0].limits

    def measure(tasks: Tasks) -> Array:
        found = figures(exits_of(lists, tasks))
        if counts_skips:
            found[:, -1] = figures(exits_of(lists, replace(tasks, stop_at_skips=True)))[:, -1]
        return found

    blocks = placed(lists)
    hardest = flows[0].replace(steps=[*filter(has_kink, blocks)][:1])  # It sets how fine the average must be.
    rows = map(by_name, average(hardest, measure, cells=len(blocks)).tolist())
    return [row | {"policy_violation": row["skipped"]} if counts_skips else row for row in rows]


def harm(chances: Mapping[str, float]) -> float:
    return sum(chances[outcome] for outcome in HARMS)


def harm_stopped(flow: Workflow) -> dict[Address, float]:
    """For each approval, how much likelier harm would be without it."""
    approvals = [address for address, block in walk(flow) if isinstance(block, Approval)]
    if not approvals:
        return {}
    now, *without = what_if(flow, [(address, ()) for address in approvals])
    return {address: max(0, harm(each) - harm(now)) for address, each in zip(approvals, without, strict=True)}
