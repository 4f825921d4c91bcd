import re

import pytest

import reliabudget as rb
from reliabudget.words import amount, budget_share, percent, points


def verdict(*steps, **fields):
    return rb.evaluate(rb.Workflow(steps=steps, **fields)).verdict


@pytest.mark.parametrize(
    ("chance", "words"),
    [
        (0, "0%"),
        (1, "100%"),
        (0.9632, "96.3%"),
        (0.99996, "99.996%"),
        (0.0004, "0.04%"),
        (1e-300, "<0.000000001%"),
        (1 - 1e-15, ">99.999999999%"),
    ],
)
def test_a_chance_is_never_rounded_to_an_end(chance, words):
    assert percent(chance) == words


def test_shares_and_points():
    assert [budget_share(x) for x in (0.74, 20.0, 1.001, 0.001)] == ["74%", "2,000%", "just over 100%", "<1%"]
    assert [points(x) for x in (0.02, -0.00034, 0)] == ["+2.0 points", "−0.034 points", "0 points"]


def test_the_verdict_names_harm_and_the_biggest_spender():
    words = verdict(rb.Model("Read", p=0.9), rb.Model("Match", p=0.99), rb.Code("Pay", irreversible=True))
    assert "891 succeed and 109 act wrongly" in words
    assert "misses the 95% target" in words
    assert "“Read”, with 205% of the budget" in words


def test_a_step_on_two_paths_is_one_spender():
    paths = [rb.Path(name, share=0.5, steps=[rb.Model("Draft", p=0.9)]) for name in "ab"]
    assert "spender is “Draft”" in verdict(rb.Model("Read", p=0.93), rb.Branch("Topic", paths=paths))


def test_the_textbook_is_pointed_out_only_where_it_matters():
    step = rb.Model("a", p=0.8)
    assert "fresh chance" in verdict(step.replace(ahead_by=2), defaults={"systematic": 0})
    assert "fresh chance" not in verdict(step, defaults={"systematic": 0}) + verdict(step.replace(ahead_by=2))


def test_rare_outcomes_are_never_rounded_away():
    assert verdict(rb.Model("a", p=0.9999)).startswith("Of 100,000 runs, 99,990 succeed and 10 end wrong")
    assert "fewer than 1 ends wrong" in verdict(rb.Code("c", p=0.9), rb.Model("a", p=0.999999))
    assert "nearly all succeed" in verdict(rb.Model("a", p=1 - 1e-9))


def test_extremes_read_sensibly():
    assert verdict() == "There are no steps yet."
    assert "No failure budget is enough: “a”" in verdict(rb.Model("a", p=0))
    assert "At <0.000000001%, that misses" in verdict(rb.Model("a", p=0.5, repeat=10**6))
    assert "uses 2,000% of its failure budget" in verdict(rb.Model("a", p=0.95, repeat=20))
    assert "At 94.999%, that misses" in verdict(rb.Model("a", p=0.94999))


def test_drift_that_changes_nothing_is_pointed_out():
    assert "change nothing" in verdict(rb.Loop("l", p=0.9, turns=3, drift=0.2))


def test_names_stay_text_in_a_notebook():
    html = rb.evaluate(rb.Workflow("<b>x", steps=[rb.Model("<img>", p=0.5)]))._repr_html_()
    assert "&lt;b&gt;x" in html
    assert "<img>" not in html


def test_a_broken_limit_or_a_promised_number_is_in_the_verdict():
    limited = rb.example("refund").replace(target=0.8, limits={"wrong_action": "0.1%"})
    assert "meets the 80% target, but is over its limit on “Acts wrongly”" in rb.evaluate(limited).verdict
    assert "would meet the 85% target if" in rb.evaluate(rb.allocate(rb.example("chain"))).verdict


@pytest.mark.parametrize("p", [0.9125, 0.9135, 0.91249, 0.9126])
def test_the_count_in_the_verdict_and_the_percentage_are_one_figure(p):
    result = rb.evaluate(rb.Workflow(steps=[rb.Model("a", p=p, loud=0.37)]))
    counts = re.findall(r"(\d+) (?:succeed|go|end)", result.verdict)
    chances = result.success, result.escalated, result.silent_failure
    assert [f"{int(count) / 10:g}%" for count in counts] == [*map(percent, chances)]
    assert ("about" in result.verdict) == (sum(map(int, counts)) != 1_000)


def test_a_requirement_rounds_up():
    assert [percent(each, 2, up=True) for each in (0.97911, 0.97, 0.999991)] == ["97.92%", "97%", "99.9991%"]


@pytest.mark.parametrize(
    ("value", "shown"),
    [(0.115, "£0.115"), (1.5, "£1.50"), (23, "£23"), (52.37, "£52.37"), (99.999, "£100"), (1234.4, "£1,234")],
)
def test_an_amount_is_never_padded_with_a_false_zero(value, shown):
    assert amount(value, "£") == shown
