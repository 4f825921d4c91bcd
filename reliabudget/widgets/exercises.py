"""Questions for a learner. No answer is sent to the page until the learner has given one."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any

from reliabudget.design.errors import InputError, quoted
from reliabudget.design.values import Amount, Probability, Text, argument
from reliabudget.views.report.pages import render
from reliabudget.widgets.calculators import calculator_form
from reliabudget.widgets.forms import Field
from reliabudget.widgets.live import LiveWidget
from reliabudget.words import number, percent

_WORDS = Text(blank=False)
_RIGHT = "Right."


class _ChoiceAnswer:
    def __init__(self, answer: float | str, choices: list[str]) -> None:
        self.text, self._choices = str(answer), choices
        if self.text not in choices:
            raise InputError(f"answer: {quoted(answer)} is not among the choices.")

    def marked(self, reply: str) -> tuple[str, str]:
        """The reply as it was read, and what to say to it."""
        if reply not in self._choices:
            raise InputError("Pick one of the choices.")
        return f"“{reply}”", _RIGHT if reply == self.text else "Not that one."


class _NumberAnswer:
    def __init__(self, answer: float | str, unit: str, within: float | None) -> None:
        self._unit = unit
        if unit == "%":
            self._value = float(argument("answer", answer, Probability()))
            # Half a point would not tell 99.5% from 99.9%, though one fails five times as often.
            usual = min(0.005, self._value / 10, (1 - self._value) / 10)
            self.text = percent(self._value)
        else:
            self._value = argument("answer", answer, Amount())
            usual = 0 if isinstance(answer, Integral) else self._value / 50
            self.text = f"{number(self._value)} {unit}".strip()
        self._within: float = usual if within is None else argument("within", within, Amount())

    def marked(self, reply: str) -> tuple[str, str]:
        """The reply as it was read, and what to say to it."""
        said = reply.lower().removesuffix(self._unit.lower()).strip()
        try:
            value = Amount(counted=self._value >= 100).read(said)
        except InputError:
            raise InputError("Type a number from 0 up, such as 12 or 12.5.") from None
        if self._unit == "%":
            # A bare 0.9 may be 90% or 0.9%. It is whichever is fewer times off the answer.
            is_fraction = "%" not in reply and value < 1 and value / 10 < self._value
            value = value if is_fraction else value / 100
            said = f"{100 * value:.10g}%"
        if abs(value - self._value) <= self._within + 1e-12:
            return said, _RIGHT
        return said, f"{said} is too {'high' if value > self._value else 'low'}."


class Exercise(LiveWidget):
    """A question whose `answer` is a number, or one of its `choices`. After a try, it offers its `solution`.

    With `unit="%"` the answer is a chance from 0 to 1, and the learner types a percentage. Any other unit is
    a label for the box. A reply is right when it is `within` this much of the answer. The default is half a
    point for a chance (less near 0 and 100%), nothing for an int, and 2% of any other number.
    """

    def __init__(
        self,
        question: str,
        answer: float | str,
        solution: str,
        *,
        choices: Iterable[str] = (),
        unit: str = "",
        within: float | None = None,
        hint: str = "",
    ) -> None:
        self._question = argument("question", question, _WORDS)
        self._solution = argument("solution", solution, _WORDS)
        self._unit, self._hint = argument("unit", unit, Text()), argument("hint", hint, Text())
        self._choices = [argument("choices", each, _WORDS) for each in choices]
        self._answer: _ChoiceAnswer | _NumberAnswer
        if self._choices:
            self._answer = _ChoiceAnswer(answer, self._choices)
        else:
            self._answer = _NumberAnswer(answer, self._unit, within)
        super().__init__()
        self._typed = self._feedback = ""
        self._first_reply = ""  # As it was read. What cannot be read does not count.
        self._revealed = False
        self._refresh()

    def mark(self, reply: str) -> str:
        """What the exercise says to a reply: right, too high, too low, or how to write it."""
        try:
            return self._answer.marked(str(reply).strip())[1]
        except InputError as error:
            return str(error)

    def _shown(self) -> dict[str, Any]:
        is_right = self._feedback == _RIGHT
        solution = f"Solution: {self._answer.text}. {self._solution}"
        return {
            "is_prediction": False,
            "question": self._question,
            "choices": self._choices,
            "box": Field("exercise", "reply", "Your answer", "", "box", self._typed, "", None, ()),
            "unit": self._unit,
            "has_answered": bool(self._first_reply),
            "feedback": self._feedback,
            "tone": "good" if is_right else "bad",
            "hint": self._hint if self._first_reply and not is_right else "",
            "solution": solution.split("\n\n") if self._revealed else [],
            "table": [],
            "form": None,
        }

    def _refresh(self) -> None:
        self._page = self._sendable(render("widgets/exercise.html", **self._shown()))

    def _on_set(self, _form: str, _key: str, value: str, _gesture: str = "") -> None:
        self._typed = value
        self._on_check()

    def _on_check(self) -> None:
        try:
            reply, self._feedback = self._answer.marked(self._typed.strip())
            self._first_reply = self._first_reply or reply
        except InputError as error:
            self._feedback = str(error)

    def _on_reveal(self) -> None:
        self._revealed = bool(self._first_reply) and not self._revealed


class Prediction(Exercise):
    """A question that takes one guess, and only then shows its `answer` and all that would give it away.

    explanation: shown after the guess. A blank line starts a new paragraph.
    choices, unit: as for an `Exercise`.
    table: rows of text to show after the guess, with the headings first.
    calculator: the arguments of a `Calculator` to show after the guess, such as `{"topic": "gates", "catch": 1}`.
    """

    def __init__(
        self,
        question: str,
        answer: float | str,
        explanation: str,
        *,
        choices: Iterable[str] = (),
        unit: str = "",
        table: Iterable[Iterable[object]] = (),
        calculator: Mapping[str, Any] | None = None,
    ) -> None:
        self._table = [[argument("table", cell, Text()) for cell in row] for row in table]
        self._form = calculator_form(**calculator) if calculator else None
        argument("explanation", explanation, _WORDS)
        super().__init__(question, answer, explanation, choices=choices, unit=unit)

    def _shown(self) -> dict[str, Any]:
        shown = super()._shown()
        shown |= {"is_prediction": True, "box": shown["box"]._replace(label="Your guess")}
        if not self._first_reply:
            return shown
        answer = f"“{self._answer.text}”" if self._choices else self._answer.text
        return shown | {
            "feedback": f"You said {self._first_reply}. The answer is {answer}.",
            "tone": "good" if self._feedback == _RIGHT else "",
            "solution": self._solution.split("\n\n"),
            "table": self._table,
            "form": self._form,
        }

    def _on_set(self, form: str, key: str, value: Any, _gesture: str = "") -> None:
        if self._form and form == self._form.name:
            self._form.set(key, value)
        elif not self._first_reply:
            super()._on_set(form, key, value)

    def _on_slide(self, _form: str, key: str, position: float, _gesture: str = "") -> None:
        if self._form:
            self._form.set(key, self._form.slid(key, position))
