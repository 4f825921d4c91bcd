"""Small modules that take the place of the libraries that a browser lacks."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from types import ModuleType
from typing import Any

import traitlets
import yaml

from web.browser import optimize, special


class AnyWidget(traitlets.HasTraits):
    """The part of anywidget that `LiveWidget` uses. The host carries its messages."""

    def __init__(self) -> None:
        super().__init__()
        self.replies: list[tuple[dict[str, Any], list[bytes]]] = []
        self._sent: dict[str, Any] = {}

    def on_msg(self, receive: Callable[..., None]) -> None:
        self.receive = receive

    def send(self, reply: dict[str, Any], attachments: list[bytes]) -> None:
        self.replies.append((reply, attachments))

    @contextmanager
    def hold_sync(self) -> Iterator[None]:
        yield

    def changes(self) -> dict[str, Any]:
        """The traits that the page has not had yet."""
        now = self.trait_values(sync=True)
        changed = {
            name: value for name, value in now.items() if name not in self._sent or value != self._sent[name]
        }
        self._sent = now
        return changed


class _OneThread:
    def limit(self, **_: Any) -> nullcontext[None]:
        return nullcontext()


def _module(name: str, **members: Any) -> None:
    sys.modules[name] = module = ModuleType(name)
    vars(module).update(members)


def install(vega: Path) -> None:
    _module("scipy", special=special, optimize=optimize)
    sys.modules.update({"scipy.special": special, "scipy.optimize": optimize})
    vars(yaml).update(CSafeLoader=yaml.SafeLoader)
    _module("anywidget", AnyWidget=AnyWidget)
    _module("threadpoolctl", ThreadpoolController=_OneThread)
    _module("reliabudget.views.charts.bundle", vega_bundle=vega.read_bytes)
