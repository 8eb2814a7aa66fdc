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
    values : 1 for a case and 0 for a control.
    patients : each sample's patient, numbered from 0.
    strata : each sample's cohort, numbered from 0. Samples are compared within cohorts only.
    case, control : the names of the classes.
    """

    values: NDArray[np.intp]
    patients: NDArray[np.intp]
    strata: NDArray[np.intp]
    case: str = "case"
    control: str = "control"

    @classmethod
    def of(
        cls, y: ArrayLike, groups: ArrayLike | None = None, *names: str, strata: Any = None
    ) -> Self:
        """From labels, the patient of each sample, the names of case and control, and cohorts."""
        values = np.asarray(y, dtype=np.intp)
        codes = np.zeros(len(values)) if strata is None else np.asarray(strata)
        codes = pd.factorize(codes, use_na_sentinel=False)[0]
        return cls(values, number_patients(groups, len(values)), codes, *names)

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Any) -> Self:
        values = self.values[rows]
        patients = number_patients(self.patients[rows], len(values))
        return replace(self, values=values, patients=patients, strata=self.strata[rows])

    @property
    def pooled(self) -> Self:
        """The same, as if of one cohort."""
        return replace(self, strata=np.zeros_like(self.strata))

    @property
    def stratum_rows(self) -> list[NDArray[np.intp]]:
        """The positions of each cohort's samples."""
        return [np.flatnonzero(self.strata == code) for code in np.unique(self.strata)]

    @property
    def codes(self) -> NDArray[np.intp]:
        """A number for each sample's class. Folds share them out evenly, and copies agree in it."""
        return self.values

    @property
    def contrast(self) -> NDArray[np.float64]:
        """How much more of a case each sample is than its cohort's average."""
        values = pd.Series(self.values, dtype=float)
        return (values - values.groupby(self.strata).transform("mean")).to_numpy()

    @property
    def paired_patients(self) -> NDArray[np.intp]:
        """The patients who have samples of both classes."""
        return np.intersect1d(*(self.patients[self.values == label] for label in (0, 1)))

    @property
    def counts(self) -> dict[str, int]:
        """How many samples there are of each kind."""
        return {"cases": int(self.values.sum()), "controls": int((1 - self.values).sum())}

    @property
    def is_informative(self) -> bool:
        """Whether scores can be judged on it: whether some cohort has both classes."""
        return any(np.ptp(self.values[rows]) > 0 for rows in self.stratum_rows)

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
        """Shuffled within each patient who has both classes, and between a cohort's others."""
        patients = self.patients
        shares = np.bincount(patients, self.values) / np.bincount(patients)
        mixed = (shares > 0) & (shares < 1)
        for rows in self.stratum_rows:
            plain = np.setdiff1d(patients[rows], np.flatnonzero(mixed))
            shares[plain] = rng.permutation(shares[plain])
        values = np.where(mixed[patients], self.values, shares[patients]).astype(np.intp)
        for patient in np.flatnonzero(mixed):
            values[patients == patient] = rng.permutation(values[patients == patient])
        return replace(self, values=values)
