"""What must hold of every workflow, tried on seeded random ones and at the extremes."""

import math

import numpy as np
import pytest
from scipy.special import expit, log_ndtr, ndtri
from scipy.stats import binom, binomtest, norm

from reliabudget.analysis.outcomes import success
from reliabudget.analysis.result import evaluate
from reliabudget.design.blocks import (
    KINDS,
    OUTCOMES,
    Branch,
    Checker,
    Code,
    Gate,
    Lane,
    Loop,
    Model,
    Parallel,
    Work,
    Workflow,
)
from reliabudget.design.edits import rewrite, splice, walk
from reliabudget.design.files.disk import load, save
from reliabudget.design.record import specs
from reliabudget.model.simulation import simulate
from tests.random_workflows import random_workflow
from tests.worked_cases import TEXTBOOK, with_paths_redrawn

pytestmark = pytest.mark.filterwarnings("error")

FIGURES = (*OUTCOMES, "policy_violation", "compliant_success", "cost", "seconds")
INDEPENDENT = [random_workflow(seed, correlation=0) for seed in range(36)]
# Shallow, since correlation multiplies the work and some tests evaluate many variants of each.
CORRELATED = [random_workflow(100 + n, correlation=round(0.15 * n, 2), depth=1) for n in range(1, 7)]
FLOWS = INDEPENDENT + CORRELATED
on_random_workflows = pytest.mark.parametrize("flow", FLOWS, ids=lambda flow: flow.name)


def figures(flow):
    result = evaluate(flow)
    return {name: getattr(result, name) for name in FIGURES}


def spends(flow):
    return dict(zip(dict(walk(flow)), evaluate(flow).budget.spend, strict=True))


def test_the_random_workflows_use_every_field_of_every_kind():
    stated = {(block.kind, key) for flow in FLOWS for _, block in walk(flow) for key in block.stated()}
    every = {(kind, key) for kind, block_type in KINDS.items() for key in specs(block_type)}
    assert {key for _, key in every - stated} <= {"basis", "origin"}  # Those go to the block's numbers.


@on_random_workflows
def test_outcomes_are_chances_that_sum_to_one(flow):
    result = evaluate(flow)
    outcomes = [getattr(result, outcome) for outcome in OUTCOMES]
    assert min(outcomes) >= 0
    assert math.fsum(outcomes) == pytest.approx(1, abs=1e-12)
    assert result.success - result.policy_violation - 1e-12 <= result.compliant_success <= result.success


@on_random_workflows
def test_top_level_spends_add_up_and_none_is_negative(flow):
    result = evaluate(flow)
    budget = result.budget
    assert budget.name.tolist() == [block.name for _, block in walk(flow)]
    assert (budget.spend >= 0).all()
    assert math.exp(-budget.spend[budget.depth == 0].sum()) == pytest.approx(result.success, rel=1e-9, abs=0)
    assert budget.share.tolist() == pytest.approx((budget.spend / -math.log(flow.target)).tolist())


@on_random_workflows
def test_a_container_shares_out_its_spend(flow):
    # False alarms and a bad pick keep a part that no block inside is charged with.
    def faultless(_, block):
        if isinstance(block, Checker):
            return block.replace(false_alarm=0)
        return block.replace(pick=1) if isinstance(block, Parallel) else block

    for variant in (flow, rewrite(flow, faultless)):
        spend = spends(variant)
        for address, block in walk(variant):
            inside = sum(part for inner, part in spend.items() if inner[:-2] == address)
            if block.groups and block == faultless(address, block):
                assert inside == pytest.approx(spend[address], rel=1e-9, abs=1e-12), block.name
            assert inside <= spend[address] * (1 + 1e-9) + 1e-12, block.name


@on_random_workflows
def test_twins_spend_the_same_wherever_they_stand(flow):
    for address, block in list(walk(flow))[2::15]:
        twinned = splice(flow, (*address[:-1], 0), 0, [block])
        spend = spends(twinned)
        assert spend[*address[:-1], 0] == pytest.approx(spend[*address[:-1], address[-1] + 1]), block.name


@on_random_workflows
def test_a_perfect_step_spends_nothing(flow):
    for address, _ in list(walk(flow))[2::15]:
        assert spends(splice(flow, address, 0, [Model("Perfect", p=1)]))[address] == 0


@on_random_workflows
def test_repeat_equals_copies(flow):
    def written_out(node):
        return node.with_groups(
            [
                [written_out(block).replace(repeat=1) for block in group for _ in range(block.repeat)]
                for group in node.groups
            ]
        )

    flow = with_paths_redrawn(flow)  # Written out inside a gate, copies would keep their paths.
    repeated = splice(flow, (0, 0), 1, [flow.steps[0].replace(repeat=5)])
    exactness = 1e-6 if flow.correlation else 1e-11
    assert figures(repeated) == pytest.approx(figures(written_out(repeated)), rel=exactness, abs=exactness)


@on_random_workflows
def test_gain_if_perfect_equals_evaluating_again(flow):
    result = evaluate(flow)
    gains = zip(walk(flow), result.budget.gain_if_perfect, strict=True)
    of_steps = [(address, block, gain) for (address, block), gain in gains if isinstance(block, Work)]
    for address, block, gain in of_steps[:: 1 + len(of_steps) // 3]:
        perfected = success(splice(flow, address, 1, [block.replace(p=1)]))
        exactness = 1e-6 if flow.correlation else 1e-11
        assert gain == pytest.approx(perfected - result.success, abs=exactness), block.name


AWKWARD = [
    *["yes", "No", "null", "~", "1e3", "007", "0x1F", "12:30", "2024-01-01", "47/50", ".inf", "=", "<<"],
    *["a: b", "a #b", "# c", "- d", "[e]", "{f, g}", "*h", "&i", "!j", "| k", "%l", "@m", "---", "? n"],
    *['"quoted"', "it's", "back\\slash", "</script><b>&amp;", " padded ", "two\nlines", "tab\there", "end\n"],
    *[
        "返金を確認",
        "استرداد",
        "Überprüfung 🧾",
        "next\x85line",
        "a\u2028b",
        "\ufeffmark",
        "bell\x07",
        "long " * 60,
    ],
]


@pytest.mark.parametrize("suffix", ["yaml", "json"])
@pytest.mark.parametrize("seed", range(len(AWKWARD)))
def test_save_and_load_change_nothing(seed, suffix, tmp_path):
    def awkward(address, block):
        name, note = (AWKWARD[(seed + step * sum(address)) % len(AWKWARD)] for step in (1, 7))
        return block.replace(name=name, note=note)

    flow = rewrite(FLOWS[seed % len(FLOWS)], awkward).replace(name=AWKWARD[seed])
    path = tmp_path / f"flow.{suffix}"
    save(flow, path)
    loaded, written = load(path), path.read_bytes()
    assert loaded == flow
    save(loaded, path)
    assert path.read_bytes() == written


@on_random_workflows
def test_simulation_agrees_with_the_exact_figures(flow):
    exact, runs = figures(flow), simulate(flow, runs=20_000)
    for outcome, count in runs.outcome.value_counts().items():
        assert binomtest(count, len(runs), exact[outcome]).pvalue > 1e-6, outcome
    for total in ("cost", "seconds"):
        # A path too rare to be drawn moves the true mean, and leaves no trace in the standard error.
        unseen = 100 / len(runs)
        assert runs[total].mean() == pytest.approx(exact[total], abs=5 * runs[total].sem() + unseen), total
    assert (runs.wall_seconds <= runs.seconds + 1e-9).all()


def sensible(flow):
    """The result, once it is known to hold no NaN."""
    result = evaluate(flow)
    chances = [getattr(result, outcome) for outcome in OUTCOMES]
    assert math.fsum(chances) == pytest.approx(1, abs=1e-9)
    assert all(0 <= chance <= 1 for chance in [*chances, result.pass_hat(8), result.pass_at(8)])
    assert 0 <= result.cost < math.inf
    assert (result.budget[["spend", "share"]] >= 0).all(axis=None)
    is_work = [isinstance(block, Work) for _, block in walk(flow)]
    assert result.budget.gain_if_perfect[is_work].between(-1, 1).all()
    assert np.isfinite(simulate(flow, runs=5).drop(columns="outcome")).all(axis=None)
    return result


@pytest.mark.parametrize("correlation", [0, 0.99])
@pytest.mark.parametrize("choices", [[0], [1], [0, 1, 1]], ids=str)
@pytest.mark.parametrize("seed", range(6))
@pytest.mark.slow
def test_p_of_zero_or_one_gives_sensible_figures(seed, choices, correlation):
    def extreme(address, block):
        return block.replace(p=choices[sum(address) % len(choices)]) if isinstance(block, Work) else block

    flow = rewrite(random_workflow(seed, depth=2), extreme)
    result = sensible(flow.replace(correlation=correlation))
    assert result.success == pytest.approx(evaluate(flow.replace(correlation=0)).success, abs=1e-9)


@pytest.mark.parametrize("correlation", [0, 0.5])
def test_an_empty_workflow_succeeds(correlation):
    result = sensible(Workflow(steps=[], correlation=correlation))
    assert (result.success, result.cost, len(result.budget)) == (1, 0, 0)


@pytest.mark.parametrize("correlation", [0, 0.5])
def test_a_block_that_cannot_end_right_leaves_the_others_their_spend(correlation):
    steps = [Model("Fine", p=0.9), Model("Hopeless", p=0), Code("Also fine", p=0.8)]
    result = sensible(Workflow(steps=steps, correlation=correlation))
    assert result.budget.spend.tolist() == pytest.approx([-math.log(0.9), math.inf, -math.log(0.8)], abs=1e-6)


@pytest.mark.parametrize("correlation", [0, 0.001])
def test_a_success_too_small_for_a_float_keeps_finite_spends(correlation):
    steps = [Model("Many", p=0.5, repeat=10**5), Code("Flaky", p=0.5, loud=0, repeat=10**5)]
    result = sensible(Workflow(steps=steps, correlation=correlation))
    assert result.success == 0
    many, flaky = result.budget.spend
    assert flaky == pytest.approx(10**5 * math.log(2))
    assert 0 < many <= flaky * (1 + 1e-9)


@pytest.mark.parametrize(
    "block",
    [
        Gate("Check", catch=0.9, steps=[Model("Many", p=0.5, repeat=2_000)]),
        Parallel("Lanes", lanes=[Lane("Lane", steps=[Model("Many", p=0.5, repeat=500)])] * 10),
        Branch("Route", paths=[{"name": "Only", "share": 1, "steps": [Model("Many", p=1e-200, repeat=2)]}]),
        Loop("Agent", p=0.5, turns=3_000, derail_after=2),
        Model("Vote", p=1e-5, ahead_by=100),
    ],
    ids=lambda block: block.kind,
)
def test_a_block_whose_chance_is_too_small_for_a_float_gives_no_nan(block):
    assert sensible(Workflow(steps=[Model("First", p=0.9), block])).success == 0


# The reference for correlation: success on each task in closed form, summed over a very fine even grid.
Z = np.linspace(-8.5, 8.5, 100_001)
WEIGHTS = norm.pdf(Z) / norm.pdf(Z).sum()


def chain(p, repeat):
    return [Model("Step", p=p, repeat=repeat)], lambda probit: np.exp(repeat * log_ndtr(probit(p)))


def vote(p, margin, repeat):
    def success(probit):
        log_odds = log_ndtr(probit(p)) - log_ndtr(-probit(p))
        return np.exp(-repeat * np.logaddexp(0, -margin * log_odds))

    return [Model("Vote", p=p, ahead_by=margin, repeat=repeat)], success


def retried(p, length, retries, repeat):
    def success(probit):
        attempt_fails = -np.expm1(length * log_ndtr(probit(p)))
        return (1 - attempt_fails ** (1 + retries)) ** repeat

    body = [Model("Step", p=p, repeat=length)]
    return [Gate("Check", catch=1, retries=retries, steps=body, repeat=repeat)], success


def majority(p, lanes):
    block = Parallel("Lanes", need=lanes // 2 + 1, lanes=[Lane("Lane", steps=[Model("Step", p=p)])] * lanes)
    return [block], lambda probit: binom.sf(lanes // 2, lanes, norm.cdf(probit(p)))


def drifting(p, drift, turns, derail_after):
    def success(probit):
        stays = norm.cdf(probit(p))
        returns = np.maximum(0, stays - drift)
        on_path, slipped = np.zeros((2, derail_after, len(Z)))
        on_path[0] = 1
        for _ in range(turns):
            slipping = on_path * (1 - stays) + slipped * (1 - returns)
            on_path = on_path * stays + slipped * returns
            slipped[1:] = slipping[:-1]
        return (on_path + slipped).sum(axis=0)

    return [Loop("Agent", p=p, drift=drift, turns=turns, derail_after=derail_after)], success


def both(first, second):
    return first[0] + second[0], lambda probit: first[1](probit) * second[1](probit)


SHAPES = {
    "one step": chain(0.7, 1),
    "twenty steps": chain(0.95, 20),
    "a million steps": chain(0.9999, 10**6),
    "a billion steps": chain(1 - 1e-9, 10**9),
    "a big vote": vote(0.6, 100, 1),
    "the million-step vote": vote(0.9978, 3, 1_048_575),
    "a big vote a billion times": vote(0.7, 100, 10**9),
    "many retries": retried(0.9, 10, 100, 1),
    "many retries a million times": retried(0.9, 10, 100, 10**6),
    "a majority of eleven": majority(0.6, 11),
    "drift's kink": drifting(0.6, 0.5, 3, 2),
    "drift's kink near certainty": drifting(0.9, 0.9, 10, 3),
    "a long drifting loop": drifting(0.8, 0.3, 60, 12),
    "two edges": both(vote(0.8, 40, 1_000), drifting(0.7, 0.6, 4, 2)),
}


@pytest.mark.parametrize("correlation", [0.05, 0.9, 0.99])
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.slow
def test_the_average_over_tasks_matches_a_fine_quadrature(shape, correlation):
    steps, success_given = SHAPES[shape]
    success = success_given(lambda p: (ndtri(p) - correlation**0.5 * Z) / (1 - correlation) ** 0.5)
    result = evaluate(Workflow(steps=steps, correlation=correlation, defaults=TEXTBOOK))

    found, expected = {"success": result.success}, {"success": WEIGHTS @ success}
    for k in (2, 8, 1_000):
        found |= {f"pass^{k}": result.pass_hat(k), f"pass@{k}": result.pass_at(k)}
        expected |= {f"pass^{k}": WEIGHTS @ success**k, f"pass@{k}": 1 - WEIGHTS @ (1 - success) ** k}
    assert found == pytest.approx(expected, abs=1e-6 if correlation <= 0.9 else 1e-4)


@pytest.mark.parametrize("correlation", [0.3, 0.9, 0.99])
@pytest.mark.parametrize("margin", [3, 30, 100])
def test_the_cost_of_a_vote_takes_in_its_peak_on_even_tasks(margin, correlation):
    probit = (ndtri(0.8) - correlation**0.5 * Z) / (1 - correlation) ** 0.5
    wins = expit(margin * (log_ndtr(probit) - log_ndtr(-probit)))
    samples = margin * (2 * wins - 1) / (2 * norm.cdf(probit) - 1)
    flow = Workflow(
        steps=[Model("Vote", p=0.8, ahead_by=margin, systematic=0, cost=1)], correlation=correlation
    )
    assert evaluate(flow).cost == pytest.approx(WEIGHTS @ samples, rel=1e-6 if correlation <= 0.9 else 1e-4)
