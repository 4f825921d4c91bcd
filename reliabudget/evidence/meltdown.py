"""Meltdown onset: where a run's choice of tools turns from a routine into casting about."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from reliabudget.design.errors import InputError
from reliabudget.design.values import Amount, Count, argument
from reliabudget.evidence.figures import Figure, mean_over_tasks
from reliabudget.evidence.kinds.calls import read_calls
from reliabudget.evidence.notes import WithNotes
from reliabudget.evidence.reader.roles import Named
from reliabudget.words import number, plural


@dataclass(frozen=True, eq=False, repr=False)
class Meltdowns(WithNotes):
    """The share of runs that melt down, as a `rate` whose tasks and trials are both runs.

    onsets: a row a `run`, with its number of `calls` and its `onset`, which is missing where it has none.
    entropy: a row for each `step` of each `run` that ends a full window: its `tool`, `entropy`, and
        whether it is the `onset` of a run that `melted`.
    """

    rate: Figure
    median_onset: float | None
    onsets: pd.DataFrame
    entropy: pd.DataFrame
    window: int
    threshold: float
    notes: tuple[str, ...]

    def lines(self) -> list[str]:
        onset = [f"The median onset is at call {number(self.median_onset)}."] if self.median_onset else []
        return [self.rate.sentence, *onset]


def meltdowns(
    source: Any, window: int = 5, threshold: float = 1.711, *, filename: str | None = None, **columns: Named
) -> Meltdowns:
    """Each run's first call at which the entropy of the last `window` tool names passes `threshold` bits.

    source: whatever `read_steps` takes, with its `filename` and `columns`. Or tool names: a list a run, in a
        list or under the runs' names.
    window, threshold: the defaults mean four different tools in five calls.

    >>> float(rb.meltdowns([["search", "read", "edit", "run", "undo"], ["search", "read"] * 4]).rate)
    0.5
    """
    window = argument("window", window, Count(2, 1_000))
    threshold = argument("threshold", threshold, Amount())
    if threshold >= math.log2(window):
        raise InputError(
            f"A window of {window} holds at most {math.log2(window):.3f} bits. Lower the threshold."
        )
    sequences, assumed = _tool_sequences(source, filename, columns)
    windows = [
        (run, step, tools[step - 1], _entropy(tuple(tools[step - window : step])))
        for run, tools in sequences.items()
        for step in range(window, len(tools) + 1)
    ]
    if not windows:
        raise InputError(f"No run makes {window} tool calls, so none fills a window.")
    entropy = pd.DataFrame(windows, columns=["run", "step", "tool", "entropy"])
    first = entropy[entropy["entropy"] > threshold].groupby("run")["step"].min()
    entropy = entropy.assign(
        onset=entropy["step"] == entropy["run"].map(first), melted=entropy["run"].isin(first.index)
    )
    onsets = pd.DataFrame({"run": list(sequences), "calls": list(map(len, sequences.values()))})
    onsets["onset"] = onsets["run"].map(first).astype("Int64")
    notes = ["This is a heuristic: a sound run that needs many different tools sets it off too."]
    if short := int((onsets["calls"] < window).sum()):
        notes.append(
            f"{plural(short, 'run')} with fewer than {window} tool calls counted as not melting down."
        )
    melted = np.where(onsets["onset"].isna(), 0.0, 1.0)
    rate = mean_over_tasks("runs that melt down", melted, len(onsets), note="Each run counts as a task.")
    median_onset = float(first.median()) if len(first) else None
    return Meltdowns(rate, median_onset, onsets, entropy, window, threshold, (*notes, *assumed))


def _tool_sequences(
    source: Any, filename: str | None, columns: dict[str, Named]
) -> tuple[dict[str, list[str]], list[str]]:
    """Each run's tools, and what was assumed in reading them."""
    if isinstance(source, Mapping | list | tuple):
        runs = source if isinstance(source, Mapping) else dict(enumerate(source, 1))
        if not all(isinstance(tools, Sequence) and not isinstance(tools, str) for tools in runs.values()):
            raise InputError('Give a list of tool names for each run: [["search", "read"], ["search"]].')
        return {str(run): list(map(str, tools)) for run, tools in runs.items()}, []
    table = read_calls(source, filename, None, columns, needs_status=False)
    if not table.runs:
        raise InputError(
            f"{table.source.name} does not say which run each call belongs to. Add a run column, or name one."
        )
    kinds = table.frame["kind"]
    is_tool = kinds == "tool" if (kinds == "tool").any() else kinds.isin(["", "code"])
    tools = table.frame[is_tool].groupby("run")["name"].agg(list)
    return {run: tools.get(run, []) for run in table.runs}, table.notes


@lru_cache(maxsize=10_000)
def _entropy(tools: tuple[str, ...]) -> float:
    return sum(count / len(tools) * math.log2(len(tools) / count) for count in Counter(tools).values())
