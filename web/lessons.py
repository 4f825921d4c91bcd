"""The lessons as pages. Each notebook is run here. Its words and charts are kept, and its widgets made again."""

import ast
import base64
import io
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import chdir, redirect_stdout
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from unittest.mock import patch

import mistune
import vl_convert

from reliabudget.design.blocks import Workflow
from reliabudget.design.files.shipped import NOTEBOOKS
from reliabudget.design.files.writing import as_yaml
from reliabudget.views.charts.chart import Chart
from reliabudget.widgets.designer import Designer
from reliabudget.widgets.live import LiveWidget


class Cell(NamedTuple):
    html: str = ""
    recipe: str = ""  # A widget's kind and arguments, as JSON
    is_wide: bool = False


class Lesson(NamedTuple):
    filename: str
    title: str
    cells: Sequence[Cell]


def _prose(markdown: str) -> Cell:
    """A link to a lesson goes to its page, and a link to another notebook goes to the Designer."""
    markdown = re.sub(r"\]\((lesson-[\w-]+)\.ipynb", r"](\1.html", markdown)
    return Cell(str(mistune.html(re.sub(r"\]\([\w-]+\.ipynb\)", "](index.html)", markdown))))


def _plain(value: Any) -> Any:
    """What JSON has no form for: a design, or one of NumPy's numbers."""
    return {"$design": as_yaml(value)} if isinstance(value, Workflow) else value.item()


def _shown(value: Any, arguments: dict[int, Any]) -> Cell:
    if isinstance(value, LiveWidget):
        recipe = json.dumps([type(value).__name__, *arguments[id(value)]], default=_plain)
        return Cell(recipe=recipe, is_wide=isinstance(value, Designer))
    if isinstance(value, Chart):
        picture = base64.b64encode(vl_convert.vegalite_to_svg(value.to_dict()).encode()).decode()
        return Cell(f'<img src="data:image/svg+xml;base64,{picture}" alt="{escape(str(value.title))}">')
    if hasattr(value, "_repr_markdown_"):
        return _prose(value._repr_markdown_())
    if hasattr(value, "_repr_html_"):
        return Cell(value._repr_html_())
    return Cell(f"<pre>{escape(repr(value))}</pre>")


def _run(source: str, names: dict[str, Any]) -> Iterator[Cell]:
    """What a cell prints, and then the value of its last line."""
    arguments, new = {}, LiveWidget.__new__

    def recording(kind: type[LiveWidget], *args: Any, **kwargs: Any) -> LiveWidget:
        widget: LiveWidget = new(kind)
        arguments[id(widget)] = args, kwargs
        return widget

    tree = ast.parse(source)
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    with redirect_stdout(printed := io.StringIO()), patch.object(LiveWidget, "__new__", recording):
        exec(compile(tree, "<cell>", "exec"), names)
        value = eval(ast.unparse(last), names) if last else None
    if printed.getvalue():
        yield Cell(f"<pre>{escape(printed.getvalue().rstrip())}</pre>")
    if value is not None:
        yield _shown(value, arguments)


def lesson(notebook: Path) -> Lesson:
    cells: list[Cell] = []
    title, names = "", {"__name__": "__main__"}
    written = json.loads(notebook.read_text(encoding="utf-8"))["cells"]
    with TemporaryDirectory() as folder, chdir(folder):
        for cell in written:
            source = "".join(cell["source"])
            shown = [*_run(source, names)] if cell["cell_type"] == "code" else [_prose(source)]
            if "notebook-only" not in cell["metadata"].get("tags", ()):
                cells += shown
            title = title or source.partition("\n")[0].lstrip("# ")
    return Lesson(f"{notebook.stem}.html", title, cells)


def lessons() -> list[Lesson]:
    return [lesson(notebook) for notebook in sorted(NOTEBOOKS.glob("lesson-*.ipynb"))]


def contents(found: list[Lesson]) -> Lesson:
    links = "\n".join(f"- [{each.title}]({each.filename})" for each in found)
    words = "Predict first, then find out with a live calculator. There is nothing to install, and no code to read."
    return Lesson("lessons.html", "Lessons", [_prose(f"# Lessons\n\n{words}\n\n{links}")])
