"""Moving some of a design's steps together, until it gives a figure that was measured."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.optimize import brentq

from reliabudget.analysis.outcomes import success
from reliabudget.design.blocks import Model, Work, Workflow
from reliabudget.design.edits import rewrite, walk
from reliabudget.design.estimate import ASSUMED, CALIBRATED, MEASURED, Ends, Estimate
from reliabudget.design.values import written

MATCH = 5e-4  # Half of the last digit that is shown.
EVERYTHING_ELSE = "Everything else"
MOSTLY_SILENT = "Traces and logs show only what raised, and most failed runs raise nothing."
_WAS = "; it was measured at "

Chosen = Callable[[Work], bool]  # Which steps and loops a fit may change


def is_fallible_model(step: Work) -> bool:
    return step.model_driven and step.p.failures > 0


def chosen_in(flow: Workflow, chosen: Chosen) -> list[Work]:
    return [block for _, block in walk(flow) if isinstance(block, Work) and chosen(block)]


def with_each(flow: Workflow, chosen: Chosen, **fields: Callable[[Any], object]) -> Workflow:
    """The design in which each chosen step has these fields, as worked out from that step."""

    def changed(step: Work) -> Work:
        return step.replace(**{field: value_for(step) for field, value_for in fields.items()})

    return rewrite(flow, lambda _, x: changed(x) if isinstance(x, Work) and chosen(x) else x)


def part_way(share: float, setting: float) -> float:
    """A share that is 0 at a setting of 0, as it stands at 1, and all at 2."""
    return float(np.interp(setting, [0, 1, 2], [0, share, 1]))


def falling_root(gap: Callable[[float], float], most: float) -> float:
    """Where a falling function crosses zero between 0 and `most`, or else the end at which it is nearest."""
    if gap(0) <= 1e-12:
        return 0.0
    return most if gap(most) >= 0 else float(brentq(gap, 0, most, xtol=1e-13, rtol=1e-12))


def _p_at(step: Work, scale: float) -> float:
    return max(0.0, 1 - scale * step.p.failures)


def scaled(flow: Workflow, chosen: Chosen, scale: float) -> Workflow:
    """With the chosen steps failing so many times as often. Each keeps its doubt and its record."""
    return with_each(flow, chosen, p=lambda x: x.p.moved_to(_p_at(x, scale), x.p.basis, x.p.origin))


def scale_for(flow: Workflow, chosen: Chosen, wanted: float) -> float:
    """The factor on the chosen steps' failures at which success is nearest to what is wanted."""
    rates = [step.p.failures for step in chosen_in(flow, chosen)]
    return falling_root(lambda x: success(scaled(flow, chosen, x)) - wanted, 1 / min(rates)) if rates else 1


def _remembering(old: Estimate, origin: str) -> str:
    """A measurement that a fit replaces stays on record, through any later fit too."""
    if old.basis == MEASURED:
        return f"{origin}{_WAS}{written(old)}"
    return origin + "".join(old.origin.partition(_WAS)[1:])


def fitted(
    flow: Workflow, chosen: Chosen, wanted: float, ends: Ends | None, origin: str
) -> tuple[Workflow, float]:
    """The design with the `wanted` success, and the factor on the chosen steps' failures that gives it.

    Those steps take the range that moves success over `ends`, so the design is as unsure as the measurement.
    With no `ends`, success was not measured, so they are guesses with the doubt that they had.
    """
    scale = scale_for(flow, chosen, wanted)
    worst, best = (scale_for(flow, chosen, end) for end in ends) if ends else (scale, scale)

    def chance(step: Work) -> Estimate:
        low, p, high = sorted(_p_at(step, each) for each in (worst, scale, best))
        record = _remembering(step.p, origin)
        if low == high:  # No factor reaches the measurement, so it says nothing of this step's doubt.
            return step.p.moved_to(p, CALIBRATED if ends else ASSUMED, record)
        return Estimate(p, range=(low, high), basis=CALIBRATED, origin=record)

    return with_each(flow, chosen, p=chance), scale


def with_everything_else(flow: Workflow, p: float | str = 0.5) -> Workflow:
    """The design, ending in one silent step for the failures that no other explains."""
    others = (block for block in flow.steps if block.name != EVERYTHING_ELSE)
    return flow.replace(steps=(*others, Model(EVERYTHING_ELSE, p=p, note=MOSTLY_SILENT)))


def with_the_rest_fitted(flow: Workflow, wanted: float, ends: Ends | None, origin: str) -> Workflow:
    """The design, ending in a step that brings its success down to what is wanted."""
    return fitted(with_everything_else(flow), lambda x: x.name == EVERYTHING_ELSE, wanted, ends, origin)[0]
