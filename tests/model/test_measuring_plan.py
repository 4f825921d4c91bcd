import re

import numpy as np
import pytest
from scipy.special import expit, logit

import reliabudget as rb
from reliabudget.design.estimate import sample_ends


def design(*steps, **fields):
    return rb.Workflow(steps=steps, **fields)


def test_the_number_shown_passes_and_the_one_below_it_fails():
    flow = design(rb.Model("Read", p=0.99, basis="measured"), rb.Model("Match", p="90% to 98%"), target=0.93)
    [only] = rb.measuring_plan(flow).measurements
    assert re.fullmatch(r"Grade about \d+0 runs of “Match”\. Above 94% the design passes\.", only.text)
    assert only.break_even == pytest.approx(0.93 / 0.99)


def test_a_rate_that_must_stay_low_rounds_down():
    clerk = rb.Approval("Clerk", catch=1, false_alarm="1% to 9%")
    [only] = rb.measuring_plan(design(clerk, target=0.95031)).measurements
    assert only.text.endswith(
        "right results put to “Clerk”. With “False alarms” below 4.9% the design passes."
    )


@pytest.mark.parametrize("target", [0.91, 0.955, 0.975])
def test_so_many_runs_call_the_verdict_right_about_nine_times_in_ten(target):
    [only] = rb.measuring_plan(design(rb.Model("Read", p="90% to 98%"), target=target)).measurements
    dice, (low, high) = np.random.default_rng(0), logit([0.9, 0.98])
    truths = expit(dice.normal((low + high) / 2, (high - low) / 2 / 1.645, 20_000))
    rates = dice.binomial(only.cases, truths) / only.cases
    assert np.mean((rates >= target) == (truths >= target)) == pytest.approx(0.9, abs=0.025)


def test_without_a_limit_the_cases_halve_the_range():
    [only] = rb.measuring_plan(design(rb.Model("Read", p="180/200")), "silent_failure").measurements
    trials = 200 + only.cases
    before, after = (np.ptp(sample_ends(0.9, n)) for n in (200, trials))
    assert (only.break_even, after / before) == (None, pytest.approx(0.5, abs=0.03))
    assert "more runs" in only.text


def test_a_design_that_fails_another_limit_is_not_said_to_pass():
    flow = design(rb.Model("Read", p="90% to 98%", cost=2), limits={"cost": 1})
    assert "though it fails another requirement" in rb.measuring_plan(flow).measurements[0].text


@pytest.mark.parametrize(
    ("target", "summary", "measurements"),
    [
        (0.5, "unlikely to change the verdict", 0),
        (0.99, "Change the design.", 0),
        (0.83, "several could: “Success” could be 81% to 96%.", 2),
        (0.9, "Any one of 2 numbers", 2),
    ],
)
def test_the_summary_says_whether_measuring_is_worth_it(target, summary, measurements):
    plan = rb.measuring_plan(design(*(rb.Model(name, p="90% to 98%") for name in "AB"), target=target))
    assert summary in plan.summary
    assert len(plan.measurements) == measurements


def test_copies_are_graded_once_and_move_together():
    [only] = rb.measuring_plan(design(*[rb.Model("Twin", p="90% to 98%")] * 2, target=0.9)).measurements
    assert only.break_even == pytest.approx(0.9**0.5)


def test_the_tornado_shows_the_table_and_the_worse_end_of_the_range():
    flow = design(rb.Model("Bare", p=0.9), rb.Model("Range", p="80% to 98%"), target=0.75)
    data, table = rb.charts.tornado(flow).to_dict()["datasets"], rb.sensitivity(flow)
    assert [bar["x"] for bar in data["bars"]] == table[["at_low", "at_high"]].to_numpy().ravel().tolist()
    assert [rule["x"] for rule in data["rules"]] == pytest.approx([0.9 * 14 / 15, 0.75, rb.interval(flow)[0]])


def test_a_break_even_that_the_cases_could_not_show_is_not_given_as_their_aim():
    steps = [rb.Model(name, p=0.95) for name in ("Read", "Search", "Write")]
    plan = rb.measuring_plan(rb.Workflow(steps=steps, target=0.9))
    assert [each.break_even > 0.99 for each in plan.measurements] == [True] * 3
    assert all(each.text.endswith("halve its range.") for each in plan.measurements)
