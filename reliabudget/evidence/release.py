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

    def verdicts(self) -> list[str]:
        return [*map(self._line, self.requirements)]

    def lines(self) -> list[str]:
        return [*self.verdicts(), *self.notes]

    def to_dict(self) -> dict[str, Any]:
        """Ready for JSON. `range` is that of success."""
        return {
            "passed": bool(self),
            "surely": self.surely,
            "range": self.requirements[0].range,
            "requirements": [each._asdict() | {"surely": each.surely} for each in self.requirements],
            "notes": self.notes,
        }


def release_check(flow: Workflow) -> ReleaseCheck:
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
    margin: float | str = 0,
    **columns: Any,
) -> "ProductionCheck": ...


@guarded
def check(
    flow: Workflow,
    against: Any = None,
    *,
    mapping: Mapping[Any, str] | None = None,
    steps: Any = None,
    margin: float | str = 0,
    **columns: Any,
) -> "ReleaseCheck | ProductionCheck":
    """Hold a design to its target and each of its `limits`, and to any real runs. False if it fails.

    Requirements are judged apart: more success never excuses more harm. Runs fail it only by being worse than
    predicted, as a whole or in their latest period, which befalls a true design at most 5% of the time.

    flow: the design.
    against: how runs ended, a row a run or counts by outcome: a path, a file's bytes, a data frame or a dict.
    mapping: your words for how a run ended, each to an outcome or to "finished", "wrong", "failed" or "ignore".
    steps: traces or step counts, as `read_steps` takes or gives them, to name the steps that depart most.
    margin: how much worse than predicted an outcome may be. 0.01 is one point.
    columns: a column's name for any of outcome, outcomes, count, run, period, version and ignore, or None.

    >>> rb.check(rb.example("refund"))
    FAIL  Success: 92.8% (at least 95%). Its range is ...
    >>> flow = rb.Workflow(steps=[rb.Code("Fetch", p="90%")])
    >>> rb.check(flow, against={"finished": 850, "escalated": 150}).direction
    'worse'
    """
    if against is None:
        others = {"mapping": mapping, "steps": steps, "margin": margin or None}
        if given := [*columns, *(name for name, value in others.items() if value is not None)]:
            raise InputError(f"{quoted(given[0])} has no use without real runs. Give those as against=.")
        return release_check(flow)
    # The readers are slow to import, and a release check has no need of them.
    from reliabudget.evidence.kinds.outcomes import read_log
    from reliabudget.evidence.production import check_against

    return check_against(flow, read_log(against, mapping=mapping, **columns), steps, margin)
