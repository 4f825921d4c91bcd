"""How much a new check must catch to be worth having."""

import math
from collections.abc import Sequence

from reliabudget.advice.fixes import tried
from reliabudget.advice.levers import Lever
from reliabudget.advice.offers import Offer
from reliabudget.design.blocks import Block, Check, Workflow

_AIMS = {
    "money_saved": "save more money than it costs",
    "success_gained": "gain more success than its false alarms lose",
    "runs_won": "stop more harmful runs than good ones",
}


def _catching(offer: Offer, catch: float) -> Offer:
    old = {(block.name, block.groups) for block in offer.blocks}

    def changed(block: Block) -> Block:
        if not isinstance(block, Check) or (block.name, block.groups) in old:
            return block
        return block.with_groups([tuple(map(changed, group)) for group in block.groups]).replace(catch=catch)

    return offer._replace(lever=offer.lever._replace(blocks=tuple(map(changed, offer.lever.blocks))))


def yardstick_for(flow: Workflow, lever: Lever) -> str:
    """The effect that a check is judged by: money if outcomes are priced. An approval buys no success."""
    return "money_saved" if flow.outcome_costs else "success_gained" if lever.tries_again else "runs_won"


def must_catch(flow: Workflow, offers: Sequence[Offer]) -> tuple[float | None, str]:
    """The least catch, in whole percent, at which the new checks gain, and that in words. None if none does."""
    yardstick = yardstick_for(flow, offers[0].lever)
    aim = _AIMS[yardstick]

    def gains(*percents: int) -> list[float]:
        changes = [[_catching(offer, each / 100) for offer in offers] for each in percents]
        return [getattr(fix, yardstick) for fix in tried(flow, changes)]

    (low, high), (at_low, at_high) = (0, 100), gains(0, 100)
    if at_high <= 0:
        return None, f"Even a check that catches everything would not {aim}."
    if at_low > 0:
        return 0, f"Even a check that catches nothing would {aim}."
    while (
        high - low > 1
    ):  # The gain is nearly a straight line, so a guess and its neighbour mostly settle it.
        guess = min(math.floor(low + (high - low) * at_low / (at_low - at_high)), high - 2)
        pair = max(guess, low + 1), min(max(guess, low + 1) + 1, high - 1)
        for each, gain in zip(pair, gains(*pair), strict=True):
            if gain > 0:
                high, at_high = each, gain
                break
            low, at_low = each, gain
    return high / 100, f"The check must catch at least {high}% of wrong work to {aim}."
