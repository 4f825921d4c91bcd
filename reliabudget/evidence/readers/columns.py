"""Which column plays which role, and reading its cells with errors that give their place."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reliabudget.design.errors import InputError, nearest, quoted
from reliabudget.evidence.readers.sources import Source
from reliabudget.evidence.readers.tables import column_key
from reliabudget.words import plural

Named = str | Sequence[str] | None


_SUMMARY = re.compile("(grand|sub)?totals?|sum|all(tasks)?|overall|average|avg|mean|median")


class UnclearColumn(InputError):
    """Naming a column for a role would settle it."""


class Roles:
    """The usual names of each role's column, best first, and those that the user gave."""

    def __init__(self, usual: Mapping[str, str], named: Mapping[str, Named]) -> None:
        for role in named.keys() - usual.keys():
            raise InputError(f"{quoted(role)} is not an option or a column's role. {nearest(role, usual)}")
        self.usual = {role: [column_key(name) for name in names.split()] for role, names in usual.items()}
        self.named = {
            role: [given] if isinstance(given, str) else [*(given or ())] for role, given in named.items()
        }

    @property
    def keys(self) -> set[str]:
        return {
            column_key(name) for each in (self.usual, self.named) for names in each.values() for name in names
        }

    def find(self, source: Source) -> dict[str, list[str]]:
        """The headings that could play each role, best first. A role named as None has none."""
        headings = {heading: column_key(heading) for heading in source.headings}
        given = {role: [self._heading(name, source) for name in names] for role, names in self.named.items()}
        taken = {heading for names in given.values() for heading in names}
        found = {}
        for role, keys in self.usual.items():
            usual = [h for key in keys for h in headings if headings[h] == key and h not in taken]
            if given.get(role) != []:
                # Naming one system column must not pool the others.
                found[role] = given[role] + usual * (role == "system") if role in given else usual
        return {role: names for role, names in found.items() if names}

    @staticmethod
    def _heading(name: str, source: Source) -> str:
        alike = [heading for heading in source.headings if column_key(heading) == column_key(name)]
        if not alike:
            raise InputError(f"{source.name} has no column {quoted(name)}. {nearest(name, source.headings)}")
        return name if name in alike else alike[0]


def missing_column(source: Source, what: str, remedy: str) -> InputError:
    headings = ", ".join(quoted(heading) for heading in source.headings[:20] if heading) or "none"
    foreign = " is JSON in none of the formats that are read. As a table, it" * (source.shape == "records")
    return UnclearColumn(
        f"{source.name}{foreign} has no column for {what}. Its columns are {headings}. {remedy}"
    )


def select(source: Source, headings: Mapping[str, str]) -> pd.DataFrame:
    """A pandas source's columns, under the names of their roles."""
    columns = {}
    for role, heading in headings.items():
        first, *others = (column for name, column in source.frame.items() if name == heading)
        if not all(first.astype(object).equals(other.astype(object)) for other in others):
            raise InputError(f"{source.name} has two different columns named {quoted(heading)}. Keep one.")
        columns[role] = first
    return pd.DataFrame(columns)


@dataclass(frozen=True)
class Cells:
    """Text under the names of roles, indexed by its place in the source."""

    source: Source
    headings: Mapping[str, str]
    frame: pd.DataFrame

    def read(self, role: str, parse: Callable[[str], Any]) -> NDArray[Any]:
        """Each cell's value. A blank cell, or a column that is not there, is parsed as empty text."""
        if role not in self.frame:
            return np.full(len(self.frame), parse(""))
        codes, spellings = pd.factorize(self.frame[role], use_na_sentinel=False)
        values = []
        for code, text in enumerate(spellings):
            try:
                values.append(parse("" if pd.isna(text) else text))
            except InputError as error:
                raise self.error(codes == code, role, str(error)) from None
        return np.array(values)[codes]

    def refuse(self, where: Any, role: str, problem: str) -> None:
        if where.any():
            raise self.error(where, role, problem)

    def refuse_summary(self, role: str) -> None:
        """A last row that sums up the others would count as one more."""
        labels = self.frame[role]
        if self.source.unit and len(labels) > 1 and _SUMMARY.fullmatch(column_key(labels.iloc[-1])):
            last = labels == labels.iloc[-1]
            if (self.frame["rows"][last] if "rows" in self.frame else last).sum() == 1:
                raise self.error(last, role, "looks like a row of totals. Delete it, or rename it.")

    def lookalikes(self, role: str) -> list[str]:
        """A note on names that were likely typed for one thing. They stay apart, since ids may differ so."""
        names = pd.Index(self.frame[role].dropna().unique()).astype(str)
        keys = names.str.normalize("NFKC").str.lower().str.replace(r"[\s\x00]+|\.$", "", regex=True)
        again = np.flatnonzero(keys.duplicated())
        if not len(again):
            return []
        first, second = names[keys == keys[again[0]]][:2]
        return [
            f"{plural(len(again), 'name')} under {quoted(self.headings[role])} counted apart from one that "
            f"looks the same, as {quoted(second)} is from {quoted(first)}. To join them, spell them alike."
        ]

    def error(self, where: Any, role: str, problem: str) -> InputError:
        """An error at the first of some rows."""
        row = f", {self.source.unit} {self.frame.index[np.asarray(where)].min()}" if self.source.unit else ""
        return InputError(f"{self.source.name}{row}, column {quoted(self.headings[role])}: {problem}")
