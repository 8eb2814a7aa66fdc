"""What a study predicts, and which of its samples are independent."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ..arrays import Floats, Indices
from ..errors import InputError, OneClassError, examples
from ..wording import counted

Kind = Literal["binary", "survival", "continuous", "multiclass"]
SURVIVAL_COLUMNS = ["time", "event"]


def number_patients(groups: ArrayLike | None, n_samples: int) -> Indices:
    """Each sample's patient, from 0. Without ``groups``, every sample is its own."""
    patients = np.arange(n_samples) if groups is None else pd.factorize(np.ravel(groups))[0]
    if len(patients) != n_samples or (patients < 0).any():
        raise InputError("groups must name one patient for each sample, with none missing.")
    return patients


def is_paired(y: NDArray, patients: Indices) -> bool:
    """Whether half or more of the samples, one for each patient and class, have a partner.

    Pairing discards the others, whereas ignoring a few pairs is only conservative.
    """
    units = np.unique(2 * patients + y) // 2
    return bool(np.mean(np.bincount(units)[units] == 2) >= 0.5)


@dataclass(frozen=True, eq=False)
class Outcome:
    """Two classes, survival, a number or several classes. Indexing it gives that of some samples.

    Attributes
    ----------
    kind : "binary", "survival", "continuous" or "multiclass".
    values : 1 for a case and 0 for a control; columns of times and events; the numbers; or each
        class's position in ``names``.
    patients : each sample's patient, numbered from 0.
    strata : each sample's cohort, numbered from 0. Samples are compared within cohorts only.
    names : the classes, or what a low and a high score point to.
    """

    kind: ClassVar[Kind]
    size_noun: ClassVar[str] = "sample"  # What ``informative_size`` counts, and where
    size_place: ClassVar[str] = ""

    values: NDArray
    patients: Indices
    strata: Indices
    names: tuple[str, ...]

    @staticmethod
    def of(y: Any, groups: ArrayLike | None = None, *names: str, strata: Any = None) -> "Outcome":
        """From a study's ``y``, the patients, the names of case and control, and the cohorts.

        ``y`` is 0 and 1, columns ``time`` and ``event``, floats, or a Categorical of 3 or more.
        """
        if isinstance(y, Outcome):
            return y
        kind, values, own_names = _read(y)
        return kind.build(values, groups, strata, own_names or names[::-1])

    @classmethod
    def build(cls, values: NDArray, groups: Any, strata: Any, names: tuple[str, ...] = ()) -> Self:
        """From ``values`` that are known to be of this kind."""
        codes = np.zeros(len(values), np.intp)
        if strata is not None:
            codes = pd.factorize(np.asarray(strata), use_na_sentinel=False)[0]
        return cls(
            values, number_patients(groups, len(values)), codes, names or ("control", "case")
        )

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Any) -> Self:
        values = self.values[rows]
        patients = number_patients(self.patients[rows], len(values))
        return replace(self, values=values, patients=patients, strata=self.strata[rows])

    def as_y(self, index: pd.Index | None = None) -> Any:
        """As a study holds it, and as an estimator takes it."""
        return pd.Series(self.values, index)

    @property
    def pooled(self) -> Self:
        """The same, as if of one cohort."""
        return replace(self, strata=np.zeros_like(self.strata))

    @property
    def stratum_rows(self) -> list[Indices]:
        """The positions of each cohort's samples."""
        return [np.flatnonzero(self.strata == code) for code in np.unique(self.strata)]

    @property
    def parts(self) -> dict[str, "Outcome"]:
        """What one score each predicts: itself, or every class against the rest by its name."""
        return {"": self}

    @property
    def codes(self) -> Indices:
        """Kinds of samples, numbered from 0, which folds share out evenly."""
        return self.values

    @property
    def sides(self) -> Indices:
        """Each sample's position in ``names``: its class, or its half by ``contrast``."""
        return self.values

    @property
    def labels(self) -> NDArray:
        """Each sample's outcome, as a reader would see it."""
        return np.array(self.names)[self.values]

    @property
    def keys(self) -> NDArray:
        """Equal for two samples, of any cohorts, whose outcomes agree."""
        return self.values if self.kind == "binary" else self.labels

    @property
    def contrast(self) -> Floats:
        """How far each sample lies above its cohort's average, on the scale of a 0/1 class."""
        return self.centred(self.values)

    def centred(self, values: NDArray) -> Floats:
        """Values for each sample (the first axis), less their cohort's mean."""
        centred = values.astype(float)
        for rows in self.stratum_rows:
            centred[rows] -= centred[rows].mean(axis=0)
        return centred

    @property
    def paired_patients(self) -> Indices:
        """The patients who have samples of both of two classes."""
        return self.patients[:0]

    @property
    def counts(self) -> dict[str, int]:
        """How many samples there are of each kind."""
        return {}

    @property
    def is_informative(self) -> bool:
        """Whether scores can be judged on it: whether it varies within some cohort."""
        return any(np.ptp(self.values[rows]) > 0 for rows in self.stratum_rows)

    @property
    def informative_size(self) -> int:
        """What limits the folds and the precision: the smallest class, the events or all."""
        return min(len(set(self.patients[self.codes == code])) for code in np.unique(self.codes))

    @property
    def most_folds(self) -> int:
        """The most folds that can each be scored."""
        return self.informative_size

    @property
    def size_text(self) -> str:
        """``informative_size`` in words, such as "9 samples in the smaller class"."""
        noun = (
            self.size_noun
            if self.patients.max() + 1 == len(self)
            else f"independent {self.size_noun}"
        )
        return counted(self.informative_size, noun) + self.size_place

    def permuted(self, rng: np.random.Generator) -> Self:
        """Shuffled between the patients of each cohort."""
        order = np.argsort(self.patients, kind="stable")
        sizes, donors = np.bincount(self.patients), np.arange(self.patients.max() + 1)
        for rows in self.stratum_rows:
            own = np.unique(self.patients[rows])
            donors[own] = rng.permutation(own)
        starts, ranks = np.cumsum(sizes) - sizes, np.argsort(order)
        donor = donors[self.patients]
        visit = (ranks - starts[self.patients]) % sizes[donor]
        return replace(self, values=self.values[order[starts[donor] + visit]])


class TwoClasses(Outcome):
    kind, size_place = "binary", " in the smaller class"

    @property
    def class_sizes(self) -> tuple[int, int]:
        """The numbers of cases and of controls, counting a patient once in each class."""
        cases, controls = (len(set(self.patients[self.values == label])) for label in (1, 0))
        return cases, controls

    @property
    def informative_size(self) -> int:
        return min(self.class_sizes)

    @property
    def paired_patients(self) -> Indices:
        return np.intersect1d(*(self.patients[self.values == label] for label in (0, 1)))

    @property
    def counts(self) -> dict[str, int]:
        return {"cases": int(self.values.sum()), "controls": int((1 - self.values).sum())}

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


class SeveralClasses(Outcome):
    kind, size_place = "multiclass", " in the smallest class"

    def as_y(self, index: pd.Index | None = None) -> Any:
        return pd.Series(pd.Categorical.from_codes(self.values, list(self.names)), index)

    @property
    def parts(self) -> dict[str, Outcome]:
        return {
            name: TwoClasses((self.values == code) * 1, self.patients, self.strata, ("other", name))
            for code, name in enumerate(self.names)
        }

    @property
    def counts(self) -> dict[str, int]:
        return dict(zip(self.names, np.bincount(self.values, None, len(self.names)), strict=True))


class _Graded(Outcome):
    @property
    def sides(self) -> Indices:
        return (np.argsort(np.argsort(self.contrast, kind="stable")) >= len(self) / 2) * 1

    def _scaled(self, values: Floats) -> Floats:
        """With the SD of two equal classes."""
        centred = self.centred(values)
        return centred / (2 * centred.std() or 1)


class Continuous(_Graded):
    kind = "continuous"

    @property
    def codes(self) -> Indices:
        return self.sides

    @property
    def labels(self) -> NDArray:
        return self.values

    @cached_property
    def contrast(self) -> Floats:
        return self._scaled(self.values)

    @property
    def informative_size(self) -> int:
        return int(self.patients.max()) + 1

    @property
    def most_folds(self) -> int:
        return self.informative_size // 3  # Two samples always correlate perfectly.


class Survival(_Graded):
    kind, size_noun = "survival", "event"

    @property
    def times(self) -> Floats:
        return self.values[:, 0]

    @property
    def codes(self) -> Indices:
        return self.values[:, 1].astype(np.intp)

    def as_y(self, index: pd.Index | None = None) -> Any:
        return pd.DataFrame({"time": self.times, "event": self.codes}, index)

    @property
    def labels(self) -> NDArray:
        """The times, with a + after a censored one."""
        return np.array([f"{time:g}{'' if event else '+'}" for time, event in self.values])

    @cached_property
    def contrast(self) -> Floats:
        """The martingale residual: a sample's event, less what its time at risk would give."""
        residuals = self.values[:, 1].copy()
        for rows in self.stratum_rows:
            _, slots, counts = np.unique(self.times[rows], return_inverse=True, return_counts=True)
            hazards = np.bincount(slots, residuals[rows]) / np.cumsum(counts[::-1])[::-1]
            residuals[rows] -= np.cumsum(hazards)[slots]
        return self._scaled(residuals)

    @property
    def counts(self) -> dict[str, int]:
        return {"events": int(self.codes.sum())}

    @property
    def is_informative(self) -> bool:
        """Whether some event is outlasted within its cohort."""
        return bool(np.abs(self.contrast).max(initial=0) > 0.1)

    @property
    def informative_size(self) -> int:
        return len(set(self.patients[self.codes == 1]))


def survival_values(y: Any) -> Floats:
    """Samples × (time, event), from columns of those names or else from two in that order.

    A structured array of scikit-survival has the event first.
    """
    table = pd.DataFrame(y)
    if set(SURVIVAL_COLUMNS) <= set(table.columns):
        table = table[SURVIVAL_COLUMNS]
    elif table.shape[1] != 2:
        raise InputError(f"y must have the columns time and event, but has {examples(table)}.")
    elif table.dtypes.iloc[0] == bool:  # noqa: E721
        table = table.iloc[:, ::-1]
    try:
        values = table.to_numpy(float, na_value=np.nan)
    except (TypeError, ValueError):
        raise InputError("The times must be numbers, and the events 1 or 0.") from None
    times, events = values.T
    if len(bad := table.index[~(np.isfinite(times) & (times >= 0))]):
        raise InputError(f"The time is negative or missing for {examples(bad)}.")
    if not np.isin(events, (0, 1)).all():
        found = examples(f"{it:g}" for it in np.unique(events))
        raise InputError(
            f"The events must be 1, and censored times 0, but are {found}. "
            "For R's 1/2 coding, give `event == 2`."
        )
    return np.ascontiguousarray(values)


def is_multiclass(y: pd.Series) -> bool:
    return isinstance(y.dtype, pd.CategoricalDtype) and len(y.cat.categories) > 2


def _read(y: Any) -> tuple[type[Outcome], NDArray, tuple[str, ...]]:
    if (np.ndim(y) == 2 and np.shape(y)[1] > 1) or getattr(getattr(y, "dtype", 0), "names", 0):
        return Survival, survival_values(y), ("lower risk", "higher risk")
    column = pd.Series(y) if np.ndim(y) == 1 else pd.DataFrame(y).iloc[:, 0]
    if column.isna().any():
        raise InputError(f"y has no label for {examples(column.index[column.isna()])}.")
    found = column.unique()
    if len(found) < 2:
        raise OneClassError(f"y must have two classes or more values, but has {examples(found)}.")
    if is_multiclass(column):
        names = tuple(map(str, column.cat.categories))
        return SeveralClasses, column.cat.codes.to_numpy(np.intp), names
    if set(found) == {0, 1}:
        return TwoClasses, column.to_numpy(np.intp), ()
    if pd.api.types.is_float_dtype(column) and len(found) > 2 and np.isfinite(column).all():
        name = "values" if column.name in (None, 0, "label") else column.name
        return Continuous, column.to_numpy(float), (f"lower {name}", f"higher {name}")
    raise InputError(
        f"y must have two classes, 1 for a case and 0 for a control, but has {examples(found)}. "
        "Give `y == case` for two classes, `y.astype('category')` for three or more, or finite "
        "floats for a continuous outcome."
    )
