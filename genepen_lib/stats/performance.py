"""The uncertainty of cross-validated scores, and paired comparisons between methods."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.special import ndtri, stdtr, stdtrit

FEWER_OR_MORE = "fewer", "unclear", "more"


class Estimate(NamedTuple):
    """A mean, its confidence interval, and the two-sided p-value against a mean of zero."""

    mean: float
    low: float
    high: float
    p_value: float


def side_of(value: float, low: float, high: float, verdicts: tuple[str, str, str]) -> str:
    """The verdict for an interval that lies below ``value``, holds it, or lies above it."""
    return verdicts[0 if high < value else 2 if low > value else 1]


def corrected_t(scores: ArrayLike, test_ratio: float, min_error: float = 0.0) -> Estimate:
    """The corrected resampled t (Nadeau & Bengio 2003) for fold scores or their differences.

    ``scores`` has one value per fold. Training sets overlap, so the plain standard error would
    shrink to nothing with enough repeats; the correction adds ``test_ratio``, that of test to
    training samples. ``min_error`` is a floor on the standard error, for folds that agree only
    because they are small. The interval is 95%.
    """
    values = np.asarray(scores, dtype=float)
    mean, degrees = float(values.mean()), len(values) - 1
    variance = values.var(ddof=1) * (1 / len(values) + test_ratio)
    error = max(float(np.sqrt(variance)), min_error)
    if error == 0:
        return Estimate(mean, mean, mean, float(mean == 0))
    margin = float(stdtrit(degrees, 0.975)) * error
    p_value = float(2 * stdtr(degrees, -abs(mean) / error))
    return Estimate(mean, mean - margin, mean + margin, p_value)


def auc_variance(auc: float, n_cases: float, n_controls: float) -> float:
    """Hanley and McNeil's, in the symmetric form of Newcombe (2006)."""
    ties = 1 + ((n_cases + n_controls) / 2 - 1) * ((1 - auc) / (2 - auc) + auc / (1 + auc))
    return auc * (1 - auc) * ties / (n_cases * n_controls)


def auc_interval(auc: float, n_cases: float, n_controls: float) -> tuple[float, float]:
    """A 95% score interval for the AUC of a fixed model on a test set (Newcombe 2006).

    It uses Hanley and McNeil's variance at each candidate value, not at the observed one, so it
    keeps its width when the classes separate perfectly.
    """

    def excess(value: float) -> float:
        return (auc - value) ** 2 - ndtri(0.975) ** 2 * auc_variance(value, n_cases, n_controls)

    inside = float(np.clip(auc, 1e-9, 1 - 1e-9))
    low = brentq(excess, 0, inside) if auc > 0 else 0.0
    high = brentq(excess, inside, 1) if auc < 1 else 1.0
    return low, high


def score_of_picking_best(scores: ArrayLike, n_folds: int) -> float:
    """The mean score when each fold uses the method that was best on its partition's other folds.

    ``scores`` is folds × methods, one partition after the other. The best column mean is
    optimistic, because the same samples pick and judge it; here no sample does both.
    """
    values = np.asarray(scores, dtype=float)
    by_partition = values.reshape(-1, n_folds, values.shape[1])
    elsewhere = by_partition.sum(axis=1, keepdims=True) - by_partition
    picked = np.isclose(elsewhere, elsewhere.max(axis=2, keepdims=True), rtol=0, atol=1e-9)
    return float(np.mean((by_partition * picked).sum(axis=2) / picked.sum(axis=2)))
