"""The rules of docs/model.md, played with dice on a batch of runs at once."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtr, ndtri

from reliabudget.design.blocks import (
    OUTCOMES,
    Approval,
    Block,
    Branch,
    ForEach,
    Gate,
    Loop,
    Node,
    Parallel,
    Priced,
    Revise,
    Step,
    Work,
    Workflow,
)
from reliabudget.design.edits import Address
from reliabudget.model.tasks import between_batches

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]

BATCH = 2**16
_UNDRAWN = -1

# In order of gravity: blocks in a row end as the worst of them did. Past RAISED, the run is over.
RIGHT, WRONG, RAISED, REJECTED, WRONG_ACTION, DUPLICATE_ACTION = range(6)
_OUTCOME_OF_STATE = (
    "success",
    "silent_failure",
    "escalated",
    "escalated",
    "wrong_action",
    "duplicate_action",
)


@dataclass
class Played:
    """How a block ended in each run that reached it. The state counts the block's own errors only."""

    state: Ints
    lasting: Mask
    acted: Mask

    @classmethod
    def right(cls, count: int) -> Self:
        return cls(np.full(count, RIGHT), np.zeros(count, bool), np.zeros(count, bool))

    def add(self, rows: Ints, part: "Played") -> None:
        np.maximum.at(self.state, rows, part.state)
        self.lasting[rows[part.lasting]] = True
        self.acted[rows[part.acted]] = True

    def of(self, rows: Mask | Ints) -> "Played":
        return Played(self.state[rows], self.lasting[rows], self.acted[rows])


class Batch:
    """A batch of runs, played when it is made. Its arrays have an entry for each run.

    In every method, `runs` are those that reached the block, and `wrong` says whose work came in wrong.
    """

    def __init__(self, flow: Workflow, count: int, dice: np.random.Generator, *, count_calls: bool) -> None:
        self._dice, self._correlation, self._count_calls = dice, flow.correlation, count_calls
        self._defaults = flow.repeats
        self._paths: dict[Address, Ints] = defaultdict(lambda: np.full(count, _UNDRAWN))
        self._difficulty = dice.standard_normal(count)
        self.cost, self.seconds, self.wall_seconds = np.zeros((3, count))
        self.calls: dict[Address, NDArray[np.int32]] = defaultdict(lambda: np.zeros(count, np.int32))
        ending = self._group(flow, (0,), np.arange(count), np.zeros(count, bool))
        self.outcome = np.array([OUTCOMES.index(name) for name in _OUTCOME_OF_STATE], np.int8)[ending.state]

    def _group(self, node: Node, at: Address, runs: Ints, wrong: Mask) -> Played:
        """The blocks of one body, fallback, path or lane, in order."""
        ending = Played.right(len(runs))
        for position, block in enumerate(node.groups[at[-1]]):
            left = block.repeat
            while left and len(going := np.flatnonzero(ending.state <= WRONG)):
                between_batches.get()()
                reached = (*at, position), runs[going], wrong[going] | (ending.state[going] == WRONG)
                # Many copies of a step at once, or a million of them would each cost a round of Python.
                copies = min(left, BATCH // len(going)) if isinstance(block, Step) else 1
                alike = (
                    block
                    if copies == block.repeat or not isinstance(block, Step)
                    else block.replace(repeat=copies)
                )
                if block.repeat > 1 and block.groups:
                    self._forget_paths((*at, position), runs[going])
                ending.add(going, self.RULES[block.kind](self, alike, *reached))
                left -= copies
        return ending

    def _forget_paths(self, at: Address, runs: Ints) -> None:
        """A new copy of a block draws the paths in it afresh."""
        for address, taken in self._paths.items():
            if address[: len(at)] == at:
                taken[runs] = _UNDRAWN

    def _repeating(self, block: Block, key: str) -> float:
        stated: float | None = getattr(block, key)
        return self._defaults[key] if stated is None else stated

    def _steps(self, step: Step, at: Address, runs: Ints, wrong: Mask) -> Played:
        """Copies of a step in a row. Arrays have a row for each copy and a column for each run."""
        shape = step.repeat, len(runs)
        p = self._p_on_task(step, runs)
        lasting_chance = (1 - p) * self._repeating(step, "systematic")
        roll = self._dice.random(shape)
        lasting, failed = roll < lasting_chance, roll < 1 - p
        samples = np.full(shape, step.votes)
        if step.votes > 1:
            by_chance = ~lasting
            mendable = np.divide(p, 1 - lasting_chance, out=np.zeros_like(p), where=lasting_chance < 1)
            each_right = np.broadcast_to(mendable.clip(max=1), shape)[by_chance]
            failed[by_chance], samples[by_chance] = self._vote(each_right, step.votes)

        state = np.full(shape, RIGHT)
        state[failed] = np.where(self._happens(step.loud, int(failed.sum())), RAISED, WRONG)
        acted = np.zeros(shape, bool)
        if step.irreversible:
            state[wrong | (state == WRONG)] = WRONG_ACTION
            acted = self._dice.random(shape) >= step.idempotent

        ran = np.ones(shape, bool)
        ran[1:] = np.logical_and.accumulate(state[:-1] <= WRONG)
        self._pay(step, runs, (samples * ran).sum(axis=0))
        if self._count_calls:
            self.calls[at][runs] += ran.sum(axis=0)
        return Played(*((each * ran).max(axis=0) for each in (state, lasting, acted)))

    def _vote(self, each_right: Floats, margin: int) -> tuple[Mask, Ints]:
        """Whether the wrong answer won each vote, and after how many samples."""
        lead, samples = np.zeros((2, len(each_right)), np.int64)
        undecided = np.arange(len(each_right))
        while len(undecided):
            # No fewer samples than these can settle it, so they are drawn together.
            more = margin - abs(lead[undecided])
            lead[undecided] += 2 * self._dice.binomial(more, each_right[undecided]) - more
            samples[undecided] += more
            undecided = undecided[abs(lead[undecided]) < margin]
        return lead < 0, samples

    def _gate(self, gate: Gate, at: Address, runs: Ints, wrong: Mask) -> Played:
        ending = Played.right(len(runs))
        stuck_as = np.full(len(runs), RIGHT)
        trying = np.arange(len(runs))
        side_by_side = self._all_attempts(gate, at, runs, wrong) if gate.at_once else []
        catch, false_alarm = np.full(len(runs), gate.catch), np.full(len(runs), gate.false_alarm)
        if same_verdict := self._repeating(gate, "same_verdict"):
            settled = self._happens(same_verdict, len(runs))
            for chance in (catch, false_alarm):
                chance[settled] = self._happens(chance, len(runs))[settled]
        for retries_left in range(gate.retries, -1, -1):
            if gate.at_once:
                attempt = side_by_side.pop().of(trying)
            else:
                attempt = self._group(gate, (*at, 0), runs[trying], wrong[trying])
            state = attempt.state = np.where(attempt.state == RIGHT, stuck_as[trying], attempt.state)

            checked = state <= WRONG
            self._pay(gate, runs[trying[checked]], not gate.at_once)
            past_mending = checked & wrong[trying] & gate.sees_earlier
            alarm = np.where(past_mending | (state == WRONG), catch[trying], false_alarm[trying])
            flagged = (state == RAISED) | (checked & self._happens(alarm, len(trying)))
            if gate.keep_last and not retries_left:
                flagged &= past_mending
            again = flagged & ~past_mending & bool(retries_left or gate.fallback)
            discarded = again & ~attempt.acted

            sticks = discarded & attempt.lasting & (stuck_as[trying] == RIGHT)
            stuck_as[trying[sticks]] = state[sticks]
            state[flagged] = np.where(again[flagged], DUPLICATE_ACTION, RAISED)
            ending.add(trying[~discarded], attempt.of(~discarded))
            trying = trying[discarded]
            if not len(trying):
                break
        else:
            ending.add(trying, self._group(gate, (*at, 1), runs[trying], wrong[trying]))
        ending.lasting = (ending.lasting | (stuck_as != RIGHT)) & (ending.state != RIGHT)
        return ending

    def _all_attempts(self, gate: Gate, at: Address, runs: Ints, wrong: Mask) -> list[Played]:
        attempts = []
        for _ in self._side_by_side(1 + gate.retries, runs):
            attempts.append(self._group(gate, (*at, 0), runs, wrong))
            self._pay(gate, runs, 1)
        return attempts

    def _side_by_side(self, count: int, runs: Ints) -> Iterator[int]:
        """Each turn of the loop starts at the same time, and the clock ends at the slowest."""
        start, finish = self.wall_seconds[runs], self.wall_seconds[runs]
        for index in range(count):
            self.wall_seconds[runs] = start
            yield index
            finish = np.maximum(finish, self.wall_seconds[runs])
        self.wall_seconds[runs] = finish

    def _revise(self, critic: Revise, at: Address, runs: Ints, wrong: Mask) -> Played:
        work = self._group(critic, (*at, 0), runs, wrong)

        def flagged_among(seen: Ints) -> Ints:
            self._pay(critic, runs[seen], 1)
            alarm = np.where(work.state[seen] == WRONG, critic.catch, critic.false_alarm)
            return seen[self._happens(alarm, len(seen))]

        back = np.flatnonzero(work.state <= WRONG)
        for done in range(critic.rounds):
            back = flagged_among(back)
            self._spend(runs[back], critic.revision_cost, critic.revision_seconds)
            mends = (critic.later_fixes or 0) if done else critic.fixes
            is_right = self._happens(np.where(work.state[back] == WRONG, mends, 1 - critic.breaks), len(back))
            work.state[back] = np.where(is_right, RIGHT, WRONG)
            work.lasting[back[is_right]] = False
        if not critic.keep_last:
            work.state[flagged_among(back)] = RAISED
        return work

    def _handoff(self, handoff: Block, at: Address, runs: Ints, wrong: Mask) -> Played:
        ending = Played.right(len(runs))
        ending.state[:] = REJECTED
        return ending

    def _approval(self, approval: Approval, at: Address, runs: Ints, wrong: Mask) -> Played:
        asked = ~self._happens(approval.skipped, len(runs))
        if approval.sample < 1:
            asked &= self._happens(approval.sample, len(runs))
        self._pay(approval, runs[asked], 1)
        rejects = self._happens(np.where(wrong, approval.catch, approval.false_alarm), len(runs))
        ending = Played.right(len(runs))
        ending.state[asked & rejects] = REJECTED
        return ending

    def _loop(self, loop: Loop, at: Address, runs: Ints, wrong: Mask) -> Played:
        p = self._p_on_task(loop, runs)
        slips, just_slipped = np.zeros(len(runs), np.int64), np.zeros(len(runs), bool)
        for turn in range(1, loop.turns + 1):
            just_slipped = ~self._happens(p - loop.drift * just_slipped, len(runs))
            slips += just_slipped
            if loop.reground_every and turn % loop.reground_every == 0:
                recovers = self._happens(loop.recover or 0, len(runs)) & (slips < loop.derail_after)
                slips[recovers], just_slipped[recovers] = 0, False
        self._pay(loop, runs, loop.turns)
        self.cost[runs] += loop.regroundings * loop.reground_cost
        if self._count_calls:
            self.calls[at][runs] += loop.turns
        derailed = slips >= loop.derail_after
        lasting = derailed & self._happens(self._repeating(loop, "systematic"), len(runs))
        return Played(np.where(derailed, WRONG, RIGHT), lasting, np.zeros(len(runs), bool))

    def _branch(self, branch: Branch, at: Address, runs: Ints, wrong: Mask) -> Played:
        shares = np.array([path.share for path in branch.paths])
        taken = self._dice.choice(len(shares), len(runs), p=shares / shares.sum())
        if not branch.redrawn:
            kept = self._paths[at]
            taken = kept[runs] = np.where(kept[runs] == _UNDRAWN, taken, kept[runs])
        ending = Played.right(len(runs))
        for path in np.unique(taken).tolist():
            rows = np.flatnonzero(taken == path)
            ending.add(rows, self._group(branch, (*at, path), runs[rows], wrong[rows]))
        return ending

    def _parallel(self, parallel: Parallel, at: Address, runs: Ints, wrong: Mask) -> Played:
        pick = 1 if parallel.pick is None else parallel.pick
        return self._lanes(parallel, range(len(parallel.lanes)), pick, at, runs, wrong)

    def _for_each(self, job: ForEach, at: Address, runs: Ints, wrong: Mask) -> Played:
        return self._lanes(job, [0] * job.items, 1, at, runs, wrong)

    def _lanes(
        self,
        block: Parallel | ForEach,
        groups: Sequence[int],
        pick: float,
        at: Address,
        runs: Ints,
        wrong: Mask,
    ) -> Played:
        ending = Played.right(len(runs))
        right_lanes, wrong_lanes = np.zeros((2, len(runs)), np.int64)
        for index in self._side_by_side(len(groups), runs):
            going = np.flatnonzero(ending.state <= RAISED)
            if isinstance(block, ForEach):
                self._forget_paths(at, runs[going])
            lane = self._group(block, (*at, groups[index]), runs[going], wrong[going])
            ending.add(going, lane)
            right_lanes[going] += lane.state == RIGHT
            wrong_lanes[going] += lane.state == WRONG

        picks_well = self._happens(pick, len(runs))
        over = ending.state > RAISED
        too_few_finish = right_lanes + wrong_lanes < block.needed
        merged_wrong = (right_lanes < block.needed) | ((wrong_lanes > 0) & ~picks_well)
        ending.state = np.select([over, too_few_finish, merged_wrong], [ending.state, RAISED, WRONG], RIGHT)
        ending.lasting &= ending.state != RIGHT
        return ending

    def _p_on_task(self, work: Work, runs: Ints) -> Floats:
        rho = self._correlation
        if not (rho and work.model_driven):
            return np.array([work.p])
        return ndtr((ndtri(float(work.p)) - rho**0.5 * self._difficulty[runs]) / np.sqrt(1 - rho))  # type: ignore[no-any-return]

    def _happens(self, chance: float | Floats, count: int) -> Mask:
        return self._dice.random(count) < chance

    def _pay(self, block: Priced, runs: Ints, times: int | Ints) -> None:
        self._spend(runs, block.cost * times, block.seconds * times)

    def _spend(self, runs: Ints, cost: ArrayLike, seconds: ArrayLike) -> None:
        np.add.at(self.cost, runs, cost)
        for clock in (self.seconds, self.wall_seconds):
            np.add.at(clock, runs, seconds)

    RULES: ClassVar[dict[str, Callable[["Batch", Any, Address, Ints, Mask], Played]]] = {
        "model": _steps,
        "code": _steps,
        "human": _steps,
        "loop": _loop,
        "approval": _approval,
        "handoff": _handoff,
        "gate": _gate,
        "revise": _revise,
        "branch": _branch,
        "parallel": _parallel,
        "for_each": _for_each,
    }
