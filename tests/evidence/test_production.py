import json
from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.stats import binomtest
from typer.testing import CliRunner

import reliabudget as rb
from reliabudget.cli import commands
from reliabudget.design.blocks import OUTCOMES
from reliabudget.evidence.endings import ENDINGS, read_endings
from reliabudget.evidence.production import rows_of

# 90% succeed, 6% go to a person and 4% end wrong.
FLOW = rb.Workflow(steps=[rb.Model("Answer", p=0.9, loud=0.6)])
FIVE = (0.9, 0.04, 0.03, 0.02, 0.01)
AS_LOGGED = {
    "every outcome": OUTCOMES,
    "right, wrong or escalated": ("success", "escalated", "wrong", "wrong", "wrong"),
    "pass or fail": ("success", *["failed"] * 4),
    "finished or escalated": ("finished", "escalated", *["finished"] * 3),
}


def share_contradicted(designed, real, runs, words=OUTCOMES, logs=4_000):
    contradicted = 0
    for counts in np.random.default_rng(0).multinomial(runs, real, logs).tolist():
        log = Counter()
        for word, count in zip(words, counts, strict=True):
            log[ENDINGS[word]] += count
        contradicted += any(
            row.direction for row in rows_of(+log, dict(zip(OUTCOMES, designed, strict=True)))
        )
    return contradicted / logs


@pytest.mark.parametrize("words", AS_LOGGED.values(), ids=AS_LOGGED)
@pytest.mark.parametrize(("chances", "runs"), [(FIVE, 30), (FIVE, 1_000), ((0.2,) * 5, 300)])
def test_a_true_design_fails_at_most_one_time_in_twenty(chances, runs, words):
    assert share_contradicted(chances, chances, runs, words) <= 0.05


@pytest.mark.parametrize("words", list(AS_LOGGED.values())[:3])
@pytest.mark.parametrize("real", [(0.85, 0.06, 0.045, 0.03, 0.015), (0.85, 0.09, 0.03, 0.02, 0.01)])
def test_90_percent_against_a_real_85_is_caught_nine_times_in_ten(real, words):
    assert share_contradicted(FIVE, real, 1_000, words) >= 0.9


def test_so_it_is_by_escalations_alone_where_failures_raise():
    designed, real = (0.9, 0.1, 0, 0, 0), (0.85, 0.15, 0, 0, 0)
    assert share_contradicted(designed, real, 1_000, AS_LOGGED["finished or escalated"]) >= 0.9


@pytest.mark.parametrize("wrong", [0, 0.002, 0.04, 0.3])
def test_the_audit_that_is_asked_for_catches_what_it_says(wrong):
    found = rb.check(rb.Workflow(steps=[rb.Model("Answer", p=1 - wrong)]), against={"finished": 100})
    feared = max(2 * wrong / (1 + wrong), 0.01)
    designed, real = ((0.9 * (1 - x), 0.1, 0.9 * x, 0, 0) for x in (wrong, feared))
    assert 0.89 <= share_contradicted(designed, real, round(found.audit / 0.9)) < 0.98


def test_simulated_runs_agree_with_their_design_and_contradict_another():
    flow = rb.example("refund")
    runs = rb.simulate(flow, runs=5_000)
    assert rb.check(flow, against=runs)
    assert rb.check(flow, against=pl.from_pandas(runs).lazy()).table.equals(
        rb.check(flow, against=runs).table
    )
    assert not rb.check(FLOW, against=runs)


def test_predicted_stands_beside_observed_with_exact_intervals():
    found = rb.check(FLOW, against={"success": 850, "escalated": 110, "silent_failure": 40})
    table = found.table.set_index("outcome")
    assert table.predicted.tolist() == pytest.approx([0.9, 0.06, 0.04])
    assert table.observed.tolist() == [0.85, 0.11, 0.04]
    assert table.direction.tolist() == ["lower", "higher", ""]
    assert table.loc["success", ["low", "high"]].tolist() == pytest.approx(
        binomtest(850, 1_000).proportion_ci(0.99)
    )
    assert (found.direction, found.audit, found.unseen) == ("worse", None, "")


@pytest.mark.parametrize(
    ("runs", "direction"),
    [
        ({"success": 960, "escalated": 25, "wrong": 15}, "better"),
        ({"success": 900, "escalated": 20, "wrong": 80}, "different"),
        ({"success": 900, "escalated": 60, "silent_failure": 39, "wrong_action": 1}, "worse"),
        ({"finished": 940, "escalated": 60}, ""),
        ({"finished": 880, "escalated": 120}, "worse"),
        ({"finished": 1_000}, "better"),
        ({"finished": 930, "escalated": 60, "wrong": 10}, ""),  # Only the complaints are known.
        ({"finished": 860, "escalated": 60, "wrong": 80}, "worse"),
        ({"ok": 940, "failed": 60}, ""),  # "Failed" may be what raised,
        ({"ok": 900, "failed": 100}, ""),  # or all that went wrong.
        ({"ok": 850, "failed": 150}, "worse"),
    ],
)
def test_the_direction(runs, direction):
    found = rb.check(FLOW, against=runs)
    assert (found.direction, bool(found)) == (direction, not direction)


def test_a_log_that_cannot_see_harm_is_compared_on_escalations_and_says_so():
    found = rb.check(FLOW, against={"completed": 940, "handed off": 60})
    assert found.table.outcome.tolist() == ["finished", "escalated"]
    assert "cannot see silent failures" in repr(found)
    assert f"Audit about {found.audit:,}" in found.unseen
    assert "map it to finished" in repr(rb.check(FLOW, against={"success": 940, "escalated": 60}))


def test_a_design_that_always_finishes_is_not_failed_by_rounding():
    flow = rb.Workflow(steps=[rb.Model(f"Step {i}", p=0.93) for i in range(7)])
    assert rb.check(flow, against={"finished": 10**9})


@pytest.mark.parametrize(
    "log",
    [
        b"outcome\nsuccess\nsuccess\nsuccess\nescalated\nescalated\nwrong",
        b"run_id,Status\n1,Succeeded\n2,PASS\n3,correct\n4,Handed-off\n5,timeout\n6,incorrect\n7,\n8,running",
        b"March;\n\nResult;Runs\nSuccess;3\nGoes to a person;2\nWrong;1\n",
        b"day,outcome,count\n1,success,1\n1,success,1\n2,success,1\n2,escalated,2\n2,wrong,1",
        b"day,success,escalated,wrong\n1,2,0,1\n2,1,2,0",
        b"runs,success,escalated\n6,3,2",
        b"success,escalated\nyes,\nyes,no\nyes,no\nno,yes\n,yes\nno,no",
        b'{"success": 3, "escalated": 2, "wrong": 1}',
        pd.Series(["success"] * 3 + ["escalated"] * 2 + ["wrong"]),
        pd.Series(["success"] * 3 + ["escalated"] * 2 + ["wrong"]).value_counts(),
    ],
)
def test_each_shape_of_log_gives_the_same_counts(log):
    found = rb.check(FLOW, against=log).table
    assert dict(zip(found.outcome, found.runs, strict=True)) == {"success": 3, "escalated": 2, "wrong": 1}


def test_a_mapping_wins_over_the_usual_words_and_what_was_assumed_is_told():
    log = b"run_id,code,status\n1,0,x\n2,0,x\n2,-1,x\n3,1,x\n4,Done,x\n5,test,x"
    mapping = {0: "success", "1": "Silent failure", -1: "escalated", "done": "success", "TEST": "ignore"}
    found = rb.check(FLOW, against=log, mapping=mapping, outcome="code")
    assert found.table.runs.tolist() == [3, 1, 1]
    for told in ('"-1" as escalated', "1 run left out", '1 row with the "run_id" of an earlier one'):
        assert told in repr(found)


@pytest.mark.parametrize(
    ("log", "message"),
    [
        (
            b"outcome\nsuccess\nrefunded\n0",
            r'row 3, column "outcome": no outcome is known for "refunded" and "0"',
        ),
        (b"outcome,Anzahl\nsuccess,90\nescalated,10", "no column for counts"),
        (b"outcome,count\nsuccess,0.9\nescalated,0.1", "row 2.*whole number"),
        (b"outcome,count\nsuccess,9\nescalated,1\nAll,10", "row of totals"),
        (b"outcome,count\nsuccess,0", "no run that ended"),
        (b"day,runs,escalated\n1,50,4\n2,30,1\nTotal,80,5", "row 4.*row of totals"),
        (b"runs,success,escalated\n5,4,2", "add up to more"),
        (b"success,escalated\nno,yes\nyes,yes", "row 3.*disagrees"),
        (b"success,90\nescalated,10", "lost its header"),
        (b"id,cost\n1,2", "no column for the outcome"),
        (b"outcome\n", "no rows"),
    ],
)
def test_a_log_that_is_unclear_is_refused_with_the_cause(log, message):
    with pytest.raises(rb.InputError, match=message):
        read_endings(log, None, {})


def test_the_steps_that_depart_most_are_named():
    steps = [
        rb.Model("Read", p=0.8),
        rb.Model("Match", p=0.99),
        rb.Code("Pay", p=0.99),
        rb.Model("File", p=0.9),
    ]
    counts = b"name,calls,failures\nRead,1000,200\nmatch,1000,40\nPay,1000,90\nFile,1000,0\nOther,5,5"
    found = rb.check(rb.Workflow(steps=steps), against={"finished": 910, "escalated": 90}, steps=counts)
    assert [each.name for each in found.steps if each.departs] == ["Pay", "Match"]
    assert found.leads[0] == "“Pay” fails more often than designed: 90 of 1,000 calls (9%) against 1%."
    assert "Counted, but not in the design: “Other”." in found.notes


def test_options_for_real_runs_are_refused_without_them():
    with pytest.raises(rb.InputError, match="against="):
        rb.check(FLOW, agianst="runs.csv")


def test_the_command_exits_with_1_only_on_a_contradiction(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rb.save(FLOW, "flow.yaml")
    (tmp_path / "runs.csv").write_text("outcome,count\nA,940\nB,60\n")

    def run(*more):
        return CliRunner().invoke(commands, ["check", "flow.yaml", "--against", "runs.csv", *more])

    assert (run().exit_code, "--map WORD=OUTCOME" in run().output) == (2, True)
    agrees = run("--map", "A=finished", "--map", "B=escalated")
    assert (agrees.exit_code, "fails its own target" in agrees.output) == (0, True)
    (tmp_path / "steps.csv").write_text("what,calls,failures\nAnswer,1000,940\n")
    steps = "--steps", "steps.csv", "--column", "name=what"
    differs = run("--map", "B=finished", "--map", "A=escalated", *steps, "--json")
    found = json.loads(differs.output)
    assert (differs.exit_code, found["direction"], found["steps"][0]["departs"]) == (1, "worse", True)
