"""The protocol of a tab's sections."""

from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple

from reliabudget.design.files.disk import default_filename
from reliabudget.widgets.background import Job
from reliabudget.widgets.forms import Form
from reliabudget.widgets.workspace import Workspace


class Section:
    """One view within a tab, drawn from templates/tabs/<tab>/<name>.html.

    A button's action "x" calls the `on_x` of whichever section has one, and the page is then drawn again.
    """

    name: ClassVar[str]
    title: ClassVar[str]

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.forms: list[Form[Any]] = []

    def context(self) -> dict[str, Any]:
        """For its template. It is asked after every action, so what is slow goes through `workspace.background`."""
        return {}

    def leads(self) -> bool:
        """Whether its tab may open on it. The first such section is shown."""
        return True

    def badge(self) -> str:
        """What its tab's title shows in brackets. It is asked even while another tab is open."""
        return ""

    def download(self, ending: str, make: Callable[..., bytes], *args: Any) -> None:
        """Works out `make(flow, *args)` in the background, and offers it as a file named after the design."""
        filename, screen = default_filename(self.workspace.flow, ending), self.workspace.screen

        def hand_over(job: Job[bytes]) -> None:
            if job.ready:
                screen.download(filename, job.value)
            else:
                screen.tell(job.problem, bad=True)

        self.workspace.background.errand(hand_over, make, self.workspace.flow, *args)


class Tab(NamedTuple):
    name: str
    question: str
    sections: tuple[type[Section], ...]
