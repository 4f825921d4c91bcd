"""What the benchmarks share: a workflow of any size, ways to measure, and Storm's answer to compare."""

import gc
import statistics
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np

from reliabudget.design.blocks import Gate, Model, Workflow

STEPS_IN_A_GATE = 10


def gated_chain(steps, correlation=0):
    """Gates of ten model steps with two retries. No two steps are alike, so no work can be shared."""
    chances = np.random.default_rng(0).uniform(0.98, 0.999, steps).tolist()
    blocks = [Model(f"Step {i + 1}", p=p, cost=0.01, seconds=2) for i, p in enumerate(chances)]
    bodies = [blocks[start : start + STEPS_IN_A_GATE] for start in range(0, steps, STEPS_IN_A_GATE)]
    gates = [Gate(f"Check {i + 1}", catch=0.9, retries=2, steps=body) for i, body in enumerate(bodies)]
    return Workflow(f"{steps} steps", steps=gates, correlation=correlation)


def median_seconds(work, make_input=lambda: None, *, least_rounds=3, about_seconds=1.0):
    """The median time of `work(input)`. Each round gets a new input, made off the clock: no cache helps."""
    times = []
    while len(times) < least_rounds or (sum(times) < about_seconds and len(times) < 50):
        given = make_input()
        gc.collect()
        start = time.perf_counter()
        work(given)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def peak_bytes(work, given):
    """The most memory that Python and NumPy hold at once for `work(given)`."""
    tracemalloc.start()
    try:
        work(given)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def chain_as_prism(flow):
    """A `gated_chain` as one would write it by hand: a command a step, and only what success depends on."""
    commands, at = [], 0
    lost = flow.blocks_inside + 1
    for gate in flow.steps:
        first = at
        for step in gate.steps:
            commands.append(
                f"[] at={at} -> {step.p}:(at'={at + 1}) + 1-{step.p}:(at'={at + 1})&(wrong'=true);"
            )
            at += 1
        afresh = "(wrong'=false)&(retried'=0)"
        retry = f"(at'={first})&(wrong'=false)&(retried'=retried+1)"
        commands += [
            f"[] at={at} & !wrong -> (at'={at + 1})&{afresh};",
            f"[] at={at} & wrong & retried<{gate.retries} -> "
            f"{gate.catch}:{retry} + 1-{gate.catch}:(at'={lost})&{afresh};",
            f"[] at={at} & wrong & retried={gate.retries} -> (at'={lost})&{afresh};",
        ]
        at += 1
    most_retries = max(gate.retries for gate in flow.steps)
    variables = [
        f"at : [0..{lost}] init 0;",
        "wrong : bool init false;",
        f"retried : [0..{most_retries}] init 0;",
    ]
    ending = [f"[] at>={at} -> true;", "endmodule", f'label "success" = at={at};']
    return "\n".join(["dtmc", "module run", *variables, *commands, *ending])


def storm_success(path):
    """Storm's whole job for one figure: parse a PRISM file, build its model, and check success."""
    import stormpy  # Here, so that it does not count in the memory of benchmarks that never use it.

    program = stormpy.parse_prism_program(str(path))
    questions = stormpy.parse_properties('P=? [F "success"]', program)
    model = stormpy.build_model(program, questions)
    answer = stormpy.model_checking(model, questions[0], only_initial_states=True)
    return float(answer[model.initial_states[0]])


def timed_storm(flow):
    """Storm's success for a `gated_chain`, and its median seconds. Writing the file is not timed."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "chain.prism"
        path.write_text(chain_as_prism(flow))
        return storm_success(path), median_seconds(storm_success, lambda: path)


def markdown_table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
