"""Questions about the columns that have no role, where their cells could be verdicts or counts."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import pandas as pd

from reliabudget.design.errors import quoted
from reliabudget.evidence.reader.cells import Cells
from reliabudget.evidence.reader.questions import Answer, Options, Question
from reliabudget.evidence.scores import Grade, amount, grade_or_none, is_count
from reliabudget.evidence.text import column_key, is_measure, words_of

if TYPE_CHECKING:
    from reliabudget.evidence.reader.roles import Kind

GRADE_HEADING = re.compile("correct|score|grade|accura|pass|match|judge|reward|feedback|verdict|success")

# Headings over numbers or flags that cannot be counts of rows or verdicts. One that is missing costs a question.
_HARMLESS = re.compile(
    r"(.* )?(id|uuid|index|idx|seed|version|code|time|timestamp|date|at|turns?|steps|retries|length|size|"
    r"priority|level|difficulty|tier)|(year|quarter|month|week|day|hour|step|row|attempt)( no| number)?|"
    r"input|output|answer|expected|prediction|target|temperature|order|position|rank|unnamed \d+"
)
_COUNT_HEADING = re.compile(r"\b(total|count|n|num|number|volume|runs|requests|calls|tickets)\b")
_FEWEST_IDS = 5


def ask_about(cells: Cells, kind: "Kind", options: Options) -> None:
    """Naming the verdicts settles all rivals but those headed by the kind's own words. So does naming no counts."""
    spellings = {each: cells.table.spellings(each) for each in cells.unused if not _is_harmless(each)}
    own = [each for each in spellings if column_key(each) in kind.words]
    verdicts = cells.all_of(*kind.verdicts)
    rivals = [
        each
        for each in (own if options.get(kind.verdicts[0]) else spellings)
        if verdicts and _are_verdicts(spellings[each], kind.words) and _tells_more(cells, each, verdicts)
    ]
    if rivals:
        doubt = f"it may be a verdict too, and differs from {quoted(cells.headings[verdicts[0]])}."
        roles = kind.verdicts[1:] if rivals[0] in own else kind.verdicts
        raise _question(cells, kind, rivals, doubt, roles)
    counts = [each for each in spellings if _are_counts(each, spellings[each])]
    if counts and not (options.get(kind.counts[0], True) and kind.may_be_counted(cells)):
        counts = [each for each in counts if each in own]
    elif counts and _has_ids(cells):
        counts = [each for each in counts if each in own or _COUNT_HEADING.search(words_of(each))]
    if counts:
        roles = [role for role in kind.counts[1:] if kind.roles[role].several and role in cells.headings]
        raise _question(cells, kind, counts, "its numbers may be counts.", [kind.counts[0], *roles])


def _question(cells: Cells, kind: "Kind", headings: list[str], doubt: str, roles: Sequence[str]) -> Question:
    """About the first of some columns. It may replace the main verdict or count, or join another role."""
    heading, answers = headings[0], []
    for role in roles:
        beside = (
            []
            if role in (kind.verdicts[0], kind.counts[0])
            else [cells.headings[each] for each in cells.all_of(role)]
        )
        if not beside or kind.roles[role].several:
            answers.append(Answer(f"It holds {kind.roles[role].label}", {role: [*beside, heading]}))
    answers.append(Answer("No bearing on the result", {"ignore": headings}))
    text = f"{cells.table.name}, column {quoted(heading)}: {doubt} What does it hold?"
    return Question(text, heading, answers)


def _has_ids(cells: Cells) -> bool:
    """Whether each row has an id of its own, and so is likely one thing."""
    ids = [each for each in cells.unused if re.search(r"\b(id|uuid)$", words_of(each))]
    return any(cells.table.text(each).is_unique for each in ids)


def _is_harmless(heading: str) -> bool:
    return is_measure(heading) or bool(_HARMLESS.fullmatch(words_of(heading)))


def _are_verdicts(spellings: list[str], words: Collection[str]) -> bool:
    """At least half are words for a pass or a failure, and the rest are no numbers or single letters."""
    if spellings in (["x"], ["X"]):
        return True
    filled = [each for each in spellings if grade_or_none(each) != Grade.UNSCORED]
    others = [
        each
        for each in filled
        if grade_or_none(each) in (None, Grade.PARTIAL) and column_key(each) not in words
    ]
    are_words = all(len(each) > 1 and pd.isna(amount(each)) for each in others)
    return bool(filled) and are_words and 2 * len(others) <= len(filled)


def _tells_more(cells: Cells, heading: str, verdicts: list[str]) -> bool:
    """Whether a column sets apart rows whose verdicts are alike, or fails rows that they do not fail."""
    rival = cells.table.text(heading)
    has_ticks = rival.nunique() == 1  # Its blanks then say something too.
    pairs = cells.frame[verdicts].assign(rival=rival).drop_duplicates().astype(object)
    pairs = pairs if has_ticks else pairs.dropna(subset="rival")
    if pairs.duplicated(verdicts).any():
        return True
    grades: Any = pairs[[verdicts[0], "rival"]].fillna("").map(grade_or_none)
    fails_more = (grades["rival"] == Grade.FAILED) & ~grades[verdicts[0]].isin([*Grade][Grade.FAILED :])
    return bool(GRADE_HEADING.search(column_key(heading)) and fails_more.any())


def _count_up(numbers: list[str]) -> bool:
    return all(map(str.isdigit, numbers)) and all(int(b) == int(a) + 1 for a, b in pairwise(numbers))


def _are_counts(heading: str, spellings: list[str]) -> bool:
    """Mostly whole numbers, and not only 0 and 1. Those that only ever go up by one number the rows."""
    numbers = [each for each in spellings if is_count(each) or each in ("0", "1")]
    if len(numbers) >= (_FEWEST_IDS if column_key(heading) else 2) and _count_up(numbers):
        return False
    return 2 * len(numbers) > len(spellings) and any(map(is_count, numbers))
