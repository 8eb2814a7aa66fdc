"""Find the genes outside the free set that break the optimality conditions.

Every filter errs on the safe side, so a gene that it passes over cannot be such a gene.
"""

import math

import numpy as np

from ..compiled import Indices, Vector, Vector32, kernel, record
from .certificate import demand_and_price
from .correlation import bound_products
from .design import Design
from .free_set import FreeSet, orientation, total_value
from .linalg import dot
from .quadratic import Penalty, clear, gather, scatter
from .references import References, add_reference, bound_slopes, code_dot, make_references

_NEAR = 0.9  # Genes whose demand is this share of their price are watched between full checks.


@record
class Screen:
    """The genes that are near their price, and what is needed to find them."""

    alpha: float  # At which all genes were last seen
    references: References
    debt: int  # Dot products spent on genes that a closer reference would have ruled out.
    unit: Vector32  # The residuals at unit length.
    norm: float
    bounds: Vector32
    reliefs: Vector32  # How much the selected genes can lower each price; zero between uses.
    n_watched: int
    watched: Indices


@kernel
def make_screen(design: Design) -> Screen:
    n_genes, n_samples = design.codes.shape
    screen = Screen()
    screen.references = make_references(design)
    screen.alpha, screen.debt, screen.n_watched = math.inf, 0, 0
    screen.unit, screen.norm = np.empty(n_samples, dtype=np.float32), 0.0
    screen.bounds = np.empty(n_genes, dtype=np.float32)
    screen.reliefs = np.zeros(n_genes, dtype=np.float32)
    screen.watched = np.empty(n_genes + 1, dtype=np.int64)
    return screen


@kernel
def watch_all(
    screen: Screen, free: FreeSet, design: Design, penalty: Penalty, alpha: float
) -> None:
    """Watch every gene that is over its price, and most that are near it."""
    _normalize_residuals(screen, free)
    n_genes, screen.alpha = len(screen.bounds), alpha
    floor = _lowest_price(free, penalty, alpha) / screen.norm
    _add_reliefs(screen, free, penalty, 2 * alpha / screen.norm)
    count = _shortlist(screen, floor)
    screen.debt += count - screen.n_watched
    if screen.references.count == 0 or screen.debt > n_genes // 4:
        screen.debt = 0
        if add_reference(screen.references, design, screen.unit):
            count = _shortlist(screen, floor)
    watched, reliefs, errors = screen.watched, screen.reliefs, screen.references.errors
    kept, unit, codes, quanta, slot_of = 0, screen.unit, design.codes, design.quanta, free.slot_of
    for position in range(count):
        gene = watched[position]
        if slot_of[gene] < 0:
            bound = abs(code_dot(codes, gene, unit)) * quanta[gene] + errors[gene]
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
    total = total_value(free)
    if penalty.correlation > 0 and total > 0:
        products = bound_products(design, free.moments, total, watched)
        for position in range(len(watched)):
            pulls[position] -= penalty.correlation * products[position]
    kept, unit, codes, quanta = 0, screen.unit, design.codes, design.quanta
    slot_of, errors, norm = free.slot_of, screen.references.errors, screen.norm
    for position in range(len(watched)):
        gene = watched[position]
        slope = code_dot(codes, gene, unit) * quanta[gene] * norm
        pull = pulls[position] + penalty.constant * total
        demand, price = demand_and_price(penalty.l1, alpha, slope, pull)
        demand = abs(demand) + errors[gene] * norm
        if demand > _NEAR * price and slot_of[gene] < 0:
            watched[kept], demands[kept], prices[kept] = gene, demand, price
            kept += 1
    screen.n_watched = kept
    return demands[:kept], prices[:kept]


@kernel
def _normalize_residuals(screen: Screen, free: FreeSet) -> None:
    residuals, unit = free.residuals, screen.unit
    norm = screen.norm = max(math.sqrt(dot(residuals, residuals, len(unit))), 1e-300)
    for i in range(len(unit)):
        unit[i] = residuals[i] / norm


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
def _shortlist(screen: Screen, floor: float) -> int:
    """Put in ``watched`` the genes whose bound reaches ``floor``, and count them."""
    bounds, reliefs, watched = screen.bounds, screen.reliefs, screen.watched
    bound_slopes(screen.references, screen.unit, bounds)
    threshold = np.float32((1 + _NEAR) / 2 * floor)
    count = 0
    flags = np.zeros(-(-len(bounds) // 8) * 8, dtype=np.uint8)
    for gene in range(len(bounds)):
        flags[gene] = bounds[gene] + reliefs[gene] > threshold
    for word, any_flags in enumerate(flags.view(np.uint64)):  # Most hold none.
        if any_flags:
            for gene in range(np.uint64(8 * word), np.uint64(8 * word + 8)):
                watched[np.uint64(count)] = gene
                count += flags[gene]
    return count
