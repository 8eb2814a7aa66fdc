"""What the readers of CEL and CDF files share: whole contents, and fields in turn."""

import gzip
import io
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ...errors import InputError

MAX_BYTES = 2**30  # The largest chips' text files have a fifth of this.


def read_whole(stream: IO[bytes], name: str) -> bytes:
    content = stream.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise InputError(f"{name} is past the limit of {MAX_BYTES >> 20:,} MiB for a chip's file.")
    return content


def unzipped(content: bytes, name: str) -> bytes:
    is_packed = content.startswith(b"\x1f\x8b")
    return read_whole(gzip.open(io.BytesIO(content)), name) if is_packed else content  # type: ignore[arg-type]


@contextmanager
def parsing(name: str) -> Iterator[None]:
    """Turn a file that ends early, or holds nonsense, into one message."""
    try:
        yield
    except InputError:
        raise
    except (EOFError, struct.error, ValueError, LookupError, gzip.BadGzipFile, zlib.error):
        raise InputError(f"{name} is cut short or damaged. Download or copy it again.") from None


class Fields:
    """Binary content, read from ``place`` on, in the byte ``order`` "<" or ">"."""

    def __init__(self, content: bytes, order: str) -> None:
        self.content, self.order, self.place = content, order, 0

    def take(self, codes: str) -> tuple[Any, ...]:
        """Fields by their ``struct`` codes."""
        values = struct.unpack_from(self.order + codes, self.content, self.place)
        self.place += struct.calcsize(self.order + codes)
        return values

    def text(self, width: int = 1) -> bytes:
        """A string of so many bytes for each character, after its length."""
        return self.take(f"{width * self.take('I')[0]}s")[0]

    def array(self, dtype: DTypeLike, count: int) -> NDArray:
        values = np.frombuffer(self.content, dtype, count, self.place)
        self.place += values.nbytes
        return values
