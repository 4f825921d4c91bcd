import json
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import vl_convert

import reliabudget as rb
from reliabudget.design.files.shipped import example_names
from tests.random_workflows import random_workflow

AWKWARD = "</script><b>\"請求\" & '$x$'"
EXTREMES = {
    "empty": [],
    "never and always": [rb.Model(AWKWARD, p=0), rb.Model("b", p=1)],
    "too small for a float": [rb.Model("a", p=0.5, repeat=10**9)],
    "200 steps": [rb.Model("same", p=0.99)] * 200,
}


def texts(chart, validate=False):
    """Every label of a chart, once it is really drawn. Checking it against the schema takes far longer."""
    svg = vl_convert.vegalite_to_svg(json.dumps(chart.to_dict(validate=validate), allow_nan=False))
    assert "NaN" not in svg
    return [node.text or "" for node in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


@pytest.mark.slow
@pytest.mark.parametrize("steps", EXTREMES.values(), ids=EXTREMES)
def test_every_chart_of_a_design_draws_at_the_extremes(steps):
    flow = rb.Workflow(steps=steps)
    for make in (
        rb.charts.on_course,
        rb.charts.budget,
        rb.charts.compounding,
        rb.charts.consistency,
        rb.charts.correlation,
        rb.charts.tornado,
    ):
        chart = make(flow)
        drawn = texts(chart, validate=True)
        assert chart.title in drawn and len(drawn) < 50


def test_the_tornado_names_each_guess_and_marks_the_worse_end_of_the_range():
    """A guess of 90% moves from half to twice its odds of 9."""
    drawn = texts(rb.charts.tornado(rb.Workflow(steps=[rb.Model("Read", p=0.9)])))
    assert {"As designed: 90%", "Target: 95%", f"The worse end of its range: {4.5 / 5.5:.1%}"} <= set(drawn)


def test_names_show_as_typed():
    flow = rb.Workflow(AWKWARD, steps=[rb.Model(AWKWARD, p=0.9)])
    assert AWKWARD in texts(rb.charts.budget(flow))
    assert AWKWARD in "".join(ElementTree.fromstring(rb.charts.flow(flow).svg).itertext())


def test_the_budget_chart_shows_the_budget_table():
    flow = rb.example("refund")
    bars = {bar["row"][3:]: bar["to"] for bar in rb.charts.budget(flow).to_dict()["datasets"]["bars"]}
    table = rb.evaluate(flow).budget
    steps = table[table.kind != "gate"]
    assert bars == pytest.approx(
        {"Whole design": steps.share.sum(), **dict(zip(steps.name, steps.share, strict=True))}
    )


def test_advice_charts():
    flow = rb.example("invoice-agent")
    allocated = rb.allocate(flow, "least_change")
    assert "Allowed (lower)" in texts(rb.charts.allocation(flow, allocated))
    plans = rb.gate_plans(rb.assume_repeats(flow, 0, 0), 3, catch=0.8, cost=0.01)
    assert "3 gates" in texts(rb.charts.gate_plans(plans))
    assert "Invoice agent (2)" in texts(rb.charts.comparison(flow, allocated))


@pytest.mark.slow
def test_charts_of_measurements():
    random = np.random.default_rng(0)
    lengths = np.geomspace(1, 500, 60)
    table = pd.DataFrame(
        {
            "task_id": range(60),
            "n": 4,
            "successes": random.binomial(4, 1 / (1 + lengths / 30)),
            "task_length": lengths,
        }
    )
    runs = rb.read_runs(table)
    assert "forecast of pass^k" in texts(rb.charts.runs(runs, 8))
    assert "Calibrated design" in texts(rb.charts.calibration(rb.calibrate(rb.example("chain"), runs)))
    assert any(text.startswith("80% at") for text in texts(rb.charts.task_horizons(rb.task_horizons(runs))))
    assert "Reliability as tasks get longer" in texts(rb.charts.decay_curve(rb.decay_curve(runs, 2)))
    assert "Threshold" in texts(rb.charts.meltdowns(rb.meltdowns([list("aaabcdea"), list("abababab")])))
    grid = pd.concat(
        table.assign(perturbation=level, fault_rate=rate) for level in (0, 0.1) for rate in (0, 0.2)
    )
    assert "Fault rate" in texts(rb.charts.stress_surface(rb.stress_surface(rb.read_systems(grid))))


def test_a_chart_shows_as_a_picture_and_saves_for_slides(tmp_path):
    chart = rb.charts.on_course(rb.example())
    assert chart._repr_mimebundle_()[0]["image/png"].startswith(b"\x89PNG")
    chart.save(tmp_path / "chart.svg")
    assert "Target 95%" in (tmp_path / "chart.svg").read_text()


@pytest.mark.parametrize(
    "flow",
    [*map(rb.example, example_names()), *map(random_workflow, range(3)), rb.Workflow(steps=[])],
    ids=lambda f: f.name,
)
def test_the_diagram_has_a_box_for_every_block(flow):
    boxes = ElementTree.fromstring(rb.charts.flow(flow).svg).findall(".//*[@data-at]")
    assert len(boxes) == flow.blocks_inside


def test_every_figure_in_the_budget_chart_is_a_percentage_of_the_budget():
    """Against a target of 95%, a step at 85% spends ln 0.85 / ln 0.95 of it."""
    chart = rb.charts.budget(rb.Workflow(steps=[rb.Model("Read", p=0.85), rb.Code("Pay", p=0.99)]))
    figures = [text for text in texts(chart) if any(map(str.isdigit, text))]
    assert figures == ["336% of budget", "317% of budget", "20% of budget"]


def test_a_design_given_for_a_plan_gets_a_hint():
    with pytest.raises(rb.InputError, match=r"rb\.plan\(flow\)"):
        rb.charts.frontier(rb.example())
