"""What the commands print, and where they may write."""

import json
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from zipfile import BadZipFile

import typer

from reliabudget.design.blocks import Workflow
from reliabudget.design.edits import walk
from reliabudget.design.errors import InputError
from reliabudget.design.files import disk

if TYPE_CHECKING:
    import pandas as pd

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


def show_result(as_json: bool, data: object, lines: list[str]) -> None:
    show(json.dumps(data, indent=2) if as_json else "\n".join(lines))


def check_output(output: Path, *inputs: Path | None, earlier: Callable[[Path], bool] | None = None) -> None:
    """Refuse an output that would replace an input, or anything but an `earlier` version of itself."""
    file = disk.expanded(output)
    if not os.path.isfile(file) or not file.stat().st_size:  # noqa: PTH113 (Path raises on a locked folder)
        return
    sources = [disk.expanded(each) for each in inputs if each]
    if any(source.exists() and source.samefile(file) for source in sources):
        raise InputError(f"{output} is also an input, and would be lost. Choose another name.")
    if not (earlier and earlier(file)):
        raise InputError(
            f"{output} holds other work, which would be lost. Choose another name, or delete it."
        )


def write_design(flow: Workflow, output: Path, *inputs: Path | None) -> None:
    """It may replace a design with the same title and some of the same blocks, unless that is among the inputs."""

    def is_this_design(file: Path) -> bool:
        if file.suffix.lower() in (*disk.SHEET_SUFFIXES, *disk.DIAGRAM_SUFFIXES):
            return False
        try:
            earlier = disk.load(file)
        except InputError:  # Traces and results are JSON too.
            return False
        was, now = ({block.name for _, block in walk(each)} for each in (earlier, flow))
        return earlier.name == flow.name and (was == now or not was.isdisjoint(now))

    check_output(output, *inputs, earlier=is_this_design)
    disk.save(flow, output)


def write_table(table: "pd.DataFrame", output: Path, *inputs: Path | None) -> None:
    """It may replace a table with the same headings."""
    import pandas as pd

    def has_these_headings(file: Path) -> bool:
        read = pd.read_excel if file.suffix.lower() == ".xlsx" else pd.read_csv
        try:
            return list(read(file, nrows=0)) == list(table)
        except (OSError, ValueError, BadZipFile):
            return False

    check_output(output, *inputs, earlier=has_these_headings)
    disk.save_table(table, output)


def is_report(file: Path) -> bool:
    return b"decision report</title>" in disk.start_of(file)
