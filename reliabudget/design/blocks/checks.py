"""The blocks that judge work: gates, and critics that send it back for revision."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Self

from reliabudget.design.blocks.base import (
    OWN_CHANCE,
    AChance,
    Blocks,
    Container,
    ListOf,
    MaybeAChance,
    Priced,
    Starter,
    Steps,
    routes_in,
)
from reliabudget.design.record import declared, spec
from reliabudget.design.unchecked import Unchecked
from reliabudget.design.values import Amount, Choice, Count, Flag, written
from reliabudget.words import plural


@declared
class Check(Priced):
    """Anything that flags work."""

    key_field = "catch"

    catch: AChance = spec(OWN_CHANCE, "Catches wrong work", "The chance that it flags work that is wrong.")
    false_alarm: AChance = spec(
        OWN_CHANCE, "False alarms", "The chance that it flags work that is right.", default=0
    )

    def in_brief(self) -> str:
        return f"catches {written(self.catch)}"

    def estimates(self, key: str, value: float) -> bool:
        return super().estimates(key, value) or (key == "catch" and value == 1)


@declared
class Checker(Check, Container):
    """A check around the `steps` that it judges, which are its first group."""

    by: str = spec(
        Choice(("code", "model", "human")),
        "Checked by",
        "Only a person's time counts as review hours.",
        default="code",
    )
    steps: Steps = spec(ListOf(), "Steps", "The blocks that it checks.")

    @property
    def by_a_person(self) -> bool:  # type: ignore[override]
        return self.by == "human"

    @property
    def checks_nothing(self) -> bool:
        return not self.steps

    @property
    def caveat(self) -> str:
        return (
            "It checks nothing: it is empty, and does not judge earlier work." if self.checks_nothing else ""
        )

    def disarmed(self) -> "Gate":
        """A block that acts as its body alone, which keeps its addresses."""
        return Gate(self.name, catch=0, retries=0, repeat=self.repeat, steps=self.steps)


@declared
class Gate(Checker):
    """A check on the blocks inside, which are tried again when it flags them.

    Best of n is a gate with n − 1 `retries`, `at_once` and `keep_last`.

    >>> rb.Gate("Tests pass", catch=0.9, retries=2, steps=[rb.Model("Write the fix", p=0.7)]).summary
    'catches 90%'
    """

    kind = "gate"
    title = "Gate"
    main_fields = "name catch retries by"

    retries: int = spec(Count(0, 100), "Retries", "Further attempts after the first.", default=1)
    sees_earlier: bool = spec(
        Flag(), "Sees earlier work", "It also judges the work that came in.", default=False
    )
    same_verdict: MaybeAChance = spec(
        OWN_CHANCE,
        "Same verdict",
        "The share of tasks on which the check never changes its mind. Empty is the design's default.",
        default=None,
    )
    keep_last: bool = spec(
        Flag(),
        "Keep the last try",
        "When the retries are spent, it stands though it was flagged.",
        default=False,
    )
    at_once: bool = spec(
        Flag(), "All tries at once", "They run side by side, and all are paid for.", default=False
    )
    fallback: Steps = spec(
        ListOf(), "Fallback", "Runs once, unchecked, when the retries are spent.", default=()
    )

    @classmethod
    def starters(cls) -> list[Starter]:
        review = cls("New review", catch=0.8, by="human", sees_earlier=True, steps=())
        best = cls("Best of n", catch=0.8, retries=2, at_once=True, keep_last=True, steps=())
        return [
            Starter("gate", "", "Gate", cls("New gate", catch=0.8, steps=())),
            Starter("review", "Person", "Review, and send work back", review),
            Starter("best_of", "More", "Best of n: try side by side, keep one that passes", best),
        ]

    def _check(self) -> None:
        if self.keep_last and self.fallback:
            raise self.error("keep_last", "leaves nothing for the fallback to do. Keep one of the two.")
        if self.at_once and any(block.can_end_run for block in self.steps):
            raise self.error(
                "at_once",
                "cannot run an irreversible step, an approval or a hand-off side by side. Move it out of the gate.",
            )

    @property
    def is_best_of_n(self) -> bool:
        return self.at_once and self.keep_last

    @property
    def known_as(self) -> str:
        return "Best of n" if self.is_best_of_n else self.title

    @property
    def spare_groups(self) -> Mapping[int, str]:
        return {} if self.fallback or self.keep_last else {1: "Fallback"}

    @property
    def repeats_by(self) -> str:
        return "same_verdict"

    @property
    def tries_again(self) -> bool:
        return self.retries > 0

    @cached_property
    def keeps_paths(self) -> bool:
        return self.tries_again and routes_in(self.steps) > 1

    @property
    def groups(self) -> tuple[Blocks, ...]:
        return self.steps, self.fallback

    def with_groups(self, groups: Sequence[Blocks]) -> Self:
        return self.replace(steps=groups[0], fallback=groups[1])

    @property
    def passes(self) -> tuple[float, ...]:
        return 1, 0

    @property
    def most_passes(self) -> tuple[int, ...]:
        return 1 + self.retries, bool(self.fallback)

    @property
    def headings(self) -> tuple[str, ...]:
        return ("", "Fallback") if self.fallback else ("",)

    @property
    def checks_nothing(self) -> bool:
        return not self.steps and not (self.sees_earlier and self.catch)

    def in_brief(self) -> str:
        check = super().in_brief() if self.catch else "checkpoint"
        return f"best of {1 + self.retries}, {check}" if self.is_best_of_n else check

    @property
    def _judges_its_body(self) -> bool:
        return self.catch > 0 and bool(self.retries or not self.keep_last)

    def unchecked(self, groups: Sequence[Unchecked]) -> Unchecked:
        body, fallback = groups
        body = body.checked(self.sees_earlier) if self._judges_its_body else body
        return Unchecked.worst_of([body, fallback]) if self.fallback else body

    def ends_approved(self, before: bool, groups: Sequence[bool]) -> bool:
        body, fallback = groups
        reviews = self.by_a_person and self.sees_earlier and self.catch > 0
        return (body or reviews) and (fallback or not self.fallback)


@declared
class Revise(Checker):
    """A critic, and rounds in which flagged work is mended. The steps inside run once.

    >>> edited = rb.Revise("Critic", catch=0.7, fixes=0.5, steps=[rb.Model("Draft", p=0.8)])
    >>> round(rb.evaluate(rb.Workflow(steps=[edited])).success, 2)
    0.87
    """

    kind = "revise"
    title = "Critic and revise"
    main_fields = "name catch fixes rounds by"

    fixes: AChance = spec(OWN_CHANCE, "A revision mends", "The chance that the first makes wrong work right.")
    rounds: int = spec(Count(1, 100), "Rounds", "The most revisions.", default=1)
    later_fixes: MaybeAChance = spec(
        OWN_CHANCE,
        "A later one mends",
        "The same for each later revision. Needed above one round.",
        default=None,
    )
    breaks: AChance = spec(
        OWN_CHANCE, "A revision breaks", "The chance that it makes right work wrong.", default=0
    )
    revision_cost: float = spec(Amount(), "Cost to revise", "Money for each revision.", default=0)
    revision_seconds: float = spec(Amount(), "Seconds to revise", "Work time for each revision.", default=0)
    keep_last: bool = spec(
        Flag(),
        "Keep the last draft",
        "If not, the critic looks once more, and what it flags errors out.",
        default=True,
    )

    @classmethod
    def starters(cls) -> list[Starter]:
        critic = cls("New critic", catch=0.7, fixes=0.5, by="model", steps=())
        return [Starter("revise", "More", "Critic and revise: mend what is flagged", critic)]

    def _check(self) -> None:
        if self.rounds > 1 and self.later_fixes is None:
            raise self.error("later_fixes", "is required above one round. Later revisions often mend less.")

    def in_brief(self) -> str:
        return f"{super().in_brief()}, {plural(self.rounds, 'round')}"

    def unchecked(self, groups: Sequence[Unchecked]) -> Unchecked:
        return groups[0].checked(earlier_too=False) if self.catch else groups[0]

    def ends_approved(self, before: bool, groups: Sequence[bool]) -> bool:
        return groups[0]
