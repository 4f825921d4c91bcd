"""From a file's tree to a workflow, with every error at its place."""

import re
from collections import Counter
from typing import Any

from reliabudget.design.blocks import (
    KINDS,
    MOST_BLOCKS,
    MOST_NESTING,
    TOO_DEEP,
    TOO_MANY_BLOCKS,
    Block,
    ListOf,
    Workflow,
)
from reliabudget.design.blocks.options import SomeFields
from reliabudget.design.errors import FieldError, InputError, quoted
from reliabudget.design.files.migration import from_format_1
from reliabudget.design.files.syntax import Entries, Entry
from reliabudget.design.record import END, WHOLE, Record, Remarks, specs
from reliabudget.design.values import NumbersByName, Probability, normal_key


def workflow_from(tree: Any, closing_comments: tuple[str, ...] = ()) -> Workflow:
    if not isinstance(tree, Entries):
        found = "is empty" if tree is None else "is not a workflow"
        raise InputError(f'{found}. A workflow has "name:" and then "steps:", with a list of blocks.')
    version = _by_key(tree, "").get("version")
    flow = _Reader(may_be_format_1=not version or version.value in (None, "1")).record(tree, None, "", 0)
    assert isinstance(flow, Workflow)
    return flow.with_remarks({**flow.remarks, END: Remarks(closing_comments)})


class _Reader:
    def __init__(self, may_be_format_1: bool) -> None:
        self.may_be_format_1 = may_be_format_1
        self.seen: Counter[str] = Counter()

    def record(self, written: Entries, member_of: ListOf | None, place: str, depth: int) -> Record:
        entries = _by_key(written, place)
        remarks = _take_remarks(written)
        try:
            record_type: type[Record] = Workflow
            if member_of:
                kind = entries.pop("kind", None) if not member_of.part else None
                record_type = member_of.type_named(kind and kind.value)
            fields = {}
            for key, entry in entries.items():
                holds = specs(record_type)[key].holds if key in specs(record_type) else None
                fields[key] = entry.value
                if isinstance(holds, ListOf) and isinstance(entry.value, list):
                    fields[key] = self.members(entry, holds, f"{place}{key}", depth)
                elif isinstance(holds, NumbersByName | SomeFields | Probability) and isinstance(
                    entry.value, Entries
                ):
                    fields[key] = self.table(entry.value, f"{place}{key} › ", depth)
                    remarks |= {f"{key}.{name}": each for name, each in _take_remarks(entry.value).items()}
            if self.may_be_format_1 and issubclass(record_type, Block):
                fields = from_format_1(fields)
            return record_type(**fields).with_remarks(remarks)
        except FieldError as error:
            at_fault = entries.get(error.field, written)
            if error.item is not None:
                at_fault = [each for each in entries[error.field].value if each][error.item]
            raise InputError(f"{_at(at_fault.line, place)}{error}") from None

    def table(self, written: Entries, place: str, depth: int) -> dict[str, Any]:
        lists = {key: each.holds for kind in KINDS.values() for key, each in specs(kind).items()}
        table = {}
        for key, entry in _by_key(written, place).items():
            table[key] = entry.value
            if isinstance(holds := lists.get(key), ListOf) and isinstance(entry.value, list):
                table[key] = self.members(entry, holds, f"{place}{key}", depth)
            elif isinstance(entry.value, Entries):  # A chance with its evidence
                table[key] = {name: each.value for name, each in _by_key(entry.value, place).items()}
        return table

    def members(self, entry: Entry, holds: ListOf, place: str, depth: int) -> list[Record]:
        self.seen[holds.item] += len(entry.value)
        if self.seen[holds.item] > MOST_BLOCKS:
            raise InputError(f"{_at(entry.line, place)}{entry.key}: {TOO_MANY_BLOCKS}")
        if depth > MOST_NESTING and entry.value:
            raise InputError(f"{_at(entry.line, place)}{entry.key}: {TOO_DEEP}")
        members = []
        for number, item in enumerate(entry.value, 1):
            if isinstance(item, Entries):
                members.append(
                    self.record(item, holds, f"{place} {number} › ", depth + (holds.item == "block"))
                )
            elif item is not None:
                raise InputError(
                    f"{_at(entry.line, place)}item {number} of {entry.key} is {quoted(item)}. "
                    "Give it fields, like {kind: model, name: Plan, p: 0.95}."
                )
        return members


def _at(line: int, place: str) -> str:
    """JSON has no line numbers to offer, so its places are positions in lists."""
    if line:
        return f"line {line}: "
    return f"{place.removesuffix(' › ')}: " if place else ""


def _by_key(written: Entries, place: str) -> dict[str, Entry]:
    entries: dict[str, Entry] = {}
    for before, entry in zip([None, *written.items], written.items, strict=False):
        key = normal_key(entry.key).lstrip("_")
        if key in entries:
            raise InputError(f"{_at(entry.line, place)}{quoted(key)} is given twice. Keep one.")
        if before and written.inline and entry.value is None and re.fullmatch(r"\d[\d.]*_?%?", key):
            whole = f"{before.value},{entry.key}" if isinstance(before.value, str) else entry.key
            raise InputError(
                f"{_at(entry.line, place)}{before.key}: inside {{ }} a comma splits {whole} in two. "
                f'Write it with no comma, or in quotes: "{whole}".'
            )
        if key != "<<":
            entries[key] = entry
    return entries


def _take_remarks(written: Entries) -> dict[str, Remarks]:
    """The comments by key. They are taken away, so that an alias does not repeat them."""
    remarks = {}
    for entry in written.items:
        remarks[normal_key(entry.key)], entry.remarks = entry.remarks, Remarks()
    if remarks:
        first, (above, beside) = next(iter(remarks.items()))
        remarks[WHOLE] = Remarks(above, beside if written.inline else ())
        remarks[first] = Remarks((), () if written.inline else beside)
    return remarks
