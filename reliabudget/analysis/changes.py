"""What changed between two designs, in words."""

from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher

from reliabudget.analysis.fields import settings
from reliabudget.design.blocks import Block, Workflow
from reliabudget.design.edits import Address, walk
from reliabudget.design.matching import home_of, match
from reliabudget.design.record import Record
from reliabudget.words import amount, listed, named, plural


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


def _labels(blocks: dict[Address, Block]) -> dict[Address, str]:
    """Each block's name, and which one it is where several have that name."""
    uses, seen, labels = Counter(block.name for block in blocks.values()), Counter[str](), {}
    for address, block in blocks.items():
        seen[block.name] += 1
        labels[address] = named(block.name)
        if uses[block.name] > 1:
            labels[address] += f" ({seen[block.name]:,} of {uses[block.name]:,})"
    return labels


def _moved(before: Workflow, after: Workflow, was_at: dict[Address, Address]) -> set[Address]:
    """The blocks that moved. Being wrapped, unwrapped, or carried along by the block around it is no move."""
    now, kept = sorted(was_at), {(), *was_at.values()}
    runs = SequenceMatcher(None, [was_at[at] for at in now], sorted(was_at.values())).get_matching_blocks()
    out_of_order = set(now) - {at for start, _, size in runs for at in now[start : start + size]}

    def has_moved(address: Address) -> bool:
        was, holder = was_at[address], address[:-2]
        holder_was = was_at.get(holder) if holder else ()
        if holder_was != was[:-2]:
            return address in out_of_order or (holder_was is not None and was[:-2] in kept)
        if was[-2] != address[-2] and home_of(before, was)[-1] != home_of(after, address)[-1]:
            return True
        is_carried = holder in out_of_order and was[-1] == address[-1]
        return address in out_of_order and not is_carried

    return set(filter(has_moved, now))


def _option_changes(before: Workflow, after: Workflow) -> Iterator[str]:
    old, new = ({option.name: option for option in flow.options} for flow in (before, after))
    for words, here, there in (("no longer", old, new), ("now", new, old)):
        if names := [named(name) for name in here if name not in there]:
            yield f"Options {words} listed: {listed(names)}"
    for name in (name for name in new if name in old):
        edits = _edits(old[name], new[name], (before.currency, after.currency))
        does = "what it changes" if old[name].changes != new[name].changes else ""
        if edits or does:
            yield f"The option {named(name)}: {'; '.join(filter(None, [edits, does]))}"


def changes(before: Workflow, after: Workflow) -> Iterator[str]:
    currencies = before.currency, after.currency
    if edits := _edits(before, after, currencies):
        yield f"The design: {edits}"
    old, new, was_at = dict(walk(before)), dict(walk(after)), match(before, after)
    old_labels, labels = _labels(old), _labels(new)
    kept, moved = {*was_at.values()}, _moved(before, after, was_at)
    yield from (f"Removed {block.kind} {old_labels[at]}" for at, block in old.items() if at not in kept)
    if len(kept) < len(old) and before.adopted and after.monthly_cost == before.monthly_cost > 0:
        price = amount(after.monthly_cost, after.currency)
        yield f"The fixed cost was left at {price} a month, with the price of the options taken"
    for address, block in new.items():
        if address not in was_at:
            around = f", around {plural(block.blocks_inside, 'block')}" if block.blocks_inside else ""
            yield f"Added {block.kind} {labels[address]} ({block.summary}){around}"
            continue
        was = old[was_at[address]]
        if was.name != block.name:
            yield f"Renamed {old_labels[was_at[address]]} to {labels[address]}"
        if address in moved:
            yield f"Moved {labels[address]}"
        if edits := _edits(was, block, currencies):
            yield f"{labels[address]}: {edits}"
    yield from _option_changes(before, after)
