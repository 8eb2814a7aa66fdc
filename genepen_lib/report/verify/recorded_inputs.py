"""The inputs of a stored run. Its record may be a stranger's, and may name any file.

A file is opened only if it has the recorded name and size, and used only if it has the checksum.
"""

import glob
import os
from pathlib import Path
from typing import Any

from ...data.io.downloads import content_size, is_download_name, resolve
from ...errors import InputError
from ..params.inputs import CACHED, checksum, is_input
from ..run.record import InputRecord, RunRecord


def locate(item: InputRecord, folder: Path, search: Path | None) -> Path | str:
    """The unchanged file, or its name as a download. ``search`` is searched at any depth."""
    places = []
    if search:
        places = sorted(search.resolve().rglob(glob.escape(Path(item.name).name or "\n")))
    if found := next((path for path in places if _is_unchanged(path, item)), None):
        return found
    is_download = item.original_path is None and is_download_name(item.path)
    if is_download:
        places = [resolve(item.path)]
    else:
        original = Path(os.path.expanduser(item.original_path or ""))  # noqa: PTH111 (any text)
        places += [folder / item.path, original, folder / item.name]
        places = [path for path in places if path.name == item.name == Path(item.path).name]
    if not (found := next((path for path in places if is_input(path)), None)):
        raise InputError(
            f"The input {item.path} ({item.parameter}) was not found. "
            "If it has moved, name its folder with --inputs."
        )
    found = found.parent.resolve() / found.name
    if not _is_unchanged(found, item):
        raise InputError(
            f"The input {found} ({item.parameter}) has changed: "
            "it does not have the recorded size and SHA-256 checksum."
        )
    return item.path if is_download else found


def readable_files(record: RunRecord, inputs: list[Path], output: Path) -> dict[str, Any]:
    """All that a rerun may read: its inputs, what the run also read, and its own output."""
    others = [
        (Path(path.removeprefix(CACHED)).name, digest)
        for notebook in record.notebooks.values()
        for path, digest in notebook.also_read.items()
    ]
    paths = [str(path.resolve()) for path in inputs]
    return {"inputs": paths, "others": others, "output": str(output.resolve())}


def _is_unchanged(path: Path, item: InputRecord) -> bool:
    return is_input(path) and content_size(path) == item.size and checksum(path) == item.sha256
