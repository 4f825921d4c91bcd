"""τ-bench results, a list of trials; and τ²-bench results, simulations in which the user may call tools too."""

from collections.abc import Iterator

from reliabudget.evidence.formats.log import Call, Format, Json, Log, tool_call, trials_with_calls, unfinished

_FAILURES = ("Error", "Unknown action")
_BY_TEXT = 'τ-bench flags no errors, so a reply that starts with "Error" or "Unknown action" counted as one.'


def _tau(results: list[Json]) -> Log:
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


def _is_tau2(document: Json) -> bool:
    listed = any(isinstance(document.get(field), list) for field in ("simulations", "simulation_index"))
    return listed or {"task_id", "termination_reason", "reward_info", "messages"} <= document.keys()


def _tau2(documents: list[Json]) -> Log:
    trials, notes, runs = [], [], []
    for document in documents:
        info = document.get("info") or {}
        # A run saved as a folder has an index of its simulations, and a file for each.
        listed = document.get("simulations") or document.get("simulation_index") or []
        simulations = [document] if "task_id" in document else listed
        notes += unfinished(
            len(simulations), len(document.get("tasks") or ()) * (info.get("num_trials") or 1)
        )
        for simulation in simulations:
            trials.append(_trial(simulation) | {"model": (info.get("agent_info") or {}).get("llm")})
            name = f"{simulation['task_id']}, trial {simulation.get('trial')}"
            runs.append((name, list(_tool_calls(simulation))))
    return trials_with_calls(trials, notes, runs)


def _trial(simulation: Json) -> Json:
    graded, ending = simulation.get("reward_info") or simulation, simulation.get("termination_reason")
    missed = [check for check, reward in (graded.get("reward_breakdown") or {}).items() if reward != 1]
    return {
        "task_id": simulation["task_id"],
        "trial": simulation.get("trial"),
        "success": graded.get("reward"),
        "error": ending == "infrastructure_error",
        "category": " and ".join(sorted(missed)) if ending in ("agent_stop", "user_stop") else ending,
    }


def _tool_calls(simulation: Json) -> Iterator[Call]:
    names: dict[str, str] = {}
    for message in simulation.get("messages") or _messages_in_ticks(simulation):
        names |= {call.get("id"): call["name"] for call in message.get("tool_calls") or ()}
        if message.get("role") != "tool":
            continue
        for reply in message.get("tool_messages") or [message]:
            call = tool_call(names.get(reply.get("id")), reply.get("error"))
            if reply.get("requestor") == "user":
                call = call._replace(name=f"user: {call.name}", kind="human")
            yield call


def _messages_in_ticks(simulation: Json) -> Iterator[Json]:
    """A voice run keeps ticks of time, in each of which either side may call tools."""
    for tick in simulation.get("ticks") or ():
        for side in ("agent", "user"):
            yield {"tool_calls": tick.get(f"{side}_tool_calls")}
            yield from tick.get(f"{side}_tool_results") or ()


FORMATS = (
    Format("a τ-bench result", lambda result: "traj" in result and "task_id" in result, _tau),
    Format("a τ²-bench result", _is_tau2, _tau2),
)
