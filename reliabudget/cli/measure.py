"""The commands that read eval results and traces."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from reliabudget.cli.output import AsJson, check_output, show, show_json, write_design
from reliabudget.cli.reading import Columns, Totals, named_columns
from reliabudget.design.errors import InputError

if TYPE_CHECKING:
    from reliabudget.evidence.regression import Regression
    from reliabudget.evidence.runs import Runs


def measure(
    runs: Annotated[Path, Argument(help="Results from an eval harness, JUnit XML or a table.")],
    baseline: Annotated[
        Path | None, Option(help="Earlier results. Exit with 1 if pass^k has dropped.")
    ] = None,
    k: Annotated[int, Option("--k", help="The k of pass^k and pass@k, and of the regression gate.")] = 1,
    forecast: Annotated[int | None, Option(help="Also forecast pass^k at this k.")] = None,
    errors: Annotated[str, Option(help='Errored and unscored trials: "fail" or "drop".')] = "fail",
    pass_mark: Annotated[float | None, Option(help="The least score that passes, if not 1.")] = None,
    column: Columns = None,
    totals: Totals = "ask",
    pick: Annotated[str | None, Option(help="The model, prompt or scorer to measure.")] = None,
    pick_baseline: Annotated[str | None, Option(help="The one in the baseline, if it is another.")] = None,
    group: Annotated[bool, Option("--group", help="Measure each model, prompt and scorer.")] = False,
    as_json: AsJson = False,
) -> None:
    """Measure pass^k and pass@k from eval results, or test them against a baseline."""
    from reliabudget.evidence.kinds.results import SeveralSystems, read_runs, read_systems
    from reliabudget.evidence.regression import regression_gate

    options = {"errors": errors, "pass_mark": pass_mark, "totals": totals, **named_columns(column)}
    if group and baseline:
        raise InputError("The gate tests one system at a time. Use --pick, and not --group, with --baseline.")
    if group:
        systems = read_systems(runs, pick=pick, **options)
        if as_json:
            show_json({label: _as_data(each, k, forecast) for label, each in systems.items()})
        else:
            show("\n\n".join(_as_text(each, k, forecast) for each in systems.values()))
        return
    try:
        new = read_runs(runs, pick=pick, **options)
    except SeveralSystems as error:
        raise InputError(f"{error} Give it as --pick, or use --group.") from None
    gate = baseline and regression_gate(new, _read_baseline(baseline, pick_baseline, pick, options), k)
    if as_json:
        show_json(_as_data(new, k, forecast) | ({"gate": _gate_data(gate)} if gate else {}))
    else:
        show(f"{_as_text(new, k, forecast, notes=False)}\n\n{gate!r}" if gate else _as_text(new, k, forecast))
    if gate and gate.regressed:
        raise typer.Exit(1)


def steps(
    traces: Annotated[Path, Argument(help="Traces, an Inspect or tau-bench log, or a table of steps.")],
    fill: Annotated[Path | None, Option(help="A workflow whose steps take the counts, by name.")] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write the filled workflow here, or else a draft.")
    ] = None,
    runs: Annotated[
        Path | None, Option(help="Graded results of those runs, whose pass^1 a draft takes.")
    ] = None,
    column: Columns = None,
    totals: Totals = "ask",
    as_json: AsJson = False,
) -> None:
    """Count each step's calls and failures in traces, and fill or draft a workflow with them."""
    from reliabudget.design.files.disk import load
    from reliabudget.evidence.drafting import draft_workflow
    from reliabudget.evidence.filling import fill_steps
    from reliabudget.evidence.kinds.results import read_runs
    from reliabudget.evidence.steps import read_steps

    if fill and not output:
        raise InputError("Say where the filled workflow goes, with --output. It may be the same file.")
    if runs and (fill or not output):
        raise InputError("--runs is for a draft. Give it with --output, and without --fill.")
    inputs = [traces, runs] if runs else [traces]
    if output and not fill:
        check_output(output, *inputs)
    counts = read_steps(traces, totals=totals, **named_columns(column))
    records = counts.astype(object).where(counts.notna(), None).to_dict("records")
    data = {"runs": counts.attrs["runs"], "steps": records, "notes": counts.attrs["notes"]}
    rows = [f"{row['calls']:>9,} {row['failures']:>9,}  {row['name']}" for row in data["steps"]]
    lines = [f"{'calls':>9} {'failures':>9}  step", *rows, *data["notes"]]
    if output:
        graded = read_runs(runs) if runs else None
        traced = fill_steps(load(fill), counts) if fill else draft_workflow(counts, graded)
        write_design(traced.workflow, output, *inputs)
        data["workflow"] = {key: value for key, value in vars(traced).items() if key != "workflow"}
        lines += ["", *(line for line in repr(traced).splitlines() if line not in lines), f"Wrote {output}."]
    if as_json:
        show_json(data)
    else:
        show("\n".join(lines))


def _read_baseline(path: Path, pick: str | None, pick_of_new: str | None, options: dict[str, Any]) -> "Runs":
    from reliabudget.evidence.kinds.results import SeveralSystems, read_runs

    try:
        return read_runs(path, pick=pick, **options)
    except SeveralSystems as error:
        if pick is None and pick_of_new is not None:
            return _read_baseline(path, pick_of_new, None, options)
        raise InputError(f"The baseline: {error} Give it as --pick-baseline.") from None


def _as_text(runs: "Runs", k: int, forecast: int | None, notes: bool = True) -> str:
    figures = runs.key_figures(k=k) + ([] if forecast is None else [runs.forecast(forecast)])
    lines = [runs.summary, *(figure.sentence for figure in figures)]
    if runs.beyond_comparable and k <= runs.comparable_k <= 10:
        lines.append(runs.beyond_comparable)
    if failures := [f"{row.category} {row.failures:,}" for row in runs.failures.head(10).itertuples()]:
        lines.append(f"Failures by category: {', '.join(failures)}.")
    return "\n".join([*lines, *runs.notes] if notes else lines)


def _as_data(runs: "Runs", k: int, forecast: int | None) -> dict[str, Any]:
    figures = {name: getattr(runs, name) for name in ("success", "compliance", "compliant_success")}
    figures |= {"pass_hat": runs.pass_hat(k), "pass_at": runs.pass_at(k)}
    figures |= {} if forecast is None else {"forecast": runs.forecast(forecast)}
    plain = ("name", "system", "tasks", "trials", "always", "sometimes", "never", "errored", "comparable_k")
    return {name: getattr(runs, name) for name in plain} | {
        "notes": runs.notes,
        "k": k,
        **figures,
        "figures": {name: figure.row for name, figure in figures.items() if figure is not None},
        "failures": runs.failures.to_dict("records"),
    }


def _gate_data(gate: "Regression") -> dict[str, Any]:
    tables = {"pairs": gate.before.tasks, "fell_most": gate.fell_most.head(20).to_dict("records")}
    return vars(gate) | tables
