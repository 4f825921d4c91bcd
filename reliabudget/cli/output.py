"""What the commands print, and where they may write."""

import json
import os
import re
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from reliabudget.design.errors import InputError
from reliabudget.design.files import disk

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


def check_output(output: Path, kind: Literal["workflow", "report", "table"], *inputs: Path | None) -> None:
    """Refuse an output that would replace one of the inputs, or a file of another kind."""
    file = disk.expanded(output)
    if not os.path.isfile(file) or not file.stat().st_size:  # noqa: PTH113 (Path raises on a locked folder)
        return
    sources = [disk.expanded(each) for each in inputs if each]
    if any(source.exists() and source.samefile(file) for source in sources):
        raise InputError(f"{output} is also an input, and would be lost. Choose another name.")
    if not _holds(file, kind):
        raise InputError(f"{output} is not a {kind}, and would be lost. Choose another name.")


def _holds(file: Path, kind: str) -> bool:
    if kind == "report":
        return file.suffix.lower() in (".html", ".htm")
    if file.suffix.lower() in disk.SHEET_SUFFIXES:
        return kind == "table"
    if file.suffix.lower() in disk.DIAGRAM_SUFFIXES:
        return False
    try:
        disk.load(file)  # Traces and results are JSON too, so a name does not tell.
    except InputError:
        return False
    return kind == "workflow"
