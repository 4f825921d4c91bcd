import pytest

import reliabudget as rb
from reliabudget.design.files.published import seen_for

STEP = rb.Model("step", p=0.999)
PAY = rb.Code("pay", p=0.99, irreversible=True)
OK = rb.Approval("ok", catch=0.8)


def rules(*steps, **fields):
    return [finding.rule for finding in rb.review(rb.Workflow(steps=steps, **{"target": 0.5} | fields))]


def branch(*ways):
    return rb.Branch("b", paths=[rb.Path("p", share=1 / len(ways), steps=way) for way in ways])


@pytest.mark.parametrize(
    ("rule", "steps"),
    [
        ("no_approval", [STEP, PAY]),
        ("no_approval", [STEP, branch([OK], []), PAY]),
        ("no_approval", [STEP, OK.replace(skipped=1), PAY]),
        ("double_send", [OK, rb.Gate("g", catch=0, steps=[PAY, PAY])]),
        ("checks_nothing", [STEP, rb.Gate("g", catch=0.9, steps=[])]),
        ("checks_nothing", [rb.Gate("g", catch=0, steps=[STEP])]),
        ("rubber_stamp", [rb.Gate("g", catch=0.29, steps=[STEP])]),
        ("rubber_stamp", [STEP, OK.replace(catch=0.1)]),
        ("wasted_retries", [rb.Gate("g", catch=0.9, steps=[STEP.replace(systematic=0.6)])]),
        ("long_stretch", [STEP] * 10),
        ("long_stretch", [STEP, STEP.replace(repeat=100), rb.Code("c"), STEP]),
        ("long_stretch", [rb.Gate("g", catch=0.9, repeat=2, steps=[STEP.replace(repeat=25)])]),
        ("long_stretch", [STEP, branch([STEP.replace(repeat=12)], [STEP]).replace(repeat=3)]),
        ("long_stretch", [rb.Loop("l", p=0.999, turns=40)]),
        ("long_stretch", [rb.Loop("l", p=0.99, turns=40, derail_after=3)]),
        ("unsourced_perfection", [rb.Gate("g", catch=1, steps=[STEP])]),
        ("unsourced_perfection", [STEP.replace(p=1)]),
        ("big_spender", [STEP.replace(p=0.45), STEP]),
    ],
)
def test_a_fault_is_found_and_its_fix_clears_it(rule, steps):
    [finding] = rb.review(rb.Workflow(target=0.5, steps=steps), false_alarm=0)
    assert finding.rule == rule
    assert finding.place in finding.text
    assert rb.review(finding.fix.workflow) == []


@pytest.mark.parametrize(
    "steps",
    [
        [],
        rb.example("refund").steps,
        [STEP] * 9,
        [STEP, branch([OK], [OK]), PAY],
        [rb.Gate("review", catch=0.8, by="human", sees_earlier=True, steps=[]), PAY],
        [rb.Gate("checkpoint", catch=0, steps=[rb.Code("fetch", p=0.9)])],
        [OK, rb.Gate("g", catch=0, steps=[PAY.replace(idempotent=True)])],
        [rb.Gate("tests", catch=1, source="exact comparison", steps=[STEP])],
        [STEP.replace(p=0.6)],
        [rb.Gate("typical repeats are no fault", catch=0.9, steps=[STEP])],
    ],
)
def test_a_sound_design_has_no_findings(steps):
    assert rules(*steps) == []


def test_limits_set_the_longest_stretch():
    assert rules(*[STEP] * 12, limits={"model_steps_in_a_row": 12}) == []
    assert rules(*[STEP] * 3, limits={"model_steps_in_a_row": 2}) == ["long_stretch"]


def test_every_long_stretch_is_found():
    assert rules(STEP.replace(repeat=12), OK, STEP.replace(repeat=12)) == ["long_stretch"] * 2


def test_a_stretch_that_cannot_be_gated_is_found_with_no_fix():
    deep = STEP.replace(repeat=12)
    for _ in range(20):
        deep = rb.Gate("g", catch=0.9, retries=0, steps=[deep])
    for steps in ([deep], [OK, STEP.replace(repeat=12, irreversible=True)]):
        flow = rb.Workflow(target=0.5, steps=steps)
        [finding] = rb.review(flow)
        assert (finding.rule, finding.fix) == ("long_stretch", None)
        assert rb.place_gates(flow, 1, catch=0.9) == flow


def test_a_second_try_is_marked_as_assumed():
    parser = rb.Code("parse", p=0.9, loud=0, systematic=1, source="eval")
    [finding] = rb.review(rb.Workflow(target=0.5, steps=[rb.Gate("g", catch=0.9, steps=[parser])]))
    [other] = finding.fix.workflow.steps[0].fallback
    assert (other.name, other.basis, other.source) == ("Another way: parse", "assumed", "")


def test_a_fix_names_every_step_that_it_makes_safe():
    charge, email, note = (PAY.replace(name=name) for name in ("Charge", "Email", "Note"))
    gate = rb.Gate("g", catch=0, steps=[charge, email], fallback=[note])
    [finding] = rb.review(rb.Workflow(target=0.5, steps=[OK, gate]))
    assert finding.text == "A retry by “g” can do “Charge” and “Email” twice."
    assert finding.fix.title == "Make “Charge” and “Email” safe to run twice"
    assert finding.fix.workflow.steps[1].fallback == (note,)


def test_no_fix_is_offered_that_makes_the_design_worse():
    [stretch] = rb.review(rb.example("million-step-vote"))
    [approval] = rb.review(rb.Workflow(steps=[PAY]))
    assert (stretch.rule, approval.rule) == ("long_stretch", "no_approval")
    for finding in (stretch, approval):
        assert finding.fix is None
        assert "would not make the design better" in finding.remedy


def test_alike_findings_are_one_that_has_all_their_places():
    flow = rb.example("research-agent")
    _, spenders = rb.review(flow)
    assert spenders.places == tuple(step.name for step in flow.steps)
    assert spenders.text.endswith("take 974% of the failure budget.")
    assert spenders.fix.title == "Halve the failures of each of 20 steps"
    assert spenders.fix.success_gained == pytest.approx(0.975**20 - 0.95**20)


def test_findings_of_any_sort_are_merged_once_they_crowd():
    assert rules(*[STEP.replace(p=1)] * 3) == ["unsourced_perfection"]
    assert rules(*[STEP.replace(repeat=12), OK] * 30) == ["long_stretch"]
    weak = [STEP.replace(p=0.5 + i / 20) for i in range(6)]
    assert (rules(*weak), rules(*weak[:5])) == (["big_spender"], ["big_spender"] * 5)


def test_a_big_spender_at_its_best_gets_no_fix():
    [finding] = rb.review(rb.Workflow(steps=[rb.Model("a", p=0.9, p_max=0.9)]))
    assert (finding.rule, finding.fix) == ("big_spender", None)
    assert "Tuning cannot" in finding.remedy


def test_only_an_empty_gate_is_said_to_check_nothing():
    for gate in (rb.Gate("g", catch=0.9, steps=[]), rb.Gate("g", catch=0, steps=[STEP])):
        [finding] = rb.review(rb.Workflow(steps=[gate]))
        assert ("checks nothing" in finding.text) == gate.checks_nothing


def test_a_sampled_approval_is_no_full_one_and_its_fix_reviews_every_run():
    [finding] = rb.review(rb.Workflow(target=0.5, steps=[STEP, OK.replace(sample=0.2), STEP, PAY]))
    assert (finding.rule, finding.fix.title) == ("no_approval", "Send every run to “ok”")
    assert finding.fix.workflow.steps == (STEP, OK, STEP, PAY)


def test_best_of_n_gives_way_to_a_valid_fallback():
    best = rb.Gate("g", catch=0.9, at_once=True, keep_last=True, steps=[STEP.replace(systematic=0.9)])
    [finding] = rb.review(rb.Workflow(steps=[best]))
    assert finding.fix.workflow.steps[0].fallback


def test_an_editor_who_always_runs_claims_no_perfection_and_typical_repeats_are_no_source():
    assert rules(rb.Revise("Editor", catch=1, false_alarm=1, fixes=0.5, breaks=0.1, steps=[STEP])) == []
    [finding] = rb.review(rb.assume_repeats(rb.Workflow(steps=[STEP.replace(p=1)])))
    assert finding.rule == "unsourced_perfection"


def test_a_model_that_never_flags_right_work_is_doubted_until_that_is_measured():
    judge = rb.Gate("Judge", catch=0.8, by="model", steps=[STEP])
    [finding] = rb.review(rb.Workflow(steps=[judge]))
    assert (finding.rule, finding.place, finding.fix) == ("flawless_judge", "Judge", None)
    assert all(each.figures in finding.text for each in seen_for("false_alarm", "model"))
    for sound in ({"by": "code"}, {"false_alarm": 0.1}, {"false_alarm": "0/200"}):
        assert rules(judge.replace(**sound)) == []


def test_a_critic_that_sends_right_work_back_is_doubted_until_it_says_what_that_breaks():
    critic = rb.Revise("Critic", catch=0.7, false_alarm=0.2, fixes=0.5, steps=[STEP])
    [finding] = rb.review(rb.Workflow(steps=[critic]))
    assert (finding.rule, finding.place, finding.fix) == ("harmless_revision", "Critic", None)
    assert all(each.figures in finding.text for each in seen_for("breaks", "model"))
    for sound in ({"false_alarm": 0}, {"breaks": 0.1}, {"breaks": "0/50"}):
        assert rules(critic.replace(**sound)) == []
