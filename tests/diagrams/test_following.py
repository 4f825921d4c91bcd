"""A newer diagram over a design."""

import pytest

import reliabudget as rb
from reliabudget.design.diagrams.answers import done_by, with_cycle_as
from reliabudget.design.diagrams.following import with_structure_of
from reliabudget.design.edits import walk
from reliabudget.design.files.shipped import example_names
from tests.diagrams.drawing import CASES, outline, read


def test_numbers_and_options_stay_with_their_names(tmp_path):
    measured = rb.Model("Look up", p="47/50", cost=0.02, note="From May")
    options = [
        rb.Option("Larger", changes=[{"blocks": "Look up", "scale": {"failures": 0.5}}]),
        rb.Option("Cheaper", changes=[{"blocks": "Gone", "set": {"cost": 0}}]),
    ]
    flow = rb.Workflow("Mine", target=0.9, steps=[rb.Code("Gone"), measured], options=options)
    (tmp_path / "new.mmd").write_text("graph TD; look_up --> ok{ok} --> look_up & reply")
    after = rb.follow_diagram(flow, tmp_path / "new.mmd")
    assert (after.name, after.target, outline(after.steps)) == ("Mine", 0.9, "gate(Look up) reply")
    assert after.steps[0].steps == (measured,)
    assert after.options == (options[0], options[1].replace(shelved=True))


def test_a_check_of_another_name_starts_from_guesses():
    gate = rb.Gate("Tests", catch="99/100", steps=[rb.Model("a", p=0.7)])
    [after] = with_structure_of(rb.Workflow(steps=[gate]), read("a --> c{Judge} --> a & End")).steps
    assert (after.catch, after.catch.basis, after.steps) == (0.8, "assumed", gate.steps)


@pytest.mark.parametrize(
    ("text", "shares"),
    [
        ("q{q} --> c & b & a", {"a": 0.6, "b": 0.3, "c": 0.1}),
        ("q{q} --> a & b & first; first --> c", {"a": 0.6, "b": 0.3, "c": 0.1}),
        ("q{q} --> a & b", {"a": 2 / 3, "b": 1 / 3}),
        ("q{q} --> a & b & d", {"a": 0.6, "b": 0.3, "d": 0.1}),
        ("q{q} --> a & b & c & d", {"a": 0.45, "b": 0.225, "c": 0.075, "d": 0.25}),
        ("q{q} --> x & y", {"x": 0.5, "y": 0.5}),
    ],
)
def test_paths_keep_their_shares(text, shares):
    paths = [
        rb.Path(name, share=x, steps=[rb.Code(name)]) for name, x in {"a": 0.6, "b": 0.3, "c": 0.1}.items()
    ]
    [branch] = with_structure_of(rb.Workflow(steps=[rb.Branch("q", paths=paths)]), read(text)).steps
    assert {path.name: path.share for path in branch.paths} == pytest.approx(shares)


@pytest.mark.parametrize("file", sorted(CASES.glob("*.m*")), ids=lambda file: file.stem)
def test_the_same_diagram_again_keeps_every_answer(file):
    flow = drawn = read(file.read_text())
    steps = [block.name for _, block in walk(flow) if block.kind == "model"]
    for name, kind in zip(reversed(steps), ("code", "handoff", "human", "approval"), strict=False):
        flow = done_by(flow, name, kind)
    for address, block in reversed(list(walk(flow))):
        if block.kind in ("gate", "for_each"):
            flow = with_cycle_as(flow, address, "for_each" if block.kind == "gate" else "gate")
    assert with_structure_of(flow, drawn) == flow != drawn


@pytest.mark.parametrize("name", example_names())
def test_a_designs_own_diagram_changes_no_figure(name):
    flow = rb.example(name)
    before, after = (rb.evaluate(each) for each in (flow, with_structure_of(flow, read(rb.to_mermaid(flow)))))
    for key in ("success", "escalated", "wrong_action", "cost"):
        assert getattr(after, key) == pytest.approx(getattr(before, key))


def test_a_hand_off_inside_a_cycle_keeps_its_place_when_a_step_is_added():
    paths = [
        rb.Path("Usual", share=0.9, steps=[rb.Model("Draft", p=0.8)]),
        rb.Path("Unreadable", share=0.1, steps=[rb.Handoff("To a clerk")]),
    ]
    gate = rb.Gate("Valid", catch=0.9, steps=[rb.Branch("Route", paths=paths)])
    flow = rb.Workflow(steps=[gate, rb.Code("Send")])
    edited = rb.to_mermaid(flow).replace("__start__ --> ", "__start__ --> Greet --> ")
    assert with_structure_of(flow, read(edited)).steps == (rb.Model("Greet", p=0.95), *flow.steps)
