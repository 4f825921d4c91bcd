"""On random designs, advice changes only what it names and improves what it claims to."""

from collections import Counter
from contextlib import suppress

import pytest

import reliabudget as rb
from reliabudget.analysis.metrics import harm
from reliabudget.analysis.outcomes import what_if
from reliabudget.design.edits import walk
from reliabudget.design.files.disk import from_bytes, to_bytes
from tests.random_workflows import random_workflow

SEEDS = range(6)
MAY_CHANGE = {
    "halve": {"p"},
    "doubt": {"p"},
    "vote": {"ahead_by"},
    "reground": {"reground_every", "recover", "reground_cost"},
    "retry": {"retries"},
    "catch": {"catch"},
    "idempotent": {"idempotent"},
    "fallback": {"retries", "keep_last", "at_once"},
    "round": {"rounds", "later_fixes"},
    "sample": {"sample"},
    "review": set(),
    "safe_checkpoint": {"idempotent", "repeat"},
    "one_gate": set(),
    "stages": {"repeat"},
    "nested": {"repeat"},
    "approval": set(),
    "checkpoint": {"repeat"},
    "gate": {"repeat", "turns", "reground_every", "recover", "reground_cost"},
}


def own_fields(block):
    return block.with_groups([()] * len(block.groups)).stated()


def assert_changes_only_what_it_names(flow, fix):
    before = {block.name: block for _, block in walk(flow)}
    after = [block for _, block in walk(fix.workflow)]
    named = set(fix.places)
    inside = {block.name for name in named for _, block in walk(before[name])}
    if fix.title.startswith("Check the work") or fix.lever == "remove":
        named |= inside
    elif fix.lever in ("one_gate", "stages", "nested"):
        assert fix.places[0] in fix.title
        assert fix.places[-1] in fix.title
    else:
        assert all(name in fix.title for name in named) or f" {len(named)} " in fix.title
    assert fix.workflow != flow
    assert fix.title.startswith("Check the work") or not any(
        before[name].kind == "handoff" for name in fix.places
    )
    assert fix.workflow.replace(steps=()) == flow.replace(steps=())
    copies = Counter(block.name for block in after)
    assert all(copies[name] == 1 for name in before.keys() - named)
    for block in (block for block in after if block.name in before):
        old, new = own_fields(before[block.name]), own_fields(block)
        changed = {key for key in old | new if old.get(key) != new.get(key)}
        assert block.source == before[block.name].source
        if block.name not in named:
            assert not changed
        elif fix.lever != "code":
            assert changed <= MAY_CHANGE[fix.lever] | {"basis", "origin"}


def assert_effects_are_real(flow, fix):
    [now], [then], close = what_if(flow), what_if(fix.workflow), 1e-5 if flow.correlation else 1e-9
    assert fix.success_gained == pytest.approx(then["success"] - now["success"], abs=close)
    assert fix.harm_avoided == pytest.approx(harm(now) - harm(then), abs=close)
    assert fix.added_cost == pytest.approx(then["cost"] - now["cost"], abs=100 * close)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_suggestion_keeps_its_word_and_does_the_same_as_an_option(seed):
    flow = random_workflow(seed, correlation=0 if seed else 0.4, depth=2 if seed else 1)
    for fix in {fix.lever: fix for fix in (*rb.rank_fixes(flow), *rb.rank_ceilings(flow))}.values():
        assert_changes_only_what_it_names(flow, fix)
        assert_effects_are_real(flow, fix)
        assert max(fix.success_gained, fix.harm_avoided) > 0
        kept = from_bytes(to_bytes(flow.replace(options=[fix.option]), "a.json"), "a.json")
        assert rb.with_options(kept, fix.option.name).steps == fix.workflow.steps


@pytest.mark.parametrize("seed", SEEDS)
def test_a_findings_fix_keeps_its_word_and_helps(seed):
    flow = random_workflow(seed, correlation=0, depth=2)
    for finding in (finding for finding in rb.review(flow) if finding.fix):
        fix = finding.fix
        assert_changes_only_what_it_names(flow, fix)
        assert_effects_are_real(flow, fix)
        if finding.rule == "no_approval":
            assert fix.harm_avoided > 0
        elif finding.rule != "unsourced_perfection":
            assert fix.success_gained + fix.harm_avoided >= 0


@pytest.mark.parametrize("seed", SEEDS)
def test_allocation_and_placement_keep_their_word(seed):
    flow = random_workflow(seed, correlation=0, depth=2)
    sources = {(block.name, block.source) for _, block in walk(flow)}
    placed = rb.place_gates(flow, 2, catch=0.8)
    assert what_if(placed)[0]["success"] >= what_if(flow)[0]["success"]
    assert sources <= {(block.name, block.source) for _, block in walk(placed)}
    with suppress(rb.OutOfReach):
        allocated = rb.allocate(flow.replace(target=0.3), "least_change")
        assert what_if(allocated)[0]["success"] >= 0.3
        assert sources == {(block.name, block.source) for _, block in walk(allocated)}
