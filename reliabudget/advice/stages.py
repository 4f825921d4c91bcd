"""Checks around whole runs of steps: one at the end, one after each stage, and gates inside gates."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import groupby, pairwise

import numpy as np

from reliabudget.advice.catalogue import Assumptions
from reliabudget.advice.fixes import Edit, Fix, Remedy
from reliabudget.advice.variants import evaluated
from reliabudget.analysis.assessment import Assessment
from reliabudget.analysis.budget import Line
from reliabudget.analysis.metrics import Metric
from reliabudget.design.blocks import Blocks, Change, Checker, Workflow
from reliabudget.design.blocks.changing import done_to
from reliabudget.design.edits import block_at, walk
from reliabudget.words import few_names, named, plural, short

_MOST_RUNS, _MOST_STAGES, _MOST_OUTER = 2, 6, 2
_WORTH_A_GATE = 0.03  # The share of the remaining failures that one more gate must remove
_BETTER = 1.05  # The factor on the gain that a more thorough way must bring


def _runs(result: Assessment) -> Iterator[list[Line]]:
    """Neighbours that can be tried again together, less any perfect ends."""
    lists = sorted(result.lines, key=lambda line: line.address[:-1])
    for (_, barred), neighbours in groupby(lists, lambda line: (line.address[:-1], line.block.can_end_run)):
        lines = list(neighbours)
        fallible = [i for i, line in enumerate(lines) if line.spend]
        if not barred and sum(lines[i].block.repeat for i in fallible) > 1:
            yield lines[fallible[0] : fallible[-1] + 1]


def _sizes(lines: Sequence[Line], stages: int) -> list[int]:
    """How many copies go in each stage, for all to spend about alike."""
    copies = np.cumsum([0, *(line.block.repeat for line in lines)])
    spent = np.cumsum([0, *(min(max(line.spend, 0), 700) for line in lines)])
    ends = np.interp(spent[-1] * np.arange(1, stages) / stages, spent, copies).round(6).round().astype(int)
    return [end - start for start, end in pairwise(sorted({0, *ends.tolist(), int(copies[-1])}))]


def _span(blocks: Blocks) -> str:
    first, last = named(blocks[0].name), named(blocks[-1].name)
    if len(blocks) == 1:
        return f"the {blocks[0].repeat:,} copies of {first}"
    is_a_pair = sum(block.repeat for block in blocks) == 2
    return f"{first} and {last}" if is_a_pair else f"the steps from {first} to {last}"


def _checked(flow: Workflow, assume: Assumptions, lines: Sequence[Line], stages: int, outer: int = 0) -> Fix:
    """A run with a gate around each of so many stages, and `outer` more gates around those."""
    old, sizes = tuple(line.block for line in lines), _sizes(lines, stages)
    names, assumes = [block.name for block in old], assume.of_a_gate(flow.currency)
    if len(sizes) == 1:
        remedy = Remedy("one_gate", "Check and retry together", "Check {} once, and retry them together")
        changes = [Change(blocks=names, wrap=assume.gate(f"Check after: {short(names[-1])}"))]
    else:
        remedy = Remedy("stages", "Check in stages", f"Check and retry {{}} in {len(sizes)} stages")
        changes = [Change(blocks=names, wrap=assume.gate("Stage check"), stages=sizes)]
        ends = few_names([gate.groups[0][-1].name for gate in done_to(old, changes[0])], _MOST_STAGES)
        where = f"stages that end at {ends}" if len(old) > 1 else "even stages"
        assumes = f"{where}, and for each gate {assumes}"
    if outer:
        remedy = Remedy(
            "nested", "Check twice", f"{remedy.action}, with {plural(outer, 'more check')} around those"
        )
        size = -(-len(sizes) // outer)
        changes.append(
            Change(blocks=changes[0].brings[0].name, wrap=assume.gate("Second check"), stages=size)
        )
    if outer or any(isinstance(block, Checker) and block.catch for _, block in walk(Workflow(steps=old))):
        assumes += ", that does as well on what the checks inside it missed"
    new = reduce(done_to, changes, old)
    return Fix(flow, [Edit(remedy, assumes, lines[0].address, old, new, tuple(changes), _span(old))])


def _enough(fixes: Sequence[Fix]) -> list[Fix]:
    """Of ever more gates, the first that meets the target or on which one more would do little, if any fits."""
    fixes = evaluated(fix for fix in fixes if fix.fits)
    for fewer, more in pairwise(fixes):
        is_little = more.success - fewer.success < _WORTH_A_GATE * min(1 - fewer.success, fewer.success)
        if is_little or fewer.requirements[0].passed:
            return [fewer]
    return fixes[-1:]


def _ways(flow: Workflow, assume: Assumptions, lines: Sequence[Line]) -> Iterator[Fix]:
    """From the simplest way to check a run to the most thorough."""
    at, copies = lines[0].address, sum(line.block.repeat for line in lines)
    holder = block_at(flow, at[:-2]) if at[:-2] else None
    is_checked = isinstance(holder, Checker) and holder.catch > 0 and not at[-2]
    if not is_checked:
        yield from _enough([_checked(flow, assume, lines, 1)])
    counts = range(2, min(_MOST_STAGES, copies // 2) + 1)
    by_count = {_checked(flow, assume, lines, count): count for count in counts}
    for staged in _enough([fix for fix in by_count if fix.lever == "stages"]):
        yield staged
        outers = range(1, 1 if is_checked else min(_MOST_OUTER, by_count[staged] // 2) + 1)
        yield from _enough([_checked(flow, assume, lines, by_count[staged], outer) for outer in outers])


def staged_fixes(result: Assessment, assume: Assumptions, by: Metric) -> Iterator[Fix]:
    """For the runs that spend most. More checks are offered only while fewer fall short, and if they do better."""
    for lines in sorted(_runs(result), key=lambda lines: -sum(line.spend for line in lines))[:_MOST_RUNS]:
        best = None
        for fix in _ways(result.workflow, assume, lines):
            if best is None or fix.gain(by) > _BETTER * max(0, best.gain(by)):
                yield (best := fix)
                if fix.requirements[0].passed:
                    break
