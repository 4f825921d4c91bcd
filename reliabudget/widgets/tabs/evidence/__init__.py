"""The Evidence tab: one place to drop any file, above the numbers that the design rests on."""

from typing import Any

from reliabudget.widgets.tabs.evidence.files import Files
from reliabudget.widgets.tabs.evidence.numbers import Numbers
from reliabudget.widgets.tabs.section import Tab


class Evidence(Files, Numbers):
    name = "evidence"
    title = "Evidence"

    def context(self) -> dict[str, Any]:
        return Files.context(self) | Numbers.context(self)


TAB = Tab("evidence", "How sure is that?", (Evidence,))
