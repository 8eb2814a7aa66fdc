"""Where the table lies in a text file: its separator, its header and its rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any
from unicodedata import normalize

import pandas as pd

from ...errors import InputError
from ...parameter_types import InputFile
from .files import decode, find_file, read_chunks
from .numbers import looks_numeric
from .workbooks import R_TYPES, read_r_table, sheet_as_text

HEAD_LINES = 200
_SEPARATOR_LINE = re.compile(rb'"?sep=(.)"?\s*')
_RULE = re.compile(r"[-=_*]{3,}")

Row = list[str]


@dataclass(frozen=True)
class Layout:
    """A table in a file.

    ``names`` are the header's cells, all empty if there is none. The rows begin ``start`` bytes
    into the content and run to the end, or to a line that begins with ``end``. ``head`` holds the
    first of them, and ``width`` is their usual number of cells, trailing empty ones included.
    """

    path: Path
    sheet: bytes | None = field(default=None, repr=False)
    separator: str = "\t"
    quoted: bool = True
    start: int = 0
    end: bytes | None = None
    width: int = 0
    names: Row = field(default_factory=list)
    head: list[Row] = field(default_factory=list, repr=False)

    @property
    def name(self) -> str:
        return self.path.name

    def content(self) -> Iterator[bytes]:
        return read_chunks(self.path) if self.sheet is None else iter([self.sheet])

    def body(self) -> Iterator[tuple[bytes, Callable[[], int]]]:
        """The rows in pieces, each with a function that counts the lines before it."""
        offset = 0
        for chunk in self.content():
            skipped = max(self.start - offset, 0)
            stop = chunk.find(self.end, skipped) if self.end else -1
            if piece := chunk[skipped : stop if stop >= 0 else None]:
                yield piece, partial(self._lines_before, offset + skipped)
            if stop >= 0:
                return
            offset += len(chunk)
        if self.end:
            raise InputError(f"{self.name} is cut short: it has no {self.end.decode()} line.")

    def rows(self, piece: bytes, lines_before: Callable[[], int]) -> tuple[list[Row], list[int]]:
        """The piece's rows, as long as the header, and their line numbers within the piece."""
        text = decode(piece, self.name)
        size, rows, lines, line = len(self.names), [], [], 1
        reader = _reader(text, self.separator, self.quoted)
        try:
            for row in reader:
                if reader.line_num > line and any(self._swallows_rows(cell) for cell in row):
                    raise csv.Error("a quotation mark is never closed")
                if (row and row[0][:1].isalnum()) or not _is_filler(row, size):
                    if len(row) > size and any(map(str.strip, row[size:])):
                        raise csv.Error(f"it has {len(row)} cells, but the table has {size}")
                    rows.append(row[:size])
                    lines.append(line)
                line = reader.line_num + 1
        except csv.Error as error:
            raise InputError(f"{self.name}, line {lines_before() + line}: {error}.") from None
        return rows, lines

    def below(self, n_rows: int) -> tuple[list[Row], "Layout"]:
        """The first rows, and the table without them."""
        rows: list[Row] = []
        start = self.start
        for line in (line for piece, _ in self.body() for line in piece.splitlines(keepends=True)):
            if len(rows) == n_rows:
                break
            rows, start = (
                rows + self.rows(line, partial(self._lines_before, start))[0],
                start + len(line),
            )
        rest = replace(self, start=start)
        head = rest.rows(b"".join(_first_lines(rest)), partial(self._lines_before, start))[0]
        return self._padded(rows), replace(rest, head=self._padded(head))

    def _padded(self, rows: list[Row]) -> list[Row]:
        return [[*map(str.strip, row), *[""] * len(self.names)][: len(self.names)] for row in rows]

    def _swallows_rows(self, cell: str) -> bool:
        return any(line.count(self.separator) >= self.width - 1 for line in cell.splitlines()[1:])

    def _lines_before(self, offset: int) -> int:
        lines = 0
        for chunk in self.content():
            lines += len(chunk[:offset].splitlines())
            if (offset := offset - len(chunk)) <= 0:
                break
        return lines


def find_layout(
    source: InputFile,
    *,
    header: bool = True,
    expect: Collection[str] = (),
    sheet: str | None = None,
    separator: str | None = None,
    quoted: bool = True,
    start: int = 0,
    end: bytes | None = None,
) -> Layout:
    """Find the table that begins at or after byte ``start``, below any titles and comments.

    An early row with a cell in ``expect`` is taken as the header.
    """
    path = find_file(source)
    if path.suffix.lower() in (".ods", ".mat"):
        raise InputError(f"{path.name}: this format is not read. Save the table as CSV or .xlsx.")
    content = sheet_as_text(path, sheet)
    if path.suffix.lower() in R_TYPES:
        table = read_r_table(path, sheet)
        content = table.to_csv(
            sep="\t", index=not table.index.equals(pd.RangeIndex(len(table)))
        ).encode()
    layout = Layout(path, content, quoted=quoted, start=start)
    lines = _first_lines(layout)
    if lines and (declared := _SEPARATOR_LINE.fullmatch(lines[0].removeprefix(b"\xef\xbb\xbf"))):
        separator, start = declared[1].decode("latin-1"), start + len(lines.pop(0))
    text = decode(b"".join(lines), path.name)
    if end:
        text = text.partition(end.decode())[0]
    separator = separator or ("\t" if content is not None else _find_separator(text))

    rows, ends = [], [0]
    reader = _reader(text, separator, quoted)
    try:
        for row in reader:
            rows.append([cell.strip() for cell in row])
            ends.append(reader.line_num)
    except csv.Error as error:
        raise InputError(f"{path.name}, line {ends[-1] + 1}: {error}.") from None
    if not any(map(any, rows)):
        raise InputError(f"{path.name} is empty.")
    first, names = _find_header(rows, expect, separator, header)
    first += header
    head = [row for row in rows[first:] if not _is_filler(row, len(names))]
    return replace(
        layout,
        separator=separator,
        start=start + sum(map(len, lines[: ends[first]])),
        end=end,
        width=max(len(names), _most_common([len(row) for row in head])),
        names=names,
        head=[(row + [""] * len(names))[: len(names)] for row in head],
    )


def name_key(name: object) -> str:
    """A column's name without letter case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", normalize("NFC", str(name)).casefold())


def _first_lines(layout: Layout) -> list[bytes]:
    """Enough lines to judge by: fewer when they are very long."""
    lines: list[bytes] = []
    for piece, _ in layout.body():
        for line in islice(piece.splitlines(keepends=True), HEAD_LINES):
            if len(lines) >= 20 and len(lines) * len(line) > 2**17:
                return lines
            lines.append(line)
        if len(lines) >= 20:
            break
    return lines


def _reader(text: str, separator: str, quoted: bool, strict: bool = False) -> Any:
    lines = io.StringIO(text, newline="")
    return csv.reader(
        (line.strip(" ") for line in lines) if separator == " " else lines,
        delimiter=separator,
        skipinitialspace=True,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        strict=strict,
    )


def _find_separator(text: str) -> str:
    """The separator that gives most lines one number of cells. Spaces are the last resort."""
    lines = [line.strip(" ") for line in re.split("[\r\n]+", text) if line.strip()]
    lines = [line for line in lines if not line.startswith("#")] or lines

    def widths(separator: str) -> Counter[int]:
        found: Counter[int] = Counter()
        for line in lines if separator in text else ():
            try:
                found[len(next(_reader(line, separator, quoted=True, strict=True)))] += 1
            except csv.Error:  # Quotes that do not end at this separator.
                continue
        del found[1]
        return found

    split = {separator: widths(separator) for separator in "\t;,|"}
    if split["\t"].total() > len(lines) / 2:
        return "\t"
    best = max(split, key=lambda separator: max(split[separator].values(), default=0))
    if split[best].total() > len(lines) / 2:
        return best
    by_space = max(widths(" ").values(), default=0)
    return " " if by_space > max(len(lines) / 2, split[best].total()) else best


def _find_header(
    rows: list[Row], expect: Collection[str], separator: str, header: bool
) -> tuple[int, Row]:
    """The position of the table's first row, and the names of its columns."""
    lengths = [0 if _is_filler(row, len(row)) else _length(row) for row in rows]
    plain = [i for i, length in enumerate(lengths) if length and not rows[i][0].startswith("#")]
    plain = plain or [next(i for i, row in enumerate(rows) if any(row))]
    usual = _most_common([_length(rows[i]) for i in plain])
    first = next(i for i in plain if _length(rows[i]) >= usual)
    if not header:
        return first, [""] * max(map(_length, rows[first:]))

    wanted = {name_key(name) for name in expect}
    above = rows[first - 1] if first else []
    named = [
        i
        for i, row in enumerate(rows[:20] if wanted else [])
        if lengths[i] >= max(usual - 1, 1) and not wanted.isdisjoint(map(name_key, row))
    ]
    # Several commented lines as wide as the table describe its columns, as cBioPortal's do.
    described = first > 1 and all(
        row[:1] and row[0][:1] == "#" and _length(row) >= usual > 1
        for row in rows[first - 2 : first]
    )
    if named:
        first = first if described and first in named else named[0]
    elif above and not described and not _heads_numbers(rows[first], rows[first + 1 : first + 4]):
        if above[0].startswith("#"):
            is_header = _length(above) >= usual > 1 and (separator == "\t" or " " not in above[0])
        else:  # R leaves the column of row names without a name.
            is_header = _length(above) == usual - 1 and (
                usual > 2 or looks_numeric(rows[first][-1])
            )
        first -= is_header
    names = rows[first][: _length(rows[first])]
    if names[0].startswith("#") and len(names) > 1:
        names[0] = names[0].lstrip("# ")
    below = [i for i in range(first + 1, len(rows)) if lengths[i]]
    filled, widths = [lengths[i] for i in below], [len(rows[i]) for i in below]
    if len(names) + 1 in filled and len(names) + 1 in map(_most_common, (filled, widths)):
        names = [*names, ""] if len(rows[first]) > len(names) else ["", *names]
    return first, names


def _heads_numbers(row: Row, below: list[Row]) -> bool:
    """Whether the row is text above a column of numbers, as only a header is."""
    return not any(map(looks_numeric, row[1:])) and any(
        len(cell) > 0 and cell.casefold() != "na" and all(map(looks_numeric, column))
        for cell, column in zip(row[1:], list(zip(*below, strict=False))[1:], strict=False)
    )


def _length(row: Row) -> int:
    """The number of cells up to the last that is filled."""
    return next((size for size in range(len(row), 0, -1) if row[size - 1].strip()), 0)


def _is_filler(row: Row, size: int) -> bool:
    """Whether the row is empty, a comment or a ruled line."""
    first = row[0].strip() if row else ""
    if first.startswith("#"):
        return _length(row) < size and (len(row) < size or first[:2] == "# ")
    if first and not _RULE.fullmatch(first):
        return False
    return all(not cell.strip() or _RULE.fullmatch(cell.strip()) for cell in row)


def _most_common(lengths: list[int]) -> int:
    counts = Counter(lengths)
    return max(counts, key=lambda length: (counts[length], length), default=0)
