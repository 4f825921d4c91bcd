"""The Share tab: a link, the report, a spreadsheet, and on the site a copy of the Designer."""

from functools import cached_property
from typing import Any, ClassVar

from reliabudget.analysis.assessment import assess
from reliabudget.analysis.result import budget_columns
from reliabudget.design.blocks import Workflow
from reliabudget.design.errors import InputError
from reliabudget.design.files.disk import default_filename
from reliabudget.design.files.workbooks import workbook_bytes
from reliabudget.design.record import Record, declared, spec
from reliabudget.design.values import Choice, Text
from reliabudget.views.report.document import report_html
from reliabudget.views.report.links import caution, git_remote, link, packed, reach_of
from reliabudget.widgets.forms import Form
from reliabudget.widgets.tabs.section import Section, Tab
from reliabudget.widgets.workspace import Workspace

_HOSTS = {"site": "a site", "repo": "Binder", "hub": "a JupyterHub", "app": "a running app"}


@declared
class Hosting(Record):
    kind: ClassVar[str] = "hosting"
    host: str = spec(Choice(tuple(_HOSTS)), "Opens on", "", default="site")
    site: str = spec(
        Text(500),
        "Site address",
        "Where the Designer is published. It runs in the reader’s browser.",
        default="",
    )
    repo: str = spec(
        Text(500), "Repository", "A public copy of reliabudget, with its binder folder.", default=""
    )
    hub: str = spec(
        Text(500),
        "Hub address",
        "Its users need reliabudget, and notebooks/app.ipynb in their home.",
        default="",
    )
    app: str = spec(Text(500), "App address", "Where the app is running.", default="")


def _budget_table(flow: Workflow) -> bytes:
    columns = budget_columns(assess(flow))
    return workbook_bytes([columns, *zip(*columns.values(), strict=True)])


class Share(Section):
    name = "share"
    title = "Share"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.forms = [Form("hosting", Hosting("link"))]
        self._included: Workflow | None = None

    @cached_property
    def _hosting(self) -> Form[Hosting]:
        """Filled in when first shown, since that asks git."""
        [form], screen = self.forms, self.workspace.screen
        if screen.page_copy:
            host, address = "site", screen.address
        else:
            form.set("repo", remote := git_remote())
            host, address = ("app", screen.address) if screen.address else ("repo", remote)
        if address:
            form.set("host", host)
            form.set(host, address)
        return form

    @property
    def _baseline(self) -> Workflow | None:
        """The pinned design that the user has put in the report, for as long as it stays pinned."""
        return next((each for each in self.workspace.baselines if each is self._included), None)

    def context(self) -> dict[str, Any]:
        host = self._hosting.record.host
        address, made, problem = getattr(self._hosting.record, host), "", ""
        try:
            made = link(self.workspace.flow, **{host: address}) if address else ""
        except InputError as error:
            problem = str(error)
        return {
            "hosting": self._hosting,
            "hosts": _HOSTS,
            "link": made,
            "problem": problem,
            "caution": caution(made),
            "is_local": bool(reach_of(made)),
            "pinned": self.workspace.baselines,
            "baseline": self._baseline,
            "has_page": bool(self.workspace.screen.page_copy),
        }

    def on_copy_link(self) -> None:
        self.workspace.screen.copy(self.context()["link"])

    def on_report_baseline(self, number: int | None) -> None:
        self._included = None if number is None else self.workspace.baselines[number]

    def on_report(self) -> None:
        self.download(".html", report_html, self._baseline, self.workspace.assume.record)

    def on_page_copy(self) -> None:
        flow, screen = self.workspace.flow, self.workspace.screen
        if screen.page_copy:
            screen.download(default_filename(flow, "-designer.html"), screen.page_copy(packed(flow)))

    def on_budget_table(self) -> None:
        self.download("-budget.xlsx", _budget_table)


TAB = Tab("share", "Who else should see it?", (Share,))
