"""A widget whose page is written in Python. The browser patches it in, and sends back what the user does."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from reliabudget.views.charts.bundle import vega_bundle
from reliabudget.views.report.pages import Page, shared_style, static
from reliabudget.widgets.background import explained
from reliabudget.widgets.screen import Screen


def _own(pattern: str, first: str) -> list[str]:
    names = sorted({each.name for each in (Path(__file__).parent / "static").glob(pattern)} - {first})
    return [f"widgets/static/{name}" for name in (first, *names)]


class LiveWidget(anywidget.AnyWidget):
    """An action "name" from the page calls `_on_name` with its arguments, and then `_refresh`."""

    _esm = static(
        "views/report/static/charts.js", "views/report/static/pictures.js", *_own("*.js", "live.js")
    )
    _css = shared_style() + static(*_own("*.css", "live.css"))
    _page = traitlets.Dict().tag(sync=True)
    _panel = traitlets.Dict().tag(sync=True)
    _draft = traitlets.Dict().tag(sync=True)
    _specs = traitlets.Dict().tag(sync=True)
    _notice = traitlets.Dict().tag(sync=True)
    # If not 0, the page sends "rest" after this many idle milliseconds.
    _rest_in = traitlets.Int().tag(sync=True)

    def __init__(self) -> None:
        super().__init__()
        self._screen = Screen(self.set_trait)
        self.on_msg(lambda _, message, buffers: self._receive(message, buffers))

    def _refresh(self) -> None:
        raise NotImplementedError

    def _handler(self, action: str) -> Callable[..., None]:
        handler: Callable[..., None] = getattr(self, f"_on_{action}")
        return handler

    def _receive(self, message: dict[str, Any], buffers: list[memoryview]) -> None:
        action, screen = message["action"], self._screen
        screen.reply, screen.attachments = {"done": message["id"]}, []
        with self.hold_sync():
            if action not in ("rest", "vega"):
                self._notice = {}
            try:
                if action == "vega":
                    screen.attachments = [vega_bundle()]
                elif action == "chunk":
                    screen.upload[message["args"][0] :] = buffers[0]
                else:
                    self._act(action, message["args"])
            except Exception as error:
                screen.tell(explained(error), bad=True)
        self.send(screen.reply, screen.attachments)

    def _act(self, action: str, args: list[Any]) -> None:
        try:
            self._handler(action)(*args)
        finally:
            self._refresh()

    def _sendable(self, page: Page) -> dict[str, Any]:
        if page.specs.keys() - self._specs.keys():
            self._specs = self._specs | page.specs
        return {"html": page.html, "charts": page.charts}

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: run this cell in Jupyter to use it>"
