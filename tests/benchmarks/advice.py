"""Advice at 200 steps, against one check of success by Storm. Run: python -m tests.benchmarks.advice"""

from reliabudget.advice.levers import Assumptions

import reliabudget as rb
from reliabudget.advice.allocation import METHODS
from reliabudget.advice.suggestions import suggest
from reliabudget.analysis.assessment import assess
from tests.benchmarks.harness import gated_chain, markdown_table, median_seconds, timed_storm


def main():
    gated = gated_chain(200)
    bare = gated.replace(steps=[step for gate in gated.steps for step in gate.steps])
    _, storm = timed_storm(gated)
    jobs = {
        "Rank all fixes": rb.rank_fixes,
        **{
            f"Allocate: {method}": lambda flow, method=method: rb.allocate(flow, method) for method in METHODS
        },
        "Findings": rb.review,
        "Suggestions": lambda flow: suggest(assess(flow), Assumptions()),
        "Place 10 gates": lambda flow: rb.place_gates(flow, 10, catch=0.9),
    }
    rows = []
    for name, job in jobs.items():
        times = [median_seconds(job, lambda flow=flow: flow) for flow in (gated, bare)]
        cells = [f"{1000 * each:.0f} ms, {each / storm:.1f}×" for each in times]
        rows.append([name, *cells, "yes" if max(times) <= 5 * storm else "no"])
    print(f"Storm's single check: {1000 * storm:.0f} ms")
    print(markdown_table(["Job", "200 steps in 20 gates", "200 bare steps", "Within 5× of Storm"], rows))


if __name__ == "__main__":
    main()
