"""The lessons keep their published figures, and give no answer away before the learner has predicted."""

from functools import cache

import pytest

import reliabudget as rb
from reliabudget.design.files.shipped import NOTEBOOKS
from tests.cells import cells_of, code_of, run
from tests.widgets.driving import do, shown

LESSONS = dict(enumerate(sorted(NOTEBOOKS.glob("lesson-*.ipynb")), 1))
# For each prediction: a guess, its answer, and other figures that it opens. Only lesson 6's answer is the toolkit's.
PREDICTIONS = {
    1: [
        ("60", "35.8%", ["77.4%", "7.7%"]),
        ("About twice", "About ten times", ["6.6", "13.5", "69.0", "692.8"]),
    ],
    2: [("90", f"{0.9 * 0.98 * 0.99:.1%}", [])],
    3: [
        ("90", "76.4%", ["60.5%", "68.1%", "87.5%", "95.5%"]),
        ("It falls", "It stays the same", []),
        ("60", "34.5%", ["60.1%", "52 of the 164"]),
    ],
    4: [("80", "73.5%", []), ("30", "3", ["98.9%", "3.01 samples", "35.71% 29 29"])],
    5: [("90", "65.6%", ["99.99%"])],
    6: [("90", "76.4%", [f"Without the check {0.95**5:.1%}"])],
}


@cache
def widgets_of(lesson):
    names = {}
    return [each for code in code_of(LESSONS[lesson]) if hasattr(each := run(code, names), "get_state")]


def saved_text(lesson):
    """What a reader sees of it with no code run."""
    cells = cells_of(LESSONS[lesson])
    printed = ["".join(each.get("text", "")) for cell in cells for each in cell.get("outputs", [])]
    return " ".join([*printed, *(cell["source"] for cell in cells if cell["cell_type"] == "markdown")])


def test_each_lesson_leads_to_the_next():
    assert LESSONS.keys() == PREDICTIONS.keys()
    for lesson, following in list(LESSONS.items())[1:]:
        assert f"]({following.name})" in saved_text(lesson - 1)


@pytest.mark.parametrize("lesson", LESSONS)
def test_an_answer_shows_only_after_its_prediction(lesson):
    widgets = widgets_of(lesson)
    predictions = [each for each in widgets if isinstance(each, rb.Prediction)]
    for asked, (guess, answer, figures) in zip(predictions, PREDICTIONS[lesson], strict=True):
        if answer.endswith("%"):
            assert answer not in " ".join([saved_text(lesson), *map(shown, widgets)])
        assert "The answer" not in shown(asked) and asked.mark(answer) == "Right."
        do(asked, "set", "exercise", "reply", guess)
        assert [each for each in (answer, *figures) if each not in shown(asked)] == []


@pytest.mark.parametrize(
    ("lesson", "answers"),
    [
        (1, ["66.3", "98.95", "12 steps at 97%"]),
        (2, [100 * 0.95 * 0.98 * 0.99, "Read the receipt to 94%", "634"]),
        (3, ["86.5", "Catch 80%, one retry", "10"]),
        (5, [100 * 0.8**5, "50", "Always passes 4 tasks in 10, never the rest"]),
        (6, ["Measure the guess that matters most", "59"]),
    ],
)
def test_the_exercises_take_the_answers_of_plain_arithmetic(lesson, answers):
    questions = [each for each in widgets_of(lesson) if isinstance(each, rb.Exercise)]
    exercises = [each for each in questions if not isinstance(each, rb.Prediction)]
    assert {each.mark(answer) for each, answer in zip(exercises, answers, strict=True)} == {"Right."}


@pytest.mark.parametrize("path", LESSONS.values(), ids=lambda path: path.stem)
def test_a_lesson_is_saved_small_and_folded_with_its_figures_and_without_widgets(path):
    assert path.stat().st_size < 150_000
    assert "vnd.jupyter.widget" not in path.read_text(encoding="utf-8")
    for cell in (cell for cell in cells_of(path) if cell["cell_type"] == "code"):
        # A folded cell shows its first line.
        assert cell["metadata"]["jupyter"]["source_hidden"] and cell["source"].startswith("# ")
        if "print(" in cell["source"]:
            assert cell["outputs"] and not cell["metadata"].get("tags"), f"nbval must compare {cell['id']}"
