"""Connected GenePEN, this project's extension: choose a connected subnetwork, then weigh it."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from ...checks import check_count, check_positive
from ...errors import InputError
from ...solvers.glm.penalties import elastic_net_penalty
from ..base import Floats, TrainingData
from .base import NetworkModel, PenaltyMaker, fixed
from .path import Problem
from .subnetwork_problem import ScoredSamples, SubnetworkProblem
from .tuning import TunedModel, choose


class _ConnectedModel(NetworkModel):
    def _shape(self) -> tuple[int, int | None]:
        """The number of genes, and the most components that they may form."""
        raise NotImplementedError

    def _penalty_maker(self, data: TrainingData) -> PenaltyMaker:
        # The problem on all genes is only read for its design, and never solved.
        return fixed(elastic_net_penalty(data.X.shape[1], l1_ratio=1))

    def _score_genes(self, data: TrainingData) -> ScoredSamples:
        design = super()._problem(data).design
        return ScoredSamples(data, data.weights, self.standardize, design, self._adjacency(data))

    def _problem(self, data: TrainingData) -> Problem:
        return self._choose_genes(self._score_genes(data))

    def _choose_genes(self, samples: ScoredSamples) -> Problem:
        n_genes, n_components = self._shape()
        subnetwork = samples.search.find(min(n_genes, self.max_genes or n_genes), n_components)
        self.selected_genes_ = self.genes_[subnetwork.genes]
        problem = SubnetworkProblem(samples, subnetwork)
        self.link_genes_ = self.genes_[problem.links() if n_components else []]
        self.z_scores_, self.inclusion_probabilities_ = samples.z, subnetwork.probabilities
        return problem

    def _weigh(self, problem: Problem, alpha: float) -> None:
        chosen = self.selected_genes_
        self._adopt(problem.on_input_scale(self._solve(problem, np.array([alpha])), self), 0)
        if self.coef_.any():
            self.selected_genes_ = chosen  # A link stays, even if it does not vary.
        else:
            self.link_genes_ = self.selected_genes_


class ConnectedGenePEN(_ConnectedModel):
    """Logistic regression on genes that form a connected subnetwork.

    This is genepen's own extension, not part of the GenePEN paper. Belief propagation gives each
    gene a probability p of lying in a differential module, and a heuristic search picks a
    connected set of probable genes. Their weights minimise the logistic loss plus
    α/2 Σ w² / v, where v is p + 0.05, or more for a gene that stands out from the rest.
    ``dual_gap_`` certifies the weights, not the choice of genes.

    Parameters
    ----------
    n_genes : how many genes to choose, links included. There are fewer only if the network's
        components hold no more.
    n_components : the most connected pieces that the genes may form. None lifts the constraint,
        and takes the genes with the strongest evidence of their own.
    alpha : the penalty's strength. It does not change the choice of genes.
    max_genes : a cap on ``n_genes``.

    Attributes
    ----------
    selected_genes_ : the subnetwork's genes, in the order of X.
    link_genes_ : those of them that join two or more others and show no class difference of
        their own (p > 0.05).
    z_scores_, inclusion_probabilities_ : each gene's own evidence, and its p. The probabilities
        rank genes; they add up to dozens of genes even if none differs.
    """

    n_genes: int = 50
    _: KW_ONLY
    n_components: int | None = 1
    alpha: float = 0.1

    def _fit(self, data: TrainingData) -> None:
        check_positive("alpha", self.alpha)
        self._weigh(self._problem(data), self.alpha)

    def _shape(self) -> tuple[int, int | None]:
        check_count("n_genes", self.n_genes)
        _check_components("n_components", self.n_components)
        return self.n_genes, self.n_components


class ConnectedGenePENCV(TunedModel, _ConnectedModel):
    """``ConnectedGenePEN`` with its size, components and α tuned by cross-validation.

    Genes are scored and chosen anew in each fold. The model takes the fewest components that come
    within one standard error of the best score, so it stays connected unless that clearly costs
    accuracy. That best score is optimistic: for an estimate, cross-validate this estimator.

    Parameters
    ----------
    n_genes, n_components, alphas : the values to try, or one value to fix a setting.
    rule : among models with those components, ``"best"``, or ``"1se"`` for the fewest genes
        within one standard error of the best.

    Attributes
    ----------
    n_genes_, n_components_, alpha_ : the chosen settings. ``n_components_`` is None if
        connected genes predicted clearly worse than scattered ones.
    cv_results_ : a table of the AUC and deviance of every setting.
    """

    n_genes: int | Sequence[int] = (5, 10, 25, 50, 100)
    _: KW_ONLY
    n_components: int | Sequence[int | None] | None = (1, 3, None)
    alphas: float | Sequence[float] = (1.0, 0.1, 0.01)
    scoring: str = "auc"

    def _fit(self, data: TrainingData) -> None:
        samples = self._score_genes(data)
        # Simpler settings come first.
        limit = min(data.X.shape[1], self.max_genes or data.X.shape[1])
        sizes = sorted({min(n, limit) for n in _grid(self.n_genes, "n_genes", check_count)})
        counts = _grid(self.n_components, "n_components", _check_components)
        shapes = list(product(sorted(counts, key=lambda count: count or np.inf), sizes))
        alphas = np.sort(np.array(_grid(self.alphas, "alphas", check_positive), float))[::-1]
        fit_fold = partial(self._fit_fold, samples, shapes, alphas)
        search = self._search(data, len(shapes) * len(alphas), fit_fold)
        summary = search.summary
        settings: list[Any] = [(*shape, float(alpha)) for shape, alpha in product(shapes, alphas)]

        per_count = len(sizes) * len(alphas)
        first = choose(summary, self.scoring, "1se") // per_count * per_count
        chosen = choose(summary, self.scoring, self.rule, first, first + per_count)
        self.n_components_, self.n_genes_, alpha = settings[chosen]
        table = pd.DataFrame(settings, columns=["n_components", "n_genes", "alpha"])
        self.cv_results_ = table.astype({"n_components": "Int64"}).assign(**summary)
        self._weigh(self._choose_genes(samples), alpha)
        self._calibrate(data, search, chosen)

    def _chosen(self) -> dict[str, Any]:
        return {"n_genes": self.n_genes_, "n_components": self.n_components_, "alphas": self.alpha_}

    def _shape(self) -> tuple[int, int | None]:
        check_is_fitted(self, "n_genes_")
        return self.n_genes_, self.n_components_

    def _fit_fold(
        self,
        whole: ScoredSamples,
        shapes: list[tuple[int | None, int]],
        alphas: Floats,
        weights: Floats,
    ) -> Floats:
        data = whole.data
        design = Problem(data, weights, self.standardize, self._penalty_maker(data)).design
        samples = ScoredSamples(data, weights, self.standardize, design, whole.adjacency)
        log_odds = []
        for n_components, n_genes in shapes:
            problem = SubnetworkProblem(samples, samples.search.find(n_genes, n_components))
            path = problem.on_input_scale(self._solve(problem, alphas), self)
            log_odds.append(path.log_odds(data.X, data.covariates))
        return np.hstack(log_odds)


def _grid(given: Any, name: str, check: Callable[[str, Any], None]) -> list[Any]:
    values = list(given) if np.ndim(given) else [given]
    if not values:
        raise InputError(f"{name} needs at least one value to try.")
    for value in values:
        check(name, value)
    return list(dict.fromkeys(values))


def _check_components(name: str, value: Any) -> None:
    if value is not None:
        check_count(name, value)
