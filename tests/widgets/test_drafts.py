"""The drafts that a Designer hands to its page."""

import pytest

import reliabudget as rb
from reliabudget.design import edits
from reliabudget.design.files.disk import to_bytes
from reliabudget.design.files.shipped import example_names
from reliabudget.widgets import drafts
from reliabudget.widgets.filing import opened
from tests.random_workflows import random_workflow

COMMENTED = """\
# Ours
name: Mine
target: 0.9  # agreed
limits:
  # by the owner
  cost: 3
steps:
  - kind: gate
    name: "#"
    catch: 0.9
    steps:
      # From the eval
      - {kind: model, name: Read, p: 47/50}  # in May
# The end
"""


def do(designer, action, *args):
    designer._receive({"action": action, "args": list(args), "id": "test"}, [])


def restore(designer, draft):
    do(designer, "restore", draft["text"], draft["file"])


def test_a_draft_holds_the_whole_design_through_a_run_of_changes():
    kept = drafts.Drafts()
    for flow in [*map(rb.example, example_names()), *map(random_workflow, range(20))]:
        for each in (flow, flow.replace(steps=flow.steps[::-1]), flow.replace(steps=flow.steps[:1] * 2)):
            draft = kept.of(each, opened(flow).document)
            assert drafts.design_in_draft(draft["text"]) == each.with_stale_options_shelved()


def test_a_restored_draft_is_saved_to_its_file_with_its_comments(tmp_path):
    file = tmp_path / "design.yaml"
    file.write_text(COMMENTED)
    first, second = rb.Designer(file), rb.Designer(file)
    first.workflow = first.workflow.replace(name="Edited")
    restore(second, first._draft)
    do(second, "save", str(file))
    assert file.read_bytes() == to_bytes(first.workflow, "design.yaml")
    assert file.read_text().count("# ") == COMMENTED.count("# ")


def test_a_draft_of_another_design_never_replaces_the_file_unasked(tmp_path):
    file = tmp_path / "design.yaml"
    file.write_text(COMMENTED)
    designer = rb.Designer(file)
    restore(designer, rb.Designer()._draft)
    assert designer.workflow == rb.example()
    do(designer, "save", str(file))
    assert file.read_text() == COMMENTED


@pytest.mark.parametrize("action", ["example", "restore"])
def test_opening_or_restoring_leaves_the_draft_of_the_work_before(action):
    designer = rb.Designer()
    assert not designer._draft["edited"]
    designer.workflow = designer.workflow.replace(name="Edited")
    before = designer._draft
    assert before["edited"]
    do(
        designer,
        action,
        *(["chain"] if action == "example" else [rb.Designer(rb.example("chain"))._draft["text"], ""]),
    )
    assert designer._draft["id"] != before["id"]
    do(designer, "undo")
    assert designer._draft == before


@pytest.mark.parametrize("text", ["{", '{"name": "Mine", "steps": [{"kind": "unheard of"}]}'])
def test_a_draft_that_cannot_be_read_says_so_and_changes_nothing(text):
    designer = rb.Designer()
    before = designer._draft
    do(designer, "restore", text, "")
    assert designer._notice["text"].startswith("draft.json: ")
    assert designer._draft == before


def test_an_edit_writes_only_the_blocks_around_it(monkeypatch):
    steps = [rb.Model(f"Step {number}", p=0.99) for number in range(200)]
    flow = rb.Workflow("Long", steps=[rb.Gate("All", catch=0.9, steps=steps)])
    designer, written, as_data = rb.Designer(flow), [], drafts.as_data
    monkeypatch.setattr(drafts, "as_data", lambda record: written.append(record.name) or as_data(record))
    designer.workflow = edits.splice(flow, (0, 0, 0, 7), 1, [steps[7].replace(p=0.5)])
    assert written == ["Long", "All", "Step 7"]
