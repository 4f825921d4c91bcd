"""Templates to HTML, for the report and the widgets alike. Every value is escaped unless marked safe."""

import json
from contextvars import ContextVar
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, PrefixLoader, StrictUndefined

from reliabudget import words
from reliabudget.analysis.assessment import Assessment
from reliabudget.analysis.compounding import horizon
from reliabudget.analysis.metrics import METRICS
from reliabudget.analysis.sentences import sentences
from reliabudget.design.blocks import OUTCOMES
from reliabudget.views.charts.plot import KIND_COLOURS, OUTCOME_COLOURS, Plot


class Page(NamedTuple):
    html: str
    charts: dict[str, dict[str, Any]]  # By the name of its place: a title, the name of a spec, and rows
    specs: dict[str, dict[str, Any]]


# Handing the page to macros as context would leave a reference cycle behind every edit.
_PAGE: ContextVar[Page] = ContextVar("page")


@cache
def _environment() -> Environment:
    # A loader opens its folder when made, so the widgets' templates are found by name and never imported.
    loaders = {
        "report": PackageLoader("reliabudget", "views/report/templates"),
        "widgets": PackageLoader("reliabudget", "widgets/templates"),
    }
    environment = Environment(
        loader=PrefixLoader(loaders),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    filters = "amount signed_amount percent points number signed plural budget_share named short"
    environment.filters.update({name: getattr(words, name) for name in filters.split()})
    environment.globals.update(
        OUTCOMES=OUTCOMES,
        METRICS=METRICS,
        place=_place,
        sentences=sentences,
        coin_flip=_coin_flip,
    )
    return environment


def _coin_flip(result: Assessment) -> float | None:
    """None where no model step can fail."""
    step = result.typical_step
    return horizon(step.p) if step.p < 1 else None


def _place(name: str, plot: Plot) -> str:
    """A template calls this for each chart that it makes room for."""
    page, spec_name = _PAGE.get(), sha256(repr((plot.layers, plot.height)).encode()).hexdigest()[:16]
    # As text, rows cross to the browser quickly, and unchanged ones are easy to spot there.
    data = {key: json.dumps(rows, allow_nan=False) for key, rows in plot.data.items()}
    page.charts[name] = {"title": plot.title, "spec": spec_name, "data": data}
    page.specs[spec_name] = plot.spec
    return name


def render(template: str, **context: Any) -> Page:
    _PAGE.set(page := Page("", {}, {}))
    return page._replace(html=_environment().get_template(template).render(**context))


def static(*paths: str) -> str:
    """Script or style files, given as "views/report/static/name", joined into one text."""
    return "\n".join(files("reliabudget").joinpath(path).read_text(encoding="utf-8") for path in paths)


def shared_style() -> str:
    colours = "".join(
        f".rb .{name} {{ --colour: {colour}; }}\n"
        for name, colour in (KIND_COLOURS | OUTCOME_COLOURS).items()
    )
    return colours + static("views/report/static/shared.css", "views/report/static/diagram.css")
