"""Whether the classes differ at all, by shuffling the labels."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse, stats

from ..arrays import column_blocks
from .class_design import Floats, Profiles, adjusted, outcome_for, unit_profiles

N_SHUFFLES, SHUFFLES_AT_ONCE = 2000, 200


def any_difference_p_value(
    X: pd.DataFrame,
    y: Any,
    membership: sparse.csr_array,
    covariates: pd.DataFrame | None = None,
    groups: ArrayLike | None = None,
    seed: int = 0,
) -> float:
    """The share of shuffles whose genes, or sets (rows of ``membership``), differ as much.

    Unlike the t-tests, this holds its level when one class is small and genes are skewed. Pairs
    swap their labels; with covariates, what they leave of the class is shuffled. Several classes
    are each tested against the rest, under Bonferroni's rule.
    """
    parts = [part for part in outcome_for(X, y).parts.values() if part.is_informative]
    profiles = partial(unit_profiles, pd.DataFrame(X))
    p_values = [_p_value(profiles(part, covariates, groups), membership, seed) for part in parts]
    return min(1.0, len(parts) * min(p_values))


def _p_value(profiles: Profiles, membership: sparse.csr_array, seed: int) -> float:
    genes, contrast, _, design, paired = profiles
    membership, rng = membership.astype(float), np.random.default_rng([seed, 6])
    sums = _unit_rows(membership @ genes)

    def shuffled() -> Floats:
        copies = np.tile(contrast, (SHUFFLES_AT_ONCE, 1))
        drawn = (
            copies * rng.choice([-1, 1], copies.shape) if paired else rng.permuted(copies, axis=1)
        )
        return _unit_rows(adjusted(drawn.T, design)[0].T).T

    runs = [
        slice(it[0], it[-1] + 1) for it in column_blocks(SHUFFLES_AT_ONCE, np.arange(len(genes)))
    ]
    blocks = [(genes[run], membership[:, run]) for run in runs]

    def squares(contrasts: Floats) -> tuple[Floats, Floats, Floats]:
        """The genes' squared correlations: the largest, their mean, and each set's sum."""
        largest, total = np.zeros((2, contrasts.shape[1]))
        by_set = np.zeros((membership.shape[0], contrasts.shape[1]))
        for block, members in blocks:
            part = (block @ contrasts) ** 2
            largest, total = np.maximum(largest, part.max(axis=0)), total + part.sum(axis=0)
            by_set += members @ part
        return largest, total / len(genes), by_set

    pilot = squares(shuffled())[2]
    centre, spread = pilot.mean(axis=1, keepdims=True), pilot.std(axis=1, keepdims=True) + 1e-6

    def statistics(contrasts: Floats) -> Floats:
        """The best gene, all genes, and the best set in one direction and in both."""
        largest, mean, by_set = squares(contrasts)
        shifts, mixed = (sums @ contrasts) ** 2, (by_set - centre) / spread
        best_sets = [rows.max(axis=0, initial=-np.inf) for rows in (shifts, mixed)]
        return np.array([largest, *best_sets, mean])

    draws = [statistics(shuffled()) for _ in range(N_SHUFFLES // SHUFFLES_AT_ONCE)]
    # Rounded, so that a shuffle which repeats the labels ties with them.
    table = np.hstack([statistics(contrast[:, None]), *draws]).round(9)
    ranks = stats.rankdata(-table, "max", axis=1)
    best_rank = ranks.min(axis=0) + ranks.mean(axis=0) / table.size  # The mean only breaks ties.
    return float(np.mean(best_rank[1:] <= best_rank[0]))


def _unit_rows(rows: Floats) -> Floats:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-6)
