"""A case/control study, ready for a model."""

from dataclasses import dataclass, field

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

    def __repr__(self) -> str:
        cases = int(self.y.sum())
        return (
            f"Study({cases} {self.case}, {len(self.y) - cases} {self.control}, "
            f"{self.X.shape[1]:,} genes, network={self.network})"
        )
