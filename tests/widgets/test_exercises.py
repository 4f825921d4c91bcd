import json

import pytest

import reliabudget as rb
from tests.widgets.driving import buttons, do, markup, shown


def chance(answer=0.95**20, **more):
    return rb.Exercise("Twenty steps?", answer, "Multiply them.", unit="%", **more)


def answer(question, reply):
    do(question, "set", "exercise", "reply", reply)
    return shown(question)


def sent(widget):
    """All that the browser has of it, but for its script and styles."""
    return json.dumps({key: each for key, each in widget.get_state().items() if key not in ("_esm", "_css")})


@pytest.mark.parametrize("reply", ["36", "35.8", "35,8", " 35.85 % ", "0.358", ".36"])
def test_a_chance_is_right_however_it_is_written(reply):
    assert chance().mark(reply) == "Right."


@pytest.mark.parametrize(
    ("reply", "said"),
    [("37", "37% is too high."), ("35%", "35% is too low."), ("0.36%", "0.36% is too low.")],
)
def test_a_wrong_chance_is_told_which_way_it_is_off(reply, said):
    assert chance().mark(reply) == said


@pytest.mark.parametrize(
    ("right", "reply", "said"),
    [
        (0.865, "0.9", "90% is too high."),
        (0.865, "0.8", "80% is too low."),
        (0.865, "0.9%", "0.9% is too low."),
        (0.865, "1", "1% is too low."),
        (0.004, "0.9", "0.9% is too high."),
        (0.004, "0.4", "Right."),
        (0.004, "0.004", "Right."),
    ],
)
def test_a_bare_decimal_is_read_as_the_learner_most_likely_meant_it(right, reply, said):
    assert chance(right).mark(reply) == said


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
    assert "Not that one. Add." in answer(exercise, "Model")
    assert 'aria-pressed="true">Model' in markup(exercise)
    right = answer(exercise, "Code")
    assert "Right." in right and "Add." not in right


def test_a_solution_reaches_the_browser_only_when_asked_for_after_a_try():
    exercise = chance()
    for no_try in ("", "dunno"):
        answer(exercise, no_try)
        do(exercise, "reveal")
        assert not buttons(exercise, "reveal") and "35.8" not in sent(exercise)
    assert "too high" in answer(exercise, "50")
    assert buttons(exercise, "reveal") and "35.8" not in sent(exercise) and "Multiply" not in sent(exercise)
    do(exercise, "reveal")
    assert "35.8%. Multiply them." in shown(exercise)
    do(exercise, "reveal")
    assert "35.8" not in sent(exercise)


def prediction():
    table = [["Steps", "Success"], [10, "59.9%"]]
    return rb.Prediction(
        "Twenty steps?", 0.95**20, "Multiply.", unit="%", table=table, calculator={"topic": "compounding"}
    )


def test_a_prediction_keeps_its_answer_table_and_calculator_until_there_is_a_guess():
    asked = prediction()
    for no_guess in ("", "dunno"):
        assert "Type a number" in answer(asked, no_guess)
        do(asked, "reveal")
        assert not any(each in sent(asked) for each in ("35.8", "Multiply", "59.9", "coin flip"))
    opened = answer(asked, "60")
    assert all(each in opened for each in ("60%", "35.8%", "Multiply", "59.9", "coin flip"))


def test_a_guess_stands_while_its_calculator_moves():
    asked = prediction()
    answer(asked, "60")
    answer(asked, "36")
    do(asked, "check")
    do(asked, "set", "calculator", "n", "8")
    assert "You said 60%" in shown(asked) and "66.3%" in shown(asked)
    do(asked, "slide", "calculator", "p", 2)
    assert "92.3%" in shown(asked)


def test_text_stays_text():
    tag = "<img src=x>"
    picked = rb.Exercise(tag, tag, tag, choices=[tag, "b"], hint=tag)
    answer(picked, "b")
    do(picked, "reveal")
    typed = rb.Exercise("How many?", 3, "Count.", unit=tag)
    answer(typed, f'">{tag}')
    predicted = rb.Prediction(tag, tag, tag, choices=[tag, "b"], table=[[tag, tag], [tag, tag]])
    answer(predicted, tag)
    for page in map(markup, (picked, typed, predicted)):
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
