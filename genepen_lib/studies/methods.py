"""The methods by name, and how any classifier is fitted to a study and read afterwards."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

import genepen_lib

from ..data.samples.batches import without_batches
from ..data.study import Study
from ..errors import InputError, suggestion

Rows = NDArray[np.intp] | slice
ALL_ROWS = slice(None)
TUNING_FOLDS = 5


@dataclass(frozen=True)
class Method:
    """A method's name in reports, and its public class. The tuned twin's name ends in CV."""

    label: str
    class_name: str
    needs_network: bool


METHODS = {
    "genepen": Method("GenePEN", "GenePEN", True),
    "connected_genepen": Method("Connected GenePEN", "ConnectedGenePEN", True),
    "elastic_net": Method("Elastic net", "LogisticElasticNet", False),
    "lasso": Method("Lasso", "LogisticLasso", False),
    "correlation_pen": Method("Correlation PEN", "CorrelationPEN", False),
    "graph_pen": Method("Graph PEN", "GraphPEN", True),
    "network_lasso": Method("Network lasso", "NetworkLasso", True),
}
COVARIATES_ONLY = "covariates_only"


def method_label(method: str) -> str:
    """The name to print. A user's own classifier keeps the name it was given."""
    if method == COVARIATES_ONLY:
        return "Covariates only"
    return METHODS[method].label if method in METHODS else method


def independent_samples(study: Study, rows: Rows = ALL_ROWS) -> tuple[int, int]:
    """The numbers of cases and of controls, counting a patient once in each class."""
    y = study.y.to_numpy()[rows]
    patients = np.arange(len(y)) if study.groups is None else study.groups.to_numpy()[rows]
    return len(set(patients[y == 1])), len(set(patients[y == 0]))


def available_methods(study: Study) -> list[str]:
    """Every method that the study's inputs allow."""
    has_network = study.network is not None
    return [name for name, method in METHODS.items() if has_network or not method.needs_network]


def make_estimator(
    method: str, study: Study, *, tuned: bool = True, seed: int = 0, **params: Any
) -> BaseEstimator:
    """An unfitted estimator with the study's network and covariates.

    ``tuned`` gives the twin that tunes itself by cross-validation, on as many folds as the smaller
    class can fill, up to five. ``params`` go to the class.
    """
    if method not in METHODS:
        raise InputError(f"Unknown method {method!r}. {suggestion(method, METHODS)}")
    if method not in available_methods(study):
        raise InputError(f"The method {method!r} needs a network, and the study has none.")
    if METHODS[method].needs_network:
        params = {"network": study.network, **params}
    if study.covariates is not None:
        params = {"covariates": list(study.covariates.columns), **params}
    if tuned:
        params = {"cv": int(np.clip(min(independent_samples(study)), 2, TUNING_FOLDS)), **params}
    estimator = getattr(genepen_lib, METHODS[method].class_name + "CV" * tuned)(**params)
    return seeded(estimator, seed, replace=True)


def seeded(estimator: BaseEstimator, seed: int, replace: bool = False) -> BaseEstimator:
    """A clone whose unset random states, or with ``replace`` all of them, are ``seed``."""
    states = {
        name: seed
        for name, value in estimator.get_params().items()
        if name.split("__")[-1] == "random_state" and (replace or value is None)
    }
    return clone(estimator).set_params(**states)


def with_tuned_settings(model: BaseEstimator) -> BaseEstimator:
    """An unfitted estimator with the settings that a fitted one chose, so that it tunes no more.

    A classifier that is neither one of our twins nor a scikit-learn search is simply cloned.
    """
    if hasattr(model, "frozen"):
        return model.frozen()
    return clone(getattr(model, "best_estimator_", model))


def model_input(
    estimator: BaseEstimator, study: Study, rows: Rows = ALL_ROWS, train: Rows = ALL_ROWS
) -> pd.DataFrame:
    """These samples' genes, followed by their covariates if the estimator names any.

    Batches are centred as the rows ``train`` show them.
    """
    steps = [step for _, step in estimator.steps] if isinstance(estimator, Pipeline) else []
    wanted = any(getattr(step, "covariates", None) for step in [estimator, *steps])
    X = without_batches(study.X, study.batch, train).iloc[rows]
    if study.covariates is None or not wanted:
        return X
    return pd.concat([X, study.covariates.iloc[rows]], axis=1)


def fit_on(estimator: BaseEstimator, study: Study, rows: Rows = ALL_ROWS) -> BaseEstimator:
    """Fit it to these samples alone, with their ``groups`` and ``batch`` if it takes them."""
    extra = {
        name: values.iloc[rows].to_numpy()
        for name, values in {"groups": study.groups, "batch": study.batch}.items()
        if values is not None and has_fit_parameter(estimator, name)
    }
    X, y = model_input(estimator, study, rows, rows), study.y.iloc[rows].to_numpy()
    return estimator.fit(X, y, **extra)


def case_scores(
    model: BaseEstimator, study: Study, rows: Rows = ALL_ROWS, train: Rows = ALL_ROWS
) -> NDArray[np.float64]:
    """A fitted classifier's scores for these samples; higher means more like a case."""
    X = model_input(model, study, rows, train)
    if hasattr(model, "decision_function"):
        return np.ravel(model.decision_function(X))
    return model.predict_proba(X)[:, 1]


def largest_weights(weights: NDArray[np.float64], n_genes: int) -> NDArray[np.intp]:
    """The positions of the ``n_genes`` largest non-zero weights, or of all if there are fewer."""
    selected = np.flatnonzero(weights)
    return np.sort(selected[np.argsort(-np.abs(weights[selected]), kind="stable")[:n_genes]])


def path_row_for_size(path_sizes: Iterable[int], n_genes: int) -> int:
    """The smallest model of a path that has ``n_genes`` or more; failing that, its largest."""
    sizes = np.fromiter(path_sizes, dtype=np.intp)
    return int(np.argmax(sizes == sizes[sizes >= min(n_genes, sizes.max())].min()))


def genes_at_size(model: Any, n_genes: int) -> NDArray[np.intp]:
    """The columns of the ``n_genes`` genes that a fitted linear model ranks first.

    A tuned twin uses the nearest model of its path, cut to its largest standardised weights; any
    other model is cut as it is. A method that never selects so many genes gives fewer.
    """
    coef = model.coef_[0]
    if hasattr(model, "path_"):
        row = path_row_for_size(model.path_.n_genes, n_genes)
        coef = model.path_.sparse_coefs[[row]].toarray()[0]
    return largest_weights(coef * model.gene_scales_, n_genes)
