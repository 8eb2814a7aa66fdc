"""Choose the reader for an expression matrix, and turn the matrix the right way round."""

import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from ...errors import InputError, examples
from ...parameter_types import InputFile
from .blocks import map_blocks
from .delimiters import find_layout, name_key
from .downloads import is_download_name
from .files import check_lines, check_values, file_type, find_file
from .geo import is_geo_file, read_geo_matrix
from .gsea import is_gct, read_gct
from .matrix import (
    AnnDataLike,
    Matrix,
    matrix_from_anndata,
    matrix_from_frame,
    names_only,
    read_h5ad,
    read_matrix,
)
from .workbooks import R_TYPES, read_r_table

Expression: TypeAlias = InputFile | pd.DataFrame | AnnDataLike
Format = Literal["auto", "genes_in_rows", "samples_in_rows", "genepen"]

_GENE_HEADING = re.compile("gene|symbol|probe|protein|ensembl|entrez|idref|transcript")
# The tallies that HTSeq and STAR add to a table of counts, and a spreadsheet's.
_TALLY = re.compile(
    r"__\w+|N_(unmapped|multimapping|noFeature|ambiguous)"
    r"|no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique"
    r"|(?i:totals?|sum|grand total):*"
)


def read_expression(
    source: Expression,
    format: Format = "auto",
    *,
    sheet: str | None = None,
    layer: str | None = None,
    decimal: str | None = None,
    samples: Collection[str] = (),
) -> Matrix:
    """The matrix, oriented if its file type or ``format`` says which way round it is."""
    if isinstance(source, pd.DataFrame):
        matrix = matrix_from_frame(source).transposed()
    elif isinstance(source, AnnDataLike):
        matrix = matrix_from_anndata(source, layer)
    else:
        path = find_file(source)
        if format == "genepen":
            matrix = _read_bare_matrix(path, decimal)
        elif file_type(path) == ".h5ad":
            matrix = read_h5ad(path, layer)
        elif path.suffix.lower() in R_TYPES:
            matrix = matrix_from_frame(read_r_table(path, sheet), path.name).transposed()
        elif file_type(path) == ".gct" or is_gct(path):
            matrix = read_gct(path, decimal)
        elif is_geo_file(path):
            matrix = read_geo_matrix(
                path, decimal, str(source) if is_download_name(source) else None
            )
        else:
            matrix = read_matrix(find_layout(path, sheet=sheet), decimal, samples)
    if matrix.values.size == 0:
        raise InputError(f"{matrix.name} holds no numbers.")
    if matrix.oriented or format == "auto":
        return matrix
    return replace(matrix if format == "genes_in_rows" else matrix.transposed(), oriented=True)


def _read_bare_matrix(path: Path, decimal: str | None) -> Matrix:
    """The original GenePEN's samples × genes, both named by their position from 1."""
    layout = find_layout(path, header=False)
    columns = range(len(layout.names))
    check_lines(path, len(columns))
    parts = []
    for part in map_blocks(lambda block: block.numbers.T, layout, [], columns, decimal):
        parts.append(part)
        check_values(path.name, sum(part.size for part in parts))
    values = np.concatenate(parts)
    rows, columns = (names_only(range(1, size + 1)) for size in values.shape)
    return Matrix(path.name, values, rows, columns, oriented=True)


def orient(matrix: Matrix, rows_score: float, columns_score: float, evidence: str) -> Matrix:
    """Put the samples in the rows. The axis with the higher score holds them."""
    if matrix.oriented:
        return matrix
    if rows_score == columns_score:
        raise InputError(
            f"{matrix.name}: cannot tell which way round the matrix is. Its header has "
            f"{examples(matrix.rows.index, 3)}, and its first column "
            f"{examples(matrix.columns.index, 3)}. {evidence}"
        )
    return replace(matrix if rows_score > columns_score else matrix.transposed(), oriented=True)


def likeliest_way_round(matrix: Matrix) -> Matrix:
    """Where no names tell: a file's lines are genes if headed so, or else if they are more."""
    are_genes = _GENE_HEADING.search(name_key(matrix.corner)) or len(matrix.rows) <= len(
        matrix.columns
    )
    return replace(matrix if matrix.oriented or are_genes else matrix.transposed(), oriented=True)


def drop_tallies(matrix: Matrix, notes: list[str]) -> Matrix:
    """Drop the features that are not measurements."""
    features = matrix.columns.index
    is_tally = np.array([_TALLY.fullmatch(name) is not None for name in features.tolist()])
    if is_tally.any():
        notes.append(f"Left out {examples(features[is_tally])}: tallies, not genes.")
    return matrix.take_columns(~is_tally)
