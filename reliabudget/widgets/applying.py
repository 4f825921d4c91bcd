"""The Apply buttons: each stands for a suggested design."""

from collections import Counter
from typing import Protocol

from reliabudget.design.blocks import Workflow
from reliabudget.widgets.editor import Editor
from reliabudget.widgets.screen import Screen


class HasWorkflow(Protocol):
    @property
    def workflow(self) -> Workflow: ...


class ApplyButtons:
    """A button names its suggestion, which is looked up once the tab has caught up with what was just typed."""

    def __init__(self, editor: Editor, screen: Screen) -> None:
        self.editor, self.screen = editor, screen
        self.wanted: tuple[str, int] | None = None
        self._round = 0  # Ends with each suggestion that is applied, so a second click applies nothing.
        self._on_show: dict[tuple[str, int], tuple[Workflow | HasWorkflow, str]] = {}
        self._namesakes: Counter[str] = Counter()

    def clear(self) -> None:
        self._on_show, self._namesakes = {}, Counter()

    def make(self, suggestion: Workflow | HasWorkflow, name: str, done: str = "Applied.") -> list[str | int]:
        """The action of its button. `done` is said once it is taken."""
        self._namesakes[name] += 1
        self._on_show[name, self._namesakes[name]] = suggestion, done
        return ["apply", self._round, name, self._namesakes[name]]

    def on_apply(self, round: int, name: str, namesake: int) -> None:
        if round == self._round:
            self.wanted = name, namesake
        else:
            self.screen.tell(
                "Nothing more was applied: that suggestion was for the design before its last change."
            )

    def apply_wanted(self) -> None:
        found, self.wanted = self._on_show.get(self.wanted) if self.wanted else None, None
        if found is None:
            self.screen.tell("Nothing was applied: with the numbers as they are now, the suggestions differ.")
            return
        suggestion, done = found
        self.editor.commit(suggestion if isinstance(suggestion, Workflow) else suggestion.workflow)
        self._round += 1
        self.screen.tell(f"{done} Undo takes it back.")
