"""τ-bench results: a list of trials, each with its reward and its conversation."""

from reliabudget.evidence.formats.log import Call, Format, Json, Log, tool_call, trials_with_calls

_FAILURES = ("Error", "Unknown action")
_BY_TEXT = 'τ-bench flags no errors, so a reply that starts with "Error" or "Unknown action" counted as one.'


def _read(results: list[Json]) -> Log:
    trials = [
        {
            "task_id": result["task_id"],
            "trial": result.get("trial"),
            "success": result.get("reward"),
            # A trial that crashed is written with a reward of 0.
            "error": "error" in (result.get("info") or {}),
        }
        for result in results
    ]
    runs = [(f"{result['task_id']}, trial {result.get('trial')}", _calls(result)) for result in results]
    return trials_with_calls(trials, [], runs, _BY_TEXT)


def _calls(result: Json) -> list[Call]:
    replies = [message for message in result.get("traj") or () if message.get("role") == "tool"]
    return [tool_call(reply["name"], str(reply.get("content")).startswith(_FAILURES)) for reply in replies]


FORMAT = Format("a τ-bench result", lambda result: "traj" in result and "task_id" in result, _read)
