"""Nothing on the Designer's path needs pandas, Altair, vl-convert or any other library that the site lacks."""

import os
import re
import subprocess
import sys

from tests.web.tour import HELD, ROOT


def test_every_screen_works_with_only_the_sites_libraries():
    command = [sys.executable, "-m", "tests.web.tour"]
    ended = subprocess.run(
        command, cwd=ROOT, capture_output=True, text=True, env=os.environ | {"PYTHONPATH": ""}
    )
    assert ended.returncode == 0, ended.stderr


def test_the_tour_allows_the_libraries_that_the_site_holds():
    pinned = re.findall(r"^([\w-]+)==", (ROOT / "web/requirements.txt").read_text(), re.M)
    assert {name.replace("-", "_").replace("pyyaml", "yaml") for name in pinned} == HELD
