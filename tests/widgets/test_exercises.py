import json

import pytest

import reliabudget as rb
from reliabudget.design.files.shipped import NOTEBOOKS

LESSONS = sorted(NOTEBOOKS.glob("lesson-*.ipynb"))


def chance(answer=0.95**20, **more):
    return rb.Exercise("Twenty steps?", answer, "Multiply them.", unit="%", **more)


def do(exercise, action, *args):
    """Sends what the browser would, and returns the page."""
    exercise._receive({"action": action, "id": "1", "args": list(args)}, [])
    assert not exercise._notice
    return exercise._page["html"]


@pytest.mark.parametrize("reply", ["36", "35.8", "35,8", " 35.85 % ", "0.358", ".36"])
def test_a_chance_is_right_however_it_is_written(reply):
    assert chance().mark(reply) == "Right."


@pytest.mark.parametrize(
    ("reply", "said"),
    [("37", "37% is too high."), ("35%", "35% is too low."), ("0.36%", "0.36% is too low.")],
)
def test_a_wrong_chance_is_told_which_way_it_is_off(reply, said):
    assert chance().mark(reply) == said


def test_the_margin_narrows_near_certain_and_impossible():
    assert [chance(0.999).mark(each) for each in ("99.9", "99.5", "100")] == [
        "Right.",
        "99.5% is too low.",
        "100% is too high.",
    ]
    assert chance(0.004).mark("0") == "0% is too low."


def test_an_int_must_be_exact_and_a_float_close():
    count = rb.Exercise("Runs?", 2995, "Count.", unit="runs")
    assert [count.mark(each) for each in ("2995", "2,995 runs", "2 995")] == ["Right."] * 3
    assert count.mark("2994") == "2994 is too low."
    steps = rb.Exercise("Steps?", rb.horizon(0.95), "Divide.")
    assert (steps.mark("13.5"), steps.mark("14")) == ("Right.", "14 is too high.")
    assert rb.Exercise("Steps?", rb.horizon(0.95), "Divide.", within=1).mark("14") == "Right."


@pytest.mark.parametrize("reply", ["", "about half", "nan", "inf", "-3", "1e999", "9" * 5000])
def test_what_is_not_a_number_is_not_marked(reply):
    assert chance().mark(reply).startswith("Type a number")


def test_a_choice_is_marked_and_stays_pressed():
    exercise = rb.Exercise("Which?", "Code", "It is exact.", choices={"Model": 0.9, "Code": 1}, hint="Add.")
    wrong = do(exercise, "set", "exercise", "reply", "Model")
    assert "Not that one." in wrong and "Add." in wrong and 'aria-pressed="true">Model' in wrong
    right = do(exercise, "set", "exercise", "reply", "Code")
    assert "Right." in right and "Add." not in right


def test_the_answer_reaches_the_browser_only_when_asked_for():
    exercise = chance()
    do(exercise, "set", "exercise", "reply", "50")
    sent = json.dumps(exercise.get_state(["_page", "_panel", "_notice"]))
    assert "too high" in sent and "35.8" not in sent and "Multiply" not in sent
    assert "35.8%. Multiply them." in do(exercise, "reveal")
    assert "35.8" not in do(exercise, "reveal")


def test_text_stays_text():
    tag = "<img src=x>"
    picked = rb.Exercise(tag, tag, tag, choices=[tag, "b"], hint=tag)
    do(picked, "set", "exercise", "reply", "b")
    typed = do(rb.Exercise("How many?", 3, "Count.", unit=tag), "set", "exercise", "reply", f'">{tag}')
    for page in (do(picked, "reveal"), typed):
        assert "<img" not in page and "&lt;img" in page


@pytest.mark.parametrize(
    ("answer", "more", "problem"),
    [
        ("c", {"choices": ["a", "b"]}, "not among the choices"),
        (36, {"unit": "%"}, "write 36% or 0.36"),
        ("many", {}, "answer: must be a plain number"),
        (3, {"within": -1}, "within: must be a plain number"),
    ],
)
def test_an_exercise_that_nobody_could_get_right_is_refused(answer, more, problem):
    with pytest.raises(rb.InputError, match=problem):
        rb.Exercise("Well?", answer, "So.", **more)


def test_there_are_five_lessons():
    assert [path.name.split("-")[1] for path in LESSONS] == list("12345")


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_a_lesson_is_saved_small_with_its_figures_and_without_widgets(path):
    text = path.read_text(encoding="utf-8")
    assert path.stat().st_size < 150_000
    assert "vnd.jupyter.widget" not in text and '"image/png"' in text
    cells = [cell for cell in json.loads(text)["cells"] if cell["cell_type"] == "code"]
    for cell in cells:
        source, metadata = "".join(cell["source"]), cell["metadata"]
        if "print(" in source:
            assert cell["outputs"] and not metadata.get("tags"), f"nbval must compare {cell['id']}"
        if "rb.Exercise(" in source:
            assert metadata["jupyter"]["source_hidden"] and not cell["outputs"]
