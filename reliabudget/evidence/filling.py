"""Workflows that take their numbers from traces."""

import math

import pandas as pd

from reliabudget.design.arguments import guarded
from reliabudget.design.blocks import Block, Loop, Step, Workflow
from reliabudget.design.edits import Address, rewrite, walk
from reliabudget.design.estimate import CALIBRATED, MEASURED, Estimate
from reliabudget.evidence.filled import Traced, naming
from reliabudget.evidence.graded import fill_from_grades
from reliabudget.evidence.grades import Grades
from reliabudget.evidence.steps import ONLY_RAISED, as_steps, counts_by_block
from reliabudget.words import plural

_UNMEASURED = "silent failures unmeasured"


@guarded
def fill_steps(flow: Workflow, steps: pd.DataFrame | Grades) -> Traced:
    """Give each block the numbers that were measured under its name.

    Grades set `p`, `catch`, `false_alarm`, `systematic`, `same_verdict` and `correlation`, as docs/repeats.md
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
    raising = {name: rate_of_raising(*counts[name], steps) for name in names if name in counts}
    at_odds = []

    def filled(_: Address, block: Block) -> Block:
        if not isinstance(block, Step) or block.name not in raising:
            return block
        if block.loud.counts and raising[block.name].ends[0] > 1 - block.p.ends[0]:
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


def rate_of_raising(failures: int, calls: int, steps: pd.DataFrame) -> Estimate:
    origin = f"{steps.attrs['source']}: {failures:,} of {plural(calls, 'call')} raised"
    return Estimate.counted(failures, calls, origin)


def no_raise(raising: Estimate) -> Estimate:
    """The `p` of a step whose every failure raises."""
    raised, calls = raising.counts or (0, 1)
    return Estimate.counted(calls - raised, calls, f"{raising.origin}; {_UNMEASURED}")


def _with_raises(step: Step, raising: Estimate) -> Step:
    """The step with this rate of raising. Traces cannot see its silent failures, which keep their doubt and record."""
    p, loud = step.p, step.loud
    is_graded = p.basis == MEASURED and p.origin and _UNMEASURED not in p.origin
    if loud.counts or (is_graded and loud == 1 and raising <= 1 - p):  # Its grades counted its errors.
        return step
    if p.basis == CALIBRATED and loud.origin == raising.origin:  # It took these traces, and then whole runs.
        return step
    silent = min(p.failures * (1 - loud), 1 - raising)
    if not silent:
        return step.replace(p=no_raise(raising), loud=1)
    if not math.isclose(raising, (1 - p) * loud):
        p = p.moved_to(max(0.0, 1 - raising - silent), p.basis, p.origin)
        # A few calls leave more doubt than the step may have had.
        high, low = (max(0.0, 1 - end - silent) for end in raising.ends)
        if (ends := (min(low, p.ends[0]), max(high, p.ends[1]))) != p.ends:
            p = Estimate(p, range=ends, basis=p.basis, origin=p.origin)
    elif loud.origin or not raising:
        return step
    return step.replace(
        p=p, loud=Estimate(raising / (raising + silent), basis=MEASURED, origin=raising.origin)
    )
