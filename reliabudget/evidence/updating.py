"""A design refitted to how real runs ended.

One factor on its steps' failures sets success, and the share of those failures that raise sets escalations.
Wrong runs that those cannot explain go to one last, silent step.
"""

from collections import Counter

import numpy as np

from reliabudget.analysis.assessment import assess
from reliabudget.analysis.outcomes import success
from reliabudget.design.blocks import CALIBRATED, MEASURED, Block, Model, Step, Work, Workflow
from reliabudget.design.edits import Address, rewrite, walk
from reliabudget.design.errors import InputError
from reliabudget.design.estimate import Estimate, sample_ends
from reliabudget.evidence.calibration import (
    MATCH,
    Chosen,
    can_scale,
    falling_root,
    fitted_to,
    scale_for,
    scaled,
)
from reliabudget.evidence.drafting import EVERYTHING_ELSE
from reliabudget.evidence.filled import Traced
from reliabudget.evidence.outcome_log import Outcomes
from reliabudget.words import LABELS, named, number, percent, plural

Bounds = tuple[float, float]


def updated_from(flow: Workflow, runs: Counter[Outcomes], source: str) -> Traced:
    """Where the log cannot tell right from wrong, as many of the finished runs are wrong as were designed."""
    before, origin = assess(flow).figures, f"measured in {source}, on {plural(runs.total(), 'run')}"
    escalated, right = _bounds(runs, "escalated"), _bounds(runs, "success")
    finished = 1 - np.clip(before["escalated"], *escalated)
    wanted = float(np.clip(finished * before["success"] / (1 - before["escalated"] or 1), *right))
    for chosen in (can_scale, _can_fail):  # The model steps, or if they are not enough, all
        names = tuple(dict.fromkeys(block.name for _, block in walk(flow) if chosen(block)))
        design, scale = _fit(flow, chosen, wanted, escalated, origin)
        at_best = assess(scaled(design, 0, chosen)).figures
        if names and at_best["success"] > wanted - MATCH and at_best["escalated"] < escalated[1] + MATCH:
            break
    else:
        raise InputError(
            f"No change to how often the steps fail gives the outcomes in {source}. "
            "Look at the other blocks: false alarms, hand-offs and the shares of paths."
        )
    reached, is_graded = success(scaled(design, scale, chosen)), right[0] == right[1]
    if is_graded:
        _, design = fitted_to(design, reached, sample_ends(reached, runs.total()), origin, chosen)
        notes = ["A log does not show which step failed, so they were scaled alike."]
    else:
        design = design if abs(scale - 1) < 1e-6 else scaled(design, scale, chosen)
        notes = ["The log cannot see wrong runs, so those are still a guess. Audit some to measure them."]
    if reached > wanted + MATCH:
        design = _with_everything_else(design, wanted, runs.total() if is_graded else 0, origin)
        notes.append(
            f"{named(EVERYTHING_ELSE)} stands for the wrong runs that the other steps do not explain."
        )
    after = assess(design).figures
    summary = [f"{plural(len(names), 'step')} fitted to {source}, with {number(scale)}× the failures."]
    for name, bounds in {"success": right, "escalated": escalated}.items():
        summary.append(f"{LABELS[name]}: {percent(after[name])}, from {percent(before[name])}.")
        if abs(after[name] - (seen := np.clip(after[name], *bounds))) > MATCH:
            notes.append(f"No setting of those steps gives the log's {percent(seen)} for “{LABELS[name]}”.")
    return Traced(design, names, (), (), tuple(notes), tuple(summary))


def _can_fail(block: Block) -> bool:
    return isinstance(block, Work) and block.p.failures > 0


def _bounds(runs: Counter[Outcomes], outcome: str) -> Bounds:
    """The share of runs that surely had an outcome, and the share that may have."""
    maybe = sum(count for group, count in runs.items() if outcome in group)
    return runs[Outcomes([outcome])] / runs.total(), maybe / runs.total()


def _fit(
    flow: Workflow, chosen: Chosen, wanted: float, escalated: Bounds, origin: str
) -> tuple[Workflow, float]:
    """The design with the share of failures that raise, and the factor on failures, that come nearest."""

    def shortfall(design: Workflow, scale: float) -> float:
        found = assess(scaled(design, scale, chosen)).figures["escalated"]
        return float(np.clip(found, *escalated) - found)

    def at_success(setting: float) -> float:
        design = _with_raising(flow, chosen, setting, origin)
        return shortfall(design, scale_for(design, wanted, chosen))

    setting = 1 if abs(at_success(1)) < 1e-6 else falling_root(at_success, 2)
    design = _with_raising(flow, chosen, setting, origin)
    scale = scale_for(design, wanted, chosen)
    if (
        shortfall(design, scale) < -MATCH
    ):  # It escalates too many even so, since its checks catch the failures.
        scale = falling_root(lambda x: shortfall(design, x), scale)
    return design, scale


def _with_raising(flow: Workflow, chosen: Chosen, setting: float, origin: str) -> Workflow:
    """At 0 no failure of a chosen step raises, at 1 each is as it stands, and at 2 all raise."""

    def moved(_: Address, block: Block) -> Block:
        if not (isinstance(block, Step) and chosen(block)):
            return block
        loud = float(np.interp(setting, [0, 1, 2], [0, block.loud, 1]))
        if loud == block.loud:
            return block
        return block.replace(loud=Estimate(loud, basis=MEASURED, origin=origin))

    return rewrite(flow, moved)


def _with_everything_else(flow: Workflow, wanted: float, graded_runs: int, origin: str) -> Workflow:
    steps = [block for block in flow.steps if block.name != EVERYTHING_ELSE]

    def ending_in(p: float) -> Workflow:
        return flow.replace(steps=(*steps, Model(EVERYTHING_ELSE, p=p)))

    p = 1 - falling_root(lambda failing: success(ending_in(1 - failing)) - wanted, 1)
    return ending_in(Estimate.sampled(p, graded_runs).recorded(CALIBRATED, origin) if graded_runs else p)
