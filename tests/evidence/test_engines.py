"""Frames of other engines are reduced where they are."""

import numpy as np
import pandas as pd
import pytest

from reliabudget.design.errors import InputError
from reliabudget.evidence.formats import files
from reliabudget.evidence.kinds.results import read_runs
from reliabudget.evidence.reader import tally
from reliabudget.evidence.steps import read_steps

TASKS, TRIALS = 10, 300


@pytest.fixture(scope="module", params=["polars", "duckdb", pytest.param("dask", marks=pytest.mark.slow)])
def in_engine(request):
    if request.param == "polars":
        yield lambda frame: pytest.importorskip("polars").from_pandas(frame).lazy()
    elif request.param == "duckdb":
        yield pytest.importorskip("duckdb").from_df
    else:
        dask, distributed = pytest.importorskip("dask.dataframe"), pytest.importorskip("distributed")
        cluster = distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        )
        with cluster, distributed.Client(cluster):
            yield lambda frame: dask.from_pandas(frame, npartitions=3)


@pytest.fixture
def trials():
    score = np.random.default_rng(0).choice([1, 0, 0.5, np.nan], TASKS * TRIALS)
    rows = np.arange(TASKS * TRIALS)
    frame = pd.DataFrame({"Task ID": rows % TASKS, "trial": rows // TASKS, "score": score, "model": "big"})
    return pd.concat([frame, frame.head(7)], ignore_index=True)


def test_only_counts_leave_the_engine(in_engine, trials, monkeypatch):
    monkeypatch.setattr(files, "SAMPLE_ROWS", 100)
    collect, sizes = tally.collected, []

    def watched(*arguments):
        sizes.append(len(table := collect(*arguments)))
        return table

    monkeypatch.setattr(tally, "collected", watched)
    runs, once = read_runs(in_engine(trials)), trials.drop_duplicates()
    assert max(sizes) == 4 * TASKS
    assert runs.trials == TASKS * TRIALS
    passes = (once["score"] == 1).groupby(once["Task ID"].astype(str)).sum()
    assert runs.by_task.set_index("task")["passes"].to_dict() == passes.to_dict()
    assert runs.errored == once["score"].isna().sum()
    assert "7 duplicate rows left out." in runs.notes


def test_rows_that_disagree_are_found(in_engine):
    with pytest.raises(InputError, match='task "a", trial "1" that disagree'):
        read_runs(in_engine(pd.DataFrame({"task": ["a", "b", "a"], "trial": 1, "ok": [True, True, False]})))


def test_steps(in_engine):
    steps = read_steps(in_engine(pd.DataFrame({"name": ["find"] * 3, "status": ["OK", "ERROR", "OK"]})))
    assert steps[["name", "calls", "failures"]].to_numpy().tolist() == [["find", 3, 1]]
