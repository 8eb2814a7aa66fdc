"""One notebook, run by papermill in a kernel of this very interpreter."""

import json
import logging
import os
import re
import signal
import sys
from ast import literal_eval
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode
from papermill.clientwrap import PapermillNotebookClient
from papermill.engines import NotebookExecutionManager
from papermill.parameterize import parameterize_notebook

from ...data.io.writing import write_text
from ...running import RUN_VARIABLE
from .record import NOTEBOOK_FILE
from .stopping import RunFailed, deferring_stops

LONGEST_SOCKET_FOLDER = 85  # A socket's whole path may have 104 bytes
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}

# A failure is told once, by the exception.
_quiet = logging.getLogger(__name__)
_quiet.disabled = True


class _Progress(NotebookExecutionManager):
    """Announces each heading as the run reaches it, and saves the notebook there."""

    def __init__(self, notebook: NotebookNode, path: Path, announce: Callable[[str], None]) -> None:
        super().__init__(notebook, progress_bar=False)
        self.path, self.announce = path, announce

    def cell_start(self, cell: NotebookNode, cell_index: int | None = None, **_: Any) -> None:
        super().cell_start(cell, cell_index)
        if cell.cell_type == "markdown" and (heading := re.search("^## (.+)", cell.source, re.M)):
            self.announce(heading[1])
            self.write()

    def write(self) -> None:
        write_text(nbformat.v4.writes(self.nb), self.path)


def execute(
    text: str,
    arguments: dict[str, Any],
    portable: dict[str, Any],
    folder: Path,
    announce: Callable[[str], None],
    readable: dict[str, Any] | None = None,
) -> tuple[NotebookNode, list[Path]]:
    """Run a notebook's ``text`` in ``folder``, and save it there however it ends.

    The saved notebook is for sharing, so it has the ``portable`` form of its ``arguments``.
    ``readable`` confines the package's readers to the files that it lists.
    Returns the executed notebook, and the files that the package's readers opened for it.
    """
    notebook = nbformat.reads(text, as_version=4)
    notebook.metadata.update(kernelspec=KERNEL, papermill={})
    for cell in notebook.cells:
        cell.metadata.setdefault("tags", [])
    shared = parameterize_notebook(deepcopy(notebook), portable) if arguments else notebook
    notebook = parameterize_notebook(notebook, arguments) if arguments else notebook
    progress = _Progress(notebook, folder / NOTEBOOK_FILE, announce)
    progress.notebook_start()
    progress.write()
    try:
        opened = _run_cells(progress, folder, readable)
    except DeadKernelError as error:
        raise RunFailed("Its kernel died, perhaps for want of memory.") from error
    finally:
        progress.notebook_complete()
        _tidy_stderr(notebook)
        notebook.metadata.papermill.parameters = portable
        for cell, portable_cell in zip(notebook.cells, shared.cells, strict=True):
            cell.source = portable_cell.source
        progress.write()
    for cell in notebook.cells:
        # papermill itself takes sys.exit(0) for success.
        if cell.metadata.papermill["exception"]:
            raise RunFailed(_cause(cell))
    return notebook, opened


def _run_cells(progress: _Progress, folder: Path, readable: dict[str, Any] | None) -> list[Path]:
    with TemporaryDirectory() as private:
        # Private sockets, because other users of a shared machine can listen on a port.
        has_sockets = os.name == "posix" and len(private) < LONGEST_SOCKET_FOLDER
        kernel = AsyncKernelManager(
            # With no folders to search, "python3" is always the running interpreter.
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            transport="ipc" if has_sockets else "tcp",
            connection_file=str(Path(private, "kernel.json")),
            log=_quiet,
        )
        client = PapermillNotebookClient(
            progress, kernel, log=_quiet, stderr_file=sys.stderr, startup_timeout=300
        )
        # An ordinary shutdown may log its own interrupt as an error.
        client.extra_arguments = ["--IPKernelApp.log_level=CRITICAL"]

        def kill_kernel() -> None:
            if process := getattr(kernel.provisioner, "process", None):
                with suppress(ProcessLookupError):
                    if os.name == "posix":
                        os.killpg(process.pid, signal.SIGKILL)  # With its workers
                    process.kill()

        environment = {**os.environ, "MPLBACKEND": "module://matplotlib_inline.backend_inline"}
        environment[RUN_VARIABLE] = json.dumps(readable)
        with (
            deferring_stops(kill_kernel) as stops,
            client.setup_kernel(cwd=str(folder), env=environment, cleanup_kc=True),
        ):
            if stops:  # The signal came before there was a kernel to kill.
                return []
            client.execute()
            return _files_opened(client)


def _files_opened(client: PapermillNotebookClient) -> list[Path]:
    module = "__import__('sys').modules.get('genepen_lib.data.io.files')"
    listing = f"__import__('json').dumps([*map(str, getattr({module}, 'files_opened', ()))])"
    request = client.kc.execute("", silent=True, user_expressions={"opened": listing})
    answer = client.wait_for_reply(request)["content"].get("user_expressions")
    if not answer:  # After a cell's error, the kernel turns requests away.
        return []
    return sorted(map(Path, json.loads(literal_eval(answer["opened"]["data"]["text/plain"]))))


def _cause(cell: NotebookNode) -> str:
    for output in cell.outputs:
        if output.output_type == "error":
            if output.ename == "InputError":
                return output.evalue
            if output.ename == "SystemExit":
                return f"A cell called sys.exit({output.evalue})."
            return f"{output.ename}: {output.evalue}"
    return "A cell raised an error."


def _tidy_stderr(notebook: NotebookNode) -> None:
    """Remove the lines that were redrawn in place. Warnings stay, without their file's folder."""
    for cell in notebook.cells:
        for output in list(cell.get("outputs", ())):
            if output.get("name") == "stderr":
                output.text = re.sub(r"\r[^\r\n]*", "", output.text.replace("\r\n", "\n"))
                output.text = re.sub(r"(?m)^.*[/\\](?=[^/\\]+:\d+: \w*Warning)", "", output.text)
                if not output.text.strip():
                    cell.outputs.remove(output)
