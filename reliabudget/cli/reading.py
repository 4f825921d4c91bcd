"""The flags that say how a table is read, and a reader's questions in terms of them."""

import shlex
from typing import Annotated, Any

from typer import Option

from reliabudget.design.errors import InputError, quoted

Columns = Annotated[
    list[str] | None,
    Option(
        "--column",
        metavar="ROLE=NAME",
        help="Name a column. ignore=NAME sets one aside, and ROLE= says that there is none. Repeatable.",
    ),
]
Totals = Annotated[str, Option(help='Rows that look like totals: "ask", or "keep" them.')]

_NOT_ROLES = ("source", "filename", "errors", "pick", "pass_mark", "progress", "totals", "blanks", "mapping")


def named_columns(pairs: list[str] | None) -> dict[str, Any]:
    columns: dict[str, list[str]] = {}
    for pair in pairs or ():
        role, equals, name = pair.partition("=")
        role = role.strip().lower()
        if not equals or role in _NOT_ROLES:
            raise InputError(
                f"--column takes a role and a column's name, such as task=Case, not {quoted(pair)}."
            )
        columns.setdefault(role, []).extend(filter(None, [name]))
    return columns


def as_flags(option: str, value: Any) -> str:
    """One of a reader's options as it is typed in a shell."""
    if option in ("totals", "blanks"):
        return f"--{option} {value}"
    if option == "mapping":
        return " ".join(f"--map {shlex.quote(f'{word}={meaning}')}" for word, meaning in value.items())
    names = value if isinstance(value, list) else [value or ""]
    return " ".join(f"--column {shlex.quote(f'{option}={name}')}" for name in names)
