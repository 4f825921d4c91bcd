"""A first design from traces."""

import json

import pytest
from pytest import approx

import reliabudget as rb

RUNS = ["think think find", "think rare! think find! find", "think find", "think find"] * 25
ROWS = [f"{run},{name.rstrip('!')},{'!' in name}" for run, names in enumerate(RUNS) for name in names.split()]
NO_ERROR = 0.8 * 0.75  # `find` raises in one call of five, and `rare` in the one run of four that makes it.


@pytest.fixture(scope="module")
def steps():
    return rb.read_steps("\n".join(["run,name,error", *ROWS]).encode(), filename="calls.csv")


def passing(passes):
    rows = "".join(f"{task},{task < passes}\n" for task in range(100))
    return rb.read_runs(f"task,success\n{rows}".encode())


def test_a_rare_step_runs_on_its_share_of_tasks_and_the_rest_is_a_guess(steps):
    draft = rb.draft_workflow(steps)
    think, rare, find, rest = draft.workflow.steps
    assert (think.repeat, find.p.counts, rare.passes) == (2, (100, 125), (0.25, 0.75))
    assert (rest.kind, rest.name, rest.loud, rest.p.range) == ("model", "Everything else", 0, (0.3, 0.9))
    assert rb.evaluate(draft.workflow).success == approx(NO_ERROR * rest.p)
    assert rb.measuring_plan(draft.workflow).measurements[0].name == "Everything else"


@pytest.mark.parametrize("passes", [0, 42, 60, 85, 100])
def test_a_draft_has_the_success_of_its_runs_and_their_doubt(steps, passes, tmp_path):
    runs = passing(passes)
    draft = rb.draft_workflow(steps, runs)
    assert rb.evaluate(draft.workflow).success == approx(passes / 100)
    measured, (low, high) = runs.pass_hat(1, 0.9), rb.interval(draft.workflow)
    assert (low, high) == approx((measured.low, measured.high), abs=0.05)
    assert high - low >= measured.high - measured.low - 0.005
    assert ("scaled down" in repr(draft)) == (passes > 60)
    assert rb.fill_steps(draft.workflow, steps).workflow == draft.workflow
    rb.save(draft.workflow, tmp_path / "draft.yaml")
    assert rb.load(tmp_path / "draft.yaml") == draft.workflow


def test_no_tool_is_blamed_for_the_runs_that_called_it():
    def trial(task):
        tool = {"role": "tool", "name": "hard" if task < 29 else "easy", "content": "done"}
        return {"task_id": task, "trial": 0, "reward": int(task >= 29), "traj": [tool]}

    flow = rb.draft_workflow(rb.read_steps(json.dumps([trial(task) for task in range(50)]).encode())).workflow
    assert (rb.evaluate(flow).success, flow.steps[-1].p) == approx((0.42, 0.42))


@pytest.mark.parametrize(
    "pattern", ["tau-bench/*.json", "tau2-bench/gpt*", "tau2-bench/grok*", "inspect/gen*.eval"]
)
def test_a_real_log_drafts_the_success_that_it_measures(sample, pattern):
    draft = rb.draft_workflow(rb.read_steps(sample(pattern)))
    assert rb.evaluate(draft.workflow).success == approx(rb.read_runs(sample(pattern)).pass_hat(1), abs=1e-12)
