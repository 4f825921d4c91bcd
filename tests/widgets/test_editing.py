"""What typing, switching and removing do to a design, and what they never lose."""

import pytest

import reliabudget as rb
from reliabudget.design.blocks import KINDS
from reliabudget.design.record import specs
from reliabudget.design.values import Probability, Unstated
from tests.widgets.driving import boxes, buttons, do, open_tab, rest, shown

DRAFT = rb.Model("Draft", p=0.8)


def selecting(*steps, **fields):
    designer = rb.Designer(rb.Workflow(steps=steps, **fields))
    do(designer, "select", [0, 0])
    return designer


def first(designer):
    return designer.workflow.steps[0]


def test_a_typed_source_outlasts_a_nudge():
    designer = selecting(rb.Model("Read", p="47/50"))
    do(designer, "set", "block", "source", "March evals")
    do(designer, "slide", "block", "p", 1.3, "nudge")
    assert (first(designer).basis, first(designer).source) == ("assumed", "March evals")
    do(designer, "set", "block", "p", "47/50")
    assert first(designer) == rb.Model("Read", p="47/50", source="March evals")


@pytest.mark.parametrize("p", ["47/50", "90% to 98%"])
def test_a_switch_to_code_says_what_a_file_will_not_keep(p):
    designer = selecting(step := rb.Model("Read", p=p, source="March evals"))
    do(designer, "set_kind", "code")
    assert f"{p}. A saved file does not keep that" in designer._notice["text"]
    do(designer, "set_kind", "model")
    assert first(designer) == step


@pytest.mark.parametrize(
    ("block", "action", "holder"),
    [
        (rb.Gate("g", catch=1, steps=[], fallback=[DRAFT] * 2), ["unwrap"], "its fallback"),
        (rb.Parallel("p", lanes=[rb.Lane("Web", steps=[DRAFT] * 2)] * 2), ["part", 1], "“Web”"),
        (rb.Branch("b", paths=[rb.Path("Hard", share=0.5, steps=[DRAFT] * 2)] * 2), ["part", 0], "“Hard”"),
    ],
)
def test_removing_what_holds_steps_says_what_went(block, action, holder):
    designer = selecting(block)
    do(designer, *action)
    assert designer._notice["text"].startswith(f"With {holder} went “Draft” and 1 more block.")


@pytest.mark.parametrize(
    ("typed", "runs"), [("10,000", 1e4), ("1,200,000", 1.2e6), ("10 000", 1e4), ("2,5", 2.5)]
)
def test_runs_a_month_are_taken_with_their_separators(typed, runs):
    designer = rb.Designer()
    do(designer, "set", "design", "runs_per_month", typed)
    assert designer.workflow.runs_per_month == runs


def test_best_of_n_is_typed_as_n_and_offers_no_fallback():
    designer = selecting(DRAFT)
    do(designer, "add", "best_of")
    assert boxes(designer)["Tries, n"] == "3"
    do(designer, "set", "block", "retries", "5")
    assert first(designer) == rb.Gate(
        "Best of n", catch=0.8, retries=4, at_once=True, keep_last=True, steps=[DRAFT]
    )
    do(designer, "set", "block", "retries", "0")
    assert "must be a whole number from 1 to 101" in shown(designer)
    do(designer, "set", "block", "retries", "5")
    do(designer, "set", "block", "at_once", False)
    assert boxes(designer)["Retries"] == "4"
    assert "+ Fallback" not in shown(designer)
    do(designer, "set", "block", "keep_last", False)
    assert "+ Fallback" in shown(designer)


def test_for_each_takes_in_a_selected_run_or_else_the_next_step():
    designer = selecting(DRAFT, DRAFT)
    do(designer, "select", [0, 1], True)
    for what in ("for_each", "for_each", "code"):
        do(designer, "add", what)
    assert [[step.kind for step in each.steps] for each in designer.workflow.steps] == [
        ["model"] * 2,
        ["code"],
    ]


@pytest.mark.parametrize(
    "starter", [each for kind in KINDS.values() for each in kind.starters()], ids=lambda s: s.key
)
def test_every_chance_of_every_block_has_a_box_that_takes_a_range(starter):
    designer = selecting(starter.block)
    for key, each in specs(type(starter.block)).items():
        if isinstance(each.holds, Probability) and key != "p_max":
            do(designer, "set", "block", key, "60-70%")
            assert boxes(designer)[each.label] == "60% to 70%"
            assert getattr(first(designer), key).range == (0.6, 0.7)


@pytest.mark.parametrize(
    ("block", "key", "label"),
    [
        (DRAFT, "systematic", "Failures that last"),
        (rb.Gate("g", catch=1, steps=[]), "same_verdict", "Same verdict"),
    ],
)
def test_what_repeats_is_blank_until_stated_and_0_is_a_statement(block, key, label):
    designer = selecting(block)
    assert boxes(designer)[label] == ""
    do(designer, "set", "block", key, "0")
    assert (boxes(designer)[label], first(designer).stated()[key]) == ("0%", 0)
    do(designer, "set", "block", key, "")
    assert isinstance(getattr(first(designer), key), Unstated)


def test_one_click_takes_the_typical_repeats_and_one_undoes_it():
    designer = rb.Designer()
    rest(designer)
    do(designer, *buttons(designer, "assume_repeats")[0])
    rest(designer)
    assert designer.workflow == rb.assume_repeats(rb.example())
    assert not buttons(designer, "assume_repeats")
    do(designer, "undo")
    assert designer.workflow == rb.example()


def test_a_catch_rate_shows_real_checks_of_its_sort():
    designer = selecting(rb.Gate("g", catch=0.9, steps=[DRAFT]))
    assert "A full test suite catches 68% to 96%" in shown(designer)
    do(designer, "set", "block", "by", "model")
    assert "16% to 42% . False alarms: 4% to 13%. Crupi" in shown(designer)
    assert "test suite" not in shown(designer)
    assert "What real checks catch" not in shown(selecting(rb.Approval("Clerk", catch=0.8)))


def test_options_follow_a_rename_and_outlast_a_deletion(tmp_path):
    larger = rb.Option("Larger", changes=[{"blocks": "Draft", "scale": {"failures": 0.5}}])
    designer = selecting(DRAFT, options=[larger])
    do(designer, "set", "block", "name", "Write")
    assert rb.evaluate(rb.with_options(designer.workflow, "Larger")).success == 0.9
    do(designer, "delete")
    assert "“Larger”" in designer._notice["text"]
    do(designer, "save", str(tmp_path / "kept.yaml"))
    assert [each.name for each in rb.load(tmp_path / "kept.yaml").options] == ["Larger"]
    do(designer, "undo")
    assert rb.evaluate(rb.with_options(designer.workflow, "Larger")).success == 0.9


def test_money_and_hours_are_typed_beside_their_figures_and_every_amount_has_its_currency():
    designer = selecting(DRAFT, rb.Approval("Clerk", catch=1))
    do(designer, "pin")
    for section, typed in {
        "cost": {
            "Currency": "EUR",
            "Runs a month": "3,600",
            "Seconds to take over": "100",
            "Cost (EUR) of Draft": "2",
            "Seconds of Clerk": "10",
        },
        "findings": {"Human hours a month": "25", "Work seconds a run": "9", "Cost a run (EUR)": "3"},
    }.items():
        open_tab(designer, "risks", section)
        for label, text in typed.items():
            do(designer, "set", *boxes(designer, "data-set")[label], text)
    rest(designer)
    assert "✗ Human hours a month: 30 (at most 25)" in shown(designer)
    assert "✗ Work seconds a run: 10 (at most 9)" in shown(designer)
    assert "✓ Cost a run: 2 EUR (at most 3 EUR)" in shown(designer)
    open_tab(designer, "risks", "cost")
    for words in (
        "Cost a run 2 EUR",
        "cost +2 EUR a run",
        "Human hours a month 30",
        "month 7,200 EUR",
        "50% 2 EUR",
    ):
        assert words in shown(designer)


def test_a_step_is_nudged_past_a_block_that_cannot_hold_it():
    best = rb.Gate("Best", catch=0.8, at_once=True, keep_last=True, steps=[DRAFT])
    designer = selecting(pay := rb.Code("Pay", irreversible=True), best)
    do(designer, "nudge", True)
    assert designer.workflow.steps == (best, pay)
    do(designer, "nudge", False)
    assert designer.workflow.steps == (pay, best)
