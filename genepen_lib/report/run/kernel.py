"""A Jupyter kernel of this very interpreter, started before its notebook is due."""

import json
import logging
import os
import signal
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import run_sync

from ...running import RUN_VARIABLE
from .stopping import deferring_stops

LONGEST_SOCKET_FOLDER = 85  # A socket's whole path may have 104 bytes

# A failure is told once, by the exception.
quiet = logging.getLogger(__name__)
quiet.disabled = True


class Kernel:
    """It works in ``folder``, and ``readable`` confines the package's readers to those files.

    With ``preload``, it imports the library while it waits.
    """

    def __init__(self, folder: Path, readable: dict[str, Any] | None, preload: bool) -> None:
        self.folder, self._private = folder, TemporaryDirectory()
        # Private sockets, because other users of a shared machine can listen on a port.
        has_sockets = os.name == "posix" and len(self._private.name) < LONGEST_SOCKET_FOLDER
        self.manager = AsyncKernelManager(
            # With no folders to search, "python3" is always the running interpreter.
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            transport="ipc" if has_sockets else "tcp",
            connection_file=str(Path(self._private.name, "kernel.json")),
            log=quiet,
        )
        environment = {**os.environ, "MPLBACKEND": "module://matplotlib_inline.backend_inline"}
        environment[RUN_VARIABLE] = json.dumps(readable)
        # An ordinary shutdown may log its own interrupt as an error.
        arguments = ["--IPKernelApp.log_level=CRITICAL", "--HistoryManager.hist_file=:memory:"]
        if preload:
            code = "__import__('genepen_lib.running').running.preload()"
            arguments.append(f"--IPKernelApp.code_to_run={code}")
        self._options = {"cwd": str(folder), "env": environment, "extra_arguments": arguments}

    def __enter__(self) -> "Kernel":
        self.folder.mkdir()
        try:
            with deferring_stops():
                run_sync(self.manager.start_kernel)(**self._options)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        with deferring_stops():
            if self.manager.has_kernel:  # Its notebook was never reached.
                run_sync(self.manager.shutdown_kernel)(now=True)
            with suppress(OSError):
                self.folder.rmdir()
            self._private.cleanup()

    def kill(self) -> None:
        if process := getattr(self.manager.provisioner, "process", None):
            with suppress(ProcessLookupError):
                if os.name == "posix":
                    os.killpg(process.pid, signal.SIGKILL)  # With its workers
                process.kill()
