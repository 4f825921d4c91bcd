"""A notebook's cells, run in this process."""

import ast
import json


def cells_of(path):
    cells = json.loads(path.read_text("utf-8"))["cells"]
    return [cell | {"source": "".join(cell["source"])} for cell in cells]


def code_of(path):
    return [cell["source"] for cell in cells_of(path) if cell["cell_type"] == "code"]


def run(source, names):
    """The value of its last line, as a kernel would show it."""
    *body, last = ast.parse(source).body
    is_shown = isinstance(last, ast.Expr)
    exec(ast.unparse(ast.Module(body if is_shown else [*body, last], [])), names)
    return eval(ast.unparse(last), names) if is_shown else None
