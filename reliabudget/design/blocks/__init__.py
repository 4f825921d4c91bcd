"""The blocks that a workflow is made of. docs/model.md says what each one does.

`base.py` has the questions that every kind answers. docs/contributing.md says how to add a kind.
"""

from reliabudget.design.blocks.base import (
    ASSUMED,
    BASES,
    CALIBRATED,
    CHANCE,
    KINDS,
    MEASURED,
    REQUIREMENT,
    Block,
    Blocks,
    Container,
    ListOf,
    Node,
    Priced,
    Starter,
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
    Workflow,
)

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
    "TOO_MANY_BLOCKS", "Approval", "Block", "Blocks", "Branch", "Change", "Check", "Checker", "Code", "Container",
    "ForEach", "Fork", "Gate", "Handoff", "Human",
    "Lane", "ListOf", "Loop", "Model", "Node", "Option", "Parallel", "Path", "Priced",
    "Revise", "Starter", "Step", "Work", "Workflow", "unchecked_in",
]  # fmt: skip
