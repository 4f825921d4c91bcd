"""Vega as one script, so that pages draw charts with no network."""

import subprocess
import sys
from contextlib import suppress
from functools import cache
from importlib.metadata import version

from platformdirs import user_cache_path

from reliabudget.design.errors import InputError
from reliabudget.design.files.disk import write_atomically

_MAKE = "import sys, vl_convert; sys.stdout.buffer.write(vl_convert.javascript_bundle().encode())"


@cache
def vega_bundle() -> bytes:
    """Making it takes seconds, so it is kept on disk. It takes memory too, so another process does it."""
    path = user_cache_path("reliabudget") / f"vega-{version('vl-convert-python')}.js"
    if path.is_file():
        return path.read_bytes()
    script = subprocess.run([sys.executable, "-c", _MAKE], check=True, capture_output=True).stdout
    with suppress(OSError, InputError):  # A read-only home only costs the time again.
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, script)
    return script
