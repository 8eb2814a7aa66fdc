"""Nested cross-validation of several classifiers on the same folds and genes."""

import time
from collections.abc import Iterable, Mapping
from functools import cache, partial
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from ..data.study import Study
from ..errors import InputError
from ..methods import COVARIATES_ONLY, METHODS
from ..models.resampling import Resampling, Rows
from ..parallel import jobs_for
from .comparison import Comparison, FoldResult, SizedModel
from .fitting import (
    ALL_ROWS,
    TUNING_FOLDS,
    check_settings,
    covariates_only,
    fit_on,
    genes_alone,
    make_estimator,
    model_input,
    model_scores,
    with_seed,
)
from .selections import at_size, link_columns, selected_columns
from .signature import Signature

SIZES = (5, 10, 15, 20, 30, 40, 50, 75, 100, 150, 200)
# Correlation PEN's time grows as samples² × genes. Past this, it runs only when asked for.
MOST_CORRELATION_WORK = 5e8


def nested_cross_validation(
    study: Study,
    methods: Iterable[str] | None = None,
    classifiers: Mapping[str, BaseEstimator] | None = None,
    *,
    folds: Any = 5,
    repeats: int = 1,
    inner_folds: int = 5,
    equal_genes: int = 20,
    seed: int = 0,
    n_jobs: int | None = None,
    signature: Signature | None = None,
    **settings: Any,
) -> Comparison:
    """Score each method on samples that played no part in its fitting or tuning.

    Parameters
    ----------
    methods : keys of ``METHODS``. By default, all that choose their own size and that the study
        and ``settings`` allow, less ``correlation_pen`` on a large study.
    inner_folds : the folds by which a method tunes itself in every training set.
    classifiers : any further scikit-learn estimators for this outcome, by name. They get the
        genes, and the covariates only if they have a ``covariates`` parameter.
    folds, repeats : the outer partitions: stratified, with each patient in one fold. ``folds`` may
        also be a scikit-learn splitter, which is given the patients, or (train, test) pairs.
    equal_genes : the number of genes at which connectivity and stability are compared.
    seed : fixes the folds, and every ``random_state`` that a classifier leaves unset.
    signature : one of this study. Its method then comes first, with the signature's own settings.
    settings : such as ``rule``, ``max_genes`` or ``n_seeds``, for each method that takes them.

    A study with covariates also gets the baseline ``covariates_only``.
    """
    if study.outcome.most_folds < 3:
        raise InputError(
            "Nested cross-validation needs 3 or more independent samples in each class, or 9 for a "
            f"continuous outcome, but the study has {study.outcome.size_text}."
        )
    resampling = Resampling.of(study.outcome, folds, repeats, seed).checked()
    smallest = min(study.outcome[train].most_folds for train, _ in resampling.splits)
    if smallest < 2:
        raise InputError("These folds leave too few samples to tune on. Use more folds.")
    inner_folds = min(inner_folds, smallest)
    estimators = _estimators(study, methods, classifiers or {}, seed, cv=inner_folds, **settings)
    if signature is not None:
        if not signature.study.X.columns.equals(study.X.columns):
            raise InputError("The signature could use other genes: pass its own `study`.")
        others = {k: it for k, it in estimators.items() if k.lower() != signature.method.lower()}
        own_folds = min(signature.settings.get("cv", TUNING_FOLDS), smallest)
        estimators = {signature.method: signature.estimator(cv=own_folds)} | others
    left_out = {}
    if (
        methods is None
        and len(study.y) * study.X.size > MOST_CORRELATION_WORK
        and "correlation_pen" in [*estimators][1:]
    ):
        del estimators["correlation_pen"]
        left_out["correlation_pen"] = (
            "It is slow on a study of this size: name it in methods to include it."
        )

    sizes = sorted(size for size in {*SIZES, equal_genes} if size <= study.X.shape[1])
    # The final fits, on all samples, share the batch so that no worker waits.
    everyone = np.arange(len(study.y))
    batch = Resampling(study.outcome, [(everyone, everyone[:0]), *resampling.splits])
    tasks = [partial(_result_or_refusal, study, sizes, it) for it in estimators.values()]
    n_jobs = jobs_for(8 * study.X.size, n_jobs)
    results = batch.run_each(tasks, description="Cross-validation", n_jobs=n_jobs)
    by_method = {}
    for position, (name, fits) in enumerate(zip(estimators, results, strict=True)):
        refusal = next((fit for fit in fits if isinstance(fit, InputError)), None)
        if refusal is None:
            by_method[name] = fits
        elif methods is None and position > 0 and name in METHODS:
            left_out[name] = str(refusal)
        else:
            raise refusal
    # The whole study may fill more inner folds than a training set.
    if signature is not None and signature.settings.get("cv", TUNING_FOLDS) > smallest:
        by_method[signature.method][0] = fit_on(signature.estimator(), study)
    return Comparison(
        study=study,
        resampling=resampling,
        inner_folds=inner_folds,
        equal_genes=equal_genes,
        seed=seed,
        results={name: fits[1:] for name, fits in by_method.items()},
        models={name: fits[0] for name, fits in by_method.items()},
        left_out=left_out,
        has_signature=signature is not None,
    )


def _estimators(
    study: Study,
    methods: Iterable[str] | None,
    classifiers: Mapping[str, BaseEstimator],
    seed: int,
    **settings: Any,
) -> dict[str, BaseEstimator]:
    if methods is None:
        has_network, is_binary = study.network is not None, study.outcome.kind == "binary"
        methods = [
            key
            for key, it in METHODS.items()
            if not it.size and has_network >= it.needs_network and (is_binary or it.any_outcome)
        ]
    names = [methods] if isinstance(methods, str) else methods
    estimators = {name: make_estimator(name, study, seed=seed, **settings) for name in names}
    check_settings(settings, estimators.values())
    has_missing = bool(np.isnan(study.X.to_numpy(dtype=float)).any())
    for name, classifier in classifiers.items():
        if name in estimators or name == COVARIATES_ONLY:
            raise InputError(f"{name!r} already names a method. Give the classifier another name.")
        estimators[name] = with_seed(_imputing(classifier) if has_missing else classifier, seed)
    if not estimators:
        raise InputError("There is no method to cross-validate.")
    if study.covariates is not None:
        estimators[COVARIATES_ONLY] = covariates_only(study)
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
    study: Study, sizes: list[int], estimator: BaseEstimator, train: Rows, test: Rows
) -> Any:
    """One fold's ``FoldResult`` or, without test samples, the fitted model."""
    start = time.perf_counter()
    try:
        model = fit_on(clone(estimator), study, train if len(test) else ALL_ROWS)
    except InputError as refusal:
        return refusal
    if not len(test):
        return model
    seconds = time.perf_counter() - start
    held_out = cache(partial(model_input, model, study, test, train))  # Not while genes are scored
    by_size = {}
    for size in sizes:
        sized = at_size(model, size, study, train)
        if sized is not None and len(genes := selected_columns(sized, study.X.columns)) == size:
            is_cut = getattr(sized, "is_cut_", False)
            by_size[size] = SizedModel(
                genes, link_columns(sized, study.X.columns), model_scores(sized, held_out()), is_cut
            )
    gene_scores = None
    if study.outcome.kind == "survival":
        risks = genes_alone(model, model_input(model, study, train=train))
        gene_scores = (risks[test] - np.median(risks[train])) / max(risks[train].std(), 1e-9)
    return FoldResult(
        gene_scores=gene_scores,
        seconds=seconds,
        scores=model_scores(model, held_out()),
        genes=selected_columns(model, study.X.columns),
        links=link_columns(model, study.X.columns),
        by_size=by_size,
        dual_gap=float(getattr(model, "dual_gap_", np.nan)),
    )
