"""The blocks that a workflow is made of. docs/model.md says what each one does.

`base.py` has the questions that every kind answers. docs/contributing.md says how to add a kind.
"""

from reliabudget.design.blocks.base import (
    CHANCE,
    KINDS,
    Block,
    Blocks,
    Container,
    ListOf,
    Node,
    Priced,
    Starter,
    routes_in,
    unchecked_in,
)
from reliabudget.design.blocks.checks import Check, Checker, Gate, Revise
from reliabudget.design.blocks.forks import MOST_LANES, Branch, ForEach, Fork, Lane, Parallel, Path
from reliabudget.design.blocks.options import Change, Option
from reliabudget.design.blocks.people import Approval, Handoff
from reliabudget.design.blocks.steps import STARTING_P, Code, Human, Loop, Model, Step, Work
from reliabudget.design.blocks.whole import (
    FORMAT_VERSION,
    HARMS,
    MOST_BLOCKS,
    MOST_CORRELATION,
    MOST_NESTING,
    OUTCOMES,
    TOO_DEEP,
    TOO_MANY_BLOCKS,
    TYPICAL,
    Workflow,
)
from reliabudget.design.estimate import ASSUMED, BASES, CALIBRATED, MEASURED, REQUIREMENT

_ALL: list[type[Block]] = [
    Model,
    Code,
    Human,
    Gate,
    Revise,
    Approval,
    Handoff,
    Loop,
    Branch,
    Parallel,
    ForEach,
]
KINDS.update({each.kind: each for each in _ALL})

__all__ = [
    "ASSUMED", "BASES", "CALIBRATED", "CHANCE", "FORMAT_VERSION", "HARMS", "KINDS", "MEASURED", "MOST_BLOCKS",
    "MOST_CORRELATION", "MOST_LANES", "MOST_NESTING", "OUTCOMES", "REQUIREMENT", "STARTING_P", "TOO_DEEP",
    "TOO_MANY_BLOCKS", "TYPICAL", "Approval", "Block", "Blocks", "Branch", "Change", "Check", "Checker", "Code",
    "Container", "ForEach", "Fork", "Gate", "Handoff", "Human", "Lane", "ListOf", "Loop", "Model", "Node", "Option",
    "Parallel", "Path", "Priced", "Revise", "Starter", "Step", "Work", "Workflow", "routes_in", "unchecked_in",
]  # fmt: skip
