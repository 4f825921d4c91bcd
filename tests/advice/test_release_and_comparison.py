import pytest

import reliabudget as rb


def test_each_limit_is_judged_apart_from_success():
    refund = rb.example("refund").replace(target=0.9)
    unapproved = refund.replace(
        steps=[s for s in refund.steps if s.kind != "approval"], limits={"wrong_action": "1%"}
    )
    checked = rb.check(unapproved)
    assert not checked
    assert [(each.name, each.passed) for each in checked.requirements] == [
        ("success", True),
        ("wrong_action", False),
    ]
    assert rb.check(refund.replace(limits=unapproved.limits))


def test_a_design_exactly_at_its_limits_passes():
    steps = [rb.Model("a", p=0.95, cost=0.1), rb.Code("b", cost=0.2)]
    assert rb.check(
        rb.Workflow(steps=steps, limits={"silent_failure": 0.05, "cost": 0.3, "model_steps_in_a_row": 1})
    )


def test_a_near_miss_shows_enough_digits():
    assert "FAIL  Success: 94.999% (at least 95%)" in repr(
        rb.check(rb.Workflow(steps=[rb.Model("a", p=0.94999)]))
    )


def test_a_month_in_runs_hours_and_money():
    flow = rb.Workflow(
        runs_per_month=1000,
        outcome_costs={"escalated": 10, "wrong_action": 500},
        steps=[
            rb.Model("decide", p=0.9, cost=1, seconds=5),
            rb.Approval("ok", catch=0.8, seconds=36, cost=0.8),
            rb.Code("pay", irreversible=True),
        ],
    )
    assert rb.evaluate(flow).money[:7] == pytest.approx((2, 100, 20, 10, 1800, 10_800, 10_000))


def test_comparison_says_what_changed():
    before = rb.example("refund")
    classify, gate, _, pay = before.steps
    after = before.replace(
        name="New", target=0.9, steps=[gate.replace(retries=3), classify, rb.Code("Log"), pay]
    )
    comparison = rb.compare(before, after)
    assert comparison.changes == {
        "New": [
            "The design: target 95% → 90%",
            "Removed approval “Supervisor”",
            "“Order belongs to customer”: retries 2 → 3",
            "Moved “Classify request”",
            "Added code “Log” (100%)",
        ]
    }
    assert comparison.figures.loc["wrong_action", "New"] == rb.evaluate(after).wrong_action
    assert list(comparison.budget.sum()) == pytest.approx(list(comparison.figures.loc["budget_used"]))


def test_comparison_keeps_names_as_text_and_apart():
    flow = rb.Workflow("<b>x</b>", steps=[rb.Model("<i>", p=0.9)])
    comparison = rb.compare(flow, flow, flow.replace(steps=[]))
    assert len(set(comparison.figures.columns)) == 3
    assert "<b>" not in comparison._repr_html_()
    assert "<i>" not in comparison._repr_html_()


def test_no_number_is_left_out_of_the_changes():
    [[added, *_]] = rb.compare(
        rb.example("chain"), rb.example("chain-with-gates").replace(target=0.85, defaults={})
    ).changes.values()
    assert added == "Added gate “Check the stage” (catches 80% × 5), around 1 block"
    voted = rb.compare(
        *(
            rb.Workflow(steps=[step])
            for step in (rb.Code("m"), rb.Model("m", p=1, loud=1, systematic=0, ahead_by=3))
        )
    )
    assert voted.changes == {"Workflow (2)": ["“m”: kind code → model; vote: ahead by none → 3"]}
