"""Critics, items, hand-offs, tries at once, and people's hours, beyond the worked cases."""

import math

import pytest
from pytest import approx

import reliabudget as rb
from reliabudget.analysis.assessment import CHANCES
from reliabudget.design.edits import rewrite
from tests.random_workflows import random_workflow
from tests.worked_cases import with_paths_redrawn


def result_of(*steps, **fields):
    return rb.evaluate(rb.Workflow(steps=steps, **fields))


@pytest.mark.parametrize("seed", range(16))
def test_for_each_is_that_many_identical_lanes(seed):
    def as_lanes(_, block):
        if not isinstance(block, rb.ForEach):
            return block
        lanes = [rb.Lane("Item", steps=block.steps)] * block.items
        return rb.Parallel(block.name, lanes=lanes, need=block.needed, pick=1, repeat=block.repeat)

    body = with_paths_redrawn(random_workflow(seed, depth=1)).steps[
        :2
    ]  # Lanes keep theirs, and copies do not.
    job = rb.ForEach("Items", items=4, need=1 + seed % 4, steps=body)
    flow = rb.Workflow(steps=[rb.Model("First", p=0.9), rb.Gate("Retry", catch=0.7, retries=2, steps=[job])])
    items, lanes = rb.evaluate(flow), rb.evaluate(rewrite(flow, as_lanes))
    for key in (*CHANCES, "cost", "seconds", "model_steps_in_a_row"):
        assert getattr(items, key) == approx(getattr(lanes, key), abs=1e-12), key


def test_ten_thousand_items_keep_their_precision():
    result = result_of(rb.ForEach("Each", items=10_000, steps=[rb.Model("Step", p=1 - 1e-12, cost=2)]))
    assert (result.silent_failure, result.escalated, result.cost) == (approx(1e-8, rel=1e-3), 0, 20_000)


def test_tries_at_once_and_items_overlap_on_the_clock_and_are_all_paid_for():
    step = rb.Model("Try", p=0.5, loud=0.5, seconds=3)
    best = rb.Gate("Best of 4", catch=0.9, retries=3, at_once=True, keep_last=True, seconds=1, steps=[step])
    runs = rb.simulate(rb.Workflow(steps=[rb.ForEach("Each", items=5, steps=[best])]), runs=50)
    assert ({*runs.seconds}, {*runs.wall_seconds}) == ({80}, {4})


@pytest.mark.parametrize("dead_end", [rb.Model("Hopeless", p=0), rb.Handoff("To an agent")])
def test_a_fallback_that_cannot_end_right_leaves_its_neighbours_their_spend(dead_end):
    result = result_of(
        rb.Gate("Check", catch=0.5, retries=0, steps=[rb.Model("Draft", p=0.8)], fallback=[dead_end])
    )
    whole, draft, fallback = result.budget.spend
    assert draft / fallback == approx(math.log(0.8) / math.log(0.9))
    assert draft + fallback == approx(whole)


def test_a_critic_claims_what_it_spoils():
    critic = rb.Revise(
        "Critic", catch=1, false_alarm=0.5, fixes=0.5, breaks=0.2, steps=[rb.Model("Draft", p=0.8)]
    )
    whole, draft = result_of(critic).budget.spend
    assert (whole - draft) / draft == approx(math.log(0.9) / math.log(0.8))


@pytest.mark.parametrize(
    ("check", "in_a_row"),
    [
        (lambda step: [rb.Revise("Critic", catch=0.5, fixes=0.5, steps=[step])], 3),
        (lambda step: [step, rb.Approval("Clerk", catch=0.5)], 3),
        (lambda step: [step, rb.Approval("Clerk", catch=0.5, sample=0.9)], 6),
        (lambda step: [rb.Gate("Look", catch=0.5, retries=0, keep_last=True, steps=[step])], 6),
        (lambda step: [rb.ForEach("Each", items=40, steps=[step])], 6),
    ],
)
def test_which_blocks_clear_unchecked_steps(check, in_a_row):
    step = rb.Model("Step", p=0.9, repeat=3)
    assert result_of(*check(step), step).model_steps_in_a_row == in_a_row


def test_human_hours_count_everyone_and_may_be_limited():
    steps = [
        rb.Human("Key in", p=1, seconds=60),
        rb.Gate("Review", catch=1, by="human", seconds=30, steps=[rb.Model("Draft", p=1, seconds=500)]),
        rb.Approval("Clerk", catch=1, sample=0.2, seconds=50),
        rb.Code("Send", p=0.9),
    ]
    limits = {"human_hours": 150, "seconds": 600}
    result = result_of(*steps, runs_per_month=3_600, escalation_seconds=600, limits=limits, target=0.5)
    assert (result.human_hours, result.money.review_hours) == approx((160, 40))
    assert [(each.name, each.passed) for each in rb.check(result.workflow).requirements] == [
        ("success", True),
        ("human_hours", False),
        ("seconds", True),
    ]
    with pytest.raises(rb.InputError, match="runs_per_month: is required"):
        result.workflow.replace(runs_per_month=None)


@pytest.mark.parametrize(("currency", "shown"), [("$", "$1.50"), ("EUR", "1.50 EUR")])
def test_every_amount_shows_its_currency(currency, shown):
    result = result_of(rb.Code("Call", cost=1.5), currency=currency, limits={"cost": 1.5})
    assert repr(result).count(shown) == 2
    assert f"{shown} on average (at most {shown})" in repr(rb.check(result.workflow))
