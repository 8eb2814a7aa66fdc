"""Take out what sets batches apart, without a look at the labels."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ...arrays import Floats, Indices, column_blocks

_CENTRED = 1e-11  # Batches this close are centred already, and X is not copied.


def batch_indicators(batch: ArrayLike) -> Floats:
    """Samples × batches. Samples whose batch is unknown form one of their own."""
    codes, levels = pd.factorize(np.asarray(batch), use_na_sentinel=False)
    return np.eye(len(levels))[codes]


def centre_batches(X: Floats, indicators: Floats, weights: Floats) -> Floats:
    """Move every batch to the common mean of each gene, as the samples with a weight show them.

    A batch's share of cases goes with its level, so genes then cannot tell the class by the batch.
    """
    members = indicators.T * weights
    totals, counts = members @ X, np.repeat(members.sum(axis=1)[:, None], X.shape[1], axis=1)
    for genes in column_blocks(len(X), np.flatnonzero(np.isnan(totals).any(axis=0))):
        seen = ~np.isnan(part := X[:, genes])
        totals[:, genes], counts[:, genes] = members @ np.where(seen, part, 0), members @ seen
    with np.errstate(invalid="ignore"):
        offsets = np.nan_to_num(totals / counts - totals.sum(axis=0) / counts.sum(axis=0))
    if np.abs(offsets).max(initial=0) < _CENTRED:
        return X
    moved = indicators @ -offsets
    moved += X
    return moved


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
