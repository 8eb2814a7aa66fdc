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
from ..methods import Method, find_method

Rows = NDArray[np.intp] | slice
ALL_ROWS = slice(None)
TUNING_FOLDS = 5
DEFAULT_SIZE = 10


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
    offered: dict[str, Any] = {"cv": int(np.clip(study.outcome.informative_size, 2, TUNING_FOLDS))}
    if method.needs_network and study.network is None:
        raise InputError(f"The method {method.key!r} needs a network, and the study has none.")
    if method.needs_network or method.without_network:
        offered["network"] = study.network
    if study.covariates is not None:
        offered["covariates"] = list(study.covariates.columns)
    if method.size:
        offered[method.size] = size or min(DEFAULT_SIZE, settings.get("max_genes") or DEFAULT_SIZE)
    taken = signature(method.estimator_class).parameters
    arguments = {name: value for name, value in (offered | settings).items() if name in taken}
    return with_seed(method.estimator_class(**arguments), seed, replace=True)


def check_settings(settings: Iterable[str], estimators: Iterable[BaseEstimator]) -> None:
    """Refuse a setting that none of the estimators takes, unless every report passes it."""
    taken = {"cv", "rule", "max_genes", "class_weight"}.union(
        *(it.get_params() for it in estimators)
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
    X, y = model_input(estimator, study, rows, rows), study.y.iloc[rows].to_numpy()
    return estimator.fit(X, y, **extra)


def case_scores(model: BaseEstimator, X: pd.DataFrame) -> NDArray[np.float64]:
    """A fitted classifier's scores for ``model_input``; higher means more like a case."""
    if hasattr(model, "decision_function"):
        return np.ravel(model.decision_function(X))
    return model.predict_proba(X)[:, 1]
