"""The command that fills a design from graded tries."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from reliabudget.cli.output import AsJson, check_output, show, show_json, write_design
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
    as_json: AsJson = False,
) -> None:
    """Fill a design from graded tries, or write an empty sheet for them."""
    from reliabudget.analysis.result import evaluate
    from reliabudget.design.files.disk import load, save_table
    from reliabudget.evidence.filling import fill_steps
    from reliabudget.evidence.grades import HOW_TO_GRADE, empty_sheet, read_grades

    flow = load(file)
    if table:
        filled = fill_steps(flow, read_grades(table))
        data = {key: value for key, value in vars(filled).items() if key != "workflow"}
        lines = [repr(filled), "", evaluate(filled.workflow).verdict]
        if output:
            write_design(filled.workflow, output, table)
    elif not output:
        raise InputError("Give a table of grades, or say where an empty sheet goes: --output grades.xlsx.")
    else:
        check_output(output, file)
        sheet = empty_sheet(flow, tasks, trials)
        save_table(sheet, output)
        data, lines = {"rows": len(sheet)}, [HOW_TO_GRADE]
    if as_json:
        show_json(data)
    else:
        show(
            "\n".join([*lines, f"Wrote {output}." if output else "To keep these numbers, add --output FILE."])
        )
