"""A design refitted to how real runs ended.

One factor on its steps' failures sets success, and the share of those failures that raise sets escalations.
Wrong runs that those cannot explain go to one last, silent step.
"""

from collections import Counter

import numpy as np

from reliabudget.analysis.assessment import assess
from reliabudget.analysis.outcomes import success
from reliabudget.design.blocks import Step, Workflow
from reliabudget.design.errors import InputError
from reliabudget.design.estimate import MEASURED, Ends, Estimate, sample_ends
from reliabudget.evidence import fitting
from reliabudget.evidence.fitting import EVERYTHING_ELSE, MATCH, Chosen, falling_root, scale_for, scaled
from reliabudget.evidence.kinds.outcomes import GROUPS, MEANINGS, Outcomes, runs_with
from reliabudget.evidence.traced import Traced
from reliabudget.words import named, number, percent, plural


def updated_from(flow: Workflow, runs: Counter[Outcomes], source: str) -> Traced:
    """Where the log cannot tell right from wrong, as many of the finished runs are wrong as were designed."""
    total, before = runs.total(), assess(flow).figures
    origin = f"fitted to {source}, on {plural(total, 'run')}"
    escalated, right = (np.divide(runs_with(runs, GROUPS[name]), total) for name in ("escalated", "success"))
    finished = 1 - np.clip(before["escalated"], *escalated)
    wanted = float(np.clip(finished * before["success"] / (1 - before["escalated"] or 1), *right))
    chosen = _steps_to_move(flow, wanted, escalated[1], source)
    names = tuple(dict.fromkeys(step.name for step in fitting.chosen_in(flow, chosen)))
    design, scale = _nearest(flow, chosen, wanted, tuple(escalated), origin)

    def doubt(rate: float) -> Ends | None:
        return sample_ends(rate, total) if right[0] == right[1] else None

    reached = success(scaled(design, chosen, scale))
    notes = ["A log does not show which step failed, so they were scaled alike."]
    if not doubt(reached):
        notes.append("The log cannot see wrong runs, so those are still a guess. Audit some to measure them.")
    if doubt(reached) or abs(scale - 1) > 1e-6:
        design, _ = fitting.fitted(design, chosen, reached, doubt(reached), origin)
    if reached > wanted + MATCH:
        design = fitting.with_the_rest_fitted(design, wanted, doubt(wanted), origin)
        notes.append(f"{named(EVERYTHING_ELSE)} stands for the wrong runs that no other step explains.")
    after = assess(design).figures
    summary = [f"{plural(len(names), 'step')} fitted to {source}, with {number(scale)}× the failures."]
    for name, bounds in {"success": right, "escalated": escalated}.items():
        summary.append(f"{MEANINGS[name]}: {percent(after[name])}, from {percent(before[name])}.")
        if abs(after[name] - (seen := np.clip(after[name], *bounds))) > MATCH:
            notes.append(f"No setting of those steps gives the log's {percent(seen)} for “{MEANINGS[name]}”.")
    return Traced(design, names, (), (), tuple(notes), tuple(summary))


def _steps_to_move(flow: Workflow, wanted: float, most_escalated: float, source: str) -> Chosen:
    """The model steps if, at their best, they leave the design as good as the log. Otherwise all that can fail."""
    for chosen in (fitting.is_fallible_model, lambda step: step.p.failures > 0):
        at_best = assess(scaled(flow, chosen, 0)).figures
        is_enough = at_best["success"] > wanted - MATCH and at_best["escalated"] < most_escalated + MATCH
        if is_enough and fitting.chosen_in(flow, chosen):
            return chosen
    raise InputError(
        f"No change to how often the steps fail gives the outcomes in {source}. "
        "Look at the other blocks: false alarms, hand-offs and the shares of paths."
    )


def _nearest(
    flow: Workflow, chosen: Chosen, wanted: float, escalated: Ends, origin: str
) -> tuple[Workflow, float]:
    """The design with the share of failures that raise, and the factor on failures, that come nearest."""

    def raising(setting: float) -> Workflow:
        def loud(step: Step) -> Estimate:
            share = fitting.part_way(step.loud, setting)
            return step.loud if share == step.loud else Estimate(share, basis=MEASURED, origin=origin)

        return fitting.with_each(flow, lambda step: isinstance(step, Step) and chosen(step), loud=loud)

    def shortfall(design: Workflow, scale: float | None = None) -> float:
        """In escalations, at this scale or else at the wanted success."""
        scale = scale_for(design, chosen, wanted) if scale is None else scale
        found = assess(scaled(design, chosen, scale)).figures["escalated"]
        return float(np.clip(found, *escalated) - found)

    design = (
        flow if abs(shortfall(flow)) < 1e-6 else raising(falling_root(lambda x: shortfall(raising(x)), 2))
    )
    scale = scale_for(design, chosen, wanted)
    if shortfall(design, scale) < -MATCH:  # It still escalates too many, since its checks catch the failures.
        scale = falling_root(lambda x: shortfall(design, x), scale)
    return design, scale
