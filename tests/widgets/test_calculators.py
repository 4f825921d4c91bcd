import re

import pytest
from scipy.stats import binom

import reliabudget as rb
from reliabudget.widgets.calculators import TOPICS, calculator_form
from tests.widgets.driving import boxes, do, shown


@pytest.mark.parametrize(
    ("topic", "numbers", "words"),
    [
        ("compounding", {}, "is 35.8%. It is a coin flip after 13.5 steps"),
        ("compounding", {"solve_for": "p", "n": 5}, "each needs 97.915%"),
        ("compounding", {"solve_for": "n", "target": 0.5}, "13 steps can still reach 50%"),
        ("compounding", {"solve_for": "n", "p": 1}, "any number of steps"),
        ("compounding", {"solve_for": "n", "p": 0}, "0 steps"),
        ("gates", {"catch": 1}, "95.5% with gates, and 60.5% without"),
        ("gates", {"n": 10**9, "every": 7}, "is <0.000000001% with gates"),
        ("consistency", {}, "All 4 pass: 65.61%. At least one passes: 99.99%"),
        ("consistency", {"systematic": 1, "k": 8}, "All 8 pass: 90%. At least one passes: 90%"),
        ("gates", {"systematic": 1}, "60.5% with gates, and 60.5% without"),
        # A check that never changes its mind catches the second wrong try too: 0.5 × 0.5 × 0.5 go to a person.
        ("gates", {"p": 0.5, "n": 1, "catch": 0.5, "same_verdict": 1}, "Sent to a person: 12.5%"),
        ("drift", {"derail_after": 1}, "change nothing"),
        ("votes", {}, "98.9%, for 3.01 samples a step. The least margin that reaches 95% is 3"),
        ("votes", {"systematic": 0.5}, "No vote margin"),
    ],
)
def test_answers(topic, numbers, words):
    calculator = rb.Calculator(topic, **numbers)
    assert words in calculator.answer


def test_a_slider_moves_in_nines():
    calculator = rb.Calculator()
    do(calculator, "slide", "calculator", "p", 3.0)
    assert "at 99.9% is 98%" in calculator.answer


@pytest.mark.parametrize(("n", "target"), [(10, 0.95), (5, 0.9), (20, 0.9), (1000, 0.99), (10**6, 0.999)])
def test_the_p_needed_is_shown_high_enough_to_reach_the_target(n, target):
    needed = re.search(r"needs ([\d.]+)%", rb.Calculator(solve_for="p", n=n, target=target).answer)[1]
    assert (float(needed) / 100) ** n >= target


def test_an_empty_box_means_none_or_is_asked_for_and_never_goes_back_to_the_start():
    calculator = rb.Calculator("drift")
    never = re.search(r"(\S+) without", calculator.answer)[1]
    do(calculator, "set", "calculator", "reground_every", "")
    assert boxes(calculator)["Re-ground every"] == ""
    assert calculator.answer == rb.Calculator("drift", reground_every=None).answer
    assert calculator.answer.startswith(f"Success is {never}")
    do(calculator, "set", "calculator", "drift", "")
    assert f"is {binom.cdf(2, 27, 0.05):.0%}" in calculator.answer
    do(calculator, "set", "calculator", "turns", "5")
    do(calculator, "set", "calculator", "turns", "")
    assert "required" in shown(calculator) and f"is {binom.cdf(2, 5, 0.05):.2%}" in calculator.answer


@pytest.mark.parametrize("topic", TOPICS)
def test_every_box_has_a_line_of_help_and_the_assumption_is_stated(topic):
    calculator, form = rb.Calculator(topic), calculator_form(topic)
    for _, key in boxes(calculator, "data-set").values():
        assert form.field(key).help and form.field(key).help in shown(calculator)
    assert re.search("assumes|fresh chance", shown(calculator))


def test_wrong_arguments_are_refused():
    with pytest.raises(rb.InputError, match='"gates"'):
        rb.Calculator("gate")
    with pytest.raises(rb.InputError, match="95%"):
        rb.Calculator(p=95)
