"""The CEL files of a study: named one by one, in a folder, or in an archive that stays packed."""

import os
import re
import tarfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any, TypeGuard

import numpy as np
import pandas as pd

from ...errors import InputError, examples
from ...parameter_types import InputFile
from ..io.downloads import CEL_NAME, files_of, local_path
from ..io.files import find_file
from ..io.matrix import Matrix, names_only
from .binary import read_whole

_TAR = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")


def is_raw(source: object) -> TypeGuard[InputFile]:
    """Whether this names a CEL file, or a folder or archive that should hold some."""
    if not isinstance(source, str | os.PathLike):
        return False
    path = local_path(source)
    if _is_zip(path) and zipfile.is_zipfile(path):
        with _opened(path) as members:
            return bool(members)
    if path.is_dir():
        return any(files_of(path))
    return _is_tar(path) or bool(CEL_NAME.match(path.name))


class CelFiles:
    """``samples`` names each array: by its GSM id, or else by its file without the ending."""

    def __init__(self, source: Any) -> None:
        is_one = isinstance(source, str | os.PathLike | pd.DataFrame)
        sources = list(source) if isinstance(source, Iterable) and not is_one else [source]
        if not all(isinstance(it, str | os.PathLike) for it in sources):
            raise InputError("A CDF goes with CEL files, or with a folder or archive of them.")
        paths = [find_file(it, or_folder=True) for it in sources]
        self.name = paths[0].name if len(paths) == 1 else "The list of CEL files"
        self._paths, files = [file for path in paths for file in files_of(path)], []
        for path in self._paths:
            with _opened(path) as members:
                files += [name for name, _ in members]
        if not files:
            raise InputError(f"{self.name} holds no CEL file.")
        stems = pd.Index([CEL_NAME.sub(r"\1", it) for it in files])
        ids = pd.Index([re.sub(r"(?i)^gsm(\d+)([\W_].*)?$", r"GSM\1", it) for it in stems])
        self.samples = ids.where(ids.str.fullmatch(r"GSM\d+") & ~ids.duplicated(keep=False), stems)
        if len(repeated := self.samples[self.samples.duplicated()]):
            raise InputError(f"{self.name} has more than one file for {examples(repeated)}.")

    def listing(self) -> Matrix:
        """A stand-in that holds each array's position, so that samples are chosen before RMA."""
        positions = np.arange(len(self.samples), dtype=float)[:, None]
        return Matrix(self.name, positions, names_only(self.samples), names_only(["_"]), True)

    def contents(self, positions: Iterable[int]) -> Iterator[tuple[int, str, bytes]]:
        """The position, name and bytes of each of these files, in the order of ``samples``."""
        wanted, position = set(positions), 0
        for path in self._paths:
            with _opened(path) as members:
                for name, open_member in members:
                    if position in wanted:
                        with open_member() as stream:
                            yield position, name, read_whole(stream, name)
                    position += 1


def _is_tar(path: Path) -> bool:
    return path.name.lower().endswith(_TAR)


def _is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip"


@contextmanager
def _opened(path: Path) -> Iterator[list[tuple[str, Any]]]:
    """The name of each CEL file in ``path``, and a function that opens it."""

    def listed(entries: Iterable[tuple[str, Any]], open_entry: Any) -> list[tuple[str, Any]]:
        named = ((PurePosixPath(name).name, entry) for name, entry in entries)
        return [(name, lambda it=it: open_entry(it)) for name, it in named if CEL_NAME.match(name)]

    try:
        if _is_tar(path):
            with tarfile.open(path) as tar:
                members = [(it.name, it) for it in tar if it.isfile()]
                tar.fileobj.seek(tar.offset)
                if tar.fileobj.read(512) != bytes(512):  # tarfile takes a cut for the end.
                    raise EOFError
                yield listed(members, tar.extractfile)
        elif _is_zip(path):
            with zipfile.ZipFile(path) as archive:
                yield listed(((it, it) for it in archive.namelist()), archive.open)
        else:
            yield listed([(path.name, "rb")], path.open)
    except (tarfile.TarError, zipfile.BadZipFile, EOFError):
        raise InputError(f"{path.name} is cut short or damaged. Download it again.") from None
