"""A whole workflow's figures, as it stands and under single changes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from reliabudget.analysis.metrics import harm
from reliabudget.design.blocks import OUTCOMES, Approval, Blocks, Workflow
from reliabudget.design.edits import Address, walk
from reliabudget.model.evaluator import Evaluation
from reliabudget.model.exits import GIVEN_RIGHT, TOTALS, Array, Exits, chance_of, ends_right, stack
from reliabudget.model.paths import numbered_swaps
from reliabudget.model.shared import exits_of, placed
from reliabudget.model.tasks import Tasks, average, has_kink

FIGURES = (*OUTCOMES, *TOTALS, "policy_violation")
"""The last takes a pass of its own, so it is worked out only for a design that limits it, and is otherwise 0."""
_WAYS = {
    "success": ("right",),
    "escalated": ("raised", "escalated"),
    "silent_failure": ("wrong",),
    "policy_violation": ("skipped",),
}


def figures(exits: Exits) -> Array:
    """FIGURES for each row of a workflow's exits, with shape (rows, figures, tasks)."""
    return np.stack([chance_of(exits, *_WAYS.get(name, (name,)))[GIVEN_RIGHT] for name in FIGURES], axis=1)


def by_name(row: Sequence[float]) -> dict[str, float]:
    """One row of `figures`, with any chance that rounding took past an end put back."""
    return {key: max(0.0, x if key in TOTALS else min(x, 1.0)) for key, x in zip(FIGURES, row, strict=True)}


def as_columns(found: Array) -> dict[str, Array]:
    """The same for arrays, whose first axis is the figure."""
    return {key: x.clip(0, None if key in TOTALS else 1) for key, x in zip(FIGURES, found, strict=True)}


def _figures_of(flow: Workflow, tasks: Tasks, exits: Callable[[Tasks], Exits]) -> Array:
    found = figures(exits(tasks))
    if "policy_violation" in flow.limits:
        found[:, -1] = figures(exits(replace(tasks, stop_at_skips=True)))[:, -1]
    return found


def figures_on(flow: Workflow, tasks: Tasks, swaps: Sequence[tuple[int, Blocks]] = ()) -> Array:
    """The `figures` of a design as it stands, and then with each of some `numbered_swaps`."""

    def exits(tasks: Tasks) -> Exits:
        evaluation = Evaluation(flow.groups, tasks, swaps)
        return stack([evaluation.exits, evaluation.changed.exits])

    return _figures_of(flow, tasks, exits)


def success_on(flow: Workflow, tasks: Tasks) -> Array:
    chances: Array = ends_right(Evaluation(flow.groups, tasks).exits)[0]
    return chances


def success(flow: Workflow) -> float:
    return float(average(flow, lambda tasks: success_on(flow, tasks)).clip(0, 1))


def what_if(flow: Workflow, swaps: Sequence[tuple[Address, Blocks]] = ()) -> list[dict[str, float]]:
    """The figures as things stand, and then for each swap of one block, repeats and all, for some others."""
    measure = partial(figures_on, flow, swaps=numbered_swaps(flow, swaps))
    return [by_name(row) for row in average(flow, measure, cells=2 * len(swaps)).tolist()]


def figures_of_each(flows: Sequence[Workflow]) -> list[dict[str, float]]:
    """The figures of designs that differ in their blocks alone."""
    lists = [flow.steps for flow in flows]

    def measure(tasks: Tasks) -> Array:
        return _figures_of(flows[0], tasks, partial(exits_of, lists))

    blocks = placed(lists)
    hardest = flows[0].replace(steps=[*filter(has_kink, blocks)][:1])  # It sets how fine the average must be.
    return [by_name(row) for row in average(hardest, measure, cells=len(blocks)).tolist()]


def harm_stopped(flow: Workflow) -> dict[Address, float]:
    """For each approval, how much likelier harm would be without it."""
    approvals = [address for address, block in walk(flow) if isinstance(block, Approval)]
    if not approvals:
        return {}
    now, *without = what_if(flow, [(address, ()) for address in approvals])
    return {address: max(0, harm(each) - harm(now)) for address, each in zip(approvals, without, strict=True)}
