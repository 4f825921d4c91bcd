"""The files that were dropped, and what the user has said about how to read each.

A browser has no pandas, so `uses`, which needs it, is imported only once there is a file.
"""

from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any, ClassVar

from reliabudget.design.blocks import Workflow
from reliabudget.design.record import Record, declared, spec
from reliabudget.design.values import Amount, Choice, Count, Probability
from reliabudget.widgets.background import ELSEWHERE
from reliabudget.widgets.forms import Form
from reliabudget.widgets.tabs.section import Section
from reliabudget.widgets.workspace import Workspace


@declared
class Settings(Record):
    kind: ClassVar[str] = "settings"
    errors: str = spec(
        Choice(("fail", "drop")), "Errored trials", "They fail, or are dropped.", default="fail"
    )
    pass_mark: float | None = spec(
        Amount(), "Pass mark", "The least score that passes, if not 1.", default=None
    )
    forecast: int = spec(
        Count(1, 1000), "Forecast up to k", "Past the trials run, it is a forecast.", default=8
    )
    k: int = spec(Count(1, 1000), "Compare files at k", "Choose it before you look.", default=1)
    by: str = spec(Choice(("systematic", "correlation")), "Calibrate by", "", default="systematic")
    margin: float = spec(Probability(), "Margin", "How much worse than the design still passes.", default=0)


@declared
class Sheet(Record):
    kind: ClassVar[str] = "sheet"
    tasks: int = spec(Count(1, 10_000), "Tasks", "", default=20)
    trials: int = spec(Count(1, 100), "Tries of each", "", default=3)


@dataclass(eq=False)
class Upload:
    """`options` are its reader's. They are replaced and never changed, since a job knows them by identity."""

    name: str
    data: bytes
    kind: str = ""  # Until the user says, the likeliest
    system: str = ""
    options: dict[str, Any] = field(default_factory=dict)
    settings: Form[Settings] = field(default_factory=lambda: Form("settings", Settings("settings")))
    table: Any = None  # What it holds, once it has been opened
    reading: Any = None  # The `uses.Reading` that is on show, to which its menus and answers refer


class Menus(Form[Record]):
    """A file's menus. A key is "kind", "system", "role HEADING" or "word WORD"."""

    def __init__(self, file: Upload) -> None:
        super().__init__("file", Record("file"))
        self.file = file

    def set(self, key: str, value: Any) -> None:
        file, (menu, _, subject) = self.file, key.partition(" ")
        if menu == "kind":
            file.kind, file.options, file.system = value, {}, ""
        elif menu == "system":
            file.system = value
        elif menu == "role":
            file.options = file.reading.layout.with_role(file.options, subject, value)
        elif value:
            file.options = file.options | {"mapping": file.options.get("mapping", {}) | {subject: value}}


def _sheet(flow: Workflow, size: Sheet) -> bytes:
    from reliabudget.evidence.grading_sheet import sheet_bytes

    return sheet_bytes(flow, size.tasks, size.trials, ".xlsx")


class Files(Section):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.files: dict[str, Upload] = {}  # By name, oldest first
        self.sheet = Form("sheet", Sheet("sheet"))
        self.elsewhere = "" if find_spec("pandas") else ELSEWHERE
        self.on_show_file("")

    def on_evidence(self, filename: str, size: int) -> None:
        data = self.workspace.screen.uploaded(filename, size)
        name, copies = filename, 1
        while name in self.files and self.files[name].data != data:  # Two runs of a harness write one name.
            copies += 1
            name = f"({copies}) {filename}"
        self.files.pop(name, None)
        self.files[name] = Upload(name, data)
        self.on_show_file(name)

    def on_show_file(self, name: str) -> None:
        self.file = self.files.get(name)
        self.forms = [self.sheet, self.file.settings, Menus(self.file)] if self.file else [self.sheet]

    def on_remove_file(self, name: str) -> None:
        self.files.pop(name, None)
        self.on_show_file(next(reversed(self.files), ""))

    def on_answer_file(self, label: str) -> None:
        if self.file and self.file.reading.question:
            for answer in self.file.reading.question.answers:
                if answer.label == label:
                    self.file.options = answer.added_to(self.file.options)

    def on_read_afresh(self) -> None:
        if self.file:
            self.file.options = {}

    def on_empty_sheet(self) -> None:
        self.download("-grades.xlsx", _sheet, self.sheet.record)

    def context(self) -> dict[str, Any]:
        shown = {"files": self.files, "file": self.file, "sheet": self.sheet, "elsewhere": self.elsewhere}
        if not self.file:
            return shown
        from reliabudget.widgets.tabs.evidence.uses import uses_of

        others = [each for each in self.files.values() if each is not self.file]
        return shown | uses_of(self.file, others, self.workspace)
