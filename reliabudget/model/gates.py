"""The rule for gates, from the exits of their bodies and fallbacks."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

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

Key = tuple[str, ...]
_Product = tuple[Key, Array, NDArray[Any]]  # The second factor may be a mask


class _Check(NamedTuple):
    """One way in which a gate judges every attempt of a run, and the share of runs in which it does."""

    share: Array
    flags: dict[str, Array]  # By how an attempt ends, the chance of a flag that a retry might answer
    hopeless: dict[str, Array]  # And of one that none can, since the gate sees that wrong work came in


def _checks(gates: Peers[Gate]) -> Iterator[_Check]:
    """A check judges each attempt afresh. One that never changes its mind has chances that are each 0 or 1."""
    catch, false_alarm, same = map(gates.chances, ("catch", "false_alarm", "same_verdict"))
    kinds: list[tuple[Array, Array | int, Array | int]] = [(1 - same, catch, false_alarm)]
    for catches, alarms in product((0, 1), repeat=2):
        share = same * (catch if catches else 1 - catch) * (false_alarm if alarms else 1 - false_alarm)
        kinds.append((share, catches, alarms))
    sees = given(0, gates.numbers("sees_earlier"))
    for share, on_wrong, on_right in kinds:
        if share.any():
            flags = {"right": on_right * (1 - sees), "wrong": on_wrong * (1 - sees), "raised": 1 + 0 * sees}
            hopeless = {"right": on_wrong * sees, "wrong": on_wrong * sees, "raised": 0 * sees}
            yield _Check(share, flags, hopeless)


def _when_stuck(exits: Exits, stuck: str) -> Exits:
    """What would end right ends as `stuck` says, and every failure lasts."""

    def turned(ending: Ending) -> Ending:
        ends = stuck if ending.how == "right" else ending.how
        return Ending(ends, ends != "right", ending.acted)

    return collect((turned(way) if isinstance(way, Ending) else way, amount) for way, amount in exits.items())


def _sums(products: Iterable[_Product]) -> dict[Key, Array]:
    """Products added up by key. The second factor is small and often 0, and then the product is left out."""
    sums: dict[Key, Array] = {}
    for key, amount, factor in products:
        if factor.any():
            sums[key] = sums[key] + amount * factor if key in sums else amount * factor
    return sums


def _tries(attempts: dict[str, Exits], check: _Check, retries: Array) -> Iterator[_Product]:
    """For `_sums`: in each state, the expected attempts with a "retry" left, and the chance of the "last"."""
    moves = _sums(
        ((state, way.how if state == FRESH and way.lasting else state), chance, check.flags[way.how])
        for state, attempt in attempts.items()
        for way, chance in attempt.items()
        if isinstance(way, Ending) and not way.acted
    )
    reached = {FRESH: check.share}
    for tried in range(int(retries.max()) + 1):
        if tried:
            before, reached = reached, {}
            for (state, after), chance in moves.items():
                if state in before:
                    reached[after] = reached.get(after, 0) + before[state] * chance
        for state, chance in reached.items():
            yield ("retry", state), chance, tried < retries
            yield ("last", state), chance, retries == tried


def _fates(gates: Peers[Gate], attempts: dict[str, Exits]) -> Iterator[_Product]:
    """For `_sums`: the attempts "made" in each state, and what would become of them if all ended one way."""
    for check in _checks(gates):
        for (left, state), made in _sums(_tries(attempts, check, gates.numbers("retries"))).items():
            yield ("made", state), made, check.share > 0
            for how in {way.how for way in attempts[state] if isinstance(way, Ending)}:
                flags, hopeless = check.flags[how], check.hopeless[how]
                yield ("passed", state, how), made, 1 - flags - hopeless
                yield ("hopeless", state, how), made, hopeless
                yield ("retried" if left == "retry" else "spent", state, how), made, flags


def gate_rule(gates: Peers[Gate]) -> Ruling:
    body, fallback = gates.group(0), gates.group(1)
    retries, keep_last, at_once = map(gates.numbers, ("retries", "keep_last", "at_once"))
    has_fallback = np.array([[bool(gate.fallback)] for gate in gates.blocks])[gates.which]
    price = {total: amount for total, amount in price_of_checks(gates).items() if amount.any()}
    sticks = sorted({way.how for way in body if isinstance(way, Ending) and way.lasting})
    attempts = {FRESH: body} | {state: _when_stuck(body, state) for state in sticks}
    fates = defaultdict(lambda: np.zeros(1), _sums(_fates(gates, attempts)))
    falls_back = {stuck: np.zeros(body[RIGHT].shape) for stuck in (False, True)}

    def judged(state: str, way: Ending, chance: Array) -> Iterator[tuple[Way, Array]]:
        passed, hopeless, retried, spent = (
            chance * fates[fate, state, way.how] for fate in ("passed", "hopeless", "retried", "spent")
        )
        kept, spent = spent * keep_last, spent * (1 - keep_last)
        yield way, passed + kept
        yield way._replace(how="raised"), hopeless + spent * ~has_fallback
        if way.acted:
            yield "duplicate_action", retried + spent * has_fallback
        else:
            falls_back[way.lasting] += spent * has_fallback

    def parts() -> Iterator[tuple[Way, Array]]:
        for state, attempt in attempts.items():
            made = fates["made", state]
            paid_for = made * (1 - at_once)
            for way, amount in attempt.items():
                if not isinstance(way, Ending):
                    yield way, amount * (paid_for if way in TOTALS else made)
                    continue
                if way.how != "raised":
                    yield from ((total, paid_for * amount * each) for total, each in price.items())
                yield from judged(state, way, amount)
        if at_once.any():  # Then every attempt is paid for, however the earlier ones end.
            every = at_once * (1 + retries) * np.ones(body[RIGHT].shape)
            for way, amount in [*body.items(), *price.items()]:
                if way in TOTALS:
                    yield way, every * amount
        if has_fallback.any():
            for stuck, exits in ((False, fallback), (True, _when_stuck(fallback, FRESH))):
                yield from ((way, falls_back[stuck] * amount) for way, amount in exits.items())

    exits = collect(parts())
    return Ruling(exits, gates.chances("false_alarm"), (falls_back[False] + falls_back[True])[GIVEN_RIGHT])
