"""Workflows that take their numbers from traces."""

import math

import pandas as pd

from reliabudget.design.arguments import guarded
from reliabudget.design.blocks import Block, Loop, Step, Workflow
from reliabudget.design.edits import Address, rewrite, walk
from reliabudget.design.estimate import CALIBRATED, MEASURED, Estimate
from reliabudget.evidence.from_grades import fill_from_grades
from reliabudget.evidence.kinds.grades import Grades
from reliabudget.evidence.notes import naming
from reliabudget.evidence.steps import ONLY_RAISED, as_steps, counts_by_block
from reliabudget.evidence.traced import Traced
from reliabudget.words import plural

_UNMEASURED = "; silent failures unmeasured"


@guarded
def fill_steps(flow: Workflow, steps: pd.DataFrame | Grades) -> Traced:
    """Give each block the numbers that were measured under its name.

    Grades set `p`, `catch`, `false_alarm`, `systematic`, `same_verdict` and `correlation`, as docs/measuring.md
    defines them. Traces set only each step's rate of raising, and it keeps its rate of silent failure.

    flow: the design.
    steps: what `read_grades` or `read_steps` returned.

    >>> grades = rb.read_grades(b"task,block,correct\\nA,Draft,yes\\nA,Draft,yes\\nB,Draft,no\\nB,Draft,no\\n")
    >>> [step] = rb.fill_steps(rb.Workflow(steps=[rb.Model("Draft", p=0.9)]), grades).workflow.steps
    >>> round(step.p, 3), step.systematic, step.basis
    (0.5, 1.0, 'measured')
    """
    return (
        fill_from_grades(flow, steps)
        if isinstance(steps, Grades)
        else _fill_from_traces(flow, as_steps(steps))
    )


def _fill_from_traces(flow: Workflow, steps: pd.DataFrame) -> Traced:
    names = dict.fromkeys(block.name for _, block in walk(flow) if isinstance(block, Step))
    counts, strangers = counts_by_block(steps, names)
    raising = {name: no_raise(*counts[name], steps.attrs["source"]) for name in names if name in counts}
    at_odds = []

    def filled(_: Address, block: Block) -> Block:
        if not isinstance(block, Step) or block.name not in raising:
            return block
        if block.loud.counts and raising[block.name].ends[1] < block.p.ends[0]:
            at_odds.append(block.name)
        return _with_raises(block, raising[block.name])

    workflow = rewrite(flow, filled)
    loops = [block.name for _, block in walk(flow) if isinstance(block, Loop)]
    unfilled = (*(name for name in names if name not in counts), *loops)
    notes = [
        *naming("Left as graded, though the traces show more errors than that. Grade again", at_odds),
        *naming("Not filled from the traces", unfilled),
        *naming("Traced, but not in the workflow", strangers),
        f"{ONLY_RAISED} Each step kept its silent rate.",
        *(note for note in steps.attrs["notes"] if note != ONLY_RAISED),
    ]
    if counts and flow.correlation > 0:
        notes.append(
            "Late steps are seen only on tasks that got that far, which are the easier ones. "
            "At a correlation above 0 their counts flatter them: calibrate against whole runs."
        )
    summary = f"{flow.name}: {plural(len(counts), 'step')} set from traces."
    return Traced(workflow, tuple(raising), unfilled, tuple(strangers), tuple(notes), (summary,))


def no_raise(failures: int, calls: int, source: str) -> Estimate:
    """The chance that a call does not raise, which is the `p` of a step that never fails silently."""
    origin = f"{source}: {failures:,} of {plural(calls, 'call')} raised{_UNMEASURED}"
    return Estimate.counted(calls - failures, calls, origin)


def _with_raises(step: Step, traced: Estimate) -> Step:
    """The step that raises as was traced. Its silent failures, which traces cannot see, keep their doubt and record."""
    p, loud, raising = step.p, step.loud, 1 - traced
    origin = traced.origin.removesuffix(_UNMEASURED)
    is_graded = p.basis == MEASURED and p.origin and _UNMEASURED not in p.origin
    if loud.counts or (is_graded and loud == 1 and traced >= p):  # Its grades counted its errors.
        return step
    if p.basis == CALIBRATED and loud.origin.startswith(origin):  # It took these traces, and then whole runs.
        return step
    silent = min(p.failures * (1 - loud), traced)
    if not silent:
        return step.replace(p=traced, loud=1)
    if not math.isclose(raising, (1 - p) * loud):
        p = p.moved_to(max(0.0, traced - silent), p.basis, p.origin)
        # A few calls leave more doubt than the step may have had.
        low, high = (max(0.0, end - silent) for end in traced.ends)
        if (ends := (min(low, p.ends[0]), max(high, p.ends[1]))) != p.ends:
            p = Estimate(p, range=ends, basis=p.basis, origin=p.origin)
    elif loud.origin or not raising:
        return step
    return step.replace(p=p, loud=Estimate(raising / (raising + silent), basis=MEASURED, origin=origin))
