"""The Share tab: a link, the report and a spreadsheet."""

from functools import cached_property
from typing import Any, ClassVar

from reliabudget.analysis.result import evaluate
from reliabudget.design.blocks import Workflow
from reliabudget.design.errors import InputError
from reliabudget.design.files.spreadsheets import table_bytes
from reliabudget.design.record import Record, declared, spec
from reliabudget.design.values import Choice, Text
from reliabudget.views.report.document import report_html
from reliabudget.views.report.links import git_remote, link, reach_of
from reliabudget.widgets.forms import Form
from reliabudget.widgets.tabs.section import Section, Tab
from reliabudget.widgets.workspace import Workspace


@declared
class Hosting(Record):
    kind: ClassVar[str] = "hosting"
    host: str = spec(Choice(("repo", "hub", "app")), "Opens on", "", default="repo")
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
    return table_bytes(evaluate(flow).budget, ".xlsx")


class Share(Section):
    name = "share"
    title = "Share"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.forms = [Form("hosting", Hosting("link"))]

    @cached_property
    def _hosting(self) -> Form[Hosting]:
        """Filled in when first shown, since that asks git."""
        [form] = self.forms
        form.set("repo", git_remote())
        if address := self.workspace.screen.address:
            form.set("host", "app")
            form.set("app", address)
        return form

    def context(self) -> dict[str, Any]:
        host = self._hosting.record.host
        address, made, problem = getattr(self._hosting.record, host), "", ""
        try:
            made = link(self.workspace.flow, **{host: address}) if address else ""
        except InputError as error:
            problem = str(error)
        return {"hosting": self._hosting, "link": made, "problem": problem, "reach": reach_of(made)}

    def on_copy_link(self) -> None:
        self.workspace.screen.copy(self.context()["link"])

    def on_report(self) -> None:
        baseline = next(iter(self.workspace.baselines), None)
        self.download(".html", report_html, baseline, self.workspace.assume.record)

    def on_budget_table(self) -> None:
        self.download("-budget.xlsx", _budget_table)


TAB = Tab("share", "Who else should see it?", (Share,))
