"""The report asks for the right decision, and every figure in it is the evaluator's."""

import base64
import html
import json
import random
import re
import subprocess
import sys
import zlib
from datetime import date
from functools import cache

import pytest

import reliabudget as rb
from reliabudget.views.report import decision
from reliabudget.views.report.document import report_html
from reliabudget.views.report.links import design_in
from reliabudget.widgets.app import app
from reliabudget.words import amount, number, percent
from tests.random_workflows import random_workflow
from tests.report.payments import PAYMENTS, by_hand, shown
from tests.widgets import driving
from tests.widgets.driving import do, open_tab, rest

STEPS = [rb.Model("A", p=0.9), rb.Model("B", p=0.98)]
GATED = [rb.Gate("Tests", catch=0.95, retries=3, steps=[rb.Model("Patch", p="690/1000")])]


class Report:
    """A saved report, as its reader has it."""

    def __init__(self, flow, baseline=None):
        self.html = report_html(flow, baseline).decode()
        main = self.html[self.html.index("<main") : self.html.index("</main>")]
        self.text = html.unescape(" ".join(re.sub("<[^>]+>", " ", main).split()))
        self.first_page = re.split("The working|What this file carries", self.text)[0]
        self.packed = zlib.decompress(
            base64.b64decode(re.search('id="packed".*?>(.*?)<', self.html)[1])
        ).decode()
        self.lookup = json.loads(self.packed)["lookup"]
        self.guesses = []
        for name in map(html.unescape, re.findall("<legend><b>(.*?)</b>", main)):
            self.guesses.append(f"{name} {len(self.guesses)}" if name in self.guesses else name)
        self.options = [option.name for option in flow.options]

    def views(self):
        """The options ticked, each guess's end, and what the page then shows."""
        for ticked, views in self.lookup["views"].items():
            for setting, view in views.items():
                ends = dict(zip(self.guesses, map(int, re.findall(r"\d", setting)), strict=True))
                yield tuple(self.options[int(i)] for i in re.findall(r"\d+", ticked)), ends, view

    def view(self, options=(), ends=None):
        ends = dict.fromkeys(self.guesses, 1) | (ends or {})
        return next(view for *state, view in self.views() if state == [tuple(options), ends])


@cache
def payments():
    return Report(PAYMENTS, baseline=rb.example("double-send"))


def better(name, block, p, cost=1, **fields):
    return rb.Option(name, changes=[{"blocks": block, "set": {"p": p, "cost": cost}}], **fields)


def test_the_decision_comes_first_then_the_guesses_then_the_working():
    report, best, today = payments(), rb.plan(PAYMENTS).best, date.today()
    order = [
        f"{today.day} {today:%B %Y}",
        PAYMENTS.description,
        f"“{best[0]}” and “{best[1]}”",
        "New spend",
        "Total cost a month",
        "Break-even",
        "Signature",
        "Findings",
        "The flow",
        "Against the baseline",
        "Measured (catches wrong work); assumed (false alarms): audit",
    ]
    assert sorted(order, key=report.text.index) == order
    for figure in shown(by_hand(best), best) + shown(by_hand(()), ()):
        assert figure in report.first_page


def test_every_view_is_the_evaluation_of_that_design():
    views = [*payments().views()]
    assert len(views) == 12 * 27
    for options, ends, view in random.Random(0).sample(views, 40):
        design = by_hand(options, ends)
        assert [each.lstrip("✓✗ ") for each in view["figures"]] == shown(design, options)
        assert view["headline"].startswith("Do not approve") == (not rb.check(design))


def test_it_says_approve_only_where_the_options_ticked_surely_pass():
    flow = PAYMENTS.replace(limits={}, target=0.88)
    report, stances = Report(flow), set()
    for options, ends, view in report.views():
        if set(ends.values()) == {1}:
            result = rb.evaluate(rb.with_options(flow, *options))
            stance = view["headline"].split()[0]
            assert (stance == "Approve", stance != "Do") == (result.surely_meets_target, result.meets_target)
            stances.add(stance)
        elif view["headline"].startswith("Approve"):  # Moving a guess is no evidence.
            assert report.view(options)["headline"].startswith("Approve")
    assert stances == {"Approve", "Before", "Do"}


@pytest.mark.parametrize(
    ("target", "to_confirm"), [(0.76, "A"), (0.80, "A"), (0.83, "AB"), (0.85, "ABC")], ids=str
)
def test_confirming_what_the_headline_names_is_enough_and_needed(target, to_confirm):
    chances = {"C": 0.99, "A": 0.90, "B": 0.96}

    def design(certain):
        steps = [
            rb.Model(x, p=p, basis="measured" if x in certain else "assumed") for x, p in chances.items()
        ]
        return rb.Workflow(target=target, steps=steps)

    headline = Report(design("")).view()["headline"]
    assert "".join(re.findall("“(.)”", headline)) == to_confirm
    assert rb.evaluate(design(to_confirm)).surely_meets_target
    assert not rb.evaluate(design(to_confirm[:-1])).surely_meets_target


def test_the_numbers_that_move_are_those_that_the_headline_asks_to_confirm():
    measured = [rb.Model("A", p="39/40"), rb.Model("B", p="20/20")]
    flow = rb.Workflow(target=0.9, steps=[*(rb.Model(x, p=0.99) for x in "CDE"), *measured])
    report = Report(flow)
    asked = re.findall("“(.)”", report.view()["headline"])
    assert {"A", "B"} <= {*asked} and report.guesses[: len(asked)] == asked
    low = 0.99**3 * measured[0].p.ends[0]
    assert report.view(ends={"A": 0})["figures"][0] == f"✗ {percent(low)}"
    assert Report(flow.replace(target=0.5)).guesses == ["C", "D", "E"]


def test_a_decision_says_when_it_rests_on_a_what_if():
    assert "what-if" in payments().view(["Larger model", "Check totals", "Review all"])["reason"]
    assert not any(
        "what-if" in x["reason"] for names, _, x in payments().views() if "Larger model" not in names
    )


def test_each_path_has_its_outcomes():
    paths = [rb.Path("Easy", share=0.8, steps=STEPS[1:]), rb.Path("Hard", share=0.2, steps=STEPS[:1])]
    text = Report(rb.Workflow(steps=[rb.Branch("Router", paths=paths)])).text
    assert "Easy 80% 98% 0% 2%" in text and "Hard 20% 90% 0% 10%" in text


def test_it_lists_the_fixes_in_the_order_of_rank_fixes():
    titles = [fix.title for fix in rb.rank_fixes(PAYMENTS)]
    listing = payments().html.partition("What could be built")[2]
    assert titles and [*map(html.unescape, re.findall("<summary><b>(.*?)</b>", listing))] == titles


def test_a_kept_suggestion_is_named_by_its_steps_and_is_not_suggested_again():
    flow = rb.Workflow(steps=[rb.Model(name, p=0.9) for name in ("Read", "Draft", "Send")])
    fixes = {fix.lever: fix for fix in rb.rank_fixes(flow)}
    together, halve = fixes.pop("one_gate"), fixes.pop("halve")
    assert "from Read to Send" in together.option.name
    assert halve.option.name.endswith("Read, Draft and Send (a what-if)")
    report = Report(flow.replace(options=[together.option, halve.option]))
    assert halve.option.name in report.first_page
    assert together.option.name in rb.plan(flow.replace(options=[together.option])).summary
    titles = re.findall("<summary><b>(.*?)</b>", report.html)
    assert titles and titles == [fix.title for fix in fixes.values()]
    assert f"That is the option “{halve.option.name}”" in report.text


def test_the_headline_follows_the_guesses():
    report = Report(rb.Workflow(target=0.85, steps=STEPS))
    assert report.view(ends={"A": 0})["headline"].startswith("Do not approve")
    hopeful = Report(rb.Workflow(target=0.9, steps=STEPS))
    assert hopeful.view()["headline"].startswith("Do not approve")
    assert re.fullmatch("Before approving.*“A”.", hopeful.view(ends={"A": 2})["headline"])


def test_a_dearer_choice_that_surely_passes_is_offered():
    view = Report(rb.Workflow(target=0.85, steps=STEPS, options=[better("X", "A", 0.99)])).view()
    assert (view["stance"], view["ticks"]) == ("Confirm first", "0")


def test_what_repeats_is_a_guess_only_where_it_could_change_the_decision():
    flow = rb.Workflow(target=0.74, steps=GATED)
    report = Report(flow)
    assert "how often failures repeat" in report.view()["headline"]
    for end, repeats in ((0, (1 / 2, 1 / 3)), (2, (4 / 5, 2 / 3))):
        success = rb.evaluate(rb.assume_repeats(flow, *repeats)).success
        assert report.view(ends={"What repeats": end})["figures"][0][2:] == percent(success)
    safe = Report(flow.replace(target=0.5))
    assert "What repeats" not in safe.guesses
    assert "66.7%" in safe.text.partition("The numbers, and their basis")[2]
    assert "repeat" not in Report(rb.Workflow(steps=STEPS)).text.partition("The numbers, and their basis")[2]


def test_a_design_that_passes_only_by_the_textbook_is_not_approved():
    typical = rb.Workflow(target=0.9, steps=GATED)
    textbook = rb.assume_repeats(typical, 0, 0)
    report = Report(textbook)
    assert report.view()["stance"] == "Confirm first"
    moved = report.view(ends={"What repeats": 2})
    assert (moved["stance"], moved["figures"][0]) == (
        "Do not approve",
        f"✗ {percent(rb.evaluate(typical).success)}",
    )
    assert Report(textbook.replace(target=0.6)).view()["stance"] == "Approve"


def test_the_verdict_turns_at_each_break_even():
    """0.85 / 0.98 and 0.85 / 0.9, rounded towards passing."""
    assert re.findall(r"Break-even (\S+), (\w+)", Report(rb.Workflow(target=0.85, steps=STEPS)).text) == [
        ("86.8%", "within"),
        ("94.5%", "outside"),
    ]


def test_a_break_even_is_where_every_requirement_is_met():
    """The target needs A at 91.9%, and the limit needs 0.95 / 0.98."""
    report = Report(rb.Workflow(target=0.9, limits={"silent_failure": 0.05}, steps=STEPS))
    assert re.findall(r"Break-even (\S+),", report.text) == ["97%"]


def test_a_guess_that_would_spare_an_option_is_told_and_changes_the_best():
    in_code = rb.Option("In code", changes=[{"blocks": "A", "replace": [rb.Code("Table", cost=1)]}])
    report = Report(rb.Workflow(target=0.92, steps=STEPS[:1], options=[in_code]))
    assert "Break-even 92%, within" in report.text
    assert [report.view(["In code"], {"A": end})["ticks"] for end in range(3)] == [None, None, ""]


def test_new_spend_is_totalled_apart_from_the_losses_avoided():
    today, report = rb.evaluate(PAYMENTS).money, payments()
    then = rb.evaluate(rb.with_options(PAYMENTS, "Check totals", "Review all")).money
    assert report.view(["Check totals", "Review all"])["totals"] == [
        ["New spend", f"{amount(then.running_cost + 500 - today.running_cost, 'EUR')} a month"],
        ["Losses avoided", f"{amount(today.losses - then.losses, 'EUR')} a month"],
        ["People’s time added", f"{number(then.human_hours - today.human_hours)} hours a month"],
    ]
    assert [label for label, _ in report.view(["Smaller model"])["totals"][:2]] == [
        "Spend saved",
        "Losses added",
    ]
    assert re.search("assumed prices.*“Goes to a person” 6 EUR and “Acts wrongly” 60 EUR", report.first_page)


def test_an_option_with_no_fixed_price_shows_its_running_cost_and_its_hours():
    """The clerk sees 80% more of 4,000 runs, at 1.50 each."""
    more_hours = rb.evaluate(by_hand(["Review all"])).human_hours - rb.evaluate(PAYMENTS).human_hours
    price = payments().first_page.partition("Review all")[2][:90]
    assert "4,800 EUR" in price
    assert number(round(more_hours, 1)) in price


def test_adopting_the_choice_leaves_its_total_cost():
    best = rb.plan(PAYMENTS).best
    adopted = Report(rb.with_options(PAYMENTS, *best))
    assert adopted.view()["figures"] == payments().view(best)["figures"]


def test_a_report_made_after_adopting_names_what_is_signed_for_and_its_price():
    report = Report(rb.with_options(PAYMENTS, "Check totals"))
    assert all("“Check totals”" in x["headline"] for *_, x in report.views() if "yet" not in x["headline"])
    assert re.search("“Check totals”. [^.]* fixed cost to 500 EUR a month", report.first_page)
    assert "Today" not in report.text and '"today"' not in report.packed


def test_it_says_which_bad_outcomes_its_losses_leave_out():
    flow = rb.Workflow(steps=[rb.Model("Read", p=0.9, loud=0.5)], outcome_costs={"escalated": 10})
    assert "No price is given for “Wrong, unnoticed”" in Report(flow).first_page
    assert (
        "No price" not in Report(flow.replace(outcome_costs={"escalated": 1, "silent_failure": 5})).first_page
    )


def test_it_carries_only_what_its_page_shows(tmp_path):
    rb.save(
        PAYMENTS.replace(steps=[*PAYMENTS.steps, rb.Code("Log", note="long " * 300 + "tail")]),
        file := tmp_path / "a.yaml",
    )
    file.write_text(f"# Bob is leaving\n{file.read_text('utf-8')}# Bob is not told\n", "utf-8")
    report = Report(flow := rb.load(file))
    assert "Bob is" not in report.html + report.packed
    assert "tail" in report.text
    assert "long long" not in report.packed
    file.write_text(html.unescape(re.search("<pre>(.*)</pre>", report.html, re.DOTALL)[1]), "utf-8")
    assert rb.load(file) == flow


@pytest.mark.parametrize(
    ("fields", "says", "lacks"),
    [
        ({"steps": []}, ["nothing to decide"], ["Success", "Approve"]),
        ({}, ["Do not approve", "88.2%, against 95%", "sets no target"], ["cost", "hours", "ption"]),
        ({"target": 0.5}, ["Approve the design as it stands", "outside its range"], ["no target"]),
        (
            {"target": 0.75, "outcome_costs": {"silent_failure": 99}, "options": [better("X", "A", 0.99)]},
            ["Approve the design with “X”", "New spend 1 a run", "Losses avoided 8.73 a run"],
            ["month"],
        ),
        ({"options": [better("X", "A", 0.99, cost=0)]}, ["“X”"], ["a run", "Spend", "Losses"]),
        (
            {"target": 0.99, "options": [better("X", "A", 0.99)]},
            ["Do not approve", "nearest takes “X”", "97%, against 99%"],
            ["ecommended"],
        ),
        (
            {
                "steps": [rb.Human("A", p=1, seconds=1441.8)],
                "runs_per_month": 1000,
                "limits": {"human_hours": 400},
            },
            ["400.5, against 400"],
            [],
        ),
        (
            {"steps": [rb.Model(x, p=0.9) for x in "ABCD"], "options": [better(x, x, 0.999) for x in "ABCD"]},
            ["the design with 4 options."],
            [],
        ),
        ({"steps": [rb.Model("A", p="97/100")]}, ["confirm the numbers for “A”", "Break-even"], ["Approve"]),
        ({"steps": [rb.Model("A", p=0.999, basis="required")]}, ["required to be"], ["Approve"]),
        (
            {"options": [better(f"X{i}", "A", 0.99) for i in range(13)]},
            ["8,192 combinations"],
            ["Recommended"],
        ),
        ({"options": [better("X", "Gone", 0.99, shelved=True)]}, ["Left out", "1 option"], ["Recommended"]),
    ],
)
def test_any_design_is_asked_about_in_its_own_terms(fields, says, lacks):
    page = Report(rb.Workflow(**{"steps": STEPS} | fields)).first_page.partition("A guess with no range")[0]
    assert [words for words in says if words not in page] == [], page
    assert [words for words in lacks if words in page] == [], page


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_a_random_design_gets_the_verdict_of_its_check(seed):
    flow = random_workflow(seed).replace(correlation=0)
    flow = flow.replace(target=min(max(0.95 * rb.evaluate(flow).success, 0.01), 0.99))
    assert (Report(flow).view()["stance"] != "Do not approve") == bool(rb.check(flow))


def test_where_not_all_fit_the_choice_and_its_neighbours_keep_their_guesses(monkeypatch):
    monkeypatch.setattr(decision, "_MOST_SCENARIOS", 27 * 8)
    report, found = Report(PAYMENTS), rb.plan(PAYMENTS)
    assert "8 of the 12 combinations" in report.text
    moving = {options for options, ends, _ in report.views() if set(ends.values()) != {1}}
    assert len(moving) == 8
    assert {(), *(x.options for x in found.combinations if len({*x.options} ^ {*found.best}) <= 1)} <= moving
    assert len({options for options, *_ in report.views()}) == 12


@pytest.mark.slow
def test_a_long_correlated_loop_is_known_to_be_slow_and_keeps_its_decision():
    loop = rb.Loop("Agent", p="90% to 99%", turns=2000, reground_every=50, recover=0.8, derail_after=100)
    flow = rb.Workflow(target=0.5, correlation=0.3, steps=[loop])
    report = Report(flow)
    assert "slow to work out" in report.text
    assert report.view()["figures"][0] == f"✓ {percent(rb.evaluate(flow).success)}"


def test_where_three_numbers_are_not_enough_the_headline_says_to_start_with_them():
    flow = rb.Workflow(target=0.92, steps=[rb.Model(x, p=0.99) for x in "ABCDEFGH"])
    assert "starting with “A”, “B” and “C”" in Report(flow).view()["headline"]


def test_a_slow_design_says_what_was_left_out_and_keeps_its_decision(monkeypatch):
    monkeypatch.setattr(decision, "_HEAVY_WORK", 1)
    report = Report(rb.Workflow(target=0.85, steps=STEPS))
    assert "slow to work out" in report.text
    assert "Break-even" not in report.text
    assert report.view(ends={"A": 0})["stance"] == "Do not approve"


@pytest.mark.slow
def test_a_design_too_large_to_carry_still_gets_a_report_under_two_megabytes():
    dice = random.Random(0)
    steps = [rb.Code(f"Step {i}", note=base64.b64encode(dice.randbytes(7_000)).decode()) for i in range(250)]
    report = Report(rb.Workflow(steps=[*STEPS, *steps]))
    assert 300_000 < len(report.html.encode()) < 2_000_000
    assert "too large to go in this report" in report.text
    assert "<pre>" not in report.html


@pytest.mark.slow
def test_a_report_needs_no_table_or_chart_library():
    code = """
import sys, reliabudget as rb
from reliabudget.views.report.document import report_html
report_html(rb.example("refund"), rb.example("chain"))
print(*{"pandas", "altair", "vl_convert"} & sys.modules.keys())
"""
    assert subprocess.run([sys.executable, "-c", code], check=True, capture_output=True).stdout.strip() == b""


def test_a_link_keeps_the_options_and_opens_on_the_decision(monkeypatch):
    query = rb.link(PAYMENTS, app="http://127.0.0.1:8866").partition("?")[2]
    assert design_in(query) == PAYMENTS
    monkeypatch.setenv("QUERY_STRING", query)
    designer = app().children[1]
    assert (designer._tab, designer._open["improve"].name) == ("improve", "options")
    rest(designer)
    assert designer._open["improve"].ticked == rb.plan(PAYMENTS).best
    do(designer, "try_on", [])
    rest(designer)
    assert designer._open["improve"].ticked == ()


def test_the_only_sentence_on_what_it_does_is_the_one_that_share_asks_for():
    designer = rb.Designer(rb.Workflow(steps=STEPS))
    assert 'class="about"' not in Report(designer.workflow).html
    open_tab(designer, "share")
    assert "The report opens with this" in driving.shown(designer)
    do(designer, "set", "design", "description", "Answers email.")
    assert "Answers email." in Report(designer.workflow).first_page


def test_a_graded_number_is_put_down_to_its_grades_and_not_to_the_old_source(tmp_path):
    flow = rb.Workflow(steps=[rb.Model("Read", p=0.9, source="a hunch")])
    grades = rb.read_grades(b"task,block,correct\nA,Read,yes\nB,Read,no\n", filename="grades.csv")
    rb.save_report(rb.fill_steps(flow, grades).workflow, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Measured: grades.csv" in page
    assert "Measured: a hunch" not in page
