"""Plain chains of like steps, with gates or votes: what the calculators and lessons explore."""

from reliabudget.analysis.compounding import meets
from reliabudget.analysis.outcomes import success
from reliabudget.design.blocks import Gate, Model, Workflow
from reliabudget.design.errors import InputError


def gated_chain(step: Model, every: int, gate: Gate) -> Workflow:
    """A repeated step, with a gate around every `every` copies and one around any that are left."""
    whole, rest = divmod(step.repeat, every)
    runs = [(every, whole), (rest, 1)]
    return Workflow(
        steps=tuple(
            gate.replace(steps=[step.replace(repeat=n)], repeat=times) for n, times in runs if n * times
        )
    )


def vote_margin(p: float, n: int, target: float = 0.95, systematic: float = 0) -> int:
    """The least `ahead_by` at which `n` voted steps at `p` meet the target.

    p: the chance that one sample is right.
    n: the steps in a row.
    target: the success wanted.
    systematic: the share of failures that last, which no vote mends. The default is the textbook's, and real
        steps are nearer ⅔.

    >>> rb.vote_margin(0.9978, 1_048_575)
    3
    """
    step = Model("Step", p=p, repeat=n, systematic=systematic)
    for margin in range(1, 101):
        flow = Workflow(target=target, steps=(step.replace(ahead_by=margin),))
        if meets(success(flow), flow.target):
            return margin
    raise InputError(
        "No vote margin up to 100 meets the target. Votes cannot mend lasting failures, or a step that is "
        "wrong half the time."
    )
