"""The algebra that every figure comes from.

A block reduces to its *exits*: the chance of each way out of it, and its expected totals. Ways that cannot
happen are left out. Each value is an array of shape (2, rows, tasks). The first axis is whether the work came
in right or wrong, and the others let one pass serve many blocks, candidate designs, difficulties and draws.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Indices = NDArray[np.intp]
GIVEN_RIGHT, GIVEN_WRONG = 0, 1
EITHER = np.ones((2, 1, 1))  # The same, whether the work came in right or wrong


class Ending(NamedTuple):
    """A way out of a block that the blocks around it can still do something about."""

    how: str  # "right" (it added no error), "wrong" or "raised"
    lasting: bool = False
    acted: bool = False


RIGHT = Ending("right")
TOTALS = ("cost", "seconds", "review_seconds", "manual_seconds")

Way = Ending | str
"""An ending, one of TOTALS, or a final outcome: "escalated", "wrong_action", "duplicate_action" or "skipped"."""
Exits = dict[Way, Array]


def given(right: Array | float, wrong: Array | float) -> Array:
    """One value for right work coming in, and another for wrong work."""
    both = np.empty((2, *np.broadcast(right, wrong).shape))
    both[GIVEN_RIGHT], both[GIVEN_WRONG] = right, wrong
    return both


def collect(parts: Iterable[tuple[Way, Array]]) -> Exits:
    """Parts added up by way. RIGHT is always kept, so that the shape is known."""
    exits: Exits = {}
    for way, amount in parts:
        exits[way] = exits[way] + amount if way in exits else amount
    return {way: amount for way, amount in exits.items() if way == RIGHT or np.count_nonzero(amount)}


def nothing(tasks: int) -> Exits:
    return {RIGHT: np.ones((2, 1, tasks))}


def take(exits: Exits, rows: Indices | Sequence[int]) -> Exits:
    return {way: amount.take(rows, axis=1) for way, amount in exits.items()}


def stack(batches: Sequence[Exits]) -> Exits:
    """The rows of several batches, one after another."""
    ways = dict.fromkeys(way for batch in batches for way in batch)
    zeros = [np.zeros(batch[RIGHT].shape) for batch in batches]
    return {
        way: np.concatenate(
            [batch.get(way, zero) for batch, zero in zip(batches, zeros, strict=True)], axis=1
        )
        for way in ways
    }


def how(way: Way) -> str:
    """How a way ends. Finals and totals go by their own names."""
    return way.how if isinstance(way, Ending) else way


def chance_of(exits: Exits, *hows: str) -> Array:
    parts = [amount for way, amount in exits.items() if how(way) in hows]
    return sum(parts[1:], parts[0]) if parts else np.zeros(exits[RIGHT].shape)


@cache
def _joined(first: Ending, second: Way) -> Way:
    if not isinstance(second, Ending):
        return second
    ends = first.how if second.how == "right" else second.how
    return Ending(ends, first.lasting or second.lasting, first.acted or second.acted)


def then(first: Exits, second: Exits) -> Exits:
    """One block after another, row by row."""

    def parts() -> Iterable[tuple[Way, Array]]:
        for way, chance in first.items():
            if not isinstance(way, Ending) or way.how == "raised":
                yield way, chance
                continue
            for onward, amount in second.items():
                yield _joined(way, onward), chance * (amount[GIVEN_WRONG] if way.how == "wrong" else amount)

    return collect(parts())


def repeated(exits: Exits, times: Indices) -> Exits:
    """Each row as so many copies in a row, by squaring."""
    [many] = np.nonzero(times > 1)
    if not len(many):
        return exits
    one_or_none, times_each = stack([exits, nothing(exits[RIGHT].shape[-1])]), times[many]
    whole: Exits = {}
    for bit in reversed(range(int(times.max()).bit_length())):
        if whole:
            whole = then(whole, whole)
        if np.count_nonzero(odd := times_each >> bit & 1):
            one_more = take(one_or_none, np.where(odd, many, -1))
            whole = then(whole, one_more) if whole else one_more
        # Rounding error would double with each squaring. Keeping the chances' sum at 1 stops that.
        total = sum(amount for way, amount in whole.items() if way not in TOTALS)
        whole = {way: amount / total for way, amount in whole.items()}
    rows = np.arange(len(times))
    rows[many] = len(times) + np.arange(len(many))
    return take(stack([exits, whole]), rows)


def _given_right(exits: Exits, *hows: str) -> Array:
    chance: Array = np.minimum(np.maximum(chance_of(exits, *hows)[GIVEN_RIGHT], 0), 1)
    return chance


def ends_right(exits: Exits) -> Array:
    """The chance of ending right, given right work."""
    return _given_right(exits, "right")


def fails(exits: Exits) -> Array:
    """One less `ends_right`, but summed from the failures, so it keeps its precision when tiny."""
    return _given_right(exits, *({how(way) for way in exits} - {"right", *TOTALS}))


def spend(right: Array, failing: Array) -> Array:
    """−ln of the chance of ending right, from whichever of the two chances is the more precise."""
    with np.errstate(divide="ignore"):
        return abs(np.where(failing < 0.5, np.log1p(-np.minimum(failing, 0.5)), np.log(right)))
