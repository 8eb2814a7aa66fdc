"""Which cells of a chip belong to which probe set, from a text or binary CDF file."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import compute, csv

from ...arrays import Indices
from ...errors import InputError
from ...parameter_types import InputFile
from ..io.files import find_file, unpacked
from .binary import Fields, parsing, read_whole

_CELL = np.dtype(
    [("atom", "<i4"), ("x", "<u2"), ("y", "<u2"), ("at", "<i4"), ("probe", "S1"), ("target", "S1")]
)
_TEXT_BLOCK = re.compile(rb"\[Unit\d+_Block\d+\]([^\[]*?)CellHeader=([^\r\n]*)([^\[]*)")
_MATCHES = [b"AT", b"TA", b"CG", b"GC"]  # A perfect match's base complements its target's.


class Layout(NamedTuple):
    """The perfect-match ``cells``, set after set, and the ``sizes`` of the sets by name."""

    file: str
    chip: str  # Empty for a binary file, which does not say
    columns: int
    rows: int
    cells: Indices
    sizes: pd.Series


class _Blocks(NamedTuple):
    names: list[bytes]
    counts: list[int]
    cells: list[NDArray]  # x, y, and the bases of probe and target


def read_cdf(source: InputFile) -> Layout:
    path = find_file(source)
    with unpacked(path) as (stream, _):
        content = read_whole(stream, path.name)
    if not content.startswith((b"[CDF]", b"C\0\0\0\1\0\0\0")):
        raise InputError(f"{path.name} is not a CDF file, as text or in the binary version 1.")
    with parsing(path.name):
        chip, columns, rows, blocks = (_text if content.startswith(b"[") else _binary)(content)
        x, y, probes, targets = blocks.cells
        is_match = np.isin(np.char.upper(np.char.add(probes, targets)), _MATCHES)
        names = np.array([it.decode("latin-1") for it in blocks.names])
        names, sets = np.unique(names, return_inverse=True)
        sets = np.repeat(sets, blocks.counts)[is_match]
        cells = np.ravel_multi_index((y, x), (rows, columns))[is_match]
    if not len(cells):
        raise InputError(f"{path.name} lists no perfect-match probes.")
    sizes = pd.Series(np.bincount(sets, minlength=len(names)), names)
    order = np.argsort(sets, kind="stable")
    return Layout(path.name, chip, columns, rows, cells[order], sizes[sizes > 0])


def _text(content: bytes) -> tuple[str, int, int, _Blocks]:
    names, counts, lines, heading = [], [], bytearray(), b""
    for block in _TEXT_BLOCK.finditer(content):
        about, heading, table = block.groups()
        names.append(_value(b"Name", about))
        counts.append(int(_value(b"NumCells", about)))
        lines += table.rstrip(b"\r\n ")
    head = content[: content.index(b"\n[Unit")]
    units = [int(it) for it in re.findall(rb"\nNumberBlocks=(\d+)", content)]
    if len(units) < int(_value(b"NumberOfUnits", head)) or len(names) < sum(units):
        raise EOFError
    kinds = {"X": pa.string(), "Y": pa.int32(), "PBASE": pa.binary(1), "TBASE": pa.binary(1)}
    x, y, *bases = csv.read_csv(
        pa.BufferReader(lines),
        csv.ReadOptions(column_names=heading.decode().split("\t"), use_threads=False),
        csv.ParseOptions(delimiter="\t", quote_char=False),
        csv.ConvertOptions(column_types=kinds, include_columns=[*kinds]),
    ).columns
    x = compute.replace_substring_regex(x, r"^Cell\d+=", "").cast(pa.int32())
    cells = [x.to_numpy(), y.to_numpy(), *(it.to_numpy().astype("S1") for it in bases)]
    shape = int(_value(b"Cols", head)), int(_value(b"Rows", head))
    return _value(b"Name", head).decode("latin-1"), *shape, _Blocks(names, counts, cells)


def _value(key: bytes, section: bytes) -> bytes:
    return section.split(b"\n%s=" % key, 1)[1].partition(b"\n")[0].strip()


def _binary(content: bytes) -> tuple[str, int, int, _Blocks]:
    fields = Fields(content, "<")
    columns, rows, n_units, n_controls = fields.take("8xHHII")
    fields.text(), fields.take(f"{64 * n_units + 4 * n_controls}x")
    names, parts = zip(*_binary_blocks(fields, fields.array("<u4", n_units)), strict=True)
    cells = np.frombuffer(b"".join(parts), _CELL)
    found = [cells[name] for name in ("x", "y", "probe", "target")]
    return "", columns, rows, _Blocks([*names], [len(it) // _CELL.itemsize for it in parts], found)


def _binary_blocks(fields: Fields, units: NDArray) -> Iterator[tuple[bytes, bytes]]:
    for place in units.tolist():
        fields.place = place
        for _ in range(fields.take("7xI9x")[0]):
            n_cells, name = fields.take("4xI10x64s")
            yield name.partition(b"\0")[0], fields.take(f"{n_cells * _CELL.itemsize}s")[0]
