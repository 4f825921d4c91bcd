"""The workflow as a whole: its blocks, its target and its limits."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self, SupportsFloat, TypeAlias

from reliabudget.design.blocks.aiming import blocks_among, spots_of
from reliabudget.design.blocks.base import CHANCE, OWN_CHANCE, AChance, Block, Blocks, ListOf, Node, Steps
from reliabudget.design.blocks.combining import Combiner
from reliabudget.design.blocks.options import NAMES, Option
from reliabudget.design.errors import FieldError, InputError, quoted
from reliabudget.design.estimate import Estimate
from reliabudget.design.record import Given, declared, spec
from reliabudget.design.values import Amount, Count, FrozenMap, NumbersByName, Probability, Text

FORMAT_VERSION = 2
MOST_BLOCKS = 10_000
MOST_NESTING = 20
MOST_CORRELATION = 0.99
TOO_MANY_BLOCKS = f"are over the limit of {MOST_BLOCKS:,} blocks, aliases included. Use repeat for copies."
TOO_DEEP = f"are over the nesting limit of {MOST_NESTING} levels. Flatten some of them."

OUTCOMES = ("success", "escalated", "silent_failure", "wrong_action", "duplicate_action")
HARMS = OUTCOMES[2:]

TYPICAL = {"systematic": Estimate(2 / 3), "same_verdict": Estimate(1 / 2)}
"""What a second try repeats of the first, in public runs of real models behind real checks."""

NamedNumbers: TypeAlias = Given[Mapping[str, float], Mapping[str, SupportsFloat | str]]
_LIMITS = NumbersByName(
    dict.fromkeys([*OUTCOMES[1:], "policy_violation"], CHANCE)
    | {
        "cost": Amount(),
        "seconds": Amount(),
        "human_hours": Amount(),
        "model_steps_in_a_row": Count(0, 10**15),
    }
)


@declared
class Workflow(Node):
    """Blocks in order, and the chance of success that they should reach. Edits return a new one.

    >>> flow = rb.Workflow("Twenty steps", target="90%", steps=[rb.Model("Step", p=0.95, repeat=20)])
    >>> round(rb.evaluate(flow).success, 2)
    0.36
    """

    kind = "workflow"

    name: str = spec(
        Text(1_000, blank=False), "Name", "The design's title.", default="Workflow", kw_only=False
    )
    description: str = spec(Text(1_000), "What it does", "One sentence, for the report.", default="")
    version: int = spec(Count(1, 10**6), "Version", "The version of the file format.", default=FORMAT_VERSION)
    target: AChance = spec(
        Probability(exclusive=True), "Target", "The chance of success that you want.", default=0.95
    )
    correlation: AChance = spec(
        Probability(most=MOST_CORRELATION),
        "Correlation",
        "How much task difficulty the model steps share. It flatters a long chain, "
        "so take it only from grades of two or more steps in each run.",
        default=0,
    )
    defaults: Given[Mapping[str, Estimate], Mapping[str, SupportsFloat | str]] = spec(
        NumbersByName(dict.fromkeys(TYPICAL, OWN_CHANCE)),
        "What repeats",
        "For model steps, loops and gates that do not say. Empty is typical, and 0 is the textbook.",
        default=FrozenMap(),
    )
    limits: NamedNumbers = spec(
        _LIMITS, "Limits", "Ceilings that the release check enforces.", default=FrozenMap()
    )
    outcome_costs: NamedNumbers = spec(
        NumbersByName(dict.fromkeys(OUTCOMES, Amount())),
        "Money lost",
        "For each run that ends this way.",
        default=FrozenMap(),
    )
    runs_per_month: float | None = spec(
        Amount(counted=True), "Runs a month", "Turns chances into monthly counts.", default=None
    )
    monthly_cost: float = spec(
        Amount(), "Fixed cost a month", "Beyond what its blocks cost to run, such as a licence.", default=0
    )
    adopted: Given[tuple[str, ...], str | Iterable[str]] = spec(
        NAMES, "Options taken", "Those that are now part of the design, with their price.", default=()
    )
    currency: str = spec(Text(10), "Currency", "Such as $ or EUR. It is shown with every amount.", default="")
    escalation_seconds: float = spec(
        Amount(), "Seconds to take over", "A person's time for each run that goes to them.", default=0
    )
    steps: Steps = spec(ListOf(), "Steps", "The blocks, in order. It may have none: [].")

    options: Given[tuple[Option, ...], Iterable[Option | Mapping[str, Any]]] = spec(
        ListOf(Option),
        "Options",
        "Changes that the team could make. The figures are those with none taken.",
        default=(),
    )

    def __post_init__(self) -> None:
        # Not in `_check`: an edit may leave an option without its blocks for a while.
        super().__post_init__()
        for number, option in enumerate(self.options):
            if not option.shelved and (problem := self.problem_with(option)):
                raise FieldError("", "options", problem, number)

    @property
    def repeats(self) -> dict[str, Estimate]:
        """The `systematic` and `same_verdict` of each block that states none."""
        return TYPICAL | dict(self.defaults)

    def repeats_of(self, block: Block, key: str) -> float:
        """A block's `systematic` or `same_verdict`: its own, or else the design's."""
        stated: float | None = getattr(block, key, None)
        return self.repeats[key] if stated is None else stated

    def problem_with(self, option: Option) -> str:
        """Why an option does not apply even alone, if it does not."""
        try:
            combiner = Combiner(self.steps, [option])
        except InputError as error:
            return str(error)
        try:
            built = self.replace(steps=combiner.blocks([option.name]))
        except InputError as error:
            return f"option {quoted(option.name)}: {error}"
        if option.moves and (lost := self._names() - built._names() - {*option.moves}):
            return f"option {quoted(option.name)}: {quoted(min(lost))} is new among the blocks that it moves."
        return ""

    def _names(self) -> set[str]:
        return {block.name for block in blocks_among(spots_of(self.steps))}

    def with_stale_options_shelved(self) -> Self:
        return self.replace(
            options=[each.replace(shelved=bool(self.problem_with(each))) for each in self.options]
        )

    def _check(self) -> None:
        if self.version > FORMAT_VERSION:
            raise self.error(
                "version", f"{self.version} is newer than this release reads. Upgrade reliabudget."
            )
        vars(self)["version"] = FORMAT_VERSION  # It is saved in today's format, whichever it came in.
        if len({option.name for option in self.options}) < len(self.options):
            raise self.error("options", "have one name twice. Rename one of them.")
        if not self.runs_per_month and any(option.monthly_cost for option in self.options):
            raise self.error("runs_per_month", "is required to spread an option's monthly cost over runs.")
        if not self.runs_per_month and self.monthly_cost:
            raise self.error("runs_per_month", "is required to spread the monthly cost over runs.")
        if "human_hours" in self.limits and self.runs_per_month is None:
            raise self.error("runs_per_month", "is required for a limit on human hours, which are a month's.")
        if self.blocks_inside > MOST_BLOCKS:
            raise self.error("steps", TOO_MANY_BLOCKS)
        if self.levels_inside > MOST_NESTING + 1:
            raise self.error("steps", TOO_DEEP)

    @property
    def groups(self) -> tuple[Blocks, ...]:
        return (self.steps,)

    def with_groups(self, groups: Sequence[Blocks]) -> Self:
        return self.replace(steps=groups[0])
