"""Large tables, parsed piece by piece on several threads."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
from joblib import Parallel, delayed
from numpy.typing import NDArray
from pyarrow import csv

from ...errors import InputError
from .delimiters import Layout
from .files import decode
from .numbers import MISSING, NumberStyle, find_style, not_a_number, parse_numbers

MAX_THREADS = 8
# Arrow pays a cost per column and piece, which past this width outweighs its speed.
MAX_ARROW_COLUMNS = 5000
# Arrow reads a batch column by column, which is fastest while the batch stays in the CPU's cache.
BATCH_BYTES, BATCH_BYTES_PER_COLUMN = 2**20, 2**12

Result = TypeVar("Result")


@dataclass(frozen=True)
class Block:
    """Some rows of a table: text columns, not yet stripped, and numbers as columns × rows."""

    text: list[pa.ChunkedArray]
    numbers: NDArray[np.float64]
    faults: dict[int, str] = field(
        default_factory=dict
    )  # By column, its first cell that is no number


def map_blocks(
    function: Callable[[Block], Result],
    layout: Layout,
    text: Sequence[int],
    numbers: Sequence[int],
    decimal: str | None = None,
    tolerant: bool = False,
) -> Iterator[Result]:
    """Apply ``function`` to each block of these columns, in order. Empty rows may be among them.

    A cell that is no number is refused; if ``tolerant``, only where most columns have one.
    """
    cells = (row[column] for row in layout.head for column in numbers)
    style = find_style(islice(cells, 5000), layout.name, layout.separator, decimal)

    def work(piece: bytes, lines_before: Callable[[], int]) -> Result:
        piece = piece if piece.isascii() else decode(piece, layout.name).encode()
        block = _parse_regular(piece, layout, text, numbers, style)
        block = block or _parse_any(piece, lines_before, layout, text, numbers, style)
        if len(block.faults) > tolerant * len(numbers) / 2:
            raise InputError(next(iter(block.faults.values())))
        return function(block)

    return on_threads(work, layout.body())


def on_threads(function: Callable[..., Result], calls: Iterable[Iterable[Any]]) -> Iterator[Result]:
    """The result for each call's arguments, in order. Only a few calls are drawn ahead."""
    calls = iter(calls)
    first = list(islice(calls, 2))
    n_threads = min(pa.cpu_count(), MAX_THREADS) if len(first) > 1 else 1
    threads = Parallel(n_threads, "threading", "generator", batch_size=1)
    return threads(delayed(function)(*arguments) for arguments in chain(first, calls))


def _parse_regular(
    piece: bytes, layout: Layout, text: Sequence[int], numbers: Sequence[int], style: NumberStyle
) -> Block | None:
    """The fast way, for rows of one width with plain numbers. None for any other piece."""
    if layout.width > MAX_ARROW_COLUMNS or b"\0" in piece:
        return None
    if b"#" in piece and (piece.startswith(b"#") or b"\n#" in piece):
        return None
    spare = range(len(layout.names), layout.width)
    types = {str(column): pa.string() for column in text}
    types |= {str(column): pa.float64() for column in numbers}
    types |= {str(column): pa.null() for column in spare}
    quoted = layout.quoted and b'"' in piece
    try:
        table = csv.read_csv(
            pa.BufferReader(piece),
            csv.ReadOptions(
                use_threads=False,
                block_size=max(BATCH_BYTES, BATCH_BYTES_PER_COLUMN * layout.width),
                column_names=[str(column) for column in range(layout.width)],
            ),
            csv.ParseOptions(delimiter=layout.separator, quote_char='"' if quoted else False),
            csv.ConvertOptions(
                column_types=types,
                include_columns=list(types),
                null_values=MISSING,
                decimal_point=style.decimal,
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid:
        return None
    columns = table.columns[: len(text)]
    if quoted and _needs_care(columns, table.num_rows, piece):
        return None
    if not numbers or not table.num_rows:
        return Block(columns, np.empty((len(numbers), table.num_rows)))
    batches = table.select([str(column) for column in numbers]).to_batches()
    tensors = [b.to_tensor(null_to_nan=True, row_major=False) for b in batches if b.num_rows]
    return Block(columns, np.concatenate([tensor.to_numpy().T for tensor in tensors], axis=1))


def _needs_care(columns: list[pa.ChunkedArray], n_rows: int, piece: bytes) -> bool:
    """Whether a quotation spans lines, or follows a space where Arrow takes it for text."""
    n_lines = int(np.count_nonzero(np.frombuffer(piece, np.uint8) == ord("\n")))
    return n_rows < n_lines or any(c[0].as_py().startswith(' "') for c in columns if len(c))


def _parse_any(
    piece: bytes,
    lines_before: Callable[[], int],
    layout: Layout,
    text: Sequence[int],
    numbers: Sequence[int],
    style: NumberStyle,
) -> Block:
    """The careful way, which reads irregular rows or names the place of the fault."""
    rows, lines = layout.rows(piece, lines_before)
    needed = max([*text, *numbers]) + 1
    for row, line in zip(rows, lines, strict=True):
        if len(row) < needed:
            raise InputError(
                f"{layout.name}, line {lines_before() + line}: it has {len(row)} cell(s), "
                f"but the table has {len(layout.names)}."
            )

    values, bad = parse_numbers([row[column] for row in rows for column in numbers], style)
    faults, before = {}, lines_before() if bad else 0
    for at, position in (divmod(it, len(numbers)) for it in bad):
        if (column := numbers[position]) not in faults:
            name = repr(layout.names[column]) if layout.names[column] else column + 1
            place = f"{layout.name}, line {before + lines[at]}, column {name}"
            faults[column] = not_a_number(rows[at][column], style, place)
    return Block(
        [pa.chunked_array([[row[column] for row in rows]], pa.string()) for column in text],
        values.reshape(len(rows), len(numbers)).T,
        faults,
    )
