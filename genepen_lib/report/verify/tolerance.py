"""Where two tables or texts differ by more than a tolerance."""

import csv
import os
import re
from collections import Counter
from dataclasses import dataclass
from itertools import zip_longest
from math import isclose, isnan
from pathlib import Path

from ...errors import examples

RELATIVE_TOLERANCE, ABSOLUTE_TOLERANCE = 1e-6, 1e-8
# Far below the absolute tolerance, a p-value's magnitude is still a result.
RELATIVE_ONLY = ("p_value", "fdr")
# A number with a point or an exponent. Whole numbers are counts or names, and must be equal.
_FRACTION = re.compile(r"((?<![\w.])-?\d+(?:\.\d+(?:e[+-]?\d+)?|e[+-]\d+)(?!\w))")


@dataclass(frozen=True)
class Tolerance:
    """Numbers agree if they are within either bound."""

    relative: float = RELATIVE_TOLERANCE
    absolute: float = ABSOLUTE_TOLERANCE

    def __str__(self) -> str:
        return f"relative tolerance {self.relative:g}, absolute {self.absolute:g}"

    def agrees(self, first: str, second: str, column: str) -> bool:
        if first == second or column == "seconds" or column.endswith("_seconds"):
            return True
        if column in ("gene", "sample"):  # Names may be digits, and close is not equal.
            return False
        try:
            one, other = float(first), float(second)
        except ValueError:
            return False
        absolute = 0.0 if column.endswith(RELATIVE_ONLY) else self.absolute
        both_missing = isnan(one) and isnan(other)
        return both_missing or isclose(one, other, rel_tol=self.relative, abs_tol=absolute)


def table_difference(stored: Path, rerun: Path, tolerance: Tolerance) -> str | None:
    """The differences between two CSV files in a sentence, or None if there are none."""
    try:
        (old_header, *old_rows), (header, *rows) = _rows(stored), _rows(rerun)
    except (UnicodeDecodeError, csv.Error):
        return "it is no longer a CSV file in UTF-8."
    if old_header != header:
        changed = sorted(set(old_header) ^ set(header))
        return f"the columns differ{f' in {examples(changed)}' if changed else ' in order'}."
    if len(old_rows) != len(rows):
        return f"it has {len(old_rows):,} rows, and the rerun gives {len(rows):,}."
    first, counts = None, Counter[str]()
    for number, (old_row, row) in enumerate(zip(old_rows, rows, strict=True), start=1):
        if old_row == row:
            continue
        if len(old_row) != len(row):
            return f"row {number} has {len(old_row)} values, and the rerun gives {len(row)}."
        for column, old, new in zip(header, old_row, row, strict=False):
            if not tolerance.agrees(old, new, column):
                counts[column] += 1
                first = first or (
                    f"row {number} ({row[0]}), column {column!r}, has {old or 'no value'}, "
                    f"and the rerun gives {new or 'no value'}."
                )
    if counts.total() > 1:
        return f"{first} In all {counts.total():,} values differ, in {examples(counts)}."
    return first


def text_difference(
    stored: str, expected: str, tolerance: Tolerance, origin: str = "the rerun"
) -> str | None:
    """The first place where two texts differ, or None if only their numbers' last digits do."""
    olds, news = _FRACTION.split(stored), _FRACTION.split(expected)
    for position, (old, new) in enumerate(zip_longest(olds, news, fillvalue="\0")):
        if old != new and not (position % 2 and tolerance.agrees(old, new, "")):
            shared = len(os.path.commonprefix([old, new]))  # noqa: RUF071 (text, not paths)
            places = (len("".join(pieces[:position])) + shared for pieces in (olds, news))
            has, gives = (
                text[max(at - 30, 0) : at + 50]
                for text, at in zip((stored, expected), places, strict=True)
            )
            return f"it has {has!r} where {origin} gives {gives!r}."
    return None


def _rows(path: Path) -> list[list[str]]:
    csv.field_size_limit(2**30)  # One cell may list thousands of genes.
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [row for row in csv.reader(file) if row] or [[]]
