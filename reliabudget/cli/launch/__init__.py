"""Starting JupyterLab and the app, on 127.0.0.1."""

import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from reliabudget.design.errors import InputError
from reliabudget.design.files.disk import load
from reliabudget.design.files.shipped import NOTEBOOKS
from reliabudget.views.charts.bundle import vega_bundle

_HERE = Path(__file__).parent


def copy_notebooks(folder: Path) -> None:
    """A notebook that is already there may hold the user's work, so it is left alone."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for notebook in NOTEBOOKS.glob("*.*"):
            if notebook.is_file() and not (folder / notebook.name).exists():
                shutil.copyfile(notebook, folder / notebook.name)
    except OSError as error:
        raise InputError(
            f"{folder}: cannot hold the notebooks ({error.strerror}). Name another folder."
        ) from None


def lab(folder: Path, port: int | None, browser: bool) -> None:
    from jupyterlab.labapp import LabApp

    copy_notebooks(folder)
    vega_bundle()
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    LabApp.launch_instance(  # type: ignore[no-untyped-call]
        [
            "--ServerApp.ip=127.0.0.1",
            f"--ServerApp.root_dir={folder.resolve()}",
            "--LabApp.default_url=/lab/tree/design-review.ipynb",
            f"--LabApp.extra_labextensions_path={_HERE / 'labextensions'}",
            # These keep JupyterLab from asking the network for news, updates and extensions.
            f"--LabApp.app_settings_dir={_HERE / 'settings'}",
            "--LabApp.extension_manager=readonly",
            *_server_options(port, browser),
            *(["--allow-root"] if is_root else []),
        ]
    )


def app(design: Path | None, port: int | None, browser: bool) -> None:
    from voila.app import Voila

    if design:
        load(design)  # A bad file is reported here, rather than in a browser.
        os.environ["RELIABUDGET_DESIGN"] = str(design.resolve())
    vega_bundle()
    # Voilà serves some files from the notebook's folder, so it gets a folder that holds nothing else.
    with TemporaryDirectory() as folder:
        notebook = shutil.copy(NOTEBOOKS / "app.ipynb", folder)
        cull = "--MappingKernelManager.cull_idle_timeout=600"  # Only kernels whose page has gone
        Voila.launch_instance([notebook, "--Voila.ip=127.0.0.1", cull, *_server_options(port, browser)])


def _server_options(port: int | None, browser: bool) -> list[str]:
    options = [] if browser else ["--no-browser"]
    return [*options, f"--port={port}"] if port else options
