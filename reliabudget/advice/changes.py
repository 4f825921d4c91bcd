"""What changed between two designs, in words."""

from collections import Counter
from collections.abc import Iterator

from reliabudget.advice.matching import Matching, Placed, match, placed_blocks
from reliabudget.analysis.fields import settings
from reliabudget.design.blocks import Workflow
from reliabudget.design.edits import Address
from reliabudget.design.record import Record
from reliabudget.words import listed, named, plural

_Blocks = dict[Address, Placed]


def _edits(before: Record, after: Record, currencies: tuple[str, str]) -> str:
    """A change of currency alone is the design's, and no edit to each amount."""
    old, new = ({"Kind": each.kind} | settings(each) for each in (before, after))
    was, now = old | settings(before, currency=currencies[0]), new | settings(after, currency=currencies[1])
    stated = settings(before, defaults=False) | settings(after, defaults=False)
    return "; ".join(
        f"{label.lower()} {was.get(label, 'none')} → {now.get(label, 'none')}"
        for label in old | new
        if (label in stated or (label in old and label in new)) and old.get(label) != new.get(label)
    )


def _labels(blocks: _Blocks) -> dict[Address, str]:
    """Each block's name, and which one it is where several have that name."""
    uses, seen, labels = Counter(each.block.name for each in blocks.values()), Counter[str](), {}
    for address, (_, block, _, _) in blocks.items():
        seen[block.name] += 1
        which = f" ({seen[block.name]:,} of {uses[block.name]:,})" * (uses[block.name] > 1)
        labels[address] = named(block.name) + which
    return labels


def _has_moved(address: Address, old: _Blocks, new: _Blocks, matching: Matching, kept: set[Address]) -> bool:
    """Being wrapped, unwrapped, or carried along by the block around it is no move."""
    was, parent = matching.was_at[address], address[:-2]
    parent_was = matching.was_at.get(parent) if parent else ()
    if parent_was != was[:-2]:
        return address in matching.out_of_order or (parent_was is not None and was[:-2] in kept)
    if was[-2] != address[-2] and old[was].home[-1] != new[address].home[-1]:
        return True
    is_carried = parent in matching.out_of_order and was[-1] == address[-1]
    return address in matching.out_of_order and not is_carried


def _option_changes(before: Workflow, after: Workflow) -> Iterator[str]:
    old, new = ({option.name: option for option in flow.options} for flow in (before, after))
    for words, here, there in (("no longer", old, new), ("now", new, old)):
        if names := [named(name) for name in here if name not in there]:
            yield f"Options {words} listed: {listed(names)}"
    for name in (name for name in new if name in old):
        edits = _edits(old[name], new[name], (before.currency, after.currency))
        does = "what it changes" * (old[name].changes != new[name].changes)
        if edits or does:
            yield f"The option {named(name)}: {'; '.join(filter(None, [edits, does]))}"


def changes(before: Workflow, after: Workflow) -> Iterator[str]:
    currencies = before.currency, after.currency
    if edits := _edits(before, after, currencies):
        yield f"The design: {edits}"
    old, new = placed_blocks(before), placed_blocks(after)
    old_labels, labels, matching = _labels(old), _labels(new), match(old, new)
    kept = {(), *matching.was_at.values()}
    yield from (f"Removed {each.block.kind} {old_labels[at]}" for at, each in old.items() if at not in kept)
    for address, (_, block, _, _) in new.items():
        if (was_at := matching.was_at.get(address)) is None:
            around = f", around {plural(block.blocks_inside, 'block')}" if block.blocks_inside else ""
            yield f"Added {block.kind} {labels[address]} ({block.summary}){around}"
            continue
        was = old[was_at].block
        if was.name != block.name:
            yield f"Renamed {old_labels[was_at]} to {labels[address]}"
        if _has_moved(address, old, new, matching, kept):
            yield f"Moved {labels[address]}"
        if edits := _edits(was, block, currencies):
            yield f"{labels[address]}: {edits}"
    yield from _option_changes(before, after)
