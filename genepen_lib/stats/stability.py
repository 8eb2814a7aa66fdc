"""How much a gene selection changes with the samples that it is made on."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray


def selection_frequency(selections: Sequence[NDArray[np.intp]], n_genes: int) -> NDArray:
    """For each of ``n_genes`` columns, the share of the selections that hold it."""
    return np.bincount(np.concatenate(selections), minlength=n_genes) / len(selections)


def stability_index(selections: Sequence[NDArray[np.intp]], n_genes: int) -> float:
    """Nogueira's (2018) index: 1 for identical selections, and 0 on average for random ones.

    For selections of one size it equals Kuncheva's index. It is NaN when nothing is chosen
    between: every selection is empty, or holds every gene.
    """
    frequency = selection_frequency(selections, n_genes)
    share, count = frequency.mean(), len(selections)
    if share in (0, 1):
        return float("nan")
    variance = np.mean(frequency * (1 - frequency)) * count / (count - 1)
    return float(1 - variance / (share * (1 - share)))
