"""What every classifier here shares: input checks, gene names, weights and prediction."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self, dataclass_transform

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit, log_expit
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import Tags, assert_all_finite, check_array, check_consistent_length
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from ..arrays import Floats, Indices
from ..data.missing import imputed
from ..data.outcome import Outcome
from ..data.samples.batches import batch_indicators, centre_batches
from ..data.samples.covariates import CovariateEncoder
from ..errors import InputError, examples, suggestion
from .documentation import with_inherited_entries


@dataclass(frozen=True)
class TrainingData:
    """Checked input, as arrays."""

    X: Floats  # Samples × genes. May hold NaN, and may be the caller's own memory.
    outcome: Outcome  # 1 for ``classes_[1]``. Its strata are the batches.
    weights: Floats  # Sample weight times class weight.
    covariates: Floats  # Samples × encoded covariates; no columns without covariates.
    batches: Floats  # Samples × batches; no columns without batches.
    names: pd.Index | None  # The genes' names, if X was a DataFrame.

    @property
    def y(self) -> NDArray:
        return self.outcome.values


@dataclass_transform(eq_default=False)
class GeneEstimator(BaseEstimator):
    """An estimator fitted to two classes, on expression that may have missing values.

    If a subclass has the parameters ``covariates`` or ``class_weight``, they are honoured. Given
    a ``batch`` for each sample, ``fit`` learns from differences within batches only.

    Attributes
    ----------
    classes_ : the two labels, sorted. Scores are for the second.
    genes_ : the columns of X that are not covariates.
    selected_genes_ : the genes that the model uses.
    gene_means_ : the training means, which stand in for missing values.
    n_features_in_, feature_names_in_ : the number and names of all columns of X.
    covariate_encoder_, n_batches_ : how covariates become numbers, and how many batches there were.
    """

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if cls.__module__.startswith("genepen_lib"):
            cls.__doc__ = with_inherited_entries(cls)
            dataclass(eq=False, repr=False)(cls)  # Its annotated fields become its parameters.

    def frozen(self) -> Self:
        """An unfitted copy with the settings that this model has, or chose by tuning."""
        return clone(self)

    def at_size(self, n_genes: int, refit: Callable[[Self], Self]) -> Self | None:
        """This fitted model as near to ``n_genes`` genes as it can get; None if it has no size.

        ``refit`` fits an estimator to the samples that this one saw.
        """
        if not hasattr(self, "n_genes"):
            return None
        resized = self.frozen()
        resized.n_genes = n_genes  # type: ignore[attr-defined]
        return refit(resized)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        return tags

    def _training_data(
        self, X: Any, y: ArrayLike, sample_weight: Any = None, batch: Any = None, groups: Any = None
    ) -> TrainingData:
        """Check the input of ``fit``; set ``classes_``, ``genes_`` and ``covariate_encoder_``."""
        if y is None:
            raise InputError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        _check_same_samples(X, y)
        values, genes, covariates = self._split_columns(X)
        self.genes_ = genes
        self._remember_columns(X, values.shape[1] + covariates.shape[1])
        labels = self._encode_labels(y)
        check_consistent_length(values, labels, batch)
        weights = self._weights(labels, sample_weight)
        self.covariate_encoder_ = CovariateEncoder.from_training(covariates, weights)
        names = genes if isinstance(X, pd.DataFrame) else None
        batches = np.empty((len(labels), 0)) if batch is None else batch_indicators(batch)
        self.n_batches_ = batches.shape[1]
        if batch is not None:
            values = centre_batches(values, batches, weights)
        outcome = Outcome.of(labels, groups, strata=batch)
        encoded = self.covariate_encoder_.transform(covariates)
        return TrainingData(values, outcome, weights, encoded, batches, names)

    def _new_data(self, X: Any) -> tuple[Floats, Floats]:
        """Check samples to be scored; return their genes and their encoded covariates."""
        check_is_fitted(self, "classes_")
        if not (isinstance(X, pd.DataFrame) and X.columns.equals(self._columns)):
            if not isinstance(X, pd.DataFrame):
                X = check_array(X, dtype=None, ensure_all_finite=False, estimator=self)
            validate_data(self, X, reset=False, skip_check_array=True)
            if isinstance(X, pd.DataFrame) and self._columns is not None:
                raise InputError("X must have the columns that it had in fit, in the same order.")
        values, _, covariates = self._split_columns(X)
        return values, self.covariate_encoder_.transform(covariates)

    def _split_columns(self, X: Any) -> tuple[Floats, pd.Index, pd.DataFrame]:
        wanted = getattr(self, "covariates", None)
        wanted = [] if wanted is None else [wanted] if isinstance(wanted, str) else list(wanted)
        covariates = genes = None
        if wanted:
            X = pd.DataFrame(X, copy=False)
            for name in wanted:
                if name not in X.columns:
                    raise InputError(
                        f"Covariate {name!r} is not a column of X. {suggestion(name, X.columns)}"
                    )
            covariates, X = X[wanted], X.drop(columns=wanted)
        if isinstance(X, pd.DataFrame):
            # scikit-learn inspects a DataFrame column by column, which takes longer than a fit.
            genes, X = X.columns, _frame_values(X)
        values = check_array(
            X, dtype=np.float64, ensure_all_finite="allow-nan", estimator=self, input_name="X"
        )
        if genes is None:
            genes = pd.RangeIndex(values.shape[1])
        if covariates is None:
            covariates = pd.DataFrame(values[:, :0])
        return values, genes, covariates

    def _remember_columns(self, X: Any, n_columns: int) -> None:
        self.n_features_in_ = n_columns
        self._columns = X.columns if isinstance(X, pd.DataFrame) else None
        self.__dict__.pop("feature_names_in_", None)
        if self._columns is not None and self._columns.inferred_type == "string":
            self.feature_names_in_ = self._columns.to_numpy(dtype=object)

    def _encode_labels(self, y: ArrayLike) -> Indices:
        y = column_or_1d(np.asarray(y) if isinstance(y, pd.Series) else y, warn=True)
        assert_all_finite(y, input_name="y")
        kind = type_of_target(y, input_name="y", raise_unknown=True)
        classes, labels = np.unique(y, return_inverse=True)
        if kind != "binary":
            raise InputError(
                f"Only binary classification is supported. The type of the target is {kind}: "
                f"y holds {examples(classes)}."
            )
        if len(classes) < 2:
            raise InputError(f"y holds only one class, {examples(classes)}; two are needed.")
        self.classes_ = classes
        return labels

    def _weights(self, labels: Indices, sample_weight: ArrayLike | None) -> Floats:
        weights = np.ones(len(labels))
        if sample_weight is not None:
            weights = np.array(sample_weight, dtype=np.float64)
            if weights.shape != labels.shape:
                raise InputError(f"sample_weight has shape {weights.shape}, not {labels.shape}.")
        class_weight = getattr(self, "class_weight", None)
        if class_weight is not None and np.bincount(labels, weights).all():
            weights *= compute_class_weight(
                class_weight, classes=self.classes_, y=self.classes_[labels], sample_weight=weights
            )[labels]
        if not (np.isfinite(weights).all() and weights.min() >= 0):
            raise InputError("Sample and class weights must be finite and not negative.")
        if not np.bincount(labels, weights).all():
            raise InputError("The weights of one class are all zero; two classes are needed.")
        return weights


class GeneClassifier(ClassifierMixin, GeneEstimator):
    """A two-class model whose ``decision_function`` gives the log odds of ``classes_[1]``."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def predict(self, X: Any) -> NDArray:
        """The more probable class of each sample."""
        is_second = self.decision_function(X) > 0
        return self.classes_[is_second.astype(np.intp)]

    def predict_proba(self, X: Any) -> Floats:
        """The probabilities of ``classes_``, one row per sample."""
        return expit(np.outer(self.decision_function(X), [-1, 1]))

    def predict_log_proba(self, X: Any) -> Floats:
        """The logarithm of ``predict_proba``."""
        return log_expit(np.outer(self.decision_function(X), [-1, 1]))


class LinearGeneClassifier(GeneClassifier):
    """Log odds that are linear in expression, on the input's scale.

    Attributes
    ----------
    coef_, intercept_ : 1 × genes, and one value: the log odds of ``classes_[1]``.
    """

    def decision_function(self, X: Any) -> Floats:
        """The log odds of ``classes_[1]``."""
        values, covariates = self._new_data(X)
        scores = self._gene_scores(values) + self.intercept_[0]
        if covariates.shape[1]:
            scores += covariates @ self._covariate_coef
        return scores

    def _gene_scores(self, values: Floats) -> Floats:
        used = np.flatnonzero(self.coef_[0])
        return imputed(values[:, used], self.gene_means_[used]) @ self.coef_[0, used]


def _frame_values(X: pd.DataFrame) -> NDArray:
    if not X.columns.is_unique:
        raise InputError(f"X has repeated columns: {examples(X.columns[X.columns.duplicated()])}.")
    values = X.to_numpy()
    if values.dtype != object:
        return values
    try:
        return np.where(pd.isna(values), np.nan, values).astype(np.float64)
    except ValueError:
        raise InputError(
            f"These columns of X are not numeric: {examples(X.select_dtypes(exclude='number'))}. "
            "Drop them, or name them in `covariates`."
        ) from None


def _check_same_samples(X: Any, y: Any) -> None:
    """Refuse labels that name the samples of X in another order."""
    if not (isinstance(X, pd.DataFrame) and isinstance(y, pd.Series)) or X.index.equals(y.index):
        return
    if X.index.inferred_type == "string" and set(X.index) == set(y.index):
        raise InputError("X and y name the same samples in different orders: use y.loc[X.index].")
