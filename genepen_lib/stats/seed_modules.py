"""Seed genes, and the modules that grow around them (Hu, Bull & Jiang 2012)."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ..checks import check_choice
from ..errors import InputError
from .gene_similarity import absolute_correlations, coexpression_overlap, network_overlap
from .two_sample import class_moments

Statistic = Literal["t", "sam"]
Similarity = Literal["correlation", "coexpression_overlap", "network_overlap"]

THRESHOLDS = np.arange(95, 45, -5) / 100  # Falling, so that a tie goes to the tightest.
SEEDS_AT_ONCE = 128


@dataclass(frozen=True, eq=False)
class Module:
    """Column numbers, the seed first and then by falling similarity to it.

    ``threshold`` is NaN for a seed that stays alone and for a module that was given.
    """

    genes: NDArray[np.intp]
    threshold: float = np.nan


class SeedSearch:
    """Seeds and modules of one training set, which has no NaN and 1 in ``y`` for a case.

    A seed's module does not depend on the other seeds, so the first m of n modules are the
    modules for m seeds. What the two statistics have in common is computed once.
    """

    def __init__(
        self,
        X: NDArray,
        y: NDArray,
        similarity: Similarity = "correlation",
        adjacency: sparse.csr_array | None = None,
    ) -> None:
        check_choice("similarity", similarity, get_args(Similarity))
        if (similarity == "network_overlap") != (adjacency is not None):
            raise InputError("similarity='network_overlap' needs a network; the others use none.")
        self.X, self.y, self.similarity, self.adjacency = X, y, similarity, adjacency
        self.moments = class_moments(X, y)
        self._scores: dict[str, NDArray] = {}
        self._neighbours: dict[int, tuple[NDArray, NDArray]] = {}

    def scores(self, statistic: Statistic) -> NDArray[np.float64]:
        """Every gene's signed statistic."""
        check_choice("statistic", statistic, get_args(Statistic))
        if statistic not in self._scores:
            self._scores[statistic] = self.moments.t() if statistic == "t" else self.moments.sam()
        return self._scores[statistic]

    def seeds(self, statistic: Statistic, n_seeds: int) -> NDArray[np.intp]:
        """The strongest genes, best first; a tie goes to the earlier column."""
        weakness = -np.abs(self.scores(statistic))
        last = min(n_seeds, len(weakness)) - 1
        strongest = np.flatnonzero(weakness <= np.partition(weakness, last)[last])
        return strongest[np.argsort(weakness[strongest], kind="stable")][:n_seeds]

    def modules(self, statistic: Statistic, n_seeds: int) -> list[Module]:
        """One module for each seed, in the order of the seeds."""
        seeds = self.seeds(statistic, n_seeds).tolist()
        new = [seed for seed in seeds if seed not in self._neighbours]
        for start in range(0, len(new), SEEDS_AT_ONCE):
            self._find_neighbours(np.array(new[start : start + SEEDS_AT_ONCE]))
        strength = np.abs(self.scores(statistic))
        return [_best_module(*self._neighbours[seed], strength) for seed in seeds]

    def _find_neighbours(self, seeds: NDArray) -> None:
        """For each seed: the genes by falling similarity, and how many pass each threshold."""
        for seed, similarity in zip(seeds.tolist(), self._similarities(seeds), strict=True):
            similarity[seed] = np.inf
            near = np.flatnonzero(similarity >= THRESHOLDS[-1])
            near = near[np.argsort(-similarity[near], kind="stable")]
            self._neighbours[seed] = near, np.searchsorted(-similarity[near], -THRESHOLDS, "right")

    def _similarities(self, seeds: NDArray) -> NDArray:
        squares = self.moments.total_squares
        if self.similarity == "correlation":
            return absolute_correlations(self.X, squares, seeds)
        if self.adjacency is None:
            overlap = coexpression_overlap(self.X, squares, seeds, THRESHOLDS[-1])
        else:
            overlap = network_overlap(self.adjacency, seeds) * (squares > 0)
        # Overlap has no fixed scale, so the thresholds are shares of the seed's largest.
        return overlap / np.maximum(overlap.max(axis=1, keepdims=True), np.finfo(float).tiny)


def _best_module(near: NDArray, sizes: NDArray, strength: NDArray) -> Module:
    """The largest mean strength among the thresholds that give the seed a partner."""
    if len(near) == 1:
        return Module(near)
    means = strength[near].cumsum()[sizes - 1] / sizes
    best = np.argmax(np.where(sizes > 1, means, -np.inf))
    return Module(near[: sizes[best]].copy(), float(THRESHOLDS[best]))
