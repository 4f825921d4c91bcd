"""The ways that people write a pass, a failure, an error and a count."""

import math
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from enum import IntEnum

from reliabudget.design.errors import InputError, quoted
from reliabudget.design.values import Amount, Count

COUNT = Count(0, 10**9)

_ROUNDING = 1e-6  # τ-bench's own allowance on a reward of 1.


class Grade(IntEnum):
    PASSED = 0
    FAILED = 1
    PARTIAL = 2
    ERRORED = 3
    UNSCORED = 4
    SKIPPED = 5


_SPELLINGS = {
    Grade.PASSED: "true t yes y pass passed passing success successful succeeded ok correct c resolved "
    "solved compliant wahr vrai verdadero ✓ ✔ ✅",
    Grade.FAILED: "false f no n fail failed failing failure unsuccessful incorrect i wrong unresolved "
    "unsolved violation noncompliant falsch faux falso ✗ ✘ ❌",
    Grade.PARTIAL: "partial",
    Grade.ERRORED: "error errored exception timeout timedout crash crashed cancelled canceled aborted",
    Grade.UNSCORED: "nan na n/a #n/a <na> null none - – — unscored",
    Grade.SKIPPED: "skip skipped",
}
_GRADES = {"": Grade.UNSCORED} | {
    word: grade for grade, words in _SPELLINGS.items() for word in words.split()
}


def _word(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".\ufe0f")


def _number(word: str) -> float:
    try:
        return float(word.removesuffix("%").replace(",", ".")) / (100 if word.endswith("%") else 1)
    except ValueError:
        return math.nan


def grade(text: str, pass_mark: float | None = None) -> Grade:
    """Without a pass mark, a score runs from 0 to 1, and only 1 passes."""
    word = _word(text)
    if word in _GRADES:
        return _GRADES[word]
    score = _number(word)
    if not math.isfinite(score):
        raise InputError(
            f"{quoted(text)} is not a pass or a failure. Write pass or fail, true or false, or 1 or 0."
        )
    if pass_mark is None and not 0 <= score <= 1 + _ROUNDING:
        raise InputError(
            f"{quoted(text)} is not a score from 0 to 1. Give a pass mark: the least that passes."
        )
    if score >= (1 - _ROUNDING if pass_mark is None else pass_mark):
        return Grade.PASSED
    return Grade.PARTIAL if score > 0 else Grade.FAILED


def grade_or_none(text: str) -> Grade | None:
    with suppress(InputError):
        return grade(text)
    return None


def is_count(text: str) -> bool:
    """Whether it is a whole number above 1, however its thousands are marked."""
    return bool(re.fullmatch(r"(?![01]([,.]0{1,2})?$)[1-9]\d*([,.' ]\d{3})*([,.]0+)?", text))


def meaning_of_p(spellings: Iterable[str]) -> dict[str, str]:
    """A bare P is a pass beside F, and Inspect's partial beside C or I. Alone it stays unknown."""
    letters = {spelling.upper() for spelling in spellings}
    if letters & {"C", "I"}:
        return dict.fromkeys("Pp", "partial")
    return dict.fromkeys("Pp", "pass") if "F" in letters else {}


def is_set(text: str) -> bool:
    """Whether a cell that flags or describes a fault, such as an error message, has one."""
    word = _word(text)
    return not (
        word in ("false", "f", "no", "n", "[]", "{}")
        or _GRADES.get(word) == Grade.UNSCORED
        or _number(word) == 0
    )


def is_error(text: str) -> bool:
    """The same for an error, which may be a code. HTTP's for a request that went well are none."""
    return is_set(text) and not re.fullmatch(r"20\d", text)


def ungrouped(number: str) -> str:
    """Less its separators of thousands, where a decimal mark beside them shows that they are such."""
    grouped = re.fullmatch(r"\d{1,3}([,. ])\d{3}(?:\1\d{3})*(?!\1)[,.]\d+", number)
    return number.replace(grouped[1], "") if grouped else number


def as_number(text: str) -> float:
    """A number such as a length or a rate, or NaN if it is anything else."""
    text = ungrouped(unicodedata.normalize("NFKC", text))
    try:
        return Amount().read(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except InputError:
        return math.nan
