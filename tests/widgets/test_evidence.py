"""The Evidence tab, through the messages that its page sends."""

import io
import json
import re

import openpyxl
import pytest

import reliabudget as rb
from reliabudget.words import percent
from tests.widgets.driving import boxes, buttons, do, markup, open_tab, rest, shown, upload

FLOW = rb.Workflow(
    target=0.9,
    steps=[
        rb.Model("Read", p="47/50", source="March eval"),
        rb.Gate("Check", catch=0.9, false_alarm=0.02, steps=[rb.Model("Match", p="80% to 95%")]),
        rb.Code("Save"),
    ],
)


def opened(flow=FLOW):
    designer = rb.Designer(flow)
    open_tab(designer, "evidence")
    return designer


def type_in(designer, label, text):
    do(designer, "set", *boxes(designer, "data-set")[label], text)
    rest(designer)


def test_every_number_is_listed_and_edited_in_place():
    designer = opened()
    listed = boxes(designer)
    assert (listed["“Read”"], listed["Source of “Read”"]) == ("47/50", "March eval")
    assert (listed["“Check”, false alarms"], listed["“Match”"]) == ("2%", "80% to 95%")
    assert "“Save”" not in listed
    type_in(designer, "“Match”", "98% to 90%")
    assert "lower end first" in shown(designer)
    type_in(designer, "“Match”", "90-98%")
    type_in(designer, "Source of “Match”", "Ann's view")
    assert designer.workflow.steps[1].steps[0] == rb.Model("Match", p="90% to 98%", source="Ann's view")
    assert " ".join(repr(rb.measuring_plan(designer.workflow)).split()) in shown(designer)


def test_a_paths_share_is_edited_in_place_too():
    paths = [rb.Path("Easy", share=0.7, steps=[]), rb.Path("Hard", share=0.3, steps=[])]
    designer = opened(rb.Workflow(steps=[rb.Code("First"), rb.Branch("Route", paths=paths)]))
    type_in(designer, "“Hard”, share of runs", "40%")
    assert designer.workflow.steps[1].passes == (0.6, 0.4)


def test_a_long_design_comes_in_pages_and_an_edit_waits_for_no_tornado():
    designer = opened(rb.Workflow(steps=[rb.Model(f"Step {i}", p=0.999) for i in range(30)]))
    do(designer, *buttons(designer, "numbers_from")[1])
    do(designer, "set", *boxes(designer, "data-set")["“Step 29”"], "50%")
    assert designer.workflow.steps[29].p == 0.5
    assert 'data-key="next" data-kept' in markup(designer)


def test_the_tornado_is_offered_for_the_figures_that_the_design_has():
    designer = opened()
    assert buttons(designer, "swing") == [["swing", "success"], ["swing", "silent_failure"]]
    do(designer, "swing", "silent_failure")
    rest(designer)
    assert rb.measuring_plan(FLOW, "silent_failure").summary in shown(designer)


RUNS = b"task,n,successes\nA,4,4\nB,4,3\nC,4,1\n"
STEPS = b"name,calls,failures\nSave,1000,250\n"


def drop(designer, name, data):
    upload(designer, "evidence", name, data)
    rest(designer)
    return designer


def choose(designer, menu, value):
    do(designer, "set", "file", menu, value)
    rest(designer)


def offers(designer):
    return {each[2]: each for each in buttons(designer, "apply")}


def take(designer, use):
    """Its card gave success before and after, and once it is taken it is no longer on offer."""
    before, page = designer.workflow, shown(designer)
    do(designer, *offers(designer)[use])
    rest(designer)
    was, now = (percent(rb.evaluate(each).success) for each in (before, designer.workflow))
    assert f"Success {was} → {now}" in page
    assert use not in offers(designer)
    return designer.workflow


@pytest.mark.slow
def test_an_empty_sheet_comes_back_as_the_designs_numbers(monkeypatch):
    designer, files = opened(), []
    monkeypatch.setattr(designer._screen, "download", lambda _, data: files.append(data))
    type_in(designer, "Tasks", "10")
    do(designer, "empty_sheet")
    rest(designer)
    book = openpyxl.load_workbook(io.BytesIO(files[0]))
    rows = [row for row in book.worksheets[0].iter_rows() if row[2].value == "Match"]
    for row, word in zip(rows, ["no"] * 6 + ["yes"] * 24, strict=True):
        row[3].value = word
    book.save(filled := io.BytesIO())
    match = take(drop(designer, "grades.xlsx", filled.getvalue()), "fill").steps[1].steps[0]
    assert (match.p, match.systematic, match.basis) == (pytest.approx(0.8), 1, "measured")


@pytest.mark.parametrize("by", ["systematic", "correlation"])
@pytest.mark.slow
def test_results_are_measured_and_calibrate_the_design_as_chosen(by):
    flow = rb.Workflow(steps=[rb.Model("Agent", p=0.9, systematic=0)])
    designer = drop(opened(flow), "runs.csv", RUNS)
    assert "pass^2 (all 2 pass) 50%" in shown(designer)
    do(designer, "set", "settings", "by", by)
    rest(designer)
    assert (
        take(designer, "calibrate")
        == rb.calibrate(flow, rb.read_runs(RUNS, filename="runs.csv"), by).workflow
    )


def test_one_extra_trial_adds_no_row():
    rows = [f"{task},{trial},{task % 2}" for task in range(20) for trial in range(4)]
    designer = drop(opened(), "runs.csv", "\n".join(["task,trial,success", *rows, "1,4,1"]).encode())
    assert "pass^4 (all" in shown(designer)
    assert "pass^5 (all" not in shown(designer)


@pytest.mark.slow
def test_one_log_of_a_harness_measures_calibrates_fills_and_drafts():
    def trial(task):
        tool = {"role": "tool", "name": "save", "content": "done" if task else "Error: full"}
        return {"task_id": task, "trial": 0, "reward": int(task >= 29), "traj": [tool]}

    designer = drop(opened(), "tau.json", json.dumps([trial(task) for task in range(50)]).encode())
    assert "is a τ-bench result" in shown(designer)
    assert offers(designer).keys() == {"calibrate", "fill", "draft"}
    assert take(designer, "fill").steps[2].p.counts == (49, 50)
    draft = take(designer, "draft")
    assert (rb.evaluate(draft).success, draft.target) == pytest.approx((0.42, FLOW.target))
    other = take(drop(designer, "steps.csv", STEPS), "draft")  # That log grades only its own calls.
    assert other.steps[-1].p.range == (0.3, 0.9)


@pytest.mark.slow
def test_files_that_are_dropped_one_after_another_meet():
    runs = RUNS + b"D,4,4\nE,4,3\nF,4,1\n"
    designer = drop(drop(opened(), "runs.csv", runs), "runs.csv", runs.replace(b"4,3", b"4,0"))
    assert "pass^1 went from 66.7% to 41.7%" in shown(designer)
    do(designer, "remove_file", "(2) runs.csv")
    assert rb.evaluate(take(drop(designer, "steps.csv", STEPS), "draft")).success == pytest.approx(2 / 3)


def test_a_question_is_answered_with_a_button_and_the_answer_can_be_taken_back():
    designer = drop(opened(), "log.csv", b"outcome,tickets,share\nfinished,5000,0.5\nescalated,5000,0.5\n")
    assert "tickets" in shown(designer)
    assert "=" not in shown(designer) and not offers(designer)
    do(designer, *buttons(designer, "answer_file")[0])
    rest(designer)
    assert "(10,000 runs) is worse" in shown(designer)
    do(designer, "read_afresh")
    rest(designer)
    assert buttons(designer, "answer_file")


@pytest.mark.slow
def test_a_log_is_checked_once_its_columns_and_words_are_clear():
    designer = drop(opened(), "march.csv", b"how,count\nAUTO,700\nhanded off,300\n")
    choose(designer, "kind", "log")
    assert "no column for the outcome" in shown(designer)
    choose(designer, "role how", "outcome")
    choose(designer, "word AUTO", "finished")
    drop(designer, "steps.csv", STEPS)
    do(designer, "show_file", "march.csv")
    rest(designer)
    for told in ("march.csv (1,000 runs) is worse", "Audit about", "“Save” fails more"):
        assert told in shown(designer)
    assert rb.evaluate(take(designer, "update")).escalated == pytest.approx(0.3, abs=1e-3)


def test_a_bad_week_is_shown_and_a_margin_forgives_it():
    weeks = [f"{week},finished,910\n{week},escalated,90" for week in range(1, 12)]
    log = "\n".join(["week,outcome,count", *weeks, "12,finished,860", "12,escalated,140"])
    designer = drop(opened(rb.Workflow(target=0.9, steps=[rb.Code("Call", p=0.91)])), "log.csv", log.encode())
    assert 'data-chart="production"' in markup(designer)
    assert "is worse than the design:" in shown(designer)
    type_in(designer, "Margin", "6%")
    assert "is worse than the design:" not in shown(designer)


def test_systems_are_picked_and_each_file_has_its_own_settings():
    scores = b"task_id,model,score\na,big,7\nb,big,9\na,small,3\nb,small,9\n"
    designer = drop(opened(), "scores.csv", scores)
    assert "Give a pass mark" in shown(designer)
    type_in(designer, "Pass mark", "5")
    assert not offers(designer)
    choose(designer, "system", "small")
    assert "pass^1 (one trial passes) 50%" in shown(designer)
    assert "Give a pass mark" in shown(drop(designer, "more.csv", scores))


@pytest.mark.parametrize("data", [b"", b"\x89PNG\x00\xff", b'{"a": ', b"just words\n", b"[1, 2]"])
def test_a_file_that_is_no_evidence_is_named_and_changes_nothing(data):
    designer = drop(opened(), "odd.csv" if data[:1].isalpha() else "odd", data)
    assert re.search(r'role="alert"[^>]*>\s*(<p>)?odd', markup(designer))
    assert designer.workflow == FLOW and not offers(designer)
