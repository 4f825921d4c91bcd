"""Checks around whole runs of steps: one at the end, one after each stage, and gates inside gates."""

from collections.abc import Iterator
from itertools import groupby, pairwise

from reliabudget.advice.levers import Assumptions, Lever, new_gates
from reliabudget.advice.offers import Offer, fits, names_of
from reliabudget.advice.placement import GatePlan, gate_plans
from reliabudget.analysis.assessment import Assessment
from reliabudget.design.blocks import Block, Blocks, Checker, Workflow
from reliabudget.design.edits import Address, block_at, walk
from reliabudget.words import named, plural, short

_MOST_RUNS, _MOST_STAGES, _MOST_OUTER = 2, 6, 2
_WORTH_A_GATE = 0.03  # The share of the remaining failures that one more gate must remove


def _runs(result: Assessment) -> Iterator[tuple[float, Address, Blocks]]:
    """Neighbours that can be tried again together, less any perfect ends, with their spend."""
    lists = sorted(result.lines, key=lambda line: line.address[:-1])
    for (_, barred), neighbours in groupby(lists, lambda line: (line.address[:-1], line.block.can_end_run)):
        lines = list(neighbours)
        fallible = [i for i, line in enumerate(lines) if line.spend]
        if not barred and sum(lines[i].block.repeat for i in fallible) > 1:
            lines = lines[fallible[0] : fallible[-1] + 1]
            yield sum(line.spend for line in lines), lines[0].address, tuple(line.block for line in lines)


def _staged(blocks: Blocks, flow: Workflow, most: int, assume: Assumptions) -> GatePlan:
    alone = Workflow(steps=blocks, correlation=flow.correlation, defaults=flow.defaults)
    plans = gate_plans(alone, most, assume.catch, assume.retries, assume.false_alarm, assume.check_cost)
    enough = (
        fewer
        for fewer, more in pairwise(plans)
        if more.success - fewer.success < _WORTH_A_GATE * min(1 - fewer.success, fewer.success)
    )
    return next(enough, plans[-1])


def _literal(words: str) -> str:
    """For a lever's words, in which braces are filled in."""
    return words.replace("{", "{{").replace("}", "}}")


def _span(blocks: Blocks) -> str:
    first, last = named(blocks[0].name), named(blocks[-1].name)
    if len(blocks) == 1:
        return f"the {blocks[0].repeat:,} copies of {first}"
    return (
        f"{first} and {last}"
        if sum(block.repeat for block in blocks) == 2
        else f"the steps from {first} to {last}"
    )


def _ends(blocks: Blocks, old: Blocks) -> list[Block]:
    """The last block in each new gate."""
    kept = {(block.name, block.groups) for block in old}
    return [block.groups[0][-1] for block in blocks if (block.name, block.groups) not in kept]


def _second_checks(outer: Blocks, stages: Blocks, old: Blocks) -> Iterator[Block]:
    for block in outer:
        if ends := _ends((block,), stages):
            [last] = _ends((ends[0],), old) or ends
            block = block.replace(name=f"Second check after: {short(last.name)}")
        yield block


def _ways(blocks: Blocks, flow: Workflow, is_checked: bool, assume: Assumptions) -> Iterator[Lever]:
    span = _span(blocks)
    holds_check = any(isinstance(block, Checker) and block.catch for _, block in walk(Workflow(steps=blocks)))

    def lever(name: str, action: str, gated: Blocks, where: str = "") -> Lever:
        plain = new_gates(_literal(action), gated, assume)
        also = ", that does as well on what the checks inside it missed" * (holds_check or name == "nested")
        return plain._replace(name=name, assumes=_literal(where) + plain.assumes + also)

    if not is_checked:
        whole = assume.gate(f"Check after: {short(blocks[-1].name)}", blocks)
        yield lever("one_gate", f"Check {span} once, and retry them together", (whole,))
    inner = _staged(blocks, flow, min(_MOST_STAGES, sum(block.repeat for block in blocks) // 2), assume)
    if inner.gates < 2:
        return
    stages, action = inner.workflow.steps, f"Check and retry {span} in {inner.gates} stages"
    where = (
        f"stages that end at {names_of(_ends(stages, blocks), _MOST_STAGES)}"
        if len(blocks) > 1
        else "even stages"
    )
    where += ", and for each gate "
    yield lever("stages", action, stages, where)
    outer = _staged(stages, flow, 0 if is_checked else min(_MOST_OUTER, inner.gates // 2), assume)
    if outer.gates:
        nested = tuple(_second_checks(outer.workflow.steps, stages, blocks))
        yield lever(
            "nested", f"{action}, with {plural(outer.gates, 'more check')} around those", nested, where
        )


def stage_offers(result: Assessment, assume: Assumptions) -> Iterator[list[Offer]]:
    """For each of the runs that spend most, the ways to check it, from the simplest to the most thorough."""
    flow = result.workflow
    for _, at, blocks in sorted(_runs(result), key=lambda run: -run[0])[:_MOST_RUNS]:
        holder = block_at(flow, at[:-2]) if at[:-2] else None
        is_checked = isinstance(holder, Checker) and holder.catch > 0 and not at[-2]
        offers = (Offer(at, blocks, lever) for lever in _ways(blocks, flow, is_checked, assume))
        yield [offer for offer in offers if fits(flow, [offer])]
