"""The convex problem that weighs a chosen subnetwork, and the training set that it comes from."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from ...arrays import Indices
from ...solvers.glm.design import Design
from ...solvers.glm.path import PathSolution
from ...solvers.glm.penalties import elastic_net_penalty
from ...solvers.glm.quadratic import Penalty
from ...solvers.graph.induced import induced_subgraph
from ...solvers.graph.search import Subnetwork, SubnetworkSearch
from ...stats.gene_scores import effective_sample_size, gene_z_scores
from ..base import Floats, GeneEstimator, TrainingData
from .base import fixed
from .path import Problem, RegularizationPath

_LEAST_PRIOR_VARIANCE = 0.05  # So that an improbable gene can still earn a weight.
_LINK_Z = 1.96  # Below this, a gene shows no difference of its own (p > 0.05).
_CHANCE_LEAD = 1.5  # Among genes of equal effect, few lead the median |z| by more.


def inclusion_ridge(probabilities: Floats, z: Floats | None = None) -> Penalty:
    """½ Σ w² / v, with v = p + 0.05: a ridge that shrinks improbable genes most.

    A gene whose ``|z|`` stands out from the others' gets a larger v, so that they do not drown it.
    """
    # Rounding keeps the scores' single precision out of the weights.
    variances = probabilities.round(2) + _LEAST_PRIOR_VARIANCE
    if z is not None:
        strength = np.abs(z).round(1)
        variances *= np.exp(2 * np.clip(strength - np.median(strength) - _CHANCE_LEAD, 0, 3))
    ridge = elastic_net_penalty(len(probabilities), l1_ratio=0)
    return ridge._replace(diagonal=ridge.diagonal / variances)


class ScoredSamples:
    """One training set, its genes scored once for any number of searches.

    ``design`` holds all genes of ``data``, under the same ``weights`` and ``standardize``.
    """

    def __init__(
        self,
        data: TrainingData,
        weights: Floats,
        standardize: bool,
        design: Design,
        adjacency: sparse.csr_array,
    ) -> None:
        self.data, self.weights, self.standardize = data, weights, standardize
        self.means, self.scales, self.adjacency = design.means, design.scales, adjacency
        self.size = effective_sample_size(weights, data.y)
        self.z = gene_z_scores(design, adjacency, self.size)
        self.search = SubnetworkSearch(adjacency, self.z)


class SubnetworkProblem(Problem):
    """Logistic regression on the subnetwork's genes alone. Its paths cover all genes."""

    def __init__(self, samples: ScoredSamples, subnetwork: Subnetwork) -> None:
        self._samples, self._genes = samples, subnetwork.genes
        narrow = replace(samples.data, X=samples.data.X[:, self._genes])
        penalty = inclusion_ridge(subnetwork.probabilities[self._genes], samples.z[self._genes])
        super().__init__(narrow, samples.weights, samples.standardize, fixed(penalty))

    def links(self) -> Indices:
        """The genes that join two or more others, and differ by neither z nor a plain t-test."""
        samples, genes = self._samples, self._genes
        plain = gene_z_scores(self.design, n_samples=samples.size, remove_factors=False)
        is_silent = np.maximum(np.abs(samples.z[genes]), np.abs(plain)) < _LINK_Z
        return genes[is_silent & (np.diff(induced_subgraph(samples.adjacency, genes).indptr) >= 2)]

    def on_input_scale(self, solution: PathSolution, reader: GeneEstimator) -> RegularizationPath:
        path = super().on_input_scale(solution, reader)
        narrow, means = path.sparse_coefs, self._samples.means
        coefs = sparse.csr_array(
            (narrow.data, self._genes[narrow.indices], narrow.indptr), (narrow.shape[0], len(means))
        )
        return replace(path, sparse_coefs=coefs, gene_means=means, gene_scales=self._samples.scales)
