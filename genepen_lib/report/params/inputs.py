"""The files and downloads that parameters name."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from ...data.io import downloads
from ...errors import InputError, suggestion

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


def find_input(item: Input, folders: list[Path]) -> Input:
    """The download of this name, or the one file at this path from any of ``folders``."""
    parameter, text = item.parameter, item.source
    if downloads.is_download_name(text):
        return item
    # The file's own name is kept even if it is a link, because its ending tells the format.
    joined = [folder / Path(text).expanduser() for folder in folders]
    paths = list(dict.fromkeys(path.parent.resolve() / path.name for path in joined))
    match [path for path in paths if is_input(path)]:
        case [path]:
            return Input(parameter, path)
        case [one, other]:
            raise InputError(f"{parameter} could be {one} or {other}: give the full path.")
    for path in paths:
        if path.is_dir():
            raise InputError(f"{parameter}: {path} is a folder, not a file.")
        neighbours = sorted(file.name for file in path.parent.glob("*") if file.is_file())
        if (advice := suggestion(path.name, neighbours)).endswith("?"):
            raise InputError(f"{parameter}: there is no file {path}. {advice}")
    raise InputError(f"{parameter}: there is no file {paths[0]}.")


def is_input(path: Path) -> bool:
    """Whether it is a file, or a folder of raw arrays."""
    return any(file.is_file() for file in downloads.files_of(path))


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


def find_inputs(values: Any) -> list[Input]:
    """The inputs at any depth of checked parameter values."""
    found: list[Input] = []
    replace_inputs(values, found.append)
    return found


def replace_inputs(values: Any, replacement: Callable[[Input], Any], where: str = "") -> Any:
    """Parameter values with each input replaced. One without a parameter is told its place."""
    if isinstance(values, dict):
        prefix = f"{where}." if where else ""
        return {
            key: replace_inputs(it, replacement, f"{prefix}{key}") for key, it in values.items()
        }
    if isinstance(values, list | tuple):
        return [replace_inputs(it, replacement, f"{where}[{at}]") for at, it in enumerate(values)]
    if isinstance(values, Input):
        return replacement(Input(values.parameter or where, values.source))
    return values


def checksum(path: Path) -> str:
    """The SHA-256 of a file. The parts of a sweep share the work while the file is untouched."""
    states = [(file.name, file.stat()) for file in downloads.files_of(path)]
    version = tuple((name, it.st_size, it.st_mtime_ns, it.st_ctime_ns) for name, it in states)
    return _sha256(path.absolute(), version)


@lru_cache(maxsize=256)
def _sha256(path: Path, version: tuple) -> str:
    return downloads.checksum(path)
