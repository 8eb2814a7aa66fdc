"""What each gene's neighbours say about its belonging to a module, by belief propagation.

The prior grows a module as a forest. It starts from a few roots, and a member j recruits its
neighbour i with odds ``rate × weight / (degree_j^a × degree_i^b)``. A member pays for the
neighbours that it does not recruit, so a hub is favoured only if its neighbours carry signal.
The rate and both exponents are fitted to the data between sweeps.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit, logit

from ...arrays import Floats
from ..compiled import entry_point

# The prior's module size hardly moves the order of the genes. Its roots bridge missing edges.
_MODULE_SIZE, _ROOTS = 40, 5
_SWEEPS = 10
_FIRST_EXPONENT = 0.3
_EXPONENT_PRECISION = 3.0  # Of a normal prior about the first exponent.
_LEAST_SHIFT = 2.0
_LOG_ODDS_LIMIT = 100.0


def network_support(adjacency: sparse.csr_array, z: Floats) -> Floats:
    """What the rest of the network adds to each gene's log odds, from z-scores of either sign."""
    size = min(_MODULE_SIZE, max(len(z) // 4, 1))
    log_ratios = _leading_log_ratios(z, size)
    own_log_odds = log_ratios + np.log(size / len(z))
    probabilities = expit(own_log_odds)

    # Transposing a symmetric matrix is the quickest way to sort its rows.
    graph = adjacency if adjacency.has_sorted_indices else adjacency.T.tocsr()
    indptr, weights = graph.indptr.astype(np.uint32), graph.data.astype(np.float32)
    indices = graph.indices.astype(np.uint32)
    reverse = _reverse_edges(indptr, indices)
    degrees = np.maximum(np.diff(graph.indptr), 1)
    log_degrees = np.log(degrees) - np.log(degrees).mean()
    messages = np.empty((graph.nnz, 2), np.float32)
    recruiter_exponent = recruit_exponent = _FIRST_EXPONENT
    size_correction = 0.0
    for sweep in range(_SWEEPS):
        # Many roots at first let modules take hold anywhere, before they have to compete.
        root_share = max(_ROOTS / _MODULE_SIZE, 0.35 * 0.7**sweep)
        appeal = np.exp(-recruit_exponent * log_degrees)
        pull = np.exp(-recruiter_exponent * log_degrees)
        within_reach = _neighbour_sums(indptr, indices, weights, appeal)
        rate = (1 - root_share) * probabilities.sum() / (probabilities @ (pull * within_reach) + 1)
        pull *= rate
        expected_recruits = pull * within_reach
        fields = np.exp(
            log_ratios + size_correction - degrees * np.log1p(expected_recruits / degrees)
        )
        if sweep == 0:
            messages[:, 0] = weights * appeal.astype(np.float32).take(indices)
            messages[:, 1] = weights * (probabilities * pull).astype(np.float32).take(indices)
        probabilities, offers, recruited, recruits = _sweep(
            indptr, reverse, weights, messages, fields, pull, appeal, root_share * size / len(z)
        )
        size_correction += 0.3 * np.log(size / probabilities.sum())
        if 2 <= sweep < _SWEEPS - 1:
            exposure = offers * (1 - probabilities) + recruited
            recruit_exponent = _refit(recruit_exponent, recruited, exposure, log_degrees)
            recruiter_exponent = _refit(
                recruiter_exponent, recruits, probabilities * expected_recruits, log_degrees
            )
    # A probability near 1 has no digits left to show the network's part.
    return np.where(
        probabilities < 1 - 1e-9, logit(probabilities.clip(1e-12, 1 - 1e-9)) - own_log_odds, 0
    )


def log_likelihood_ratios(z: Floats, shift: float) -> Floats:
    """Of a shift of either sign, against none."""
    strength = np.abs(z)
    return shift * (strength - shift / 2) + np.log(0.5 + 0.5 * np.exp(-2 * shift * strength))


def _leading_log_ratios(z: Floats, size: int) -> Floats:
    """``log_likelihood_ratios``, with the shift taken from the leading genes.

    Where thousands of genes differ, all ratios are lowered until only about ``size`` stand out.
    """
    strength = np.abs(z)
    leaders = np.argpartition(-strength, size - 1)[:size]
    shift = max(strength[leaders].mean() - 1, _LEAST_SHIFT)  # 1 offsets the winner's curse.
    log_ratios = log_likelihood_ratios(z, shift)
    log_ratios -= max(log_ratios[leaders].min() - np.log(len(z) / size), 0)
    return np.clip(log_ratios, -_LOG_ODDS_LIMIT, _LOG_ODDS_LIMIT)


def _refit(exponent: float, counts: Floats, exposure: Floats, log_degrees: Floats) -> float:
    """One Newton step of a Poisson regression of the counts on log degree."""
    shares = exposure / (exposure.sum() + np.finfo(float).tiny)
    centred = log_degrees - shares @ log_degrees
    slope = counts @ centred + _EXPONENT_PRECISION * (exponent - _FIRST_EXPONENT)
    curvature = counts.sum() * (shares @ centred**2) + _EXPONENT_PRECISION
    return float(np.clip(exponent - slope / curvature, -1, 3))


@entry_point
def _reverse_edges(indptr: NDArray, indices: NDArray) -> NDArray:
    """Where each edge's opposite direction is stored, in a symmetric matrix with sorted rows."""
    cursor, reverse = indptr.copy(), np.empty_like(indices)
    for edge, gene in enumerate(indices):
        reverse[edge] = cursor[gene]
        cursor[gene] += 1
    return reverse


@entry_point
def _neighbour_sums(indptr: NDArray, indices: NDArray, weights: NDArray, values: Floats) -> Floats:
    """The sparse product, on narrower types than SciPy's."""
    sums = np.empty(len(values))
    for gene in range(len(values)):
        total = 0.0
        for edge in range(indptr[gene], indptr[gene + 1]):
            total += weights[edge] * values[indices[edge]]
        sums[gene] = total
    return sums


@entry_point
def _sweep(
    indptr: NDArray,
    reverse: NDArray,
    weights: NDArray,
    messages: NDArray,
    fields: Floats,
    pull: Floats,
    appeal: Floats,
    root_odds: float,
) -> tuple[Floats, Floats, Floats, Floats]:
    """Update every gene's outgoing messages in place.

    A gene's row of ``messages`` holds, for each neighbour, the odds that the neighbour is its
    recruit (without the gene's own pull) and its recruiter (without its appeal). Returns each
    gene's probability of being a member, the summed odds of its possible recruiters, its
    probability of being recruited, and its expected number of recruits.
    """
    n = len(fields)
    member, offers, recruited, recruits = np.empty(n), np.empty(n), np.empty(n), np.empty(n)
    unused = np.empty(np.diff(indptr).max())
    for gene in range(n):
        first, last = indptr[gene], indptr[gene + 1]
        own_pull, own_appeal = pull[gene], appeal[gene]
        subtrees, entries = 1.0, root_odds
        for edge in range(first, last):
            either = 1 + own_pull * messages[edge, 0]
            subtrees *= either
            unused[edge - first] = 1 / either
            entries += own_appeal * messages[edge, 1] * unused[edge - first]
        reluctance = 1 / (max(fields[gene], 1e-100) * min(subtrees, 1e100))
        total = 0.0
        for edge in range(first, last):
            share = unused[edge - first]
            other_entries = max(entries - own_appeal * messages[edge, 1] * share, root_odds)
            odds = weights[edge] * share / (reluctance + share * other_entries)
            total += (1 - share) * other_entries
            messages[reverse[edge], 0] = odds * own_appeal
            messages[reverse[edge], 1] = odds * other_entries * own_pull
        scale = 1 / (reluctance + entries)
        member[gene], recruits[gene] = entries * scale, total * scale
        offers[gene] = entries - root_odds
        recruited[gene] = offers[gene] * scale
    return member, offers, recruited, recruits
