"""What a second try repeats of the first, where a design does not say."""

from reliabudget.design.arguments import guarded
from reliabudget.design.blocks import ASSUMED, CHANCE, REQUIREMENT, Block, Workflow
from reliabudget.design.edits import Address, rewrite, walk
from reliabudget.design.values import Unstated, argument


def _unsaid(block: Block) -> str | None:
    key = block.repeats_by
    return key if key and isinstance(getattr(block, key), Unstated) else None


def takes_fresh_chances(flow: Workflow) -> bool:
    """Whether it has retries or votes, and somewhere says nothing of what repeats."""
    blocks = [block for _, block in walk(flow)]
    return any(block.tries_again for block in blocks) and any(map(_unsaid, blocks))


@guarded
def assume_repeats(
    flow: Workflow, systematic: float | str = 2 / 3, same_verdict: float | str = 0.5
) -> Workflow:
    """The workflow with typical values for what repeats, wherever it says nothing. A written 0 stays.

    The defaults come from public runs of real models behind real checks: see docs/repeats.md. Each block that
    is filled becomes "assumed", unless it is a requirement.

    systematic: for model steps and loops, the share of failures that come back on another try.
    same_verdict: for gates, the share of tasks on which the check never changes its mind.

    >>> round(rb.evaluate(rb.assume_repeats(rb.example("refund"))).success, 3)
    0.928
    """
    typical = {"systematic": systematic, "same_verdict": same_verdict}
    typical = {key: argument(key, value, CHANCE) for key, value in typical.items()}

    def filled(_: Address, block: Block) -> Block:
        if not (key := _unsaid(block)):
            return block
        basis = REQUIREMENT if block.basis == REQUIREMENT else ASSUMED
        origin = "; ".join(filter(None, [block.origin, f"{key} is a typical value"]))
        return block.replace(basis=basis, origin=origin, **{key: typical[key]})

    return rewrite(flow, filled)
