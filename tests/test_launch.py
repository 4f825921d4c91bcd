"""What Binder and the app are started with."""

import re
from pathlib import Path

import nbformat
import pytest

import reliabudget as rb
from reliabudget.design.files.shipped import NOTEBOOKS

ROOT = Path(__file__).parents[1]


def test_binder_gets_the_notebook_that_was_made_for_its_jupyterlab():
    """repo2docker brings Notebook, and each 7.N accepts only JupyterLab 4.N."""
    pins = (ROOT / "binder/requirements.txt").read_text()
    [notebook], [jupyterlab] = (
        re.findall(rf"(?m)^{start}\.(\d+)", pins) for start in ("notebook==7", "jupyterlab==4")
    )
    assert notebook == jupyterlab


def test_the_design_review_starts_with_a_cell_that_jupyterlab_runs_by_itself():
    script = (ROOT / "reliabudget/cli/launch/labextensions/reliabudget-open/static/open.js").read_text()
    [opening] = re.findall(r"const OPENING = /(.*)/;", script)
    cells = nbformat.read(NOTEBOOKS / "design-review.ipynb", as_version=4).cells
    assert re.match(opening, next(cell.source for cell in cells if cell.cell_type == "code").strip())


@pytest.mark.parametrize(
    ("variable", "address"), [("BINDER_REPO_URL", ""), ("BINDER_SERVICE_HOST", "http://127.0.0.1:8866/")]
)
def test_links_lead_back_to_the_app_except_on_binder(monkeypatch, variable, address):
    monkeypatch.delenv("BINDER_REPO_URL", raising=False)
    monkeypatch.setenv("VOILA_REQUEST_URL", "http://127.0.0.1:8866/?a=b")
    monkeypatch.setenv(variable, "set")
    assert rb.app().children[1]._screen.address == address


@pytest.mark.parametrize(("query", "count", "display"), [("", 0, None), ("page=calculators", 5, "none")])
def test_the_calculators_are_made_only_when_their_page_is_asked_for(monkeypatch, query, count, display):
    monkeypatch.setenv("QUERY_STRING", query)
    _, designer, calculators = rb.app().children
    assert (len(calculators.children), designer.layout.display) == (count, display)
