"""The command that fills a design from graded tries."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from reliabudget.cli.output import AsJson, check_output, show, show_json, write_design
from reliabudget.cli.reading import Columns, Totals, named_columns
from reliabudget.design.errors import InputError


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
    from reliabudget.analysis.result import evaluate
    from reliabudget.design.files.disk import load, write_atomically
    from reliabudget.evidence.filling import fill_steps
    from reliabudget.evidence.grading_sheet import HOW_TO_GRADE, empty_sheet, sheet_bytes
    from reliabudget.evidence.kinds.grades import read_grades

    flow = load(file)
    if table:
        filled = fill_steps(flow, read_grades(table, blanks=blanks, totals=totals, **named_columns(column)))
        data = {key: value for key, value in vars(filled).items() if key != "workflow"}
        lines = [repr(filled), "", evaluate(filled.workflow).verdict]
        if output:
            write_design(filled.workflow, output, table)
    elif not output:
        raise InputError("Give a table of grades, or say where an empty sheet goes: --output grades.xlsx.")
    else:
        check_output(output, file)
        write_atomically(output, sheet_bytes(flow, tasks, trials, output.suffix))
        data, lines = {"rows": len(empty_sheet(flow, tasks, trials))}, list(HOW_TO_GRADE)
    if as_json:
        show_json(data)
    else:
        show(
            "\n".join([*lines, f"Wrote {output}." if output else "To keep these numbers, add --output FILE."])
        )
