"""The kernel's part, in the page's worker: it makes the widgets, and carries their messages."""

import gc
import json
import os
import threading
from pathlib import Path
from typing import Any

import js
from jinja2 import ModuleLoader
from pyodide.ffi import to_js

from web.browser import stand_ins, turns

_ROOT = Path(__file__).parents[2]
_widgets: dict[str, Any] = {}


def start(address: str) -> None:
    """`address` is the page's, without what follows its #."""
    stand_ins.install(_ROOT / "vega.js")
    vars(threading).update(Event=turns.Event, Thread=turns.Thread)
    os.environ["JPY_SESSION_NAME"] = address  # A page keeps its own drafts, as a notebook does.

    from reliabudget.views.report.pages import _environment

    _environment().loader = ModuleLoader(_ROOT / "templates")


def _design(value: dict[str, Any]) -> Any:
    from reliabudget.design.files.disk import from_bytes

    return from_bytes(value["$design"].encode(), "design.yaml") if "$design" in value else value


def _made(kind: str, args: list[Any], kwargs: dict[str, Any]) -> Any:
    import reliabudget as rb

    if kind == "link":
        from reliabudget.widgets.app import linked_designer

        os.environ["QUERY_STRING"] = args[0]  # Each link has its own drafts.
        return linked_designer(*args)
    if kind == "Designer":
        from reliabudget.widgets.app import VisitorsDesigner

        return VisitorsDesigner(*args, **kwargs)
    return getattr(rb, kind)(*args, **kwargs)


def make(name: str, recipe: str, site: str) -> None:
    """`recipe` is a widget's kind and arguments, as JSON. `site` is where links lead, if it is published."""
    _widgets[name] = widget = _made(*json.loads(recipe, object_hook=_design))
    widget._screen.address = site
    widget._screen.page_copy = lambda design: js.pageCopy(design).to_bytes()
    _post(name)
    gc.freeze()  # Modules live as long as the page, so no collection need go through them again.


def receive(name: str, message: str, buffers: Any) -> None:
    widget = _widgets[name]
    widget.receive(widget, json.loads(message), [each.to_bytes() for each in buffers])
    _post(name)
    turns.collect_if_due()


def _post(name: str) -> None:
    widget = _widgets[name]
    reply, attachments = widget.replies.pop() if widget.replies else (None, [])
    js.answer(name, json.dumps({"changes": widget.changes(), "reply": reply}), to_js(attachments))
