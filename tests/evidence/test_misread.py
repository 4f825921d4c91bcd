"""Small made-up files in the shapes that real tools write, each with its right reading."""

import json
import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

import reliabudget as rb
from reliabudget.cli import commands

EXPORTS = Path(__file__).parents[1] / "cases" / "exports"
EXPECTED = json.loads((EXPORTS / "expected.json").read_text())
UNCLEAR = {
    "status_beside_grade.csv": "correctness",
    "langsmith_cli_no_status.jsonl": "no status.*--full",
    "lm-eval_unnamed_filters.jsonl": "filter 1.*filter 2",
}


@pytest.mark.parametrize("name", ["otlp_tool_status.json", "langsmith_table_json_cells.csv"])
def test_the_command_reads_a_tools_spans(name):
    result = CliRunner().invoke(commands, ["steps", str(EXPORTS / name)])
    assert result.exit_code == 0
    assert re.search(r"4 +1 +refund", result.output)


def test_the_production_check_takes_a_tools_spans_as_its_steps(tmp_path):
    rb.save(rb.Workflow(target=0.5, steps=[rb.Code("refund", p=0.75)]), tmp_path / "flow.yaml")
    (tmp_path / "log.csv").write_text("outcome,count\nfinished,75\nescalated,25\n")
    files = (
        tmp_path / "flow.yaml",
        "--against",
        tmp_path / "log.csv",
        "--steps",
        EXPORTS / "otlp_tool_status.json",
    )
    [step] = json.loads(CliRunner().invoke(commands, ["check", *map(str, files), "--json"]).stdout)["steps"]
    assert (step["calls"], step["failures"]) == (4, 1)


@pytest.mark.parametrize("name", EXPECTED)
def test_each_file_is_read_right(name):
    expected = EXPECTED[name]
    read = getattr(rb, expected["call"])
    if name in UNCLEAR:
        assert expected["or_refused"]
        with pytest.raises(rb.InputError, match=UNCLEAR[name]):
            read(EXPORTS / name, **expected["options"])
        return
    found = read(EXPORTS / name, **expected["options"])
    if "steps" in expected:
        steps = {name: counts for name, counts in expected["steps"].items() if counts}
        assert {row.name: [row.calls, row.failures] for row in found.itertuples()} == steps
        assert found.attrs["runs"] == expected.get("runs", found.attrs["runs"])
    else:
        totals = [found.tasks, found.trials, found.by_task["passes"].sum()]
        assert totals == [expected[total] for total in ("tasks", "trials", "successes")]
    if "note_matches" in expected:
        assert re.search(expected["note_matches"], repr(found))
