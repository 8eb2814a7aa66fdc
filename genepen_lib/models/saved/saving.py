"""Save a fitted model as JSON, and open it again."""

import warnings
from copy import copy
from importlib.metadata import version
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from ...arrays import Floats, Indices
from ...data.io.files import find_file
from ...data.io.tables import open_text
from ...data.preprocessing import Preprocessor, cut_preprocessing
from ...data.samples.batches import without_batches
from ...data.samples.levels import shared_patterns
from ...data.study import Study
from ...errors import FewerFoldsWarning, InputError, SeparationWarning, examples
from ...parameter_types import InputFile
from ..penalized import calibration
from ..resampling import Resampling, Rows
from .format import ClassRule, Covariates, GeneSummary, ModelFile, ModelGene, parse_model
from .saved_model import SavedModel
from .training_profile import class_means, summarise_training

REFERENCE_GENES = 500
HELD_OUT_SCORES = 150  # A small study's folds are drawn again, up to five times, to give so many.


def save_model(
    model: Any, study: Study, path: str | PathLike[str], *, calibrate: bool = True
) -> SavedModel:
    """Write a linear, connected or module model that was fitted to ``study``.

    The file holds the weights, the preprocessing and summaries of genes, and no sample's profile.
    A tuned model is saved as it is. Any other of two classes is first calibrated by
    cross-validation on ``study``, unless ``calibrate`` is False.
    """
    saved = as_saved_model(model, study, calibrate)
    saved.save(path)
    return saved


def load_model(path: InputFile) -> SavedModel:
    """Open a file that ``save_model`` wrote, in this release or an earlier one."""
    return SavedModel(parse_model(open_text(path).read(), find_file(path).name))


def as_saved_model(model: Any, study: Study, calibrate: bool = True) -> SavedModel:
    """What ``save_model`` writes, without the file."""
    if not all(hasattr(model, name) for name in ("coef_", "genes_", "gene_means_")):
        raise InputError(
            f"Cannot save this {type(model).__name__}: only genepen's fitted models that are "
            "linear in expression can be saved."
        )
    outcome = study.outcome
    X, sign = _training_columns(model, study), _sign_of_case(model, study)
    if calibrate and outcome.kind == "binary" and not hasattr(model, "calibration_factor_"):
        model = _calibrated(model, study, X, sign)
    X = without_batches(X, study.batch if model.n_batches_ else None)
    values = X.to_numpy(dtype=float)
    weights, intercepts = sign * np.atleast_2d(model.coef_), sign * np.ravel(model.intercept_)
    used, sides = np.flatnonzero(weights.any(axis=0)), outcome.sides
    others = np.setdiff1d(np.flatnonzero(np.fmax.reduce(values) > np.fmin.reduce(values)), used)
    evenly = np.linspace(0, len(others) - 1, min(len(others), REFERENCE_GENES)).astype(int)
    stored = X.iloc[:, np.concatenate([used, others[evenly]])].rename(columns=str)
    marked = np.abs(weights[:, used]).argmax(axis=0)
    means, sizes = (
        class_means(stored, sides, len(outcome.names)),
        np.bincount(sides, None, len(outcome.names)),
    )
    cases = np.append(marked, np.zeros(len(evenly), int)) if len(weights) > 1 else 1
    summary = _summary(stored, means, sizes, cases)
    genes = summary[: len(used)].assign(
        weight=weights[marked, used], imputed=model.gene_means_[used]
    )
    covariate_weights = sign * np.atleast_2d(getattr(model, "_covariate_coef", []))
    rules = zip(
        outcome.names, sizes, intercepts, weights[:, used], covariate_weights, means, strict=False
    )
    scores = model._gene_scores(values)
    modules = getattr(model, "modules_", {})
    has_new_steps = Preprocessor.from_record(study.preprocessing).needs_version_2
    return SavedModel(
        ModelFile(
            format_version=1 if outcome.kind == "binary" and not has_new_steps else 2,
            outcome=outcome.kind,
            written_by=f"genepen {version('genepen')}",
            method=type(model).__name__,
            settings=_settings(model),
            case=study.case,
            control=study.control,
            intercept=float(intercepts[0]),
            genes=[ModelGene(**row) for row in genes.to_dict("records")],
            covariates=_covariates(model, study, covariate_weights),
            modules={name: [*map(str, members)] for name, members in modules.items()},
            preprocessing=cut_preprocessing(study.preprocessing, list(stored.columns)),
            training=summarise_training(stored, sides, scores),
            reference_genes=[GeneSummary(**row) for row in summary[len(used) :].to_dict("records")],
            patterns=shared_patterns(values[:, others[evenly]]).T.tolist(),
            risk_cut=float(np.median(scores)) if outcome.kind == "survival" else 0.0,
            classes=[_class_rule(*rule) for rule in rules] if len(weights) > 1 else [],
        )
    )


def _summary(X: pd.DataFrame, means: Floats, sizes: Indices, cases: Any) -> pd.DataFrame:
    """The fields of ``GeneSummary``. ``cases`` is the class to set against the rest, by gene."""
    own = means[cases, np.arange(X.shape[1])]
    rest = (sizes @ means - sizes[cases] * own) / (sizes.sum() - sizes[cases])
    columns = {
        "control_mean": rest,
        "case_mean": own,
        "sd": X.std(),
        "min": X.min(),
        "max": X.max(),
    }
    return pd.DataFrame(columns).fillna(0.0).rename_axis("name").reset_index()


def _class_rule(*values: Any) -> ClassRule:
    plain = (np.asarray(value).tolist() for value in values)
    return ClassRule(**dict(zip(ClassRule.model_fields, plain, strict=True)))


def _training_columns(model: Any, study: Study) -> pd.DataFrame:
    """The study's columns in the order of the model's weights, which they must have come from."""
    X = study.X
    # A model that was fitted to an array of all of them numbers its genes.
    if not (model.genes_.equals(X.columns) or model.genes_.equals(pd.RangeIndex(X.shape[1]))):
        if len(unknown := model.genes_.difference(X.columns)):
            raise InputError(
                f"The model was not fitted to this study, which lacks {examples(unknown)}."
            )
        X = X[model.genes_]
    used = np.flatnonzero(np.atleast_2d(model.coef_).any(axis=0))
    chosen, means = X.iloc[:, used], model.gene_means_[used]
    if ((means < chosen.min()) & ~np.isclose(means, chosen.min())).any() or (
        (means > chosen.max()) & ~np.isclose(means, chosen.max())
    ).any():
        raise InputError("The model was fitted to other values than this study's X.")
    return X


def _calibrated(model: Any, study: Study, X: pd.DataFrame, sign: int) -> Any:
    """A copy of the model, rescaled by how its refits score held-out samples."""
    y = model.classes_[study.y.to_numpy() if sign == 1 else 1 - study.y.to_numpy()]
    if study.outcome.informative_size < 3:
        raise InputError(
            "Calibrating a model takes 3 or more samples in each class. To save it with "
            "probabilities that are not fit to use, pass calibrate=False."
        )
    refit, names = clone(model), list(model.covariate_encoder_.levels)
    batch = study.batch.to_numpy() if study.batch is not None and model.n_batches_ else None
    if names and study.covariates is not None and set(names) <= set(study.covariates):
        X = X.join(study.covariates[names])
    elif names:  # Without their values, the covariates' weights stay as they are.
        refit.covariates = None
    given = X if model._columns is not None else X.to_numpy()
    data = clone(refit)._training_data(given, y, batch=batch)

    def scores_of_refit(train: Rows, _: Rows) -> Floats:
        batches = None if batch is None else batch[train]
        fitted = clone(refit).fit(given.take(train, axis=0), y[train], batch=batches)
        return fitted.decision_function(given)

    with warnings.catch_warnings():
        for category in FewerFoldsWarning, SeparationWarning:
            warnings.simplefilter("ignore", category)
        folds = Resampling.of(study.outcome, 10, min(max(HELD_OUT_SCORES // len(y), 1), 5))
        scores = folds.run(scores_of_refit, prefer="threads")
    scaled = copy(model)
    scaled.calibration_factor_ = calibration.calibrate(scaled, data, folds.splits, scores)
    if names and not data.covariates.size:
        means = list(model.covariate_encoder_.means.values())
        scaled.intercept_ = scaled.intercept_ - model.covariate_coef_ @ means * model.coef_.any()
    return scaled


def _sign_of_case(model: Any, study: Study) -> int:
    """1 if the model's log odds are those of a case, −1 if of a control."""
    kind, classes = study.outcome.kind, list(getattr(model, "classes_", []))
    if kind != model.outcome_kind_:
        raise InputError(f"The model's outcome is {model.outcome_kind_}, and this study's {kind}.")
    if not classes or [*map(str, classes)] == list(study.outcome.names):
        return 1
    classes = model.classes_.tolist()
    if classes in ([0, 1], [-1, 1], [study.control, study.case]):
        return 1
    if classes == [study.case, study.control]:
        return -1
    raise InputError(f"The model's classes, {examples(classes)}, are not those of this study.")


def _covariates(model: Any, study: Study, weights: Floats) -> Covariates:
    encoder = model.covariate_encoder_
    if not encoder.levels:
        return Covariates()
    given = pd.DataFrame() if study.covariates is None else study.covariates
    numeric = [name for name, levels in encoder.levels.items() if levels is None and name in given]
    known = {name: given[name].dropna().astype(float) for name in numeric}
    largest = weights[np.abs(weights).argmax(axis=0), np.arange(weights.shape[1])]
    return Covariates(
        levels=encoder.levels,
        means=encoder.means,
        weights=dict(zip(encoder.means, largest.tolist(), strict=True)),
        ranges={name: (x.min(), x.max()) for name, x in known.items() if len(x)},
    )


def _settings(model: Any) -> dict[str, Any]:
    """The plain parameters, with the values that tuning chose. They are there to be read."""
    if hasattr(model, "estimators_"):
        shared = _settings(model.estimator) | {"estimator": type(model.estimator).__name__}
        return shared | {"alpha": float(model.alpha_)}
    names = dict.fromkeys(
        [*model.get_params(deep=False), "alpha", "n_genes", "l1_ratio", "calibration_factor"]
    )
    found = {name: getattr(model, f"{name}_", getattr(model, name, None)) for name in names}
    plain = {name: x.item() if isinstance(x, np.generic) else x for name, x in found.items()}
    return {name: x for name, x in plain.items() if isinstance(x, str | int | float)}
