"""Several classes, each fitted against the rest, with one list of genes."""

from collections.abc import Callable
from copy import copy
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin, clone
from sklearn.utils.validation import check_is_fitted

from ...data.outcome import Outcome, SeveralClasses
from ...stats.class_probabilities import log_probabilities
from ..base import Floats
from ..input_checks import encode_classes
from ..linear import LinearGeneModel
from .connected import TunedConnectedModel
from .subnetwork_problem import MOST_GENES

NEVER = -30.0  # The log odds of a class that training did not see
_LEAST_PER_CLASS = 5
# Of these, the model has the classes' median.
_AVERAGED = ("alpha_", "calibration_factor_", "network_weight_", "variance_power_", "correlation_")


def genes_per_class(n_genes: int, n_classes: int) -> int:
    return -(-n_genes // n_classes)


class OneAgainstRest(ClassifierMixin, LinearGeneModel):
    """A penalised or connected classifier for each class, whose probabilities are made to sum to 1.

    Its ``n_genes`` and ``max_genes`` count the genes of all classes together.

    Parameters
    ----------
    estimator : a classifier of two classes. A tuned one is calibrated for each class.

    Attributes
    ----------
    classes_ : the labels, sorted, or the categories of a Categorical.
    estimators_ : the fitted classifiers, by the position of their class.
    coef_, intercept_ : classes × genes, and by class: the log odds against the rest.
    covariates : those of the ``estimator``.
    link_genes_, dual_gap_ : the links of all classes, and the largest certificate.
    """

    estimator: Any

    @property
    def covariates(self) -> Any:
        return getattr(self.estimator, "covariates", None)

    def fit(self, X: Any, y: ArrayLike, groups: Any = None, batch: Any = None) -> Self:
        """Fit each class's model to samples × genes."""
        labels = self._training_data(X, y).y
        present = np.unique(labels).tolist()
        templates = getattr(self, "_templates", {})

        def fit_all(**sizes: int) -> dict[int, Any]:
            models = {k: clone(templates.get(k, self.estimator)) for k in present}
            for k, model in models.items():
                model.set_params(**sizes).fit(X, (labels == k) * 1, groups=groups, batch=batch)
            return models

        size, cap = getattr(self.estimator, "n_genes", None), self.estimator.max_genes
        if templates:
            return self._adopt(fit_all(), size or cap)
        if isinstance(size, int | np.integer):
            return self._adopt_at(
                int(min(size, cap or size)), len(present), lambda each: fit_all(n_genes=each)
            )
        if cap is None and isinstance(self.estimator, TunedConnectedModel):
            cap = max(MOST_GENES, _LEAST_PER_CLASS * len(present))
        sizes = {} if cap is None else {"max_genes": genes_per_class(cap, len(present))}
        return self._adopt(fit_all(**sizes), cap)

    def decision_function(self, X: Any) -> Floats:
        """Each class's log odds against the rest, samples × classes."""
        return self._scores(X)

    def predict_log_proba(self, X: Any) -> Floats:
        """The logarithm of ``predict_proba``."""
        return log_probabilities(self._scores(X))

    def predict_proba(self, X: Any) -> Floats:
        """The probabilities of ``classes_``, one row per sample."""
        return np.exp(self.predict_log_proba(X))

    def predict(self, X: Any) -> NDArray:
        """The most probable class of each sample."""
        best = self.decision_function(X).argmax(axis=1)
        return self.classes_[best]

    def frozen(self) -> Self:
        check_is_fitted(self, "estimators_")
        settled = clone(self)
        settled._templates = {k: model.frozen() for k, model in self.estimators_.items()}
        return settled

    def at_size(self, n_genes: int, refit: Callable[[Any], Any]) -> Self | None:
        if n_genes < len(self.estimators_) or not hasattr(self.estimator, "n_genes"):
            return None
        sized = copy(self)
        sized.is_resized_ = True  # And so no longer calibrated

        def refit_class(position: int, model: Any) -> Any:
            return refit(_OneClass(model, position))

        def refit_all(each: int) -> dict[int, Any]:
            models = self.estimators_.items()
            return {k: model.at_size(each, partial(refit_class, k)) for k, model in models}

        return sized._adopt_at(n_genes, len(self.estimators_), refit_all)

    def _read_outcome(self, y: Any, groups: Any, batch: Any) -> Outcome:
        self.classes_, labels = encode_classes(y)
        return SeveralClasses.build(labels, groups, batch, tuple(map(str, self.classes_)))

    def _adopt_at(self, n_genes: int, n_classes: int, fit_all: Callable[[int], dict]) -> Self:
        """Classes may share genes, so each takes more until together they have enough."""
        each = 0
        for _ in range(4):
            lacking = n_genes - (len(self.selected_genes_) if each else 0)
            if lacking > 0:
                each += genes_per_class(lacking, n_classes)
                self._adopt(fit_all(each), n_genes)
        return self

    def _adopt(self, models: dict[int, Any], most: int | None) -> Self:
        first, n_classes = next(iter(models.values())), len(self.classes_)
        self.estimators_, self.gene_means_ = models, first.gene_means_
        self.n_batches_, self.gene_scales_ = first.n_batches_, first.gene_scales_
        self.coef_, self.intercept_ = (
            np.zeros((n_classes, len(self.genes_))),
            np.full(n_classes, NEVER),
        )
        self._covariate_coef = np.zeros((n_classes, len(first._covariate_coef)))
        for k, model in models.items():
            self.coef_[k], self.intercept_[k] = model.coef_[0], model.intercept_[0]
            self._covariate_coef[k] = model._covariate_coef
        self._keep_largest(most)
        links = (getattr(model, "link_genes_", ()) for model in models.values())
        is_link = self.genes_.isin([gene for own in links for gene in own])
        self.link_genes_ = self.genes_[is_link & ~self.coef_.any(axis=0)]
        self.dual_gap_ = max(model.dual_gap_ for model in models.values())
        for name in _AVERAGED:
            if hasattr(first, name):
                setattr(self, name, np.median([getattr(model, name) for model in models.values()]))
        return self


class _OneClass(OneAgainstRest):
    """Takes all classes' labels to the ``estimator`` of one. ``fit`` returns that estimator."""

    position: int

    def fit(self, X: Any, y: ArrayLike, groups: Any = None, batch: Any = None) -> Any:
        is_member = encode_classes(y)[1] == self.position
        return self.estimator.fit(X, is_member * 1, groups=groups, batch=batch)
