"""Turn numeric and categorical covariates into numbers."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...errors import InputError
from ..missing import imputed


@dataclass
class CovariateEncoder:
    """Numeric covariates pass through; a categorical one gets an indicator per level but the first.

    A missing number, or a level that training did not see, takes the training mean. A missing
    category takes the commonest level: a sliver of a rare level's indicator would let that level's
    all but unbounded weight single such samples out.

    The fields are plain data: ``levels`` (None for a numeric covariate) and the ``means`` by
    encoded name.
    """

    levels: dict[str, list[str] | None]
    means: dict[str, float]

    @classmethod
    def from_training(cls, covariates: pd.DataFrame, weights: NDArray[np.float64]) -> Self:
        levels = {
            name: None
            if pd.api.types.is_numeric_dtype(column)
            else sorted(set(column[weights > 0].dropna().astype(str)))
            for name, column in covariates.infer_objects().items()
        }
        encoder = cls(levels, {})
        for name, values in encoder._encode(covariates).items():
            seen = ~np.isnan(values) & (weights > 0)
            mean = np.average(values[seen], weights=weights[seen]) if seen.any() else 0.0
            encoder.means[name] = float(mean)
        return encoder

    @classmethod
    def design(cls, covariates: pd.DataFrame) -> NDArray[np.float64]:
        """These samples' own encoding, with each column at mean 0 and unit length."""
        encoded = cls.from_training(covariates, np.ones(len(covariates))).transform(covariates)
        centred = (encoded - encoded.mean(axis=0))[:, np.ptp(encoded, axis=0) > 0]
        return centred / np.linalg.norm(centred, axis=0)

    def transform(self, covariates: pd.DataFrame) -> NDArray[np.float64]:
        """Samples × encoded covariates, in the order of ``means``."""
        if not self.means:
            return np.empty((len(covariates), 0))
        covariates = covariates.copy()
        for name, levels in self.levels.items():
            if levels:
                shares = [self.means[f"{name}={level}"] for level in levels[1:]]
                commonest = levels[np.argmax(np.round([1 - sum(shares), *shares], 12))]
                column = covariates[name]
                covariates[name] = column.astype(str).where(column.notna(), commonest)
        encoded = self._encode(covariates)
        rows = np.reshape([encoded[name] for name in self.means], (len(encoded), len(covariates)))
        return imputed(np.ascontiguousarray(rows.T), np.array([*self.means.values()]))

    def _encode(self, covariates: pd.DataFrame) -> dict[str, NDArray[np.float64]]:
        encoded = {}
        for name, levels in self.levels.items():
            column = covariates[name]
            if levels is None:
                try:
                    encoded[str(name)] = pd.to_numeric(column).to_numpy(float, na_value=np.nan)
                except ValueError as error:
                    raise InputError(f"Covariate {name!r} must be numeric: {error}") from None
                if np.isinf(encoded[str(name)]).any():
                    raise InputError(f"Covariate {name!r} holds an infinite value.")
                continue
            text = column.astype(str)
            known = text.isin(levels) & column.notna()
            for level in levels[1:]:
                encoded[f"{name}={level}"] = np.where(known, text == level, np.nan)
        return encoded
