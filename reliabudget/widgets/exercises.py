"""A question that marks a learner's answer, and shows its worked solution when asked."""

import re
from collections.abc import Iterable
from numbers import Integral

from reliabudget.design.errors import InputError, quoted
from reliabudget.design.values import Amount, Probability, Text, argument
from reliabudget.views.report.pages import render
from reliabudget.widgets.forms import Field
from reliabudget.widgets.live import LiveWidget
from reliabudget.words import number, percent

_WORDS = Text(blank=False)
_THOUSANDS = r"[1-9]\d{0,2}(?:[, ]\d{3})+"
_RIGHT = "Right."


class Exercise(LiveWidget):
    """A question whose `answer` is a number, or one of its `choices`.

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
        self._question, self._solution = (
            argument("question", question, _WORDS),
            argument("solution", solution, _WORDS),
        )
        self._unit, self._hint = argument("unit", unit, Text()), argument("hint", hint, Text())
        self._choices = [argument("choices", each, _WORDS) for each in choices]
        if self._choices:
            self._answer_text = str(answer)
            if self._answer_text not in self._choices:
                raise InputError(f"answer: {quoted(answer)} is not among the choices.")
        else:
            self._expect_number(answer, within)
        super().__init__()
        self._typed, self._feedback, self._revealed = "", "", False
        self._refresh()

    def _expect_number(self, answer: float | str, within: float | None) -> None:
        if self._unit == "%":
            self._answer = float(argument("answer", answer, Probability()))
            # Half a point would not tell 99.5% from 99.9%, though one fails five times as often.
            usual = min(0.005, self._answer / 10, (1 - self._answer) / 10)
            self._answer_text = percent(self._answer)
        else:
            self._answer = argument("answer", answer, Amount())
            usual = 0 if isinstance(answer, Integral) else self._answer / 50
            self._answer_text = f"{number(self._answer)} {self._unit}".strip()
        self._within: float = usual if within is None else argument("within", within, Amount())

    def mark(self, reply: str) -> str:
        """What the exercise says to a reply: right, too high, too low, or how to write it."""
        typed = str(reply).strip()
        if self._choices:
            return _RIGHT if typed == self._answer_text else "Not that one."
        digits = typed.lower().removesuffix(self._unit.lower()).strip()
        try:
            value = Amount().read(re.sub(r"\D", "", digits) if re.fullmatch(_THOUSANDS, digits) else digits)
        except InputError:
            return "Type a number from 0 up, such as 12 or 12.5."
        readings = [value]
        if self._unit == "%":
            # A bare 0.36 may be meant as 36%.
            readings = [value / 100] if "%" in typed else [value / 100, value]
        if any(abs(each - self._answer) <= self._within + 1e-12 for each in readings):
            return _RIGHT
        said = f"{digits}%" if self._unit == "%" else digits
        return f"{said} is too {'high' if readings[0] > self._answer else 'low'}."

    def _refresh(self) -> None:
        page = render(
            "widgets/exercise.html",
            question=self._question,
            choices=self._choices,
            box=Field("exercise", "reply", "Your answer", "", "box", self._typed, "", None, ()),
            unit=self._unit,
            feedback=self._feedback,
            right=self._feedback == _RIGHT,
            hint=self._hint,
            # Left out until asked for, so that it is nowhere in the page.
            solution=f"{self._answer_text}. {self._solution}" if self._revealed else "",
        )
        self._page = self._sendable(page)

    def _on_set(self, _form: str, _key: str, value: str, _gesture: str = "") -> None:
        self._typed = value
        self._on_check()

    def _on_check(self) -> None:
        self._feedback = self.mark(self._typed)

    def _on_reveal(self) -> None:
        self._revealed = not self._revealed
