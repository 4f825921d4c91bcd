"""The built site and its one file, as readers use them. `make site` comes first."""

import base64
import json
import re
import zlib
from pathlib import Path
from urllib.parse import unquote, urlsplit

import openpyxl
import pytest
from playwright.sync_api import expect

import reliabudget as rb
from reliabudget.design.files.shipped import NOTEBOOKS, example_names
from reliabudget.design.files.writing import as_yaml
from reliabudget.views.report.links import design_in, packed
from tests.browser.harness import downloaded_by, in_firefox_too, offline_page, settled
from tests.browser.using import box, button, designer_at, press, row, shows
from tests.web import figures
from tests.web.hosting import ONE_FILE, SUB_FOLDER, hosting, with_worker
from tests.worked_cases import CASES, design_of, expected_of

NAME = 'Clåims </script><img src=x onerror="alert(1)"> $& 請求'
FLOW = rb.Workflow(
    NAME,
    target=0.9,
    steps=[
        rb.Model("Read", p="47/50"),
        rb.Gate("Check", catch=0.9, retries=2, steps=[rb.Model("Draft", p=0.8)]),
    ],
)
EDITED = FLOW.replace(steps=[FLOW.steps[0].replace(p=0.99), FLOW.steps[1]])
DIAGRAM = "flowchart TD\n A[Read] --> B[Draft]\n B --> C{Good?}\n C -->|no| B\n C -->|yes| D[Send]"


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    with hosting(tmp_path_factory.mktemp("host")) as running:
        yield running
    strays = [each for each in running.asked if not re.fullmatch(rf"{SUB_FOLDER}[\w./-]*", unquote(each))]
    assert not strays, "The host heard more than the names of its own files."


@pytest.fixture(params=["served", "from disk"])
def address(request, host):
    return host.url if request.param == "served" else ONE_FILE.as_uri()


@pytest.fixture(autouse=True)
def no_script_fails(page):
    errors = []
    page.on("pageerror", lambda error: errors.append(error.stack))
    yield
    assert not errors


def type_over(field, text):
    """By real keys: in Firefox, Enter does not take what Playwright's `fill` put there."""
    field.select_text()
    field.press_sequentially(text)
    field.press("Enter")


def fill(widget, label, text):
    type_over(box(widget, label), text)
    settled(widget)


def edit(designer):
    row(designer, "Read").click()
    settled(designer)
    type_over(designer.locator(".inspector input[type=text][data-key$=' p']"), "99%")
    shows(settled(designer), EDITED)


def saved(button, path):
    path.write_bytes(Path(downloaded_by(button)).read_bytes())
    return path


def run_in_worker(page, host, code):
    """The value of the code's last line, in the Python of a page that has drawn its Designer."""
    runner = (
        """handlers.python = async (code) => postMessage({ result: await pyodide.runPythonAsync(code) });"""
    )
    designer_at(page, with_worker(host, "python.html", lambda script: script + runner))
    asking = """(code) => new Promise((resolve) => {
      worker.onmessage = ({ data }) => resolve(data);
      worker.postMessage(["python", code]);
    })"""
    answer = page.evaluate(asking, code)
    assert "failure" not in answer, answer
    return answer["result"]


def visit_every_section(designer):
    for tab in designer.locator(".tabs button").all():
        tab.click()
        yield settled(designer)
        for section in designer.locator(".sections button").all():
            section.click()
            yield settled(designer)


@in_firefox_too
def test_a_linked_design_is_edited_and_sent_on_in_every_way(page, address, tmp_path):
    designer = designer_at(page, rb.link(FLOW, site=address))
    shows(designer, FLOW)
    expect(page).to_have_title(re.compile(re.escape(NAME)))
    edit(designer)

    press(designer, "Save")
    assert rb.load(saved(button(designer, "Download the design"), tmp_path / "design.yaml")) == EDITED
    press(designer, "Share")
    if address.startswith("file:"):
        fill(designer, "Site address", address := "https://example.org/designer/")
    sent, _, kept = box(designer, "The link").input_value().partition("#")
    assert (sent, design_in(kept)) == (address, EDITED)
    budget = openpyxl.load_workbook(
        saved(button(designer, "Download the failure budget"), tmp_path / "a.xlsx")
    )
    assert [each.value for each in budget.active["A"]] == ["name", "Read", "Check", "Draft"]
    report = saved(button(designer, "Download the report"), tmp_path / "report.html")
    copy = saved(button(designer, "Download a copy of the Designer"), tmp_path / "copy.html")

    assert copy.stat().st_size <= 16_000_000
    with offline_page(page.context.browser) as other:
        shows(designer_at(other, copy.as_uri()), EDITED)
        other.goto(report.as_uri())
        expect(other.get_by_role("heading", level=1)).to_contain_text(NAME)


@in_firefox_too
def test_every_screen_works_on_a_phone(page, address):
    page.set_viewport_size({"width": 375, "height": 700})
    designer = designer_at(page, address)
    shows(designer, rb.example())
    for _ in visit_every_section(designer):
        expect(designer.locator("[role=alert]:visible:not(:empty)")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
    page.get_by_role("button", name="Calculators").click()
    calculator = settled(page.locator("#calculators .rb.live").first)
    fill(calculator, "Steps", "2")
    expect(calculator).to_contain_text("90.2%")
    expect(page.locator("#calculators .rb.live")).to_have_count(5)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    expect(page.locator("#progress")).to_be_hidden()


@in_firefox_too
def test_every_worked_case_has_the_same_figures(page, host):
    flows = [*map(design_of, CASES), *map(rb.example, example_names())]
    texts = [as_yaml(flow) for flow in flows]
    code = f"{Path(figures.__file__).read_text()}\nimport json\njson.dumps([figures(each) for each in {texts!r}])"
    found = json.loads(run_in_worker(page, host, code))
    for text, theirs in zip(texts, found, strict=True):
        assert theirs == pytest.approx(figures.figures(text), abs=1e-9, rel=1e-12, nan_ok=True), text
    for case, flow, theirs in zip(CASES, flows, found, strict=False):
        within = 1e-6 if flow.correlation else 1e-9
        assert theirs["success"] == pytest.approx(expected_of(case)["success"], abs=within), case


def test_a_diagram_becomes_a_design_that_outlives_a_reload(page, address):
    page.on("dialog", lambda dialog: dialog.accept())
    designer = designer_at(page, address)
    press(designer, "New")
    designer.get_by_role("textbox", name="Mermaid flowchart").last.fill(DIAGRAM)
    press(designer, "Open the diagram")
    fill(designer, "Design name", "Letters")
    verdict = designer.locator(".sentence").inner_text()
    page.reload()
    settled(designer)
    button(page, "Restore").click()
    expect(box(designer, "Design name")).to_have_value("Letters")
    expect(designer.locator(".sentence")).to_have_text(verdict, use_inner_text=True)


def test_links_that_cannot_open_say_why_and_run_nothing(page, host):
    def holding(data):
        return "design=" + base64.urlsafe_b64encode(zlib.compress(data)).decode()

    links = {
        packed(FLOW)[:-20]: "damaged",
        holding(b" " * 2**23): "too large",
        holding(b"steps: !!python/object/apply:print [hello]"): "is not read",
        holding(b"steps: " + b"[" * 5_000): "nesting limit",
    }
    for fragment, words in links.items():
        page.goto(f"{host.url}#{fragment}")  # After the first, only what follows the # changes.
        expect(page.locator("[data-notice]")).to_contain_text(words)
        expect(page.get_by_role("treeitem")).to_have_count(0)


def test_what_needs_pandas_says_where_to_do_it(page, host):
    designer = designer_at(page, host.url)
    press(designer, "Evidence")
    assert any("in Jupyter" in each.inner_text() for each in visit_every_section(designer))
    sheet = {"name": "steps.csv", "mimeType": "text/csv", "buffer": b"name,p\nRead,0.9\n"}
    designer.locator("header input[type=file]").first.set_input_files(sheet)
    expect(designer.locator("[data-notice]")).to_contain_text("in Jupyter")


def test_a_file_that_was_cut_short_says_so(page, tmp_path):
    (cut := tmp_path / "cut.html").write_bytes(ONE_FILE.read_bytes()[:9_000_000])
    page.goto(cut.as_uri())
    expect(page.locator("#progress")).to_contain_text("Part of it is missing")


def test_progress_shows_before_any_part_has_come(page, host):
    held = []
    page.route("**/parts/*", lambda route: held.append(route))
    page.goto(host.url, wait_until="domcontentloaded")
    expect(page.get_by_role("progressbar")).to_be_visible()
    while len(held) < len([*(host.folder / "parts").iterdir()]):
        page.wait_for_timeout(50)
    for route in held:
        route.continue_()
    settled(page.locator(".rb.live").first)
    expect(page.get_by_role("progressbar")).to_be_hidden()


@in_firefox_too
def test_an_edit_gets_through_work_that_never_ends(page, host):
    endless = """
from reliabudget.model.tasks import between_batches
from reliabudget.widgets.tabs import share

def endless(*_):
    while True:
        between_batches.get()()

share.report_html = endless
"""
    patch = f"""const {{ make }} = handlers;
    handlers.make = async (...args) => (await make(...args), pyodide.runPython({json.dumps(endless)}));"""
    address = with_worker(host, "endless.html", lambda script: script + patch)
    designer = designer_at(page, f"{address}#{packed(FLOW)}")
    press(designer, "Share")
    button(designer, "Download the report").click()
    expect(designer).to_have_class(re.compile("slow-to-answer"))
    type_over(box(designer, "Design name"), "Renamed")
    expect(page).to_have_title(re.compile("Renamed"))
    expect(designer).to_have_attribute("aria-busy", "true")


def test_garbage_is_collected_while_other_work_is_set_aside(page, host):
    code = """
import gc
from functools import partial
from threading import Event, Thread

def deep_in(calls, work):
    return [*map(lambda _: deep_in(calls - 1, work), [0])] if calls else work()

def litter(depth):
    going = Event()
    going.set()
    for turn in range(150):
        deep_in(depth + turn % 7, going.wait)
        for cycle in [[] for _ in range(5_000)]:
            cycle.append(cycle)

threads = [Thread(partial(litter, depth), daemon=True) for depth in (3, 20, 9)]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join(100)
gc.collect()
"""
    assert run_in_worker(page, host, code) < 3 * 150 * 5_000 / 10


def test_a_browser_that_cannot_set_work_aside_still_does_it(page, host):
    address = with_worker(host, "plain.html", lambda script: f"delete WebAssembly.Suspending;{script}")
    designer = designer_at(page, f"{address}#{packed(FLOW)}")
    edit(designer)
    expect(designer.locator(".verdict")).to_contain_text("could be")
    press(designer, "Share")
    assert b"Draft" in Path(downloaded_by(button(designer, "Download the report"))).read_bytes()


@pytest.mark.parametrize("notebook", sorted(NOTEBOOKS.glob("lesson-*.ipynb")), ids=lambda path: path.stem[:8])
def test_a_lesson_is_live_on_a_phone_with_no_code_in_view(page, host, notebook):
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(host.url)
    page.get_by_role("link", name="Lessons").click()
    page.locator(f"a[href='{notebook.stem}.html']").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text(f"Lesson {notebook.stem[7]}")
    expect(page.locator(".rb.live")).to_have_count(page.locator("[data-recipe]").count())
    for widget in page.locator(".rb.live").all():
        settled(widget)
    expect(page.locator("#progress")).to_be_hidden()
    assert not re.search(r"\brb\.|\bimport |Run All|\.ipynb", page.locator("main").inner_text())
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    for link in page.locator("a[href]").evaluate_all("links => links.map((link) => link.href)"):
        assert not link.startswith(host.url) or (host.folder / Path(urlsplit(link).path).name).exists(), link


def test_the_last_lesson_goes_from_a_diagram_to_a_report_and_keeps_the_work(page, host):
    page.goto(f"{host.url}lesson-6-your-own-agent.html")
    designer = settled(page.locator(".wide .rb.live"))
    box(designer, "Mermaid flowchart").last.fill(page.locator(".prose pre").first.inner_text())
    press(designer, "Open the diagram")
    fill(designer, "Design name", "Tickets")
    page.reload()
    settled(designer)
    button(page, "Restore").click()
    expect(box(designer, "Design name")).to_have_value("Tickets")
    press(designer, "Share")
    assert box(designer, "The link").input_value().startswith(f"{host.url}#design=")
    assert b"Issue the credit" in Path(downloaded_by(button(designer, "Download the report"))).read_bytes()


@in_firefox_too
def test_a_lessons_answer_waits_for_the_prediction(page, host):
    page.goto(f"{host.url}lesson-1-reliability-multiplies.html")
    prediction = settled(page.locator(".rb.live").first)
    assert "35.8" not in prediction.inner_text()
    fill(prediction, "Your guess", "70")
    expect(prediction).to_contain_text("35.8%")
    expect(prediction.locator("[data-chart] svg")).to_be_visible()
