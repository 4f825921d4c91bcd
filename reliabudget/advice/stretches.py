"""Breaking a long stretch of unchecked model steps into checked ones."""

from reliabudget.advice.levers import Assumptions, reground
from reliabudget.analysis.unchecked import left_unchecked, most_in_a_row
from reliabudget.design.blocks import Block, Blocks, Loop
from reliabudget.words import short


def broken_up(blocks: Blocks, limit: int, assume: Assumptions) -> Blocks:
    """The same work, with a gate after at most `limit` model steps wherever a gate is safe."""
    done: list[Block] = []
    run: Blocks = ()
    for block in (piece for whole in blocks for piece in _pieces(whole, limit, assume)):
        if block.can_double or most_in_a_row((*run, block)) > limit:
            done, run = [*done, *_checked(run, assume)], ()
        if block.can_double or not (run or left_unchecked((block,))):
            done.append(block)
        else:
            run = (*run, block)
    return (*done, *_checked(run, assume))


def _checked(run: Blocks, assume: Assumptions) -> Blocks:
    return (assume.gate(f"Check after: {short(run[-1].name)}", run),) if left_unchecked(run) else run


def _pieces(block: Block, limit: int, assume: Assumptions) -> Blocks:
    """A block as parts that each stay within the limit."""
    if most_in_a_row((block,)) <= limit:
        return (block,)
    one: Blocks = (block.replace(repeat=1),)
    if most_in_a_row(one) > limit:
        if not isinstance(block, Loop):
            one = (one[0].with_groups([broken_up(group, limit, assume) for group in block.groups]),)
        elif block.derail_after > 1:
            one = reground(block.replace(repeat=1), assume, limit).blocks
        else:  # Any slip is fatal, so its turns are plain steps and can be split anywhere.
            return _pieces(
                block.replace(turns=1, repeat=min(block.turns * block.repeat, 10**9)), limit, assume
            )
    if not left_unchecked(one) or block.can_double:
        return (one[0].replace(repeat=block.repeat),)
    size = max(1, limit // most_in_a_row(one))
    gates, rest = divmod(block.repeat, size)
    checked = [
        gate.replace(repeat=gates) for gate in _checked((one[0].replace(repeat=size),), assume) if gates
    ]
    return (*checked, *([one[0].replace(repeat=rest)] if rest else []))
