"""Repeated trials of tasks, and the figures that they give."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from reliabudget.design.errors import InputError
from reliabudget.design.values import argument
from reliabudget.evidence.difficulty import Difficulty
from reliabudget.evidence.figures import LEVEL, Counts, Figure, Floats, K, all_of, mean_over_tasks
from reliabudget.evidence.notes import WithNotes, with_notes
from reliabudget.words import plural

ALL_PASS = "pass^k: all k trials pass"
ANY_PASS = "pass@k: at least one of k passes"
FORECAST = "forecast of pass^k"
INDEPENDENT = "pass^1 to the power k"


def pass_hat_name(k: int) -> str:
    return "pass^1 (one trial passes)" if k == 1 else f"pass^{k} (all {k} pass)"


@dataclass(frozen=True, eq=False, repr=False)
class Runs(WithNotes):
    """One system's results. Every figure is a mean over tasks, so each task weighs the same.

    by_task: a row a task, with its `trials` and `passes`, and its `length` and policy counts where known.
    failures: a row a category, with its `failures` and their `share`.
    errored: the trials that errored or had no score, whether counted as failures or dropped.
    system: the value of each column that tells systems apart.
    notes: all that was assumed or left out in reading.
    """

    name: str
    by_task: pd.DataFrame
    failures: pd.DataFrame
    errored: int
    system: Mapping[str, str]
    notes: tuple[str, ...]

    @property
    def tasks(self) -> int:
        return len(self.by_task)

    @property
    def trials(self) -> int:
        return int(self._column("trials").sum())

    @property
    def most_trials(self) -> int:
        """The largest k that can be measured."""
        return int(self._column("trials").max())

    @property
    def comparable_k(self) -> int:
        """The largest k that nine tasks in ten have trials for. Tables and charts of pass^k stop there."""
        return min(int(np.sort(self._column("trials"))[self.tasks // 10]), K.most)

    @property
    def comparable(self) -> "Runs":
        """The tasks that reach `comparable_k`, on which a table of pass^k rests."""
        alike, note = self._reaching(self.comparable_k)
        return replace(alike, notes=(*self.notes, note)) if note else self

    @property
    def always(self) -> int:
        """How many tasks passed every trial."""
        return int((self._column("passes") == self._column("trials")).sum())

    @property
    def never(self) -> int:
        return int((self._column("passes") == 0).sum())

    @property
    def sometimes(self) -> int:
        return self.tasks - self.always - self.never

    @property
    def success(self) -> Figure:
        """How often the final state was right, however it was reached: pass^1."""
        return replace(self.pass_hat(1), name="success")

    @property
    def compliance(self) -> Figure | None:
        """How often policy was followed, whatever the outcome. None where it was not graded."""
        return self._policy_figure("policy compliance", "complied")

    @property
    def compliant_success(self) -> Figure | None:
        return self._policy_figure("success within policy", "compliant_passes")

    def pass_hat(self, k: int, level: float = 0.95) -> Figure:
        """pass^k, the chance that k trials of a task all pass: the mean of C(passes, k) / C(trials, k)."""
        k, passes, trials, note = self._with_trials(k)
        return self._mean(pass_hat_name(k), all_of(k, passes, trials), int(trials.sum()), level, note)

    def pass_at(self, k: int, level: float = 0.95) -> Figure:
        """pass@k, the chance that any of k trials passes: the mean of 1 − C(failures, k) / C(trials, k)."""
        k, passes, trials, note = self._with_trials(k)
        name = f"pass@{k} (at least one of {k} passes)"
        return self._mean(name, 1 - all_of(k, trials - passes, trials), int(trials.sum()), level, note)

    def figures(self, ks: Iterable[int], level: float = 0.95) -> list[Figure]:
        """pass^k at each of these ks, and then pass@k at those above 1, fit to be shown side by side.

        All are of the same tasks: those with trials enough for the largest k. Each says so, if any has not.
        """
        ks = sorted({argument("k", k, K) for k in ks})
        alike, note = self._reaching(max(ks, default=1))
        figures = [alike.pass_hat(k, level) for k in ks] + [alike.pass_at(k, level) for k in ks if k > 1]
        return [replace(figure, note=note) for figure in figures]

    def forecast(self, k: int, level: float = 0.95) -> Figure:
        """pass^k for any k, predicted from a beta distribution fitted to the tasks' pass rates."""
        k, level = argument("k", k, K), float(argument("level", level, LEVEL))
        if self.most_trials < 2:
            raise InputError(
                f"{self.name} has one trial a task. A forecast needs two or more, to see difficulty."
            )
        low, high = self._difficulty.pass_hat_range(k, level)
        note = (
            "A forecast, not a measurement: it assumes that the tasks' pass rates follow a beta distribution."
        )
        value, last = self._difficulty.pass_hat(k), self.comparable_k
        if k > last and value > (measured := self.pass_hat(last).value):
            value, low = measured, min(low, measured)
            note += f" It is held to the measured pass^{last}, since pass^k cannot rise with k."
        return Figure(
            value, f"forecast of pass^{k}", low, high, level, self.tasks, self.trials, note, self.notes
        )

    def curve(self, up_to: int | None = None, level: float = 0.95) -> pd.DataFrame:
        """A row for each `measure` at each `k`, with the fields of its `Figure`.

        pass^k and pass@k run to `comparable_k`, on the same tasks, and the forecast from there `up_to` any k.
        Beside them is what pass^k would be if all tasks were equally hard. A long curve is thinned to 40 ks.
        """
        last = argument("up_to", self.comparable_k if up_to is None else up_to, K)
        measured = min(last, self.comparable_k)
        alike, note = self._reaching(measured)
        ks = (
            range(1, last + 1)
            if last <= 40
            else np.unique(np.geomspace(1, last, 40).round().astype(int)).tolist()
        )
        once, rows = replace(alike.pass_hat(1, level), note=note), []
        for k in ks:
            powers = {"value": once**k, "low": once.low**k, "high": once.high**k}
            figures = {INDEPENDENT: replace(once, name=f"pass^1 to the power {k}", **powers)}  # type: ignore[arg-type]
            if k <= measured:
                found = {ALL_PASS: alike.pass_hat(k, level), ANY_PASS: alike.pass_at(k, level)}
                figures = {measure: replace(figure, note=note) for measure, figure in found.items()} | figures
            elif self.most_trials > 1:
                figures = {FORECAST: self.forecast(k, level)} | figures
            rows += [{"k": k, "measure": measure, **figure.row} for measure, figure in figures.items()]
        return with_notes(pd.DataFrame(rows), filter(None, [note, self.beyond_comparable, *self.notes]))

    @property
    def beyond_comparable(self) -> str:
        """A note on why tables stop short of the most trials, if they do."""
        k, more = self.comparable_k, int((self._column("trials") > self.comparable_k).sum())
        stop = f"Figures are compared up to k = {k}, since only {more:,} of {self.tasks:,} tasks go further."
        return stop if more else ""

    @property
    def summary(self) -> str:
        return (
            f"{self.name}: {plural(self.tasks, 'task')}, {plural(self.trials, 'trial')}. "
            f"Tasks that always pass: {self.always:,}; sometimes: {self.sometimes:,}; never: {self.never:,}."
        )

    def key_figures(self, forecast: int | None = None, k: int = 1) -> list[Figure]:
        """The figures to list: pass^k and pass@k at a few ks up to `comparable_k`, and at `k`, and compliance.

        forecast: a k to forecast pass^k at, if the trials fall short of it and can tell.
        """
        last = max(k, min(self.comparable_k, 10))
        figures = self.figures([k, *range(1, min(last, 4) + 1), last])
        if figures[0].tasks < self.tasks:
            figures.insert(0, self.success)
        figures += [each for each in (self.compliance, self.compliant_success) if each is not None]
        if forecast and 1 < self.comparable_k < forecast:
            figures.append(self.forecast(forecast))
        return figures

    def lines(self) -> list[str]:
        k = min(int(self._column("trials").min()), K.most)
        figures = [*self.figures([1, k]), self.compliance, self.compliant_success]
        return [self.summary, *(each.sentence for each in figures if each is not None)]

    def _mean(self, name: str, values: Floats, trials: int, level: float = 0.95, note: str = "") -> Figure:
        return replace(mean_over_tasks(name, values, trials, level, note), assumed=self.notes)

    def _column(self, name: str) -> Counts:
        return self.by_task[name].to_numpy(np.int64)

    def _with_trials(self, k: int) -> tuple[int, Counts, Counts, str]:
        alike, note = self._reaching(k := argument("k", k, K))
        return k, alike._column("passes"), alike._column("trials"), note

    def _reaching(self, k: int) -> tuple["Runs", str]:
        """The tasks that have at least k trials, and a note on the others."""
        enough = self._column("trials") >= k
        if not enough.any():
            raise InputError(
                f"No task in {self.name} has {k} trials: the most is {self.most_trials}. "
                "Lower k, run more trials, or ask for a forecast."
            )
        short = int((~enough).sum())
        note = f"{plural(short, 'task')} with fewer than {k} trials left out." if short else ""
        return (replace(self, by_task=self.by_task[enough]) if short else self), note

    def _policy_figure(self, name: str, column: str) -> Figure | None:
        if column not in self.by_task or not (graded := self._column("graded")).any():
            return None
        rates = self._column(column)[graded > 0] / graded[graded > 0]
        return self._mean(name, rates, int(graded.sum()))

    @cached_property
    def _difficulty(self) -> Difficulty:
        return Difficulty(self._column("passes"), self._column("trials"))
