import random
from itertools import combinations_with_replacement, pairwise

import pytest

import reliabudget as rb
from reliabudget.advice.placement import search_covers
from reliabudget.analysis.outcomes import success


def routed(hard):
    easy = rb.Path("easy", share=0.8, steps=[rb.Model("m", p=0.99)])
    return rb.Branch("b", paths=[easy, rb.Path("hard", share=0.2, steps=[rb.Model("m", p=hard)])])


def textbook(flow):
    return rb.assume_repeats(flow, 0, 0)


def random_flow(seed, correlation=0):
    pick = random.Random(seed)
    makers = [
        lambda: rb.Model(
            "m", p=pick.uniform(0.6, 1), systematic=pick.choice([0, 0.6]), repeat=pick.choice([1, 2])
        ),
        lambda: rb.Model("m", p=pick.uniform(0.6, 1), loud=pick.random()),
        lambda: rb.Code("pay", p=0.9, irreversible=True, idempotent=pick.choice([0, 0.9, 1])),
        lambda: rb.Approval("ok", catch=0.8, false_alarm=0.05),
        lambda: rb.Gate("old", catch=0.5, steps=[rb.Model("m", p=0.8)]),
        lambda: routed(pick.uniform(0.2, 0.9)),
    ]
    return rb.Workflow(
        correlation=correlation, steps=[pick.choices(makers, [3, 3, 1, 1, 1, 2])[0]() for _ in range(4)]
    )


def brute_force(flow, count, **checker):
    copies = [block.replace(repeat=1) for block in flow.steps for _ in range(block.repeat)]
    best = 0
    for cuts in combinations_with_replacement(range(len(copies) + 1), 2 * count):
        runs = [copies[start:end] for start, end in pairwise([0, *cuts, len(copies)])]
        if not any(block.can_double for run in runs[1::2] for block in run):
            runs[1::2] = [[rb.Gate("new", steps=run, **checker)] if run else [] for run in runs[1::2]]
            best = max(best, success(flow.replace(steps=[block for run in runs for block in run])))
    return best


@pytest.mark.parametrize("seed", range(6))
def test_is_optimal_without_correlation(seed):
    flow, checker = (
        random_flow(seed),
        {"catch": 0.8, "retries": 1 + seed % 2, "false_alarm": 0.1 * (seed % 3)},
    )
    for count in (1, 2):
        placed = rb.place_gates(flow, count, **checker)
        assert rb.evaluate(placed).success == pytest.approx(brute_force(flow, count, **checker), abs=1e-12)
        assert rb.evaluate(placed).duplicate_action == 0


def test_a_gate_goes_where_a_retry_helps_though_a_task_keeps_its_path():
    """Drawn afresh, the branch would be the better place. But its hard tasks fail again."""
    for redrawn, kinds in ((False, ["branch", "code", "gate"]), (True, ["gate", "code", "model"])):
        steps = [
            routed(0.05).replace(redrawn=redrawn),
            rb.Code("pay", irreversible=True),
            rb.Model("m", p=0.9),
        ]
        placed = rb.place_gates(textbook(rb.Workflow(steps=steps)), 1, catch=0.9)
        assert [block.kind for block in placed.steps] == kinds


def test_no_gate_holds_too_many_combinations_of_paths():
    flow = rb.Workflow(steps=[routed(0.98)] * 14)
    [gate] = (block for block in rb.place_gates(flow, 1, catch=0.9).steps if block.kind == "gate")
    assert len(gate.steps) <= 12
    assert "not proven" in search_covers(flow)


def test_is_near_the_best_with_correlation():
    flow = random_flow(1, correlation=0.5)
    assert success(rb.place_gates(flow, 1, 0.8)) == pytest.approx(brute_force(flow, 1, catch=0.8), abs=2e-3)


def test_splits_a_repeat_evenly():
    placed = rb.place_gates(textbook(rb.example("chain")), count=5, catch=1, retries=1)
    assert [gate.steps[0].repeat for gate in placed.steps] == [10] * 5
    assert round(rb.evaluate(placed).success, 3) == 0.955


def test_plans_agree_with_evaluate_and_rise():
    plans = rb.gate_plans(rb.example("research-agent"), 4, catch=0.8, cost=0.05)
    assert [plan.gates for plan in plans] == [0, 1, 2, 3, 4]
    assert all(more.success > fewer.success for fewer, more in pairwise(plans))
    for plan in plans:
        result = rb.evaluate(plan.workflow)
        assert (plan.success, plan.cost) == pytest.approx((result.success, result.cost), abs=1e-12)


def test_adds_no_gate_that_does_not_help():
    for steps in (
        [],
        [rb.Code("sure")],
        [rb.Model("never", p=0)],
        [rb.Code("pay", p=0.5, irreversible=True)],
    ):
        flow = rb.Workflow(steps=steps)
        [plan] = rb.gate_plans(flow, 3, catch=0.9)
        assert (plan.workflow, "0 gates" in str(plan)) == (flow, True)


def test_a_million_repeats_keep_their_count():
    flow = textbook(rb.Workflow(steps=[rb.Model("m", p=0.999999, repeat=10**6)]))
    placed = rb.place_gates(flow, 4, catch=0.9)
    assert sum(gate.steps[0].repeat for gate in placed.steps) == 10**6
    assert success(placed) > 0.7 > success(flow)


def test_says_what_the_search_covers():
    flow = rb.example("research-agent")
    assert "the best places for gates side by side" in search_covers(flow)
    assert "inside one another" in search_covers(flow)
    for unproven in (flow.replace(correlation=0.3), rb.example("million-step-vote")):
        assert "not proven" in search_covers(unproven)
