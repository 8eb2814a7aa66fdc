"""One scanned array, from a text (version 3), binary (version 4) or Calvin CEL file."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import csv

from ...errors import InputError
from .binary import Fields, parsing, unzipped


class Scan(NamedTuple):
    """``intensities`` holds the cell at (x, y) at ``y * columns + x``."""

    chip: str  # Empty if the file does not say
    columns: int
    rows: int
    intensities: NDArray[np.floating]


def read_cel(content: bytes, name: str) -> Scan:
    with parsing(name):
        content = unzipped(content, name)
        for start, read in {b"[CEL]": _text, b"@\0\0\0\4\0\0\0": _binary, b";\1": _calvin}.items():
            if content.startswith(start):
                scan = read(content)
                if len(scan.intensities) != scan.columns * scan.rows:
                    raise EOFError
                return scan
    raise InputError(f"{name} is not a CEL file." if content else f"{name} is empty.")


def _described(header: bytes) -> tuple[str, int, int]:
    """The chip, columns and rows in the header that versions 3 and 4 share."""
    chip = re.findall(rb"([^\s\x14]+)\.1sq", header) or [b""]
    columns, rows = (int(re.findall(rb"\b%s=(\d+)" % it, header)[0]) for it in (b"Cols", b"Rows"))
    return chip[0].decode("latin-1"), columns, rows


def _text(content: bytes) -> Scan:
    start = content.index(b"CellHeader=", content.index(b"[INTENSITY]"))
    chip, columns, rows = _described(content[:start])
    end = content.find(b"[", start)
    table = csv.read_csv(
        pa.BufferReader(content[start : end if end > 0 else None]),
        csv.ReadOptions(use_threads=False),
        csv.ParseOptions(delimiter="\t"),
        csv.ConvertOptions(
            column_types={"CellHeader=X": pa.int64(), "Y": pa.int64(), "MEAN": pa.float64()},
            include_columns=["CellHeader=X", "Y", "MEAN"],
        ),
    )
    x, y, means = (column.to_numpy() for column in table.columns)
    intensities = np.full(len(means), np.nan)
    intensities[y * columns + x] = means
    return Scan(chip, columns, rows, intensities)


def _binary(content: bytes) -> Scan:
    fields = Fields(content, "<")
    n_cells, header = fields.take("16xI")[0], fields.text()
    fields.text(), fields.text(), fields.take("16x")  # The algorithm, its settings, four counts
    cells = fields.array([("mean", "<f4"), ("sd", "<f4"), ("pixels", "<i2")], n_cells)
    return Scan(*_described(header), cells["mean"])


def _calvin(content: bytes) -> Scan:
    fields = Fields(content, ">")
    first_group = fields.take("6xI")[0]
    fields.text(), fields.text(), fields.text(2), fields.text(2)  # Kind, id, time and locale
    settings = {}
    for _ in range(fields.take("I")[0]):
        key, value, _ = fields.text(2), fields.text(), fields.text(2)
        settings[key.decode("utf-16-be").removeprefix("affymetrix-")] = value
    chip = settings.get("array-type", b"").decode("utf-16-be").partition("\0")[0]
    columns, rows = (int.from_bytes(settings[it][:4]) for it in ("cel-cols", "cel-rows"))
    fields.place = first_group
    fields.place = fields.take("4xI")[0]  # Its first data set
    start, title = fields.take("I4x")[0], fields.text(2)
    if title.decode("utf-16-be") != "Intensity":
        raise ValueError(title)
    fields.place = start
    return Scan(chip, columns, rows, fields.array(">f4", columns * rows))
