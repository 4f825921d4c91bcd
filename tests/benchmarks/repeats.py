"""How far a gate's predicted outcomes are from what real checks did to real samples."""

import numpy as np
import pandas as pd
from scipy.special import comb

import reliabudget as rb

ATTEMPTS = (2, 3, 5)
OUTCOMES = ("success", "silent_failure", "escalated")
VERDICTS = ["right_passed", "right_rejected", "wrong_passed", "wrong_rejected"]
READINGS = ("Each try a fresh chance", "Typical values", "Measured")


def setups():
    """Each model behind each check, with a row a task."""
    gates = rb.published("gates")
    tasks = gates.loc[gates.index.repeat(gates["tasks"])].reset_index(drop=True)
    return {name: rows[VERDICTS] for name, rows in tasks.groupby("setup", sort=False)}


def as_grades(tasks):
    tries = tasks.reset_index(names="task").melt("task", var_name="verdict", value_name="count")
    work = tries.assign(block="Attempt", correct=tries["verdict"].str.startswith("right"))
    check = work.assign(block="Check", flagged=tries["verdict"].str.endswith("rejected"))
    return rb.read_grades(pd.concat([work, check]))


def what_happened(tasks, attempts):
    """A gate escalates if all the samples that it draws were rejected, and else ends on one that passed."""
    passed = tasks["right_passed"] + tasks["wrong_passed"]
    samples = tasks.sum(axis=1)
    escalated = comb(samples - passed, attempts) / comb(samples, attempts)
    each = (1 - escalated) / passed.clip(lower=1)
    return np.mean([each * tasks["right_passed"], each * tasks["wrong_passed"], escalated], axis=1)


def readings(tasks):
    """The gate three ways. All have the measured p, catch and false alarms."""
    blank = rb.Workflow(steps=[rb.Gate("Check", catch=0.5, steps=[rb.Model("Attempt", p=0.5)])])
    measured = rb.fill_steps(blank, as_grades(tasks)).workflow
    [gate] = measured.steps
    typical = blank.replace(
        steps=[gate.replace(same_verdict=None, steps=[gate.steps[0].replace(systematic=None)])]
    )
    return dict(zip(READINGS, [rb.assume_repeats(typical, 0, 0), typical, measured], strict=True))


def predicted(flow, attempts):
    result = rb.evaluate(flow.replace(steps=[flow.steps[0].replace(retries=attempts - 1)]))
    return np.array([getattr(result, outcome) for outcome in OUTCOMES])


def mean_errors(setups):
    """In points, for each reading and outcome."""
    errors = {reading: [] for reading in READINGS}
    for tasks in setups.values():
        for reading, flow in readings(tasks).items():
            errors[reading] += [abs(predicted(flow, n) - what_happened(tasks, n)) for n in ATTEMPTS]
    return {reading: 100 * np.mean(each, axis=0) for reading, each in errors.items()}


def _table(headings, rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in [headings, ["---"] * len(headings), *rows])


def tables():
    errors = [[name, *(f"{x:.1f}" for x in each)] for name, each in mean_errors(setups()).items()]
    successes = []
    for name, tasks in setups().items():
        flows = readings(tasks)
        [gate] = flows["Measured"].steps
        inputs = [gate.steps[0].p, gate.catch, gate.steps[0].systematic, gate.same_verdict]
        figures = [*(predicted(flow, 5)[0] for flow in flows.values()), what_happened(tasks, 5)[0]]
        successes.append([name, *(f"{x:.2f}" for x in inputs), *(f"{x:.1%}" for x in figures)])
    inputs = ["`p`", "`catch`", "`systematic`", "`same_verdict`"]
    return [
        _table(["Mean error, in points", "Success", "Silent failure", "Escalated"], errors),
        _table(["Success with 5 attempts", *inputs, "Fresh", "Typical", "Measured", "Real"], successes),
    ]


if __name__ == "__main__":
    print("\n\n".join(tables()))
