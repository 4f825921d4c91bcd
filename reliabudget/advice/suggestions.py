"""What the Improve tab and the report show: changes that can be built, and apart from them the what-ifs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

from reliabudget.advice import levers
from reliabudget.advice.catching import must_catch, yardstick_for
from reliabudget.advice.fixes import RANKINGS, Fix, tried
from reliabudget.advice.levers import Assumptions, Lever
from reliabudget.advice.offers import (
    Offer,
    earlier,
    everywhere,
    fits,
    members_of,
    outermost,
)
from reliabudget.advice.stages import stage_offers
from reliabudget.analysis.assessment import Assessment
from reliabudget.analysis.compounding import meets
from reliabudget.analysis.metrics import harm
from reliabudget.design.blocks import Approval, Block, Gate, Step, Workflow
from reliabudget.design.edits import block_at
from reliabudget.design.values import Choice, argument

_ALIKE = 1.5  # Effects within this factor of each other
_LEAST_IN_A_GROUP = 3
_MOST_OF_A_LEVER = 3
_BETTER = 1.05  # The factor on worth that more checks must bring
_NOTABLE = 0.01  # The share of the failures, or of the harm, that a suggestion must remove
_MUCH_HARM = 0.25  # The share of the harm that a check must remove, to be shown though it loses success


@dataclass(frozen=True)
class Suggestion:
    """A change, with its effects."""

    stated: Fix
    _flow: Workflow = field(repr=False)
    _offers: Sequence[Offer] = field(repr=False)
    condition: str = ""  # A what-if's, or what a new check must catch
    must_catch: float | None = None  # None where it adds no check, or no catch is enough

    @property
    def title(self) -> str:
        return self.stated.title

    @property
    def members(self) -> str:
        return members_of(self._offers)

    @property
    def assumes(self) -> str:
        return self.stated.assumes

    @property
    def workflow(self) -> Workflow:
        """The design with this change made, and no other."""
        return self.stated.workflow

    def at_least(self, effect: str) -> float:
        """One effect of a `Fix`, such as "success_gained"."""
        return float(getattr(self.stated, effect))


class Suggestions(NamedTuple):
    buildable: list[Suggestion]
    what_ifs: list[Suggestion]


def _single_offers(flow: Workflow, assume: Assumptions) -> Iterator[Offer]:
    def of(block: Block) -> Iterator[Lever]:
        for lever in levers.levers(block, assume):
            is_each = lever.name == "gate" and block.repeat > 1
            yield lever._replace(action=lever.action.format("each copy of {}")) if is_each else lever
        if block.acts:
            yield levers.add_review(block, assume, after=False)
        if isinstance(block, Step) and block.can_double and block.raises:
            yield levers.safe_checkpoint(block, assume)

    def is_there_already(offer: Offer) -> bool:
        if offer.lever.name in ("approval", "review"):
            return any(isinstance(block, Approval) for _, block in islice(earlier(flow, offer.address), 1))
        holder = block_at(flow, offer.address[:-2]) if len(offer.address) > 2 else None
        if not isinstance(holder, Gate) or offer.address[-2]:
            return False
        if offer.lever.name == "gate":
            return holder.catch > 0 and len(holder.steps) == 1 and offer.blocks[0].repeat == 1
        return offer.lever.name in ("checkpoint", "safe_checkpoint") and holder.retries > 0

    yield from (offer for offer in everywhere(flow, of) if not is_there_already(offer))
    if flow.steps and not (last := flow.steps[-1]).can_end_run:
        review = Offer((0, len(flow.steps) - 1), (last,), levers.add_review(last, assume, after=True))
        if fits(flow, [review]):
            yield review


class _Adviser:
    def __init__(self, result: Assessment, assume: Assumptions, by: str) -> None:
        self.result, self.flow, self.assume = result, result.workflow, assume
        self.aim = RANKINGS[by] if by else "runs_won"
        self.ranking = "money_saved" if self.flow.outcome_costs and not by else self.aim

    def tried(self, changes: list[list[Offer]]) -> Iterator[Suggestion]:
        for offers, stated in zip(changes, tried(self.flow, changes), strict=True):
            yield Suggestion(stated, self.flow, offers, offers[0].lever.only_if)

    def worth(self, each: Suggestion) -> float:
        return float(f"{each.at_least(self.ranking):.9g}")  # Rounding keeps twins in the order written.

    def helps(self, each: Suggestion) -> bool:
        return each.at_least(self.ranking) > 0 or each.at_least(self.aim) > 0

    def earns_its_keep(self, each: Suggestion) -> bool:
        """False of a check that gains no success, and does not make up for that."""
        yardstick = yardstick_for(self.flow, each._offers[0].lever)
        return (
            not each._offers[0].lever.adds_check or max(map(each.at_least, (yardstick, "success_gained"))) > 0
        )

    def is_notable(self, each: Suggestion) -> bool:
        now, avoided = self.result.figures, each.at_least("harm_avoided")
        if not self.earns_its_keep(each):
            return avoided > _MUCH_HARM * harm(now) and not all(r.passed for r in self.result.requirements)
        gains = each.at_least("success_gained") > _NOTABLE * min(now["success"], 1 - now["success"])
        return gains or avoided > _NOTABLE * harm(now)

    def grouped(self) -> list[Suggestion]:
        """The best few of each lever, with those that are alike taken together."""
        sorts: dict[str, list[Suggestion]] = {}
        singles = self.tried([[offer] for offer in _single_offers(self.flow, self.assume)])
        for each in sorted(filter(self.helps, singles), key=self.worth, reverse=True):
            sorts.setdefault(each._offers[0].lever.action, []).append(each)
        alone: list[Suggestion] = []
        groups: list[list[Offer]] = []
        for rest in sorts.values():
            for _ in range(_MOST_OF_A_LEVER):
                best = self.worth(rest[0]) if rest else 0
                alike = [each._offers[0] for each in rest if self.worth(each) * _ALIKE >= best]
                offers = outermost(sorted(alike, key=attrgetter("address")))
                if len(offers) >= _LEAST_IN_A_GROUP and fits(self.flow, offers):
                    groups, rest = [*groups, offers], rest[len(alike) :]
                else:
                    alone, rest = [*alone, *rest[:1]], rest[1:]
        return [*alone, *self.tried(groups)]

    def staged(self) -> Iterator[Suggestion]:
        """More checks on one run are offered only while the fewer fall short, and only if they do better."""
        for ways in stage_offers(self.result, self.assume):
            best = None
            for each in self.tried([[offer] for offer in ways]):
                if best is None or self.worth(each) > _BETTER * max(0, self.worth(best)):
                    yield (best := each)
                    if meets(each.stated.success, self.flow.target):
                        break

    def with_catch(self, each: Suggestion) -> Suggestion:
        if not each._offers[0].lever.adds_check:
            return each
        catch, words = must_catch(self.flow, each._offers)
        return replace(each, must_catch=catch, condition=words)


def _varied(ranked: list[Suggestion], most: int) -> list[Suggestion]:
    """The best of each lever gets a place before the next best of any. They stay in their order."""
    seen: Counter[str] = Counter()
    turns = []
    for each in ranked:
        turns.append(seen[each.stated.lever])
        seen[each.stated.lever] += 1
    return [ranked[i] for i in sorted(sorted(range(len(ranked)), key=turns.__getitem__)[:most])]


def suggest(result: Assessment, assume: Assumptions, by: str = "", most: int = 6) -> Suggestions:
    """The `most` best changes that can be built, and half as many what-ifs, ranked by their cautious figures.

    `by` is one of RANKINGS. Without it they rank by money if outcomes are priced, and else by runs won.
    """
    adviser = _Adviser(result, assume, by and argument("by", by, Choice(tuple(RANKINGS))))
    found = filter(adviser.is_notable, filter(adviser.helps, [*adviser.staged(), *adviser.grouped()]))
    ranked = sorted(found, key=lambda each: (adviser.earns_its_keep(each), adviser.worth(each)), reverse=True)
    buildable = _varied([each for each in ranked if not each.condition], most)
    what_ifs = _varied([each for each in ranked if each.condition], most // 2)
    return Suggestions([adviser.with_catch(each) for each in buildable], what_ifs)
