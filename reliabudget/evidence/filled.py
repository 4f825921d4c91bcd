"""A workflow that took numbers from evidence, with an account of what it took."""

from collections.abc import Sequence
from dataclasses import dataclass

from reliabudget.design.blocks import Workflow
from reliabudget.summary import Summarised
from reliabudget.words import listed, named


@dataclass(frozen=True, repr=False)
class Traced(Summarised):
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

    def footnotes(self) -> tuple[str, ...]:
        return self.notes


def naming(what: str, names: Sequence[str]) -> list[str]:
    """A note about some blocks, if there are any."""
    more = [f"{len(names) - 20:,} more"] if len(names) > 20 else []
    return [f"{what}: {listed([*map(named, names[:20]), *more])}."] if names else []
