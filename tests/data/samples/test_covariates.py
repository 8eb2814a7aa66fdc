import numpy as np
import pandas as pd
import pytest

from genepen_lib.data.samples.covariates import CovariateEncoder


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_a_missing_category_takes_the_commonest_level_and_a_new_one_the_mean(dtype):
    site = pd.Series(["a", "b", "c", "c", None], dtype=dtype)
    training = pd.DataFrame({"site": site, "age": [1, 2, 3, np.nan, 6]})
    encoder = CovariateEncoder.from_training(training, np.ones(5))
    assert encoder.transform(training)[3:].tolist() == [[0, 1, 3], [0, 1, 6]]
    assert encoder.transform(training.assign(site="new"))[0].tolist() == [0.25, 0.5, 1]
    assert training["site"].isna().sum() == 1


def test_the_commonest_level_comes_from_the_weighted_samples_alone():
    training = pd.DataFrame({"site": ["a", "a", "b", "b", "b", None]})
    encoder = CovariateEncoder.from_training(training, np.array([1.0, 1, 1, 0, 0, 1]))
    assert encoder.transform(training)[-1].tolist() == [0]
