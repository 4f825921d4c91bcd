import json

import pytest
import typer
from typer.testing import CliRunner

from reliabudget.cli.measure import measure, steps
from reliabudget.design.errors import InputError
from reliabudget.design.files.disk import load


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, passes in {"old": [4] * 8, "new": [2] * 8, "few": [0] * 3}.items():
        rows = "".join(f"[red]task {i}\x1b,4,{count}\n" for i, count in enumerate(passes))
        (tmp_path / f"{name}.csv").write_text(f"task_id,n,successes\n{rows}")
    (tmp_path / "two.csv").write_text("Ticket,model,ok\na,big,1\na,small,0\n")
    (tmp_path / "steps.csv").write_text("name,calls,failures\nfind,10,1\n")
    app = typer.Typer()
    app.command()(measure)
    app.command()(steps)
    return lambda line: CliRunner().invoke(app, line.split(), catch_exceptions=False)


def test_a_regression_exits_with_1_and_names_stay_text(run):
    result = run("measure new.csv --baseline old.csv --k 2")
    assert result.exit_code == 1
    assert "[red]task 0   4/4 → 2/4" in result.output
    assert run("measure old.csv --baseline new.csv --k 2").exit_code == 0


def test_json(run):
    result = run("measure new.csv --baseline old.csv --k 2 --forecast 8 --json")
    data = json.loads(result.stdout)
    assert [data["pass_hat"], data["pass_at"], data["tasks"]] == pytest.approx([1 / 6, 5 / 6, 8])
    assert data["figures"]["forecast"]["name"] == "forecast of pass^8"
    assert (data["gate"]["regressed"], data["gate"]["pairs"], result.exit_code) == (True, 8, 1)


def test_the_table_of_ks_stops_where_tasks_do(run, tmp_path):
    (tmp_path / "uneven.csv").write_text("task_id,n,successes\na,2,0\nb,2,1\nc,4,4\n")
    output = run("measure uneven.csv").output
    assert "pass^3" not in output
    assert "compared up to k = 2" in output
    assert "pass^2 (all 2 pass): 100%" in run("measure uneven.csv --k 4").output


def test_what_was_assumed_shows_in_text_and_json(run, tmp_path):
    (tmp_path / "blank.csv").write_text("name,status\nfind,ok\nfind,\n")
    (tmp_path / "twice.csv").write_text((tmp_path / "old.csv").read_text() + "x,1,1\nx,1,1\n")
    for flag in ("", "--json"):
        assert "1 call with no status" in run(f"steps blank.csv {flag}").output
        for line in ("twice.csv", "twice.csv --group", "new.csv --baseline twice.csv"):
            assert "1 duplicate row left out" in run(f"measure {line} {flag}").output


def test_systems_are_picked_or_grouped(run):
    grouped = json.loads(run("measure two.csv --column task=Ticket --group --json").stdout)
    assert {label: each["success"] for label, each in grouped.items()} == {"big": 1, "small": 0}
    assert "two.csv (small)" in run("measure two.csv --column task=Ticket --pick small").output


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("measure few.csv --baseline old.csv", "could never fail"),
        ("measure new.csv --k 5", "the most is 4"),
        ("measure two.csv --column task=Ticket", "--pick"),
        ("measure new.csv --column Ticket", "task=Case"),
        ("measure two.csv", "no column for the task"),
        ("measure missing.csv", "cannot be read"),
        ("steps steps.csv -o old.csv", "would be lost"),
    ],
)
def test_bad_input(run, line, message):
    with pytest.raises(InputError, match=message):
        run(line)


def test_steps_drafts_and_fills_a_file(run, tmp_path):
    assert json.loads(run("steps steps.csv -o flow.yaml --json").stdout)["workflow"]["matched"] == ["find"]
    assert load("flow.yaml").steps[0].p.counts == (9, 10)
    (tmp_path / "steps.csv").write_text("name,calls,failures\nfind,20,5\n")
    run("steps steps.csv --fill flow.yaml -o flow.yaml")
    assert load("flow.yaml").steps[0].p.counts == (15, 20)
