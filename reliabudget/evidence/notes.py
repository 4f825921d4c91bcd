"""What was assumed or left out in reading, which shows wherever a result does."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

import pandas as pd

from reliabudget.summary import Summarised
from reliabudget.words import few_names, plural


def counted(count: int, noun: str, fate: str) -> list[str]:
    """A note on so many things, or none if there are none."""
    return [f"{plural(count, noun)} {fate}"] if count else []


def naming(what: str, names: Sequence[str]) -> list[str]:
    """A note on some blocks, or none if there are none."""
    return [f"{what}: {few_names(names, 20)}."] if names else []


class WithNotes(Summarised):
    """A result whose `notes` are printed beneath it."""

    notes: tuple[str, ...]

    def footnotes(self) -> Sequence[str]:
        return self.notes


class TableWithNotes(pd.DataFrame):
    """A data frame whose `attrs["notes"]` are printed beneath it."""

    @property
    def _constructor(self) -> type["TableWithNotes"]:
        return TableWithNotes

    def __repr__(self) -> str:
        return "\n".join([super().__repr__(), *self.attrs.get("notes", ())])

    def _repr_html_(self) -> str | None:
        table: str | None = super()._repr_html_()  # type: ignore[misc]
        # The class keeps MathJax from reading a name between dollar signs as a formula.
        notes = (f'<p class="mathjax_ignore">{escape(note)}</p>' for note in self.attrs.get("notes", ()))
        return table and table + "".join(notes)


def with_notes(table: pd.DataFrame, notes: Iterable[str], **attrs: Any) -> pd.DataFrame:
    table = TableWithNotes(table)
    table.attrs = attrs | {"notes": tuple(dict.fromkeys(notes))}
    return table
