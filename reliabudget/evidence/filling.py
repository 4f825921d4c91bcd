"""Workflows that take their numbers from traces."""

import math
from typing import Any

import pandas as pd

from reliabudget.design.arguments import guarded
from reliabudget.design.blocks import KINDS, Block, Loop, Step, Workflow
from reliabudget.design.edits import Address, rewrite, walk
from reliabudget.design.errors import InputError
from reliabudget.design.estimate import MEASURED, Estimate
from reliabudget.evidence.filled import Traced, naming
from reliabudget.evidence.graded import fill_from_grades
from reliabudget.evidence.grades import Grades
from reliabudget.evidence.readers.tables import column_key
from reliabudget.evidence.steps import ONLY_RAISED
from reliabudget.words import plural

UNMEASURED = "silent failures unmeasured"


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
    return fill_from_grades(flow, steps) if isinstance(steps, Grades) else _fill_from_traces(flow, steps)


def _fill_from_traces(flow: Workflow, steps: pd.DataFrame) -> Traced:
    rows = {row["name"]: row for row in _records(steps)}
    alike = {column_key(name): row for name, row in rows.items() if column_key(name)}
    names = dict.fromkeys(block.name for _, block in walk(flow) if isinstance(block, Step))
    found = {name: row for name in names if (row := rows.get(name) or alike.get(column_key(name)))}
    found = _with_inner_failures(found, rows)

    def filled(_: Address, block: Block) -> Block:
        if not isinstance(block, Step) or not (row := found.get(block.name)):
            return block
        return _with_raises(
            block, Estimate.counted(int(row["failures"]), int(row["calls"]), _origin(row, steps))
        )

    workflow = rewrite(flow, filled)
    loops = [block.name for _, block in walk(flow) if isinstance(block, Loop)]
    unfilled = (*(name for name in names if name not in found), *loops)
    unused = tuple(name for name in rows if name not in {row["name"] for row in found.values()})
    notes = [
        *naming("Not filled from the traces", unfilled),
        *naming("Traced, but not in the workflow", unused),
        f"{ONLY_RAISED} Each step kept its silent rate.",
        *_assumed_in_reading(steps),
    ]
    if found and flow.correlation > 0:
        notes.append(
            "Late steps are seen only on tasks that got that far, which are the easier ones. "
            "At a correlation above 0 their counts flatter them: calibrate against whole runs."
        )
    return Traced(workflow, tuple(found), unfilled, unused, tuple(notes), _summary(flow, len(found)))


def _with_raises(step: Step, raising: Estimate) -> Step:
    """The step with this rate of raising. Traces cannot see its silent failures, which keep their doubt and record."""
    p, (raised, calls) = step.p, raising.counts or (0, 1)
    is_graded = p.basis == MEASURED and p.origin and UNMEASURED not in p.origin
    counted_errors = step.loud.counts or (step.loud == 1 and is_graded)
    if counted_errors and raising <= 1 - p:
        return step
    silent = min(p.failures * (1 - step.loud), 1 - raising)
    if not silent:
        return step.replace(
            p=Estimate.counted(calls - raised, calls, f"{raising.origin}; {UNMEASURED}"), loud=1
        )
    if not math.isclose(raising, (1 - p) * step.loud):
        p = p.moved_to(max(0.0, 1 - raising - silent), p.basis, p.origin)
    elif step.loud.origin or not raising:
        return step
    return step.replace(
        p=p, loud=Estimate(raising / (raising + silent), basis=MEASURED, origin=raising.origin)
    )


def draft_workflow(steps: pd.DataFrame, name: str = "Draft from traces") -> Traced:
    """A chain of the steps that half of the runs or more make, each as often as the median run does.

    steps: what `read_steps` returned.
    name: the draft's title.

    >>> rb.draft_workflow(rb.read_steps(b"name,calls,failures\\nSearch,50,3\\n")).workflow.steps[0].p
    '47/50'
    """
    rows = _records(steps)
    blocks = [_drafted(row, steps) for row in rows if row.get("share", 1) >= 0.5]
    if not blocks:
        raise InputError(
            "No step is in half of the runs, so there is no typical run to draft. Fill a workflow instead."
        )
    rare = tuple(row["name"] for row in rows if row.get("share", 1) < 0.5)
    notes = (
        f"This is a draft, with {UNMEASURED}. {ONLY_RAISED}",
        "It has no retries, so each failure ends the run. Add a gate where the system tries again.",
        *naming("Left out, since most runs do not make them", rare),
        *_assumed_in_reading(steps),
    )
    flow = Workflow(f"{name} ({UNMEASURED})", steps=tuple(blocks))
    return Traced(flow, tuple(block.name for block in blocks), (), rare, notes, _summary(flow, len(blocks)))


def _assumed_in_reading(steps: pd.DataFrame) -> list[str]:
    return [note for note in steps.attrs.get("notes", ()) if note != ONLY_RAISED]


def _summary(flow: Workflow, steps: int) -> tuple[str]:
    return (f"{flow.name}: {plural(steps, 'step')} set from traces.",)


def _drafted(row: dict[str, Any], steps: pd.DataFrame) -> Block:
    fields: dict[str, Any] = {"p": _counts(row), "loud": 1, "repeat": row.get("typical", 1)}
    return KINDS[row.get("kind", "code")](
        row["name"], origin=f"{_origin(row, steps)}; {UNMEASURED}", **fields
    )


def _with_inner_failures(found: dict[str, Any], rows: dict[str, Any]) -> dict[str, Any]:
    """A step answers for the failures within it, unless one of the steps within it is in the workflow too."""
    wrappers: set[str] = set()
    for row in found.values():
        while (row := rows.get(row.get("within"))) and row["name"] not in wrappers:
            wrappers.add(row["name"])
    return {
        name: row
        if row["name"] in wrappers
        else row | {"failures": row["failures"] + row.get("passed_on", 0)}
        for name, row in found.items()
    }


def _records(steps: pd.DataFrame) -> list[dict[Any, Any]]:
    if not isinstance(steps, pd.DataFrame) or not {"name", "calls", "failures"} <= {*steps}:
        raise InputError(
            "Give the steps as read_steps returns them: a table with name, calls and failures. "
            "A table of grades goes through read_grades first."
        )
    return [row for row in steps.to_dict("records") if row["calls"]]


def _counts(row: dict[str, Any]) -> str:
    return f"{row['calls'] - row['failures']:.0f}/{row['calls']:.0f}"


def _origin(row: dict[str, Any], steps: pd.DataFrame) -> str:
    return (
        f"{steps.attrs.get('source', 'traces')}: {row['failures']:,} of {plural(row['calls'], 'call')} raised"
    )
