"""What kind of table a file is, and how it would be read, for a page that shows that."""

from typing import Any, NamedTuple

from reliabudget.evidence.formats.files import Table, open_source
from reliabudget.evidence.kinds.calls import STEPS
from reliabudget.evidence.kinds.grades import GRADES
from reliabudget.evidence.kinds.outcomes import LOG
from reliabudget.evidence.kinds.trials import RUNS
from reliabudget.evidence.reader.questions import Options, as_list
from reliabudget.evidence.reader.roles import Kind
from reliabudget.evidence.scores import as_number, grade_or_none
from reliabudget.evidence.text import column_key, with_text

KINDS = {kind.key: kind for kind in (RUNS, GRADES, STEPS, LOG)}

_PREVIEW_ROWS = 3


class Layout(NamedTuple):
    """A table as one `kind`. `roles` has each heading's, or "" if it has none. A tool's spans have no headings."""

    kind: Kind
    table: Table
    roles: dict[str, str]

    @property
    def preview(self) -> list[list[str]]:
        start = self.table.frame.head(_PREVIEW_ROWS)
        cells = with_text(start.loc[:, ~start.columns.duplicated()]).astype(object).fillna("")
        return list(cells.to_numpy().tolist())

    def with_role(self, options: Options, heading: str, role: str) -> dict[str, Any]:
        """The options that give one column this role, and leave the others as they are."""
        changed, former = dict(options), self.roles[heading]
        for each in {former, role, *(key for key in self.kind.roles if heading in as_list(options.get(key)))}:
            if each:
                changed[each] = [x for x, its in self.roles.items() if its == each and x != heading]
        if role:
            changed[role] = [*changed[role], heading] if self.kind.roles[role].several else [heading]
        return changed


def layout_of(table: Table, kind: Kind | None = None, options: Options | None = None) -> Layout:
    """How a table would be read as this kind, or else as the likeliest."""
    if not kind and table.shape == "results":
        kind = RUNS
    if table.calls and kind in (None, STEPS):
        return Layout(STEPS, table, {})
    kind = kind or min(KINDS.values(), key=lambda kind: _misfit(kind, table))
    columns = kind.columns_in(table, options or {})
    used = {heading: role.partition(" ")[0] for role, heading in kind.in_use(columns).items()}
    used = dict.fromkeys(columns.get("ignore", ()), "ignore") | used
    return Layout(kind, table, {heading: used.get(heading, "") for heading in table.headings})


def open_any(source: Any, filename: str | None = None) -> Table:
    """A table whose header may be that of any kind."""
    roles = [role for kind in KINDS.values() for role in kind.roles.values()]
    return open_source(source, filename, {key for role in roles for key in role.keys})


def _misfit(kind: Kind, table: Table) -> tuple[bool, bool, int, int]:
    """Whether it lacks a column, or has odd verdicts; then the fewer columns it uses, and the less usual."""
    columns = kind.columns_in(table, {})
    role = next((role for role in kind.verdicts if role in columns), "")
    verdicts = table.spellings(columns[role][0]) if role in ("success", "correct", "outcomes") else []
    is_odd = any(
        grade_or_none(x) is None and not as_number(x) >= 0 and x.upper() != "UNSET" for x in verdicts
    )
    first = kind.needs[0][0]
    usual, key = kind.roles[first].keys, column_key(columns.get(first, [""])[0])
    rarity = usual.index(key) if key in usual else len(usual)
    return bool(kind.lacks(columns)), is_odd, -len({*kind.in_use(columns).values()}), rarity
