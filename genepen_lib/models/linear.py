"""Models whose score is linear in expression, for each outcome."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import RegressorMixin, is_classifier
from sklearn.utils import (
    check_array,
)
from sklearn.utils.validation import column_or_1d

from ..arrays import Floats, take_columns
from ..data.missing import imputed
from ..data.outcome import Continuous, Outcome, Survival, survival_values
from ..errors import InputError
from ..stats.metrics import ACCURACIES
from .base import GeneClassifier, GeneEstimator
from .weights import weight_series


class LinearGeneModel(GeneEstimator):
    """One score that is linear in expression, on the input's scale; or one for each class.

    Attributes
    ----------
    coef_, intercept_ : the genes' weights and the constant, shaped as in scikit-learn.
    weights_ : those that are not 0, as a Series by gene; with several classes, by class and gene.
    """

    @property
    def weights_(self) -> pd.Series:
        return weight_series(np.atleast_2d(self.coef_), self.genes_, getattr(self, "classes_", ()))

    def _scores(self, X: Any) -> Floats:
        values, covariates = self._new_data(X)
        scores = self._gene_scores(values) + self.intercept_
        return scores + covariates @ self._covariate_coef.T if covariates.shape[1] else scores

    def _gene_scores(self, values: Floats) -> Floats:
        weights = np.atleast_2d(self.coef_)
        used = np.flatnonzero(weights.any(axis=0))
        scores = imputed(take_columns(values, used), self.gene_means_[used]) @ weights[:, used].T
        return scores if len(weights) > 1 else scores[:, 0]

    def _set_weights(self, weights: Floats, intercepts: Any) -> None:
        """From scores × genes, and each score's constant."""
        self.coef_: Any = np.atleast_2d(weights)
        self.intercept_: Any = np.atleast_1d(intercepts)
        self.selected_genes_ = self.genes_[self.coef_.any(axis=0)]
        if not is_classifier(self):
            self.coef_, self.intercept_ = self.coef_[0], float(self.intercept_[0])

    def _keep_largest(self, n_genes: int | None) -> None:
        """Hold all other genes at their means. Weights are compared as the penalty sees them."""
        weights = np.array(self.coef_, ndmin=2)
        sizes = np.abs(weights).max(axis=0) * self.gene_scales_
        dropped = np.argsort(-sizes, kind="stable")[n_genes or len(sizes) :]
        intercepts = self.intercept_ + weights[:, dropped] @ self.gene_means_[dropped]
        weights[:, dropped] = 0
        self._set_weights(weights, intercepts)


class LinearGeneClassifier(GeneClassifier, LinearGeneModel):
    """Log odds that are linear in expression."""

    def decision_function(self, X: Any) -> Floats:
        """The log odds of ``classes_[1]``."""
        return self._scores(X)


class LinearGeneRegressor(RegressorMixin, LinearGeneModel):
    """A number that is linear in expression."""

    def predict(self, X: Any) -> Floats:
        """The predicted value of each sample."""
        return self._scores(X)

    def _read_outcome(self, y: Any, groups: Any, batch: Any) -> Outcome:
        y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=float, input_name="y")
        if np.ptp(y) == 0:
            raise InputError(f"y has the one value {y[0]:g}, in {len(y)} sample(s).")
        return Continuous.build(y, groups, batch)


class LinearGeneRisk(LinearGeneModel):
    """A log hazard that is linear in expression."""

    def predict(self, X: Any) -> Floats:
        """Each sample's log hazard ratio to the average training sample. High means early."""
        return self._scores(X)

    def score(self, X: Any, y: Any) -> float:
        """Harrell's C of the predictions."""
        outcome = Survival.build(survival_values(y), None, None)
        return float(ACCURACIES["survival"].score(outcome, self.predict(X))[0])

    def _read_outcome(self, y: Any, groups: Any, batch: Any) -> Outcome:
        outcome = Survival.build(survival_values(y), groups, batch)
        if not outcome.is_informative:
            raise InputError("y has too few events: none is outlasted by another sample.")
        return outcome
