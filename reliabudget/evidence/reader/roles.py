"""What a kind of table holds, and which column of a table plays each of its roles."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import pandas as pd

from reliabudget.design.errors import InputError, nearest, quoted
from reliabudget.design.values import Choice, argument
from reliabudget.evidence.formats.files import Table, open_source
from reliabudget.evidence.reader import totals, unused
from reliabudget.evidence.reader.cells import Cells
from reliabudget.evidence.reader.questions import Options, Question, as_list
from reliabudget.evidence.text import column_key
from reliabudget.progress import Progress

Named = str | Sequence[str] | None
Columns = dict[str, list[str]]  # The headings that could play each role, best first


class Role(NamedTuple):
    """What a column may hold, and its `usual` headings, best first. With `several`, all that match are used."""

    label: str
    usual: str = ""
    several: bool = False

    @property
    def keys(self) -> list[str]:
        return [column_key(heading) for heading in self.usual.split()]


IGNORE = {"ignore": Role("nothing that bears on the result", several=True)}


@dataclass(frozen=True, kw_only=True)
class Kind:
    """A kind of table.

    shape: a sentence on what it holds, for errors.
    needs: groups of roles. One of each group must have a column.
    verdicts: the roles that say how a row went, and that a second column of verdicts could take.
    counts: the roles that hold counts. Stray numbers could take the first, and any that has `several` columns.
    may_be_counted: whether a row could stand for several, by a column that has no role yet.
    may_be_a_part: whether a column of numbers could be some of what each row counts already.
    groups: the roles by which rows may have been totalled.
    words: the keys of its own words for a verdict, in cells or as headings. `faults` are those for a bad one.
    settings: its options that name no column.
    arrange: changes the columns that were found by their headings, where the table's shape says otherwise.
    """

    key: str
    title: str
    shape: str
    roles: Mapping[str, Role]
    needs: tuple[tuple[str, ...], ...]
    verdicts: tuple[str, ...]
    counts: tuple[str, ...]
    may_be_counted: Callable[[Cells], bool]
    may_be_a_part: Callable[[Cells, str], bool] = lambda *_: False
    groups: tuple[str, ...]
    words: Collection[str] = ()
    faults: Collection[str] = ()
    settings: tuple[str, ...] = ()
    arrange: Callable[[Table, Columns, Options], None] = lambda *_: None

    def known(self, options: Options) -> set[str]:
        """The keys of the headings to look for."""
        named = [name for role in self.roles for name in as_list(options.get(role))]
        usual = [key for role in self.roles.values() for key in role.keys]
        return {*usual, *self.words, *map(column_key, [*named, *(options.get("mapping") or ())])}

    def columns_in(self, table: Table, options: Options) -> Columns:
        """A role that is named as None has no column, and its usual ones are ignored."""
        given = {role: as_list(options.get(role)) for role in self.roles}
        # The same options may serve a second file, such as a baseline, which lacks an ignored column.
        given["ignore"] = [x for x in given["ignore"] if column_key(x) in map(column_key, table.headings)]
        named = {role: [_heading(name, table) for name in names] for role, names in given.items()}
        taken = {heading for headings in named.values() for heading in headings}
        free = {heading: column_key(heading) for heading in table.headings if heading not in taken}
        columns, set_aside = {}, []
        for name, role in self.roles.items():
            usual = [heading for key in role.keys for heading in free if free[heading] == key]
            # Naming one system's column must not pool the others.
            is_open = name not in options or (name == "system" and named[name])
            if found := named[name] + usual if is_open else named[name]:
                columns[name] = found
            elif name in options:
                set_aside += usual
        columns["ignore"] = named["ignore"] + set_aside
        self.arrange(table, columns, options)
        return {role: headings for role, headings in columns.items() if headings}

    def in_use(self, columns: Columns) -> dict[str, str]:
        """The heading under each name that `Cells` has."""
        return {
            f"{role} {number}".removesuffix(" 1"): heading
            for role, headings in columns.items()
            for number, heading in enumerate(headings if self.roles[role].several else headings[:1], 1)
            if role != "ignore"
        }

    def lacks(self, columns: Columns) -> str:
        """The first role that is needed and has no column, if any."""
        return next((roles[0] for roles in self.needs if not columns.keys() & roles), "")


def _heading(name: str, table: Table) -> str:
    alike = [heading for heading in table.headings if column_key(heading) == column_key(name)]
    if not alike:
        raise InputError(f"{table.name} has no column {quoted(name)}. {nearest(name, table.headings)}")
    return name if name in alike else alike[0]


def open_table(
    kind: Kind, source: Any, filename: str | None, options: Options, progress: Progress | None = None
) -> Table:
    if strangers := sorted(options.keys() - {*kind.roles, *kind.settings, "totals"}):
        hint = nearest(strangers[0], kind.roles)
        raise InputError(f"{quoted(strangers[0])} is not an option or a column's role. {hint}")
    try:
        return open_source(source, filename, kind.known(options), progress)
    except InputError as error:
        raise InputError(f"{error} {kind.shape}") from None


def read_cells(kind: Kind, table: Table, options: Options) -> Cells:
    """The cells of each role, once nothing else in the table could change the result.

    options: a column's name for any role, and `totals="keep"` for rows that only look like totals.
    """
    keeps_totals = argument("totals", options.get("totals") or "ask", Choice(("ask", "keep"))) == "keep"
    columns = kind.columns_in(table, options)
    if role := kind.lacks(columns):
        raise _no_column(kind, table, role)
    if table.frame.empty:
        raise InputError(f"{table.name} has a header but no rows.")
    headings = kind.in_use(columns)
    frame = pd.DataFrame({role: table.text(heading) for role, heading in headings.items()})
    settled = {*headings.values(), *columns.get("ignore", ())}
    cells = Cells(table, headings, frame, [each for each in table.headings if each not in settled])
    cells.notes.extend(table.notes)
    if table.shape in ("results", "traces"):  # A known tool's columns and rows are sure.
        return cells
    unused.ask_about(cells, kind, options)
    if not keeps_totals and table.engine is None:
        totals.ask_about(cells, kind)
    for role in dict.fromkeys(chain(*kind.needs, kind.groups)):
        if passed_over := [each for each in columns.get(role, ()) if each in cells.unused]:
            cells.notes.append(
                f"Column {quoted(headings[role])} was read as {kind.roles[role].label}, "
                f"and not {quoted(passed_over[0])}."
            )
    return cells


def _no_column(kind: Kind, table: Table, role: str) -> Question:
    headings = ", ".join(quoted(heading) for heading in table.headings[:20] if heading) or "none"
    subject = table.name
    if table.shape == "records":
        subject += " is JSON in none of the formats that are read. As a table, it"
    lack = f"{subject} has no column for {kind.roles[role].label}. Its columns are {headings}."
    return Question(f"{lack} {kind.shape}", role=role)
