"""A kernel of ``genepen run``: how to know one, its start, and where its progress goes."""

import gc
import os
import sys
from importlib import import_module
from typing import TextIO

# Set in such a kernel. In a verification it is JSON that lists all that the kernel may read:
# inputs by path, and other files by name and checksum.
RUN_VARIABLE = "GENEPEN_RUN"


def progress_stream() -> TextIO:
    """Standard error, except where Jupyter would show it as an error."""
    is_in_jupyter = "ipykernel" in sys.modules and RUN_VARIABLE not in os.environ
    return sys.stdout if is_in_jupyter else sys.stderr


def preload() -> None:
    """Import what every report needs, and spare the garbage collector all that this makes."""
    gc.disable()
    try:
        for module in "report.params.in_notebook", "report.page.report", "data.loading":
            import_module(f"genepen_lib.{module}")
    finally:
        gc.freeze()
        gc.enable()
