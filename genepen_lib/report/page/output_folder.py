"""The folder of a notebook that is run by hand, which holds the files of one run at a time.

A ledger lists the files that were written, with their checksums. Any other file is the user's.
"""

import atexit
import json
import os
import shutil
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from tempfile import mkdtemp

from IPython.core.getipython import get_ipython

from ...data.io.files import files_set_aside
from ...data.io.writing import write_text
from ...running import RUN_VARIABLE
from ..params.inputs import checksum

LEDGER_FILE = ".genepen-files.json"

# Files that are about to be written, each with its output folder and its time of change so far.
_expected: dict[Path, tuple[Path, int | None]] = {}


def clear_earlier_run(folder: Path) -> None:
    """Take away an earlier run's files, but for those that were edited or that a variable names.

    They wait elsewhere until the process ends, and one that a reader asks for is put back.
    """
    note_written_files()
    variables = vars(sys.modules["__main__"])
    named = set(_paths_in([it for name, it in variables.items() if not name.startswith("_")]))
    for name, digest in _read_ledger(folder).items():
        path = folder.resolve() / name
        is_ours = path.is_relative_to(folder.resolve()) and path.resolve() == path
        if is_ours and path not in named and path.is_file() and checksum(path) == digest:
            files_set_aside[path] = Path(shutil.move(path, mkdtemp(dir=_waiting_room())))


def expect_file(path: Path, folder: Path) -> None:
    """Enter ``path`` in the ledger of ``folder``, once it has been written."""
    if RUN_VARIABLE not in os.environ:  # ``genepen run`` starts each notebook in an empty folder.
        note_written_files()
        _note_after_each_cell()
        _expected[path] = folder, _time_of_change(path)


def note_written_files() -> None:
    """Bring the ledgers up to date."""
    for path, (folder, earlier) in list(_expected.items()):
        if _time_of_change(path) not in (None, earlier):
            ledger = _read_ledger(folder) | {os.path.relpath(path, folder): checksum(path)}
            write_text(json.dumps(ledger, indent=1), folder / LEDGER_FILE)
            del _expected[path]


def _read_ledger(folder: Path) -> dict[str, str]:
    try:
        return dict(json.loads((folder / LEDGER_FILE).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return {}


def _time_of_change(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.is_file() else None


def _paths_in(value: object, depth: int = 4) -> Iterator[Path]:
    """The files that a value names, itself or within its lists and dicts."""
    if isinstance(value, str | Path):
        if os.path.isfile(text := os.path.expanduser(value)):  # noqa: PTH111, PTH113 (any text)
            yield Path(text).resolve()
    elif depth and isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _paths_in(item, depth - 1)


@cache
def _waiting_room() -> str:
    folder = mkdtemp(prefix="genepen-earlier-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


@cache
def _note_after_each_cell() -> None:
    atexit.register(note_written_files)
    if shell := get_ipython():
        shell.events.register("post_execute", note_written_files)
