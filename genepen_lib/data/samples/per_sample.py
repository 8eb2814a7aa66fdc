"""Labels, patients and other values for each sample, put in the order of a matrix."""

from typing import Any

import numpy as np
import pandas as pd

from ...errors import InputError, examples


def by_sample(values: Any, name: str, samples: pd.Index) -> Any:
    """``values`` as a Series, or a DataFrame if it has columns, with ``samples`` as its index.

    A Series or DataFrame is matched by name, and may have further samples. What has no names
    goes by position, as it does if either side only numbers its rows and the numbers differ.
    """
    if not isinstance(values, pd.Series | pd.DataFrame):
        is_column = np.ndim(values) == 1 and not getattr(getattr(values, "dtype", 0), "names", 0)
        values = pd.Series(values) if is_column else pd.DataFrame(values)
    elif values.index.equals(samples):
        return values
    elif not values.index.is_unique:
        repeated = values.index[values.index.duplicated()].unique()
        raise InputError(f"{name} has more than one sample called {examples(repeated)}.")
    elif (known := samples.isin(values.index)).all():
        return values.reindex(samples)
    elif not any(index.equals(pd.RangeIndex(len(index))) for index in (values.index, samples)):
        raise InputError(
            f"{name} does not name the samples of X: it lacks {examples(samples[~known], 3)}, "
            f"and has {examples(values.index, 3)}."
        )
    if len(values) != len(samples):
        raise InputError(f"{name} has {len(values)} rows, but X has {len(samples)} samples.")
    return values.set_axis(samples)
