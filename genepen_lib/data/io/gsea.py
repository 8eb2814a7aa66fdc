"""GSEA's files: GCT matrices and CLS labels."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Literal

from ...errors import InputError, examples
from .delimiters import find_layout
from .files import first_chunk
from .matrix import Matrix, read_matrix
from .tables import open_text

ClsLabels = Literal["auto", "by_appearance", "by_number"]
_GCT_START = re.compile(rb'(?:\xef\xbb\xbf)?"?#1\.([23])"?[\t, ]*[\r\n]+([^\r\n]*)\r?\n?')


def is_gct(path: Path) -> bool:
    return _GCT_START.match(first_chunk(path)) is not None


def read_gct(path: Path, decimal: str | None = None) -> Matrix:
    """GCT 1.2, or 1.3 with its annotations of rows and samples."""
    found = _GCT_START.match(first_chunk(path))
    sizes = [int(size) for size in re.findall(rb"\d+", found[2])] if found else []
    if found is None or len(sizes) != (2 if found[1] == b"2" else 4):
        raise InputError(
            f"{path.name} does not begin as a GCT file does, with #1.2 or #1.3 and then its size."
        )
    n_rows, n_samples, n_row_fields, n_traits = sizes if len(sizes) == 4 else (*sizes, 1, 0)
    layout = find_layout(path, separator="\t", start=found.end(), expect=("name", "id"))
    matrix = read_matrix(layout, decimal, text_columns=range(n_row_fields + 1), n_traits=n_traits)
    if matrix.values.shape != (n_samples, n_rows):
        raise InputError(
            f"{path.name} declares {n_rows:,} rows and {n_samples:,} samples on line 2, but has "
            f"{matrix.values.shape[1]:,} and {matrix.values.shape[0]:,}. Was it cut short?"
        )
    return replace(matrix, oriented=True)


def read_cls(path: Path, order: ClsLabels = "auto") -> tuple[list[str], str]:
    """The class of each sample, in the matrix's order, and a note on how the labels were read.

    GSEA gives the names to the labels as they first occur, and GenePattern by their numbers.
    """
    lines = [line.strip() for line in open_text(path) if line.strip()]
    if lines and lines[0].lower().startswith("#numeric"):
        raise InputError(f"{path.name} holds a continuous trait, not classes.")
    sizes = re.match(r"(\d+)\s+(\d+)", lines[0]) if len(lines) >= 3 else None
    if sizes is None or not lines[1].startswith("#"):
        raise InputError(
            f"{path.name} is not a CLS file, which has three lines: the numbers of samples and "
            "classes, # and the names of the classes, and the labels."
        )
    names, labels = lines[1][1:].split(), " ".join(lines[2:]).split()
    seen = list(dict.fromkeys(labels))
    if (len(labels), len(seen), len(names)) != (int(sizes[1]), int(sizes[2]), int(sizes[2])):
        raise InputError(
            f"{path.name} declares {sizes[1]} samples in {sizes[2]} classes, but has "
            f"{len(labels)} labels of {len(seen)} kinds, and the names {examples(names)}."
        )
    by_spelling = {name.casefold(): name for name in names}
    spelt_out = {label.casefold() for label in seen} == set(by_spelling)
    by_number = sorted(seen, key=int) if all(map(str.isdecimal, seen)) else seen
    if by_number != seen and not spelt_out and order == "auto":
        raise InputError(
            f"{path.name} has two readings: its first label, {seen[0]}, is {names[0]!r} to GSEA, "
            f"and {names[by_number.index(seen[0])]!r} to GenePattern. Set `cls_labels` to "
            "'by_appearance' for the former, or to 'by_number' for the latter."
        )
    meaning = {
        label: by_spelling[label.casefold()] if spelt_out else name
        for label, name in zip(by_number if order == "by_number" else seen, names, strict=True)
    }
    mapping = ", ".join(f"{label} → {name}" for label, name in meaning.items())
    note = f"The labels of {path.name} were matched to the samples by position: {mapping}."
    return [meaning[label] for label in labels], note
