"""Connected GenePEN, this project's extension: choose genes, join them, then weigh them."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY
from functools import cache, partial
from itertools import product
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from ...checks import check_count, check_positive
from ...errors import InputError
from ...solvers.graph.wiring import Wiring
from ..base import Floats, TrainingData
from .base import LogisticModel, NetworkModel
from .path import Problem
from .subnetwork_problem import ScoredSamples, SubnetworkProblem
from .tuning import TunedModel, training_weights

_TUNING_SWEEPS = 2  # The folds only tune and calibrate, which a rough support does as well.


class _ConnectedModel(NetworkModel):
    """What the model and its tuned twin share.

    Parameters
    ----------
    network : as for ``GenePEN``; None chooses the genes by their expression alone.
    max_genes : a cap on ``n_genes``.

    Attributes
    ----------
    selected_genes_ : the genes with a weight, in the order of X.
    link_genes_ : the genes that only join them. They have no weight, and need not be measured.
    z_scores_, inclusion_probabilities_ : each gene's own evidence, and its chance of differing.
    network_weight_, variance_power_, correlation_ : how much, from 0 to 1, the data let the
        network, a gene's SD and the leading genes count.
    """

    network: Any = None

    def _shape(self) -> tuple[int | None, int | None]:
        """The number of genes, and the number of pieces that they are joined into."""
        raise NotImplementedError

    def _score_genes(self, data: TrainingData) -> ScoredSamples:
        wiring = None if self.network is None else Wiring(self._adjacency(data))
        return ScoredSamples(data, data.weights, self.standardize, wiring)

    def _problem(self, data: TrainingData) -> Problem:
        return self._choose_genes(self._score_genes(data))

    def _choose_genes(self, samples: ScoredSamples) -> Problem:
        n_genes, n_components = self._shape()
        ranking = samples.rank(samples.wiring if n_components else None)
        genes, links = ranking.choose(n_genes, n_components, self.max_genes)
        self.link_genes_, self.network_weight_ = self.genes_[links], ranking.network_weight
        self.z_scores_, self.inclusion_probabilities_ = samples.z, ranking.probabilities
        _, _, self.variance_power_, self.correlation_ = samples.own
        return SubnetworkProblem(samples, genes, ranking.prior_variances)

    def _weigh(self, problem: Problem, alpha: float) -> None:
        self._adopt(problem.on_input_scale(self._solve(problem, np.array([alpha])), self), 0)
        if self.selected_genes_.empty:
            self.link_genes_ = self.selected_genes_


class ConnectedGenePEN(_ConnectedModel, LogisticModel):
    """Logistic regression on the most promising genes, joined into a subnetwork.

    This is genepen's own extension, not part of the GenePEN paper. Genes are ranked by their
    class difference, their variance and, as far as the data bear it out, their neighbours. Links
    without a weight then join them. The weights minimise the logistic loss plus α/2 Σ w² / v,
    where v is small for a gene that probably does not differ. ``dual_gap_`` certifies the
    weights, not the choice of genes. ``groups`` that have both classes count as pairs.

    Parameters
    ----------
    n_genes : how many genes get a weight. None takes 30, less any that would only pad the list.
    n_components : into how many pieces the links try to join them. A strong gene stays even if it
        cannot be joined. None ignores the network.
    alpha : the penalty's strength. A large one weighs each gene by its own effect, and a small
        one fits the weights together. It does not change the choice of genes.
    """

    n_genes: int | None = 50
    _: KW_ONLY
    n_components: int | None = 1
    alpha: float = 1.0

    def _fit(self, data: TrainingData) -> None:
        check_positive("alpha", self.alpha)
        self._weigh(self._problem(data), self.alpha)

    def _shape(self) -> tuple[int | None, int | None]:
        _check_optional("n_genes", self.n_genes)
        _check_optional("n_components", self.n_components)
        return self.n_genes, self.n_components


class TunedConnectedModel(TunedModel, _ConnectedModel):
    """The connected model with α tuned and its scores calibrated.

    Parameters
    ----------
    n_genes, n_components, alphas : one value as for ``ConnectedGenePEN``, or several to try.
    scoring, rule : how one of several sizes is chosen: by default, by the best accuracy. ``"1se"``
        takes the fewest genes within one standard error of the best.

    Attributes
    ----------
    n_genes_, n_components_, alpha_ : the chosen settings.
    """

    n_genes: int | Sequence[int] | None = None
    _: KW_ONLY
    n_components: int | Sequence[int | None] | None = 1
    alphas: float | Sequence[float] = (10.0, 1.0, 0.1, 0.01)
    scoring: str | None = None

    def _fit(self, data: TrainingData) -> None:
        shared = self.__dict__.pop("_shared", [])
        samples = shared.pop().with_data(data) if shared else self._score_genes(data)
        self.__dict__.pop("_scored", None)
        wiring = samples.wiring
        # Simpler settings come first.
        counts = _grid(self.n_components, "n_components", _check_optional)
        alphas = np.array(_grid(self.alphas, "alphas", check_positive)[::-1], float)
        sizes = _grid(self.n_genes, "n_genes", _check_optional)
        settings: list[Any] = list(product(counts, alphas.tolist(), sizes))

        def fit_fold(weights: Floats) -> Floats:
            fold = ScoredSamples(data, weights, self.standardize, wiring, _TUNING_SWEEPS)
            rank = cache(lambda connected: fold.rank(wiring if connected else None))
            scores = np.empty((len(data.y), len(counts), len(alphas), len(sizes)))
            for (i, count), (j, size) in product(enumerate(counts), enumerate(sizes)):
                ranking = rank(count is not None)
                genes = ranking.choose(size, count, self.max_genes)[0]
                problem = SubnetworkProblem(fold, genes, ranking.prior_variances)
                path = problem.on_input_scale(self._solve(problem, alphas), self)
                scores[:, i, :, j] = path.scores(data.X, data.covariates)
            return scores.reshape(len(data.y), -1)

        resampling = self._resampling(data)
        fits = [partial(fit_fold, it) for it in training_weights(data, resampling)]
        search = self._search(data, resampling, len(settings), fits)
        first = search.plainest(len(sizes))
        chosen = search.choose(self.scoring, self.rule, first, first + len(sizes))
        self.n_components_, alpha, self.n_genes_ = settings[chosen]
        table = pd.DataFrame(settings, columns=["n_components", "alpha", "n_genes"])
        table = table.astype({"n_components": "Int64", "n_genes": "Int64"})
        self.cv_results_ = table.assign(**search.summary)

        self._weigh(self._choose_genes(samples), alpha)
        self.n_genes_ = max(len(self.selected_genes_), 1)
        self._calibrate(data, search, chosen)
        shared.append(samples.with_data(None))

    def at_size(self, n_genes: int, refit: Callable[[Self], Self]) -> Self | None:
        """A refit to that size. The genes are scored once for all sizes."""

        def sharing(resized: Self) -> Self:
            resized.__dict__["_shared"] = self.__dict__.setdefault("_scored", [])
            return refit(resized)

        return super().at_size(n_genes, sharing)

    def _chosen(self) -> dict[str, Any]:
        return {"n_genes": self.n_genes_, "n_components": self.n_components_, "alphas": self.alpha_}

    def _shape(self) -> tuple[int | None, int | None]:
        check_is_fitted(self, "n_components_")
        return self.n_genes_, self.n_components_


class ConnectedGenePENCV(TunedConnectedModel, LogisticModel):
    """``ConnectedGenePEN`` with α tuned and its probabilities calibrated: the default signature.

    Genes are chosen anew in each fold. The model takes the fewest components, and then the plainest
    weights, whose held-out separation the best does not clearly beat.
    """


def _grid(given: Any, name: str, check: Callable[[str, Any], None]) -> list[Any]:
    """The distinct values in rising order, with None last."""
    values = list(given) if np.ndim(given) else [given]
    if not values:
        raise InputError(f"{name} needs at least one value to try.")
    for value in values:
        check(name, value)
    return sorted(set(values), key=lambda value: value or np.inf)


def _check_optional(name: str, value: Any) -> None:
    if value is not None:
        check_count(name, value)
