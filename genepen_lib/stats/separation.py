"""How far apart scores put the outcomes. Unlike the AUC, the measure has no ceiling."""

import numpy as np
from scipy import sparse
from scipy.special import stdtr, stdtrit

from ..arrays import Floats
from ..data.outcome import Outcome
from .performance import Estimate

_LEAST_VARIANCE = 1e-12  # Of log odds. It gives constant scores a separation of zero.


def separation(outcome: Outcome, scores: Floats) -> Floats:
    """Cohen's d of each column of samples × models: the gap in class means, in within-class SDs.

    For normal scores, the AUC is Φ(d / √2). For a number or survival, the gap is that between
    samples two SDs of the outcome apart; for several classes, it is their mean against the rest.
    """
    return _from_sums(_moments(outcome, scores).sum(axis=0))


def separation_gain(outcome: Outcome, scores: Floats, rivals: Floats) -> Estimate:
    """The separation of ``scores`` less the mean of the ``rivals``' (samples × models).

    Its error comes from a jackknife over patients. The p-value is one-sided, and the interval
    is the 90% one that agrees with it at 0.05.
    """
    moments = _moments(
        outcome, np.concatenate([scores.reshape(rivals[:, :1].shape), rivals], axis=1)
    )
    rows = np.arange(len(moments))
    membership = sparse.csr_array((np.ones(len(rows)), (outcome.patients, rows)))
    by_patient = (membership @ moments.reshape(len(rows), -1)).reshape(-1, *moments.shape[1:])
    total = by_patient.sum(axis=0)
    separations = _from_sums(np.r_[total[None], total - by_patient])
    gains = separations[:, 0] - separations[:, 1:].mean(axis=1)
    gain, freedom = float(gains[0]), len(by_patient) - 1
    error = max(float(np.sqrt(freedom * gains[1:].var())), 1e-6)  # Identical models tie.
    margin = float(stdtrit(freedom, 0.95)) * error
    return Estimate(gain, gain - margin, gain + margin, float(stdtr(freedom, -gain / error)))


def _moments(outcome: Outcome, scores: Floats) -> Floats:
    """Samples × models × parts × the terms of a regression of the scores on the outcome."""
    parts = list(outcome.parts.values())
    used = [k for k, part in enumerate(parts) if part.is_informative]
    s = (scores - scores.mean(axis=0)).reshape(len(scores), -1, len(parts))[:, :, used]
    y = np.broadcast_to(np.column_stack([parts[k].contrast for k in used])[:, None], s.shape)
    return np.stack([np.ones_like(s), y, y**2, s, s**2, y * s], axis=-1)


def _from_sums(sums: Floats) -> Floats:
    n, y, yy, s, ss, ys = np.moveaxis(sums, -1, 0)
    product = ys - y * s / n
    gap = product / np.maximum(yy - y**2 / n, _LEAST_VARIANCE)
    variance = (ss - s**2 / n - gap * product) / np.maximum(n - 2, 1)
    return np.mean(gap / np.sqrt(np.maximum(variance, _LEAST_VARIANCE)), axis=-1)
