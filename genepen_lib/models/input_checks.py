"""Checks of the labels and tables that an estimator is given."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils import (
    assert_all_finite,
)
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import column_or_1d

from ..arrays import Indices
from ..errors import InputError, examples


def encode_classes(y: Any) -> tuple[NDArray, Indices]:
    """The classes, sorted or as a Categorical has them, and each label's position among them."""
    if isinstance(getattr(y, "dtype", None), pd.CategoricalDtype):
        classes, labels = pd.Categorical(y).categories.to_numpy(), pd.Categorical(y).codes
        assert_all_finite(np.where(labels < 0, np.nan, 0), input_name="y")
    else:
        y = np.asarray(y) if isinstance(y, pd.Series) else y
        if not (isinstance(y, np.ndarray) and y.ndim == 1 and y.dtype.kind in "biu"):
            y = column_or_1d(y, warn=True)  # Whole numbers need none of these slow checks.
            assert_all_finite(y, input_name="y")
            if type_of_target(y, input_name="y", raise_unknown=True) == "continuous":
                raise InputError(f"y must hold classes, but is continuous: {examples(y, 3)}.")
        classes, labels = np.unique(y, return_inverse=True)
    if np.ptp(labels) == 0:
        raise InputError(
            f"y holds only one class, {examples(classes[labels[:1]])}; two are needed."
        )
    return classes, labels.astype(np.intp)


def are_names(columns: object) -> bool:
    """Not so the numbers from 0, which a DataFrame gets by default."""
    return isinstance(columns, pd.Index) and not columns.equals(pd.RangeIndex(len(columns)))


def refuse_repeats(columns: pd.Index) -> None:
    if not columns.is_unique:
        raise InputError(f"X has repeated columns: {examples(columns[columns.duplicated()])}.")


def frame_values(X: pd.DataFrame) -> NDArray:
    refuse_repeats(X.columns)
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


def check_same_samples(X: Any, y: Any) -> None:
    """Refuse labels that name the samples of X in another order."""
    if not (isinstance(X, pd.DataFrame) and isinstance(y, pd.Series | pd.DataFrame)):
        return
    is_named = X.index.inferred_type == "string"
    if is_named and not X.index.equals(y.index) and set(X.index) == set(y.index):
        raise InputError("X and y name the same samples in different orders: use y.loc[X.index].")
