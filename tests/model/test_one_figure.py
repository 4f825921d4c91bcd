"""What repeats is typical by default, and one range stands behind every verdict."""

import json

import pytest
from typer.testing import CliRunner

import reliabudget as rb
from reliabudget.cli import commands

RETRIED = rb.Workflow(
    target=0.95, steps=[rb.Gate("Tests", catch=0.95, retries=3, steps=[rb.Model("Fix", p=0.7)])]
)


def checked(flow, folder, *flags):
    rb.save(flow, folder / "design.yaml")
    return CliRunner().invoke(commands, ["check", str(folder / "design.yaml"), *flags])


def chain(*chances, **fields):
    return rb.Workflow(steps=[rb.Model(f"Step {i}", p=p) for i, p in enumerate(chances)], **fields)


def test_a_gate_is_judged_with_typical_repeats_and_the_textbook_is_one_step_away(tmp_path):
    typical, textbook = checked(RETRIED, tmp_path), checked(rb.assume_repeats(RETRIED, 0, 0), tmp_path)
    assert (typical.exit_code, textbook.exit_code) == (1, 0)
    assert "77.4%" in typical.output
    assert "97.3%" in textbook.output


def test_check_gives_the_range(tmp_path):
    ends = rb.interval(RETRIED)
    assert all(f"{100 * end:.3g}%" in checked(RETRIED, tmp_path).output for end in ends)
    [success] = json.loads(checked(RETRIED, tmp_path, "--json").output)["requirements"]
    assert success["range"] == pytest.approx(ends)


def test_each_default_is_one_guess_and_a_bare_chain_shows_neither():
    twice = RETRIED.replace(steps=[*RETRIED.steps, RETRIED.steps[0].replace(name="Review")])
    fields = list(rb.sensitivity(twice).field)
    assert (fields.count("systematic"), fields.count("same_verdict")) == (1, 1)
    assert set(rb.sensitivity(chain(0.9, 0.95)).field) == {"p"}


def test_guesses_err_together():
    worse, better = 0.95 / (0.95 + 2 * 0.05), 0.95 / (0.95 + 0.05 / 2)
    assert rb.interval(chain(0.95, 0.95)) == pytest.approx((worse**2, better**2))
    twenty = chain(*[0.95] * 20)
    assert rb.interval(twenty) == pytest.approx((worse**20, better**20)) == rb.evaluate(twenty).range


def test_guesses_are_turned_so_that_their_worse_ends_meet():
    def approved(p, false_alarm):
        return rb.Workflow(
            steps=[rb.Model("Work", p=p), rb.Approval("Look", catch=0.8, false_alarm=false_alarm)]
        )

    assert rb.interval(approved("90% to 98%", "1% to 10%")) == pytest.approx((0.9 * 0.9, 0.98 * 0.99))


def test_alike_steps_have_the_range_of_a_repeat():
    repeated = rb.Workflow(steps=[rb.Model("Step", p=0.95, repeat=4)])
    assert rb.interval(chain(*[0.95] * 4)) == pytest.approx(rb.interval(repeated))


def test_measured_numbers_are_drawn_apart():
    low, high = rb.interval(chain(*["190/200"] * 10))
    one_low, one_high = rb.interval(chain("190/200"))
    assert high - low < (one_high**10 - one_low**10) / 2


def test_the_verdict_tells_surely_from_as_stated_and_then_names_what_to_measure():
    sure, stated = (rb.evaluate(chain("93% to 99%", 0.999, target=target)) for target in (0.9, 0.95))
    assert (sure.meets_target, sure.surely_meets_target) == (True, True)
    assert (stated.meets_target, stated.surely_meets_target) == (True, False)
    assert "surely meets" in sure.verdict
    assert "Measure" not in sure.verdict
    assert "as stated" in stated.verdict
    assert "Measure “Step 0”" in stated.verdict


def test_a_limit_on_seconds_says_that_it_is_on_the_average(tmp_path):
    slow = rb.Gate("Retry", catch=1, retries=3, steps=[rb.Model("Call", p=0.8, seconds=10)])
    assert "on average" in checked(rb.Workflow(limits={"seconds": 15}, steps=[slow]), tmp_path).output


def test_an_empty_design_passes_nothing(tmp_path):
    assert checked(rb.Workflow(steps=[]), tmp_path).exit_code != 0
    assert not rb.evaluate(rb.Workflow(steps=[])).meets_target


def runs_of(*tasks):
    rows = [f"task {i},{trials},{passes}" for i, (passes, trials) in enumerate(tasks)]
    return rb.read_runs("\n".join(["task,n,successes", *rows]).encode())


@pytest.mark.parametrize(("passes", "tasks"), [(55, 60), (12, 12)])
def test_a_design_calibrated_to_few_runs_is_as_unsure_as_they_are(passes, tasks):
    runs = runs_of(*[(int(i < passes), 1) for i in range(tasks)])
    flow = rb.calibrate(rb.example("refund"), runs).workflow
    assert rb.interval(flow)[0] <= runs.pass_hat(1, 0.9).low + 1e-6
    assert "too few runs to tell" in rb.evaluate(flow).verdict
    assert "too few runs to tell" in rb.measuring_plan(flow).summary


def test_calibration_reads_a_task_that_keeps_failing_as_a_lasting_failure():
    runs = runs_of(*[(4, 4)] * 20, *[(2, 4)] * 5, *[(0, 4)] * 5, (0, 1), (0, 1))
    fit = rb.calibrate(chain(0.9), runs)
    assert (fit.by, fit.workflow.correlation, fit.matched) == ("systematic", 0, True)


@pytest.mark.parametrize(
    ("fields", "question"),
    [
        ({"runs_per_month": "10.000", "steps": []}, "Write 10000 or 10"),
        ({"steps": [{"kind": "model", "name": "Step", "p": "0.9 to 98%"}]}, "both ends a % sign"),
        ({"steps": [{"kind": "model", "name": "Step", "p": "90 to 98"}]}, "add a %"),
    ],
)
def test_a_number_with_two_readings_is_asked_about(fields, question):
    with pytest.raises(rb.InputError, match=question):
        rb.Workflow(**fields)


def test_losses_and_prices_follow_one_rule_for_thousands():
    flow = rb.Workflow(outcome_costs={"escalated": "1,000"}, steps=[rb.Code("Pay", cost="2,500")])
    assert (flow.outcome_costs["escalated"], flow.steps[0].cost) == (1000, 2500)
