"""Questions about the columns that have no role, where their cells could be verdicts or counts."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import pandas as pd

from reliabudget.design.errors import quoted
from reliabudget.evidence.reader.cells import Cells
from reliabudget.evidence.reader.questions import Answer, Options, Question
from reliabudget.evidence.scores import Grade, as_number, grade_or_none, is_count, is_error
from reliabudget.evidence.text import column_key, is_measure, words_of

if TYPE_CHECKING:
    from reliabudget.evidence.reader.roles import Kind

GRADE_HEADING = re.compile("correct|score|grade|accura|pass|match|judge|reward|feedback|verdict|success")

# Headings over numbers or flags that are no verdicts, and no counts of rows. One that is missing costs a question.
_LABELS = re.compile(
    r"(.* )?(id|uuid|index|idx|seed|version|code|time|timestamp|date|at)|temperature|order|position|rank|p\d\d|"
    r"(year|quarter|month|week|day|hour|step|row|attempt)( no| number)?|unnamed \d+"
)
_OF_ONE_RUN = re.compile(
    r"(.* )?(turns?|steps|retries|(tool|llm|model) calls|amount|length|size|priority|level|difficulty|tier)|"
    r"input|output|answer|expected|prediction|target"
)
# "avg tokens" is a measure and "start time" a label, but "out of tokens" and "on time" say how a run went.
_QUALIFIER = re.compile(
    r"\b(avg|average|mean|median|total|sum|p\d+|per|used|input|output|prompt|completion|response|start|end|"
    r"llm|model|api|agent|run|wall|ms|s|secs?|seconds|minutes|usd|eur)\b"
)
_COUNT_HEADING = re.compile(r"\b(total|count|n|num|number|volume|runs|requests|calls|tickets)\b")
_RATING_HEADING = re.compile(r"(.* )?(rating|grade|verdict|feedback|quality|review|audit|judge?ment)")
_FEWEST_IDS, MOST_RATINGS, _MOST_SUMMARY_ROWS = 5, 5, 10_000


def ask_about(cells: Cells, kind: "Kind", options: Options) -> None:
    """Naming the verdicts settles all rivals but those headed by the kind's own words. So does naming no counts."""
    may_be_counted = options.get(kind.counts[0], True) and kind.may_be_counted(cells)
    is_summary = may_be_counted and _is_summary(cells, kind)
    own = [each for each in cells.unused if column_key(each) in kind.words]
    faults = [each for each in cells.unused if _reports_faults(cells, kind, each)]
    telling = own + telling_columns(cells, is_summary)
    events = [each for each in cells.unused if _may_name_an_event(each)]
    spellings = {each: cells.table.spellings(each) for each in telling + faults + events}
    verdicts = cells.all_of(*kind.verdicts)
    candidates = own + faults if options.get(kind.verdicts[0]) else list(spellings)
    if verdicts and (rivals := [x for x in candidates if _is_rival(cells, kind, x, spellings[x])]):
        doubt = f"it may be a verdict too, and differs from {quoted(cells.headings[verdicts[0]])}."
        raise question(
            cells, kind, rivals, doubt, kind.verdicts[1:] if rivals[0] in own + faults else kind.verdicts
        )
    candidates = telling if kind.verdicts[0] in cells.headings else list(spellings)  # A column an outcome
    counts = [each for each in dict.fromkeys(candidates) if _are_counts(each, spellings[each], is_summary)]
    if not may_be_counted:
        counts = [each for each in counts if each in own or kind.may_be_a_part(cells, each)]
    elif counts and not is_summary and _has_ids(cells):
        counts = [each for each in counts if each in own or _COUNT_HEADING.search(words_of(each))]
    if counts:
        roles = [role for role in kind.counts[1:] if kind.roles[role].several and role in cells.headings]
        if count_up(spellings[counts[0]]) and kind.groups[0] not in cells.headings:
            roles.append(kind.groups[0])
        raise question(cells, kind, counts, "its numbers may be counts.", [kind.counts[0], *roles])


def telling_columns(cells: Cells, is_summary: bool = False) -> list[str]:
    """The columns with no role, less those whose headings show that they cannot matter."""
    return [each for each in unlabelled(cells) if is_summary or not is_of_one_run(each)]


def unlabelled(cells: Cells) -> list[str]:
    """The columns with no role, less the ids, times and costs."""
    return [each for each in cells.unused if not (is_measure(each) or _LABELS.fullmatch(words_of(each)))]


def is_of_one_run(heading: str) -> bool:
    """Such as "turns" or "answer"."""
    return bool(_OF_ONE_RUN.fullmatch(words_of(heading)))


def _is_summary(cells: Cells, kind: "Kind") -> bool:
    """Whether each verdict has one row, in the table or in each of its groups. Any number may then weigh the rows."""
    groups, verdict = cells.all_of(*kind.groups), cells.all_of(kind.verdicts[0])
    if not verdict or len(cells.frame) > _MOST_SUMMARY_ROWS:
        return False
    labels = [
        x
        for x in cells.unused
        if _LABELS.fullmatch(words_of(x)) or not _are_counts(x, cells.table.spellings(x))
    ]
    table = cells.frame[verdict[:1] + groups]
    if table.duplicated().any():  # The groups may be in columns with no role, such as a team's.
        table = pd.concat([table, cells.table.frame[labels].map(str)], axis=1, ignore_index=True)
    keys = table.iloc[:, 1:]
    return not table.duplicated().any() and (keys.empty or 2 * keys.duplicated().sum() >= len(keys))


def _may_name_an_event(heading: str) -> bool:
    """Whether it has the word of a measure or a label, among others that are not known to leave it one."""
    words = words_of(heading)
    is_excused = is_measure(heading) or words.endswith((" time", " code"))
    return is_excused and " " in words and not _QUALIFIER.search(words)


def _reports_faults(cells: Cells, kind: "Kind", heading: str) -> bool:
    """Such as "handoff reason", or the codes of a process or a request, which are known by their 0 or 200."""
    words = words_of(heading)
    if words.endswith(("code", "status")):
        codes = cells.table.spellings(heading)
        if {"0", "200"} & {*codes} and not are_verdicts(codes):
            return True
    return not is_measure(heading) and any(word in kind.faults for word in words.split())


def question(cells: Cells, kind: "Kind", headings: list[str], doubt: str, roles: Sequence[str]) -> Question:
    """About the first of some columns. It may replace the main verdict or count, or join another role."""
    heading, answers = headings[0], []
    for role in roles:
        is_main = role in (kind.verdicts[0], kind.counts[0]) and len(cells.all_of(role)) < 2
        beside = [] if is_main else [cells.headings[each] for each in cells.all_of(role)]
        if not beside or kind.roles[role].several:
            answers.append(Answer(f"It holds {kind.roles[role].label}", {role: [*beside, heading]}))
    answers.append(Answer("No bearing on the result", {"ignore": headings}))
    text = f"{cells.table.name}, column {quoted(heading)}: {doubt} What does it hold?"
    return Question(text, heading, answers)


def _has_ids(cells: Cells) -> bool:
    """Whether each row has an id of its own, and so is likely one thing."""
    ids = [each for each in cells.unused if re.search(r"\b(id|uuid)$", words_of(each))]
    return any(cells.table.text(each).is_unique for each in ids)


def _is_rival(cells: Cells, kind: "Kind", heading: str, spellings: list[str]) -> bool:
    """Whether a column holds verdicts, or messages under the name of a fault, that the table's own do not tell."""
    verdicts = cells.all_of(*kind.verdicts)
    # In a log, a run that finished has no grade, so ratings may be the only word on it.
    if are_verdicts(spellings, kind.words) or (kind.key == "log" and _are_ratings(heading, spellings)):
        return len(cells.all_of(kind.verdicts[0])) > 1 or _tells_more(cells, heading, verdicts)
    is_named_so = column_key(heading) in kind.faults
    if is_named_so and _are_counts(heading, spellings):
        return False
    if not (is_named_so or _reports_faults(cells, kind, heading)):
        return False
    has_message = cells.table.text(heading).astype(object).fillna("").map(is_error)
    if has_message.all() and not is_named_so:  # Such as "human_message"
        return False
    return not all(_is_a_fault(each, kind) for each in cells.frame[verdicts[0]][has_message].unique())


def _is_a_fault(verdict: object, kind: "Kind") -> bool:
    return column_key(verdict) in kind.faults or grade_or_none(str(verdict)) in (Grade.FAILED, Grade.ERRORED)


def are_verdicts(spellings: list[str], words: Collection[str] = ()) -> bool:
    """At least half are words for a pass or a failure, and the rest are no numbers or single letters."""
    if spellings in (["x"], ["X"]):
        return True
    filled = [each for each in spellings if grade_or_none(each) != Grade.UNSCORED]
    others = [
        each
        for each in filled
        if grade_or_none(each) in (None, Grade.PARTIAL) and column_key(each) not in words
    ]
    are_words = all(len(each) > 1 and pd.isna(as_number(each.lstrip("-"))) for each in others)
    return bool(filled) and are_words and 2 * len(others) <= len(filled)


def _are_ratings(heading: str, spellings: list[str]) -> bool:
    """A few words of any kind, such as good and bad, under a heading that says that they judge."""
    are_few_words = 1 < len(spellings) <= MOST_RATINGS and all(pd.isna(as_number(each)) for each in spellings)
    return are_few_words and bool(_RATING_HEADING.fullmatch(words_of(heading)))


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


def count_up(numbers: list[str]) -> bool:
    return len(numbers) > 1 and all(a.isdecimal() and b == str(int(a) + 1) for a, b in pairwise(numbers))


def _are_counts(heading: str, spellings: list[str], is_summary: bool = False) -> bool:
    """Mostly whole numbers, and not only 0 and 1. Those that only ever go up by one number the rows."""
    numbers = [each for each in spellings if is_count(each) or each in ("0", "1")]
    if len(numbers) >= (_FEWEST_IDS if column_key(heading) else 2) and count_up(numbers):
        return False
    if is_summary:  # Shares and rounded counts, such as 97% and 9.7k, weigh rows too.
        numbers = [each for each in spellings if re.fullmatch(r"\d[\d.,' ]*[%kKM]?", each)]
    return 2 * len(numbers) > len(spellings) and not {*numbers} <= {"0", "1"}
