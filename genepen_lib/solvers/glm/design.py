"""The training data as the solver reads it: centred, scaled and imputed, with X not copied."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..compiled import Codes, Indices, Matrix, Vector, entry_point, kernel
from .loss import COX, LOGISTIC, Loss, make_loss

_TILE_VALUES = 2**15
LARGEST_CODE = 32767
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
    lengths: Vector
    # Each column in whole multiples of its quantum, for screening. A pass over them reads a quarter
    # of X's bytes, and their rounding never reaches a solution.
    codes: Codes
    quanta: Vector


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
        lengths=np.zeros(n_genes),
        codes=np.empty((n_genes, len(rows)), dtype=np.int16),
        quanta=np.zeros(n_genes),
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
    """Fill in the statistics and ``codes`` in one pass over X."""
    weights, codes = design.loss.weights, design.codes
    n_genes, n_samples = codes.shape
    means, scales, deviations = design.means, design.scales, design.deviations
    lengths, quanta = design.lengths, design.quanta
    tile = np.empty((min(max(_TILE_VALUES // n_samples, 32), n_genes), n_samples))
    for first in range(0, n_genes, len(tile)):
        count = min(len(tile), n_genes - first)
        _read_tile(design, first, tile[:count])
        for row in range(count):
            gene, top = first + row, 0
            mean = variance = squares = 0.0
            for i in range(n_samples):
                mean += weights[i] * tile[row, i]
            if math.isnan(mean):
                mean = _impute(tile[row], weights)
            for i in range(n_samples):
                square = (tile[row, i] - mean) ** 2
                variance += weights[i] * square
                squares += square
                top = max(top, int(np.float64(square).view(np.int64)))  # Vectorised, as integers
            means[gene], deviation, factor = mean, math.sqrt(variance), 0.0
            if deviation > _CONSTANT * abs(mean):
                scale = scales[gene] = deviation if standardize else 1.0
                quantum = math.sqrt(np.int64(top).view(np.float64)) * (1 / LARGEST_CODE)
                deviations[gene], lengths[gene] = deviation / scale, math.sqrt(squares) / scale
                factor, quanta[gene] = 1 / quantum, quantum / scale
            for i in range(n_samples):
                codes[gene, i] = np.int32(np.rint((tile[row, i] - mean) * factor))


@kernel
def _read_tile(design: Design, first: int, tile: Matrix) -> None:
    """Read X in the order of memory: gene by gene, or four samples at a time."""
    values, offsets, stride = design.values, design.row_offsets, design.gene_stride
    if stride > 1:
        for row in range(len(tile)):
            for sample in range(len(offsets)):
                tile[row, sample] = values[np.uint64(offsets[sample] + (first + row) * stride)]
        return
    last = len(offsets) - 1
    for start in range(0, len(offsets), 4):
        i, j = np.uint64(start), np.uint64(min(start + 1, last))
        k, m = np.uint64(min(start + 2, last)), np.uint64(min(start + 3, last))
        a, b, c, d = offsets[i], offsets[j], offsets[k], offsets[m]
        for row in range(len(tile)):
            at = first + row
            tile[row, i], tile[row, j] = values[np.uint64(a + at)], values[np.uint64(b + at)]
            tile[row, k], tile[row, m] = values[np.uint64(c + at)], values[np.uint64(d + at)]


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
