"""The linear model that the tests of genes and gene sets share: outcome, covariates, patients."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import linalg

from ..arrays import Floats, Indices, column_blocks
from ..data.outcome import Outcome, is_paired, number_patients
from ..data.samples.covariates import CovariateEncoder
from ..data.samples.per_sample import by_sample
from ..errors import InputError
from .significance import false_discovery_rates

LEAST_INFORMATION = 1e-10  # A class column with a smaller sum of squares cannot be tested.


def outcome_for(X: pd.DataFrame | ArrayLike, y: Any) -> Outcome:
    """``y`` as an outcome, matched to the samples of ``X``."""
    return y if isinstance(y, Outcome) else Outcome.of(by_sample(y, "y", pd.DataFrame(X).index))


def by_class(outcome: Outcome, test: Callable[[Outcome], pd.DataFrame]) -> pd.DataFrame:
    """The test's table. For several classes, each row is that of its clearest class against the
    rest, with a ``p_value`` that pays for the choice by Bonferroni's rule."""
    if outcome.kind != "multiclass":
        return test(outcome)
    tables = {name: test(part) for name, part in outcome.parts.items() if part.is_informative}
    p_values = np.column_stack([table["p_value"] for table in tables.values()])
    best, first = np.nan_to_num(p_values, nan=2).argmin(axis=1), next(iter(tables.values()))
    table = pd.concat(tables.values()).iloc[best * len(first) + np.arange(len(first))]
    table = table.assign(p_value=np.minimum(table["p_value"] * len(tables), 1))
    table = table.assign(fdr=false_discovery_rates(table["p_value"].to_numpy()))
    return table.assign(**{"class": np.array([*tables])[best]})


def class_design(
    X: pd.DataFrame | ArrayLike,
    y: Any,
    covariates: pd.DataFrame | None,
    groups: ArrayLike | None,
) -> tuple[Floats, Floats, bool]:
    """The values, a design whose first column is the outcome, and whether the rows are pairs.

    For survival, that column is the martingale residual, which makes the test a score test.
    """
    frame = pd.DataFrame(X)
    values = frame.to_numpy(dtype=float)
    outcome = outcome_for(frame, y)
    if np.isinf(values).any():
        raise InputError("X holds infinite values. Was the logarithm of zero taken?")
    # Shifting by an observed value leaves a constant gene exactly zero, free of rounding noise.
    values = values - np.fmax.reduce(values, axis=0)

    tested = outcome.contrast if outcome.kind == "survival" else outcome.values
    design = np.column_stack([tested, np.ones(len(frame))])
    if covariates is not None:
        table = pd.DataFrame(by_sample(covariates, "covariates", frame.index))
        design = np.hstack([design, CovariateEncoder.design(table)])
    paired = False
    if groups is not None:
        patients = number_patients(by_sample(groups, "groups", frame.index), len(frame))
        values, design, paired = _account_for_patients(values, design, patients, outcome.kind)
    return values, design, paired


def adjusted(values: Floats, design: Floats) -> tuple[Floats, Floats, int]:
    """The values and the class, less what the other columns explain, and the dimensions left."""
    nuisance = linalg.orth(design[:, 1:], rcond=1e-9)
    residuals = values - nuisance @ (nuisance.T @ values)
    contrast = design[:, 0] - nuisance @ (nuisance.T @ design[:, 0])
    return residuals, contrast, len(values) - nuisance.shape[1]


def incomplete_blocks(values: Floats) -> Iterator[tuple[NDArray[np.bool_], list[int]]]:
    """The genes with missing values, grouped by the rows that measured them: (rows, genes)."""
    observed = ~np.isnan(values)
    blocks: dict[bytes, list[int]] = {}
    for gene in np.flatnonzero(~observed.all(axis=0)).tolist():
        blocks.setdefault(observed[:, gene].tobytes(), []).append(gene)
    return ((observed[:, genes[0]], genes) for genes in blocks.values())


class Profiles(NamedTuple):
    """Adjusted genes (as rows) and outcome, of length one, and the dimensions that they lie in."""

    genes: Floats
    contrast: Floats
    n_dimensions: int
    design: Floats
    paired: bool


def unit_profiles(X: pd.DataFrame, *traits: Any, columns: Indices | None = None) -> Profiles:
    """Of all genes, or these ``columns``. ``traits`` are further arguments of ``class_design``."""
    columns, genes = np.arange(X.shape[1]) if columns is None else columns, np.empty(0)
    for block in column_blocks(len(X), np.arange(len(columns))):
        values, design, paired = class_design(X.iloc[:, columns[block]], *traits)
        genes = genes if block[0] else np.empty((len(columns), len(values)))
        genes[block], contrast, n_dimensions = _unit_block(values, design)
    return Profiles(genes, contrast, n_dimensions, design, paired)


def _unit_block(values: Floats, design: Floats) -> tuple[Floats, Floats, int]:
    residuals, contrast, n_dimensions = adjusted(np.nan_to_num(values), design)
    if contrast @ contrast <= LEAST_INFORMATION:
        raise InputError("The class effect cannot be estimated: the covariates determine it.")
    if n_dimensions < 2:
        raise InputError("The samples are too few to estimate the gene sets' variances.")
    for rows, genes in incomplete_blocks(values):
        residuals[:, genes] = 0
        if rows.any():
            block = np.ix_(rows, np.array(genes))
            residuals[block] = adjusted(values[block], design[rows])[0]
    lengths = np.linalg.norm(residuals, axis=0)
    lengths[lengths <= 1e-9 * np.fmax.reduce(np.abs(values), axis=0, initial=0)] = np.inf
    return (residuals / lengths).T, contrast / np.linalg.norm(contrast), n_dimensions


def _account_for_patients(
    values: Floats, design: Floats, patients: Indices, kind: str
) -> tuple[Floats, Floats, bool]:
    """Average repeated samples, and compare within patients if the study is paired."""
    units = 2 * patients + design[:, 0].astype(int) * (kind == "binary")
    if len(np.unique(units)) < len(units):
        values = pd.DataFrame(values).groupby(units).mean().to_numpy()
        design = pd.DataFrame(design).groupby(units).mean().to_numpy()
        patients = np.unique(units) // 2
    paired = kind == "binary" and is_paired(design[:, 0].astype(int), patients)
    if paired:  # Differences within pairs give the same fit as a term for each patient.
        order = np.lexsort((design[:, 0], patients))
        second = np.flatnonzero(np.diff(patients[order]) == 0) + 1
        cases, controls = order[second], order[second - 1]
        values = values[cases] - values[controls]
        design = np.round(design[cases] - design[controls], 12)
    return values, design, paired
