"""The files and downloads that parameters name."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from ..data import downloads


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
