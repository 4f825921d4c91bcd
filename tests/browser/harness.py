"""Real servers and a real browser, for the browser tests and the benchmarks."""

import atexit
import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

TOKEN = "only-for-tests"
_BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_FIREFOXES = ("firefox-esr", "firefox")
_TEMPLATE = Path(__file__).parents[2] / "reliabudget/cli/launch/voila"
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
_FIREFOX_DOWNLOADS = TemporaryDirectory()

PATIENCE_MS = 120_000  # Only a failing test waits this long, and a loaded machine needs much of it.

expect.set_options(timeout=PATIENCE_MS)
in_firefox_too = pytest.mark.parametrize(
    "page", ["browser", "firefox"], ids=["chromium", "firefox"], indirect=True
)


def browser_on_path(names=_BROWSERS):
    return next(filter(None, map(shutil.which, names)), None)


@cache
def _playwright():
    playwright = sync_playwright().start()
    atexit.register(playwright.stop)
    return playwright


def chromium():
    """A Chromium or Chrome on PATH, or else Playwright's own. With neither it fails, and never skips."""
    return _playwright().chromium.launch(executable_path=browser_on_path(), args=_QUIET)


def stock_firefox():
    """The Firefox on PATH, driven over WebDriver BiDi. Without one, the test is skipped."""
    path = browser_on_path(_FIREFOXES) or pytest.skip("Firefox is not installed.")
    downloads = _FIREFOX_DOWNLOADS.name
    return _playwright().firefox.launch(channel="moz-firefox", executable_path=path, downloads_path=downloads)


def downloaded_by(button):
    """The path of the file. Firefox saves it, but Playwright raises no event there, so its folder is watched."""
    page, folder = button.page, Path(_FIREFOX_DOWNLOADS.name)
    if page.context.browser.browser_type.name != "firefox":
        with page.expect_download() as started:
            button.click()
        return started.value.path()
    before = {*folder.iterdir()}
    button.click()
    for _ in range(PATIENCE_MS // 200):
        page.wait_for_timeout(200)
        for path in {*folder.iterdir()} - before:
            if path.suffix != ".part" and path.stat().st_size:
                return path
    raise TimeoutError("Nothing was downloaded.")


@contextmanager
def offline_page(browser, width=1400, height=1000, **options):
    """A page that cannot reach beyond this machine. Trying to, or a script error, fails the test."""
    context = browser.new_context(viewport={"width": width, "height": height}, **options)
    context.set_default_timeout(PATIENCE_MS)
    faults = []

    def refuse(route):
        faults.append(f"asked for {route.request.url}")
        route.abort()

    context.route(lambda url: url.startswith("http") and urlsplit(url).hostname != "127.0.0.1", refuse)
    page = context.new_page()
    page.on(
        "pageerror",
        lambda error: (
            faults.append(error.stack)
            if "blob:" in (error.stack or "") or page.url.startswith("file:")
            else None
        ),
    )
    try:
        yield page
    finally:
        context.close()
    assert not faults, faults


class Server(NamedTuple):
    url: str
    folder: Path
    process: subprocess.Popen


@contextmanager
def serving(arguments, folder, python=sys.executable, port=0):
    """Runs `python -m ARGUMENTS` on this port or a free one, with Jupyter's own state kept in the folder."""
    if not port:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
    homes = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = os.environ | {name: str(folder / f".{name.lower()}") for name in homes}
    environment |= {"JUPYTER_TOKEN": TOKEN, "JUPYTER_PATH": str(folder / ".share")}
    # An editable install holds a copy of the app's template, which may be older than the checkout's.
    shutil.copytree(_TEMPLATE, folder / ".share/voila/templates/reliabudget", dirs_exist_ok=True)
    log = folder / ".server.log"
    with log.open("w") as output:
        command = [python, "-m", *map(str, arguments), f"--port={port}", "--no-browser"]
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=output, stderr=output)
    try:
        url = f"http://127.0.0.1:{port}"
        _wait_for(url, process, log)
        yield Server(url, folder, process)
    finally:
        kill(process)


def kill(process):
    if process.poll() is None:
        for each in [*psutil.Process(process.pid).children(recursive=True), process]:
            with suppress(psutil.NoSuchProcess):
                each.kill()
    process.wait()


def _wait_for(url, process, log):
    for _ in range(600):
        assert process.poll() is None, log.read_text()
        try:
            urllib.request.urlopen(f"{url}/favicon.ico", timeout=5).close()
            return
        except urllib.error.HTTPError:
            return
        except OSError:
            time.sleep(0.2)
    raise TimeoutError(log.read_text())


def open_notebook(page, server, name):
    page.goto(f"{server.url}/lab/tree/{name}?token={TOKEN}&reset")
    expect(page.locator("#jp-main-statusbar")).to_contain_text("| Idle")


def run_all(page):
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()


def settled(widget):
    """Waits until the kernel has answered everything, and every chart is drawn."""
    expect(widget).to_be_visible()
    expect(widget).to_have_attribute("aria-busy", "false")
    expect(widget.locator("[data-chart]:not(:has(svg))")).to_have_count(0)
    return widget


def install_browsers():
    """Debian has packages, which root can install. Anyone else gets Playwright's own Chromium."""
    missing = [names[0] for names in (_BROWSERS, _FIREFOXES) if not browser_on_path(names)]
    if missing and shutil.which("apt-get") and os.geteuid() == 0:
        subprocess.run(["apt-get", "update", "-qq"], check=False)
        for package in missing:
            subprocess.run(["apt-get", "install", "-y", "-qq", package], check=False)
    if not browser_on_path():
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)
    if os.environ.get("CI") and not browser_on_path(_FIREFOXES):
        sys.exit("CI needs Firefox, and it could not be installed.")


if __name__ == "__main__":
    install_browsers()
