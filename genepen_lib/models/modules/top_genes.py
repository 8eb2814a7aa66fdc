"""What the estimators that start from seed genes share."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...checks import check_count
from ...data.missing import imputed, observed_means
from ...stats.seed_modules import SeedSearch, Statistic
from ..base import Floats, GeneClassifier
from ..linear import LinearGeneClassifier
from .seed_rules import LinearRule, Rule


def adopt_linear_rule(model: LinearGeneClassifier, rule: LinearRule) -> None:
    """Set ``coef_`` and ``intercept_``."""
    model.coef_ = np.zeros((1, len(model.genes_)))
    np.add.at(model.coef_[0], rule.genes, rule.weights)
    model.intercept_ = np.array([rule.intercept])


class TopGenesClassifier(GeneClassifier):
    """A rule on the genes with the largest statistic. Subclasses give the rule.

    Parameters
    ----------
    n_genes : how many of the best genes to use; None for all.
    statistic : ``"t"`` or ``"sam"``, by which the genes are ranked.

    Attributes
    ----------
    scores_ : every gene's statistic.
    rule_ : the fitted rule.
    """

    n_genes: int | None = None
    statistic: Statistic = "t"

    def fit(self, X: Any, y: ArrayLike, batch: ArrayLike | None = None) -> Self:
        """Rank the genes, and fit the rule to the best."""
        data = self._training_data(X, y, batch=batch)
        n_genes = len(self.genes_) if self.n_genes is None else self.n_genes
        check_count("n_genes", n_genes)
        self.gene_means_ = observed_means(data.X)
        training = SeedSearch(imputed(data.X, self.gene_means_), data.y)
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
        return self.rule_.scores(imputed(values, self.gene_means_))

    def _fit_rule(self, training: SeedSearch, genes: NDArray) -> Rule:
        raise NotImplementedError
