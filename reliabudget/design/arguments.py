"""A guard for public functions, so that a path given for a workflow gets a hint and not a traceback."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, signature
from types import UnionType
from typing import ParamSpec, TypeVar, get_args, get_origin

from reliabudget.design.errors import InputError

P = ParamSpec("P")
T = TypeVar("T")

# By name, since most of these types live in parts of the package that load later.
_HINTS = {
    "Workflow": "Open a file with rb.load(path).",
    "Plan": "Make one with rb.plan(flow).",
    "Runs": "Read a file with rb.read_runs(path).",
    "Calibration": "Make one with rb.calibrate(flow, runs).",
    "Horizons": "Make one with rb.task_horizons(runs).",
    "Meltdowns": "Make one with rb.meltdowns(path).",
    "DataFrame": "Give the table itself.",
}


def guarded(function: Callable[P, T]) -> Callable[P, T]:
    """Holds each argument that is annotated with one of those types to its annotation."""
    form = signature(function)
    expected = {
        name: each.__name__
        for name, parameter in form.parameters.items()
        for each in get_args(parameter.annotation) or [parameter.annotation]
        if getattr(each, "__name__", "") in _HINTS and get_origin(parameter.annotation) in (None, UnionType)
    }

    @wraps(function)
    def guard(*args: P.args, **kwargs: P.kwargs) -> T:
        for name, given in form.bind(*args, **kwargs).arguments.items():
            parameter = form.parameters[name]
            values = given if parameter.kind is Parameter.VAR_POSITIONAL else [given]
            for value in values:
                if name in expected and not isinstance(value, parameter.annotation):
                    raise InputError(
                        f"Expected a {expected[name]} as {name}, not a {type(value).__name__}. "
                        f"{_HINTS[expected[name]]}"
                    )
        return function(*args, **kwargs)

    return guard
