"""The drafts that a Designer hands to its page."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest

import reliabudget as rb
from reliabudget.design import edits
from reliabudget.design.files.disk import to_bytes
from reliabudget.design.files.shipped import example_names
from reliabudget.widgets import drafts
from reliabudget.widgets.filing import opened
from tests.random_workflows import random_workflow
from tests.widgets.driving import buttons, shown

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
    do(designer, "restore", draft["text"], draft["file"], draft["digest"])


def test_a_draft_holds_the_whole_design_through_a_run_of_changes():
    kept = drafts.Drafts("design.yaml")
    for flow in [*map(rb.example, example_names()), *map(random_workflow, range(6))]:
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


def test_a_draft_of_format_1_is_restored_whole():
    draft = json.loads(Path(__file__).with_name("released-draft.json").read_text())
    do(designer := rb.Designer(), "restore", draft["text"], draft["file"])
    flow = designer.workflow
    gate, pay = flow.steps
    read, branch = gate.steps
    assert (gate.catch.basis, gate.catch.origin, gate.same_verdict) == ("measured", "40 grades", 0)
    assert read == rb.Model("Read", p="47/50", systematic=0.4, source="March evals")
    assert branch.paths[1] == rb.Path("Collision", share=0.4, steps=[rb.Model("Assess", p="80% to 93%")])
    assert pay == rb.Code("Pay", p=0.999, irreversible=True)
    assert rb.with_options(flow, "Larger model").steps[0].steps[0].p == pytest.approx(0.97)
    saved = to_bytes(flow, "claims.yaml").decode()
    assert all(
        f"# {each}" in saved for each in ("Agreed in March", "by the owner", "From the eval", "a guess")
    )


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
    assert designer._notice["bad"]
    assert designer._draft == before


def test_an_edit_writes_only_the_blocks_around_it(monkeypatch):
    steps = [rb.Model(f"Step {number}", p=0.99) for number in range(200)]
    flow = rb.Workflow("Long", steps=[rb.Gate("All", catch=0.9, steps=steps)])
    designer, written, as_data = rb.Designer(flow), [], drafts.as_data
    monkeypatch.setattr(drafts, "as_data", lambda record: written.append(record.name) or as_data(record))
    designer.workflow = edits.splice(flow, (0, 0, 0, 7), 1, [steps[7].replace(p=0.5)])
    assert written == ["Long", "All", "Step 7"]


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rb.save(rb.example(), "design.yaml")
    return tmp_path / "design.yaml"


def renamed(designer, name):
    do(designer, "set", "design", "name", name)
    return designer._draft


def test_there_is_a_draft_exactly_while_the_screen_differs_from_the_file(file):
    designer, edited = rb.Designer(file), []
    do(designer, "select", [0, 0])
    for action in ("delete", "quick_save", "undo", "download", "redo"):
        do(designer, action)
        edited.append((designer._draft["edited"], "unsaved changes" in shown(designer)))
    assert edited == [(each, each) for each in (True, False, True, True, False)]
    assert rb.load(file) == designer.workflow != rb.example()


@pytest.mark.parametrize("is_released", [False, True], ids=["today's draft", "a released draft"])
def test_a_draft_older_than_its_file_says_so_and_never_replaces_it_unasked(file, is_released):
    ignored = renamed(rb.Designer(file), "Ignored")
    renamed(second := rb.Designer(file), "Newer")
    do(second, "quick_save")
    third = rb.Designer(file)
    restore(third, ignored | {"digest": ""} if is_released else ignored)
    assert f"older than {file}" in third._notice["text"]
    do(third, "quick_save")
    assert rb.load(file).name == "Newer"
    do(third, *next(each for each in buttons(third, "save") if each[1:]))
    assert rb.load(file).name == "Ignored"


def test_a_draft_restored_after_opening_another_design_goes_back_to_its_own_file(file):
    draft, designer = renamed(rb.Designer(file), "Edited"), rb.Designer(file)
    do(designer, "new")
    restore(designer, draft)
    do(designer, "quick_save")
    assert [(each.name, rb.load(each).name) for each in file.parent.iterdir()] == [("design.yaml", "Edited")]


def test_with_no_disk_saving_is_downloading_and_the_draft_stays():
    designer = rb.app().children[1]
    renamed(designer, "Mine")
    do(designer, "quick_save")
    assert designer._screen.reply["download"] == "mine.yaml"
    assert "unsaved changes" not in shown(designer)
    assert designer._draft["edited"]


def test_a_draft_names_its_notebook_where_the_page_cannot(monkeypatch):
    monkeypatch.delenv("JPY_SESSION_NAME", raising=False)
    assert rb.Designer()._draft["notebook"] != rb.Designer(rb.example("chain"))._draft["notebook"]
    monkeypatch.setenv("JPY_SESSION_NAME", "/team/jupyter.ipynb")
    assert rb.Designer()._draft["notebook"] == "/team/jupyter.ipynb"
    vs_code = SimpleNamespace(user_ns={"__vsc_ipynb_file__": "/team/code.ipynb"})
    monkeypatch.setattr(drafts, "_shell", lambda: vs_code)
    assert rb.Designer()._draft["notebook"] == "/team/code.ipynb"


def test_open_lists_the_designs_beside_the_notebook_and_needs_no_ending(file):
    designer = rb.Designer(rb.example("chain"))
    for name in ("a steps.csv", "notes.txt", "~$steps.xlsx", ".hidden.yaml"):
        (file.parent / name).touch()
    do(designer, "list_files")
    assert [each[1] for each in buttons(designer, "open") if each[1:]] == ["design.yaml", "a steps.csv"]
    do(designer, "open", "design")
    assert designer.workflow == rb.example()


def test_a_name_may_start_with_a_tilde_and_a_bad_one_gives_its_cause(file):
    designer = rb.Designer()
    do(designer, "save", "~backup.yaml")
    assert rb.load(file.with_name("~backup.yaml")) == rb.example()
    do(designer, "save", "x" * 300)
    assert "File name too long" in designer._notice["text"]
