"""A comparison lists the changes that were made, and no others."""

import random

import pytest

import reliabudget as rb
from reliabudget.analysis.changes import changes
from reliabudget.design import edits
from reliabudget.design.blocks import Work
from reliabudget.design.files.disk import from_bytes, to_bytes
from tests.random_workflows import random_workflow

A9, A8, A7 = (rb.Model("A", p=p) for p in (0.9, 0.8, 0.7))
B, C = rb.Code("B"), rb.Human("C", p=0.99)


def gate(*steps, name="G"):
    return rb.Gate(name, catch=0.9, steps=steps)


def lanes(**steps):
    return rb.Parallel("P", lanes=[rb.Lane(name, steps=each) for name, each in steps.items()])


def reopened(flow):
    return from_bytes(to_bytes(flow, "flow.json"), "flow.json")


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ([A9, A8, A7], [A8, A7], ["Removed model “A” (1 of 3)"]),
        ([A9, A8], [A7, A9, A8], ["Added model “A” (1 of 3) (70%)"]),
        ([A9, A9, A9], [A8, A9, A9], ["“A” (1 of 3): chance it is right 90% → 80%"]),
        ([A9, B, A8], [B, A8, A9], ["Moved “A” (2 of 2)"]),
        ([gate(A9), gate(B)], [gate(B)], ["Removed gate “G” (1 of 2)", "Removed model “A”"]),
        ([gate(A9), B, C, A8], [B, C, A8, gate(A9)], ["Moved “G”"]),
        ([gate(A9), B], [gate(A9, B)], ["Moved “B”"]),
        ([gate(A9, A8)], [A9, A8], ["Removed gate “G”"]),
        ([B, gate(A9)], [B, gate(A9, name="H")], ["Renamed “G” to “H”"]),
        ([A9, B], [A9, C], ["Removed code “B”", "Added human “C” (99%)"]),
        (
            [lanes(X=[A9], Y=[A9], Z=[B])],
            [lanes(Y=[A9], Z=[B])],
            ["Removed model “A” (1 of 2)", "“P”: lanes X, Y, Z → Y, Z"],
        ),
        (
            [lanes(X=[A9], Y=[A8])],
            [lanes(X=[A8.replace()], Y=[A7])],
            ["“A” (1 of 2): chance it is right 90% → 80%", "“A” (2 of 2): chance it is right 80% → 70%"],
        ),
        ([lanes(X=[A9, B], Y=[])], [lanes(X=[A9], Y=[B])], ["Moved “B”"]),
        ([A9] * 4500, [*[A9] * 4499, A8], ["“A” (4,500 of 4,500): chance it is right 90% → 80%"]),
    ],
    ids=range(14),
)
def test_only_real_changes_are_listed(before, after, expected):
    assert list(changes(rb.Workflow(steps=before), rb.Workflow(steps=after))) == expected


@pytest.mark.parametrize("seed", range(12))
def test_one_edit_is_one_line_though_every_block_has_one_name(seed):
    flow = edits.rewrite(random_workflow(seed), lambda _, block: block.replace(name="Same"))
    flow = flow.replace(steps=[*flow.steps, rb.Model("Same", p=0.5)])
    at, step = random.Random(seed).choice([each for each in edits.walk(flow) if isinstance(each[1], Work)])
    assert list(changes(flow, reopened(flow))) == []
    for blocks, word in (([], "Removed"), ([step.replace(cost=77)], "→ 77"), ([step, step], "Added")):
        [line] = changes(flow, reopened(edits.splice(flow, at, 1, blocks)))
        assert word in line


@pytest.mark.parametrize("names", [["A", "A"], ["A", "A", "A (2)"], ["x" * 80 + "a", "x" * 80 + "b"]])
def test_columns_are_told_apart_within_the_width_of_a_legend(names):
    headings = rb.compare(*(rb.Workflow(name, steps=[]) for name in names)).names
    assert len({heading[:39] for heading in headings}) == len(names)


def test_money_has_its_currency_and_a_month_has_its_money_and_hours():
    def design(cost, seconds, **fields):
        step = rb.Human("Key in", p=0.9, cost=cost, seconds=seconds)
        month = {"runs_per_month": 1000, "outcome_costs": {"silent_failure": 20}, "currency": "$"}
        return rb.Workflow(steps=[step], **month | fields)

    compared = rb.compare(
        design(0.5, 36), design(0.7525, 72), design(1, 36, currency="EUR", runs_per_month=None)
    )
    rows = {label: cells for label, *cells in compared.rows()}
    assert rows["Running cost a run"][::2] == ["$0.50", "1 EUR"]
    assert rows["Running cost a month"] == ["$500", "$752 (+$252)", "not given"]
    assert rows["Money lost a month"][:2] == ["$2,000", "$2,000"]
    assert list(compared.figures.loc["human_hours"])[:2] == pytest.approx([10, 20])
    assert ["10", "20 (+10)", "not given"] in rows.values()
    assert compared.changes["Workflow (2)"] == ["“Key in”: cost $0.50 → $0.7525; seconds 36 → 72"]
    assert "running_cost" not in rb.compare(*[rb.Workflow(steps=[A9])] * 2).figures.index


@pytest.mark.parametrize(
    ("block", "edit", "words"),
    [
        (rb.Revise("X", catch=0.7, fixes=0.5, steps=[A9]), {"fixes": 0.6}, "50% → 60%"),
        (rb.ForEach("X", items=40, need="95%", steps=[A9]), {"need": "90%"}, "95% → 90%"),
        (gate(A9, name="X"), {"at_once": True}, "→"),
        (rb.Approval("X", catch=0.8), {"sample": 0.2}, "100% → 20%"),
        (rb.Model("X", p=0.9), {"p": "90% to 98%"}, "90% → 90% to 98%"),
    ],
)
def test_an_edit_to_any_pattern_is_one_line(block, edit, words):
    before, after = (rb.Workflow(steps=[each, rb.Handoff("Over")]) for each in (block, block.replace(**edit)))
    [line] = rb.compare(before, after).changes["Workflow (2)"]
    assert line.startswith("“X”: ")
    assert words in line


def test_options_are_compared_too():
    def design(*options):
        return rb.Workflow(steps=[A9], runs_per_month=10, currency="$", options=options)

    def option(name, p=0.95, **fields):
        return rb.Option(name, changes=[{"blocks": "A", "set": {"p": p}}], **fields)

    before, after = design(option("X"), option("Y")), design(option("Y", 0.99, monthly_cost=5), option("Z"))
    assert list(changes(before, reopened(before))) == []
    assert list(changes(before, after)) == [
        "Options no longer listed: “X”",
        "Options now listed: “Z”",
        "The option “Y”: cost a month $0 → $5; what it changes",
    ]
