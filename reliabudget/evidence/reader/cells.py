"""A table's cells under the names of their roles, read with errors that give their place."""

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reliabudget.design.errors import InputError, quoted
from reliabudget.evidence.formats.files import Table
from reliabudget.evidence.reader.questions import Answer, Question
from reliabudget.evidence.scores import grade, meaning_of_p
from reliabudget.words import plural


@dataclass(frozen=True)
class Cells:
    """Text under the names of roles, indexed by its place in the table.

    headings: each role's column. A role's second and later columns go by "role 2", "role 3" and so on.
    unused: the headings that have no role, and that the user did not say to ignore.
    notes: all that was assumed so far.
    """

    table: Table
    headings: Mapping[str, str]
    frame: pd.DataFrame
    unused: Sequence[str] = ()
    notes: list[str] = field(default_factory=list)

    def all_of(self, *roles: str) -> list[str]:
        """The names in `frame` of every column that has one of these roles."""
        return [name for name in self.headings if name.partition(" ")[0] in roles]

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
                raise InputError(f"{self.place(role, codes == code)}: {error}") from None
        return np.array(values)[codes]

    def grades(self, role: str, pass_mark: float | None = None) -> NDArray[Any]:
        letters = meaning_of_p(self.frame[role].cat.categories)
        return self.read(role, lambda text: grade(letters.get(text, text), pass_mark))

    def place(self, role: str, where: Any = None) -> str:
        """The source and a role's column, and the first of some rows."""
        row = ""
        if where is not None and self.table.engine is None:
            row = f", {self.table.unit} {self.frame.index[np.asarray(where)].min()}"
        return f"{self.table.name}{row}, column {quoted(self.headings[role])}"

    def refuse(self, where: Any, role: str, problem: str) -> None:
        if where.any():
            raise InputError(f"{self.place(role, where)}: {problem}")

    def question(self, role: str, text: str, *answers: Answer, where: Any = None) -> Question:
        return Question(f"{self.place(role, where)}: {text}", self.headings[role], answers)

    def lookalikes(self, role: str) -> list[str]:
        """A note on names that were likely typed for one thing. They stay apart, since ids may differ so."""
        names = self.frame[role].cat.categories
        joined = "\uffff".join([*names.tolist(), ""])  # All are changed at once, for speed.
        text = "".join(unicodedata.normalize("NFKC", joined).lower().split())
        keys = pd.Index(text.replace(".\uffff", "\uffff").split("\uffff")[: len(names)], dtype=object)
        again = np.flatnonzero(keys.duplicated())
        if not len(again):
            return []
        first, second = names[keys == keys[again[0]]][:2]
        return [
            f"{plural(len(again), 'name')} under {quoted(self.headings[role])} counted apart from one that "
            f"looks the same, as {quoted(second)} is from {quoted(first)}. To join them, spell them alike."
        ]
