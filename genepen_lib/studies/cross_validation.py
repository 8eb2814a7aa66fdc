"""Nested cross-validation of several classifiers on the same folds and genes."""

import time
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from ..data.study import Study
from ..errors import InputError
from ..models.covariates_only import CovariatesOnly
from ..models.folds import Split, make_folds
from .comparison import Comparison, FoldResult
from .methods import (
    COVARIATES_ONLY,
    METHODS,
    available_methods,
    case_scores,
    fit_on,
    independent_samples,
    make_estimator,
    seeded,
)
from .parallel import run_tasks
from .selections import models_by_size, selected_columns

SIZES = (5, 10, 15, 20, 30, 40, 50, 75, 100, 150, 200)
# Correlation PEN's time grows as samples² × genes. Past this, it runs only when asked for.
MOST_CORRELATION_WORK = 5e8


def nested_cross_validation(
    study: Study,
    methods: Iterable[str] | None = None,
    classifiers: Mapping[str, BaseEstimator] | None = None,
    *,
    folds: int = 5,
    repeats: int = 1,
    inner_folds: int = 5,
    equal_genes: int = 20,
    seed: int = 0,
    n_jobs: int | None = None,
    **settings: Any,
) -> Comparison:
    """Score each method on samples that played no part in its fitting or tuning.

    Parameters
    ----------
    methods : names from ``METHODS``; by default all that the study and ``settings`` allow, less
        ``correlation_pen`` on a large study. Each tunes itself in every training fold, by
        ``inner_folds``-fold cross-validation.
    classifiers : any further scikit-learn classifiers, by name. They get the genes, and the
        covariates only if they have a ``covariates`` parameter.
    folds, repeats : the outer partitions: stratified, with each patient in one fold.
    equal_genes : the number of genes at which connectivity and stability are compared.
    seed : fixes the folds, and every ``random_state`` that a classifier leaves unset.
    settings : passed to every named method, such as ``rule``, ``max_genes`` or ``class_weight``.

    A study with covariates also gets the baseline ``covariates_only``.
    """
    smallest = min(independent_samples(study))
    if smallest < 3:
        raise InputError(
            "Nested cross-validation needs 3 or more independent samples in each class, "
            f"but the smaller class has {smallest}."
        )
    splits = make_folds(study.y, study.groups, folds, repeats, seed)
    smallest = min(min(independent_samples(study, train)) for train, _ in splits)
    if smallest < 2:
        raise InputError(
            f"With {folds} folds, too few samples are left to tune on. Use more folds."
        )
    inner_folds = min(inner_folds, smallest)
    estimators = _estimators(study, methods, classifiers or {}, seed, cv=inner_folds, **settings)
    left_out = {}
    if methods is None and len(study.y) * study.X.size > MOST_CORRELATION_WORK:
        del estimators["correlation_pen"]
        left_out["correlation_pen"] = (
            "It is slow on a study of this size: name it in methods to include it."
        )

    sizes = sorted(size for size in {*SIZES, equal_genes} if size <= study.X.shape[1])
    # The final fits, on all samples, share the batch so that no worker waits.
    tasks = [(estimator, split) for split in [None, *splits] for estimator in estimators.values()]
    results = run_tasks(
        partial(_result_or_refusal, study, sizes), tasks, "Cross-validation", n_jobs
    )
    by_method = {}
    for position, name in enumerate(estimators):
        fits = results[position :: len(estimators)]
        refusal = next((fit for fit in fits if isinstance(fit, InputError)), None)
        if refusal is None:
            by_method[name] = fits
        elif methods is None and position > 0 and name in METHODS:
            left_out[name] = str(refusal)
        else:
            raise refusal
    return Comparison(
        study=study,
        splits=splits,
        repeats=repeats,
        inner_folds=inner_folds,
        equal_genes=equal_genes,
        seed=seed,
        results={name: fits[1:] for name, fits in by_method.items()},
        models={name: fits[0] for name, fits in by_method.items()},
        left_out=left_out,
    )


def _estimators(
    study: Study,
    methods: Iterable[str] | None,
    classifiers: Mapping[str, BaseEstimator],
    seed: int,
    **settings: Any,
) -> dict[str, BaseEstimator]:
    if methods is None:
        methods = available_methods(study)
    names = [methods] if isinstance(methods, str) else methods
    estimators = {name: make_estimator(name, study, seed=seed, **settings) for name in names}
    has_missing = bool(np.isnan(study.X.to_numpy(dtype=float)).any())
    for name, classifier in classifiers.items():
        if name in estimators or name == COVARIATES_ONLY:
            raise InputError(f"{name!r} already names a method. Give the classifier another name.")
        estimators[name] = seeded(_imputing(classifier) if has_missing else classifier, seed)
    if not estimators:
        raise InputError("There is no method to cross-validate.")
    if study.covariates is not None:
        estimators[COVARIATES_ONLY] = CovariatesOnly(list(study.covariates.columns))
    return estimators


def _imputing(classifier: BaseEstimator) -> BaseEstimator:
    """The classifier, behind an imputer of training means unless it takes missing values."""
    steps = classifier.steps if isinstance(classifier, Pipeline) else [("classifier", classifier)]
    if isinstance(steps[0][1], SimpleImputer) or all(
        step == "passthrough" or get_tags(step).input_tags.allow_nan for _, step in steps
    ):
        return classifier
    return Pipeline([("training_means", SimpleImputer(keep_empty_features=True)), *steps])


def _result_or_refusal(
    study: Study, sizes: list[int], task: tuple[BaseEstimator, Split | None]
) -> Any:
    try:
        return _fit_and_score(study, sizes, *task)
    except InputError as refusal:
        return refusal


def _fit_and_score(
    study: Study, sizes: list[int], estimator: BaseEstimator, split: Split | None
) -> Any:
    """One fold's ``FoldResult`` or, without a split, the model fitted on all samples."""
    if split is None:
        return fit_on(clone(estimator), study)
    train, test = split
    start = time.perf_counter()
    model = fit_on(clone(estimator), study, train)
    return FoldResult(
        seconds=time.perf_counter() - start,
        scores=case_scores(model, study, test, train),
        genes=selected_columns(model, study.X.columns),
        by_size={len(m.genes): m for m in models_by_size(model, study, train, test, sizes)},
        dual_gap=float(getattr(model, "dual_gap_", np.nan)),
    )
