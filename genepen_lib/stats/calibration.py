"""Whether predicted probabilities match how often samples are cases."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from .error_rates import error_interval


def share_with_interval(flags: NDArray, patients: NDArray) -> tuple[float, float, float]:
    """The share of true flags, and its 95% interval. ``patients`` may repeat."""
    numbers = pd.factorize(patients)[0]
    if numbers.max() == 0:
        return float(flags.mean()), 0.0, 1.0
    low, high = error_interval(flags.astype(float), numbers)
    return float(flags.mean()), float(low), float(high)


def calibration_bins(y: NDArray, log_odds: NDArray, patients: NDArray) -> pd.DataFrame:
    """Mean probability against the share of cases, in two to five equal groups of about ten."""
    groups = np.array_split(np.argsort(log_odds, kind="stable"), np.clip(len(y) // 10, 2, 5))
    rows = [
        (len(rows), expit(log_odds[rows]).mean(), *share_with_interval(y[rows], patients[rows]))
        for rows in groups
    ]
    return pd.DataFrame(rows, columns=["samples", "predicted", "observed", "low", "high"])


def calibration_slope(y: NDArray, log_odds: NDArray) -> tuple[float, float, float]:
    """The logistic slope of the class on the log odds, with Wald's 95% interval.

    Under 1, the probabilities are too bold. It is NaN if the scores separate the classes.
    """
    cases, controls = log_odds[y == 1], log_odds[y == 0]
    if cases.min() >= controls.max() or cases.max() <= controls.min():
        return np.nan, np.nan, np.nan
    scale = log_odds.std()
    x = (log_odds - log_odds.mean()) / scale
    fit = LogisticRegression(C=1e12, tol=1e-10, max_iter=1000).fit(x[:, None], y)
    variances = np.prod(fit.predict_proba(x[:, None]), axis=1)
    information = variances @ (x - np.average(x, weights=variances)) ** 2
    slope, margin = fit.coef_[0, 0] / scale, 1.96 / np.sqrt(information) / scale
    return float(slope), float(slope - margin), float(slope + margin)
