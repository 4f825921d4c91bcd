"""The command line, run in this process."""

import sys
from unittest.mock import patch

import pytest

from reliabudget.cli import main


def status_of(*arguments):
    with (
        patch.object(sys, "argv", ["reliabudget", *arguments]),
        patch.object(sys, "unraisablehook", sys.unraisablehook),  # A failing command silences it.
        pytest.raises(SystemExit) as stopped,
    ):
        main()
    return stopped.value.code
