"""The one list of changes worth a look, for Python, the Improve tab and the report."""

import math
from collections.abc import Iterable, Iterator

from reliabudget.advice.catalogue import Assumptions, Catalogue
from reliabudget.advice.fixes import Edit, Fix, Remedy
from reliabudget.advice.stages import staged_fixes
from reliabudget.advice.variants import HARM, RUNS_WON, TOTAL_COST, evaluated, ranked
from reliabudget.analysis.assessment import Assessment, assess
from reliabudget.analysis.metrics import SUCCESS, Metric, harm
from reliabudget.design.arguments import guarded
from reliabudget.design.blocks import Workflow
from reliabudget.design.edits import copies, walk
from reliabudget.design.values import Choice, argument

RANKINGS = {"overall": RUNS_WON, "success": SUCCESS, "harm": HARM, "money": TOTAL_COST}
_ALIKE = 1.5  # Effects within this factor of each other
_LEAST_IN_A_GROUP = 3
_NOTABLE = 0.01  # The share of the failures, or of the harm, that a suggestion must remove
_MUCH_HARM = (
    0.25  # The share of the harm that a check must remove, to be shown though it gains nothing overall
)


def _on_all_copies(flow: Workflow, edits: Iterable[Edit]) -> list[Fix]:
    """A fix for each edit, but only one for the same edit to a block's copies on other paths."""
    places = copies(flow)
    same: dict[object, list[Edit]] = {}
    for edit in edits:
        same.setdefault((edit.remedy, places.get(edit.address, [edit.address])[0]), []).append(edit)
    return [Fix(flow, each) for each in same.values()]


def _grouped(fixes: list[Fix], by: Metric) -> Iterator[Fix]:
    """Ranked fixes of one sort, with those that gain about alike made one. Two that gain the same are one too."""
    while fixes:
        best = fixes[0].gain(by)
        alike = [fix for fix in fixes if best - fix.gain(by) <= abs(best) * (1 - 1 / _ALIKE)]
        if len(alike) < _LEAST_IN_A_GROUP:
            alike = [fix for fix in alike if math.isclose(fix.gain(by), best, rel_tol=1e-8)]
        group = Fix(fixes[0].design, [edit for fix in alike for edit in fix.edits])
        yield group if len(alike) > 1 and group.fits else fixes[0]
        fixes = fixes[len(alike) :]


def suggest(result: Assessment, assume: Assumptions, by: str = "overall") -> list[Fix]:
    """`rank_fixes`, for a design that is assessed already."""
    flow, today = result.workflow, result.figures
    by = argument("by", by, Choice(tuple(RANKINGS)))
    metric = TOTAL_COST if by == "overall" and flow.outcome_costs else RANKINGS[by]
    is_blocked = not all(each.passed for each in result.requirements)

    def helps(fix: Fix) -> bool:
        stops_much = is_blocked and fix.harm_avoided > _MUCH_HARM * harm(today)
        return fix.gain(metric) > 0 or (by == "overall" and (fix.success_gained > 0 or stops_much))

    def is_notable(fix: Fix) -> bool:
        gains = fix.success_gained > _NOTABLE * min(today["success"], 1 - today["success"])
        return gains or fix.harm_avoided > _NOTABLE * harm(today)

    singles = _on_all_copies(flow, (edit for at, _ in walk(flow) for edit in Catalogue(flow, assume, at)))
    sorts: dict[Remedy, list[Fix]] = {}
    for fix in ranked(filter(helps, evaluated(fix for fix in singles if fix.fits)), metric):
        sorts.setdefault(fix.edits[0].remedy, []).append(fix)
    found = evaluated(fix for alike in sorts.values() for fix in _grouped(alike, metric))
    found = [fix for fix in (*staged_fixes(result, assume, metric), *found) if helps(fix) and is_notable(fix)]
    return sorted(ranked(found, metric), key=lambda fix: (fix.is_what_if, by == "overall" and not fix.passes))


@guarded
def rank_fixes(flow: Workflow, by: str = "overall", **assumed: float | str) -> list[Fix]:
    """The changes that help, as the Improve tab lists them: those that can be built, and then the what-ifs.

    Each part is best first. Each change is tried alone, so their effects do not add up.

    flow: the design.
    by: "success" gained, "harm" avoided or "money" saved. "overall" puts first those that meet the target and
        limits. It then goes by money where there are `outcome_costs`, or else by success gained plus harm avoided.
    assumed: other numbers for what a fix adds, such as `catch=0.6`. docs/improving.md lists them.

    >>> rb.rank_fixes(rb.example("invoice-agent"), by="success")[0].is_what_if
    False
    """
    assume = Assumptions().replace(**assumed)
    return suggest(assess(flow), assume, by)


@guarded
def rank_ceilings(flow: Workflow) -> list[Fix]:
    """The most that moving each step to code, or removing it, could gain. These would top any list for free.

    flow: the design.

    >>> rb.rank_ceilings(rb.example("invoice-agent"))[0].title
    'If code can do “Read the invoice”'
    """
    assume = Assumptions()
    edits = (edit for address, _ in walk(flow) for edit in Catalogue(flow, assume, address).ceilings())
    fixes = evaluated(_on_all_copies(flow, edits))
    return ranked((fix for fix in fixes if fix.success_gained > 0), SUCCESS)
