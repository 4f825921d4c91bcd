"""The worked cases, whose values come from a separate implementation."""

import json
from pathlib import Path

import reliabudget as rb
from reliabudget.design.edits import rewrite

FOLDER = Path(__file__).parent / "cases"
CASES = [path for path in sorted(FOLDER.glob("*/*.yaml")) if path.parent.name not in ("options", "format-1")]
TEXTBOOK = {"systematic": 0, "same_verdict": 0}


def with_paths_redrawn(flow):
    return rewrite(flow, lambda _, block: block.replace(redrawn=True) if block.kind == "branch" else block)


def textbook(flow):
    """The design with every try a fresh chance and every path drawn afresh, as the changelog's steps make it."""
    return rb.assume_repeats(with_paths_redrawn(flow), 0, 0)


def design_of(path):
    """Only the cases under `typical` were worked out with typical repeats and kept paths."""
    return rb.load(path) if path.parent.name == "typical" else textbook(rb.load(path))


def expected_of(path):
    return json.loads(path.with_suffix(".expected.json").read_text())
