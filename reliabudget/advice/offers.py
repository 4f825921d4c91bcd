"""A lever at its place in a design: making the change, alone or with its like, and putting it in words."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from reliabudget.advice.levers import Lever
from reliabudget.analysis.outcomes import by_name, figures, what_if
from reliabudget.design.blocks import MOST_BLOCKS, MOST_NESTING, Approval, Block, Blocks, Check, Workflow
from reliabudget.design.edits import Address, N, siblings, walk
from reliabudget.model.evaluator import Evaluation
from reliabudget.model.exits import Array
from reliabudget.model.tasks import Tasks, average
from reliabudget.words import amount, listed, named

_MOST_IN_A_TITLE, _MOST_MEMBERS = 3, 8


class Offer(NamedTuple):
    address: Address
    blocks: Blocks  # The neighbours, from that address on, that the lever's blocks replace
    lever: Lever


def everywhere(flow: Workflow, levers: Callable[[Block], Iterable[Lever]]) -> Iterator[Offer]:
    """Each block's levers, but for those that have no room, or whose work is done."""
    for address, block in walk(flow):
        for lever in levers(block):
            offer = Offer(address, (block,), lever)
            is_a_second = lever.name in ("approval", "review") and approval_before(flow, address)
            if lever.blocks != (block,) and fits(flow, [offer]) and not is_a_second:
                yield offer


def approval_before(flow: Workflow, address: Address) -> Approval | None:
    """The approval that stands just before a block."""
    before = siblings(flow, address)[address[-1] - 1]
    return before if address[-1] and isinstance(before, Approval) else None


def earlier(flow: Workflow, address: Address) -> Iterator[tuple[Address, Block]]:
    """The blocks that stand before this one, and then before each block around it, nearest first."""
    for end in range(len(address), 0, -2):
        *at, position = address[:end]
        before = siblings(flow, address[:end])[:position]
        yield from reversed([((*at, i), block) for i, block in enumerate(before)])


def fits(flow: Workflow, offers: Sequence[Offer]) -> bool:
    """Whether the changed design stays within the limits of size."""

    def size(blocks: Blocks) -> int:
        return sum(1 + block.blocks_inside for block in blocks)

    added = sum(size(offer.lever.blocks) - size(offer.blocks) for offer in offers)
    levels = (len(each.address) // 2 + block.levels_inside for each in offers for block in each.lever.blocks)
    return flow.blocks_inside + added <= MOST_BLOCKS and max(levels, default=0) <= MOST_NESTING + 1


def _around(address: Address) -> set[Address]:
    return {address[:end] for end in range(2, len(address), 2)}


def outermost(offers: Sequence[Offer]) -> list[Offer]:
    """Those that can be taken together: none is inside a block that another replaces."""
    taken = {offer.address: offer for offer in offers}
    return [offer for address, offer in taken.items() if not taken.keys() & _around(address)]


def made(flow: Workflow, offers: Sequence[Offer]) -> Workflow:
    places = {offer.address: offer for offer in offers}
    holders = {holder for address in places for holder in _around(address)}

    def changed(node: N, at: Address) -> N:
        return node.with_groups([tuple(each(blocks, (*at, g))) for g, blocks in enumerate(node.groups)])

    def each(blocks: Blocks, at: Address) -> Iterator[Block]:
        replaced_until = 0
        for position, block in enumerate(blocks):
            if offer := places.get(address := (*at, position)):
                replaced_until = position + len(offer.blocks)
                yield from offer.lever.blocks
            elif position >= replaced_until:
                yield changed(block, address) if address in holders else block

    return changed(flow, ())


def figures_with(flow: Workflow, changes: Sequence[Sequence[Offer]]) -> list[dict[str, float]]:
    """The figures as things stand, then with each change. Those to one block share a pass."""

    def is_a_swap(offer: Offer) -> bool:
        # An emptied fallback is no fallback, which changes the gate around it too.
        empties = (
            not offer.lever.blocks and offer.address[-2] and siblings(flow, offer.address) == offer.blocks
        )
        return len(offer.blocks) == 1 and not empties

    alone = {i: first for i, (first, *more) in enumerate(changes) if not more and is_a_swap(first)}
    now, *rows = what_if(flow, [(offer.address, offer.lever.blocks) for offer in alone.values()])
    known = dict(zip(alone, rows, strict=True))
    others = [i for i in range(len(changes)) if i not in alone]
    known |= zip(others, _side_by_side(flow, [made(flow, changes[i]) for i in others]), strict=True)
    return [now, *(known[i] for i in range(len(changes)))]


def _side_by_side(flow: Workflow, designs: list[Workflow]) -> list[dict[str, float]]:
    def measure(tasks: Tasks) -> Array:
        return figures(Evaluation([design.steps for design in designs], tasks).exits)

    cells = sum(design.blocks_inside for design in designs)
    return list(map(by_name, average(flow, measure, cells).tolist())) if designs else []


def names_of(blocks: Sequence[Block], most: int) -> str:
    names = [named(block.name) for block in blocks[:most]]
    return listed([*names, f"{len(blocks) - most:,} more"] if len(blocks) > most else names)


def _as_a_group(blocks: Sequence[Block]) -> str:
    """By what they share: a name but for its number, or a category."""
    noun = "checks" if all(isinstance(block, Check) for block in blocks) else "steps"
    stems = {re.sub(r"[\s#]*\d+$", "", block.name) for block in blocks}
    for labels in (stems, {block.category.strip() for block in blocks}):
        if len(labels) == 1 and all(labels):
            return f"{named(labels.pop())} {noun}"
    return noun


def title_of(offers: Sequence[Offer]) -> str:
    blocks = [offer.blocks[0] for offer in offers]
    if len(blocks) <= _MOST_IN_A_TITLE:
        return offers[0].lever.action.format(names_of(blocks, _MOST_IN_A_TITLE))
    return offers[0].lever.action.format(f"each of {len(blocks):,} {_as_a_group(blocks)}")


def members_of(offers: Sequence[Offer]) -> str:
    """The blocks of a group whose title only counts them."""
    blocks = [offer.blocks[0] for offer in offers]
    return f"They are {names_of(blocks, _MOST_MEMBERS)}." * (len(blocks) > _MOST_IN_A_TITLE)


def assumed_by(offers: Sequence[Offer], currency: str) -> str:
    first, *rest = (offer.lever.assumes.format(amount(offer.lever.price, currency)) for offer in offers)
    if all(each == first for each in rest):
        return first
    return f"for {named(offers[0].blocks[0].name)}, {first}; and the like for the rest"
