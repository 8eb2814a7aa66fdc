"""Tail probabilities of overlaps, and their correction for multiple testing."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import gammaln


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
