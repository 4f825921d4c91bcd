"""A change that advice proposes: where it is made, what it is called, and the option that it can become."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from reliabudget.advice.variants import NOISE, RUNS_WON, TOTAL_COST, Variant
from reliabudget.analysis.inputs import Input
from reliabudget.analysis.metrics import SUCCESS, Metric
from reliabudget.analysis.varying import figures_at
from reliabudget.design.blocks import (
    MOST_BLOCKS,
    MOST_NESTING,
    Block,
    Blocks,
    Change,
    Check,
    Option,
    Workflow,
)
from reliabudget.design.blocks.base import routes_in
from reliabudget.design.differences import option_between
from reliabudget.design.edits import Address, N, copies, siblings, walk
from reliabudget.design.errors import InputError
from reliabudget.design.options import blocks_with, merged
from reliabudget.model.paths import MOST_ROUTES
from reliabudget.words import few_names, named, percent, points, signed_amount

_MOST_IN_A_TITLE, _MOST_MEMBERS = 3, 8
_AIMS = {
    "total_cost": "save more money than it costs",
    "success": "gain more success than its false alarms lose",
    "runs_won": "stop more harmful runs than good ones",
}


class Remedy(NamedTuple):
    """A sort of change, in words."""

    key: str
    verb: str  # Starts the short name of an option
    action: str  # A title, with {} for the blocks that it is done to
    only_if: str = ""  # For a what-if, which nobody can simply go and build: its condition


class Edit(NamedTuple):
    """A remedy at one place: the neighbours `old`, from `address` on, become `new`."""

    remedy: Remedy
    assumes: str
    address: Address
    old: Blocks
    new: Blocks
    changes: tuple[Change, ...] = ()  # The same as an option states it, and so relative to whatever is there
    subject: str = ""  # What a title calls the blocks, where a name will not do


def _around(address: Address) -> set[Address]:
    return {address[:end] for end in range(2, len(address), 2)}


def _edited(node: N, at: Address, edits: dict[Address, Edit], holders: set[Address]) -> N:
    def each(blocks: Blocks, group: Address) -> Iterator[Block]:
        replaced_until = 0
        for position, block in enumerate(blocks):
            if edit := edits.get(address := (*group, position)):
                replaced_until = position + len(edit.old)
                yield from edit.new
            elif position >= replaced_until:
                yield _edited(block, address, edits, holders) if address in holders else block

    return node.with_groups([tuple(each(blocks, (*at, g))) for g, blocks in enumerate(node.groups)])


def _as_a_group(blocks: Sequence[Block]) -> str:
    """Many blocks, by what they share: a name but for its number, or a category."""
    noun = "checks" if all(isinstance(block, Check) for block in blocks) else "steps"
    stems = {re.sub(r"[\s#]*\d+$", "", block.name) for block in blocks}
    for labels in (stems, {block.category.strip() for block in blocks}):
        if len(labels) == 1 and all(labels):
            return f"{len(blocks):,} {named(labels.pop())} {noun}"
    return f"{len(blocks):,} {noun}"


def _verb(name: str) -> str:
    """The part of a name that advice gave, without the block that it was named after."""
    return name.partition(":")[0]


def _gist(change: Change) -> object:
    """What still tells a change after its blocks are renamed, and the numbers of those it brings are edited."""
    return (change.blocks, change.action, [_verb(x.name) for x in change.brings]) if change.brings else change


class Fix(Variant):
    """One change, made at one place or at several, and its effects on a run.

    It has a `title`, what it `assumes`, the changed `workflow`, and that workflow's `success` and `cost`. Its
    effects are `success_gained`, `harm_avoided`, `added_cost` and `money_saved`.
    """

    def __init__(self, design: Workflow, edits: Sequence[Edit]) -> None:
        super().__init__(design)
        places = {edit.address: edit for edit in edits}
        self.edits = [edit for at, edit in sorted(places.items()) if not places.keys() & _around(at)]
        first = self._first = self.edits[0]
        self.lever, self.is_what_if = first.remedy.key, bool(first.remedy.only_if)
        # An emptied fallback is no fallback, which changes the gate around it too.
        empties = not first.new and first.address[-2] and siblings(design, first.address) == first.old
        if len(self.edits) == len(first.old) == 1 and not (empties or self.taken):
            self.swap = first.address, first.new

    @property
    def fits(self) -> bool:
        """Whether it changes something, and stays within the limits of size."""
        new = [(edit.address, block) for edit in self.edits for block in edit.new]
        added = sum(1 + block.blocks_inside for _, block in new)
        removed = sum(1 + block.blocks_inside for edit in self.edits for block in edit.old)
        return (
            self._first.new != self._first.old
            and self.design.blocks_inside + added - removed <= MOST_BLOCKS
            and all(len(at) // 2 + block.levels_inside <= MOST_NESTING + 1 for at, block in new)
            and all(routes_in(block.groups[0]) <= MOST_ROUTES for _, block in new if block.keeps_paths)
        )

    @cached_property
    def steps(self) -> Blocks:  # type: ignore[override]
        if self.taken:
            return blocks_with(self.design, *self.taken)
        edits = {edit.address: edit for edit in self.edits}
        return _edited(self.design, (), edits, set().union(*map(_around, edits))).steps

    @property
    def places(self) -> tuple[str, ...]:
        """The names of the blocks that it changes."""
        return tuple(block.name for edit in self.edits for block in edit.old)

    @cached_property
    def _blocks(self) -> list[Block]:
        """The first block of each edit. Copies on several paths count once."""
        places = copies(self.design) if len(self.edits) > 1 else {}
        return [*{places.get(x.address, [x.address])[0]: x.old[0] for x in self.edits}.values()]

    @property
    def _subject(self) -> str:
        blocks = self._blocks
        if len(blocks) > _MOST_IN_A_TITLE:
            return f"each of {_as_a_group(blocks)}"
        subject = self._first.subject if len(blocks) == 1 else ""
        return subject or few_names([block.name for block in blocks])

    @property
    def title(self) -> str:
        return self._first.remedy.action.format(self._subject)

    @property
    def members(self) -> str:
        """The blocks of a group whose title only counts them."""
        names = [block.name for block in self._blocks]
        return f"They are {few_names(names, _MOST_MEMBERS)}." if len(names) > _MOST_IN_A_TITLE else ""

    @property
    def assumes(self) -> str:
        if self.taken:
            return f"the numbers of the option {named(self.taken[0].name, 120)}"
        if all(edit.assumes == self._first.assumes for edit in self.edits):
            return self._first.assumes
        return f"for {named(self.places[0])}, {self._first.assumes}; and the like for the rest"

    @cached_property
    def _changes(self) -> list[Change]:
        return merged([change for edit in self.edits for change in edit.changes])

    @property
    def option(self) -> Option:
        """The same change as an option. It follows its blocks: halving still halves once they are measured."""
        # The name leaves out the title's numbers, which may be edited. It outlives the option, in `adopted`.
        name = f"{self._first.remedy.verb}: {re.sub('[“”]', '', self._subject)}"
        name += " (a what-if)" if self.is_what_if else ""
        option = option_between(self.design, self.built, name, self._changes)
        return option.replace(source="A suggestion, with illustrative numbers")

    @cached_property
    def taken(self) -> list[Option]:  # type: ignore[override]
        """The option that it was kept as, if any. It is then that option, with its numbers and its price."""

        def is_it(option: Option) -> bool:
            gist = attrgetter("blocks") if _verb(option.name) == self._first.remedy.verb else _gist
            is_alike = self._changes and [*map(gist, option.changes)] == [*map(gist, self._changes)]
            return bool(is_alike) and not self.design.problem_with(option)

        return [*filter(is_it, self.design.options)][:1]

    @property
    def made_by(self) -> Sequence[Option]:
        if self.taken or not self.design.options:
            return self.taken
        try:
            return [self.option]
        except InputError:  # Its blocks have namesakes that it leaves alone, which no option can say.
            return []

    @cached_property
    def _new_checks(self) -> set[str]:
        """The names of the checks that it adds."""
        if not any(change.brings for change in self._first.changes):
            return set()
        old, new = (
            Counter(block.name for _, block in walk(flow) if isinstance(block, Check) and block.catch)
            for flow in (self.design, self.built)
        )
        return {*(new - old)}

    @property
    def _aim(self) -> Metric:
        """What a new check is judged by. An approval buys no success."""
        if self.design.outcome_costs:
            return TOTAL_COST
        return SUCCESS if self._first.changes[0].wrap else RUNS_WON

    @cached_property
    def must_catch(self) -> float | None:
        """The least catch, in whole percent, at which its new checks gain. None if it adds none, or none does."""
        if not (names := self._new_checks):
            return None
        checks = [Input(at, block, "catch") for at, block in walk(self.built) if block.name in names]
        aim = self._aim
        today = aim.of(self.design, self.figures_today)

        def least_of(percents: range) -> int | None:
            tried = [(each, np.array(percents) / 100) for each in checks if isinstance(each.block, Check)]
            gains = aim.sign * (aim.of(self.built, figures_at(self.built, tried)) - today)
            return next((x for x, gain in zip(percents, gains, strict=True) if gain > NOISE), None)

        tens = least_of(range(0, 101, 10))
        return tens and (least_of(range(tens - 9, tens)) or tens) / 100

    @cached_property
    def condition(self) -> str:
        """What a what-if rests on, or what a new check must catch."""
        if not self._new_checks:
            return self._first.remedy.only_if
        aim = _AIMS[self._aim.key]
        if self.must_catch is None:
            return f"Even a check that catches everything would not {aim}."
        if not self.must_catch:
            return f"Even a check that catches nothing would {aim}."
        return f"The check must catch at least {percent(self.must_catch)} of wrong work to {aim}."

    def __repr__(self) -> str:
        effects = [f"success {percent(self.success)} ({points(self.success_gained)})"]
        if self.harm_avoided:
            effects.append(f"harm {points(-self.harm_avoided)}")
        if self.added_cost:
            effects.append(f"cost {signed_amount(self.added_cost, self.design.currency)} a run")
        return f"{self.title}: {', '.join(effects)}. Assumes: {self.assumes}."
