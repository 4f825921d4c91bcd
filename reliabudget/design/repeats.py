"""What a second try repeats of the first, where a block does not say."""

from reliabudget.design.arguments import guarded
from reliabudget.design.blocks import TYPICAL, Workflow


@guarded
def assume_repeats(
    flow: Workflow,
    systematic: float | str = TYPICAL["systematic"],
    same_verdict: float | str = TYPICAL["same_verdict"],
) -> Workflow:
    """The workflow with these as its `defaults`. A block that states its own value keeps it.

    A design that sets none has the typical values. With 0 for both, every try is a fresh chance, as in textbooks.

    systematic: for model steps and loops, the share of failures that come back on another try.
    same_verdict: for gates, the share of tasks on which the check never changes its mind.

    >>> round(rb.evaluate(rb.assume_repeats(rb.example("chain-with-gates"), 0, 0)).success, 3)
    0.875
    """
    return flow.replace(defaults={"systematic": systematic, "same_verdict": same_verdict})
