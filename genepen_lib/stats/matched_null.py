"""Random gene sets that resemble a selection in traits such as degree and publication count."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..solvers.compiled import entry_point, kernel


def matched_strata(traits: ArrayLike, min_size: int = 10) -> NDArray[np.intp]:
    """Number groups of at least ``min_size`` genes with similar traits (genes × counts).

    Groups are cut in two at the mean logarithm of their most varied trait. Unlike quantile bins,
    this keeps the few hubs and famous genes apart from the merely well connected.
    """
    return _split(np.ascontiguousarray(np.log1p(np.asarray(traits, dtype=float)).T), min_size)


@entry_point
def _split(logs: NDArray[np.float64], min_size: int) -> NDArray[np.intp]:
    strata = np.zeros(logs.shape[1], dtype=np.intp)
    pending, n_strata = [np.arange(len(strata))], 0
    while pending:
        members = pending.pop()
        low, widest = np.zeros(len(members), dtype=np.bool_), 0.0
        for trait in range(len(logs) if len(members) >= 2 * min_size else 0):
            values = logs[trait][members]
            lower = _lower_half(values, min_size)
            if lower.sum() <= len(members) - min_size and values.var() > widest:
                low, widest = lower, values.var()
        if widest > 0:
            pending.append(members[low])
            pending.append(members[~low])
        else:
            strata[members] = n_strata
            n_strata += 1
    return strata


@kernel
def _lower_half(values: NDArray[np.float64], min_size: int) -> NDArray[np.bool_]:
    """The values up to the mean, or the nearest cut that leaves ``min_size`` on both sides.

    Ties stay together, so the strata do not depend on the order of the genes.
    """
    low = values <= values.mean()
    while len(values) - low.sum() < min_size:
        low &= values < values[low].max()
    while low.sum() < min_size:
        low |= values <= values[~low].min()
    return low


def matched_draws(
    strata: NDArray[np.intp], selected: NDArray[np.intp], n_draws: int, seed: int = 0
) -> NDArray[np.int32]:
    """Draws × selected genes: random sets in which each gene is replaced by one of its stratum.

    A set repeats no gene. The selected genes can be drawn too, which makes the test exact.
    """
    pool = np.argsort(strata, kind="stable").astype(np.int32)
    ends = np.cumsum(np.bincount(strata))
    # Sorted, so that the order in which the user listed the genes does not change the p-value.
    wanted = np.sort(strata[selected])
    rank_in_stratum = np.arange(len(wanted)) - np.searchsorted(wanted, wanted)
    slots = np.append(0, ends)[wanted] + rank_in_stratum
    return _shuffle_slots(pool, slots, ends[wanted], n_draws, np.random.default_rng(seed))


@entry_point
def _shuffle_slots(
    pool: NDArray[np.int32],
    slots: NDArray[np.intp],
    ends: NDArray[np.intp],
    n_draws: int,
    rng: np.random.Generator,
) -> NDArray[np.int32]:
    """A partial Fisher–Yates shuffle of each stratum, once for every draw."""
    draws = np.empty((n_draws, len(slots)), dtype=np.int32)
    for draw in range(n_draws):
        for column, slot in enumerate(slots):
            pick = slot + int(rng.random() * (ends[column] - slot))
            pool[slot], pool[pick] = pool[pick], pool[slot]
            draws[draw, column] = pool[slot]
    return draws
