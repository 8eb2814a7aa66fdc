"""A first look at a study: its principal components, and what else differs between the classes."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..arrays import column_blocks
from ..data.missing import imputed
from ..data.outcome import Outcome
from ..data.study import Study

PERMUTATIONS = 1999
PCA_GENES = 2000


class Overview:
    """A study's samples on two principal components, and its factors against the classes.

    Attributes
    ----------
    study : the study to look at.
    scores, explained : the samples on PC1 and PC2, and each one's share of the variance.
    associations : for each covariate and the batch: its ``association`` with the class, from 0
        to 1, its ``p_value``, the samples ``missing`` it, and whether it is ``confounded``.
    """

    def __init__(self, study: Study) -> None:
        self.study = study
        self.scores, self.explained = principal_components(study.X)
        self.associations = outcome_associations(study.outcome, pd.DataFrame(study.factors))


def principal_components(X: pd.DataFrame) -> tuple[pd.DataFrame, NDArray[np.float64]]:
    """Two components of the most variable genes, and their shares of those genes' variance."""
    from sklearn.decomposition import PCA

    blocks = column_blocks(len(X), np.arange(X.shape[1]))
    spread = np.hstack([X.iloc[:, columns].var(ddof=0).fillna(0) for columns in blocks])
    values = imputed(X.iloc[:, np.argsort(-spread, kind="stable")[:PCA_GENES]].to_numpy(float))
    scores, explained, count = np.zeros((len(X), 2)), np.zeros(2), min(2, *values.shape)
    if spread.any():
        pca = PCA(count, svd_solver="arpack" if min(values.shape) > 2 else "full", random_state=0)
        scores[:, :count] = pca.fit_transform(values)
        explained[:count] = pca.explained_variance_ratio_
    return pd.DataFrame(scores, X.index, ["PC1", "PC2"]), explained


def outcome_associations(outcome: Outcome, factors: pd.DataFrame) -> pd.DataFrame:
    """``class_associations`` with any outcome; for several classes, with the likeliest one."""
    parts = [part.pooled.contrast for part in outcome.parts.values() if part.is_informative]
    tables = [class_associations(pd.Series(contrast), factors) for contrast in parts]
    table = pd.concat(tables).sort_values("association", kind="stable").groupby(level=0).tail(1)
    p_values = (table["p_value"] * len(tables)).clip(upper=1)
    is_strong = table["association"] >= 0.5
    confounded = table["confounded"].astype(bool) & ((p_values < 0.05) | is_strong)
    return table.assign(p_value=p_values, confounded=confounded).loc[tables[0].index]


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
