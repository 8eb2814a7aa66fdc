"""What a study predicts, and which of its samples are independent."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ..errors import InputError


def number_patients(groups: ArrayLike | None, n_samples: int) -> NDArray[np.intp]:
    """Each sample's patient, from 0. Without ``groups``, every sample is its own."""
    patients = np.arange(n_samples) if groups is None else pd.factorize(np.ravel(groups))[0]
    if len(patients) != n_samples or (patients < 0).any():
        raise InputError("groups must name one patient for each sample, with none missing.")
    return patients


def is_paired(y: NDArray, patients: NDArray[np.intp]) -> bool:
    """Whether half or more of the samples, one for each patient and class, have a partner.

    Pairing discards the others, whereas ignoring a few pairs is only conservative.
    """
    units = np.unique(2 * patients + y) // 2
    return bool(np.mean(np.bincount(units)[units] == 2) >= 0.5)


@dataclass(frozen=True, eq=False)
class Outcome:
    """Two classes. Indexing it gives the outcome of some of its samples.

    Attributes
    ----------
    values : 1 for a case and 0 for a control. Folds are stratified by them.
    patients : each sample's patient, numbered from 0.
    case, control : the names of the classes.
    """

    values: NDArray[np.intp]
    patients: NDArray[np.intp]
    case: str = "case"
    control: str = "control"

    @classmethod
    def of(cls, y: ArrayLike, groups: ArrayLike | None = None, *names: str) -> Self:
        """From labels, the patient of each sample, and the names of case and control."""
        values = np.asarray(y, dtype=np.intp)
        return cls(values, number_patients(groups, len(values)), *names)

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Any) -> Self:
        values = self.values[rows]
        patients = number_patients(self.patients[rows], len(values))
        return replace(self, values=values, patients=patients)

    @property
    def labels(self) -> NDArray[np.str_]:
        """Each sample's class, by name."""
        return np.where(self.values == 1, self.case, self.control)

    @property
    def class_sizes(self) -> tuple[int, int]:
        """The numbers of cases and of controls, counting a patient once in each class."""
        cases, controls = (len(set(self.patients[self.values == label])) for label in (1, 0))
        return cases, controls

    @property
    def informative_size(self) -> int:
        """What limits the folds and the precision: the size of the smaller class."""
        return min(self.class_sizes)

    @property
    def units(self) -> str:
        """What the sizes count."""
        return "samples" if self.patients.max() + 1 == len(self) else "independent samples"

    def permuted(self, rng: np.random.Generator) -> Self:
        """Shuffled within each patient who has both classes, and between the other patients."""
        patients = self.patients
        shares = np.bincount(patients, self.values) / np.bincount(patients)
        mixed = (shares > 0) & (shares < 1)
        shares[~mixed] = rng.permutation(shares[~mixed])
        values = np.where(mixed[patients], self.values, shares[patients]).astype(np.intp)
        for patient in np.flatnonzero(mixed):
            values[patients == patient] = rng.permutation(values[patients == patient])
        return replace(self, values=values)
