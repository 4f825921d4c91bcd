"""The blocks at which a run may leave for a person: approvals and hand-offs."""

from collections.abc import Sequence

from reliabudget.design.blocks.base import OWN_CHANCE, AChance, Block, Starter
from reliabudget.design.blocks.checks import Check
from reliabudget.design.blocks.steps import Human
from reliabudget.design.record import declared, spec
from reliabudget.design.unchecked import Unchecked
from reliabudget.design.values import written


@declared
class Approval(Check):
    """A person who can stop the run. It buys no success: it turns harm into escalation.

    >>> rb.Approval("Supervisor", catch=0.8, false_alarm=0.01, seconds=60).summary
    'catches 80%'
    """

    kind = "approval"
    title = "Approval"
    main_fields = "name catch false_alarm sample"
    by_a_person = True

    sample: AChance = spec(
        OWN_CHANCE, "Share reviewed", "The share of runs that are meant to be reviewed.", default=1
    )
    skipped: AChance = spec(
        OWN_CHANCE, "Skipped", "The chance that nobody is asked: a policy violation.", default=0
    )

    @classmethod
    def starters(cls) -> list[Starter]:
        return [Starter("approval", "Person", "Approve, or stop the run", cls("New approval", catch=0.8))]

    def estimates(self, key: str, value: float) -> bool:
        return key != "sample" and super().estimates(key, value)  # The team chooses it.

    @property
    def can_skip(self) -> bool:
        return self.skipped > 0

    @property
    def can_end_run(self) -> bool:
        return True

    def in_brief(self) -> str:
        return super().in_brief() + (f", of {written(self.sample)} of runs" if self.sample < 1 else "")

    def unchecked(self, groups: Sequence[Unchecked]) -> Unchecked:
        return Unchecked().checked(earlier_too=True) if self.catch and self.sample == 1 else Unchecked()

    def ends_approved(self, before: bool, groups: Sequence[bool]) -> bool:
        return before or (self.catch > 0 and self.skipped < 1 and self.sample == 1)


@declared
class Handoff(Block):
    """The agent gives up, and a person takes the run over. It belongs at the end of a path or a fallback.

    It counts against success. Where passing the task on is the right answer, end the path in a `Human` step.

    >>> unreadable = rb.Path("Unreadable", share=0.1, steps=[rb.Handoff("To a clerk")])
    >>> paths = [rb.Path("Usual", share=0.9, steps=[]), unreadable]
    >>> rb.evaluate(rb.Workflow(steps=[rb.Branch("Route", paths=paths)])).escalated
    0.1
    """

    kind = "handoff"
    title = "Hand off"
    main_fields = "name"

    @classmethod
    def starters(cls) -> list[Starter]:
        right_answer = Human("Pass on to a person", p=0.99)
        return [
            Starter(
                "pass_on", "Person", "Hand off, rightly: passing the task on counts as success", right_answer
            ),
            Starter("handoff", "Person", "Hand off, giving up: it counts against success", cls("Give up")),
        ]

    @property
    def can_end_run(self) -> bool:
        return True

    def in_brief(self) -> str:
        return "goes to a person"

    def unchecked(self, groups: Sequence[Unchecked]) -> Unchecked:
        return Unchecked().checked(earlier_too=True)  # No run gets past it.

    def ends_approved(self, before: bool, groups: Sequence[bool]) -> bool:
        return True
