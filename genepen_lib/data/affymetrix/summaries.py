"""RMA's three steps (Irizarry et al. 2003), with the conventions of R's affy."""

import numpy as np
from numpy.typing import NDArray
from scipy import special

from ...arrays import Floats

_GRID = 2**14
_MOST_POLISHES, _SETTLED = 10, 0.01


def without_background(ordered: Floats) -> Floats:
    """The expected signal in rising intensities, taken as exponential signal plus normal noise."""
    level = _mode(ordered[ordered < _mode(ordered)])
    below = ordered[ordered < level] - level
    variance = 2 * (below @ below) / (len(below) - 1)
    z = (ordered - level - variance / _mode(ordered[ordered > level] - level)) / variance**0.5
    return variance**0.5 * (z + np.sqrt(2 / np.pi) / special.erfcx(-z / np.sqrt(2)))


def _mode(ordered: Floats) -> float:
    """The peak of a binned Epanechnikov density with Silverman's bandwidth."""
    if len(ordered) < 2 or ordered[0] == ordered[-1]:
        raise FloatingPointError
    places = (len(ordered) - 1) * np.array([0.25, 0.75])
    lower, upper = np.interp(places, np.arange(len(ordered)), ordered)
    deviation = ordered.std(ddof=1)
    width = 0.9 * (min(deviation, (upper - lower) / 1.34) or deviation) * len(ordered) ** -0.2
    bins, step = np.linspace(ordered[0] - 7 * width, ordered[-1] + 7 * width, _GRID, retstep=True)
    positions = (ordered - bins[0]) / step
    left = positions.astype(np.intp)
    right_share = np.bincount(left, positions - left, _GRID)
    mass = np.bincount(left, minlength=_GRID) - right_share + np.roll(right_share, 1)
    spacing = 2 * (bins[-1] - bins[0]) / (2 * _GRID - 1) / (width * np.sqrt(5))  # Of the kernel
    kernel = 1 - (np.arange(-int(1 / spacing), int(1 / spacing) + 1) * spacing) ** 2
    points = np.linspace(bins[0] + 4 * width, bins[-1] - 4 * width, _GRID)
    return points[np.interp(points, bins, np.convolve(mass, kernel, "same")).argmax()]


def doubled_ranks(ordered: Floats) -> NDArray[np.int32]:
    """Twice each rising value's rank from 0, where ties share their mean."""
    edges = np.flatnonzero(np.r_[True, ordered[1:] != ordered[:-1], True]).astype(np.int32)
    return np.repeat(edges[:-1] + edges[1:] - 1, np.diff(edges))


def log_values_by_rank(target: Floats) -> Floats:
    """What each of the ``doubled_ranks`` stands for, in the common distribution ``target``."""
    twice = np.repeat(target, 2)
    return np.log2((twice[:-1] + twice[1:]) / 2)


def median_polish(values: Floats) -> Floats:
    """Each set's level in each array, from sets × arrays × probes, which is overwritten."""
    n_sets, n_arrays, n_probes = values.shape
    levels, probes = np.zeros((n_sets, n_arrays)), np.zeros((n_sets, n_probes))
    active, spread = np.arange(n_sets), np.zeros(n_sets)
    for _ in range(_MOST_POLISHES):
        by_probe = _medians(values.swapaxes(1, 2))
        values -= by_probe[:, None]
        by_array = _medians(values)
        values -= by_array[:, :, None]
        probes[active] += by_probe
        levels[active] += by_array
        before, spread = spread, np.abs(values).sum(axis=(1, 2))
        goes_on = (spread > 0) & (np.abs(spread - before) >= _SETTLED * spread)
        active, spread, values = active[goes_on], spread[goes_on], values[goes_on]
    return levels + _medians(probes)[:, None]


def _medians(values: Floats) -> Floats:
    """Along the last axis. On short rows, sorting is several times as fast as ``np.median``."""
    ordered, size = values.copy("C"), values.shape[-1]
    ordered.sort()
    return (ordered[..., (size - 1) // 2] + ordered[..., size // 2]) / 2
