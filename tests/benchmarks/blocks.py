"""The blocks whose size could make them slow: python -m tests.benchmarks.blocks"""

import reliabudget as rb
from reliabudget.analysis.uncertainty import uncertainty
from tests.benchmarks.evaluate import every_figure, ms
from tests.benchmarks.harness import markdown_table, median_seconds


def items(count, correlation):
    body = rb.Gate("Check", catch=0.8, steps=[rb.Model("Read", p=0.98)])
    return rb.Workflow(
        steps=[rb.ForEach("Each", items=count, need="95%", steps=[body])], correlation=correlation
    )


def loop(correlation=0, turns=2_000, **fields):
    fields = {"p": 0.95, "derail_after": 100, "drift": 0.1} | fields
    return rb.Workflow(steps=[rb.Loop("Work", turns=turns, **fields)], correlation=correlation)


def row(what, first, second, work=every_figure):
    times = [median_seconds(work, lambda flow=flow: flow) for flow in (first, second)]
    return what, *map(ms, times), f"{times[1] / times[0]:.1f}×"


if __name__ == "__main__":
    regrounded = {"reground_every": 50, "recover": 0.8}
    rows = [
        row("For each: 10 items, and 10,000", items(10, 0), items(10_000, 0)),
        row("The same, at correlation 0.3", items(10, 0.3), items(10_000, 0.3)),
        row("The loop: no correlation, and 0.3", loop(), loop(0.3)),
        row("The same, re-grounded every 50 turns", loop(**regrounded), loop(0.3, **regrounded)),
        row("Its range, with p as 95/100", loop(p="95/100"), loop(0.3, p="95/100"), uncertainty),
    ]
    print(markdown_table(["Design", "First", "Second", "Ratio"], rows))
