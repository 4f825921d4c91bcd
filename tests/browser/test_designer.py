"""The Designer in real JupyterLab and real Voilà, with outside requests blocked."""

from playwright.sync_api import expect

import reliabudget as rb
from tests.browser.harness import TOKEN, offline_page, settled
from tests.browser.using import designer_at, download, drag, fill, name_it, press, row, shows

AWKWARD = "<img src=x onerror=\"alert(1)\"> $a$ & '請求' </script>"
PAYMENTS = rb.Workflow(
    "Payments",
    steps=[
        rb.Gate(
            "Check",
            catch=0.9,
            retries=2,
            steps=[rb.Model("Read", p="47/50"), rb.Model(AWKWARD, p=0.99)],
        ),
        rb.Approval("Boss", catch=0.8),
        rb.Code("Pay", irreversible=True),
    ],
)


def build_payments(designer):
    page = designer.page
    press(designer, "New")
    fill(designer, "Design name", "Payments")
    press(designer, "+ Model")
    name_it(designer, "Read")
    fill(designer, "Chance it is right", "47/50")
    press(designer, "+ Gate")
    name_it(designer, "Check")
    fill(designer, "Catches wrong work", "90%")
    fill(designer, "Retries", "2")
    press(designer, "+ Code")
    name_it(designer, "Pay")
    designer.get_by_role("checkbox", name="Cannot be undone").check()
    press(designer, "+ Person", "Approve")
    name_it(designer, "Boss")
    row(designer, "Boss").click()
    page.keyboard.press("Alt+ArrowUp")
    press(designer, "+ Model")
    name_it(designer, AWKWARD)
    designer.get_by_role("slider", name="Chance it is right").fill("1.98")
    page.keyboard.press("ArrowRight")
    drag(page, row(settled(designer), "請求"), row(designer, "Read"))
    shows(designer, PAYMENTS)
    expect(row(designer, "請求")).to_contain_text(AWKWARD)
    expect(designer.locator("[data-chart=spend] svg")).to_contain_text("Whole design")
    expect(designer.locator("[data-chart] svg:visible")).to_have_count(3)


def test_lab_opens_on_the_designer_where_a_design_is_built_saved_and_reopened(page, lab):
    designer = designer_at(page, f"{lab.url}/?token={TOKEN}")
    shows(designer, rb.example("invoice-agent"))
    build_payments(designer)
    press(designer, "Save", "Save file")
    assert rb.load(lab.folder / "payments.yaml") == PAYMENTS
    press(designer, "Examples", "Refund agent", "Open")
    fill(designer, "File to open", "payments.yaml")
    shows(designer, PAYMENTS)


def test_the_app_builds_downloads_and_uploads_a_design(page, app, tmp_path):
    designer = designer_at(page, app.url)
    build_payments(designer)
    download(designer, "Save", "Download the design").save_as(tmp_path / "saved.yaml")
    assert rb.load(tmp_path / "saved.yaml") == PAYMENTS
    press(designer, "Examples", "Double send")
    designer.locator("header input[type=file]").set_input_files(tmp_path / "saved.yaml")
    shows(designer, PAYMENTS)


def test_keyboard_clicks_on_pictures_and_errors(page, app):
    designer, refund = designer_at(page, app.url), rb.example()
    row(designer, "Classify").click()
    for key in ("Alt+ArrowDown", "Control+d", "ArrowDown", "Delete"):
        page.keyboard.press(key)
    classify, gate, *rest = refund.steps
    shows(designer, refund.replace(steps=[gate.replace(steps=[classify, classify, gate.steps[1]]), *rest]))
    for _ in range(3):
        page.keyboard.press("Control+z")
    shows(designer, refund)

    name = settled(designer).get_by_role("textbox", name="Name", exact=True)
    press(designer, "Flow")
    designer.locator(".diagram [data-at='[0, 3]']").click()
    press(designer, "Steps")
    expect(name).to_have_value("Issue refund")
    designer.locator("[data-chart=spend] .mark-rect path[fill='#882255']").last.click()
    expect(name).to_have_value("Supervisor")

    fill(designer, "Catches wrong work", "80")
    expect(designer.get_by_role("alert").filter(has_text="write 80%")).to_be_visible()
    shows(designer, refund)
    row(designer, "Classify").get_by_role("button").click()
    shows(designer, refund.replace(steps=[rb.Code("Classify request"), *refund.steps[1:]]))


def test_a_review_ends_in_a_fix_a_report_and_pictures(page, app, tmp_path):
    flow = rb.example("invoice-agent")
    designer = designer_at(page, rb.link(flow, app=app.url))
    press(designer, "Risks", "Apply")
    shows(designer, rb.review(flow)[0].fix.workflow)
    press(designer, "Share")
    assert "Approve: Pay the supplier" in download(designer, "Download the report").path().read_text()
    assert download(designer, "Design", "PNG").path().read_bytes().startswith(b"\x89PNG")
    assert "Who spends" in download(designer, "SVG").path().read_text()
    press(designer, "Flow")
    with page.expect_download() as started:
        designer.get_by_role("button", name="Save The flow as SVG").click()
    assert "Pay the supplier" in started.value.path().read_text()


def test_two_visitors_to_one_link_keep_their_edits_apart(browser, page, app):
    link = rb.link(PAYMENTS, app=app.url)
    first = designer_at(page, link)
    with offline_page(browser, width=800) as other:
        second = designer_at(other, link)
        fill(first, "Target", "99%")
        row(second, "Boss").click()
        press(second, "Delete")
        shows(first, PAYMENTS.replace(target=0.99))
        shows(second, PAYMENTS.replace(steps=PAYMENTS.steps[::2]))
        assert other.evaluate("document.documentElement.scrollWidth") <= 800


def test_a_link_opens_where_jupyter_serves_the_app_as_on_binder(page, lab):
    link = rb.link(PAYMENTS, app=f"{lab.url}/voila/render/app.ipynb")
    shows(designer_at(page, f"{link}&token={TOKEN}"), PAYMENTS)


def test_the_app_warns_before_unsaved_work_is_lost_and_lives_on(page, app):
    designer = designer_at(page, app.url)
    fill(designer, "Target", "90%")
    with page.expect_event("dialog") as asked:
        page.close(run_before_unload=True)
    asked.value.dismiss()
    fill(designer, "Target", "99%")
    shows(designer, rb.example().replace(target=0.99))


def test_a_damaged_link_says_so(page, app):
    designer = designer_at(page, rb.link(PAYMENTS, app=app.url)[:-12])
    expect(designer.get_by_text("This link is damaged")).to_be_visible()
    expect(designer.get_by_role("treeitem")).to_have_count(0)
