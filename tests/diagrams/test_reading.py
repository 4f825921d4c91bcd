"""The blocks that each shape of graph is read as."""

import itertools
import random

import pytest

import reliabudget as rb
from reliabudget.analysis.assessment import assess
from reliabudget.design.edits import walk
from reliabudget.views.charts.mermaid import to_mermaid
from tests.diagrams.drawing import CASES, outline, read
from tests.random_workflows import random_workflow

SEEDS = [*range(8), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(8, 100))]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a --> b & c --> d", "a parallel(b; c) d"),
        ("a & b --> c", "parallel(a; b) c"),
        ("a --> b --> c; a --> c", "a b c"),
        ("a -.-> b & c --> d", "a branch(b; c) d"),
        ("q{q} --> b & c --> d", "branch(b; c) d"),
        ("a -.-> End & b; b --> c --> End", "a branch(; b c)"),
        ("p{p} --> no & q{q}; q --> no & yes", "branch(no; branch(no; yes))"),
        ("a -.-> t & End; t --> a", "for_each(a t)"),
        ("a --> a; a --> b", "for_each(a) b"),
        ("a --> b --> c --> a", "for_each(a b c)"),
        ("a --> c{c} --> a & z", "gate(a) z"),
        ("a --> p{p} --> a & b; b --> q{q} --> a & z", "gate(gate(a) b) z"),
        ("a --> b --> p{p} --> b & q{q}; q --> a & z", "gate(a gate(b)) z"),
        ("a --> c{c} --> a & z; c -- spent --> big --> z", "gate(a; big) z"),
        ("a --> c{c} --> a & End & give_up; give_up --> End", "gate(a; give_up handoff)"),
        ("a --> c{c} --> a & End & publish; publish --> End", "gate(a; handoff) publish"),
        (
            "a --> c{c} --> a & escalate & pay; escalate & pay --> log",
            "gate(a; escalate log handoff) pay log",
        ),
    ],
)
def test_shapes_that_blocks_match(text, expected):
    notes = []
    assert (outline(read(text, notes).steps), notes) == (expected, [])


@pytest.mark.parametrize(
    ("text", "expected", "arrows"),
    [
        ("s --> a & b; a --> c & d; b --> d", "s parallel(a c; b) d", ["c"]),
        ("a --> c{c} --> z & f; f --> a", "gate(a f) z", ["cf"]),
        ("s -.-> a & b; a --> b --> c{c} --> a & z", "s branch(; ) gate(a b) z", ["sb"]),
        ("a --> b --> p{p} --> a & q{q}; q --> b & z", "gate(gate(a b)) z", ["qb"]),
        ("a --> c{c} --> z & r{r}; r --> a & escalate", "gate(a r; escalate handoff) z", ["r", "cr"]),
        ("a --> b & c; a -.-> d", "a parallel(b; c; d)", ["ad"]),
    ],
)
def test_arrows_that_blocks_cannot_match_are_named(text, expected, arrows):
    notes = []
    flow = read(text, notes)
    assert outline(flow.steps) == expected
    assert len(notes) == len(arrows)
    for ends in arrows:
        assert any(" to ".join(f"“{end}”" for end in ends) in note for note in notes)
    assert all(any(note in block.note for _, block in walk(flow)) for note in notes)


def test_load_warns_of_a_simplified_arrow():
    with pytest.warns(UserWarning, match="from “judge_pages” to “reword”"):
        rb.load(CASES / "rewrite-and-search.mmd")


def assert_sound(text, count):
    flow = read(text)
    names = [block.name for _, block in walk(flow)]
    assert {f"n{i}" for i in range(count)} <= set(names)
    assert len(names) <= 6 * count + 10
    assert sum(
        assess(flow).figures[key] for key in ("success", "escalated", "silent_failure")
    ) == pytest.approx(1)


@pytest.mark.parametrize("seed", SEEDS)
def test_any_connected_graph_evaluates_with_every_node(seed):
    rng = random.Random(seed)
    count = rng.choice([1, 2, 3, 5, 8, 13, 21, 40])
    pairs = [
        rng.sample([i, rng.randrange(i)], 2) if seed % 3 else (rng.randrange(i), i) for i in range(1, count)
    ]
    pairs += [rng.choices(range(count), k=2) for _ in range(rng.randrange(2 * count))]
    if seed % 4 == 0:
        pairs = [sorted(pair) for pair in pairs]
    lines = [f"n{i}{{n{i}}}" if rng.random() < 0.3 else f"n{i}" for i in range(count)]
    lines += [f"n{a} {rng.choice(['-->', '-.->', '-- x -->'])} n{b}" for a, b in pairs]
    lines += [f"n{i} -.-> End" for i in range(count) if rng.random() < 0.1]
    assert_sound("\n".join(lines), count)


TANGLES = {
    "every arrow": (22, itertools.permutations(range(22), 2)),
    "every forward arrow": (32, itertools.combinations(range(32), 2)),
    "a ladder": (200, [(i, i + step) for i in range(198) for step in (1, 2)]),
    "guards": (200, [(i, to) for i in range(199) for to in (i + 1, 199)]),
    "checks": (200, [(i, to) for i in range(199) for to in (i + 1, 0)]),
    "a star": (200, [(0, i) for i in range(1, 200)]),
    "forks in a gate": (
        62,
        [*((i, i + 1) for i in range(61)), *((i, i + 2) for i in range(0, 60, 2)), (60, 0)],
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize(("count", "pairs"), TANGLES.values(), ids=TANGLES)
def test_no_tangle_blows_up(count, pairs):
    pairs = list(pairs)
    for link in ("-->", "-.->"):
        assert_sound("\n".join(f"n{a} {link} n{b}" for a, b in pairs), count)


def random_blocks(rng, names, depth, least=1):
    def block():
        name, kind = next(names), rng.randrange(7) if depth else 0

        def inner(least=1):
            return random_blocks(rng, names, depth - 1, least)

        ways = range(rng.randint(2, 3))
        if kind == 3:
            return rb.Gate(name, catch=0.9, steps=inner(), fallback=inner() if rng.random() < 0.4 else [])
        if kind == 4:
            return rb.Branch(
                name, paths=[rb.Path(f"p{i}", share=1 / len(ways), steps=inner(0)) for i in ways]
            )
        if kind == 5:
            return rb.Parallel(name, lanes=[rb.Lane(f"l{i}", steps=inner()) for i in ways])
        if kind == 6:
            return rb.ForEach(name, items=2, steps=inner())
        return rb.Handoff(name) if rng.random() < 0.15 else rb.Model(name, p=0.9)

    return [block() for _ in range(rng.randint(least, 2))]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_design_comes_back_from_its_diagram(seed):
    rng, notes = random.Random(seed), []
    words = [
        "end",
        "Start",
        "give up",
        'say "hi"',
        "<b>a</b> & #35;",
        "a --> b|c",
        "`*x*`",
        "direction TB",
        "(1) é",
    ]
    names = (f"{rng.choice(words)} {i}" for i in itertools.count())
    flow = rb.Workflow(
        "Round trip: 1, 2", steps=[rb.Model("Done", p=0.9), *random_blocks(rng, names, 3)][::-1]
    )
    back = read(to_mermaid(flow, markdown=True), notes)
    assert (back.name, outline(back.steps), notes) == (flow.name, outline(flow.steps), [])
    before, after = (
        [block.name for _, block in walk(each) if block.kind != "parallel"] for each in (flow, back)
    )
    assert before == after


@pytest.mark.parametrize("seed", range(6))
def test_any_design_has_a_diagram_with_its_steps(seed):
    flow = random_workflow(seed)
    text = to_mermaid(flow)
    assert text.count(" of the failure budget") == sum(block.kind != "parallel" for _, block in walk(flow))


def test_the_diagram_has_each_steps_figures():
    text = to_mermaid(
        rb.Workflow(target=0.81, steps=[rb.Model("Draft", p=0.9), rb.Code("Send", irreversible=True)])
    )
    assert '["Draft<br/>· Model step, 90%, uses 50% of the failure budget"]' in text
    assert "cannot be undone" in text
    assert "Success 90%, target 81%" in text
