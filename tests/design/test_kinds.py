"""A new kind of block needs its declaration, two rules and a drawing. Forgetting one fails here."""

import inspect
import pydoc

import pytest

import reliabudget as rb
from reliabudget.design.blocks import KINDS
from reliabudget.design.record import specs
from reliabudget.model.dice import Batch
from reliabudget.model.evaluator import RULES
from reliabudget.views.charts.diagram import INSIDES
from reliabudget.views.charts.plot import KIND_COLOURS


def descendants(parent):
    return [each for child in parent.__subclasses__() for each in (child, *descendants(child))]


def test_every_declared_kind_is_listed_ruled_played_and_drawn():
    declared = {each.kind for each in descendants(rb.Block) if "kind" in vars(each)}
    for table in (KINDS, RULES, Batch.RULES, INSIDES, KIND_COLOURS):
        assert table.keys() == declared


@pytest.mark.parametrize("kind", KINDS.values())
def test_a_kind_answers_every_question(kind):
    members = inspect.getmembers(kind)
    assert [name for name, member in members if getattr(member, "__isabstractmethod__", False)] == []
    assert kind.title and getattr(rb, kind.__name__) is kind
    assert set(kind.main_fields.split()) <= specs(kind).keys()
    for starter in kind.starters():
        block = starter.block
        assert len(block.groups) == len(block.passes) == len(block.most_passes) >= len(block.headings)
        assert block.with_groups(block.groups) == block
        flow = rb.Workflow(steps=[block])
        assert rb.simulate(flow, runs=2_000).outcome.eq("success").mean() == pytest.approx(
            rb.evaluate(flow).success, abs=0.03
        )
        assert block.name in rb.charts.flow(flow).svg


@pytest.mark.parametrize("record", [rb.Workflow, rb.Path, rb.Lane, *KINDS.values()])
def test_help_lists_every_field_with_its_meaning_and_default(record):
    text = pydoc.render_doc(record, renderer=pydoc.plaintext)
    for key, each in specs(record).items():
        assert f"{key} (required)" in text or f"{key} (default {each.default!r})" in text
        assert each.help in text
    assert inspect.signature(record).parameters.keys() == specs(record).keys()


@pytest.mark.parametrize(
    ("items", "need", "needed"), [(100, "7%", 7), (40, "95%", 38), (41, "95 %", 39), (3, 2, 2), (3, None, 3)]
)
def test_the_items_needed_round_up_exactly(items, need, needed):
    assert rb.ForEach("Each", items=items, need=need, steps=[]).needed == needed


PAY = rb.Code("Pay", irreversible=True)


@pytest.mark.parametrize(
    ("kind", "fields", "message"),
    [
        (rb.ForEach, {"items": 40, "need": 0.95}, "with its % sign"),
        (rb.ForEach, {"items": 4, "need": 5}, "more than the 4 items"),
        (rb.ForEach, {"items": 10_001}, "from 1 to 10,000"),
        (rb.Revise, {"catch": 1, "fixes": 0.5, "rounds": 2}, "later_fixes: is required"),
        (rb.Gate, {"catch": 1, "keep_last": True, "fallback": [PAY]}, "keep_last: leaves nothing"),
        *(
            (
                rb.Gate,
                {"catch": 1, "at_once": True, "steps": [rb.ForEach("Each", items=2, steps=[each])]},
                "at_once",
            )
            for each in (PAY, rb.Approval("Clerk", catch=1), rb.Handoff("Agent"))
        ),
    ],
)
def test_fields_that_cannot_go_together_are_refused(kind, fields, message):
    with pytest.raises(rb.InputError, match=message):
        kind("Block", **{"steps": []} | fields)
