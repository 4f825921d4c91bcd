"""The built site on a plain file host, for its tests and its benchmark."""

import json
import re
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from typing import NamedTuple

from web.fetching import BUILD

ONE_FILE = BUILD / "reliabudget.html"
SUB_FOLDER = "/a team/designer/"


class Host(NamedTuple):
    url: str
    folder: Path  # What it serves at that address
    asked: list[str]


@contextmanager
def hosting(root):
    """Serves build/site/ from a sub-folder on 127.0.0.1, and nothing else."""
    assert ONE_FILE.exists(), "Run `make site` first."
    folder, asked = root / SUB_FOLDER.strip("/"), []
    folder.mkdir(parents=True)
    for each in (BUILD / "site").iterdir():
        (folder / each.name).symlink_to(each)

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(f"{self.path} {self.headers.get('Referer', '')}".strip())

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=root)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield Host(
                f"http://127.0.0.1:{server.server_port}{SUB_FOLDER.replace(' ', '%20')}", folder, asked
            )
        finally:
            server.shutdown()


def with_worker(host, name, change):
    """The address of a copy of the site's first page, in which `change` has rewritten the worker's script."""
    html = (host.folder / "index.html").read_text("utf-8")
    [written] = re.findall(r'<script id="settings"[^>]*>(.*?)</script>', html, re.S)
    settings = json.loads(written)
    settings["worker"] = change(settings["worker"])
    (host.folder / name).write_text(
        html.replace(written, json.dumps(settings).replace("<", "\\u003c")), "utf-8"
    )
    return host.url + name
