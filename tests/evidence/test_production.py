import json
from bisect import bisect_left
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.stats import binom, binomtest
from typer.testing import CliRunner

import reliabudget as rb
from reliabudget.cli import commands
from reliabudget.design.blocks import OUTCOMES
from reliabudget.evidence import production
from reliabudget.evidence.kinds.outcomes import GROUPS, OutcomeLog, read_log
from reliabudget.evidence.production import check_against

# 90% succeed, 6% go to a person and 4% end wrong.
FLOW = rb.Workflow(target=0.8, steps=[rb.Model("Answer", p=0.9, loud=0.6)])
FIVE = (0.9, 0.04, 0.03, 0.02, 0.01)
AS_LOGGED = {
    "every outcome": OUTCOMES,
    "right, wrong or escalated": ("success", "escalated", "wrong", "wrong", "wrong"),
    "pass or fail": ("success", *["failed"] * 4),
    "finished or escalated": ("finished", "escalated", *["finished"] * 3),
}


@pytest.fixture
def share_failed(monkeypatch):
    """Of seeded logs with so many runs in each period, checked against a design with the `designed` outcomes."""
    release = rb.check(FLOW)

    def simulate(designed, periods, runs, words=OUTCOMES, logs=1_000):
        figures = SimpleNamespace(figures=dict(zip(OUTCOMES, designed, strict=True)))
        monkeypatch.setattr(production, "assess", lambda _: figures)
        monkeypatch.setattr(production, "release_check", lambda _: release)
        random, failed = np.random.default_rng(0), 0
        for _ in range(logs):
            by_period = {number: Counter() for number in range(len(periods))}
            for counter, counts in zip(by_period.values(), random.multinomial(runs, periods), strict=True):
                for word, count in zip(words, counts.tolist(), strict=True):
                    counter[GROUPS[word]] += count
            latest = dict(list(by_period.items())[-1:])  # The others are only shown.
            log = OutcomeLog("log", sum(by_period.values(), Counter()), latest, {}, [])
            failed += not check_against(FLOW, log).agrees
        print(f"{failed:,} of {logs:,} logs failed the check")
        return failed / logs

    return simulate


@pytest.mark.slow
@pytest.mark.parametrize(
    ("chances", "runs", "logged"),
    [(FIVE, 30, "every outcome"), ((0.2,) * 5, 300, "every outcome"), *((FIVE, 1_000, x) for x in AS_LOGGED)],
)
def test_a_true_design_fails_at_most_one_time_in_twenty_over_twelve_periods(
    share_failed, chances, runs, logged
):
    assert share_failed(chances, [chances] * 12, runs, AS_LOGGED[logged], logs=10_000) <= 0.05


def exact_chance_of_failing(designed, real, runs):
    """Of one test, from the fewest escalations that fail it."""
    flow = rb.Workflow(steps=[rb.Model("Answer", p=1 - designed, loud=1)])

    def fails(escalated):
        counts = Counter({GROUPS["finished"]: runs - escalated, GROUPS["escalated"]: escalated})
        return not check_against(flow, OutcomeLog("log", counts, {}, {}, [])).agrees

    return binom.sf(bisect_left(range(runs + 1), True, key=fails) - 1, runs, real)


@pytest.mark.parametrize(("designed", "runs"), [(0.01, 30), (0.2, 300), (0.5, 100_000)])
def test_all_the_tests_that_any_log_could_make_risk_under_5_percent_together(designed, runs):
    sets_of_bad_outcomes = 2 ** (len(OUTCOMES) - 1) - 1
    assert 0 < 2 * sets_of_bad_outcomes * exact_chance_of_failing(designed, designed, runs) <= 0.05


def test_a_week_of_1000_runs_at_15_percent_for_10_fails_with_an_exact_chance_of_97_percent():
    assert exact_chance_of_failing(0.1, 0.15, 1_000) == pytest.approx(0.967, abs=0.001)


@pytest.mark.slow
def test_a_latest_week_at_15_percent_escalated_for_10_is_caught_nine_times_in_ten(share_failed):
    designed, real = (0.9, 0.1, 0, 0, 0), (0.85, 0.15, 0, 0, 0)
    assert share_failed(designed, [designed] * 11 + [real], 1_000, AS_LOGGED["finished or escalated"]) >= 0.9


@pytest.mark.parametrize("words", list(AS_LOGGED.values())[:3])
@pytest.mark.slow
def test_90_percent_against_a_real_85_is_caught_nine_times_in_ten(share_failed, words):
    assert share_failed(FIVE, [(0.85, 0.06, 0.045, 0.03, 0.015)], 1_000, words) >= 0.9


@pytest.mark.parametrize("wrong", [0, 0.002, 0.04, 0.3])
@pytest.mark.slow
def test_the_audit_that_is_asked_for_catches_what_it_says(share_failed, wrong):
    found = rb.check(rb.Workflow(steps=[rb.Model("Answer", p=1 - wrong)]), against={"finished": 100})
    feared = max(2 * wrong / (1 + wrong), 0.01)
    designed, real = ((0.9 * (1 - x), 0.1, 0.9 * x, 0, 0) for x in (wrong, feared))
    assert 0.87 <= share_failed(designed, [real], round(found.audit / 0.9)) < 0.99


def test_simulated_runs_agree_with_their_design_and_contradict_another():
    flow = rb.example("refund")
    runs = rb.simulate(flow, runs=5_000)
    assert rb.check(flow, against=runs).agrees
    assert rb.check(flow, against=pl.from_pandas(runs).lazy()).table.equals(
        rb.check(flow, against=runs).table
    )
    assert not rb.check(rb.Workflow(steps=[rb.Code("Pay", p=0.99)]), against=runs).agrees


def test_predicted_stands_beside_observed_with_exact_intervals():
    found = rb.check(FLOW, against={"success": 850, "escalated": 110, "silent_failure": 40})
    table = found.table.set_index("outcome")
    assert table.predicted.tolist() == pytest.approx([0.9, 0.06, 0.04])
    assert table.observed.tolist() == [0.85, 0.11, 0.04]
    assert table.direction.tolist() == ["lower", "higher", ""]
    assert table.loc["success", ["low", "high"]].tolist() == pytest.approx(
        binomtest(850, 1_000).proportion_ci(0.997)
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
    assert (found.direction, bool(found)) == (direction, direction in ("", "better"))


def test_a_log_that_cannot_see_harm_is_compared_on_escalations_and_says_so():
    found = rb.check(FLOW, against={"completed": 940, "handed off": 60})
    assert found.table.outcome.tolist() == ["finished", "escalated"]
    assert "cannot see silent failures" in repr(found)
    assert f"Audit about {found.audit:,}" in found.unseen


def test_success_beside_escalated_alone_is_only_finished_unless_mapped():
    log = {"success": 940, "escalated": 60}
    found = rb.check(FLOW, against=log)
    assert (found.table.outcome.tolist(), found.direction) == (["finished", "escalated"], "")
    assert rb.check(FLOW, against=log, mapping={"success": "success"}).direction == "better"
    assert rb.check(FLOW, against=log | {"wrong": 0}).direction == "better"


def test_a_design_that_always_finishes_is_not_failed_by_rounding():
    flow = rb.Workflow(steps=[rb.Model(f"Step {i}", p=0.93) for i in range(7)])
    assert rb.check(flow, against={"finished": 10**9}).agrees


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
        (b"outcome,Anzahl\nsuccess,90\nescalated,10", '"Anzahl": its numbers may be counts'),
        (b"outcome,count\nsuccess,0.9\nescalated,0.1", "row 2.*whole number"),
        (b"outcome,count\nsuccess,9\nescalated,1\nAll,10", "row of totals"),
        (b"outcome,count\nsuccess,0", "no run that ended"),
        (b"day,runs,escalated\n1,50,4\n2,30,1\nTotal,80,5", "row 4.*row of totals"),
        (b"runs,success,escalated\n5,4,2", "add up to more"),
        (b"success,escalated\nno,yes\nyes,yes", "row 3.*disagrees"),
        (b"success,90\nescalated,10", '"90": its numbers may be counts'),
        (b"id,cost\n1,2", "no column for the outcome"),
        (b"outcome\n", "no rows"),
        (b"day,escalated\n1,30\n2,33", "not all the runs"),
        (b"week,outcome,count\n1,done,90\n,escalated,10", "row 3.*is empty"),
        (b"date,outcome\n01/02/2026,done\n02/01/2026,done", "day or the month first"),
        (b"date,outcome\n2026-02-01,done\n2026-02-31,done", "row 3.*not a date"),
    ],
)
def test_a_log_that_is_unclear_is_refused_with_the_cause(log, message):
    with pytest.raises(rb.InputError, match=message):
        read_log(log)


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


def weeks(*escalated, labels=None):
    labels = labels or [f"W{week}" for week in range(1, len(escalated) + 1)]
    return pd.DataFrame({"week": labels, "runs": 1_000, "escalated": escalated})


def test_a_bad_latest_week_fails_and_a_better_one_passes():
    bad = rb.check(FLOW, against=weeks(*[60] * 11, 100))
    assert (bool(bad), bad.direction, bad.table.direction.tolist()) == (False, "worse", ["", ""])
    assert bad.by_period.query("outcome == 'escalated'").observed.tolist() == [0.06] * 11 + [0.1]
    assert [row["y"] for row in rb.charts.production(bad).to_dict()["datasets"]["periods"]][-2:] == [
        0.06,
        0.1,
    ]
    better = rb.check(FLOW, against=weeks(*[60] * 11, 20))
    assert (bool(better), better.direction) == (True, "better")
    assert rb.check(FLOW, against=weeks(100, *[60] * 11))


@pytest.mark.parametrize(
    "labels",
    [
        [9, 10, 11],
        ["2025-W52", "2026-W01", "2026-W02"],
        ["Q3 2025", "Q4 2025", "Q1 2026"],
        ["Nov 2025", "Dec 2025", "Jan 2026"],
        ["2026-02-23", "2026-03-02", "2026-03-09"],
        ["23/02/2026", "02/03/2026", "09/03/2026"],
        ["2/23/26", "3/2/26", "3/9/26"],
        ["02.03.2026", "09.03.2026", "06.04.2026"],
        ["23 Feb 2026", "2 Mar 2026", "9 Mar 2026"],
        ["2026-02-23T09:00:00Z", "2026-03-02T10:00:00+01:00", "2026-03-09 08:00"],
        [1771837200, 1772442000, 1773046800],
    ],
)
def test_the_latest_period_is_known_however_it_is_written_and_sorted(labels):
    for order in ([2, 1, 0], [1, 2, 0]):
        found = rb.check(FLOW, against=weeks(50, 60, 100, labels=labels).iloc[order])
        assert found.by_period.query("outcome == 'escalated'").runs.tolist() == [50, 60, 100]


def test_weeks_that_run_past_new_year_keep_their_order():
    assert not rb.check(FLOW, against=weeks(60, 60, 60, 100, labels=[51, 52, 1, 2]))


def test_a_year_in_a_column_of_its_own_orders_the_periods():
    log = weeks(100, 60, 60, labels=[1, 52, 1]).assign(year=[2026, 2025, 2025])
    assert list(rb.check(FLOW, against=log).periods) == ["2025 week 1", "2025 week 52", "2026 week 1"]


@pytest.mark.parametrize(
    ("days", "latest"), [([9, 1], "month 2"), (["2026-01-31", "2026-02-01"], "2026-02-01")]
)
def test_beside_a_month_days_are_periods_only_if_they_are_dates(days, latest):
    log = pd.DataFrame({"month": [1, 2], "day": days, "runs": 100, "escalated": 6})
    assert list(rb.check(FLOW, against=log).periods)[-1] == latest


def test_runs_with_times_go_into_weeks_counted_back_from_the_last():
    times = pd.date_range("2026-01-01", periods=30 * 24, freq="h")
    log = pd.DataFrame({"when": times, "outcome": np.where(times >= "2026-01-24", "escalated", "done")})
    table = rb.check(FLOW, against=log).by_period.query("outcome == 'escalated'")
    assert (table.period.iloc[-1], table.runs.tolist()) == ("2026-01-24 to 2026-01-30", [0, 0, 0, 0, 168])


@pytest.mark.parametrize(
    ("log", "latest"),
    [
        (b"version,runs,escalated\nv1.10,1000,60\nv1.9,1000,300", "v1.10"),
        (b"week,version,runs,escalated\n1,f3a,1000,300\n2,f3a,100,30\n2,0bc,1000,60", "0bc"),
        (b"week,version,runs,escalated\n1,1,500,30\n2,2,1000,300\n3,1,500,30", "1"),
    ],
)
def test_only_the_latest_version_is_judged(log, latest):
    found = rb.check(FLOW, against=log)
    assert found.table.runs.tolist() == [940, 60]
    assert f'the latest, "{latest}"' in repr(found)


def test_a_margin_allows_so_much_and_no_more():
    log = {"finished": 93_000, "escalated": 7_000}
    assert [bool(rb.check(FLOW, against=log, margin=x)) for x in (0, 0.005, "1%")] == [False, False, True]
    with pytest.raises(rb.InputError, match="margin"):
        rb.check(FLOW, against=log, margin=1)


@pytest.mark.parametrize("needs", [{"target": 0.95}, {"limits": {"silent_failure": 0.01}}])
def test_the_target_and_limits_are_judged_too(needs):
    found = rb.check(FLOW.replace(**needs), against={"finished": 940, "escalated": 60})
    assert (found.agrees, bool(found), found.to_dict()["passed"]) == (True, False, False)


GATED = rb.Workflow(steps=[rb.Gate("Check", catch=0.9, retries=1, steps=[rb.Model("Draft", p=0.8)])])


@pytest.mark.parametrize(
    "flow", [FLOW, GATED, rb.Workflow(steps=[rb.Model("A", p=0.9), rb.Code("B", p=0.99)])]
)
def test_an_updated_design_gives_the_outcomes_of_a_graded_log_with_its_doubt(flow, tmp_path):
    log = {"success": 800, "escalated": 120, "wrong": 80}
    updated = rb.check(flow, against=log).updated().workflow
    result = rb.evaluate(updated)
    assert (result.success, result.escalated) == pytest.approx((0.8, 0.12), abs=1e-3)
    assert rb.interval(updated)[0] < 0.785 and rb.interval(updated)[1] > 0.815
    rb.save(updated, tmp_path / "updated.yaml")
    assert rb.check(rb.load(tmp_path / "updated.yaml"), against=log).agrees


@pytest.mark.parametrize("flow", [FLOW, GATED])
@pytest.mark.parametrize("escalated", [30, 200])
def test_a_log_that_cannot_see_harm_moves_escalations_and_never_hides_harm(flow, escalated):
    updated = (
        rb.check(flow, against={"finished": 1_000 - escalated, "escalated": escalated}).updated().workflow
    )
    before, after = rb.evaluate(flow), rb.evaluate(updated)
    assert after.escalated == pytest.approx(escalated / 1_000, abs=1e-3)
    assert after.success / (1 - after.escalated) == pytest.approx(
        before.success / (1 - before.escalated), abs=1e-3
    )


def test_an_update_takes_a_bad_latest_week_and_refuses_what_no_step_explains():
    updated = rb.check(FLOW, against=weeks(*[60] * 11, 140)).updated().workflow
    assert rb.evaluate(updated).escalated == pytest.approx(0.14)
    jumpy = rb.Workflow(steps=[GATED.steps[0].replace(false_alarm=0.5)])
    with pytest.raises(rb.InputError, match="false alarms"):
        rb.check(jumpy, against={"finished": 990, "escalated": 10}).updated()


def test_the_command_exits_with_1_only_on_a_contradiction(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rb.save(FLOW, "flow.yaml")
    (tmp_path / "runs.csv").write_text("outcome,count\nA,940\nB,60\n")

    def run(*more):
        return CliRunner().invoke(commands, ["check", "flow.yaml", "--against", "runs.csv", *more])

    assert (run().exit_code, "--map A=MEANING" in run().output) == (2, True)
    assert run("--map", "A=finished", "--map", "B=escalated").exit_code == 0
    (tmp_path / "runs.csv").write_text("outcome,count\nfinished,9000\nescalated,1000\n")
    assert [
        run(*more).exit_code for more in (["--margin", "5%"], ["-o", "new.yaml"], ["-o", "runs.csv"])
    ] == [0, 1, 2]
    assert rb.evaluate(rb.load("new.yaml")).escalated == pytest.approx(0.1)
    (tmp_path / "runs.csv").write_text("outcome,count\nA,940\nB,60\n")
    (tmp_path / "steps.csv").write_text("what,calls,failures\nAnswer,1000,940\n")
    steps = "--steps", "steps.csv", "--column", "name=what"
    differs = run("--map", "B=finished", "--map", "A=escalated", *steps, "--json")
    found = json.loads(differs.output)
    assert (differs.exit_code, found["direction"], found["steps"][0]["departs"]) == (1, "worse", True)
