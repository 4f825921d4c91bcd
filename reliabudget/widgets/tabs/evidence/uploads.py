"""Eval results and traces, uploaded and turned into the design's numbers."""

from contextlib import suppress
from typing import Any, ClassVar

import pandas as pd

from reliabudget.design.blocks import Workflow
from reliabudget.design.errors import InputError
from reliabudget.design.record import Record, declared, spec
from reliabudget.design.values import Amount, Choice, Count
from reliabudget.evidence import reading
from reliabudget.evidence.calibration import Calibration, calibrate
from reliabudget.evidence.drafting import draft_workflow
from reliabudget.evidence.figures import runs_needed
from reliabudget.evidence.filling import fill_steps
from reliabudget.evidence.readers import calls, trials
from reliabudget.evidence.regression import regression_gate
from reliabudget.evidence.runs import Runs
from reliabudget.evidence.steps import read_steps
from reliabudget.views.charts import measured
from reliabudget.widgets.background import Job
from reliabudget.widgets.forms import Form
from reliabudget.widgets.tabs.evidence.columns import columns_form, named_in
from reliabudget.widgets.tabs.section import Section
from reliabudget.widgets.workspace import Workspace


@declared
class Reading(Record):
    kind: ClassVar[str] = "reading"
    errors: str = spec(
        Choice(("fail", "drop")), "Errored trials", "Count them as failures, or drop them.", default="fail"
    )
    pass_mark: float | None = spec(
        Amount(), "Pass mark", "The least score that passes, if not 1.", default=None
    )
    forecast: int = spec(
        Count(1, 1000), "Forecast up to k", "Beyond the trials run, pass^k is a forecast.", default=8
    )
    k: int = spec(Count(1, 1000), "Regression gate’s k", "Choose it before you look.", default=1)


def _systems(filename: str, data: bytes, errors: str, mark: float | None, columns: Record) -> dict[str, Runs]:
    return reading.read_systems(data, filename=filename, errors=errors, pass_mark=mark, **named_in(columns))


def steps_in(filename: str, data: bytes, columns: Record) -> pd.DataFrame:
    return read_steps(data, filename=filename, **named_in(columns))


def _figures(runs: Runs, forecast: int) -> dict[str, Any]:
    ks = sorted({1, min(2, runs.most_trials), min(runs.most_trials, forecast)})
    figures = [
        *map(runs.pass_hat, ks),
        *map(runs.pass_at, ks[1:][-1:]),
        runs.compliance,
        runs.compliant_success,
    ]
    figures += [runs.forecast(forecast)] if 1 < runs.most_trials < forecast else []
    return {
        "figures": [figure for figure in figures if figure is not None],
        "plot": measured.runs_plot(runs, forecast),
    }


def _from_traces(flow: Workflow, steps: pd.DataFrame) -> dict[str, Any]:
    filled, draft = fill_steps(flow, steps), None
    with suppress(InputError):  # With no typical run, filling is still on offer.
        draft = draft_workflow(steps)
    notes = list(dict.fromkeys([*steps.attrs["notes"], *filled.notes]))
    return {"steps": steps.head(200).to_dict("records"), "filled": filled, "draft": draft, "notes": notes}


class Uploads(Section):
    name = "uploads"
    title = "Results and traces"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.on_forget()

    def on_forget(self) -> None:
        self.files: dict[str, tuple[str, bytes]] = {}  # By role: runs, baseline or traces
        self.picked: dict[str, str] = {}
        self.reading = Form("reading", Reading("uploads"))
        self.run_columns = columns_form("run columns", trials.RUNS.roles)
        self.call_columns = columns_form("call columns", calls.STEPS.roles)
        self.forms = [self.reading, self.run_columns, self.call_columns]
        self.by = "systematic"
        self._to_fit: Workflow | None = None  # A fit takes seconds, so it is made on request.

    def on_evidence(self, filename: str, size: int, role: str) -> None:
        self.files[role] = filename, self.workspace.screen.uploaded(filename, size)
        self.picked.pop(role, None)
        self._to_fit = None

    def on_pick(self, role: str, system: str) -> None:
        self.picked[role] = system

    def on_calibrate_by(self, by: str) -> None:
        self.by, self._to_fit = by, self._to_fit if self._to_fit == self.workspace.flow else None

    def on_calibrate(self) -> None:
        self._to_fit = self.workspace.flow

    def _read(self, role: str) -> Job[Any]:
        background, how = self.workspace.background, self.reading.record
        if role == "traces":
            return background(steps_in, *self.files[role], self.call_columns.record)
        return background(_systems, *self.files[role], how.errors, how.pass_mark, self.run_columns.record)

    def _runs(self, role: str, read: dict[str, Job[Any]]) -> Runs | None:
        systems: dict[str, Runs] = read[role].value if role in read and read[role].ready else {}
        return (
            systems.get(self.picked.get(role, "")) if len(systems) > 1 else next(iter(systems.values()), None)
        )

    def _fit(self, runs: Runs) -> Job[Calibration] | None:
        """Shown while the design is the one that was fitted, or the one that came of it."""
        if not self._to_fit:
            return None
        fit = self.workspace.background(calibrate, self._to_fit, runs, self.by)
        return fit if self.workspace.flow in (self._to_fit, fit.ready and fit.value.workflow) else None

    def context(self) -> dict[str, Any]:
        background, flow, how = self.workspace.background, self.workspace.flow, self.reading.record
        read = {role: self._read(role) for role in self.files}
        runs, baseline, traces = self._runs("runs", read), self._runs("baseline", read), read.get("traces")
        fit = runs and self._fit(runs)
        return {
            "files": self.files,
            "picked": self.picked,
            "options": self.reading,
            "run_columns": self.run_columns,
            "call_columns": self.call_columns,
            "needed": runs_needed(flow.target),
            "read": read,
            "runs": runs,
            "baseline": baseline,
            "measured": runs and background(_figures, runs, how.forecast),
            "gate": runs and baseline and background(regression_gate, runs, baseline, how.k),
            "by": self.by,
            "fit": fit,
            "fit_plot": fit and fit.ready and background(measured.calibration_plot, fit.value),
            "traced": traces and traces.ready and background(_from_traces, flow, traces.value),
        }
