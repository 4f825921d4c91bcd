"""The changes that can be made to one block, and the numbers that they assume."""

from collections.abc import Iterator
from typing import ClassVar, NamedTuple

from reliabudget.design.blocks import (
    CHANCE,
    Approval,
    Block,
    Blocks,
    Check,
    Gate,
    Loop,
    Model,
    Revise,
    Step,
    Work,
)
from reliabudget.design.edits import Address, rewrite
from reliabudget.design.record import Record, declared, spec
from reliabudget.design.values import Amount, Count, Text, written
from reliabudget.words import percent, plural, short


@declared
class Assumptions(Record):
    """The numbers behind each suggestion. The defaults are illustrative: replace them with your own."""

    kind: ClassVar[str] = "assumptions"
    name: str = spec(Text(), "Name", "What to call this set.", default="")
    catch: float = spec(CHANCE, "A new check catches", "The share of wrong work that it flags.", default=0.8)
    false_alarm: float = spec(
        CHANCE, "Its false alarms", "The share of right work that it flags.", default=0.01
    )
    retries: int = spec(Count(0, 100), "Its retries", "Further attempts after the first.", default=1)
    check_cost: float = spec(Amount(), "Its cost", "Money for each check.", default=0.01)
    approval_catch: float = spec(
        CHANCE, "An approver catches", "The share of wrong work rejected.", default=0.8
    )
    approval_false_alarm: float = spec(
        CHANCE, "Their false alarms", "The share of right work rejected.", default=0.01
    )
    approval_cost: float = spec(Amount(), "Their cost", "Money for each approval.", default=1.5)
    approval_seconds: float = spec(Amount(), "Their seconds", "Work time for each approval.", default=60)
    review_share: float = spec(
        CHANCE, "A spot check reviews", "The share of runs that a person sees.", default=0.2
    )
    later_round: float = spec(
        CHANCE, "A later revision mends", "As a share of what the first one does.", default=0.5
    )
    improvement: float = spec(
        CHANCE, "Tuning removes", "The share of a step's failures or a check's misses.", default=0.5
    )
    ahead_by: int = spec(Count(2, 100), "A vote must lead by", "The margin of a new vote.", default=2)
    reground_every: int = spec(Count(1, 10_000), "Re-ground every", "Turns between re-groundings.", default=5)
    recover: float = spec(CHANCE, "Re-grounding works", "The chance that it clears all slips.", default=0.8)
    reground_cost: float = spec(Amount(), "Cost to re-ground", "Money for each re-grounding.", default=0.01)

    def gate(self, name: str, steps: Blocks) -> Gate:
        return Gate(
            name,
            catch=self.catch,
            false_alarm=self.false_alarm,
            retries=self.retries,
            cost=self.check_cost,
            steps=steps,
        )


class Lever(NamedTuple):
    name: str
    action: str  # A title, with {} for the blocks that it is done to
    assumes: str  # With {} for the price
    blocks: Blocks  # What stands in the block's place
    price: float = 0
    adds_check: bool = False
    tries_again: bool = False  # Its gain rests on a second try at the same work
    only_if: str = ""  # For a what-if, which nobody can simply go and build: its condition


def _improved(chance: float, assume: Assumptions) -> float:
    return float(f"{1 - (1 - chance) * (1 - assume.improvement):.15g}")


def improve(step: Work, assume: Assumptions) -> Iterator[Lever]:
    """Nothing, for a step that is at its best already."""
    p = min(_improved(1 - step.p.failures, assume), 1 if step.p_max is None else step.p_max)
    if p > step.p and assume.improvement:
        verb = "Halve" if assume.improvement == 0.5 and p == _improved(step.p, assume) else "Cut"
        assumes = f"{percent(step.p)} becomes {percent(p, 2)}"
        only_if = "Only if a better prompt, model or tool can do it. That work is not priced."
        better = step.replace(p=step.p.moved_to(p, origin=f"was {written(step.p)}"))
        yield Lever("halve", f"{verb} the failures of {{}}", assumes, (better,), only_if=only_if)


def doubt(step: Work) -> Lever:
    return Lever("doubt", "Assume less of {}", "100% becomes 99%", (step.replace(p=0.99),))


def _around_each_copy(step: Work, gate: Gate) -> Blocks:
    return (gate.replace(steps=(step.replace(repeat=1),), repeat=step.repeat),)


def new_gates(action: str, blocks: Blocks, assume: Assumptions) -> Lever:
    assumes = (
        f"a check that catches {percent(assume.catch)}, with {percent(assume.false_alarm)} false alarms and "
        f"{plural(assume.retries, 'retry', 'retries')}, at {{}} a check"
    )
    return Lever("gate", action, assumes, blocks, assume.check_cost, adds_check=True, tries_again=True)


def add_gate(step: Work, assume: Assumptions) -> Lever:
    gate = assume.gate(f"Check: {short(step.name)}", ())
    return new_gates("Check and retry {}", _around_each_copy(step, gate), assume)


def checkpoint(step: Work, assume: Assumptions) -> Lever:
    gate = Gate(f"Checkpoint: {short(step.name)}", catch=0, retries=max(1, assume.retries), steps=())
    assumes = f"{plural(gate.retries, 'retry', 'retries')} when it errors out"
    return Lever("checkpoint", "Checkpoint {}", assumes, _around_each_copy(step, gate), tries_again=True)


def vote(step: Model, assume: Assumptions) -> Lever:
    margin = max(step.ahead_by + 1, assume.ahead_by)
    assumes = f"a lead of {margin} wins"
    only_if = "Only if the answers are short and can be compared, as a label can and prose cannot."
    voted = step.replace(ahead_by=margin)
    return Lever("vote", "Vote on {}", assumes, (voted,), tries_again=True, only_if=only_if)


def reground(loop: Loop, assume: Assumptions, every: int) -> Lever:
    grounded = loop.replace(
        reground_every=every,
        recover=assume.recover if loop.recover is None else loop.recover,
        reground_cost=loop.reground_cost if loop.reground_every else assume.reground_cost,
    )
    assumes = f"it works {percent(grounded.recover or 0)} of the time, at {{}} each"
    action = f"Re-ground {{}} every {plural(every, 'turn')}"
    return Lever("reground", action, assumes, (grounded,), grounded.reground_cost)


def add_retry(gate: Gate) -> Lever:
    more = gate.replace(retries=gate.retries + 1)
    action, tries = "Add a retry to {}", plural(more.retries, "retry", "retries")
    if gate.at_once:
        action, tries = "Add a try to {}", f"{more.retries + 1} tries side by side"
    assumes = f"{tries} in all, each as good as the first try"
    return Lever("retry", action, assumes, (more,), tries_again=True)


def add_round(critic: Revise, assume: Assumptions) -> Lever:
    more, rounds = critic, critic.rounds + 1
    if critic.later_fixes is None:
        more = critic.replace(later_fixes=critic.fixes * assume.later_round)
    assumes = f"{rounds} rounds in all, and a later one mends {percent(more.later_fixes or 0)} of wrong work"
    return Lever("round", "Add a round of revision to {}", assumes, (more.replace(rounds=rounds),))


def try_another_way(gate: Gate) -> Lever:
    def other(_: Address, block: Block) -> Block:
        guessed = {key: getattr(block, key) for key, path in block.chances() if path is None}
        guessed = {key: x.moved_to(x) if x.has_doubt or x.has_record else x for key, x in guessed.items()}
        return block.replace(name=f"Another way: {short(block.name)}", source=None, **guessed)

    # An unchecked fallback stands where a kept last try did.
    fallback = gate.fallback or rewrite(gate, other).steps
    changed = gate.replace(retries=0, keep_last=False, at_once=False, fallback=fallback)
    assumes = "a fallback that fails independently, such as another model or method, and runs unchecked"
    return Lever("fallback", "Replace the retries of {} with a different second try", assumes, (changed,))


def set_catch(check: Check, catch: float) -> Lever:
    verb = "Raise" if catch > check.catch else "Lower"
    changed = check.replace(catch=check.catch.moved_to(catch, origin=f"was {written(check.catch)}"))
    assumes = f"{percent(check.catch)} becomes {percent(catch, 2)}"
    only_if = "Only if it can catch more with no more false alarms. That work is not priced."
    return Lever("catch", f"{verb} the catch rate of {{}}", assumes, (changed,), only_if=only_if)


def make_idempotent(step: Step) -> Lever:
    assumes = "a key that stops every second effect"
    return Lever("idempotent", "Make {} safe to run twice", assumes, (step.replace(idempotent=True),))


def safe_checkpoint(step: Step, assume: Assumptions) -> Lever:
    safe, retry = make_idempotent(step), checkpoint(step.replace(idempotent=True), assume)
    action, assumes = f"{safe.action}, and retry it", f"{safe.assumes}, and {retry.assumes}"
    return retry._replace(name="safe_checkpoint", action=action, assumes=assumes)


def _new_approval(name: str, action: str, approval: Approval, assume: Assumptions) -> Lever:
    approval = approval.replace(
        false_alarm=assume.approval_false_alarm, cost=assume.approval_cost, seconds=assume.approval_seconds
    )
    assumes = (
        f"a person who catches {percent(approval.catch)}, with {percent(approval.false_alarm)} false alarms, "
        "at {} each"
    )
    return Lever(name, action, assumes, (approval,), approval.cost, adds_check=True)


def add_approval(step: Block, assume: Assumptions) -> Lever:
    approval = Approval(f"Approve: {short(step.name)}", catch=assume.approval_catch)
    lever = _new_approval("approval", "Put an approval before {}", approval, assume)
    return lever._replace(blocks=(*lever.blocks, step))


def add_review(block: Block, assume: Assumptions, after: bool) -> Lever:
    """A person looks at a share of the runs."""
    review = Approval(f"Review: {short(block.name)}", catch=assume.approval_catch, sample=assume.review_share)
    action = f"Review {percent(assume.review_share)} of runs {'after' if after else 'before'} {{}}"
    lever = _new_approval("review", action, review, assume)
    return lever._replace(blocks=(block, *lever.blocks) if after else (*lever.blocks, block))


def set_sample(approval: Approval, share: float) -> Lever:
    action = f"Send {'every run' if share == 1 else percent(share) + ' of runs'} to {{}}"
    assumes = f"it reviews as well as it does today, on {percent(approval.sample)} of runs"
    return Lever("sample", action, assumes, (approval.replace(sample=share),))


def levers(block: Block, assume: Assumptions) -> Iterator[Lever]:
    """Every lever that applies to a block."""
    if isinstance(block, Work) and block.p < 1:
        yield from improve(block, assume)
        if block.raises < 1 and not block.acts:
            yield add_gate(block, assume)
        if block.raises and not block.can_double:
            yield checkpoint(block, assume)
        if isinstance(block, Model) and block.ahead_by < 100:
            yield vote(block, assume)
        if isinstance(block, Loop) and block.derail_after > 1:
            yield reground(
                block,
                assume,
                max(1, block.reground_every // 2) if block.reground_every else assume.reground_every,
            )
    if block.acts:
        yield add_approval(block, assume)
    if isinstance(block, Step) and block.can_double:
        yield make_idempotent(block)
    if isinstance(block, Gate) and block.retries < 100:
        yield add_retry(block)
    if isinstance(block, Revise) and block.rounds < 100:
        yield add_round(block, assume)
    if isinstance(block, Approval) and block.sample < 1:
        yield set_sample(block, min(1, 2 * block.sample or assume.review_share))
    if isinstance(block, Check) and 0 < block.catch < 1:
        yield set_catch(block, _improved(block.catch, assume))


def ceilings(block: Block) -> Iterator[Lever]:
    """What no lever can beat, and what may not be possible at all."""
    if isinstance(block, Model) and block.p < 1:
        code = block.as_kind("code").replace(p=1, cost=0)
        yield Lever("code", "If code can do {}", "code that never fails and costs nothing", (code,))
    if isinstance(block, Work) and block.p < 1 and not block.acts:
        yield Lever("remove", "If you can do without {}", "nothing else needs its work", ())
