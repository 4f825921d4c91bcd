"""What the Designer searches for by itself: suggestions, requirements for steps, and places for gates."""

from typing import Any, ClassVar, NamedTuple

from reliabudget.advice.allocation import (
    METHODS,
    OutOfReach,
    adjustable_by_default,
    allocate_among,
    allowances,
)
from reliabudget.advice.catalogue import Assumptions
from reliabudget.advice.fixes import Fix
from reliabudget.advice.placement import gate_plans, search_covers
from reliabudget.advice.suggestions import RANKINGS, suggest
from reliabudget.analysis.assessment import Assessment
from reliabudget.design.blocks import REQUIREMENT, Workflow
from reliabudget.design.edits import Address, walk
from reliabudget.design.options import with_new_option
from reliabudget.design.record import Record, declared, spec
from reliabudget.design.values import Choice, Count
from reliabudget.views.charts import reliability, spending
from reliabudget.widgets.forms import Form
from reliabudget.widgets.tabs.section import Section
from reliabudget.widgets.workspace import Workspace

_MOST_ROWS = 300


@declared
class Choices(Record):
    kind: ClassVar[str] = "choices"
    ranking: str = spec(Choice(tuple(RANKINGS)), "Rank by", "", default="overall")
    method: str = spec(Choice(tuple(METHODS)), "Method", "", default="least_change")
    gates: int = spec(Count(1, 50), "Most new gates", "How many to try.", default=6)


class SectionWithChoices(Section):
    """A section with a form of its own name."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.choices = Form(self.name, Choices(self.name))
        self.forms = [self.choices]


class KeptAsOption(NamedTuple):
    """For a button that keeps a suggestion as an option, and leaves the design's blocks as they are."""

    fix: Fix

    @property
    def workflow(self) -> Workflow:
        return with_new_option(self.fix.design, self.fix.option)


def _suggested(result: Assessment, assume: Assumptions, by: str) -> list[Fix]:
    fixes = suggest(result, assume, by)
    for fix in fixes:
        _ = fix.condition, fix.requirements  # Worked out here, so that drawing them holds up no edit
    return fixes


class Suggestions(SectionWithChoices):
    name = "suggestions"
    title = "Suggestions"

    def context(self) -> dict[str, Any]:
        workspace, job, by = self.workspace, self.workspace.result, self.choices.record.ranking
        suggested = (
            workspace.background(_suggested, job.value, workspace.assume.record, by) if job.ready else job
        )
        return {"choices": self.choices, "suggested": suggested, "keeping": KeptAsOption}


def _allocation(flow: Workflow, method: str, free: frozenset[Address]) -> dict[str, Any]:
    try:
        allocated, problem = allocate_among(flow, method, free), ""
    except OutOfReach as error:
        allocated, problem = flow, str(error)
    rows = allowances(flow, allocated)
    return {
        "workflow": allocated,
        "problem": problem,
        "rows": rows[:_MOST_ROWS],
        "unlisted": len(rows[_MOST_ROWS:]),
        "required": {address for address, block in walk(flow) if block.basis == REQUIREMENT},
        "plot": spending.allowance_plot(flow, rows),
    }


class Allocate(SectionWithChoices):
    name = "allocate"
    title = "Allocate"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.toggled: set[int] = set()  # The identities of the steps that the user has pinned or freed

    def context(self) -> dict[str, Any]:
        flow, identities = self.workspace.flow, self.workspace.editor.state.identities
        toggled = {address for address, identity in identities.items() if identity in self.toggled}
        free = frozenset(adjustable_by_default(flow) ^ toggled)
        return {
            "METHODS": METHODS,
            "choices": self.choices,
            "identities": identities,
            "free": free,
            "allocation": self.workspace.background(_allocation, flow, self.choices.record.method, free),
        }

    def on_toggle(self, identity: int) -> None:
        self.toggled ^= {identity}


def _placings(flow: Workflow, most: int, check: Assumptions) -> dict[str, Any]:
    plans = gate_plans(flow, most, check.catch, check.retries, check.false_alarm, check.check_cost)
    fewest = next((plan for plan in plans if plan.requirements[0].passed), None)
    return {"plans": plans, "fewest": fewest, "plot": reliability.plans_plot(plans)}


class PlaceGates(SectionWithChoices):
    name = "gates"
    title = "Place gates"

    def context(self) -> dict[str, Any]:
        workspace = self.workspace
        placings = workspace.background(
            _placings, workspace.flow, self.choices.record.gates, workspace.assume.record
        )
        return {"choices": self.choices, "placings": placings, "covers": search_covers(workspace.flow)}
