"""The package as others install it: from a wheel, away from the checkout."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

import reliabudget as rb

ROOT = Path(__file__).parents[1]
USE_IT = """
import pathlib, reliabudget as rb, reliabudget.cli.launch
rb.save(rb.example("refund"), "refund.yaml")
rb.save_report(rb.app().children[1].workflow, "report.html")
reliabudget.cli.launch.copy_notebooks(pathlib.Path("copy"))
print(rb.__file__)
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    options = ["--quiet", "--no-deps", "--no-index", "--target", folder / "installed"]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, wheel], check=True)
    return folder / "installed"


@pytest.fixture
def python(installed, tmp_path):
    def python(*arguments, status=0):
        environment = os.environ | {"PYTHONPATH": str(installed)}
        done = subprocess.run(
            [sys.executable, *arguments], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    return python


def test_a_wheel_holds_all_that_the_product_needs(python, installed, tmp_path):
    assert python("-c", USE_IT).startswith(str(installed))
    figures = json.loads(python("-m", "reliabudget", "evaluate", "refund.yaml", "--json"))
    assert figures["success"] == pytest.approx(rb.evaluate(rb.example("refund")).success)
    assert {path.name for path in (tmp_path / "copy").iterdir()} == {
        path.name for path in ROOT.glob("notebooks/[!.]*")
    }
    assert (installed / "share/jupyter/voila/templates/reliabudget/index.html.j2").is_file()
    assert (installed / "reliabudget/cli/launch/labextensions/reliabudget-open/static/open.js").is_file()


def test_a_type_checker_passes_the_readme_and_fails_wrong_calls(python, installed, tmp_path):
    assert (installed / "reliabudget/py.typed").is_file()
    assert (installed / "reliabudget/__init__.pyi").is_file()
    example = "".join(re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.S))
    assert 'p="47/50"' in example
    (tmp_path / "right.py").write_text(example, "utf-8")
    python("-m", "mypy", "--strict", "right.py")

    wrong = [
        'rb.evaluate("refund.yaml")',
        'rb.Gate("Check", catch=0.9, retrys=2, steps=[])',
        'rb.Model("Step", p=[0.9])',
        "rb.evaluate(rb.example()).succes",
        "rb.no_such_name",
    ]
    (tmp_path / "wrong.py").write_text("\n".join(["import reliabudget as rb", *wrong]))
    errors = python("-m", "mypy", "--strict", "wrong.py", status=1)
    assert re.findall(r"wrong.py:(\d+): error", errors) == ["2", "3", "4", "5", "6"]
