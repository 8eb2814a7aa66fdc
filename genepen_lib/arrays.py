"""The array types of the annotations, and the blocks in which large arrays are worked on."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

_BLOCK_VALUES = 2_000_000


def take_columns(values: Floats, columns: Indices) -> Floats:
    """``values[:, columns]``, read in the order of memory."""
    return values.take(columns, axis=1) if values.flags.c_contiguous else values[:, columns]


def column_blocks(n_rows: int, columns: Indices) -> list[Indices]:
    """The columns in runs that are small enough to copy."""
    width = max(_BLOCK_VALUES // max(n_rows, 1), 1)
    return [columns[first : first + width] for first in range(0, len(columns), width)]
