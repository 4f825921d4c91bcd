"""From a slider to redrawn charts in real JupyterLab, and the kernel's memory over 1,000 edits.

Run: python -m tests.benchmarks.designer
"""

import statistics
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
import psutil
from playwright.sync_api import expect

import reliabudget as rb
from tests.benchmarks.harness import gated_chain, markdown_table
from tests.browser.harness import chromium, offline_page, open_notebook, serving, settled

DESIGNER = 'import reliabudget as rb\nrb.Designer("flow.yaml")'

# The Designer's three charts for a position of its slider. The lines have no tips, as during a drag.
PLOTS = """
import reliabudget as rb
from reliabudget.views.charts import reliability, spending
from reliabudget.analysis.assessment import assess
from reliabudget.analysis.compounding import from_nines, typical_step
from reliabudget.design import edits

flow = rb.load("flow.yaml")

def plots(nines):
    first = (0, 0, 0, 0)
    changed = edits.splice(flow, first, 1, [edits.block_at(flow, first).replace(p=from_nines(nines))])
    spend = spending.spend_plot(assess(changed), most=5)
    course = reliability.course_plot(changed, with_tips=False)
    return course, spend, reliability.compounding_plot(typical_step(changed), with_tips=False)
"""

# Each is replaced in an alt.JupyterChart. The layers are built once, which favours it.
JUPYTER_CHART = """
import altair as alt, ipywidgets

alt.JupyterChart.enable_offline()

def redraw(change):
    for view, chart, plot in zip(views, charts, plots(float(change.new))):
        view.chart = chart.properties(datasets=plot.data)

def layers(plot):
    return [alt.Chart.from_dict(each, validate=False) for each in plot.layers]

charts = [alt.LayerChart(layer=layers(x), height=x.height, datasets=x.data) for x in plots(2)]
views = [alt.JupyterChart(chart, embed_options={"renderer": "svg"}) for chart in charts]
control = ipywidgets.Text("2")
control.observe(redraw, "value")
ipywidgets.VBox([control, *views]).add_class("plain")
"""

# The kernel only hands over rows that it worked out beforehand, and the page holds nothing but the charts.
FLOOR = """
from reliabudget.views.report.pages import _place, render
from reliabudget.widgets.live import LiveWidget

class Floor(LiveWidget):
    def __init__(self):
        super().__init__()
        self.pages = {nines: self._sendable(self.page(nines)) for nines in (0.6, 1.2, 2)}
        self._page = self.pages[2]

    def page(self, nines):
        page = render("report/parts.html")
        charts = "".join(f'<div data-chart="{_place(str(i), plot)}"></div>' for i, plot in enumerate(plots(nines)))
        return page._replace(html=f'<input type="range" step="0.1" data-set="[0, 0]" data-value="{nines}">{charts}')

    def _on_slide(self, form, key, nines, gesture):
        self._page = self.pages[nines]

    def _refresh(self):
        pass

Floor()
"""

# One clock for all: from the input event until all three charts and any verdict have changed, and are painted.
TIME_MOVES = """async ([control, charts, count]) => {
  const outline = (svg) => [...svg.querySelectorAll(".role-mark:is(.mark-line, .mark-rect) path")].map((path) => path.getAttribute("d")).join();
  const drawings = () => [...document.querySelectorAll(charts)].map(outline);
  const verdict = () => document.querySelector(".verdict .sentence")?.textContent;
  const input = document.querySelector(control), times = [];
  for (let i = 0; i < count; i++) {
    const before = drawings(), said = verdict(), start = performance.now();
    await new Promise((redrawn, failed) => {
      const limit = setTimeout(() => failed(Error(`Move ${i} redrew only ${drawings().map((each, i) => each !== before[i])}`)), 60_000);
      new MutationObserver((_, observer) => {
        const now = drawings();
        if (now.length === 3 && now.every((each, i) => each && each !== before[i]) && (!said || said !== verdict())) observer.disconnect(), clearTimeout(limit), redrawn();
      }).observe(document.body, { subtree: true, childList: true, attributeFilter: ["d"] });
      input.value = i % 2 ? 1.2 : 0.6;
      input.dispatchEvent(new Event("input", { bubbles: true }));
    });
    await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
    times.push(performance.now() - start);
    input.dispatchEvent(new Event("change", { bubbles: true })); // Each move is an edit of its own, to undo.
  }
  return times;
}"""  # noqa: E501


def run_notebook(page, server, name, code, steps):
    rb.save(gated_chain(steps), server.folder / "flow.yaml")
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(
        nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)], metadata=kernel),
        server.folder / f"{name}.ipynb",
    )
    open_notebook(page, server, f"{name}.ipynb")
    page.locator(".jp-Cell .cm-content").first.click()
    page.keyboard.press("Control+Enter")


def designer_in(page, server, steps):
    run_notebook(page, server, f"designer-{steps}", DESIGNER, steps)
    settled(page.locator(".rb.live")).get_by_role("treeitem").nth(1).click()
    settled(page.locator(".rb.live"))
    return partial(time_moves, page, ".inspector input[type=range]", "[data-chart] svg")


def floor_in(page, server, steps):
    run_notebook(page, server, "floor", PLOTS + FLOOR, steps)
    settled(page.locator(".rb.live"))
    return partial(time_moves, page, ".rb.live input", "[data-chart] svg")


def jupyter_chart_in(page, server, steps):
    run_notebook(page, server, "plain", PLOTS + JUPYTER_CHART, steps)
    expect(page.locator(".plain svg.marks")).to_have_count(3)
    return partial(time_moves, page, ".plain input", ".plain svg.marks")


def time_moves(page, control, charts, count):
    times = page.evaluate(TIME_MOVES, [control, charts, count])
    page.wait_for_timeout(2_000)  # What starts when the hand stops must not slow the next page.
    return times


def newest_kernel(server):
    children = psutil.Process(server.process.pid).children()
    kernels = [each for each in children if "ipykernel_launcher" in each.cmdline()]
    return max(kernels, key=psutil.Process.create_time)


def main():
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        server = stack.enter_context(serving(["reliabudget", "lab", "."], folder))
        browser = stack.enter_context(chromium())
        pages = [stack.enter_context(offline_page(browser, height=1400)) for _ in range(4)]
        contenders = [(designer_in(pages[0], server, 50), 100)]
        kernel = newest_kernel(server)
        contenders += [
            (jupyter_chart_in(pages[1], server, 50), 10),
            (floor_in(pages[2], server, 50), 30),
            (designer_in(pages[3], server, 200), 30),
        ]
        # They take turns, so that a machine that changes its pace does so for all of them.
        times, memory = [[] for _ in contenders], []
        for _ in range(10):
            for own, (move, count) in zip(times, contenders, strict=True):
                own += move(count)
            memory.append(kernel.memory_info().rss / 1e6)
    ours, theirs, floor, longer = map(statistics.median, times)
    rows = [
        ["The charts alone through `alt.JupyterChart`, 50 steps", f"{theirs:.0f} ms"],
        ["The Designer: the verdict, the list and the charts", f"{ours:.0f} ms, {theirs / ours:.1f}× faster"],
        [
            "The floor: the charts alone, from rows made beforehand",
            f"{floor:.0f} ms, {theirs / floor:.1f}× faster",
        ],
        ["The Designer at 200 steps", f"{longer:.0f} ms, {longer / ours:.2f}× as long as at 50"],
        [
            "Kernel memory after 100, 500 and 1,000 edits",
            ", ".join(f"{memory[i]:.1f}" for i in (0, 4, 9)) + " MB",
        ],
    ]
    print(markdown_table(["Benchmark", "Measured"], rows))


if __name__ == "__main__":
    main()
