import pytest
from pytest import approx

import reliabudget as rb
from reliabudget.analysis.result import evaluate
from reliabudget.design.blocks import Code, Gate, Loop, Model, Workflow
from reliabudget.design.repeats import assume_repeats
from reliabudget.evidence.calibration import calibrate
from reliabudget.evidence.kinds.results import read_runs
from reliabudget.words import points

ONE_STEP = Workflow(steps=[Model("Agent", p=0.9)])


def by_correlation(flow, runs):
    """With no failure that lasts, so that correlation alone explains what repeats."""
    return calibrate(assume_repeats(flow, 0, 0), runs, by="correlation")


@pytest.mark.parametrize(("steps", "correlation"), [(1, 0.59), (20, 0.27)])
def test_airline_fits_a_smaller_correlation_in_a_longer_chain(airline, steps, correlation):
    fit = by_correlation(Workflow(steps=[Model("Step", p=0.95, repeat=steps)]), airline)
    result = evaluate(fit.workflow)
    assert fit.matched
    assert fit.correlation == approx(correlation, abs=0.005)
    assert [result.success, result.pass_hat(2)] == approx([0.42, airline.pass_hat(2)], abs=1e-6)
    assert fit.table["predicted"].tolist() == approx([result.pass_hat(k) for k in (1, 2, 3, 4)])


@pytest.mark.slow
def test_only_model_steps_and_loops_are_scaled_and_all_alike(airline):
    gate = Gate("Check", catch=0.8, steps=[Model("Find", p=0.9, source="guess")])
    flow = Workflow(steps=[gate, Loop("Work", p=0.99, turns=10), Code("Save", p=0.99)])
    fit = calibrate(calibrate(flow, airline).workflow, airline)
    gate, loop, code = fit.workflow.steps
    assert fit.scale == approx(1, abs=1e-5)
    assert (1 - gate.steps[0].p) / (1 - loop.p) == approx(10)
    assert (gate.steps[0].basis, gate.steps[0].source) == ("calibrated", "guess")
    assert airline.name in gate.steps[0].p.origin
    assert code == flow.steps[2]


@pytest.mark.parametrize(
    ("flow", "passes", "why"),
    [
        (ONE_STEP, [4, 4, 4, 4, 0], "more consistent than any correlation"),
        (ONE_STEP, [2, 2, 2, 2], "less consistent than independent"),
        (
            Workflow(steps=[Model("Agent", p=0.9), Code("Save", p=0.5)]),
            [4, 3],
            "Even with perfect model steps",
        ),
        (Workflow(steps=[Code("Save", p=0.5)]), [4, 3], "nothing to scale"),
    ],
)
def test_a_miss_says_how_far_and_why(runs_of, flow, passes, why):
    fit = by_correlation(flow, runs_of(passes, 4))
    assert not fit.matched
    assert why in fit.notes[0]
    gap = fit.table["gap"][fit.table["gap"].abs() > 5e-4].iloc[0]
    assert points(gap) in fit.notes[0]


def test_one_trial_a_task_leaves_correlation_alone(runs_of):
    fit = by_correlation(ONE_STEP.replace(correlation=0.3), runs_of([1, 1, 1, 0], 1))
    assert (fit.matched, fit.correlation, fit.scale) == (True, 0.3, approx(2.5))


def test_one_steps_systematic_is_the_repeat_rate_of_the_runs(airline):
    fit = calibrate(ONE_STEP, airline)
    [step] = fit.workflow.steps
    assert (step.p, step.systematic) == approx((0.42, (airline.pass_hat(2) - 0.42**2) / (0.42 * 0.58)))
    assert (fit.matched, fit.correlation, step.basis) == (True, 0, "calibrated")


@pytest.mark.parametrize(("stated", "end"), [((0, 0.2), 1), ((0.9, 1), 0)])
@pytest.mark.slow
def test_each_systematic_moves_the_same_share_of_the_way(airline, stated, end):
    gate = Gate("Check", catch=0.8, steps=[Model("Find", p=0.9, systematic=stated[0])])
    loop = Loop("Work", p=0.99, turns=10, systematic=stated[1])
    fit = calibrate(
        Workflow(steps=[gate, loop, Code("Save", p=0.99)], correlation=0.1), airline, "systematic"
    )
    gate, loop, code = fit.workflow.steps
    first, second = (
        (end - new.systematic) / (end - old) for new, old in zip((*gate.steps, loop), stated, strict=True)
    )
    assert 0 < first == approx(second) and first < 1
    result = evaluate(fit.workflow)
    assert [result.success, result.pass_hat(2)] == approx([0.42, airline.pass_hat(2)], abs=1e-6)
    assert (fit.correlation, code) == (0.1, Code("Save", p=0.99))


@pytest.mark.parametrize(("passes", "end"), [([4, 4, 0, 0], 1), ([2, 2, 2, 2], 0)])
def test_a_pass_2_out_of_reach_takes_the_nearest_end(runs_of, passes, end):
    flow = Workflow(steps=[Model("Agent", p=0.9, systematic=0.5), Code("Save", p=0.9)])
    fit = calibrate(flow, runs_of(passes, 4), by="systematic")
    assert (fit.matched, fit.workflow.steps[0].systematic) == (False, end)
    assert "so that was taken" in fit.notes[0]


def test_only_the_fit_by_correlation_flatters_a_longer_chain_and_it_warns(airline):
    flow = Workflow(steps=[Model("Turn", p=0.95, repeat=20)])
    fits = calibrate(flow, airline), by_correlation(flow, airline)
    longer = [evaluate(fit.workflow.replace(steps=fit.workflow.steps * 3)).success for fit in fits]
    assert longer[0] == approx(0.42**3) and longer[1] > 0.2
    assert ["20 cases of 20" in repr(fit) for fit in fits] == [False, True]


def test_the_notes_carry_the_runs_own():
    runs = read_runs(b"task,success\na,1\na,error\nb,1\nb,1\n")
    assert runs.notes and set(runs.notes) < set(calibrate(ONE_STEP, runs, by="systematic").notes)


def test_a_measurement_that_the_fit_replaces_is_named_and_stays_on_record():
    flow = rb.Workflow(steps=[rb.Model("Read", p="177/180"), rb.Model("Reply", p=0.9)])
    runs = rb.read_runs(b"task,n,successes\nA,4,4\nB,4,3\nC,4,2\n")
    fit = rb.calibrate(flow, runs)
    assert [note for note in fit.notes if "“Read”" in note and "“Reply”" not in note]
    for read, reply in (fit.workflow.steps, rb.calibrate(fit.workflow, runs).workflow.steps):
        assert read.origin == f"{reply.origin}; it was measured at 177/180"
    assert rb.interval(fit.workflow) == pytest.approx((runs.pass_hat(1, 0.9).low, runs.pass_hat(1, 0.9).high))
