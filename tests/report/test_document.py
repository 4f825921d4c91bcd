"""The report asks for the right decision, and every figure in it is the evaluator's."""

import base64
import html
import json
import random
import re
import zlib

import pytest

import reliabudget as rb
from reliabudget.views.report import decision as deciding
from reliabudget.views.report.decision import Decision
from reliabudget.views.report.document import report_html
from reliabudget.views.report.links import design_in
from reliabudget.widgets.app import app
from reliabudget.words import percent
from tests.report.payments import PAYMENTS, by_hand, shown

STEPS = [rb.Model("A", p=0.9), rb.Model("B", p=0.98)]


def text_of(page):
    return html.unescape(
        " ".join(re.sub("<[^>]+>", " ", page[page.index("<main") : page.index("</main>")]).split())
    )


def packed_in(page):
    return json.loads(zlib.decompress(base64.b64decode(re.search('id="packed".*?>(.*?)<', page)[1])))


def better(name, block, p, cost=1, **fields):
    return rb.Option(name, changes=[{"blocks": block, "set": {"p": p, "cost": cost}}], **fields)


def test_the_decision_comes_first_then_the_guesses_then_the_working(tmp_path):
    page = report_html(PAYMENTS, baseline=rb.example("double-send")).decode()
    text, best = text_of(page), rb.plan(PAYMENTS).best
    order = [
        f"Approve the design with “{best[0]}” and “{best[1]}”.",
        "Total cost a month",
        "Human hours a month",
        "The guesses that could change this decision",
        "Break-even",
        "The working",
        "Findings",
        "What could be built",
        "What-ifs",
        "The flow",
        "Against the baseline",
        "The numbers, and their basis",
    ]
    assert sorted(order, key=text.index) == order
    for figure in shown(by_hand(best), best) + shown(by_hand(()), ()):
        assert figure in text[: text.index("The guesses")]
    numbers = text[text.index("The numbers, and") :]
    assert "Cost: 0.04 EUR" in numbers
    assert "Measured (catches wrong work); assumed (false alarms): audit" in numbers
    (tmp_path / "back.yaml").write_text(packed_in(page)["workflow"], encoding="utf-8")
    assert rb.load(tmp_path / "back.yaml") == PAYMENTS


def test_every_view_is_the_evaluation_of_that_design():
    decision = Decision(PAYMENTS)
    names, lookup = [guess.place[0] for guess in decision.guesses], decision.lookup(most=100)
    assert sorted(names) == ["Match", "Read", "Totals agree"]
    assert [len(views) for views in lookup["views"].values()] == [27] * 12
    for ticked, views in lookup["views"].items():
        options = [PAYMENTS.options[int(i)].name for i in ticked.split(",") if i]
        for setting in ["1,1,1", *random.Random(ticked).sample(sorted(views), 4)]:
            design = by_hand(options, dict(zip(names, map(int, setting.split(",")), strict=True)))
            assert [each.lstrip("✓✗ ") for each in views[setting].figures[:4]] == shown(design, options)
            assert views[setting].passes == bool(rb.check(design))


def test_the_verdict_turns_at_each_break_even():
    decision = Decision(PAYMENTS)
    for guess in decision.guesses:
        swing, name = guess.flip.swing, guess.place[0]
        assert f"Break-even {percent(swing.break_even, up=True)}" in decision.break_even(guess)
        for nudge in (1e-6, -1e-6):
            change = {"blocks": name, "set": {swing.input.key: swing.break_even + nudge}}
            design = rb.with_options(PAYMENTS, *guess.of.options).replace(
                options=[rb.Option("X", changes=[change])]
            )
            assert bool(rb.check(rb.with_options(design, "X"))) == (nudge > 0)


def test_a_guess_that_would_spare_an_option_is_told_and_changes_the_best():
    in_code = rb.Option("In code", changes=[{"blocks": "A", "replace": [rb.Code("Table", cost=1)]}])
    decision = Decision(rb.Workflow(target=0.92, steps=STEPS[:1], options=[in_code]))
    [guess] = decision.guesses
    assert decision.break_even(guess).endswith("At that or more, the design passes with no option instead.")
    assert {at: ticks for at, (ticks, _) in decision.lookup(9)["best"].items()} == {"0": "0", "2": ""}


@pytest.mark.parametrize(
    ("fields", "says", "lacks"),
    [
        ({"steps": []}, ["nothing to decide"], ["Success", "Approve"]),
        (
            {},
            ["Do not approve", "“Success” is 88.2%, against 95%", "sets no target"],
            ["cost", "hours", "ption"],
        ),
        (
            {"target": 0.5},
            ["Approve the design as it stands", "outside its range"],
            ["Take care", "no target"],
        ),
        ({"target": 0.85}, ["as it stands", "Take care", "Break-even 86.8%, within"], []),
        ({"target": 0.8, "options": [better("X", "A", 0.99)]}, ["as it stands", "cheapest of 2"], []),
        (
            {"target": 0.8, "outcome_costs": {"silent_failure": 99}, "options": [better("X", "A", 0.99)]},
            ["with “X”", "passes too, but costs more", "Total cost a run"],
            ["month"],
        ),
        (
            {"target": 0.99, "options": [better("X", "A", 0.99)]},
            ["Do not approve", "nearest takes “X”", "is 97%, against 99%", "No break-even"],
            ["ecommended"],
        ),
        ({"options": [better("Mend “A”", "A", 0.99)]}, ["with “Mend ‘A’”"], []),
        (
            {"steps": [rb.Model(x, p=0.9) for x in "ABCD"], "options": [better(x, x, 0.99) for x in "ABCD"]},
            ["Approve the design with the 4 recommended options."],
            [],
        ),
        ({"steps": [rb.Model("A", p="97/100")]}, ["None of its numbers is a guess"], ["Break-even"]),
        ({"steps": [rb.Model("A", p=0.97, basis="required")]}, ["as good as they are required"], []),
        (
            {"options": [better(f"X{i}", "A", 0.99) for i in range(13)]},
            ["8,192 combinations"],
            ["Recommended"],
        ),
        ({"options": [better("X", "Gone", 0.99, shelved=True)]}, ["Left out", "1 option"], ["Recommended"]),
    ],
)
def test_any_design_is_asked_about_in_its_own_terms(fields, says, lacks):
    decision = text_of(report_html(rb.Workflow(**{"steps": STEPS} | fields)).decode()).partition(
        "The working"
    )[0]
    decision = decision.partition("A guess with no range")[0]
    assert [words for words in says if words not in decision] == [], decision
    assert [words for words in lacks if words in decision] == [], decision


def test_where_not_all_fit_the_frontier_and_the_choices_neighbours_are_kept(monkeypatch):
    monkeypatch.setattr(deciding, "_MOST_SCENARIOS", 27 * 8)
    page, found = report_html(PAYMENTS).decode(), rb.plan(PAYMENTS)
    assert "the guesses move for 8 of the 12 combinations" in text_of(page)
    views, key = packed_in(page)["lookup"]["views"], Decision(PAYMENTS).key
    assert sorted(map(len, views.values())) == [1] * 4 + [27] * 8
    near = [x.options for x in found.combinations if len({*x.options} ^ {*found.best}) <= 1]
    assert {len(views[key(each)]) for each in [(), *near, *(x.options for x in found.frontier)]} == {27}


def test_a_design_too_large_to_carry_still_gets_a_report_under_two_megabytes():
    dice = random.Random(0)
    steps = [rb.Code(f"Step {i}", note=base64.b64encode(dice.randbytes(7_000)).decode()) for i in range(250)]
    page = report_html(rb.Workflow(steps=[*STEPS, *steps]))
    assert 300_000 < len(page) < 2_000_000
    assert "The workflow file is too large to go in this report" in text_of(page.decode())
    assert "And 52 more blocks" in text_of(page.decode())


def test_a_link_keeps_the_options_and_opens_on_the_decision(monkeypatch):
    query = rb.link(PAYMENTS, app="http://127.0.0.1:8866").partition("?")[2]
    assert design_in(query) == PAYMENTS
    monkeypatch.setenv("QUERY_STRING", query)
    designer = app().children[1]
    assert (designer._tab, designer._open["improve"].name) == ("improve", "options")
