"""Opening a diagram in the Designer, and answering what it cannot say."""

import shutil

import pytest

import reliabudget as rb
from reliabudget.design.edits import walk
from tests.diagrams.drawing import CASES, outline
from tests.widgets.driving import boxes, buttons, do, shown, upload

REFUND = (CASES / "typed-refund.md").read_text()


def pasted(text, flow=None):
    designer = rb.Designer(flow or rb.Workflow(steps=[]))
    do(designer, "paste", text)
    return designer


def blocks(designer):
    return {block.name: block for _, block in walk(designer.workflow)}


def switch_cycle(designer, kind):
    do(designer, *next(each for each in buttons(designer, "cycle") if each[2] == kind))


def test_every_way_in_leads_to_the_questions(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(CASES / "rewrite-and-search.mmd", "agent.mmd")
    text = (tmp_path / "agent.mmd").read_text()
    uploaded, opened = rb.Designer(), rb.Designer()
    upload(uploaded, "upload", "graph.txt", text.encode())
    do(opened, "tab", "share")
    do(opened, "open", "agent")
    monkeypatch.setenv("RELIABUDGET_DESIGN", "agent.mmd")
    for designer in (pasted(text), uploaded, opened, rb.Designer("agent.mmd"), rb.app().children[1]):
        assert outline(designer.workflow.steps) == "gate(search judge_pages reword) answer"
        assert buttons(designer, "done_by")
        assert "from “judge_pages” to “reword”" in shown(designer)
    do(opened, "quick_save")
    do(opened, "save", "agent.mmd")
    assert (tmp_path / "agent.mmd").read_text() == text
    assert rb.load("agent.yaml") == opened.workflow


def test_a_refused_paste_leaves_the_design():
    designer = pasted("sequenceDiagram\nA->>B: hi", rb.example())
    assert "sequenceDiagram" in designer._notice["text"]
    assert designer.workflow == rb.example()


def test_each_answer_is_one_action():
    designer = pasted(REFUND)
    do(designer, "done_by", "Issue refund", "code")
    do(designer, "irreversible", "Issue refund", True)
    do(designer, "done_by", "Manager approves", "approval")
    do(designer, "set", *boxes(designer, "data-set")["How often"], "4")
    do(designer, "set", *boxes(designer, "data-set")["yes"], "20")
    paths = [
        rb.Path("yes", share=0.2, steps=[rb.Approval("Manager approves", catch=0.8, false_alarm=0.01)]),
        rb.Path("no", share=0.8, steps=[]),
    ]
    find = [rb.Model("Find the order", p=0.95)]
    assert designer.workflow.steps == (
        rb.Model("Read the request", p=0.95),
        rb.Gate("Order matches?", by="model", catch=0.8, false_alarm=0.05, retries=4, steps=find),
        rb.Branch("Over 100 EUR?", paths=paths),
        rb.Code("Issue refund", irreversible=True),
    )


@pytest.mark.parametrize("typed", ["20", "20%", "0.2", " 20.0 "])
def test_a_share_is_one_number_and_the_last_gives_way(typed):
    designer = pasted("graph TD; q{q} --> a & b & c")
    assert boxes(designer)["a"] == "33.3%"
    do(designer, "set", *boxes(designer, "data-set")["a"], typed)
    assert [boxes(designer)[name] for name in "abc"] == ["20%", "33.3%", "46.7%"]


def test_an_answer_holds_for_every_copy_of_a_step_and_for_its_check():
    designer = pasted((CASES / "router-with-early-exit.mmd").read_text())
    do(designer, "done_by", "reply", "code")
    assert [block.kind for _, block in walk(designer.workflow) if block.name == "reply"] == ["code", "code"]
    designer = pasted((CASES / "approve-and-publish.mmd").read_text())
    do(designer, "done_by", "human_approval", "human")
    assert blocks(designer)["Cycle at human_approval"].by == "human"


@pytest.mark.parametrize(
    ("text", "switched"),
    [
        ("a --> c{c} --> a & z", "for_each(a) z"),
        ("a --> c{c} --> a & z; c -- spent --> big --> z", "for_each(a) branch(; big) z"),
    ],
)
def test_a_cycle_switches_and_switches_back(text, switched):
    designer = pasted(f"graph TD\n{text}")
    first = designer.workflow
    switch_cycle(designer, "for_each")
    assert (outline(designer.workflow.steps), blocks(designer)["c"].items) == (switched, 3)
    switch_cycle(designer, "gate")
    assert designer.workflow == first


def test_a_newer_diagram_opens_over_the_design_and_can_be_undone():
    designer = pasted(REFUND)
    do(designer, "done_by", "Issue refund", "code")
    before = designer.workflow
    do(designer, "paste", REFUND.replace("G([Done])", "H[Write back]"))
    assert designer.workflow.steps == (*before.steps, rb.Model("Write back", p=0.95))
    assert "Added model “Write back”" in shown(designer)
    do(designer, "undo")
    assert designer.workflow == before
    assert "Write back" not in shown(designer)


def test_the_other_way_to_open_is_one_click():
    mine = rb.Workflow("Mine", steps=[rb.Code(name) for name in ("issue_refund", "b", "c")])
    designer = pasted(REFUND, mine)
    assert blocks(designer)["Issue refund"].kind == "model"
    do(designer, *buttons(designer, "open_the_other_way")[0])
    assert (designer.workflow.name, blocks(designer)["issue_refund"].kind) == ("Mine", "code")
    do(designer, *buttons(designer, "open_the_other_way")[0])
    assert blocks(designer)["Issue refund"].kind == "model"


def test_the_flow_is_copied_as_mermaid():
    designer = rb.Designer(rb.example())
    do(designer, "view", "flow")
    do(designer, *buttons(designer, "copy_mermaid")[0])
    assert designer._screen.reply["copy"] == rb.to_mermaid(rb.example(), markdown=True)


@pytest.mark.parametrize("by_way_of", ["human", "handoff", "model", "code"])
@pytest.mark.parametrize(
    "step",
    [
        rb.Approval("a", catch="18/20", sample=0.5, cost=1, seconds=90, category="review", source="Audit"),
        rb.Model("a", p="47/50", ahead_by=2, irreversible=True, cost=1, seconds=90),
    ],
)
def test_going_back_on_an_answer_restores_the_step(step, by_way_of):
    designer = rb.Designer(rb.Workflow(steps=[step]))
    do(designer, "done_by", "a", by_way_of)
    do(designer, "done_by", "a", "human")
    assert (blocks(designer)["a"].p, blocks(designer)["a"].seconds) == (0.99, 90)
    do(designer, "select", [0, 0])
    do(designer, "set", "block", "cost", "2")
    do(designer, "done_by", "a", step.kind)
    assert designer.workflow.steps == (step.replace(cost=2),)


def test_going_back_on_a_cycle_restores_its_check_and_its_way_out():
    measured = {"catch": "18/18", "false_alarm": "4/162", "same_verdict": 0, "by": "human", "cost": 2}
    gate = rb.Gate("c", **measured, steps=[rb.Model("a", p=0.9)], fallback=[rb.Code("b")])
    designer = rb.Designer(rb.Workflow(steps=[gate]))
    do(designer, "view", "questions")
    switch_cycle(designer, "for_each")
    do(designer, "set", *boxes(designer, "data-set")["Goes on"], "70")
    do(designer, "set", *boxes(designer, "data-set")["How often"], "200")
    as_turns = designer.workflow
    switch_cycle(designer, "gate")
    assert designer.workflow.steps == (gate,)
    switch_cycle(designer, "for_each")
    assert designer.workflow == as_turns


def test_a_model_that_picks_the_path_is_a_step_that_grades_fill_and_a_newer_diagram_keeps():
    text = "graph TD; a --> r{Route} --> b & c"
    rows = [f"{task},Route,{task >= 4}" for task in range(40)]
    grades = rb.read_grades("\n".join(["task,block,correct", "0,a,yes", *rows]).encode())
    designer = pasted(text)
    do(designer, "set", *boxes(designer, "data-set")["b"], "20")
    assert "who picks the path" in rb.fill_steps(designer.workflow, grades).notes[0]
    do(designer, "picked_by", "Route", "code")
    assert outline(designer.workflow.steps) == "a branch(b; c)"
    do(designer, *buttons(designer, "picked_by")[0])
    assert not buttons(designer, "picked_by")
    graded = rb.fill_steps(designer.workflow, grades).workflow
    assert graded.steps[1].p.counts == (36, 40)
    assert pasted(text, graded).workflow == graded
    assert any(fix.option for fix in rb.rank_fixes(graded) if fix.places == ("Route",))


def test_a_diagram_that_removes_an_adopted_gate_asks_about_its_price():
    text = "graph TD; a --> b"
    check = rb.Option(
        "Check",
        monthly_cost=800,
        changes=[{"blocks": "a", "wrap": {"kind": "gate", "name": "g", "catch": 0.8}}],
    )
    plain = pasted(text).workflow.replace(runs_per_month=100, currency="£")
    designer = pasted(text, rb.with_options(plain.replace(options=[check]), "Check"))
    assert "left at £800 a month" in shown(designer)
    do(designer, *next(each for each in buttons(designer, "set") if each[2] == "adopted"))
    do(designer, "set", *boxes(designer, "data-set")["Fixed cost a month (£)"], "0")
    assert designer.workflow == plain


def test_a_person_is_asked_what_they_do():
    designer = pasted("graph TD; a --> b")
    assert "What does the person do?" not in shown(designer)
    do(designer, "done_by", "a", "human")
    assert "What does the person do?" in shown(designer)
    assert ["done_by", "a", "approval"] in buttons(designer, "done_by")
