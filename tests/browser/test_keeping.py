"""Work outlives its page, its kernel and its server, each of which is really ended here. And the app's own page."""

import socket
import threading
import time
from collections import Counter
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import nbformat
import psutil
import pytest
from playwright.sync_api import expect

import reliabudget as rb
from reliabudget.widgets import drafts
from reliabudget.words import percent
from tests.browser.harness import (
    TOKEN,
    downloaded_by,
    in_firefox_too,
    kill,
    offline_page,
    open_notebook,
    run_all,
    serving,
    settled,
)
from tests.browser.hosting import hosted
from tests.browser.using import box, press, row

SOON = 30_000  # "Within seconds", with room for a loaded machine
MINE = rb.Workflow("Mine <b>$a$</b>", steps=[rb.Model("Read", p="47/50")])
OTHER = rb.Workflow("Another", steps=[rb.Model("Write", p=0.9)])
DRAFTS = "Object.keys(localStorage).filter((key) => key.startsWith('reliabudget draft'))"
AUTHORISED = {"Authorization": f"token {TOKEN}"}


class Workspace:
    """A Designer, and the lines about drafts and the kernel that go with it."""

    def __init__(self, page, number=0):
        self.designer = page.locator(".rb.live").nth(number)
        around = self.designer.locator("..")
        self.offer, self.warning = around.locator(".keeping.offer"), around.locator(".keeping.warning")
        self.name = self.designer.locator("[aria-label='Design name']")
        settled(self.designer)

    def rename(self, name):
        """By real keys: in Firefox, Enter does not take what `fill` put there."""
        self.name.press("ControlOrMeta+a")
        self.name.page.keyboard.type(f"{name}\n")
        settled(self.designer)

    def answer(self, label):
        self.offer.get_by_role("button", name=label).click()

    def downloaded(self):
        path = downloaded_by(self.warning.get_by_role("button", name="Download the design"))
        return rb.load(path.rename(path.with_suffix(".json")))


def close_for_good(dialog):
    dialog.get_by_role("checkbox").check()
    dialog.get_by_role("button", name="Close").click()


def visit(page, address):
    page.on("dialog", lambda dialog: dialog.accept())
    # JupyterLab covers the page with this whenever one of its polls falls in an outage.
    outage = page.locator(".jp-Dialog", has_text="Server Connection Error")
    page.add_locator_handler(outage, close_for_good)
    page.goto(address)
    return Workspace(page)


def kernels(server):
    found = set()
    for child in psutil.Process(server.process.pid).children():
        with suppress(psutil.NoSuchProcess):
            found |= {child} if "ipykernel_launcher" in child.cmdline() else set()
    return found


def write_notebook(server, name, *cells):
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)), metadata=kernel)
    (server.folder / name).parent.mkdir(exist_ok=True)
    nbformat.write(notebook, server.folder / name)


@contextmanager
def cable(server):
    """A relay to the server, whose connections can be cut and let through again."""
    listener, ends, is_cut = socket.create_server(("127.0.0.1", 0)), [], threading.Event()

    def close(*sockets):
        for each in sockets:
            with suppress(OSError), each:
                each.shutdown(socket.SHUT_RDWR)

    def carry(source, sink):
        with suppress(OSError):
            while data := source.recv(2**16):
                sink.sendall(data)
        close(source, sink)

    def accept():
        with suppress(OSError):
            while near := listener.accept()[0]:
                if is_cut.is_set():
                    close(near)
                    continue
                far = socket.create_connection(("127.0.0.1", urlsplit(server.url).port))
                ends.extend([near, far])
                for pair in ((near, far), (far, near)):
                    threading.Thread(target=carry, args=pair, daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()
    yield f"http://127.0.0.1:{listener.getsockname()[1]}", lambda: (is_cut.set(), close(*ends)), is_cut.clear
    close(listener, *ends)


@in_firefox_too
def test_the_app_offers_each_link_its_own_drafts_and_ends_the_kernels_that_are_left(page, app):
    link, before = rb.link(MINE, app=app.url), kernels(app)
    workspace = visit(page, link)
    expect(workspace.offer).to_be_hidden()
    workspace.rename("First <i>try</i>")
    [kernel] = kernels(app) - before

    page.reload()
    workspace = Workspace(page)
    expect(workspace.offer).to_contain_text("First <i>try</i>")
    expect(workspace.name).to_have_value(MINE.name)
    assert not psutil.wait_procs([kernel], timeout=SOON / 1000)[1]
    workspace.rename("Second try")  # With the offer unanswered

    tab = page.context.new_page()
    page.close()
    expect(visit(tab, rb.link(OTHER, app=app.url)).offer).to_be_hidden()
    tab.goto(link)
    workspace = Workspace(tab)
    expect(workspace.offer.locator("option")).to_contain_text(["Second try", "First"])
    workspace.offer.get_by_role("button", name="Discard").dblclick()
    workspace.answer("Restore")
    expect(workspace.name).to_have_value("First <i>try</i>")
    expect(workspace.offer).to_be_hidden()
    assert tab.evaluate("Object.values(localStorage).map((each) => JSON.parse(each).name)") == [
        "First <i>try</i>"
    ]


@in_firefox_too
def test_the_app_outlives_a_lost_connection_and_then_its_kernel(page, app):
    before = kernels(app)
    with cable(app) as (address, cut, mend):
        workspace = visit(page, rb.link(MINE, app=address))
        workspace.rename("Before the cut")
        cut()
        expect(workspace.warning).to_contain_text("The connection is lost", timeout=SOON)
        assert workspace.downloaded() == MINE.replace(name="Before the cut")
        mend()
        expect(workspace.warning).to_be_hidden(timeout=SOON)
        workspace.rename("After the cut")

        [kernel] = kernels(app) - before
        kernel.kill()
        expect(workspace.warning).to_contain_text("This session has ended", timeout=SOON)
        assert workspace.downloaded() == MINE.replace(name="After the cut")
        with page.expect_navigation():
            workspace.warning.get_by_role("button", name="Reload with my edits").click()
        expect(Workspace(page).name).to_have_value("After the cut")


@pytest.mark.parametrize("command", [["app"], ["lab", "."]], ids=["app", "lab"])
def test_the_last_move_of_a_drag_outlives_the_server(page, tmp_path, command):
    with serving(["reliabudget", *command], tmp_path) as server:
        workspace = visit(page, f"{server.url}/?token={TOKEN}")
        workspace.designer.locator(".row", has_text="model").first.locator(".name").click()
        slider = settled(workspace.designer).get_by_role("slider", name="Chance it is right")
        success = workspace.designer.locator("[data-figure=success]").first
        before = success.inner_text()
        slider.hover(position={"x": 15, "y": 10})
        page.mouse.down()  # And never let go
        expect(success).not_to_have_text(before)
        dragged = success.inner_text()
        kill(server.process)
        page.mouse.up()
        expect(workspace.warning).to_contain_text("Your edits are kept", timeout=SOON)
        assert percent(rb.evaluate(workspace.downloaded()).success) == dragged
    with serving(["reliabudget", *command], tmp_path, port=urlsplit(server.url).port):
        page.goto(f"{server.url}/?token={TOKEN}")
        workspace = Workspace(page)
        expect(success).to_have_text(before)
        workspace.answer("Restore")
        expect(success).to_have_text(dragged)


@in_firefox_too
def test_the_design_review_comes_back_after_each_way_of_losing_it(page, lab, tmp_path):
    opening = 'import reliabudget as rb\n\ndesigner = rb.Designer("design.yaml")\ndesigner'
    write_notebook(lab, f"{tmp_path.name}/design-review.ipynb", opening)
    rb.save(MINE, lab.folder / tmp_path.name / "design.yaml")
    address = f"{lab.url}/lab/tree/{tmp_path.name}/design-review.ipynb?token={TOKEN}&reset"
    workspace = visit(page, address)
    workspace.rename("Edited")

    page.reload()
    expect(Workspace(page).name).to_have_value("Edited")

    run_all(page)
    expect(workspace.name).to_have_value(MINE.name)
    workspace.answer("Restore")
    expect(workspace.name).to_have_value("Edited")
    workspace.rename("Edited again")

    page.get_by_role("button", name="Restart the kernel", exact=True).click()
    page.locator(".jp-Dialog .jp-mod-accept").click()
    expect(workspace.offer).to_contain_text("Edited again")
    workspace.answer("Restore")
    expect(workspace.name).to_have_value("Edited again")

    tab = page.context.new_page()
    page.close()
    with cable(lab) as (relay, cut, mend):
        workspace = visit(tab, address.replace(lab.url, relay))
        expect(workspace.name).to_have_value("Edited again")
        cut()
        expect(workspace.warning).to_contain_text("The connection is lost", timeout=SOON)
        mend()
        expect(workspace.warning).to_be_hidden(timeout=SOON)
        workspace.rename("After the cut")
        assert "After the cut" in tab.evaluate("Object.values(localStorage).join()")


def test_typing_outlives_a_reload_and_a_saved_draft_is_gone_for_good(page, lab):
    opening = 'import reliabudget as rb\n\ndesigner = rb.Designer("design.yaml")\ndesigner'
    write_notebook(lab, "saved/design-review.ipynb", opening)
    rb.save(MINE, file := lab.folder / "saved/design.yaml")
    workspace = visit(page, f"{lab.url}/lab/tree/saved/design-review.ipynb?token={TOKEN}&reset")
    workspace.rename("Saved")
    page.keyboard.press("Control+s")  # Both the design and the notebook
    expect(workspace.designer).to_contain_text("Saved as design.yaml")
    expect(page.locator(".lm-TabBar-tab.jp-mod-dirty")).to_have_count(0)
    assert rb.load(file).name == "Saved"

    page.keyboard.type(", then typed")
    page.reload()
    expect(Workspace(page).name).to_have_value("Saved, then typed")
    run_all(page)
    workspace.answer("Restore")
    expect(workspace.name).to_have_value("Saved, then typed")
    workspace.rename("Restored")
    page.keyboard.press("Control+s")
    expect(workspace.designer).to_contain_text("Saved as design.yaml")

    page.get_by_role("button", name="Restart the kernel", exact=True).click()
    page.locator(".jp-Dialog .jp-mod-accept").click()
    expect(page.get_by_text("Saved as design.yaml")).to_have_count(0)
    expect(Workspace(page).name).to_have_value("Restored")
    assert page.evaluate(DRAFTS) == []


def test_the_app_keeps_a_note_in_mid_sentence_and_knows_when_its_hub_has_ended_it(page, app):
    workspace = visit(page, rb.link(MINE, app=app.url))
    row(workspace.designer, "Read").click()
    press(settled(workspace.designer), "More fields")
    box(workspace.designer, "Note").press_sequentially("Ask the te")
    page.reload()
    Workspace(page).answer("Restore")
    expect(workspace.designer.locator(".inspector textarea")).to_have_value("Ask the te")

    page.route("**/api/kernels/*", lambda route: route.fulfill(status=424))
    expect(workspace.warning).to_contain_text("This session has ended", timeout=SOON)
    assert workspace.downloaded().steps[0].note == "Ask the te"


def test_a_draft_that_format_1_left_in_the_browser_is_offered_and_restored(page, app):
    workspace = visit(page, app.url)
    released = (Path(__file__).parents[1] / "widgets/released-draft.json").read_text()
    page.evaluate(
        "(text) => localStorage.setItem(`reliabudget draft ${JSON.parse(text).id}`, text)", released
    )
    page.reload()
    Workspace(page).answer("Restore")
    expect(workspace.name).to_have_value("Claims")
    expect(row(workspace.designer, "Assess")).to_contain_text("80% to 93%")


def test_where_the_page_knows_no_notebook_drafts_go_by_the_one_that_the_kernel_knows(page, monkeypatch):
    def opened_in(notebook):
        monkeypatch.setenv("JPY_SESSION_NAME", notebook)
        monkeypatch.setattr(drafts, "_designers_in_run", Counter())  # As in a new kernel
        hosted(tab := page.context.new_page(), rb.Designer(MINE))
        return Workspace(tab)

    opened_in("/team/first.ipynb").rename("Of the first")
    expect(opened_in("/team/second.ipynb").offer).to_be_hidden()
    expect(opened_in("/team/first.ipynb").offer).to_contain_text("Of the first")


def test_no_other_opening_cell_is_run(page, lab):
    opening = (
        'import reliabudget as rb\n\ndesigner = rb.Designer("a" + str(open("ran", "w")) + ".yaml")\ndesigner'
    )
    write_notebook(lab, "sent/design-review.ipynb", opening, "print(6 * 7)")
    open_notebook(page, lab, "sent/design-review.ipynb")
    page.locator(".jp-Cell .cm-content").last.click()
    page.keyboard.press("Control+Enter")
    expect(page.locator(".jp-OutputArea-output")).to_have_text(["42"])
    assert not (lab.folder / "sent/ran").exists()


def test_designers_keep_apart_and_tell_a_busy_kernel_from_an_ended_one(browser, lab):
    twice = "import reliabudget as rb\ndisplay(rb.Designer(), rb.Designer())"
    write_notebook(lab, "three.ipynb", twice, "rb.Designer()")
    before = kernels(lab)
    with offline_page(browser, height=4000) as page:
        open_notebook(page, lab, "three.ipynb")
        run_all(page)
        designers = [Workspace(page, number) for number in range(3)]
        designers[1].rename("Second")
        designers[2].rename("Third")

        [kernel] = kernels(lab) - before
        kernel.suspend()  # As busy as a kernel can be
        designers[2].name.fill("Third, later")
        designers[2].name.press("Enter")
        until = time.monotonic() + 9
        while time.monotonic() < until:
            assert not page.locator(".keeping.warning:visible").count()
            page.wait_for_timeout(250)
        kernel.resume()
        settled(designers[2].designer)

        [session] = (
            each
            for each in page.request.get(f"{lab.url}/api/sessions", headers=AUTHORISED).json()
            if each["path"] == "three.ipynb"
        )
        page.request.post(f"{lab.url}/api/kernels/{session['kernel']['id']}/restart", headers=AUTHORISED)
        expect(designers[0].warning).to_contain_text("The kernel has ended", timeout=SOON)
        assert designers[0].downloaded() == rb.example()

        run_all(page)
        expect(designers[2].offer).to_contain_text("“Third, later”")
        expect(designers[1].offer).to_contain_text("“Second”")
        expect(designers[0].offer).to_be_hidden()


def test_the_app_fits_a_laptop_is_dark_all_over_and_turns_to_the_calculators(browser, app):
    with offline_page(browser, width=1366, height=768, color_scheme="dark") as page:
        workspace = visit(page, app.url)
        assert workspace.designer.bounding_box()["y"] <= 32
        backgrounds = page.evaluate(
            """() => [[2, 2], [2, 400], [1340, 400], [2, 765]].flatMap((at) => document.elementsFromPoint(...at))
                .map((each) => getComputedStyle(each).backgroundColor)"""
        )
        assert set(backgrounds) <= {"rgb(20, 20, 20)", "rgba(0, 0, 0, 0)"}

        page.evaluate("localStorage.setItem('full', 'x'.repeat(5 * 2 ** 20 - 100))")
        workspace.rename("Kept in mind")
        expect(workspace.warning).to_contain_text("keeps no draft")
        workspace.warning.get_by_role("button", name="OK").click()

        page.get_by_role("button", name="Calculators").click()
        expect(page.locator(".calculator:visible")).to_have_count(5)
        expect(workspace.designer).to_be_hidden()
        page.get_by_role("button", name="Back to the Designer").click()
        expect(workspace.name).to_be_visible()
        expect(workspace.name).to_have_value("Kept in mind")
        expect(page.locator(".calculator:visible")).to_have_count(0)
