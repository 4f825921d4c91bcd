import numpy as np
import pytest
from pytest import approx
from scipy import stats

from reliabudget.design.errors import InputError
from reliabudget.evidence.regression import chance_of_drop, detectable_drop, regression_gate


def simulated(random, rates, old=4, new=4, kept=1):
    columns = random.binomial(old, rates), old, random.binomial(new, kept * rates), new
    return np.column_stack(np.broadcast_arrays(*columns))


def test_the_p_value_is_the_paired_permutation_test(runs_of):
    old, new = np.array([4, 4, 3, 2, 4, 1, 3, 4, 2, 3]), np.array([2, 4, 1, 3, 3, 0, 1, 4, 2, 2])
    exact = stats.permutation_test(
        (old, new), lambda a, b: np.mean(a - b), permutation_type="samples", alternative="greater"
    )
    gate = regression_gate(runs_of(new, 4), runs_of(old, 4))
    assert gate.p_value == approx(exact.pvalue, abs=0.004)
    assert (gate.regressed, gate.change) == (True, approx(-0.2))
    assert gate.fell_most[["task", "was", "now"]].iloc[0].tolist() == ["0", "4/4", "2/4"]
    assert "only a lead" in repr(gate)
    assert not regression_gate(runs_of(old, 4), runs_of(new, 4)).regressed


def test_uneven_trials_are_dealt_out_as_in_fishers_test():
    fisher = stats.fisher_exact([[9, 1], [1, 3]], alternative="greater").pvalue
    assert chance_of_drop(np.array([[9, 10, 1, 4]]), 1) == approx(fisher, abs=0.005)


@pytest.mark.parametrize(("tasks", "old", "new", "k"), [(50, 4, 4, 1), (30, 8, 8, 4), (20, 10, 2, 2)])
@pytest.mark.slow
def test_at_most_five_percent_false_alarms(tasks, old, new, k):
    random, evals = np.random.default_rng(0), 1_000
    unchanged = (simulated(random, random.beta(1, 1.5, tasks), old, new) for _ in range(evals))
    alarms = sum(chance_of_drop(counts, k, shuffles=199) <= 0.05 for counts in unchanged)
    assert 0 < alarms <= stats.binom.ppf(0.95, evals, 0.05)


@pytest.mark.parametrize("k", [1, 4])
@pytest.mark.slow
def test_the_detectable_drop_is_detected_four_times_in_five(k):
    random = np.random.default_rng(0)
    rates = random.beta(2, 0.7, 200)
    kept = (1 - detectable_drop(simulated(random, rates), k) / np.mean(rates**k)) ** (1 / k)
    caught = [
        chance_of_drop(simulated(random, rates, kept=kept), k, shuffles=399) <= 0.05 for _ in range(400)
    ]
    assert np.mean(caught) == approx(0.8, abs=0.08)


def test_unpaired_tasks_are_reported_and_left_out(runs_of):
    new = runs_of([0] * 7, [4] * 6 + [1], task_id=list("bcdefgh"))
    gate = regression_gate(new, runs_of([4] * 7, 4, task_id=list("abcdefh")), k=2)
    assert (gate.only_new, gate.only_baseline, gate.before.tasks, gate.regressed) == (("g",), ("a",), 5, True)
    assert "1 task with fewer than 2 trials on one side left out." in gate.notes


@pytest.mark.parametrize(
    ("baseline", "k", "message"),
    [
        ([4] * 4, 1, "4 tasks in common"),
        ([4] * 9, 5, "0 of those.*5 trials"),
        ([4] * 4 + [3] * 9, 4, "above 0"),
    ],
)
def test_a_gate_that_could_never_fail_is_an_error(runs_of, baseline, k, message):
    with pytest.raises(InputError, match=f"could never fail.*{message}"):
        regression_gate(runs_of([0] * len(baseline), 4), runs_of(baseline, 4), k)
