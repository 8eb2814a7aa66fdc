"""The training data as the solver reads it: centred, scaled and imputed, with X not copied."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..compiled import Indices, Matrix, Matrix32, Vector, entry_point, kernel
from .loss import COX, LOGISTIC, Loss, make_loss

_GENES_PER_TILE = 32
_CONSTANT = 1e-12  # A column that varies less than this share of its mean is constant.


class Design(NamedTuple):
    """Samples with a positive weight. Gene j's column is ``(x_j - means[j]) / scales[j]``."""

    values: Vector  # The caller's X, flat.
    row_offsets: Indices
    gene_stride: int
    rows: Indices  # Of X, in the loss's order.
    loss: Loss
    unpenalized: Matrix  # The intercept's ones (Cox's are zeros), then standardised covariates.
    means: Vector
    scales: Vector
    deviations: Vector  # Each column's standard deviation; 0 for a constant gene.
    # Each column at unit length, for screening; rounding never reaches a solution.
    directions: Matrix32
    lengths: Vector


def make_design(
    X: NDArray[np.float64],
    y: NDArray,
    weights: NDArray[np.float64],
    covariates: NDArray[np.float64],
    standardize: bool,
    kind: int = LOGISTIC,
    strata: NDArray | None = None,
) -> Design:
    """``y``, ``kind`` and ``strata`` go to ``make_loss``. ``covariates`` are used as they are."""
    if not (X.flags.c_contiguous or X.flags.f_contiguous):
        X = np.ascontiguousarray(X)
    values = X.ravel(order="K").view()
    values.flags.writeable = False  # One compiled version serves read-only input too.
    row_stride, gene_stride = (stride // X.itemsize for stride in X.strides)
    loss, rows = make_loss(kind, y, weights, strata)
    intercept = np.full(len(rows), float(kind != COX))
    n_genes = X.shape[1]
    design = Design(
        values=values,
        row_offsets=rows.astype(np.int64) * row_stride,
        gene_stride=gene_stride,
        rows=rows,
        loss=loss,
        unpenalized=np.ascontiguousarray(np.vstack([intercept, covariates[rows].T])),
        means=np.empty(n_genes),
        scales=np.ones(n_genes),
        deviations=np.zeros(n_genes),
        directions=np.empty((n_genes, len(rows)), dtype=np.float32),
        lengths=np.zeros(n_genes),
    )
    _summarize(design, bool(standardize))
    return design


@kernel
def read_column(design: Design, gene: int, out: Vector) -> None:
    """The gene's column in full precision."""
    mean = design.means[gene]
    factor = 1 / design.scales[gene] if design.deviations[gene] > 0 else 0.0
    values, offsets, first = design.values, design.row_offsets, gene * design.gene_stride
    for i in range(len(out)):
        value = values[np.uint64(offsets[i] + first)]
        out[i] = 0.0 if math.isnan(value) else (value - mean) * factor


@entry_point
def _summarize(design: Design, standardize: bool) -> None:
    """Fill in the statistics and ``directions`` in one pass over X."""
    values, weights, directions = design.values, design.loss.weights, design.directions
    n_genes, n_samples = directions.shape
    stride = np.uint64(design.gene_stride)
    tile = np.empty((_GENES_PER_TILE, n_samples))
    for first in range(0, n_genes, _GENES_PER_TILE):
        count = min(_GENES_PER_TILE, n_genes - first)
        for i in range(n_samples):
            offset = np.uint64(design.row_offsets[i] + first * design.gene_stride)
            for row in range(count):
                tile[row, i] = values[offset + np.uint64(row) * stride]
        for row in range(count):
            gene = first + row
            mean = variance = squares = 0.0
            for i in range(n_samples):
                mean += weights[i] * tile[row, i]
            if math.isnan(mean):
                mean = _impute(tile[row], weights)
            for i in range(n_samples):
                square = (tile[row, i] - mean) ** 2
                variance += weights[i] * square
                squares += square
            design.means[gene] = mean
            deviation, factor = math.sqrt(variance), 0.0
            if deviation > _CONSTANT * abs(mean):
                scale = deviation if standardize else 1.0
                length = math.sqrt(squares)
                design.scales[gene] = scale
                design.deviations[gene] = deviation / scale
                design.lengths[gene] = length / scale
                factor = 1 / length
            for i in range(n_samples):
                directions[gene, i] = (tile[row, i] - mean) * factor


@kernel
def _impute(column: Vector, weights: Vector) -> float:
    """Replace missing values by the mean of the others, and return that mean."""
    total = seen = 0.0
    for i in range(len(column)):
        if not math.isnan(column[i]):
            total += weights[i] * column[i]
            seen += weights[i]
    mean = total / seen if seen > 0 else 0.0
    for i in range(len(column)):
        if math.isnan(column[i]):
            column[i] = mean
    return mean
