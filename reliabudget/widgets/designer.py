"""The Designer: lay out a workflow, and watch its failure budget."""

import os
import warnings
from collections.abc import Callable
from itertools import chain
from pathlib import Path
from typing import Any

import traitlets

from reliabudget.analysis.assessment import assess
from reliabudget.analysis.inputs import defaults_that_matter
from reliabudget.analysis.outcomes import success
from reliabudget.analysis.sentences import against_baseline, notes
from reliabudget.design.blocks import TYPICAL, Workflow
from reliabudget.design.files.shipped import example
from reliabudget.views.report.pages import render
from reliabudget.widgets.applying import ApplyButtons
from reliabudget.widgets.drafts import Drafts
from reliabudget.widgets.editor import Editor
from reliabudget.widgets.filing import Filing, from_disk, opened
from reliabudget.widgets.forms import Form
from reliabudget.widgets.live import LiveWidget
from reliabudget.widgets.tabs import TABS
from reliabudget.widgets.tabs.section import Section
from reliabudget.widgets.workspace import Workspace
from reliabudget.words import percents_apart

# How long the page waits before it asks for slow work: after a drag, after anything else, and again.
_AFTER_DRAG_MS, _AT_ONCE_MS, _AGAIN_MS = 250, 1, 80
_MOMENT_SECONDS = 0.03
_EDITS = ("undo", "redo", "step", "duplicate", "move", "nudge")  # The actions that the editor takes itself

# The sides of the verdict's switch: the design's `defaults` on each, and what they mean.
_RETRIES: dict[str, tuple[dict[str, float], str]] = {
    "realistic": ({}, "Two failures in three come back on a retry."),
    "textbook": (dict.fromkeys(TYPICAL, 0), "Every retry is a fresh chance."),
}


class Designer(LiveWidget):
    """The editor of a workflow, with its verdict always in view.

    flow: a workflow, or a file's path. With neither, it opens on a worked example.

    `workflow` is always the edited value. It can be assigned, and observed like any widget's trait.

    >>> designer = rb.Designer(rb.example("refund"))
    >>> designer.workflow.name
    'Refund agent'
    """

    workflow = traitlets.Instance(Workflow)
    _reaches_disk = True

    def __init__(self, flow: Workflow | str | os.PathLike[str] | None = None) -> None:
        flow = flow or example()
        state = opened(flow) if isinstance(flow, Workflow) else from_disk(Path(flow), warnings.warn)
        self._editor = Editor(state)
        super().__init__()
        self._workspace = Workspace(self._editor, self._screen)
        self._filing = Filing(self._editor, self._screen, self._reaches_disk, self._on_tab)
        self._drafts = Drafts(self._filing.filename)
        self._apply_buttons = ApplyButtons(self._editor, self._screen)
        self._sections = {
            name: [each(self._workspace) for each in tab.sections] for name, tab in TABS.items()
        }
        self._open: dict[str, Section] = {}
        self._on_tab("design")
        self._refresh()

    @traitlets.observe("workflow")
    def _assigned(self, change: Any) -> None:
        if change.new is not self._editor.flow:
            self._editor.commit(change.new)
            self._refresh()

    def _handler(self, action: str) -> Callable[..., None]:
        owners = (self._filing, self._apply_buttons, *chain(*self._sections.values()))
        handlers: list[Callable[..., None]] = [getattr(self._editor, action)] if action in _EDITS else []
        handlers += [getattr(owner, f"on_{action}") for owner in owners if hasattr(owner, f"on_{action}")]
        return handlers[0] if handlers else super()._handler(action)

    def _act(self, action: str, args: list[Any]) -> None:
        background, was_dragging = self._workspace.background, bool(self._workspace.dragged)
        self._workspace.dragged = args[1] if action == "slide" else ""
        if action == "rest":
            if background.advance(_MOMENT_SECONDS) or was_dragging:
                with background.standing_still():
                    self._refresh()
            self._rest_in = _AGAIN_MS if background.is_working else 0
        else:
            self._apply_buttons.wanted = None
            with background.standing_still():
                super()._act(action, args)

    def _refresh(self) -> None:
        workspace = self._workspace
        self._draw()
        if workspace.dragged:
            self._rest_in = _AFTER_DRAG_MS
        else:
            self._rest_in = _AT_ONCE_MS if workspace.background.is_working else 0
        self._draft = self._drafts.of(workspace.flow, self._filing.document)
        self.workflow = workspace.flow

    def _draw(self) -> None:
        workspace, background = self._workspace, self._workspace.background
        workspace.inspector.follow()
        for form in self._own_forms():
            form.currency = workspace.flow.currency
        with background.drawing():
            self._draw_tab()
            has_caught_up = not background.awaited
            self._draw_top()
        if self._apply_buttons.wanted and has_caught_up:
            self._apply_buttons.apply_wanted()
            self._draw()

    def _shared(self) -> dict[str, Any]:
        """What every template can use."""
        workspace = self._workspace
        return {
            "editor": workspace.editor,
            "flow": workspace.flow,
            "result": workspace.result,
            "design": workspace.inspector.design,
            "tab": self._tab,
            "dragged": workspace.dragged,
            **self._filing.context(),
        }

    def _draw_top(self) -> None:
        workspace, result, spread = self._workspace, self._workspace.result, self._workspace.spread
        baselines = [workspace.background.promptly(assess, each) for each in workspace.baselines[:1]]
        page = render(
            "widgets/designer.html",
            notes=workspace.background(notes, workspace.flow, spread.value) if spread.ready else spread,
            spread=spread.value if spread.ready else None,
            repeating=workspace.background(defaults_that_matter, workspace.flow),
            retries=_RETRIES,
            chosen=[name for name, (each, _) in _RETRIES.items() if workspace.flow.repeats == TYPICAL | each],
            against=[
                against_baseline(result.value.figures, each.value.figures, workspace.flow.currency)
                for each in baselines
                if each.ready and result.ready
            ],
            tabs=TABS,
            badges={name: "".join(s.badge() for s in sections) for name, sections in self._sections.items()},
            **self._shared(),
        )
        self._page = self._sendable(page)

    def _draw_tab(self) -> None:
        section = self._open[self._tab]
        self._apply_buttons.clear()
        page = render(
            "widgets/tabs/base.html",
            section=section,
            sections=self._sections[self._tab],
            to_apply=self._apply_buttons.make,
            assume=self._workspace.assume,
            **self._shared() | section.context(),
        )
        self._panel = self._sendable(page)

    def _on_tab(self, tab: str, section: str = "") -> None:
        self._tab = tab
        first = self._open.get(tab) or next(each for each in self._sections[tab] if each.leads())
        self._open[tab] = {each.name: each for each in self._sections[tab]}.get(section, first)

    def _on_retries(self, how: str) -> None:
        before, (defaults, meaning) = self._editor.flow, _RETRIES[how]
        self._editor.replace_design(after := before.replace(defaults=defaults))
        if after != before:
            was, now = percents_apart(success(before), success(after))
            effect = f"stays at {now}" if was == now else f"goes from {was} to {now}"
            self._screen.tell(f"{meaning} Success {effect}. Undo takes it back.")

    def _own_forms(self) -> list[Form[Any]]:
        """Those that hold a tab's settings, and no part of the design."""
        sections = chain(*self._sections.values())
        return [self._workspace.assume, *(form for section in sections for form in section.forms)]

    def _on_set(self, form: str, key: str, value: Any, gesture: str = "") -> None:
        """A form that is not found was that of a block that has since gone."""
        if said := self._workspace.inspector.set(form, key, value, gesture):
            self._screen.tell(said)
        for each in self._own_forms():
            if each.name == form:
                each.set(key, value)

    def _on_slide(self, form: str, key: str, position: float, gesture: str = "") -> None:
        self._on_set(form, key, Form.slid(key, position), gesture)
