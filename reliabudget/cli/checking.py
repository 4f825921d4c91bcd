"""The command that holds a design to account."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

import reliabudget as rb
from reliabudget.cli.design import File
from reliabudget.cli.output import AsJson, show_result, write_design
from reliabudget.cli.reading import Columns, Totals, named_columns
from reliabudget.design.errors import InputError, quoted


def check(
    file: File,
    against: Annotated[
        Path | None, Option(metavar="RUNS", help="How real runs ended: a row a run, or counts by outcome.")
    ] = None,
    mapping: Annotated[
        list[str] | None,
        Option("--map", metavar="WORD=OUTCOME", help="What a word in the runs means. Repeatable."),
    ] = None,
    column: Columns = None,
    steps: Annotated[
        Path | None,
        Option(metavar="TRACES", help="Traces or step counts, to name the steps that depart most."),
    ] = None,
    margin: Annotated[
        str | None, Option(help="How much worse than predicted an outcome may be, such as 1% for one point.")
    ] = None,
    totals: Totals = "ask",
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write the workflow here, updated from the real runs.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Hold a workflow to its target and limits, and to any real runs, and exit with 1 if it fails.

    Findings are advice, and never fail.
    """
    flow = rb.load(file)
    if against:
        found = _against(flow, against, mapping or [], steps, margin or 0, named_columns(column), totals)
        data, lines = found.to_dict(), [repr(found)]
        if output:
            updated = found.updated()
            write_design(updated.workflow, output, against, steps)
            data["updated"] = [*updated.summary, *updated.notes]
            lines += ["", repr(updated), f"Wrote {output}."]
    elif mapping or column or steps or margin or output:
        raise InputError("Every option but --json is about real runs. Give those with --against RUNS.")
    else:
        checked, findings = rb.check(flow), rb.review(flow)
        listed = [{"rule": x.rule, "place": x.place, "text": x.text, "fix": x.remedy} for x in findings]
        data = checked.to_dict() | {"findings": listed}
        lines = [repr(checked), *(f"\n{finding}" for finding in findings[:10])]
        if len(findings) > 10:
            lines.append(f"\nAnd {len(findings) - 10} more.")
    show_result(as_json, data, lines)
    raise typer.Exit(0 if data["passed"] else 1)


def _against(
    flow: "rb.Workflow",
    runs: Path,
    pairs: list[str],
    steps: Path | None,
    margin: Any,
    columns: Any,
    totals: str,
) -> "rb.ProductionCheck":
    """Each named column goes to the table that has such a role."""
    from reliabudget.evidence.kinds.outcomes import LOG

    if odd := [pair for pair in pairs if "=" not in pair]:
        raise InputError(f"--map takes a word and its outcome, such as AUTO=finished, not {quoted(odd[0])}.")
    mapping, counts = dict(pair.rpartition("=")[::2] for pair in pairs), None
    if steps:
        of_steps = {role: columns.pop(role) for role in columns.keys() - LOG.roles.keys()}
        counts = rb.read_steps(steps, totals=totals, ignore=columns.get("ignore"), **of_steps)
    return rb.check(flow, runs, mapping=mapping, steps=counts, margin=margin, totals=totals, **columns)
