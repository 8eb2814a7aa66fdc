"""What the estimators that start from seed genes share."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...checks import check_count
from ...stats.seed_modules import SeedSearch, Statistic
from ..base import Floats, GeneClassifier, LinearGeneClassifier, imputed
from .seed_rules import LinearRule, Rule


def observed_means(X: Floats) -> Floats:
    """Each column's mean without its NaN; 0 for a column of nothing else."""
    means = X.mean(axis=0)
    incomplete = X[:, np.isnan(means)]
    counts = np.count_nonzero(~np.isnan(incomplete), axis=0)
    means[np.isnan(means)] = np.nansum(incomplete, axis=0) / np.maximum(counts, 1)
    return means


def completed(X: Floats, means: Floats) -> Floats:
    """``X`` with ``means`` in place of NaN, copied only if it has any."""
    return imputed(X, np.arange(X.shape[1]), means) if np.isnan(X).any() else X


def adopt_linear_rule(model: LinearGeneClassifier, rule: LinearRule) -> None:
    """Set ``coef_`` and ``intercept_``."""
    model.coef_ = np.zeros((1, len(model.genes_)))
    np.add.at(model.coef_[0], rule.genes, rule.weights)
    model.intercept_ = np.array([rule.intercept])


class TopGenesClassifier(GeneClassifier):
    """A rule on the genes with the largest statistic. Subclasses give the rule."""

    def __init__(self, n_genes: int | None = None, statistic: Statistic = "t") -> None:
        self.n_genes = n_genes
        self.statistic = statistic

    def fit(self, X: Any, y: ArrayLike, batch: ArrayLike | None = None) -> Self:
        """Rank the genes, and fit the rule to the best."""
        data = self._training_data(X, y, batch=batch)
        n_genes = len(self.genes_) if self.n_genes is None else self.n_genes
        check_count("n_genes", n_genes)
        self.gene_means_ = observed_means(data.X)
        training = SeedSearch(completed(data.X, self.gene_means_), data.y)
        genes = training.seeds(self.statistic, n_genes)
        self.scores_ = training.scores(self.statistic)
        self.selected_genes_ = self.genes_[genes]
        self.rule_ = self._fit_rule(training, genes)
        if isinstance(self, LinearGeneClassifier) and isinstance(self.rule_, LinearRule):
            adopt_linear_rule(self, self.rule_)
        return self

    def decision_function(self, X: Any) -> Floats:
        """A score for each sample, positive for ``classes_[1]``."""
        values, _ = self._new_data(X)
        return self.rule_.scores(completed(values, self.gene_means_))

    def _fit_rule(self, training: SeedSearch, genes: NDArray) -> Rule:
        raise NotImplementedError
