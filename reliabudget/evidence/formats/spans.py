"""The one path from any tool's spans to calls. A tool's part is a `SpanFormat`: where its fields are."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from reliabudget.evidence.formats.log import Format, Json, Log, counted
from reliabudget.evidence.readers.tables import column_key

_KINDS = {
    "model": "model llm chat chatmodel completion textcompletion generatecontent generation response",
    "tool": "tool executetool function",
    "human": "human",
    "agent": "agent invokeagent createagent invokeworkflow workflow",
    # OpenTelemetry's own kinds tell nothing, and the rest are no work of the agent's.
    "": "internal server client producer consumer unknown event score",
}
_KIND_OF = {word: kind for kind, words in _KINDS.items() for word in words.split()}
_FAILED = ("2", "2.0", "error", "status_code_error")
_ABSENT = object()


@lru_cache(maxsize=1_000)
def kind_of(text: str) -> str:
    """model, tool, human, agent or code; or nothing, for a span that is no step."""
    word = column_key(text).removeprefix("spankind")
    return _KIND_OF.get(word, "code") if word else ""


@dataclass(frozen=True, kw_only=True)
class SpanFormat:
    """Each field lists paths into a span, such as `status.code`. The first that holds a value counts.

    marks: a span has all the paths in one of these.
    within: the fields that hold spans, or hold what does. With `bare`, a span may also stand alone.
    error: text that only a failed span has. `raised` is the type of an error, which may have been handled.
    error_flags, result: where an error is reported as data, whatever the status says.
    plain: turns a span into plain fields, where the tool wraps them.
    """

    title: str
    marks: tuple[str, ...]
    within: str = ""
    bare: bool = True
    name: str = "name"
    tool_name: str = ""
    kind: str
    trace: str
    span: str
    parent: str
    session: str = ""
    start: str
    status: str = ""
    error: str = ""
    raised: str = ""
    error_flags: str = ""
    result: str = ""
    plain: Callable[[Json], Json] = dict

    @property
    def format(self) -> Format:
        return Format(self.title, lambda record: any(self._spans(record, self.bare)), self.read)

    @property
    def paths(self) -> set[str]:
        texts = [
            *self.marks,
            *(text for key, text in vars(self).items() if isinstance(text, str) and key != "title"),
        ]
        return {path for text in texts for path in text.split()}

    def is_span(self, record: Json) -> bool:
        return any(all(_at(record, path) is not _ABSENT for path in mark.split()) for mark in self.marks)

    def read(self, records: list[Json]) -> Log:
        spans = [self.plain(span) for record in records for span in self._spans(record, self.bare)]
        calls = [span | self._call(span) for span in spans]
        as_data = sum(call["error"] and call["success"] == "ok" for call in calls)
        notes = counted(
            as_data, "call", "that reported an error as data, not in its status, counted as failed."
        )
        return Log(spans, calls, call_notes=notes, shape="traces")

    def _spans(self, holder: Any, may_be_one: bool = True) -> Iterator[Json]:
        for each in holder if isinstance(holder, list) else [holder]:
            if isinstance(each, dict):
                if may_be_one and self.is_span(each):
                    yield each
                for field in self.within.split():
                    if field in each:
                        yield from self._spans(each[field])

    def _call(self, span: Json) -> Json:
        """Under the names that a table of calls is first searched for."""
        kind, status = str(_first(span, self.kind) or ""), str(_first(span, self.status)).lower()
        is_tool, error = kind_of(kind) == "tool", _first(span, self.error)
        raised = _raised(span) or _first(span, self.raised) or error
        flag = _first(span, self.error_flags)
        failed = error or status in _FAILED
        return {
            "name": (is_tool and _first(span, self.tool_name)) or _first(span, self.name) or "unnamed",
            "step_kind": kind,
            "success": "error" if failed else "skipped" if status == "pending" else "ok",
            "error": (bool(flag) and str(flag).lower() != "false")
            or (is_tool and _reports_error(_first(span, self.result))),
            "events": raised and "exception.type: " + re.split(r"[(:\n]", str(raised), maxsplit=1)[0],
            "run": _first(span, self.session),
            "trace_id": _first(span, self.trace),
            "span_id": _first(span, self.span),
            "parent_id": _first(span, self.parent),
            "start_time": _first(span, self.start),
        }


def _at(holder: Any, path: str) -> Any:
    """A field's own name may have dots in it. Of a list, the first item stands for it."""
    if isinstance(holder, list) and holder:
        holder = holder[0]
    if not isinstance(holder, dict):
        return _ABSENT
    if path in holder:
        return holder[path]
    field, _, rest = path.partition(".")
    return _at(holder[field], rest) if field in holder else _ABSENT


def _first(span: Json, paths: str) -> Any:
    for path in paths.split():
        value = _at(span, path)
        if value is not _ABSENT and value not in (None, "", [], {}):
            return value[0] if isinstance(value, list) else value
    return None


def _raised(span: Json) -> Any:
    """The type of the last exception among OpenTelemetry's events."""
    events = span.get("events")
    types = (
        [_first(event, "attributes.exception.type") for event in events] if isinstance(events, list) else []
    )
    return next(filter(None, reversed(types)), None)


def _reports_error(result: Any) -> bool:
    """As an MCP result does, or a LangChain tool message."""
    if isinstance(result, str) and "rror" in result:
        with suppress(ValueError, RecursionError):
            result = json.loads(result)
    return isinstance(result, dict) and (
        _first(result, "isError is_error") is True
        or (result.get("type"), result.get("status")) == ("tool", "error")
    )
