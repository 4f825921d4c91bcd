"""The design review works on whatever its file holds, and changes no file."""

import html

import pytest

import reliabudget as rb
from reliabudget.cli.launch import copy_notebooks
from reliabudget.design.files.shipped import NOTEBOOKS, example_names
from tests.cells import cells_of, code_of, run
from tests.widgets.driving import do

REVIEW = NOTEBOOKS / "design-review.ipynb"
OPENING, *LATER = code_of(REVIEW)
LARGER = rb.Option("Larger model", changes=[{"blocks": "Read <b>", "scale": {"failures": 0.5}}])
STEPS = [rb.Model("Read <b>", p=0.9), rb.Code("Pay <i>", irreversible=True)]
DESIGNS = [
    pytest.param(rb.Workflow("Blank", steps=[]), id="blank"),
    pytest.param(rb.Workflow("Certain", steps=[rb.Code("Add")]), id="certain"),
    pytest.param(rb.Workflow("With an option", steps=STEPS, options=[LARGER]), id="with an option"),
    *(pytest.param(rb.example(name), id=name, marks=pytest.mark.slow) for name in example_names()),
]


def reviews(flow, names):
    *shown, report = (run(cell, names) for cell in LATER)
    told = [getattr(each, "data", None) or repr(each) for each in shown if not hasattr(each, "layer")]
    assert {repr(rb.evaluate(flow)), repr(rb.check(flow))} <= set(told)
    assert all(html.escape(finding.text) in "".join(told) for finding in rb.review(flow))
    assert f"<h1>{flow.name}</h1>" in html.unescape(html.unescape(report.data))
    return told


def test_its_code_is_folded_under_a_line_that_says_what_it_shows():
    for cell in (cell for cell in cells_of(REVIEW) if cell["cell_type"] == "code"):
        assert cell["metadata"]["jupyter"]["source_hidden"] and cell["source"].startswith("# ")


@pytest.mark.parametrize("flow", DESIGNS)
def test_every_cell_reviews_the_file(flow, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rb.save(flow, "design.yaml")
    saved, names = (tmp_path / "design.yaml").read_bytes(), {}
    run(OPENING, names)
    assert (repr(rb.plan(flow)) in reviews(flow, names)) == bool(flow.options)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"design.yaml": saved}


def test_later_cells_follow_the_designer_and_its_saved_file_outlives_a_launch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    copy_notebooks(tmp_path)
    designer = run(OPENING, names := {})
    stale = rb.Option("Larger model", changes=[{"blocks": "Sort the inbox", "scale": {"failures": 0.5}}])
    designer.workflow = designer.workflow.replace(name="Mine", steps=[rb.Model("A", p=0.9)], options=[stale])
    reviews(designer.workflow, names)
    do(designer, "save", "design.yaml")
    copy_notebooks(tmp_path)
    assert run(OPENING, {}).workflow.name == "Mine"
