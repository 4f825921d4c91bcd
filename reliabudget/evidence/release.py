"""Holding a design to its target and its limits, or to real runs."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, overload

from reliabudget.analysis.assessment import assess
from reliabudget.analysis.limits import Requirement
from reliabudget.analysis.sentences import notes
from reliabudget.analysis.uncertainty import uncertainty
from reliabudget.design.arguments import guarded
from reliabudget.design.blocks import Workflow
from reliabudget.design.errors import InputError, quoted
from reliabudget.summary import Summarised

if TYPE_CHECKING:
    from reliabudget.evidence.production import ProductionCheck


@dataclass(frozen=True, repr=False)
class ReleaseCheck(Summarised):
    """True when every requirement is met at the design's own figures."""

    requirements: list[Requirement]
    _currency: str = ""
    notes: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return all(each.passed for each in self.requirements)

    @property
    def surely(self) -> bool:
        """Whether every requirement is met over the whole of its range."""
        return all(each.surely for each in self.requirements)

    def _line(self, need: Requirement) -> str:
        line = f"{'PASS' if need.passed else 'FAIL'}  {need.in_words(self._currency)}"
        if need.passed:
            line += ", surely" if need.surely else ", as stated"
        low, high = (need.metric.shown(end, self._currency) for end in need.range or (0, 0))
        return line if low == high else f"{line}. Its range is {low} to {high}."

    def lines(self) -> list[str]:
        return [*map(self._line, self.requirements), *self.notes]

    def to_dict(self) -> dict[str, Any]:
        """Ready for JSON. `range` is that of success."""
        return {
            "passed": bool(self),
            "surely": self.surely,
            "range": self.requirements[0].range,
            "requirements": [each._asdict() | {"surely": each.surely} for each in self.requirements],
            "notes": self.notes,
        }


def _release_check(flow: Workflow) -> ReleaseCheck:
    if not flow.steps:
        return ReleaseCheck(assess(flow).requirements, flow.currency, ("The design has no steps yet.",))
    spread = uncertainty(flow, with_band=False)
    required = spread.requirements if spread else assess(flow).requirements
    return ReleaseCheck(required, flow.currency, tuple(notes(flow, spread)))


@overload
def check(flow: Workflow) -> ReleaseCheck: ...
@overload
def check(
    flow: Workflow,
    against: Any,
    *,
    mapping: Mapping[Any, str] | None = None,
    steps: Any = None,
    **columns: Any,
) -> "ProductionCheck": ...


@guarded
def check(
    flow: Workflow,
    against: Any = None,
    *,
    mapping: Mapping[Any, str] | None = None,
    steps: Any = None,
    **columns: Any,
) -> "ReleaseCheck | ProductionCheck":
    """Hold a design to its target and each of its `limits`, or else `against` real runs. False if it fails.

    Requirements are judged apart: more success never excuses more harm. Against runs, the one question is whether
    they contradict the predicted outcomes, and a true design fails at most 5% of the time. See docs/production.md.

    flow: the design.
    against: how runs ended, a row a run or counts by outcome: a path, a file's bytes, a data frame or a dict.
    mapping: your words for how a run ended, each to an outcome or to "finished", "wrong", "failed" or "ignore".
    steps: traces or step counts, as `read_steps` takes or gives them, to name the steps that depart most.
    columns: a column's name for any of outcome, count and run. None ignores one that would be recognised.

    >>> rb.check(rb.example("refund"))
    FAIL  Success: 92.8% (at least 95%). Its range is ...
    >>> flow = rb.Workflow(steps=[rb.Code("Fetch", p="90%")])
    >>> rb.check(flow, against={"finished": 850, "escalated": 150}).direction
    'worse'
    """
    if against is None:
        for option in [*columns, *["mapping"] * (mapping is not None), *["steps"] * (steps is not None)]:
            raise InputError(f"{quoted(option)} has no use without real runs. Give those as against=.")
        return _release_check(flow)
    # The readers are slow to import, and a release check has no need of them.
    from reliabudget.evidence.endings import read_endings
    from reliabudget.evidence.production import check_against

    return check_against(flow, read_endings(against, mapping, columns), steps)
