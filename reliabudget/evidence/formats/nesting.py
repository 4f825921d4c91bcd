"""From any tool's spans to calls: which spans are steps, and which of them each failure belongs to."""

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from reliabudget.evidence.formats.log import Call, Calls, Status
from reliabudget.evidence.notes import counted


@dataclass(eq=False, slots=True)
class Span:
    """One span of any tool. Its `kind` is model, tool, human, agent or code, or empty if it is no step."""

    name: str
    kind: str
    status: Status
    trace: Any = None
    id: Any = None
    parent_id: Any = None
    session: Any = None
    raised: str = ""  # The type of its error
    start: float = math.inf
    end: float = math.inf
    tracer: Any = None  # The instrumentation that wrote it
    model: Any = None
    response: Any = None
    parent: "Span | None" = None  # The nearest step around it

    @property
    def failed(self) -> bool:
        return self.status == "failed"


def calls_among(spans: list[Span]) -> Calls:
    """Each run's calls in order, with each call and each failure counted once."""
    unique = _last_versions(spans)
    steps, notes = _steps(sorted(unique, key=lambda span: span.start))
    single = _traced_once(steps)
    inside = _children(single)
    passed_on = {span for span in single if span.failed and _failed_within(span, inside[span])}
    # A span around a whole run is a step only if one of its name failed by itself, as at a limit on turns.
    wholes = _whole_runs(single, inside)
    wholes -= {span.name for span in single if span.failed and span not in passed_on}
    kept = [span for span in single if span.name not in wholes or span.kind in ("tool", "model")]

    # An interrupt and its resume are two traces of one session, which only some of their spans may name.
    sessions = {span.trace: span.session for span in unique if span.trace and span.session}

    def run(span: Span) -> str:
        return str(sessions.get(span.trace) or span.session or span.trace or "")

    runs: dict[str, list[Call]] = {run(span): [] for span in steps}
    for span in kept:
        status = "passed on" if span in passed_on else span.status
        runs[run(span)].append(Call(span.name, span.kind, status, span.parent.name if span.parent else None))
    if len({*sessions.values()}) < len(sessions):
        notes.append("The traces of one session counted as one run.")
    twice = len(spans) - len(unique) + len(steps) - len(single)
    notes += counted(twice, "span", "left out, as a second record of one call.")
    notes += counted(len(single) - len(kept), "span", "around a whole agent or run left out.")
    notes += counted(len(passed_on & {*kept}), "failure", "counted only on the inner step that raised.")
    return Calls(runs, notes)


def _last_versions(spans: list[Span]) -> list[Span]:
    """One version of each span. Of one that is logged at its start and at its end, the end counts."""
    versions: dict[Any, Span] = {}
    for span in spans:
        key = (span.trace, span.id) if span.id else span
        if key not in versions or span.status != "unknown":
            versions[key] = span
    return list(versions.values())


def _steps(spans: list[Span]) -> tuple[list[Span], list[str]]:
    """The spans that are steps, each linked to the step around it, and a note on the rest."""
    steps = [span for span in spans if span.kind]
    others = [span for span in spans if not span.kind]
    if not steps:
        steps, notes = others, ["No span is marked as a GenAI operation, so each counts as a step."]
        for span in steps:
            span.kind = "code"
    elif failed := sum(span.failed for span in others):
        notes = counted(len(others), "span", f"left out, as no GenAI operation. {failed:,} of them failed.")
    else:
        notes = counted(len(others), "span", "left out, as no GenAI operation.")
    by_id = {(span.trace, span.id): span for span in spans if span.id}
    for span in steps:
        parent, seen = by_id.get((span.trace, span.parent_id)), {span}
        while parent and not parent.kind and parent not in seen:
            seen.add(parent)
            parent = by_id.get((parent.trace, parent.parent_id))
        span.parent = None if parent in seen else parent
    return steps, notes


def _children(steps: list[Span]) -> dict[Span | None, list[Span]]:
    children = defaultdict(list)
    for span in steps:
        children[span.parent].append(span)
    return children


def _traced_once(steps: list[Span]) -> list[Span]:
    """The steps, less the outer span of each call that two instrumentations traced.

    The inner span is the one to count, since an outer one may hold several tries.
    """
    unpaired: dict[Any, list[Span]] = defaultdict(list)
    for span in (span for span in steps if span.kind in ("model", "tool") and (span.tracer or span.response)):
        beside = unpaired[span.trace, span.parent, span.kind, span.response or span.model or span.name]
        beside[:] = [earlier for earlier in beside if earlier.end > span.start]
        if twin := next((earlier for earlier in beside if _side_by_side(earlier, span)), None):
            beside.remove(twin)
            span.parent = twin
        else:
            beside.append(span)
    children, outers = _children(steps), set()
    for outer in steps:
        inner = [span for span in children[outer] if _same_call(outer, span)]
        if not inner:
            continue
        outers.add(outer)
        if outer.failed:
            inner[-1].status, inner[-1].raised = "failed", outer.raised
        for span in inner:
            span.name = outer.name
        for span in children[outer]:
            span.parent = outer.parent
        children[outer.parent] += children[outer]
    return [span for span in steps if span not in outers]


def _side_by_side(earlier: Span, later: Span) -> bool:
    """Whether two spans that overlap are one call. Parallel calls have one tracer, and two responses."""
    return bool(later.response) or (earlier.tracer != later.tracer and later.end < math.inf)


def _same_call(outer: Span, inner: Span) -> bool:
    if outer.kind == inner.kind == "tool":
        return outer.name == inner.name
    return outer.kind == inner.kind == "model"


def _failed_within(span: Span, inside: list[Span]) -> bool:
    """Whether a failed step within a span accounts for its failure.

    It does not if the span went on past that step, and then raised an error of another type.
    """
    return any(
        step.failed and (step is inside[-1] or not step.raised or span.raised in ("", step.raised))
        for step in inside
    )


def _whole_runs(steps: list[Span], inside: dict[Span | None, list[Span]]) -> set[str]:
    """The names of the agents, and of the steps that hold all the rest of their trace."""
    outermost = defaultdict(list)
    for span in inside[None]:
        outermost[span.trace].append(span)
    wholes = [span for span in steps if span.kind == "agent" or outermost[span.trace] == [span]]
    return {span.name for span in wholes if inside[span]}
