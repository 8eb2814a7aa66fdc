"""How any method or classifier is fitted to a study, and scores its samples."""

from collections.abc import Iterable
from inspect import signature
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from ..checks import check_choice
from ..data.samples.batches import without_batches
from ..data.study import Study
from ..errors import InputError
from ..methods import CONNECTED, Method, find_method
from ..models.covariates_only import CovariatesOnly
from ..models.penalized.elastic_nets import LogisticLasso
from ..models.penalized.one_against_rest import OneAgainstRest
from ..models.penalized.other_outcomes import (
    ConnectedCoxCV,
    ConnectedRegressorCV,
    PenalizedCox,
    PenalizedCoxCV,
    PenalizedRegressor,
    PenalizedRegressorCV,
)

Rows = NDArray[np.intp] | slice
ALL_ROWS = slice(None)
TUNING_FOLDS = 5
DEFAULT_SIZE = 10
# The tuned model with a named penalty, and the connected one
_BY_OUTCOME: dict[str, Any] = {
    "survival": (PenalizedCoxCV, ConnectedCoxCV),
    "continuous": (PenalizedRegressorCV, ConnectedRegressorCV),
}


def fit_method(
    study: Study, method: str | Method, *, seed: int = 0, size: int | None = None, **settings: Any
) -> Any:
    """A method of ``METHODS``, fitted to the study with its network, patients and batches.

    It gets the covariates and those of the ``settings`` that it takes. One that cannot choose its
    number of genes or seeds gets ``size``, by default 10.
    """
    return fit_on(make_estimator(method, study, seed=seed, size=size, **settings), study)


def make_estimator(
    method: str | Method, study: Study, *, seed: int = 0, size: int | None = None, **settings: Any
) -> BaseEstimator:
    """The method's unfitted estimator for this study, with those of the ``settings`` that it takes.

    One that tunes itself does so on as many folds as the smaller class can fill, up to five. One
    that cannot choose its number of genes or seeds gets ``size``.
    """
    method = find_method(method) if isinstance(method, str) else method
    offered: dict[str, Any] = {"cv": int(np.clip(study.outcome.most_folds, 2, TUNING_FOLDS))}
    if method.needs_network and study.network is None:
        raise InputError(f"The method {method.key!r} needs a network, and the study has none.")
    if method.needs_network or method.without_network:
        offered["network"] = study.network
    if study.covariates is not None:
        offered["covariates"] = list(study.covariates.columns)
    if method.size:
        offered[method.size] = size or min(DEFAULT_SIZE, settings.get("max_genes") or DEFAULT_SIZE)
    factory, kind = method.estimator_class, study.outcome.kind
    if not method.any_outcome:
        study.require_two_classes(method.label)
    elif kind in _BY_OUTCOME:
        if grid := signature(factory).parameters.get("n_alphas"):  # It suits the penalty.
            offered["n_alphas"] = grid.default
        factory, offered["penalty"] = _BY_OUTCOME[kind][method.key == CONNECTED], method.key
    taken = signature(factory).parameters
    arguments = {name: value for name, value in (offered | settings).items() if name in taken}
    estimator = factory(**arguments)
    return with_seed(OneAgainstRest(estimator) if kind == "multiclass" else estimator, seed, True)


def covariates_only(study: Study) -> BaseEstimator:
    """The unfitted baseline that genes have to beat."""
    names, kind = list(pd.DataFrame(study.covariates).columns), study.outcome.kind
    if kind == "binary":
        return CovariatesOnly(names)
    factory: Any = {"survival": PenalizedCox, "continuous": PenalizedRegressor}.get(
        kind, LogisticLasso
    )
    estimator = factory(alpha=1e12, covariates=names)  # No gene can pay this penalty.
    return OneAgainstRest(estimator) if kind == "multiclass" else estimator


def settings_of(estimator: BaseEstimator) -> dict[str, Any]:
    """Its parameters or, for several classes, those of each class's model."""
    return (
        estimator.estimator if isinstance(estimator, OneAgainstRest) else estimator
    ).get_params()


def check_settings(settings: Iterable[str], estimators: Iterable[BaseEstimator]) -> None:
    """Refuse a setting that none of the estimators takes, unless every report passes it."""
    taken = {"cv", "rule", "max_genes", "class_weight"}.union(
        *(settings_of(it) for it in estimators)
    )
    for name in settings:
        check_choice("A setting", name, taken)


def with_seed(estimator: BaseEstimator, seed: int, replace: bool = False) -> BaseEstimator:
    """A clone whose unset random states, or with ``replace`` all of them, are ``seed``."""
    states = {
        name: seed
        for name, value in estimator.get_params().items()
        if name.split("__")[-1] == "random_state" and (replace or value is None)
    }
    return clone(estimator).set_params(**states)


def frozen(model: BaseEstimator) -> BaseEstimator:
    """An unfitted estimator with the settings that a fitted one chose, so that it tunes no more."""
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
    X, y = model_input(estimator, study, rows, rows), study.outcome.values[rows]
    if isinstance(estimator, OneAgainstRest):  # It keeps a place for a class that these lack.
        y = study.y.iloc[rows]
    return estimator.fit(X, y, **extra)


def model_scores(model: BaseEstimator, X: pd.DataFrame) -> NDArray[np.float64]:
    """A fitted model's scores for ``model_input``: high for a case, a risk or a high value.

    With several classes they are samples × classes.
    """
    if isinstance(model, OneAgainstRest) and not hasattr(model, "is_resized_"):
        scores = model.predict_log_proba(
            X
        )  # Only calibrated classes can be set against each other.
    elif hasattr(model, "decision_function"):
        scores = np.asarray(model.decision_function(X))
    elif hasattr(model, "predict_proba"):
        scores = model.predict_proba(X)
        scores = scores[:, 1] if scores.shape[1] == 2 else np.log(scores.clip(1e-300))
    else:
        scores = np.asarray(model.predict(X))
    return scores.ravel() if scores.size == len(X) else scores


def genes_alone(model: BaseEstimator, X: pd.DataFrame) -> NDArray[np.float64]:
    """``model_scores`` with every covariate at its typical value."""
    return model_scores(
        model, X.assign(**dict.fromkeys(getattr(model, "covariates", ()) or (), np.nan))
    )
