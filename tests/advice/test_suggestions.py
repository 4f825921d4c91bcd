import pytest
from reliabudget.advice.levers import Assumptions

import reliabudget as rb
from reliabudget.advice.suggestions import suggest
from reliabudget.analysis.assessment import assess
from reliabudget.design.edits import rewrite

DRAFT = rb.Model("Draft", p=0.9)


def suggested(flow, by="", most=6, **assumed):
    return suggest(assess(flow), Assumptions(**assumed), by, most)


def by_lever(flow, **assumed):
    return {each.stated.lever: each for each in reversed(suggested(flow, most=20, **assumed).buildable)}


def test_what_can_be_built_is_apart_from_what_ifs_and_gates_nest_where_that_does_better():
    flow = rb.example("research-agent")
    buildable, what_ifs = suggested(flow)
    assert [each.stated.lever for each in buildable] == ["nested", "stages", "gate", "one_gate", "review"]
    assert [round(buildable[i].stated.success, 3) for i in (0, 2)] == [0.916, 0.771]
    assert [each.stated.lever for each in what_ifs] == ["halve", "vote"]
    assert "short and can be compared" in what_ifs[1].condition
    assert [gate.name for gate in buildable[0].workflow.steps][
        -1
    ] == "Second check after: Fill in the template"


def test_more_checks_are_not_offered_where_fewer_meet_the_target():
    assert {"stages", "nested"}.isdisjoint(by_lever(rb.example("research-agent").replace(target=0.38)))


def test_like_suggestions_are_one_with_their_joint_effect():
    searches = [rb.Model(f"Search {i}", p=0.95) for i in range(20)]
    group = by_lever(rb.Workflow(steps=searches), false_alarm=0)["gate"]
    assert group.title == "Check and retry each of 20 “Search” steps"
    assert group.stated.success == pytest.approx((0.95 + 0.05 * 0.8 * 0.95) ** 20)


def test_retries_carry_both_figures_and_rank_by_the_cautious_one():
    flow = rb.Workflow(steps=[DRAFT, rb.Code("Fetch", p=0.95)])
    ranked = suggested(flow, by="success").buildable
    first, gate = (next(e for e in ranked if e.stated.lever == lever) for lever in ("checkpoint", "gate"))
    assert gate.stated.success_gained > first.stated.success_gained
    assert ranked.index(first) < ranked.index(gate)
    assert gate.usual.success == pytest.approx(rb.evaluate(rb.assume_repeats(gate.workflow)).success)
    assert [line.split(":")[0] for line in gate.effects] == [
        "If each try is a fresh chance",
        "If failures repeat as usual",
    ]


@pytest.mark.parametrize(
    ("costs", "words"), [({}, "false alarms"), ({"silent_failure": 1, "escalated": 0.2}, "money")]
)
@pytest.mark.parametrize("lever", ["gate", "one_gate", "nested"])
def test_a_check_says_the_least_that_it_must_catch(lever, costs, words):
    old = rb.Gate("Old", catch=0.3, steps=[DRAFT])
    flow = rb.Workflow(outcome_costs=costs, steps=[DRAFT.replace(repeat=6), old])
    each = by_lever(flow)[lever]

    def loss(design):
        result = rb.evaluate(design)
        return result.cost + result.silent_failure + 0.2 * result.escalated if costs else -result.success

    def gain(catch):
        changed = rewrite(each.workflow, lambda _, b: b.replace(catch=catch) if "heck" in b.name else b)
        return min(loss(view(flow)) - loss(view(changed)) for view in (rb.assume_repeats, lambda same: same))

    assert gain(each.must_catch) > 0 >= gain(each.must_catch - 0.01)
    assert f"at least {each.must_catch:.0%}" in each.condition
    assert words in each.condition


def test_a_check_that_cannot_pay_says_so_and_amounts_carry_the_currency():
    flow = rb.Workflow(currency="$", outcome_costs={"silent_failure": 0.01}, steps=[DRAFT])
    gate = by_lever(flow)["gate"]
    assert gate.must_catch is None
    assert "catches everything would not save" in gate.condition
    assert all(words in str(gate) for words in ("at $0.01 a check", "cost +$0.0", "loses $0.0"))


def test_an_action_gets_an_approval_a_spot_check_and_a_safe_retry():
    found = by_lever(rb.Workflow(steps=[DRAFT, rb.Code("Pay", p=0.95, irreversible=True)]))
    assert found["review"].stated.harm_avoided == pytest.approx(0.2 * found["approval"].stated.harm_avoided)
    assert found["approval"].must_catch == 0.09  # 10% wrong × catch against 90% right × 1% false alarms
    assert rb.evaluate(found["safe_checkpoint"].workflow).duplicate_action == 0


def test_the_steps_for_each_item_are_checked_item_by_item():
    items = rb.ForEach("Each line", items=40, steps=[DRAFT.replace(p=0.99), rb.Model("Code {it}", p=0.99)])
    each = by_lever(rb.Workflow(steps=[items]), false_alarm=0)["one_gate"]
    assert each.title == "Check “Draft” and “Code {it}” once, and retry them together"
    assert [block.kind for block in each.workflow.steps[0].steps] == ["gate"]


@pytest.mark.parametrize(
    "steps", [[], [rb.Code("Sure")], [rb.Handoff("Away")], rb.example("million-step-vote").steps]
)
def test_nothing_is_suggested_where_nothing_is_worth_building(steps):
    assert suggested(rb.Workflow(steps=steps)).buildable == []


def test_a_group_names_the_steps_that_its_title_only_counts():
    steps = [rb.Model(name, p=0.9) for name in "ABCD"]
    assert by_lever(rb.Workflow(steps=steps))["gate"].members == "They are “A”, “B”, “C” and “D”."
    assert by_lever(rb.Workflow(steps=steps[:3]))["gate"].members == ""


def test_an_approval_before_a_checkpoint_is_widened_and_not_doubled():
    pay = rb.Gate("Retry", catch=0, steps=[rb.Code("Pay", p=0.99, irreversible=True, idempotent=True)])
    flow = rb.Workflow(steps=[DRAFT, rb.Approval("Clerk", catch=0.8, sample=0.5), pay])
    assert by_lever(flow).keys() & {"approval", "review", "sample"} == {"sample"}
    [finding] = (each for each in rb.review(flow) if each.rule == "no_approval")
    assert "only a share of runs is approved" in finding.text
    assert finding.fix.title == "Send every run to “Clerk”"
