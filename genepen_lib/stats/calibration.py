"""Whether predicted probabilities match how often samples are cases."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit

from ..data.outcome import Outcome
from .error_rates import error_interval


def calibration_bins(outcome: Outcome, log_odds: NDArray) -> pd.DataFrame:
    """Mean probability against the share of cases, in two to five equal groups of about ten."""
    groups = np.array_split(np.argsort(log_odds, kind="stable"), np.clip(len(outcome) // 10, 2, 5))
    rows = []
    for members in groups:
        part = outcome[members]
        low, high = map(float, error_interval(part.values.astype(float), part.patients))
        rows.append((len(part), expit(log_odds[members]).mean(), part.values.mean(), low, high))
    return pd.DataFrame(rows, columns=["samples", "predicted", "observed", "low", "high"])


def calibration_slope(y: NDArray, log_odds: NDArray) -> tuple[float, float, float]:
    """The logistic slope of the class on the log odds, with Wald's 95% interval.

    Under 1, the probabilities are too bold. It is NaN if the scores separate the classes.
    """
    cases, controls = log_odds[y == 1], log_odds[y == 0]
    if cases.min() >= controls.max() or cases.max() <= controls.min():
        return np.nan, np.nan, np.nan
    from statsmodels.discrete.discrete_model import Logit

    scale = log_odds.std()
    terms = np.column_stack([(log_odds - log_odds.mean()) / scale, np.ones(len(y))])
    with np.errstate(over="ignore"):
        fit = Logit(y, terms, check_rank=False).fit(disp=False, maxiter=100)
    slope, margin = fit.params[0] / scale, 1.96 * fit.bse[0] / scale
    return float(slope), float(slope - margin), float(slope + margin)
