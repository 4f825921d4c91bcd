"""Options are made, priced and ticked without code."""

from pytest import approx

import reliabudget as rb
from reliabudget.words import percent, short
from tests.widgets.driving import boxes, buttons, do, open_tab, rest, shown

READ, MATCH = (rb.Model(name, p=0.9, cost=1, category=name.lower()) for name in ("Read", "Match"))
CHECK = {"kind": "gate", "name": "Check", "catch": 0.8}
FRESH = {"systematic": 0, "same_verdict": 0}
OPTIONS = [
    rb.Option("Larger", group="Model", changes=[{"category": "read", "scale": {"failures": 0.1, "cost": 3}}]),
    rb.Option("Tuned", group="model", changes=[{"blocks": "Read", "set": {"p": 0.95}}]),
    rb.Option("Checked", changes=[{"blocks": "Match", "wrap": CHECK}]),
    rb.Option("Signed", changes=[{"blocks": "Match", "after": [rb.Approval("Clerk", catch=0.5)]}]),
]


def designing(options=OPTIONS, **fields):
    designer = rb.Designer(
        rb.Workflow(steps=[READ, MATCH], options=options, target=0.93, defaults=FRESH, **fields)
    )
    open_tab(designer, "improve")
    return designer


def success_with(designer, *names):
    return rb.evaluate(rb.with_options(designer.workflow, *names)).success


def test_the_tab_opens_on_the_decision_and_ticks_try_others_without_changing_the_design():
    designer = designing()
    flow = designer.workflow
    assert rb.plan(flow).summary in shown(designer)
    for number in (0, 2, 1):  # The last is a rival of the first.
        do(designer, "tick", number)
    rest(designer)
    figures = [success_with(designer, *names) for names in ((), rb.plan(flow).best, ("Tuned", "Checked"))]
    assert f"Success {' '.join(map(percent, figures))}" in shown(designer)
    assert designer.workflow == flow
    do(designer, "build")
    assert designer.workflow == rb.with_options(flow, "Tuned", "Checked")
    assert "rules out “Larger”" in designer._notice["text"]


def test_an_option_is_renamed_and_priced_in_place_and_stays_ticked():
    designer = designing(runs_per_month=100, currency="£")
    do(designer, "tick", 2)
    do(designer, "set", "option 2", "name", "Larger")
    assert "is the name of another option" in shown(designer)
    do(designer, "set", "option 2", "name", "Totals")
    do(designer, "set", "option 2", "monthly_cost", "£1,200")
    assert (designer.workflow.options[2].name, designer.workflow.options[2].monthly_cost) == ("Totals", 1200)
    do(designer, "build")
    assert designer.workflow.steps[1].name == "Check"


def test_the_numbers_of_each_sort_of_change_are_edited_in_place():
    designer = designing()
    for number in range(4):
        do(designer, "open_option", number)
        do(designer, "set", f"change {number} 0 0", "cost", "7")
    costs = [rb.evaluate(rb.with_options(designer.workflow, each.name)).cost for each in OPTIONS]
    assert costs == approx([8, 8, 1 + 8 * 1.08, 9])
    assert [success_with(designer, each.name) for each in OPTIONS[:2]] == approx([0.891, 0.855])


def test_a_suggestion_is_kept_as_an_option_that_does_the_same():
    designer = designing(options=())
    _, keep, *_ = buttons(designer, "apply")
    do(designer, *keep)
    rest(designer)
    [option], steps = designer.workflow.options, designer.workflow.steps
    built = rb.with_options(designer.workflow, option.name).steps
    do(designer, "undo")
    do(designer, *open_tab(designer, "improve")[0])
    rest(designer)
    assert (steps, built) == ((READ, MATCH), designer.workflow.steps)


def test_a_kept_suggestion_that_is_then_applied_is_no_longer_an_option():
    designer = designing(options=())
    for _ in range(2):  # Once the first is kept, the next such button is the second's.
        do(designer, *next(each for each in buttons(designer, "apply") if each[2].startswith("keep")))
        rest(designer)
    first, second = designer.workflow.options
    assert short(first.name, 20) != short(second.name, 20)
    do(designer, *buttons(designer, "apply")[0])
    rest(designer)
    assert [option.name for option in designer.workflow.options] == [second.name]
    assert designer.workflow.adopted == (first.name,)


def test_the_false_alarms_of_many_kept_checks_are_edited_in_one_box():
    flow = rb.Workflow(steps=[READ.replace(name=f"Read {i}") for i in range(15)])
    option = next(fix.option for fix in rb.rank_fixes(flow) if fix.lever == "gate")
    designer = rb.Designer(flow.replace(options=[option]))
    open_tab(designer, "improve")
    do(designer, "open_option", 0)
    do(designer, "set", *boxes(designer, "data-set")["False alarms"], "5%")
    assert [gate.false_alarm for gate in rb.with_options(designer.workflow, option.name).steps] == [0.05] * 15


def test_the_last_edits_leave_the_design_and_become_an_option():
    designer = designing()
    do(designer, "select", [0, 0])
    do(designer, "set", "block", "cost", "2")
    do(designer, "set", "block", "p", "99%")
    do(designer, "add", "gate")
    edited = designer.workflow
    do(designer, "make", "edits")
    keep_two = buttons(designer, "keep_edits")[1]
    do(designer, *keep_two)
    do(designer, *keep_two)
    assert designer.workflow.steps == (READ.replace(cost=2), MATCH)
    assert [each.name for each in designer.workflow.options[4:]] == ["My edits"]
    assert rb.with_options(designer.workflow, "My edits").steps == edited.steps


def test_a_switch_to_code_reads_as_one():
    designer = designing()
    do(designer, "switch", [0, 0], "code")
    do(designer, "make", "edits")
    assert "“Read”: replaced by the code step “Read”" in shown(designer)


def test_many_steps_change_at_once_by_selection_or_category():
    designer = designing(options=())
    open_tab(designer, "improve", "options")
    do(designer, "select", [0, 1])
    for pick in (["pick_steps", "models"], ["pick_steps", "selected"], ["pick_category", "read"]):
        do(designer, "make", "many")
        do(designer, *pick)
        do(designer, "keep_scaled")
    built = [rb.with_options(designer.workflow, each.name) for each in designer.workflow.options]
    assert [[step.cost for step in each.steps] for each in built] == [[3, 3], [1, 3], [3, 1]]
    assert rb.evaluate(built[0]).success == approx(0.95**2)


def test_every_model_step_leaves_out_one_that_another_option_makes_code():
    code = rb.Code("Match", cost=1)
    designer = designing([rb.Option("In code", changes=[{"blocks": "Match", "replace": [code]}])])
    do(designer, "make", "many")
    do(designer, "pick_steps", "models")
    do(designer, "keep_scaled")
    assert [step.cost for step in rb.with_options(designer.workflow, "In code", "Larger model").steps] == [
        3,
        1,
    ]


def test_a_step_that_an_option_makes_code_is_renamed_and_the_plan_stays():
    in_code = rb.Option("In code", changes=[{"blocks": "Read", "replace": [rb.Code("Read")]}])
    designer = designing([in_code, *OPTIONS])
    before = rb.plan(designer.workflow)
    do(designer, "select", [0, 0])
    do(designer, "set", "block", "name", "Scan")
    assert designer.workflow.steps[0].name == "Scan"
    assert rb.plan(designer.workflow).table.equals(before.table)
    assert not before.left_out


def test_a_multiple_of_a_cost_has_no_currency():
    designer = designing(currency="£")
    do(designer, "make", "many")
    do(designer, "open_option", 0)
    assert shown(designer).count("Cost ×") == 2
    assert "× (£)" not in shown(designer)


def test_an_option_whose_block_went_is_set_aside_and_the_rest_are_searched():
    designer = designing()
    do(designer, "select", [0, 1])
    do(designer, "delete")
    rest(designer)
    assert 'Set aside, as the design has changed: no block is called "Match"' in shown(designer)
    assert "takes “Tuned”" in shown(designer)


def test_too_many_combinations_can_still_be_ticked():
    halved = [{"blocks": "Read", "scale": {"failures": 0.5}}]
    designer = designing([rb.Option(f"o{i}", changes=halved) for i in range(13)])
    do(designer, "try_on", ["o1", "o2"])
    rest(designer)
    assert "8,192 combinations" in shown(designer)
    assert f"Ticked Success {percent(0.975 * 0.9)}" in shown(designer)


def test_a_block_cannot_take_a_name_that_would_change_what_an_option_picks():
    designer = designing()
    flow = designer.workflow
    open_tab(designer, "design")
    do(designer, "select", [0, 0])
    do(designer, "set", "block", "name", "Match")
    assert designer.workflow == flow
    assert "could not tell them apart" in shown(designer)
    do(designer, "set", "block", "cost", "2")
    assert designer.workflow.steps[0] == READ.replace(cost=2)
    do(designer, "set", "block", "name", "Scan")
    assert designer.workflow.options[1].changes[0].blocks == ("Scan",)
    assert "could not tell them apart" not in shown(designer)


def test_deleting_a_block_asks_whether_an_option_that_was_taken_goes_with_it():
    designer = designing()
    do(designer, "tick", 3)
    do(designer, "build")
    open_tab(designer, "design")
    assert "No longer taken" not in shown(designer)
    do(designer, "select", [0, 2])
    do(designer, "delete")
    do(designer, *next(each for each in buttons(designer, "set") if each[2] == "adopted"))
    assert designer.workflow.adopted == ()
    do(designer, *buttons(designer, "prices_settled")[0])
    assert "removed block" not in shown(designer)
