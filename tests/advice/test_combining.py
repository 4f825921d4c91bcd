"""Options combine in one way, whatever order they are written in."""

import random
from itertools import permutations

import pytest
from pytest import approx

import reliabudget as rb
from reliabudget.design.blocks import OUTCOMES, Work
from reliabudget.design.edits import rewrite, siblings, walk
from reliabudget.design.files.disk import from_bytes, to_bytes
from reliabudget.design.options import following_rename
from tests.random_workflows import random_workflow

A, B, C = (rb.Model(name, p=0.9, cost=1, category="big") for name in "abc")
CODE = rb.Code("table", cost=1)


def check(name):
    return rb.Gate(name, catch=0.8, steps=[])


def around(name, *steps, **fields):
    return check(name).replace(steps=steps, **fields)


def combined(steps=(A, B, C), **changes):
    """The steps with an option for each keyword taken. They must be the same in every order."""
    options = [rb.Option(name, changes=x if isinstance(x, list) else [x]) for name, x in changes.items()]
    flows = (rb.Workflow(steps=steps, options=order) for order in permutations(options))
    [found] = {rb.with_options(flow, *changes).steps for flow in flows}
    return found


def test_a_scale_multiplies_what_another_option_sets_and_an_option_keeps_its_own_order():
    halved, raised = {"category": "big", "scale": {"failures": 0.5}}, {"blocks": "a", "set": {"p": 0.96}}
    assert [step.p for step in combined(larger=halved, tuned=raised)] == approx([0.98, 0.95, 0.95])
    assert combined(one=[halved, raised])[0].p == 0.96
    assert combined(one=[raised, halved])[0].p == approx(0.98)


def test_changes_to_a_replaced_block_fall_away_and_the_others_go_around_its_replacement():
    steps = combined(
        code={"blocks": "b", "replace": [CODE.replace(name="b")]},
        tuned=[{"blocks": "b", "set": {"p": 0.5}}, {"blocks": "b", "scale": {"cost": 3}}],
        checked={"blocks": "b", "wrap": check("g")},
        beside=[{"blocks": "b", "before": [C]}, {"blocks": "b", "after": [A]}],
    )
    assert steps == (A, C, around("g", CODE.replace(name="b")), A, C)


def test_kind_and_category_pick_among_the_blocks_as_they_finally_are():
    in_code, added = {"blocks": "b", "replace": [CODE]}, {"blocks": "c", "after": [A.replace(name="d")]}
    for pick in ({"kind": "model"}, {"category": "big"}):
        steps = combined(code=in_code, more=added, larger=pick | {"scale": {"cost": 3}})
        assert [step.cost for step in steps] == [3, 1, 3, 3]
        steps = combined(code=in_code, more=added, checked=pick | {"wrap": check("g")})
        assert [step.kind for step in steps] == ["gate", "code", "gate", "gate"]


def test_the_narrower_wrap_goes_inside_and_equals_go_by_their_options_names():
    steps = combined(
        a_wide={"blocks": ["a", "b"], "wrap": check("wide")},
        b_first={"blocks": "a", "wrap": check("first")},
        c_second={"blocks": "a", "wrap": check("second")},
    )
    assert steps == (around("wide", around("second", around("first", A)), B), C)
    assert combined([A], x={"blocks": "a", "after": [B]}, y={"blocks": "a", "after": [C]}) == (A, B, C)


@pytest.mark.parametrize(
    ("first", "second", "why"),
    [
        ({"blocks": "a", "set": {"p": 1}}, {"category": "big", "set": {"p": 0.5}}, "both set the p"),
        ({"blocks": "a", "replace": []}, {"blocks": "a", "replace": [CODE]}, "both replace"),
        ({"blocks": ["a", "b"], "wrap": check("g")}, {"blocks": ["b", "c"], "wrap": check("h")}, "cross"),
    ],
)
def test_options_that_cannot_combine_are_left_out_with_the_reason(first, second, why):
    options = [rb.Option("x", changes=[first]), rb.Option("y", changes=[second])]
    found = rb.plan(rb.Workflow(steps=[A, B, C], options=options))
    assert [*found.left_out] == [("x", "y")]
    assert why in repr(found)


def test_an_option_can_build_on_its_own_changes():
    changes = [
        {"blocks": "b", "replace": [CODE]},
        {"blocks": ["a", "table"], "wrap": check("g")},
        {"blocks": "g", "add": {"retries": 2}},
        {"blocks": "a", "before": [B]},
    ]
    assert combined(one=changes) == (around("g", B, A, CODE, retries=3), C)


def test_a_wrap_in_stages_counts_copies():
    steps = combined([A.replace(repeat=7), B], x={"blocks": ["a", "b"], "wrap": check("g"), "stages": 3})
    assert steps == (around("g 1", A.replace(repeat=3), repeat=2), around("g 2", A, B))


def test_a_wrap_in_stages_is_narrower_than_one_around_the_same_blocks():
    whole = {"blocks": ["a", "b"], "wrap": check("all")}
    steps = combined([A, B], x=whole, y=whole | {"wrap": check("g"), "stages": 1})
    assert steps == (around("all", around("g 1", A), around("g 2", B)),)


def with_random_options(seed):
    flow, dice = random_workflow(seed, depth=1, correlation=0), random.Random(seed)
    blocks = dict(walk(flow))
    works = [block for block in blocks.values() if isinstance(block, Work)]

    def change(number):
        address, block = dice.choice([*blocks.items()])
        run = [each.name for each in siblings(flow, address)[address[-1] :][: dice.randint(1, 2)]]
        new = rb.Model(f"new {number}", p=0.8, cost=1)
        return dice.choice(
            [
                {"blocks": run, "wrap": check(f"check {number}")},
                {"blocks": block.name, "replace": dice.choice([[], [new], [CODE.replace(name=block.name)]])},
                {"blocks": block.name, dice.choice(["before", "after"]): [new]},
                {"blocks": dice.choice(works).name, "set": {"p": "45/50", "cost": 2}},
                {"blocks": dice.choice(works).name, "scale": {"failures": 0.5}},
                {"kind": dice.choice(works).kind, "scale": {"failures": 0.7, "cost": 3}},
            ]
        )

    flow = flow.replace(runs_per_month=500, monthly_cost=70, limits={"policy_violation": 0.08})
    made = (
        rb.Option(
            f"o{i}", monthly_cost=100 * i, changes=[change(f"{i}.{n}") for n in range(dice.randint(1, 2))]
        )
        for i in range(20)
    )
    return flow.replace(options=[option for option in made if not flow.problem_with(option)][:4])


def figures_of(flow):
    rows = rb.plan(flow).table.to_dict("records")
    keys = (*OUTCOMES, "cost", "total_cost")
    return {(frozenset(row["options"]), key): row[key] for row in rows for key in keys}


@pytest.mark.parametrize("seed", range(12))
def test_shuffling_renaming_and_reopening_change_no_figure_and_adopting_keeps_the_total_cost(seed):
    flow, dice = with_random_options(seed), random.Random(seed)
    expected, old = figures_of(flow), dice.choice(flow.options).changes[0].blocks[:1] or [flow.steps[0].name]
    renamed = rewrite(flow, lambda _, block: block.replace(name="New") if block.name in old else block)
    for same in (
        flow.replace(options=dice.sample(flow.options, len(flow.options))),
        following_rename(renamed, *old, "New"),
        from_bytes(to_bytes(flow, "a.yaml"), "a.yaml"),
    ):
        assert figures_of(same) == approx(expected, abs=1e-12)
    for names in dice.sample(list(rb.plan(flow).table.options), 3):
        adopted = from_bytes(to_bytes(rb.with_options(flow, *names), "a.yaml"), "a.yaml")
        assert adopted.adopted == names
        assert rb.evaluate(adopted).money.total_cost == approx(500 * expected[frozenset(names), "total_cost"])


@pytest.mark.parametrize("seed", [*range(10), 72, 149, 206])
def test_taking_two_options_one_after_the_other_gives_what_the_plan_gave(seed):
    flow = with_random_options(seed)
    scales = {option.name for option in flow.options if any(change.scale for change in option.changes)}
    for names in (names for names in rb.plan(flow).table.options if len(names) == 2):
        together = rb.with_options(flow, *names)
        for first, second in (names, names[::-1]):
            built = from_bytes(to_bytes(rb.with_options(flow, first), "a.json"), "a.json")
            if second in [option.name for option in built.options]:  # Or nothing was left for it to do.
                built = rb.with_options(built, second)
            assert [(at, x.name) for at, x in walk(built)] == [(at, x.name) for at, x in walk(together)]
            if first not in scales:  # A scale that was taken does not reach what is set or brought later.
                assert rb.evaluate(built).success == approx(rb.evaluate(together).success)


@pytest.mark.parametrize(
    "change", [{"blocks": "a", "replace": [CODE]}, {"blocks": ["a", "b"], "replace": []}]
)
def test_an_option_that_is_left_never_copies_or_renames_a_step(change):
    steps = [rb.Model(name, p=0.9, repeat=3) for name in "abcd"]
    staged = rb.Option("Staged", changes=[{"blocks": [*"abcd"], "wrap": check("g"), "stages": 6}])
    built = rb.with_options(
        rb.Workflow(steps=steps, options=[staged, rb.Option("o", changes=[change])]), "Staged"
    )
    measured = rewrite(built, lambda _, x: x.replace(p="5/10") if x.name == "d" else x)
    assert [x.p.counts for _, x in walk(rb.with_options(measured, "o")) if x.name == "d"] == [(5, 10)]


def test_an_option_outlives_a_check_inside_its_run_and_stays_relative():
    inner = rb.Option("Check b", changes=[{"blocks": "b", "wrap": check("g")}])
    both = [{"blocks": "a", "scale": {"failures": 0.5}}, {"blocks": ["a", "b"], "wrap": check("h")}]
    flow = rb.Workflow(steps=[A, B], options=[inner, rb.Option("Both", changes=both)])
    applied = next(x for x in rb.rank_fixes(flow.replace(options=flow.options[1:])) if x.lever == "gate")
    for built in (rb.with_options(flow, "Check b"), applied.workflow):
        measured = rewrite(built, lambda _, x: x.replace(p="30/50") if x.name == "a" else x)
        [gate] = rb.with_options(measured, "Both").steps
        assert (gate.name, next(x.p for _, x in walk(gate) if x.name == "a")) == ("h", approx(0.8))
