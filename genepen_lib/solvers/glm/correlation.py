"""Products with R, the genes' squared correlations, through a samples × samples matrix.

For genes x at unit variance and sample weights s, (Rv)_j = Σ_k v_k (Σ_i s_i x_ij x_ik)² is the
quadratic form x_jᵀ C x_j, where the moments C are Σ_k v_k (s x_k)(s x_k)ᵀ.
"""

import math

import numpy as np
from numpy.typing import NDArray

from ..compiled import Indices, Matrix, Vector, kernel
from .design import Design
from .linalg import product
from .references import SINGLE_PRECISION

_GENES_PER_BATCH = 256


@kernel
def inverse_variance(deviation: float) -> float:
    return 1 / deviation**2 if deviation > 0 else 0.0


@kernel
def moments_of(columns: Matrix, amounts: Vector, weights: Vector) -> Matrix:
    """C for these columns, where ``amounts`` is v over each column's variance."""
    weighted = np.empty_like(columns)
    for row in range(len(columns)):
        for i in range(len(weights)):
            weighted[row, i] = columns[row, i] * amounts[row]
    moments = product(columns.T, weighted)
    for row in range(len(weights)):
        for i in range(len(weights)):
            moments[row, i] *= weights[row] * weights[i]
    return moments


@kernel
def quadratic_forms(rows: NDArray, moments: NDArray, out: Vector) -> None:
    """xᵀCx for each row x."""
    images = product(rows, moments)
    for row in range(len(rows)):
        total = rows.dtype.type(0)
        for i in range(rows.shape[1]):
            total += rows[row, i] * images[row, i]
        out[row] = total


@kernel
def bound_products(design: Design, moments: Matrix, total: float, genes: Indices) -> Vector:
    """Upper bounds on these genes' entries of Rv, given v's ``moments`` and ``total``."""
    n_samples = len(moments)
    single = np.empty((n_samples, n_samples), dtype=np.float32)
    for row in range(n_samples):
        for i in range(n_samples):
            single[row, i] = moments[row, i] / total
    out, codes = np.empty(len(genes)), design.codes
    quanta, deviations = design.quanta, design.deviations
    for first in range(0, len(genes), _GENES_PER_BATCH):
        rows = np.empty((min(_GENES_PER_BATCH, len(genes) - first), n_samples), dtype=np.float32)
        for row in range(len(rows)):
            gene = genes[first + row]
            for i in range(n_samples):
                rows[row, i] = codes[gene, i]
        quadratic_forms(rows, single, out[first:])
    for position, gene in enumerate(genes):
        square = quanta[gene] ** 2 * inverse_variance(deviations[gene])
        # Rounding moves a gene at unit variance by half a quantum at most.
        error = math.sqrt(square) + square + SINGLE_PRECISION * (2 * n_samples + 8)
        out[position] = total * (out[position] * square + error)
    return out
