"""Writing files: nothing is lost, and nothing is replaced that should stay."""

import io
import math
import os

import openpyxl
import pandas as pd
import pytest

import reliabudget as rb
from reliabudget.design.errors import InputError
from reliabudget.design.files.spreadsheets import table_bytes

TABLE = pd.DataFrame({"name": ["=1+1", "-x", "007", "a\x00b"], "spend": [math.inf, math.nan, -0.5, 2]})
SPENDS = pd.DataFrame({"kind": ["model", "=code", "model"], "depth": [0, 0, 1], "spend": [1, 2, 4]})


def test_text_stays_text_in_a_workbook():
    sheet = openpyxl.load_workbook(io.BytesIO(table_bytes(TABLE, ".xlsx"))).active
    assert list(sheet.values)[1:] == [("=1+1", "inf"), ("-x", None), ("007", -0.5), ("a\ufffdb", 2)]
    assert {cell.data_type for cell in sheet["A"]} == {"s"}


def test_text_stays_text_in_a_csv():
    lines = table_bytes(TABLE, ".CSV").decode("utf-8-sig").splitlines()
    assert lines[:4] == ["name,spend", "'=1+1,inf", "'-x,", "007,-0.5"]
    with pytest.raises(InputError, match=r"\.xlsx or \.csv"):
        table_bytes(TABLE, ".ods")


@pytest.mark.parametrize(
    ("table", "lines"),
    [
        (SPENDS.groupby("kind").spend.sum().to_frame(), ["kind,spend", "'=code,2", "model,5"]),
        (SPENDS.groupby("depth").spend.sum(), ["depth,spend", "0,3", "1,4"]),
        (SPENDS.groupby(["kind", "depth"]).sum().tail(1), ["kind,depth,spend", "model,1,4"]),
        (
            SPENDS.groupby("depth").agg({"spend": ["min", "max"]}).head(1),
            ["depth,spend min,spend max", "0,1,2"],
        ),
        (SPENDS[["spend"]].agg(["sum"]), [",spend", "sum,7"]),
        (SPENDS[SPENDS.spend > 2], ["kind,depth,spend", "model,1,4"]),
    ],
)
def test_a_table_keeps_its_labels_but_not_its_row_numbers(table, lines, tmp_path):
    rb.save_table(table, tmp_path / "o.csv")
    assert (tmp_path / "o.csv").read_text("utf-8-sig").splitlines() == lines


def test_labels_of_any_type_reach_a_workbook():
    table = SPENDS.groupby(pd.cut(SPENDS.spend, [0, 2, 4]), observed=True).depth.any()
    sheet = openpyxl.load_workbook(io.BytesIO(table_bytes(table, ".xlsx"))).active
    assert list(sheet.values) == [("spend", "depth"), ("(0, 2]", False), ("(2, 4]", True)]


def test_a_read_only_file_stays(tmp_path):
    file = tmp_path / "kept.yaml"
    file.write_text("mine")
    file.chmod(0o444)
    with pytest.raises(InputError, match="read-only"):
        rb.save(rb.example(), file)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["mine"]


def test_only_a_plain_file_is_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    (loop := tmp_path / "loop").symlink_to("loop")
    for path in (pipe, loop, tmp_path):
        with pytest.raises(InputError, match="cannot be written"):
            rb.save(rb.example(), path)
    assert pipe.is_fifo()
    assert loop.is_symlink()


def test_a_name_may_start_with_a_tilde(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rb.save(rb.example(), "~$draft.yaml")
    assert rb.load("~$draft.yaml") == rb.example()
