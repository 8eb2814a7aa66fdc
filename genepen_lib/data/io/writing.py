"""Write a file so that a failure, such as a full disk, leaves the earlier one as it was."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def replacing(path: str | PathLike[str]) -> Iterator[Path]:
    """A draft to write, which takes the place of ``path`` in one step if the block succeeds.

    A link stays a link, and a file keeps its permissions. A pipe or device is written directly.
    """
    path = Path(path).expanduser()
    try:
        if _is_stream(path):
            yield path
            return
        target = Path(os.path.realpath(path))
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        with TemporaryDirectory(prefix=".draft-", dir=target.parent) as folder:
            draft = Path(folder, path.name)  # Writers tell the format by the name.
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())  # A network disk may report a failure only now.
            with suppress(OSError):  # There may be no earlier file, or a disk without permissions.
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        if error.errno is None:
            raise
        raise OSError(error.errno, error.strerror, str(path)) from None


def write_text(text: str, path: str | PathLike[str]) -> None:
    """Write UTF-8 with plain newlines, in whole or not at all."""
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")


def _is_stream(path: Path) -> bool:
    """Whether this is no plain file, or one that is held open, as ``/dev/stdout`` is by ``>``."""
    if not path.exists():
        return False
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return True
    descriptors = Path("/dev/fd").resolve()
    return not path.is_file() or path.parent.resolve() == descriptors
