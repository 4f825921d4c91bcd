"""The exact figures against the Storm model checker, which works them out state by state."""

import pytest

from reliabudget.analysis.result import evaluate
from reliabudget.design.blocks import OUTCOMES, Code, Gate
from tests.random_workflows import GATED, random_workflow
from tests.storm_model import prism_program, storm_figures
from tests.worked_cases import CASES, design_of, expected_of


def retried_with_a_send(flow):
    """Few random designs retry something that cannot be undone."""
    send = Code("Send", p=0.9, irreversible=True, idempotent=0.3)
    gate = Gate("Around", catch=0.7, false_alarm=0.1, steps=[*flow.steps, send])
    return flow.replace(name=f"{flow.name}, retried", steps=[gate])


CORE = [case for case in CASES if case.parent.name == "core"]
DRAWN = [random_workflow(seed, kinds=GATED, correlation=0, depth=2) for seed in range(60)]
DRAWN += [
    retried_with_a_send(random_workflow(seed, kinds=GATED, correlation=0, depth=0)) for seed in range(12)
]
# Storm's states multiply with nesting, and the largest of these would take it minutes.
FLOWS = [flow for flow in DRAWN if prism_program(flow).count("\n") < 130]


@pytest.mark.parametrize("flow", FLOWS, ids=lambda flow: flow.name)
def test_storm_agrees_on_random_gated_workflows(flow, tmp_path):
    expected, result = storm_figures(flow, tmp_path), evaluate(flow)
    assert {name: getattr(result, name) for name in expected} == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("figure", [*OUTCOMES, "policy_violation"])
def test_the_random_workflows_reach_every_outcome(figure):
    assert sum(0.001 < getattr(evaluate(flow), figure) < 0.999 for flow in FLOWS) >= 5


@pytest.mark.parametrize("case", CORE, ids=lambda case: case.stem)
def test_the_translation_gives_the_worked_cases(case, tmp_path):
    expected = expected_of(case)
    figures = storm_figures(design_of(case), tmp_path)
    del figures["seconds"]
    assert figures == pytest.approx({name: expected[name] for name in figures}, abs=1e-9)
