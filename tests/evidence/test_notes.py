"""Whatever a reader assumed shows wherever its result does."""

from pathlib import Path

import pytest
from typer.testing import CliRunner

import reliabudget as rb
from reliabudget.cli import commands

RUNS = "task,minutes,perturbation,fault_rate,result\nt1,2,0,0,error\n" + "".join(
    f"t{task},{2**task},0,0,{trial < 8 - task}\n" for task in range(8) for trial in range(8)
)
CALLS = "run,name,status\n1,Step,skipped\n" + "1,Step,ok\n" * 5
FLOW = rb.Workflow(steps=[rb.Model("Step", p=0.9)])
ERRORED, SKIPPED = "1 errored trial counted as failed", "1 skipped call"


@pytest.mark.slow
def test_every_result_of_runs_says_it_once():
    runs = rb.read_runs(RUNS.encode())
    fit, horizons = rb.calibrate(FLOW, runs, by="systematic"), rb.task_horizons(runs)
    decay, surface = rb.decay_curve(runs), rb.stress_surface(rb.read_systems(RUNS.encode()))
    figures = [runs.success, runs.pass_hat(2), runs.pass_at(2), runs.forecast(20), *runs.figures([1, 2])]
    for result in (runs, *figures, runs.curve(), runs.failures, fit, fit.table, horizons, decay, surface):
        assert repr(result).count(ERRORED) == 1
    charts = {"runs": runs, "calibration": fit, "task_horizons": horizons}
    for name, result in (charts | {"decay_curve": decay, "stress_surface": surface}).items():
        assert ERRORED in " ".join(getattr(rb.charts, name)(result).to_dict()["title"]["subtitle"])


def test_every_result_of_traces_says_it_once():
    steps = rb.read_steps(CALLS.encode())
    for result in (steps, rb.fill_steps(FLOW, steps), rb.draft_workflow(steps), rb.meltdowns(CALLS.encode())):
        assert repr(result).count(SKIPPED) == 1


@pytest.mark.parametrize("flags", ["", " --json"])
@pytest.mark.parametrize(
    ("command", "note"),
    [
        ("measure runs.csv", ERRORED),
        ("measure runs.csv --group", ERRORED),
        ("measure runs.csv --baseline runs.csv", ERRORED),
        ("steps calls.csv --fill flow.yaml -o flow.yaml", SKIPPED),
        ("grades flow.yaml grades.csv", "1 row with no grade"),
        ("check sheet.csv", "Owner"),
    ],
)
def test_every_command_says_it(command, flags, note, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rb.save(FLOW, "flow.yaml")
    tables = {"runs": RUNS, "calls": CALLS, "grades": "task,block,correct\na,Step,no\nb,Step,\n"}
    for name, text in (tables | {"sheet": "name,kind,Owner\nSave,code,Payments\n"}).items():
        Path(f"{name}.csv").write_text(text)
    assert note in CliRunner().invoke(commands, command + flags).output
