"""Whether two cohorts' genes can be the same genes, measured the same way up. The limits are ours.

Abundant genes are abundant on any platform, and co-expressed genes stay so. Log ratios and centred
values have no levels, so only the second holds for them.
"""

import numpy as np

from ...arrays import Floats
from .neighbours import z_scores

_RATIO_SPREAD = 3  # In the median gene's SDs. Log ratios' levels scatter by up to 1.6.
_CYCLES = 18, 45  # The median gene's. Log intensities and log counts stay below.
_PATTERNS, _LEAST_GENES = 10, 100


def level_agreement(means: Floats, sds: Floats, other_means: Floats, other_sds: Floats) -> float:
    """The correlation of the genes' levels in two cohorts; NaN unless both have levels."""
    if not (_has_levels(means, sds) and _has_levels(other_means, other_sds)):
        return np.nan
    known = ~np.isnan(means + other_means)
    return float(np.corrcoef(means[known], other_means[known])[0, 1])


def level_fault(means: Floats, sds: Floats, other_means: Floats, other_sds: Floats) -> str:
    """Why the first cohort's genes do not fit the other's, in sentences; empty if they may."""
    agreement = level_agreement(means, sds, other_means, other_sds)
    if agreement < 0.2 - 1 / np.sqrt(len(means) or 1):
        return (
            f"The genes' levels do not follow each other (r = {agreement:.2f}). Check the gene "
            "names, and that higher values mean more expression (negate PCR cycles)."
        )
    if np.isnan(agreement) and _are_cycles(means, sds) != _are_cycles(other_means, other_sds):
        level = max(np.nanmedian(means), np.nanmedian(other_means))
        return (
            f"Values around {level:.0f} look like PCR cycles, where higher means less expression. "
            "Negate them or, if they are log intensities, centre each gene."
        )
    return ""


def shared_patterns(values: Floats) -> Floats:
    """Genes × the loadings of their leading components; none unless two stand clear of noise."""
    from sklearn.utils.extmath import randomized_svd  # Slow to import, and `predict` needs none

    n_samples, n_genes = values.shape
    count = min(_PATTERNS, n_samples // 3)
    if n_genes < _LEAST_GENES or count < 2:
        return np.empty((n_genes, 0))
    _, sizes, vectors = randomized_svd(_own_variation(values), count, random_state=0)
    noise_edge = (np.sqrt(n_samples) + np.sqrt(n_genes)) ** 2  # Marchenko and Pastur's
    loadings = vectors.T * sizes / np.sqrt(n_samples)
    return loadings.round(3) if sizes[1] ** 2 > 1.2 * noise_edge else loadings[:, :0]


def pattern_fault(values: Floats, patterns: Floats) -> str:
    """Whether the samples vary along ``shared_patterns`` no more than with shuffled gene names."""
    usable = (np.fmax.reduce(values) > np.fmin.reduce(values)) & patterns.any(axis=1)
    if usable.sum() < _LEAST_GENES:
        return ""
    scores, own, rng = _own_variation(values[:, usable]), patterns[usable], np.random.default_rng(0)
    versions = [own, *(rng.permutation(own) for _ in range(100))]
    real, *shuffled = (np.log(np.square(scores @ it).sum()) for it in versions)
    if real - np.mean(shuffled) > min(3, np.sqrt(len(values) / 5)) * np.std(shuffled):
        return ""
    return "Genes that move together in training do not here. Check the gene names."


def _own_variation(values: Floats) -> Floats:
    """Standardised genes, less what moves a whole sample."""
    scores = np.nan_to_num(z_scores(values, axis=0))
    return scores - scores.mean(axis=1, keepdims=True)


def _has_levels(means: Floats, sds: Floats) -> bool:
    if np.count_nonzero(~np.isnan(means + sds)) < 5:
        return False
    scatter = np.nanstd(means)
    is_about_zero = abs(np.nanmean(means)) < scatter
    return bool(scatter > np.nanmedian(sds) * (_RATIO_SPREAD if is_about_zero else 1))


def _are_cycles(means: Floats, sds: Floats) -> bool:
    return _has_levels(means, sds) and bool(_CYCLES[0] < np.nanmedian(means) < _CYCLES[1])
