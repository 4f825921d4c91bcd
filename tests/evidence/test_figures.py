import copy
import json

import numpy as np
import pytest
from pytest import approx
from scipy import optimize, special, stats

from reliabudget.design.errors import InputError
from reliabudget.evidence.difficulty import Difficulty
from reliabudget.evidence.figures import all_of, mean_over_tasks, runs_needed
from reliabudget.evidence.runs import ALL_PASS, ANY_PASS, FORECAST, INDEPENDENT


def test_tau_bench_airline(airline):
    assert [airline.pass_hat(k) for k in (1, 2, 3, 4)] == approx([0.42, 0.2733, 0.22, 0.2], abs=5e-5)
    assert [airline.pass_at(k) for k in (2, 3, 4)] == approx([0.5667, 0.66, 0.72], abs=5e-5)
    assert (airline.always, airline.sometimes, airline.never) == (10, 26, 14)


@pytest.mark.parametrize("k", [1, 3, 8])
def test_the_estimate_is_unbiased(k):
    passes = np.arange(9)
    assert stats.binom.pmf(passes, 8, 0.65) @ all_of(k, passes, np.full(9, 8)) == approx(0.65**k)


def test_a_figure_is_a_float_that_shows_what_stands_behind_it(airline):
    figure = airline.pass_hat(4)
    assert (json.dumps(figure), f"{figure}", copy.deepcopy(figure).tasks) == ("0.2", "0.2", 50)
    assert repr(figure) == "pass^4 (all 4 pass): 20% (95% interval 10% to 33.7%; 50 tasks, 200 trials)."
    assert repr(airline.pass_at(4)).startswith("pass@4 (at least one of 4 passes): 72%")


def test_a_task_with_too_few_trials_is_left_out_and_said_to_be(runs_of):
    runs = runs_of([4, 2, 0], [4, 4, 2])
    figure = runs.pass_hat(4)
    assert (figure, figure.tasks, figure.trials) == (0.5, 2, 8)
    assert "1 task with fewer than 4 trials left out" in repr(figure)
    with pytest.raises(InputError, match="the most is 4"):
        runs.pass_at(5)
    with pytest.raises(InputError, match="k: must be a whole number"):
        runs.pass_hat(0)


@pytest.mark.parametrize("passing", [0, 1, 13, 20])
def test_the_interval_is_clopper_pearson_and_has_width_when_all_agree(runs_of, passing):
    figure = runs_of([4] * passing + [0] * (20 - passing), 4).pass_hat(4)
    assert (figure.low, figure.high) == approx(tuple(stats.binomtest(passing, 20).proportion_ci()))
    assert figure.high - figure.low > 0.15


@pytest.mark.parametrize(("a", "b", "tasks"), [(1, 1, 10), (0.3, 0.05, 20), (20, 1, 50), (0.5, 1, 300)])
@pytest.mark.slow
def test_the_interval_covers_the_truth(a, b, tasks):
    random, trials, covered = np.random.default_rng(0), np.full(tasks, 4), []
    for _ in range(500):
        figure = mean_over_tasks("", all_of(2, random.binomial(4, random.beta(a, b, tasks)), trials), 0)
        covered.append(figure.low <= stats.beta.moment(2, a, b) <= figure.high)
    assert np.mean(covered) >= 0.94


def test_the_fit_is_the_most_likely_beta_binomial(airline):
    passes = airline.by_task["passes"]
    best = optimize.minimize(lambda x: -stats.betabinom.logpmf(passes, 4, *np.exp(x)).sum(), [0, 0])
    forecast = airline.forecast(8)
    assert forecast == approx(stats.beta.moment(8, *np.exp(best.x)), abs=1e-4)
    assert repr(forecast).startswith("forecast of pass^8")
    assert "not a measurement" in repr(forecast)


@pytest.mark.slow
def test_the_forecast_range_covers_the_truth():
    random, truth, covered = (
        np.random.default_rng(0),
        np.exp(special.betaln(9, 0.5) - special.betaln(1, 0.5)),
        [],
    )
    for _ in range(60):
        fit = Difficulty(random.binomial(3, random.beta(1, 0.5, 100)), np.full(100, 3))
        low, high = fit.pass_hat_range(8, 0.9)
        covered.append(low <= truth <= high)
    assert 0.8 <= np.mean(covered) < 1


@pytest.mark.parametrize(("passes", "expected"), [([4] * 20, 1), ([0] * 20, 0), ([4] * 16 + [0] * 4, 0.8)])
def test_a_forecast_at_the_edges_still_has_a_range(runs_of, passes, expected):
    forecast = runs_of(passes, 4).forecast(8)
    assert forecast == approx(expected, abs=1e-3)
    assert forecast.high - forecast.low > 0.05


def test_one_trial_a_task_gives_no_forecast(runs_of):
    with pytest.raises(InputError, match="two or more"):
        runs_of([1, 0], 1).forecast(8)


def test_the_curve_forecasts_only_beyond_the_trials(airline):
    curve = airline.curve(6)
    ks = {ALL_PASS: [1, 2, 3, 4], ANY_PASS: [1, 2, 3, 4], FORECAST: [5, 6], INDEPENDENT: [1, 2, 3, 4, 5, 6]}
    assert curve.groupby("measure")["k"].agg(list).to_dict() == ks
    assert curve["value"].iloc[-1] == approx(0.42**6)


@pytest.mark.parametrize(
    "seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 12))]
)
def test_pass_hat_never_rises_along_a_curve(runs_of, seed):
    random = np.random.default_rng(seed)
    trials = random.choice([2, 3, 6], 12, p=random.dirichlet([1, 1, 4]))
    curve = runs_of(random.binomial(trials, trials / 6.5), trials).curve(8)
    assert curve[curve["measure"].isin([ALL_PASS, FORECAST])]["value"].is_monotonic_decreasing
    assert curve[curve["measure"] == ANY_PASS]["value"].is_monotonic_increasing


def test_ks_are_compared_on_the_same_tasks_as_far_as_most_reach(runs_of):
    uneven = runs_of([0, 1, 4], [2, 2, 4])
    assert (uneven.comparable_k, uneven.curve()["k"].max()) == (2, 2)
    assert "up to k = 2, since only 1 of 3 tasks" in repr(uneven.curve())
    assert uneven.forecast(3) <= uneven.pass_hat(2)
    assert [(each, each.tasks) for each in uneven.figures([1, 3])] == [(1, 1)] * 3
    one_short = runs_of([0] + [4] * 9, [1] + [4] * 9)
    assert (one_short.comparable_k, {*one_short.curve()["tasks"]}) == (4, {9})
    for shown in (one_short.figures([1, 4])[0], one_short.comparable):
        assert "1 task with fewer than 4 trials left out" in repr(shown)
    assert one_short.comparable.success == 1


def test_runs_needed():
    assert [runs_needed(0.95), runs_needed("99%"), runs_needed(0.95, failures=1)] == [59, 299, 93]
    with pytest.raises(InputError, match="claim"):
        runs_needed(1)
