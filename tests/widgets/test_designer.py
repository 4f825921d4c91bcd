"""The Designer's behaviour, through the messages that its page sends."""

import re

import pytest

import reliabudget as rb
from reliabudget.design.files.shipped import example_names
from reliabudget.design.record import specs
from reliabudget.widgets.editor import STARTERS
from reliabudget.widgets.tabs import TABS
from tests.widgets.driving import boxes, do, open_tab, rest, shown, upload


def names(blocks):
    return [block.name for block in blocks]


def test_workflow_can_be_observed_assigned_and_undone():
    designer, seen = rb.Designer(), []
    designer.observe(lambda change: seen.append(change.new.name), "workflow")
    do(designer, "set", "design", "name", "Mine")
    designer.workflow = rb.example("chain")
    assert "605 succeed" in shown(designer)
    for action in ("undo", "undo", "redo"):
        do(designer, action)
    assert seen == ["Mine", "50 steps, no gates", "Mine", "Refund agent", "Mine"]


def test_one_click_to_code_and_one_back():
    designer = rb.Designer()
    do(designer, "switch", [0, 1, 0, 0], "code")
    assert rb.evaluate(designer.workflow).budget.spend[2] == 0
    do(designer, "switch", [0, 1, 0, 0], "model")
    assert designer.workflow == rb.example()


def test_a_drag_is_one_undo_and_never_waits_for_the_range():
    designer = rb.Designer()
    do(designer, "select", [0, 0])
    for position in (1.0, 2.0, 3.0):
        do(designer, "slide", "block", "p", position, "one drag")
    assert designer.workflow.steps[0].p == 0.999
    assert "could be" not in shown(designer)
    rest(designer)
    assert "could be" in shown(designer)
    do(designer, "undo")
    assert designer.workflow == rb.example()


def test_a_wrong_field_shows_beside_it_and_the_design_stays():
    designer = rb.Designer()
    do(designer, "select", [0, 0])
    do(designer, "set", "block", "p", "95")
    assert "For a percentage, write 95%" in shown(designer)
    assert designer.workflow == rb.example()
    do(designer, "set", "block", "p", "95%")
    assert "For a percentage" not in shown(designer)


def test_a_field_can_wait_for_the_one_that_it_needs():
    designer = rb.Designer(rb.Workflow(steps=[]))
    do(designer, "add", "loop")
    do(designer, "set", "block", "reground_every", "5")
    assert "“Re-grounding works” is required" in shown(designer)
    do(designer, "set", "block", "recover", "80%")
    assert (designer.workflow.steps[0].reground_every, designer.workflow.steps[0].recover) == (5, 0.8)


def test_a_gate_wraps_the_selection_or_the_steps_since_the_last_check():
    designer = rb.Designer(rb.Workflow(steps=[rb.Code(name) for name in "abcd"]))
    do(designer, "select", [0, 1])
    do(designer, "select", [0, 0], True)
    do(designer, "add", "gate")
    do(designer, "select", None)
    do(designer, "add", "gate")
    assert [names(gate.steps) for gate in designer.workflow.steps] == [["a", "b"], ["c", "d"]]
    do(designer, "select", None)
    do(designer, "add", "gate")
    assert "checks nothing" in shown(designer)


@pytest.mark.parametrize(("body", "repeat"), [(1, 1000), (2, 1), (2, 3), (2, 1000)])
def test_removing_a_gate_keeps_all_its_steps(body, repeat):
    designer = rb.Designer(
        rb.Workflow(steps=[rb.Gate("g", catch=1, repeat=repeat, steps=[rb.Model("m", p=0.999)] * body)])
    )
    do(designer, "select", [0, 0])
    do(designer, "unwrap")
    assert rb.evaluate(designer.workflow).success == pytest.approx(0.999 ** (body * repeat))


def test_branches_and_lanes_are_built_without_code():
    designer = rb.Designer(rb.Workflow(steps=[]))
    do(designer, "add", "branch")
    do(designer, "set", "part0", "share", "30%")
    do(designer, "add", "parallel")
    do(designer, "part")
    do(designer, "set", "block", "need", "2")
    for lane in range(3):
        do(designer, "add", "model", [0, 0, 0, 0, lane, 0])
    assert rb.evaluate(designer.workflow).success == pytest.approx(0.7 + 0.3 * (0.95**3 + 3 * 0.95**2 * 0.05))


def test_rows_and_notes_say_what_matters():
    designer = rb.Designer(rb.assume_repeats(rb.example(), 0, 0))
    assert "stops 21 in 1,000" in shown(designer)
    do(designer, "set", "design", "correlation", "0.4")
    rest(designer)
    assert "With independent steps, success is 96.3%" in shown(designer)


def test_saving_asks_before_replacing_another_file(tmp_path):
    path = tmp_path / "mine.yaml"
    path.write_text("precious")
    designer = rb.Designer()
    do(designer, "save", str(tmp_path / "mine"))
    assert path.read_text() == "precious"
    do(designer, "save", str(path), True)
    do(designer, "set", "design", "name", "Again")
    do(designer, "save", str(path))
    assert rb.Designer(path).workflow == designer.workflow


def test_opening_over_unsaved_work_can_be_undone_and_a_bad_file_loses_nothing():
    designer = rb.Designer()
    do(designer, "set", "design", "name", "Unsaved")
    upload(designer, "upload", "bad.yaml", b"steps: [{kind: model, name: a}]")
    assert designer._notice["text"].startswith("bad.yaml: line 1")
    upload(designer, "upload", "steps.csv", b"name;kind;p\nPlan;model;0,9\n")
    assert names(designer.workflow.steps) == ["Plan"]
    do(designer, "undo")
    assert designer.workflow.name == "Unsaved"


def test_the_app_keeps_visitors_off_the_servers_disk(tmp_path):
    designer = rb.app().children[1]
    do(designer, "save", str(tmp_path / "x.yaml"))
    assert "cannot reach" in designer._notice["text"]
    assert not list(tmp_path.iterdir())


def test_the_baseline_difference_is_live():
    designer = rb.Designer(rb.assume_repeats(rb.example(), 0, 0))
    do(designer, "pin")
    do(designer, "select", [0, 2])
    do(designer, "delete")
    assert "Against the baseline: success +1.0 points, harm +2.1 points" in shown(designer)


EXTREMES = [
    rb.Workflow(name, steps=steps)
    for name, steps in {
        "Empty": [],
        "Hopeless": [rb.Model("a", p=0)],
        "Endless": [rb.Model("a", p=0.5, repeat=10**9)],
        "Perfect": [rb.Code("c")],
    }.items()
]
NONSENSE = r"\b(nan|inf|None(?! [a-z]))\b|went wrong|\brb\.\w"


@pytest.mark.parametrize("flow", [rb.example("support-agent"), *EXTREMES], ids=lambda f: f.name)
def test_every_section_shows_with_no_python_on_it(flow):
    designer = rb.Designer(flow)
    do(designer, "pin")
    for tab in TABS.values():
        for section in tab.sections:
            open_tab(designer, tab.name, section.name)
            assert not designer._notice
            assert not re.search(NONSENSE, shown(designer))


@pytest.mark.parametrize("starter", STARTERS)
def test_every_block_is_added_and_shows_each_field_with_its_help(starter):
    designer = rb.Designer(rb.Workflow(steps=[]))
    do(designer, "add", starter)
    block, page = designer.workflow.steps[0], shown(designer)
    assert not re.search(NONSENSE, page)
    for key in block.main_fields.split()[1:]:
        assert specs(type(block))[key].help in page or (key == "retries" and "Tries, n" in boxes(designer))


def test_undo_keeps_a_new_file_name_and_outside_edits_are_not_overwritten(tmp_path):
    first, second = tmp_path / "a.yaml", tmp_path / "v1.2.yaml"
    rb.save(rb.example(), first)
    designer = rb.Designer(first)
    do(designer, "add", "code")
    do(designer, "save", str(tmp_path / "v1.2"))
    do(designer, "undo")
    assert designer._filing.context()["filename"] == str(second)
    second.write_text("edited elsewhere")
    do(designer, "save", str(second))
    assert second.read_text() == "edited elsewhere"
    assert "holds other work" in shown(designer)


def test_counts_that_equal_a_default_are_still_a_change():
    designer = rb.Designer(rb.Workflow(steps=[rb.Code("c")]))
    designer.workflow = rb.Workflow(steps=[rb.Code("c", p="20/20")])
    rest(designer)
    assert designer.workflow.steps[0].p.counts == (20, 20)


def test_delete_with_nothing_selected_does_nothing():
    designer = rb.Designer()
    do(designer, "delete")
    do(designer, "delete")
    assert designer.workflow == rb.example()


def test_a_typed_p_is_no_longer_a_requirement():
    designer = rb.Designer(rb.allocate(rb.example("chain")))
    do(designer, "select", [0, 0])
    assert "needs to reach 99.68%" in shown(designer)
    do(designer, "set", "block", "p", "0.9")
    assert designer.workflow.steps[0].basis == "assumed"


def test_the_menu_has_every_example_under_its_title():
    designer = rb.Designer(rb.Workflow(steps=[]))
    assert " ".join(rb.example(name).name for name in example_names()) in shown(designer)
