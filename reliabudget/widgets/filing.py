"""The Designer's Examples, Open and Save menus, and its drafts."""

import dataclasses
import os
from functools import cache
from pathlib import Path
from typing import Any

from reliabudget.design.blocks import Workflow
from reliabudget.design.errors import InputError
from reliabudget.design.files import disk
from reliabudget.design.files.shipped import example, example_names
from reliabudget.widgets.drafts import Drafts, design_in_draft
from reliabudget.widgets.editor import Document, Editor, State
from reliabudget.widgets.screen import Screen


@cache
def _examples() -> dict[str, str]:
    return {name: example(name).name for name in example_names()}


def _contents(file: Path) -> bytes | None:
    if not file.expanduser().is_file():
        return None
    with file.expanduser().open("rb") as opened:
        return opened.read(disk.MOST_BYTES)


def opened(source: Workflow | str | os.PathLike[str]) -> State:
    if not isinstance(source, str | os.PathLike):
        return State(source, Document(source))
    flow, file = disk.load(source), Path(source)
    is_sheet = file.suffix.lower() in disk.SHEET_SUFFIXES
    return State(flow, Document(flow) if is_sheet else Document(flow, file, _contents(file)))


class Filing:
    def __init__(self, editor: Editor, screen: Screen, reaches_disk: bool) -> None:
        self.editor, self.screen, self.reaches_disk = editor, screen, reaches_disk
        self.in_the_way = ""
        self._drafts = Drafts()

    @property
    def document(self) -> Document:
        return self.editor.state.document

    def context(self) -> dict[str, Any]:
        return {
            "examples": _examples(),
            "unsaved": self.editor.flow != self.document.saved,
            "filename": str(self.document.file or disk.default_filename(self.editor.flow)),
            "reaches_disk": self.reaches_disk,
            "in_the_way": self.in_the_way,
        }

    def keep(self) -> None:
        """Hands the page the design as it now is, to keep in the browser."""
        self.screen.keep(self._drafts.of(self.editor.flow, self.document))

    def on_restore(self, draft: str, file: str) -> None:
        """It comes as a document of its own, so that saving it never replaces a file that it was not made from."""
        current = self.document
        document = dataclasses.replace(current) if file == str(current.file) else Document(current.saved)
        self.editor.enter(State(design_in_draft(draft), document))
        self.in_the_way = ""

    def _open(self, source: Workflow | Path) -> None:
        state = opened(source)
        if self.editor.flow != self.document.saved:
            self.screen.tell("Opened. Undo brings back your unsaved work.")
        self.editor.enter(state)
        self.in_the_way = ""

    def on_example(self, name: str | None) -> None:
        self._open(example(name) if name else Workflow("New workflow", steps=()))

    def on_upload(self, filename: str, size: int) -> None:
        self._open(disk.from_bytes(self.screen.uploaded(filename, size), filename))

    def on_open(self, path: str) -> None:
        self._open(self._on_this_machine(path))

    def on_download(self) -> None:
        filename = disk.default_filename(self.editor.flow)
        self.screen.download(filename, disk.to_bytes(self.editor.flow, filename))
        self.document.saved = self.editor.flow

    def on_save(self, path: str, replace: bool = False) -> None:
        """A file that holds anything but what was opened or last saved is replaced only when the user says so."""
        file, document = self._on_this_machine(path), self.document
        if file.suffix.lower() not in (".yaml", ".yml", ".json", *disk.SHEET_SUFFIXES):
            file = file.with_name(f"{file.name}.yaml")
        is_safe = replace or _contents(file) in (None, document.on_disk if file == document.file else None)
        self.in_the_way = "" if is_safe else str(file)
        if is_safe:
            disk.save(self.editor.flow, file)
            document.saved, document.file, document.on_disk = self.editor.flow, file, _contents(file)
            self.screen.tell(f"Saved as {file}.")

    def on_keep_file(self) -> None:
        self.in_the_way = ""

    def _on_this_machine(self, path: str) -> Path:
        if not self.reaches_disk:
            raise InputError("The app cannot reach the server's files. Upload and download instead.")
        if not Path(path.strip()).name:
            raise InputError("Type a file name first.")
        return Path(path.strip())
