"""The worked cases, whose values come from a separate implementation."""

import pytest

import reliabudget as rb
from tests.worked_cases import CASES, design_of, expected_of


def test_the_cases_are_all_here():
    assert len(CASES) == 87


@pytest.mark.parametrize("path", CASES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_worked_case(path):
    flow = design_of(path)
    result = rb.evaluate(flow)
    budget = result.budget
    expected = expected_of(path)
    found = vars(result) | {
        "pass^8": result.pass_hat(8),
        "pass@8": result.pass_at(8),
        "spend": list(budget.spend[budget.depth == 0]),
        "gain_if_perfect": budget.dropna().set_index("name").gain_if_perfect.to_dict(),
    }
    for key, value in expected.items():
        assert found[key] == pytest.approx(value, abs=1e-6 if flow.correlation else 1e-9), key
