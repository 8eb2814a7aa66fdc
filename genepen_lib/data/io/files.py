"""The bytes of a user's file: found, decompressed, and held to the size limits."""

import bz2
import codecs
import gzip
import importlib
import io
import json
import lzma
import os
import shutil
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from types import ModuleType
from typing import IO, Any

from charset_normalizer import from_bytes

from ...errors import InputError, examples, suggestion
from ...parameter_types import InputFile
from ...running import RUN_VARIABLE
from .downloads import checksum, local_path, resolve

MAX_FILE_BYTES = 8 * 2**30
MAX_LINE_BYTES = 64 * 2**20
MAX_EXPANSION = 250
MAX_VALUES = 500_000_000
# How much is unpacked before the size of the whole is judged from it.
TRIAL_BYTES = 64 * 2**20
FIRST_CHUNK_BYTES = 2**17
CHUNK_BYTES = 2**23

# Every file that this process has read, for the run's record of checksums.
files_opened: set[Path] = set()
# Where an earlier report's files wait, by their former place, in case they are read after all.
files_set_aside: dict[Path, Path] = {}


class NotRecorded(InputError):
    """A verification may not read or download this file: the run's record does not list it."""


def find_file(source: InputFile, or_folder: bool = False) -> Path:
    """The existing file that a path or the name of a download stands for."""
    digests = _recorded_digests(local_path(source))  # Before anything is downloaded.
    path = resolve(source)
    if digests and path.exists() and checksum(path) not in digests:
        raise InputError(f"The input {path.name} has changed: its checksum differs.")
    if not path.exists() and path.resolve() in files_set_aside:
        shutil.move(files_set_aside.pop(path.resolve()), path)
    if path.is_dir() and not or_folder:
        raise InputError(f"{path} is a folder, not a file.")
    if not path.exists():
        beside = [file.name for file in path.parent.glob("*")]
        hint = suggestion(path.name, beside) if beside else ""
        raise InputError(f"{path} does not exist. {hint}".strip())
    if not or_folder:  # An archive of arrays is limited file by file.
        check_size(path, path.stat().st_size)
    files_opened.add(path.absolute())
    return path


def _recorded_digests(path: Path) -> list[str]:
    """The checksums of which a verification requires one; none if the file needs no check."""
    readable = json.loads(os.environ.get(RUN_VARIABLE) or "null")
    if readable is None or str(path.resolve()) in readable["inputs"]:
        return []
    if path.resolve().is_relative_to(readable["output"]):
        return []
    if digests := [digest for name, digest in readable["others"] if name == path.name]:
        return digests
    raise NotRecorded(f"{path.name} is not among the run's recorded inputs, so it was not read.")


def file_type(path: Path) -> str:
    """The extension in lower case, looking through compression: ``.gct`` for ``a.GCT.gz``."""
    return (path.with_suffix("") if path.suffix.lower() in _OPENERS else path).suffix.lower()


def check_size(path: Path, unpacked_bytes: float) -> None:
    """Refuse a file whose content is too large, or too large for its compressed size."""
    if unpacked_bytes > MAX_FILE_BYTES:
        raise InputError(
            f"{path.name} holds about {unpacked_bytes / 2**30:,.1f} GiB, past the limit of "
            f"{MAX_FILE_BYTES / 2**30:g} GiB."
        )
    if unpacked_bytes > max(TRIAL_BYTES, MAX_EXPANSION * path.stat().st_size):
        raise InputError(
            f"{path.name} unpacks to more than the limit of {MAX_EXPANSION} times its size."
        )


def check_values(name: str, n_values: int) -> None:
    if n_values > MAX_VALUES:
        raise InputError(f"{name} has more than the limit of {MAX_VALUES:,} values.")


def import_extra(package: str, path: Path) -> ModuleType:
    """Import the optional package that this file needs."""
    try:
        return importlib.import_module(package)
    except ImportError:
        raise InputError(
            f"Reading {path.name} needs the package {package}. Run: pip install {package}"
        ) from None


@contextmanager
def unpacked(path: Path) -> Iterator[tuple[IO[bytes], Callable[[], float]]]:
    """The content as a stream, and a function that gives the share of the file read so far."""
    try:
        with path.open("rb") as raw, _OPENERS.get(path.suffix.lower(), nullcontext)(raw) as stream:
            yield stream, lambda: raw.tell() / path.stat().st_size
    except EOFError:
        raise InputError(f"{path.name} is cut short. Download or copy it again.") from None
    except (
        OSError,
        UnicodeError,
        zlib.error,
        lzma.LZMAError,
        zipfile.BadZipFile,
        RuntimeError,
    ) as error:
        raise InputError(f"{path.name} cannot be read: {error}.") from None


def read_chunks(path: Path, is_text: bool = True) -> Iterator[bytes]:
    """The content in pieces of whole lines. The first is small, so a look at it costs little."""
    return (chunk for chunk, _ in _chunks(path, is_text))


def _chunks(path: Path, is_text: bool = True) -> Iterator[tuple[bytes, float]]:
    is_wide = is_text and first_bytes(path, 2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    with unpacked(path) as (stream, share_read):
        # Lines are found by their bytes, of which UTF-16 has two for each character.
        source: Any = io.TextIOWrapper(stream, "utf-16", newline="") if is_wide else stream
        chunk, total = source.read(FIRST_CHUNK_BYTES), 0
        while chunk:
            rest = source.readline(MAX_LINE_BYTES)
            if len(rest) == MAX_LINE_BYTES:
                raise InputError(
                    f"{path.name} has a line past the limit of {MAX_LINE_BYTES >> 20} MiB."
                )
            total += len(chunk) + len(rest)
            if total > TRIAL_BYTES:
                check_size(path, total / share_read())
            yield (chunk + rest).encode() if is_wide else chunk + rest, share_read()
            chunk = source.read(CHUNK_BYTES)


def check_lines(path: Path, n_columns: int) -> None:
    """Refuse a table of too many values before any is parsed, from its number of lines."""
    is_packed = path.suffix.lower() in _OPENERS
    if path.stat().st_size * (MAX_EXPANSION if is_packed else 1) <= MAX_VALUES:
        return
    n_values = n_bytes = 0
    for chunk, share in _chunks(path):
        n_values, n_bytes = n_values + chunk.count(b"\n") * n_columns, n_bytes + len(chunk)
        if n_bytes > CHUNK_BYTES and n_values / share < MAX_VALUES / 8:
            return
        is_sure = is_packed and n_bytes > 2 * TRIAL_BYTES
        check_values(path.name, int(n_values / share if is_sure else n_values) - n_columns)


def first_bytes(path: Path, size: int) -> bytes:
    with unpacked(path) as (stream, _):
        return stream.read(size)


def first_chunk(path: Path) -> bytes:
    """The first lines, to tell the format by."""
    return next(read_chunks(path), b"")


def decode(content: bytes, name: str) -> str:
    """UTF-8 or Windows' Western text, with one spelling for each accent."""
    try:
        text: object = content.decode("utf-8-sig")
    except UnicodeDecodeError:  # Left to guess between the two, it would misread some UTF-8.
        text = from_bytes(content, cp_isolation=["cp1252"], preemptive_behaviour=False).best()
    if text is None or b"\0" in content:
        raise InputError(
            f"{name} is not text in UTF-8, UTF-16 or Windows' Western code page. Save it as UTF-8 "
            "(in Excel, 'CSV UTF-8'), or, if it is compressed or a workbook, give it the right "
            "extension."
        )
    return unicodedata.normalize("NFC", str(text))


def _only_member(raw: IO[bytes]) -> IO[bytes]:
    archive = zipfile.ZipFile(raw)
    names = [name for name in archive.namelist() if name[-1] != "/" and "__MACOSX" not in name]
    if len(names) != 1:
        raise InputError(
            f"{Path(raw.name).name} holds {len(names)} files ({examples(names)}). "
            "Unpack the one to read."
        )
    return archive.open(names[0])


_OPENERS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _only_member,
}
