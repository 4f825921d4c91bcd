import math
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from reliabudget.design.blocks import (
    OUTCOMES,
    Approval,
    Branch,
    Code,
    Gate,
    Lane,
    Loop,
    Model,
    Parallel,
    Path,
    Workflow,
)
from reliabudget.design.errors import InputError
from reliabudget.model.dice import BATCH
from reliabudget.model.simulation import MOST_RUNS, most_runs, percentiles, simulate, step_load
from tests.random_workflows import random_workflow
from tests.worked_cases import CASES, design_of, expected_of

MILLION_STEP_VOTE = Workflow(
    steps=[Model("Move", p=0.9978, ahead_by=3, systematic=0, repeat=1_048_575, cost=1)]
)


def flow_of(*steps):
    return Workflow(steps=steps)


def lanes(*bodies, **fields):
    return Parallel("Lanes", lanes=[Lane("Lane", steps=body) for body in bodies], **fields)


def nested_gates(levels, retries):
    block = Model("Step", p=0.9)
    for _ in range(levels):
        block = Gate("Check", catch=0.9, retries=retries, steps=[block])
    return block


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.parent.name}/{case.stem}")
@pytest.mark.slow
def test_runs_agree_with_the_worked_cases(case):
    expected = expected_of(case)
    flow = design_of(case)
    runs = simulate(flow, runs=min(20_000, most_runs(flow) // 100))
    for outcome, count in runs.outcome.value_counts().items():
        assert binomtest(count, len(runs), expected[outcome]).pvalue > 1e-5, outcome
    assert runs.cost.mean() == pytest.approx(expected["cost"], abs=4.5 * runs.cost.sem() + 1e-9)


def test_there_is_a_row_for_each_run_across_batches():
    runs = simulate(flow_of(Model("Step", p=0.5)), runs=2 * BATCH + 3)
    assert list(runs.columns) == ["outcome", "cost", "seconds", "wall_seconds"]
    assert runs.index.equals(pd.RangeIndex(2 * BATCH + 3))
    assert tuple(runs.outcome.cat.categories) == OUTCOMES
    assert list(runs.outcome[:BATCH]) != list(runs.outcome[BATCH : 2 * BATCH])


@pytest.mark.parametrize("play", [simulate, step_load])
def test_the_seed_decides_the_runs(play):
    flow = random_workflow(3)
    assert play(flow, 500, seed=7).equals(play(flow, 500, seed=7))
    assert not play(flow, 500, seed=7).equals(play(flow, 500, seed=8))


def test_an_empty_workflow_always_succeeds_for_nothing():
    runs = simulate(flow_of(), runs=2)
    assert runs.to_numpy().tolist() == [["success", 0, 0, 0]] * 2
    assert step_load(flow_of()).empty


def test_lanes_overlap_on_the_clock_and_add_up_in_work():
    inner = lanes([Code("B", seconds=4)], [Code("C", seconds=1, repeat=6)])
    outer = lanes([Code("A", seconds=5)], [inner, Code("D", seconds=1)], [], repeat=2)
    run = simulate(flow_of(Code("First", seconds=2), outer), runs=1).iloc[0]
    assert (run.seconds, run.wall_seconds) == (2 + 2 * 16, 2 + 2 * 7)


def test_the_slowest_lane_of_each_run_sets_its_clock():
    retried = Gate("Retry", catch=0, retries=9, steps=[Code("Flaky", p=0.5, seconds=1)])
    runs = simulate(flow_of(lanes([retried], [Code("Steady", seconds=2.5)])), runs=1_000)
    assert runs.wall_seconds.equals((runs.seconds - 2.5).clip(lower=2.5))
    assert runs.wall_seconds.nunique() > 3


def test_a_final_outcome_in_a_lane_spares_the_lanes_after_it():
    stop = Approval("Stop", catch=1, false_alarm=1, cost=1, seconds=3)
    block = lanes([Code("Before", cost=10, seconds=5)], [stop], [Code("After", cost=100, seconds=9)])
    assert simulate(flow_of(block), runs=1).iloc[0].tolist() == ["escalated", 11, 8, 5]


def test_a_skipped_approval_is_not_paid_for_and_stops_nothing():
    approval = Approval("Look", catch=1, skipped=0.5, cost=1)
    runs = simulate(flow_of(Model("Wrong", p=0), approval), runs=200)
    assert set(zip(runs.outcome, runs.cost, strict=True)) == {("escalated", 1), ("silent_failure", 0)}


def test_copies_after_a_raise_never_run():
    runs = simulate(flow_of(Code("Flaky", p=0.75, cost=1, repeat=5_000)), runs=2_000)
    assert runs.cost.mean() == pytest.approx(4, abs=0.3)


def test_an_even_vote_takes_its_margin_squared():
    runs = simulate(flow_of(Model("Toss", p=0.5, ahead_by=6, systematic=0, cost=1)))
    assert runs.cost.mean() == pytest.approx(36, abs=4.5 * runs.cost.sem())
    assert runs.cost.min() == 6


def test_the_million_step_vote_plays_for_a_few_runs():
    runs = simulate(MILLION_STEP_VOTE, runs=3)
    assert (runs.cost / 1_048_575).tolist() == pytest.approx([3.0133] * 3, abs=1e-3)


def test_percentiles_are_values_that_runs_had():
    paths = [
        Path("Quick", share=0.95, steps=[]),
        Path("Slow", share=0.05, steps=[Code("Wait", cost=2, seconds=60)]),
    ]
    assert percentiles(flow_of(Branch("Route", paths=paths)), 2_000) == [(50, 0, 0), (90, 0, 0), (99, 2, 60)]


def test_retries_multiply_the_load_inside_their_gate_only():
    twin = Code("Call", p=0.5)
    gate = Gate("Retry", catch=0, retries=2, steps=[twin], fallback=[Code("Spare")])
    table = step_load(flow_of(Code("Before"), gate, twin), runs=BATCH + 5_000)
    assert table.name.tolist() == ["Before", "Call", "Spare", "Call"]
    assert table.one_pass_calls.tolist() == [1, 1, 0, 1]
    assert table.mean_calls.tolist() == pytest.approx([1, 1.75, 0.125, 1], abs=0.015)
    assert table.p99_calls.tolist() == [1, 3, 1, 1]
    assert table.multiplier.tolist() == pytest.approx([1, 1.75, math.inf, 1], abs=0.015)


def test_nested_retries_multiply_each_other():
    inner = Gate("Inner", catch=0, retries=2, steps=[Code("Down", p=0)])
    table = step_load(flow_of(Gate("Outer", catch=0, retries=3, steps=[inner]), Code("Never")), runs=10)
    assert table.multiplier.tolist() == [12, 0]


def test_one_pass_counts_repeats_turns_and_shares():
    paths = [
        Path("Long", share=0.25, steps=[Loop("Agent", p=0.9, turns=8)]),
        Path("Short", share=0.75, steps=[Model("Vote", p=0.9, ahead_by=3, repeat=2)]),
        Path("Unused", share=0, steps=[Code("Idle")]),
    ]
    table = step_load(flow_of(Branch("Route", paths=paths, repeat=3)))
    assert table.kind.tolist() == ["loop", "model", "code"]
    assert table.one_pass_calls.tolist() == [6, 4.5, 0]
    assert table.multiplier.tolist() == pytest.approx([1, 1, 1], abs=0.04)


@pytest.mark.parametrize("play", [simulate, step_load])
@pytest.mark.parametrize(
    ("field", "value"),
    [("runs", bad) for bad in (0, -1, 2.5, True, None, "many", math.nan, MOST_RUNS + 1)]
    + [("seed", bad) for bad in (-1, 0.5, None, "lucky")],
)
def test_bad_runs_and_seeds_are_refused_by_name(play, field, value):
    with pytest.raises(InputError, match=f"{field}: must be a whole number"):
        play(flow_of(), **{field: value})


def test_whole_numbers_of_any_type_will_do():
    assert len(simulate(flow_of(), runs=1e3, seed=np.int64(4))) == 1_000


@pytest.mark.parametrize("play", [simulate, step_load])
def test_too_many_runs_are_refused_with_a_number_that_fits(play):
    assert most_runs(MILLION_STEP_VOTE) == 10**9 // (3 * 1_048_575) == 317
    with pytest.raises(InputError, match="runs=31, or at most 317"):
        play(MILLION_STEP_VOTE, runs=318)
    with pytest.raises(InputError, match="Too few fit to tell anything: lower its repeat"):
        play(flow_of(Model("Step", p=0.9, repeat=10**9)))


@pytest.mark.parametrize(
    "block",
    [
        nested_gates(20, retries=100),
        nested_gates(3, retries=100),
        Gate("Empty", catch=1, steps=[], repeat=10**9),
        Gate("Spare", catch=1, steps=[], fallback=[Approval("Look", catch=1, repeat=10**9)]),
        Model("Vote", p=0.9, ahead_by=2, repeat=10**9),
        Loop("Agent", p=0.9, turns=10_000, repeat=101),
        lanes([], repeat=10**9),
        Branch("Route", paths=[Path("Only", share=1, steps=[])], repeat=10**9),
    ],
    ids=lambda block: block.name,
)
def test_a_run_that_could_be_endless_is_refused(block):
    with pytest.raises(InputError, match=r"too long to simulate.*Lower its repeat"):
        simulate(flow_of(block), runs=1)


@pytest.mark.parametrize(
    "block",
    [
        nested_gates(6, retries=3),
        nested_gates(2, retries=100),
        Gate("Check", catch=1, retries=2, steps=[Model("Step", p=0.99)] * 9_999),
        Gate("Check", catch=1, retries=5, steps=[Loop("Agent", p=0.99, turns=10_000)]),
    ],
)
def test_large_but_ordinary_workflows_fit_the_default_runs(block):
    assert most_runs(flow_of(block)) >= 10_000


def test_memory_does_not_grow_with_runs_times_steps():
    gate = Gate(
        "Check", catch=0.9, retries=2, steps=[Model("Step", p=0.99, cost=1, seconds=1)] * 10, repeat=5
    )
    tracemalloc.start()
    try:
        runs = simulate(flow_of(gate), runs=150_000)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert runs.memory_usage().sum() < peak < 30e6
