"""New, Open, Examples and Save, and the drafts of what is unsaved."""

import hashlib
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from reliabudget.design.blocks import Workflow
from reliabudget.design.diagrams.reading import read_diagram
from reliabudget.design.errors import InputError
from reliabudget.design.files import disk
from reliabudget.design.files.shipped import DATA, example, example_names
from reliabudget.widgets.drafts import design_in_draft
from reliabudget.widgets.editor import Document, Editor, State
from reliabudget.widgets.questions import over
from reliabudget.widgets.screen import Screen

_SAVED_AS = (".yaml", ".yml", ".json")
_OPENED = (*_SAVED_AS, *disk.DIAGRAM_SUFFIXES, *disk.SHEET_SUFFIXES)
_MOST_LISTED = 30


@cache
def _examples() -> dict[str, str]:
    """Each example's title. Only that line is read, since reading them whole would slow the site's start."""
    texts = {name: (DATA / "examples" / f"{name}.yaml").read_text("utf-8") for name in example_names()}
    return {name: text.partition("\nname: ")[2].splitlines()[0].strip('"') for name, text in texts.items()}


def _digest(file: Path) -> str:
    """Empty where there is no such file."""
    is_there = os.path.isfile(disk.expanded(file))  # noqa: PTH113  (`Path.is_file` raises on too long a name.)
    return hashlib.sha256(disk.bytes_of(file)).hexdigest() if is_there else ""


def opened(flow: Workflow, view: str = "steps") -> State:
    return State(flow, Document(flow, view=view))


def _from_bytes(data: bytes, filename: str, tell: Callable[[str], None]) -> State:
    if disk.is_diagram(data, filename):  # The page of questions says which arrows were simplified.
        return opened(disk.from_bytes(data, filename, lambda _: None), "questions")
    return opened(disk.from_bytes(data, filename, tell))


def from_disk(file: Path, tell: Callable[[str], None]) -> State:
    """Only a file that can hold all of the design becomes the one that it is saved to."""
    state = _from_bytes(disk.bytes_of(file), str(file), tell)
    if file.suffix.lower() in _SAVED_AS and state.document.view != "questions":
        state.document.file, state.document.digest = file, _digest(file)
    return state


class Filing:
    def __init__(
        self, editor: Editor, screen: Screen, reaches_disk: bool, turn_to: Callable[[str], None]
    ) -> None:
        self.editor, self.screen, self.reaches_disk, self._turn_to = editor, screen, reaches_disk, turn_to
        self._in_the_way = ""  # A file that saving would replace
        self._downloaded: Workflow | None = None
        self.on_list_files()

    @property
    def document(self) -> Document:
        return self.editor.state.document

    @property
    def filename(self) -> str:
        return str(self.document.file or disk.default_filename(self.editor.flow))

    @property
    def _is_unsaved(self) -> bool:
        """A download counts as saving only where there is no other way to save."""
        flow = self.editor.flow
        return flow != self.document.saved and (self.reaches_disk or flow != self._downloaded)

    def context(self) -> dict[str, Any]:
        return {
            "examples": _examples(),
            "openable": ",".join(_OPENED),
            "files": self._files,
            "unsaved": self._is_unsaved,
            "filename": self.filename,
            "reaches_disk": self.reaches_disk,
            "in_the_way": self._in_the_way,
        }

    def on_restore(self, draft: str, file: str, digest: str = "") -> None:
        """A draft goes back to its own file, and replaces it unasked only if the file has not changed since."""
        path = Path(file) if file and self.reaches_disk else None
        is_older = path and _digest(path) not in (digest, "")
        saved = self.document.saved if path and path == self.document.file and not is_older else None
        self._open(State(design_in_draft(draft), Document(saved, path, digest)))
        if is_older:
            verb = "is" if digest else "may be"
            self.screen.tell(f"This draft {verb} older than {file}. Undo goes back, and Save asks first.")

    def _open(self, state: State) -> None:
        was_unsaved, document = self._is_unsaved, self.document
        is_diagram = state.document.view == "questions"
        self.editor.enter(over(self.editor.state, state) if is_diagram else state)
        if is_diagram or not state.flow.steps:
            self.document.view = state.document.view
            self._turn_to("design")
        if was_unsaved and self.document is not document:
            self.screen.tell("Undo brings back your unsaved work.")
        self._in_the_way = ""

    def on_new(self) -> None:
        self._open(opened(Workflow("New design", steps=())))

    def on_example(self, name: str) -> None:
        self._open(opened(example(name)))

    def on_upload(self, filename: str, size: int) -> None:
        self._open(_from_bytes(self.screen.uploaded(filename, size), filename, self.screen.tell))

    def on_paste(self, text: str) -> None:
        try:
            flow = read_diagram(text, "Pasted diagram", lambda _: None)
        except InputError as error:
            raise InputError(f"The pasted text: {error}") from None
        self._open(opened(flow, "questions"))

    def on_list_files(self) -> None:
        """Finds the files beside the notebook that could hold a design, its own kinds first."""
        everything = Path().glob("[!.~]*") if self.reaches_disk else ()
        found = [file for file in everything if file.suffix.lower() in _OPENED]
        found.sort(key=lambda file: (file.suffix.lower() not in _SAVED_AS, file.name.lower()))
        self._files = [file.name for file in found[:_MOST_LISTED]]

    def on_open(self, path: str) -> None:
        """A name may be typed without its ending."""
        file = self._on_this_machine(path)
        spellings = (file.with_name(file.name + suffix) for suffix in ("", *_OPENED))
        self._open(from_disk(next(filter(_digest, spellings), file), self.screen.tell))

    def on_download(self) -> None:
        filename = disk.default_filename(self.editor.flow)
        self.screen.download(filename, disk.to_bytes(self.editor.flow, filename))
        self._downloaded = self.editor.flow

    def on_quick_save(self) -> None:
        if self.reaches_disk:
            self.on_save(self.filename)
        else:
            self.on_download()

    def on_save(self, path: str, replace: bool = False) -> None:
        """A file that holds anything but what was opened or last saved is replaced only when the user says so."""
        file, document = self._on_this_machine(path), self.document
        if file.suffix.lower() not in (*_SAVED_AS, *disk.SHEET_SUFFIXES):
            file = file.with_name(f"{file.name}.yaml")
        expected = document.digest if file == document.file else ""
        is_safe = replace or _digest(file) in ("", expected)
        self._in_the_way = "" if is_safe else str(file)
        if is_safe:
            disk.save(self.editor.flow, file)
            document.saved, document.file, document.digest = self.editor.flow, file, _digest(file)
            self.screen.tell(f"Saved as {file}.")

    def on_keep_file(self) -> None:
        self._in_the_way = ""

    def _on_this_machine(self, path: str) -> Path:
        if not self.reaches_disk:
            raise InputError("The app cannot reach the server's files. Upload and download instead.")
        if not Path(path.strip()).name:
            raise InputError("Type a file name first.")
        return Path(path.strip())
