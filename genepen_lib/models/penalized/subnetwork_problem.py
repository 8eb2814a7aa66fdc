"""Choose a subnetwork from one training set, and pose the convex problem that weighs its genes."""

from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import ndtri

from ...arrays import Floats, Indices
from ...solvers.glm.path import PathSolution
from ...solvers.glm.penalties import elastic_net_penalty
from ...solvers.graph.inclusion import SWEEPS, network_support
from ...solvers.graph.linking import Candidates, link_genes
from ...solvers.graph.wiring import Wiring
from ...stats.gene_merits import Mixture, balanced_choice, fit_mixture, own_merits
from ...stats.gene_scores import effective_sample_size, score_genes
from ..base import GeneEstimator, TrainingData
from .base import fixed
from .path import Problem, RegularizationPath

MOST_GENES = 30  # When no number is given
_LEAST_PRIOR_VARIANCE = 0.05  # So that an improbable gene can still earn a weight.
_LEAST_SHARE = 0.15  # A gene whose prior variance is a smaller share of the largest is padding.


@dataclass(frozen=True, eq=False)
class Ranking:
    """All genes of one training set, judged on one network or none."""

    candidates: Candidates
    probabilities: Floats  # That a gene differs
    clearest: Indices  # The strong genes, by falling |z|
    wiring: Wiring | None
    network_weight: float
    correlation: float

    @cached_property
    def prior_variances(self) -> Floats:
        # Rounding keeps the scores' single precision out of the weights.
        return self.probabilities.round(2) + _LEAST_PRIOR_VARIANCE

    def choose(
        self, n_genes: int | None, n_components: int | None = 1, most: int | None = None
    ) -> tuple[Indices, Indices]:
        """The genes that get a weight, and the links between them."""
        merits, signs, strong = self.candidates
        size = min(n_genes or MOST_GENES, most or len(merits))
        # A sixth of the places are kept for the clearest differences, whatever their merits.
        clearest = self.clearest[: -(-size // 6)]
        merits = merits.copy()
        merits[clearest] += merits.max()
        genes = balanced_choice(merits, signs.astype(float), size, self.correlation)
        if n_genes is None:
            variances = self.prior_variances[genes]
            genes = genes[variances >= _LEAST_SHARE * variances.max(initial=0)]
        if self.wiring is None or n_components is None or len(genes) == 0:
            return np.sort(genes), genes[:0]
        return link_genes(
            self.wiring.adjacency, Candidates(merits, signs, strong), genes, n_components
        )


class ScoredSamples:
    """One training set, its genes scored once for any number of networks and sizes.

    ``wiring`` is the study's own network. It helps to clear the scores of shared noise.
    """

    def __init__(
        self,
        data: TrainingData,
        weights: Floats,
        standardize: bool,
        wiring: Wiring | None,
        n_sweeps: int = SWEEPS,
    ) -> None:
        self.data, self.weights, self.standardize = data, weights, standardize
        self.wiring, self._n_sweeps = wiring, n_sweeps
        unsolved = fixed(elastic_net_penalty(data.X.shape[1], l1_ratio=1))
        design = Problem(data, weights, standardize, unsolved).design
        self.means, self.scales = design.means, design.scales
        size = effective_sample_size(weights, data.outcome.codes)
        scores = score_genes(design, data.outcome[design.rows], size)
        self.own = own_merits(scores, design.scales * design.deviations)
        self.z = scores.z(scores.effects)
        self._cleared = self.z if wiring is None else scores.cleared_z(wiring)

    def with_data(self, data: Any) -> Self:
        """The same scores, on another copy of the samples or, to free their memory, on None."""
        other = copy(self)
        other.data = data
        return other

    @cached_property
    def _own_network(self) -> tuple[Floats, Mixture]:
        return self._support(self.wiring)

    @cached_property
    def _plain_mixture(self) -> Mixture:
        return fit_mixture(self._cleared)

    def _support(self, wiring: Wiring | None) -> tuple[Floats, Mixture]:
        """What each gene's neighbours add to its log odds, and how much that counts."""
        if wiring is None:
            return np.zeros(len(self.z)), fit_mixture(self.z)
        support = network_support(wiring, self._cleared, self._n_sweeps)
        return support, fit_mixture(self._cleared, support, self._plain_mixture)

    def rank(self, wiring: Wiring | None) -> Ranking:
        """A gene's merit is its evidence, in units of z, times its reliability."""
        is_strong = np.abs(self.z) > -ndtri(0.025 / len(self.z))  # By Bonferroni's rule
        signs = np.sign(np.where(is_strong, self.z, self.own.z))
        is_own = wiring is self.wiring
        support, mixture = self._own_network if is_own else self._support(wiring)
        # A rewired network gets the same scores as the real one, so that only its wiring differs.
        share = 0.0 if wiring is None else self._own_network[1].weight
        own = (1 - share) * np.abs(self.own.z) + share * self._cleared * signs
        evidence = np.maximum(own + mixture.weight * support / mixture.shift, 1e-6 * signs**2)
        candidates = Candidates(evidence * self.own.reliability, signs.astype(np.int8), is_strong)
        clearest = np.flatnonzero(is_strong)[np.argsort(-np.abs(self.z[is_strong]), kind="stable")]
        probabilities = mixture.probabilities(np.maximum(own, is_strong * np.abs(self.z)), support)
        return Ranking(
            candidates, probabilities, clearest, wiring, mixture.weight, self.own.correlation
        )


class SubnetworkProblem(Problem):
    """A model of some genes alone, with the ridge ½ Σ w² / v. Its paths cover all."""

    def __init__(self, samples: ScoredSamples, genes: Indices, variances: Floats) -> None:
        self._samples = samples
        self._genes = genes if len(genes) else np.zeros(1, np.intp)  # Then none can get a weight.
        narrow = replace(samples.data, X=samples.data.X[:, self._genes])
        ridge, prior = elastic_net_penalty(len(self._genes), l1_ratio=0), variances[self._genes]
        penalty = ridge._replace(diagonal=ridge.diagonal * prior.max() / prior)
        super().__init__(narrow, samples.weights, samples.standardize, fixed(penalty))

    def on_input_scale(self, solution: PathSolution, reader: GeneEstimator) -> RegularizationPath:
        path = super().on_input_scale(solution, reader)
        narrow, means = path.sparse_coefs, self._samples.means
        coefs = sparse.csr_array(
            (narrow.data, self._genes[narrow.indices], narrow.indptr), (narrow.shape[0], len(means))
        )
        return replace(path, sparse_coefs=coefs, gene_means=means, gene_scales=self._samples.scales)
