"""An empty table of grades for a design, which says how to fill it in."""

import io

import pandas as pd

from reliabudget.design.blocks import Check, Step, Workflow
from reliabudget.design.edits import walk
from reliabudget.design.errors import InputError
from reliabudget.design.files.spreadsheets import table_bytes
from reliabudget.design.values import Count, argument

MOST_SHEET_ROWS = 50_000
HOW_TO_GRADE = (
    "Try each step several times on each task, always with right input. A row is one try.",
    "Under “correct”, say whether the work was right: yes, no, or error if the step raised one.",
    "A check's row needs two answers: “correct” about the work that it judged, and “flagged” for its verdict.",
    "Each item of a “for each” is a task of its own. Rows that you leave empty are not counted.",
)

_FOR_A_STEP = "correct: was this step's work right?"
_FOR_A_CHECK = "correct: was the work it judged right? flagged: did it object?"
_CHOICES = {"D": ("yes,no,error", HOW_TO_GRADE[1]), "E": ("yes,no,n/a", HOW_TO_GRADE[2])}


def empty_sheet(flow: Workflow, tasks: int = 20, trials: int = 3) -> pd.DataFrame:
    """A row to grade for each step and check, in each trial of each task."""
    tasks, trials = argument("tasks", tasks, Count(1, 10**6)), argument("trials", trials, Count(1, 10**6))
    steps = [(block.name, "n/a", _FOR_A_STEP) for _, block in walk(flow) if isinstance(block, Step)]
    checks = [(block.name, None, _FOR_A_CHECK) for _, block in walk(flow) if isinstance(block, Check)]
    blocks = dict.fromkeys([*steps, *checks])  # A check judges the steps before it.
    if not blocks:
        raise InputError("The design has no step or check to grade yet.")
    if tasks * trials * len(blocks) > MOST_SHEET_ROWS:
        raise InputError(
            f"The sheet would be over the limit of {MOST_SHEET_ROWS:,} rows. Ask for fewer tasks."
        )
    rows = [
        (f"task {task}", trial, name, None, flagged, help)
        for task in range(1, tasks + 1)
        for trial in range(1, trials + 1)
        for name, flagged, help in blocks
    ]
    return pd.DataFrame(rows, columns=["task", "trial", "block", "correct", "flagged", "what to fill in"])


def sheet_bytes(flow: Workflow, tasks: int, trials: int, suffix: str) -> bytes:
    """The empty sheet as a file. A workbook also has drop-downs, and a page of instructions."""
    table = empty_sheet(flow, tasks, trials)
    data = table_bytes(table, suffix)
    if not data.startswith(b"PK"):
        return data
    import openpyxl  # It is slow to import.
    from openpyxl.worksheet.datavalidation import DataValidation

    book = openpyxl.load_workbook(io.BytesIO(data))
    sheet, instructions = book.worksheets[0], book.create_sheet("How to grade")
    sheet.title = "Grades"
    for column, (choices, prompt) in _CHOICES.items():
        menu = DataValidation(
            type="list",
            formula1=f'"{choices}"',
            allow_blank=True,
            showErrorMessage=True,
            showInputMessage=True,
            prompt=prompt,
        )
        menu.add(f"{column}2:{column}{len(table) + 1}")
        sheet.add_data_validation(menu)
    for line in HOW_TO_GRADE:
        instructions.append([line])
    instructions.column_dimensions["A"].width = max(map(len, HOW_TO_GRADE))
    book.save(file := io.BytesIO())
    return file.getvalue()
