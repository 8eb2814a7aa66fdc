"""One notebook, run by papermill."""

import json
import re
import sys
from ast import literal_eval
from collections.abc import Callable
from copy import deepcopy
from pathlib import Path
from typing import Any

import nbformat
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode
from papermill.clientwrap import PapermillNotebookClient
from papermill.engines import NotebookExecutionManager
from papermill.parameterize import parameterize_notebook

from ...data.io.writing import write_text
from .kernel import Kernel, quiet
from .record import NOTEBOOK_FILE
from .stopping import RunFailed, deferring_stops

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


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
    kernel: Kernel,
    announce: Callable[[str], None],
) -> tuple[NotebookNode, list[Path]]:
    """Run a notebook's ``text`` in the kernel's folder, and save it there however it ends.

    The saved notebook is for sharing, so it has the ``portable`` form of its ``arguments``.
    Returns the executed notebook, and the files that the package's readers opened for it.
    """
    notebook = nbformat.reads(text, as_version=4)
    notebook.metadata.update(kernelspec=KERNEL, papermill={})
    for cell in notebook.cells:
        cell.metadata.setdefault("tags", [])
    shared = parameterize_notebook(deepcopy(notebook), portable) if arguments else notebook
    notebook = parameterize_notebook(notebook, arguments) if arguments else notebook
    progress = _Progress(notebook, kernel.folder / NOTEBOOK_FILE, announce)
    progress.notebook_start()
    progress.write()
    try:
        opened = _run_cells(progress, kernel)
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


def _run_cells(progress: _Progress, kernel: Kernel) -> list[Path]:
    client = PapermillNotebookClient(
        progress, kernel.manager, log=quiet, stderr_file=sys.stderr, startup_timeout=300
    )
    with deferring_stops(kernel.kill), client.setup_kernel(cleanup_kc=True):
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
