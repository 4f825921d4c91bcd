"""Whether the best options survive the guesses at their worse end, and typical repeats."""

from pytest import approx

import reliabudget as rb


def planned(*steps, options=(), **fields):
    return rb.plan(rb.Workflow(steps=steps, options=options, **fields))


def better(name, p, cost):
    return rb.Option(name, group="Model", changes=[{"blocks": "Read", "set": {"p": p, "cost": cost}}])


def test_the_guess_that_flips_the_choice_is_named_with_its_break_even_and_a_safer_choice():
    options = [better("Larger", "90% to 98%", 1), better("Largest", "98% to 99.5%", 2)]
    found = planned(rb.Model("Read", p=0.8), rb.Code("Post", p="990/1000"), options=options, target=0.92)
    [flip] = found.robustness.flips
    assert (found.best, found.safer.options) == (("Larger",), ("Largest",))
    assert flip.swing.break_even == approx(0.92 / 0.99)
    assert found.doubts == [
        "It fails with every guess at its worse end: “Success” is 89.1%.",
        "“Read”: below 93% the design misses the target. The guess is 95.5%.",
        "Taking “Largest” would survive all that, at 2 a run.",
    ]
    assert all(line in repr(found) for line in found.doubts)


def test_guesses_that_flip_it_only_together_are_said_to():
    found = planned(*(rb.Model(name, p="95% to 99%") for name in "abc"), target=0.88)
    assert found.robustness.at_worse_end[0].value == approx(0.95**3)
    assert found.doubts[-1].startswith("No guess flips it alone")


def test_typical_repeats_are_tried_where_the_design_says_nothing_of_them():
    gate = rb.Gate("Check", catch=1, retries=3, steps=[rb.Model("Read", p="80/100")])
    found = planned(gate, target=0.95)
    assert found.robustness.with_repeats[0].value == approx(
        rb.evaluate(rb.assume_repeats(found.design)).success
    )
    assert found.doubts[0].startswith("It fails if failures repeat as they usually do: ")
    stated = gate.replace(same_verdict=0, steps=[gate.steps[0].replace(systematic=0)])
    assert planned(stated, target=0.95).doubts == []


def test_each_strain_alone_can_pass_where_both_do_not():
    gate = rb.Gate("Check", catch=1, retries=3, steps=[rb.Model("Read", p="80% to 95%")])
    assert planned(gate, target=0.9).doubts[-1].startswith("It fails with both at once: ")
    assert planned(gate, target=0.8).doubts[0].endswith("and with both at once.")


def test_a_limit_has_its_own_worse_end():
    """More catches do nothing for success here, and send more runs to a person."""
    gate = rb.Gate("Check", catch="50% to 90%", retries=0, steps=[rb.Model("Read", p="80/100")])
    people = {"runs_per_month": 3600, "escalation_seconds": 100, "limits": {"human_hours": 16}}
    [flip] = planned(gate, target=0.5, **people).robustness.flips
    assert (flip.figure, flip.swing.break_even) == ("human_hours", approx(0.8))
    assert "above 80% the design is over its limit on “Human hours a month”" in flip.in_words


def test_where_nothing_passes_nothing_is_said_to_survive():
    assert planned(rb.Model("Read", p=0.5)).doubts == []
