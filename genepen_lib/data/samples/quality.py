"""Samples that are no measurement, and those that lie far from the rest. The limits are ours."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from ...errors import InputError
from ..scaling import Values
from .neighbours import N_NEIGHBOURS, find_neighbours

MIN_PROFILE = 30  # In a smaller panel, a sound sample may be flat, far off or have few reads
MIN_SHARE = 0.1  # Of the median sample's measured or detected genes
MIN_READS = 100
MIN_READ_SHARE = 0.001  # Of the median library
OUTLIER_RATIO = 2
OUTLIER_SCORE = 4  # In robust standard deviations of the distances


def failed_samples(
    values: Values, samples: pd.Index, genes: pd.Index, are_counts: bool = False
) -> dict[Hashable, str]:
    """The samples that are plainly no measurement, each with the cause."""
    lows, highs = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
    measured = values.shape[1] - np.isnan(values).sum(axis=1)
    # An undetected gene has the sample's lowest value, however the counts were transformed.
    detected = (values > lows[:, None]).sum(axis=1)
    reads = values.sum(axis=1, where=values > 0) if are_counts else np.full(len(values), np.inf)
    usual_measured, usual_detected = np.median(measured), np.median(detected)
    fewest_reads = max(MIN_READS, MIN_READ_SHARE * np.median(reads))
    zeros_are_rare = values.shape[1] >= 5 and np.mean(lows > 0) > 0.5

    def cause(i: int) -> str:
        if np.isinf([lows[i], highs[i]]).any():
            return (
                f"{genes[np.isinf(values[i]).argmax()]!r} is infinite in {samples[i]!r} (write NA "
                "for a missing value, or give the values before their logarithm)"
            )
        has, is_profile = f"{samples[i]!r} has", measured[i] >= MIN_PROFILE
        if measured[i] == 0:
            return f"{has} no values"
        if measured[i] < MIN_SHARE * usual_measured:
            return f"{has} values for only {measured[i]:,} of {values.shape[1]:,} genes"
        if lows[i] == highs[i] and (is_profile or (zeros_are_rare and highs[i] == 0)):
            return f"{has} the value {highs[i]:g} for every gene"
        if is_profile and reads[i] < fewest_reads:
            return f"{has} only {reads[i]:,.0f} reads"
        if usual_detected >= 50 and detected[i] < MIN_SHARE * usual_detected:
            return (
                f"{has} only {detected[i]:,} genes above its lowest value, where the median "
                f"sample has {usual_detected:,.0f}"
            )
        return ""

    return {name: found for i, name in enumerate(samples.tolist()) if (found := cause(i))}


def describe_failures(failed: dict[Hashable, str]) -> str:
    more = f"; and {len(failed) - 5:,} more" * (len(failed) > 5)
    return "; ".join(list(failed.values())[:5]) + more


def refuse_failures(failed: dict[Hashable, str], where: str) -> None:
    if failed:
        raise InputError(
            f"{where} holds samples that are no measurement: {describe_failures(failed)}. "
            f"Leave them out with `exclude`: {[str(name) for name in failed][:50]}."
        )


def outlier_ratios(profiles: Values, samples: pd.Index) -> dict[Hashable, float]:
    """The outliers, worst first, with their distance to their neighbours over the median's."""
    if profiles.shape[1] < MIN_PROFILE or len(profiles) <= N_NEIGHBOURS:
        return {}
    gaps = []
    for others in find_neighbours(profiles).positions.T:
        squares = np.square(profiles - profiles[others])
        gaps.append(np.sqrt(np.nansum(squares, axis=1) / (squares >= 0).sum(axis=1).clip(1)))
    # Not the very nearest, so that a few bad samples do not vouch for each other.
    distances = np.sort(gaps, axis=0)[min(3, len(profiles) // 10)]
    ratios = distances / (np.median(distances) or np.inf)
    limit = max(OUTLIER_RATIO, 1 + OUTLIER_SCORE * 1.4826 * np.median(np.abs(ratios - 1)))
    return pd.Series(ratios, samples)[ratios > limit].sort_values(ascending=False).to_dict()
