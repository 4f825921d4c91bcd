"""Files written by the real tools, against the values that those tools report."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from reliabudget.design.blocks import Model, Workflow
from reliabudget.design.errors import InputError
from reliabudget.evidence.calibration import calibrate
from reliabudget.evidence.kinds.results import read_runs
from reliabudget.evidence.steps import read_steps


@pytest.mark.parametrize(
    ("pattern", "pass_hats", "pass_ats"),
    [
        ("tau-bench/*.csv", {1: 0.42, 2: 0.2733, 3: 0.22, 4: 0.2}, {2: 0.5667, 3: 0.66, 4: 0.72}),
        ("tau-bench/*.json", {1: 0.5833, 2: 0.4167, 3: 0.3125, 4: 0.25}, {}),
        ("tau2-bench/gpt*", {1: 0.8, 4: 0.8}, {}),
        ("tau2-bench/grok*", {1: 0.75}, {}),
        ("cruxeval/*.csv", {8: 0.2771}, {1: 0.342125, 5: 0.402867}),
        ("inspect/generated*.eval", {1: 0.55, 2: 0.4, 4: 0.257143, 8: 0.2}, {4: 0.785714}),
        ("inspect/generated*.json", {1: 0.55, 2: 0.4, 4: 0.257143, 8: 0.2}, {4: 0.785714}),
        ("inspect/*streaming*", {1: 0.75}, {}),
        ("inspect/*cancelled*", {1: 0.6667}, {}),
    ],
)
def test_published_figures(sample, pattern, pass_hats, pass_ats):
    runs = read_runs(sample(pattern))
    assert {k: runs.pass_hat(k) for k in pass_hats} == approx(pass_hats, abs=5e-5)
    assert {k: runs.pass_at(k) for k in pass_ats} == approx(pass_ats, abs=5e-5)


@pytest.mark.parametrize(
    ("pattern", "passes", "trials", "errored"),
    [
        ("promptfoo/*118*", [5, 6, 3, 0], 6, 2),
        ("promptfoo/*126*", [5, 6, 3, 0], 6, 2),
        ("junit/*.xml", [8, 6, 8, 3, 0], 8, 0),
    ],
)
def test_counts(sample, pattern, passes, trials, errored):
    runs = read_runs(sample(pattern))
    assert runs.by_task["passes"].tolist() == passes
    assert set(runs.by_task["trials"]) == {trials}
    assert runs.errored == errored


@pytest.mark.parametrize(
    ("pattern", "runs", "expected"),
    [
        ("otel/*genai*", 24, {"find_order": [10, 33], "check_policy": [3, 23], "refund": [5, 20]}),
        ("otel/*openinference*", 16, {"search_orders": [8, 22], "issue_refund": [0, 13]}),
        ("otel/*phoenix*", 16, {"search_orders": [8, 22], "human_approval": [0, 13]}),
        ("otel/kagent*", 1, {"helm_list_releases": [0, 1]}),
        ("tau-bench/*.json", 48, {"book_reservation": [2, 6], "update_reservation_flights": [1, 6]}),
        ("inspect/generated*.eval", 40, {"lookup": [9, 48]}),
        ("inspect/generated*.json", 40, {"lookup": [9, 48]}),
    ],
)
def test_steps(sample, pattern, runs, expected):
    steps = read_steps(sample(pattern))
    assert steps.set_index("name").loc[list(expected), ["failures", "calls"]].T.to_dict("list") == expected
    assert steps["failures"].sum() == sum(failures for failures, _ in expected.values())
    assert steps.attrs["runs"] == runs


@pytest.mark.slow
def test_three_trials_forecast_cruxeval_within_two_points(sample):
    # The file lists like answers together, so its first three trials are no fair draw.
    trials = pd.read_csv(sample("cruxeval/*.csv"))
    draws = [
        read_runs(trials.sample(frac=1, random_state=seed).groupby("task_id").head(3)) for seed in range(20)
    ]
    forecasts = [runs.forecast(8) for runs in draws]
    assert np.mean([abs(forecast - 0.2771) < 0.02 for forecast in forecasts]) >= 0.9
    assert all(forecast.low < 0.2771 < forecast.high for forecast in forecasts)
    assert {round(100 * (0.2771 - runs.pass_hat(1) ** 8)) for runs in draws} == {28}


def test_telecoms_failures_all_last_and_no_correlation_matches_that(sample):
    flow, runs = Workflow(steps=[Model("Agent", p=0.9)]), read_runs(sample("tau2-bench/gpt*"))
    assert calibrate(flow, runs).workflow.steps[0].systematic == approx(1)
    textbook = flow.replace(defaults={"systematic": 0})
    assert not calibrate(textbook, runs, by="correlation").matched


@pytest.mark.parametrize("pattern", ["inspect/*.eval", "inspect/*.json", "junit/*.xml", "promptfoo/*.json"])
def test_half_a_file_is_refused(sample, pattern):
    path = sample(pattern)
    with pytest.raises(InputError, match=r"cut short.*promptfoo"):
        read_runs(path.read_bytes()[: path.stat().st_size // 2], filename=path.name)
