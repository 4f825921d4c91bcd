"""One evaluation of a design, with all that the pages and the advice read from it."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reliabudget.analysis.budget import Ledger, Line, allowance, ledger, shared_spend, with_copies_as_one
from reliabudget.analysis.compounding import TypicalStep, typical_step
from reliabudget.analysis.limits import Requirement, requirements
from reliabudget.analysis.money import Money, money
from reliabudget.analysis.outcomes import FIGURES, by_name, figures
from reliabudget.design.blocks import OUTCOMES, Workflow, unchecked_in
from reliabudget.design.edits import numbering
from reliabudget.model.evaluator import Evaluation
from reliabudget.model.exits import Array, ends_right, spend
from reliabudget.model.tasks import Tasks, average

CHANCES = (*OUTCOMES, "policy_violation", "compliant_success")
_WHOLE = 2 * len(FIGURES)


@dataclass(frozen=True, eq=False, repr=False)
class Assessment:
    workflow: Workflow
    figures: dict[str, float]  # CHANCES, cost and seconds
    labour: dict[str, float]  # People's seconds in a run
    ledger: Ledger

    @cached_property
    def lines(self) -> list[Line]:
        blocks, _, spends, owns, gains = self.ledger
        return list(map(Line, numbering(self.workflow), blocks, spends, owns, gains))

    @cached_property
    def spenders(self) -> list[Line]:
        """The same, with a block that stands on several paths as one."""
        return with_copies_as_one(self.workflow, self.lines)

    @cached_property
    def spend(self) -> float:
        """−ln(success). It stays finite where success is too small for a float."""
        return math.fsum(
            x for x, depth in zip(self.ledger.spends, self.ledger.depths, strict=True) if not depth
        )

    def share(self, spend: float) -> float:
        return spend / allowance(self.workflow)

    @cached_property
    def shown(self) -> dict[str, float]:
        """The figures, with a success that a float rounds to 0 or 1 kept just short of it."""
        least = math.ulp(0) if self.spend < math.inf else 0
        most = 1 - 2**-53 if self.spend else 1
        return self.figures | {"success": min(max(self.figures["success"], least), most)}

    @property
    def meets_target(self) -> bool:
        return self.requirements[0].passed

    @cached_property
    def model_steps_in_a_row(self) -> int:
        return unchecked_in(self.workflow.steps).peak

    @cached_property
    def typical_step(self) -> TypicalStep:
        return typical_step(self.workflow)

    @cached_property
    def requirements(self) -> list[Requirement]:
        """The target, and then each limit."""
        return requirements(self.workflow, self.figures | self.labour)

    @property
    def money(self) -> Money:
        return money(self.workflow, self.figures | self.labour)

    def spend_by(self, key: str) -> list[tuple[str, float]]:
        """By "kind" or "category", largest first. Blocks inherit a container's category."""
        labels: dict[tuple[int, ...], str] = {(): "(none)"}
        totals: dict[str, float] = {}
        for line in self.lines:
            label = labels[line.address] = getattr(line.block, key).strip() or labels[line.address[:-2]]
            if line.own or not line.block.groups:
                totals[label] = totals.get(label, 0) + line.own
        return sorted(totals.items(), key=lambda item: -item[1])


def assess(flow: Workflow) -> Assessment:
    can_skip = any(block.can_skip for block in flow.steps)

    def measure(tasks: Tasks) -> Array:
        each = Evaluation(flow.groups, tasks, retune=np.ones_like)
        gains = np.zeros_like(each.right)
        gains[each.changed.change] = ends_right(each.changed.exits) - ends_right(each.exits)
        strict = Evaluation(flow.groups, replace(tasks, stop_at_skips=True)) if can_skip else each
        joint = np.exp(-shared_spend(flow, each)) if flow.correlation else np.ones(1)
        per_block = each.right, each.fails, each.spoils, each.falls_back, gains
        return np.vstack([*figures(each.exits), *figures(strict.exits), joint, *per_block])

    means = average(flow, measure)
    totals, strict = map(by_name, means[:_WHOLE].reshape(2, -1).tolist())
    right, failing, spoils, falls_back, gains = means[_WHOLE + 1 :].reshape(5, -1)
    success = totals["success"]
    found = {key: totals[key] for key in OUTCOMES} | {
        "policy_violation": strict["policy_violation"],
        "compliant_success": min(strict["success"], success),
        "cost": totals["cost"],
        "seconds": totals["seconds"],
    }
    gains = gains.clip(-success, 1 - success)
    budget = ledger(flow, spend(right, failing), spoils, falls_back, gains, means[_WHOLE])
    return Assessment(flow, found, {key: totals[key] for key in ("review_seconds", "manual_seconds")}, budget)
