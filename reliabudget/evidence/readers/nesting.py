"""Which of a trace's spans are steps, and which of them each failure belongs to."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reliabudget.evidence.formats.log import counted


def steps_among_spans(spans: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Of spans in the order run, the steps, with each failure counted on the innermost one that shows it."""
    traces = spans["trace"].fillna("") if "trace" in spans else [""] * len(spans)
    positions = {key: i for i, key in enumerate(zip(traces, spans["span"], strict=True)) if pd.notna(key[1])}
    parents = np.array([positions.get(key, -1) for key in zip(traces, spans["parent"], strict=True)])
    is_step = (spans["kind"] != "").to_numpy()
    if not is_step.any():
        is_step = ~is_step
        notes.append("No span is marked as a GenAI operation, so each counts as a step.")
    failed = spans["failures"].to_numpy(bool)
    failing = f" {(failed & ~is_step).sum():,} of them failed." if (failed & ~is_step).any() else ""
    notes += counted(int((~is_step).sum()), "span", f"left out, as no GenAI operation.{failing}")
    for _ in range(len(spans).bit_length()):  # Each round doubles the reach past spans that are no steps.
        parents = np.where((parents >= 0) & ~is_step[parents], parents[parents], parents)
    passed_on = failed & _from_within(parents, is_step, failed, spans["raised"].to_numpy())
    own = failed & ~passed_on
    # A span around a whole run is a step only where it failed by itself, as at a limit on turns.
    is_whole = _around_a_run(spans, parents, is_step)
    kept = is_step & (~is_whole | spans["name"].isin(spans["name"][is_whole & own]).to_numpy())
    notes += counted(int((is_step & ~kept).sum()), "span", "around a whole agent or run left out.")
    notes += counted(int((passed_on & kept).sum()), "failure", "counted only on the inner step that raised.")
    spans = spans.assign(within=spans["name"].iloc[parents].where(parents >= 0).to_numpy())
    return spans.assign(failures=own.astype(int), passed_on=passed_on.astype(int))[kept]


def _from_within(
    parents: NDArray[Any], is_step: NDArray[Any], failed: NDArray[Any], raised: NDArray[Any]
) -> NDArray[np.bool_]:
    """Whether a failed step within a span accounts for its failure.

    It does not if the span went on past that step, and then raised an error of another type.
    """
    inner = np.flatnonzero(is_step & (parents >= 0))
    last = np.full(len(parents), -1)
    np.maximum.at(last, parents[inner], inner)
    outer = parents[inner]
    alike = (raised[inner] == raised[outer]) | (raised[inner] == "") | (raised[outer] == "")
    return np.isin(np.arange(len(parents)), outer[failed[inner] & (alike | (last[outer] == inner))])


def _around_a_run(spans: pd.DataFrame, parents: NDArray[Any], is_step: NDArray[Any]) -> NDArray[np.bool_]:
    """An agent, or the only outermost step of a trace. A tool or a model call is a step whatever it holds."""
    outermost = pd.Series(is_step & (parents < 0), spans.index)
    if "trace" in spans:
        outermost &= outermost.groupby(spans["trace"].fillna("")).transform("sum") == 1
    whole = (spans["kind"] == "agent") | (outermost & ~spans["kind"].isin(["tool", "model"]))
    return np.isin(np.arange(len(spans)), parents[is_step]) & whole.to_numpy(bool)
