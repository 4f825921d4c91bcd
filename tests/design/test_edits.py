import pytest

import reliabudget as rb
from reliabudget.design import edits

A, B, C = (rb.Code(name) for name in "abc")


def gate(*steps, **fields):
    return rb.Gate("g", catch=0.9, steps=steps, **fields)


def test_nudging_visits_every_gap_in_order_and_back():
    flow, at = rb.Workflow(steps=[A, gate(B, fallback=[C])]), (0, 0)
    start, visited = flow, []
    while gap := edits.next_gap(flow, at, down=True):
        flow, at = edits.move(flow, at, gap)
        assert edits.block_at(flow, at) == A
        visited.append(at)
    assert visited == [(0, 0, 0, 0), (0, 0, 0, 1), (0, 0, 1, 0), (0, 0, 1, 1), (0, 1)]
    while gap := edits.next_gap(flow, at, down=False):
        flow, at = edits.move(flow, at, gap)
    assert flow == start


def test_a_move_to_its_own_place_changes_nothing_and_into_itself_is_refused():
    flow = rb.Workflow(steps=[A, gate(B)])
    assert edits.move(flow, (0, 0), (0, 0)) == edits.move(flow, (0, 0), (0, 1)) == (flow, (0, 0))
    with pytest.raises(rb.InputError, match="into itself"):
        edits.move(flow, (0, 1), (0, 1, 0, 0))


def test_switching_kind_and_back_restores_how_a_step_fails():
    model = rb.Model("a", p="47/50", loud=0.3, ahead_by=2, source="eval", cost=1)
    code = model.as_kind("code")
    assert code == rb.Code("a", cost=1, source="eval")
    assert code.replace(name="b").as_kind("model") == model.replace(name="b")


def test_shares_typed_from_the_top_stay_as_typed():
    branch = rb.Branch("b", paths=[{"name": n, "share": 0.5, "steps": []} for n in "xy"])
    branch = branch.with_part(2, branch.new_part())
    for i, share in enumerate([0.2, 0.3]):
        branch = branch.with_part(i, branch.paths[i].replace(share=share))
    assert [path.share for path in branch.paths] == [0.2, 0.3, 0.5]
    assert [path.share for path in branch.with_part(0, None).paths] == [0.3, 0.7]
