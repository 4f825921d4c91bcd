"""What the commands print."""

import json
import os
import re
import sys
from typing import Annotated

import typer

from reliabudget.design.errors import InputError

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]

# Our own signs, for output in an encoding that lacks them, such as a file or a pipe on Windows.
_PLAIN = {
    "−": "-",
    "→": "->",
    "∞": "inf",
    "×": "x",
    "≥": ">=",
    "≤": "<=",
    "ⁿ": "^n",
    "“": '"',
    "”": '"',
    "…": "...",
}


def show(text: str, err: bool = False) -> None:
    """Names come from users' files, so control characters in them must not reach the terminal."""
    stream = sys.stderr if err else sys.stdout
    plain = {ord(sign): spelt for sign, spelt in _PLAIN.items() if not sign.encode(stream.encoding, "ignore")}
    try:
        print(re.sub("[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text).translate(plain), file=stream, flush=True)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # Or Python fails on it again as it exits.
        if not err and not isinstance(error, BrokenPipeError):  # As with `| head`, whose reader has enough
            raise InputError(f"The output cannot be written ({error.strerror}).") from None


def show_json(data: object) -> None:
    show(json.dumps(data, indent=2))
