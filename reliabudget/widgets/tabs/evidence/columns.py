"""The boxes in which a user names an uploaded table's columns."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from reliabudget.design.record import Record, declared, spec
from reliabudget.design.values import Text
from reliabudget.widgets.forms import Form

_PREFIX = "column_"


@cache
def _columns(*roles: str) -> type[Record]:
    boxes = {_PREFIX + role: spec(Text(), f"Column for {role}", "", default="") for role in roles}
    return declared(
        type("Columns", (Record,), {"kind": "columns", "__annotations__": dict.fromkeys(boxes, str), **boxes})
    )


def columns_form(name: str, roles: Iterable[str]) -> Form[Record]:
    """A box for every role that a reader knows, so that its messages never ask for one that is not there."""
    return Form(name, _columns(*roles)("columns"))


def named_in(columns: Record) -> dict[str, Any]:
    typed = {key.removeprefix(_PREFIX): text for key, text in columns.stated().items() if key != "name"}
    return {role: None if text.strip().lower() == "none" else text for role, text in typed.items()}
