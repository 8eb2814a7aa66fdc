"""Connected GenePEN's held-out predictions on fixed folds, with other networks or genes."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import sparse

from ..arrays import Indices
from ..data.networks.alignment import aligned_adjacency
from ..data.samples.batches import batch_indicators, centre_batches
from ..data.samples.covariates import CovariateEncoder
from ..data.study import Study
from ..models.base import Floats, TrainingData
from ..models.penalized.base import fixed
from ..models.penalized.connected import ConnectedGenePEN
from ..models.penalized.path import Problem
from ..models.penalized.subnetwork_problem import ScoredSamples, SubnetworkProblem
from ..models.resampling import Resampling
from ..solvers.glm.path import solve_path
from ..solvers.glm.penalties import elastic_net_penalty
from ..solvers.graph.search import Subnetwork, SubnetworkSearch


class Refits:
    """One study and partition. Each method returns the held-out log odds of every sample.

    ``on_network(refits.adjacency)`` equals cross-validating ``ConnectedGenePEN(network,
    n_genes)``. Genes are scored once per fold, so two networks differ only in what they let the
    search connect, and not in the noise that they help to remove.
    """

    def __init__(self, study: Study, n_genes: int, resampling: Resampling) -> None:
        self.resampling, self.n_genes = resampling, min(n_genes, study.X.shape[1])
        self.adjacency = aligned_adjacency(study.network, study.X.columns, study.X.shape[1])
        self._model = ConnectedGenePEN(None)
        X, y = study.X.to_numpy(dtype=np.float64), resampling.outcome.values
        covariates = pd.DataFrame(study.covariates, index=study.X.index)
        batches = X[:, :0] if study.batch is None else batch_indicators(study.batch)
        unused = fixed(elastic_net_penalty(X.shape[1], l1_ratio=1))
        no_edges = sparse.csr_array(self.adjacency.shape)
        self._with_network, self._without_network = [], []
        for train, _ in resampling.splits:
            weights = np.bincount(train, minlength=len(y)).astype(np.float64)
            encoded = CovariateEncoder.from_training(covariates, weights).transform(covariates)
            values = centre_batches(X, batches, weights) if batches.size else X
            data = TrainingData(values, y, weights, encoded, batches, study.patients, None)
            design = Problem(data, weights, True, unused).design
            self._with_network.append(ScoredSamples(data, weights, True, design, self.adjacency))
            self._without_network.append(ScoredSamples(data, weights, True, design, no_edges))

    def on_network(self, adjacency: sparse.csr_array) -> Floats:
        """With genes that are connected in this network."""
        return self._log_odds(
            self._with_network, lambda fold: SubnetworkSearch(adjacency, fold.z).find(self.n_genes)
        )

    def without_network(self) -> Floats:
        """With the genes of the strongest evidence of their own."""
        return self._log_odds(
            self._without_network, lambda fold: fold.search.find(self.n_genes, None)
        )

    def on_genes(self, genes: Indices) -> Floats:
        """With these genes in every fold."""
        given = Subnetwork(np.sort(genes), np.ones(self.adjacency.shape[0]))
        return self._log_odds(self._without_network, lambda _: given)

    def _log_odds(
        self, folds: list[ScoredSamples], choose: Callable[[ScoredSamples], Subnetwork]
    ) -> Floats:
        log_odds = []
        for fold, (_, test) in zip(folds, self.resampling.splits, strict=True):
            problem = SubnetworkProblem(fold, choose(fold))
            solution = solve_path(problem.design, problem.penalty, np.array([self._model.alpha]))
            path = problem.on_input_scale(solution, self._model)
            log_odds.append(path.log_odds(fold.data.X, fold.data.covariates)[test, 0])
        return self.resampling.held_out(log_odds)[0]
