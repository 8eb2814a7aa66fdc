"""The one rule for a missing expression value: it takes its gene's mean in training."""

import numpy as np

from ..arrays import Floats


def observed_means(X: Floats) -> Floats:
    """Each column's mean without its NaN; 0 for a column of nothing else."""
    means = X.mean(axis=0)
    incomplete = X[:, np.isnan(means)]
    counts = np.count_nonzero(~np.isnan(incomplete), axis=0)
    means[np.isnan(means)] = np.nansum(incomplete, axis=0) / np.maximum(counts, 1)
    return means


def imputed(X: Floats, means: Floats | None = None) -> Floats:
    """``X`` with ``means``, by default its own, in place of NaN. Only then is it copied."""
    missing = np.isnan(X)
    return (
        np.where(missing, observed_means(X) if means is None else means, X) if missing.any() else X
    )
