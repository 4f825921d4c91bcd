import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import special

from reliabudget.design.errors import InputError
from reliabudget.evidence.kinds.results import read_systems
from reliabudget.evidence.long_tasks import decay_curve, task_horizons
from reliabudget.evidence.meltdown import meltdowns
from reliabudget.evidence.stress_surface import stress_surface


def success_at(minutes):
    """50% at 60 minutes, and 80% at 15."""
    return special.expit(special.logit(0.8) * np.log2(60 / minutes) / 2)


def test_horizons_are_recovered(runs_of):
    minutes = np.geomspace(20, 900, 12)
    fit = task_horizons(runs_of((success_at(minutes) * 10**6).round(), 10**6, human_minutes=minutes))
    assert [fit.fifty, fit.eighty] == approx([60, 15], rel=1e-4)
    assert fit.horizons["extrapolated"].tolist() == [False, True]
    assert fit.curve["fitted"].to_numpy() == approx(success_at(fit.curve["length"].to_numpy()), abs=1e-5)
    assert "80% horizon at 19.3" in repr(fit)


@pytest.mark.slow
def test_the_interval_on_a_horizon_covers_the_truth(runs_of):
    random, minutes, covered = np.random.default_rng(0), np.geomspace(1, 1000, 60), []
    for _ in range(40):
        fit = task_horizons(runs_of(4 * random.binomial(1, success_at(minutes)), 4, minutes=minutes))
        covered.append(fit.horizons["low"][0] < 60 < fit.horizons["high"][0])
    assert np.mean(covered) >= 0.85


@pytest.mark.parametrize(
    ("passes", "lengths", "message"),
    [
        ([4, 4, 0], [1, 2, 3], "No curve fits"),
        ([0, 2, 4], [1, 2, 3], "does not fall"),
        ([1, 2, 3], [1, 2, 3], "does not fall"),
        ([3, 2, 1], [1, 0, 3], 'task "1"'),
        ([3, 2, 1], [None] * 3, "one length"),
    ],
)
def test_no_horizon_is_made_up(runs_of, passes, lengths, message):
    with pytest.raises(InputError, match=message):
        task_horizons(runs_of(passes, 4, length=lengths))


def test_decay_by_bands_and_by_labels(runs_of):
    bands = decay_curve(runs_of([4, 3, 2, 0], 4, length=[1, 2, 10, 30]), k=2, bands=2)
    assert bands[["band", "length", "tasks"]].to_numpy().tolist() == [["1 to 2", 1.5, 2], ["10 to 30", 20, 2]]
    assert bands["value"].tolist() == approx([0.75, 1 / 12])
    labels = decay_curve(runs_of([0, 4, 2], 4, length=["Long", "short", None]))
    assert labels[["band", "value"]].to_numpy().tolist() == [["short", 1], ["Long", 0]]
    assert labels.attrs["notes"] == ("1 task with no length left out.",)


def test_meltdown_starts_at_four_different_tools_in_five_calls():
    sequences = {"steady": list("abcabcabc"), "lost": list("aaaaabcde"), "brief": list("ab")}
    table = pd.DataFrame(
        [(run, tool) for run, tools in sequences.items() for tool in tools], columns=["run", "tool"]
    )
    for source in (sequences, table):
        found = meltdowns(source)
        assert found.onsets["onset"].tolist() == [pd.NA, 8, pd.NA]
        assert (found.rate, found.median_onset) == (approx(1 / 3), 8)
        assert found.entropy[found.entropy["onset"]]["entropy"].tolist() == approx([1.921928])
    with pytest.raises(InputError, match="Lower the threshold"):
        meltdowns(sequences, window=3)


def test_the_surface_has_a_cell_for_each_level_that_was_run():
    text = "task,model,perturbation,fault_rate,n,successes\na,m,0.2,10%,4,2\na,m,0,0%,4,4\na,m,0,10%,4,3\n"
    surface = stress_surface(read_systems(text.encode()), k=2)
    expected = np.array([[0, 0, 1], [0, 0.1, 0.5], [0.2, 0.1, 1 / 6]])
    assert surface[["perturbation", "fault_rate", "value"]].to_numpy() == approx(expected)
    with pytest.raises(InputError, match="several systems"):
        stress_surface(read_systems(f"{text}a,other,0,0%,4,1\n".encode()))


def test_what_a_reader_assumed_shows_with_every_result():
    rows = ["a,1,4,4", "b,2,4,3", "c,8,4,1", "d,16,4,0", "d,16,4,0"]
    table = "task,minutes,n,successes,perturbation,fault_rate\n" + "".join(f"{row},0,0\n" for row in rows)
    [runs] = (systems := read_systems(table.encode())).values()
    for result in (runs.curve(), task_horizons(runs), decay_curve(runs), stress_surface(systems)):
        assert "1 duplicate row left out." in repr(result)
    assert "1 skipped call" in repr(meltdowns(b"run,name,status\n1,find,skipped\n" + b"1,find,\n" * 5))
