"""The design review works on whatever its file holds, and changes no file."""

import ast
import html
import json

import pytest

import reliabudget as rb
from reliabudget.cli.launch import copy_notebooks
from reliabudget.design.files.shipped import NOTEBOOKS, example_names

CELLS = json.loads((NOTEBOOKS / "design-review.ipynb").read_text("utf-8"))["cells"]
OPENING, *LATER = ("".join(cell["source"]) for cell in CELLS if cell["cell_type"] == "code")
DESIGNS = {
    "blank": rb.Workflow("Blank", steps=[]),
    "certain": rb.Workflow("Certain", steps=[rb.Code("Add")]),
    **{name: rb.example(name) for name in example_names()},
}


def run(cell, names):
    """The value of its last line, as a kernel would show it."""
    *body, last = ast.parse(cell).body
    is_shown = isinstance(last, ast.Expr)
    exec(ast.unparse(ast.Module(body if is_shown else [*body, last], [])), names)
    return eval(ast.unparse(last), names) if is_shown else None


def reviews(flow, names, capsys):
    *shown, report = (run(cell, names) for cell in LATER)
    told = [each.to_dict()["title"] if hasattr(each, "layer") else repr(each) for each in shown]
    assert rb.evaluate(flow).verdict in capsys.readouterr().out
    assert repr(rb.check(flow)) in told
    assert f"<h1>{flow.name}</h1>" in html.unescape(html.unescape(report.data))
    return told


@pytest.mark.parametrize("name", DESIGNS)
def test_every_cell_reviews_the_file(name, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    rb.save(flow := DESIGNS[name], "design.yaml")
    saved, names = (tmp_path / "design.yaml").read_bytes(), {}
    run(OPENING, names)
    assert (repr(rb.plan(flow)) in reviews(flow, names, capsys)) == bool(flow.options)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"design.yaml": saved}


def test_later_cells_follow_the_designer_and_its_saved_file_outlives_a_launch(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    copy_notebooks(tmp_path)
    designer = run(OPENING, names := {})
    stale = rb.Option("Larger model", changes=[{"blocks": "Sort the inbox", "scale": {"failures": 0.5}}])
    designer.workflow = designer.workflow.replace(name="Mine", steps=[rb.Model("A", p=0.9)], options=[stale])
    reviews(designer.workflow, names, capsys)
    designer._act("save", ["design.yaml"])
    copy_notebooks(tmp_path)
    assert run(OPENING, {}).workflow.name == "Mine"
