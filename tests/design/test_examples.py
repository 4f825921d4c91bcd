"""Each example makes the point that its header says it does."""

import pytest
from pytest import approx

import reliabudget as rb
from reliabudget.design.edits import rewrite
from tests.worked_cases import textbook


def with_every(kind, name, **changes):
    return rewrite(
        rb.example(name), lambda _, block: block.replace(**changes) if block.kind == kind else block
    )


def success(flow):
    return rb.evaluate(flow).success


@pytest.mark.parametrize("name", ["support-agent", "document-pipeline"])
def test_an_example_with_options_misses_its_target_until_some_are_taken(name):
    flow = rb.example(name)
    found = rb.plan(flow)
    assert success(flow) < flow.target <= success(found.workflow)
    assert 1 < len(found.best) < len(flow.options)


def test_the_gated_chain_keeps_the_textbook_figures():
    assert success(rb.example("chain-with-gates")) == approx(0.875, abs=5e-4)
    assert success(with_every("gate", "chain-with-gates", catch=1)) == approx(0.955, abs=5e-4)
    assert success(rb.assume_repeats(rb.example("chain-with-gates"))) < 0.7


def test_the_vote_keeps_the_published_figures():
    assert success(rb.example("million-step-vote")) == approx(0.98882, abs=5e-6)
    assert success(with_every("model", "million-step-vote", ahead_by=2)) == approx(0.00611, abs=5e-6)
    assert success(with_every("model", "million-step-vote", systematic=0.01)) < 1e-6


def test_more_patches_do_not_help_the_coding_agent_as_the_textbook_promises():
    flow = rb.example("coding-agent")
    assert success(with_every("gate", "coding-agent", retries=39)) <= success(flow) < flow.target
    assert success(textbook(flow)) > flow.target + 0.1


def test_the_refund_agent_meets_its_target_only_in_the_textbook():
    flow = rb.example("refund")
    assert success(flow) < flow.target < success(textbook(flow))


def test_the_refund_approval_costs_success_and_stops_wrong_refunds():
    flow = rb.example("refund")
    approved = rb.evaluate(flow)
    bare = rb.evaluate(flow.replace(steps=[block for block in flow.steps if block.kind != "approval"]))
    assert bare.success > approved.success
    assert bare.wrong_action == approx(5 * approved.wrong_action, rel=0.01)


def test_an_orchestrator_stops_unnoticed_errors_but_adds_little_success():
    alone = rb.evaluate(rb.example("subagents-independent"))
    checked = rb.evaluate(rb.example("subagents-orchestrated"))
    assert checked.silent_failure == approx(alone.silent_failure / 3, rel=0.05)
    assert 0 < checked.success - alone.success < 0.05


def test_passing_a_complaint_on_is_a_success():
    result = rb.evaluate(rb.example("support-agent"))
    paths = result.paths.set_index("path")
    assert paths.success.idxmax() == "A complaint"
    assert paths.escalated["A complaint"] == 0 < paths.escalated["A question"]
