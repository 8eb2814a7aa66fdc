"""The one form that every penalty takes, and products with its matrix."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..compiled import Indices, Vector, kernel


class Penalty(NamedTuple):
    """``l1 · Σ|w| + wᵀMw`` if l1 > 0, and ``|w|ᵀM|w|`` if l1 = 0, where

        M = S (or S², if ``squared``) + constant · 11ᵀ − correlation · R
        S = diag(diagonal) + link · (the CSR matrix, whose own diagonal is empty)

    and R holds the squared correlations between the genes. M is never formed. A squared S has no
    positive entry off its diagonal, and ``constant`` and ``correlation`` need l1 = 0.
    """

    l1: float
    diagonal: Vector
    link: float
    indptr: NDArray[np.int32]
    indices: NDArray[np.int32]
    data: Vector
    squared: bool
    constant: float
    correlation: float


@kernel
def scatter(penalty: Penalty, gene: int, amount: float, out: Vector) -> None:
    """Add ``amount`` times the gene's column of S to ``out``."""
    out[gene] += amount * penalty.diagonal[gene]
    amount *= penalty.link
    indices, data = penalty.indices, penalty.data
    for entry in range(np.uint64(penalty.indptr[gene]), np.uint64(penalty.indptr[gene + 1])):
        out[np.uint64(indices[entry])] += amount * data[entry]


@kernel
def clear(penalty: Penalty, gene: int, out: Vector) -> None:
    """Zero what ``scatter`` wrote."""
    out[gene], indices = 0.0, penalty.indices
    for entry in range(np.uint64(penalty.indptr[gene]), np.uint64(penalty.indptr[gene + 1])):
        out[np.uint64(indices[entry])] = 0.0


@kernel
def gather(penalty: Penalty, scattered: Vector, genes: Indices, out: Vector) -> None:
    """Given ``scattered`` = Sv, these genes' entries of the sparse part of Mv."""
    indptr, indices = penalty.indptr, penalty.indices
    data, diagonal = penalty.data, penalty.diagonal
    for position, gene in enumerate(genes):
        total = 0.0
        if penalty.squared:
            for entry in range(np.uint64(indptr[gene]), np.uint64(indptr[gene + 1])):
                total += data[entry] * scattered[np.uint64(indices[entry])]
            out[position] = diagonal[gene] * scattered[gene] + penalty.link * total
        else:
            out[position] = scattered[gene]
