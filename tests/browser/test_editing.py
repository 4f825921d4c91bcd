"""Clicks, keys and focus in the Designer. It runs in JupyterLab, which wants the keys for itself."""

import pytest
from playwright.sync_api import expect

import reliabudget as rb
from reliabudget.views.report.links import design_in
from tests.browser.harness import TOKEN, offline_page, settled
from tests.browser.using import (
    box,
    button,
    designer_at,
    download,
    drag,
    fill,
    name_it,
    press,
    row,
    shows,
    upload,
)

READ, MATCH, POST, PAY = STEPS = (
    rb.Model("Read", p=0.9),
    rb.Model("Match", p=0.8, note="First line\nSecond line"),
    rb.Model("Post", p=0.7),
    rb.Code("Pay"),
)
FLOW = rb.Workflow(steps=STEPS, target=0.9)
P = "Chance it is right"
# With a slow click, the kernel's answer to what was typed comes while the button is down.
HELD_MS = pytest.mark.parametrize("held", [0, 1500])


@pytest.fixture(scope="module")
def shared(browser, lab):
    with offline_page(browser, permissions=["clipboard-read", "clipboard-write"]) as page:
        yield designer_at(page, f"{lab.url}/?token={TOKEN}")


@pytest.fixture
def designer(shared, request):
    row(upload(shared, FLOW.replace(name=request.node.name)), "Read").click()
    return settled(shared)


def saved(designer):
    path = download(settled(designer), "Save", "Download the design").path()
    return rb.load(path.rename(path.with_suffix(".yaml")))


def type_into(designer, label, text):
    """Without Enter, so that it is not yet taken."""
    box(designer, label).click(click_count=3)
    designer.page.keyboard.type(text)


def open_more_fields(designer):
    if not box(designer, "Note").is_visible():
        press(designer, "More fields")


def test_a_drag_after_typing_is_undone_alone(designer):
    type_into(designer, P, "47/50")
    slider, mouse = designer.get_by_role("slider", name=P).bounding_box(), designer.page.mouse
    mouse.move(slider["x"] + 20, slider["y"] + 12)
    mouse.down()
    mouse.move(slider["x"] + slider["width"] - 1, slider["y"] + 12, steps=6)
    mouse.up()
    expect(box(designer, P)).to_have_value("99.99%")
    designer.page.keyboard.press("Control+z")
    expect(box(designer, P)).to_have_value("47/50")


def test_a_note_keeps_its_lines(designer):
    row(designer, "Match").click()
    open_more_fields(settled(designer))
    box(designer, "Note").press("Control+End")
    designer.page.keyboard.type("\nThird")
    assert saved(designer).steps[1].note == "First line\nSecond line\nThird"


@pytest.mark.parametrize("held", [0, 150])
def test_a_double_click_deletes_one_block(designer, held):
    button(designer, "Delete").dblclick(delay=held)
    assert saved(designer).steps == STEPS[1:]


@HELD_MS
@pytest.mark.parametrize("typed", ["47/50", "wrong"])
def test_the_click_that_ends_typing_lands(designer, held, typed):
    type_into(designer, P, typed)
    row(designer, "Match").click(delay=held)
    expect(box(designer, "Name")).to_have_value("Match")
    open_more_fields(designer)
    was_open = designer.locator(".inspector [data-key=more]")
    type_into(designer, P, typed)
    was_open.locator("> summary").click(delay=held)  # It lies below the message that a wrong value brings.
    expect(was_open).not_to_have_attribute("open", "")
    assert [step.p for step in saved(designer).steps[:2]] == ([0.94] * 2 if "/" in typed else [0.9, 0.8])


def test_a_wrong_value_stays_until_it_is_mended(designer):
    type_into(designer, P, "95")
    row(designer, "Post").click()
    press(designer, "Risks", "Design", "Mend it")
    expect(box(designer, P)).to_have_value("95")
    expect(designer.get_by_role("alert").filter(has_text="write 95%")).to_be_visible()
    fill(designer, P, "95%")
    expect(designer.get_by_role("alert").filter(has_text="95")).to_have_count(0)


@pytest.mark.parametrize(
    ("label", "text"), [("Target", "80%"), ("Target", "eighty"), ("Design name", "Mine")]
)
def test_an_example_replaces_what_was_typed_at_the_top(designer, label, text):
    type_into(designer, label, text)
    press(designer, "Examples", "Invoice agent")
    expect(box(designer, "Target")).to_have_value("93%")
    expect(box(designer, "Design name")).to_have_value("Invoice agent")


@pytest.mark.parametrize("label", ["Move down", "Delete", "Code", "Duplicate"])
def test_ctrl_z_undoes_a_button_of_the_inspector(designer, label):
    button(designer.locator(".inspector"), label).click()
    expect(settled(designer).locator(".row .name, .row .kind")).not_to_have_text(
        [text for step in STEPS for text in (step.kind, step.name)]
    )
    designer.page.keyboard.press("Control+z")
    assert saved(designer).steps == STEPS


def test_a_selected_run_moves_as_one(designer):
    row(designer, "Match").click(modifiers=["Shift"])
    designer.page.keyboard.press("Alt+ArrowDown")
    expect(designer.locator(".row .name")).to_have_text(["Post", "Read", "Match", "Pay"])
    drag(designer.page, row(settled(designer), "Read"), row(designer, "Pay"))
    assert saved(designer).steps == (POST, PAY, READ, MATCH)


def test_apply_uses_an_assumption_that_was_just_typed(designer):
    press(designer, "Improve", "Place gates")
    if not box(designer, "A new check catches").is_visible():
        press(designer, "Change the assumed numbers")
    type_into(designer, "A new check catches", "61%")
    button(designer, "Apply").last.click()
    assert {block.catch for block in saved(designer).steps if block.kind == "gate"} == {0.61}


def test_copy_link_takes_what_was_just_typed(designer):
    press(designer, "Share", "a running app")
    fill(designer, "App address", "http://127.0.0.1:8866/")
    type_into(designer, "Target", "77%")
    button(designer, "Copy link").click()
    expect(designer.get_by_text("Copied.")).to_be_visible()
    link = designer.page.evaluate("navigator.clipboard.readText()")
    assert design_in(link.partition("?")[2]).target == 0.77


def test_the_patterns_are_added_by_their_names(designer):
    for name, pattern, fields in [
        ("Read", "Best of n", {"Tries, n": "4", "Catches wrong work": "70% to 90%"}),
        ("Match", "Critic and revise", {"A revision mends": "60%"}),
        ("Pay", "For each", {"Items": "40", "Items needed": "95%"}),
    ]:
        row(designer, name).click()
        press(designer, "+ More", pattern)
        name_it(designer, "New")
        for label, text in fields.items():
            fill(designer, label, text)
    press(designer, "+ Person", "Hand off, giving up")
    assert saved(designer).steps == (
        rb.Gate("New", catch="70% to 90%", retries=3, at_once=True, keep_last=True, steps=[READ]),
        rb.Revise("New", catch=0.7, fixes=0.6, by="model", steps=[MATCH]),
        POST,
        PAY,
        rb.ForEach("New", items=40, need="95%", steps=[rb.Handoff("Give up")]),
    )


def test_keys_alone_edit_a_step_and_change_tabs(designer):
    keys = designer.page.keyboard
    for key in ("ArrowDown", "Enter"):
        keys.press(key)
    expect(box(designer, "Name")).to_be_focused()
    keys.type("Join")
    for _ in ("slider", "box"):
        keys.press("Tab")
    keys.type("99%\n")
    keys.press("Escape")
    expect(row(designer, "Join")).to_be_focused()
    shows(designer, FLOW.replace(steps=[READ, MATCH.replace(p=0.99), POST, PAY]))
    button(designer, "Design").focus()
    keys.press("ArrowRight")
    expect(designer.locator(".tabs :focus")).to_have_attribute("aria-pressed", "true")
    expect(button(designer, "Findings")).to_be_visible()
