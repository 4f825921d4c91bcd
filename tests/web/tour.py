"""Run as a script, it uses every screen with only the libraries that the site has."""

import json
import re
import sys
from html import unescape
from pathlib import Path

ROOT = Path(__file__).parents[2]
HELD = {"et_xmlfile", "jinja2", "lazy_loader", "markupsafe", "numpy", "openpyxl", "traitlets", "yaml"}
DIAGRAM = b"flowchart TD\n A[Read] --> B[Draft]\n B --> C{Good?}\n C -->|no| B\n C -->|yes| D[Send]\n"


class OnlyWhatTheSiteHas:
    def __init__(self, finder):
        self.finder = finder

    def find_spec(self, name, *args):
        top = name.partition(".")[0]
        is_held = top in {"reliabudget", "web", *HELD, *sys.stdlib_module_names} or top.startswith(
            "_sysconfig"
        )
        return self.finder.find_spec(name, *args) if is_held else None


def act(widget, action, *args, buffers=()):
    """Does the action, and waits for its slow work. Gives each reply that offers a file."""
    files, message = [], {"action": action, "args": args, "id": 0}
    while True:
        widget.receive(widget, message, buffers)
        reply, _ = widget.replies.pop()
        files += [reply["download"]] if "download" in reply else []
        shown = json.dumps([widget._notice, widget._page, widget._panel])
        assert "Something went wrong" not in shown and not widget._notice.get("bad"), (
            action,
            args,
            widget._notice,
        )
        assert 'role=\\"alert\\">Tables and logs' not in shown, f"{action} {args} needs pandas"
        if not widget._rest_in:
            return files
        message = {"action": "rest", "args": [], "id": 0}


def buttons(page, action):
    found = (json.loads(unescape(each)) for each in re.findall(r"data-do='([^']*)'", page["html"]))
    return [each for each in found if each[0] == action]


def visit_every_section(designer):
    for tab in buttons(designer._page, "tab"):
        act(designer, *tab)
        for section in buttons(designer._panel, "tab"):
            act(designer, *section)


def tour():
    import reliabudget as rb
    from reliabudget.widgets.app import linked_designer
    from reliabudget.widgets.calculators import TOPICS

    designer = linked_designer("")
    act(designer, "pin")
    act(designer, "chunk", 0, buffers=[DIAGRAM])
    act(designer, "upload", "agent.mmd", len(DIAGRAM))
    visit_every_section(designer)
    act(designer, "example", "refund")
    visit_every_section(designer)
    act(designer, "report_baseline", 0)
    for action in ("download", "report", "budget_table"):
        assert act(designer, action), action
    for topic in TOPICS:
        rb.Calculator(topic)
    rb.Exercise("How many?", 2, "Two.")


if __name__ == "__main__":
    sys.meta_path[:] = map(OnlyWhatTheSiteHas, sys.meta_path)
    from web.browser.stand_ins import install

    install(vega=ROOT / "README.md")
    tour()
