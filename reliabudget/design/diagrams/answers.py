"""What a diagram cannot say: the first guesses, and the edits that put other answers in their place."""

from collections.abc import Sequence

from reliabudget.design.blocks import STARTING_P, Block, Branch, ForEach, Gate, Handoff, Model, routes_in
from reliabudget.design.edits import rewrite

SIMPLIFIED = "Simplified the arrow"
_MOST_KEPT_ROUTES = 256  # Well within what the model takes, so that a tangle is quick too
HANDOFF = Handoff("Goes to a person")


def first_step(name: str) -> Model:
    return Model(name, p=STARTING_P)


def first_turns(name: str, steps: Sequence[Block]) -> ForEach:
    return ForEach(name, items=3, steps=steps)


def first_gate(name: str, steps: Sequence[Block], fallback: Sequence[Block] = ()) -> Gate:
    gate = Gate(name, by="model", catch=0.8, false_alarm=0.05, retries=2, steps=steps, fallback=fallback)
    if routes_in(gate.steps) <= _MOST_KEPT_ROUTES:
        return gate
    return rewrite(gate, lambda _, block: block.replace(redrawn=True) if isinstance(block, Branch) else block)
