"""Where the true genes of a simulated study lie. Placement never looks at expression."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ...errors import InputError

Signal = Literal["near_hubs", "away_from_hubs", "scattered", "hubs_only", "none"]
HUB_QUANTILE = 0.9


def plant_genes(
    adjacency: sparse.csr_array,
    signal: Signal,
    n_true_genes: int,
    n_modules: int,
    rng: np.random.Generator,
) -> NDArray[np.intp]:
    """The positions of the true genes; ``simulate_study`` describes each kind of signal."""
    if signal == "none":
        return np.empty(0, dtype=np.intp)
    degrees = np.diff(adjacency.indptr)
    if n_true_genes > len(degrees):
        raise InputError(f"Cannot plant {n_true_genes} true genes among {len(degrees)} genes.")
    if signal == "scattered":
        return rng.choice(len(degrees), n_true_genes, replace=False)
    if signal == "hubs_only":
        n_hubs = max(n_true_genes, round((1 - HUB_QUANTILE) * len(degrees)))
        return rng.choice(np.argsort(-degrees, kind="stable")[:n_hubs], n_true_genes, replace=False)
    if n_modules > n_true_genes:
        raise InputError(f"{n_modules} modules need more than {n_true_genes} true genes.")
    free = np.ones(len(degrees), dtype=bool)
    if signal == "away_from_hubs" and degrees.any():
        free = degrees <= np.quantile(degrees[degrees > 0], HUB_QUANTILE)
    modules = []
    for places in np.array_split(np.arange(n_true_genes), n_modules):
        candidates = np.flatnonzero(free)
        module = candidates[_grow_module(adjacency[candidates][:, candidates], len(places), rng)]
        # Later modules neither overlap nor touch this one.
        free[module] = free[adjacency[module].indices] = False
        modules.append(module)
    return np.concatenate(modules)


def _grow_module(adjacency: sparse.csr_array, size: int, rng: np.random.Generator) -> list[int]:
    """From a random gene, keep following a random one of the edges that leave the module."""
    _, components = connected_components(adjacency, directed=False)
    starts = np.flatnonzero(np.bincount(components)[components] >= size)
    if len(starts) == 0:
        raise InputError(
            f"The network has no room for a connected module of {size} genes. "
            "Plant fewer genes or modules, or use a larger network."
        )
    module = [int(rng.choice(starts))]
    reachable = adjacency.indices[:0]
    while len(module) < size:
        start, stop = adjacency.indptr[module[-1] : module[-1] + 2]
        reachable = np.r_[reachable, adjacency.indices[start:stop]]
        reachable = reachable[~np.isin(reachable, module)]
        module.append(int(rng.choice(reachable)))
    return module
