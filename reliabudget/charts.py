"""Results in, Altair charts out. Each shows offline, and `chart.save("name.png")` or ".svg" makes a slide."""

from collections.abc import Sequence

import pandas as pd

from reliabudget.advice.allocation import allowances
from reliabudget.advice.comparison import compare
from reliabudget.advice.placement import GatePlan
from reliabudget.advice.planning import Plan
from reliabudget.analysis.assessment import assess
from reliabudget.analysis.compounding import TypicalStep, typical_step
from reliabudget.analysis.sensitivity import known_figure, sensitivity_of
from reliabudget.analysis.uncertainty import Doubts, uncertainty
from reliabudget.design.arguments import guarded
from reliabudget.design.blocks import Workflow
from reliabudget.design.errors import InputError
from reliabudget.evidence.calibration import Calibration
from reliabudget.evidence.long_tasks import Horizons
from reliabudget.evidence.meltdown import Meltdowns
from reliabudget.evidence.production import ProductionCheck
from reliabudget.evidence.runs import Runs
from reliabudget.views.charts import measured, reliability, spending
from reliabudget.views.charts.chart import Chart, chart_of
from reliabudget.views.charts.diagram import Diagram, flow_diagram
from reliabudget.views.charts.options import frontier_plot
from reliabudget.views.charts.swings import tornado_plot

__all__ = [
    "allocation",
    "budget",
    "calibration",
    "comparison",
    "compounding",
    "consistency",
    "correlation",
    "decay_curve",
    "flow",
    "frontier",
    "gate_plans",
    "meltdowns",
    "on_course",
    "production",
    "runs",
    "stress_surface",
    "task_horizons",
    "tornado",
]


@guarded
def on_course(workflow: Workflow) -> Chart:
    """The chance that a run is still going and right after each block, with its range.

    workflow: the design.

    >>> rb.charts.on_course(rb.example("refund")).title
    'Still on course'
    """
    spread = uncertainty(workflow)
    return chart_of(reliability.course_plot(workflow, spread.band if spread else ()))


@guarded
def budget(workflow: Workflow) -> Chart:
    """Each of the biggest spenders' share of the failure budget.

    workflow: the design.

    >>> rb.charts.budget(rb.example("refund")).title
    'Who spends the failure budget'
    """
    return chart_of(spending.spend_plot(assess(workflow), most=10))


@guarded
def compounding(workflow: Workflow | None = None) -> Chart:
    """pⁿ and the coin-flip horizon at 90, 95 and 99%, and for a workflow's typical step.

    workflow: a design whose typical step is drawn too, if any.

    >>> rb.charts.compounding().title
    'pⁿ and the coin flip'
    """
    return chart_of(
        reliability.compounding_plot(typical_step(workflow) if workflow else TypicalStep(0, 1), height=200)
    )


@guarded
def consistency(workflow: Workflow) -> Chart:
    """pass^k and pass@k against k, beside the independent case.

    workflow: the design.

    >>> rb.charts.consistency(rb.example("refund")).title
    'The same task, tried k times'
    """
    return chart_of(reliability.consistency_plot(workflow))


@guarded
def correlation(workflow: Workflow) -> Chart:
    """Success against correlation, with and without the gates.

    workflow: the design.

    >>> rb.charts.correlation(rb.example("refund")).title
    'Success as steps share more difficulty'
    """
    return chart_of(reliability.correlation_plot(workflow))


@guarded
def tornado(workflow: Workflow, figure: str = "success") -> Chart:
    """How far each number alone could move a figure, with a line for the worse end of its whole range.

    workflow: the design.
    figure: as for `rb.sensitivity`.

    >>> rb.charts.tornado(rb.example("refund")).title
    'Each number alone over its range'
    """
    found = sensitivity_of(workflow, known_figure(figure))
    return chart_of(tornado_plot(found, Doubts(workflow).range(found.metric), most=12))


@guarded
def allocation(workflow: Workflow, allocated: Workflow) -> Chart:
    """What each step spends today, and what `rb.allocate` allows it.

    workflow: the design as it is.
    allocated: what `rb.allocate` made of it.

    >>> flow = rb.example("chain")
    >>> rb.charts.allocation(flow, rb.allocate(flow)).title
    'Allowed against actual spend'
    """
    return chart_of(spending.allowance_plot(workflow, allowances(workflow, allocated)))


def gate_plans(plans: Sequence[GatePlan]) -> Chart:
    """Success against cost, for the plans from `rb.gate_plans`.

    plans: the list from `rb.gate_plans`.

    >>> plans = rb.gate_plans(rb.example("invoice-agent"), 2, catch=0.8)
    >>> rb.charts.gate_plans(plans).title
    'What more gates buy'
    """
    if not (isinstance(plans, Sequence) and plans and all(isinstance(plan, GatePlan) for plan in plans)):
        raise InputError("Expected a list of plans. Make one with rb.gate_plans(flow, ...).")
    return chart_of(reliability.plans_plot(plans))


@guarded
def frontier(found: Plan) -> Chart:
    """Total cost against success for each combination of options, with the frontier and the best marked.

    found: the result of `rb.plan`.

    >>> rb.charts.frontier(rb.plan(rb.example("refund"))).title
    'What each combination costs and buys'
    """
    return chart_of(frontier_plot(found))


@guarded
def comparison(*workflows: Workflow) -> Chart:
    """Who spends the budget in each of several designs.

    workflows: two or more designs.

    >>> rb.charts.comparison(rb.example("chain"), rb.example("chain-with-gates")).title
    'Who spends each failure budget'
    """
    return chart_of(spending.comparison_plot(compare(*workflows)))


@guarded
def flow(workflow: Workflow) -> Diagram:
    """The flow diagram, shaded by spend. Its `svg` is the text of an SVG file, with a title and a legend.

    workflow: the design.

    >>> "Supervisor" in rb.charts.flow(rb.example("refund")).svg
    True
    """
    return flow_diagram(assess(workflow))


@guarded
def runs(measured_runs: Runs, up_to: int | None = None) -> Chart:
    """Measured pass^k and pass@k, and a forecast of pass^k beyond the trials, `up_to` any k.

    measured_runs: what `rb.read_runs` read.
    up_to: the largest k to forecast.

    >>> import pandas as pd
    >>> runs = rb.read_runs(pd.DataFrame({"task": ["a", "b", "c"], "trials": 4, "successes": [4, 3, 1]}))
    >>> rb.charts.runs(runs, up_to=8).title
    'Measured on 3 tasks, with 95% intervals'
    """
    return chart_of(measured.runs_plot(measured_runs, up_to))


@guarded
def calibration(calibrated: Calibration) -> Chart:
    """Predicted against measured pass^k, from `rb.calibrate`.

    calibrated: the result of `rb.calibrate`.

    >>> import pandas as pd
    >>> runs = rb.read_runs(pd.DataFrame({"task": ["a", "b", "c"], "trials": 4, "successes": [4, 3, 1]}))
    >>> rb.charts.calibration(rb.calibrate(rb.example("chain"), runs, by="systematic")).title
    'Predicted against measured'
    """
    return chart_of(measured.calibration_plot(calibrated))


@guarded
def production(found: ProductionCheck) -> Chart:
    """An outcome in each period of a log, beside the design's figure for it.

    found: the result of `rb.check` against real runs.

    >>> log = b"week,runs,escalated\\n1,900,40\\n2,1000,95\\n"
    >>> rb.charts.production(rb.check(rb.example("refund"), against=log)).title
    '“Goes to a person” in production, with 99.7% intervals'
    """
    return chart_of(measured.production_plot(found))


@guarded
def task_horizons(horizons: Horizons) -> Chart:
    """Success against task length, from `rb.task_horizons`.

    horizons: the result of `rb.task_horizons`.

    >>> import pandas as pd
    >>> lengths, passes = [1, 2, 5, 10, 30, 60, 120, 240], [8, 8, 7, 6, 4, 3, 1, 0]
    >>> table = pd.DataFrame({"task": lengths, "task_length": lengths, "trials": 8, "successes": passes})
    >>> rb.charts.task_horizons(rb.task_horizons(rb.read_runs(table))).title
    'Success against task length'
    """
    return chart_of(measured.horizons_plot(horizons))


@guarded
def decay_curve(decay: pd.DataFrame) -> Chart:
    """pass^k by task length, from `rb.decay_curve`.

    decay: the table from `rb.decay_curve`.

    >>> import pandas as pd
    >>> lengths, passes = [1, 2, 5, 10, 30, 60, 120, 240], [8, 8, 7, 6, 4, 3, 1, 0]
    >>> table = pd.DataFrame({"task": lengths, "task_length": lengths, "trials": 8, "successes": passes})
    >>> rb.charts.decay_curve(rb.decay_curve(rb.read_runs(table), 2)).title
    'Reliability as tasks get longer'
    """
    return chart_of(measured.decay_plot(decay))


@guarded
def meltdowns(found: Meltdowns) -> Chart:
    """The entropy of tool calls and where runs melt down, from `rb.meltdowns`.

    found: the result of `rb.meltdowns`.

    >>> rb.charts.meltdowns(rb.meltdowns([list("aaabcdea"), list("abababab")])).title
    'Meltdown onset'
    """
    return chart_of(measured.meltdown_plot(found))


@guarded
def stress_surface(surface: pd.DataFrame) -> Chart:
    """pass^k over perturbation level and fault rate, from `rb.stress_surface`.

    surface: the table from `rb.stress_surface`.

    >>> import pandas as pd
    >>> cells = {"perturbation": [0, 0.1], "fault_rate": 0, "successes": [4, 2]}
    >>> table = pd.DataFrame({"task": "a", "trials": 4, **cells})
    >>> rb.charts.stress_surface(rb.stress_surface(rb.read_systems(table))).title
    'pass^1 (one trial passes) under stress'
    """
    return chart_of(measured.surface_plot(surface))
