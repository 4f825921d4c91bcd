"""Mermaid's syntax, as its manual gives it, and the files that hold it."""

import json
import shutil

import pytest

import reliabudget as rb
from reliabudget.design.edits import walk
from reliabudget.design.files.disk import from_bytes
from tests.diagrams.drawing import CASES, outline, read

EXPECTED = json.loads((CASES / "expected.json").read_text())


@pytest.mark.filterwarnings("ignore:Simplified")
@pytest.mark.parametrize("name", EXPECTED)
def test_real_diagrams(name):
    flow, expected = rb.load(CASES / name), EXPECTED[name]
    blocks = [block for _, block in walk(flow)]
    kinds = {block.kind for block in blocks}
    assert set(expected["names"]) <= {block.name for block in blocks}
    assert set(expected["has"]) <= kinds
    assert not set(expected["lacks"]) & kinds
    assert {chance.basis for block in blocks for chance in block.key_chances()} == {"assumed"}
    assert 0.5 < rb.evaluate(flow).success < 1


@pytest.mark.parametrize(
    "shape",
    [
        *[
            "[_]",
            "(_)",
            "([_])",
            "[[_]]",
            "[(_)]",
            "((_))",
            "(((_)))",
            ">_]",
            "{_}",
            "{{_}}",
            "[/_/]",
            "[\\_\\]",
            "[/_\\]",
            "[\\_/]",
            "(-_-)",
        ],
        *['["_"]', '["`**_**`"]', "[<b>_</b>]:::warm", "[fa:fa-car _]", '["_<br/>(by hand)"]'],
        *[
            '@{ shape: rect, label: "_" }',
            "@{\n  label: _\n  shape: doc\n}",
            "(_<hr/><small>__interrupt</small>)",
        ],
    ],
)
def test_shapes(shape):
    assert outline(read(f"a --> b{shape.replace('_', 'Pay up', 1)} --> c").steps) == "a Pay up c"


@pytest.mark.parametrize(
    "link",
    ["-->", " --- ", " ----> ", "==>", " === ", "-.->", " -..- ", " --o ", " --x ", " e1@--> ", "\n -->\n"],
)
def test_links(link):
    assert outline(read(f"look-up{link}pay").steps) == "look-up pay"


@pytest.mark.parametrize(
    "link", ["-->|_|", '--> |"_"| ', "-- _ -->", '-- "_" --->', "-. _ .->", "== _ ==>", "---|_|", "--_---"]
)
def test_labels_name_paths(link):
    [_, branch] = read(f"a {link.replace('_', 'so-so; 1.5')} b\na --> c").steps
    assert [path.name for path in branch.paths] == ["so-so; 1.5", "c"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('a["x [1] --> y; #35;#9829; &amp; %% z"]', "x [1] --> y; #♥ & %% z"),
        ("a[Check<br>order] --> b[p < 5]", "Check order p < 5"),
        ('a["Search<br>(web)"] --> b["Search<br>(files)"]', "Search (web) Search (files)"),
        ("a[One] --> b; a[Two]; a --> b", "Two b"),
        ("prüfen --> 支払い --> endgame --> styles", "prüfen 支払い endgame styles"),
        ("a --> b %% why\n%% b --> c\nb ~~~ a", "a b"),
        ('a e1@--> b\ne1@{ animate: true }\nclick a "x;y" "z"\nlinkStyle 0 color:red;\nclass a,b hot', "a b"),
        ("accTitle: a; b\naccDescr {\n c --> d\n}\ndirection LR\na", "a"),
        ("s@{ shape: sm-circ } --> a --> j(( )) --> b --> STOP", "a b"),
        ("__start__ --> start --> finish --> __end__", "start finish"),
        ("a --> one --> d\nsubgraph one [First]\nb --> c\nend", "a b c d"),
        (
            "subgraph top\nsubgraph x\nb\nc\nend\nsubgraph y\nd\nend\nend\na --> top --> e\nx --> y",
            "a parallel(b; c) d e",
        ),
        ("a <--> b", "for_each(a b)"),
        ("%%{init: {\n'theme': 'dark'}}%%\nflowchart\n  a-->b", "a b"),
        ("graph LR;a-->b;", "a b"),
    ],
)
def test_statements(text, expected):
    assert outline(read(text).steps) == expected


@pytest.mark.parametrize(
    ("filename", "text"),
    [
        (
            "a.md",
            "# A\n```python\nx\n```\n```mermaid\npie\n```\n- list\n  ~~~mermaid\n  graph TD\n  a-->b\n  ~~~\n",
        ),
        ("a.MMD", "\ufeff\r\n---\r\nconfig: {}\r\n---\r\ngraph TD\r\na-->b\r\n"),
        ("a.txt", "flowchart LR\na-->b"),
    ],
)
def test_files(filename, text):
    flow = from_bytes(text.encode(), filename)
    assert (flow.name, outline(flow.steps)) == ("a", "a b")


def test_a_design_whose_note_has_a_diagram_is_a_design(tmp_path):
    flow = rb.Workflow("graph TD", steps=[rb.Code("A", note="```mermaid\ngraph TD\nx-->y\n```")])
    for _ in range(2):
        rb.save(flow, tmp_path / "a.yaml")
    assert rb.load(tmp_path / "a.yaml") == flow


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("sequenceDiagram\nA->>B: hi", 'starts with "sequenceDiagram"'),
        ("# Plan\n```mermaid\nstateDiagram-v2\n```", 'starts with "stateDiagram-v2"'),
        ("", "It is empty"),
        ("```mermaid\ngraph TD\na\n```\n" * 2, "2 flowcharts, as at line 2 and line 6"),
        ("# Plan\n\n```mermaid\ngraph TD\na --> b\nb -> c\n```", 'line 6: expected an arrow .* "-> c"'),
        ("graph TD\na[Open --> b[Shut]", "line 2: expected a bracket"),
        ("graph TD\na -->", "expected a node"),
        ("graph TD\nsubgraph x\na", '"end" for the subgraph "x"'),
        ("graph TD\nStart --> End", "has no steps"),
        ("graph TD\nkey[Legend]\na --> b", 'no arrow joins "Legend"'),
        ("graph TD\n" + " --> ".join(f"n{i}" for i in range(201)), "limit of 200 nodes"),
        ("graph TD\n" + " --> ".join([" & ".join(f"n{i}" for i in range(99))] * 2), "limit of 500 arrows"),
        ("graph TD\n" + "%% note\n" * 10_000, "limit of 50,000 characters"),
    ],
    ids=range(13),
)
def test_refusals(text, said):
    with pytest.raises(rb.InputError, match=f"^a.md: .*{said}"):
        from_bytes(text.encode(), "a.md")


@pytest.mark.parametrize("name", ["agent.mmd", "agent.md", "agent.txt", "agent"])
def test_saving_never_replaces_a_diagram(tmp_path, name):
    file = shutil.copy(CASES / "chain.mmd", tmp_path / name)
    with pytest.raises(rb.InputError, match="diagram"):
        rb.save(rb.load(file), file)
    assert file.read_bytes() == (CASES / "chain.mmd").read_bytes()
