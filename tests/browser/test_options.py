"""From suggestions to a decision, in the real app."""

from playwright.sync_api import expect

import reliabudget as rb
from reliabudget.words import percent
from tests.browser.harness import settled
from tests.browser.using import box, button, designer_at, download, press, upload

FLOW = rb.Workflow(
    "Letters",
    target=0.9,
    currency="£",
    runs_per_month=100,
    steps=[rb.Model("Read", p=0.9, cost=1), rb.Model("Write", p=0.95, cost=1)],
)


def test_options_are_made_priced_and_tried_on_and_a_link_opens_on_the_choice(page, app):
    designer = upload(designer_at(page, app.url), FLOW)
    press(designer, "Improve", "Keep as an option", "Options", "Change many steps", "Keep as an option")
    box(designer, "Cost a month of Larger model").click(click_count=3)
    page.keyboard.type("£1,200")
    designer.get_by_role("checkbox", name="Larger model").click()  # With no Enter first
    path = download(settled(designer), "Save", "Download the design").path()
    flow = rb.load(path.rename(path.with_suffix(".yaml")))
    assert [option.monthly_cost for option in flow.options] == [0, 1200]
    ticked = designer.get_by_role("row", name="Success").locator("td").last
    expect(ticked).to_have_text(percent(0.95 * 0.975))

    found = rb.plan(flow)
    press(designer, "Untick all")
    designer.locator("[data-chart=frontier] text", has_text="best").scroll_into_view_if_needed()
    label = designer.locator("[data-chart=frontier] text", has_text="best").bounding_box()
    page.mouse.click(label["x"] + label["width"] / 2, label["y"] + label["height"] + 10)
    expect(ticked).to_have_text(percent(rb.evaluate(found.workflow).success))
    expect(designer.get_by_role("checkbox", checked=True)).to_have_count(len(found.best))

    page.on("dialog", lambda dialog: dialog.accept())
    designer = designer_at(page, rb.link(flow, app=app.url))
    expect(button(designer, "Improve")).to_have_attribute("aria-pressed", "true")
    expect(designer.get_by_text(found.summary)).to_be_visible()
