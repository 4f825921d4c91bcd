"""Each lesson as a learner meets it: run it, predict, move a slider, and do the first exercise."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from reliabudget.design.files.shipped import NOTEBOOKS
from tests.browser.harness import TOKEN, open_notebook, run_all, serving, settled
from tests.browser.using import download, press

# A slider in the lesson's first live cell, and the answer to its first exercise, worked out apart from it.
LESSONS = {
    1: ("Steps", f"{100 * 0.95**8:.0f}"),
    2: ("Chance it is right", f"{100 * 0.95 * 0.98 * 0.99:.1f}"),
    3: ("Retries", f"{100 * (0.95 + 0.05 * 0.9 * 0.95) ** 20:.1f}"),
    4: ("Drift", None),
    5: ("Trials, k", f"{100 * 0.8**5:.1f}"),
}


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with serving(["reliabudget", "lab", "."], tmp_path_factory.mktemp("lessons")) as server:
        yield server


@pytest.fixture
def learner(page, lab):
    yield page
    end_sessions(page, lab)


def end_sessions(page, lab):
    headers = {"Authorization": f"token {TOKEN}"}
    page.goto("about:blank")
    for session in page.request.get(f"{lab.url}/api/sessions", headers=headers).json():
        assert page.request.delete(f"{lab.url}/api/sessions/{session['id']}", headers=headers).ok


def run_lesson(page, exercises=3):
    run_all(page)
    # Running ends at the last cell, and the last widget is an exercise.
    expect(page.locator(".rb.live .exercise")).to_have_count(exercises)
    expect(page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)


def scroll_to(page, selector):
    """From the top, since JupyterLab draws only the cells in view."""
    window = page.locator(".jp-Notebook .jp-WindowedPanel-outer")
    window.evaluate("window => window.scrollTo(0, 0)")
    widget = page.locator(f".rb.live:has({selector})").first
    for _ in range(60):
        page.wait_for_timeout(100)
        if widget.is_visible():
            break
        window.evaluate("window => window.scrollBy(0, 500)")
    widget.scroll_into_view_if_needed()
    return settled(widget)


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_lesson_runs_answers_a_slider_and_marks_an_exercise(learner, lab, lesson):
    slider, known = LESSONS[lesson]
    open_notebook(learner, lab, next(NOTEBOOKS.glob(f"lesson-{lesson}-*.ipynb")).name)
    expect(learner.locator("strong", has_text="Run ▸ Run All Cells")).to_be_visible()
    run_lesson(learner)

    live = scroll_to(learner, ".prediction")
    expect(live.locator(".solution, table, .calculator")).to_have_count(0)
    live.get_by_label("Your guess").fill("12")
    live.get_by_role("button", name="Find out").click()
    expect(live.locator(".feedback")).to_contain_text("You said 12%")
    if lesson == 2:
        live = scroll_to(learner, ".outline")
        live.locator(".row .name").first.click()
    answer = live.locator(".calculator .answer, .verdict .sentence").first
    before = answer.inner_text()
    live.get_by_label(f"{slider}, slider", exact=True).click()  # Moves it to the middle
    expect(answer).not_to_have_text(before)
    expect(settled(live).locator("[data-chart] svg").first).to_be_visible()

    exercise = scroll_to(learner, ".exercise")
    expect(learner.locator(".jp-CodeCell:has(.exercise) .jp-InputPlaceholder").first).to_be_visible()
    box, feedback = exercise.get_by_label("Your answer"), exercise.locator(".feedback")
    check = exercise.get_by_role("button", name="Check")
    box.fill("1")
    check.click()
    expect(feedback).to_contain_text("1% is too low.")
    expect(exercise.locator(".solution")).to_have_count(0)
    exercise.get_by_role("button", name="Show the solution").click()
    expect(exercise.locator(".solution")).to_be_visible()
    box.fill(known or re.search(r"[\d.]+%", exercise.locator(".solution").inner_text())[0])
    check.click()
    expect(feedback).to_have_text("Right.")


def test_the_last_lesson_goes_from_its_diagram_to_a_report(learner, lab):
    open_notebook(learner, lab, "lesson-6-your-own-agent.ipynb")
    run_lesson(learner, exercises=2)
    diagram = learner.locator(".jp-OutputArea-output", has_text="flowchart TD").first.text_content()
    designer = scroll_to(learner, ".verdict")
    designer.get_by_label("Mermaid flowchart").locator("visible=true").fill(diagram)
    press(designer, "Open the diagram")
    expect(designer.locator(".verdict")).to_contain_text("76.4%")
    for name in ("Look up the account", "Issue the credit", "Send the reply"):
        designer.get_by_role("group", name=name, exact=True).get_by_role("button", name="Code").click()
        settled(designer)
    expect(designer.locator(".verdict")).not_to_contain_text("76.4%")
    report = download(designer, "Share", "Download the report").path().read_text(encoding="utf-8")
    assert "Do not approve" in report and "Follows the policy?" in report


def test_a_lesson_that_was_run_and_saved_says_to_run_its_cells_when_it_is_reopened(learner, lab):
    saved = lab.folder / "saved.ipynb"
    shutil.copy(next(NOTEBOOKS.glob("lesson-1-*.ipynb")), saved)
    open_notebook(learner, lab, saved.name)
    run_lesson(learner)
    with learner.expect_response(
        lambda response: response.request.method == "PUT" and saved.name in response.url
    ):
        learner.keyboard.press("Control+s")
    assert "widget-view" in saved.read_text()
    end_sessions(learner, lab)

    open_notebook(learner, lab, saved.name)
    line = learner.locator(".jp-OutputArea-output", has_text="run this cell").first
    expect(line).to_be_attached()
    learner.wait_for_timeout(3000)  # JupyterLab looks for a widget for two seconds before it gives up.
    expect(learner.get_by_text("model not found")).to_have_count(0)
    expect(learner.locator(".lm-TabBar-tab.jp-mod-dirty")).to_have_count(0)
