import io
import json
from itertools import permutations
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars
import pytest
from pytest import approx
from scipy.special import ndtr, ndtri
from scipy.stats import binomtest, multivariate_normal
from typer.testing import CliRunner

import reliabudget as rb
from reliabudget.cli import commands
from reliabudget.evidence.grading_sheet import sheet_bytes
from reliabudget.evidence.repeat_rates import both_happen
from tests.benchmarks import repeats

ROOT = Path(__file__).parents[2]
GATED = rb.Workflow(steps=[rb.Gate("Tests", catch=0.5, steps=[rb.Model("Draft", p=0.5, source="mine")])])
TWO = rb.Workflow(steps=[rb.Model("A", p=0.5), rb.Model("B", p=0.5)])
HEADER = "task,block,correct,flagged\n"


def table(**blocks):
    """A word a task, and a letter a try: r is right and w wrong. For a check, a capital was flagged."""
    rows = [
        (task, trial, block, letter in "rR", letter.isupper() if block == "Tests" else None)
        for block, words in blocks.items()
        for task, word in enumerate(words.split())
        for trial, letter in enumerate(word)
    ]
    return pd.DataFrame(rows, columns=["task", "trial", "block", "correct", "flagged"])


def fill(flow, source, **options):
    source = source.encode() if isinstance(source, str) else source
    return rb.fill_steps(flow, rb.read_grades(source, filename="grades.csv", **options))


def repeat_rate(words, letters):
    """By listing the pairs."""
    pairs = np.array([[a in letters, b in letters] for word in words for a, b in permutations(word, 2)])
    first, both = pairs[:, 0].mean(), pairs.all(axis=1).mean()
    return (both - first**2) / (first * (1 - first))


def test_a_step_takes_the_observed_rate_with_the_range_of_a_smaller_sample():
    words = "rrrr rrw www rr w rrrrw wwr"
    filled = fill(GATED, table(Draft=words))
    [step] = filled.workflow.steps[0].steps
    assert (step.p, step.systematic) == approx((13 / 21, repeat_rate(words.split(), "w")))
    assert (step.basis, step.source) == ("measured", "mine")
    assert "13 of 21 tries on 7 tasks" in step.origin
    assert (filled.matched, filled.only_in_workflow) == (("Draft",), ("Tests",))


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize("columns", [{}, {"trial": None}])
def test_a_gate_that_stops_at_the_first_pass_is_measured_on_first_and_second_tries(shuffled, columns):
    """A tenth of the tasks always fail, and the rest fail one try in three."""
    words = ["r"] * 162 + ["wr"] * 54 + ["wwr"] * 18 + ["www"] * (9 + 27)
    rows = table(Draft=" ".join(words))
    flow = rb.Workflow(steps=[rb.Gate("Tests", catch=1, retries=2, steps=[rb.Model("Draft", p=0.5)])])
    flow = fill(flow, rows.sample(frac=1, random_state=0) if shuffled else rows, **columns).workflow
    [step] = flow.steps[0].steps
    assert (step.p.counts, step.systematic) == ((162, 270), approx((0.5 - 0.4) / 0.6))
    assert rb.evaluate(flow).success == approx(234 / 270, abs=0.015)


def test_so_it_is_where_the_check_errs_or_runs_number_the_tries():
    words = ["r"] * 11 + ["rr", "rw", "w", "wr", "ww", "ww", "wwr"]
    [step] = fill(GATED, table(Draft=" ".join(words))).workflow.steps[0].steps
    assert (step.p.counts, step.systematic) == ((13, 18), approx((3 / 4 - 5 / 18) / (13 / 18)))
    [step] = fill(GATED, table(Draft=" ".join(words)).assign(trial=1)).workflow.steps[0].steps
    assert step.p.counts == (13, 18)


def test_grades_that_all_pass_leave_what_repeats():
    flow = rb.Workflow(steps=[rb.Model("A", p=0.9, systematic=0.67)])
    assert fill(flow, table(A="rrr " * 10)).workflow.steps[0].systematic == 0.67


def test_the_empty_workbook_explains_itself_and_has_drop_downs():
    book = openpyxl.load_workbook(io.BytesIO(sheet_bytes(GATED, 2, 3, ".xlsx")))
    menus = {str(menu.sqref): menu.formula1 for menu in book["Grades"].data_validations.dataValidation}
    assert menus == {"D2:D13": '"yes,no,error"', "E2:E13": '"yes,no,n/a"'}
    assert "flagged" in book["Grades"]["F3"].value
    assert book["How to grade"].max_row > 1


def test_ten_tries_that_always_agree_are_worth_one(tmp_path):
    flow = fill(TWO, table(A=f"{'r' * 10} " * 16 + f"{'w' * 10} " * 4)).workflow
    assert flow.steps[0].p == approx(0.8, abs=1e-14)
    assert flow.steps[0].p.range == approx(tuple(binomtest(16, 20).proportion_ci(0.9, "wilson")))
    rb.save(flow, tmp_path / "flow.yaml")
    assert rb.load(tmp_path / "flow.yaml") == flow


def test_one_try_a_task_gives_counts_and_leaves_what_repeats():
    [gate] = fill(GATED, table(Draft="r r r w", Tests="r r R W w")).workflow.steps
    assert [each.counts for each in (gate.steps[0].p, gate.catch, gate.false_alarm)] == [
        (3, 4),
        (1, 2),
        (1, 3),
    ]
    assert (gate.steps[0].systematic, gate.same_verdict, gate.basis) == (None, None, "measured")


def test_same_verdict_weighs_wrong_work_and_right():
    wrong, right = ["WWW", "www", "WWw", "WW"], ["rr", "RRr", "rrrr", "rrR"]
    [gate] = fill(GATED, table(Tests=" ".join(map(str.__add__, wrong, right)))).workflow.steps
    p, catch, alarm = 12 / 23, 7 / 11, 3 / 12
    weights = (1 - p) * catch * (1 - catch), p * alarm * (1 - alarm)
    expected = np.average([repeat_rate(wrong, "W"), repeat_rate(right, "R")], weights=weights)
    assert (gate.catch, gate.false_alarm, gate.same_verdict) == approx((catch, alarm, expected))


def test_a_check_that_saw_no_wrong_work_keeps_its_guess():
    filled = fill(GATED, table(Tests="rr rR"))
    assert (filled.workflow.steps[0].catch, filled.workflow.steps[0].basis) == (0.5, "assumed")
    assert "judged no wrong work" in repr(filled)


@pytest.mark.parametrize(
    "check", [rb.Approval("Tests", catch=0), rb.Revise("Tests", catch=0, fixes=0, steps=[])]
)
def test_approvals_and_critics_are_filled(check):
    [check] = fill(rb.Workflow(steps=[check]), table(Tests="WW Ww rr")).workflow.steps
    assert (check.catch, check.false_alarm) == approx((0.75, 0))


@pytest.mark.parametrize("correlation", [0, 0.4, 0.99])
def test_the_chance_of_both_is_the_bivariate_normal(correlation):
    normal = multivariate_normal(cov=[[1, correlation], [correlation, 1]])
    assert both_happen(np.array([0.9]), np.array([0.97]), correlation) == approx(
        normal.cdf(ndtri([0.9, 0.97]))
    )


@pytest.fixture(scope="module")
def sampled():
    """Two steps at 80% and 70%, at correlation 0.4. Half of the first's failures last, and none of the second's."""
    random, tasks, trials, parts = np.random.default_rng(0), 12_000, 3, []
    z = random.normal(size=(tasks, 1))
    for name, p, systematic in [("A", 0.8, 0.5), ("B", 0.7, 0)]:
        draws = random.random((tasks, trials))
        draws = np.where(random.random((tasks, 1)) < systematic, draws[:, :1], draws)
        right = draws < ndtr((ndtri(p) - 0.4**0.5 * z) / 0.6**0.5)
        task, trial = np.indices(right.shape).reshape(2, -1)
        parts.append(pd.DataFrame({"task": task, "trial": trial, "block": name, "correct": right.ravel()}))
    return pd.concat(parts)


@pytest.mark.slow
def test_correlation_explains_part_of_what_repeats(sampled):
    flow = fill(TWO, sampled).workflow
    assert [flow.correlation, *(step.systematic for step in flow.steps)] == approx([0.4, 0.5, 0], abs=0.025)
    both = sampled.groupby(["task", "trial"])["correct"].all().mean()
    assert rb.evaluate(flow).success == approx(both, abs=1e-6)


@pytest.mark.slow
def test_with_no_trials_the_designs_own_correlation_explains_its_part(sampled):
    filled = fill(TWO.replace(correlation=0.4), sampled, trial=None)
    assert (filled.workflow.correlation, filled.workflow.steps[1].systematic) == (0.4, approx(0, abs=0.025))
    assert "Correlation is unchanged" in repr(filled)


@pytest.mark.slow
def test_a_step_graded_only_after_a_right_one_says_nothing_of_correlation(sampled):
    first_right = np.tile(sampled.query("block == 'A'")["correct"], 2)
    assert fill(TWO, sampled[first_right | (sampled["block"] == "A")]).workflow.correlation == 0


def test_code_steps_share_no_difficulty():
    flow = rb.Workflow(correlation=0.5, steps=[rb.Model("A", p=0.5), rb.Code("B")])
    flow = fill(flow, table(A="rrr rrw www", B="rrr rrw www")).workflow
    assert (flow.correlation, flow.steps[1].systematic) == (
        0.5,
        approx(repeat_rate(["rrr", "rrw", "www"], "w")),
    )


@pytest.mark.parametrize(
    "source",
    [
        "My grades\n\nTask ID;Step;Correct?;Flagged?\n1;draft;Yes;\n1;Draft ;FAIL;\n\n1;TESTS;0;WAHR\n2;Draft;;\n",
        "task,block,correct,flagged,count\n1,Draft,1,,1\n1,Draft,no,n/a,1\n1,Tests,0,1.0,1\n1,Tests,1,1,0\n",
        polars.DataFrame(table(Draft="rw", Tests="W").to_dict("list")),
    ],
)
def test_tables_as_people_save_them(source):
    assert fill(GATED, source).workflow == fill(GATED, table(Draft="rw", Tests="W")).workflow


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("task,correct\n1,yes\n", "no column for the block's name"),
        (f"{HEADER}1,Draft,,\n", "no grade yet"),
        (f"{HEADER}1,Draft,yes,\n1,Draft,maybe,\n", 'row 3, column "correct"'),
        (f"{HEADER}1,Draft,yes,\n,Draft,no,\n", 'row 3, column "task": is empty'),
        (f"{HEADER}1,Tests,yes,pass\n", 'row 2, column "flagged": "pass" does not say'),
        (f"{HEADER}1,Tests,no,yes\n2,Tests,no,\n", 'row 3: "Tests" is a check'),
        (f"{HEADER}1,Drafts,yes,\n", 'Did you mean "Draft"'),
        ("task,block,correct,model\n1,Draft,1,big\n1,Draft,0,small\n", 'row 3, column "model".*never pooled'),
        ("", "is empty. Grades are a table"),
    ],
)
def test_bad_grades_are_refused_with_their_place(text, message):
    with pytest.raises(rb.InputError, match=message):
        fill(GATED, text)


def test_all_that_was_assumed_is_in_the_notes():
    rows = "1,1,draft,0.5,yes\n1,1,draft,0.5,yes\n1,2,draft,timeout,\n2,1,draft,,\n2,1,Other,0,\n"
    notes = " ".join(fill(GATED, f"task,trial,block,correct,flagged\n{rows}").notes)
    for words in (
        "1 row with no grade",
        "1 error",
        "2 partial",
        "pasted twice",
        "read as “Draft”",
        "“Other”",
    ):
        assert words in notes
    assert "flagged was ignored" in notes


@pytest.mark.parametrize("sheet", ["sheet.xlsx", "sheet.csv"])
def test_the_command_writes_a_sheet_and_reads_it_back_filled(tmp_path, monkeypatch, sheet):
    monkeypatch.chdir(tmp_path)
    rb.save(GATED.replace(steps=[GATED.steps[0].replace(name="=Tests")]), "flow.yaml")

    def run(line):
        return CliRunner().invoke(commands, ["grades", "flow.yaml", *line.split()])

    assert run(f"-o {sheet} --tasks 2 --trials 2").exit_code == 0
    rows = (pd.read_csv if sheet.endswith("csv") else pd.read_excel)(sheet)
    rb.save_table(rows.assign(correct=["yes"] * 2 + ["no"] * 6, flagged=[None, "yes"] * 4), sheet)
    graded = Path(sheet).read_bytes()
    assert [run(line).exit_code for line in (f"-o {sheet}", f"{sheet} -o {sheet}", "")] == [2, 2, 2]
    assert Path(sheet).read_bytes() == graded
    assert json.loads(run(f"{sheet} -o flow.yaml --json").output)["matched"] == ["Draft", "=Tests"]
    [gate] = rb.load("flow.yaml").steps
    assert (gate.steps[0].p, gate.catch) == (0.25, 1)


@pytest.mark.slow
def test_real_gates_are_predicted_closely():
    success, silent, escalated = repeats.mean_errors(repeats.setups())["Measured"]
    assert success < 1.5 and silent < 3 and escalated < 3


def test_the_published_gates_are_the_shared_counts():
    if not (files := list((ROOT.parent / "shared" / "additions" / "real").glob("gate_*.csv"))):
        pytest.skip("the per-task counts are not beside this checkout")
    theirs = [rows[repeats.VERDICTS] for file in files for _, rows in pd.read_csv(file).groupby("system")]
    ours = repeats.setups().values()
    assert sorted(sorted(each.to_numpy().tolist()) for each in ours) == sorted(
        sorted(each.to_numpy().tolist()) for each in theirs
    )
