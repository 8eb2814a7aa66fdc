"""A first look at a study: its principal components, and what else differs between the classes."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

PERMUTATIONS = 1999


class Components(NamedTuple):
    """Samples' scores on PC1 and PC2, each one's share of the variance, and the genes used."""

    scores: pd.DataFrame
    explained: NDArray[np.float64]
    n_genes: int


def principal_components(X: pd.DataFrame, n_genes: int = 2000) -> Components:
    """The first two components of the most variable genes. A missing value takes the mean."""
    spread = X.var(ddof=0).fillna(0).to_numpy()
    chosen = X.iloc[:, np.argsort(-spread, kind="stable")[:n_genes]]
    centred = (chosen - chosen.mean()).fillna(0).to_numpy(dtype=float)
    wide = centred.shape[0] <= centred.shape[1]
    variances, vectors = np.linalg.eigh(centred @ centred.T if wide else centred.T @ centred)
    variances, vectors = variances[::-1].clip(0), vectors[:, :-3:-1]
    found = vectors * np.sqrt(variances[:2]) if wide else centred @ vectors
    # An eigenvector's sign is arbitrary: fix it, so that every machine draws the same picture.
    found *= np.sign(found[np.abs(found).argmax(axis=0), range(found.shape[1])])
    scores, explained = np.zeros((len(X), 2)), np.zeros(2)
    scores[:, : found.shape[1]] = found
    explained[: found.shape[1]] = variances[:2] / (variances.sum() or 1)
    return Components(
        pd.DataFrame(scores, index=X.index, columns=["PC1", "PC2"]), explained, chosen.shape[1]
    )


def class_associations(y: pd.Series, factors: pd.DataFrame) -> pd.DataFrame:
    """How well each factor alone tells the classes apart, on the samples where it is known.

    ``association`` runs from 0 to 1: Cramér's V for a categorical factor, and the absolute rank
    correlation for a numeric one. ``p_value`` comes from permuting the classes. A factor is
    ``confounded`` at p < 0.05, or when it explains a quarter of the classes' variance beyond what
    its number of levels would, since a study of six samples never reaches p < 0.05.
    """
    rows = [_association(y.to_numpy(dtype=float), factors[name]) for name in factors]
    return pd.DataFrame(
        rows,
        index=pd.Index(factors.columns, name="factor"),
        columns=["missing", "association", "p_value", "confounded"],
    )


def _association(y: NDArray[np.float64], factor: pd.Series) -> tuple[int, float, float, bool]:
    known = factor.notna().to_numpy()
    missing, y, factor = int((~known).sum()), y[known], factor[known]
    if factor.nunique() < 2 or np.ptp(y) == 0:
        return missing, np.nan, np.nan, False
    if pd.api.types.is_numeric_dtype(factor):
        basis = (factor.rank() - factor.rank().mean()).to_numpy()[:, None]
        degrees = 1
    else:
        basis = pd.get_dummies(factor.astype(str)).to_numpy(dtype=float)
        degrees = basis.shape[1] - 1
    basis = basis / np.linalg.norm(basis, axis=0)
    unit = (y - y.mean()) / np.linalg.norm(y - y.mean())
    shuffled = np.random.default_rng(0).permuted(np.tile(unit, (PERMUTATIONS, 1)), axis=1)
    explained = min(float(np.square(unit @ basis).sum()), 1.0)
    as_large = np.square(shuffled @ basis).sum(axis=1) >= explained - 1e-9
    p_value = float(1 + as_large.sum()) / (1 + PERMUTATIONS)
    spare = len(y) - 1 - degrees
    is_strong = spare > 1 and 1 - (1 - explained) * (len(y) - 1) / spare >= 0.25
    return missing, explained**0.5, p_value, p_value < 0.05 or is_strong
