"""What a file holds, and all that it can do for the design. Each function here but the last runs in the background."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from reliabudget.analysis.consistency import pass_hats
from reliabudget.analysis.inputs import inputs
from reliabudget.analysis.outcomes import success
from reliabudget.analysis.uncertainty import uncertainty
from reliabudget.design.blocks import Workflow
from reliabudget.design.errors import InputError
from reliabudget.evidence.calibration import calibrate
from reliabudget.evidence.drafting import draft_workflow
from reliabudget.evidence.figures import runs_needed
from reliabudget.evidence.filling import fill_steps
from reliabudget.evidence.kinds.grades import read_grades
from reliabudget.evidence.kinds.layouts import KINDS, Layout, layout_of, open_any
from reliabudget.evidence.kinds.outcomes import MEANINGS, read_log
from reliabudget.evidence.kinds.results import read_systems
from reliabudget.evidence.production import ProductionCheck, check_against
from reliabudget.evidence.reader.questions import Options, Question
from reliabudget.evidence.regression import regression_gate
from reliabudget.evidence.runs import Runs, pass_hat_name
from reliabudget.evidence.steps import read_steps
from reliabudget.views.charts import measured
from reliabudget.views.charts.plot import Plot
from reliabudget.widgets.tabs.evidence.files import Upload
from reliabudget.widgets.workspace import Workspace
from reliabudget.words import percent, percents_apart

_READERS: dict[str, Any] = {"runs": read_systems, "steps": read_steps, "grades": read_grades, "log": read_log}


class Reading(NamedTuple):
    """A file read as one kind of table: its `contents` under each kind that it holds, or else why there are none."""

    layout: Layout
    contents: dict[str, Any]
    question: Question | None = None
    problem: str = ""


class Use(NamedTuple):
    """A design that a file gives, with its success `before` and `after`, and the `range` that it then has."""

    workflow: Workflow
    lines: Sequence[str]
    notes: Sequence[str]
    before: str
    after: str
    range: str
    is_taken: bool
    plot: Plot | None


def _read(file: Upload, key: str, options: Options, errors: str, mark: float | None) -> Reading:
    table = file.table = file.table or open_any(file.data, file.name)
    # A tool's file is parsed once. In a spreadsheet, the names that are given may move the header.
    source = table if table.calls or table.shape != "table" else file.data
    layout = layout_of(table, KINDS.get(key), options)
    key, contents = layout.kind.key, {}
    grading = {"errors": errors, "pass_mark": mark} if key == "runs" else {}
    try:
        contents[key] = _READERS[key](source, filename=file.name, **options, **grading)
        if table.calls and key == "runs":  # A harness keeps its calls too.
            contents["steps"] = read_steps(source, filename=file.name)
    except Question as question:
        return Reading(layout, contents, question)
    except InputError as error:
        return Reading(layout, contents, problem=str(error))
    return Reading(layout, contents)


def _use(flow: Workflow, made: Any, lines: Sequence[str], plot: Plot | None = None) -> Use:
    design = made.workflow
    before, after, spread = success(flow), success(design), uncertainty(design, with_band=False)
    ends = f"{percent(spread.low)} to {percent(spread.high)}" if spread and spread.low < spread.high else ""
    # A second fit to the same runs differs only by rounding.
    old, new = ([(each.title, each.value.origin) for each in inputs(x)] for x in (flow, design))
    is_taken = old == new and math.isclose(before, after, abs_tol=1e-6)
    shown = (percent(before),) * 2 if is_taken else percents_apart(before, after)
    return Use(design, lines, made.notes, shown[0], shown[1], ends, is_taken, plot)


def _filled(flow: Workflow, counts: Any) -> Use:
    filled = fill_steps(flow, counts)
    if not filled.matched:
        raise InputError("No step of the design has one of these names. Name your steps as the file does.")
    return _use(flow, filled, filled.summary)


def _drafted(flow: Workflow, steps: Any, runs: Runs | None) -> Use:
    draft = draft_workflow(steps, runs)
    return _use(flow, draft, draft.summary)._replace(workflow=draft.workflow.replace(target=flow.target))


def _calibrated(flow: Workflow, runs: Runs, by: str) -> Use:
    fit = calibrate(flow, runs, by)
    return _use(flow, fit, [fit.summary], measured.calibration_plot(fit))


def _updated(check: ProductionCheck) -> Use:
    updated = check.updated()
    return _use(check.workflow, updated, updated.summary)


def _figures(flow: Workflow, runs: Runs, forecast: int) -> tuple[list[Any], dict[str, float], str, Plot]:
    """The measured figures, the design's own, the tasks that its target takes, and a chart."""
    ks = list(range(1, min(runs.comparable_k, 10) + 1))
    designed = dict(zip(map(pass_hat_name, ks), map(float, pass_hats(flow, ks)), strict=True))
    up_to = forecast if runs.comparable_k > 1 else 1
    needed = f"To show the {percent(flow.target, 6)} target takes {runs_needed(flow.target):,} tasks with no failure."
    return runs.key_figures(forecast), designed, needed, measured.runs_plot(runs, up_to)


def _contents(file: Upload, workspace: Workspace) -> tuple[Any, dict[str, Any]]:
    """The job that reads a file, and what it has found, with the runs of one system only."""
    how = file.settings.record
    job = workspace.background(_read, file, file.kind, file.options, how.errors, how.pass_mark)
    if not job.ready:
        return job, {}
    file.reading, contents = job.value, dict(job.value.contents)
    systems = contents.pop("runs", {})
    if len(systems) == 1 or file.system in systems:
        contents["runs"] = systems.get(file.system) or next(iter(systems.values()))
    return job, contents


def _outcomes_of(own: dict[str, Any], others: list[dict[str, Any]]) -> Runs | None:
    """The results that grade some traces. Results that came with calls of their own are of other runs."""
    if "runs" in own or own["steps"].attrs["success"] is not None:
        return own.get("runs")
    return next((each["runs"] for each in reversed(others) if each.keys() == {"runs"}), None)


def uses_of(file: Upload, others: list[Upload], workspace: Workspace) -> dict[str, Any]:
    """The jobs for a file's part of the page. A use that takes two files takes the latest other that fits."""
    background, flow, how = workspace.background, workspace.flow, file.settings.record
    read, own = _contents(file, workspace)
    held = [_contents(other, workspace)[1] for other in others]
    beside = {key: each for contents in held for key, each in contents.items()}
    jobs: dict[str, Any] = {}
    if "runs" in own:
        jobs["figures"] = background(_figures, flow, own["runs"], how.forecast)
        jobs["calibrate"] = background(_calibrated, flow, own["runs"], how.by)
        if "runs" in beside:
            jobs["regression"] = background(regression_gate, own["runs"], beside["runs"], how.k)
    if "grades" in own or "steps" in own:
        jobs["fill"] = background(_filled, flow, own.get("grades", own.get("steps")))
    if "steps" in own:
        jobs["draft"] = background(_drafted, flow, own["steps"], _outcomes_of(own, held))
    if "log" in own:
        jobs["check"] = check = background(check_against, flow, own["log"], beside.get("steps"), how.margin)
        if check.ready:
            jobs["update"] = background(_updated, check.value)
        if check.ready and check.value.periods:
            jobs["periods"] = background(measured.production_plot, check.value)
    notes = [note for key, x in own.items() for note in (x.attrs["notes"] if key == "steps" else x.notes)]
    found = {"read": read, "own": own, "beside": beside, "jobs": jobs, "read_notes": [*dict.fromkeys(notes)]}
    return found | {"kinds": KINDS, "meanings": MEANINGS}
