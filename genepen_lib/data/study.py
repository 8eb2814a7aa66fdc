"""A case/control study, ready for a model."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from .network import Network


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """Expression, classes and network, matched by name.

    Attributes
    ----------
    X : samples × genes. Missing values stay NaN: each model imputes from its own training data.
    y : 1 for a case, 0 for a control.
    network : the network on the columns of ``X``, in their order.
    groups : the patient of each sample.
    covariates : samples × covariates, numeric or categorical.
    case, control : the names of the two classes.
    notes : what was done to the input, in sentences.
    true_genes : the planted genes of a simulated study; None for real data.
    batch : the batch of each sample. Gene tests and models are adjusted for it.
    preprocessing : the choices made, as JSON types, for ``load_samples`` to repeat. Its ``scale``
        is that of the input ("log", "linear" or "counts"), and ``transform`` says what ``X`` holds.
    counts : how much was read: ``samples_read``, ``rows_read`` (probes or genes) and, with a
        network, ``network_genes``, ``network_edges`` and ``shared_genes`` (in matrix and network).
    identifiers : those that were renamed, lost or ambiguous. Its columns are ``source``,
        ``identifier``, ``status`` and ``detail``.
    """

    X: pd.DataFrame
    y: pd.Series
    network: Network | None = None
    groups: pd.Series | None = None
    covariates: pd.DataFrame | None = None
    case: str = "case"
    control: str = "control"
    notes: tuple[str, ...] = field(default_factory=tuple)
    true_genes: pd.Index | None = None
    batch: pd.Series | None = None
    preprocessing: dict[str, Any] = field(default_factory=dict)
    counts: dict[str, int] = field(default_factory=dict)
    identifiers: pd.DataFrame | None = None

    @property
    def factors(self) -> pd.DataFrame | None:
        """What a test of genes adjusts for: the covariates, and the batch as a category."""
        if self.batch is None:
            return self.covariates
        factors = pd.DataFrame(self.covariates, index=self.X.index)
        return factors.assign(**{str(self.batch.name or "batch"): self.batch.astype("category")})

    def __repr__(self) -> str:
        cases = int(self.y.sum())
        return (
            f"Study({cases} {self.case}, {len(self.y) - cases} {self.control}, "
            f"{self.X.shape[1]:,} genes, network={self.network})"
        )
