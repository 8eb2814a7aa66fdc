"""Where two tables or texts differ by more than a tolerance."""

import csv
import os
import re
from collections import Counter
from dataclasses import dataclass
from math import isclose, isnan
from pathlib import Path

from ...errors import examples

# Far below the absolute tolerance, a p-value's magnitude is still a result.
RELATIVE_ONLY = ("p_value", "fdr")
# A number with a point or an exponent. Whole numbers are counts or names, and must be equal.
_FRACTION = re.compile(r"((?<![\w.])-?\d+(?:\.\d+(?:e[+-]?\d+)?|e[+-]\d+)(?!\w))")


@dataclass(frozen=True)
class Tolerance:
    """Numbers agree if they are within either bound."""

    relative: float = 1e-6
    absolute: float = 1e-8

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
    numbers = iter(_FRACTION.findall(expected))

    def aligned(number: re.Match[str]) -> str:
        new = next(numbers, "")
        return new if tolerance.agrees(number[0], new, "") else number[0]

    if (stored := _FRACTION.sub(aligned, stored)) == expected:
        return None
    at = len(os.path.commonprefix([stored, expected]))  # noqa: RUF071 (text, not paths)
    around = slice(max(at - 30, 0), at + 50)
    return f"it has {stored[around]!r} where {origin} gives {expected[around]!r}."


def _rows(path: Path) -> list[list[str]]:
    csv.field_size_limit(2**30)  # One cell may list thousands of genes.
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [row for row in csv.reader(file) if row] or [[]]
