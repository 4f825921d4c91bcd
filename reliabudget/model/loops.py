"""The rule for loops. Each of two exact methods is quick where the other is slow."""

import math

import numpy as np
from numpy.linalg import matrix_power
from scipy.special import betainc, gammaln

from reliabudget.design.blocks import Loop
from reliabudget.model.exits import EITHER, RIGHT, Array, Ending, Exits, Indices, collect, stack
from reliabudget.model.rule import Peers, Ruling
from reliabudget.model.tasks import Tasks, between_batches, in_batches


def loop_rule(loops: Peers[Loop]) -> Ruling:
    rows = (pair for tried in loops.p() for pair in zip(loops.blocks, tried, strict=True))
    return Ruling(stack([_exits(loop, loops.tasks, p) for loop, p in rows]))


def _exits(loop: Loop, tasks: Tasks, p: Array) -> Exits:
    drift = tasks.chance(loop, "drift") + np.zeros_like(p)
    recover = (tasks.chance(loop, "recover") if loop.reground_every else 0) + np.zeros_like(p)
    on_path, derailed = _fates(loop, np.array([p, np.maximum(0, p - drift), recover]))
    lasts, once = tasks.chance(loop, "systematic"), EITHER * np.ones_like(p)
    on_path, lasting, stopped = tasks.with_lasting(on_path, derailed * lasts)
    return collect(
        [
            (RIGHT, once * on_path),
            ("escalated", once * stopped),
            (Ending("wrong"), once * derailed * (1 - lasts)),
            (Ending("wrong", lasting=True), once * lasting),
            ("cost", once * (loop.cost * loop.turns + loop.reground_cost * loop.regroundings)),
            ("seconds", once * loop.seconds * loop.turns),
        ]
    )


def _fates(loop: Loop, tasks: Array) -> Array:
    """The chances of ending on the path and derailed, from each task's `p`, `p` after a slip, and `recover`."""
    tasks, each_task = np.unique(tasks, axis=1, return_inverse=True)
    reach = _reach(loop, tasks[2].min())
    by_renewal = _renewal_work(loop, reach) < _chain_work(loop)
    fates = []
    for batch in in_batches(tasks.shape[1], min(_renewal_work(loop, reach), _chain_work(loop)) // 500):
        between_batches.get()()
        fates.append(
            _renewal(loop, reach, *tasks[:, batch]) if by_renewal else _chain(loop, *tasks[:, batch])
        )
    both: Array = np.hstack(fates)[:, each_task.ravel()]
    both /= both.sum(axis=0)
    return both


def work_of(loop: Loop) -> int:
    """Roughly the nanoseconds that one task takes."""
    return min(_renewal_work(loop, _reach(loop, loop.recover or 0)), _chain_work(loop))


def _chain_work(loop: Loop) -> int:
    return (loop.derail_after**3 + 100) * loop.turns.bit_length()


def _renewal_work(loop: Loop, reach: int) -> int:
    return (1 + 2 * reach) * (50 * loop.derail_after + 500) + loop.regroundings * (reach + 50)


def _chain(loop: Loop, p: Array, p_after_slip: Array, recover: Array) -> Array:
    """By powers of a Markov chain, whose cost is the cube of `derail_after`.

    State 2n is n slips with the last turn on the path, and 2n - 1 is n slips with the last turn a slip.
    The final state, the fatal slip, is never left.
    """
    derailed = 2 * loop.derail_after - 1
    turn, reground = np.zeros((2, len(p), derailed + 1, derailed + 1))
    turn[:, derailed, derailed] = reground[:, derailed, derailed] = 1
    for state in range(derailed):
        slips = (state + 1) // 2
        stays = p_after_slip if state % 2 else p
        turn[:, state, 2 * slips], turn[:, state, 2 * slips + 1] = stays, 1 - stays
        reground[:, state, state] = 1 - recover
        reground[:, state, 0] += recover
    every = loop.reground_every or loop.turns
    stretches, rest = divmod(loop.turns, every)
    end = (matrix_power(matrix_power(turn, every) @ reground, stretches) @ matrix_power(turn, rest))[:, 0]
    return np.array([end[:, :derailed].sum(axis=1), end[:, derailed]])


def _reach(loop: Loop, recover: float) -> int:
    """The most re-groundings in a row that can fail, to a chance of 1e-20."""
    failures = math.log(1e-20) / math.log1p(-min(max(recover, 1e-9), 0.99))
    return min(loop.regroundings, math.ceil(failures))


def _renewal(loop: Loop, reach: int, p: Array, p_after_slip: Array, recover: Array) -> Array:
    """A re-grounding that works starts the loop afresh, so it is a sum over where the fresh starts fall."""
    count, every = loop.regroundings, loop.reground_every or 0
    failed = np.arange(reach + 1)[:, None]
    unbroken = (1 - recover) ** failed
    # From a fresh start, on the path and derailed: to each later fresh start, and with none, to the end.
    to_next = _with_no_recovery(loop, every * failed[1:], p, p_after_slip) * recover * unbroken[:-1]
    to_end = _with_no_recovery(loop, loop.turns - every * (count - failed), p, p_after_slip) * unbroken
    fresh = np.zeros((count + 1 + reach, len(p)))  # By how many re-groundings are still to come
    fresh[count] = 1
    for left in reversed(range(count)):
        fresh[left] = np.einsum("ij,ij->j", fresh[left + 1 : left + 1 + reach], to_next[0])
    fates: Array = (fresh[: reach + 1] * to_end).sum(axis=1)
    with_room = np.cumsum(fresh[::-1], axis=0)[::-1]
    fates[1] += (with_room[1 : reach + 1] * to_next[1]).sum(axis=0)
    return fates


def _with_no_recovery(loop: Loop, turns: Array | Indices, p: Array, p_after_slip: Array) -> Array:
    """The chances of being on the path and derailed after each number of turns.

    After each of the slips before the fatal one, the next turn gets back on the path or slips again. If j get
    back, the loop derails when more than j of all its other turns slip.
    """
    most = loop.derail_after - 1
    j, others = np.arange(most + 1)[:, None, None], np.maximum(turns - most, 0)
    gets_back, slips = _binomial(j, most, p_after_slip), _binomial(j, others, 1 - p)
    beyond = np.where(others > most, betainc(most + 1, np.maximum(others - most, 1), 1 - p), 0)
    more_than = np.cumsum([beyond, *slips[:0:-1]], axis=0)[::-1]
    return np.array([(gets_back * each).sum(axis=0) for each in (np.cumsum(slips, axis=0), more_than)])


def _binomial(hits: Indices, trials: Array | Indices | int, chance: Array) -> Array:
    misses = np.maximum(trials - hits, 0)
    ways = np.where(hits <= trials, gammaln(trials + 1) - gammaln(hits + 1) - gammaln(misses + 1), -np.inf)
    with np.errstate(divide="ignore"):  # A finite stand-in for the log of 0 lets it be multiplied by 0.
        log_hit, log_miss = np.maximum([np.log(chance), np.log1p(-chance)], -1e9)
    chances: Array = np.exp(ways + hits * log_hit + misses * log_miss)
    return chances
