"""Numbers as spreadsheets write them in different countries."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...errors import InputError

_MISSING = ("", "NA", "N/A", "NaN", "null", "None", "#N/A", "<NA>", "-", ".", "?")
# As TCGA's clinical tables write it
_UNKNOWN = ("--", "'--", "[Not Available]", "[Not Applicable]", "[Not Evaluated]", "[Unknown]")
MISSING = sorted(
    {form for text in _MISSING + _UNKNOWN for form in (text, text.lower(), text.upper())}
)
_SPACES = " '’\u00a0\u2009\u202f"
_NUMERIC = re.compile(rf"[-+−]?([.,]?\d+|\d[\d.,]*|\d+([{_SPACES}]\d{{3}})+[\d.,]*)([eE][-+]?\d+)?")
_EITHER = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
_PLAIN = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$|^[-+]?(?i:inf|infinity)$"


@dataclass(frozen=True)
class NumberStyle:
    """The decimal mark, and whether the other mark is known to group thousands."""

    decimal: str = "."
    grouped: bool = False


def looks_numeric(text: str) -> bool:
    return _NUMERIC.fullmatch(text) is not None


def find_style(
    cells: Iterable[str], where: str, separator: str = "\t", decimal: str | None = None
) -> NumberStyle:
    """The style that these cells prove. ``1,234`` alone proves none, and is refused."""
    if decimal is not None:
        return NumberStyle(decimal, grouped=True)
    votes, grouped, n_whole = {".": 0, ",": 0}, False, 0
    doubtful: dict[str, list[str]] = {".": [], ",": []}
    for cell in cells:
        marks = re.findall("[.,]", cell) if looks_numeric(cell) else []
        if _EITHER.fullmatch(cell):
            doubtful[marks[0]].append(cell)
        elif marks:
            grouped |= len(marks) > 1
            only_groups = len(marks) > 1 and len(set(marks)) == 1
            votes[_other(marks[-1]) if only_groups else marks[-1]] += 1
        else:
            n_whole += cell.isdecimal() and cell != "0"
    if any(votes.values()):
        return NumberStyle(max(votes, key=votes.__getitem__), grouped)
    # Semicolons separate cells where the comma is the decimal mark.
    local = "," if separator == ";" else "."
    # Three decimals each time, or none: that is how grouped counts look.
    like_counts = n_whole > 0 and len(doubtful[local]) >= 5
    for cell in doubtful[_other(local)] or (doubtful[local] if like_counts else []):
        raise InputError(
            f"{where}: {cell!r} may be {cell.replace(',', '.')} or {re.sub('[.,]', '', cell)}. "
            "Set `decimal` to the decimal mark, '.' or ',', or save the numbers without grouping."
        )
    return NumberStyle(local if doubtful[local] else ".")


def parse_numbers(
    cells: Sequence[str], style: NumberStyle
) -> tuple[NDArray[np.float64], list[int]]:
    """The cells as numbers, NaN where missing or no number; and the positions of the latter."""
    text = pc.utf8_trim_whitespace(pa.array(cells, pa.string()))
    text = pc.if_else(pc.is_in(text, pa.array(MISSING)), None, text)
    if style.decimal == ".":
        try:
            return text.cast(pa.float64()).to_numpy(zero_copy_only=False), []
        except pa.ArrowInvalid:
            pass
    text = pc.replace_substring(text, "−", "-")
    group, point = _other(style.decimal), re.escape(style.decimal)
    marks = f"[{_SPACES}{group}]"
    pattern = rf"^[-+]?[1-9]\d{{0,2}}({marks}\d{{3}})+({point}\d*)?$"
    is_grouped = pc.match_substring_regex(text, pattern)
    if not style.grouped:
        is_grouped = pc.and_not(is_grouped, pc.match_substring_regex(text, f"^{_EITHER.pattern}$"))
    if pc.any(is_grouped).as_py():
        text = pc.if_else(is_grouped, pc.replace_substring_regex(text, marks, ""), text)
    # A group mark that is left is out of place, and must not pass for a decimal point.
    text = pc.replace_substring(pc.replace_substring(text, group, "?"), style.decimal, ".")
    is_number = pc.match_substring_regex(text, _PLAIN).fill_null(True)
    values = pc.if_else(is_number, text, None).cast(pa.float64()).to_numpy(zero_copy_only=False)
    return values, pc.indices_nonzero(pc.invert(is_number)).to_pylist()


def not_a_number(cell: str, style: NumberStyle, place: str) -> str:
    """The message for such a cell."""
    advice = (
        f"Other cells have {style.decimal!r} as their decimal mark."
        if looks_numeric(cell := cell.strip()) and cell.isascii()
        else "Write a missing value as NA, or leave its cell empty."
    )
    return f"{place}: {cell[:60]!r} is not a number. {advice}"


def _other(mark: str) -> str:
    return "," if mark == "." else "."
