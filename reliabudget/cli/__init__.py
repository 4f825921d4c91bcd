"""The command line. Exit status: 0 fine, 1 a target, limit or regression gate failed, 2 bad input or a crash."""

import io
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from traceback import extract_tb
from typing import Annotated

import typer

from reliabudget import __version__
from reliabudget.cli import checking, design, measure, planning
from reliabudget.cli.output import show
from reliabudget.cli.reading import as_flags
from reliabudget.design.errors import InputError
from reliabudget.evidence.reader.questions import Question


@contextmanager
def _failing_in_one_line() -> Iterator[None]:
    """Python and Typer would both exit with 1, which here means that a design missed its target."""
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: show(str(message), err=True)
            yield
    except typer.Exit:
        raise
    except Question as question:
        show(question.worded(as_flags), err=True)
        raise typer.Exit(2) from None
    except SystemExit as stop:  # A server that could not start, and has said why
        raise typer.Exit(2 if stop.code else 0) from None
    except Exception as error:
        sys.unraisablehook = lambda _: (
            None
        )  # What the failure left half done would complain as it is cleared up.
        place = extract_tb(error.__traceback__)[-1]
        crash = f"reliabudget failed at {Path(place.filename).name}:{place.lineno} with {error!r}"
        show(str(error) if isinstance(error, InputError) else " ".join(crash.split()), err=True)
        raise typer.Exit(2) from None


def _show_version(asked: bool) -> None:
    if asked:
        show(f"reliabudget {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", is_eager=True, callback=_show_version)
    ] = False,
) -> None:
    """Budget the reliability of AI-agent workflows."""


commands = typer.Typer(
    callback=_options,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    *(design.lab, design.app, design.evaluate, checking.check, design.compare, design.report, design.link),
    *(measure.measure, measure.steps, measure.grades, planning.plan),
    *(design.diagram, design.mermaid, design.schema),
):
    commands.command()(_failing_in_one_line()(command))


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    commands(prog_name="reliabudget")
