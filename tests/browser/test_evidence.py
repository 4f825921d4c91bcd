"""The Evidence tab in the real app."""

from playwright.sync_api import expect

import reliabudget as rb
from tests.browser.harness import serving, settled

NAME = "<b>Read</b> $a$ & '請求'"
HOLDING = """([name, text]) => {
  const held = new DataTransfer();
  held.items.add(new File([text], name));
  return held;
}"""


def test_a_guess_is_edited_graded_and_held_against_production(page, tmp_path):
    flow = rb.Workflow(target=0.9, steps=[rb.Model(NAME, p=0.95), rb.Code("Save", p=0.99)])
    rb.save(flow, tmp_path / "flow.yaml")
    with serving(["reliabudget", "app", "flow.yaml"], tmp_path) as app:
        page.goto(app.url, wait_until="commit")
        designer = settled(page.locator(".rb.live").first)

        def press(label):
            designer.get_by_role("button", name=label, exact=True).click()

        def drop(name, text):
            files = page.evaluate_handle(HOLDING, [name, text])
            designer.locator(".dropzone").dispatch_event("drop", {"dataTransfer": files})

        press("Evidence")
        designer.get_by_role("textbox", name=f"“{NAME}”", exact=True).fill("80% to 98%")
        press("Wrong, unnoticed")  # With no Enter first
        expect(designer).to_contain_text("“Wrong, unnoticed” has no limit")
        press("Success")
        flow = flow.replace(steps=[flow.steps[0].replace(p="80% to 98%"), flow.steps[1]])
        expect(designer.get_by_text(rb.measuring_plan(flow).measurements[0].text)).to_be_visible()
        expect(designer.locator("[data-chart=tornado] svg")).to_contain_text(f"{NAME}80% to 98%")
        designer.get_by_label("Basis of “Save”").select_option("measured")
        expect(designer).to_contain_text("1 of 2 numbers is a guess")

        designer.get_by_text("Grade by hand").click()
        with page.expect_download() as sheet:
            press("Download an empty sheet")
        assert sheet.value.suggested_filename.endswith("-grades.xlsx")
        grades = "task,block,correct\n" + "".join(f"{i},Save,{i > 0}\n" for i in range(10))
        file = {"name": "grades.csv", "mimeType": "text/csv", "buffer": grades.encode()}
        designer.get_by_label("Choose a file…").set_input_files(file)
        expect(designer.get_by_label("Kind of file")).to_have_value("grades")
        press("Fill")
        expect(designer).to_contain_text("The design has this.")

        drop("log.csv", f"status,{NAME},count\nAUTO,a,700\nhanded off,b,300\n")
        expect(designer.get_by_label(f"Column {NAME}")).to_have_value("")
        designer.get_by_label("AUTO").select_option("finished")
        expect(designer.get_by_text("“Goes to a person” is higher (30% against 10%)")).to_be_visible()
        designer.get_by_label("Column count").select_option("ignore")
        expect(designer).to_contain_text("log.csv (2 runs)")
        page.set_viewport_size({"width": 375, "height": 800})
        assert settled(designer).evaluate("widget => widget.scrollWidth <= widget.clientWidth")
