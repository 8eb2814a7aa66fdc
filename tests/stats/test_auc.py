import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from genepen_lib.stats.auc import auc, auc_of_columns


@given(st.integers(0, 10**6), st.integers(1, 20))
def test_equals_scikit_learn_with_ties_and_weights(seed, levels):
    rng = np.random.default_rng(seed)
    y, scores, weights = np.arange(15) % 2, rng.integers(levels, size=(15, 3)), rng.random(15)
    expected = [roc_auc_score(y, column, sample_weight=weights) for column in scores.T]
    np.testing.assert_allclose(auc_of_columns(y, scores, weights), expected)


def test_one_class_or_a_missing_score_is_an_error():
    with pytest.raises(ValueError, match="both classes"):
        auc([1, 1], [0.2, 0.4])
    with pytest.raises(ValueError, match="missing"):
        auc([0, 1], [0.2, np.nan])
