"""The commands that read eval results, traces and grades."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import reliabudget as rb
from reliabudget.cli.output import AsJson, check_output, show_result, write_design
from reliabudget.cli.reading import Columns, Totals, named_columns
from reliabudget.design.errors import InputError
from reliabudget.design.files.disk import write_atomically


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
    options = {"errors": errors, "pass_mark": pass_mark, "totals": totals, **named_columns(column)}
    if group and baseline:
        raise InputError("The gate tests one system at a time. Use --pick, and not --group, with --baseline.")
    if group:
        systems = rb.read_systems(runs, pick=pick, **options)
        data = {label: _as_data(each, k, forecast) for label, each in systems.items()}
        texts = ["\n".join([*_in_words(each, k, forecast), *each.notes]) for each in systems.values()]
        show_result(as_json, data, ["\n\n".join(texts)])
        return
    try:
        new = rb.read_runs(runs, pick=pick, **options)
    except rb.SeveralSystems as error:
        raise InputError(f"{error} Give it as --pick, or use --group.") from None
    data, lines = _as_data(new, k, forecast), _in_words(new, k, forecast)
    if not baseline:
        show_result(as_json, data, [*lines, *new.notes])
        return
    gate = rb.regression_gate(new, _read_baseline(baseline, pick_baseline, pick, options), k)
    data["gate"] = vars(gate) | {
        "pairs": gate.before.tasks,
        "fell_most": gate.fell_most.head(20).to_dict("records"),
    }
    show_result(as_json, data, [*lines, "", repr(gate)])
    raise typer.Exit(int(gate.regressed))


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
    if fill and not output:
        raise InputError("Say where the filled workflow goes, with --output. It may be the same file.")
    if runs and (fill or not output):
        raise InputError("--runs is for a draft. Give it with --output, and without --fill.")
    if output and not fill:
        check_output(output, traces, runs)
    counts = rb.read_steps(traces, totals=totals, **named_columns(column))
    records = counts.astype(object).where(counts.notna(), None).to_dict("records")
    data = {"runs": counts.attrs["runs"], "steps": records, "notes": counts.attrs["notes"]}
    rows = [f"{row['calls']:>9,} {row['failures']:>9,}  {row['name']}" for row in records]
    lines = [f"{'calls':>9} {'failures':>9}  step", *rows, *data["notes"]]
    if output:
        graded = rb.read_runs(runs) if runs else None
        traced = rb.fill_steps(rb.load(fill), counts) if fill else rb.draft_workflow(counts, graded)
        write_design(traced.workflow, output, traces, runs)
        data["workflow"] = _account_of(traced)
        lines += ["", *(line for line in repr(traced).splitlines() if line not in lines), f"Wrote {output}."]
    show_result(as_json, data, lines)


def grades(
    file: Annotated[Path, Argument(help="The workflow.")],
    table: Annotated[
        Path | None, Argument(help="A row a try: task, block, correct, and for a check flagged.")
    ] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="Write the filled workflow here, or with no table an empty sheet."),
    ] = None,
    tasks: Annotated[int, Option(help="The tasks in an empty sheet.")] = 20,
    trials: Annotated[int, Option(help="The trials of each task in an empty sheet.")] = 3,
    column: Columns = None,
    blanks: Annotated[
        str | None, Option(help='What a row with no grade is: "wrong", or one to "skip".')
    ] = None,
    totals: Totals = "ask",
    as_json: AsJson = False,
) -> None:
    """Fill a design from graded tries, or write an empty sheet for them."""
    from reliabudget.evidence.grading_sheet import HOW_TO_GRADE, empty_sheet, sheet_bytes  # It needs pandas.

    flow = rb.load(file)
    if table:
        filled = rb.fill_steps(
            flow, rb.read_grades(table, blanks=blanks, totals=totals, **named_columns(column))
        )
        data, lines = _account_of(filled), [repr(filled), "", rb.evaluate(filled.workflow).verdict]
        if output:
            write_design(filled.workflow, output, table)
    elif output:
        check_output(output, file)
        write_atomically(output, sheet_bytes(flow, tasks, trials, output.suffix))
        data, lines = {"rows": len(empty_sheet(flow, tasks, trials))}, list(HOW_TO_GRADE)
    else:
        raise InputError("Give a table of grades, or say where an empty sheet goes: --output grades.xlsx.")
    show_result(
        as_json, data, [*lines, f"Wrote {output}." if output else "To keep these numbers, add --output FILE."]
    )


def _account_of(traced: "rb.Traced") -> dict[str, Any]:
    return {key: value for key, value in vars(traced).items() if key != "workflow"}


def _read_baseline(
    path: Path, pick: str | None, pick_of_new: str | None, options: dict[str, Any]
) -> "rb.Runs":
    try:
        return rb.read_runs(path, pick=pick, **options)
    except rb.SeveralSystems as error:
        if pick is None and pick_of_new is not None:
            return _read_baseline(path, pick_of_new, None, options)
        raise InputError(f"The baseline: {error} Give it as --pick-baseline.") from None


def _in_words(runs: "rb.Runs", k: int, forecast: int | None) -> list[str]:
    figures = runs.key_figures(k=k) + ([] if forecast is None else [runs.forecast(forecast)])
    lines = [runs.summary, *(figure.sentence for figure in figures)]
    if runs.beyond_comparable and k <= runs.comparable_k <= 10:
        lines.append(runs.beyond_comparable)
    if failures := [f"{row.category} {row.failures:,}" for row in runs.failures.head(10).itertuples()]:
        lines.append(f"Failures by category: {', '.join(failures)}.")
    return lines


def _as_data(runs: "rb.Runs", k: int, forecast: int | None) -> dict[str, Any]:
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
