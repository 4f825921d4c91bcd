"""A workflow that took numbers from evidence, with an account of what it took."""

from dataclasses import dataclass

from reliabudget.design.blocks import Workflow
from reliabudget.evidence.notes import WithNotes


@dataclass(frozen=True, repr=False)
class Traced(WithNotes):
    """A `workflow` with numbers from traces or grades, and the names that did and did not find a partner.

    summary: what was set, in a line for the whole and then, from grades, one for each block.
    """

    workflow: Workflow
    matched: tuple[str, ...]
    only_in_workflow: tuple[str, ...]
    only_in_traces: tuple[str, ...]
    notes: tuple[str, ...]
    summary: tuple[str, ...] = ()

    def lines(self) -> tuple[str, ...]:
        return self.summary
