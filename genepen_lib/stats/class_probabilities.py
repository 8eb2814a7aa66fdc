"""Probabilities of several classes, from a model of each against the rest."""

import numpy as np
from scipy.special import log_expit

from ..arrays import Floats


def log_probabilities(log_odds: Floats) -> Floats:
    """From samples × each class's log odds: their probabilities, rescaled to sum to 1."""
    logs = log_expit(log_odds)
    with np.errstate(invalid="ignore"):
        return logs - np.logaddexp.reduce(logs, axis=-1, keepdims=True)
