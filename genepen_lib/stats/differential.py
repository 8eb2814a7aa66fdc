"""Differential expression by the moderated t-test (Smyth 2004), as limma's lmFit and eBayes."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import linalg, optimize, special

from ..errors import InputError, examples
from .significance import false_discovery_rates

Floats = NDArray[np.float64]


def differential_expression(
    X: pd.DataFrame | ArrayLike,
    y: ArrayLike,
    covariates: pd.DataFrame | None = None,
    groups: ArrayLike | None = None,
) -> pd.DataFrame:
    """Test every gene for a difference between cases and controls.

    Parameters
    ----------
    X : samples × genes, on a log scale. Each gene is fitted on the samples that measured it.
    y : 1 for a case, 0 for a control. Like the next two, it is matched to ``X`` by sample name
        when both are pandas objects.
    covariates : numeric or categorical columns to adjust for. A missing number becomes the
        column's mean, and a missing category a level of its own.
    groups : the patient of each sample. A patient's repeated samples of one class are averaged.
        If at least half of the samples then have a partner in the other class, the test is paired.

    Returns
    -------
    One row per gene: ``log_fold_change`` (case minus control), ``t``, ``p_value`` and ``fdr``.
    They are NaN for a gene that one class lacks. ``attrs["paired"]`` tells which design was used.
    """
    frame = pd.DataFrame(X)
    samples = frame.index if isinstance(X, pd.DataFrame) else None
    values = frame.to_numpy(dtype=float)
    is_case = _by_sample(y, "y", samples, len(frame)).to_numpy().ravel()
    if set(is_case.tolist()) != {0, 1}:
        found = examples(pd.unique(is_case))
        raise InputError(f"y must hold 1 for cases and 0 for controls, but holds {found}.")
    if np.isinf(values).any():
        raise InputError("X holds infinite values. Was the logarithm of zero taken?")
    # Shifting by an observed value leaves a constant gene exactly zero, free of rounding noise.
    values = values - np.fmax.reduce(values, axis=0)

    design = np.column_stack([is_case.astype(float), np.ones(len(frame))])
    if covariates is not None:
        design = np.hstack(
            [design, *_encoded(_by_sample(covariates, "covariates", samples, len(frame)))]
        )
    paired = False
    if groups is not None:
        patients = pd.factorize(_by_sample(groups, "groups", samples, len(frame)).iloc[:, 0])[0]
        if (patients < 0).any():
            raise InputError("groups lacks the patient of some samples.")
        values, design, paired = _account_for_patients(values, design, patients)

    effect, unscaled_error, squares, df = _fit_genes(values, design)
    if np.isnan(effect).all():
        raise InputError(
            "The class effect cannot be estimated: the covariates determine the class, "
            "or no gene is measured in both classes."
        )
    if not df.any():
        raise InputError(f"{len(frame)} samples are too few to estimate the genes' variances.")
    variance, total_df = _moderated_variances(squares, df)
    t = effect / (unscaled_error * np.sqrt(variance))
    p_value = 2 * special.stdtr(total_df, -np.abs(t))
    table = pd.DataFrame(
        {
            "log_fold_change": effect,
            "t": t,
            "p_value": p_value,
            "fdr": false_discovery_rates(p_value),
        },
        index=frame.columns.rename("gene"),
    )
    table.attrs["paired"] = paired
    return table


def _by_sample(
    values: ArrayLike, name: str, samples: pd.Index | None, n_samples: int
) -> pd.DataFrame:
    """Per-sample values in the order of the matrix."""
    table = pd.DataFrame(values)
    is_named = isinstance(values, pd.Series | pd.DataFrame)
    if is_named and samples is not None and not table.index.equals(samples):
        if table.index.is_unique and samples.isin(table.index).all():
            return table.loc[samples]
        if not isinstance(table.index, pd.RangeIndex) and not isinstance(samples, pd.RangeIndex):
            raise InputError(f"{name} does not name the samples of X ({examples(samples, 3)}).")
    if len(table) != n_samples:
        raise InputError(f"{name} has {len(table)} rows, but X has {n_samples} samples.")
    return table


def _encoded(covariates: pd.DataFrame) -> list[Floats]:
    """Design columns: standardised numbers, and one indicator for each category."""
    blocks = []
    for _, column in covariates.items():
        if pd.api.types.is_numeric_dtype(column):
            numbers = column.astype(float)
            scores = ((numbers - numbers.mean()) / numbers.std()).fillna(0)
            blocks.append(scores.to_numpy()[:, None])
        else:
            blocks.append(pd.get_dummies(column, dummy_na=True).to_numpy(dtype=float))
    return blocks


def _account_for_patients(
    values: Floats, design: Floats, patients: NDArray[np.intp]
) -> tuple[Floats, Floats, bool]:
    """Average repeated samples, and compare within patients if the study is paired."""
    units = 2 * patients + design[:, 0].astype(int)
    if len(np.unique(units)) < len(units):
        values = pd.DataFrame(values).groupby(units).mean().to_numpy()
        design = pd.DataFrame(design).groupby(units).mean().to_numpy()
        patients = np.unique(units) // 2
    # Pairing discards unpaired samples, whereas ignoring a few pairs is only conservative.
    paired = bool(np.mean(np.bincount(patients)[patients] == 2) >= 0.5)
    if paired:  # Differences within pairs give the same fit as a term for each patient.
        order = np.lexsort((design[:, 0], patients))
        second = np.flatnonzero(np.diff(patients[order]) == 0) + 1
        cases, controls = order[second], order[second - 1]
        values = values[cases] - values[controls]
        design = np.round(design[cases] - design[controls], 12)
    return values, design, paired


def _fit_genes(values: Floats, design: Floats) -> Floats:
    """Per gene: the first design column's effect, its unscaled error, residual squares, df."""
    observed = ~np.isnan(values)
    fits = np.empty((4, values.shape[1]))
    fits[:] = _least_squares(np.where(observed, values, 0.0), design)

    incomplete_genes: dict[bytes, list[int]] = {}
    for gene in np.flatnonzero(~observed.all(axis=0)).tolist():
        incomplete_genes.setdefault(observed[:, gene].tobytes(), []).append(gene)
    for genes in incomplete_genes.values():
        rows = observed[:, genes[0]]
        fits[:, genes] = _least_squares(values[:, genes][rows], design[rows])
    return fits


def _least_squares(values: Floats, design: Floats) -> Floats:
    """``_fit_genes`` for genes that share their samples."""
    fits = np.zeros((4, values.shape[1]))
    fits[:2] = np.nan
    if len(values) == 0:
        return fits
    nuisance = linalg.orth(design[:, 1:], rcond=1e-9)
    residuals = values - nuisance @ (nuisance.T @ values)
    contrast = design[:, 0] - nuisance @ (nuisance.T @ design[:, 0])
    df = len(values) - nuisance.shape[1]
    if (information := contrast @ contrast) > 1e-10:
        fits[0] = contrast @ residuals / information
        fits[1] = information**-0.5
        residuals -= np.outer(contrast, fits[0])
        df -= 1
    if df > 0:
        fits[2] = np.einsum("ij,ij->j", residuals, residuals)
        fits[3] = df
    return fits


def _moderated_variances(squares: Floats, df: Floats) -> tuple[Floats, Floats]:
    """Shrink the variances toward a scaled inverse χ² prior, fitted to their logs by moments."""
    half_df = df[df > 0] / 2
    variances = squares[df > 0] / (2 * half_df)
    variances = np.maximum(variances, 1e-5 * (np.median(variances) or 1.0))
    logs = np.log(variances) - special.digamma(half_df) + np.log(half_df)
    excess = logs.var(ddof=1) - special.polygamma(1, half_df).mean() if len(logs) > 1 else 0.0
    if excess <= 0:  # The genes differ no more than by chance, so they share one variance.
        return np.full_like(df, variances.mean()), np.full_like(df, df.sum())
    # 1/x < trigamma(x) < 1/x + 1/x² brackets the root.
    half_prior_df = optimize.brentq(
        lambda x: special.polygamma(1, x) - excess, 0.5 / excess, 2 / excess + 2
    )
    prior_df = 2 * half_prior_df
    prior_variance = np.exp(logs.mean() + special.digamma(half_prior_df)) / half_prior_df
    moderated = (squares + prior_df * prior_variance) / (df + prior_df)
    return moderated, np.minimum(df + prior_df, df.sum())
