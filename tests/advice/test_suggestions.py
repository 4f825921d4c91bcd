"""The one list of suggestions: what is on it, in what order, and what each says."""

import pytest
from pytest import approx

import reliabudget as rb
from reliabudget.analysis.assessment import assess
from reliabudget.design.edits import rewrite
from reliabudget.design.options import following_rename
from reliabudget.views.charts.spending import spend_plot

DRAFT = rb.Model("Draft", p=0.9)


def textbook(flow):
    return rb.assume_repeats(flow, 0, 0)


def by_lever(flow, by="overall", **assumed):
    return {fix.lever: fix for fix in reversed(rb.rank_fixes(flow, by, **assumed))}


def kept(flow, lever):
    return flow.replace(options=[by_lever(flow)[lever].option])


@pytest.mark.parametrize(
    ("by", "effect"),
    [
        ("overall", "money_saved"),
        ("money", "money_saved"),
        ("success", "success_gained"),
        ("harm", "harm_avoided"),
    ],
)
def test_what_can_be_built_comes_first_and_each_part_is_best_first(by, effect):
    fixes = rb.rank_fixes(rb.example("invoice-agent"), by)
    places = [(fix.is_what_if, -round(getattr(fix, effect), 9)) for fix in fixes]
    assert places == sorted(places)
    assert {fix.lever for fix in fixes if fix.is_what_if} == {"halve", "vote"}
    assert ("approval" in {fix.lever for fix in fixes}) == (by != "success")


def test_overall_a_change_that_reaches_the_target_comes_before_one_that_saves_more():
    steps = [DRAFT.replace(p=0.99), rb.Code("Fetch", p=0.9)]
    flow = rb.Workflow(steps=steps, outcome_costs={"silent_failure": 100}, limits={"cost": 0.005})
    first, second, *_ = rb.rank_fixes(flow)
    assert (first.lever, first.passes, second.passes) == ("checkpoint", True, False)
    assert first.money_saved < second.money_saved


def test_every_lever_is_tried_where_it_applies():
    critic = rb.Revise("Critic", catch=0.7, fixes=0.5, steps=[DRAFT])
    for block, levers in [
        (rb.Loop("Search", p=0.8, turns=12, derail_after=3), {"halve", "gate", "reground", "review"}),
        (rb.Code("Fetch", p=0.9), {"halve", "checkpoint"}),
        (rb.Gate("Check", catch=0.8, steps=[DRAFT]), {"halve", "vote", "retry", "catch", "review"}),
        (rb.ForEach("Each", items=5, steps=[critic]), {"halve", "vote", "gate", "round", "catch", "review"}),
    ]:
        assert by_lever(textbook(rb.Workflow(steps=[block])), false_alarm=0).keys() == levers
    assert {fix.lever for fix in rb.rank_ceilings(rb.Workflow(steps=[DRAFT]))} == {"code", "remove"}


def test_gates_nest_only_where_that_does_better_and_fewer_miss_the_target():
    flow = textbook(rb.example("research-agent"))
    found = by_lever(flow)
    assert found["nested"].success > found["stages"].success > found["one_gate"].success
    assert found["nested"].success > 0.91
    assert {"stages", "nested"}.isdisjoint(by_lever(flow.replace(target=0.38)))


def test_like_suggestions_are_one_with_their_joint_effect():
    searches = [rb.Model(f"Search {i}", p=0.95) for i in range(20)]
    group = by_lever(textbook(rb.Workflow(steps=searches)), false_alarm=0)["gate"]
    assert "20 “Search” steps" in group.title
    assert "“Search 0”" in group.members
    assert group.success == approx((0.95 + 0.05 * 0.8 * 0.95) ** 20)


@pytest.mark.parametrize("count", [2, 4])
def test_alike_steps_get_the_advice_of_a_repeat(count):
    step = rb.Model("Step", p=0.985)
    repeated = rb.Workflow(target=0.98, steps=[step.replace(repeat=count), DRAFT])
    apart = repeated.replace(steps=[*(step.replace(name=f"Step {i}") for i in range(count)), DRAFT])

    def advice(flow):
        fixes = [*rb.rank_fixes(flow), *(finding.fix for finding in rb.review(flow))]
        return [(fix.lever, round(fix.success, 9)) for fix in fixes]

    assert advice(apart) == advice(repeated)


def test_money_saved_is_losses_avoided_less_added_cost():
    flow = textbook(rb.Workflow(outcome_costs={"silent_failure": 100}, steps=[DRAFT.replace(cost=1)]))
    found = by_lever(flow, "money", catch=1, false_alarm=0, check_cost=0.5)
    assert (found["halve"].money_saved, found["gate"].money_saved) == approx((5, 10 - 0.1 - 1.1 * 0.5))
    assert "catches 100%" in found["gate"].assumes


def test_halving_stops_at_p_max_and_keeps_the_doubt():
    [capped] = by_lever(rb.Workflow(steps=[DRAFT.replace(p_max=0.92)]))["halve"].workflow.steps
    assert capped.p == approx(0.92)
    [halved] = by_lever(rb.Workflow(steps=[DRAFT.replace(p="80% to 99%")]))["halve"].workflow.steps
    assert halved.p.range == approx((0.89, 0.995), abs=0.005)


@pytest.mark.parametrize("costs", [{}, {"silent_failure": 1, "escalated": 0.2}])
@pytest.mark.parametrize("lever", ["gate", "one_gate", "nested"])
def test_a_check_says_the_least_that_it_must_catch(lever, costs):
    old = rb.Gate("Old", catch=0.3, steps=[DRAFT])
    flow = rb.Workflow(outcome_costs=costs, steps=[DRAFT.replace(repeat=6), old])
    fix = by_lever(flow)[lever]

    def loss(design):
        result = rb.evaluate(design)
        return result.cost + result.silent_failure + 0.2 * result.escalated if costs else -result.success

    def gain(catch):
        changed = rewrite(fix.workflow, lambda _, b: b.replace(catch=catch) if "heck" in b.name else b)
        return loss(flow) - loss(changed)

    assert gain(fix.must_catch) > 0 >= gain(fix.must_catch - 0.01)
    assert f"{fix.must_catch:.0%}" in fix.condition


def test_a_check_that_cannot_pay_says_so_and_amounts_carry_the_currency():
    flow = rb.Workflow(currency="$", outcome_costs={"silent_failure": 0.01}, steps=[DRAFT])
    gate = by_lever(flow)["gate"]
    assert (gate.must_catch, bool(gate.condition)) == (None, True)
    assert str(gate).count("$") == 2


def test_an_action_gets_an_approval_a_spot_check_and_a_safe_retry():
    found = by_lever(rb.Workflow(steps=[DRAFT, rb.Code("Pay", p=0.95, irreversible=True)]))
    assert found["review"].harm_avoided == approx(0.2 * found["approval"].harm_avoided)
    assert found["approval"].must_catch == 0.09  # 10% wrong × catch against 90% right × 1% false alarms
    assert rb.evaluate(found["safe_checkpoint"].workflow).duplicate_action == 0


def test_an_approval_before_a_checkpoint_is_widened_and_not_doubled():
    pay = rb.Gate("Retry", catch=0, steps=[rb.Code("Pay", p=0.99, irreversible=True, idempotent=True)])
    flow = rb.Workflow(steps=[DRAFT, rb.Approval("Clerk", catch=0.8, sample=0.5), pay])
    assert by_lever(flow).keys() & {"approval", "review", "sample"} == {"sample"}


def test_the_steps_for_each_item_are_checked_item_by_item():
    items = rb.ForEach("Each line", items=40, steps=[DRAFT.replace(p=0.99), rb.Model("Code {it}", p=0.99)])
    fix = by_lever(rb.Workflow(steps=[items]), false_alarm=0)["one_gate"]
    assert "“Draft” and “Code {it}”" in fix.title
    assert [block.kind for block in fix.workflow.steps[0].steps] == ["gate"]


@pytest.mark.parametrize("steps", [[], [rb.Code("Sure")], [rb.Handoff("Away")]])
def test_nothing_is_suggested_where_nothing_is_worth_building(steps):
    assert rb.rank_fixes(rb.Workflow(steps=steps)) == []


def test_no_fix_passes_a_limit_of_size():
    deep = DRAFT
    for _ in range(19):
        deep = rb.Gate("g", catch=0, retries=0, steps=[deep])
    assert "gate" in by_lever(rb.Workflow(steps=[deep]))
    assert "gate" not in by_lever(rb.Workflow(steps=[deep.replace(steps=[deep])]))
    paths = [rb.Path(name, share=0.5, steps=[DRAFT]) for name in "xy"]
    forks = rb.Workflow(steps=[rb.Branch(f"b{i}", paths=paths) for i in range(13)])
    assert by_lever(forks).keys() & {"one_gate", "stages"} == {"stages"}


def test_an_unknown_assumption_is_refused():
    with pytest.raises(rb.InputError, match='Did you mean "catch"'):
        rb.rank_fixes(rb.example(), cach=0.5)


@pytest.mark.parametrize("lever", ["halve", "gate", "stages", "nested"])
def test_a_kept_suggestion_follows_its_step_once_that_is_measured(lever):
    flow = kept(textbook(rb.Workflow(steps=[DRAFT.replace(repeat=12)])), lever)
    measured = flow.replace(steps=[flow.steps[0].replace(p="35/50")])
    block = rb.with_options(measured, flow.options[0].name).steps[0]
    while block.groups:
        block = block.steps[0]
    assert block.p == approx(0.85 if lever == "halve" else 0.7)


def test_a_kept_retry_and_catch_rate_stay_relative():
    flow = textbook(rb.Workflow(steps=[rb.Gate("Check", catch=0.8, steps=[DRAFT])]))
    flow = flow.replace(options=[by_lever(flow)[lever].option for lever in ("retry", "catch")])
    edited = flow.replace(steps=[flow.steps[0].replace(catch=0.5, retries=3)])
    [gate] = rb.with_options(edited, *(option.name for option in flow.options)).steps
    assert (gate.catch, gate.retries) == (0.75, 4)


@pytest.mark.parametrize("lever", ["halve", "gate"])
def test_applying_a_kept_suggestion_takes_its_option_and_its_price_whatever_was_renamed(lever):
    flow = kept(rb.Workflow(runs_per_month=100, steps=[DRAFT]), lever)
    flow = flow.replace(options=[flow.options[0].replace(name="Ours", monthly_cost=50)])
    flow = following_rename(flow.replace(steps=[DRAFT.replace(name="Write")]), "Draft", "Write")
    fix = by_lever(flow)[lever]
    assert (fix.workflow.options, fix.workflow.monthly_cost, fix.workflow.adopted) == ((), 50, ("Ours",))
    assert fix.total_cost == approx(rb.plan(flow).table.total_cost[1])
    assert by_lever(flow)["vote"].workflow.options == flow.options


def test_copies_on_several_paths_are_one_suggestion_and_one_spender():
    paths = [rb.Path("a", share=0.8, steps=[DRAFT]), rb.Path("b", share=0.2, steps=[DRAFT.replace(cost=1)])]
    flow = rb.Workflow(steps=[rb.Branch("Route", paths=paths)])
    [fix] = [each for each in rb.rank_fixes(flow) if each.lever == "halve"]
    assert fix.title == "Halve the failures of “Draft”"
    taken = rb.with_options(flow.replace(options=[fix.option]), fix.option.name)
    assert rb.evaluate(taken).success == approx(0.95)
    whole, *_, bar = spend_plot(assess(flow)).data["bars"]
    assert (bar["name"], bar["to"]) == ("Draft", approx(whole["to"]))


def test_a_kept_suggestion_has_the_numbers_that_its_option_was_given():
    flow = kept(rb.Workflow(runs_per_month=100, steps=[DRAFT]), "gate")
    [option], [change] = flow.options, flow.options[0].changes
    piloted = change.changed(wrap={**change.wrap, "catch": "20/50"})
    flow = flow.replace(options=[option.replace(changes=[piloted], monthly_cost=600)])
    [fix] = [each for each in rb.rank_fixes(flow, by="success") if each.lever == "gate"]
    assert fix.workflow == rb.with_options(flow, option.name)
    assert fix.success == approx(rb.evaluate(fix.workflow).success)
    assert fix.workflow.steps[0].catch.counts == (20, 50)


def test_placing_the_gate_that_an_option_holds_takes_that_option():
    flow = kept(rb.Workflow(runs_per_month=100, steps=[DRAFT]), "gate")
    flow = flow.replace(options=[flow.options[0].replace(monthly_cost=600)])
    placed = rb.place_gates(flow, 1, catch=0.8, false_alarm=0.01, cost=0.01)
    assert (placed.options, placed.monthly_cost) == ((), 600)
    assert rb.place_gates(flow, 1, catch=0.5).monthly_cost == 0
