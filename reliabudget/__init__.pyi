# The public names. Editors read this file, and so does __init__.py, which loads each name on first use.
from . import charts as charts
from .advice.allocation import OutOfReach as OutOfReach, allocate as allocate
from .advice.comparison import Comparison as Comparison, compare as compare
from .advice.findings import Finding as Finding, review as review
from .advice.fixes import Fix as Fix
from .advice.placement import GatePlan as GatePlan, gate_plans as gate_plans, place_gates as place_gates
from .advice.planning import Plan as Plan, plan as plan
from .advice.suggestions import rank_ceilings as rank_ceilings, rank_fixes as rank_fixes
from .analysis.chains import vote_margin as vote_margin
from .analysis.compounding import horizon as horizon, required_p as required_p
from .analysis.limits import Requirement as Requirement
from .analysis.measuring import MeasuringPlan as MeasuringPlan, measuring_plan as measuring_plan
from .analysis.money import Money as Money
from .analysis.result import Result as Result, evaluate as evaluate
from .analysis.sensitivity import sensitivity as sensitivity
from .analysis.uncertainty import interval as interval
from .design.adopting import with_options as with_options
from .design.blocks import (
    Approval as Approval,
    Block as Block,
    Branch as Branch,
    Code as Code,
    ForEach as ForEach,
    Gate as Gate,
    Handoff as Handoff,
    Human as Human,
    Lane as Lane,
    Loop as Loop,
    Model as Model,
    Option as Option,
    Parallel as Parallel,
    Path as Path,
    Revise as Revise,
    Workflow as Workflow,
)
from .design.diagrams.following import follow_diagram as follow_diagram
from .design.errors import InputError as InputError
from .design.files.disk import load as load, save as save, save_table as save_table
from .design.files.published import published as published
from .design.files.shipped import example as example
from .design.repeats import assume_repeats as assume_repeats
from .evidence.calibration import Calibration as Calibration, calibrate as calibrate
from .evidence.drafting import draft_workflow as draft_workflow
from .evidence.figures import Figure as Figure, runs_needed as runs_needed
from .evidence.filling import (
    fill_steps as fill_steps,
)
from .evidence.kinds.grades import Grades as Grades, read_grades as read_grades
from .evidence.kinds.results import (
    SeveralSystems as SeveralSystems,
    read_runs as read_runs,
    read_systems as read_systems,
)
from .evidence.long_tasks import (
    Horizons as Horizons,
    decay_curve as decay_curve,
    task_horizons as task_horizons,
)
from .evidence.meltdown import Meltdowns as Meltdowns, meltdowns as meltdowns
from .evidence.production import ProductionCheck as ProductionCheck
from .evidence.regression import Regression as Regression, regression_gate as regression_gate
from .evidence.release import ReleaseCheck as ReleaseCheck, check as check
from .evidence.runs import Runs as Runs
from .evidence.steps import read_steps as read_steps
from .evidence.stress_surface import stress_surface as stress_surface
from .evidence.traced import Traced as Traced
from .model.simulation import simulate as simulate, step_load as step_load
from .views.charts.mermaid import to_mermaid as to_mermaid
from .views.report.document import save_report as save_report
from .views.report.links import link as link
from .widgets.app import app as app
from .widgets.calculators import Calculator as Calculator
from .widgets.designer import Designer as Designer
from .widgets.exercises import Exercise as Exercise, Prediction as Prediction

__version__: str
