"""A table of graded tries: an empty one for this design, and a filled one turned into its numbers."""

from typing import Any, ClassVar

from reliabudget.analysis.outcomes import success
from reliabudget.design.blocks import Workflow
from reliabudget.design.record import Record, declared, spec
from reliabudget.design.values import Count
from reliabudget.evidence.filling import fill_steps
from reliabudget.evidence.grades import GRADES, Grades, read_grades
from reliabudget.evidence.grading_sheet import HOW_TO_GRADE, sheet_bytes
from reliabudget.widgets.forms import Form
from reliabudget.widgets.tabs.evidence.columns import columns_form, named_in
from reliabudget.widgets.tabs.section import Section
from reliabudget.widgets.workspace import Workspace


@declared
class Sheet(Record):
    kind: ClassVar[str] = "sheet"
    tasks: int = spec(Count(1, 10_000), "Tasks", "", default=20)
    trials: int = spec(Count(1, 100), "Tries of each", "", default=3)


def _sheet(flow: Workflow, size: Sheet) -> bytes:
    return sheet_bytes(flow, size.tasks, size.trials, ".xlsx")


def _read(filename: str, data: bytes, columns: Record) -> Grades:
    return read_grades(data, filename=filename, **named_in(columns))


def _filled(flow: Workflow, grades: Grades) -> dict[str, Any]:
    filled = fill_steps(flow, grades)
    return {"filled": filled, "before": success(flow), "after": success(filled.workflow)}


class Grading(Section):
    name = "grades"
    title = "Grades"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.size = Form("sheet", Sheet("sheet"))
        self.on_forget_grades()

    def on_forget_grades(self) -> None:
        self.file: tuple[str, bytes] | None = None
        self.columns = columns_form("grade columns", GRADES.roles)
        self.forms = [self.size, self.columns]

    def on_grades(self, filename: str, size: int) -> None:
        self.file = filename, self.workspace.screen.uploaded(filename, size)

    def on_empty_sheet(self) -> None:
        self.download("-grades.xlsx", _sheet, self.size.record)

    def context(self) -> dict[str, Any]:
        background = self.workspace.background
        read = background(_read, *self.file, self.columns.record) if self.file else None
        return {
            "how": " ".join(HOW_TO_GRADE),
            "size": self.size,
            "columns": self.columns,
            "read": read,
            "graded": background(_filled, self.workspace.flow, read.value) if read and read.ready else read,
        }
