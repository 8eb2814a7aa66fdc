"""From an oriented matrix to samples × genes on a log scale, with a record of the choices."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..errors import InputError
from . import scaling
from .genes.identifiers import Change
from .genes.probes import SOURCE, average_probes, highest_probes
from .io.matrix import Matrix
from .io.tables import unique_names
from .scaling import Scale, Values

Normalization = Literal["none", "library_size", "quantile"]
Collapse = Literal["mean", "highest"]


@dataclass(frozen=True)
class Transform:
    """The way from a sample's values to its log expression."""

    scale: Scale
    normalize: Normalization
    log_offset: int
    reference: list[float] | None = None

    @property
    def per_million(self) -> bool:
        return self.normalize == "library_size" or (
            self.scale == "counts" and self.normalize == "quantile"
        )

    def apply(self, matrix: Matrix) -> Values:
        """The log expression. To spare a copy, it may overwrite the matrix's values."""
        values = matrix.values
        if self.per_million:
            values = scaling.per_million(values, matrix.rows.index)
        if self.scale != "log":
            values = scaling.take_log(values, self.log_offset)
        if self.reference is not None:
            values = scaling.match_quantiles(values, np.asarray(self.reference))
        return values

    def __str__(self) -> str:
        value = "counts per million" if self.per_million else "value"
        text = f"log2({value}{' + 1' * self.log_offset})"
        text = "the value as given" if self.scale == "log" else text
        return text + ", quantile-normalised" * (self.normalize == "quantile")


def choose_transform(
    matrix: Matrix, scale: Scale, normalize: Normalization | Literal["auto"], notes: list[str]
) -> Transform:
    """The transform for values of this scale, without the reference of quantile normalisation."""
    if normalize == "auto":
        normalize = "library_size" if scale == "counts" else "none"
    if normalize == "library_size" and scale == "log":
        raise InputError(
            f"{matrix.name} is on a log scale, and cannot be scaled by library size. "
            "If its values are counts, set `scale`."
        )
    lowest = np.fmin.reduce(matrix.values, axis=None) if scale != "log" else 1
    if lowest < 0:
        if scale == "counts":
            raise InputError(f"{matrix.name} has negative values, so they are not counts.")
        share = np.count_nonzero(matrix.values < 0) / matrix.values.size
        notes.append(f"{share:.1%} of the values are negative, and were set to 0: not detected.")
    # The offset tames zeros and the noise near them. Intensities that stay above 1 need none.
    offset = scale == "counts" or normalize == "library_size" or lowest < 1
    return Transform(scale, normalize, int(offset))


def drop_mostly_missing(
    matrix: Matrix, genes: list[str], max_missing: float, notes: list[str]
) -> tuple[list[str], list[Change]]:
    """``genes`` with the features that are too often missing left unassigned."""
    shares = np.isnan(matrix.values).mean(axis=0)
    dropped = [i for i in np.flatnonzero((shares > max_missing) | (shares == 1)) if genes[i]]
    if dropped:
        notes.append(
            f"Left out {len(dropped):,} row(s) missing in more than {max_missing:.0%} of the "
            "samples (`max_missing`)."
        )
    genes = list(genes)
    for position in dropped:
        genes[position] = ""
    return genes, [Change(SOURCE, name, "mostly missing") for name in matrix.columns.index[dropped]]


def collapse_probes(
    values: Values, matrix: Matrix, genes: list[str], collapse: Collapse, notes: list[str]
) -> tuple[pd.DataFrame, dict[str, list[str]]]:
    """Samples × genes, and the features behind each gene."""
    n_rows, n_genes = len(genes) - genes.count(""), len(set(genes) - {""})
    if n_genes == 0:
        raise InputError(f"No row of {matrix.name} is left with one gene. {' '.join(notes)}")
    if n_rows > n_genes:
        rule = "the mean of its rows on the linear scale"
        if collapse == "highest":
            genes, rule = highest_probes(values, genes), "its row of highest mean"
        notes.append(f"{n_rows:,} rows became {n_genes:,} genes, each {rule} (`collapse`).")
    means, names = average_probes(values, genes)
    features: dict[str, list[str]] = {gene: [] for gene in names}
    for feature, gene in zip(unique_names(matrix.columns.index.tolist()), genes, strict=True):
        if gene:
            features[gene].append(feature)
    return pd.DataFrame(means, index=matrix.rows.index, columns=names, copy=False), features


def drop_unexpressed(
    X: pd.DataFrame,
    transform: Transform,
    min_expression: float | Literal["auto"] | None,
    min_samples: int,
    notes: list[str],
) -> pd.DataFrame:
    """Keep the genes that reach ``min_expression``, on the scale before the log, often enough."""
    if min_expression == "auto":
        min_expression = 1 if transform.scale == "counts" and transform.per_million else None
    if min_expression is None:
        return X
    level = float(min_expression)
    if transform.scale != "log":
        level = scaling.take_log(np.array([level]), transform.log_offset)[0]
    min_samples = min(min_samples, len(X))
    kept = np.count_nonzero(X.to_numpy() >= level, axis=0) >= min_samples
    rule = f"{min_expression:g}{' per million' * transform.per_million} in {min_samples} samples"
    if not kept.any():
        raise InputError(f"No gene reaches {rule}. Lower `min_expression`.")
    if kept.all():
        return X
    notes.append(f"Left out {(~kept).sum():,} gene(s) that do not reach {rule} (`min_expression`).")
    return X.loc[:, kept]


def standardized(X: pd.DataFrame) -> pd.DataFrame:
    values = scaling.standardize_rows(X.to_numpy(), X.index)
    return pd.DataFrame(values, index=X.index, columns=X.columns, copy=False)


def cut_preprocessing(preprocessing: dict[str, Any], genes: list[str]) -> dict[str, Any]:
    """The part of a study's record that is needed to prepare these genes."""
    if "features" not in preprocessing or preprocessing["standardize_samples"]:
        return preprocessing  # Standardising a sample takes all of its genes.
    return preprocessing | {"features": {gene: preprocessing["features"][gene] for gene in genes}}
