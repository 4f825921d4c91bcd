"""Inspect logs: a .json document, or a .eval archive with a file a sample."""

from collections.abc import Iterator
from typing import Any

from reliabudget.design.errors import InputError, quoted
from reliabudget.evidence.formats.containers import MB, MOST_JSON_BYTES, check_size, json_values, open_archive
from reliabudget.evidence.formats.log import (
    Call,
    Format,
    Json,
    Log,
    told_apart,
    tool_call,
    trials_with_calls,
    unfinished,
)
from reliabudget.evidence.notes import counted
from reliabudget.progress import Progress

MOST_UNPACKED_BYTES = 4_000 * MB

_LETTERS = {"C": 1, "P": 0.5, "I": 0, "N": 0}
_SAMPLE_FIELDS = ("id", "epoch", "scores", "score", "error", "limit", "metadata", "invalidation")
# A run that never finished has only the second.
_HEADERS = ("header.json", "_journal/start.json")


def unpack(data: bytes, name: str, progress: Progress) -> Json | None:
    """An archive as the document that Inspect would have written, or None if it is not Inspect's."""
    with open_archive(data, name, MOST_UNPACKED_BYTES) as archive:

        def member(path: str) -> Json:
            check_size(f"{name}, {path}", archive.getinfo(path).file_size, MOST_JSON_BYTES, "JSON")
            return dict(json_values(archive.read(path), f"{name}, {path}")[0])

        # A sample that ran again is written again under the same name, and the last counts.
        paths = dict.fromkeys(archive.namelist())
        header = next((path for path in _HEADERS if path in paths), None)
        if header is None:
            return None
        sample_paths = [path for path in paths if path.startswith("samples/") and path.endswith(".json")]
        samples: list[Json] = []
        for path in sample_paths:
            samples.append(_without_transcript(member(path)))
            progress(len(samples) / len(sample_paths))
        return {"status": "started", **member(header), "samples": samples}


def _without_transcript(sample: Json) -> Json:
    calls = [{"role": "tool", "function": c.name, "error": c.status == "failed"} for c in _tool_calls(sample)]
    kept = {key: sample.get(key) for key in _SAMPLE_FIELDS}
    return kept | {"messages": calls, "error_retries": bool(sample.get("error_retries"))}


def _read(logs: list[Json]) -> Log:
    trials, runs, notes, evals = [], [], [], []
    for log in logs:
        if not log.get("samples"):
            raise InputError("This Inspect log holds no samples. Run the eval with sample logging on.")
        notes += _notes(log)
        samples, spec = [sample for sample in log["samples"] if not sample.get("invalidation")], log["eval"]
        scores = [_scores(sample) for sample in samples]
        scorers = list(dict.fromkeys(scorer for each in scores for scorer in each)) or [""]
        for sample, values in zip(samples, scores, strict=True):
            limit, epoch = sample.get("limit"), sample.get("epoch")
            if len(logs) > 1:
                epoch = f"{epoch} of {spec.get('eval_id') or spec.get('task_id')}"
            trial = {
                "task_id": sample["id"],
                "trial": epoch,
                "model": spec.get("model"),
                "error": bool(sample.get("error")),
                "category": limit and f"{limit['type']} limit",
                "scores": values,
                "metadata": sample.get("metadata") or {},
            }
            trials += [trial | {"scorer": scorer, "success": values.get(scorer)} for scorer in scorers]
            evals += [spec.get("task")] * len(scorers)
            runs.append((f"{sample['id']}, epoch {epoch}", _tool_calls(sample)))
    for trial, task in zip(trials, told_apart([str(t["task_id"]) for t in trials], evals), strict=True):
        trial["task_id"] = task
    return trials_with_calls(trials, notes, runs)


def _notes(log: Json) -> list[str]:
    samples, results = log["samples"], log.get("results") or {}
    if log.get("status") != "success":
        notes = [
            f"The eval did not finish (its status is {quoted(log.get('status'))}). "
            "Trials that never started are not counted, and the slowest may be missing."
        ]
    elif results.get("early_stopping"):
        notes = ["The eval stopped some tasks early. Trials that stop on a result bias pass^k."]
    else:
        notes = unfinished(len(samples), results.get("total_samples") or 0)
    valid = [sample for sample in samples if not sample.get("invalidation")]
    retried = sum(bool(sample.get("error_retries")) for sample in valid)
    return [
        *notes,
        *counted(len(samples) - len(valid), "invalidated trial", "left out."),
        *counted(retried, "trial", "ran again after an error, and only the last attempt counts."),
    ]


def _scores(sample: Json) -> Json:
    """A value a scorer. A scorer that returns several values counts as several scorers."""
    values: dict[str, Any] = {}
    oldest = {"score": sample["score"]} if sample.get("score") else {}
    for scorer, score in (sample.get("scores") or oldest).items():
        value = score.get("value")
        if isinstance(value, dict):
            values |= {f"{scorer}.{part}": each for part, each in value.items()}
        else:
            values[scorer] = value
    return {scorer: _LETTERS.get(str(value), value) for scorer, value in values.items()}


def _tool_calls(sample: Json) -> list[Call]:
    """From the events where there are any, since the messages omit sub-agents and compacted turns."""
    events = list(_tool_events(sample.get("transcript") or sample))
    calls = events or [message for message in sample.get("messages") or () if message.get("role") == "tool"]
    return [tool_call(call.get("function"), call.get("error") or call.get("failed")) for call in calls]


def _tool_events(holder: Json) -> Iterator[Json]:
    """Older logs keep a sub-agent's events inside the event that started it."""
    for event in holder.get("events") or ():
        if event.get("event") == "tool":
            yield event
        yield from _tool_events(event)


FORMAT = Format("an Inspect log", lambda log: isinstance(log.get("eval"), dict) and "version" in log, _read)
