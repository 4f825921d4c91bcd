"""A column or row that could change the result is either used or asked about, in every kind of table."""

import shlex

import pytest
from typer.testing import CliRunner

import reliabudget as rb
from reliabudget.cli import commands
from reliabudget.evidence.kinds.layouts import layout_of, open_any
from reliabudget.evidence.kinds.outcomes import GROUPS, read_log
from reliabudget.evidence.reader.questions import Question


def log(text, **options):
    runs = read_log(text.encode(), **options).runs
    return runs[GROUPS["escalated"]], runs.total()


def runs(text, **options):
    found = rb.read_runs(text.encode(), **options)
    return found.by_task["passes"].sum(), found.trials


def steps(text, **options):
    found = rb.read_steps(text.encode(), **options)
    return found["failures"].sum(), found["calls"].sum()


def grades(text, **options):
    rows = rb.read_grades(text.encode(), **options).rows
    return rows["tries"][rows["correct"]].sum(), rows["tries"].sum()


def rows(header, line, count):
    return "\n".join([header, *map(line, range(count))])


TICKETS = "outcome,tickets,share,avg_cost\nfinished,5000,0.5,1.20\nescalated,5000,0.5,3\n"
TICKS = "task,block,correct\n1,A,✓\n2,A,✓\n3,A,{}\n4,A,✓\n5,A,✓\n1,B,\n"


@pytest.mark.parametrize(
    ("read", "text", "column", "answered"),
    [
        (log, TICKETS, "tickets", [(5_000, 10_000), (1, 2)]),
        (log, "id,day,outcome,total\na,1,done,968\nb,1,escalated,32", "total", [(32, 1_000), (1, 2)]),
        (
            log,
            rows("run_id,status,escalated", lambda i: f"r{i},completed,{i % 3 == 0}", 30),
            "escalated",
            [(10, 30), (0, 30)],
        ),
        (log, "status,is_escalated\nok,x\nok,\nok,", "is_escalated", [(1, 3), (0, 3)]),
        (runs, "id,status,was_correct\na,ok,yes\nb,ok,no", "was_correct", [(1, 2), (1, 2), (2, 2)]),
        (log, "outcome,size\nfinished,5000\nescalated,5000", "size", [(5_000, 10_000), (1, 2)]),
        (log, "run_id,outcome,error\n1,done,KeyError: x\n2,done,\n3,escalated,", "error", [(2, 3), (1, 3)]),
        (log, "id,outcome,chats\n1,done,500\n2,escalated,500", "chats", [(500, 1_000), (1, 2)]),
        (log, "outcome,In 60 minutes\ndone,9\nescalated,7", "In 60 minutes", [(7, 16), (1, 2)]),
        (log, "run_id,outcome,QA rating\n1,done,good\n2,done,bad\n3,escalated,", "QA rating", None),
        (log, "day,done,escalated,wrong_date\n1,90,5,20", "wrong_date", None),
        (log, "run_id,outcome,error_code\n1,done,500\n2,done,\n3,done,", "error_code", None),
        (log, "run_id,status,exit_code\n1,done,0\n2,done,137", "exit_code", None),
        (log, "run_id,status,http_status\n1,done,200\n2,done,503", "http_status", None),
        (runs, "id,status,returnCode\na,ok,0\nb,ok,-9", "returnCode", [(1, 2), (2, 2)]),
        (steps, "name,status,http_code\nget,ok,200\nget,ok,500\nget,ok,201", "http_code", [(1, 3), (0, 3)]),
        (runs, "id,status,answer,expected\na,ok,4,4\nb,ok,5,7\nc,error,,3", "status", [(2, 3)]),
        (log, "run_id,outcome,Handoff reason\n1,done,angry\n2,done,\n3,done,", "Handoff reason", None),
        (log, rows("sprint,runs,escalated", lambda i: f"{i + 1},100,5", 6), "sprint", [(30, 600)] * 2),
        (log, "Week No,outcome\n52,done\n52,done\n1,escalated", "Week No", [(1, 3)] * 2),
        (
            steps,
            "week,step,status,amount\n1,a,ok,9\n1,a,error,2\n2,a,ok,8\n2,a,error,3",
            "amount",
            [(5, 22), (2, 4)],
        ),
        (runs, "task,success,attempt 2,attempt 3\na,1,0,0\nb,1,1,0", "success", [(3, 6), (1, 4), (1, 4)]),
        (runs, "id,result,rating\na,ok,good\nb,ok,bad\nc,error,", "result", None),
        (runs, "id,status,quality\na,ok,0.2\nb,ok,0.9", "status", [(0, 2), (2, 2)]),
        (grades, "task,block,correct\n1,A,✓\n2,A,–\n1,B,yes\n2,B,no", "correct", [(2, 4), (2, 3)]),
        (runs, "task,passed,Anzahl\na,yes,2\na,no,8", "Anzahl", [(2, 10), (1, 2)]),
        (steps, "step,status,hits\nfind,ok,90\nfind,error,10", "hits", [(10, 100), (1, 2)]),
        (
            steps,
            "name,status,failed_check\nfind,ok,yes\nfind,ok,no",
            "failed_check",
            [(1, 2), (1, 2), (0, 2)],
        ),
        (steps, "name,calls,failures,timeouts\nfind,100,5,20", "timeouts", [(5, 20), (25, 100), (5, 100)]),
        (steps, "name,calls,failures,rejected\nfind,100,5,20", "rejected", [(5, 20), (25, 100), (5, 100)]),
        (log, "day,done,escalated,out_of_tokens\n1,500,40,200", "out_of_tokens", None),
        (log, "day,total,escalated,Over cost\n1,900,40,200", "Over cost", None),
        (log, "run_id,status,on_time\n1,ok,false\n2,ok,true", "on_time", None),
        (runs, "id,status,answer\na,ok,correct\nb,ok,wrong", "status", [(1, 2), (2, 2)]),
        (grades, "task,block,correct,times\n1,A,yes,2\n1,A,no,8", "times", [(2, 10), (1, 2)]),
        *((grades, TICKS.format(blank), "correct", [(4, 5), (4, 4)]) for blank in ("", "-")),
        (grades, "task,block,correct,flagged\n1,A,no,\n1,Check,,yes", "correct", [(0, 1)]),
    ],
)
def test_a_question_names_its_column_and_each_answer_settles_it(read, text, column, answered):
    with pytest.raises(Question) as raised:
        read(text)
    assert raised.value.column == column
    if answered:  # Otherwise an answer leads to a further question, on what the column's words mean.
        assert [read(text, **answer.added_to({})) for answer in raised.value.answers] == answered


@pytest.mark.parametrize(
    ("read", "text", "counts"),
    [
        (log, "day,total,escalated\n1,1000,30\n2,1000,33", (63, 2_000)),
        (log, "day,total,escalated\n1,50,1\n2,40,0", (1, 90)),
        (log, "run_id,outcome,error\n1,done,\n2,escalated,KeyError: x\n3,escalated,", (2, 3)),
        (runs, "task,passed,tool_calls\na,1,4\na,1,7\nb,0,2", (2, 3)),
        (log, "day,done,escalated,avg_tokens,llm_cost,latency\n1,500,40,200,31,900", (40, 540)),
        (runs, "id,passed,answer\na,1,yes\nb,1,no\nc,0,yes", (2, 3)),
        (runs, "id,status,output\na,ok,Paris\nb,ok,Rome", (2, 2)),
        (steps, "name,calls,failures,successes,p95,rows\nfind,100,5,95,80,4000", (5, 100)),
        (
            steps,
            "name,calls,failures,kind,typical,share,within,passed_on\nfind,100,5,code,3,1.0,,2",
            (5, 100),
        ),
        (log, "run_id,status,exit_code,country_code\n1,done,0,44\n2,done,0,1\n3,escalated,137,49", (1, 3)),
        (runs, "id,passed,exit_code\na,1,0\nb,0,137\nc,0,0", (1, 3)),
        (runs, "id,status,answer,expected\na,success,4,4\nb,failure,5,7", (1, 2)),
        (steps, "name,status_code\nget,200\nget,304\nget,404\nget,500", (2, 4)),
        (log, "escalated,count\n1,63\n0,1937", (63, 2_000)),
        (log, "day,completed,escalated,timeout\n1,500,40,200\n2,400,50,100", (390, 1_290)),
        (log, "completed,escalated,timeout\nyes,no,no\nno,no,yes\nno,yes,no", (2, 3)),
        (
            log,
            rows("ticket,outcome,note,latency_ms", lambda i: f"{900 + i},done,Fine {i},{50 * i}", 9),
            (0, 9),
        ),
        (log, "ticket_id,outcome,messages,cost\na,done,7,2\nb,escalated,12,3\nc,done,4,1", (1, 3)),
        (log, "run_id,outcome,human_message,error_code\na,done,Hi,\nb,done,Yo,\nc,escalated,Eh,500", (1, 3)),
        (log, rows(",team,runs,escalated", lambda i: f"{i},{'abcdef'[i]},{2**i * 9},2", 6), (12, 567)),
        (steps, "week,step,status,requests\n1,a,ok,990\n1,a,error,10\n2,a,ok,995\n2,a,error,5", (15, 2_000)),
        (runs, "task_id,success,success_2,success_3\na,1,0,0\nb,1,1,0", (3, 6)),
        (runs, "task,trial 1,trial 2\na,pass,fail\nb,pass,pass", (3, 4)),
        (runs, "task,trial,passed,tokens,reward\na,1,yes,310,1\na,2,no,95,0", (1, 2)),
    ],
)
def test_what_is_plain_is_used_or_passed_over_with_no_question(read, text, counts):
    assert read(text) == counts


@pytest.mark.parametrize(
    ("read", "text", "row"),
    [
        (runs, "task,n,successes\nrefund,4,3\nlookup,6,2\nsearch,5,5\nGesamt,15,10", 5),
        (runs, "task,n,successes\nEverything,15,10\nrefund,4,3\nlookup,6,2\nsearch,5,5", 2),
        (runs, "task,passed\na,1\nb,0\nc,1\nd,1\nMoyenne,0.75", 6),
        (steps, "name,calls,failures\nfind,100,5\nsave,60,1\n合計,160,6", 4),
        (
            steps,
            "name,calls,failures\nfind,100,5\nsave,60,1\nReads,160,6\npay,9,0\nmail,30,2\nWrites,39,2",
            4,
        ),
        (log, "day,runs,escalated\n2026-03-01,100,4\n2026-03-02,300,10\nTypical,200,7", 4),
        (log, "day,outcome,count\n1,done,90\n1,escalated,9\n2,done,80\n2,escalated,5\nBoth,done,170", 6),
        (log, "week,runs,escalated\n1,100,4\n2,300,10\n2026,400,14", 4),
        (log, "week,runs,escalated\n,400,14\n1,100,4\n2,300,10", 2),
        (grades, "task,block,correct,count\n1,A,yes,8\n2,A,yes,5\nSumme,A,yes,13", 4),
    ],
)
def test_a_row_that_sums_up_others_is_questioned_by_any_name(read, text, row):
    with pytest.raises(Question, match=f"row {row}: .*totals"):
        read(text)


@pytest.mark.parametrize("weights", [("0.97", "0.03"), ("97%", "3%"), ("9.7k", "300")])
def test_shares_beside_outcomes_are_not_two_runs(weights):
    with pytest.raises(Question, match="part"):
        log("outcome,part\nfinished,{}\nescalated,{}".format(*weights))


def test_codes_can_be_read_as_a_fault():
    table = "run_id,status,http_code\n1,done,200\n2,done,500\n3,done,\n4,escalated,200"
    assert log(table, outcomes="http_code", mapping={"http_code": "escalated"}) == (2, 4)


def test_an_error_outweighs_a_status_of_ok_but_not_a_grade():
    assert runs("id,status,error\na,ok,\nb,ok,Timed out") == (1, 2)
    assert runs("id,passed,error\na,yes,\nb,yes,Timed out") == (2, 2)


def test_digits_stay_as_they_were_typed():
    assert rb.read_runs(b"task,ok\n007,1\n7,0\n1.10,1\n1.1,0").tasks == 4
    with pytest.raises(rb.InputError, match="1000 or 1"):
        log("outcome;count\nfinished;1.000\nescalated;30")


def test_levels_with_decimals_are_no_totals():
    table = "task,fault_rate,n,successes\n1,0,4,2\n2,0,4,3\n1,0.1,4,1\n2,0.1,4,2"
    assert [each.trials for each in rb.read_systems(table.encode()).values()] == [8, 8]


def test_a_row_that_only_looks_like_a_total_can_be_kept():
    assert steps("name,calls,failures\na,10,0\nb,10,0\nc,20,0", totals="keep") == (0, 40)


@pytest.mark.parametrize(
    ("command", "text"),
    [
        ("check flow.yaml --against", TICKETS.replace("tickets", "Zahl der Fälle")),
        ("measure", "id,status,was correct\na,ok,yes\nb,ok,no"),
        ("steps", "name,calls,failures\na,10,0\nb,10,0\nc,20,0"),
        ("grades flow.yaml", TICKS.format("")),
    ],
)
def test_a_command_asks_in_flags_that_can_be_pasted(command, text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rb.save(rb.Workflow(steps=[rb.Model("A", p=0.9)]), "flow.yaml")
    (tmp_path / "table.csv").write_text(text, encoding="utf-8")
    asked = CliRunner().invoke(commands, f"{command} table.csv")
    flags = asked.output.partition("Answer with ")[2].partition(" (")[0]
    answered = CliRunner().invoke(commands, shlex.split(f"{command} table.csv {flags}"))
    assert (asked.exit_code, answered.exit_code < 2) == (2, True)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("task_id,trial,success\na,1,1", "runs"),
        ("task,trial 1,trial 2\na,pass,fail", "runs"),
        ("task,block,correct\n1,A,x", "grades"),
        ("name,status\nfind,ok", "steps"),
        ("task,block,correct\n1,A,yes", "grades"),
        ("id,status\n1,completed\n2,escalated", "log"),
        ("day,total,escalated\n1,9,2", "log"),
    ],
)
def test_a_table_is_recognised(text, kind):
    assert layout_of(open_any(text.encode())).kind.key == kind


def test_a_columns_role_can_be_changed():
    layout = layout_of(open_any(TICKETS.encode()))
    assert (layout.roles["outcome"], layout.roles["tickets"], layout.preview[0][1]) == ("outcome", "", "5000")
    options = layout.with_role({}, "tickets", "count")
    assert log(TICKETS, **options) == (5_000, 10_000)
    options = layout_of(layout.table, layout.kind, options).with_role(options, "tickets", "ignore")
    assert log(TICKETS, **options) == (1, 2)
