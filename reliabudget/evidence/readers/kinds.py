"""What kind of table a file is, and how it would be read, for a page that shows that."""

from typing import Any, NamedTuple

from reliabudget.design.errors import InputError
from reliabudget.evidence.formats.log import Log
from reliabudget.evidence.grades import GRADES
from reliabudget.evidence.outcome_log import LOG
from reliabudget.evidence.readers.calls import STEPS
from reliabudget.evidence.readers.questions import Options, as_list
from reliabudget.evidence.readers.reader import Kind, open_table
from reliabudget.evidence.readers.scores import amount, grade_or_none
from reliabudget.evidence.readers.sources import Table, open_source, table_of
from reliabudget.evidence.readers.tables import column_key, with_text
from reliabudget.evidence.readers.trials import RUNS

KINDS = {kind.key: kind for kind in (GRADES, RUNS, STEPS, LOG)}

_PREVIEW_ROWS = 5


class Layout(NamedTuple):
    """A file as one `kind` of table. A tracing tool's spans have no headings.

    roles: each heading's role, which is empty if it has none.
    """

    kind: Kind
    name: str
    format: str
    rows: int
    headings: list[str]
    preview: list[list[str]]
    roles: dict[str, str]
    log: Log | None = None  # A tool's file as it was parsed, which any reader takes in place of the file

    def with_role(self, options: Options, heading: str, role: str) -> dict[str, Any]:
        """The options that give one column this role, and leave the others as they are."""
        changed, former = dict(options), self.roles[heading]
        for each in {former, role, *(key for key in self.kind.roles if heading in as_list(options.get(key)))}:
            if each:
                changed[each] = [x for x, its in self.roles.items() if its == each and x != heading]
        if role:
            changed[role] = [*changed[role], heading] if self.kind.roles[role].several else [heading]
        return changed


def layout_of(kind: Kind, source: Any, filename: str | None, options: Options) -> Layout:
    return _layout(kind, open_table(kind, source, filename, options), options)


def layouts(source: Any, filename: str | None = None) -> list[Layout]:
    """Each kind of table that a file could be, likeliest first. One that fits none is given its nearest."""
    known = {key for kind in KINDS.values() for key in kind.known({})}
    name, found = open_source(source, filename, known)
    tools: list[Layout] = []
    if isinstance(found, Log):
        kinds = [RUNS] if found.trials and found.shape == "results" else []
        kinds += [STEPS] if found.calls else []
        tools = [_layout(kind, table_of(found, name, kind.records, known), {}) for kind in kinds]
        if tools:
            return [each._replace(log=found) for each in tools]
        found = table_of(found, name, "trials", known)
    if not found.headings:
        raise InputError(f"{name} is empty.")
    ranked = sorted(KINDS.values(), key=lambda kind: _misfit(kind, found))
    fitting = [kind for kind in ranked if not kind.lacks(kind.columns_in(found, {}))]
    return [_layout(kind, found, {}) for kind in fitting or ranked[:1]]


def _misfit(kind: Kind, table: Table) -> tuple[bool, bool, int, int]:
    """Whether it lacks a column, or has odd verdicts; then the fewer columns it uses, and the less usual."""
    columns = kind.columns_in(table, {})
    verdicts = [
        text for heading in columns.get(kind.verdicts[0], [])[:1] for text in table.spellings(heading)
    ]
    is_odd = any(
        column_key(text) not in kind.words and grade_or_none(text) is None and not amount(text) >= 0
        for text in verdicts
    )
    first = kind.needs[0][0]
    usual, key = kind.roles[first].keys, column_key(columns.get(first, [""])[0])
    rarity = usual.index(key) if key in usual else len(usual)
    return (
        bool(kind.lacks(columns)),
        is_odd and kind is not LOG,
        -len({*kind.in_use(columns).values()}),
        rarity,
    )


def _layout(kind: Kind, table: Table, options: Options) -> Layout:
    columns = kind.columns_in(table, options) if table.headings else {}
    used = {heading: role.partition(" ")[0] for role, heading in kind.in_use(columns).items()}
    used = dict.fromkeys(columns.get("ignore", ()), "ignore") | used
    start = with_text(table.frame.loc[:, ~table.frame.columns.duplicated()].head(_PREVIEW_ROWS))
    preview = start.astype(object).fillna("").to_numpy().tolist()
    roles = {heading: used.get(heading, "") for heading in table.headings}
    return Layout(kind, table.name, table.format, len(table.frame), table.headings, preview, roles)
