import pytest

import reliabudget as rb
from reliabudget.design.files.published import published_names


def rows(name):
    return list(rb.published(name).itertuples(index=False))


@pytest.mark.parametrize("name", published_names())
def test_every_figure_has_a_source_and_says_whether_it_was_checked(name):
    table = rb.published(name)
    assert len(table) and table.drop(columns=["low", "high", "spread"], errors="ignore").notna().all().all()
    assert table["source"].str.len().min() > 10
    assert set(table["status"]) <= {"checked", "as reported"}


def test_a_name_is_read_loosely_and_a_wrong_one_gets_the_nearest():
    assert rb.published(" Tau_Bench ").equals(rb.published("tau-bench"))
    with pytest.raises(rb.InputError, match='Did you mean "maker"'):
        rb.published("makr")
    with pytest.raises(rb.InputError, match="no published table"):
        rb.published("../published/maker")


@pytest.mark.parametrize("row", rows("maker"), ids=lambda row: row.model)
def test_makers_vote_margins(row):
    assert rb.vote_margin(1 - row.error_rate, row.steps, row.target) == row.ahead_by


def test_makers_million_step_run():
    row = rows("maker")[0]
    move = rb.Model(
        "Move", p=1 - row.error_rate, repeat=row.steps, ahead_by=row.ahead_by, systematic=0, cost=1
    )
    voted, by_two = (rb.evaluate(rb.Workflow(steps=[step])) for step in (move, move.replace(ahead_by=2)))
    assert voted.success == pytest.approx(0.98882, abs=5e-6)
    assert voted.cost / row.steps == pytest.approx(3.0133, abs=5e-5)
    assert by_two.success == pytest.approx(0.00611, abs=5e-6)


def test_the_airline_counts_give_tau_benchs_leaderboard():
    counts = rb.published("tau-bench-airline")
    tasks = counts.loc[counts.index.repeat(counts["tasks"]), ["n", "successes"]]
    runs = rb.read_runs(tasks.assign(task_id=range(len(tasks))))
    board = rb.published("tau-bench").query("model == 'gpt-4o' and domain == 'airline'")
    assert (runs.tasks, runs.trials, list(board["k"])) == (50, 200, [1, 2, 3, 4])
    assert [round(runs.pass_hat(k), 3) for k in board["k"]] == list(board["pass_hat"])


@pytest.mark.parametrize("row", rows("zero-failure"), ids=lambda row: str(row.reliability))
def test_zero_failure_testing(row):
    assert rb.runs_needed(row.reliability, confidence=row.confidence) == row.trials


@pytest.mark.parametrize("p", [0.9, 0.99, 0.9999])
def test_a_constant_failure_rate_fixes_the_ratio_of_horizons_and_metrs_are_below_it(p):
    ratio = rb.horizon(p, 0.8) / rb.horizon(p, 0.5)
    assert ratio == pytest.approx(0.322, abs=5e-4)
    metr = rb.published("metr")
    assert (metr["minutes_80"] / metr["minutes_50"]).max() < ratio
