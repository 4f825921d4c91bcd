"""Breaking a long stretch of unchecked model steps into checked ones."""

from collections.abc import Iterator

from reliabudget.advice.catalogue import Assumptions, regrounding
from reliabudget.design.blocks import Block, Blocks, Loop, unchecked_in
from reliabudget.design.unchecked import Unchecked
from reliabudget.words import short


def most_in_a_row(blocks: Blocks) -> int:
    return unchecked_in(blocks).peak


def stretches(blocks: Blocks) -> Iterator[tuple[int, Blocks]]:
    """A list cut wherever no model step is left unseen: each piece, with the position that it starts at."""
    so_far, start = Unchecked(), 0
    for end, block in enumerate(blocks, 1):
        so_far = so_far.then(unchecked_in((block,)))
        if not so_far.left or end == len(blocks):
            yield start, blocks[start:end]
            so_far, start = Unchecked(), end


def broken_up(blocks: Blocks, limit: int, assume: Assumptions) -> Blocks:
    """The same work, with a gate after at most `limit` model steps wherever a gate is safe."""
    done: list[Block] = []
    run: Blocks = ()
    for block in (piece for whole in blocks for piece in _pieces(whole, limit, assume)):
        if block.can_double or most_in_a_row((*run, block)) > limit:
            done, run = [*done, *_checked(run, assume)], ()
        if block.can_double or not (run or unchecked_in((block,)).left):
            done.append(block)
        else:
            run = (*run, block)
    return (*done, *_checked(run, assume))


def _checked(run: Blocks, assume: Assumptions) -> Blocks:
    return (assume.gate(f"Check after: {short(run[-1].name)}", run),) if unchecked_in(run).left else run


def _pieces(block: Block, limit: int, assume: Assumptions) -> Blocks:
    """A block as parts that each stay within the limit."""
    if most_in_a_row((block,)) <= limit:
        return (block,)
    one: Blocks = (block.replace(repeat=1),)
    if most_in_a_row(one) > limit:
        if not isinstance(block, Loop):
            one = (one[0].with_groups([broken_up(group, limit, assume) for group in block.groups]),)
        elif block.derail_after > 1:
            one = (block.replace(repeat=1, **regrounding(block, assume, limit)),)
        else:  # Any slip is fatal, so its turns are plain steps and can be split anywhere.
            return _pieces(
                block.replace(turns=1, repeat=min(block.turns * block.repeat, 10**9)), limit, assume
            )
    if not unchecked_in(one).left or block.can_double:
        return (one[0].replace(repeat=block.repeat),)
    size = max(1, limit // most_in_a_row(one))
    gates, rest = divmod(block.repeat, size)
    [stage] = _checked((one[0].replace(repeat=size),), assume)
    return tuple(piece.replace(repeat=times) for piece, times in [(stage, gates), (one[0], rest)] if times)
