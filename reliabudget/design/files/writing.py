"""From a workflow to the text of a file, laid out as a person would write it."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

import yaml

from reliabudget.design.blocks import Block, Workflow
from reliabudget.design.estimate import Estimate
from reliabudget.design.record import END, WHOLE, Record, Remarks, specs

_WIDTH = 100
_EARLY = ("version", "kind", "name", "description", "target", "p", "catch", "items")
_LISTS = ("steps", "fallback", "paths", "options", "changes", "lanes")
_LATE = ("cost", "seconds", "repeat", "category", "basis", "source", "origin", "note", *_LISTS)


def as_data(record: Record) -> dict[str, Any]:
    """Plain values only: what differs from a default, and what a hand-written file spelled out."""
    spelled = {key: getattr(record, key) for key in specs(type(record)) if key in record.remarks}
    if isinstance(record, Block):
        spelled |= {"kind": record.kind, "basis": None, "origin": None}  # Its numbers carry their own.
    fields = {key: value for key, value in (spelled | record.stated()).items() if value is not None}
    if isinstance(record, Workflow):
        fields |= {"version": record.version, "name": record.name, "target": record.target}
        if record.options:  # Whatever is saved must open again.
            fields["options"] = record.with_stale_options_shelved().options
    order = [*_EARLY, *(key for key in fields if key not in _EARLY + _LATE), *_LATE]
    return {key: _plain(fields[key]) for key in order if key in fields}


def _chance(chance: Estimate) -> Any:
    """A plain number stays plain. One that has more evidence than its text shows is a mapping."""
    text = {"true": True, "false": False}.get(chance.written, chance.written)
    fields = {"value": text if chance.written else _plain(float(chance))}
    if chance.range and not chance.written:
        fields["range"] = " to ".join(repr(float(end)) for end in chance.range)
    if chance.has_record:
        fields["basis"] = chance.basis
    if chance.origin:
        fields["origin"] = chance.origin
    return fields if len(fields) > 1 else fields["value"]


def _plain(value: Any) -> Any:
    if isinstance(value, Estimate):
        return _chance(value)
    if isinstance(value, float):
        return int(value) if value.is_integer() else float(value)
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, tuple):
        return value[0] if len(value) == 1 and isinstance(value[0], str | int) else list(value)
    return value


def as_json(flow: Workflow) -> str:
    return json.dumps(flow, default=as_data, indent=1, ensure_ascii=False) + "\n"


def as_yaml(flow: Workflow) -> str:
    whole = flow.remarks.get(WHOLE, Remarks())
    lines = [*whole.above, *whole.beside, *_lines(as_data(flow), flow.remarks)]
    return "\n".join([*lines, *flow.remarks.get(END, Remarks()).above, ""])


def _scalar(value: Any) -> str:
    # YAML 1.2 takes more plain text for numbers than the 1.1 rules of the dumper do.
    quote = isinstance(value, str) and (not value.isprintable() or re.fullmatch(r"[\d.+-][\w.+-]*", value))
    text = yaml.dump(
        [value],
        Dumper=yaml.SafeDumper,
        default_flow_style=True,
        default_style='"' if quote else None,
        allow_unicode=True,
        width=float("inf"),
    )
    return text.strip()[1:-1]


def _commented(line: str, remarks: Remarks) -> list[str]:
    return [*remarks.above, "  ".join([line, *remarks.beside])]


def _lines(data: dict[str, Any], remarks: Mapping[str, Remarks]) -> Iterator[str]:
    for key, each in remarks.items():
        if key.partition(".")[0] not in {*data, WHOLE, END}:
            yield from (*each.above, *each.beside)
    for key, value in data.items():
        own = remarks.get(key, Remarks())
        if isinstance(value, list) and value and isinstance(value[0], str | int):
            yield from _commented(f"{key}: [{', '.join(map(_scalar, value))}]", own)
        elif isinstance(value, list):
            yield from _commented(f"{key}:" if value else f"{key}: []", own)
            yield from (f"  {line}" for member in value for line in _member(member))
        elif isinstance(value, dict):
            inner = {
                name.partition(".")[2]: each for name, each in remarks.items() if name.startswith(f"{key}.")
            }
            whole = inner.get(WHOLE, Remarks())
            yield from _commented(f"{key}:" if value else f"{key}: {{}}", own)
            yield from (f"  {line}" for line in (*whole.above, *whole.beside, *_lines(value, inner)))
        else:
            yield from _commented(f"{key}: {_scalar(value)}", own)


def _member(record: Record) -> list[str]:
    data = as_data(record)
    whole = record.remarks.get(WHOLE, Remarks())
    lines = list(_lines(data, record.remarks))
    has_comments = any(any(each) for key, each in record.remarks.items() if key != WHOLE)
    if len(lines) == len(data) and not has_comments and sum(len(line) + 2 for line in lines) <= _WIDTH:
        return _commented(f"- {{{', '.join(lines)}}}", whole)
    first = next(i for i, line in enumerate(lines) if not line.startswith("#"))
    opening = Remarks((*whole.above, *lines[:first]), whole.beside)
    return [*_commented(f"- {lines[first]}", opening), *(f"  {line}" for line in lines[first + 1 :])]
