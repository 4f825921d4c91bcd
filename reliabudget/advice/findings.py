"""What a careful reviewer would point at, each with its place, its size and a fix."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from reliabudget.advice.catalogue import Assumptions, Catalogue, earlier
from reliabudget.advice.fixes import Edit, Fix, Remedy
from reliabudget.advice.stretches import broken_up, most_in_a_row, stretches
from reliabudget.advice.variants import NOISE, RUNS_WON, evaluated
from reliabudget.analysis.assessment import Assessment, assess
from reliabudget.analysis.compounding import meets
from reliabudget.design.arguments import guarded
from reliabudget.design.blocks import (
    ASSUMED,
    TYPICAL,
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
from reliabudget.design.edits import Address, copies, walk
from reliabudget.design.estimate import Estimate
from reliabudget.design.files.published import seen_for
from reliabudget.model.evaluator import Evaluation
from reliabudget.model.exits import GIVEN_RIGHT, Array, Ending, chance_of
from reliabudget.model.tasks import Tasks, average
from reliabudget.words import few_names, named, of_the_budget, percent, plural

RUBBER_STAMP = 0.3
MOSTLY_LASTING = 0.5
MODEL_STEPS_IN_A_ROW = 9
BIG_SPENDER = 0.25
_MOST_OF_A_SORT, _MOST_TWINS = 5, 2  # Any more become one finding
_MOST_LISTED = 25
_NO_HELP = "By these numbers, the usual fix would not make the design better."


@dataclass(frozen=True)
class Finding:
    """One fault in a design, or one sort of fault that many blocks share."""

    rule: str
    places: tuple[str, ...]  # The names of the blocks
    text: str
    fix: Fix | None  # Its effects are the size of the finding. None where no one change will do
    of_many: str = field(repr=False)  # The text for several such blocks, to follow their count
    instead: str = field(default=_NO_HELP, repr=False)  # What to say where there is no fix

    @property
    def place(self) -> str:
        return self.places[0]

    @property
    def remedy(self) -> str:
        return str(self.fix or self.instead)

    def __str__(self) -> str:
        return f"{self.text}\n  Fix: {self.remedy}"


def _unapproved(blocks: Blocks, at: Address, approved: bool, found: list[tuple[Address, Block]]) -> bool:
    """Collects irreversible steps that some path reaches unapproved. Returns whether all paths end approved."""
    for position, block in enumerate(blocks):
        address = (*at, position)
        if block.acts and not approved:
            found.append((address, block))
        ends = [_unapproved(group, (*address, g), approved, found) for g, group in enumerate(block.groups)]
        approved = block.ends_approved(approved, ends)
    return approved


def _is_unmeasured_zero(chance: Estimate) -> bool:
    return chance == 0 and chance.basis == ASSUMED


def _seen(key: str) -> str:
    return "; ".join(f"{each.what.lower()}, {each.figures}" for each in seen_for(key, "model"))


class _Reviewer:
    """Each method finds one sort of fault."""

    def __init__(self, result: Assessment, assume: Assumptions) -> None:
        self.result, self.flow, self.assume = result, result.workflow, assume

    def _at(self, address: Address) -> Catalogue:
        return Catalogue(self.flow, self.assume, address)

    def _found(
        self, rule: str, block: Block, text: str, of_many: str, *edits: Edit, instead: str = _NO_HELP
    ) -> Finding:
        """`text` has {} for the block's name."""
        fix = Fix(self.flow, edits) if edits else None
        text = text.replace("{}", named(block.name), 1)
        return Finding(rule, (block.name,), text, fix if fix and fix.fits else None, of_many, instead)

    def no_approval(self) -> Iterator[Finding]:
        found: list[tuple[Address, Block]] = []
        _unapproved(self.flow.steps, (0,), False, found)
        for address, step in found:
            lacks, edit = "no approval comes before", self._at(address).approval()
            for at, block in earlier(self.flow, address):
                if isinstance(block, Approval) and block.sample < 1:
                    lacks, edit = "only a share of runs is approved before", self._at(at).sample(block, 1)
                    break
            text = f"{{}} cannot be undone, and {lacks} it."
            yield self._found("no_approval", step, text, f"steps cannot be undone, and {lacks} them", edit)

    def double_sends(self) -> Iterator[Finding]:
        """Each step is blamed on the outermost gate that may run it again."""
        blocks = dict(walk(self.flow)) if self.result.figures["duplicate_action"] > NOISE else {}
        gates = {at for at, x in blocks.items() if isinstance(x, Gate) and (x.retries or x.fallback)}
        doubled: dict[Address, list[Edit]] = {}
        for address, step in blocks.items():
            if isinstance(step, Step) and step.can_double:
                bodies = [address[:end] for end in range(2, len(address), 2) if address[end] == 0]
                if outer := next((at for at in bodies if at in gates), None):
                    doubled.setdefault(outer, []).append(self._at(address).idempotent())
        for at, edits in doubled.items():
            text = f"A retry by {{}} can do {few_names([x.old[0].name for x in edits], _MOST_LISTED)} twice."
            yield self._found(
                "double_send", blocks[at], text, "gates can do something twice by retrying", *edits
            )

    def empty_checks(self) -> Iterator[Finding]:
        for address, block in walk(self.flow):
            if isinstance(block, Checker) and block.checks_nothing:
                text = "{} checks nothing: it is empty, and does not judge earlier work."
                remedy = Remedy("remove", "Without", "Remove {}")
                edit = self._at(address).edit(remedy, "nothing else changes", {"replace": []})
                yield self._found("checks_nothing", block, text, "checks are empty, and check nothing", edit)

    def idle_retries(self) -> Iterator[Finding]:
        gates = {at: x for at, x in walk(self.flow) if isinstance(x, Gate) and not x.checks_nothing}

        def body_failures(tasks: Tasks) -> Array:
            bodies = Evaluation([gate.steps for gate in gates.values()], tasks).exits
            wrong, raised = chance_of(bodies, "wrong"), chance_of(bodies, "raised")
            lasting = sum(
                (bodies[way] for way in bodies if isinstance(way, Ending) and way.lasting), 0 * wrong
            )
            return np.stack([each[GIVEN_RIGHT] for each in (wrong, raised, lasting)], axis=1)

        is_unusual = self.flow.repeats["systematic"] > TYPICAL["systematic"]
        rows = average(self.flow, body_failures).tolist() if gates else []
        for (address, gate), (wrong, raised, lasting) in zip(gates.items(), rows, strict=True):
            # What typically repeats is true of every gate, and so is no fault of this one.
            is_stated = is_unusual or any(isinstance(x, Work) and x.systematic for _, x in walk(gate))
            if not gate.catch and wrong and not (raised and (gate.retries or gate.fallback)):
                text = "{} is a checkpoint with nothing to retry: the silent failures inside get past it."
                edit = self._at(address).catch(gate, self.assume.catch)
                yield self._found("checks_nothing", gate, text, "checkpoints have nothing to retry", edit)
            elif gate.retries and is_stated and lasting > MOSTLY_LASTING * (wrong + raised):
                lasts = percent(lasting / (wrong + raised), 0)
                text = f"Retries by {{}} are mostly wasted: {lasts} of its failures last."
                edit = self._at(address).fallback(gate)
                yield self._found("wasted_retries", gate, text, "gates retry failures that mostly last", edit)

    def doubtful_numbers(self) -> Iterator[Finding]:
        for address, block in walk(self.flow):
            unsourced = not block.source.strip() and (block.basis == ASSUMED or not block.origin)
            if isinstance(block, Check):
                usual = self.assume.catch if block.groups else self.assume.approval_catch
                # Around some steps, a catch of 0 makes a checkpoint.
                if block.catch < RUBBER_STAMP and (block.catch or not isinstance(block, Gate)):
                    text = (
                        f"{{}} is a rubber stamp: it lets {percent(1 - block.catch)} of wrong work through."
                    )
                    edit = self._at(address).catch(block, max(usual, RUBBER_STAMP))
                    yield self._found("rubber_stamp", block, text, "checks let most wrong work through", edit)
                elif block.catch == 1 and block.false_alarm < 1 and unsourced:  # To flag all is no feat.
                    text = "{} is said never to miss, with no source. Give one, or assume less."
                    of_many = "checks are said never to miss, with no source"
                    edit = self._at(address).catch(block, usual)
                    yield self._found(
                        "unsourced_perfection", block, text, of_many, edit, instead="Give a source."
                    )
            elif isinstance(block, Work) and block.model_driven and block.p == 1 and unsourced:
                text = "{} is a model that is said never to fail, with no source. Give one, or assume less."
                of_many = "models are said never to fail, with no source"
                remedy = Remedy("doubt", "Assume less", "Assume less of {}")
                edit = self._at(address).edit(remedy, "100% becomes 99%", {"set": {"p": 0.99}})
                yield self._found("unsourced_perfection", block, text, of_many, edit)

    def flawless_judges(self) -> Iterator[Finding]:
        """Models that judge or revise are taken to do no harm unless the design says so, and real ones all do."""
        for _, block in walk(self.flow):
            is_a_judge = isinstance(block, Checker) and block.by == "model" and block.catch
            if is_a_judge and isinstance(block, Check) and _is_unmeasured_zero(block.false_alarm):
                text = f"{{}} is a model that is said never to flag right work. Real ones do: {_seen('false_alarm')}."
                of_many = "checks by a model are said never to flag right work"
                instead = "Give its false alarms, or grade it."
                yield self._found("flawless_judge", block, text, of_many, instead=instead)
            if isinstance(block, Revise) and block.false_alarm and _is_unmeasured_zero(block.breaks):
                text = f"{{}} sends right work back, and is said never to break it. Real ones do: {_seen('breaks')}."
                of_many = "critics are said never to break the right work that they send back"
                instead = "Give how often a revision breaks it."
                yield self._found("harmless_revision", block, text, of_many, instead=instead)

    def long_stretches(self) -> Iterator[Finding]:
        limit = int(self.flow.limits.get("model_steps_in_a_row", MODEL_STEPS_IN_A_ROW))
        remedy = Remedy(
            "gate", "Check", f"Check the work at least every {plural(max(limit, 1), 'model step')}"
        )
        of_many = f"stretches each run over {plural(limit, 'model step')} unchecked. They start at"
        instead = "No gate can be added here. Put approvals among these steps, or use fewer."
        for first, stretch in stretches(self.flow.steps):
            if (count := most_in_a_row(stretch)) > limit:
                text = (
                    f"From {{}} on, {count:,} model steps run before a check sees their work. "
                    f"The limit is {limit:,}. A gate sees only the steps inside it."
                )
                blocks = broken_up(stretch, max(limit, 1), self.assume)
                edit = Edit(remedy, self.assume.of_a_gate(self.flow.currency), (0, first), stretch, blocks)
                edits = [edit] if most_in_a_row(blocks) < count else []
                yield self._found("long_stretch", stretch[0], text, of_many, *edits, instead=instead)

    def big_spenders(self) -> Iterator[Finding]:
        """Steps of one list that fail alike count as one, as do the copies of a step, in a row or on other paths."""
        if self.result.meets_target:
            return
        places = copies(self.flow)
        alike: dict[object, list[tuple[Address, Work, float]]] = {}
        for address, step, spend, *_ in self.result.lines:
            if isinstance(step, Work):
                home = places.get(address, [address])[0][:-1]
                alike.setdefault((home, step.kind, step.p), []).append((address, step, spend))
        shares = [(self.result.share(sum(spend for *_, spend in steps)), steps) for steps in alike.values()]
        of_many = f"steps each take over {percent(BIG_SPENDER)} of the failure budget"
        instead = "Tuning cannot make it better. Check and retry it, or do the work another way."
        for share, steps in sorted(shares, key=lambda each: -round(each[0], 12)):
            if share > BIG_SPENDER:
                who = "alone takes" if len(steps) == 1 else f"and {len(steps) - 1:,} more like it take"
                text = f"{{}} {who} {of_the_budget(share)}."
                edits = [edit for address, step, _ in steps for edit in self._at(address).halve(step)]
                found = self._found("big_spender", steps[0][1], text, of_many, *edits, instead=instead)
                yield replace(found, places=tuple(step.name for _, step, _ in steps))


def _merged(found: list[Finding]) -> Iterator[Finding]:
    """Each finding alone, or as one with the rest of its sort where they would crowd out the others."""
    sorts: dict[str, list[Finding]] = {}
    for each in found:
        sorts.setdefault(each.of_many, []).append(each)
    for alike in sorts.values():
        wordings = {each.text.replace(named(each.place), "") for each in alike}
        if len(alike) <= (_MOST_TWINS if len(wordings) == 1 else _MOST_OF_A_SORT):
            yield from alike
            continue
        places, fixes = [name for x in alike for name in x.places], [x.fix for x in alike if x.fix]
        fix = Fix(fixes[0].design, [edit for each in fixes for edit in each.edits]) if fixes else None
        text = f"{len(alike):,} {alike[0].of_many}: {few_names([x.place for x in alike], _MOST_LISTED)}."
        yield replace(alike[0], places=tuple(places), text=text, fix=fix if fix and fix.fits else None)


def _helps(rule: str, fix: Fix, result: Assessment) -> bool:
    """A fix may trade success for harm, or harm for success, if it wins more runs than it loses."""
    if rule == "unsourced_perfection":  # It changes a claim, and not the design.
        return True
    if rule == "no_approval":  # An action that cannot be undone is worth some false alarms.
        return fix.harm_avoided > 0
    keeps_target = meets(fix.success, result.workflow.target) or not result.meets_target
    return keeps_target and (fix.gain(RUNS_WON) > 0 or (fix.gain(RUNS_WON) == 0 and fix.lever == "remove"))


def findings(result: Assessment, assume: Assumptions) -> list[Finding]:
    """`review`, for a design that is assessed already."""
    reviewer = _Reviewer(result, assume)
    found = [
        *reviewer.no_approval(),
        *reviewer.double_sends(),
        *reviewer.empty_checks(),
        *reviewer.idle_retries(),
        *reviewer.doubtful_numbers(),
        *reviewer.flawless_judges(),
        *reviewer.long_stretches(),
        *reviewer.big_spenders(),
    ]
    found = [*_merged(found)]
    evaluated(each.fix for each in found if each.fix)
    return [
        replace(each, fix=None, instead=_NO_HELP)
        if each.fix and not _helps(each.rule, each.fix, result)
        else each
        for each in found
    ]


@guarded
def review(flow: Workflow, **assumed: float | str) -> list[Finding]:
    """A design's findings, harm first. A sound design has none. docs/improving.md gives each threshold.

    flow: the design.
    assumed: other numbers for what a fix adds, as in `rank_fixes`.

    >>> rb.review(rb.example("invoice-agent"))[0].text
    '“Pay the supplier” cannot be undone, and no approval comes before it.'
    """
    assume = Assumptions().replace(**assumed)
    return findings(assess(flow), assume)
