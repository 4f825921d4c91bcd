"""The exact figures against the Storm model checker, which works them out state by state."""

import json
from pathlib import Path

import pytest

from reliabudget.analysis.result import evaluate
from reliabudget.design.blocks import OUTCOMES
from reliabudget.design.files.disk import load
from tests.random_workflows import GATED, random_workflow
from tests.storm_model import prism_program, storm_figures

CASES = sorted((Path(__file__).parents[3] / "shared" / "cases" / "core").glob("*.yaml"))
DRAWN = [random_workflow(seed, kinds=GATED, correlation=0) for seed in range(140)]
# Storm's states multiply with nesting, and the largest of these would take it minutes.
FLOWS = [flow for flow in DRAWN if prism_program(flow).count("\n") < 250]


@pytest.mark.parametrize("flow", FLOWS, ids=lambda flow: flow.name)
def test_storm_agrees_on_random_gated_workflows(flow, tmp_path):
    expected, result = storm_figures(flow, tmp_path), evaluate(flow)
    assert {name: getattr(result, name) for name in expected} == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("figure", [*OUTCOMES, "policy_violation"])
def test_the_random_workflows_reach_every_outcome(figure):
    assert sum(0.001 < getattr(evaluate(flow), figure) < 0.999 for flow in FLOWS) >= 10


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_the_translation_gives_the_worked_cases(case, tmp_path):
    expected = json.loads(case.with_suffix(".expected.json").read_text())
    figures = storm_figures(load(case), tmp_path)
    del figures["seconds"]
    assert figures == pytest.approx({name: expected[name] for name in figures}, abs=1e-9)
