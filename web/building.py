"""The site's folder, and the same Designer as one file."""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader

from reliabudget.widgets.calculators import TOPICS
from reliabudget.widgets.live import LiveWidget
from web import runtime
from web.fetching import WEB, sha256
from web.lessons import contents, lessons
from web.licences import licences

MOST_BYTES = 16_000_000
_PAGES = Environment(
    loader=FileSystemLoader(WEB / "page"), autoescape=True, trim_blocks=True, lstrip_blocks=True
)


def _own(name: str) -> str:
    return (WEB / "page" / name).read_text(encoding="utf-8")


def _page(
    parts: list[str], designer: str, title: str = "reliabudget", runs: bool = True, **content: Any
) -> str:
    """`designer` is the address, from this page, that its links lead to."""
    settings = {
        "parts": parts,
        "designer": designer,
        "worker": _own("worker.js"),
        "widgets": str(LiveWidget._esm),
    }
    return _PAGES.get_template("page.html").render(
        title=title,
        runs=runs,
        settings=settings,
        style=f"{LiveWidget._css}\n{_own('site.css')}",
        script=_own("site.js"),
        calculators=[json.dumps(["Calculator", [topic], {}]) for topic in TOPICS],
        **content,
    )


def build(folder: Path) -> None:
    """Writes site/ and reliabudget.html in the folder."""
    parts, texts = runtime.parts(), licences()
    names = [*parts, "shell"]
    # Every page holds the one file's own HTML, so that it can hand out a copy with no network.
    shell = _page(names, "", licences=texts)
    parts["shell"] = runtime.script("shell", {"shell.html": shell.encode()})
    whole = shell.replace(
        "<!--parts-->", "\n".join(f"<script>{each}</script>" for each in parts.values())
    ).encode()
    if len(whole) > MOST_BYTES:
        sys.exit(f"reliabudget.html would be {len(whole):,} bytes, over its limit of {MOST_BYTES:,}.")

    # A part is named by its hash, so that a browser never mixes two versions.
    scripts = {f"parts/{name}-{sha256(text.encode())[:12]}.js": text for name, text in parts.items()}
    pages = {"index.html": _page(names, "", scripts=scripts), "licences.txt": texts}
    found = lessons()
    for name, title, cells in (*found, contents(found)):
        runs = any(cell.recipe for cell in cells)
        pages[name] = _page(names, "./", title, runs, cells=cells, scripts=scripts)

    shutil.rmtree(folder / "site", ignore_errors=True)
    runtime.write(folder / "site", {name: text.encode() for name, text in (pages | scripts).items()})
    runtime.write(folder, {"reliabudget.html": whole})
