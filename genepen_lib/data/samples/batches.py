"""Take out what sets batches apart, without a look at the labels."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ...arrays import Floats, Indices


def batch_indicators(batch: ArrayLike) -> Floats:
    """Samples × batches. Samples whose batch is unknown form one of their own."""
    codes, levels = pd.factorize(np.asarray(batch), use_na_sentinel=False)
    return np.eye(len(levels))[codes]


def centre_batches(X: Floats, indicators: Floats, weights: Floats) -> Floats:
    """Move every batch to the common mean of each gene, as the samples with a weight show them.

    A batch's share of cases goes with its level, so genes then cannot tell the class by the batch.
    """
    seen, members = ~np.isnan(X), indicators.T * weights
    totals, counts = members @ np.where(seen, X, 0), members @ seen
    with np.errstate(invalid="ignore"):
        offsets = totals / counts - totals.sum(axis=0) / counts.sum(axis=0)
    return X - indicators @ np.nan_to_num(offsets)


def without_batches(
    X: pd.DataFrame, batch: pd.Series | None, train: Indices | slice = slice(None)
) -> pd.DataFrame:
    """All of ``X``, with its batches centred as the rows ``train`` show them."""
    if batch is None:
        return X
    weights = np.zeros(len(X))
    weights[train] = 1
    values = centre_batches(X.to_numpy(dtype=float), batch_indicators(batch), weights)
    return pd.DataFrame(values, X.index, X.columns, copy=False)
