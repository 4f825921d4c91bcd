import datetime
import io

import openpyxl
import pytest

from reliabudget.design.blocks import (
    Approval,
    Branch,
    Code,
    ForEach,
    Gate,
    Handoff,
    Model,
    Path,
    Revise,
    Workflow,
)
from reliabudget.design.errors import InputError
from reliabudget.design.files.disk import from_bytes

SHEET = """name,kind,p,catch,share,inside
Classify,model,0.98,,,
Check,gate,,0.9,,
Find,model,47/50,,,Check
Otherwise,fallback,,,,Check
Ask,code,,,,Otherwise
Route,branch,,,,
Easy,path,,,0.75,Route
Hard,path,,,0.25,Route
Think,model,0.9,,,Hard
"""
FLOW = Workflow(
    "refunds",
    steps=[
        Model("Classify", p=0.98),
        Gate("Check", catch=0.9, steps=[Model("Find", p="47/50")], fallback=[Code("Ask")]),
        Branch(
            "Route",
            paths=[
                Path("Easy", share=0.75, steps=[]),
                Path("Hard", share=0.25, steps=[Model("Think", p=0.9)]),
            ],
        ),
    ],
)


def read(text, tell=pytest.fail):
    return from_bytes(text.encode(), "refunds.csv", tell)


def workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        SHEET,
        SHEET.replace(",", ";").replace(".", ","),
        SHEET.replace(",", "\t").replace("0.98", "98%").replace("model", " Model "),
        "Refund agent\n\n"
        + SHEET.replace("name,kind,p", "Step,Type,Probability").replace("Route,b", "\n,,\nRoute,b"),
        SHEET.replace(",,,\n", "\n"),
    ],
)
def test_a_sheet_of_steps(text):
    assert read(text) == FLOW


def test_a_workbook_of_steps():
    rows = [line.split(",") for line in SHEET.splitlines()]
    rows[1][2] = 0.98
    assert from_bytes(workbook([["Title"], [], *rows]), "refunds.XLSX") == FLOW


@pytest.mark.parametrize("cost", ["$1,200.50", "1.200,5 €", "1\u00a0200,5", "1200.5"])
def test_amounts_as_a_spreadsheet_shows_them(cost):
    step = read(f"name;kind;cost;seconds\nSave;code;{cost};2 s\n").steps[0]
    assert (step.cost, step.seconds) == (1200.5, 2)


def test_a_row_of_units_is_refused_since_milliseconds_would_be_read_as_seconds():
    with pytest.raises(InputError, match="row 2"):
        read("name,kind,seconds\n,,ms\nSave,code,200\n")


def test_other_columns_are_kept_in_the_note_and_named():
    told = []
    step = read(
        "name,kind,p,Owner,note,Old accuracy,Note: times\nSave,code,1,Payments,Slow,80%,2\n", told.append
    ).steps[0]
    assert step.note == "Slow\nOwner: Payments\nOld accuracy: 80%\nNote: times: 2"
    assert told[0].endswith('used in no figure: "Owner" and "Old accuracy" (the nearest field is "p").')


@pytest.mark.parametrize(
    ("heading", "cell", "field", "value"),
    [
        ("seconds (ms)", "1500", "seconds", 1.5),
        ("Seconds (in minutes)", "1,5", "seconds", 90),
        ("seconds (ms)", "2 s", "seconds", 2),
        ("seconds", "20ms", "seconds", 0.02),
        ("cost (cents)", "7", "cost", 0.07),
        ("Cost (USD per call)", "1e-05", "cost", 0.00001),
        ("cost $", "$.5", "cost", 0.5),
        ("p (%)", "99,5", "p", 0.995),
        ("p %", "47/50", "p", 0.94),
        ("loud (%)", "0.5%", "loud", 0.005),
        ("loud (%)", "0", "loud", 0),
        ("p (0-1)", "0.5", "p", 0.5),
        ("irreversible (y/n)", "Y", "irreversible", True),
    ],
)
def test_units_are_honoured(heading, cell, field, value):
    assert getattr(read(f"name;kind;{heading}\nSave;code;{cell}\n").steps[0], field) == value


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,kind,catch,false alarm (%)\nA,approval,1,0.5\n", "row 2, column false_alarm: .* 0.5% or 50%"),
        ("name,kind,p (fail)\nA,model,0.02\n", r'"p \(fail\)" says "fail"'),
        ("name,kind,cost (per 1000 calls)\nA,code,2\n", 'says "per 1000 calls"'),
        ("name,kind,repeat (thousands)\nA,code,2\n", 'says "thousands"'),
        ("name,kind,cost\nA,code,2 tokens\n", "must be a plain number"),
        ("name,kind,cost (USD)\nA,code,2\nB,code,3 €\n", "one currency"),
        ("name,kind,Pass rate\nLookup,code,80%\n", 'column "Pass rate": .*"p"'),
        ("name,kind,Quality\nLookup,code,0.8\n", 'column "Quality": .*"p"'),
        ("name,kind,p,times\nLookup,model,0.9,20\n", 'column "times": .*"repeat"'),
        ("name,kind,Cost per success\nLookup,code,0.5\n", 'Did you mean "cost"'),
        ("name;kind;p;cost\nA;model;0,9;1.200\n", "row 2, column cost: .*Write 1200 or 1,2[.]"),
        ("name\tkind\tp\tseconds\nA\tmodel\t99,5%\t1.200 s\n", "ambiguous"),
        ("name;kind;cost\nA;code;1.200 €\n", "ambiguous"),
    ],
    ids=range(13),
)
def test_what_could_be_misread_is_questioned(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize("text", ["name,kind,cost\nA,code,1.200\n", "name;kind;p;cost\nA;code;0.9;1.200\n"])
def test_a_point_is_decimal_where_the_sheet_shows_it(text):
    assert read(text).steps[0].cost == 1.2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Title\nname,kind,p\n\nA,model,95\n", "row 4, column p: .*95%"),
        ("name,kind,p\nA,model,\n", "row 2, column p: is required"),
        ("name,kind\nA,modle\n", 'row 2, column kind: .*"model"'),
        ("name,kind,catch\nA,code,0.5\n", "row 2, column catch: is not a field"),
        ("name,kind,retires\nA,gate,2\n", 'column "retires": .*"retries"'),
        ("name,kind,p,P\nA,model,0.5,0.6\n", "given twice"),
        ("name,p\nA,0.5\n", 'no "kind" column'),
        ("name,kind\n", "no steps"),
        ("name,kind,inside\nA,code,Check\n", "row 2, column inside"),
        ("name,kind\nA,lane\n", "must be inside a parallel"),
        ("name,kind,inside\nA,branch,\nB,code,A\n", "holds only paths"),
        ("name,kind,catch,inside\nA,gate,1,\n" + "A,gate,1,A\n" * 2000, "nesting limit"),
        ("name,kind\n" + "A,code\n" * 10_001, "limit of 10,000"),
    ],
    ids=range(13),
)
def test_errors_name_row_and_column(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_counts_that_became_a_date_are_explained():
    with pytest.raises(InputError, match="took it for a date"):
        from_bytes(workbook([["name", "kind", "p"], ["A", "model", datetime.date(2026, 9, 10)]]), "a.xlsx")


def test_critics_items_best_of_n_sampling_and_hand_offs():
    text = """name,kind,p,catch,fixes,items,need,retries,at once,keep last,same verdict,sample,basis,inside
Pages,For each,,,,40,95%,,,,,,,
Read,model,90–98%,,,,,,,,,,required,Pages
Critic,Critic and revise,,70%,0.5,,,,,no,,,,
Tests,gate,,41/50,,,,3,yes,yes,0,,,Critic
Clerk,approval,,0.8,,,,,,,,20%,,
Desk,Hand-off,,,,,,,,,,,,
"""
    tests = Gate("Tests", catch="41/50", retries=3, at_once=True, keep_last=True, same_verdict=0, steps=[])
    assert read(text).steps == (
        ForEach("Pages", items=40, need="95%", steps=[Model("Read", p="90% to 98%", basis="required")]),
        Revise("Critic", catch=0.7, fixes=0.5, keep_last=False, steps=[tests]),
        Approval("Clerk", catch=0.8, sample=0.2),
        Handoff("Desk"),
    )
    with pytest.raises(InputError, match="row 2, column kind: write best of n as a gate"):
        read("name,kind\nPick,Best of 4\n")


@pytest.mark.parametrize(
    ("value", "shown_as", "need"), [(1, "0%", "100%"), (0.07, "0.0%", "7%"), (1, "0", 1), (2, '0"%"', 2)]
)
def test_a_workbooks_percent_cell_is_a_share_and_not_a_count(value, shown_as, need):
    book = openpyxl.Workbook()
    book.active.append(["name", "kind", "items", "need"])
    book.active.append(["Pages", "for_each", 40, value])
    book.active["D2"].number_format = shown_as
    book.save(file := io.BytesIO())
    assert from_bytes(file.getvalue(), "pages.xlsx").steps[0].need == need


@pytest.mark.parametrize(
    ("heading", "cell", "currency"), [("cost", "2 €", "€"), ("cost (CAD)", "$2", "CAD"), ("cost", "2", "")]
)
def test_the_currency_of_the_costs_is_the_designs(heading, cell, currency):
    assert read(f"name,kind,{heading}\nSave,code,{cell}\n").currency == currency


@pytest.mark.parametrize(
    ("data", "filename", "cause"), [(b"\xd0\xcf\x11\xe0", "a.xls", "old .xls"), (b" \n", "a.json", "empty")]
)
def test_an_old_workbook_and_an_empty_file_are_refused_as_such(data, filename, cause):
    with pytest.raises(InputError, match=cause):
        from_bytes(data, filename)
