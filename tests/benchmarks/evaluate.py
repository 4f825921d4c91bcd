"""The evaluator's speed beside Storm's, and how it scales: python -m tests.benchmarks.evaluate"""

import multiprocessing
import resource
import sys
import time
from functools import partial

from reliabudget.analysis.result import evaluate
from reliabudget.design.blocks import OUTCOMES, Branch, Gate, Model, Path, Workflow
from reliabudget.design.repeats import assume_repeats
from reliabudget.model.simulation import simulate
from tests.benchmarks.harness import gated_chain, markdown_table, median_seconds, peak_bytes, timed_storm


def every_figure(flow):
    result = evaluate(flow)
    return [getattr(result, outcome) for outcome in OUTCOMES], result.budget


def evaluation_seconds(steps, correlation=0):
    return median_seconds(every_figure, partial(gated_chain, steps, correlation), least_rounds=7)


def textbook_chain(steps):
    """Storm's model takes every try as a fresh chance, which is the least work for it."""
    return assume_repeats(gated_chain(steps), 0, 0)


def gate_around_branches(count=6):
    def branch(number):
        easy = Path("Easy", share=0.8, steps=[Model(f"Easy {number}", p=0.99)])
        hard = Path("Hard", share=0.2, steps=[Model(f"Hard {number}", p=0.7)])
        return Branch(f"Router {number}", paths=[easy, hard])

    return Workflow(steps=[Gate("Check", catch=0.9, retries=2, steps=[*map(branch, range(count))])])


def storm_seconds(steps):
    flow = textbook_chain(steps)
    storm_says, seconds = timed_storm(flow)
    if abs(storm_says - (success := evaluate(flow).success)) > 1e-9:
        sys.exit(f"At {steps} steps Storm finds {storm_says} and the evaluator {success}.")
    return seconds


def million_runs():
    """Seconds, and the peak memory of the whole process in bytes, libraries included."""
    flow, start = gated_chain(50), time.perf_counter()
    simulate(flow, runs=10**6)
    bytes_in_unit = 1 if sys.platform == "darwin" else 1024
    return time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * bytes_in_unit


def row(what, measured, figure, unit, *, least=0, most=float("inf")):
    goal = f"at least {least}{unit}" if least else f"at most {most}{unit}"
    return what, measured, f"{figure:,.1f}{unit}", goal, "yes" if least <= figure <= most else "NO"


def ms(seconds):
    return f"{seconds * 1e3:,.1f} ms"


def main():
    # First, and in a process of its own, so that nothing else counts in its peak.
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        simulation_seconds, simulation_bytes = pool.apply(million_runs)

    rows, ours = [], {}
    for steps, goal in ((200, 5), (2_000, 50)):
        ours[steps], storm = evaluation_seconds(steps), storm_seconds(steps)
        times = f"{ms(ours[steps])} against {ms(storm)}"
        rows.append(row(f"Faster than Storm, {steps:,} steps", times, storm / ours[steps], "×", least=goal))

    small, large = ours.values()
    less, more = (peak_bytes(every_figure, gated_chain(steps)) / 1e6 for steps in ours)
    correlated = evaluation_seconds(200, correlation=0.3)
    textbook = median_seconds(every_figure, partial(textbook_chain, 200), least_rounds=7)
    branches = median_seconds(every_figure, gate_around_branches, least_rounds=7)
    rows += [
        row("Typical repeats, 200 steps", f"{ms(textbook)} to {ms(small)}", small / textbook, "×", most=1.5),
        row("A gate around six two-way branches", "64 combinations", branches * 1e3, " ms", most=50),
        row("Time, ten times the steps", f"{ms(small)} to {ms(large)}", large / small, "×", most=15),
        row("Memory, ten times the steps", f"{less:.2f} MB to {more:.2f} MB", more / less, "×", most=15),
        row(
            "Correlation 0.3, 200 steps", f"{ms(small)} to {ms(correlated)}", correlated / small, "×", most=10
        ),
        row(
            "A million runs of 50 steps",
            f"{simulation_seconds:.1f} s",
            simulation_bytes / 1e6,
            " MB",
            most=500,
        ),
    ]
    print(markdown_table(["Benchmark", "Measured", "Figure", "Goal", "Met"], rows))


if __name__ == "__main__":
    main()
