"""A task keeps its path through retries and trials."""

from itertools import product

import pytest

import reliabudget as rb
from reliabudget.analysis.outcomes import figures_of_each, what_if
from reliabudget.design.blocks import OUTCOMES
from reliabudget.design.edits import splice, walk
from tests.random_workflows import random_workflow
from tests.worked_cases import TEXTBOOK


def router(name="Route", easy=0.99, hard=0.3, **fields):
    paths = [
        rb.Path("Easy", share=0.8, steps=[rb.Model(f"{name}, easy", p=easy)]),
        rb.Path("Hard", share=0.2, steps=[rb.Model(f"{name}, hard", p=hard)]),
    ]
    return rb.Branch(name, paths=paths, **fields)


def gated(*steps, **fields):
    return rb.Gate("Check", catch=0.9, retries=2, steps=steps, **fields)


def success(*steps):
    return rb.evaluate(rb.Workflow(defaults=TEXTBOOK, steps=steps)).success


def with_two_retries(p):
    caught = (1 - p) * 0.9
    return p * (1 + caught + caught**2)


def test_a_hard_task_does_not_turn_easy_on_a_retry():
    kept = 0.8 * with_two_retries(0.99) + 0.2 * with_two_retries(0.3)
    assert success(gated(router())) == pytest.approx(kept)
    assert round(kept, 3) == 0.921


def test_a_redrawn_branch_is_a_plain_mix():
    assert success(gated(router(redrawn=True))) == pytest.approx(with_two_retries(0.8 * 0.99 + 0.2 * 0.3))


def test_a_gate_is_the_mean_over_the_combinations_inside_it():
    chances = [(0.8, 0.99), (0.2, 0.3)]
    mean = sum(a * b * with_two_retries(p * q) for (a, p), (b, q) in product(chances, repeat=2))
    assert success(gated(router("First"), router("Second"))) == pytest.approx(mean)


def test_each_copy_keeps_its_own_path_but_a_gate_around_copies_draws_them_afresh():
    one = success(gated(router()))
    assert success(gated(router(), repeat=3)) == pytest.approx(one**3)
    assert success(rb.ForEach("Each", items=3, steps=[gated(router())])) == pytest.approx(one**3)
    assert success(gated(router(repeat=3))) == pytest.approx(with_two_retries(0.852**3))


def test_trials_keep_the_path():
    result = rb.evaluate(rb.Workflow(defaults=TEXTBOOK, steps=[router()]))
    assert result.pass_hat(4) == pytest.approx(0.8 * 0.99**4 + 0.2 * 0.3**4)
    assert result.pass_at(4) == pytest.approx(1 - 0.8 * 0.01**4 - 0.2 * 0.7**4)


def test_the_outcomes_for_each_path_average_to_the_whole():
    result = rb.evaluate(rb.Workflow(defaults=TEXTBOOK, steps=[gated(router()), rb.Model("Reply", p=0.9)]))
    paths = result.paths.set_index("path")
    assert paths.success["Hard"] == pytest.approx(with_two_retries(0.3) * 0.9)
    for outcome in OUTCOMES:
        assert paths[outcome] @ paths.share == pytest.approx(getattr(result, outcome))


def test_too_many_combinations_in_one_gate_are_refused_with_the_way_out():
    routers = [router(f"Route {i}") for i in range(13)]
    with pytest.raises(rb.InputError, match=r"4,096.*redrawn"):
        success(gated(*routers))
    routers[0] = routers[0].replace(redrawn=True)
    assert 0 < success(gated(*routers)) < 1


def test_beyond_that_many_in_a_design_trials_are_a_sample_and_say_so():
    result = rb.evaluate(rb.Workflow(defaults=TEXTBOOK, steps=[router(f"R{i}", hard=0.9) for i in range(14)]))
    with pytest.warns(UserWarning, match="sample"):
        assert result.pass_hat(2) == pytest.approx((0.8 * 0.99**2 + 0.2 * 0.9**2) ** 14, abs=0.005)


@pytest.mark.parametrize("seed", range(12))
def test_both_engines_agree_on_a_swap_that_brings_paths_into_a_gate(seed):
    flow = random_workflow(seed, kinds=("model", "code", "gate", "branch"), correlation=0, depth=2)
    swaps = [(address, (router(),)) for address, _ in walk(flow)]
    built = [splice(flow, address, 1, blocks) for address, blocks in swaps]
    for swapped, shared, each in zip(what_if(flow, swaps)[1:], figures_of_each(built), built, strict=True):
        assert swapped == pytest.approx(what_if(each)[0], abs=1e-12)
        assert shared == pytest.approx(swapped, abs=1e-12)
