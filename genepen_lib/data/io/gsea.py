"""GSEA's files: GCT matrices and CLS labels."""

import re
from dataclasses import replace
from itertools import islice
from pathlib import Path

import pandas as pd

from ...errors import InputError, examples
from .delimiters import find_layout
from .files import first_chunk
from .matrix import Matrix, read_matrix
from .tables import open_text, unique_names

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
    first_sample = n_row_fields + 1

    lines = (line for piece, _ in layout.body() for line in piece.splitlines(keepends=True))
    trait_text = b"".join(islice(lines, n_traits))
    trait_rows, _ = layout.rows(trait_text, lambda: 3)
    body = replace(layout, start=layout.start + len(trait_text), head=layout.head[n_traits:])
    matrix = read_matrix(body, decimal, text_columns=range(first_sample))
    if matrix.values.shape != (n_samples, n_rows):
        raise InputError(
            f"{path.name} declares {n_rows:,} rows and {n_samples:,} samples on line 2, but has "
            f"{matrix.values.shape[1]:,} and {matrix.values.shape[0]:,}. Was it cut short?"
        )
    traits = pd.DataFrame([[cell.strip() for cell in row[first_sample:]] for row in trait_rows]).T
    traits = traits.reindex(range(n_samples)).fillna("").set_axis(matrix.rows.index)
    traits.columns = unique_names(row[0].strip() for row in trait_rows)
    return replace(matrix, rows=traits, oriented=True)


def read_cls(path: Path) -> tuple[list[str], str]:
    """The class of each sample, in the matrix's order, and a note on how the labels were read.

    As in GSEA, the first label that occurs takes the first name, even if it is ``1``.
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
    meaning = {
        label: by_spelling[label.casefold()] if spelt_out else name
        for label, name in zip(seen, names, strict=True)
    }
    mapping = ", ".join(f"{label} → {name}" for label, name in meaning.items())
    note = f"The labels of {path.name} were matched to the samples by position: {mapping}."
    return [meaning[label] for label in labels], note
