"""What the site holds of other projects: fetched by npm and pip at pinned hashes, and kept under build/."""

import hashlib
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

Files = dict[str, bytes]

WEB = Path(__file__).parent
BUILD = WEB.parent / "build"
CACHE = BUILD / "cache"

# The SHA-256 of each npm package. All but Pyodide are here for their licences.
_NPM = {
    "pyodide": ("314.0.7", "66b7949e5a0cba2250b586d7e368bf12fb482800748d182c4618254b685ffaa0"),
    "spdx-license-list": ("6.12.0", "54cc8d13086187333ca1457c8edaa06d9a412144f076aa7f7c1b59c4f3b0a1ef"),
    "vega": ("6.2.0", "aa98ba8c2141f60123e98cdac229303450b1401e5c20f4434a18431e9a9a344d"),
    "vega-lite": ("6.4.1", "7226845c140626b2bf2dae3dd7372d6e2dbdf65380d857c70da8e487ca6cf15e"),
    "vega-embed": ("7.0.2", "8322f1dbe349ff275436f9edcf8c5ee87525a088c95dc85ba555289dde7c7c79"),
    "d3": ("7.9.0", "7e36605710a2ba54846797c8c6d888911341b215ae53257dc32a49a0b824355e"),
}
_WHEELS_FOR = (
    "--python-version=3.14",
    "--platform=pyemscripten_2026_0_wasm32",
    "--platform=manylinux_2_28_x86_64",
)


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def program(name: str) -> str:
    return shutil.which(name) or sys.exit(f"Building the site needs Node.js, and `{name}` is not on PATH.")


def npm_package(name: str) -> Files:
    version, pinned = _NPM[name]
    archive = CACHE / f"{name}-{version}.tgz"
    if not archive.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        command = [program("npm"), "pack", "--loglevel=error", "--ignore-scripts", f"{name}@{version}"]
        subprocess.run(command, cwd=CACHE, check=True, stdout=subprocess.DEVNULL)
    if sha256(archive.read_bytes()) != pinned:
        sys.exit(f"{archive} does not have its pinned hash. Delete it, and build again.")
    with tarfile.open(archive) as opened:
        members = ((member.name.removeprefix("package/"), opened.extractfile(member)) for member in opened)
        return {path: file.read() for path, file in members if file}


def wheels() -> Files:
    """Every file of every wheel in requirements.txt."""
    requirements = WEB / "requirements.txt"
    pinned = re.findall(r"sha256:(\w+)", requirements.read_text(encoding="utf-8"))

    def cached() -> dict[str, Path]:
        return {sha256(wheel.read_bytes()): wheel for wheel in CACHE.glob("*.whl")}

    if not cached().keys() >= set(pinned):
        options = ["--quiet", "--no-deps", "--only-binary=:all:", "--require-hashes", *_WHEELS_FOR]
        subprocess.run(
            [sys.executable, "-m", "pip", "download", *options, "-r", requirements, "-d", CACHE], check=True
        )
    files: Files = {}
    for wheel in map(cached().__getitem__, pinned):
        with zipfile.ZipFile(wheel) as opened:
            files |= {name: opened.read(name) for name in opened.namelist() if not name.endswith("/")}
    return files
