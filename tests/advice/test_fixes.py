import pytest

import reliabudget as rb
from reliabudget.design.files.shipped import example_names
from tests.random_workflows import random_workflow


def harm(result):
    return result.silent_failure + result.wrong_action + result.duplicate_action


@pytest.mark.parametrize(
    "flow",
    [
        *map(rb.example, example_names()),
        *(random_workflow(seed, correlation=0.4, depth=1) for seed in range(3)),
    ],
    ids=lambda f: f.name,
)
def test_every_figure_equals_evaluating_the_changed_workflow(flow):
    now, close = rb.evaluate(flow), 2e-4 if flow.correlation else 1e-9
    fixes = [*rb.rank_fixes(flow)[:6], *rb.rank_fixes(flow, "harm")[:6], *rb.rank_ceilings(flow)[:3]]
    for fix in [*fixes, *(finding.fix for finding in rb.review(flow)[:6] if finding.fix)]:
        then = rb.evaluate(fix.workflow)
        assert fix.success_gained == pytest.approx(then.success - now.success, abs=close)
        assert fix.harm_avoided == pytest.approx(harm(now) - harm(then), abs=close)
        assert fix.added_cost == pytest.approx(then.cost - now.cost, abs=close * max(1, now.cost))


def test_every_lever_is_tried_where_it_applies():
    flow = rb.example("invoice-agent")
    flow = flow.replace(
        steps=[*rb.example("drifting-agent").steps, *rb.example("refund").steps[:2], *flow.steps]
    )
    found = {fix.lever for by in ("success", "harm") for fix in rb.rank_fixes(flow, by)}
    assert found == {
        "halve",
        "gate",
        "retry",
        "catch",
        "vote",
        "reground",
        "checkpoint",
        "idempotent",
        "approval",
    }
    assert {fix.lever for fix in rb.rank_ceilings(flow)} == {"code", "remove"}


def test_an_approval_buys_no_success_yet_ranks_first_for_harm_and_money():
    flow = rb.example("invoice-agent")
    assert "approval" not in {fix.lever for fix in rb.rank_fixes(flow)}
    for by in ("harm", "money"):
        assert rb.rank_fixes(flow, by)[0].lever == "approval"


def test_money_saved_is_losses_avoided_less_added_cost():
    flow = rb.Workflow(outcome_costs={"silent_failure": 100}, steps=[rb.Model("a", p=0.9, cost=1)])
    fixes = {fix.lever: fix for fix in rb.rank_fixes(flow, "money", catch=1, false_alarm=0, check_cost=0.5)}
    assert fixes["halve"].money_saved == pytest.approx(5)
    assert fixes["gate"].money_saved == pytest.approx(10 - 0.1 - 1.1 * 0.5)
    assert "catches 100%" in fixes["gate"].assumes


def test_halving_stops_at_p_max():
    [fix] = [
        f for f in rb.rank_fixes(rb.Workflow(steps=[rb.Model("a", p=0.9, p_max=0.92)])) if f.lever == "halve"
    ]
    assert fix.workflow.steps[0].p == 0.92


def test_an_unknown_assumption_is_refused():
    with pytest.raises(rb.InputError, match='Did you mean "catch"'):
        rb.rank_fixes(rb.example(), cach=0.5)


def test_no_fix_passes_a_limit_of_size():
    deep = rb.Model("a {name}", p=0.9)
    for _ in range(20):
        deep = rb.Gate("g", catch=0.1, retries=0, steps=[deep])
    fixes = rb.rank_fixes(rb.Workflow(steps=[deep]))
    assert "gate" not in {fix.lever for fix in fixes}
    assert "Vote on “a {name}”" in {fix.title for fix in fixes}


def test_a_critic_has_levers_of_its_own_and_a_block_for_each_item_has_one_set():
    critic = rb.Revise("Critic", catch=0.7, fixes=0.5, steps=[rb.Model("Draft", p=0.8)])
    fixes = rb.rank_fixes(rb.Workflow(steps=[rb.ForEach("Each", items=5, steps=[critic])]))
    assert sorted(fix.lever for fix in fixes) == ["catch", "gate", "halve", "round", "vote"]
    [more] = [fix.workflow.steps[0].steps[0] for fix in fixes if fix.lever == "round"]
    assert (more.rounds, more.later_fixes) == (2, 0.25)
