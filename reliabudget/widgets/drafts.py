"""The draft of a design, which the page keeps in the browser so that it outlives the kernel.

A draft is the design's JSON file, with each record's comments under one more key. It is written on every move of
a slider, which YAML is too slow for, and only the records that changed are read again.
"""

import hashlib
import json
import os
import sys
from collections import Counter
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs
from uuid import uuid4
from weakref import WeakKeyDictionary

from reliabudget.design.blocks import Workflow
from reliabudget.design.errors import InputError
from reliabudget.design.files import disk
from reliabudget.design.files.writing import as_data
from reliabudget.design.record import R, Record, Remarks
from reliabudget.widgets.editor import Document

_COMMENTS = "#"
_designers_in_run: Counter[str] = Counter()


def _shell() -> Any:
    """The kernel's IPython shell, or None. Only a kernel has imported IPython, and the site has none."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def _notebook(opening: str) -> str:
    """The notebook's path, as VS Code or Jupyter tells the kernel. Failing that, its folder and first design."""
    in_vs_code = getattr(_shell(), "user_ns", {}).get("__vsc_ipynb_file__")
    return str(in_vs_code or os.environ.get("JPY_SESSION_NAME") or Path.cwd() / opening)


def _owner() -> dict[str, Any]:
    """What is the same about a Designer each time it is made: its cell and its turn there, or the app's link."""
    request = getattr(_shell(), "parent_header", {})
    cell = request.get("metadata", {}).get("cellId", "")
    run = request["header"]["msg_id"] if cell else ""
    _designers_in_run[run] += 1
    link = parse_qs(os.environ.get("QUERY_STRING", "")).get("design") or os.environ.get("RELIABUDGET_DESIGN")
    return {
        "cell": cell,
        "turn": _designers_in_run[run],
        "link": hashlib.sha256(ascii(link).encode()).hexdigest(),
    }


def _with_comments(record: Record) -> dict[str, Any]:
    comments = {key: remarks for key, remarks in record.remarks.items() if any(remarks)}
    return as_data(record) | {_COMMENTS: comments} if comments else as_data(record)


class Drafts:
    """One Designer's drafts. Each design that it opens has its own, so opening one never replaces another's."""

    def __init__(self, opening: str) -> None:
        self._whose = {"designer": uuid4().hex, "owner": _owner(), "notebook": _notebook(opening)}
        self._ids: WeakKeyDictionary[Document, str] = WeakKeyDictionary()
        self._read: dict[int, tuple[Record, dict[str, Any]]] = {}  # Holding a record keeps its id its own

    def of(self, flow: Workflow, document: Document) -> dict[str, Any]:
        earlier, self._read = self._read, {}

        def data_of(record: Record) -> dict[str, Any]:
            self._read[id(record)] = earlier.get(id(record)) or (record, _with_comments(record))
            return self._read[id(record)][1]

        return self._whose | {
            "id": self._ids.setdefault(document, uuid4().hex),
            "edited": flow != document.saved,
            "name": flow.name,
            "file": str(document.file or ""),
            "digest": document.digest,
            "download": disk.default_filename(flow, ".json"),
            "text": json.dumps(flow, default=data_of, ensure_ascii=False),
        }


def design_in_draft(text: str) -> Workflow:
    try:
        tree = json.loads(text)
    except ValueError:
        raise InputError("This draft is damaged, and cannot be restored.") from None
    plain = json.loads(text, object_hook=lambda data: {key: data[key] for key in data if key != _COMMENTS})
    return _commented(disk.from_bytes(json.dumps(plain, ensure_ascii=False).encode(), "draft.json"), tree)


def _commented(record: R, tree: dict[str, Any]) -> R:
    members = {
        key: list(map(_commented, each, tree[key]))
        for key, each in as_data(record).items()
        if isinstance(each, list) and each and isinstance(each[0], Record)
    }
    comments = {key: Remarks(*map(tuple, lines)) for key, lines in tree.get(_COMMENTS, {}).items()}
    # An option's change has a field called "replace", which hides the method.
    return Record.replace(record, **members).with_remarks({**record.remarks, **comments})
