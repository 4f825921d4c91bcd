"""The one error that bad input raises."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A file, field or argument is wrong. The message gives the place and the remedy."""


class FieldError(InputError):
    """A wrong field. Files turn `field` into a line number, and forms show `problem` beside it."""

    def __init__(self, place: str, field: str, problem: str, item: int | None = None) -> None:
        super().__init__(place, field, problem, item)
        self.place, self.field, self.problem = place, field, problem
        self.item = item  # Which of the field's list is at fault

    def __str__(self) -> str:
        return f"{', '.join(filter(None, [self.place, self.field]))}: {self.problem}"


def quoted(value: object) -> str:
    """A value as it appears in a message, cut short. Lists and maps may be huge, so are only named."""
    if isinstance(value, list | tuple | dict):
        return "a set of fields" if isinstance(value, dict) else "a list"
    text = str(value)
    return f'"{text}"' if len(text) <= 60 else f'"{text[:59]}…"'


def nearest(word: str, known: Iterable[str]) -> str:
    """The remedy for a word that is not among the known ones."""
    known = list(known)
    close = get_close_matches(word[:100], known, n=1, cutoff=0.5)
    return f'Did you mean "{close[0]}"?' if close else f"Use one of: {', '.join(known)}."
