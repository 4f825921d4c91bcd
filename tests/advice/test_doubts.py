"""Whether the best options pass over the one range, and what flips them if not."""

import reliabudget as rb
from reliabudget.words import percent


def planned(*steps, options=(), **fields):
    return rb.plan(rb.Workflow(steps=steps, options=options, **fields))


def better(name, p, cost):
    return rb.Option(name, group="Model", changes=[{"blocks": "Read", "set": {"p": p, "cost": cost}}])


def test_the_guess_that_flips_the_choice_is_named_with_its_break_even_and_a_safer_choice():
    options = [better("Larger", "90% to 98%", 1), better("Largest", "98% to 99.5%", 2)]
    found = planned(rb.Model("Read", p=0.8), rb.Code("Post", p="990/1000"), options=options, target=0.92)
    at_worst, flip, safer = found.doubts
    assert (found.best, found.safer.options) == (("Larger",), ("Largest",))
    assert percent(rb.interval(found.workflow)[0]) in at_worst
    assert f"“Read” below {percent(0.92 / 0.99, up=True)}" in flip
    assert "“Largest”" in safer
    assert all(line in repr(found) for line in found.doubts)


def test_it_surely_passes_just_where_the_range_is_over_the_target():
    steps = [rb.Model(name, p="95% to 99%") for name in "abc"]
    assert planned(*steps, target=0.95**3 - 1e-6).candidate.surely
    together = planned(*steps, target=0.95**3 + 1e-6)
    assert not together.candidate.surely
    [reason] = together.doubts  # None flips it alone, and any one would settle it.
    assert [f"“{name}”" in reason for name in "abc"] == [True, False, False]


def test_a_model_that_is_guessed_never_to_fail_is_not_sure():
    hopeful = planned(rb.Model("Read", p=1), target=0.97)
    assert (hopeful.candidate.surely, "guess of 100%" in repr(hopeful)) == (False, True)
    assert planned(rb.Model("Read", p=1), target=0.9).candidate.surely
    steps = rb.Model("Read", p="600/1000"), rb.Approval("Boss", catch=1), rb.Code("Pay", irreversible=True)
    signed = planned(*steps, target=0.5, limits={"wrong_action": 0.001})
    assert [each.name for each in signed.candidate.standing.to_confirm] == ["Boss"]
    assert planned(rb.Model("Read", p="500/500"), rb.Code("Post")).candidate.surely


def test_a_what_if_is_told_before_and_after_it_is_adopted_until_it_is_measured():
    magic = rb.Option("Magic", changes=[{"blocks": "Read", "scale": {"failures": 0.05}}])
    before = planned(rb.Model("Read", p="880/1000"), options=[magic])
    told = "It rests on a what-if, which may not be possible: “Read” at 99.4% (up from 880/1000)."
    assert told in before.doubts
    assert told in rb.plan(before.workflow).doubts
    assert "1 what-if" in rb.evaluate(before.workflow).verdict
    assert not any("what-if" in x for x in planned(before.workflow.steps[0].replace(p="994/1000")).doubts)


def test_the_verdict_the_measuring_plan_and_the_plan_ask_for_one_number_where_a_limit_decides():
    steps = [rb.Model("Fetch", p="90% to 97%", loud=1), rb.Model("Write", p="93% to 98%")]
    flow = rb.Workflow(steps=steps, target=0.8, limits={"silent_failure": 0.05})
    [measurement] = rb.measuring_plan(flow).measurements
    assert measurement.name == "Write"
    assert "Measure “Write” next" in rb.evaluate(flow).verdict
    assert f"“Write” below {percent(measurement.break_even, up=True)}" in repr(rb.plan(flow))
    assert not rb.measuring_plan(flow, "success").measurements


def test_a_plan_that_rests_on_fresh_retries_is_not_sure():
    gate = rb.Gate("Check", catch="999/1000", retries=3, steps=[rb.Model("Read", p="80/100")])
    textbook = planned(gate, defaults={"systematic": 0, "same_verdict": 0})
    assert (textbook.best, textbook.candidate.surely, planned(gate).best) == ((), False, None)
    stated = gate.replace(same_verdict=0, steps=[gate.steps[0].replace(systematic=0)])
    assert planned(stated).candidate.surely


def test_a_plan_that_rests_on_requirements_is_not_sure():
    required = rb.allocate(rb.Workflow(steps=[rb.Model("Read", p=0.8)], target=0.99))
    assert not rb.plan(required.replace(target=0.5)).candidate.surely
    tuned = rb.Option("Tuned", changes=[{"kind": "model", "scale": {"failures": 0.5}}])
    assert not rb.plan(
        rb.with_options(required.replace(target=0.5, options=[tuned]), "Tuned")
    ).candidate.surely


def test_a_limit_has_its_own_worse_end():
    """More catches do nothing for success here, and send more runs to a person."""
    gate = rb.Gate("Check", catch="50% to 90%", retries=0, steps=[rb.Model("Read", p="8000/10000")])
    people = {"runs_per_month": 3600, "escalation_seconds": 100, "limits": {"human_hours": 16}}
    at_worst, flip = planned(gate, target=0.5, **people).doubts
    assert "Human hours" in at_worst
    assert "above 80%" in flip


def test_a_sample_with_no_failure_has_its_break_even():
    assert "below 95%" in planned(rb.Model("Read", p="10/10")).doubts[1]


def test_where_nothing_passes_nothing_is_said_to_survive():
    assert planned(rb.Model("Read", p=0.5)).doubts == planned().doubts == []
