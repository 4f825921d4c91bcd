"""The chances that a design's figures rest on."""

from collections.abc import Hashable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv, expit, logit, ndtri

from reliabudget.analysis.outcomes import figures_on
from reliabudget.design.blocks import ASSUMED, KINDS, TYPICAL, Block, Branch, Node, Workflow
from reliabudget.design.edits import Address, walk
from reliabudget.design.estimate import REACH, Estimate
from reliabudget.design.record import Record, specs
from reliabudget.model.exits import Array
from reliabudget.model.tasks import Tasks, measurement
from reliabudget.words import named

_DEFAULT_OF = {"systematic": "model", "same_verdict": "gate"}


class Input(NamedTuple):
    """One chance of a block, of one of its paths, or among the design's defaults."""

    address: Address
    block: Node  # For a default, the design
    key: str
    path: int | None = None  # For a share

    @property
    def is_default(self) -> bool:
        return isinstance(self.block, Workflow)

    @property
    def record(self) -> Record:
        if isinstance(self.block, Branch) and self.path is not None:
            return self.block.paths[self.path]
        return self.block

    @property
    def value(self) -> Estimate:
        if isinstance(self.block, Workflow):
            return self.block.repeats[self.key]
        chance: Estimate = getattr(self.record, self.key)
        return chance

    @property
    def name(self) -> str:
        return f"{KINDS[_DEFAULT_OF[self.key]].title}s" if self.is_default else self.record.name

    @property
    def label(self) -> str:
        return specs(KINDS[_DEFAULT_OF[self.key]] if self.is_default else type(self.record))[self.key].label

    @property
    def title(self) -> str:
        if self.is_default:
            return f"the default for “{self.label}”"
        return named(self.name) if self.key == "p" else f"{named(self.name)}, {self.label.lower()}"

    @property
    def is_guess(self) -> bool:
        return self.value.basis == ASSUMED

    @property
    def drawn_as(self) -> Hashable:
        """Its name among `Tasks.draws`. Copies have the same, and so do the shares of one branch."""
        return self.key if self.is_default else measurement(self.block, self.key)


def inputs_of(block: Block, address: Address = ()) -> list[Input]:
    """A plain 0 or 1 says how a block is built, as with code at 100% or a checkpoint, and is not among them."""
    found = (Input(address, block, key, path) for key, path in block.chances())
    return [each for each in found if each.value.has_doubt or block.estimates(each.key, each.value)]


def defaults_that_matter(flow: Workflow) -> list[str]:
    """Those of the design's defaults whose value moves a figure. In a bare chain, neither does."""
    if not any(block.tries_again for _, block in walk(flow)):
        return []
    # On the first task both are typical, and on each of the others one is 0.
    tried = np.array([*TYPICAL.values()])[:, None] * (1 - np.eye(len(TYPICAL), len(TYPICAL) + 1, 1))
    tasks = replace(Tasks.of(flow, np.zeros(len(TYPICAL) + 1)), draws=dict(zip(TYPICAL, tried, strict=True)))
    typical, *without = figures_on(flow, tasks)[0].T
    return [
        key for key, each in zip(TYPICAL, without, strict=True) if not np.allclose(each, typical, 1e-9, 1e-14)
    ]


def inputs(flow: Workflow) -> list[Input]:
    """In the order written, with the defaults last."""
    of_blocks = [each for address, block in walk(flow) for each in inputs_of(block, address)]
    defaults = (Input((), flow, key) for key in defaults_that_matter(flow))
    return [*of_blocks, *(each for each in defaults if each.value.has_doubt or 0 < each.value < 1)]


def with_copies(found: list[Input]) -> list[list[Input]]:
    """Each number with its copies, which rest on the same guess or measurement."""
    copies: dict[Hashable, list[Input]] = {}
    for each in found:
        copies.setdefault((each.drawn_as, each.path), []).append(each)
    return list(copies.values())


def plausible(chance: Estimate, quantiles: Array, prior: float = 0.5) -> Array:
    """Its true value at each quantile. Counts have a beta posterior, and any other range is normal in log-odds."""
    if chance.counts:
        hits, trials = chance.counts
        return np.array(betaincinv(hits + prior, trials - hits + prior, quantiles))
    way = ndtri(quantiles) / REACH  # At −1 and 1 it is at the ends of its range.
    value, end = float(chance), np.where(way < 0, *chance.ends)
    straight = np.clip(value + abs(way) * (end - value), 0, 1)
    if value in (0, 1):
        return np.array(straight)
    has_odds = (end > 0) & (end < 1)
    in_odds = expit(logit(value) + abs(way) * (logit(np.where(has_odds, end, value)) - logit(value)))
    return np.where(has_odds, in_odds, straight)
