"""A factored Hessian that is kept over many Newton steps, and follows the free set's changes."""

import math

import numpy as np

from ..compiled import Indices, Matrix, Vector, kernel, record
from .free_set import FreeSet
from .linalg import (
    add_outer,
    combine_rows,
    copy,
    delete_position,
    dot,
    factorize,
    product,
    row_dots,
    row_products,
    solve,
    solve_lower,
)
from .loss import multiply_root, multiply_transposed_root

# Shares of the diagonal that are added to it, so that duplicate genes can be factored. They
# change the steps, not the point that the steps lead to.
_RIDGE = 1e-10
_RIDGE_BY_SAMPLES = 1e-6
_TINY = 1e-100
_CACHED_VALUES = 2**15


@record
class Preconditioner:
    """The Hessian on the free set, at the curvatures and α of the last ``rebuild``.

    With far more genes than samples it is factored ``by_samples``: Woodbury's identity on
    diag(ridges) + AᵀA, where A has a row per sample and one for the penalty's constant. That
    leaves out the penalty's block, and both forms leave out its correlations. Conjugate steps
    make up for them.
    """

    by_samples: bool
    valid: bool
    debt: float  # Work lost to a stale factor, in Newton steps.
    size: int
    slots: Indices  # The free set's slot at each position.
    ridges: Vector  # By position.
    upper: Matrix
    roots: Vector  # With ``carries``, the root of the loss's Hessian.
    carries: Vector
    strength: float  # 2α.
    by_position: Vector
    by_slot: Vector
    by_sample: Vector


@kernel
def make_preconditioner(capacity: int, n_samples: int, n_carries: int) -> Preconditioner:
    factor = Preconditioner()
    factor.by_samples = factor.valid = False
    factor.debt, factor.size, factor.strength = 0.0, 0, 0.0
    factor.slots, factor.ridges = np.empty(capacity, dtype=np.int64), np.empty(capacity)
    factor.upper = np.empty((capacity, capacity))  # By samples, it is smaller still.
    factor.roots, factor.by_sample = np.empty(n_samples), np.empty(n_samples + 1)
    factor.by_position, factor.by_slot = np.empty(capacity), np.empty(capacity)
    factor.carries = np.empty(n_carries)
    return factor


@kernel
def is_stale(factor: Preconditioner, free: FreeSet, alpha: float) -> bool:
    """Whether the steps that an old factor wastes cost more than a new one."""
    if not (factor.valid and factor.by_samples):
        return not factor.valid or factor.debt > 1 + min(free.size, 2 * len(free.margins)) / 10
    # A step that multiplies by the correlations costs as much as a factor.
    steps_worth = 1.5 if free.correlation > 0 else 1 + len(free.margins) / 15
    return factor.debt > steps_worth or not alpha < factor.strength < 4 * alpha


@kernel
def rebuild(factor: Preconditioner, free: FreeSet, alpha: float, by_samples: bool) -> None:
    size, n_samples = free.size, len(free.margins)
    factor.by_samples, factor.valid, factor.debt = by_samples, True, 0.0
    factor.size, factor.strength = size, 2 * alpha
    roots = factor.roots
    for i in range(n_samples):
        roots[i] = math.sqrt(free.curvatures[i])
    copy(free.carries, factor.carries, len(factor.carries))
    rows = np.empty((size, n_samples + 1))
    for slot in range(size):
        factor.slots[slot] = slot
        factor.ridges[slot] = _column_of_a(factor, free, slot, rows[slot])
    if by_samples:
        matrix = product(rows.T, rows)
        for i in range(n_samples + 1):
            matrix[i, i] += 1.0
    else:
        matrix = row_products(rows)
        block, strength, ridges = free.block, factor.strength, factor.ridges
        for slot in range(size):
            matrix[slot, slot] += ridges[slot]
            if free.coupled:
                for other in range(size):
                    matrix[slot, other] += strength * block[slot, other]
    factorize(matrix, factor.upper)


@kernel
def _column_of_a(factor: Preconditioner, free: FreeSet, slot: int, out: Vector) -> float:
    """Write the slot's column of A (over √ridge, if by samples), and return its ridge."""
    n_samples = len(factor.roots)
    multiply_root(factor.roots, factor.carries, free.columns[slot], out)
    out[n_samples] = math.sqrt(factor.strength * free.constant) if slot >= free.first_gene else 0.0
    own = factor.strength * free.own[slot]
    diagonal = dot(out, out, n_samples + 1) + own + _TINY
    if not factor.by_samples:
        return own + _RIDGE * diagonal
    ridge = max(own, _RIDGE_BY_SAMPLES * diagonal)
    scale = 1 / math.sqrt(ridge)
    for i in range(n_samples + 1):
        out[i] *= scale
    return ridge


@kernel
def append(factor: Preconditioner, free: FreeSet) -> None:
    """Take in the free set's new genes, which follow the ones that the factor has."""
    first, size, n_samples = factor.size, free.size, len(factor.roots)
    if not factor.valid or first == size:
        return
    factor.size, upper, slots, entries = size, factor.upper, factor.slots, factor.by_position
    columns, diagonals = np.empty((size - first, n_samples + 1)), np.empty(size - first)
    for new, slot in enumerate(range(first, size)):
        column, slots[slot] = columns[new], slot
        factor.ridges[slot] = _column_of_a(factor, free, slot, column)
        if factor.by_samples:
            add_outer(upper, np.int64(0), n_samples + 1, column, 1.0)
        else:
            diagonals[new] = dot(column, column, n_samples + 1) + factor.ridges[slot]
            multiply_transposed_root(factor.roots, factor.carries, column)
    if factor.by_samples:
        return
    # A block of old columns meets all the new ones while it is in the cache.
    products, height = np.empty((len(columns), size)), 4 * (1 + _CACHED_VALUES // (4 * n_samples))
    for top in range(0, size, height):
        for new in range(len(columns)):
            count = max(min(height, first + new - top), 0)
            row_dots(free.columns[top:], count, n_samples, columns[new], products[new, top:])
    block, first_gene, constant = free.block, free.first_gene, free.constant
    for new, slot in enumerate(range(first, size)):
        for other in range(first_gene, slot):
            entry = constant + (block[slot, other] if free.coupled else 0.0)
            products[new, other] += factor.strength * entry
        for position in range(slot):
            entries[position] = products[new, slots[position]]
        solve_lower(upper, slot, entries)
        for position in range(slot):
            upper[position, slot] = entries[position]
        remainder = diagonals[new] - dot(entries, entries, slot)
        upper[slot, slot] = math.sqrt(max(remainder, _RIDGE * diagonals[new]))


@kernel
def position_of(factor: Preconditioner, slot: int) -> int:
    """Where a slot is in the factor; -1 if it is not."""
    slots = factor.slots
    for position in range(factor.size - 1, -1, -1):
        if slots[position] == slot:
            return position
    return -1


@kernel
def exclude(factor: Preconditioner, free: FreeSet, position: int) -> None:
    """Leave out one position: ``apply`` gives its slot zero from now on."""
    if factor.by_samples:
        _column_of_a(factor, free, factor.slots[position], factor.by_sample)
        if not add_outer(factor.upper, np.int64(0), len(factor.by_sample), factor.by_sample, -1.0):
            factor.valid = False
    else:
        delete_position(factor.upper, factor.size, position, factor.by_position)
    factor.size -= 1
    after = factor.size - position
    copy(factor.slots[position + 1 :], factor.slots[position:], after)
    copy(factor.ridges[position + 1 :], factor.ridges[position:], after)


@kernel
def apply(factor: Preconditioner, free: FreeSet, vector: Vector, out: Vector) -> None:
    """``out = Hessian⁻¹ @ vector``, both by slot."""
    slots, work, size = factor.slots, factor.by_position, factor.size
    for slot in range(free.size):
        out[slot] = 0.0
    if factor.by_samples:
        complete(factor, free, vector, out)
        return
    for position in range(size):
        work[position] = vector[slots[position]]
    solve(factor.upper, size, work)
    for position in range(size):
        out[slots[position]] = work[position]


@kernel
def complete(factor: Preconditioner, free: FreeSet, vector: Vector, out: Vector) -> None:
    """``apply`` by samples, where the excluded slots move by what ``out`` holds for them."""
    slots, size = factor.slots, factor.size
    roots, ridges, image, back = factor.roots, factor.ridges, factor.by_sample, factor.by_slot
    n_samples, first_gene = len(roots), free.first_gene
    root_of_constant = math.sqrt(factor.strength * free.constant)
    for position in range(size):
        out[slots[position]] = vector[slots[position]] / ridges[position]
    combine_rows(free.columns, free.size, out, image)
    total = 0.0
    for slot in range(first_gene, free.size):
        total += out[slot]
    image[n_samples] = root_of_constant * total
    multiply_root(roots, factor.carries, image, image)
    solve(factor.upper, n_samples + 1, image)
    multiply_transposed_root(roots, factor.carries, image)
    row_dots(free.columns, free.size, n_samples, image, back)
    for position in range(size):
        slot = slots[position]
        shared = root_of_constant * image[n_samples] if slot >= first_gene else 0.0
        out[slot] -= (back[slot] + shared) / ridges[position]
