"""Stratified, repeatable folds that keep each patient's samples together."""

import warnings

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold
from sklearn.utils import check_random_state

from ..errors import InputError

Split = tuple[NDArray[np.intp], NDArray[np.intp]]
Seed = int | np.random.RandomState | None


class FewerFoldsWarning(UserWarning):
    """The smaller class cannot fill the number of folds that was asked for."""


def make_folds(
    y: ArrayLike, groups: ArrayLike | None = None, folds: int = 5, repeats: int = 1, seed: Seed = 0
) -> list[Split]:
    """``repeats`` partitions, one after the other, as (train, test) row numbers.

    Every test fold holds both classes, so its AUC exists. If that takes fewer folds than asked
    for, every repeat has the same smaller number, and a ``FewerFoldsWarning`` says so.
    """
    labels = np.asarray(y)
    units = np.arange(len(labels)) if groups is None else pd.factorize(np.asarray(groups))[0]
    if len(units) != len(labels) or units.min() < 0:
        raise InputError("groups must name one patient for each sample, with none missing.")
    smallest = min(len(np.unique(units[labels == label])) for label in np.unique(labels))
    has = f"the smaller class has {smallest} {'sample' if groups is None else 'patient'}(s)"
    for n_folds in range(min(folds, smallest), 1, -1):
        random_state = check_random_state(seed)
        splits: list[Split] = []
        for _ in range(repeats):
            splits += _partition(labels, units, n_folds, random_state)
        if len(splits) == n_folds * repeats:
            if n_folds < folds:
                message = f"Using {n_folds} folds instead of {folds}: {has}."
                warnings.warn(message, FewerFoldsWarning, stacklevel=2)
            return splits
    raise InputError(f"Cross-validation needs 2 or more folds that hold both classes, but {has}.")


def _partition(
    labels: NDArray, units: NDArray, n_folds: int, random_state: np.random.RandomState
) -> list[Split]:
    """One partition with both classes in every fold; empty if a few draws find none."""
    grouped = units.max() + 1 < len(units)
    splitter = StratifiedGroupKFold if grouped else StratifiedKFold
    for _ in range(10):
        splits = list(
            splitter(n_folds, shuffle=True, random_state=random_state).split(
                labels, labels, units if grouped else None
            )
        )
        if all(len(np.unique(labels[test])) > 1 for _, test in splits):
            return splits
    return []
