"""The rule for the same work on many items. It is all binomial tails, so their number costs nothing."""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np
from scipy.special import betainc

from reliabudget.design.blocks import ForEach
from reliabudget.model.exits import RIGHT, TOTALS, Array, Ending, Exits, Way, collect
from reliabudget.model.rule import Peers, Ruling


def for_each_rule(jobs: Peers[ForEach]) -> Ruling:
    item, items, needed = jobs.group(0), jobs.numbers("items"), jobs.numbers("needed")
    others = {way: amount for way, amount in item.items() if not isinstance(way, Ending)}
    stops = np.minimum(sum((others[way] for way in others if way not in TOTALS), 0 * item[RIGHT]), 1)

    by_allowed = cache(partial(_ends, item, items, needed))  # Most items have no marks, so the four are one.

    def ends(lasting: bool, acted: bool) -> Array:
        return by_allowed(
            *(x for x in item if isinstance(x, Ending) and x.lasting <= lasting and x.acted <= acted)
        )

    def parts() -> Iterator[tuple[Way, Array]]:
        # A mark is on the whole if it is on any item: the chance with it allowed, less that with it barred.
        unacted = ends(lasting=True, acted=False)
        acted = ends(lasting=True, acted=True) - unacted
        passing = ends(lasting=False, acted=False)[1:]
        for has_acted, (right, *failed), passes in (
            (False, unacted, passing),
            (True, acted, ends(lasting=False, acted=True)[1:] - passing),
        ):
            yield Ending("right", False, has_acted), right
            for how, either, not_lasting in zip(("wrong", "raised"), failed, passes, strict=True):
                yield Ending(how, False, has_acted), not_lasting
                yield Ending(how, True, has_acted), either - not_lasting
        # Items are taken in order, and a final outcome in one spares the rest.
        with np.errstate(divide="ignore", invalid="ignore"):
            started = np.where(stops > 0, -np.expm1(items * np.log1p(-stops)) / stops, items)
        yield from ((way, started * amount) for way, amount in others.items())

    return Ruling(collect((way, np.maximum(amount, 0)) for way, amount in parts()))


def _ends(item: Exits, items: Array, needed: Array, *allowed: Ending) -> Array:
    """The chances that the job ends right, wrong and raised, with every item ending in an allowed way."""
    right, wrong, raised = (
        sum((item[way] for way in allowed if way.how == how), 0 * item[RIGHT])
        for how in ("right", "wrong", "raised")
    )
    each = right + (wrong + raised)

    def at_least(count: Array, chance: Array) -> Array:
        share = np.minimum(np.divide(chance, each, out=np.zeros_like(each), where=each > 0), 1)
        tail: Array = np.minimum(each, 1) ** items * betainc(count, items - count + 1, share)
        return tail

    too_many = items - needed + 1
    too_many_raised = at_least(too_many, raised)
    return np.array(
        [at_least(needed, right), at_least(too_many, wrong + raised) - too_many_raised, too_many_raised]
    )
