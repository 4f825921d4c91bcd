"""What every tool's file is read into, and how a field is found in its JSON."""

import json
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from reliabudget.evidence.notes import counted

ABSENT = object()

Json = dict[str, Any]
# A table of the user's own, JSON of the user's own, a known tool's results, or a known tool's spans.
Shape = Literal["table", "records", "results", "traces"]

# How a call ended. One that "passed on" an error failed only because a step within it did.
Status = Literal["ok", "failed", "passed on", "paused", "skipped", "unknown"]


class Call(NamedTuple):
    name: str
    kind: str
    status: Status
    within: str | None = None


class Calls(NamedTuple):
    """Each run's calls in order, and what was assumed in reading them. A run may have none."""

    runs: dict[str, list[Call]]
    notes: list[str]


@dataclass(frozen=True)
class Log:
    """A record a trial, under the column names that a plain table would use, and `notes` on reading them.

    calls: reads the calls, if the file has any. It takes the fields that the user named, by role.
    """

    trials: Sequence[Json] = ()
    notes: Sequence[str] = ()
    calls: Callable[[Mapping[str, str]], Calls] | None = None
    shape: Shape = "results"
    title: str = "a table"


class Format(NamedTuple):
    """One tool's JSON: whether a record is the tool's, and how a file of such records is read."""

    title: str
    recognises: Callable[[Json], bool]
    read: Callable[[list[Json]], Log]


def unfinished(found: int, planned: int) -> list[str]:
    fate = "missing, so the run did not finish. They are not counted, and may be the hardest."
    return counted(max(0, planned - found), "planned trial", fate)


def told_apart(names: Sequence[str], details: Sequence[Hashable]) -> list[str]:
    """The names, with details added to those that stand for more than one thing."""
    meanings = defaultdict(set)
    for name, detail in zip(names, details, strict=True):
        meanings[name].add(detail)
    return [f"{n} {detail}" if len(meanings[n]) > 1 else n for n, detail in zip(names, details, strict=True)]


def at(holder: Any, path: str) -> Any:
    """The value at a path such as `status.code`, or ABSENT.

    A field's own name may have dots in it, a list's first item stands for it, and text may hold JSON.
    """
    if isinstance(holder, dict):
        if path in holder:
            return holder[path]
        field, _, rest = path.partition(".")
        return at(holder[field], rest) if field in holder else ABSENT
    if isinstance(holder, str) and holder.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return at(json.loads(holder), path)
    return at(holder[0], path) if isinstance(holder, list) and holder else ABSENT


def first(holder: Any, paths: str) -> Any:
    """The value at the first of some paths that has one, or None."""
    for path in paths.split():
        value = at(holder, path)
        if value is not ABSENT and value not in (None, "", [], {}):
            return value[0] if isinstance(value, list) else value
    return None


def tool_call(name: object, failed: object) -> Call:
    return Call(str(name or "unnamed tool"), "tool", "failed" if failed else "ok")


def trials_with_calls(
    trials: list[Json], notes: list[str], runs: list[tuple[str, list[Call]]], *assumed: str
) -> Log:
    """The log of a harness that keeps each trial's tool calls. `assumed` is about the calls alone."""
    names = told_apart([name for name, _ in runs], range(1, len(runs) + 1))
    found = Calls({name: calls for name, (_, calls) in zip(names, runs, strict=True)}, [*notes, *assumed])
    return Log(trials, notes, (lambda _: found) if any(found.runs.values()) else None)
