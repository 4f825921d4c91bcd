import numpy as np
import pytest
from scipy import stats

import reliabudget as rb
from reliabudget.analysis.inputs import inputs
from reliabudget.analysis.sentences import range_in_words
from reliabudget.analysis.uncertainty import uncertainty


def chain(*counts, **fields):
    return rb.Workflow(steps=[rb.Model(f"s{i}", p=each) for i, each in enumerate(counts)], **fields)


@pytest.mark.parametrize(
    ("truth", "trials"),
    [
        ([0.99] * 15, [50] * 15),
        ([0.9] + [0.998] * 7, [10] + [1000] * 7),
        ([0.95] * 5, [30] * 5),
        ([0.7], [10]),
    ],
    ids=["fifteen near-perfect steps", "one weak step on little data", "five steps", "one step"],
)
@pytest.mark.slow
def test_the_range_covers_the_truth(truth, trials):
    random, studies = np.random.default_rng(1), 40
    covered = 0
    for study in range(studies):
        low, high = rb.interval(
            chain(*(f"{random.binomial(n, p)}/{n}" for p, n in zip(truth, trials, strict=True))), seed=study
        )
        covered += low <= np.prod(truth) <= high
    assert covered >= 0.85 * studies


def test_one_step_gives_its_beta_posterior():
    spread = uncertainty(chain("47/50", target=0.9))
    posterior = stats.beta(48, 4)
    assert (spread.low, spread.high) == pytest.approx(posterior.ppf([0.05, 0.95]), abs=1e-3)
    assert spread.chance_target_met == pytest.approx(posterior.sf(0.9), abs=2e-3)


def test_a_perfect_record_is_not_certainty():
    low, high = rb.interval(chain("50/50"))
    assert (round(low, 2), high) == (0.94, 1)


def test_exact_numbers_give_no_range():
    flow = rb.Workflow(steps=[rb.Code("c"), rb.Model("m", p=0.9, basis="measured")])
    assert rb.interval(flow) == pytest.approx((0.9, 0.9))


def test_a_range_is_a_ninety_percent_interval_and_copies_share_its_draw():
    step = rb.Model("s", p="90% to 98%")
    for block in (step.replace(repeat=3), rb.ForEach("each", items=3, steps=[step])):
        assert rb.interval(rb.Workflow(steps=[block])) == pytest.approx((0.9**3, 0.98**3), abs=1e-3)


def test_a_bare_guess_moves_from_half_to_twice_its_odds():
    assert rb.interval(chain(0.9)) == pytest.approx((9 / 11, 18 / 19))
    assert "81.8% to 94.7%" in rb.evaluate(chain(0.9)).verdict


def test_a_chance_of_meeting_the_target_is_given_only_where_nothing_is_a_guess():
    assert uncertainty(chain("47/50", "90% to 98%")).chance_target_met is None
    assert 0 < uncertainty(chain("47/50", "99/100")).chance_target_met < 0.5


def test_what_counts_as_a_guess():
    steps = [
        rb.Code("exact"),
        rb.Model("perfect", p=1),
        rb.Gate("checkpoint", catch=0, steps=[rb.Code("flaky", p=0.99)]),
        rb.Approval("counted", catch="8/10", false_alarm=0.01, sample=0.2),
        rb.Model("fitted", p=0.9, loud=0.5, basis="calibrated"),
    ]
    assert [(each.block.name, each.key, each.value.basis) for each in inputs(rb.Workflow(steps=steps))] == [
        ("perfect", "p", "assumed"),
        ("flaky", "p", "assumed"),
        ("counted", "catch", "measured"),
        ("counted", "false_alarm", "assumed"),
        ("fitted", "p", "calibrated"),
        ("fitted", "loud", "calibrated"),
    ]


@pytest.mark.parametrize("correlation", [0, 0.5])
def test_the_same_seed_gives_the_same_range_and_it_holds_the_point(correlation):
    flow = rb.example("invoice-agent").replace(correlation=correlation)
    low, high = rb.interval(flow, seed=3)
    assert (low, high) == rb.interval(flow, seed=3) != rb.interval(flow, seed=4)
    narrow = rb.interval(flow, level=0.5, seed=3)
    assert low < narrow[0] < rb.evaluate(flow).success < narrow[1] < high


def test_repeats_and_copies_share_one_draw():
    step = rb.Model("s", p="47/50")
    once = np.array(rb.interval(rb.Workflow(steps=[step])))
    for steps in ([step.replace(repeat=5)], [step] * 5):
        assert rb.interval(rb.Workflow(steps=steps)) == pytest.approx(once**5, rel=1e-4)


def test_any_counted_input_widens_the_range():
    weak = rb.Model("m", p=0.5)
    paths = [rb.Path("x", share="3/10", steps=[weak]), rb.Path("y", share="7/10", steps=[])]
    for block in (
        rb.Gate("g", catch="8/10", steps=[weak]),
        rb.Approval("a", catch=1, false_alarm="1/10"),
        rb.Branch("b", paths=paths),
        rb.Loop("l", p=0.8, turns=9, derail_after=2, reground_every=2, recover="5/10"),
    ):
        low, high = rb.interval(rb.Workflow(steps=[block]))
        assert high - low > 0.05


def test_measure_next_is_the_input_that_sways_success_most():
    guarded = rb.Gate("g", catch=1, retries=5, steps=[rb.Model("guarded", p="4/5", systematic=0)])
    flow = rb.Workflow(steps=[guarded, rb.Model("well known", p="900/1000"), rb.Model("thin", p="18/20")])
    assert uncertainty(flow.replace(target=0.8)).measure_next.record.name == "thin"


def test_a_range_that_would_hang_a_page_is_left_out_and_said_to_be():
    flow = rb.Workflow(steps=[rb.Loop("l", p="47/50", turns=1000, derail_after=100)] * 100, correlation=0.3)
    assert uncertainty(flow) is None
    assert "too large for a quick range" in range_in_words(flow, None)[0]
