"""The changes that advice can propose for one block, and the numbers that they assume."""

from collections.abc import Iterator
from functools import reduce
from typing import Any, ClassVar

from reliabudget.advice.fixes import Edit, Remedy
from reliabudget.design.blocks import (
    CHANCE,
    Approval,
    Block,
    Blocks,
    Change,
    Check,
    Gate,
    Loop,
    Model,
    Revise,
    Step,
    Work,
    Workflow,
)
from reliabudget.design.blocks.changing import done_to
from reliabudget.design.edits import Address, block_at, rewrite, siblings
from reliabudget.design.record import Record, declared, spec
from reliabudget.design.values import Amount, Count, Text, written
from reliabudget.words import amount, percent, plural, short

_IF_TUNED = "Only if a better prompt, model or tool can do it. That work is not priced."
_IF_SHARPER = "Only if it can catch more with no more false alarms. That work is not priced."
_IF_COMPARABLE = "Only if the answers are short and can be compared, as a label can and prose cannot."
_SAFE = "a key that stops every second effect"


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

    def gate(self, name: str, steps: Blocks = ()) -> Gate:
        return Gate(
            name,
            catch=self.catch,
            false_alarm=self.false_alarm,
            retries=self.retries,
            cost=self.check_cost,
            steps=steps,
        )

    def of_a_gate(self, currency: str) -> str:
        return (
            f"a check that catches {percent(self.catch)}, with {percent(self.false_alarm)} false alarms and "
            f"{plural(self.retries, 'retry', 'retries')}, at {amount(self.check_cost, currency)} a check"
        )


def earlier(flow: Workflow, address: Address) -> Iterator[tuple[Address, Block]]:
    """The blocks that stand before this one, and then before each block around it, nearest first."""
    for end in range(len(address), 0, -2):
        *at, position = address[:end]
        blocks = siblings(flow, address[:end])
        yield from (((*at, i), blocks[i]) for i in reversed(range(position)))


class Catalogue:
    """The edits that can be made to the block at one address."""

    def __init__(self, flow: Workflow, assume: Assumptions, address: Address) -> None:
        self.flow, self.assume, self.address = flow, assume, address
        self.block = block_at(flow, address)
        self._name = short(self.block.name)

    def edit(self, remedy: Remedy, assumes: str, *actions: dict[str, Any]) -> Edit:
        """Each action is a change of an option, less the block that it picks."""
        changes = tuple(Change(blocks=self.block.name, **action) for action in actions)
        old: Blocks = (self.block,)
        return Edit(remedy, assumes, self.address, old, reduce(done_to, changes, old), changes)

    def _around_each_copy(self, gate: Gate) -> dict[str, Any]:
        return {"wrap": gate, "stages": 1 if self.block.repeat > 1 else None}

    def halve(self, step: Work) -> list[Edit]:
        """Nothing, for a step that is at its best already."""
        best = 1 if step.p_max is None else step.p_max
        if best <= step.p or not self.assume.improvement:
            return []
        factor = round(max(1 - self.assume.improvement, (1 - best) / step.p.failures), 12)
        verb = "Halve" if factor == 0.5 else "Cut"
        remedy = Remedy("halve", "Fewer failures", f"{verb} the failures of {{}}", _IF_TUNED)
        assumes = f"{percent(step.p)} becomes {percent(1 - factor * step.p.failures, 2)}"
        return [self.edit(remedy, assumes, {"scale": {"failures": factor}})]

    def gate(self) -> Edit:
        action = "Check and retry each copy of {}" if self.block.repeat > 1 else "Check and retry {}"
        wrap = self._around_each_copy(self.assume.gate(f"Check: {self._name}"))
        remedy = Remedy("gate", "Check and retry", action)
        return self.edit(remedy, self.assume.of_a_gate(self.flow.currency), wrap)

    def checkpoint(self) -> Edit:
        """A step that could be done twice is made safe first."""
        gate = Gate(f"Checkpoint: {self._name}", catch=0, retries=max(1, self.assume.retries), steps=())
        assumes = f"{plural(gate.retries, 'retry', 'retries')} when it errors out"
        wrap = self._around_each_copy(gate)
        if not self.block.can_double:
            return self.edit(Remedy("checkpoint", "Checkpoint", "Checkpoint {}"), assumes, wrap)
        remedy = Remedy("safe_checkpoint", "Safe retry", "Make {} safe to run twice, and retry it")
        return self.edit(remedy, f"{_SAFE}, and {assumes}", {"set": {"idempotent": True}}, wrap)

    def idempotent(self) -> Edit:
        remedy = Remedy("idempotent", "Safe twice", "Make {} safe to run twice")
        return self.edit(remedy, _SAFE, {"set": {"idempotent": True}})

    def vote(self, step: Model) -> Edit:
        margin = max(step.ahead_by + 1, self.assume.ahead_by)
        remedy = Remedy("vote", "Vote", "Vote on {}", _IF_COMPARABLE)
        return self.edit(remedy, f"a lead of {margin} wins", {"set": {"ahead_by": margin}})

    def reground(self, loop: Loop) -> Edit:
        every = max(1, loop.reground_every // 2) if loop.reground_every else self.assume.reground_every
        values = regrounding(loop, self.assume, every)
        grounded = loop.replace(**values)
        price = amount(grounded.reground_cost, self.flow.currency)
        assumes = f"it works {percent(grounded.recover or 0)} of the time, at {price} each"
        remedy = Remedy("reground", "Re-ground", f"Re-ground {{}} every {plural(every, 'turn')}")
        return self.edit(remedy, assumes, {"set": values})

    def retry(self, gate: Gate) -> Edit:
        noun, tries = "retry", f"{plural(gate.retries + 1, 'retry', 'retries')} in all"
        if gate.at_once:
            noun, tries = "try", f"{gate.retries + 2} tries side by side"
        remedy = Remedy("retry", f"One more {noun}", f"Add a {noun} to {{}}")
        return self.edit(remedy, tries, {"add": {"retries": 1}})

    def round(self, critic: Revise) -> Edit:
        later, actions = critic.later_fixes, list[dict[str, Any]]()
        if later is None:
            later = critic.fixes.moved_to(critic.fixes * self.assume.later_round)
            actions.append({"set": {"later_fixes": later}})
        assumes = f"{critic.rounds + 1} rounds in all, and a later one mends {percent(later)} of wrong work"
        remedy = Remedy("round", "One more round", "Add a round of revision to {}")
        return self.edit(remedy, assumes, *actions, {"add": {"rounds": 1}})

    def fallback(self, gate: Gate) -> Edit:
        def other(_: Address, block: Block) -> Block:
            guessed = {key: getattr(block, key) for key, path in block.chances() if path is None}
            guessed = {key: x.moved_to(x) if x.has_doubt or x.has_record else x for key, x in guessed.items()}
            return block.replace(name=f"Another way: {short(block.name)}", source=None, **guessed)

        # An unchecked fallback stands where a kept last try did.
        values: dict[str, Any] = {"retries": 0, "keep_last": False, "at_once": False}
        if not gate.fallback:
            values["fallback"] = rewrite(gate, other).steps
        remedy = Remedy("fallback", "Fallback", "Replace the retries of {} with a different second try")
        assumes = "a fallback that fails independently, such as another model or method, and runs unchecked"
        return self.edit(remedy, assumes, {"set": values})

    def catch(self, check: Check, catch: float | None = None) -> Edit:
        """With no `catch`, it misses less than it does today."""
        action: dict[str, Any] = {"scale": {"misses": 1 - self.assume.improvement}}
        if catch is None:
            catch = check.catch.with_failures(1 - self.assume.improvement)
        else:
            action = {"set": {"catch": check.catch.moved_to(catch, origin=f"was {written(check.catch)}")}}
        verb = "Raise" if catch > check.catch else "Lower"
        remedy = Remedy("catch", "Fewer misses", f"{verb} the catch rate of {{}}", _IF_SHARPER)
        return self.edit(remedy, f"{percent(check.catch)} becomes {percent(catch, 2)}", action)

    def approval(self, share: float = 1, side: str = "before") -> Edit:
        """A person looks at a share of the runs."""
        remedy, assume = Remedy("approval", "Approve", "Put an approval before {}"), self.assume
        if share < 1 or side == "after":
            remedy = Remedy("review", "Review", f"Review {percent(share)} of runs {side} {{}}")
        approval = Approval(
            f"{remedy.verb}: {self._name}",
            catch=assume.approval_catch,
            false_alarm=assume.approval_false_alarm,
            cost=assume.approval_cost,
            seconds=assume.approval_seconds,
            sample=share,
        )
        assumes = (
            f"an approver who catches {percent(approval.catch)}, with {percent(approval.false_alarm)} false "
            f"alarms, at {amount(approval.cost, self.flow.currency)} each"
        )
        return self.edit(remedy, assumes, {side: [approval]})

    def sample(self, approval: Approval, share: float) -> Edit:
        runs = "every run" if share == 1 else f"{percent(share)} of runs"
        assumes = f"it reviews as well as it does today, on {percent(approval.sample)} of runs"
        return self.edit(
            Remedy("sample", "Review more", f"Send {runs} to {{}}"), assumes, {"set": {"sample": share}}
        )

    def _for_work(self, step: Work) -> Iterator[Edit]:
        holder = (
            block_at(self.flow, self.address[:-2]) if self.address[:-2] and not self.address[-2] else None
        )
        gate = holder if isinstance(holder, Gate) else None
        is_checked_alone = gate and gate.catch and len(gate.steps) == step.repeat == 1
        yield from self.halve(step)
        if step.raises < 1 and not step.acts and not is_checked_alone:
            yield self.gate()
        if step.raises and not (gate and gate.retries):
            yield self.checkpoint()
        if isinstance(step, Model) and step.ahead_by < 100:
            yield self.vote(step)
        if isinstance(step, Loop) and step.derail_after > 1:
            yield self.reground(step)

    def __iter__(self) -> Iterator[Edit]:
        """Every edit that applies, but for those whose work is done."""
        block, assume = self.block, self.assume
        if isinstance(block, Work) and block.p < 1:
            yield from self._for_work(block)
        if block.acts and not isinstance(next(earlier(self.flow, self.address), ((), None))[1], Approval):
            yield self.approval()
            yield self.approval(assume.review_share)
        if self.address == (0, len(self.flow.steps) - 1) and not block.can_end_run:
            yield self.approval(assume.review_share, "after")
        if isinstance(block, Step) and block.can_double:
            yield self.idempotent()
        if isinstance(block, Gate) and block.retries < 100:
            yield self.retry(block)
        if isinstance(block, Revise) and block.rounds < 100:
            yield self.round(block)
        if isinstance(block, Approval) and block.sample < 1:
            yield self.sample(block, min(1, 2 * block.sample or assume.review_share))
        if isinstance(block, Check) and 0 < block.catch < 1:
            yield self.catch(block)

    def ceilings(self) -> Iterator[Edit]:
        """What no other edit can beat, and what may not be possible at all."""
        block = self.block
        if isinstance(block, Model) and block.p < 1:
            remedy = Remedy("code", "In code", "If code can do {}", "Only if rules can decide it.")
            code = block.as_kind("code").replace(p=1, cost=0)
            yield self.edit(remedy, "code that never fails and costs nothing", {"replace": [code]})
        if isinstance(block, Work) and block.p < 1 and not block.acts:
            remedy = Remedy("remove", "Without", "If you can do without {}", "Only if it is not needed.")
            yield self.edit(remedy, "nothing else needs its work", {"replace": []})


def regrounding(loop: Loop, assume: Assumptions, every: int) -> dict[str, Any]:
    """The fields that make a loop re-ground so often. What it states of re-grounding already, it keeps."""
    values: dict[str, Any] = {"reground_every": every}
    if loop.recover is None:
        values["recover"] = assume.recover
    if not loop.reground_every:
        values["reground_cost"] = assume.reground_cost
    return values
