"""The files and downloads that parameters name."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from ...data.io import downloads

CACHED = "cache:"


@dataclass(frozen=True)
class Input:
    """What ``parameter`` (such as ``data.network``) names: a file, or a download by name."""

    parameter: str
    source: Path | str

    def file(self) -> Path:
        """The file, downloaded if need be."""
        return downloads.resolve(self.source)

    def seen_from(self, folder: Path) -> str:
        """How a parameter file in ``folder`` would name it."""
        if isinstance(self.source, str) or self.source.drive != folder.drive:
            return str(self.source)
        return Path(os.path.relpath(self.source, folder)).as_posix()


def recorded_path(path: Path, folder: Path) -> str:
    """A file as a record names it: from ``folder``, or as ``cache:NAME`` among the downloads."""
    if path.parent == downloads.cache_folder().absolute():
        return CACHED + path.name
    return Input("", path).seen_from(folder)


def recorded_file(text: str, folder: Path) -> Path:
    """The file that ``recorded_path`` named."""
    cached = text.startswith(CACHED)
    return downloads.cache_folder() / text.removeprefix(CACHED) if cached else folder / text


def without_home(path: Path) -> str:
    """The path with ``~`` for the home folder, whose name is the user's."""
    home = Path.home()
    return str("~" / path.relative_to(home) if path.is_relative_to(home) else path)


def find_inputs(values: Any) -> Iterator[Input]:
    """The inputs at any depth of checked parameter values."""
    if isinstance(values, Input):
        yield values
    elif isinstance(values, dict | list):
        for value in values.values() if isinstance(values, dict) else values:
            yield from find_inputs(value)


def replace_inputs(values: Any, replacement: Callable[[Input], str]) -> Any:
    """Checked parameter values as plain JSON, with text in place of each input."""
    if isinstance(values, dict):
        return {name: replace_inputs(value, replacement) for name, value in values.items()}
    if isinstance(values, list):
        return [replace_inputs(value, replacement) for value in values]
    return replacement(values) if isinstance(values, Input) else values


def checksum(path: Path) -> str:
    """The SHA-256 of a file. The parts of a sweep share the work while the file is untouched."""
    status = path.stat()
    return _sha256(path.absolute(), (status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@lru_cache(maxsize=256)
def _sha256(path: Path, version: tuple[int, ...]) -> str:
    return downloads.checksum(path)
