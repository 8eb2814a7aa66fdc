"""The scale of expression values, and their way to a log scale.

Arrays are samples × features. Apart from the reference of a normalisation, a sample's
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
SCALE_WORDS = {"log": "already on a log scale", "linear": "linear", "counts": "counts of reads"}
MIN_REFERENCE_ROWS = 20


def detect_scale(values: Values, features: pd.Index) -> Scale:
    """Linear values run past any logarithm. Counts are never negative, and are often whole or add
    up to millions of reads, with zeros among them.

    Intensities may be whole too. They show by their probes' names, by a floor such as 20, or by
    values that are all far from 0.
    """
    sample = _some(values)
    if sample.size == 0:
        return "log"
    positive = sample[sample > 0]
    large = np.count_nonzero(positive > LARGEST_LOG) > 0.001 * positive.size
    floored = sample.min() >= 10 and np.mean(sample == sample.min()) > 0.05
    if sample.min() >= 0 and positive.size and not (floored or _are_probes(features)):
        whole, zeros = np.mean(positive == np.round(positive)), positive.size < sample.size
        if np.median(positive) > 1e5 or zeros_are_missing(values, "linear"):
            return "linear"
        if whole == 1 and zeros and sample.max() > 2:
            return "counts"
        # Quantifiers share some reads out, and tximport scales all. TPM adds up to one million.
        if large and (whole > 0.25 or (zeros and sample.mean() * values.shape[1] > 2e6)):
            return "counts"
    return "linear" if large else "log"


def zeros_are_missing(values: Values, scale: Scale) -> bool:
    """Whether 0 stands far below all measured values, as a protein that was not quantified does."""
    sample = _some(values)
    positive = sample[sample > 0]
    if scale == "counts" or not positive.size or sample.min() != 0:
        return False
    gap = 10 if scale == "log" else 1000 if np.mean(positive % 1 == 0) > 0.25 else 50
    return bool(np.quantile(positive, 0.01) > gap)


def blank_zeros(values: Values, notes: list[str]) -> None:
    """Make them missing, in place."""
    zeros = values == 0
    values[zeros] = np.nan
    notes.append(
        f"{zeros.mean():.1%} of the values are 0, far below all others. They were taken as missing."
    )


def check_levels(values: Values, features: pd.Index, sides: NDArray, name: str) -> None:
    """Refuse linear values in which nearly all genes follow the outcome, as they do with depth."""
    if values.shape[1] < 50 or _are_probes(features):
        return
    logs = pd.DataFrame(np.log2(values[:, :: values.shape[1] // 2000 + 1].clip(1e-3)))
    means = logs.loc[:, logs.median() > 0].groupby(sides).mean()
    levels = means.sub(means.mean()).median(axis="columns").fillna(0)
    changes = (means.loc[levels.idxmax()] - means.loc[levels.idxmin()]).dropna()
    if len(changes) >= 50 and changes.median() > 0.5 and (changes > 0).mean() > 0.9:
        raise InputError(
            f"In {name}, {(changes > 0).mean():.0%} of the genes are higher on one side of the "
            f"outcome, typically {2 ** changes.median():.1f} times. Sequencing depth or loading "
            "does that. For estimated or scaled counts, set `scale` to 'counts'. For intensities, "
            "set `normalize` to 'median_ratio' or 'quantile' or, if the difference is real, to "
            "'none'."
        )


def _some(values: Values) -> Values:
    sample = values[:, :: max(1, values.size // 200_000)]
    return sample[~np.isnan(sample)]


def _are_probes(features: pd.Index) -> bool:
    return bool(np.mean([_PROBE.fullmatch(name) is not None for name in features[:1000]]) > 0.5)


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


def ratio_reference(values: Values, features: list[str]) -> dict[str, float]:
    """Per million, the geometric mean of each row that all samples have; empty if few are.

    It is scaled as edgeR scales its factors, so that their product is 1.
    """
    rows = np.flatnonzero(values.min(axis=0) > 0)
    if len(rows) < MIN_REFERENCE_ROWS:
        return {}
    means = np.exp(sum(np.log(sample[rows]) for sample in values) / len(values))
    factors = [np.median(sample[rows] / means) / np.nansum(sample) for sample in values]
    means *= 1e6 * np.exp(np.log(factors).mean())
    return dict(zip((features[row] for row in rows), means.tolist(), strict=True))


def by_median_ratio(values: Values, reference: Values, samples: pd.Index) -> Values:
    """Each sample divided by its median ratio to the reference, which is NaN for unused rows."""
    ratios = (sample / reference for sample in values)
    sizes = np.array([np.median(seen) if len(seen := it[it > 0]) else 0 for it in ratios])
    if (sizes == 0).any():
        raise InputError(f"There are no counts at all in {examples(samples[sizes == 0])}.")
    return values / sizes[:, None]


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
