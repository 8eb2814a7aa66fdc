"""The checks of a study's matrix, which are made once for each matrix and batch."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...errors import InputError, examples
from ..scaling import Values
from .copies import Codes, copy_sets, merge_sets
from .neighbours import variable_genes
from .quality import failed_samples, outlier_ratios, refuse_failures

Copies = tuple[tuple[Hashable, ...], ...]


@dataclass(frozen=True, eq=False)
class Screening:
    """The copies and outliers in ``X``, whose cohorts or batches are ``batch``."""

    X: pd.DataFrame
    batch: pd.Series | None
    copies: Copies
    outliers: dict[Hashable, float]


def numeric_matrix(given: Any) -> pd.DataFrame:
    """Samples × genes as floats, with names that are not repeated."""
    X = given if isinstance(given, pd.DataFrame) else pd.DataFrame(given)
    if X.empty:
        raise InputError(f"X has {len(X)} samples and {X.shape[1]} genes.")
    for kind, names in (("sample", X.index), ("gene", X.columns)):
        if not names.is_unique:
            repeated = names[names.duplicated()].unique()
            raise InputError(f"X has more than one {kind} called {examples(repeated)}.")
    if set(X.dtypes) <= {np.dtype("float32"), np.dtype("float64")}:
        return X
    other = X.select_dtypes(exclude=["number", "bool"])
    is_text = (other.apply(pd.to_numeric, errors="coerce").isna() & other.notna()).any()
    if is_text.any():
        raise InputError(
            f"X must hold numbers, but has text in {examples(other.columns[is_text])}."
        )
    return pd.DataFrame(X.to_numpy(float, na_value=np.nan), X.index, X.columns, copy=False)


def screen(
    X: pd.DataFrame,
    labels: NDArray,
    groups: pd.Series | None,
    batch: pd.Series | None,
    known: Copies,
) -> Screening:
    """Find copies and outliers. Refuse failed samples, and copies whose labels disagree.

    The ``known`` copies have passed before, and their labels may since have been shuffled.
    """
    values = X.to_numpy()
    refuse_failures(failed_samples(values, X.index, X.columns), "X")
    profiles = values[:, variable_genes(values)].astype(float)
    sets = copy_sets(profiles) if batch is None else copy_sets(values, pd.factorize(batch)[0])
    copies, conflicts, passed = [], [], set(known)
    for number in np.flatnonzero(np.bincount(sets) > 1):
        rows = np.flatnonzero(sets == number)
        names = tuple(X.index[rows])
        sides = [rows[labels[rows] == label] for label in np.unique(labels[rows])[::-1]]
        if names in passed or len(sides) == 1:
            copies.append(names)
        elif _are_one_patients(values, sides, groups):
            copies += [tuple(X.index[side]) for side in sides if len(side) > 1]
        else:
            conflicts.append(names)
    if conflicts:
        raise InputError(
            "These samples are copies of each other, but their labels disagree: "
            f"{describe_copies(tuple(conflicts))}. Correct the labels, or leave them out with "
            "`exclude`. If they are different samples of one patient, give `groups`."
        )
    return Screening(X, batch, tuple(copies), outlier_ratios(profiles, X.index))


def _are_one_patients(values: Values, sides: list[Codes], groups: pd.Series | None) -> bool:
    """Whether they are one patient's, as before and after a treatment, and not the same numbers."""
    if groups is None or groups.iloc[np.hstack(sides)].nunique() > 1:
        return False
    profiles = [{row.tobytes() for row in values[side]} for side in sides]
    return len(set().union(*profiles)) == sum(map(len, profiles))


def describe_copies(copies: Copies) -> str:
    """``'a' = 'b'; 'c' = 'd' = 'e'``, for the first few sets."""
    named = [" = ".join(repr(str(name)) for name in names) for names in copies[:5]]
    return "; ".join(named) + f"; and {len(copies) - 5:,} more" * (len(copies) > 5)


def join_copies(groups: pd.Series | None, copies: Copies, samples: pd.Index) -> pd.Series | None:
    """The groups, merged where copies link them. Each takes the name of its first member."""
    if not copies:
        return groups
    groups = samples.to_series(name="group") if groups is None else groups
    first = {name: names[0] for names in copies for name in names}
    sets = samples.get_indexer(pd.Index([first.get(name, name) for name in samples]))
    return groups.groupby(merge_sets(pd.factorize(groups)[0], sets)).transform("first")
