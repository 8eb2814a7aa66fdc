"""Each gene's hazard ratio, from a Cox model of that gene alone."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg

from ..arrays import Floats
from ..data.outcome import Outcome, number_patients
from ..data.samples.covariates import CovariateEncoder
from ..data.samples.per_sample import by_sample
from ..solvers.glm.design import make_design
from ..solvers.glm.loss import COX
from ..solvers.glm.marginal import marginal_effects
from ..solvers.glm.path import null_margins


def hazard_ratios(X: Any, outcome: Outcome, covariates: Any, groups: Any) -> tuple[Floats, Floats]:
    """The log hazard ratio per SD of each gene, and its variance.

    Covariates keep the weights that they have alone, and each gene is cleared of them. A patient's
    samples share one sample's weight, and a missing value takes its gene's mean.
    """
    frame = pd.DataFrame(X)
    given = None if groups is None else by_sample(groups, "groups", frame.index)
    patients, terms = number_patients(given, len(frame)), np.empty((len(frame), 0))
    if covariates is not None:
        table = pd.DataFrame(by_sample(covariates, "covariates", frame.index))
        terms = CovariateEncoder.design(table)
    within = outcome.centred(terms)  # What only tells the strata apart has no weight to fit.
    within = (
        linalg.orth(within, rcond=1e-9) if np.abs(within).max(initial=0) > 1e-9 else terms[:, :0]
    )
    weights, values = 1 / np.bincount(patients)[patients], frame.to_numpy(float)
    design = make_design(
        values, outcome.values, weights, within * len(frame) ** 0.5, True, COX, outcome.strata
    )
    nuisance = np.ascontiguousarray(within[design.rows].T)
    effects, information = marginal_effects(design, null_margins(design), nuisance)
    return effects, 1 / (information * weights.sum())
