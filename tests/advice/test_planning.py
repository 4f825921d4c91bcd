"""Options: what each change does, and the search over them."""

import json
from contextvars import copy_context
from pathlib import Path

import pytest
from pandas.testing import assert_frame_equal
from pytest import approx
from scipy.special import logit
from typer.testing import CliRunner

import reliabudget as rb
from reliabudget.cli import commands
from reliabudget.design.differences import option_between
from reliabudget.design.edits import rewrite, splice
from reliabudget.design.files.disk import from_bytes, to_bytes
from reliabudget.design.options import following_rename
from reliabudget.progress import watcher
from tests.random_workflows import random_workflow

CASES = Path(__file__).parents[1] / "cases" / "options"
A, B, C = (rb.Model(name, p=0.9, cost=1) for name in "abc")
CHECK = {"kind": "gate", "name": "check", "catch": 0.8}


def taking(*changes, steps=(A, B, C)):
    return rb.with_options(rb.Workflow(steps=steps, options=[rb.Option("o", changes=changes)]), "o").steps


def reopened(flow, name="a.yaml"):
    return from_bytes(to_bytes(flow, name), name)


@pytest.mark.parametrize("name", ["invoices", "out-of-reach"])
def test_worked_case(name):
    flow = rb.assume_repeats(rb.load(CASES / f"{name}.yaml"), 0, 0)
    expected, found = json.loads((CASES / f"{name}.expected.json").read_text()), rb.plan(flow)
    assert found.best == (expected["best"] and tuple(expected["best"]))
    assert (found.workflow is None) == (found.best is None)
    rows = {row["options"]: row for row in found.table.to_dict("records")}
    for right in expected["combinations"]:
        row = rows[tuple(right.pop("options"))]
        assert {key: row[key] for key in right} == approx(right, abs=1e-9)
    assert (len(rows), found.left_out) == (96, {})
    assert reopened(flow) == reopened(flow, "a.json") == flow


def test_limits_are_judged_on_each_combination_as_it_is_built():
    options = [
        rb.Option("checked", changes=[{"blocks": ["a", "b"], "wrap": CHECK}]),
        rb.Option(
            "signed", changes=[{"blocks": "c", "after": [rb.Approval("clerk", catch=0.8, skipped=0.1)]}]
        ),
    ]
    limits = {"policy_violation": 0.05, "model_steps_in_a_row": 2}
    flow = rb.Workflow(steps=[A, B, C], options=options, limits=limits, target=0.3, correlation=0.3)
    table = rb.plan(flow).table
    assert list(table.options[table.passes]) == [("checked",)]
    assert list(table.success) == approx(
        [rb.evaluate(rb.with_options(flow, *x)).success for x in table.options]
    )


def test_each_kind_of_change():
    assert taking({"blocks": ["a", "c"], "set": {"P": "47/50"}}) == (
        A.replace(p="47/50"),
        B,
        C.replace(p="47/50"),
    )
    assert taking({"blocks": "b", "before": [C]}, {"blocks": "a", "after": [B]}) == (A, B, C, B, C)
    assert taking({"blocks": "a", "replace": []}, steps=(A, B, A)) == (B,)
    around = rb.Gate("check", catch=0.8, steps=[A, B])
    assert taking({"blocks": ["a", "b"], "wrap": CHECK}, steps=(A, B, B, A, A, B)) == (around, B, A, around)
    [hopeless] = taking({"blocks": "a", "scale": {"failures": 20, "cost": 3}}, steps=[A])
    assert (hopeless.p, hopeless.cost) == (0, 3)


def test_a_category_is_a_steps_own_or_that_of_the_nearest_block_around_it():
    gate = rb.Gate("g", catch=1, cost=1, category="Big", steps=[A, B.replace(category="small")])
    gate, outside = taking({"category": "big", "scale": {"cost": 2}}, steps=[gate, C])
    assert [block.cost for block in (gate, *gate.steps, outside)] == [1, 2, 1, 1]


@pytest.mark.parametrize(("p", "width"), [("90% to 98%", logit(0.98) - logit(0.9)), ("47/50", 1.89)])
def test_scaled_failures_keep_their_spread_in_log_odds(p, width):
    step = A.replace(p=p)
    [scaled] = taking({"blocks": "a", "scale": {"failures": 0.5}}, steps=[step])
    assert (1 - scaled.p, scaled.basis) == (approx((1 - step.p) / 2), "assumed")
    assert logit(scaled.p.range[1]) - logit(scaled.p.range[0]) == approx(width, abs=0.01)
    assert reopened(rb.Workflow(steps=[scaled])).steps == (scaled,)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("{blocks: z, replace: []}", 'line 6: options: option "Bad", change 1: no block is called "z"'),
        ("{blocks: [b, a], wrap: {kind: gate, name: g, catch: 1}}", "line 6: .* do not stand together"),
        ("{category: big, scale: {cost: 2}}", "line 6: .* no step is in the category"),
        ("{blocks: a, set: {catch: 1}}", "line 6: .*catch: is not a field here"),
        ("{blocks: a, set: {p: 95}}", "line 8: .* p must be from 0 to 1"),
        ("{blocks: a, set: {costs: 1}}", 'line 8: .*Did you mean "cost"'),
        ("{blocks: a, wrap: {kind: gate, name: g}}", "line 8: .*catch: is required"),
        ("{blocks: a, set: {p: 1}, replace: []}", "line 8: .*just one of"),
        ("{set: {p: 1}}", "line 8: .*or else a category"),
    ],
)
def test_a_bad_option_is_an_error_with_its_place(change, message):
    steps = "steps:\n- {kind: code, name: a}\n- {kind: code, name: b}\n"
    text = f"{steps}options:\n- {{name: Good, changes: []}}\n- name: Bad\n  changes:\n  - {change}\n"
    with pytest.raises(rb.InputError, match=message):
        from_bytes(text.encode(), "a.yaml")


def test_an_option_that_an_edit_left_without_its_blocks_is_saved_and_reopens():
    flow = rb.Workflow(steps=[A, B], options=[rb.Option("o", changes=[{"blocks": "b", "replace": []}])])
    stale = reopened(flow.replace(steps=[A]))
    assert (stale.options[0].shelved, [*rb.plan(stale).left_out]) == (True, [("o",)])
    assert reopened(stale.replace(steps=[A, B])) == flow


def test_ties_go_to_the_fewest_options_and_then_the_earliest():
    def better(name, *blocks, **fields):
        return rb.Option(name, changes=[{"blocks": blocks, "set": {"p": 1}}], **fields)

    options = [better("a", "a"), better("b", "b"), better("both", "a", "b"), better("again", "a", "b")]
    assert rb.plan(rb.Workflow(steps=[A, B], options=options)).best == ("both",)
    assert rb.plan(rb.Workflow(steps=[A, B], options=options, target=0.5)).best == ()
    with pytest.raises(rb.InputError, match="both of the group"):
        rb.with_options(rb.Workflow(steps=[A], options=[better(x, "a", group="g") for x in "xy"]), "x", "y")


def test_too_many_combinations_are_refused_and_groups_count_once():
    options = [rb.Option(f"o{i}", changes=[]) for i in range(13)]
    with pytest.raises(rb.InputError, match=r"8,192 combinations.*group"):
        rb.plan(rb.Workflow(steps=[A], options=options))
    shares = []
    watched = copy_context()
    watched.run(watcher.set, shares.append)
    found = watched.run(rb.plan, rb.Workflow(steps=[A], options=[x.replace(group="g") for x in options]))
    assert (len(found.table), shares[-1]) == (14, 1)


def test_with_none_passing_the_nearest_is_named_with_what_blocks_it():
    found = rb.plan(rb.load(CASES / "out-of-reach.yaml"))
    assert found.choice.figures["success"] == approx(found.table.success.max(), abs=0.02)
    assert "What blocks it: Success: " in found.summary


def test_a_near_miss_has_just_enough_digits_and_a_design_with_no_prices_is_given_no_cost():
    step = rb.Human("Key in", p=0.99, seconds=400.498826689)
    summary = rb.plan(rb.Workflow(runs_per_month=3600, limits={"human_hours": 400}, steps=[step])).summary
    assert "400.5 " in summary
    assert "a run" not in summary


def test_the_frontier_of_a_workflow_gets_a_hint():
    with pytest.raises(rb.InputError, match=r"rb\.plan"):
        rb.charts.frontier(rb.example())


def test_options_follow_a_renamed_block():
    flow = rb.load(CASES / "invoices.yaml")
    for old in ("Read", "Add tax"):
        renamed = rewrite(
            flow, lambda _, block, old=old: block.replace(name="New") if block.name == old else block
        )
        assert_frame_equal(
            rb.plan(following_rename(renamed, old, "New")).table, rb.plan(flow).table, rtol=1e-12
        )
    twins = rb.Workflow(steps=[A, A], options=[rb.Option("o", changes=[{"blocks": "a", "replace": []}])])
    assert rb.with_options(following_rename(twins.replace(steps=[A, B]), "a", "b"), "o").steps == ()


@pytest.mark.parametrize("seed", range(3))
def test_any_edit_can_be_kept_as_an_option(seed):
    flow = random_workflow(seed, correlation=0, depth=1)
    edited = [fix.workflow for fix in {fix.lever: fix for fix in rb.rank_fixes(flow)}.values()]
    edited += [rb.place_gates(flow, 2, 0.9), flow.replace(steps=flow.steps[::-1])]
    edited += [splice(flow, (0, len(flow.steps)), 0, [A])]
    for after in (each for each in edited if each != flow):
        kept = reopened(flow.replace(options=[option_between(flow, after, "Kept")]), "a.json")
        assert rb.with_options(kept, "Kept").steps == after.steps


def _shared(first, second):
    return rb.Branch(
        "fork", paths=[rb.Path("x", share=first, steps=[A]), rb.Path("y", share=second, steps=[])]
    )


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ([A, B, C], [B, C, A]),
        ([A, B, C], [B, C, A.replace(cost=7)]),
        ([rb.Gate("g", catch=0.8, steps=[B, C]), A], [rb.Gate("g", catch=0.8, steps=[B, A, C])]),
        ([rb.Gate("g", catch=0.8, steps=[A, B])], [A, B]),
        ([A, B], [rb.ForEach("each", items=3, steps=[A]), B]),
        ([_shared(0.5, 0.5)], [_shared(0.2, 0.8)]),
    ],
)
def test_a_step_that_an_option_only_moves_has_what_is_measured_of_it_later(before, after):
    def measured(flow):
        return rewrite(flow, lambda _, x: x.replace(name="z", p="6/10") if x.name == "a" else x)

    before, after = rb.Workflow(steps=before), rb.Workflow(steps=after)
    kept = reopened(before.replace(options=[option_between(before, after, "Kept")]), "a.yaml")
    assert rb.with_options(following_rename(measured(kept), "a", "z"), "Kept").steps == measured(after).steps


def test_an_option_that_moves_steps_never_loses_one_that_was_added_among_them():
    gate = rb.Gate("g", catch=0.8, steps=[A, B])
    before = rb.Workflow(steps=[gate])
    flow = before.replace(options=[option_between(before, rb.Workflow(steps=[A]), "Bare")])
    assert rb.with_options(flow, "Bare").steps == (A,)
    with pytest.raises(rb.InputError, match='"c" is new'):
        rb.with_options(flow.replace(steps=[gate.replace(steps=[A, B, C])]), "Bare")


def test_edits_become_the_smallest_changes():
    after = [rb.Gate("check", catch=0.8, steps=[A.replace(p=0.95), B])]
    option = option_between(rb.Workflow(steps=[A, B, C]), rb.Workflow(steps=after), "o")
    changes = [
        {"blocks": "c", "replace": []},
        {"blocks": "a", "set": {"p": 0.95}},
        {"blocks": ["a", "b"], "wrap": CHECK},
    ]
    assert option == rb.Option("o", changes=changes)
    with pytest.raises(rb.InputError, match="different names"):
        option_between(rb.Workflow(steps=[A, A]), rb.Workflow(steps=[A, A.replace(p=1)]), "o")


@pytest.mark.parametrize(("name", "status"), [("invoices", 0), ("out-of-reach", 1)])
def test_the_command_writes_the_best_design_at_the_total_cost_it_gave(name, status, tmp_path):
    rb.save(rb.assume_repeats(rb.load(CASES / f"{name}.yaml"), 0, 0), given := tmp_path / "given.yaml")
    best = tmp_path / "best.yaml"
    done = CliRunner().invoke(commands, ["plan", str(given), "--json", "-o", str(best)])
    found = json.loads(done.stdout)
    assert (done.exit_code, len(found["combinations"]), best.exists()) == (status, 96, not status)
    if best.exists():
        [row] = (each for each in found["combinations"] if each["options"] == found["best"])
        assert rb.check(rb.load(best))
        assert rb.evaluate(rb.load(best)).money.total_cost == approx(4000 * row["total_cost"])
