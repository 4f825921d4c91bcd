"""What the Improve and Evidence tabs let a user choose."""

import re

import reliabudget as rb
from reliabudget.words import percent
from tests.widgets.driving import buttons, do, markup, open_tab, rest, shown


def test_a_pin_holds_one_of_two_namesakes_wherever_it_moves():
    designer = rb.Designer(rb.Workflow(target=0.85, steps=[rb.Model("Same", p=0.9)] * 2))
    open_tab(designer, "improve", "allocate")
    do(designer, *buttons(designer, "toggle")[0])
    do(designer, "move", [0, 0], [0, 2])
    do(designer, *open_tab(designer, "improve")[0])
    assert [step.basis for step in designer.workflow.steps] == ["required", "assumed"]


def test_what_is_shown_under_needs_is_enough_and_once_applied_shows_as_required():
    flow = rb.Workflow(target=0.9, steps=[rb.Model("Step", p=0.9, repeat=3)])
    designer = rb.Designer(flow)
    [apply] = open_tab(designer, "improve", "allocate")
    needs = re.search("<b>(.*?)</b></td>", markup(designer).replace("\n", ""))[0].rpartition("<b>")[2][:-9]
    assert rb.evaluate(flow.replace(steps=[flow.steps[0].replace(p=needs)])).meets_target
    do(designer, *apply)
    rest(designer)
    assert f"required: {needs}" in shown(designer)


def test_an_assumption_typed_just_before_apply_is_used():
    designer = rb.Designer(rb.Workflow(steps=[rb.Model("Step", p=0.9)]))
    first, *_ = open_tab(designer, "improve", "gates")
    do(designer, "set", "assume", "catch", "61%")
    do(designer, *first)
    rest(designer)
    assert designer.workflow.steps[0].catch == 0.61


def test_placed_gates_are_not_oversold():
    flow = rb.Workflow(target=0.95, steps=[rb.Model("Step", p=0.8)])
    designer = rb.Designer(flow)
    open_tab(designer, "improve", "gates")
    numbers = {"count": 1, "catch": 0.8, "retries": 1, "false_alarm": 0.01}
    realistic, textbook = (rb.place_gates(each, **numbers) for each in (flow, rb.assume_repeats(flow, 0, 0)))
    assert percent(rb.evaluate(realistic).success) in shown(designer)
    assert percent(rb.evaluate(textbook).success) not in shown(designer)
