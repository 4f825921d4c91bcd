"""What a reader asks when a table could mean two things. Each interface words the answers in its own way."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from reliabudget.design.errors import InputError

Options = Mapping[str, Any]


def as_list(named: str | Sequence[str] | None) -> list[str]:
    return [named] if isinstance(named, str) else list(named or ())


class Answer(NamedTuple):
    """What the user may mean, and the reader's options that say so."""

    label: str
    options: Options

    def added_to(self, options: Options) -> dict[str, Any]:
        """Earlier options with these. Ignored columns add up, and the rest is replaced."""
        merged = {**options, **self.options}
        if "ignore" in self.options:
            merged["ignore"] = as_list(options.get("ignore")) + as_list(self.options["ignore"])
        return merged


class Question(InputError):
    """Something in a table could change the result, and the reader cannot tell how it is meant.

    text: the question and its place, in the terms of no interface.
    column: the heading that it is about, if any.
    answers: the ways to settle it without changing the file.
    role: a role that is needed, and has no column.
    words: words of a log that need a meaning.
    """

    def __init__(
        self,
        text: str,
        column: str = "",
        answers: Sequence[Answer] = (),
        role: str = "",
        words: Sequence[str] = (),
    ) -> None:
        super().__init__(text)
        self.text, self.column, self.answers = text, column, tuple(answers)
        self.role, self.words = role, tuple(words)

    def worded(self, spell: Callable[[str, Any], str]) -> str:
        """The question and how to answer it, where `spell` writes one option as the user would."""
        ways = [
            f"{' '.join(spell(*option) for option in answer.options.items())} ({answer.label.lower()})"
            for answer in self.answers
        ]
        if self.role:
            ways.append(spell(self.role, "NAME"))
        if self.words:
            ways.append(spell("mapping", dict.fromkeys(self.words[:3], "MEANING")))
        return f"{self.text} Answer with {', or '.join(ways)}." if ways else self.text

    def __str__(self) -> str:
        return self.worded(_in_python)


def _in_python(option: str, value: Any) -> str:
    if isinstance(value, list) and len(value) == 1:
        [value] = value
    return f"{option}={'None' if value is None else json.dumps(value, ensure_ascii=False)}"
