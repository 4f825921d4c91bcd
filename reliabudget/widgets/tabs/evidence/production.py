"""A log of real runs, held against the design."""

from typing import Any

from reliabudget.design.record import Record
from reliabudget.evidence.outcome_log import LOG, MEANINGS, OutcomeLog, read_log
from reliabudget.evidence.production import check_against
from reliabudget.evidence.readers import calls
from reliabudget.evidence.readers.questions import Question
from reliabudget.widgets.forms import Form
from reliabudget.widgets.tabs.evidence.columns import columns_form, named_in
from reliabudget.widgets.tabs.evidence.uploads import steps_in
from reliabudget.widgets.tabs.section import Section
from reliabudget.widgets.workspace import Workspace

_MOST_WORDS = 30


class Meanings(Form[Record]):
    """Its keys are the words of a log."""

    def __init__(self) -> None:
        super().__init__("meanings", Record("meanings"))
        self.given: dict[str, str] = {}

    def set(self, key: str, value: Any) -> None:
        if value in MEANINGS:
            self.given[key] = value


def _read(
    filename: str, data: bytes, given: tuple[tuple[str, str], ...], columns: Record
) -> tuple[OutcomeLog | None, dict[str, str]]:
    """The log, once every word has a meaning, and the words."""
    try:
        log = read_log(data, filename=filename, mapping=dict(given), **named_in(columns))
    except Question as error:
        if not error.words:
            raise
        return None, dict.fromkeys(error.words, "") | dict(given)
    return log, log.meanings


class Production(Section):
    name = "production"
    title = "Production"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.on_forget_log()

    def on_forget_log(self) -> None:
        self.files: dict[str, tuple[str, bytes]] = {}  # By role: runs or steps
        self.meanings = Meanings()
        self.columns = columns_form("log columns", LOG.roles)
        self.step_columns = columns_form("step columns", calls.STEPS.roles)
        self.forms = [self.meanings, self.columns, self.step_columns]

    def on_log(self, filename: str, size: int, role: str) -> None:
        self.files[role] = filename, self.workspace.screen.uploaded(filename, size)

    def context(self) -> dict[str, Any]:
        background, runs, counts = self.workspace.background, self.files.get("runs"), self.files.get("steps")
        given = tuple(self.meanings.given.items())
        read = background(_read, *runs, given, self.columns.record) if runs else None
        steps = background(steps_in, *counts, self.step_columns.record) if counts else None
        log = read.value[0] if read and read.ready else None
        counted = steps.value if steps and steps.ready else None
        return {
            "read": read,
            "steps": steps,
            "checked": log and background(check_against, self.workspace.flow, log, counted),
            "choices": MEANINGS,
            "most_words": _MOST_WORDS,
            "columns": self.columns,
            "step_columns": self.step_columns,
        }
