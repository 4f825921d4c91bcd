"""What a careful reviewer would point at, each with its place, its size and a fix."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from reliabudget.advice import levers
from reliabudget.advice.fixes import NOISE, Fix, tried
from reliabudget.advice.levers import Assumptions, Lever
from reliabudget.advice.offers import Offer, earlier, fits, names_of, outermost
from reliabudget.advice.stretches import broken_up
from reliabudget.analysis.assessment import Assessment, assess
from reliabudget.analysis.compounding import meets
from reliabudget.analysis.unchecked import most_in_a_row, stretches
from reliabudget.design.arguments import guarded
from reliabudget.design.blocks import (
    ASSUMED,
    Approval,
    Block,
    Blocks,
    Check,
    Checker,
    Gate,
    Revise,
    Step,
    Work,
    Workflow,
)
from reliabudget.design.edits import Address, walk
from reliabudget.design.estimate import Estimate
from reliabudget.design.files.published import seen_for
from reliabudget.model.evaluator import Evaluation
from reliabudget.model.exits import GIVEN_RIGHT, Array, Ending, chance_of
from reliabudget.model.tasks import Tasks, average
from reliabudget.words import named, of_the_budget, percent, plural

RUBBER_STAMP = 0.3
MOSTLY_LASTING = 0.5
MODEL_STEPS_IN_A_ROW = 9
BIG_SPENDER = 0.25
_MOST_OF_A_SORT, _MOST_TWINS = 5, 2  # Any more become one finding
_MOST_LISTED = 25
_NO_HELP = "None is offered: by these numbers, the usual one would not make the design better."


@dataclass(frozen=True)
class Finding:
    """One fault in a design, or one sort of fault that many blocks share."""

    rule: str
    place: str  # The block's name, or the first of `places`
    text: str
    fix: Fix | None  # Its effects are the size of the finding. None where no one change will do
    places: tuple[str, ...] = ()
    _instead: str = field(default=_NO_HELP, repr=False)

    @property
    def remedy(self) -> str:
        return str(self.fix or self._instead)

    def __str__(self) -> str:
        return f"{self.text}\n  Fix: {self.remedy}"


class _Fault(NamedTuple):
    rule: str
    block: Block
    text: str
    of_many: str  # The same of several blocks, to follow their count
    offers: Sequence[Offer]
    instead: str = _NO_HELP  # What to say where there are no offers


def _at(address: Address, block: Block, lever: Lever) -> list[Offer]:
    return [Offer(address, (block,), lever)] if lever.blocks != (block,) else []


def _unapproved(blocks: Blocks, at: Address, approved: bool, found: list[tuple[Address, Block]]) -> bool:
    """Collects irreversible steps that some path reaches unapproved. Returns whether all paths end approved."""
    for position, block in enumerate(blocks):
        address = (*at, position)
        if block.acts and not approved:
            found.append((address, block))
        ends = [_unapproved(group, (*address, g), approved, found) for g, group in enumerate(block.groups)]
        approved = block.ends_approved(approved, ends)
    return approved


def _no_approval(flow: Workflow, assume: Assumptions) -> Iterator[_Fault]:
    found: list[tuple[Address, Block]] = []
    _unapproved(flow.steps, (0,), False, found)
    for address, step in found:
        lacks, offers = "no approval comes before", _at(address, step, levers.add_approval(step, assume))
        for at, block in earlier(flow, address):
            if isinstance(block, Approval) and block.sample < 1:
                lacks = "only a share of runs is approved before"
                offers = _at(at, block, levers.set_sample(block, 1))
                break
        text = f"{named(step.name)} cannot be undone, and {lacks} it."
        yield _Fault("no_approval", step, text, f"steps cannot be undone, and {lacks} them", offers)


def _double_sends(flow: Workflow) -> Iterator[_Fault]:
    """Each step is laid at the door of the outermost gate that may run it again."""
    gates = {
        at: block for at, block in walk(flow) if isinstance(block, Gate) and (block.retries or block.fallback)
    }
    doubled: dict[Address, list[Offer]] = {}
    for address, step in walk(flow):
        if isinstance(step, Step) and step.can_double:
            bodies = [address[:end] for end in range(2, len(address), 2) if address[end] == 0]
            if outer := next((at for at in bodies if at in gates), None):
                doubled.setdefault(outer, []).append(Offer(address, (step,), levers.make_idempotent(step)))
    for at, offers in doubled.items():
        steps = names_of([offer.blocks[0] for offer in offers], _MOST_LISTED)
        text = f"A retry by {named(gates[at].name)} can do {steps} twice."
        yield _Fault("double_send", gates[at], text, "gates can do something twice by retrying", offers)


def _empty_checks(flow: Workflow) -> Iterator[_Fault]:
    for address, block in walk(flow):
        if isinstance(block, Checker) and block.checks_nothing:
            text = f"{named(block.name)} checks nothing: it is empty, and does not judge earlier work."
            removal = _at(address, block, Lever("remove", "Remove {}", "nothing else changes", ()))
            yield _Fault("checks_nothing", block, text, "checks are empty, and check nothing", removal)


def _idle_retries(flow: Workflow, assume: Assumptions) -> Iterator[_Fault]:
    gates = {at: block for at, block in walk(flow) if isinstance(block, Gate) and not block.checks_nothing}

    def body_failures(tasks: Tasks) -> Array:
        bodies = Evaluation([gate.steps for gate in gates.values()], tasks).exits
        wrong, raised = chance_of(bodies, "wrong"), chance_of(bodies, "raised")
        lasting = sum((bodies[way] for way in bodies if isinstance(way, Ending) and way.lasting), 0 * wrong)
        return np.stack([each[GIVEN_RIGHT] for each in (wrong, raised, lasting)], axis=1)

    rows = average(flow, body_failures).tolist() if gates else []
    for (address, gate), (wrong, raised, lasting) in zip(gates.items(), rows, strict=True):
        name = named(gate.name)
        if not gate.catch and wrong and not (raised and (gate.retries or gate.fallback)):
            text = f"{name} is a checkpoint with nothing to retry: the silent failures inside get past it."
            offers = _at(address, gate, levers.set_catch(gate, assume.catch))
            yield _Fault("checks_nothing", gate, text, "checkpoints have nothing to retry", offers)
        elif gate.retries and lasting > MOSTLY_LASTING * (wrong + raised):
            lasts = percent(lasting / (wrong + raised), 0)
            text = f"Retries by {name} are mostly wasted: {lasts} of its failures last."
            offers = _at(address, gate, levers.try_another_way(gate))
            yield _Fault("wasted_retries", gate, text, "gates retry failures that mostly last", offers)


def _doubtful_numbers(flow: Workflow, assume: Assumptions) -> Iterator[_Fault]:
    for address, block in walk(flow):
        name = named(block.name)
        unsourced = not block.source.strip() and (block.basis == ASSUMED or not block.origin)
        if isinstance(block, Check):
            usual = assume.catch if block.groups else assume.approval_catch
            # Around some steps, a catch of 0 makes a checkpoint.
            if block.catch < RUBBER_STAMP and (block.catch or not isinstance(block, Gate)):
                text = f"{name} is a rubber stamp: it lets {percent(1 - block.catch)} of wrong work through."
                offers = _at(address, block, levers.set_catch(block, max(usual, RUBBER_STAMP)))
                yield _Fault("rubber_stamp", block, text, "checks let most wrong work through", offers)
            elif block.catch == 1 and block.false_alarm < 1 and unsourced:  # To flag all is no feat.
                text = f"{name} is said never to miss, with no source. Give one, or assume less."
                of_many = "checks are said never to miss, with no source"
                offers = _at(address, block, levers.set_catch(block, usual))
                yield _Fault("unsourced_perfection", block, text, of_many, offers, "Give a source.")
        elif isinstance(block, Work) and block.model_driven and block.p == 1 and unsourced:
            text = f"{name} is a model that is said never to fail, with no source. Give one, or assume less."
            of_many = "models are said never to fail, with no source"
            yield _Fault(
                "unsourced_perfection", block, text, of_many, _at(address, block, levers.doubt(block))
            )


def _flawless_judges(flow: Workflow) -> Iterator[_Fault]:
    """Models that judge or revise are taken to do no harm unless the design says so, and real ones all do."""

    def seen(key: str) -> str:
        return "; ".join(f"{each.what.lower()}, {each.figures}" for each in seen_for(key, "model"))

    for _, block in walk(flow):
        name = named(block.name)
        if (
            isinstance(block, Checker)
            and block.by == "model"
            and block.catch
            and _is_unmeasured_zero(block.false_alarm)
        ):
            text = f"{name} is a model that is said never to flag right work. Real ones do: {seen('false_alarm')}."
            of_many = "checks by a model are said never to flag right work"
            yield _Fault("flawless_judge", block, text, of_many, [], "Give its false alarms, or grade it.")
        if isinstance(block, Revise) and block.false_alarm and _is_unmeasured_zero(block.breaks):
            text = f"{name} sends right work back, and is said never to break it. Real revisions do: {seen('breaks')}."
            of_many = "critics are said never to break the right work that they send back"
            yield _Fault(
                "harmless_revision", block, text, of_many, [], "Give how often a revision breaks it."
            )


def _is_unmeasured_zero(chance: Estimate) -> bool:
    return chance == 0 and chance.basis == ASSUMED


def _long_stretches(flow: Workflow, assume: Assumptions) -> Iterator[_Fault]:
    limit = int(flow.limits.get("model_steps_in_a_row", MODEL_STEPS_IN_A_ROW))
    action = f"Check the work at least every {plural(max(limit, 1), 'model step')}"
    for first, stretch in stretches(flow.steps):
        if (count := most_in_a_row(stretch)) > limit:
            text = (
                f"From {named(stretch[0].name)} on, {count:,} model steps run before a check sees their work. "
                f"The limit is {limit:,}. A gate sees only the steps inside it."
            )
            blocks = broken_up(stretch, max(limit, 1), assume)
            offer = Offer((0, first), stretch, levers.new_gates(action, blocks, assume))
            yield _Fault(
                "long_stretch",
                stretch[0],
                text,
                f"stretches each run over {plural(limit, 'model step')} unchecked. They start at",
                [offer] if most_in_a_row(blocks) < count and fits(flow, [offer]) else [],
                "No gate can be added here. Put approvals among these steps, or use fewer.",
            )


def _big_spenders(result: Assessment, assume: Assumptions) -> Iterator[_Fault]:
    lines = [] if result.meets_target else sorted(result.lines, key=lambda line: -round(line.spend, 12))
    spenders = [
        (line.address, line.block, of_the_budget(result.share(line.spend)))
        for line in lines
        if isinstance(line.block, Work) and result.share(line.spend) > BIG_SPENDER
    ]
    shares = {share for *_, share in spenders}
    each = shares.pop() if len(shares) == 1 else f"over {percent(BIG_SPENDER)} of the failure budget"
    for address, step, share in spenders:
        yield _Fault(
            "big_spender",
            step,
            f"{named(step.name)} alone takes {share}.",
            f"steps each take {each}",
            [Offer(address, (step,), lever) for lever in levers.improve(step, assume)],
            "Tuning cannot make it better. Check and retry it, or do the work another way.",
        )


def _merged(faults: list[_Fault]) -> Iterator[list[_Fault]]:
    """Each fault alone, or with the rest of its sort where they would crowd out the others."""
    sorts: dict[str, list[_Fault]] = {}
    for fault in faults:
        sorts.setdefault(fault.of_many, []).append(fault)

    def is_a_crowd(alike: list[_Fault]) -> bool:
        wordings = {fault.text.replace(named(fault.block.name), "") for fault in alike}
        return len(alike) > (_MOST_TWINS if len(wordings) == 1 else _MOST_OF_A_SORT)

    crowds = {sort for sort, alike in sorts.items() if is_a_crowd(alike)}
    for fault in faults:
        if fault.of_many not in crowds:
            yield [fault]
        elif fault is sorts[fault.of_many][0]:
            yield sorts[fault.of_many]


def _helps(rule: str, fix: Fix, result: Assessment) -> bool:
    """A fix may trade success for harm, or harm for success, if it wins more runs than it loses."""
    if rule == "unsourced_perfection":  # It changes a claim, and not the design.
        return True
    if rule == "no_approval":  # An action that cannot be undone is worth some false alarms.
        return fix.harm_avoided > 0
    won, success = fix.runs_won, result.figures["success"] + fix.success_gained
    keeps_target = meets(success, result.workflow.target) or not result.meets_target
    return keeps_target and (won > 0 or (won == 0 and fix.lever == "remove"))


def findings(result: Assessment, assume: Assumptions) -> list[Finding]:
    """`review`, for a design that is assessed already."""
    flow = result.workflow
    faults = [
        *_no_approval(flow, assume),
        *(_double_sends(flow) if result.figures["duplicate_action"] > NOISE else ()),
        *_empty_checks(flow),
        *_idle_retries(flow, assume),
        *_doubtful_numbers(flow, assume),
        *_flawless_judges(flow),
        *_long_stretches(flow, assume),
        *_big_spenders(result, assume),
    ]
    groups = list(_merged(faults))
    changes = [outermost([offer for fault in group for offer in fault.offers]) for group in groups]
    possible = {i: offers for i, offers in enumerate(changes) if offers and fits(flow, offers)}
    fixes = dict(zip(possible, tried(flow, list(possible.values())), strict=True))
    found = []
    for i, group in enumerate(groups):
        first, blocks = group[0], [fault.block for fault in group]
        of_many = f"{len(blocks):,} {first.of_many}: {names_of(blocks, _MOST_LISTED)}."
        fix = fixes.get(i)
        found.append(
            Finding(
                first.rule,
                first.block.name,
                of_many if len(group) > 1 else first.text,
                fix if fix and _helps(first.rule, fix, result) else None,
                tuple(block.name for block in blocks),
                _NO_HELP if fix else first.instead,
            )
        )
    return found


@guarded
def review(flow: Workflow, **assumed: float | str) -> list[Finding]:
    """A design's findings, harm first. A sound design has none. docs/advice.md gives each threshold.

    flow: the design.
    assumed: other numbers for what a fix adds, as in `rank_fixes`.

    >>> rb.review(rb.example("invoice-agent"))[0].text
    '“Pay the supplier” cannot be undone, and no approval comes before it.'
    """
    assume = Assumptions().replace(**assumed)
    return findings(assess(flow), assume)
