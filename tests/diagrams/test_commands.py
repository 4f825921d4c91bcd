"""Every command takes a diagram, and none writes over other work."""

import shutil
import sys
from pathlib import Path

import pytest

import reliabudget as rb
from reliabudget.cli import main
from tests.diagrams.drawing import CASES, outline


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "unraisablehook", sys.unraisablehook)
    shutil.copy(CASES / "chain.mmd", "agent.mmd")
    shutil.copy(CASES / "typed-refund.md", "refund.md")
    rb.save(rb.Workflow(steps=[rb.Code("classify")]), "a.yaml")
    rb.save(rb.Workflow(steps=[rb.Code("Another")]), "other.yaml")
    Path("calls.csv").write_text("step,calls,failures\nclassify,50,2\n")
    Path("grades.csv").write_text("task,block,correct\n1,classify,1\n2,classify,0\n")
    Path("steps.csv").write_text("name,kind,p\nRead,model,0.9\n")
    Path("index.html").write_text("<!doctype html><title>Home</title>")

    def run(command):
        monkeypatch.setattr(sys, "argv", ["reliabudget", *command.split()])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    ("command", "status", "said"),
    [
        ("evaluate agent.mmd", 0, "857"),  # Three steps at 95%
        ("check agent.mmd", 1, "85.7%"),
        ("plan agent.mmd", 1, "85.7%"),
        ("compare agent.mmd refund.md", 0, "85.7%"),
        ("report agent.mmd", 0, "agent.html"),
        ("link agent.mmd --repo owner/name", 0, "owner/name"),
        ("steps calls.csv --fill agent.mmd -o new.yaml", 0, "new.yaml"),
        ("grades agent.mmd grades.csv -o new.yaml", 0, "new.yaml"),
        ("mermaid refund.md --markdown", 0, "```mermaid"),
    ],
)
def test_a_command_takes_a_diagram(run, command, status, said):
    code, out, _ = run(command)
    assert (code, said in out) == (status, True)


def test_a_diagram_becomes_a_design_that_then_follows_it(run):
    assert run("diagram refund.md -o refund.yaml")[0] == 0
    flow = rb.load("refund.yaml")
    assert flow == rb.load("refund.md")
    rb.save(flow := flow.replace(steps=[flow.steps[0].replace(p="47/50"), *flow.steps[1:]]), "refund.yaml")
    Path("refund.md").write_text(Path("refund.md").read_text().replace("G([Done])", "H[Write back]"))
    assert run("diagram refund.md -o refund.yaml")[0] == 2  # That would lose the measurement.
    status, said, _ = run("diagram refund.md --over refund.yaml -o refund.yaml")
    assert (status, "Write back" in said) == (0, True)
    assert rb.load("refund.yaml").steps == (*flow.steps, rb.Model("Write back", p=0.95))


def test_the_printed_flowchart_opens_again(run):
    Path("again.mmd").write_text(run("mermaid refund.md")[1])
    assert outline(rb.load("again.mmd").steps) == outline(rb.load("refund.md").steps)


@pytest.mark.parametrize(
    "command",
    [
        "report a.yaml -o other.yaml",
        "report a.yaml -o index.html",
        "report agent.mmd -o agent.mmd",
        "evaluate a.yaml --table steps.csv",
        "plan a.yaml -o other.yaml",
        "plan a.yaml -o refund.md",
        "steps calls.csv --fill a.yaml -o calls.csv",
        "steps calls.csv --fill a.yaml -o other.yaml",
        "steps calls.csv --fill agent.mmd -o agent.mmd",
        "steps calls.csv -o a.yaml",
        "grades a.yaml grades.csv -o other.yaml",
        "grades agent.mmd grades.csv -o agent.mmd",
        "grades a.yaml -o grades.csv",
    ],
)
def test_no_output_replaces_other_work(run, command):
    before = {file: file.read_bytes() for file in Path().iterdir()}
    status, _, error = run(command)
    assert (status, "would be lost" in error) == (2, True)
    assert {file: file.read_bytes() for file in Path().iterdir()} == before


@pytest.mark.parametrize(
    "command",
    [
        "report a.yaml -o out",
        "evaluate a.yaml --table out.xlsx",
        "evaluate a.yaml --table out.csv",
        "plan a.yaml -o out.yaml",
        "steps calls.csv --fill a.yaml -o a.yaml",
    ],
)
def test_a_command_can_run_again(run, command):
    assert [run(command)[0] for _ in range(2)] == [0, 0]
