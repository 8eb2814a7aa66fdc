"""Find the genes outside the free set that break the optimality conditions.

Every filter errs on the safe side, so a gene that it passes over cannot be such a gene.
"""

import math

import numpy as np

from ..compiled import Indices, Matrix, Matrix32, Vector, Vector32, kernel, record
from .certificate import demand_and_price
from .correlation import rough_products
from .design import Design
from .free_set import FreeSet, orientation, total_value
from .linalg import combine_rows, copy, dot, row_dots
from .quadratic import Penalty, clear, gather, scatter

_MAX_REFERENCES = 8
_NEAR = 0.9  # Genes whose demand is this share of their price are watched between full checks.
_SINGLE_PRECISION = 1.2e-7
_BLOCK = 256  # Terms that are added in single precision, so that a long sum keeps its digits


@record
class Screen:
    """Residuals along a path stay near a few directions. With all genes' gradients stored for
    those, Cauchy–Schwarz bounds the gradient for a new residual at a fraction of the cost."""

    n_references: int
    references: Matrix  # Orthonormal.
    gradients: Matrix32  # ``design.directions`` times each reference.
    debt: int  # Dot products spent on genes that a closer reference would have ruled out.
    unit: Vector32  # The residuals at unit length.
    norm: float
    lengths: Vector32
    bounds: Vector32
    reliefs: Vector32  # How much the selected genes can lower each price; zero between uses.
    n_watched: int
    watched: Indices


@kernel
def make_screen(design: Design) -> Screen:
    n_genes, n_samples = design.directions.shape
    screen = Screen()
    screen.n_references = screen.debt = screen.n_watched = 0
    screen.references = np.empty((_MAX_REFERENCES, n_samples))
    screen.gradients = np.empty((_MAX_REFERENCES, n_genes), dtype=np.float32)
    screen.unit, screen.norm = np.empty(n_samples, dtype=np.float32), 0.0
    screen.lengths = np.empty(n_genes, dtype=np.float32)
    copy(design.lengths, screen.lengths, n_genes)
    screen.bounds = np.empty(n_genes, dtype=np.float32)
    screen.reliefs = np.zeros(n_genes, dtype=np.float32)
    screen.watched = np.empty(n_genes, dtype=np.int64)
    return screen


@kernel
def watch_all(
    screen: Screen, free: FreeSet, design: Design, penalty: Penalty, alpha: float
) -> None:
    """Watch every gene that is over its price, and most that are near it."""
    _normalize_residuals(screen, free)
    n_genes = len(screen.bounds)
    floor = _lowest_price(free, penalty, alpha) / screen.norm
    _add_reliefs(screen, free, penalty, 2 * alpha / screen.norm)
    count = _shortlist(screen, floor) if screen.n_references else n_genes
    screen.debt += count - screen.n_watched
    if screen.n_references == 0 or screen.debt > n_genes // 4:
        count = _shortlist(screen, floor) if _refresh(screen, design) else count
    watched, reliefs, rounding = screen.watched, screen.reliefs, _rounding(screen)
    kept, unit, directions = 0, screen.unit, design.directions
    slot_of, lengths = free.slot_of, design.lengths
    for position in range(count):
        gene = watched[position]
        if slot_of[gene] < 0:
            bound = (abs(_cosine(unit, directions, gene)) + rounding) * lengths[gene]
            if bound + reliefs[gene] > _NEAR * floor:
                watched[kept] = gene
                kept += 1
    screen.n_watched = kept
    if len(penalty.data):
        reliefs.fill(0)


@kernel
def assess_watched(
    screen: Screen, free: FreeSet, design: Design, penalty: Penalty, alpha: float
) -> tuple[Vector, Vector]:
    """Upper bounds on |demand| and lower bounds on price, off by no more than rounding, for the
    genes that stay watched."""
    _normalize_residuals(screen, free)
    watched = screen.watched[: screen.n_watched]
    genes, values = free.genes[free.first_gene : free.size], free.values[free.first_gene :]
    pulls, demands, prices = np.zeros(len(watched)), np.empty(len(watched)), np.empty(len(watched))
    if len(penalty.data):
        signs = free.signs[free.first_gene :]
        for position, gene in enumerate(genes):
            amount = values[position] * orientation(free.l1, signs[position])
            scatter(penalty, gene, amount, free.scratch)
        gather(penalty, free.scratch, watched, pulls)
        for gene in genes:
            clear(penalty, gene, free.scratch)
    total, rounding = total_value(free), _rounding(screen)
    if penalty.correlation > 0 and total > 0:
        products = rough_products(design, free.moments, total, watched)
        error = total * _SINGLE_PRECISION * (2 * len(screen.unit) + 8)
        for position in range(len(watched)):
            pulls[position] -= penalty.correlation * (products[position] + error)
    kept, unit, directions = 0, screen.unit, design.directions
    slot_of, lengths = free.slot_of, design.lengths
    for position in range(len(watched)):
        gene = watched[position]
        scale = lengths[gene] * screen.norm
        slope = _cosine(unit, directions, gene) * scale
        pull = pulls[position] + penalty.constant * total
        demand, price = demand_and_price(penalty.l1, alpha, slope, pull)
        demand = abs(demand) + rounding * scale
        if demand > _NEAR * price and slot_of[gene] < 0:
            watched[kept], demands[kept], prices[kept] = gene, demand, price
            kept += 1
    screen.n_watched = kept
    return demands[:kept], prices[:kept]


@kernel
def _rounding(screen: Screen) -> float:
    """Bounds the error of ``_cosine``."""
    return _SINGLE_PRECISION * (min(len(screen.unit), _BLOCK) + 2)


@kernel
def _normalize_residuals(screen: Screen, free: FreeSet) -> None:
    residuals, unit = free.residuals, screen.unit
    norm = screen.norm = max(math.sqrt(dot(residuals, residuals, len(unit))), 1e-300)
    for i in range(len(unit)):
        unit[i] = residuals[i] / norm


@kernel
def _cosine(unit: Vector32, directions: Matrix32, gene: int) -> float:
    total = 0.0
    for first in range(0, len(unit), _BLOCK):
        part = np.float32(0)
        for i in range(np.uint64(first), np.uint64(min(first + _BLOCK, len(unit)))):
            part += directions[gene, i] * unit[i]
        total += float(part)
    return total


@kernel
def _lowest_price(free: FreeSet, penalty: Penalty, alpha: float) -> float:
    """No gene outside the free set has a lower price, but for its relief."""
    total = total_value(free)
    pull = penalty.constant * total
    if penalty.correlation > 0:
        # (Rv)_j ≤ √(vᵀRv), and vᵀRv is what the correlations take off vᵀMv.
        taken = pull * total - dot(free.values, free.pulls, free.size)
        own, values = free.own, free.values
        for slot in range(free.first_gene, free.size):
            taken += own[slot] * values[slot] ** 2
        pull -= math.sqrt(penalty.correlation * (max(taken, 0.0) + 1e-10 * pull * total))
    return demand_and_price(penalty.l1, alpha, 0.0, pull)[1]


@kernel
def _add_reliefs(screen: Screen, free: FreeSet, penalty: Penalty, scale: float) -> None:
    """Bound what the sparse part of M does for the selected genes' neighbours. Of a squared S,
    only the terms S_jk (S_jj + S_kk) can be negative."""
    reliefs, diagonal = screen.reliefs, penalty.diagonal
    genes, values = free.genes, free.values
    indptr, indices, data = penalty.indptr, penalty.indices, penalty.data
    for slot in range(free.first_gene, free.size):
        gene = genes[slot]
        amount = scale * values[slot] * abs(penalty.link) * (1 + 1e-4)
        for entry in range(np.uint64(indptr[gene]), np.uint64(indptr[gene + 1])):
            other = np.uint64(indices[entry])
            factor = diagonal[gene] + diagonal[other] if penalty.squared else 1.0
            reliefs[other] += amount * abs(data[entry]) * factor


@kernel
def _project(screen: Screen) -> tuple[Vector, Vector]:
    """The residuals' coordinates in the references, and what those leave over."""
    count, n_samples = screen.n_references, len(screen.unit)
    remainder, coordinates = np.empty(n_samples), np.empty(count)
    explained = np.empty(n_samples)
    copy(screen.unit, remainder, n_samples)
    row_dots(screen.references, count, n_samples, remainder, coordinates)
    combine_rows(screen.references, count, coordinates, explained)
    for i in range(n_samples):
        remainder[i] -= explained[i]
    return coordinates, remainder


@kernel
def _refresh(screen: Screen, design: Design) -> bool:
    """Add a reference that completes the current residuals, unless the others nearly do."""
    screen.debt = 0
    if screen.n_references == _MAX_REFERENCES:
        screen.n_references = 0
    remainder = _project(screen)[1]
    norm = math.sqrt(dot(remainder, remainder, len(remainder)))
    if norm < 1e-3 and screen.n_references:
        return False
    single = np.empty(len(remainder), dtype=np.float32)
    for i in range(len(remainder)):
        single[i] = screen.references[screen.n_references, i] = remainder[i] / max(norm, 1e-300)
    np.dot(design.directions, single, screen.gradients[screen.n_references])
    screen.n_references += 1
    return True


@kernel
def _shortlist(screen: Screen, floor: float) -> int:
    """Put in ``watched`` the genes whose bound reaches ``floor``, and count them."""
    coordinates, remainder = _project(screen)
    unknown = math.sqrt(dot(remainder, remainder, len(remainder)))
    slack = np.float32(unknown + 3 * _SINGLE_PRECISION * (len(remainder) + 2 * _MAX_REFERENCES))
    single = np.empty(len(coordinates), dtype=np.float32)
    copy(coordinates, single, len(single))
    bounds, lengths, reliefs, watched = (
        screen.bounds,
        screen.lengths,
        screen.reliefs,
        screen.watched,
    )
    combine_rows(screen.gradients, len(single), single, bounds)
    for gene in range(len(bounds)):
        bounds[gene] = (abs(bounds[gene]) + slack) * lengths[gene] + reliefs[gene]
    threshold = np.float32((1 + _NEAR) / 2 * floor)
    count = 0
    for gene in range(len(bounds)):
        watched[np.uint64(count)] = gene
        count += bounds[gene] > threshold
    return count
