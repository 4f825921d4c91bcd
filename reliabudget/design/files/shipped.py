"""The examples, published figures and notebooks that come with the package."""

from pathlib import Path

from reliabudget.design.blocks import Workflow
from reliabudget.design.errors import InputError, nearest, quoted
from reliabudget.design.files.disk import load

_PACKAGE = Path(__file__).parents[2]
# A wheel carries them inside the package. A checkout has them beside it.
_ROOT = _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parent
DATA, NOTEBOOKS = _ROOT / "data", _ROOT / "notebooks"


def example_names() -> list[str]:
    return sorted(path.stem for path in (DATA / "examples").glob("*.yaml"))


def example(name: str = "refund") -> Workflow:
    """A worked example. Its numbers are illustrative unless a block's `source` says otherwise.

    name: a file of data/examples, such as "refund", "invoice-agent" or "research-agent".

    >>> rb.example("invoice-agent").name
    'Invoice agent'
    """
    stem = str(name).strip().lower().replace("_", "-")
    if stem not in example_names():
        raise InputError(f"There is no example called {quoted(name)}. {nearest(stem, example_names())}")
    return load(DATA / "examples" / f"{stem}.yaml")
