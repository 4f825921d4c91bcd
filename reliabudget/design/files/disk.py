"""Opening and saving workflow files."""

import errno
import os
import re
import secrets
import stat
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reliabudget.design.arguments import guarded
from reliabudget.design.blocks import Workflow
from reliabudget.design.diagrams.flowchart import MOST_CHARACTERS, starts_as_flowchart
from reliabudget.design.diagrams.reading import read_diagram
from reliabudget.design.errors import InputError
from reliabudget.design.files.reading import workflow_from
from reliabudget.design.files.syntax import parse_json, parse_yaml
from reliabudget.design.files.writing import as_json, as_yaml

if TYPE_CHECKING:
    import pandas as pd

MOST_BYTES = 5 * 2**20
SHEET_SUFFIXES = (".csv", ".tsv", ".xlsx")
DIAGRAM_SUFFIXES = (".mmd", ".mermaid", ".md", ".markdown")
_TOO_BIG = "is over the limit of 5 MB for a workflow file. Use repeat for copies, and shorten the notes."


def expanded(path: str | os.PathLike[str]) -> Path:
    """With ~ as the home folder. `Path.expanduser` would raise on a name such as Excel's "~$steps.xlsx"."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"Expected the path of a file, not a {type(path).__name__}.")
    return Path(os.path.expanduser(path))  # noqa: PTH111


def load(path: str | os.PathLike[str]) -> Workflow:
    """Open a workflow from a file.

    path: a YAML or .json file; a Mermaid flowchart, alone or in Markdown; or a .csv, .tsv or .xlsx with a row
    a block. A warning names any arrow that was simplified, and any column that no figure uses.

    >>> rb.save(rb.example("refund"), "refund.yaml")
    >>> rb.load("refund.yaml").name
    'Refund agent'
    """
    notes: list[str] = []
    flow = from_bytes(bytes_of(path), str(path), notes.append)
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return flow


def bytes_of(path: str | os.PathLike[str]) -> bytes:
    """A file, as far as it takes to tell that it is too big."""
    try:
        with expanded(path).open("rb") as file:
            return file.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path.") from None


def is_diagram(data: bytes, filename: str) -> bool:
    """Whether a file is named as a diagram is, or starts as a flowchart does."""
    start = _with_plain_newlines(data[:MOST_CHARACTERS].decode("utf-8-sig", "replace"))
    return Path(filename).suffix.lower() in DIAGRAM_SUFFIXES or starts_as_flowchart(start)


def _with_plain_newlines(text: str) -> str:
    return re.sub("\r\n?", "\n", text)


def from_bytes(data: bytes, filename: str, tell: Callable[[str], None] = warnings.warn) -> Workflow:
    """`tell` hears of anything in the file that was left unused or simplified."""
    suffix = Path(filename).suffix.lower()
    if len(data) > MOST_BYTES:
        raise InputError(f"{filename}: {_TOO_BIG}")
    if suffix in (*SHEET_SUFFIXES, ".xls"):  # The reader of sheets says what is wrong with the last.
        from reliabudget.evidence.kinds.sheets import workflow_from_sheet  # pandas is slow to import

        return workflow_from_sheet(data, filename, tell)
    try:
        text = data.decode("utf-8-sig")
        if is_diagram(data, filename):
            return read_diagram(_with_plain_newlines(text), Path(filename).stem.strip() or "Workflow", tell)
        return workflow_from(parse_json(text)) if suffix == ".json" else workflow_from(*parse_yaml(text))
    except UnicodeDecodeError:
        raise InputError(f"{filename}: is not UTF-8 text. Save it again with the encoding UTF-8.") from None
    except InputError as error:
        raise InputError(f"{filename}: {error}") from None


def to_bytes(flow: Workflow, filename: str) -> bytes:
    suffix = Path(filename).suffix.lower()
    if suffix in SHEET_SUFFIXES:
        raise InputError(
            f"{filename}: a spreadsheet cannot hold a whole workflow. Save it as .yaml or .json."
        )
    data = (as_json(flow) if suffix == ".json" else as_yaml(flow)).encode()
    if len(data) > MOST_BYTES:
        raise InputError(f"{filename}: {_TOO_BIG}")
    return data


def default_filename(flow: Workflow, suffix: str = ".yaml") -> str:
    return ("-".join(re.findall(r"\w+", flow.name.lower()))[:60] or "workflow") + suffix


@guarded
def save(flow: Workflow, path: str | os.PathLike[str]) -> None:
    """Save a workflow, with the comments that it was opened with. If saving fails, the old file stays.

    flow: the workflow.
    path: the file. It is JSON if the name ends in .json, and otherwise YAML.

    >>> rb.save(rb.example("refund"), "refund.json")
    >>> rb.load("refund.json") == rb.example("refund")
    True
    """
    if is_diagram(start_of(path), str(path)):
        raise InputError(f"{path}: a diagram cannot hold a design's numbers. Save it as .yaml or .json.")
    write_atomically(path, to_bytes(flow, str(path)))


def start_of(path: str | os.PathLike[str]) -> bytes:
    with suppress(OSError):  # Writing then says what is wrong.
        if expanded(path).is_file():
            with expanded(path).open("rb") as file:
                return file.read(MOST_CHARACTERS)
    return b""


def save_table(table: "pd.DataFrame | pd.Series[Any]", path: str | os.PathLike[str]) -> None:
    """Save a table as a spreadsheet. Text stays text, and never becomes a formula.

    table: any DataFrame or Series. Its index is saved too, unless that only numbers the rows.
    path: an .xlsx or .csv file.

    >>> rb.save_table(rb.evaluate(rb.example("refund")).budget, "budget.xlsx")
    """
    from reliabudget.design.files.spreadsheets import table_bytes

    with _writing(path):  # A workbook is put together in temporary files.
        write_atomically(path, table_bytes(table, expanded(path).suffix))


def write_atomically(path: str | os.PathLike[str], data: bytes) -> None:
    """A reader sees the old file or the new one, never half of either."""
    with _writing(path):
        target = Path(os.path.realpath(expanded(path)))
        mode = _mode_to_keep(target)
        draft = target.parent / f".reliabudget-{secrets.token_hex(8)}"
        file = draft.open("xb")
        try:
            with file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if mode is not None:
                draft.chmod(mode)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def _mode_to_keep(target: Path) -> int | None:
    """Renaming would replace a read-only file, a device or a loop of links without asking, so this asks."""
    try:
        mode = target.stat().st_mode
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(mode):
        raise OSError(errno.EINVAL, "it is not a plain file")
    if not (mode & 0o222 and os.access(target, os.W_OK)):
        raise OSError(errno.EACCES, "it is read-only")
    return stat.S_IMODE(mode)


@contextmanager
def _writing(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}). Save it somewhere else.") from None
