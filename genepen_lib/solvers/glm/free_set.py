"""The columns that may be non-zero now, with the loss and its gradient on them."""

import math

import numpy as np

from ..compiled import Indices, Matrix, Vector, kernel, record
from .correlation import inverse_variance, moments_of, quadratic_forms
from .design import Design, read_column
from .linalg import add_multiple, combine_rows, copy, dot, factorize, row_dots, solve
from .loss import COX, LossField, differentiate, largest_approach, multiply_hessian
from .quadratic import Penalty, clear, gather, scatter


@record
class FreeSet:
    """Slots hold the unpenalised columns, then genes. A gene's sign is part of its column, so
    its value is |w|, and the penalty is ``l1 · Σ values + valuesᵀ Q values``."""

    l1: float
    constant: float
    correlation: float
    coupled: bool  # Whether ``block`` is in use.
    forgiven: float  # The error in a slope, per unit of deviation, that counts as none.
    first_gene: int
    size: int
    slot_of: Indices  # By gene; -1 outside the set.
    scratch: Vector  # By gene; all zero between uses.

    # By slot.
    genes: Indices
    signs: Vector
    values: Vector
    columns: Matrix
    own: Vector  # Q = diag(own) + block + constant − correlation · R, on the genes.
    block: Matrix
    deviations: Vector
    pulls: Vector  # Q @ values.
    slopes: Vector  # The gradient of the loss.

    # By sample.
    loss: LossField
    kind: int  # The loss's, without the cost of fetching its arrays
    margins: Vector
    residuals: Vector  # The loss's first derivative in each margin.
    curvatures: Vector  # With ``carries``, its second.
    carries: Vector
    chi_square: float
    moments: Matrix  # Those of ``values``, for products with R; empty if there is no such term.
    last_moments: Matrix  # Those of the vector that Q last multiplied.


@kernel
def make_free_set(design: Design, penalty: Penalty, capacity: int) -> FreeSet:
    n_genes, n_samples = design.codes.shape
    free = FreeSet()
    free.l1, free.constant, free.correlation = penalty.l1, penalty.constant, penalty.correlation
    free.coupled = len(penalty.data) > 0
    free.forgiven = 0.0
    free.first_gene = free.size = len(design.unpenalized)
    free.slot_of = np.empty(n_genes, dtype=np.int64)
    free.slot_of.fill(-1)
    free.scratch = np.zeros(n_genes)
    free.genes = np.empty(capacity, dtype=np.int64)
    free.signs, free.values, free.own = np.zeros(capacity), np.zeros(capacity), np.zeros(capacity)
    free.pulls, free.slopes = np.zeros(capacity), np.zeros(capacity)
    free.deviations = np.zeros(capacity)
    free.columns = np.empty((capacity, n_samples))
    free.block = np.zeros((capacity, capacity if free.coupled else 0))
    free.loss, free.kind, free.chi_square = design.loss, design.loss.kind, 0.0
    free.carries = np.zeros(n_samples if design.loss.kind == COX else 0)
    free.margins, free.residuals = np.zeros(n_samples), np.zeros(n_samples)
    free.curvatures = np.zeros(n_samples)
    side = n_samples if free.correlation > 0 else 0
    free.moments, free.last_moments = np.zeros((side, side)), np.zeros((side, side))
    for slot in range(free.size):
        copy(design.unpenalized[slot], free.columns[slot], n_samples)
    return free


@kernel
def orientation(l1: float, sign: float) -> float:
    """The sign that the penalty sees: that of w, unless it acts on |w|."""
    return sign if l1 > 0 else 1.0


@kernel
def total_value(free: FreeSet) -> float:
    """Σ|w|."""
    values, total = free.values, 0.0
    for slot in range(np.uint64(free.first_gene), np.uint64(free.size)):
        total += values[slot]
    return total


@kernel
def stage_gene(free: FreeSet, design: Design, penalty: Penalty, gene: int) -> tuple[float, float]:
    """Load a gene into the first spare slot. Returns its loss gradient and its entry of Mv."""
    slot, first = free.size, free.first_gene
    column = free.columns[slot]
    free.genes[slot] = gene
    read_column(design, gene, column)
    free.own[slot], free.deviations[slot] = penalty.diagonal[gene], design.deviations[gene]
    pull = free.constant * total_value(free)
    if free.coupled:
        entries, signs, values = free.block[slot], free.signs, free.values
        scatter(penalty, gene, 1.0, free.scratch)
        gather(penalty, free.scratch, free.genes[first : slot + 1], entries[first:])
        clear(penalty, gene, free.scratch)
        free.own[slot] = entries[slot]
        for other in range(first, slot):
            entries[other] *= orientation(free.l1, signs[other])
            pull += entries[other] * values[other]
    if free.correlation > 0:
        image = np.empty(len(column))
        row_dots(free.moments, len(column), len(column), column, image)
        product = dot(column, image, len(column)) * inverse_variance(free.deviations[slot])
        pull -= free.correlation * product
    free.slopes[slot], free.pulls[slot] = dot(column, free.residuals, len(column)), pull
    return free.slopes[slot], pull


@kernel
def commit_gene(free: FreeSet, sign: float) -> None:
    """Make the staged gene a member, at value zero."""
    slot = free.size
    free.size += 1
    free.slot_of[free.genes[slot]] = slot
    free.signs[slot], free.values[slot] = sign, 0.0
    columns, block, oriented = free.columns, free.block, orientation(free.l1, sign)
    for i in range(columns.shape[1]):
        columns[slot, i] *= sign
    free.slopes[slot] *= sign
    free.pulls[slot] *= oriented
    if free.coupled:
        block[slot, slot] = 0.0
        for other in range(slot):
            block[slot, other] *= oriented
            block[other, slot] = block[slot, other]


@kernel
def remove_slot(free: FreeSet, slot: int) -> None:
    """Drop a gene whose value is zero. The last gene takes its slot."""
    last = free.size = free.size - 1
    free.slot_of[free.genes[last]] = slot
    free.slot_of[free.genes[slot]] = -1
    free.genes[slot] = free.genes[last]
    for by_slot in (free.signs, free.values, free.own, free.pulls, free.slopes, free.deviations):
        by_slot[slot] = by_slot[last]
    copy(free.columns[last], free.columns[slot], len(free.margins))
    if free.coupled:
        block = free.block
        for other in range(last):
            block[slot, other] = block[other, slot] = block[last, other]
        block[slot, slot] = 0.0


@kernel
def multiply_penalty(free: FreeSet, vector: Vector, out: Vector) -> None:
    """``out = Q @ vector``."""
    own, coupled = free.own, free.coupled
    if coupled:
        row_dots(free.block, free.size, free.size, vector, out)
    total = 0.0
    for slot in range(free.first_gene, free.size):
        total += vector[slot]
    total *= free.constant
    for slot in range(free.first_gene, free.size):
        out[slot] = (out[slot] if coupled else 0.0) + own[slot] * vector[slot] + total
    if free.correlation > 0:
        columns, deviations, work = free.columns[: free.size], free.deviations, np.empty(free.size)
        for slot in range(free.size):
            work[slot] = vector[slot] * inverse_variance(deviations[slot])
        free.last_moments = moments_of(columns, work, free.loss.weights)
        quadratic_forms(columns, free.last_moments, work)
        for slot in range(free.size):
            out[slot] -= free.correlation * work[slot] * inverse_variance(deviations[slot])


@kernel
def move(
    free: FreeSet, length: float, direction: Vector, pull_shift: Vector, margin_shift: Vector
) -> None:
    """Add ``length`` times the direction that Q last multiplied. Leaves the residuals stale."""
    add_multiple(length, direction, free.values, free.size)
    add_multiple(length, pull_shift, free.pulls, free.size)
    add_multiple(length, margin_shift, free.margins, len(margin_shift))
    moments, shift = free.moments, free.last_moments
    for row in range(len(moments)):
        for i in range(len(moments)):
            moments[row, i] += length * shift[row, i]


@kernel
def update_residuals(free: FreeSet) -> None:
    free.chi_square = differentiate(
        free.loss, free.margins, free.residuals, free.curvatures, free.carries
    )


@kernel
def update_slopes(free: FreeSet) -> None:
    row_dots(free.columns, free.size, len(free.margins), free.residuals, free.slopes)


@kernel
def slope_noise(free: FreeSet) -> float:
    """The slope, for a column of unit variance, that cannot be told from zero."""
    total = 1e-9
    for residual in free.residuals:
        total += abs(residual)
    return 4e-11 * total


@kernel
def fit_unpenalized(free: FreeSet) -> None:
    """Bring the intercept and covariates to their optimum, as the certificate assumes."""
    count, n_samples = free.first_gene, len(free.margins)
    columns, margins, residuals = free.columns, free.margins, free.residuals
    step, shift, hessian = np.empty(count), np.empty(n_samples), np.empty((count, count))
    for _ in range(200):
        update_residuals(free)
        row_dots(columns, count, n_samples, residuals, step)
        noise = slope_noise(free)
        if math.sqrt(dot(step, step, count)) <= noise / 4:
            return
        for slot in range(count):
            step[slot] = -step[slot]
            multiply_hessian(free.curvatures, free.carries, columns[slot], shift)
            row_dots(columns, count, n_samples, shift, hessian[slot])
            hessian[slot, slot] += 1e-12 * hessian[slot, slot] + noise / 40
        factorize(hessian, hessian)
        solve(hessian, count, step)
        combine_rows(columns, count, step, shift)
        approach = largest_approach(free.kind, margins, shift)
        damping = math.log1p(approach) / approach if approach > 0 else 1.0  # Always descends.
        add_multiple(damping, step, free.values, count)
        add_multiple(damping, shift, margins, n_samples)
    update_residuals(free)
