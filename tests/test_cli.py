import json
import os
import resource
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest

import reliabudget as rb
from reliabudget.cli.launch import copy_notebooks
from reliabudget.words import percent
from tests.commands import status_of


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name in ("refund", "invoice-agent"):
        rb.save(rb.example(name), f"{name}.yaml")
    rb.save(rb.assume_repeats(rb.example("refund"), 0, 0), "textbook.yaml")

    def run(*arguments):
        return status_of(*arguments), *capsys.readouterr()

    return run


def test_evaluate(run):
    status, out, _ = run("evaluate", "refund.yaml")
    assert status == 0
    assert all(percent(each) in out for each in rb.interval(rb.example()))
    assert "963 succeed" in run("evaluate", "textbook.yaml")[1]
    figures, result = json.loads(run("evaluate", "refund.yaml", "--json")[1]), rb.evaluate(rb.example())
    assert all(
        figures[key] == getattr(result, key)
        for key in ("success", "wrong_action", "policy_violation", "cost")
    )


def test_an_infinite_spend_is_null_in_json(run):
    rb.save(rb.Workflow(steps=[rb.Model("a", p=0, cost=1), rb.Model("b", p=0.5)]), "never.yaml")
    figures = json.loads(run("evaluate", "never.yaml", "--json")[1], parse_constant=pytest.fail)
    assert [row["spend"] for row in figures["budget"]] == [None, pytest.approx(0.693147)]


def test_names_reach_the_terminal_as_text(run):
    rb.save(rb.Workflow(steps=[rb.Model("[red]\x1b[2J請求", p=0.5)]), "odd.yaml")
    assert "[red] [2J請求" in run("evaluate", "odd.yaml")[1]


def test_check_passes_and_fails(run):
    assert [run("check", name)[0] for name in ("textbook.yaml", "refund.yaml")] == [0, 1]
    status, out, _ = run("check", "invoice-agent.yaml")
    assert status == 1
    assert "FAIL  Acts twice" in out
    assert "PASS  Wrong, unnoticed" in out
    assert json.loads(run("check", "invoice-agent.yaml", "--json")[1])["findings"][0]["rule"] == "no_approval"


def test_report_table_compare_and_link(run, tmp_path):
    assert run("report", "refund.yaml", "-o", "out.html", "--baseline", "invoice-agent.yaml")[0] == 0
    assert "Against the baseline" in (tmp_path / "out.html").read_text()
    assert run("evaluate", "refund.yaml", "--table", "budget.csv")[0] == 0
    assert "Supervisor" in (tmp_path / "budget.csv").read_text()
    assert "Added approval" in run("compare", "invoice-agent.yaml", "refund.yaml")[1]
    assert run("link", "refund.yaml", "--repo", "owner/name")[1].strip() == rb.link(
        rb.example(), repo="owner/name"
    )
    assert "this machine only" in run("link", "refund.yaml", "--app", "http://127.0.0.1:8866")[2]


@pytest.mark.parametrize(
    "arguments",
    [
        "evaluate bad.yaml",
        "check bad.yaml",
        "report bad.yaml",
        "app bad.yaml",
        "evaluate missing.yaml",
        "evaluate .",
        "report refund.yaml -o refund.yaml",
        "report refund.yaml -o no/folder.html",
        "lab bad.yaml",
        "check ~$steps.csv",
        "evaluate refund.yaml --table loop.csv",
    ],
)
def test_bad_input_exits_with_2_and_names_the_file(run, tmp_path, arguments):
    (tmp_path / "bad.yaml").write_text("steps:\n- {kind: model, name: a, p: 95}\n")
    (tmp_path / "loop.csv").symlink_to("loop.csv")
    status, out, error = run(*arguments.split())
    assert (status, out) == (2, "")
    assert error.startswith(arguments.split()[-1])
    assert error.count("\n") == 1


@pytest.mark.parametrize(
    "crash", [ZeroDivisionError("two\nlines"), EOFError(), MemoryError(), BrokenPipeError()]
)
def test_a_crash_is_one_line_and_never_looks_like_a_missed_target(run, monkeypatch, crash):
    monkeypatch.setattr(rb, "check", Mock(side_effect=crash))
    status, out, error = run("check", "refund.yaml")
    assert (status, out, error.count("\n")) == (2, "", 1)
    assert type(crash).__name__ in error


def test_a_column_that_no_figure_uses_is_named_in_one_line(run):
    Path("steps.csv").write_text("name,kind,Owner\nSave,code,Payments\n")
    status, _, error = run("check", "steps.csv")
    assert (status, error) == (
        0,
        """steps.csv: kept in the blocks' notes, and used in no figure: "Owner".\n""",
    )


def test_version(run):
    assert run("--version")[:2] == (0, f"reliabudget {rb.__version__}\n")


def in_a_process(*arguments, encoding="utf-8", stdout=subprocess.PIPE, **options):
    environment = os.environ | {"PYTHONIOENCODING": encoding, "PYTHONPATH": str(Path(__file__).parents[1])}
    command = [sys.executable, "-m", "reliabudget", *arguments]
    return subprocess.run(
        command, env=environment, encoding=encoding, stdout=stdout, stderr=subprocess.PIPE, **options
    )


@pytest.mark.slow
def test_output_in_a_windows_encoding_keeps_its_signs_and_its_status(run):
    for name, p in (("a.yaml", 0.99), ("b.yaml", 0.97)):
        rb.save(rb.Workflow(steps=[rb.Model("Café 請", p=p)]), name)
    done = in_a_process("compare", "a.yaml", "b.yaml", encoding="cp1252")
    assert done.returncode == 0
    assert all(text in done.stdout for text in ("(-2.0 points)", "99% -> 97%", "“Café \\u8acb”"))


@pytest.mark.slow
def test_a_full_disk_is_one_line_and_leaves_nothing_behind(run, tmp_path):
    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))

    rb.save(rb.Workflow(steps=[rb.Code("Enough rows to fill a buffer")] * 300), "refund.yaml")
    before = {*tmp_path.iterdir()}
    done = in_a_process("evaluate", "refund.yaml", "--table", "o.xlsx", preexec_fn=fill_the_disk)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr
    assert done.stderr.startswith("o.xlsx: cannot be written")
    assert {*tmp_path.iterdir()} == before
    with Path("out.json").open("w") as out:
        done = in_a_process("schema", stdout=out, preexec_fn=fill_the_disk)
    assert (done.returncode, done.stderr) == (2, "The output cannot be written (File too large).\n")


@pytest.mark.slow
def test_a_reader_that_stops_early_does_not_change_the_status(run):
    read, write = os.pipe()
    os.close(read)
    done = in_a_process("check", "textbook.yaml", stdout=write)
    os.close(write)
    assert (done.returncode, done.stderr) == (0, "")


def test_lab_never_overwrites_a_notebook(tmp_path):
    (tmp_path / "design-review.ipynb").write_text("mine")
    copy_notebooks(tmp_path)
    assert (tmp_path / "design-review.ipynb").read_text() == "mine"
    assert (tmp_path / "app.ipynb").exists()


@pytest.mark.slow
def test_modelling_loads_no_widget_or_chart_library():
    code = "import sys, reliabudget as rb; rb.review(rb.example()); rb.read_runs; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "numpy" in loaded
    assert not {"altair", "ipywidgets", "anywidget", "vl_convert"} & set(loaded)


@pytest.mark.parametrize(
    "command",
    [
        "report refund.yaml -o invoice-agent.yaml",
        "report refund.yaml -o same.html",
        "evaluate refund.yaml --table invoice-agent.yaml",
        "plan textbook.yaml -o textbook.yaml",
        "plan textbook.yaml -o runs.json",
        "plan textbook.yaml -o runs.csv",
    ],
)
def test_an_output_replaces_no_input_and_no_file_of_another_kind(run, command):
    Path("runs.json").write_text('[{"task": "a", "success": true}]')
    Path("runs.csv").write_text("task,success\na,1\n")
    Path("same.html").hardlink_to("refund.yaml")
    before = {file: file.read_bytes() for file in Path().iterdir()}
    status, _, err = run(*command.split())
    assert (status, "would be lost" in err) == (2, True)
    assert {file: file.read_bytes() for file in Path().iterdir()} == before


def test_an_output_replaces_the_last_one(run):
    for _ in range(2):
        assert run("evaluate", "refund.yaml", "--table", "budget.csv")[0] == 0
        assert run("plan", "textbook.yaml", "-o", "best.yaml")[0] == 0
