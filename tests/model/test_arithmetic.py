"""The figures that people quote."""

import math

import pytest

import reliabudget as rb
from reliabudget.analysis.chains import gated_chain
from reliabudget.analysis.compounding import most_steps, typical_step
from reliabudget.analysis.consistency import by_correlation
from reliabudget.analysis.course import on_course
from tests.worked_cases import TEXTBOOK, textbook


def chain(p, n, **fields):
    return rb.evaluate(rb.Workflow(defaults=TEXTBOOK, steps=[rb.Model("s", p=p, repeat=n, **fields)]))


def percents(chances):
    return [round(100 * chance, 1) for chance in chances]


def gated(p, n, every, catch):
    return rb.evaluate(
        textbook(gated_chain(rb.Model("s", p=p, repeat=n), every, rb.Gate("g", catch=catch, steps=[])))
    ).success


def test_compounding():
    lengths = [1, 5, 10, 20, 30, 50]
    assert percents(chain(0.95, n).success for n in lengths) == [95, 77.4, 59.9, 35.8, 21.5, 7.7]
    assert percents(chain(0.9, n).success for n in lengths) == [90, 59.0, 34.9, 12.2, 4.2, 0.5]
    assert percents(chain(0.99, n).success for n in [*lengths, 100]) == [
        99,
        95.1,
        90.4,
        81.8,
        74.0,
        60.5,
        36.6,
    ]
    assert percents(
        chain(p, n).success for p, n in [(0.97, 20), (0.999, 20), (0.98, 5), (0.93, 40), (0.95, 8)]
    ) == [54.4, 98.0, 90.4, 5.5, 66.3]
    assert (chain(0.9, 1).pass_at(4), chain(0.9, 1).pass_hat(4)) == pytest.approx((0.9999, 0.6561))


def test_horizons_and_the_p_needed():
    assert [round(rb.horizon(p), 2) for p in (0.9, 0.95, "99%")] == [6.58, 13.51, 68.97]
    assert (rb.horizon(1), rb.horizon(0), most_steps(0.95, 0.5), most_steps(0.9, 0.81)) == (
        math.inf,
        0,
        13,
        2,
    )
    assert rb.required_p(5, 0.9) == pytest.approx(0.97915, abs=5e-6)
    with pytest.raises(rb.InputError, match="95%"):
        rb.horizon(95)


def test_gates():
    assert percents(gated(0.95, 20, 1, catch) for catch in (0.5, 0.8, 0.9)) == [58.7, 78.5, 86.5]
    assert percents(gated(0.99, 50, 10, catch) for catch in (1, 0.8, 0.5, 0.25)) == [95.5, 87.5, 76.4, 68.1]
    assert gated(0.9, 7, 5, 0) == pytest.approx(0.9**7)


def test_a_million_steps_by_voting():
    steps = 1_048_575
    by_three = chain(0.9978, steps, ahead_by=3, cost=1)
    assert (by_three.success, by_three.cost / steps) == pytest.approx((0.98882, 3.0133), abs=5e-5)
    assert chain(0.9978, steps, ahead_by=2).success == pytest.approx(0.00611, abs=5e-6)
    assert [rb.vote_margin(1 - error, steps) for error in (0.3571, 0.1839, 0.0358, 0.004, 0.0022)] == [
        29,
        12,
        6,
        4,
        3,
    ]
    with pytest.raises(rb.InputError, match="lasting"):
        rb.vote_margin(0.9978, steps, systematic=0.01)


def test_correlation_helps_a_bare_chain_and_undercuts_retries():
    rows = by_correlation(
        textbook(gated_chain(rb.Model("s", p=0.95, repeat=20), 1, rb.Gate("g", catch=1, steps=[])))
    )
    (_, gates_alone, bare_alone), (rho, gates_shared, bare_shared) = rows[0], rows[6]
    assert (rho, round(bare_alone, 2), round(bare_shared, 2)) == (0.6, 0.36, 0.71)
    assert gates_shared < gates_alone


def test_the_typical_step_counts_one_pass():
    paths = [
        rb.Path("x", share=0.25, steps=[rb.Loop("l", p=0.9, turns=8)]),
        rb.Path("y", share=0.75, steps=[]),
    ]
    gate = rb.Gate("g", catch=1, steps=[rb.Model("m", p=0.99)], fallback=[rb.Model("f", p=0.1)], repeat=2)
    step = typical_step(rb.Workflow(steps=[gate, rb.Branch("b", paths=paths), rb.Code("c", p=0.5)]))
    assert step == pytest.approx((4, (0.99 * 0.9) ** 0.5))


def test_on_course_follows_the_first_attempt_and_comes_back_up():
    gate = rb.Gate("g", catch=1, steps=[rb.Model("m", p=0.9, repeat=2)])
    course = on_course(rb.Workflow(defaults=TEXTBOOK, steps=[gate, rb.Code("c", p=0.5)]))
    assert [point.steps_done for point in course] == [0, 1, 2, 2, 3]
    assert [point.chance for point in course] == pytest.approx([1, 0.9, 0.81, 0.9639, 0.48195])


@pytest.mark.parametrize(
    "name", ["refund", "chain-with-gates", "million-step-vote", "subagents-orchestrated"]
)
def test_on_course_ends_at_success_and_stays_short(name):
    flow = rb.example(name).replace(correlation=0.2)
    course = on_course(flow)
    assert len(course) < 300
    assert course[-1].chance == pytest.approx(rb.evaluate(flow).success, abs=1e-6)


M = rb.Model("m", p=0.9)


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([M, rb.Code("c"), M.replace(repeat=10**9)], 10**9 + 1),
        ([M, rb.Gate("g", catch=0.5, steps=[M, M, M], repeat=9), M], 4),
        ([M, rb.Gate("g", catch=0, steps=[M, M], repeat=3)], 7),
        ([M, M, rb.Gate("g", catch=0.5, sees_earlier=True, steps=[]), M], 2),
        ([rb.Gate("g", catch=0.5, steps=[M], fallback=[M, M]), M], 3),
        ([M, M, rb.Approval("a", catch=0.5), M], 2),
        ([M, rb.Loop("l", p=0.9, turns=11, reground_every=4, recover=1), M, M], 6),
        (
            [
                rb.Branch(
                    "b", paths=[rb.Path("x", share=0.9, steps=[M]), rb.Path("y", share=0.1, steps=[M, M])]
                ),
                M,
            ],
            3,
        ),
    ],
)
def test_model_steps_in_a_row(steps, expected):
    assert rb.evaluate(rb.Workflow(steps=steps)).model_steps_in_a_row == expected


def test_spend_groups_by_kind_and_inherited_category():
    gate = rb.Gate(
        "g", catch=0, retries=0, category="search", steps=[M, rb.Code("c", p=0.8, category="tool")]
    )
    result = rb.evaluate(rb.Workflow(steps=[gate, M]))
    spends = {key: dict(result.spend_by(key)[[key, "spend"]].to_numpy()) for key in ("kind", "category")}
    assert spends["kind"] == pytest.approx({"model": -math.log(0.81), "code": -math.log(0.8)})
    assert spends["category"] == pytest.approx(
        {"tool": -math.log(0.8), "search": -math.log(0.9), "(none)": -math.log(0.9)}
    )


def test_the_course_counts_turns_items_and_the_longest_path():
    step = rb.Model("s", p=0.99)
    paths = [rb.Path("short", share=0.5, steps=[]), rb.Path("long", share=0.5, steps=[step, step, step])]
    blocks = [
        rb.ForEach("each", items=4, steps=[step, step]),
        rb.Loop("l", p=0.99, turns=5),
        rb.Branch("b", paths=paths),
    ]
    assert [point.steps_done for point in on_course(rb.Workflow(steps=blocks))] == [0, 8, 13, 16]
