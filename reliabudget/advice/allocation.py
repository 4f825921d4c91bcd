"""The `p` that each step needs, for the workflow to meet its target."""

import math
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq

from reliabudget.analysis.assessment import Assessment, assess
from reliabudget.analysis.compounding import meets
from reliabudget.analysis.outcomes import success
from reliabudget.design.arguments import guarded
from reliabudget.design.blocks import REQUIREMENT, Block, Check, Work, Workflow
from reliabudget.design.edits import Address, numbering, rewrite, walk
from reliabudget.design.errors import InputError, nearest, quoted
from reliabudget.design.estimate import Estimate
from reliabudget.design.values import Choice, argument, written
from reliabudget.model.evaluator import Evaluation
from reliabudget.model.exits import Array, ends_right
from reliabudget.model.tasks import Tasks, average, tolerance
from reliabudget.words import listed, named, percent, percents_apart

METHODS = {
    "equal": "One p for all, even below today's",
    "proportional": "Every step's spend shrinks by the same factor",
    "least_change": "Lift the weakest steps to one level",
    "least_effort": "Least work in all, where each nine costs ten times the last",
}

Family = Callable[[float], Array]
"""Each step's `p` for a setting of one dial, which runs from -80 (all at their best) to 0."""


class OutOfReach(InputError):
    """No allocation meets the target. `best` is the success with the adjustable steps at their best."""

    def __init__(self, message: str, best: float = 0) -> None:
        super().__init__(message)
        self.best = best


class Allowance(NamedTuple):
    """One step, today and as allocated."""

    address: Address
    name: str
    p: float
    needs: float
    spend: float
    allowed: float

    @property
    def needs_in_words(self) -> str:
        """Rounded up, so that typing it meets the target."""
        return percent(self.needs, 2, up=True)


class _Problem:
    def __init__(self, flow: Workflow, adjustable: Collection[Address]) -> None:
        self.flow = flow
        self.steps = {at: block for at, block in walk(flow) if at in adjustable and isinstance(block, Work)}
        self.today = np.array([step.p for step in self.steps.values()], dtype=float)
        self.cap = np.array(
            [1 if step.p_max is None else step.p_max for step in self.steps.values()], dtype=float
        )
        self.best = np.maximum(self.today, self.cap)
        # Aim a hair high, so that the result meets the target however it is evaluated.
        self.goal = flow.target + min(tolerance(flow), (1 - flow.target) / 100)

    def with_p(self, ps: Array, labelled: bool = False) -> Workflow:
        wanted = dict(zip(self.steps, ps.tolist(), strict=True))

        def assign(address: Address, block: Block) -> Block:
            if not isinstance(block, Work) or wanted.get(address, block.p) == block.p:
                return block
            if not labelled:
                return block.replace(p=Estimate(wanted[address]))
            return block.replace(p=block.p.moved_to(wanted[address], REQUIREMENT, f"was {written(block.p)}"))

        return rewrite(self.flow, assign)

    def raised(self, ps: Array) -> Array:
        return np.clip(ps, self.today, self.best)

    def solve(self, family: Family) -> Array:
        """The least demanding member of a family that meets the target."""
        enough = [-80.0]

        def overspend(dial: float) -> float:
            chance = success(self.with_p(family(dial)))
            if chance >= self.goal:
                enough.append(dial)
            return math.log(math.log(min(max(chance, 1e-300), 1 - 1e-16)) / math.log(self.goal))

        # Most answers lie near the top of the dial, so the bracket is sought from there.
        high = 0.0
        for low in (0.0, -3.0, -9.0, -27.0, -80.0):
            if overspend(low) <= 0:
                if low < high:
                    brentq(overspend, low, high, xtol=1e-10)
                break
            high = low
        return family(max(enough))

    def pull(self, ps: Array) -> tuple[float, Array]:
        """The workflow's spend, and how fast it falls as each step's `p` rises."""
        flow, numbers = self.with_p(ps), numbering(self.flow)

        def nudge(p: Array) -> Array:
            return 1e-4 * np.minimum(p, np.maximum(1 - p, 1e-9))

        def measure(tasks: Tasks) -> Array:
            evaluation = Evaluation(flow.groups, tasks, retune=lambda p: p - nudge(p))
            rows = np.searchsorted(evaluation.changed.change, [numbers[address] for address in self.steps])
            return np.vstack([ends_right(evaluation.exits), ends_right(evaluation.changed.exits)[rows]])

        spends = -np.log(np.maximum(average(flow, measure), 1e-300))
        return spends[0], np.maximum((spends[1:] - spends[0]) / np.maximum(nudge(ps), 1e-300), 1e-30)


def _least_effort(problem: _Problem) -> Family:
    """At the optimum, a little more effort buys the same at every step: (1 − p)² ∝ effort × (1 − p today) / pull.

    The pulls depend on the answer, so they are refined in turn. Each is damped once it starts to swing.
    """
    weight = np.array([step.effort for step in problem.steps.values()]) * (1 - problem.today)

    def family_for(pull: Array) -> Family:
        shape = np.sqrt(weight / pull)
        shape /= shape[pull > 1e-30].max(initial=1e-300)
        return lambda dial: problem.raised(
            1 - shape * math.exp(1.5 * dial + 30) if dial > -80 else problem.best
        )

    ps = problem.solve(family_for(np.ones_like(weight)))
    spend, pull = problem.pull(ps)
    used, last_move, damping = pull, np.zeros_like(pull), np.full_like(pull, 0.8)
    for _ in range(60):
        family = family_for(used)
        dials = -80.0, 0.0
        for _ in range(50):  # Against the linear estimate of spend, which costs no evaluation.
            middle = sum(dials) / 2
            over = spend + pull @ (ps - family(middle)) > -math.log(problem.goal)
            dials = (dials[0], middle) if over else (middle, dials[1])
        before, ps = ps, family(dials[0])
        if np.allclose(1 - ps, 1 - before, rtol=3e-4, atol=0):
            break
        spend, pull = problem.pull(ps)
        move = np.log(pull / used)
        damping = np.where(move * last_move < -0.5 * last_move**2, damping / 2, damping)
        used, last_move = used * np.exp(damping * move), move
    return family_for(used)


def _family(problem: _Problem, method: str) -> Family:
    if method == "equal":
        return lambda dial: np.minimum(1 - math.exp(dial), problem.cap)
    if method == "least_change":
        return lambda dial: problem.raised(np.array(1 - math.exp(dial)))
    if method == "proportional":
        return lambda dial: problem.raised(np.maximum(problem.today, 1e-12) ** math.exp(dial))
    return _least_effort(problem)


def _out_of_reach(problem: _Problem, best: Workflow) -> OutOfReach:
    result = assess(best)
    spenders = sorted((line for line in result.lines if line.own), key=lambda line: -line.own)[:3]

    def why(address: Address, block: Block) -> str:
        if isinstance(block, Work):
            return f"{'at its best,' if address in problem.steps else 'pinned at'} {percent(block.p)}"
        return "false alarms" if isinstance(block, Check) else f"{block.in_brief()}, by design"

    blockers = listed([f"{named(line.block.name)} ({why(line.address, line.block)})" for line in spenders])
    improvable = [named(line.block.name) for line in spenders if any(line.block.chances())]
    those = "those" if len(improvable) == len(spenders) else listed(improvable)
    remedy = f"Free or improve {those}, add a gate, or lower the target" if improvable else "Lower the target"
    return OutOfReach(
        f"The {percent(best.target, 6)} target is out of reach: the best is "
        f"{percents_apart(result.figures['success'], best.target)[0]}. What blocks it: {blockers}. {remedy}.",
        result.figures["success"],
    )


def adjustable_by_default(flow: Workflow) -> set[Address]:
    return {at for at, block in walk(flow) if block.model_driven}


def allocate_among(flow: Workflow, method: str, adjustable: Collection[Address]) -> Workflow:
    method = argument("method", method, Choice(tuple(METHODS)))
    problem = _Problem(flow, adjustable)
    if (method != "equal" or not problem.steps) and meets(success(flow), flow.target):
        return flow
    best = problem.with_p(problem.cap if method == "equal" else problem.best)
    if not meets(success(best), flow.target):
        # A step whose raises reach a good fallback does harm by improving, so it is left alone.
        harmful = {line.address for line in assess(flow).lines if line.gain_if_perfect < -1e-12}
        if harmful & problem.steps.keys():
            return allocate_among(flow, method, problem.steps.keys() - harmful)
        raise _out_of_reach(problem, best)
    return problem.with_p(problem.solve(_family(problem, method)), labelled=True)


@guarded
def allocate(
    flow: Workflow, method: str = "equal", *, pin: Iterable[str] = (), free: Iterable[str] = ()
) -> Workflow:
    """The workflow with each adjustable step's `p` set to what the target requires of it.

    Model steps and loops are adjustable. Raises `OutOfReach` if nothing is enough.

    flow: the design.
    method: "equal", "proportional", "least_change" or "least_effort". docs/improving.md defines them.
    pin: names of steps to leave as they are.
    free: names of other steps to adjust too.

    >>> flow = rb.Workflow(target=0.81, steps=[rb.Model("Read", p=0.7), rb.Model("Write", p=0.8)])
    >>> [(round(step.p, 3), step.basis) for step in rb.allocate(flow).steps]
    [(0.9, 'required'), (0.9, 'required')]
    """
    steps = {at: block.name for at, block in walk(flow) if isinstance(block, Work)}

    def called(names: Iterable[str]) -> set[Address]:
        wanted = {names} if isinstance(names, str) else set(names)
        if unknown := sorted(map(str, wanted - set(steps.values()))):
            raise InputError(
                f"No step is called {quoted(unknown[0])}. {nearest(unknown[0], set(steps.values()))}"
            )
        return {at for at, name in steps.items() if name in wanted}

    return allocate_among(flow, method, (adjustable_by_default(flow) | called(free)) - called(pin))


def allowances(today: Workflow | Assessment, allocated: Workflow) -> list[Allowance]:
    result = assess(today) if isinstance(today, Workflow) else today
    pairs = zip(result.lines, assess(allocated).lines, strict=True)
    return [
        Allowance(now.address, now.block.name, now.block.p, then.block.p, now.spend, then.spend)
        for now, then in pairs
        if isinstance(now.block, Work) and isinstance(then.block, Work)
    ]
