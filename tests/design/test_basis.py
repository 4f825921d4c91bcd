"""Where a number came from, and how a guess or an unstated value is written."""

import pickle
from fractions import Fraction

import pytest

import reliabudget as rb
from reliabudget.design.files.disk import from_bytes, to_bytes


def reopened(*steps):
    flow = rb.Workflow(steps=steps)
    for name in ("a.yaml", "a.json"):
        assert from_bytes(to_bytes(flow, name), name) == pickle.loads(pickle.dumps(flow)) == flow
    return from_bytes(to_bytes(flow, "a.yaml"), "a.yaml").steps


def test_unstated_it_is_measured_for_counts_and_assumed_otherwise():
    counted = rb.Model("a", p="47/50")
    assert (counted.basis, counted.replace(p=0.9).basis) == ("measured", "assumed")
    assert rb.Gate("g", catch="8/10", steps=[]).basis == "measured"
    assert rb.Model("a", p=0.9, source="not calibrated to anything yet").basis == "assumed"
    assert [each.basis for each in reopened(counted.replace(basis="assumed"), counted)] == [
        "assumed",
        "measured",
    ]


def test_a_fraction_is_a_number_and_not_a_sample():
    step = rb.Model("a", p=Fraction(19, 20), cost=Fraction(1, 4))
    assert (step.p, step.p.counts, step.basis, step.cost) == (0.95, None, "assumed", 0.25)


def test_typing_a_number_resets_its_record_and_keeps_the_source():
    step = rb.Model("a", p=0.9, basis="required", source="mine", origin="was 80%")
    assert step.replace(cost=1).basis == "required"
    assert step.replace(p="9/10") == rb.Model("a", p="9/10", source="mine")


def test_typing_over_one_measured_number_leaves_the_others_alone():
    graded = rb.Gate("g", catch=0.9, false_alarm=0.02, basis="measured", origin="grades.csv", steps=[])
    [typed] = reopened(graded.replace(false_alarm=0.01))
    assert (typed.false_alarm.basis, typed.false_alarm.origin) == ("assumed", "")
    assert typed.catch == graded.catch


@pytest.mark.parametrize(
    ("p", "source", "basis"),
    [
        (0.97, "requirement, not a measurement (was 40/50, eval)", "required"),
        ("47/50", "assumed, not measured", "assumed"),
        (0.9, "calibrated to runs.csv, whose success could be 40% to 60% (95% interval)", "calibrated"),
        (0.9, "mine; calibrated to runs.csv, whose success could be 40% to 60% (95% interval)", "calibrated"),
        ("45/50", "steps.csv: 5 of 50 calls raised; silent failures unmeasured", "measured"),
        (0.9, "not calibrated to anything yet", "assumed"),
        (0.9, "a requirement, not a measurement", "assumed"),
    ],
)
def test_a_file_from_the_first_release_takes_its_basis_from_its_marks(p, source, basis):
    text = f'version: 1\nsteps:\n  - {{kind: model, name: a, p: {p}, source: "{source}"}}\n'
    [step] = from_bytes(text.encode(), "old.yaml").steps
    assert (step.basis, step.source) == (basis, source)
    [measured] = reopened(step.replace(p="9/10"))  # The old mark must not come back to life.
    assert (measured.basis, measured.source) == ("measured", source)


@pytest.mark.parametrize(
    "text", ["90% to 98%", "90-98%", "90–98%", "0.9 to 0.98", "0,9 - 0,98", " 90 % TO 98 % "]
)
def test_a_range_evaluates_to_its_median_and_is_saved_as_a_range(text):
    [step] = reopened(rb.Model("a", p=text))
    assert (step.p, step.p.range, step.basis) == (pytest.approx(21 / 22), (0.9, 0.98), "assumed")


@pytest.mark.parametrize("text", ["98% to 90%", "0 to 0.5", "90% to 100%", "90% to 90%"])
def test_a_bad_range_says_what_a_good_one_is(text):
    with pytest.raises(rb.InputError, match="lower end first"):
        rb.Model("a", p=text)


def test_only_a_blocks_own_chances_take_a_range():
    for make in (lambda x: rb.Path("a", share=x, steps=[]), lambda x: rb.Workflow(target=x, steps=[])):
        with pytest.raises(rb.InputError, match="takes one number"):
            make("90-98%")


def test_assuming_repeats_sets_the_defaults_and_touches_no_block():
    gates = reopened(rb.Gate("g", catch=0.9, same_verdict=0, steps=[rb.Model("a", p="47/50")]))
    flow = rb.assume_repeats(rb.Workflow(steps=gates), 0.2, "10%")
    assert (flow.defaults, flow.steps) == ({"systematic": 0.2, "same_verdict": 0.1}, gates)
