"""Plain tables of runs, as people save them."""

import io
import json
import pickle
import subprocess
import sys
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from pytest import approx

import reliabudget as rb
from reliabudget.design.errors import InputError
from reliabudget.evidence.kinds.results import SeveralSystems, read_runs, read_systems
from reliabudget.progress import progress_of

CLEAN = "task_id,trial,success\na,1,1\na,2,0\nb,1,1\nb,2,1\n"
COUNTS = [["a", 2, 1], ["b", 2, 2]]
SUMMARIES = ("Sum", "All", "Average", "MEAN:")
MODELS = "task,trial,model,success\na,1,big,1\na,1,small,0\nb,1,big,1\nb,1,small,1\n"


def read(text, **options):
    return read_runs(text.encode(), filename="runs.csv", **options)


def counts(runs):
    return sorted(runs.by_task[["task", "trials", "passes"]].to_numpy().tolist())


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.rstrip(),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("1\n", "1,\n"),
        "note,task,ok\n,a,1\n,a,0\n,b,1\n,b,1\nExported on Monday,,\n",
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Nightly eval, week 3\n\nModel,big\nwhat,is,this,for,then\n" + CLEAN,
        f"```csv\n{CLEAN}```",
        CLEAN.replace("b,1", "\n   \n,,\n# second batch\ntask_id,trial,success\nb,1"),
        'Task ID,Trial,Passed?\na,1,PASS\n a ,2,Fail.\n"b",1, "yes"\nb,2,✅\n',
        "task;epoch;score\na;1;1,0\na;2;0,0\nb;1;100%\nb;2;1E0\n",
        "task,run,result\na,1,P\na,2,F\nb,1,P\nb,2,P\n",
        "task,epoch,score\na,1,C\na,2,P\nb,1,C\nb,2,C\n",
        "task,run,trial,ok\na,1,1,1\na,2,1,0\nb,1,1,1\nb,1,2,1\n",
        "task,prompt,ok\na,Do a,1\na,Do a,0\nb,Do b,1\nb,Do b,1\n",
        "task_id,n,successes\na,2,1\nb,2.0,2\n",
        "task_id,n,successes\na\u00a0,2,1\nb,2,2\n",
        "Case,Runs,Passed\na,2,1\nb,2,2\n",
        'task,ok,log\na,1,"one\ntwo, ""three"""\na,0,5" disk\nb,1\nb,1,\n',
    ],
)
def test_every_spelling_reads_alike(text):
    assert counts(read(text)) == COUNTS


def test_every_container_reads_alike(tmp_path):
    frame = pd.read_csv(io.StringIO(CLEAN)).astype({"success": bool})
    frame.to_parquet(tmp_path / "runs.parquet")
    frame.to_json(tmp_path / "runs.jsonl", orient="records", lines=True)
    frame.to_json(tmp_path / "runs.JSON", orient="records")
    (tmp_path / "wrapped.json").write_text(json.dumps({"results": frame.to_dict("records")}))
    rows = [[None, *row] for row in [["Results"], [], list(frame), *frame.to_numpy().tolist()]]
    (tmp_path / "runs.xlsx").write_bytes(workbook(Notes=[["Read me"]], Data=rows))
    for source in [frame, frame.set_index(["task_id", "trial"]), *tmp_path.iterdir()]:
        assert counts(read_runs(source)) == COUNTS


def test_ids_are_text_but_equal_numbers_and_accents_are_one_task():
    runs = read("task,ok\n007,1\n7,1\n7.0,0\nNA,1\ncafé,1\ncafe\u0301,1\n")
    assert counts(runs) == [["007", 1, 1], ["7", 2, 1], ["NA", 1, 1], ["café", 2, 2]]


def test_a_space_is_a_space():
    assert counts(read("task,ok\nfind it,1\nfind\u00a0it,0\n")) == [["find it", 2, 1]]


def test_any_column_can_be_named():
    runs = read("Ticket,Judge says,score\na,yes,0\na,no,0\n", task="ticket", success="Judge says")
    assert counts(runs) == [["a", 2, 1]]
    nested = (
        b'{"case": "a", "grades": {"final": true}, "error": {"code": 1}}\n{"case": "a", "error": {"code": 2}}'
    )
    runs = read_runs(nested, filename="runs.jsonl", success="grades.final")
    assert (counts(runs), runs.errored) == ([["a", 2, 1]], 1)


def test_errored_and_unscored_trials_stay_in_the_denominator_unless_dropped():
    text = "task,trial,ok,error\na,1,1,\na,2,0,timed out\na,3,,\na,4,0,false\na,5,skipped,\nb,1,error,\n"
    kept, dropped = read(text), read(text, errors="drop")
    assert counts(kept) == [["a", 4, 1], ["b", 1, 0]]
    assert counts(dropped) == [["a", 2, 1]]
    assert kept.errored == dropped.errored == 3
    assert "2 errored trials counted as failed" in repr(kept)
    assert "2 errored trials left out" in repr(dropped)
    assert "1 task left out" in repr(dropped)


def test_a_partial_score_is_no_pass():
    text = "task,score\na,0.99\na,1\na,0.5\n"
    assert counts(read(text)) == [["a", 3, 1]]
    assert "2 partial scores counted as failed." in read(text).notes
    assert counts(read(text, pass_mark=0.9)) == [["a", 3, 2]]


@pytest.mark.parametrize("text", [CLEAN + "b,2,1\nb,2,1\n", "task,n,successes\na,2,1\nb,2,2\nb,2,2\nb,2,2\n"])
def test_a_duplicate_row_counts_once(text):
    assert counts(read(text)) == COUNTS
    assert "2 duplicate rows left out." in read(text).notes


def test_rows_without_a_trial_number_are_not_duplicates():
    assert counts(read("task,trial,ok\na,,1\na,,0\nb,,1\nb,,1\n")) == COUNTS


def test_systems_are_never_pooled():
    with pytest.raises(SeveralSystems) as raised:
        read(MODELS)
    assert raised.value.choices == pickle.loads(pickle.dumps(raised.value)).choices == ("big", "small")
    assert read(MODELS, pick="small").success == 0.5
    assert {k: runs.success for k, runs in read_systems(MODELS.encode()).items()} == {"big": 1, "small": 0.5}
    with pytest.raises(SeveralSystems, match="No system"):
        read(MODELS, pick="huge")


def test_naming_a_system_column_keeps_the_usual_ones():
    text = "task,model,arm,ok\na,big,x,1\na,big,y,0\na,small,x,0\n"
    assert list(read_systems(text.encode(), system="arm", pick="big")) == [
        "arm=x, model=big",
        "arm=y, model=big",
    ]
    assert counts(read(text, system=None)) == [["a", 3, 1]]


def test_success_and_compliance_are_separate():
    runs = read("task,ok,compliant\na,1,yes\na,1,no\nb,0,yes\nb,1,\nb,0,yes\nb,1,yes\n")
    assert [runs.success, runs.compliance, runs.compliant_success] == approx([0.75, 0.625, 0.375])
    assert read("task,ok,violation\na,1,\na,1,refund without approval\n").compliance == 0.5
    assert read(CLEAN).compliance is None


def test_failures_by_category():
    runs = read("task,ok,failure_type\na,0,tool\nb,0,tool\nb,0,\nb,error,\nc,1,tool\n")
    expected = [["tool", 2, 0.5], ["errored", 1, 0.25], ["uncategorised", 1, 0.25]]
    assert runs.failures.to_numpy().tolist() == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("task,ok\n", "no rows"),
        ("Title\n\ntask,ok\na,1\n\nb,maybe\n", 'row 6, column "ok": "maybe" is not a pass'),
        ("task,score\na,7\n", "row 2.*pass mark"),
        ("task,n,successes\n,-,-\na,2,1\n", 'row 2, column "task": is empty'),
        ("task,score\na,inf\n", "row 2"),
        ("task,score\na,P\n", "row 2"),
        ("task,ok\na,1\n,1\n", 'row 3, column "task": is empty'),
        ("task,trial,ok\n,1,1\n,1,0\n", 'row 2, column "task": is empty'),
        ("task,n,successes\na,2,3\n", "row 2.*more than the number of trials"),
        ("task,n,successes\na,2,1\nb,2,2\nTotal,4,3\n", "row 4.*totals"),
        *((f"task,n,successes\na,2,1\n{word},2,1\n", "row 3.*totals") for word in SUMMARIES),
        ("id,status,correctness\na,success,0\n", "success=.correctness"),
        (CLEAN + "a,2,1\n", 'task "a", trial "2" that disagree'),
        (CLEAN + "c,1,0,5\n", "row 6: has more cells"),
        ('task,ok,log\na,1,"never closed\nb,1,x\n', "row 2.*never closed"),
        ("task,passed,attempts\na,1,3\nb,0,2\n", "one trial's result, or a count"),
        ("task,ok,ok\na,1,0\n", "two different columns"),
        ("colour,size\nred,1\n", 'no column for the task.*"colour".*JUnit'),
        ("task,ok\na,skipped\n", "no trial to count"),
    ],
)
def test_bad_tables_name_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("data", "name", "message"),
    [
        (CLEAN.encode("utf-16"), "runs.csv", "not UTF-8"),
        (b"%PDF-1.7", "runs.pdf", "not known.*Inspect"),
        (b"PAR1 and no more", "runs.parquet", "cut short"),
        (b'{"task": "a", "ok": 1}\n{"task": "b", "o', "runs.jsonl", "line 2.*cut short"),
        (b"[" * 101 + b"]" * 101, "runs.json", "nesting limit of 100"),
        (b"[" * 100_000, "runs.json", "nesting limit of 100"),
        (b"[1, 2]", "runs.json", "record 1"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "runs.xlsx", "old .xls format, or has a password"),
        *((text, "runs.json", "is empty") for text in (b"", b"\xef\xbb\xbf\n", b"[]", b"{}")),
        (
            b'{"numTotalTests": 1, "testResults": [{"name": "a", "status": "passed"}]}',
            "a.json",
            "jest.*JUnit",
        ),
        (
            b'{"files": [{"name": "a", "status": "ok", "tests": [{"status": "ok"}]}]}',
            "a.json",
            "results both",
        ),
        (b'{"name": "app", "version": "1.0"}', "package.json", "none of the formats.*Inspect"),
        (workbook(A=[["task", "ok"], ["a", 1]])[:900], "runs.xlsx", "cut short"),
        (workbook(A=[["task", "ok"], ["a", "=1+0"]]), "runs.xlsx", "cell B2.*never calculated"),
        (workbook(A=[["task", "ok"], ["a", 1]], B=[["task", "ok"], ["a", 0]]), "runs.xlsx", '"A" and "B"'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_name_the_cause(data, name, message):
    with pytest.raises(InputError, match=message):
        read_runs(data, filename=name)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"errors": "ignore"}, "errors"),
        ({"task": "tsk_id"}, 'mean "task_id"'),
        ({"sucess": "x"}, 'mean "success"'),
    ],
)
def test_bad_options_give_a_hint(options, message):
    with pytest.raises(InputError, match=message):
        read(CLEAN, **options)


@pytest.mark.parametrize(
    ("name", "start", "megabytes", "message"),
    [
        ("huge.csv", b"", 1_001, "limit of 1,000 MB"),
        ("huge.json", b"", 501, "500 MB for JSON"),
        ("huge.txt", b"<testsuite>", 201, "200 MB for XML"),
        ("old.xls", b"", 900, "old .xls format"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused_unread(tmp_path, monkeypatch, name, start, megabytes, message):
    with (tmp_path / name).open("wb") as file:
        file.write(start)
        file.truncate(megabytes * 10**6)
    monkeypatch.setattr(Path, "read_bytes", lambda _: pytest.fail("It was read."))
    with pytest.raises(InputError, match=message):
        read_runs(tmp_path / name)


def test_a_summary_row_is_refused_in_a_frame_but_a_task_may_have_such_a_name():
    with pytest.raises(InputError, match="totals"):
        read_runs(pd.DataFrame({"task": ["a", "All"], "n": 2, "successes": 1}))
    assert read("task,ok\nmin,1\nsum,1\nsum,1\n").tasks == read("task,ok\nsum,1\nmin,1\n").tasks == 2
    assert read_runs(b'<testsuite><testcase name="min"/><testcase name="sum"/></testsuite>').tasks == 2


def test_a_status_that_may_be_no_grade_gets_a_note_unless_it_is_named():
    assert "only that a run finished" in repr(read("id,status\na,success\n"))
    assert "finished" not in repr(read("id,status,correctness\na,success,0\n", success="status"))
    assert "finished" not in repr(read("id,status,judge_note\na,passed,fine\n"))


def test_parquet_without_its_extra_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(InputError, match=r"reliabudget\[parquet\]"):
        read_runs(b"PAR1 and more", filename="runs.parquet")


@pytest.mark.slow
def test_table_libraries_load_only_with_their_kind_of_table():
    code = """import sys, reliabudget as rb
def loaded():
    print([name for name in ("pyarrow.parquet", "openpyxl") if name in sys.modules])
rb.evaluate(rb.example())
print([name for name in sys.modules if name.startswith("reliabudget.evidence.reader")])
rb.read_runs(b'{"task": "a", "ok": 1}'), rb.read_steps, loaded()
rb.read_runs(b"task,ok\\na,1\\n"), loaded()"""
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert printed.split() == ["[]", "[]", "[]"]


@pytest.mark.slow
def test_a_long_read_reports_progress_and_keeps_its_row_numbers(capsys):
    shares, rows = [], "".join(f"a,1,{'x' * 1000}\n" for _ in range(20_000))
    with pytest.raises(InputError, match="row 20003,"):
        read(f"task,ok,log\n{rows}b,1\nb,maybe,\n", progress=shares.append)
    assert 0 < shares[0] < shares[1] < shares[-1] == 1
    with progress_of("Reading runs.csv", after_seconds=0) as show:
        show(0.5)
    assert "Reading runs.csv: 50%" in capsys.readouterr().err


@pytest.mark.parametrize("typed", ["REFUND A", "refund a.", "refund  a", "\uff52efund a"])
def test_names_that_look_the_same_stay_apart_with_a_note(typed):
    rows = f"refund a,x,1\n{typed},x,0\n1.1,x,1\n11,x,1\n"
    for reader, header in [
        (rb.read_runs, "task,other,ok"),
        (rb.read_steps, "name,other,ok"),
        (rb.read_grades, "task,block,correct"),
    ]:
        assert "1 name under" in repr(reader(f"{header}\n{rows}".encode()))
    assert read(f"task,other,ok\n{rows}").tasks == 4


@pytest.mark.parametrize("typed", ["1,200.5", "1 200,5", "1.200,5"])
def test_a_length_with_separators_is_a_number(typed):
    runs = read(f"task;minutes;ok\na;{typed};0\nb;2;1\n")
    assert rb.decay_curve(runs, k=1)["length"].tolist() == [2, 1200.5]


def test_a_missing_length_is_left_out_and_an_odd_one_is_refused():
    table = "task,minutes,ok\na,{},0\nb,30,1\nc,2,1\n"
    assert rb.decay_curve(read(table.format("n/a")))["length"].tolist() == [2, 30]
    with pytest.raises(InputError, match="about 90"):
        rb.decay_curve(read(table.format("about 90")))


def test_the_nul_that_pads_a_cell_is_no_part_of_it():
    assert counts(read(CLEAN.replace("a,1", "a\0,1"))) == COUNTS
