"""The report: one HTML file that needs no network and no kernel."""

import base64
import json
import os
import zlib
from collections.abc import Iterator
from datetime import date
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

from reliabudget.advice.catalogue import Assumptions
from reliabudget.advice.comparison import Comparison
from reliabudget.advice.deciding import ENDS, REPEATED
from reliabudget.advice.findings import findings
from reliabudget.advice.planning import MOST_COMBINATIONS
from reliabudget.advice.suggestions import suggest
from reliabudget.analysis.assessment import assess
from reliabudget.analysis.compounding import typical_step
from reliabudget.analysis.fields import settings
from reliabudget.analysis.inputs import Input, defaults_that_matter, inputs_of
from reliabudget.analysis.paths import by_path
from reliabudget.analysis.sentences import assumptions, caveats, notes
from reliabudget.analysis.uncertainty import uncertainty
from reliabudget.design.arguments import guarded
from reliabudget.design.blocks import Block, Option, Workflow
from reliabudget.design.edits import walk
from reliabudget.design.files.disk import default_filename, write_atomically
from reliabudget.design.files.writing import as_yaml
from reliabudget.design.options import described
from reliabudget.design.record import Record
from reliabudget.views.charts import reliability, spending
from reliabudget.views.charts.bundle import vega_bundle
from reliabudget.views.charts.diagram import flow_diagram
from reliabudget.views.charts.options import frontier_plot
from reliabudget.views.report import wording
from reliabudget.views.report.decision import Decision
from reliabudget.views.report.links import without_comments
from reliabudget.views.report.pages import Page, render, shared_style, static
from reliabudget.words import named

MOST_BYTES = 2_000_000
_SCRIPTS = [f"views/report/static/{name}.js" for name in ("charts", "pictures", "decision", "report")]


class _Room(NamedTuple):
    """The most that a report holds of each thing that grows with the design."""

    drawn: int
    listed: int
    has_file: bool = True
    combinations: int = MOST_COMBINATIONS


# The first in which the report fits is taken. Nothing in the last grows with the design.
_ROOMS = (_Room(500, 2_000), _Room(100, 200), _Room(100, 200, False), _Room(0, 40, False, 30))


def _numbers(record: Record, currency: str) -> str:
    found = settings(record, defaults=False, currency=currency)
    return "; ".join(f"{label}: {value}" for label, value in found.items())


def _basis(block: Block) -> str:
    """One word, or one for each number where they differ."""
    found = {each.label.lower(): each.value.basis for each in inputs_of(block)}
    if len({*found.values()}) > 1:
        return "; ".join(f"{basis} ({label})" for label, basis in found.items())
    return next(iter(found.values()), "")


def _blocks(flow: Workflow, most: int) -> Iterator[tuple[int, Block, str, str]]:
    for at, block in islice(walk(flow), most):
        yield len(at) // 2, block, _numbers(block, flow.currency), _basis(block)


def _told(option: Option, currency: str) -> Iterator[str]:
    """Each of its changes, and the numbers of the blocks that it brings."""
    for change in option.changes:
        yield f"{described(change)}."
        for _, block in walk(Workflow(steps=change.brings)):
            if block.name not in option.moves and (numbers := _numbers(block, currency)):
                yield f"{named(block.name)}. {numbers}."


def _file(page: Page, lookup: dict[str, Any] | None) -> bytes:
    data = {"vega": vega_bundle().decode(), "charts": page.charts, "specs": page.specs, "lookup": lookup}
    # Packed as base64, no name can close the script, and the file is a third of the size.
    packed = base64.b64encode(zlib.compress(json.dumps(data).encode())).decode()
    return (
        f'{page.html}\n<script id="packed" type="text/plain">{packed}</script>\n'
        f'<script type="module">\n{static(*_SCRIPTS)}</script>\n</body>\n</html>\n'
    ).encode()


def report_html(flow: Workflow, baseline: Workflow | None = None, assume: Assumptions | None = None) -> bytes:
    assume = assume or Assumptions()
    result, decision = assess(flow), Decision(flow)
    spread = uncertainty(flow, with_band=not decision.is_heavy)
    compared = Comparison([assess(baseline), result]) if baseline else None
    course = reliability.course_plot(flow, spread.band if spread else (), height=190)
    plots = {
        "spend": spending.spend_plot(result, most=8),
        "compounding": reliability.compounding_plot(typical_step(flow), height=190),
    }
    if not decision.is_heavy:
        plots["consistency"] = reliability.consistency_plot(flow)
    fixes = [] if decision.is_heavy else suggest(result, assume)
    content = {
        "style": shared_style() + static("views/report/static/report.css"),
        "flow": flow,
        "result": result,
        "spread": spread,
        "paths": by_path(flow),
        "decision": decision,
        "ENDS": ENDS,
        "REPEATED": REPEATED,
        "wording": wording,
        "date": date.today(),
        "assumptions": assumptions(decision.choice.design),
        "notes": [*notes(flow, spread), *caveats(flow)[:5]],
        "findings": findings(result, assume),
        "suggestions": [fix for fix in fixes if not any(x in decision.options for x in fix.taken)],
        "compared": compared,
        "comparison_plot": compared and spending.comparison_plot(compared),
        "option_changes": {x.name: [*_told(x, flow.currency)] for x in decision.options},
        "numbers": _numbers(flow, flow.currency),
        "repeats": [Input((), flow, key) for key in sorted(defaults_that_matter(flow), reverse=True)],
        "workflow": as_yaml(without_comments(flow)),
        "filename": default_filename(flow),
    }
    lookup = cache(decision.lookup)
    for room in _ROOMS:
        page = render(
            "report/report.html",
            room=room,
            drawing=flow_diagram(result) if flow.blocks_inside <= room.drawn else None,
            frontier=frontier_plot(decision.plan) if decision.options and room.drawn else None,
            plots={"course": course} | plots if room.has_file or flow.blocks_inside <= room.listed else plots,
            blocks=_blocks(flow, room.listed),
            **content,
        )
        html = _file(page, lookup(room.combinations) if flow.steps else None)
        if len(html) <= MOST_BYTES:
            break
    return html


@guarded
def save_report(flow: Workflow, path: str | os.PathLike[str], baseline: Workflow | None = None) -> None:
    """Write the decision report: one HTML file under 2 MB, in which a reader ticks options and moves guesses offline.

    It gives the decision, then the guesses that could change it, and then the working.

    flow: the design, with any options.
    path: the file to write.
    baseline: another design to compare it with, such as the one in production.

    >>> rb.save_report(rb.example("refund"), "refund.html")
    """
    write_atomically(path, report_html(flow, baseline))
