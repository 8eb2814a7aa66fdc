"""Choose among candidate models by cross-validation."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.model_selection import check_cv

from ..checks import check_choice
from ..errors import InputError
from ..stats.auc import auc_of_columns
from .base import Floats, TrainingData
from .folds import Seed, Split, make_folds

_TIE = 1e-12  # Mean AUCs this close differ only by rounding.


def inner_splits(cv: Any, data: TrainingData, groups: ArrayLike | None, seed: Seed) -> list[Split]:
    """Folds from a number, a scikit-learn splitter or a list of (train, test) pairs."""
    if not isinstance(cv, int | np.integer):
        return list(check_cv(cv).split(data.X, data.y, groups))
    if cv < 2:
        raise InputError(f"cv must be 2 or more folds, not {cv}.")
    rows = np.flatnonzero(data.weights)
    if groups is not None and len(np.asarray(groups)) != len(data.y):
        raise InputError("groups must name one patient for each sample.")
    patients = None if groups is None else np.asarray(groups)[rows]
    splits = make_folds(data.y[rows], patients, int(cv), seed=seed)
    return [(rows[train], rows[test]) for train, test in splits]


def training_weights(data: TrainingData, train: NDArray[np.intp]) -> Floats:
    """Weights of zero outside a fold. The solver skips those samples, so X need not be copied."""
    weights = data.weights * np.bincount(train, minlength=len(data.y))
    if not np.bincount(data.y, weights).all():
        raise InputError("A training fold of cv holds only one class.")
    return weights


def fold_scores(y: Any, log_odds: Floats, weights: Floats) -> Floats:
    """Two rows, AUC and deviance, with a value for each column of ``log_odds``.

    The AUC is NaN if the fold has one class only.
    """
    scores = np.full((2, log_odds.shape[1]), np.nan)
    if np.bincount(y, weights, minlength=2).all():
        scores[0] = auc_of_columns(y, log_odds, weights)
    if weights.any():
        errors = np.where(y[:, None] == 1, -log_odds, log_odds)
        scores[1] = 2 * weights @ np.logaddexp(0, errors) / weights.sum()
    return scores


def summarize_folds(scores: Floats) -> dict[str, Floats]:
    """Means and standard errors over the first axis of stacked ``fold_scores``."""
    summary = {}
    for name, by_fold in zip(("auc", "deviance"), scores.swapaxes(0, 1), strict=True):
        by_fold = by_fold[~np.isnan(by_fold[:, 0])]
        missing, count = np.full(by_fold.shape[1], np.nan), len(by_fold)
        summary[name] = by_fold.mean(axis=0) if count else missing
        summary[f"{name}_se"] = by_fold.std(axis=0, ddof=1) / count**0.5 if count > 1 else missing
    return summary


def choose(summary: dict[str, Floats], scoring: str = "auc", rule: str = "best") -> int:
    """The position of the chosen candidate, where simpler candidates come first.

    Ties in AUC go to the lower deviance. ``"1se"`` takes the first candidate within one standard
    error of the best.
    """
    check_choice("scoring", scoring, ("auc", "deviance"))
    check_choice("rule", rule, ("best", "1se"))
    if np.isnan(summary["auc"]).all():
        scoring = "deviance"
    merit = summary["auc"] if scoring == "auc" else -summary["deviance"]
    best = int(np.argmin(np.where(merit >= merit.max() - _TIE, summary["deviance"], np.inf)))
    if rule == "best":
        return best
    error = np.nan_to_num(summary[f"{scoring}_se"][best])
    return int(np.argmax(merit >= merit[best] - error - _TIE))
