"""The blocks that do the work: steps, and loops of turns."""

from collections.abc import Sequence

from reliabudget.design.blocks.base import (
    CHANCE,
    OWN_CHANCE,
    AChance,
    MaybeAChance,
    Priced,
    Starter,
)
from reliabudget.design.estimate import REQUIREMENT
from reliabudget.design.record import declared, spec
from reliabudget.design.unchecked import Unchecked
from reliabudget.design.values import Amount, Count, Flag, Probability, written
from reliabudget.words import percent, plural

STARTING_P = 0.95
_LOUD = ("Failures that error out", "The share that the system notices. The rest return a wrong answer.")
_LASTING, _LASTS = "Failures that last", "The share that would fail the same way again."
_P = ("Chance it is right", "How often it does its own job right, given right input.")


@declared
class Work(Priced):
    """A step or a loop: anything with a `p` of its own."""

    key_field = "p"

    p: AChance = spec(OWN_CHANCE, *_P)
    systematic: MaybeAChance = spec(
        OWN_CHANCE, _LASTING, f"{_LASTS} Empty is the design's default.", default=None
    )
    effort: float = spec(
        Amount(positive=True), "Effort", "How hard its next nine is, next to other steps.", default=1
    )
    p_max: MaybeAChance = spec(
        CHANCE, "Best within reach", "Allocation never asks for more than this.", default=None
    )

    @property
    def calls(self) -> int:
        """The calls or turns of one copy. A whole vote is one call."""
        return 1

    @property
    def votes(self) -> int:
        """The lead that an answer needs."""
        return 1

    @property
    def raises(self) -> float:
        """The share of its failures that the system notices."""
        return 0

    @property
    def repeats_by(self) -> str | None:
        return "systematic" if self.model_driven else None

    @property
    def tries_again(self) -> bool:
        return self.votes > 1

    def in_brief(self) -> str:
        if self.basis == REQUIREMENT:
            return f"needs to reach {written(self.p)}"
        return written(self.p) if self.p.has_doubt else percent(self.p, 2)

    def estimates(self, key: str, value: float) -> bool:
        return super().estimates(key, value) or (key == "p" and (self.model_driven or self.by_a_person))

    def ends_approved(self, before: bool, groups: Sequence[bool]) -> bool:
        return before


@declared
class Step(Work):
    main_fields = "name p irreversible"

    loud: AChance = spec(OWN_CHANCE, *_LOUD, default=0)
    irreversible: bool = spec(Flag(), "Cannot be undone", "It pays, sends or deletes.", default=False)
    idempotent: AChance = spec(
        Probability(yes_or_no=True, ranged=True),
        "Safe to run twice",
        "The chance that a second run has no second effect.",
        default=0,
    )

    @property
    def raises(self) -> float:
        return self.loud

    @property
    def acts(self) -> bool:
        return self.irreversible

    @property
    def can_double(self) -> bool:
        return self.irreversible and self.idempotent < 1

    def unchecked(self, groups: Sequence[Unchecked]) -> Unchecked:
        return Unchecked(adds=self.model_driven, rises=self.model_driven)


@declared
class Model(Step):
    """A step that a model decides. Its failures are silent unless `loud` says otherwise.

    >>> rb.Model("Find order", p="47/50").basis
    'measured'
    """

    kind = "model"
    title = "Model step"
    main_fields = "name p repeat"
    model_driven = True

    ahead_by: int = spec(
        Count(1, 100),
        "Vote: ahead by",
        "Sample until one answer leads by this many votes. 1 is no vote.",
        default=1,
    )

    @classmethod
    def starters(cls) -> list[Starter]:
        vote = cls("New vote", p=STARTING_P, ahead_by=2)
        return [
            Starter("model", "", "Model", cls("New model step", p=STARTING_P)),
            Starter("vote", "More", "Vote: a model step, asked until one answer leads", vote),
        ]

    @property
    def votes(self) -> int:
        return self.ahead_by

    def in_brief(self) -> str:
        return super().in_brief() + (f", vote by {self.ahead_by}" if self.ahead_by > 1 else "")


@declared
class Code(Step):
    """A step that code carries out. It is perfect, and raises when it is not, unless told otherwise.

    >>> rb.Code("Issue refund", p=0.999, irreversible=True, idempotent=True).loud
    1.0
    """

    kind = "code"
    title = "Code step"

    p: AChance = spec(OWN_CHANCE, *_P, default=1)
    systematic: MaybeAChance = spec(OWN_CHANCE, _LASTING, _LASTS, default=0)
    loud: AChance = spec(OWN_CHANCE, *_LOUD, default=1)

    @classmethod
    def starters(cls) -> list[Starter]:
        return [Starter("code", "", "Code", cls("New code step"))]


@declared
class Human(Step):
    """A step that a person carries out.

    >>> rb.Human("Key in the total", p="99%", seconds=40).p
    0.99
    """

    kind = "human"
    title = "Manual step"
    by_a_person = True

    systematic: MaybeAChance = spec(OWN_CHANCE, _LASTING, _LASTS, default=0)

    @classmethod
    def starters(cls) -> list[Starter]:
        return [Starter("human", "Person", "Do the work themselves", cls("New manual step", p=0.99))]


@declared
class Loop(Work):
    """An agent that directs itself for `turns` turns, and is wrong once enough slips have gathered.

    >>> rb.Loop("Search", p=0.95, turns=12, derail_after=3, reground_every=4, recover=0.8).regroundings
    3
    """

    kind = "loop"
    title = "Loop"
    main_fields = "name p turns derail_after drift"
    model_driven = True

    p: AChance = spec(OWN_CHANCE, "Chance a turn stays on path", "A turn that does not is a slip.")
    turns: int = spec(Count(1, 10_000), "Turns", "How many turns it takes.")
    derail_after: int = spec(
        Count(1, 100), "Slips until it derails", "This many slips make the work wrong.", default=1
    )
    drift: AChance = spec(
        OWN_CHANCE, "Drift", "How much likelier a slip is, straight after a slip.", default=0
    )
    reground_every: int | None = spec(
        Count(1, 10_000),
        "Re-ground every",
        "Turns between looks back at the goal. Empty is never.",
        default=None,
    )
    recover: MaybeAChance = spec(
        OWN_CHANCE, "Re-grounding works", "The chance that it clears all slips.", default=None
    )
    reground_cost: float = spec(Amount(), "Cost to re-ground", "Money for each re-grounding.", default=0)

    @classmethod
    def starters(cls) -> list[Starter]:
        loop = cls("New agent loop", p=STARTING_P, turns=10, derail_after=3)
        return [Starter("loop", "More", "Loop: an agent that directs itself", loop)]

    def _check(self) -> None:
        if self.reground_every and self.recover is None:
            raise self.error("recover", "is required to re-ground. Give the chance that re-grounding works.")

    @property
    def regroundings(self) -> int:
        return self.turns // self.reground_every if self.reground_every else 0

    @property
    def calls(self) -> int:
        return self.turns

    @property
    def caveat(self) -> str:
        is_moot = self.derail_after == 1 and (self.drift or self.reground_every)
        return "Its first slip is fatal, so drift and re-grounding change nothing." if is_moot else ""

    def in_brief(self) -> str:
        return f"{super().in_brief()}, {plural(self.turns, 'turn')}"

    def unchecked(self, groups: Sequence[Unchecked]) -> Unchecked:
        every = self.reground_every or self.turns + 1
        return Unchecked(adds=self.turns % every, rises=min(every, self.turns))
