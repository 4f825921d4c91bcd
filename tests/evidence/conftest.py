from pathlib import Path

import pandas as pd
import pytest

from reliabudget.evidence.kinds.results import read_runs

SAMPLES = Path(__file__).parents[3] / "shared" / "samples"


@pytest.fixture
def sample():
    def find(pattern):
        if not SAMPLES.is_dir():
            pytest.skip("the sample files are not beside this checkout")
        return next(SAMPLES.glob(pattern))

    return find


@pytest.fixture
def runs_of():
    """Runs from each task's passes, out of one number of trials or a number a task."""

    def build(passes, trials, **columns):
        table = {"task_id": range(len(passes)), "n": trials, "successes": passes}
        return read_runs(pd.DataFrame(table | columns))

    return build


@pytest.fixture
def airline(runs_of):
    """τ-bench's published counts for gpt-4o on airline."""
    return runs_of([0] * 14 + [1] * 12 + [2] * 10 + [3] * 4 + [4] * 10, 4)
