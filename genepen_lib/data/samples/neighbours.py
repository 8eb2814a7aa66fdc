"""Each sample's nearest neighbours, by correlation over the most variable genes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..scaling import Values

MIN_GENES = 10  # On fewer, samples are alike or apart by chance
N_NEIGHBOURS = 6
_BLOCK = 250  # Samples whose correlations are held at once


@dataclass(frozen=True)
class Neighbours:
    """The positions of each profile's neighbours, nearest first, and their distances, √(1 − r)."""

    profiles: Values
    positions: NDArray[np.intp]
    distances: Values


def variable_genes(*cohorts: Values) -> NDArray[np.intp]:
    """Up to 1,000 columns that vary most in every cohort; fewer for thousands of samples."""
    variances = np.ones(cohorts[0].shape[1])
    for values in cohorts:
        some = values[np.random.default_rng(0).permutation(len(values))[:50]]
        variances *= np.square(_centred(some, axis=0)).mean(axis=0)
    wanted = np.clip(2_000_000 // sum(map(len, cohorts)), 250, 1000)
    return np.argsort(-variances, kind="stable")[: min(wanted, np.count_nonzero(variances))]


def z_scores(values: Values, axis: int) -> Values:
    """Mean 0 and standard deviation 1 along an axis. What is missing stays so."""
    spread = np.expand_dims(spreads(values, axis), axis)
    scores = _centred(values, axis) / np.where(spread > 1e-12, spread, np.inf)
    return np.where(np.isnan(values), np.nan, scores)


def spreads(values: Values, axis: int) -> Values:
    """Standard deviations of what is not missing; 0 if all is."""
    counts = np.count_nonzero(~np.isnan(values), axis=axis).clip(1)
    return np.sqrt(np.square(_centred(values, axis)).sum(axis=axis) / counts)


def find_neighbours(profiles: Values) -> Neighbours:
    """The neighbours of two or more profiles. Each pair is compared on the genes that both have."""
    scores, seen = np.nan_to_num(z_scores(profiles, axis=1)), (~np.isnan(profiles)).astype(float)
    n_neighbours = min(N_NEIGHBOURS, len(profiles) - 1)
    positions, correlations = [], []
    for start in range(0, len(profiles), _BLOCK):
        block = _correlations(scores, seen, slice(start, start + _BLOCK))
        np.fill_diagonal(block[:, start:], -np.inf)
        nearest = np.argpartition(block, -n_neighbours, axis=1)[:, -n_neighbours:]
        order = np.argsort(-np.take_along_axis(block, nearest, axis=1), axis=1)
        positions.append(np.take_along_axis(nearest, order, axis=1))
        correlations.append(np.take_along_axis(block, positions[-1], axis=1))
    distances = np.sqrt((1 - np.concatenate(correlations)).clip(1e-12))
    return Neighbours(profiles, np.concatenate(positions), distances)


def _correlations(scores: Values, seen: Values, rows: slice) -> Values:
    products = scores[rows] @ scores.T
    if seen.all():
        return products / scores.shape[1]
    shared, squares = (seen[rows] @ seen.T).clip(1), np.square(scores)
    own, other = scores[rows] @ seen.T, seen[rows] @ scores.T
    scale = (squares[rows] @ seen.T - own**2 / shared) * (
        seen[rows] @ squares.T - other**2 / shared
    )
    usable = (shared >= max(MIN_GENES, scores.shape[1] / 5)) & (scale > 1e-9)
    return np.where(usable, (products - own * other / shared) / np.sqrt(scale.clip(1e-9)), 0)


def _centred(values: Values, axis: int) -> Values:
    """Deviations from the mean, with 0 for a missing value."""
    missing = np.isnan(values)
    if values.size and not missing.any():
        return values - values.mean(axis=axis, keepdims=True, dtype=float)
    filled = np.where(missing, 0, values).astype(float, copy=False)
    filled -= filled.sum(axis, keepdims=True) / (~missing).sum(axis, keepdims=True).clip(1)
    filled[missing] = 0
    return filled
