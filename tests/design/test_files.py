import copy
import json
import os
import pickle
from pathlib import Path

import jsonschema
import pytest
import yaml

import reliabudget as rb
from reliabudget.design import edits
from reliabudget.design.files.disk import from_bytes, to_bytes
from reliabudget.design.files.schema import json_schema
from reliabudget.design.files.shipped import example_names
from tests.random_workflows import random_workflow

COMMENTED = """\
# About the design
name: Refunds   # its title
target: 95%
limits:
  # agreed with finance
  wrong_action: 1%  # a hard line
steps:
  # the weak link
  - {kind: model, name: "A #1", p: 47/50, source: eval}  # from May
  - kind: gate  # cheap
    name: Check
    # a guess
    catch: 0.9
    note: |  # kept
      # not a comment
      second line
    steps:
      - {kind: code, name: B}
      # - {kind: code, name: Old}
# The end
"""
COMMENTS = "About the design|its title|agreed with finance|a hard line|the weak link|from May|cheap|a guess|kept|- {kind: code, name: Old}|The end"  # noqa: E501


def read(text, name="flow.yaml"):
    return from_bytes(text.encode(), name)


def one_step(fields):
    return read(f"steps:\n  - {{{fields}}}\n").steps[0]


@pytest.mark.parametrize(
    "written", ["0.95", "'0,95'", "95%", "'95 %'", "'95,0%'", "19/20", "19 / 20", ".95", "9.5e-1"]
)
def test_every_spelling_of_a_probability(written):
    assert float(one_step(f"kind: model, name: a, p: {written}").p) == 0.95


def test_case_spaces_line_ends_and_a_byte_order_mark_do_not_matter():
    typed = "\ufeffName: no\r\n\r\nSTEPS:\r\n- ' Kind ': ' Gate'\r\n  name: 2024\r\n  Catch: 0,9\r\n  False Alarm: 1%\r\n  steps: []\r\n"  # noqa: E501
    assert read(typed) == rb.Workflow("no", steps=[rb.Gate("2024", catch=0.9, false_alarm=0.01, steps=[])])


def test_aliases_and_merges_are_copies():
    flow = read("steps:\n- &a {kind: model, name: a, p: 0.9}\n- *a\n- {<<: *a, name: b}\n")
    assert flow.steps == tuple(rb.Model(name, p=0.9) for name in "aab")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("steps:\n- {kind: model, name: a, p: 95}", r'line 2: model "a", p: .*write 95% or 0.95'),
        ("steps:\n- {kind: model, name: a, p: 0,95}", r"line 2: p: .*comma splits 0,95"),
        ("steps:\n- kind: model\n  name: a\n  p: 0.9\n  repet: 2", r'line 5: .*repet.*Did you mean "repeat"'),
        ("steps:\n- kind: model\n  name: a\n  p: 0.9\n  P: 0.8", r'line 5: "p" is given twice'),
        ("steps:\n- {kind: modle, name: a, p: 0.9}", r'line 2: .*Did you mean "model"'),
        ("steps:\n- {name: a}", "line 2: block, kind: is required"),
        ("steps:\n- {kind: gate, name: g, steps: []}", "line 2: .*catch: is required"),
        ("steps:\n- {kind: model, name: a, p: 51/50}", "successes out of trials"),
        ("steps:\n- {kind: model, name: a, p: .nan}", "not a probability"),
        ("steps:\n- {kind: model, name: a, p: true}", "not a probability"),
        ("steps:\n- {kind: code, name: a, cost: -1}", "cost: must be a plain number from 0"),
        ("steps:\n- {kind: code, name: a, cost: '1,125'}", "ambiguous"),
        ("steps:\n- {kind: code, name: a, ahead_by: 2}", "ahead_by: is not a field here"),
        ("steps:\n- {kind: code, name: a, _remarks: 2}", "remarks: is not a field here"),
        ("steps:\n- {kind: loop, name: a, p: 0.9, turns: 5, reground_every: 2}", "recover: is required"),
        ("steps:\n- {kind: branch, name: a, paths: [{name: x, share: 0.5, steps: []}]}", "sum to 0.5"),
        (
            "steps:\n- {kind: parallel, name: a, need: 1, lanes: [&l {name: x, steps: []}, *l]}",
            "pick: is required",
        ),
        ("steps:\n- Plan", "item 1 of steps"),
        ("steps:\n- {kind: code, name: a, cls: 1, self: 2}", "cls: is not a field here"),
        ("steps: 3", "must be a list of blocks"),
        ("name: x", "steps: is required"),
        ("target: 1\nsteps: []", "line 1: .*below 100%"),
        ("limits: {succes: 0.9}\nsteps: []", "limits"),
        ("version: 3\nsteps: []", "Upgrade"),
        ("steps: [\n", "line 2: not valid YAML"),
        ("steps:\n\t- {kind: code, name: a}", "line 2: .*a tab"),
        ("name:\u00a0a\nsteps: []", "line 2: .*no-break space"),
        ("```yaml\nsteps: []\n```", "line 1: .*fence"),
        ("steps: &s [*s]", "no finished &anchor"),
        ("steps: !!python/object/apply:os.getcwd []", "tag"),
        ("steps: []\n---\nsteps: []", "several documents"),
        ("", "is empty"),
        ("\x00", "control character"),
    ],
)
def test_a_wrong_file_names_the_place_and_the_remedy(text, message):
    with pytest.raises(
        rb.InputError, match=f"^flow.yaml: .*{message}" if "line" not in message else f"^flow.yaml: {message}"
    ):
        read(text)


def test_json_errors_have_a_place_too():
    with pytest.raises(rb.InputError, match=r'steps 2: model "b", p: is required'):
        read('{"steps": [{"kind": "code", "name": "a"}, {"kind": "model", "name": "b"}]}', "flow.json")
    with pytest.raises(rb.InputError, match="given twice"):
        read('{"steps": [], "steps": []}', "flow.json")


def alias_bomb():
    levels = ["- &l0 {kind: code, name: a}"]
    levels += [f"- &l{i + 1} {{kind: gate, name: g, catch: 1, steps: [{f'*l{i},' * 9}]}}" for i in range(18)]
    return "steps:\n" + "\n".join(levels)


def nested(depth):
    return (
        "steps: ["
        + "{kind: gate, name: g, catch: 1, steps: [" * depth
        + "{kind: code, name: a}"
        + "]}" * depth
        + "]"
    )


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("#" * (5 * 2**20 + 1), "5 MB"),
        ("steps:\n" + "- {kind: code, name: a}\n" * 10_001, "10,000 blocks"),
        (alias_bomb(), "10,000 blocks"),
        (
            "a: &a0 [x]\n"
            + "".join(f"a{i}: &a{i + 1} [{f'*a{i},' * 9}]\n" for i in range(30))
            + "name: *a30",
            "not a field",
        ),
        (nested(21), "nesting limit of 20"),
        ("[" * 100_000, "nesting"),
        ("steps: [{kind: code, name: a, repeat: 1000000001}]", "1,000,000,000"),
        ("steps: [{kind: loop, name: a, p: 1, turns: 10001}]", "10,000"),
        ("steps: [{kind: gate, name: a, catch: 1, retries: 101, steps: []}]", "100"),
        ("steps: [{kind: model, name: a, p: 1, ahead_by: 101}]", "100"),
        (
            "steps: [{kind: parallel, name: a, lanes: [&l {name: l, steps: []}" + ", *l" * 50 + "]}]",
            "50 lanes",
        ),
    ],
    ids=lambda text: text[:20],
)
def test_limits_of_size_are_refused_by_name(text, limit):
    with pytest.raises(rb.InputError, match=limit):
        read(text)


def test_the_limits_themselves_are_allowed():
    assert rb.evaluate(read(nested(20))).success == 1
    assert len(read("steps:\n" + "- {kind: code, name: a}\n" * 10_000).steps) == 10_000


def test_python_constructors_raise_input_errors():
    for make in (
        lambda: rb.Model("a"),
        lambda: rb.Model("a", p=0.9, lod=1),
        lambda: rb.Workflow(steps=["a"]),
    ):
        with pytest.raises(rb.InputError):
            make()


def test_comments_counts_and_notes_survive_edits_and_saving():
    flow, _ = edits.move(read(COMMENTED), (0, 0), (0, 1, 0, 1))
    saved = to_bytes(flow.replace(target=0.9), "flow.yaml").decode()
    assert [comment for comment in COMMENTS.split("|") if saved.count(f"# {comment}\n") != 1] == []
    assert "# the weak link\n      - {kind: model, name: 'A #1', p: 47/50, source: eval}  # from May" in saved
    assert read(saved).steps[0].note == "# not a comment\nsecond line\n"
    assert to_bytes(read(saved), "flow.yaml").decode() == saved


def test_a_failed_save_keeps_the_old_file(tmp_path, monkeypatch):
    path = tmp_path / "flow.yaml"
    path.write_text(COMMENTED)

    def full_disk(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(rb.InputError, match="No space left"):
        rb.save(rb.example(), path)
    assert [each.read_text() for each in tmp_path.iterdir()] == [COMMENTED]


def test_a_workflow_is_a_value():
    flow = rb.example("invoice-agent")
    for twin in (copy.deepcopy(flow), pickle.loads(pickle.dumps(flow))):
        assert (twin, hash(twin)) == (flow, hash(flow))
    assert rb.Model("a", p="47/50") != rb.Model("a", p=0.94)
    with pytest.raises(TypeError):
        flow.limits["cost"] = 1


def test_the_published_schema_is_current_and_agrees_with_the_reader():
    schema = json_schema()
    assert json.loads((Path(__file__).parents[2] / "docs" / "workflow.schema.json").read_text()) == schema
    for flow in [*map(rb.example, example_names()), *(random_workflow(seed, depth=1) for seed in range(6))]:
        jsonschema.validate(yaml.safe_load(to_bytes(flow, "flow.yaml")), schema)
    for wrong in ({"p": 95}, {"p": 0.9, "retries": 1}, {}):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate({"steps": [{"kind": "model", "name": "a", **wrong}]}, schema)


def test_a_file_of_format_version_1_opens_whole():
    """The fixture uses every field, and must never change."""
    path = Path(__file__).parent / "version-1.yaml"
    flow = rb.load(path)
    assert yaml.safe_load(to_bytes(flow, "flow.yaml")) == yaml.safe_load(path.read_text()) | {"version": 2}


@pytest.mark.parametrize("name", ["null", "nUll", "~", "1e3", "no", "#x", "a: b"])
def test_names_that_look_like_yaml_survive(name):
    assert read(to_bytes(rb.Workflow(name, steps=[]), "flow.yaml").decode()).name == name
