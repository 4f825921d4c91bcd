"""The command that holds a design to account."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

import reliabudget as rb
from reliabudget.cli.design import File
from reliabudget.cli.measure import Columns, in_flags, named_columns
from reliabudget.cli.output import AsJson, show, show_json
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
    as_json: AsJson = False,
) -> None:
    """Hold a workflow to its target and limits, or else against real runs, and exit with 1 if it fails.

    Findings are advice, and never fail.
    """
    if not against and (mapping or column or steps):
        raise InputError("--map, --column and --steps are about real runs. Give those with --against RUNS.")
    flow = rb.load(file)
    if not (
        _agrees(flow, against, mapping or [], column, steps, as_json) if against else _passes(flow, as_json)
    ):
        raise typer.Exit(1)


@in_flags()
def _agrees(
    flow: "rb.Workflow",
    runs: Path,
    pairs: list[str],
    column: list[str] | None,
    steps: Path | None,
    as_json: bool,
) -> bool:
    from reliabudget.evidence.endings import USUAL_NAMES, UnknownWords, read_endings
    from reliabudget.evidence.production import check_against
    from reliabudget.evidence.steps import read_steps

    for pair in pairs:
        if "=" not in pair:
            raise InputError(
                f"--map takes a word and its outcome, such as AUTO=finished, not {quoted(pair)}."
            )
    columns = named_columns(column)
    of_steps = {role: columns.pop(role) for role in columns.keys() - USUAL_NAMES.keys()} if steps else {}
    try:
        log = read_endings(runs, dict(pair.rpartition("=")[::2] for pair in pairs), columns)
    except UnknownWords as error:
        raise InputError(f"{error} Here, write --map WORD=OUTCOME for each.") from None
    checked = check_against(flow, log, steps and read_steps(steps, **of_steps))
    if as_json:
        show_json(checked.to_dict())
    else:
        misses = ["The design fails its own target or limits, which --against does not judge."]
        show("\n".join([repr(checked), *misses * (not rb.check(flow))]))
    return bool(checked)


def _passes(flow: "rb.Workflow", as_json: bool) -> bool:
    checked, findings = rb.check(flow), rb.review(flow)
    if as_json:
        found = [
            {"rule": each.rule, "place": each.place, "text": each.text, "fix": each.remedy}
            for each in findings
        ]
        show_json(checked.to_dict() | {"findings": found})
    else:
        more = [f"And {len(findings) - 10} more."] * (len(findings) > 10)
        show("\n\n".join([repr(checked), *map(str, findings[:10]), *more]))
    return bool(checked)
