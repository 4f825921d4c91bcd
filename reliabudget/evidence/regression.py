"""Whether pass^k has dropped beyond noise, between two sets of runs on the same tasks."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from reliabudget.design.arguments import guarded
from reliabudget.design.errors import InputError, quoted
from reliabudget.design.values import argument
from reliabudget.evidence.difficulty import Difficulty
from reliabudget.evidence.figures import Counts, Figure, K, all_of, mean_over_tasks
from reliabudget.evidence.notes import WithNotes
from reliabudget.evidence.runs import Runs, pass_hat_name
from reliabudget.words import percent, plural, points

FALSE_ALARMS = 0.05
POWER = 0.8

_FEWEST_PAIRS = math.ceil(-math.log2(FALSE_ALARMS))
_SHUFFLES = 19_999
_POWER_EVALS, _POWER_TASKS = 400, 500


@dataclass(frozen=True, eq=False, repr=False)
class Regression(WithNotes):
    """pass^k `before` and `after`, on the tasks that have k trials in both.

    regressed: whether the `change` is a drop beyond noise, which is when `p_value` is at most 5%.
    detectable_drop: the drop that runs like these would detect 80% of the time, or None if there is none.
    fell_most: a row for each task that fell, worst first: `task`, `before`, `after`, `change`, and its
        passes of trials `was` and `now`.
    only_new, only_baseline: the tasks that have no partner.
    """

    k: int
    regressed: bool
    before: Figure
    after: Figure
    change: float
    p_value: float
    detectable_drop: float | None
    fell_most: pd.DataFrame
    only_new: tuple[str, ...]
    only_baseline: tuple[str, ...]
    notes: tuple[str, ...]

    @property
    def summary(self) -> str:
        return (
            f"{'Regression' if self.regressed else 'No drop beyond noise'}: pass^{self.k} went from "
            f"{percent(self.before)} to {percent(self.after)} ({points(self.change)}) on "
            f"{plural(self.before.tasks, 'paired task')}, p = {self.p_value:.2g}."
        )

    def lines(self) -> list[str]:
        lines = [self.summary, f"Baseline {self.before.sentence}", f"New {self.after.sentence}"]
        return (
            [*lines, "Fell most (only a lead, since many tasks move by chance):"]
            if self.table_rows()
            else lines
        )

    def table_rows(self) -> list[tuple[str, str]]:
        return [(str(row.task), f"{row.was} → {row.now}") for row in self.fell_most.head(5).itertuples()]


@guarded
def regression_gate(new: Runs, baseline: Runs, k: int = 1) -> Regression:
    """A one-sided paired permutation test of pass^k, which raises at most 5% false alarms.

    Choose k beforehand: trying several raises more.

    new, baseline: runs of the same tasks, which are paired by id.
    k: the k of pass^k.

    >>> def runs(passes):
    ...     return rb.read_runs(("task,n,successes" + "".join(f"\\n{t},4,{passes}" for t in range(8))).encode())
    >>> rb.regression_gate(runs(2), runs(4), k=2).regressed
    True
    """
    k = argument("k", k, K)
    columns = ["task", "passes", "trials"]
    shared = new.by_task[columns].merge(baseline.by_task[columns], on="task", suffixes=("", "_before"))
    pairs = shared[(shared["trials"] >= k) & (shared["trials_before"] >= k)].sort_values("task")
    counts = pairs[["passes_before", "trials_before", "passes", "trials"]].to_numpy(np.int64)
    _check_can_fail(counts, len(shared), k)
    before, after = all_of(k, counts[:, 0], counts[:, 1]), all_of(k, counts[:, 2], counts[:, 3])
    p_value, detectable = chance_of_drop(counts, k), detectable_drop(counts, k)
    only_new, only_baseline = (
        tuple(tasks[~tasks.isin(shared["task"])]) for tasks in (new.by_task["task"], baseline.by_task["task"])
    )
    notes = [
        f"Even a fall to 0% would be detected less than {POWER:.0%} of the time. Add tasks."
        if detectable is None
        else f"A drop of about {points(detectable).lstrip('+')} would be detected {POWER:.0%} of the time."
    ]
    for tasks, where in ((only_new, "the new runs"), (only_baseline, "the baseline")):
        if tasks:
            some = ", ".join(map(quoted, tasks[:3])) + (", …" if len(tasks) > 3 else "")
            notes.append(f"{plural(len(tasks), 'task')} only in {where} left out: {some}.")
    if short := len(shared) - len(pairs):
        notes.append(f"{plural(short, 'task')} with fewer than {k} trials on one side left out.")
    notes += [
        f"{side}: {note}" for side, runs in (("Baseline", baseline), ("New", new)) for note in runs.notes
    ]
    moves = pairs[["task"]].assign(before=before, after=after, change=after - before)
    moves["was"] = pairs["passes_before"].astype(str) + "/" + pairs["trials_before"].astype(str)
    moves["now"] = pairs["passes"].astype(str) + "/" + pairs["trials"].astype(str)
    return Regression(
        k,
        p_value <= FALSE_ALARMS,
        mean_over_tasks(pass_hat_name(k), before, int(counts[:, 1].sum())),
        mean_over_tasks(pass_hat_name(k), after, int(counts[:, 3].sum())),
        float(np.mean(after - before)),
        p_value,
        detectable,
        moves[after < before].sort_values("change", kind="stable", ignore_index=True),
        only_new,
        only_baseline,
        tuple(notes),
    )


def _check_can_fail(counts: Counts, shared: int, k: int) -> None:
    can_fall = int((counts[:, 0] >= k).sum())
    if can_fall >= _FEWEST_PAIRS:
        return
    if shared < _FEWEST_PAIRS:
        found = f"The runs have {plural(shared, 'task')} in common. Add tasks, or check that their ids agree."
    elif len(counts) < _FEWEST_PAIRS:
        found = f"{len(counts)} of those in common have {k} trials on both sides. Lower k or run more trials."
    else:
        found = (
            f"{can_fall} of those in common have a pass^{k} above 0 in the baseline. Lower k or add tasks."
        )
    raise InputError(
        f"The gate could never fail: it needs {_FEWEST_PAIRS} paired tasks that can fall. {found}"
    )


def chance_of_drop(counts: Counts, k: int, shuffles: int = _SHUFFLES) -> float:
    """The p-value, from a row a task: passes and trials before, then after. The shuffles are seeded.

    A task's two results are swapped at random. Where its numbers of trials differ, they are not alike even
    with no change, so its trials are dealt out afresh instead.
    """
    random = np.random.default_rng(0)
    drops = all_of(k, counts[:, 0], counts[:, 1]) - all_of(k, counts[:, 2], counts[:, 3])
    even, shuffled = counts[:, 1] == counts[:, 3], np.zeros(shuffles)
    for size, tasks in zip(*np.unique(np.abs(drops[even]), return_counts=True), strict=True):
        shuffled += size * (2 * random.binomial(tasks, 0.5, shuffles) - tasks)
    uneven = np.column_stack([counts[:, 0] + counts[:, 2], counts[:, 1], counts[:, 3]])[~even]
    for (passes, old, new), tasks in zip(*np.unique(uneven, axis=0, return_counts=True), strict=True):
        dealt = np.arange(max(0, passes - new), min(passes, old) + 1)
        sizes = all_of(k, dealt, np.full_like(dealt, old)) - all_of(
            k, passes - dealt, np.full_like(dealt, new)
        )
        ways = -special.betaln(dealt + 1, old - dealt + 1) - special.betaln(
            passes - dealt + 1, new - passes + dealt + 1
        )
        shuffled += random.multinomial(tasks, special.softmax(ways), shuffles) @ sizes
    return float((1 + np.sum(shuffled >= drops.sum() - 1e-9)) / (1 + shuffles))


def detectable_drop(counts: Counts, k: int) -> float | None:
    """By simulation: tasks like the baseline's all lose the same share of their pass rate, until it shows."""
    random = np.random.default_rng(0)
    # One trial a task does not show how far tasks differ, but the two sets together do.
    passes, trials = (counts[:, :2] if counts[:, 1].max() > 1 else counts[:, :2] + counts[:, 2:]).T
    fit, sample = Difficulty(passes, trials), random.permutation(len(counts))[:_POWER_TASKS]
    shape = (_POWER_EVALS, len(sample))
    rates = random.beta(fit.a + passes[sample], fit.b + (trials - passes)[sample], shape)
    old, new = (np.broadcast_to(counts[sample, column], shape) for column in (1, 3))
    before = all_of(k, random.binomial(old, rates), old)

    def detected(kept: float) -> bool:
        drops = before - all_of(k, np.random.default_rng(1).binomial(new, kept * rates), new)
        # The test's normal approximation, corrected for continuity.
        step = np.where(drops == 0, 1, np.abs(drops)).min(axis=1)
        noise = special.ndtri(1 - FALSE_ALARMS) * np.sqrt((drops**2).sum(axis=1))
        return bool(np.mean(drops.sum(axis=1) - step > noise) >= POWER)

    if not detected(0):
        return None
    low, high = 0.0, 1.0
    for _ in range(11):
        middle = (low + high) / 2
        low, high = (middle, high) if detected(middle) else (low, middle)
    return float(np.mean(rates**k) * (1 - low**k) * math.sqrt(len(sample) / len(counts)))
