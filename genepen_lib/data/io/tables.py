"""Read a user's text or table, and write tables that are safe to open in a spreadsheet."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import nullcontext
from itertools import islice, zip_longest
from os import PathLike
from typing import TextIO
from unicodedata import normalize

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...errors import InputError, suggestion
from ...parameter_types import InputFile
from .delimiters import Layout, find_layout, name_key
from .files import decode, find_file, read_chunks
from .numbers import find_style, not_a_number, parse_numbers
from .writing import replacing

# What a spreadsheet would run as a formula. A leading apostrophe makes it text.
FORMULA = r"'*\s*[=+\-@]"


def open_text(source: InputFile) -> io.StringIO:
    """Open a text file, compressed or not, or a download. Every line ends in a plain newline."""
    path = find_file(source)
    return io.StringIO(decode(b"".join(read_chunks(path)), path.name), newline=None)


def read_table(
    source: InputFile,
    *,
    header: bool = True,
    expect: Collection[str] = (),
    sheet: str | None = None,
    separator: str | None = None,
) -> pd.DataFrame:
    """Read delimited text or an Excel sheet. Every cell is text, without surrounding spaces.

    The separator is found, and titles, comments and empty rows are skipped. An empty cell is
    ``""``, and ``NA`` stays ``"NA"``. Without a ``header`` the columns are numbered from 0.
    ``expect`` lists likely column names, which settle where the header is. ``attrs["lines"]``
    holds each row's line in the file.
    """
    return table_at(
        find_layout(source, header=header, expect=expect, sheet=sheet, separator=separator)
    )


def table_at(layout: Layout) -> pd.DataFrame:
    """``read_table`` for a table that has been found."""
    pieces = list(layout.body())
    lines_before = pieces[0][1]() if pieces else 0
    rows, lines = layout.rows(b"".join(piece for piece, _ in pieces), lambda: lines_before)
    size = len(layout.names)
    columns = islice(zip_longest([""] * size, *rows, fillvalue=""), size)
    cells = {number: clean_cells(column[1:]) for number, column in enumerate(columns)}
    table = pd.DataFrame(cells, dtype=str)
    if any(layout.names):
        table.columns = unique_names(clean_cells(layout.names))
    table.attrs["lines"] = _Lines(line + lines_before for line in lines)
    return table


class _Lines(tuple[int, ...]):
    def __deepcopy__(self, memo: object) -> "_Lines":
        """pandas copies ``attrs`` in every operation."""
        return self


def clean_cells(cells: Iterable[str]) -> list[str]:
    """Strip the cells, and undo ``write_table``'s protection of text that looks like a formula."""
    return [
        cell[1:] if cell[:1] == "'" and re.match(FORMULA, cell) else normalize("NFC", cell)
        for cell in map(str.strip, cells)
    ]


def unique_names(names: Iterable[str]) -> list[str]:
    """Number the repeats: ``A``, ``A (2)``."""
    unique = list(names)
    if len(set(unique)) < len(unique):
        seen: Counter[str] = Counter()
        for position, name in enumerate(unique):
            seen[name] += 1
            unique[position] = name if seen[name] == 1 else f"{name} ({seen[name]})"
    return unique


def match_column(columns: Iterable[object], *wanted: str) -> str | None:
    """The column with the first of these names, ignoring letter case and punctuation."""
    names = [str(column) for column in columns]
    by_key = {name_key(name): name for name in reversed(names)}
    found = (name if name in names else by_key.get(name_key(name) or name) for name in wanted)
    return next((name for name in found if name is not None), None)


def get_column(table: pd.DataFrame, name: str, where: str) -> pd.Series:
    """The column that ``match_column`` finds, or an error that offers the nearest name."""
    if (found := match_column(table.columns, name)) is None:
        raise InputError(f"{where} has no column {name!r}. {suggestion(name, table.columns)}")
    if f"{found} (2)" in table.columns and not table[found].equals(table[f"{found} (2)"]):
        raise InputError(f"{where} has two different columns called {found!r}. Rename one.")
    return table[found]


def to_numbers(column: pd.Series, where: str, decimal: str | None = None) -> NDArray[np.float64]:
    """A column of ``read_table`` as numbers, with decimal points or commas; NaN where missing."""
    cells, where = column.tolist(), f"{where}, column {column.name!r}"
    style = find_style(cells[:10_000], where, decimal=decimal)
    values, faults = parse_numbers(cells, style)
    for row in faults:
        raise InputError(not_a_number(cells[row], style, f"{where}, row {column.index[row]}"))
    return values


def write_table(table: pd.DataFrame, path: str | PathLike[str] | TextIO) -> None:
    """Write CSV in which no text can run as a formula. The index is written if it has a name."""
    if any(name is not None for name in table.index.names):
        table = table.reset_index(allow_duplicates=True)
    safe = table.set_axis(range(table.shape[1]), axis="columns")
    for position, dtype in enumerate(table.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            safe[position] = safe[position].astype(object).map(_escape)
    with replacing(path) if isinstance(path, str | PathLike) else nullcontext(path) as target:
        safe.to_csv(
            target,
            header=[_escape(str(name)) for name in table.columns],
            index=False,
            quoting=csv.QUOTE_NONNUMERIC,
            lineterminator="\n",
        )


def _escape(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and re.match(FORMULA, cell) else cell
