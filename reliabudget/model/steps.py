"""The rules for steps, approvals and hand-offs."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.special import expit, logit

from reliabudget.design.blocks import Approval, Handoff, Step
from reliabudget.model.exits import (
    EITHER,
    RIGHT,
    Array,
    Ending,
    Way,
    collect,
    given,
)
from reliabudget.model.rule import Peers, Ruling
from reliabudget.model.tasks import column


def price_of_checks(checks: Peers[Any]) -> dict[str, Array]:
    seconds = checks.numbers("seconds")
    review = seconds * checks.numbers("by_a_person")
    return {"cost": checks.numbers("cost"), "seconds": seconds, "review_seconds": review}


def vote(p: Array, lasting: Array, ahead_by: Array) -> tuple[Array, Array, Array]:
    """The chances that a vote is won and that it is lost by bad luck, and the samples it takes on average."""
    open_vote = 1 - lasting
    right = np.minimum(np.divide(p, open_vote, out=np.zeros_like(p), where=open_vote > 0), 1)
    lead = ahead_by * logit(right)
    # tanh(lead / 2) is 2w - 1, without the cancellation near an even vote.
    edge = np.tanh(logit(right) / 2)
    samples = ahead_by * np.divide(np.tanh(lead / 2), edge, out=ahead_by + np.zeros_like(p), where=edge != 0)
    return open_vote * expit(lead), open_vote * expit(-lead), lasting * ahead_by + open_vote * samples


def step_rule(peers: Peers[Step]) -> Ruling:
    steps, tasks, p = peers.blocks, peers.tasks, peers.p()
    systematic, loud, idempotent = (tasks.table(steps, key) for key in ("systematic", "loud", "idempotent"))
    irreversible, ahead_by, cost, seconds, by_hand = (
        column(steps, key) for key in ("irreversible", "votes", "cost", "seconds", "by_a_person")
    )
    right, lasting, passing = p.copy(), (1 - p) * systematic, (1 - p) * (1 - systematic)
    samples = np.ones_like(p)
    if np.count_nonzero(votes := ahead_by[:, 0] > 1):
        right[:, votes], passing[:, votes], samples[:, votes] = vote(
            p[:, votes], lasting[:, votes], ahead_by[votes]
        )
    right, lasting, stopped = tasks.with_lasting(right, lasting)
    starts, acts = given(1, 1 - irreversible)[:, None], irreversible * (1 - idempotent)
    by_acting, by_lasting = {False: starts * (1 - acts)}, {False: passing}
    if acts.any():
        by_acting[True] = starts * acts
    if systematic.any():
        by_lasting[True] = lasting

    def parts() -> Iterator[tuple[Way, Array]]:
        for acted, chance in by_acting.items():
            yield Ending("right", False, acted), right * chance
            for lasts, fails in by_lasting.items():
                if loud.any():
                    yield Ending("raised", lasts, acted), fails * (loud * chance)
                yield Ending("wrong", lasts, acted), fails * ((1 - loud) * (1 - irreversible) * chance)
        if tasks.lasting == "stop":
            yield "escalated", stopped * starts
        if irreversible.any():
            yield "wrong_action", given((passing + lasting) * (1 - loud), 1) * irreversible
        for total, amount in (("cost", cost), ("seconds", seconds)):
            if amount.any():
                yield total, samples * amount * EITHER[:, None]
        if by_hand.any():
            yield "manual_seconds", samples * seconds * by_hand * EITHER[:, None]

    return Ruling(collect((way, amount.reshape(2, -1, len(tasks.z))) for way, amount in parts()))


def approval_rule(approvals: Peers[Approval]) -> Ruling:
    sample = approvals.chances("sample") * EITHER * np.ones_like(approvals.tasks.z)
    skipped = sample * approvals.chances("skipped")
    rejects = given(approvals.chances("false_alarm"), approvals.chances("catch"))
    asked = sample - skipped
    parts: list[tuple[Way, Array]] = [
        (RIGHT, 1 - sample + asked * (1 - rejects)),
        ("escalated", asked * rejects),
        ("skipped" if approvals.tasks.stop_at_skips else RIGHT, skipped),
        *((total, asked * amount) for total, amount in price_of_checks(approvals).items()),
    ]
    return Ruling(collect(parts))


def handoff_rule(handoffs: Peers[Handoff]) -> Ruling:
    always = np.ones((2, len(handoffs.which), len(handoffs.tasks.z)))
    return Ruling({RIGHT: 0 * always, "escalated": always})
