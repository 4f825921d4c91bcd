"""The file format as JSON Schema, for editors."""

from typing import Any

from reliabudget.design.blocks import KINDS, Block, Change, Lane, Option, Path, Workflow
from reliabudget.design.record import REQUIRED, Record, specs


def json_schema() -> dict[str, Any]:
    by_kind = [
        {"if": {"properties": {"kind": {"const": kind}}}, "then": {"$ref": f"#/$defs/{kind}"}}
        for kind in KINDS
    ]
    block = {"type": "object", "required": ["kind"], "properties": {"kind": {"enum": list(KINDS)}}}
    records: list[type[Record]] = [*KINDS.values(), Path, Lane, Option, Change]
    parts = {each.kind: _object(each) for each in records}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "reliabudget workflow",
        **_object(Workflow),
        "$defs": {"block": block | {"allOf": by_kind}, **parts},
    }


def _object(record_type: type[Record]) -> dict[str, Any]:
    fields = specs(record_type)
    properties = {key: {"description": each.help, **each.holds.schema()} for key, each in fields.items()}
    if issubclass(record_type, Block):
        properties["kind"] = {"const": record_type.kind}
    required = [key for key, each in fields.items() if each.default is REQUIRED]
    return {"type": "object", "required": required, "properties": properties, "additionalProperties": False}
