"""Each gene's own effect: a model of that gene alone, for all genes at once."""

import math

import numpy as np

from ..compiled import Matrix, Vector, entry_point
from .design import Design, read_column
from .linalg import add_multiple, dot
from .loss import COX, curvature_along, differentiate, largest_approach

_MOST_STEPS = 12  # A gene that orders the samples perfectly has no finite effect.


@entry_point
def marginal_effects(design: Design, offsets: Vector, nuisance: Matrix) -> Matrix:
    """Each gene's weight and information, given the ``offsets``; NaN for a constant gene.

    The genes are first cleared of the ``nuisance`` rows, which are orthonormal.
    """
    loss, (n_genes, n) = design.loss, design.codes.shape
    column, residuals, curvatures = np.empty(n), np.empty(n), np.empty(n)
    carries = np.empty(n if loss.kind == COX else 0)
    found = np.full((2, n_genes), np.nan)
    for gene in range(n_genes):
        read_column(design, gene, column)
        for row in nuisance:
            add_multiple(-dot(row, column, n), row, column, n)
        margins, weight = offsets.copy(), 0.0
        for _ in range(_MOST_STEPS):
            differentiate(loss, margins, residuals, curvatures, carries)
            information = curvature_along(curvatures, carries, column)
            if not information > 1e-12:
                break
            step = -dot(column, residuals, n) / information
            approach = abs(step) * largest_approach(loss.kind, margins, column)
            step *= math.log1p(approach) / approach if approach > 2 else 1.0
            weight += step
            found[0, gene], found[1, gene] = weight, information
            if abs(step) < 1e-5:
                break
            add_multiple(step, column, margins, n)
    return found
