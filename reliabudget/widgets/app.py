"""The app that a stakeholder's link opens: the Designer and the calculators, with no code in sight."""

import os
from typing import TYPE_CHECKING, cast
from urllib.parse import parse_qs

from reliabudget.design.blocks import Workflow
from reliabudget.design.errors import InputError
from reliabudget.design.files.disk import bytes_of, is_diagram, load
from reliabudget.views.report.links import LONGEST_SITE_LINK, design_in
from reliabudget.widgets.calculators import TOPICS, Calculator
from reliabudget.widgets.designer import Designer
from reliabudget.widgets.tabs.improve.options import Options

if TYPE_CHECKING:
    import ipywidgets

_INTRO = """<h1>reliabudget</h1><p class="soft">Small chances of failure multiply along a workflow.
Change anything: your edits are yours alone.</p>"""


class VisitorsDesigner(Designer):
    _reaches_disk = False

    def __init__(self, flow: Workflow | str | None, problem: str = "") -> None:
        super().__init__(flow)
        if flow and self.workflow.options:  # As its report does, it opens on the decision.
            self._on_tab("improve")
            cast(Options, self._open["improve"]).awaits_choice = True
            self._refresh()
        if problem:
            self._screen.tell(problem, bad=True)
        # A Binder's own address is gone when its session ends, so links from there go to Binder again.
        if "BINDER_REPO_URL" not in os.environ:
            self._screen.address = os.environ.get("VOILA_REQUEST_URL", "").partition("?")[0]


def linked_designer(query: str, longest: int = LONGEST_SITE_LINK) -> Designer:
    try:
        path = os.environ.get("RELIABUDGET_DESIGN")
        if (linked := design_in(query, longest)) or not path:
            return VisitorsDesigner(linked)
        # Given a diagram's path, it opens on the questions. A design's path would go into the visitor's drafts.
        return VisitorsDesigner(path if is_diagram(bytes_of(path), path) else load(path))
    except InputError as error:
        # An example here could be mistaken for the sender's design.
        return VisitorsDesigner(Workflow("The design could not be opened", steps=()), str(error))


def app() -> "ipywidgets.VBox":
    """The app's two pages, the Designer and the calculators, with a button that turns from one to the other.

    The Designer opens on the design in the link, else on the file that `reliabudget app` was given, else on an
    example. An address that ends `?page=calculators` opens on the calculators.

    >>> intro, designer, calculators = rb.app().children
    >>> designer.workflow.name
    'Refund agent'
    """
    import ipywidgets  # The site uses this module too, and has none.

    query = os.environ.get("QUERY_STRING", "")  # Voilà sets it for each visitor's own kernel.
    designer, calculators = linked_designer(query), ipywidgets.VBox()
    turner = ipywidgets.Button(layout={"width": "auto"})

    # Both pages share one kernel, so the design waits as it was, and no host needs a second address.
    def turn(to_calculators: bool) -> None:
        if to_calculators and not calculators.children:
            calculators.children = [Calculator(topic) for topic in TOPICS]
        designer.layout.display, calculators.layout.display = (
            ("none", None) if to_calculators else (None, "none")
        )
        turner.description = "Back to the Designer" if to_calculators else "Calculators"

    turner.on_click(lambda _: turn(designer.layout.display is None))
    turn(parse_qs(query).get("page") == ["calculators"])
    intro = ipywidgets.HBox([ipywidgets.HTML(_INTRO), turner]).add_class("rb").add_class("app-intro")
    return ipywidgets.VBox([intro, designer, calculators])
