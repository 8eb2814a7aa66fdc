"""Samples that are one profile under several names. The rules and limits are our own.

No correlation marks a copy by itself, since strangers in one tissue reach 0.99. A copy lies far
closer to its twin than either does to its fourth neighbour, which is a stranger even when every
profile is present four times.
"""

from collections.abc import Hashable, Sequence
from functools import reduce

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ..scaling import Values
from .neighbours import MIN_GENES, find_neighbours, spreads, variable_genes, z_scores

Codes = NDArray[np.intp]

STRANGER = 4  # The neighbour that a copy's distance is measured against
COPY_RATIO = 0.4
COHORT_RATIO = 0.6  # Between two studies: platforms add noise, and no patient should be in both
MIN_COHORT = 10  # Samples needed to standardise a cohort's genes
MIN_DIMENSIONS = 3  # With fewer, one sample is often another one rescaled
CHANCE = 1e-3  # The risk taken, in a study, that strangers pass for copies


def copies_between(first: pd.DataFrame, second: pd.DataFrame) -> list[tuple[Hashable, Hashable]]:
    """The pairs of a sample of ``first`` and one of ``second`` that are copies.

    Both are samples × genes on a log scale, and are compared on the genes that they share.
    """
    sets = copy_sets_of_cohorts([first, second])
    ours = pd.DataFrame({"set": sets[: len(first)], "first": list(first.index)})
    pairs = ours.merge(pd.DataFrame({"set": sets[len(first) :], "second": list(second.index)}))
    return list(zip(pairs["first"], pairs["second"], strict=True))


def copy_sets_of_cohorts(cohorts: Sequence[pd.DataFrame]) -> Codes:
    """``copy_sets`` for one cohort's samples after the other's, on the genes that all measure."""
    shared = reduce(pd.Index.intersection, (X.columns for X in cohorts))
    if len(cohorts) > 2:  # So that many cohorts are not copied whole
        shared = shared[variable_genes(*(X[:50][shared].to_numpy(float) for X in cohorts))]
    values = np.vstack([X[shared].to_numpy(float, na_value=np.nan) for X in cohorts])
    return copy_sets(values, np.repeat(range(len(cohorts)), [*map(len, cohorts)]), COHORT_RATIO)


def copy_sets(values: Values, cohorts: Codes | None = None, across: float = COPY_RATIO) -> Codes:
    """A number for each sample, which it shares with its copies.

    Samples of different ``cohorts`` (−1 if unknown) are also compared after each cohort's genes
    are standardised, which takes out a batch effect or a change of platform. ``across`` is the
    limit for those.
    """
    pairs = _copy_pairs(values[:, variable_genes(values)].astype(float), COPY_RATIO)
    if cohorts is not None:
        codes, sizes = np.unique(cohorts[cohorts >= 0], return_counts=True)
        members = [np.flatnonzero(cohorts == code) for code in codes[sizes >= MIN_COHORT]]
        if len(members) > 1:
            genes = variable_genes(*(values[rows[:50]] for rows in members))
            parts = [z_scores(values[np.ix_(rows, genes)], axis=0) for rows in members]
            found = np.concatenate(members)[_copy_pairs(np.concatenate(parts), across)]
            pairs = np.hstack([pairs, found[:, cohorts[found[0]] != cohorts[found[1]]]])
    return _linked(pairs, len(values))


def merge_sets(*numberings: Codes) -> Codes:
    """One number for the samples that are joined by any of the numberings, or through several."""
    samples = np.arange(len(numberings[0]))
    return _linked(np.hstack([[samples, _firsts(codes)] for codes in numberings]), len(samples))


def _copy_pairs(profiles: Values, limit: float) -> Codes:
    """Two rows of positions, a column for each pair of copies."""
    originals = _firsts(pd.factorize(np.array([row.tobytes() for row in profiles], object))[0])
    distinct, slots = np.unique(originals, return_inverse=True)
    if profiles.shape[1] < MIN_GENES or len(distinct) < 2:
        return np.empty((2, 0), np.intp)
    found = find_neighbours(profiles[distinct])
    near, distances = found.positions[:, :STRANGER], found.distances[:, :STRANGER]
    # Rounded values coincide by chance, unless even neighbours differ in many genes.
    telling = (np.abs(found.profiles - found.profiles[near[:, -1]]) > 0).sum(axis=1) >= MIN_GENES

    limit = min(limit, _chance_ratio(found.profiles, near[:, -1]))
    reach, spread = distances[:, -1], spreads(found.profiles, axis=1)
    is_copy = distances < limit * np.minimum(reach[:, None], reach[near])
    # Two of a rare kind stand apart from the rest, but differ as much as other neighbours do.
    in_units = distances * np.minimum(spread[:, None], spread[near])
    is_copy &= in_units < limit * np.median(reach * spread)
    samples, ranks = np.nonzero(is_copy & telling[:, None] & telling[near])
    exact = np.array([np.arange(len(profiles)), originals])[:, telling[slots]]
    return np.hstack([exact, distinct[np.array([samples, near[samples, ranks]])]])


def _chance_ratio(profiles: Values, strangers: Codes) -> float:
    """The ratio of distances that strangers do not fall under by chance.

    In d dimensions, the nearest lies within a share q of a further one's distance with a
    probability near q^d. The angles between neighbours' differences tell d.
    """
    some = slice(None, None, -(-len(profiles) // 100))
    steps = z_scores(profiles[some], axis=1) - z_scores(profiles[strangers[some]], axis=1)
    steps = np.nan_to_num(z_scores(steps[spreads(steps, axis=1) > 1e-6], axis=1))
    cosines = (steps @ steps.T / profiles.shape[1])[np.triu_indices(len(steps), 1)]
    # The lower quartile of a squared cosine is about 0.1 / d.
    dimensions = 0.1 / max(np.quantile(cosines**2, 0.25), 1e-9) if len(steps) > STRANGER else 0
    if dimensions < MIN_DIMENSIONS:
        return 0.0
    return (CHANCE / (STRANGER * len(profiles))) ** (1 / min(dimensions, profiles.shape[1] / 2))


def _firsts(codes: Codes) -> Codes:
    """The position of the first sample with each sample's code."""
    _, firsts, inverse = np.unique(codes, return_index=True, return_inverse=True)
    return firsts[inverse]


def _linked(pairs: Codes, n_samples: int) -> Codes:
    links = sparse.coo_array((np.ones(pairs.shape[1]), tuple(pairs)), (n_samples, n_samples))
    return connected_components(links, directed=False)[1]
