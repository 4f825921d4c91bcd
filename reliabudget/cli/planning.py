"""The command that searches a design's options."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

import reliabudget as rb
from reliabudget.cli.design import File
from reliabudget.cli.output import AsJson, show, show_json, write_design
from reliabudget.words import amount, percent


def plan(
    file: File,
    as_json: AsJson = False,
    output: Annotated[Path | None, Option("--output", "-o", help="Write the best design here.")] = None,
) -> None:
    """Find the cheapest options that meet the target and limits, and exit with 1 if none do."""
    found = rb.plan(rb.load(file))
    if output and found.workflow:
        write_design(found.workflow, output, file)
    if as_json:
        show_json(
            {
                "best": found.best,
                "nearest": None if found.choice.passes else found.choice.options,
                "summary": found.summary,
                "survives": found.candidate.surely if found.choice.passes else None,
                "doubts": found.doubts,
                "notes": found.notes,
                "combinations": found.table.to_dict("records"),
                "left_out": [{"options": names, "why": why} for names, why in found.left_out.items()],
            }
        )
    else:
        rows = [
            f"{amount(each.total_cost, found.design.currency):>12}  {percent(each.success):>8}  "
            f"{'yes' if each.passes else 'no':>6}  {each.in_words}"
            for each in found.frontier
        ]
        heading = f"{'Total cost':>12}  {'Success':>8}  Passes  The most success for each cost"
        show("\n".join([repr(found), "", heading, *rows]))
        if output:
            show(f"Wrote {output}." if found.workflow else f"Nothing was written to {output}.")
    if found.best is None:
        raise typer.Exit(1)
