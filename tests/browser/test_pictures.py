"""The flow at any width, and pictures that stand alone."""

from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

import reliabudget as rb
from tests.browser.harness import offline_page
from tests.charts.wide_flow import WIDE_FLOW

SMALLEST_TEXT_AND_WIDEST_OVERFLOW = """diagram => {
  const all = [diagram, ...diagram.querySelectorAll("*")];
  const texts = [diagram, ...diagram.querySelectorAll("p")];
  return [
    Math.min(...all.map((each) => parseFloat(getComputedStyle(each).fontSize))),
    Math.max(...texts.map((each) => each.scrollWidth - each.clientWidth)),
  ];
}"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    path = tmp_path_factory.mktemp("pictures") / "report.html"
    rb.save_report(WIDE_FLOW.replace(steps=[rb.Model("It's a\x0bb & <c>", p=0.9), *WIDE_FLOW.steps]), path)
    return path.as_uri()


def test_the_flow_is_legible_and_whole_at_any_width_and_in_print(page, report):
    page.goto(report)
    expect(page.locator(".diagram [data-at]")).to_have_count(26)
    for width, media in ((375, "screen"), (800, "screen"), (1400, "screen"), (680, "print")):
        page.set_viewport_size({"width": width, "height": 900})
        page.emulate_media(media=media)
        smallest, overflow = page.locator(".diagram").evaluate(SMALLEST_TEXT_AND_WIDEST_OVERFLOW)
        assert smallest >= 11
        assert overflow == 0, width


@pytest.mark.parametrize(
    ("figure", "shows"),
    [
        (".diagram", {"Support desk", "It's a b & <c>", "for each"}),
        ("[data-chart=spend]", {"It's a b & <c>", "Model step"}),
        ("[data-chart=course]", {"Still on course", "No gates"}),
    ],
)
def test_a_picture_saved_in_dark_mode_has_a_background_a_title_and_a_legend(browser, report, figure, shows):
    with offline_page(browser, color_scheme="dark") as page:
        page.goto(report)
        page.wait_for_selector("[data-chart] svg")
        saved = {}
        for kind in ("svg", "png"):
            with page.expect_download() as started:
                page.locator(f"figure:has({figure}) [data-picture={kind}]").click()
            saved[kind] = started.value.path().read_bytes()
    picture = ElementTree.fromstring(saved["svg"])
    assert picture[0].get("fill") == "white"
    assert shows <= {text.strip() for text in picture.itertext()}
    assert saved["png"].startswith(b"\x89PNG")
