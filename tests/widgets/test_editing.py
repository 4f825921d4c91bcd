"""What typing, switching and removing do to a design, and what they never lose."""

import re

import pytest

import reliabudget as rb
from reliabudget.design.blocks import KINDS
from reliabudget.design.record import specs
from reliabudget.design.values import Probability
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
    do(designer, "switch", [0, 0], "code")
    assert f"{p}. A saved file does not keep that" in designer._notice["text"]
    do(designer, "switch", [0, 0], "model")
    assert first(designer) == step


@pytest.mark.parametrize(
    ("block", "action", "gone"),
    [
        (rb.Gate("g", catch=1, steps=[], fallback=[DRAFT] * 2), ["unwrap"], "“g”, “Draft” and “Draft”"),
        (rb.Parallel("p", lanes=[rb.Lane("Web", steps=[DRAFT] * 2)] * 2), ["part", 1], "“Draft” and “Draft”"),
        (
            rb.Branch("b", paths=[rb.Path("Hard", share=0.5, steps=[DRAFT] * 2)] * 2),
            ["part", 0],
            "“Draft” and “Draft”",
        ),
    ],
)
def test_removing_what_holds_steps_says_what_went(block, action, gone):
    designer = selecting(block)
    do(designer, *action)
    assert designer._notice["text"].startswith(f"Removed {gone}.")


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


@pytest.mark.parametrize("starter", [kind.starters()[-1] for kind in KINDS.values()], ids=lambda s: s.key)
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
    assert first(designer) == block


def test_the_switch_shows_where_a_retry_matters_says_its_effect_and_is_undone():
    designer = selecting(rb.Model("Step", p=0.7))
    rest(designer)
    assert not buttons(designer, "retries")
    designer.workflow = gated = rb.Workflow(
        steps=[rb.Gate("g", catch=0.95, retries=3, steps=[first(designer)])]
    )
    rest(designer)
    realistic, textbook = buttons(designer, "retries")
    do(designer, *textbook)
    assert designer.workflow == rb.assume_repeats(gated, 0, 0)
    assert "from 77.4% to 97.3%" in designer._notice["text"]
    do(designer, *realistic)
    assert designer.workflow == gated
    do(designer, "undo")
    assert designer.workflow.defaults == {"systematic": 0, "same_verdict": 0}


def test_a_designs_own_repeats_are_typed_and_shown_in_the_switch_and_in_its_blocks():
    designer = selecting(rb.Gate("g", catch=0.9, steps=[DRAFT]))
    open_tab(designer, "risks", "consistency")
    do(designer, "set", *boxes(designer, "data-set")["Same verdict"], "20%")
    open_tab(designer, "design")
    assert designer.workflow.defaults == {"same_verdict": 0.2}
    assert "realistic textbook own" in shown(designer)
    assert boxes(designer, "placeholder")["Same verdict"] == "default, 20%"


def test_what_others_measured_is_beside_a_check_of_its_sort():
    designer = selecting(rb.Gate("g", catch=0.9, steps=[DRAFT]))
    assert "Seen elsewhere: 35% to 96% A full test suite: 68% to 96%" in shown(designer)
    do(designer, "set", "block", "by", "model")
    in_sight = shown(designer).partition("More fields")[0]
    assert "16% to 42% . Crupi" in in_sight
    assert "Seen elsewhere: 0% to 70%" in in_sight  # A model's false alarms
    assert "test suite" not in shown(designer)
    assert "Seen elsewhere:" not in shown(selecting(rb.Approval("Clerk", catch=0.8)))


def test_a_critic_asks_what_later_rounds_mend_once_it_has_them():
    designer = selecting(rb.Revise("Critic", catch=0.7, fixes=0.5, by="model", steps=[DRAFT]))
    in_sight = shown(designer).partition("More fields")[0]
    assert "Seen elsewhere: 4% to 72%" in in_sight
    assert "A later one mends" not in in_sight
    do(designer, "set", "block", "rounds", "3")
    assert "Seen elsewhere: 13% to 14%" in shown(designer).partition("More fields")[0]
    do(designer, "set", "block", "later_fixes", "14%")
    assert first(designer).rounds == 3


def test_a_number_typed_over_a_measured_one_says_that_it_is_a_guess_and_leaves_the_others():
    graded = {"value": 0.6, "basis": "measured", "origin": "March grades"}
    designer = selecting(step := rb.Model("Read", p="47/50", systematic=graded))
    assert "✓ Measured: March grades" in shown(designer)
    do(designer, "set", "block", "systematic", "50%")
    assert "now a guess" in designer._notice["text"]
    assert "March grades" not in shown(designer)
    assert first(designer) == step.replace(systematic=0.5)
    do(designer, "set", "block", "p", "48/50")
    assert not designer._notice


def test_each_path_shows_how_its_tasks_end_even_beside_a_namesake():
    def fork(p):
        return rb.Branch(
            "Route",
            paths=[rb.Path("A", share=0.5, steps=[]), rb.Path("B", share=0.5, steps=[rb.Model("m", p=p)])],
        )

    designer = selecting(fork(0.8), fork(0.4))
    rest(designer)
    rows = re.findall(r"50%: \w ([\d.]+)% succeed", shown(designer))
    assert rows == ["70", "56", "90", "36"]
    assert "56% succeed, 0% go to a person, 44% do harm" in shown(designer)
    do(designer, "set", "block", "redrawn", True)
    rest(designer)
    assert first(designer).redrawn
    assert re.findall(r"([\d.]+)% succeed", shown(designer)) == ["90", "36"]


def test_a_hand_off_is_giving_up_or_the_right_answer():
    designer = selecting(rb.Handoff("To the desk"))
    assert {"pass_on", "handoff"} <= {each[1] for each in buttons(designer, "add")}
    do(designer, *buttons(designer, "pass_on")[0])
    assert designer.workflow.steps == (rb.Human("To the desk", p=0.99),)


def test_a_vote_is_in_sight_and_its_lead_shows_once_there_is_one():
    designer = selecting(DRAFT)
    assert "Vote: ahead by" not in boxes(designer)
    do(designer, *next(each for each in buttons(designer, "set") if "ahead_by" in each))
    assert first(designer) == DRAFT.replace(ahead_by=2)
    assert "Vote: ahead by" in shown(designer).partition("More fields")[0]


def test_the_description_and_the_monthly_cost_are_typed():
    designer = rb.Designer(rb.Workflow(steps=[DRAFT], currency="$"))
    assert "What it does" in shown(designer)
    do(designer, "set", "design", "description", "Drafts replies.")
    open_tab(designer, "risks", "cost")
    for label, text in {"Fixed cost a month ($)": "$400", "Runs a month": "100"}.items():
        do(designer, "set", *boxes(designer, "data-set")[label], text)
    assert (designer.workflow.description, designer.workflow.monthly_cost) == ("Drafts replies.", 400)


def test_a_refused_value_marks_the_fold_that_hides_it():
    designer = selecting(DRAFT)
    assert "More fields ⚠" not in shown(designer)
    do(designer, "set", "block", "seconds", "soon")
    assert "More fields ⚠" in shown(designer)


def test_lanes_keep_a_majority_and_get_new_names():
    lanes = [rb.Lane(f"Lane {number}", steps=[DRAFT]) for number in (1, 2, 3)]
    designer = selecting(rb.Parallel("Jury", need=2, lanes=lanes))
    for remove in (None, 0, None):
        do(designer, "part", remove)
    assert [lane.name for lane in first(designer).lanes] == ["Lane 2", "Lane 3", "Lane 4", "Lane 5"]
    assert first(designer).need == 3


def test_a_refused_move_is_explained_by_the_labels_on_screen():
    designer = selecting(
        rb.Code("Pay", irreversible=True), rb.Gate("Best", catch=0.8, at_once=True, steps=[])
    )
    do(designer, "move", [0, 0], [0, 1, 0, 0])
    assert "“All tries at once” cannot" in designer._notice["text"]
    assert "at_once" not in designer._notice["text"]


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
        "limits": {"Human hours a month": "25", "Work seconds a run": "9", "Running cost a run (EUR)": "3"},
    }.items():
        open_tab(designer, "risks", section)
        for label, text in typed.items():
            do(designer, "set", *boxes(designer, "data-set")[label], text)
    rest(designer)
    assert "✗ Human hours a month: 30 (at most 25)" in shown(designer)
    assert "✗ Work seconds a run: 10 on average (at most 9)" in shown(designer)
    assert "✓ Running cost a run: 2 EUR on average (at most 3 EUR)" in shown(designer)
    open_tab(designer, "risks", "cost")
    for words in (
        "Running cost a month 7,200 EUR",
        "cost +2 EUR a run",
        "Human hours a month 30",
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


def on_two_paths(one, other):
    paths = [rb.Path(name, share=0.5, steps=[step]) for name, step in (("a", one), ("b", other))]
    designer = selecting(rb.Branch("Route", paths=paths))
    do(designer, "select", [0, 0, 1, 0])
    return designer


def test_copies_on_other_paths_change_together_until_one_is_parted():
    designer = on_two_paths(DRAFT, DRAFT)
    do(designer, "set", "block", "name", "Reply")
    do(designer, "set", "block", "cost", "2")
    reply = DRAFT.replace(name="Reply", cost=2)
    assert first(designer).groups == ((reply,), (reply,))
    do(designer, *buttons(designer, "part_from_copies")[0])
    do(designer, "set", "block", "cost", "3")
    assert [step.cost for (step,) in first(designer).groups] == [2, 3]


def test_blocks_that_are_equal_by_accident_change_alone():
    designer = on_two_paths(DRAFT.replace(p=0.9), DRAFT)
    for nines in (1, 2):
        do(designer, "slide", "block", "p", nines, "drag")
    assert [step.p for (step,) in first(designer).groups] == [0.9, 0.99]
    designer = on_two_paths(DRAFT, DRAFT)
    do(designer, "duplicate")
    do(designer, "set", "block", "name", "Polish")
    assert first(designer).groups == ((DRAFT,), (DRAFT, DRAFT.replace(name="Polish")))


@pytest.mark.parametrize(
    ("typed", "target"), [("92", 0.92), ("99.5", 0.995), ("0.9", 0.9), ("1", 0.95), ("100", 0.95)]
)
def test_a_target_is_a_bare_percentage_too(typed, target):
    designer = selecting(DRAFT)
    do(designer, "set", "design", "target", typed)
    assert designer.workflow.target == target


def test_load_against_no_retries_is_exact():
    gate = rb.Gate("Check", catch=1, retries=1, steps=[DRAFT], fallback=[rb.Code("Else")])
    designer = on_two_paths(rb.Code("Plain"), gate)
    open_tab(designer, "risks", "cost")
    assert re.findall(r"([\d.]+)×", shown(designer)) == ["1.2", "1"]


def test_the_widest_ranges_are_named_whole():
    step = rb.Model("Calculate the refund", p=0.8, systematic="30% to 80%")
    designer = selecting(rb.Gate("Check", catch=0.9, steps=[step]))
    open_tab(designer, "evidence")
    assert "Calculate the refund\\nfailures that last" in designer._panel["charts"]["tornado"]["data"]["bars"]
