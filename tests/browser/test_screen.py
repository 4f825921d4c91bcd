"""What the Designer shows without scrolling: on a laptop and a phone, in light and dark."""

import pytest
from playwright.sync_api import expect

import reliabudget as rb
from tests.browser.harness import TOKEN, offline_page, settled
from tests.browser.hosting import hosted
from tests.browser.using import box, button, designer_at, download, fill, press, row, shows, upload
from tests.diagrams.drawing import CASES

TEN_BLOCKS = rb.Workflow(
    "Ten blocks of many kinds",
    currency="EUR",
    limits={"wrong_action": 0.001, "duplicate_action": 0},
    steps=[
        rb.Gate(
            "Check", catch=0.8, false_alarm=0.05, retries=2, steps=[rb.Model("Read", p="47/50", cost=0.4)]
        ),
        rb.Revise("Critic", catch=0.7, fixes=0.5, steps=[rb.Loop("Search", p=0.98, turns=4)]),
        rb.ForEach("Each line", items=5, steps=[rb.Model("Match", p="97% to 99.5%")]),
        rb.Approval("Clerk", catch=0.8, false_alarm=0.02, skipped=0.02),
        rb.Gate("Retry", catch=0, steps=[rb.Code("Pay", p=0.99, irreversible=True)]),
        rb.Human("File it", p=0.99),
    ],
)
OVERFLOWING = """(root) => [...root.querySelectorAll(".verdict :is(.sentence, .gauge, .notes)")]
  .filter((each) => each.scrollHeight > each.clientHeight + 1 || each.scrollWidth > each.clientWidth + 1)
  .map((each) => each.className)"""
HIDDEN_OF_THE_TAB = """(root) =>
  root.querySelector(".top").getBoundingClientRect().bottom
  - root.querySelector(".panel").getBoundingClientRect().top"""
UNCOVERED = """(each) => {
  const { x, y, width, height } = each.getBoundingClientRect();
  return each.contains(document.elementFromPoint(x + width / 2, y + height / 2));
}"""


@pytest.fixture(scope="module", params=["app", "lab"])
def laptop(request, browser):
    with offline_page(browser, 1366, 768) as page:
        yield designer_at(page, f"{request.getfixturevalue(request.param).url}/?token={TOKEN}")


@pytest.fixture(scope="module")
def phone(browser, app):
    with offline_page(browser, 375, 667, color_scheme="dark") as page:
        yield upload(designer_at(page, app.url), TEN_BLOCKS)


def all_in_view(locator, count):
    expect(locator).to_have_count(count)
    for each in locator.all():
        expect(each).to_be_in_viewport(ratio=0.99)


@pytest.mark.parametrize("flow", [rb.example("invoice-agent"), TEN_BLOCKS], ids=lambda flow: flow.name)
def test_ten_blocks_the_verdict_and_the_budget_fit_a_laptop(laptop, flow):
    shows(upload(laptop, flow), flow)
    laptop.evaluate("(root) => root.closest('.jp-WindowedPanel-outer') && root.scrollIntoView()")
    all_in_view(laptop.locator(".verdict:has([data-figure=horizon])"), 1)
    all_in_view(laptop.locator(".row[data-at]"), 10)
    all_in_view(laptop.locator("figure:has([data-chart=spend], [data-chart=course])"), 2)
    assert laptop.evaluate(OVERFLOWING) == []


def test_the_verdict_keeps_its_height_and_stays_in_view(laptop):
    heights = set()
    for flow in (rb.Workflow("Empty", steps=[]), rb.example("chain"), TEN_BLOCKS.replace(name="Long")):
        heights.add(upload(laptop, flow).locator(".top").bounding_box()["height"])
    assert len(heights) == 1
    press(laptop, "Risks", "Cost and time")
    box(laptop, "Seconds of File it").evaluate("(box) => box.scrollIntoView()")
    all_in_view(laptop.locator(".verdict"), 1)


def test_a_click_on_a_step_shows_its_fields_beside_the_budget_wherever_the_page_is_scrolled(laptop):
    upload(laptop, TEN_BLOCKS.replace(name="Scrolled"))
    for edge, name in (("start", "Read"), ("end", "File it")):
        laptop.evaluate("(root, block) => root.scrollIntoView({ block })", edge)
        row(laptop, name).locator(".name").click()
        expect(box(laptop, "Name")).to_have_value(name)
        for each in (box(laptop, "Name"), box(laptop, "Chance it is right"), row(laptop, name)):
            expect(each).to_be_in_viewport(ratio=0.99)
            assert each.evaluate(UNCOVERED)
        expect(laptop.locator("[data-chart=spend]")).to_be_in_viewport(ratio=0.5)


def test_a_first_visit_offers_a_blank_design_an_example_and_a_diagram(page):
    designer = hosted(page, widget := rb.Designer())
    designer.locator(".panel").get_by_role("textbox", name="Mermaid flowchart").fill("graph TD; Read-->Write")
    expect(designer.locator(".panel").get_by_text("A blank design")).to_be_in_viewport()
    press(designer, "Open the diagram")
    assert [step.name for step in widget.workflow.steps] == ["Read", "Write"]
    press(designer, "New")
    expect(designer.locator(".panel h3")).to_have_count(3)
    press(designer, "Invoice agent")
    assert widget.workflow == rb.example("invoice-agent")


def test_a_pasted_diagram_is_answered_by_clicks_beside_its_budget_and_copied_back_out(laptop):
    press(laptop, "New")
    diagram = laptop.locator(".panel").get_by_role("textbox", name="Mermaid flowchart")
    diagram.fill((CASES / "typed-refund.md").read_text())
    press(laptop, "Open the diagram")
    laptop.evaluate("(root) => root.scrollIntoView()")
    all_in_view(laptop.locator(".answer-row, .cycle, [data-chart=spend]"), 9)
    refund = laptop.get_by_role("group", name="Issue refund")
    button(refund, "Code").click()
    refund.get_by_role("checkbox").click()
    fill(laptop, "yes", "20")
    flow = rb.load(download(laptop, "Save", "Download the design").path())
    assert (flow.steps[2].paths[0].share, flow.steps[3]) == (0.2, rb.Code("Issue refund", irreversible=True))
    shows(laptop, flow)
    laptop.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    press(laptop, "Flow", "Copy as Mermaid")
    expect(laptop.locator("[data-notice]")).to_have_text("Copied.")
    assert laptop.evaluate("navigator.clipboard.readText()") == rb.to_mermaid(flow, markdown=True)


def test_menus_and_keys_work_in_a_shadow_root(page):
    designer = hosted(page, widget := rb.Designer(TEN_BLOCKS), in_shadow=True)
    press(designer, "Examples", "Refund agent")
    assert widget.workflow == rb.example()
    row(designer, "Classify").locator(".name").click()
    for key in ("Control+d", "Control+d"):
        settled(designer).page.keyboard.press(key)
    expect(row(designer, "Classify")).to_have_count(3)


def test_keys_work_after_text_is_dragged_over_from_the_verdict(page):
    designer = hosted(page, rb.Designer())
    start, end = designer.locator(".sentence").bounding_box(), row(designer, "Supervisor").bounding_box()
    page.mouse.move(start["x"] + 20, start["y"] + start["height"] / 2)
    page.mouse.down()
    page.mouse.move(end["x"] + 150, end["y"] + 10, steps=5)
    page.mouse.up()
    row(designer, "Classify").locator(".name").click()
    settled(designer).page.keyboard.press("Delete")
    expect(row(designer, "Classify")).to_have_count(0)


def test_a_rows_label_switches_its_kind_and_says_so(page):
    designer = hosted(page, rb.Designer(TEN_BLOCKS))
    row(designer, "Read").get_by_role("button").click()
    expect(designer.locator("[data-notice]")).to_contain_text("“Read” is a code step, never wrong")
    expect(designer.locator("[data-notice]")).to_be_in_viewport()


def test_every_menu_opens_on_a_phones_screen(phone):
    menus = phone.locator(".menu")
    assert menus.count() >= 5
    for menu in menus.all():
        menu.locator("summary").click()
        expect(menu.locator("> div")).to_be_in_viewport(ratio=0.99)
        phone.page.keyboard.press("Escape")


def test_no_tab_is_wider_than_a_phone(phone):
    row(phone, "Check").first.click()
    for tab in phone.locator(".tabs button").all():
        tab.click()
        for section in settled(phone).locator(".sections button").all() or [tab]:
            section.click()
            assert settled(phone).evaluate("(root) => root.scrollWidth") <= 375, section.inner_text()
    assert phone.evaluate(OVERFLOWING) == []


def test_the_app_follows_a_dark_theme(phone):
    colours = "(each) => [getComputedStyle(each).backgroundColor, getComputedStyle(each).color]"
    assert phone.evaluate(colours) == ["rgb(20, 20, 20)", "rgb(240, 240, 240)"]
    assert phone.page.locator("body").evaluate(colours)[0] == "rgb(20, 20, 20)"


def test_a_new_tab_starts_at_its_top(laptop):
    press(upload(laptop, TEN_BLOCKS), "Evidence")
    laptop.locator(".chances > div").last.evaluate("(each) => each.scrollIntoView()")
    assert laptop.evaluate(HIDDEN_OF_THE_TAB) > 10
    press(laptop, "Improve")
    assert laptop.evaluate(HIDDEN_OF_THE_TAB) < 1


def test_three_paths_stand_side_by_side_in_a_flow_with_no_scroll_of_its_own(page):
    paths = [rb.Path(name, share=1 / 3, steps=TEN_BLOCKS.steps[:3]) for name in "abc"]
    page.set_viewport_size({"width": 1366, "height": 768})
    designer = hosted(page, rb.Designer(rb.Workflow(steps=[rb.Branch("Route", paths=paths)])))
    press(designer, "Flow")
    tops = [each.bounding_box()["y"] for each in designer.locator(".flow-sides > *").all()]
    assert tops == tops[:1] * 3
    assert designer.locator(".diagram").evaluate("(each) => each.scrollHeight <= each.clientHeight + 1")


def test_charts_are_drawn_though_the_view_that_asked_for_vega_has_closed(page):
    calculator = hosted(page, rb.Calculator(), twice=True)  # It has no slow figures to redraw for.
    expect(calculator.locator("[data-chart] svg").first).to_be_visible()
