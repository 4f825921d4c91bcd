import re

import pytest
from playwright.sync_api import expect

import reliabudget as rb
from tests.browser.harness import offline_page
from tests.report.payments import PAYMENTS, by_hand, shown

AWKWARD = '</script><img src=x onerror="alert(1)">'


def test_the_report_works_from_a_file_with_no_network(page, tmp_path):
    refund = rb.example()
    flow = refund.replace(name=AWKWARD, steps=[rb.Model(AWKWARD, p=0.9, source=AWKWARD), *refund.steps])
    option = rb.Option(AWKWARD, group=AWKWARD, changes=[{"blocks": AWKWARD, "set": {"p": 1}}])
    flow = flow.replace(options=[option])
    rb.save_report(flow, tmp_path / "report.html", baseline=refund)
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.get_by_role("heading", level=1)).to_have_text(AWKWARD)
    expect(page.locator("[data-chart] svg:visible")).to_have_count(6)
    page.locator("[data-chart=spend] .mark-rect path[fill='#e69f00']").nth(1).hover()
    expect(page.locator("#vg-tooltip-element")).to_have_text(f"{AWKWARD}: 205% of the failure budget")
    page.get_by_role("checkbox", name=AWKWARD).uncheck()
    expect(page.locator("img")).to_have_count(0)

    with page.expect_download() as started:
        page.get_by_role("button", name="Download the workflow file").click()
    assert rb.load(started.value.path()) == flow
    with page.expect_download() as started:
        page.get_by_role("button", name="Save The flow as PNG").click()
    assert started.value.path().read_bytes().startswith(b"\x89PNG")


def test_a_reader_ticks_options_and_moves_guesses_on_a_phone(browser, tmp_path):
    rb.save_report(PAYMENTS, tmp_path / "report.html")
    best = rb.plan(PAYMENTS).best

    def move(name, end):
        page.locator(".guess", has=page.locator("legend", has_text=name)).first.get_by_text(
            end, exact=True
        ).click()

    def shows(options, ends=None):
        design = by_hand(options, ends)
        for column, figures in (("figures", shown(design, options)), ("today", shown(by_hand((), ends), ()))):
            cells = page.locator(f"[data-view={column}]")
            expect(cells).to_have_text([re.compile(f"^([✓✗] )?{re.escape(each)}$") for each in figures])
        refusals = page.get_by_role("heading", name="Do not approve")
        expect(refusals).to_have_count(0 if rb.check(design) else 1)
        expect(page.get_by_role("status")).to_be_in_viewport()

    with offline_page(browser, width=375, height=740, color_scheme="dark") as page:
        page.goto((tmp_path / "report.html").as_uri())
        expect(page.locator("[data-chart] svg:visible")).to_have_count(5)
        assert page.evaluate("document.documentElement.scrollWidth") == 375
        expect(page.get_by_text("Losses avoided")).to_be_in_viewport()
        shows(best)
        move("Read", "low")
        move("Totals agree", "low")
        shows(best, ends := {"Read": 0, "Totals agree": 0})
        page.get_by_role("button", name="Tick the cheapest").click()
        shows(["Larger model", "Check totals", "Review all"], ends)

        page.get_by_label("Smaller model").check()
        expect(page.get_by_label("Larger model")).not_to_be_checked()
        page.get_by_label("Check totals").uncheck()
        move("Match", "high")
        shows(["Smaller model", "Review all"], ends | {"Match": 2})
        expect(page.locator(".break-even p").first).to_be_hidden()
        page.get_by_role("button", name="Start again").click()
        shows(best)
        expect(page.locator(".break-even p").first).to_be_visible()


@pytest.mark.parametrize("page", ["browser", "firefox"], indirect=True)
def test_options_that_cannot_go_together_say_why(page, tmp_path):
    half = rb.Option("Review half", changes=[{"blocks": "Clerk", "set": {"sample": 0.5}}])
    rb.save_report(PAYMENTS.replace(options=[half, PAYMENTS.options[-1]]), tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    page.get_by_label("Review half").check()
    page.get_by_label("Review all").check()
    expect(page.get_by_role("status")).to_contain_text("cannot be taken together")
    expect(page.locator("[data-view=figures]").first).to_have_text("–")


def test_the_headline_follows_the_reader_and_nothing_moves_under_the_pointer(browser, tmp_path):
    larger = rb.Option("Larger model", changes=[{"blocks": "Read", "set": {"p": 0.99, "cost": 1}}])
    flow = rb.Workflow(target=0.88, steps=[rb.Model("Read", p=0.9)], options=[larger])
    rb.save_report(flow, tmp_path / "report.html")
    with offline_page(browser, width=375, height=740) as page:
        page.goto((tmp_path / "report.html").as_uri())
        page.wait_for_selector("[data-chart] svg")
        headline, box, colours = page.locator(".ask h2"), page.get_by_label("Larger model"), set()
        for control, says in (
            (page.get_by_text("low", exact=True), "Do not approve"),
            (page.get_by_text("stated", exact=True), "Before approving .* confirm .*“Read”"),
            (box, "Approve the design with “Larger model”"),
        ):
            control.scroll_into_view_if_needed()
            control.hover()
            top = control.bounding_box()["y"]
            control.click()
            expect(headline).to_have_text(re.compile(f"^{says}"))
            assert control.bounding_box()["y"] == pytest.approx(top, abs=1)
            colours.add(page.locator(".ask").evaluate("ask => getComputedStyle(ask).borderLeftColor"))
        assert len(colours) == 3


def test_the_decision_prints_with_its_signature_on_one_page(browser, tmp_path):
    """A4 is 680 by 1,009 pixels inside the report's margins."""
    rb.save_report(rb.example("support-agent"), tmp_path / "report.html")
    with offline_page(browser, width=680, height=1009) as page:
        page.emulate_media(media="print")
        page.goto((tmp_path / "report.html").as_uri())
        expect(page.get_by_text("Signature")).to_be_in_viewport(ratio=1, timeout=5_000)
        about, ask = (page.locator(each).bounding_box() for each in (".about", ".ask"))
        assert about["y"] + about["height"] <= ask["y"]


def test_a_phone_keeps_a_paths_name_whole_and_the_page_its_width(browser, tmp_path):
    names = ("cancellation", "x" * 60)
    paths = [rb.Path(name, share=0.5, steps=[rb.Model("Read", p=0.885)]) for name in names]
    rb.save_report(rb.Workflow(steps=[rb.Branch("Route", paths=paths)]), tmp_path / "report.html")
    lines = (
        "th => { const text = new Range(); text.selectNodeContents(th); return text.getClientRects().length }"
    )
    with offline_page(browser, width=375, height=740) as page:
        page.goto((tmp_path / "report.html").as_uri())
        assert page.get_by_role("rowheader", name=names[0], exact=True).evaluate(lines) == 1
        assert page.evaluate("document.documentElement.scrollWidth") == 375
