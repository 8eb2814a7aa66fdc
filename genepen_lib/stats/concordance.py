"""Harrell's concordance of scores with censored times, for many scores at once."""

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata

from ..arrays import Floats
from ..solvers.compiled import entry_point


def concordant_pairs(
    times: Floats, events: NDArray, scores: Floats, weights: Floats
) -> tuple[Floats, float]:
    """For each column of ``scores``, the weight of the pairs in order; and that of all pairs.

    A pair is an event and a sample that outlasts it, as one censored at the same time does. It is
    in order if the event has the higher score, and half so if they tie.
    """
    order = np.lexsort((events, -times))
    ranks = rankdata(scores[order].T, "dense", axis=1).astype(np.int64)
    steps = np.append(True, (np.diff(times[order]) != 0) | (np.diff(events[order]) != 0))
    starts = np.maximum.accumulate(np.arange(len(order)) * steps)
    weights, died = weights[order], weights[order] * events[order]
    outlasting = np.append(0, np.cumsum(weights))[starts]
    return _count(np.ascontiguousarray(ranks), starts, weights, died), float(died @ outlasting)


@entry_point
def _count(ranks: NDArray, starts: NDArray, weights: Floats, died: Floats) -> Floats:
    """With a Fenwick tree over the ranks of the samples before ``starts``, which outlast each."""
    n_models, n = ranks.shape
    ordered = np.zeros(n_models)
    for model in range(n_models):
        tree, tied, added = np.zeros(n + 1), np.zeros(n + 1), 0
        for i in range(n):
            while added < starts[i]:
                node = ranks[model, added]
                tied[node] += weights[added]
                while node <= n:
                    tree[node] += weights[added]
                    node += node & -node
                added += 1
            node, below = ranks[model, i] - 1, tied[ranks[model, i]] / 2
            while node > 0:
                below += tree[node]
                node -= node & -node
            ordered[model] += died[i] * below
    return ordered
