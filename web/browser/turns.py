"""`Thread` and `Event` for a browser, which has no threads. Work takes turns, at each `wait` and `join`.

Each thread is a WebAssembly stack that the browser can set aside. Where it cannot, a thread runs to its end at once.
"""

import gc
import time
from collections.abc import Callable
from contextvars import Context
from typing import Any

import js
from pyodide.ffi import can_run_sync, create_proxy, run_sync

_TURN_SECONDS = 0.008
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def collect_if_due() -> None:
    """Collects garbage in full, in place of Python's own collections, which stay off.

    Those read the frames of stacks that are set aside, and crash: https://github.com/pyodide/pyodide/issues/6464.
    """
    if gc.get_count()[0] > _OBJECTS_BETWEEN_COLLECTIONS:
        gc.collect()


class Event:
    def __init__(self) -> None:
        self._is_set = False
        self._waiting: list[Any] = []
        self._turn_ends = 0.0

    def set(self) -> None:
        self._is_set = True
        while self._waiting:
            self._waiting.pop().resolve()

    def clear(self) -> None:
        self._is_set = False

    def wait(self, timeout: float | None = None) -> None:
        if not timeout and time.monotonic() < self._turn_ends and (self._is_set or timeout == 0):
            return
        collect_if_due()
        if can_run_sync():
            self._give_way(timeout)
        self._turn_ends = time.monotonic() + _TURN_SECONDS

    def _give_way(self, timeout: float | None) -> None:
        if not timeout:
            run_sync(js.afterMessages())
        while not self._is_set and timeout != 0:
            self._waiting.append(waking := js.Promise.withResolvers())
            if timeout:
                js.setTimeout(waking.resolve, timeout * 1000)
                timeout = 0
            run_sync(waking.promise)


class Thread:
    def __init__(self, target: Callable[[], None], daemon: bool) -> None:
        self._target, self._ended = target, Event()

    def start(self) -> None:
        if can_run_sync():
            js.onOwnStack(create_proxy(self._run))
        else:
            self._run()

    def _run(self) -> None:
        try:
            Context().run(self._target)
        finally:
            self._ended.set()

    def join(self, timeout: float) -> None:
        if timeout:  # With no time left, giving every other thread a turn would hold up the page's next edit.
            self._ended.wait(timeout)
