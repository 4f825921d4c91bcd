"""What a page runs, in parts. Each is a script that holds its files, since a page on disk may load nothing else."""

import base64
import gzip
import io
import json
import re
import subprocess
import zipfile
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from reliabudget.design.files.disk import write_atomically
from reliabudget.views.charts.bundle import vega_bundle
from reliabudget.views.report.pages import _environment
from web.fetching import CACHE, WEB, Files, npm_package, program, sha256, wheels

_ENGINE = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm")
_UNUSED_IN_PYTHON = re.compile(
    r"(_pyrepl|unittest|xmlrpc|multiprocessing|http|sqlite3|wsgiref|dbm)/"
    r"|(pdb|doctest|mailbox|imaplib|smtplib|ftplib|optparse|pickletools|_pyio|_pydatetime)\.py"
    r"|encodings/(cp(?!437|1252)|mac_|iso|koi8|euc_|shift_)"
)
_UNUSED_IN_WHEELS = re.compile(
    r"/tests/|\.dist-info/|-linux-gnu\.so$|\.(pyi|pxd|pyx|h|c|a)$|^numpy/(f2py|testing|fft|random/_examples)/"
)


def write(folder: Path, files: Files) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def _read(folder: Path, *patterns: str) -> Files:
    paths = sorted(path for pattern in patterns for path in folder.glob(pattern))
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in paths
        if path.is_file() and "__pycache__" not in path.parts
    }


def _compiled(files: Files, keep_docstrings: bool = False) -> Files:
    """The files with their Python as bytecode, made by Pyodide itself. Compiling is most of a start's time."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        write(folder / "pyodide", npm_package("pyodide"))
        write(folder / "files", files)
        level = "0" if keep_docstrings else "2"
        subprocess.run([program("node"), WEB / "compile.mjs", folder, level], check=True)
        return _read(folder / "files", "**/*")


def _engine() -> Files:
    pyodide = npm_package("pyodide")
    lock = {"info": json.loads(pyodide["pyodide-lock.json"])["info"], "packages": {}}
    return {name: pyodide[name] for name in _ENGINE} | {"pyodide-lock.json": json.dumps(lock).encode()}


def _python() -> Files:
    with zipfile.ZipFile(io.BytesIO(npm_package("pyodide")["python_stdlib.zip"])) as source:
        names = [
            name for name in source.namelist() if not (name.endswith("/") or _UNUSED_IN_PYTHON.match(name))
        ]
        files = {name: source.read(name) for name in names}
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as stored:
        for name, data in _compiled(files).items():
            stored.writestr(zipfile.ZipInfo(name), data)
    return {"python_stdlib.zip": packed.getvalue()}


def _libraries() -> Files:
    return _compiled({name: data for name, data in wheels().items() if not _UNUSED_IN_WHEELS.search(name)})


def _templates() -> Files:
    """Every template as a Python module, which saves the browser from parsing them."""
    with TemporaryDirectory() as folder:
        _environment().compile_templates(Path(folder, "templates"), zip=None, ignore_errors=False)
        return _read(Path(folder), "**/*")


def _reliabudget() -> Files:
    own = _read(WEB.parent, "reliabudget/**/*", "data/**/*", "web/__init__.py", "web/browser/*")
    return _compiled(own | _templates(), keep_docstrings=True) | {"vega.js": vega_bundle()}


def script(name: str, files: Files) -> str:
    """A call of the page's `part`. It holds a line of JSON with each file's name and size, then the files."""
    index = json.dumps([(path, len(data)) for path, data in files.items()]).encode()
    packed = gzip.compress(b"".join([index, b"\n", *files.values()]), mtime=0)
    return f'part("{name}", "{base64.b64encode(packed).decode()}");'


def _cached(name: str, make: Callable[[], Files]) -> str:
    """A part that changes only with the pins, or with the code that makes it."""
    recipe = _read(WEB, "requirements.txt", "fetching.py", "runtime.py", "compile.mjs")
    path = CACHE / f"{name}-{sha256(b''.join(recipe.values()))[:12]}.js"
    if not path.exists():
        made = script(name, make())
        write_atomically(path, made.encode())
    return path.read_text(encoding="ascii")


def parts() -> dict[str, str]:
    """Each part's script, in the order that a page needs them."""
    fixed = {"engine": _engine, "python": _python, "libraries": _libraries}
    scripts = {name: _cached(name, make) for name, make in fixed.items()}
    return scripts | {"reliabudget": script("reliabudget", _reliabudget())}
