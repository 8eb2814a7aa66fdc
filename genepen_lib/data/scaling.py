"""The scale of expression values, and their way to a log scale.

Arrays are samples × features. Apart from the reference of quantile normalisation, a sample's
result depends on its own values alone, so nothing passes from test samples into training.
"""

import re
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import InputError, examples

Scale = Literal["log", "linear", "counts"]
Values = NDArray[np.float64]

# Log intensities stay under 20 and PCR cycles under 45; linear values reach hundreds.
LARGEST_LOG = 50
# Affymetrix's, Illumina's and Agilent's probes.
_PROBE = re.compile(r".+_[as]t|AFFX.+|ILMN_\d+|A_\d\d_P\d+")
SCALE_WORDS = {"log": "already on a log scale", "linear": "linear", "counts": "raw counts"}


def detect_scale(values: Values, features: pd.Index) -> Scale:
    """Counts are mostly whole and never negative; linear values run past any logarithm.

    Intensities may be whole too. They show by their probes' names, or by a floor such as 20.
    """
    sample = values[:, :: max(1, values.size // 200_000)]
    sample = sample[~np.isnan(sample)]
    if sample.size == 0:
        return "log"
    large = np.mean(sample > LARGEST_LOG) > 0.001
    positive = sample[sample > 0]
    floored = sample.min() >= 10 and np.mean(sample == sample.min()) > 0.05
    from_array = np.mean([_PROBE.fullmatch(name) is not None for name in features[:1000]]) > 0.5
    if sample.min() >= 0 and positive.size and not (floored or from_array):
        whole = np.mean(positive == np.round(positive))
        zeros = positive.size < sample.size
        if whole == 1 and (large or (zeros and sample.max() > 2)):
            return "counts"
        # Quantifiers such as Salmon share some reads out, which leaves fractions.
        if whole > 0.5 and large and zeros:
            return "counts"
    return "linear" if large else "log"


def check_one_scale(values: Values, samples: pd.Index, name: str) -> None:
    """Refuse a matrix that joins logged samples to unlogged ones."""
    tops = np.fmax.reduce(values, axis=1)
    logged = tops < LARGEST_LOG / 2
    if values.shape[1] >= 50 and 0 < logged.sum() < len(tops) and (tops[~logged] > 500).all():
        raise InputError(
            f"{name} seems to mix scales: {examples(samples[logged], 3)} stay under 25, and "
            f"{examples(samples[~logged], 3)} pass 500. Put them on one scale, or set `scale`."
        )


def per_million(values: Values, samples: pd.Index) -> Values:
    """Each sample divided by its library size, in millions."""
    if np.fmin.reduce(values, axis=None) < 0:
        raise InputError("Scaling by library size needs values that are not negative.")
    totals = values.sum(axis=1)
    totals = np.nansum(values, axis=1) if np.isnan(totals).any() else totals
    if (totals == 0).any():
        raise InputError(f"There are no counts at all in {examples(samples[totals == 0])}.")
    return values * (1e6 / totals)[:, None]


def take_log(values: Values, offset: int) -> Values:
    """log2(x + offset), never under 0, in place if possible. Negative intensities are noise."""
    logged = np.require(values, requirements=["C", "W"])
    np.maximum(logged, 1 - offset, out=logged)
    if offset:
        logged += offset
    return np.log2(logged, out=logged)


def quantile_reference(values: Values) -> Values:
    """The mean of the samples' sorted values, stretched to full length where some are missing."""
    grid = np.linspace(0, 1, values.shape[1])
    total = np.zeros(len(grid))
    for sample in values:
        seen = np.sort(sample[~np.isnan(sample)])
        total += np.interp(grid, np.linspace(0, 1, len(seen)), seen)
    return total / len(values)


def match_quantiles(values: Values, reference: Values) -> Values:
    """Give each sample the reference's distribution. Ties share their middle rank, as in limma."""
    grid = np.linspace(0, 1, len(reference))
    matched = np.full(values.shape, np.nan)
    for result, sample in zip(matched, values, strict=True):
        seen = ~np.isnan(sample)
        _, inverse, ties = np.unique(sample[seen], return_inverse=True, return_counts=True)
        ranks = np.cumsum(ties) - (ties + 1) / 2
        result[seen] = np.interp(ranks / max(len(inverse) - 1, 1), grid, reference)[inverse]
    return matched


def standardize_rows(values: Values, samples: pd.Index) -> Values:
    """Each sample to mean 0 and standard deviation 1 (with n − 1) over its genes."""
    flat = ~(np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1))
    if flat.any():
        raise InputError(f"Cannot standardise {examples(samples[flat])}: all values are equal.")
    centred = values - np.nanmean(values, axis=1, keepdims=True)
    centred /= np.nanstd(centred, axis=1, ddof=1, keepdims=True)
    return centred
