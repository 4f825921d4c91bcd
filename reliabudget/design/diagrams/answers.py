"""What a diagram cannot say: the first guesses, and the edits that put other answers in their place."""

from collections.abc import Sequence
from typing import Any

from reliabudget.design.blocks import (
    KINDS,
    STARTING_P,
    Approval,
    Block,
    Blocks,
    Branch,
    ForEach,
    Gate,
    Handoff,
    Path,
    Step,
    Workflow,
    routes_in,
)
from reliabudget.design.edits import Address, block_at, rewrite, siblings, splice, walk
from reliabudget.design.options import following_rename

SIMPLIFIED = "Simplified the arrow"
CYCLE_AT = "Cycle at "  # Names a cycle after the step that ends it
AFTER = "After "  # Names a branch after the step that picks its path
WAY_OUT = "Way out of "
HANDOFF = Handoff("Goes to a person")
_MOST_KEPT_ROUTES = 256  # Well within what the model takes, so that a tangle is quick too
_FIRST_P = {"model": STARTING_P, "code": 1, "human": 0.99}
_CATCH = 0.8


def first_step(name: str, kind: str = "model") -> Block:
    if kind == "approval":
        return Approval(name, catch=_CATCH, false_alarm=0.01)
    fields: dict[str, Any] = {"p": _FIRST_P[kind]} if kind in _FIRST_P else {}
    return KINDS[kind](name, **fields)


def first_turns(name: str, steps: Sequence[Block]) -> ForEach:
    return ForEach(name, items=3, steps=steps)


def first_gate(name: str, steps: Sequence[Block], fallback: Sequence[Block] = ()) -> Gate:
    gate = Gate(name, by="model", catch=_CATCH, false_alarm=0.05, retries=2, steps=steps, fallback=fallback)
    if routes_in(gate.steps) <= _MOST_KEPT_ROUTES:
        return gate
    return rewrite(gate, lambda _, block: block.replace(redrawn=True) if isinstance(block, Branch) else block)


def way_out(cycle: Block, fallback: Blocks) -> Blocks:
    """The branch that holds a gate's fallback, once its cycle is no gate. It is as it last was, if it can be."""
    paths = [Path("Goes on", share=0.9, steps=()), Path("Leaves", share=0.1, steps=fallback)]
    known = [each for each in cycle.set_aside.get(WAY_OUT, ()) if sum(each.groups, ()) == fallback]
    branch = known[0] if known else Branch(WAY_OUT, paths=paths)
    return (branch.replace(name=WAY_OUT + cycle.name),) if fallback else ()


def done_by(flow: Workflow, name: str, kind: str) -> Workflow:
    """The design with every step of this name made another kind, and with it the check that it makes."""

    def answered(_: Address, block: Block) -> Block:
        if isinstance(block, Gate) and block.name == CYCLE_AT + name and kind in _FIRST_P:
            return block.replace(by=kind)
        if block.name != name or block.groups or block.kind == kind:
            return block
        return block.as_kind(kind, **first_step(name, kind).stated())

    return rewrite(flow, answered)


def picked_by(flow: Workflow, name: str, kind: str) -> Workflow:
    """The design with a step of a branch's name before it, to pick the path. Options need the two named apart."""
    branches = {at: block for at, block in walk(flow) if isinstance(block, Branch) and block.name == name}
    flow = rewrite(flow, lambda at, block: block.replace(name=AFTER + name) if at in branches else block)
    flow = following_rename(flow, name, AFTER + name)
    for address, branch in reversed(branches.items()):
        flow = splice(flow, address, 0, [first_step(name, kind).replace(repeat=branch.repeat)])
    return flow


def with_irreversible(flow: Workflow, name: str, is_so: bool) -> Workflow:
    def answered(_: Address, block: Block) -> Block:
        return block.replace(irreversible=is_so) if isinstance(block, Step) and block.name == name else block

    return rewrite(flow, answered)


def with_cycle_as(flow: Workflow, address: Address, kind: str) -> Workflow:
    """The design with a gate made as many turns as it had tries, or turns made a gate."""
    cycle = block_at(flow, address)
    if cycle.kind == kind:
        return flow
    if isinstance(cycle, Gate):
        turns = cycle.as_kind("for_each", items=cycle.retries + 1)
        return splice(flow, address, 1, [turns, *way_out(cycle, cycle.fallback)])
    following = siblings(flow, address)[address[-1] + 1 :][:1]
    exits = [each for each in following if each.name == WAY_OUT + cycle.name and each.groups]
    first = first_gate(cycle.name, cycle.groups[0], [step for each in exits for step in sum(each.groups, ())])
    first = first.replace(retries=min(cycle.most_passes[0] - 1, 100))
    gate = cycle.as_kind("gate", **first.stated()).with_groups(first.groups)
    return splice(flow, address, 1 + len(exits), [gate.setting_aside({WAY_OUT: exits})])
