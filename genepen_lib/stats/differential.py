"""Differential expression by the moderated t-test (Smyth 2004), as limma's lmFit and eBayes."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import interpolate, optimize, special

from ..arrays import column_blocks
from ..data.outcome import Outcome
from ..errors import InputError
from ..wording import EFFECTS
from .class_design import (
    LEAST_INFORMATION,
    Floats,
    adjusted,
    by_class,
    class_design,
    incomplete_blocks,
    outcome_for,
)
from .hazards import hazard_ratios
from .significance import false_discovery_rates


def differential_expression(
    X: pd.DataFrame | ArrayLike,
    y: Any,
    covariates: pd.DataFrame | None = None,
    groups: ArrayLike | None = None,
    *,
    trend: bool | None = None,
) -> pd.DataFrame:
    """Test every gene for a tie to the outcome.

    Parameters
    ----------
    X : samples × genes, on a log scale. Each gene is fitted on the samples that measured it.
    y : as a ``Study`` holds it, or its ``outcome``. Like the next two, it is matched to ``X`` by
        sample name when both are pandas objects.
    covariates : numeric or categorical columns to adjust for. A missing number becomes the
        column's mean, and a missing category the commonest level.
    groups : the patient of each sample. A patient's repeated samples of one class are averaged.
        If at least half of the samples then have a partner in the other class, the test is paired.
    trend : whether a gene's prior variance follows its mean, as in limma-trend. By default it does
        for the ``X`` of a study that was loaded from counts.

    Returns
    -------
    One row per gene: ``log_fold_change`` (case minus control), ``t``, ``p_value`` and ``fdr``.
    They are NaN for a gene that one class lacks. ``attrs["paired"]`` tells which design was used.

    For a number, the first column is its ``slope``: expression per unit. For survival it is the
    ``log_hazard_ratio`` per SD, and ``t`` a moderated score test. For several classes, each gene
    has its clearest ``class`` against the rest.
    """
    trend = getattr(X, "attrs", {}).get("from_counts", False) if trend is None else trend
    levels = pd.DataFrame(X).mean().to_numpy(float) if trend else None
    return by_class(
        outcome_for(X, y), lambda part: _moderated_tests(X, part, covariates, groups, levels)
    )


def _moderated_tests(
    X: Any, y: Outcome, covariates: Any, groups: Any, levels: Floats | None
) -> pd.DataFrame:
    (effect, unscaled_error, squares, df), paired = fit_genes(X, y, covariates, groups)
    if np.isnan(effect).all():
        raise InputError(
            "The class effect cannot be estimated: the covariates determine the class, "
            "or no gene is measured in both classes."
        )
    if not df.any():
        raise InputError(f"{np.shape(X)[0]} samples are too few to estimate the genes' variances.")
    variance, total_df = _moderated_variances(squares, df, levels)
    t = effect / (unscaled_error * np.sqrt(variance))
    p_value = 2 * special.stdtr(total_df, -np.abs(t))
    if y.kind == "survival":
        effect = np.where(np.isnan(t), np.nan, hazard_ratios(X, y, covariates, groups)[0])
    table = pd.DataFrame(
        {
            EFFECTS[y.kind]: effect,
            "t": t,
            "p_value": p_value,
            "fdr": false_discovery_rates(p_value),
        },
        index=pd.DataFrame(X).columns.rename("gene"),
    )
    table.attrs["paired"] = paired
    return table


def fit_genes(X: pd.DataFrame | ArrayLike, *traits: Any) -> tuple[Floats, bool]:
    """Per gene: the class's effect, its unscaled error, residual squares and df; and if paired.

    ``traits`` are the further arguments of ``class_design``.
    """
    frame, parts = pd.DataFrame(X), []
    for columns in column_blocks(len(frame), np.arange(frame.shape[1])):
        values, design, paired = class_design(frame.iloc[:, columns[0] : columns[-1] + 1], *traits)
        parts.append(_least_squares(np.nan_to_num(values), design))
        for rows, genes in incomplete_blocks(values):
            parts[-1][:, genes] = _least_squares(values[:, genes][rows], design[rows])
    return np.hstack(parts), paired


def _least_squares(values: Floats, design: Floats) -> Floats:
    """``fit_genes`` for genes that share their samples."""
    fits = np.zeros((4, values.shape[1]))
    fits[:2] = np.nan
    if len(values) == 0:
        return fits
    residuals, contrast, df = adjusted(values, design)
    if (information := contrast @ contrast) > LEAST_INFORMATION:
        fits[0] = contrast @ residuals / information
        fits[1] = information**-0.5
        residuals -= np.outer(contrast, fits[0])
        df -= 1
    if df > 0:
        fits[2] = np.einsum("ij,ij->j", residuals, residuals)
        fits[3] = df
    return fits


def _moderated_variances(
    squares: Floats, df: Floats, levels: Floats | None
) -> tuple[Floats, Floats]:
    """Shrink the variances toward a scaled inverse χ² prior, fitted to their logs by moments."""
    half_df = df[df > 0] / 2
    variances = squares[df > 0] / (2 * half_df)
    variances = np.maximum(variances, 1e-5 * (np.median(variances) or 1.0))
    logs = np.log(variances) - special.digamma(half_df) + np.log(half_df)
    basis = _trend_basis(np.zeros(len(df)) if levels is None else levels, df > 0)
    weights, _, rank, _ = np.linalg.lstsq(basis[df > 0], logs)
    expected = basis @ weights
    scatter = np.square(logs - expected[df > 0]).sum() / max(len(logs) - rank, 1)
    if (excess := scatter - special.polygamma(1, half_df).mean()) <= 0:
        # The genes differ no more than by chance, so they share one variance or trend.
        shared = np.exp(expected) if rank > 1 else np.full_like(df, variances.mean())
        return shared, np.full_like(df, df.sum())
    # 1/x < trigamma(x) < 1/x + 1/x² brackets the root.
    half_prior_df = optimize.brentq(
        lambda x: special.polygamma(1, x) - excess, 0.5 / excess, 2 / excess + 2
    )
    prior_df = 2 * half_prior_df
    prior_variance = np.exp(expected + special.digamma(half_prior_df)) / half_prior_df
    moderated = (squares + prior_df * prior_variance) / (df + prior_df)
    return moderated, np.minimum(df + prior_df, df.sum())


def _trend_basis(levels: Floats, used: np.ndarray) -> Floats:
    """Natural cubic splines of the genes' mean levels, with limma's knots; or just a constant."""
    n_knots = min(1 + sum(int(used.sum()) >= n for n in (3, 6, 30)), len(set(levels[used])))
    knots = np.unique(np.quantile(levels[used], np.linspace(0, 1, n_knots)))
    if len(knots) < 2:
        return np.ones((len(levels), 1))
    splines = interpolate.CubicSpline(knots, np.eye(len(knots)), bc_type="natural")
    return splines(np.nan_to_num(levels).clip(knots[0], knots[-1]))
