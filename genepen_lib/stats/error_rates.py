"""Intervals for cross-validated error rates.

Repeats test the same samples again, so their spread says little about new patients. These
intervals rest on the number of patients instead.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

# In cross-validation, a chance likeness between two samples scores twice, as each trains the model
# that tests the other. That can double the variance.
CROSS_VALIDATED = 2.0


def error_interval(
    errors: NDArray, patients: NDArray, inflation: float = 1.0
) -> tuple[NDArray, NDArray]:
    """Wilson's 95% interval for the mean over the last axis of each sample's share of errors.

    ``patients`` numbers them from 0. If a patient's samples err together, they count for less.
    ``inflation`` multiplies the variance.
    """
    rate, n = errors.mean(axis=-1), errors.shape[-1]
    if patients.max() == 0:
        return 0 * rate, 0 * rate + 1
    variance = _variance_of_mean(errors, patients)
    with np.errstate(invalid="ignore", divide="ignore"):
        effective = np.where(variance > 0, rate * (1 - rate) / variance, 0)
    widening = inflation * 1.96**2 / np.clip(effective, patients.max() + 1, n)
    half_width = np.sqrt(widening * rate * (1 - rate) + widening**2 / 4)
    low, high = ((rate + widening / 2 + side * half_width) / (1 + widening) for side in (-1, 1))
    return np.clip(low, 0, rate), np.clip(high, rate, 1)


def difference_interval(
    differences: NDArray, patients: NDArray, inflation: float = 1.0, n_comparisons: int = 1
) -> tuple[NDArray, NDArray]:
    """Student's 95% interval for the mean over the last axis of paired differences in error.

    By Bonferroni's adjustment, that level holds for ``n_comparisons`` intervals together.
    """
    error = np.sqrt(inflation * _variance_of_mean(differences, patients))
    half_width = stdtrit(patients.max(), 1 - 0.025 / n_comparisons) * error
    return differences.mean(axis=-1) - half_width, differences.mean(axis=-1) + half_width


def _variance_of_mean(values: NDArray, patients: NDArray) -> NDArray:
    """The cluster-robust estimate."""
    n_patients = patients.max() + 1
    deviations = values - values.mean(axis=-1, keepdims=True)
    totals = np.apply_along_axis(lambda row: np.bincount(patients, row), -1, deviations)
    return (totals**2).sum(axis=-1) / values.shape[-1] ** 2 * n_patients / (n_patients - 1)
