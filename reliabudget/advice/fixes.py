"""Every lever tried wherever it applies, and ranked by what it buys."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from reliabudget.advice.levers import Assumptions, ceilings, levers
from reliabudget.advice.offers import (
    Offer,
    assumed_by,
    everywhere,
    figures_with,
    made,
    title_of,
)
from reliabudget.analysis.metrics import harm, money_lost
from reliabudget.design.arguments import guarded
from reliabudget.design.blocks import Workflow
from reliabudget.design.values import Choice, argument
from reliabudget.words import points, signed_amount

RANKINGS = {"success": "success_gained", "harm": "harm_avoided", "money": "money_saved"}
NOISE = 1e-13


@dataclass(frozen=True)
class Fix:
    """One change and its effects on a run. Harm is silent failures, wrong actions and duplicate actions."""

    lever: str
    title: str
    assumes: str
    success_gained: float
    harm_avoided: float
    added_cost: float
    money_saved: float  # Losses avoided, less the added cost
    success: float  # With the change made
    _flow: Workflow = field(repr=False)
    _offers: tuple[Offer, ...] = field(repr=False)

    @property
    def places(self) -> tuple[str, ...]:
        """The names of the blocks that it changes."""
        return tuple(block.name for offer in self._offers for block in offer.blocks)

    @property
    def runs_won(self) -> float:
        """Success gained and harm avoided, counted alike."""
        return self.success_gained + self.harm_avoided

    @property
    def workflow(self) -> Workflow:
        """The design with this change made."""
        return made(self._flow, self._offers)

    def __str__(self) -> str:
        return (
            f"{self.title}: success {points(self.success_gained)}, harm {points(-self.harm_avoided)}, "
            f"cost {signed_amount(self.added_cost, self._flow.currency)} a run. Assumes: {self.assumes}."
        )


def effects(flow: Workflow, now: Mapping[str, float], then: Mapping[str, float]) -> list[float]:
    """Success gained, harm avoided, added cost and money saved."""
    changes = [
        then["success"] - now["success"],
        harm(now) - harm(then),
        then["cost"] - now["cost"],
        money_lost(flow, now) + now["cost"] - money_lost(flow, then) - then["cost"],
    ]
    return [change if abs(change) > NOISE else 0.0 for change in changes]


def tried(flow: Workflow, changes: Sequence[Sequence[Offer]]) -> list[Fix]:
    """A fix for each change, which is one or more like offers taken together."""
    if not changes:
        return []
    now, *rows = figures_with(flow, changes)
    fixes = []
    for offers, then in zip(changes, rows, strict=True):
        gained, avoided, cost, saved = effects(flow, now, then)
        words = offers[0].lever.name, title_of(offers), assumed_by(offers, flow.currency)
        fixes.append(Fix(*words, gained, avoided, cost, saved, then["success"], flow, tuple(offers)))
    return fixes


def ranked(fixes: list[Fix], by: str) -> list[Fix]:
    key = RANKINGS[argument("by", by, Choice(tuple(RANKINGS)))]
    # Rounding keeps twins in the order written.
    return sorted(
        (fix for fix in fixes if getattr(fix, key) > 0), key=lambda fix: -round(getattr(fix, key), 12)
    )


def try_levers(flow: Workflow, assume: Assumptions) -> list[Fix]:
    return tried(flow, [[offer] for offer in everywhere(flow, lambda block: levers(block, assume))])


@guarded
def rank_fixes(flow: Workflow, by: str = "success", **assumed: float | str) -> list[Fix]:
    """The single changes that help, best first. Each is tried alone, so their effects do not add up.

    flow: the design.
    by: "success" gained, "harm" avoided or "money" saved.
    assumed: other numbers for what a fix adds, such as `catch=0.6`. docs/advice.md lists them.

    >>> rb.rank_fixes(rb.example("invoice-agent"), by="harm")[0].title
    'Put an approval before “Pay the supplier”'
    """
    return ranked(try_levers(flow, Assumptions().replace(**assumed)), by)


@guarded
def rank_ceilings(flow: Workflow) -> list[Fix]:
    """The most that moving each step to code, or removing it, could gain. These would top any list for free.

    flow: the design.

    >>> rb.rank_ceilings(rb.example("invoice-agent"))[0].title
    'If code can do “Read the invoice”'
    """
    return ranked(tried(flow, [[offer] for offer in everywhere(flow, ceilings)]), "success")
