"""What every model here shares: taking its input, gene names and prediction."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self, dataclass_transform

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit, log_expit
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import (
    Tags,
    check_array,
    check_consistent_length,
    estimator_html_repr,
)
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.validation import check_is_fitted, validate_data

import genepen_lib as gp

from ..arrays import Floats
from ..data.outcome import Outcome, TwoClasses
from ..data.samples.batches import batch_indicators, centre_batches
from ..data.samples.covariates import CovariateEncoder
from ..errors import InputError, examples, suggestion
from ..summary import Summary
from ..wording import counted
from .documentation import with_inherited_entries
from .input_checks import (
    are_names,
    check_same_samples,
    encode_classes,
    frame_values,
    refuse_repeats,
)


@dataclass(frozen=True)
class TrainingData:
    """Checked input, as arrays."""

    X: Floats  # Samples × genes. May hold NaN, and may be the caller's own memory.
    outcome: Outcome  # Its strata are the batches.
    weights: Floats  # Sample weight times class weight.
    covariates: Floats  # Samples × encoded covariates; no columns without covariates.
    batches: Floats  # Samples × batches; no columns without batches.
    names: pd.Index | None  # The genes' names, if X was a DataFrame.

    @property
    def y(self) -> NDArray:
        return self.outcome.values


@dataclass_transform(eq_default=False)
class GeneEstimator(BaseEstimator):
    """An estimator on expression that may have missing values. By default it takes two classes.

    If a subclass has the parameters ``covariates`` or ``class_weight``, they are honoured. Given
    a ``batch`` for each sample, ``fit`` learns from differences within batches only.

    Attributes
    ----------
    genes_ : the columns of X that are not covariates.
    selected_genes_ : the genes that the model uses.
    gene_means_ : the training means, which stand in for missing values.
    n_features_in_, feature_names_in_ : the number and names of all columns of X.
    outcome_kind_ : "binary", "survival", "continuous" or "multiclass".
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

    def plot(self) -> Any:
        """The figure of a fitted model's weights or, if it has none, of its genes."""
        check_is_fitted(self, "selected_genes_")
        if hasattr(self, "weights_"):
            return gp.plot.weight_bars(self.weights_).figure
        return gp.plot_subnetwork(self).figure

    def _repr_html_(self) -> str:
        """A fitted model shows what it found, and any other its settings."""
        if not hasattr(self, "selected_genes_"):
            return estimator_html_repr(self)
        genes, n_links = self.selected_genes_, len(getattr(self, "link_genes_", ()))
        facts: dict[str, object] = {
            "Chosen from": counted(len(self.genes_), "gene"),
            "Links without a weight": n_links,
            "Covariates": ", ".join(map(str, self.covariate_encoder_.levels)),
            "Penalty α": hasattr(self, "alpha_") and f"{self.alpha_:.3g}",
            "Proved within": hasattr(self, "dual_gap_") and f"{self.dual_gap_:.0e} of the optimum",
        }
        table = (
            self.weights_.reset_index()
            if hasattr(self, "weights_")
            else genes.to_frame(name="gene")
        )
        return Summary(
            f"{type(self).__name__} with {counted(len(genes), 'gene')}", facts, table
        ).html()

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return {"text/plain": repr(self), "text/html": self._repr_html_()}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        return tags

    def _training_data(
        self, X: Any, y: ArrayLike, sample_weight: Any = None, batch: Any = None, groups: Any = None
    ) -> TrainingData:
        """Check the input of ``fit``; set ``genes_`` and ``covariate_encoder_``."""
        if y is None:
            raise InputError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        check_same_samples(X, y)
        values, genes, covariates = self._split_columns(X)
        self.genes_ = genes
        self._remember_columns(X, values.shape[1] + covariates.shape[1])
        check_consistent_length(values, batch)
        outcome = self._read_outcome(y, groups, batch)
        check_consistent_length(values, outcome.values)
        self.outcome_kind_ = outcome.kind
        weights = self._weights(outcome, sample_weight)
        self.covariate_encoder_ = CovariateEncoder.from_training(covariates, weights)
        names = genes if isinstance(X, pd.DataFrame) else None
        batches = np.empty((len(values), 0)) if batch is None else batch_indicators(batch)
        self.n_batches_ = batches.shape[1]
        if batch is not None:
            values = centre_batches(values, batches, weights)
        encoded = self.covariate_encoder_.transform(covariates)
        return TrainingData(values, outcome, weights, encoded, batches, names)

    def _new_data(self, X: Any, used: pd.Index | None = None) -> tuple[Floats, Floats]:
        """Check samples to be scored; return their genes and their encoded covariates.

        Named columns need only hold the covariates and the genes ``used``, by default the model's.
        """
        check_is_fitted(self, "covariate_encoder_")
        if not (isinstance(X, pd.DataFrame) and X.columns.equals(self._columns)):
            if are_names(self._columns) and are_names(getattr(X, "columns", None)):
                used = getattr(self, "selected_genes_", self.genes_) if used is None else used
                X = self._widened(X, used)
            elif not isinstance(X, pd.DataFrame):
                X = check_array(X, dtype=None, ensure_all_finite=False, estimator=self)
            validate_data(self, X, reset=False, skip_check_array=True)
            if isinstance(X, pd.DataFrame) and not (
                self._columns is None or X.columns.equals(self._columns)
            ):
                raise InputError("X must have the columns that it had in fit, in the same order.")
        values, _, covariates = self._split_columns(X)
        return values, self.covariate_encoder_.transform(covariates)

    def _widened(self, X: pd.DataFrame, used: pd.Index) -> pd.DataFrame:
        """With the training columns, of which those that are not needed are left empty."""
        columns: Any = self._columns
        needed = columns[columns.isin(used) | ~columns.isin(self.genes_)]
        if len(absent := needed[~needed.isin(X.columns)]):
            raise InputError(f"X lacks columns that the model needs: {examples(absent)}.")
        X = X.loc[:, X.columns.isin(needed)]
        refuse_repeats(X.columns)
        return X.reindex(columns=columns)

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
            genes, X = X.columns, frame_values(X)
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

    def _read_outcome(self, y: Any, groups: Any, batch: Any) -> Outcome:
        classes, labels = encode_classes(np.asarray(y) if isinstance(y, pd.Series) else y)
        if len(classes) > 2:
            raise InputError(
                "Only binary classification is supported. The type of the target is multiclass: "
                f"y holds {examples(classes)}."
            )
        self.classes_ = classes
        return TwoClasses.build(labels, groups, batch)

    def _weights(self, outcome: Outcome, sample_weight: ArrayLike | None) -> Floats:
        weights, labels = np.ones(len(outcome)), outcome.values
        if sample_weight is not None:
            weights = np.array(sample_weight, dtype=np.float64)
            if weights.shape != (len(outcome),):
                raise InputError(f"sample_weight has shape {weights.shape}, not ({len(outcome)},).")
        class_weight = getattr(self, "class_weight", None)
        if class_weight is not None and np.bincount(labels, weights).all():
            weights *= compute_class_weight(
                class_weight, classes=self.classes_, y=self.classes_[labels], sample_weight=weights
            )[labels]
        if not (np.isfinite(weights).all() and weights.min() >= 0):
            raise InputError("Sample and class weights must be finite and not negative.")
        if not (weights.all() or outcome[weights > 0].pooled.is_informative):
            raise InputError("The weights of one class, or of all that sets y apart, are all zero.")
        return weights


class GeneClassifier(ClassifierMixin, GeneEstimator):
    """A two-class model whose ``decision_function`` gives the log odds of ``classes_[1]``.

    Attributes
    ----------
    classes_ : the two labels, sorted. Scores are for the second.
    """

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
