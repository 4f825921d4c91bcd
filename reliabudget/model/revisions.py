"""The rule for a critic and its rounds of revision, from the exits of the body."""

from collections.abc import Iterator

import numpy as np

from reliabudget.design.blocks import Revise
from reliabudget.model.exits import RIGHT, Array, Ending, Exits, Way, collect
from reliabudget.model.rule import Peers, Ruling
from reliabudget.model.steps import price_of_checks

_NEVER_MENDED = Ending("wrong", lasting=True)


def revise_rule(critics: Peers[Revise]) -> Ruling:
    after = {how: _revised(critics, starts_wrong=how == "wrong") for how in ("right", "wrong")}

    def parts() -> Iterator[tuple[Way, Array]]:
        for way, chance in critics.group(0).items():
            if not isinstance(way, Ending) or way.how == "raised":
                yield way, chance
                continue
            for end, amount in after[way.how].items():
                # A failure lasts if the body's did, and no revision ever mended it.
                joined = (
                    Ending(end.how, end.lasting and way.lasting, way.acted)
                    if isinstance(end, Ending)
                    else end
                )
                yield joined, chance * amount

    return Ruling(collect(parts()), spoils=1 - after["right"][RIGHT])


def _revised(critics: Peers[Revise], starts_wrong: bool) -> Exits:
    """What becomes of work that reaches the critic. Here `lasting` marks the body's own error, still there."""
    catch, false_alarm, breaks = map(critics.chances, ("catch", "false_alarm", "breaks"))
    rounds, keep_last = critics.numbers("rounds"), critics.numbers("keep_last")
    fixes, later_fixes = critics.chances("fixes"), np.nan_to_num(critics.chances("later_fixes"))
    flags = {RIGHT: false_alarm, Ending("wrong"): catch, _NEVER_MENDED: catch}
    right, spoilt, unmended = (0 * rounds + start for start in (not starts_wrong, 0, starts_wrong))
    ends: list[tuple[Way, Array]] = []
    looks = revisions = 0 * rounds
    for done in range(int(rounds.max()) + 1):
        goes_on, is_judged = done < rounds, 1 - keep_last * (done == rounds)
        flagged = []
        for (way, flag), chance in zip(flags.items(), (right, spoilt, unmended), strict=True):
            stopped = chance * flag * is_judged
            ends += [(way, chance - stopped), (way._replace(how="raised"), stopped * ~goes_on)]
            flagged.append(stopped * goes_on)
            looks = looks + chance * is_judged
        (right, spoilt, unmended), mends = flagged, later_fixes if done else fixes
        revisions = revisions + right + spoilt + unmended
        right, spoilt, unmended = (
            right * (1 - breaks) + (spoilt + unmended) * mends,
            right * breaks + spoilt * (1 - mends),
            unmended * (1 - mends),
        )
    paid = [(total, looks * amount) for total, amount in price_of_checks(critics).items()]
    paid += [(total, revisions * critics.numbers(f"revision_{total}")) for total in ("cost", "seconds")]
    return collect([*ends, *paid])
