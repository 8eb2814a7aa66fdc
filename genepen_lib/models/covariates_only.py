"""The baseline that genes have to beat: a model of the covariates alone."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from .base import Floats, GeneClassifier


class CovariatesOnly(GeneClassifier):
    """Logistic regression on the named columns of X, ignoring its genes.

    A light ridge penalty keeps it finite when a covariate separates the classes.
    """

    covariates: Sequence[str]

    def fit(self, X: Any, y: ArrayLike) -> Self:
        data = self._training_data(X, y)
        self.regression_ = make_pipeline(StandardScaler(), LogisticRegression(C=100, max_iter=1000))
        # A covariate with one level in a training fold has no column, and a fit needs one.
        self.regression_.fit(np.c_[data.covariates, np.ones(len(data.y))], data.y)
        self.selected_genes_ = self.genes_[:0]
        return self

    def decision_function(self, X: Any) -> Floats:
        covariates = self._new_data(X)[1]
        return self.regression_.decision_function(np.c_[covariates, np.ones(len(covariates))])
