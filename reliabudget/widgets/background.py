"""Slow work, done on threads of its own so that it never holds up an edit.

A browser has no threads. There `Thread` and `Event` are stand-ins that take turns at each `wait` and `join`.
"""

import logging
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import partial
from threading import Event, Thread
from typing import Any, Generic, TypeVar

from reliabudget.design.blocks import KINDS, Workflow
from reliabudget.design.errors import FieldError, InputError
from reliabudget.design.record import specs
from reliabudget.model.tasks import between_batches
from reliabudget.progress import watcher

T = TypeVar("T")

_PROMPT_SECONDS = 0.25
ELSEWHERE = "Tables and logs cannot be read in this page. Download the design, and open it in the Designer in Jupyter."


def explained(error: Exception) -> str:
    """What the page says of an error. One that is no fault of the input goes to the log, with its traceback."""
    if isinstance(
        error, FieldError
    ):  # It names its field as a file does, and the page knows it by its label.
        kind, _, name = error.place.partition(" ")
        if field := specs(KINDS.get(kind, Workflow)).get(error.field):
            return f"In {name or 'the design'}, “{field.label}” {error.problem}"
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, ModuleNotFoundError) and error.name == "pandas":  # A browser has none.
        return ELSEWHERE
    logging.getLogger("reliabudget").error("A widget's action failed.", exc_info=error)
    return f"Something went wrong, and your design is kept. {type(error).__name__}: {error}"


class _Stale(BaseException):
    """Ends work that nobody waits for. No `except Exception` on the way can swallow it."""


class Job(Generic[T]):
    """One call. Once it is `done` it has a `value`, or else a `problem` to show."""

    value: T

    def __init__(self, work: Callable[..., T], args: tuple[Any, ...], may_run: Event) -> None:
        self.work, self.args, self.may_run = work, args, may_run
        self.done = self.is_stale = self.is_urgent = False
        self.problem = ""
        self.share = 0.0  # How much is done, where the work says
        self._thread: Thread | None = None

    @property
    def ready(self) -> bool:
        return self.done and not self.problem

    def is_for(self, work: Callable[..., Any], args: tuple[Any, ...]) -> bool:
        return (work, len(args)) == (self.work, len(self.args)) and all(
            new is old or (isinstance(new, Hashable) and new == old)
            for new, old in zip(args, self.args, strict=True)
        )

    def run_for(self, seconds: float) -> None:
        """Starts it, if need be, and waits this long at most."""
        if not self._thread:
            self._thread = Thread(target=self._run, daemon=True)
            self._thread.start()
        self._thread.join(max(0, seconds))

    def _run(self) -> None:
        between_batches.set(self._give_way)
        watcher.set(partial(setattr, self, "share"))
        try:
            self.value = self.work(*self.args)
        except _Stale:
            return
        except Exception as error:
            self.problem = explained(error)
        self.done = True

    def _give_way(self) -> None:
        self.may_run.wait(0 if self.is_urgent else None)
        if self.is_stale:
            raise _Stale


class Background:
    """`background(work, *args)` is the job for that call. Each drawing asks again, and gets the same job.

    A job starts when the user pauses, stands still during an edit, and is dropped once a drawing does not ask
    for it. `work` is a plain function of its arguments, which are compared by value if hashable, and otherwise
    by identity. Threads never touch the widget: the page asks until all is done.
    """

    def __init__(self) -> None:
        self._may_run = Event()
        self._may_run.set()
        self._jobs: list[Job[Any]] = []
        self._asked: list[Job[Any]] = []
        self._errands: dict[Job[Any], Callable[[Job[Any]], None]] = {}
        self.awaited: list[Job[Any]] = []  # What the last drawing went without

    def __call__(self, work: Callable[..., T], *args: Any) -> Job[T]:
        job = next((job for job in self._jobs if job.is_for(work, args)), None)
        if not job:
            self._jobs.append(job := Job(work, args, self._may_run))
        self._asked.append(job)
        if not job.done:
            self.awaited.append(job)
        return job

    def promptly(self, work: Callable[..., T], *args: Any) -> Job[T]:
        """For what keeps up with a drag: it starts now, and is left to the background only if it proves slow."""
        job = self(work, *args)
        if not job.done and not job.is_urgent:
            job.is_urgent = True
            job.run_for(_PROMPT_SECONDS)
            if job.done:
                self.awaited.remove(job)
        return job

    def errand(self, then: Callable[[Job[T]], None], work: Callable[..., T], *args: Any) -> None:
        """Work that a click asked for, such as a file. It outlives edits, and ends in `then(job)`."""
        if not any(job.is_for(work, args) for job in self._errands):
            self._errands[Job(work, args, self._may_run)] = then

    @property
    def is_working(self) -> bool:
        return bool(self.awaited or self._errands)

    @contextmanager
    def standing_still(self) -> Iterator[None]:
        self._may_run.clear()
        try:
            yield
        finally:
            self._may_run.set()

    @contextmanager
    def drawing(self) -> Iterator[None]:
        """What is not asked for within is dropped, all but the last results of work that is out of sight."""
        self._asked, self.awaited = [], []
        yield
        in_sight = {job.work for job in self._asked}
        for job in self._jobs:
            job.is_stale = job not in self._asked and (not job.done or job.work in in_sight)
        self._jobs = [job for job in self._jobs if not job.is_stale]

    def advance(self, seconds: float) -> bool:
        """Lets the jobs run for a moment, and says whether there is anything new to draw."""
        until = time.monotonic() + seconds
        for job in (*self.awaited, *self._errands):
            job.run_for(until - time.monotonic())
        if ended := next((job for job in self._errands if job.done), None):  # A reply carries one file.
            self._errands.pop(ended)(ended)
        return bool(ended) or any(job.done or job.share for job in self.awaited)
