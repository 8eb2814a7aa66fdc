"""The outcomes of simulated samples, and what their true genes follow."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import optimize, special

from ...arrays import Floats

_LOG_HAZARD_PER_SD = 1.5
_TYPICAL_MONTHS = 36


def draw_outcome(
    kind: str, n: int, n_cases: int, n_classes: int, censored_share: float, rng: np.random.Generator
) -> tuple[Any, Floats]:
    """A study's ``y``, and samples × the drivers of true genes: one, or one for each class."""
    if kind == "binary":
        y = (rng.permutation(n) < n_cases).astype(int)
        return pd.Series(y, name="label"), y[:, None].astype(float)
    if kind == "multiclass":
        codes, names = rng.permutation(n) % n_classes, [f"class {k + 1}" for k in range(n_classes)]
        labels = pd.Categorical.from_codes(codes, names)
        return pd.Series(labels, name="label"), np.eye(n_classes)[codes]
    z = rng.standard_normal(n)
    if kind == "continuous":
        return pd.Series(50 + 10 * z, name="label"), z[:, None] / 2
    log_hazards = _LOG_HAZARD_PER_SD * z
    times = ends = rng.exponential(np.exp(-log_hazards))
    if censored_share:  # At a constant rate, whatever the risk
        typical = _LOG_HAZARD_PER_SD * special.ndtri(np.linspace(0.005, 0.995, 100))
        rate = optimize.brentq(
            lambda it: special.expit(it - typical).mean() - censored_share, -30, 30
        )
        ends = np.minimum(times, rng.exponential(np.exp(-rate), n))
    y = pd.DataFrame({"time": _TYPICAL_MONTHS * ends, "event": (times == ends).astype(int)})
    return y, z[:, None] / 2
