"""How strongly the literature ties genes to a disease, and whether a selection stands out."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .matched_null import matched_draws, matched_strata


def text_scores(counts: pd.DataFrame) -> pd.DataFrame:
    """Put ``pmi`` and ``status`` beside the document counts.

    PMI = log2(n_documents · n_both / (n_gene · n_disease)). It is NaN for a gene that never
    occurs with the disease, and ``status`` tells the reason.
    """
    numbers = counts.astype(float)
    together = numbers["n_both"].where(numbers["n_both"] > 0)
    ratio = numbers["n_documents"] * together / (numbers["n_gene"] * numbers["n_disease"])
    status = np.select(
        [numbers.isna().any(axis=1), numbers["n_gene"] == 0, numbers["n_both"] == 0],
        ["not counted", "never mentioned", "never with the disease"],
        "with the disease",
    )
    return counts.assign(pmi=np.log2(ratio), status=status)


@dataclass(frozen=True)
class MatchedTest:
    """A selection's positive genes against random sets with the same traits.

    Attributes
    ----------
    observed, null : the number of positive genes in the selection, and in each random set.
    balance : each trait's geometric mean in the selection, in the matched sets and in all genes.
    """

    observed: int
    null: NDArray[np.intp]
    balance: pd.DataFrame

    @property
    def p_value(self) -> float:
        """The selection's rank among the random sets."""
        return float((1 + np.sum(self.null >= self.observed)) / (1 + len(self.null)))


def matched_test(
    positive: pd.Series,
    selected: pd.Index,
    traits: pd.DataFrame,
    n_draws: int = 10_000,
    seed: int = 0,
) -> MatchedTest:
    """Test the ``selected`` genes for more ``positive`` ones than genes of like ``traits`` have."""
    trait_values = traits.loc[positive.index].to_numpy(dtype=float)
    rows = np.flatnonzero(positive.index.isin(selected))
    draws = matched_draws(matched_strata(trait_values), rows, n_draws, seed)
    logs = np.log1p(trait_values)
    times_drawn = np.bincount(draws.ravel(), minlength=len(logs))
    mean_logs = {
        "selected": logs[rows].mean(axis=0),
        "matched": times_drawn @ logs / draws.size,
        "all": logs.mean(axis=0),
    }
    flags = positive.to_numpy(dtype=bool)
    balance = np.expm1(pd.DataFrame(mean_logs, index=traits.columns.rename("trait")))
    return MatchedTest(int(flags[rows].sum()), flags[draws].sum(axis=1), balance)
