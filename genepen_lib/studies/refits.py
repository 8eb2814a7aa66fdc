"""A method's held-out scores at one size and on fixed folds, with other networks or genes."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from ..arrays import Floats, Indices
from ..data.outcome import Outcome
from ..data.study import Study
from ..errors import InputError
from ..methods import CONNECTED, find_method
from ..models.penalized.one_against_rest import genes_per_class
from ..models.penalized.subnetwork_problem import ScoredSamples, SubnetworkProblem
from ..models.resampling import Resampling
from ..solvers.graph.wiring import Wiring
from .fitting import fit_on, make_estimator, model_input, model_scores


class Refits:
    """One study, partition, method and size. Each fit gives every sample's held-out score.

    Connected GenePEN's genes are scored once per fold, so two networks differ only in the genes
    that they favour and join, and not in the noise that they help to remove.
    """

    def __init__(
        self,
        study: Study,
        n_genes: int,
        resampling: Resampling,
        method: str = CONNECTED,
        **settings: Any,
    ) -> None:
        if study.network is None:
            raise InputError("The study has no network, so there is none to test.")
        self.study, self.resampling, self.method = study, resampling, find_method(method)
        if self.method.without_network is None:
            raise InputError(f"{self.method.label} does not use the network, so it cannot test it.")
        self.adjacency, self._network = study.network.adjacency, study.network
        self._wiring = Wiring(self.adjacency)
        self.n_genes, self._alpha = min(n_genes, study.X.shape[1]), settings.pop("alpha", 1.0)
        # Uncalibrated, strongly shrunk genes would be drowned by the covariates.
        self._factor = settings.pop("calibration_factor", 1.0)
        self._settings = settings | {"n_genes": self.n_genes, "cv": 2, "calibrate": False}
        model = make_estimator(CONNECTED, study, **self._settings)
        self._model, X = getattr(model, "estimator", model), model_input(model, study)
        parts = resampling.outcome.parts.values()
        self._size = genes_per_class(self.n_genes, sum(it.is_informative for it in parts))

        def scored(part: Outcome, train: Indices) -> ScoredSamples | None:
            if not part[train].is_informative:  # One of several classes that these cohorts lack
                return None
            weights = np.bincount(train, minlength=len(X))
            data = self._model._checked_data(X, part.values, weights, study.batch, study.groups)
            return ScoredSamples(data, data.weights, True, self._wiring)

        self._folds = [[scored(part, train) for part in parts] for train, _ in resampling.splits]

    def on_network(self, adjacency: sparse.csr_array | None) -> Floats:
        """With this network, or with the method's nearest match that uses none."""
        if self.method.key == CONNECTED:
            is_own = adjacency is self.adjacency
            wiring = None if adjacency is None else self._wiring if is_own else Wiring(adjacency)

            def choose(fold: ScoredSamples) -> tuple[Indices, Floats]:
                ranking = fold.rank(wiring)
                return ranking.choose(self._size)[0], ranking.prior_variances

            return self._on_choice(choose)
        key = self.method.key if adjacency is not None else str(self.method.without_network)
        network = None if adjacency is None else replace(self._network, adjacency=adjacency)
        return self._pooled(
            self._refitted(key, network, train) for train, _ in self.resampling.splits
        )

    def on_genes(self, genes: Indices) -> Floats:
        """With these genes in every fold, weighed as Connected GenePEN weighs its own."""
        equal = np.ones(self.adjacency.shape[0])
        return self._on_choice(lambda _: (np.sort(genes), equal))

    def _on_choice(self, choose: Callable[[ScoredSamples], tuple[Indices, Floats]]) -> Floats:
        blank = np.zeros(len(self.resampling.outcome))
        by_fold = (
            np.squeeze([self._weighed(it, *choose(it)) if it else blank for it in parts]).T
            for parts in self._folds
        )
        return self._pooled(by_fold)

    def _weighed(self, fold: ScoredSamples, genes: Indices, variances: Floats) -> Floats:
        problem = SubnetworkProblem(fold, genes, variances)
        solution = self._model._solve(problem, np.array([self._alpha]))
        path = problem.on_input_scale(solution, self._model)
        return path.scores(fold.data.X, fold.data.covariates / self._factor)[:, 0]

    def _refitted(self, method: str, network: Any, train: Indices) -> Floats:
        estimator = make_estimator(method, self.study, **self._settings | {"network": network})
        model = fit_on(estimator, self.study, train)
        return model_scores(model, model_input(model, self.study, train=train))

    def _pooled(self, by_fold: Iterable[Floats]) -> Floats:
        """The folds' held-out scores, each in units of its own training samples' SD."""
        return self.resampling.held_out(self.resampling.standardized(by_fold))[0]
