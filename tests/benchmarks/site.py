"""The site's start against bare Pyodide's, its slider against JupyterLab's, and edits during slow work.

Run: make site && python -m tests.benchmarks.site
"""

import re
import statistics
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from reliabudget.views.report.links import packed
from tests.benchmarks.designer import designer_in, time_moves
from tests.benchmarks.harness import gated_chain, markdown_table
from tests.browser.harness import chromium, offline_page, serving, settled
from tests.browser.using import button, designer_at, press
from tests.web.hosting import ONE_FILE, hosting, with_worker
from web.fetching import CACHE, npm_package
from web.runtime import write

ROUNDS = 7

# Pyodide and NumPy as their makers ship them.
STOCK = """<link rel="icon" href="data:,"><script type="module">
import { loadPyodide } from "./pyodide.mjs";
const wheel = fetch("numpy.whl").then((answer) => answer.arrayBuffer());
const pyodide = await loadPyodide();
pyodide.unpackArchive(await wheel, "wheel");
pyodide.runPython("import numpy");
document.body.innerHTML = "<p>Ready</p>";
</script>"""

# On the page's own clock, from the navigation to the frame after the words appear.
WATCH = """new MutationObserver((_, observer) => {
  if (!document.querySelector(".verdict .sentence, body > p, #progress.bad")) return;
  observer.disconnect();
  requestAnimationFrame(() => setTimeout(() => (window.readyAt = performance.now())));
}).observe(document, { subtree: true, childList: true });"""

# Each is timed until the page's title follows. The pauses let the slow work go on.
TIME_RENAMES = """async (count) => {
  const root = document.querySelector(".rb.live"), times = [];
  const input = root.querySelector("[aria-label='Design name']");
  for (let i = 0; i < count; i++) {
    await new Promise((paused) => setTimeout(paused, 200));
    const wasBusy = root.ariaBusy === "true", start = performance.now();
    await new Promise((renamed) => {
      new MutationObserver((_, observer) => (observer.disconnect(), renamed())).observe(document.querySelector("title"), { childList: true });
      input.value = `Name ${start}`;
      input.dispatchEvent(new Event("change", { bubbles: true }));
    });
    times.push([wasBusy, performance.now() - start]);
  }
  return times;
}"""  # noqa: E501


def stock_page(host):
    [wheel] = CACHE.glob("numpy-*.whl")
    own = {"index.html": STOCK.encode(), "numpy.whl": wheel.read_bytes()}
    write(host.folder / "stock", npm_package("pyodide") | own)
    return f"{host.url}stock/"


def floor_page(host):
    """The site's own page, with its compiled Python and NumPy, stopped before it loads anything else."""
    stop = """handlers.start = async () => (await startPython(), postMessage({ failure: "Ready" }));
    handlers.make = () => {};"""
    address = with_worker(host, "floor.html", lambda script: script + stop)
    path = host.folder / "floor.html"
    html = re.sub(r'<script async src="parts/(reliabudget|shell)-.*', "", path.read_text("utf-8"))
    path.write_text(html.replace("!arrived.has(name)", "false"), "utf-8")
    return address


def start_of(address):
    """Seconds to the first paint and to the result, in a new browser, which has cached nothing."""
    with chromium() as browser:
        page = browser.new_page()
        page.add_init_script(WATCH)
        page.goto(address, wait_until="commit")
        ready = page.wait_for_function("window.readyAt", polling=250, timeout=0).json_value()
        assert re.search("Ready|runs", page.locator("body").inner_text())
        painted = page.evaluate("performance.getEntriesByName('first-contentful-paint')[0]?.startTime ?? 0")
    return painted / 1000, ready / 1000


def starts(host):
    pages = {
        "Pyodide and NumPy alone, as they are shipped": stock_page(host),
        "The same, compiled and packed as the site's are": floor_page(host),
        "The site's first verdict": host.url,
        "The one file's first verdict, from disk": ONE_FILE.as_uri(),
    }
    # They take turns, so that a machine that changes its pace does so for all of them.
    rounds = [[start_of(address) for address in pages.values()] for _ in range(ROUNDS)]
    medians = [[*map(statistics.median, zip(*own, strict=True))] for own in zip(*rounds, strict=True)]
    (_, stock), (_, floor), *_ = medians
    for name, (painted, ready) in zip(pages, medians, strict=True):
        beside = f": {ready / stock:.2f}× and {ready / floor:.2f}× those. Progress shows at {painted:.2f} s"
        yield name, f"{ready:.2f} s{beside}" if "verdict" in name else f"{ready:.2f} s"


def sliders(host, folder):
    with ExitStack() as stack:
        server = stack.enter_context(serving(["reliabudget", "lab", "."], folder))
        browser = stack.enter_context(chromium())
        lab, site = (stack.enter_context(offline_page(browser, height=1400)) for _ in range(2))
        move_in_lab = designer_in(lab, server, 50)
        designer = designer_at(site, f"{host.url}#{packed(gated_chain(50))}")
        designer.get_by_role("treeitem").nth(1).click()
        settled(designer)
        in_lab, on_site = [], []
        for _ in range(ROUNDS):
            in_lab += move_in_lab(30)
            on_site += time_moves(site, ".inspector input[type=range]", "[data-chart] svg", 30)
    theirs, ours = statistics.median(in_lab), statistics.median(on_site)
    yield "A slider at 50 steps, in JupyterLab", f"{theirs:.0f} ms"
    yield "The same on the site", f"{ours:.0f} ms, {ours / theirs:.2f}× as long"


def edits(host):
    with chromium() as browser, offline_page(browser) as page:
        flow = gated_chain(50, correlation=0.3).replace(target=0.99)
        designer = designer_at(page, f"{host.url}#{packed(flow)}")
        press(designer, "Share")
        button(designer, "Download the report").click()
        during = [time for was_busy, time in page.evaluate(TIME_RENAMES, 30) if was_busy]
        settled(designer)
        after = [time for _, time in page.evaluate(TIME_RENAMES, 30)]
    for name, times in {"while its report is made": during, "with no report in hand": after}.items():
        yield (
            f"An edit at 50 correlated steps, {name}",
            f"{statistics.median(times):.0f} ms, and at most {max(times):.0f} ms in {len(times)} edits",
        )


def main():
    with TemporaryDirectory() as name, hosting(Path(name, "host")) as host:
        rows = [*starts(host), *sliders(host, Path(name)), *edits(host)]
    print(markdown_table(["Benchmark", "Measured"], rows))


if __name__ == "__main__":
    main()
