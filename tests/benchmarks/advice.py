"""Advice at 200 steps, against one evaluation. Run: python -m tests.benchmarks.advice"""

from functools import partial

import reliabudget as rb
from reliabudget.advice.allocation import METHODS
from tests.benchmarks.harness import gated_chain, markdown_table, median_seconds


def main():
    gated = gated_chain(200)
    bare = gated.replace(steps=[step for gate in gated.steps for step in gate.steps])
    jobs = {
        "Evaluate once": rb.evaluate,
        "Findings": rb.review,
        "Rank fixes": rb.rank_fixes,
        "Rank fixes, with what each check must catch": lambda flow: [
            x.must_catch for x in rb.rank_fixes(flow)
        ],
        **{f"Allocate: {method}": partial(rb.allocate, method=method) for method in METHODS},
        "Place 10 gates": partial(rb.place_gates, count=10, catch=0.9),
    }
    rows = [
        [name, *(f"{1000 * median_seconds(job, flow.replace):.0f} ms" for flow in (gated, bare))]
        for name, job in jobs.items()
    ]
    print(markdown_table(["Job", "200 steps in 20 gates", "200 bare steps"], rows))


if __name__ == "__main__":
    main()
