"""The commands that work on a workflow file. `rb` loads each name on first use, which keeps --help quick."""

import math
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import reliabudget as rb
from reliabudget.cli.output import AsJson, check_output, is_report, show, show_json, write_design, write_table
from reliabudget.design.files.schema import json_schema
from reliabudget.words import budget_share, plural, points, short

File = Annotated[
    Path, Argument(help="A workflow: YAML, JSON, a Mermaid flowchart, or a spreadsheet of steps.")
]
Port = Annotated[int | None, Option(min=1, max=65535, help="The port on 127.0.0.1.")]
Browser = Annotated[bool, Option(help="Open a browser.")]


def lab(
    folder: Annotated[Path, Argument(metavar="[DIR]", help="Where the notebooks go.")] = Path(
        "reliabudget-notebooks"
    ),
    port: Port = None,
    browser: Browser = True,
) -> None:
    """Open JupyterLab on a copy of the notebooks. A notebook that is already there is never overwritten."""
    from reliabudget.cli import launch

    launch.lab(folder, port, browser)


def app(
    file: Annotated[Path | None, Argument(help="The workflow to open on.")] = None,
    port: Port = None,
    browser: Browser = True,
) -> None:
    """Serve the Designer and the calculators as an app, with the code hidden."""
    from reliabudget.cli import launch

    launch.app(file, port, browser)


def evaluate(
    file: File,
    as_json: AsJson = False,
    table: Annotated[Path | None, Option(help="Also write the budget table to this .xlsx or .csv.")] = None,
) -> None:
    """Print a workflow's outcomes, cost and budget."""
    result = rb.evaluate(rb.load(file))
    if table:
        write_table(result.budget, table, file)
    if as_json:
        show_json(result.to_dict())
        return
    rows = [
        f"{budget_share(row['share']):>15}  {_gain(row['gain_if_perfect']):>18}  "
        f"{'  ' * row['depth']}{short(row['name'])} ({row['kind']})"
        for row in result.budget.to_dict("records")
    ]
    show("\n".join([repr(result), "", f"{'Failure budget':>15}  {'Gain if perfect':>18}  Block", *rows]))


def _gain(gain: float) -> str:
    return "" if math.isnan(gain) else points(gain)


def compare(files: Annotated[list[Path], Argument(help="Two or more workflows.")]) -> None:
    """Show workflows side by side, and what changed from the first."""
    flows = [*map(rb.load, files)]
    if len({flow.name for flow in flows}) < len(flows):
        flows = [flow.replace(name=file.name) for flow, file in zip(flows, files, strict=True)]
    show(repr(rb.compare(*flows)))


def report(
    file: File,
    output: Annotated[
        Path | None, Option("--output", "-o", help="The HTML file. By default, beside FILE.")
    ] = None,
    baseline: Annotated[Path | None, Option(help="A workflow to compare with.")] = None,
) -> None:
    """Write a report: one HTML file that needs no network."""
    flow = rb.load(file)
    output = output or file.with_suffix(".html")
    check_output(output, file, baseline, earlier=is_report)
    rb.save_report(flow, output, rb.load(baseline) if baseline else None)
    show(f"Wrote {output}.")


def link(
    file: File,
    site: Annotated[
        str | None, Option(help="The address of a published site, which needs no server.")
    ] = None,
    repo: Annotated[str | None, Option(help="The repository for Binder. By default, the git remote.")] = None,
    ref: Annotated[str, Option(help="Its branch, tag or commit, if its address names none.")] = "HEAD",
    hub: Annotated[str | None, Option(help="A JupyterHub's address, instead of Binder.")] = None,
    app: Annotated[str | None, Option(help="A running app's address, instead of Binder.")] = None,
) -> None:
    """Print a link that opens the Designer on this design."""
    from reliabudget.views.report.links import caution

    show(address := rb.link(rb.load(file), site=site, repo=repo, ref=ref, hub=hub, app=app))
    show(caution(address), err=True)


def diagram(
    file: Annotated[Path, Argument(help="A Mermaid flowchart, alone or in Markdown.")],
    over: Annotated[Path | None, Option(help="A design whose numbers and options are kept, by name.")] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write the design here. It may be the --over file.")
    ] = None,
) -> None:
    """Turn a diagram into a design file, or bring a design up to date with it and list what changed."""
    from reliabudget.analysis.changes import changes

    if over:
        before = rb.load(over)
        flow = rb.follow_diagram(before, file)
        said = "\n".join(changes(before, flow)) or "The design already matches the diagram."
    else:
        flow = rb.load(file)
        said = f"Read {plural(flow.blocks_inside, 'block')}. Every number is a guess."
        if output:
            check_output(output, file)  # A design of this name may hold numbers by now.
    if output:
        write_design(flow, output, file)
    show(f"{said}\n" + (f"Wrote {output}." if output else "To keep this, add --output FILE."))


def mermaid(
    file: File,
    markdown: Annotated[bool, Option("--markdown", help="In a fence, as a pull request takes it.")] = False,
) -> None:
    """Print the flow as a Mermaid flowchart, with each step's figures."""
    show(rb.to_mermaid(rb.load(file), markdown=markdown))


def schema() -> None:
    """Print the JSON Schema of a workflow file, for editors."""
    show_json(json_schema())
