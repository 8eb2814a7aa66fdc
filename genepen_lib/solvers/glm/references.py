"""Every gene's slope, roughly but with a known error, from the design's codes.

Residuals along a path stay near a few directions. With all genes' slopes stored for those,
Cauchy–Schwarz bounds the slopes for a new residual at a fraction of the cost.
"""

import math

import numpy as np

from ..compiled import Codes, Matrix, Matrix32, Vector, Vector32, entry_point, kernel, record
from .design import LARGEST_CODE, Design
from .linalg import add_multiple, combine_rows, copy, dot, row_dots

SINGLE_PRECISION = 1.2e-7
_MOST = 8  # References
_BLOCK = 256  # Terms that are added in single precision, so that a long sum keeps its digits
_WHOLE_BLOCK = 1024  # Terms that are added as 32-bit integers


@record
class References:
    count: int
    directions: Matrix  # Nearly orthonormal. The bounds hold even if they are not.
    slopes: Matrix32  # Direction × gene
    lengths: Vector32  # By gene: at least its column's.
    errors: Vector32  # By gene: bounds the error in a rough slope for residuals of unit length.


@kernel
def make_references(design: Design) -> References:
    n_genes, n_samples = design.codes.shape
    known = References()
    known.count, known.directions = 0, np.empty((_MOST, n_samples))
    known.slopes = np.empty((_MOST, n_genes), dtype=np.float32)
    lengths, errors = np.empty(n_genes, dtype=np.float32), np.empty(n_genes, dtype=np.float32)
    of_codes = 0.51 * math.sqrt(n_samples)
    of_sums = SINGLE_PRECISION * (min(n_samples, _BLOCK) + 6 * _MOST)
    quanta, exact = design.quanta, design.lengths
    for gene in range(n_genes):
        errors[gene] = of_codes * quanta[gene] + of_sums * exact[gene]
        lengths[gene] = exact[gene] + errors[gene]
    known.lengths, known.errors = lengths, errors
    return known


@kernel
def code_dot(codes: Codes, gene: int, vector: Vector32) -> float:
    """A gene's rough slope, in its quanta."""
    total = 0.0
    for first in range(0, len(vector), _BLOCK):
        part = np.float32(0)
        for i in range(np.uint64(first), np.uint64(min(first + _BLOCK, len(vector)))):
            part += np.float32(codes[gene, i]) * vector[i]
        total += float(part)
    return total


@entry_point
def rough_slopes(codes: Codes, quanta: Vector, residuals: Vector32) -> Vector:
    """Every gene's, for Python."""
    slopes = np.empty(len(codes))
    for gene in range(len(codes)):
        slopes[gene] = code_dot(codes, gene, residuals) * quanta[gene]
    return slopes


@kernel
def bound_slopes(known: References, unit: Vector32, out: Vector32) -> None:
    """An upper bound on each gene's |slope|, for residuals of unit length."""
    coordinates, remainder = _project(known, unit)
    unknown = np.float32(_length(remainder))
    single = np.empty(len(coordinates), dtype=np.float32)
    copy(coordinates, single, len(single))
    combine_rows(known.slopes, len(single), single, out)
    lengths, errors = known.lengths, known.errors
    for gene in range(len(out)):
        out[gene] = abs(out[gene]) + unknown * lengths[gene] + errors[gene]


@kernel
def add_reference(known: References, design: Design, unit: Vector32) -> bool:
    """Add a direction that completes these residuals, unless the others nearly do.

    It is rounded to small whole numbers, whose products with the codes are quick and exact.
    """
    if known.count == _MOST:
        known.count = 0
    remainder = _project(known, unit)[1]
    n_samples = len(remainder)
    if _length(remainder) < 1e-3:
        return False
    heaviest = 0.0
    for first in range(0, n_samples, _WHOLE_BLOCK):
        weight = 0.0
        for value in remainder[first : first + _WHOLE_BLOCK]:
            weight += abs(value)
        heaviest = max(heaviest, weight)
    # Each whole number then fits in 16 bits, and each block's sum in 32.
    factor = min((2 * LARGEST_CODE - _WHOLE_BLOCK) / heaviest, LARGEST_CODE / _length(remainder))
    whole, direction = np.empty(n_samples, dtype=np.int16), known.directions[known.count]
    for i in range(n_samples):
        whole[i] = direction[i] = np.rint(remainder[i] * factor)
    scale = 1 / _length(direction)
    for i in range(n_samples):
        direction[i] *= scale
    slopes, codes, quanta = known.slopes[known.count], design.codes, design.quanta
    for gene in range(len(codes)):
        total = 0
        for first in range(0, n_samples, _WHOLE_BLOCK):
            part = np.int32(0)
            for i in range(np.uint64(first), np.uint64(min(first + _WHOLE_BLOCK, n_samples))):
                part = np.int32(part + np.int32(np.int32(codes[gene, i]) * np.int32(whole[i])))
            total += int(part)
        slopes[gene] = total * scale * quanta[gene]
    known.count += 1
    return True


@kernel
def _length(vector: Vector) -> float:
    return math.sqrt(dot(vector, vector, len(vector)))


@kernel
def _project(known: References, unit: Vector32) -> tuple[Vector, Vector]:
    """The residuals' coordinates in the directions, and what those leave over."""
    count, n_samples = known.count, len(unit)
    coordinates, change = np.zeros(count), np.empty(count)
    remainder, explained = np.empty(n_samples), np.empty(n_samples)
    copy(unit, remainder, n_samples)
    for _ in range(2):  # The second turn makes up for the directions' rounding.
        row_dots(known.directions, count, n_samples, remainder, change)
        combine_rows(known.directions, count, change, explained)
        add_multiple(1.0, change, coordinates, count)
        add_multiple(-1.0, explained, remainder, n_samples)
    return coordinates, remainder
