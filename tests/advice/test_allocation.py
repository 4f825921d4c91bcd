import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize

import reliabudget as rb
from reliabudget.advice.allocation import allowances
from reliabudget.design.edits import rewrite, walk

METHODS = ["equal", "proportional", "least_change", "least_effort"]


def chain(ps, target, **fields):
    return rb.Workflow(target=target, steps=[rb.Model(f"s{i}", p=p, **fields) for i, p in enumerate(ps)])


def ps_of(flow):
    return [float(block.p) for _, block in walk(flow) if hasattr(block, "p")]


def tangled(ps=(0.9, 0.8, 0.85, 0.7, 0.93), correlation=0):
    a, b, c, d, e = ps
    paths = [
        rb.Path("often", share=0.7, steps=[]),
        rb.Path("rare", share=0.3, steps=[rb.Model("c", p=c, repeat=3)]),
    ]
    return rb.Workflow(
        target=0.95,
        correlation=correlation,
        steps=[
            rb.Model("a", p=a, effort=3),
            rb.Gate("g", catch=0.95, retries=2, steps=[rb.Model("b", p=b, repeat=2)]),
            rb.Branch("route", paths=paths),
            rb.Model("d", p=d, ahead_by=3),
            rb.Loop("e", p=e, turns=12, derail_after=3, drift=0.2),
        ],
    )


@pytest.mark.parametrize(
    ("method", "today", "target", "expected"),
    [
        ("equal", [0.9, 0.95, 0.99, 0.999, 0.8], 0.9, [0.97915] * 5),
        ("proportional", np.exp([-0.3, -0.1, -0.4]), 0.9, [0.96126, 0.98692, 0.94868]),
        ("least_change", [0.7, 0.8, 0.9, 0.95], 0.6, [0.8377, 0.8377, 0.9, 0.95]),
        ("least_effort", [0.9, 0.99], 0.97, [0.9771, 0.9927]),
    ],
)
def test_textbook_cases(method, today, target, expected):
    assert ps_of(rb.allocate(chain(today, target), method)) == pytest.approx(expected, abs=5e-5)


@pytest.mark.parametrize("correlation", [0, 0.4])
@pytest.mark.parametrize("method", METHODS)
def test_meets_the_target_and_no_more_through_every_kind_of_block(method, correlation):
    flow = tangled(correlation=correlation)
    allocated = rb.allocate(flow, method)
    assert 0.95 <= rb.evaluate(allocated).success <= 0.95 + 1e-6
    assert method == "equal" or all(
        new >= old for old, new in zip(ps_of(flow), ps_of(allocated), strict=True)
    )


def test_least_effort_matches_a_general_optimiser():
    today, efforts = np.array(ps_of(tangled())), np.array([3, 1, 1, 1, 1])

    def effort(ps):
        return efforts @ ((1 - today) / (1 - np.array(ps)) - 1) / 9

    on_target = {"type": "ineq", "fun": lambda ps: 100 * (rb.evaluate(tangled(ps)).success - 0.95)}
    best = minimize(effort, [0.98] * 5, bounds=[(p, 0.9999) for p in today], constraints=on_target, tol=1e-10)
    assert effort(ps_of(rb.allocate(tangled(), "least_effort"))) == pytest.approx(best.fun, rel=1e-4)


@pytest.mark.parametrize("method", METHODS)
def test_extremes(method):
    for flow in (chain([0, 0.9, 1], 0.9), chain([0.9, 0.99], 0.95, repeat=10**6), chain([0.5], 0.999999)):
        assert flow.target <= rb.evaluate(rb.allocate(flow, method)).success <= flow.target + 1e-6


@pytest.mark.parametrize("method", METHODS)
def test_respects_p_max_and_pins(method):
    steps = [
        rb.Model("a", p=0.9, p_max=0.93),
        rb.Model("b", p=0.9),
        rb.Model("c", p=0.99),
        rb.Code("d", p=0.9),
    ]
    a, _, c, d = ps_of(rb.allocate(rb.Workflow(target=0.9, steps=steps), method, pin=["c"], free="d"))
    assert a <= 0.93
    assert c == 0.99
    assert d > 0.9


def test_only_equal_asks_less_of_a_design_that_passes():
    flow = chain([0.999, 0.99], 0.9)
    assert all(rb.allocate(flow, method) == flow for method in METHODS[1:])
    assert ps_of(rb.allocate(flow, "equal")) == pytest.approx([0.9**0.5] * 2)


def test_an_allocated_p_is_labelled_and_loses_its_counts():
    changed, kept = rb.allocate(chain(["40/50", "99/100"], 0.9, source="eval"), "least_change").steps
    assert changed.p.counts is None
    assert (changed.basis, changed.source, changed.origin) == ("required", "eval", "was 40/50")
    assert (kept.p.counts, kept.source) == ((99, 100), "eval")


def test_out_of_reach_names_the_blockers_and_the_best():
    flow = rb.Workflow(steps=[rb.Model("a", p=0.9, p_max=0.99), rb.Code("Flaky API", p=0.9)])
    with pytest.raises(
        rb.OutOfReach, match=r"best is 89.1%.*Flaky API” \(pinned at 90%\).*at its best, 99%"
    ) as caught:
        rb.allocate(flow)
    assert caught.value.best == pytest.approx(0.891)


def test_a_step_that_does_harm_by_improving_is_left_alone():
    body = [rb.Model("Loud", p=0.5, loud=1), rb.Model("Quiet", p=0.8)]
    gate = rb.Gate("Try", catch=0, retries=0, steps=body, fallback=[rb.Model("Strong", p=0.9)])
    allocated = rb.allocate(rb.Workflow(target=0.89, steps=[gate]), "least_change", pin=["Quiet"])
    assert ps_of(allocated) == pytest.approx([0.5, 0.8, 0.98])


def test_bad_arguments_name_the_remedy():
    with pytest.raises(rb.InputError, match="least_effort"):
        rb.allocate(chain([0.9], 0.95), "least efort")
    with pytest.raises(rb.InputError, match='"s0"'):
        rb.allocate(chain([0.9], 0.95), pin=["s00"])


@pytest.mark.parametrize("method", METHODS)
def test_typing_what_each_step_needs_meets_the_target(method):
    for flow in (tangled(), chain([0.9] * 7, 0.95), chain([0.9, 0.99], 0.95, repeat=10**6)):
        typed = {row.name: row.needs_in_words for row in allowances(flow, rb.allocate(flow, method))}
        retyped = rewrite(
            flow, lambda _, b, typed=typed: b.replace(p=typed[b.name]) if b.name in typed else b
        )
        assert rb.check(retyped)


def test_a_requirement_stays_one_until_it_is_measured():
    steps = [rb.Model("Read", p=0.8, source="my guess"), rb.Code("Fetch", p=0.8, source="my guess")]
    required = rb.allocate(rb.Workflow(target=0.9, steps=steps), free="Fetch")
    calls = pd.DataFrame({"name": ["Read", "Fetch"], "calls": 100, "failures": 1})
    runs = pd.DataFrame({"task": range(10), "success": [1] * 7 + [0] * 3})
    filled = rb.fill_steps(required, rb.read_steps(calls)).workflow
    calibrated = rb.calibrate(required, rb.read_runs(runs)).workflow
    # Traces show what raises, which is all of a code step's failures and none of a model's silent ones.
    assert [step.basis for step in filled.steps] == ["required", "measured"]
    assert [step.basis for step in calibrated.steps] == ["calibrated", "required"]
    assert {step.source for step in (*filled.steps, *calibrated.steps)} == {"my guess"}


def test_a_hand_off_is_named_as_a_blocker_but_never_as_something_to_improve():
    paths = [rb.Path("Usual", share=0.9, steps=[]), rb.Path("Angry", share=0.1, steps=[rb.Handoff("Away")])]
    with pytest.raises(rb.OutOfReach, match=r"“Away” \(goes to a person, by design\)\. Lower the target"):
        rb.allocate(rb.Workflow(steps=[rb.Model("a", p=0.9), rb.Branch("Route", paths=paths)]))
