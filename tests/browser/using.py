"""Using the Designer as a person does, by its labels."""

from playwright.sync_api import expect

import reliabudget as rb
from reliabudget.analysis.assessment import assess
from reliabudget.analysis.sentences import sentences
from reliabudget.design.files.disk import to_bytes
from reliabudget.words import percent
from tests.browser.harness import settled


def designer_at(page, url):
    page.goto(url)
    return settled(page.locator(".rb.live").first)


def press(designer, *labels):
    for label in labels:
        designer.locator("button:visible, summary:visible").filter(has_text=label).first.click()
        settled(designer)


def row(designer, name):
    return designer.get_by_role("treeitem").filter(has_text=name)


def fill(designer, label, text):
    box(designer, label).fill(text)
    box(designer, label).press("Enter")
    settled(designer)


def name_it(designer, name):
    """A new block's name is selected, ready to be typed over."""
    expect(box(designer, "Name")).to_be_focused()
    designer.page.keyboard.type(f"{name}\n")
    settled(designer)


def drag(page, source, target):
    start, end = source.bounding_box(), target.bounding_box()
    page.mouse.move(start["x"] + 150, start["y"] + 10)
    page.mouse.down()
    page.mouse.move(end["x"] + 150, end["y"] + end["height"] - 4, steps=5)
    page.mouse.up()


def shows(designer, flow):
    result = rb.evaluate(flow)
    expect(designer.locator(".verdict")).to_contain_text(sentences(assess(flow))[0])
    for key in ("success", "escalated", "wrong_action"):
        if getattr(result, key):
            expect(designer.locator(f"[data-figure={key}]")).to_have_text(percent(getattr(result, key)))


def download(designer, *labels):
    with designer.page.expect_download() as started:
        press(designer, *labels)
    return started.value


def box(designer, label):
    return designer.get_by_role("textbox", name=label, exact=True)


def button(designer, label):
    return designer.get_by_role("button", name=label, exact=True)


def upload(designer, flow):
    file = {"name": "flow.yaml", "mimeType": "text/plain", "buffer": to_bytes(flow, "flow.yaml")}
    designer.locator("header input[type=file]").set_input_files(file)
    expect(box(designer, "Design name")).to_have_value(flow.name)
    press(designer, "Design")
    return designer
