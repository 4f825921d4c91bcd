"""Lints the JavaScript as browsers get it: joined into modules, in which the files share their names."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import reliabudget as rb

OXLINT = "oxlint@1.97.0"
SETTINGS = {
    "env": {"browser": True, "es2024": True},
    "rules": dict.fromkeys(("no-undef", "no-unused-vars", "no-redeclare", "eqeqeq"), "error")
    # The scripts call by `a && b()`, and spread a live list of nodes to keep it still.
    | dict.fromkeys(("no-unused-expressions", "unicorn/no-useless-spread"), "off"),
}
ROOT = Path(__file__).parents[1]
SCRIPTS = {
    path: path.read_text("utf-8")
    for folder in ("reliabudget", "web")
    for path in sorted(ROOT.glob(f"{folder}/**/*.js"))
}


def modules(folder):
    """The widgets' module, the report's, and each script that is in neither."""
    rb.save_report(rb.example(), folder / "report.html")
    report = re.findall(
        r'<script type="module">(.*?)</script>', (folder / "report.html").read_text("utf-8"), re.S
    )
    joined = [rb.Designer()._esm, *report]
    return joined + [text for text in SCRIPTS.values() if not any(text in module for module in joined)]


def place(module, offset):
    """The script and line at a byte of a module."""
    for path, text in SCRIPTS.items():
        start = module.encode().find(text.encode())
        if 0 <= start <= offset < start + len(text.encode()):
            return path, 1 + module.encode().count(b"\n", start, offset)
    return ROOT, 0


def problems(npx, folder):
    texts = modules(folder)
    for number, text in enumerate(texts):
        (folder / f"{number}.mjs").write_bytes(text.encode())
    (folder / ".oxlintrc.json").write_text(json.dumps(SETTINGS))
    command = [npx, "--yes", OXLINT, "--format=json", *(path.name for path in folder.glob("*.mjs"))]
    output = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, encoding="utf-8").stdout
    found = [
        (
            *place(texts[int(Path(each["filename"]).stem)], each["labels"][0]["span"]["offset"]),
            each["message"],
            each.get("code"),
        )
        for each in json.loads(output)["diagnostics"]
    ]
    for problem in sorted(set(found), key=lambda each: each[:3]):
        path, line, message, rule = problem
        # A name in a shared script is unused only if no module uses it.
        holders = sum(SCRIPTS.get(path, "\0") in text for text in texts)
        if rule != "eslint(no-unused-vars)" or found.count(problem) >= holders:
            yield f"{path.relative_to(ROOT)}:{line}: {message}"


if __name__ == "__main__":
    if not (npx := shutil.which("npx")):
        print("The JavaScript is not linted, since Node.js is not installed. CI needs it.")
        sys.exit(bool(os.environ.get("CI")))
    with TemporaryDirectory() as folder:
        sys.exit("\n".join(problems(npx, Path(folder))) or print(f"No problem in {len(SCRIPTS)} scripts."))
