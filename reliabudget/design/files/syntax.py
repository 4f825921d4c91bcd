"""YAML or JSON text as a tree that knows its lines and comments.

Scalars stay text, so `name: no` is a name and each field decides how to read its own value. An alias is a
reference and is never expanded here, so an alias bomb costs no more than its text.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import yaml

from reliabudget.design.blocks import MOST_BLOCKS, MOST_NESTING, TOO_DEEP, TOO_MANY_BLOCKS
from reliabudget.design.errors import InputError
from reliabudget.design.record import Remarks

# A level of branches or lanes takes four levels of syntax, and each path is a mapping too.
_DEEPEST = 4 * (MOST_NESTING + 4)
MOST_MAPPINGS = 8 * MOST_BLOCKS  # A block, its path, and the evidence of its numbers
_LINE_BREAK = "\r\n|[\r\n\x85\u2028\u2029]"
_REMEDIES = {
    "```": "Remove the ``` fence around it.",
    "\t": "It has a tab. Indent with spaces.",
    "\u00a0": "It has a no-break space, as text copied from a web page does. Type that space again.",
}
_USUAL_REMEDY = (
    "Line up the indents, close each bracket, and quote text that holds : # , or starts with a symbol."
)


@dataclass
class Entry:
    key: str
    value: Any
    line: int = 0
    remarks: Remarks = field(default_factory=Remarks)


@dataclass
class Entries:
    """A mapping as written: in order, with any doubled keys."""

    items: list[Entry]
    line: int = 0
    inline: bool = False

    def __str__(self) -> str:
        return "{…}"


def parse_json(text: str) -> Any:
    if not text.strip():
        return None
    try:
        return json.loads(
            text, object_pairs_hook=lambda pairs: Entries([Entry(*pair) for pair in pairs]), parse_int=str
        )
    except json.JSONDecodeError as error:
        raise InputError(
            f"line {error.lineno}: not valid JSON ({error.msg}). Check the commas, quotes and brackets there."
        ) from None
    except RecursionError:
        raise InputError(f"steps: {TOO_DEEP}") from None


def parse_yaml(text: str) -> tuple[Any, tuple[str, ...]]:
    """The tree, and the comments that follow its last key."""
    tree = _Tree(yaml.parse(text, yaml.CSafeLoader))
    try:
        documents = [root for root in tree.documents() if root is not None]
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        begun = error.context_mark.line + 1 if error.context_mark else line
        nearby = "\n".join(re.split(_LINE_BREAK, text)[max(0, min(begun, line - 1) - 1) : line])
        remedy = next((remedy for sign, remedy in _REMEDIES.items() if sign in nearby), _USUAL_REMEDY)
        problem = error.problem if begun == line else f"{error.problem}, from line {begun}"
        raise InputError(f"line {line}: not valid YAML ({problem}). {remedy}") from None
    except yaml.YAMLError:
        raise InputError("holds a control character. Save it as plain UTF-8 text.") from None
    if len(documents) > 1:
        raise InputError("holds several documents, split by ---. Keep one workflow in a file.")
    return next(iter(documents), None), tree.attach_comments(text)


class _Tree:
    def __init__(self, events: Iterator[Any]) -> None:
        self.events = events
        self.anchors: dict[str, Any] = {}
        self.mappings = 0
        self.first_entry: dict[int, Entry] = {}
        self.text_ends: dict[int, int | None] = {}

    def documents(self) -> Iterator[Any]:
        for event in self.events:
            if isinstance(event, yaml.NodeEvent):
                yield self.node(event, 0)

    def node(self, event: Any, depth: int) -> Any:
        line = event.start_mark.line + 1
        if depth > _DEEPEST:
            raise InputError(f"line {line}: steps: {TOO_DEEP}")
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise InputError(f"line {line}: *{event.anchor} has no finished &anchor before it. Add one.")
            return self.anchors[event.anchor]
        if event.tag and not re.search(r":(str|int|float|bool|map|seq)$", event.tag):
            raise InputError(f"line {line}: the tag {event.tag} is not read. Remove it, or quote the text.")
        if isinstance(event, yaml.ScalarEvent):
            value: Any = self.scalar(event)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self.node(item, depth + 1) for item in self.until_closed()]
        else:
            value = self.mapping(event, line, depth)
        if event.anchor:
            self.anchors[event.anchor] = value
        return value

    def until_closed(self) -> Iterator[Any]:
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            yield event

    def scalar(self, event: Any) -> str | None:
        start, end = event.start_mark, event.end_mark
        if event.value or event.style:
            header = event.style in ("|", ">")
            self.text_ends |= dict.fromkeys(range(start.line + 1 + header, end.line + 1))
            self.text_ends[end.line + 1] = end.column
        return None if not event.style and event.value in ("", "~", "null", "Null", "NULL") else event.value

    def mapping(self, event: Any, line: int, depth: int) -> Entries:
        self.mappings += 1
        if self.mappings > MOST_MAPPINGS:
            raise InputError(f"line {line}: steps: {TOO_MANY_BLOCKS}")
        own: list[Entry] = []
        merged: dict[str, Entry] = {}
        for key in self.until_closed():
            entry = Entry(self.node(key, depth + 1), None, key.start_mark.line + 1)
            if not isinstance(entry.key, str):
                raise InputError(f"line {entry.line}: a key must be a word. Check the colons and brackets.")
            self.first_entry.setdefault(entry.line, entry)
            entry.value = self.node(next(self.events), depth + 1)
            own.append(entry)
            if entry.key == "<<":
                for source in reversed(entry.value if isinstance(entry.value, list) else [entry.value]):
                    if not isinstance(source, Entries):
                        raise InputError(f"line {entry.line}: << needs the alias of a set of fields.")
                    merged |= {each.key: each for each in source.items}
            if len(own) + len(merged) > 100:
                raise InputError(f"line {line}: over 100 keys in one place. This is not a workflow file.")
        for entry in own:
            merged.pop(entry.key, None)
        return Entries([*own, *merged.values()], line, bool(event.flow_style))

    def attach_comments(self, text: str) -> tuple[str, ...]:
        """Give each comment to the key beside it, or else to the next one. Returns those left over."""
        above: list[str] = []
        for line, content in enumerate(re.split(_LINE_BREAK, text), 1):
            text_end = self.text_ends.get(line, 0)
            comment = [] if text_end is None else re.findall(r"#.*", content[text_end:].rstrip())
            if entry := self.first_entry.get(line):
                entry.remarks, above = Remarks(tuple(above), tuple(comment)), []
            else:
                above += comment
        return tuple(above)
