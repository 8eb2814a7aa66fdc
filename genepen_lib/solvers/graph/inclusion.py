"""What each gene's neighbours say about its belonging to a module, by belief propagation.

The prior grows a module as a forest. It starts from a few roots, and a member j recruits its
neighbour i with odds ``rate × weight / (degree_j^a × degree_i^b)``. A member pays for the
neighbours that it does not recruit, so a hub is favoured only if its neighbours carry signal.
The rate and both exponents are fitted to the data between sweeps.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from ...arrays import Floats
from ..compiled import entry_point
from .wiring import Wiring

# The prior's module size hardly moves the order of the genes. Its roots bridge missing edges.
_MODULE_SIZE, _ROOTS = 40, 5
SWEEPS = 10
_FIRST_EXPONENT = 0.3
_EXPONENT_PRECISION = 3.0  # Of a normal prior about the first exponent.
_LEAST_SHIFT = 2.0
_LOG_ODDS_LIMIT = 100.0


def network_support(wiring: Wiring, z: Floats, n_sweeps: int = SWEEPS) -> Floats:
    """What the rest of the network adds to each gene's log odds, from z-scores of either sign."""
    size = min(_MODULE_SIZE, max(len(z) // 4, 1))
    log_ratios = _leading_log_ratios(z, size)
    own_log_odds = log_ratios + np.log(size / len(z))
    probabilities = expit(own_log_odds)

    degrees, log_degrees = wiring.degrees, wiring.log_degrees
    edges = wiring.indptr, wiring.edge_numbers, wiring.weights
    messages = np.empty(len(wiring.weights), np.float32)
    recruiter_exponent = recruit_exponent = _FIRST_EXPONENT
    size_correction = 0.0
    for sweep in range(n_sweeps):
        # Many roots at first let modules take hold anywhere, before they have to compete.
        root_share = max(_ROOTS / _MODULE_SIZE, 0.35 * 0.7 ** (sweep * SWEEPS / n_sweeps))
        appeal = np.exp(-recruit_exponent * log_degrees)
        pull = np.exp(-recruiter_exponent * log_degrees)
        within_reach = wiring.neighbour_sums(-recruit_exponent)
        rate = (1 - root_share) * probabilities.sum() / (probabilities @ (pull * within_reach) + 1)
        pull *= rate
        expected_recruits = pull * within_reach
        fields = np.exp(
            log_ratios + size_correction - degrees * np.log1p(expected_recruits / degrees)
        )
        if sweep == 0:
            _start(
                wiring.indptr,
                wiring.n_earlier,
                wiring.weights,
                appeal,
                probabilities * pull,
                messages,
            )
        probabilities, offers, recruited, recruits = _sweep(
            *edges, messages, degrees.max(), fields, pull, appeal, root_share * size / len(z)
        )
        size_correction += 0.3 * np.log(size / probabilities.sum())
        if n_sweeps // 5 <= sweep < n_sweeps - 1:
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
def _start(
    indptr: NDArray,
    n_earlier: NDArray,
    weights: NDArray,
    as_recruit: Floats,
    as_recruiter: Floats,
    messages: NDArray,
) -> None:
    """Each edge's first message comes from its later gene."""
    at = 0
    for gene in range(len(as_recruit)):
        first, recruit, recruiter = np.int64(indptr[gene]), as_recruit[gene], as_recruiter[gene]
        for i in range(n_earlier[gene]):
            messages[np.uint64(at + 2 * i)] = weights[np.uint64(first + i)] * recruit
            messages[np.uint64(at + 2 * i + 1)] = weights[np.uint64(first + i)] * recruiter
        at += 2 * n_earlier[gene]


@entry_point
def _sweep(
    indptr: NDArray,
    numbers: NDArray,
    weights: NDArray,
    messages: NDArray,
    most_neighbours: int,
    fields: Floats,
    pull: Floats,
    appeal: Floats,
    root_odds: float,
) -> tuple[Floats, Floats, Floats, Floats]:
    """Let every gene in turn replace the message on each of its edges by its answer.

    A message is two odds: that its sender is the receiver's recruit (without the receiver's pull),
    and its recruiter (without its appeal). Returns each gene's probability of being a member, the
    summed odds of its possible recruiters, its probability of being recruited, and its expected
    number of recruits.
    """
    n = len(fields)
    member, offers, recruited, recruits = np.empty(n), np.empty(n), np.empty(n), np.empty(n)
    shares, offered = np.empty(most_neighbours), np.empty(most_neighbours)
    own = np.empty(2 * most_neighbours, np.float32)
    pairs, own_pairs = messages.view(np.uint64), own.view(np.uint64)
    one, two = np.uint64(1), np.uint64(2)
    for gene in range(n):
        first, degree = np.uint64(indptr[gene]), np.uint64(indptr[gene + 1] - indptr[gene])
        own_pull, own_appeal = pull[gene], appeal[gene]
        # Scattered reads and writes have their own loops, so that the other two are vectorised.
        for i in range(degree):
            own_pairs[i] = pairs[numbers[first + i]]
        subtrees, entries = 1.0, root_odds
        for i in range(degree):
            either = 1 + own_pull * own[two * i]
            subtrees *= either
            shares[i] = 1 / either
            offered[i] = own[two * i + one] * own_appeal * shares[i]
            entries += offered[i]
        reluctance = 1 / (max(fields[gene], 1e-100) * min(subtrees, 1e100))
        total = 0.0
        for i in range(degree):
            other_entries = max(entries - offered[i], root_odds)
            odds = weights[first + i] * shares[i] / (reluctance + shares[i] * other_entries)
            total += (1 - shares[i]) * other_entries
            own[two * i] = odds * own_appeal
            own[two * i + one] = odds * other_entries * own_pull
        for i in range(degree):
            pairs[numbers[first + i]] = own_pairs[i]
        scale = 1 / (reluctance + entries)
        member[gene], recruits[gene] = entries * scale, total * scale
        offers[gene] = entries - root_odds
        recruited[gene] = offers[gene] * scale
    return member, offers, recruited, recruits
