"""Taking options into a design, so that a plan can be built at once or piece by piece."""

import math
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile

from reliabudget.design.arguments import guarded
from reliabudget.design.blocks import Blocks, Change, Option, Workflow
from reliabudget.design.blocks.combining import Combiner
from reliabudget.design.blocks.options import ADJUSTING
from reliabudget.design.differences import option_between
from reliabudget.design.errors import InputError
from reliabudget.design.options import blocks_with, chosen, group_of


def adopting(flow: Workflow, taken: Sequence[Option], made_by: Sequence[Option], steps: Blocks) -> Workflow:
    """The design with these `steps`. It takes on the price of the options `taken`, and drops them and their rivals.

    made_by: the options that give those steps, if any do. The options that are left are fitted around them.
    """
    names, groups = [option.name for option in taken], {*map(group_of, taken)} - {""}
    built = flow.replace(
        steps=steps,
        monthly_cost=math.fsum([flow.monthly_cost, *(option.monthly_cost for option in taken)]),
        adopted=[*flow.adopted, *names],
    )
    left = []
    for option in flow.options:
        if option.name in names or group_of(option) in groups:
            continue
        with suppress(InputError):  # They could not have been taken together, so it stays as it was written.
            if made_by and option.changes:
                option = option.replace(changes=_restated(option, flow, made_by))
                if not option.changes:
                    continue
        left.append(option)
    return built.replace(options=left)


def _adjusts(change: Change) -> bool:
    return change.action in ADJUSTING


def _placing(option: Option) -> Option:
    """With only the changes that put blocks in or take them out."""
    return option.replace(changes=[each for each in option.changes if not _adjusts(each)])


def _restated(option: Option, flow: Workflow, others: Sequence[Option]) -> list[Change]:
    """Its changes, aimed so that they land where they would have beside the others. No number in them changes."""
    placing, placed = _placing(option), [*map(_placing, others)]
    without = Combiner(flow.steps, placed)
    before = flow.replace(steps=without.blocks(each.name for each in placed))
    after = flow.replace(steps=blocks_with(flow, *placed, placing))
    replaced, leading = without.replaced(), len([*takewhile(_adjusts, option.changes)])
    first = [x for change in option.changes[:leading] for x in _what_stands(change, replaced, before)]
    rest = [x for change in option.changes[leading:] for x in _what_stands(change, replaced, after)]
    if not before.problem_with(placing) and blocks_with(before, placing) == after.steps:
        return [*first, *rest]
    if after.steps == before.steps:
        return [*first, *filter(_adjusts, rest)]
    anew = option_between(before, after, option.name)
    if anew.moves or any(map(_adjusts, anew.changes)):  # It would rebuild what the others made.
        return [*first, *rest]
    return [*first, *anew.changes, *filter(_adjusts, rest)]


def _what_stands(change: Change, replaced: set[str], flow: Workflow) -> list[Change]:
    """An adjustment falls away with the blocks that it was aimed at."""
    if not _adjusts(change):
        return [change]
    if not change.blocks:
        return [] if flow.problem_with(Option("Alone", changes=[change])) else [change]
    names = [name for name in change.blocks if name not in replaced]
    return [change.changed(blocks=names)] if names else []


@guarded
def with_options(flow: Workflow, *names: str) -> Workflow:
    """The workflow with some of its options taken. Their order does not matter.

    Their price is added to its `monthly_cost`, and their names to `adopted`. It keeps the other options that could
    still be taken, and each then lands where it would have beside these.

    names: the options to take, at most one of each group.

    >>> larger = rb.Option("Larger model", changes=[{"blocks": "Read", "scale": {"failures": 0.5}}])
    >>> flow = rb.Workflow(steps=[rb.Model("Read", p=0.8)], options=[larger])
    >>> rb.evaluate(rb.with_options(flow, "Larger model")).success
    0.9
    """
    taken = chosen(flow, names)
    if problem := next(filter(None, map(flow.problem_with, taken)), None):
        raise InputError(problem)
    built = adopting(flow, taken, taken, blocks_with(flow, *taken))
    return built.replace(
        options=[x for x in built.options if x.shelved or not (taken and built.problem_with(x))]
    )
