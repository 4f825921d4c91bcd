"""Seeded sequences of the tools that write numbers. None narrows a doubt without evidence, or touches another."""

import random

import pandas as pd
import pytest
from scipy.special import logit

import reliabudget as rb
from reliabudget.design.edits import rewrite, walk
from reliabudget.design.files.disk import from_bytes, to_bytes

WRITTEN = [
    "47/50",
    "10/10",
    "80% to 99%",
    0.95,
    "190/200",
    {"value": 0.97, "basis": "measured", "origin": "an eval"},
]
STEPS = ["Read", "Match", "Draft"]


def design(dice):
    read, match, draft = (
        rb.Model(
            name,
            p=dice.choice(WRITTEN),
            loud=dice.choice([0, "10% to 30%"]),
            systematic=dice.choice([None, "6/9"]),
        )
        for name in STEPS
    )
    gate = rb.Gate("Check", catch="18/20", false_alarm="1% to 4%", steps=[match])
    return rb.Workflow(target=0.9, steps=[read, gate, draft, rb.Code("Send", p="999/1000")])


def numbers(flow):
    return {(block.name, key): getattr(block, key) for _, block in walk(flow) for key, _ in block.chances()}


def spread(number):
    """The width of its range in log-odds. At 0 or 1 there are none, so there it is only told from no doubt."""
    low, high = number.ends
    return logit(high) - logit(low) if low > 0 and high < 1 else 1e-6 * (high > low)


# Each tool gives the new design, the numbers that it has evidence of, and those that it may move without any.
def typing(flow, dice):
    name, key = dice.choice(list(numbers(flow)))
    typed = rewrite(flow, lambda _, block: block.replace(**{key: 0.85}) if block.name == name else block)
    assert (numbers(typed)[name, key].basis, numbers(typed)[name, key].origin) == ("assumed", "")
    return typed, {(name, key)}, set()


def scaling(flow, dice):
    name = dice.choice(STEPS)
    option = rb.Option("Scale", changes=[{"blocks": name, "scale": {"failures": dice.choice([0.5, 1.5])}}])
    return rb.with_options(flow.replace(options=[option]), "Scale"), set(), {(name, "p")}


def allocating(flow, dice):
    allocated = rb.allocate(
        flow.replace(target=dice.choice([0.85, 0.9])), dice.choice(["equal", "proportional"])
    )
    return allocated, set(), {(name, "p") for name in STEPS}


def grading(flow, dice):
    name = dice.choice(STEPS)
    rows = [(task, name, "yes" if task % dice.choice([7, 11]) else "no") for task in range(40)]
    grades = rb.read_grades(pd.DataFrame(rows, columns=["task", "block", "correct"]))
    return rb.fill_steps(flow, grades).workflow, {(name, "p"), (name, "loud")}, set()


def tracing(flow, dice):
    name = dice.choice(STEPS)
    steps = rb.read_steps(f"step,calls,failures\n{name},5000,{dice.choice([0, 5, 40])}\n".encode())
    traced = rb.fill_steps(flow, steps).workflow
    assert rb.fill_steps(traced, steps).workflow == traced
    before = numbers(flow)
    if before[name, "loud"] == 1:  # Traces see all of its failures.
        return traced, {(name, "p"), (name, "loud")}, set()
    assert (numbers(traced)[name, "p"].basis, numbers(traced)[name, "p"].origin) == (
        before[name, "p"].basis,
        before[name, "p"].origin,
    )
    return traced, {(name, "loud")}, {(name, "p")}


def calibrating(flow, dice):
    passes = dice.choice([40, 48])
    runs = rb.read_runs(pd.DataFrame({"task": range(60), "success": [task < passes for task in range(60)]}))
    calibrated = rb.calibrate(flow, runs).workflow
    if calibrated.steps[0].basis == "calibrated":
        assert rb.interval(calibrated)[0] <= runs.pass_hat(1, 0.9).low + 0.005
    return calibrated, {(name, "p") for name in STEPS}, set()


def reopening(flow, dice):
    return from_bytes(to_bytes(flow, "design.yaml"), "design.yaml"), set(), set()


TOOLS = [typing, scaling, scaling, allocating, grading, tracing, tracing, calibrating, reopening]


@pytest.mark.parametrize("seed", range(12))
def test_no_tool_narrows_a_doubt_without_evidence_or_touches_another_number(seed):
    dice = random.Random(seed)
    flow = design(dice)
    for tool in dice.choices(TOOLS, k=5):
        before = numbers(flow)
        try:
            flow, evidenced, moved = tool(flow, dice)
        except rb.OutOfReach:
            continue
        after = numbers(flow)
        for place in before.keys() - evidenced:
            if place in moved:
                assert spread(after[place]) >= spread(before[place]) - 1e-9, (tool.__name__, place)
            else:
                assert after[place] == before[place], (tool.__name__, place)


@pytest.mark.parametrize(
    ("p", "factor", "expected"), [("80% to 99%", 0.5, None), ("10/10", 4, 0.8), ("10/10", 20, 0)]
)
def test_scaling_keeps_doubt_and_starts_a_clean_count_from_half_a_failure(p, factor, expected):
    step = rb.Model("Step", p=p)
    scaled = step.p.with_failures(factor)
    assert scaled == pytest.approx(1 - factor * (1 - step.p) if expected is None else expected)
    assert scaled.ends[0] < scaled.ends[1]
    assert scaled.basis == "assumed"
