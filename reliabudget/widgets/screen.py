"""What an action can ask of the page that sent it."""

from collections.abc import Callable
from typing import Any

from reliabudget.design.errors import InputError

MOST_UPLOAD_BYTES = 200 * 2**20


class Screen:
    """Handed to each part of a widget in place of the widget itself."""

    def __init__(self, set_trait: Callable[[str, Any], None]) -> None:
        self._set_trait = set_trait
        self.address = ""  # Where the page is served, if a link can lead back there
        self.page_copy: Callable[[str], bytes] | None = None  # The site as one file, on a packed design
        self.reply: dict[str, Any] = {}
        self.attachments: list[bytes] = []
        self.upload = bytearray()

    def tell(self, text: str, bad: bool = False) -> None:
        self._set_trait("_notice", {"text": text, "bad": bad})

    def download(self, filename: str, data: bytes) -> None:
        self.reply["download"], self.attachments = filename, [data]

    def copy(self, text: str) -> None:
        self.reply["copy"] = text

    def focus(self, selector: str) -> None:
        self.reply["focus"] = selector

    def uploaded(self, filename: str, size: int) -> bytes:
        data, self.upload = bytes(self.upload[:size]), bytearray()
        if size > MOST_UPLOAD_BYTES:
            raise InputError(
                f"{filename}: is over the limit of 200 MB for an upload. Read it in Python instead."
            )
        return data
