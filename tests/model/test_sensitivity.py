import math

import numpy as np
import pytest
from scipy.stats import binomtest

import reliabudget as rb
from reliabudget.analysis.sensitivity import SWUNG, sensitivity_of
from reliabudget.analysis.varying import with_value
from reliabudget.design.blocks import HARMS, OUTCOMES
from tests.random_workflows import GATED, random_workflow


def evaluated(flow, figure):
    result = rb.evaluate(flow)
    if figure == "total_cost":
        return result.cost + sum(getattr(result, key) * flow.outcome_costs.get(key, 0) for key in OUTCOMES)
    return sum(getattr(result, key) for key in (HARMS if figure == "harm" else [figure]))


def near_its_limit(flow, figure):
    now = evaluated(flow, figure)
    if figure == "success":
        return flow.replace(target=min(max(now * 1.02, 1e-6), 0.999))
    return flow if figure in ("harm", "total_cost") else flow.replace(limits={figure: now * 0.97})


@pytest.mark.parametrize("seed", range(16))
@pytest.mark.slow
def test_every_figure_is_that_of_the_one_change(seed):
    figure = [*SWUNG, *["success"] * 4][seed % 12]
    shape = (
        {"depth": 1, "correlation": 0.4, "kinds": GATED} if seed % 11 == 0 else {"depth": 2, "correlation": 0}
    )
    flow = near_its_limit(random_workflow(seed, **shape), figure)
    found = sensitivity_of(flow, figure)
    close = {"rel": 2e-6, "abs": 1e-6} if flow.correlation else {"rel": 1e-9, "abs": 1e-13}
    assert found.value == pytest.approx(evaluated(flow, figure), **close)
    for swing in found.swings[:: 1 + len(found.swings) // 4]:

        def at(value, swing=swing):
            return evaluated(with_value(flow, swing.input, value), figure)

        assert (swing.at_low, swing.at_high) == pytest.approx((at(swing.low), at(swing.high)), **close)
        if swing.break_even is not None:
            assert at(swing.break_even) == pytest.approx(found.limit, **close)
        elif found.limit:
            assert len({at(value) > found.limit for value in (0, 0.4, 0.8, 1)}) == 1


def test_each_kind_of_number_moves_over_its_own_range():
    steps = [
        rb.Model("Counted", p="47/50"),
        rb.Model("Range", p="80% to 98%"),
        rb.Model("Bare", p=0.9),
        rb.Model("Measured", p=0.99, basis="measured"),
        rb.Code("Certain"),
    ]
    table = rb.sensitivity(rb.Workflow(steps=steps, target=0.75)).set_index("name")
    assert list(table.index) == ["Range", "Bare", "Counted", "Measured"]
    assert list(table.range_from) == ["stated", "our assumption", "counts", "none"]
    assert list(table.basis) == ["assumed", "assumed", "measured", "measured"]
    wilson = binomtest(47, 50).proportion_ci(0.9, "wilson")
    assert table[["low", "high"]].to_numpy() == pytest.approx(
        np.array([(0.8, 0.98), (9 / 11, 18 / 19), wilson, (0.99, 0.99)])
    )
    assert table.break_even["Bare"] == pytest.approx(0.75 / (0.94 * 0.99 * 14 / 15))


def test_a_break_even_is_missing_without_a_limit_or_out_of_reach():
    flow = rb.Workflow(steps=[rb.Model("Good", p=0.99), rb.Model("Poor", p=0.8)], target=0.9)
    assert rb.sensitivity(flow).break_even.tolist() == pytest.approx([0.9 / 0.99, math.nan], nan_ok=True)
    assert rb.sensitivity(flow, "silent_failure").break_even.isna().all()


def test_a_figure_that_rises_and_falls_gives_the_nearer_break_even():
    vote = rb.Model("Vote", p=0.95, ahead_by=3, systematic=0, cost=1)  # A close vote takes the most samples.
    for p, side in ((0.95, 1), (0.05, -1)):
        flow = rb.Workflow(steps=[vote.replace(p=p)], limits={"cost": 6})
        swing = sensitivity_of(flow, "cost").swings[0]
        assert side * (swing.break_even - 0.5) > 0
        assert swing.passes_above == (side > 0)
        assert rb.evaluate(with_value(flow, swing.input, swing.break_even)).cost == pytest.approx(6)


def test_a_break_even_meets_the_target_however_steep():
    flow = rb.Workflow(steps=[rb.Model("Step", p=0.9, repeat=10**6)], target=0.9)
    [turn] = rb.sensitivity(flow).break_even
    assert 1 - turn == pytest.approx(1 - 0.9**1e-6, rel=1e-6)
    assert rb.evaluate(flow.replace(steps=[flow.steps[0].replace(p=turn)])).meets_target


def test_twins_rest_on_one_guess_and_move_together():
    table = rb.sensitivity(rb.Workflow(steps=[rb.Model("Twin", p="80% to 90%")] * 2))
    assert table.at_low.tolist() == pytest.approx([0.8**2])


def test_other_paths_make_room_for_a_share():
    paths = [
        rb.Path("Person", share=0.2, steps=[rb.Handoff("Off")]),
        rb.Path("Easy", share=0.6, steps=[]),
        rb.Path("Hard", share=0.2, steps=[rb.Model("Think", p=0.5, basis="measured")]),
    ]
    row = rb.sensitivity(rb.Workflow(steps=[rb.Branch("Route", paths=paths)])).set_index("name").loc["Person"]
    assert (row.field, row.high, row.at_high) == ("share", pytest.approx(1 / 3), pytest.approx(2 / 3 * 0.875))


def test_a_design_with_no_chances_gives_an_empty_table():
    table = rb.sensitivity(rb.Workflow(steps=[rb.Code("Certain")]))
    assert table.empty
    assert "break_even" in table


@pytest.mark.parametrize("function", [rb.sensitivity, rb.measuring_plan, rb.charts.tornado])
def test_an_unknown_figure_is_refused_with_the_nearest(function):
    with pytest.raises(rb.InputError, match="total_cost"):
        function(rb.example("refund"), "total costs")
