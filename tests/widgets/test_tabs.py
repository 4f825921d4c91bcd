"""What the Improve tab lets a user choose."""

import html
import re

import reliabudget as rb
from reliabudget.design.files.disk import to_bytes
from reliabudget.words import percent
from tests.widgets.driving import buttons, do, markup, open_tab, rest, shown, upload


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


def test_placed_gates_show_the_figure_that_applying_them_gives():
    designer = rb.Designer(rb.Workflow(target=0.95, steps=[rb.Model("Step", p=0.9)]))
    [apply] = open_tab(designer, "improve", "gates")
    offered = shown(designer)
    do(designer, *apply)
    rest(designer)
    assert f"{percent(rb.evaluate(designer.workflow).success)}, which still misses" in offered


def test_python_the_tab_and_the_report_give_one_list_with_each_figure(tmp_path):
    flow = rb.example("invoice-agent").replace(target=0.85, limits={})
    designer, fixes = rb.Designer(flow), rb.rank_fixes(flow)
    open_tab(designer, "improve", "suggestions")
    rb.save_report(flow, tmp_path / "report.html")
    for page in (markup(designer), (tmp_path / "report.html").read_text()):
        rows = re.findall('class="suggestion" data-key="(.*?)">(.*?)</div>', page, re.DOTALL)
        assert [html.unescape(title) for title, _ in rows] == [fix.title for fix in fixes]
        assert all(percent(fix.success) in row for fix, (_, row) in zip(fixes, rows, strict=True))
        assert ["✓" in row for _, row in rows] == [fix.success >= 0.85 for fix in fixes]
    assert fixes[0].passes


def test_a_design_is_pinned_once_a_file_goes_by_its_name_and_each_is_removed_alone():
    flow = rb.Workflow("Same", steps=[rb.Model("Step", p=0.9)])
    designer = rb.Designer(flow)
    open_tab(designer, "improve", "compare")
    do(designer, "pin")
    do(designer, "pin")
    upload(designer, "pin_file", "live.yaml", to_bytes(flow, "live.yaml"))
    rest(designer)
    assert "Pin 1: Same live.yaml The design on screen" in shown(designer)
    pin, file = buttons(designer, "unpin")
    do(designer, *pin)
    do(designer, *pin)
    assert buttons(designer, "unpin") == [file]
