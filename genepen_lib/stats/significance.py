"""Tail probabilities of overlaps and sums of squares, and their correction for multiple testing."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import gammaln, ndtr


def false_discovery_rates(p_values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Benjamini–Hochberg adjusted p-values. NaN marks a test that was not made."""
    from statsmodels.stats.multitest import fdrcorrection

    tested = ~np.isnan(p_values)
    rates = np.full(len(p_values), np.nan)
    rates[tested] = fdrcorrection(p_values[tested])[1]
    return rates


def overlap_p_values(
    overlaps: ArrayLike, set_sizes: ArrayLike, n_query: int, n_background: int
) -> NDArray[np.float64]:
    """The chance that a random query overlaps each set at least as much: Fisher's one-sided test.

    Sets of one size share a hypergeometric distribution, so each is tabulated once.
    """
    overlaps = np.asarray(overlaps, dtype=np.intp)
    sizes, rows = np.unique(np.asarray(set_sizes, dtype=np.intp), return_inverse=True)
    log_factorials = gammaln(np.arange(1, n_background + 2))

    def log_choose(n: NDArray[np.intp], k: NDArray[np.intp]) -> NDArray[np.float64]:
        possible = np.clip(k, 0, n)
        ways = log_factorials[n] - log_factorials[possible] - log_factorials[n - possible]
        return np.where(k == possible, ways, -np.inf)

    hits = np.arange(min(n_query, sizes.max(initial=0)) + 1)
    inside = sizes[:, None]
    log_ways = log_choose(inside, hits) + log_choose(n_background - inside, n_query - hits)
    ways = np.exp(log_ways - log_ways.max(axis=1, keepdims=True))
    tails = np.cumsum(ways[:, ::-1], axis=1)[:, ::-1]
    return tails[rows, overlaps] / tails[rows, 0]


def quadratic_p_values(
    observed: NDArray[np.float64], eigenvalues: list[NDArray[np.float64]], n_dimensions: int
) -> NDArray[np.float64]:
    """For each form K, the chance that u'Ku reaches ``observed`` for a random unit vector u.

    That is P(Σ (λ − observed) χ² > 0), here by a saddlepoint approximation, which unlike matched
    moments stays close far out in the tail. Eigenvalues that are not listed are zero.
    """
    lengths = np.array([len(values) for values in eigenvalues]) + 1
    ends = np.cumsum(lengths)
    starts, form = ends - lengths, np.repeat(np.arange(len(lengths)), lengths)
    weights, repeats = -observed[form], np.ones(len(form))
    weights[np.delete(np.arange(len(form)), ends - 1)] += np.concatenate(eigenvalues)
    repeats[ends - 1] = n_dimensions - (lengths - 1)  # Each form's last entry stands for its zeros.
    weights[repeats == 0] = 0

    def total(terms: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.add.reduceat(repeats * terms, starts)

    low = 1 / np.minimum(np.minimum.reduceat(weights, starts), -1e-12)
    high = 1 / np.maximum(np.maximum.reduceat(weights, starts), 1e-12)
    for _ in range(64):  # Bisection for the saddlepoint, which lies between the two poles
        point = (low + high) / 2
        tilted = weights / (1 - point[form] * weights)
        is_above = total(tilted) > 0
        low, high = np.where(is_above, low, point), np.where(is_above, point, high)
    root = np.sign(point) * np.sqrt(np.abs(total(np.log1p(-point[form] * weights))))
    with np.errstate(divide="ignore", invalid="ignore"):
        z = root + np.log(point * np.sqrt(total(tilted**2) / 2) / root) / root
    # The formula is 0/0 at the mean, and has no saddlepoint at the ends of the range.
    return ndtr(-np.where((np.abs(root) > 1e-3) & np.isfinite(z), z, root))
