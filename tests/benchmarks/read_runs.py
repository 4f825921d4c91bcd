"""A million-row CSV, beside pandas.read_csv and a group-by: python -m tests.benchmarks.read_runs"""

import resource
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from time import process_time
from timeit import timeit

import numpy as np
import pandas as pd

from reliabudget.evidence.kinds.results import read_runs
from tests.benchmarks.harness import markdown_table

ROWS = 1_000_000


def write_trials(path, tasks, wide):
    random = np.random.default_rng(0)
    task = np.arange(ROWS) % tasks
    passed = random.random(ROWS) < random.beta(1, 1, tasks)[task]
    frame = pd.DataFrame(
        {"task_id": "task-" + pd.Series(task).astype(str), "trial": np.arange(ROWS) // tasks}
    )
    frame = frame.assign(success=passed.astype(int), model="model-a")
    if wide:
        frame = frame.assign(cost=random.random(ROWS).round(6), seconds=random.exponential(9, ROWS).round(3))
    frame.to_csv(path, index=False)


def with_pandas(path):
    return pd.read_csv(path).groupby("task_id")["success"].agg(["sum", "size"])


def with_pandas_and_care(path):
    """The floor: pandas alone, with cells kept as text (the id 007 is not 7) and a pasted row counted once."""
    rows = pd.read_csv(path, usecols=range(4), header=None, dtype="category", low_memory=False).iloc[1:]
    return rows.drop_duplicates().groupby([0, 2], observed=True).size()


def peak_megabytes(path):
    """Of a whole process, imports included. Linux counts in kilobytes."""
    read_runs(path)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3


def in_fresh_process(work, *arguments):
    with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
        return pool.submit(work, *arguments).result()


def measure(path, tasks, wide):
    write_trials(path, tasks, wide)
    ours, theirs = read_runs(path).by_task.set_index("task").sort_index(), with_pandas(path)
    assert (ours[["passes", "trials"]].to_numpy() == theirs.to_numpy()).all()
    # In turns, so that a busy moment slows both.
    works = (read_runs, with_pandas, with_pandas_and_care)
    rounds = [[timeit(partial(work, path), timer=process_time, number=1) for work in works] for _ in range(9)]
    seconds, plain, floor = np.median(rounds, axis=0)
    peak = in_fresh_process(peak_megabytes, path)
    return (
        f"{tasks:,}",
        6 if wide else 4,
        f"{seconds:.2f} s",
        f"{plain:.2f} s",
        f"{seconds / plain:.1f}×",
        f"{floor / plain:.1f}×",
        f"{peak:.0f} MB",
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        shapes = [(1_000, False), (100_000, False), (100_000, True)]
        rows = [measure(Path(folder) / "runs.csv", *shape) for shape in shapes]
    print(
        markdown_table(["Tasks", "Columns", "`read_runs`", "pandas", "Ratio", "Floor", "Peak memory"], rows)
    )
