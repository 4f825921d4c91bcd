"""Every example in the manual runs, in the order that a reader meets it."""

import re
import shlex
from pathlib import Path

import pytest

import reliabudget as rb
from reliabudget.design.blocks import KINDS
from reliabudget.design.record import specs
from tests.commands import status_of

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SERVERS = ("lab", "app")  # The browser tests run these.


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text(encoding="utf-8"), {}
    for language, code in re.findall(r"^```(\w+)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
        elif language == "yaml":
            Path("design.yaml").write_text(code, encoding="utf-8")
            rb.evaluate(rb.load("design.yaml"))
        elif language == "sh":
            commands = [
                shlex.split(line, comments=True)
                for line in code.splitlines()
                if line.startswith("reliabudget ")
            ]
            for command in (each for each in commands if each[1] not in SERVERS):
                assert status_of(*command[1:]) in (0, 1), (command, capsys.readouterr().err)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    text = page.read_text(encoding="utf-8")
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        path = page.parent / (target or page.name)
        assert path.exists(), target
        assert not anchor or anchor in anchors(path), f"{target}#{anchor}"


def test_the_manual_names_every_public_name_and_field():
    api, file_format = (
        (ROOT / "docs" / name).read_text(encoding="utf-8") for name in ("api.md", "file-format.md")
    )
    assert [name for name in [*rb.__all__, *rb.charts.__all__] if f"`{name}" not in api] == []
    assert all(getattr(rb, name) for name in rb.__all__)
    fields = {key for record in (rb.Workflow, *KINDS.values()) for key in specs(record)}
    assert [key for key in fields if f"`{key}`" not in file_format] == []
