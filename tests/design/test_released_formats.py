"""Files and links that a release wrote. Those in format-1 were saved at d42426f, which also gave their figures."""

import json
from urllib.parse import urlsplit

import pytest
import yaml

import reliabudget as rb
from reliabudget.design.files.disk import from_bytes, to_bytes
from reliabudget.views.report.links import design_in
from tests.worked_cases import FOLDER, textbook

RELEASED = FOLDER / "format-1"
FIGURES = json.loads((RELEASED / "figures.json").read_text())


def values_in(data):
    if isinstance(data, dict):
        return [value for key, each in data.items() if key != "version" for value in values_in(each)]
    return [value for each in data for value in values_in(each)] if isinstance(data, list) else [data]


@pytest.mark.parametrize("name", FIGURES)
def test_the_upgrade_steps_give_the_released_figures_back(name):
    result = rb.evaluate(textbook(rb.load(RELEASED / name)))
    assert {key: getattr(result, key) for key in FIGURES[name]} == pytest.approx(FIGURES[name], abs=1e-6)


@pytest.mark.parametrize("name", FIGURES)
def test_saving_in_todays_format_loses_no_value_and_no_comment(name):
    flow, before = rb.load(RELEASED / name), (RELEASED / name).read_text()
    after = to_bytes(flow, name).decode()
    assert yaml.safe_load(after)["version"] == 2
    assert from_bytes(after.encode(), name) == flow
    assert set(values_in(yaml.safe_load(before))) <= set(values_in(yaml.safe_load(after)))
    assert {line for line in before.splitlines() if line.startswith("#")} <= set(after.splitlines())


def test_a_blocks_record_goes_to_its_numbers():
    graded = rb.load(RELEASED / "graded.yaml").steps[1].steps[0]
    assert (graded.p.basis, graded.systematic.basis) == ("measured", "measured")
    assert "110 of 120 tries" in graded.p.origin
    assert rb.load(RELEASED / "allocated.yaml").steps[0].p.basis == "required"


def test_a_released_link_opens_on_its_design():
    link = (RELEASED / "graded.link").read_text().strip()
    assert design_in(urlsplit(link).query) == rb.load(RELEASED / "graded.yaml")


CHECK = {"blocks": ["Read", "Match"], "wrap": {"kind": "gate", "name": "Check", "catch": 0}}
LOOKUP = [{"kind": "code", "name": "Lookup", "p": 0.99}]


@pytest.mark.parametrize(
    ("changes", "success"),
    [
        ([CHECK, {"blocks": "Check", "replace": LOOKUP}], 0.99),
        ([CHECK, {"blocks": "Check", "set": {"steps": LOOKUP, "retries": 0}}], 0.99),
        ([{"category": "text", "set": {"name": "Parse"}}, {"blocks": "Parse", "set": {"p": 1}}], 0.8),
        ([{"category": "text", "set": {"category": "easy"}}, {"category": "easy", "set": {"p": 1}}], 0.8),
    ],
)
def test_an_option_may_still_build_on_its_own_changes(changes, success):
    steps = [rb.Model("Read", p=0.9, category="text"), rb.Model("Match", p=0.8)]
    flow = rb.Workflow(steps=steps, options=[rb.Option("Rework", changes=changes)])
    assert rb.evaluate(rb.with_options(flow, "Rework")).success == pytest.approx(success)
