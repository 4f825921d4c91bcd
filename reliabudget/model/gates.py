"""The rule for gates, from the exits of their bodies and fallbacks."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from reliabudget.design.blocks import Gate
from reliabudget.model.exits import (
    GIVEN_RIGHT,
    RIGHT,
    TOTALS,
    Array,
    Ending,
    Exits,
    Way,
    collect,
    given,
)
from reliabudget.model.rule import Peers, Ruling
from reliabudget.model.steps import price_of_checks

FRESH = "right"
"""A gate is fresh, or else stuck "wrong" or "raised": that is how an attempt that would end right ends."""


def _when_stuck(exits: Exits, stuck: str) -> Exits:
    """What would end right ends as `stuck` says, and every failure lasts."""

    def turned(ending: Ending) -> Ending:
        ends = stuck if ending.how == "right" else ending.how
        return Ending(ends, ends != "right", ending.acted)

    return collect((turned(way) if isinstance(way, Ending) else way, amount) for way, amount in exits.items())


def _after(state: str, discarded: Ending) -> str:
    return discarded.how if state == FRESH and discarded.lasting else state


def _attempts_made(
    attempts: dict[str, Exits], flagged: dict[str, Array], retries: Array
) -> tuple[dict[str, Any], dict[str, Any]]:
    """For each state, the expected attempts that have a retry left, and the chance of making the last one."""
    moves: dict[tuple[str, str], Any] = defaultdict(float)
    for state, attempt in attempts.items():
        for way, chance in attempt.items():
            if isinstance(way, Ending) and not way.acted:
                moves[state, _after(state, way)] += chance * flagged[way.how]
    reached: dict[str, Any] = dict.fromkeys(attempts, 0.0) | {FRESH: 1.0}
    earlier, last = dict.fromkeys(attempts, 0.0), dict.fromkeys(attempts, 0.0)
    for tried in range(int(retries.max()) + 1):
        earlier = {state: earlier[state] + reached[state] * (tried < retries) for state in attempts}
        last = {state: last[state] + reached[state] * (tried == retries) for state in attempts}
        reached = {
            state: sum(
                reached[before] * chance for (before, after), chance in moves.items() if after == state
            )
            for state in attempts
        }
    return earlier, last


def gate_rule(gates: Peers[Gate]) -> Ruling:
    """A check that never changes its mind is one of four gates, whose chances are each 0 or 1."""
    body, fallback = gates.group(0), gates.group(1)
    catch, false_alarm, same = map(gates.chances, ("catch", "false_alarm", "same_verdict"))
    checks = [(1 - same, catch, false_alarm)] + [
        (
            same * (catch if catches else 1 - catch) * (false_alarm if alarms else 1 - false_alarm),
            catches + 0 * catch,
            alarms + 0 * catch,
        )
        for catches, alarms in (product((0, 1), repeat=2) if same.any() else ())
    ]
    tried = [(weight, *_tried(gates, body, fallback, *check)) for weight, *check in checks if weight.any()]
    exits = collect((way, weight * amount) for weight, each, _ in tried for way, amount in each.items())
    return Ruling(
        exits, false_alarm, sum(weight * falls_back[GIVEN_RIGHT] for weight, _, falls_back in tried)
    )


def _tried(
    gates: Peers[Gate], body: Exits, fallback: Exits, catch: Array, false_alarm: Array
) -> tuple[Exits, Array]:
    """The exits where each attempt is judged afresh, and the chance that the fallback runs."""
    retries, keep_last, at_once = map(gates.numbers, ("retries", "keep_last", "at_once"))
    has_fallback = np.array([[bool(gate.fallback)] for gate in gates.blocks])[gates.which]
    price = {total: amount for total, amount in price_of_checks(gates).items() if amount.any()}
    # Where wrong work came in and the gate sees it, a flag is hopeless: no retry or fallback can help.
    sees_it = given(0, gates.numbers("sees_earlier"))
    hopeless = {"right": catch * sees_it, "wrong": catch * sees_it, "raised": 0 * sees_it}
    flagged = {
        "right": false_alarm * (1 - sees_it),
        "wrong": catch * (1 - sees_it),
        "raised": 1 + 0 * sees_it,
    }

    sticks = sorted({way.how for way in body if isinstance(way, Ending) and way.lasting})
    attempts = {FRESH: body} | {state: _when_stuck(body, state) for state in sticks}
    earlier, last = _attempts_made(attempts, flagged, retries)
    falls_back = {stuck: np.zeros(body[RIGHT].shape) for stuck in (False, True)}

    def parts() -> Iterator[tuple[Way, Array]]:
        for state, attempt in attempts.items():
            for way, chance in attempt.items():
                made = (earlier[state] + last[state]) * chance
                if not isinstance(way, Ending):
                    yield way, made * (1 - at_once) if way in TOTALS else made
                    continue
                if way.how != "raised":
                    yield from ((total, made * (amount * (1 - at_once))) for total, amount in price.items())
                spent = last[state] * chance * flagged[way.how]
                kept, spent = (spent * keep_last, spent * (1 - keep_last)) if keep_last.any() else (0, spent)
                yield way, made * (1 - flagged[way.how] - hopeless[way.how]) + kept
                yield way._replace(how="raised"), made * hopeless[way.how] + spent * ~has_fallback
                if way.acted:
                    yield (
                        "duplicate_action",
                        earlier[state] * chance * flagged[way.how] + spent * has_fallback,
                    )
                else:
                    falls_back[way.lasting] += spent * has_fallback
        if at_once.any():  # Then every attempt is paid for, however the earlier ones end.
            every = at_once * (1 + retries) * np.ones(body[RIGHT].shape)
            yield from (
                (way, every * amount) for way, amount in [*body.items(), *price.items()] if way in TOTALS
            )
        if has_fallback.any():
            for stuck, exits in ((False, fallback), (True, _when_stuck(fallback, FRESH))):
                yield from ((way, falls_back[stuck] * amount) for way, amount in exits.items())

    return collect(parts()), falls_back[False] + falls_back[True]
